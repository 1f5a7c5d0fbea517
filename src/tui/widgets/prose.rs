//! Prose, wrapped to its pane, that scrolls.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::report::{Paragraph, Prose, Tone};
use crate::tui::drawing::canvas::{Canvas, padded, row_of};
use crate::tui::drawing::theme::Theme;
use crate::tui::input::action::Motion;

/// A lead that leaves the text less room than this does not indent it.
const MIN_TEXT_WIDTH: usize = 16;

/// A text that is wrapped to the width of its pane and can be scrolled.
#[derive(Default)]
pub struct ProseView {
    pub prose: Prose,
    top: usize,
    /// The number of lines in view when it was last drawn.
    height: usize,
    /// The furthest that it can be scrolled.
    last_top: usize,
}

impl ProseView {
    /// Replaces the text and scrolls to its top, unless the text is the same as before.
    pub fn show(&mut self, prose: Prose) {
        if prose != self.prose {
            *self = Self { prose, last_top: usize::MAX, top: 0, height: self.height };
        }
    }

    pub fn scroll(&mut self, motion: Motion) {
        self.top = motion.apply(self.top, self.height.saturating_sub(1), self.last_top);
    }

    /// Draws the text inside a box, and on the box's border says which lines are in view.
    pub fn draw(&mut self, canvas: &mut Canvas<'_>, inside: Rect) {
        let area = padded(inside);
        let paragraphs = self.prose.0.iter();
        let lines: Vec<Line<'_>> =
            paragraphs.flat_map(|each| wrap(each, area.width, canvas.theme)).collect();
        let count = lines.len();
        self.height = area.height.into();
        self.last_top = count.saturating_sub(self.height);
        self.top = self.top.min(self.last_top);
        for (row, line) in (0..area.height).zip(lines.into_iter().skip(self.top)) {
            canvas.line(row_of(area, row), line);
        }
        if self.last_top > 0 {
            let more = if self.top < self.last_top { " ↓" } else { "" };
            canvas.caption(
                inside,
                &format!("{}-{}/{count}{more}", self.top + 1, self.top + self.height),
            );
        }
    }
}

/// Draws as much of a text as fits, without scrolling.
pub fn draw_prose(canvas: &mut Canvas<'_>, area: Rect, prose: &Prose) {
    let theme = canvas.theme;
    let lines = prose.0.iter().flat_map(|paragraph| wrap(paragraph, area.width, theme));
    for (row, line) in (0..area.height).zip(lines) {
        canvas.line(row_of(area, row), line);
    }
}

pub fn prose_height(prose: &Prose, width: u16) -> u16 {
    let lines = prose.0.iter().map(|paragraph| wrap(paragraph, width, Theme::new(None)).len());
    u16::try_from(lines.sum::<usize>()).unwrap_or(u16::MAX)
}

/// One character as a reader sees it (a grapheme), with its tone.
#[derive(Clone, Copy)]
struct Glyph<'p> {
    tone: Tone,
    text: &'p str,
}

fn glyphs(parts: &[(Tone, String)]) -> Vec<Glyph<'_>> {
    let mut glyphs = Vec::new();
    for (tone, part) in parts {
        glyphs.extend(part.graphemes(true).map(|text| Glyph { tone: *tone, text }));
    }
    glyphs
}

/// Breaks a paragraph into lines, of which there is at least one. Lines after the first are indented
/// by the width of the lead. Prose breaks at spaces and drops them; code breaks at the edge.
pub fn wrap(paragraph: &Paragraph, width: u16, theme: Theme<'_>) -> Vec<Line<'static>> {
    let width = usize::from(width);
    let lead: usize = paragraph.lead.iter().map(|(_, text)| text.width()).sum();
    let indent = if lead + MIN_TEXT_WIDTH <= width { lead } else { 0 };
    let all = [glyphs(&paragraph.lead), glyphs(&paragraph.text)].concat();
    let mut rest = &all[..];
    let mut lines = Vec::new();
    while lines.is_empty() || !rest.is_empty() {
        let margin = if lines.is_empty() { 0 } else { indent };
        let (taken, left) = rest.split_at(line_length(rest, width - margin, paragraph.is_code));
        let mut line = Line::from(Span::from(" ".repeat(margin)));
        for run in taken.chunk_by(|a, b| a.tone == b.tone) {
            let text: String = run.iter().map(|glyph| glyph.text).collect();
            line.push_span(Span::styled(text, theme.tone(run[0].tone)));
        }
        lines.push(line);
        let spaces = left.iter().take_while(|glyph| glyph.text == " " && !paragraph.is_code);
        rest = &left[spaces.count()..];
    }
    lines
}

/// Returns how many glyphs go on the next line: at least one, if there is any.
fn line_length(glyphs: &[Glyph<'_>], width: usize, is_code: bool) -> usize {
    let mut used = 0;
    let overflows = |glyph: &Glyph<'_>| {
        used += glyph.text.width();
        used > width
    };
    let Some(fitting) = glyphs.iter().position(overflows) else { return glyphs.len() };
    // A word too long for any line is broken where it stands, so as to leave no line near empty.
    let is_space = |at: &usize| glyphs[*at].text == " " && !is_code;
    (fitting / 3..=fitting).rfind(is_space).unwrap_or(fitting).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wrapped(lead: &str, text: &str, is_code: bool, width: u16) -> Vec<String> {
        let mut paragraph = Paragraph { is_code, ..Paragraph::default() };
        paragraph.lead(Tone::Plain, lead).text(Tone::Plain, text);
        wrap(&paragraph, width, Theme::new(None)).iter().map(Line::to_string).collect()
    }

    #[test]
    fn words_wrap_under_the_lead_and_code_wraps_at_the_edge() {
        assert_eq!(
            wrapped("a: ", "one two three four five", false, 20),
            ["a: one two three", "   four five"]
        );
        assert_eq!(
            wrapped("1 ", "return a + bcdefghijk;", true, 20),
            ["1 return a + bcdefgh", "  ijk;"]
        );
        assert_eq!(wrapped("", "日本語", false, 1), ["日", "本", "語"]);
        assert_eq!(wrapped("", "", false, 0), [""]);
    }
}
