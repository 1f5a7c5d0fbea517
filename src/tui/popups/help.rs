//! The keys, and what the marks and measures mean.

use crate::report::{Prose, RATIOS, Tone};
use crate::tui::keys::BINDINGS;
use crate::tui::widgets::Reader;

const TECHNIQUES: &[(&str, &str)] = &[
    ("F  file", "a class, resource or library that the test used changed"),
    ("M  method", "a method that it ran changed, or a shape it could observe"),
];

const SUITES: &[(&str, &str)] = &[
    ("mwt", "the project's own, manually written tests"),
    ("rgt", "random tests from Randoop; -b, -c, -d: other settings"),
    ("sgt", "search-based tests from EvoSuite"),
];

const MARKS: &[(&str, &str)] = &[
    ("▁▃▅█", "share of tests selected, on a square-root scale"),
    ("·", "nothing selected"),
    ("×", "the commit does not build, or the test fails"),
    ("A M D", "added, modified, deleted"),
];

pub struct Help {
    pub reader: Reader,
}

impl Help {
    pub fn new() -> Self {
        let mut prose = Prose::default();
        let keys = BINDINGS.iter().map(|binding| (binding.names().join(" "), binding.help));
        section(&mut prose, "Keys", keys);
        section(&mut prose, "A technique selects a test when", TECHNIQUES.iter().copied());
        section(&mut prose, "Suites", SUITES.iter().copied());
        section(&mut prose, "Marks", MARKS.iter().copied());
        section(&mut prose, "Measures", RATIOS.iter().map(|ratio| (ratio.heading, ratio.meaning)));
        let mut reader = Reader::default();
        reader.show(prose);
        Self { reader }
    }

    /// With room for each measure's meaning to take a second line.
    pub fn size(&self) -> (u16, u16) {
        (78, (self.reader.prose.0.len() + RATIOS.len()) as u16)
    }
}

fn section<'t>(
    prose: &mut Prose,
    heading: &str,
    rows: impl Iterator<Item = (impl AsRef<str>, &'t str)>,
) {
    prose.gap();
    prose.say(Tone::Selected, heading);
    for (term, meaning) in rows {
        prose
            .paragraph()
            .lead(Tone::Strong, format!("  {:<15}", term.as_ref()))
            .text(Tone::Plain, meaning);
    }
}
