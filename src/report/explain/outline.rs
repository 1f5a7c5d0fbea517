//! Text whose parts fold away under their headings.

use unicode_width::UnicodeWidthStr;

use crate::report::prose::{Paragraph, Prose, Tone};
use crate::study::Position;
use crate::text;

/// How far the lines under a heading are indented. The heading's mark is as wide.
const INDENT: usize = 2;
/// A longer line does not push the asides of the others to the right.
const MAX_ALIGNED_WIDTH: usize = 72;

/// An outline is a list of lines. A heading holds the deeper lines that follow it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Outline {
    pub lines: Vec<OutlineLine>,
}

/// This is one line of an outline, which a screen may wrap.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct OutlineLine {
    pub paragraph: Paragraph,
    /// Stands in a column to the right, as the file and line of a call do.
    pub aside: String,
    /// What an editor is to open for this line.
    pub place: Option<SourcePlace>,
    /// It is a heading if it has a fold.
    pub fold: Option<Fold>,
    /// Whether it belongs to the summary with which the outline opens.
    pub is_summary: bool,
    /// How many headings it stands under.
    depth: usize,
    indent: usize,
}

/// A fold is the state of a heading.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Fold {
    pub is_open: bool,
    /// Whether the heading only stands in for the rest of something long, as "9 more lines" does.
    is_stand_in: bool,
}

/// A source place is a file of the project as one revision has it, and perhaps a line in it.
#[derive(Debug, Clone, PartialEq)]
pub struct SourcePlace {
    pub position: Position,
    /// From the root of the repository.
    pub path: String,
    pub line: Option<u32>,
}

impl OutlineLine {
    pub fn saying(tone: Tone, words: impl AsRef<str>) -> Self {
        let mut line = Self::default();
        line.paragraph.text(tone, words);
        line
    }

    pub fn set_aside(&mut self, aside: &str) {
        self.aside = text::printable(aside).into();
    }

    /// The paragraph with its indentation and, for a heading, the mark of its fold.
    pub fn marked(&self) -> Paragraph {
        let mark = match self.fold {
            Some(Fold { is_open: true, .. }) => "▾ ",
            Some(Fold { is_open: false, .. }) => "▸ ",
            None => "",
        };
        let mut paragraph = self.paragraph.clone();
        paragraph.lead.insert(0, (Tone::Quiet, " ".repeat(self.indent) + mark));
        paragraph
    }

    /// The columns that it takes without its aside.
    pub fn width(&self) -> usize {
        let pieces = self.paragraph.lead.iter().chain(&self.paragraph.text);
        let mark = if self.fold.is_some() { INDENT } else { 0 };
        self.indent + mark + pieces.map(|(_, piece)| piece.width()).sum::<usize>()
    }

    pub fn is_blank(&self) -> bool {
        self.paragraph == Paragraph::default()
    }

    pub fn is_stand_in(&self) -> bool {
        self.fold.is_some_and(|fold| fold.is_stand_in)
    }
}

impl Outline {
    /// Adds an empty line, for the caller to fill.
    pub fn line(&mut self) -> &mut OutlineLine {
        self.lines.push_mut(OutlineLine::default())
    }

    pub fn say(&mut self, tone: Tone, words: impl AsRef<str>) -> &mut OutlineLine {
        self.lines.push_mut(OutlineLine::saying(tone, words))
    }

    /// An empty line, unless there is one already or nothing comes before it.
    pub fn gap(&mut self) {
        if self.lines.last().is_some_and(|last| !last.is_blank()) {
            self.line();
        }
    }

    pub fn append(&mut self, other: Self) {
        self.lines.extend(other.lines);
    }

    /// Adds a heading, with the body indented under it.
    pub fn nest(&mut self, heading: OutlineLine, body: Self, is_open: bool) {
        self.add_fold(heading, Fold { is_open, is_stand_in: false }, body);
    }

    /// Adds the rest of something long, folded away behind a few words such as "9 more lines".
    pub fn fold_rest(&mut self, words: impl AsRef<str>, rest: Self) {
        let fold = Fold { is_open: false, is_stand_in: true };
        self.add_fold(OutlineLine::saying(Tone::Quiet, words), fold, rest);
    }

    fn add_fold(&mut self, heading: OutlineLine, fold: Fold, body: Self) {
        self.lines.push(OutlineLine { fold: Some(fold), ..heading });
        let indent = if fold.is_stand_in { 0 } else { INDENT };
        for line in body.lines {
            let (depth, indent) = (line.depth + 1, line.indent + indent);
            self.lines.push(OutlineLine { depth, indent, ..line });
        }
    }

    /// The indexes of the lines that no closed heading hides.
    pub fn visible(&self) -> Vec<usize> {
        let (mut visible, mut closed_depth) = (Vec::new(), None);
        for (index, line) in self.lines.iter().enumerate() {
            if closed_depth.is_none_or(|depth| line.depth <= depth) {
                closed_depth = line.fold.is_some_and(|fold| !fold.is_open).then_some(line.depth);
                visible.push(index);
            }
        }
        visible
    }

    /// The index of the heading that a line stands under.
    pub fn heading_of(&self, index: usize) -> Option<usize> {
        let depth = self.lines.get(index)?.depth;
        self.lines[..index].iter().rposition(|line| line.depth < depth)
    }

    pub fn set_open(&mut self, index: usize, is_open: bool) {
        if let Some(fold) = self.lines.get_mut(index).and_then(|line| line.fold.as_mut()) {
            fold.is_open = is_open;
        }
    }

    pub fn set_all_open(&mut self, is_open: bool) {
        for index in 0..self.lines.len() {
            self.set_open(index, is_open);
        }
    }

    pub fn has_closed_folds(&self) -> bool {
        self.lines.iter().any(|line| line.fold.is_some_and(|fold| !fold.is_open))
    }

    /// The column at which the asides of those lines begin.
    pub fn aside_column(&self, indexes: &[usize]) -> usize {
        let lines = indexes.iter().map(|index| &self.lines[*index]);
        let widths = lines.filter(|line| !line.aside.is_empty()).map(OutlineLine::width);
        widths.filter(|width| *width <= MAX_ALIGNED_WIDTH).max().unwrap_or(0) + INDENT
    }
}

impl From<Prose> for Outline {
    fn from(prose: Prose) -> Self {
        let line = |paragraph| OutlineLine { paragraph, ..OutlineLine::default() };
        Self { lines: prose.0.into_iter().map(line).collect() }
    }
}

/// Prints the lines that are visible.
impl std::fmt::Display for Outline {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let visible = self.visible();
        let column = self.aside_column(&visible);
        let mut prose = Prose::default();
        for line in visible.into_iter().map(|index| &self.lines[index]) {
            if line.fold == Some(Fold { is_open: true, is_stand_in: true }) {
                continue;
            }
            let space = " ".repeat(column.saturating_sub(line.width()).max(INDENT));
            prose.0.push_mut(line.marked()).text(Tone::Quiet, space + &line.aside);
        }
        prose.fmt(formatter)
    }
}
