//! The keys, and what the names and marks mean.

use super::Note;
use crate::report::{Prose, Tone};
use crate::tui::keys::{BINDINGS, Keys};

pub const TECHNIQUES: &[(&str, &str)] = &[
    ("F  file", "a class, resource or library that the test used changed"),
    ("M  method", "a method that it ran changed, or a shape it could observe"),
    ("B  block", "it entered a basic block that a diff marks as changed"),
    ("E  edge", "it crossed an edge that leads to other statements now"),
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
    ("□ ▒", "a published figure"),
    ("● 2 #", "in a scatter plot: one commit, two, ten or more"),
    ("A M D", "added, modified, deleted"),
];

pub fn help(keys: &Keys) -> Note {
    let mut prose = Prose::default();
    section(
        &mut prose,
        "Keys",
        BINDINGS.iter().map(|line| (keys.of_line(line).join(" "), line.help)),
    );
    section(&mut prose, "A technique selects a test when", TECHNIQUES.iter().copied());
    section(&mut prose, "Suites", SUITES.iter().copied());
    section(&mut prose, "Marks", MARKS.iter().copied());
    Note::new("Help", prose)
}

pub fn section<'t>(
    prose: &mut Prose,
    heading: &str,
    rows: impl Iterator<Item = (impl AsRef<str>, &'t str)>,
) {
    prose.gap();
    prose.say(Tone::Selected, heading);
    for (term, meaning) in rows {
        prose
            .paragraph()
            .lead(Tone::Strong, format!("  {:<15} ", term.as_ref()))
            .text(Tone::Plain, meaning);
    }
}
