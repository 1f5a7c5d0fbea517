//! Running text with emphasis, free of any terminal's notion of style.

use crate::text::printable;

/// A tone is the emphasis of a piece of text. The explorer's theme gives each its colour.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Tone {
    Plain,
    Quiet,
    Strong,
    Selected,
    Problem,
    Added,
    Removed,
}

/// A paragraph is a line of text in pieces of different tones, which a screen wraps to its width.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Paragraph {
    /// Stands before the first line; further lines are indented to its width.
    pub lead: Vec<(Tone, String)>,
    pub text: Vec<(Tone, String)>,
    /// Code breaks at the edge of the screen, not between words.
    pub is_code: bool,
}

impl Paragraph {
    pub fn lead(&mut self, tone: Tone, text: impl AsRef<str>) -> &mut Self {
        self.lead.push((tone, printable(text.as_ref()).into()));
        self
    }

    pub fn text(&mut self, tone: Tone, text: impl AsRef<str>) -> &mut Self {
        self.text.push((tone, printable(text.as_ref()).into()));
        self
    }
}

/// Prose is running text: a list of paragraphs.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Prose(pub Vec<Paragraph>);

impl Prose {
    pub fn paragraph(&mut self) -> &mut Paragraph {
        self.0.push_mut(Paragraph::default())
    }

    pub fn say(&mut self, tone: Tone, text: impl AsRef<str>) {
        self.paragraph().text(tone, text);
    }

    /// An empty line, unless there is one already or nothing comes before it.
    pub fn gap(&mut self) {
        if self.0.last().is_some_and(|last| *last != Paragraph::default()) {
            self.paragraph();
        }
    }
}

impl std::fmt::Display for Prose {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for paragraph in &self.0 {
            let pieces = paragraph.lead.iter().chain(&paragraph.text);
            let line: String = pieces.map(|(_, text)| text.as_str()).collect();
            writeln!(formatter, "{}", line.trim_end())?;
        }
        Ok(())
    }
}
