//! The keys, and what the names and marks mean.

use super::Note;
use crate::report::{Analysis, Prose, STANDARD_TECHNIQUES, Tone};
use crate::select::TECHNIQUES;
use crate::tui::input::keys::{BINDINGS, Keys};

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

pub fn help(keys: &Keys, analysis: &Analysis<'_>) -> Note {
    let mut prose = Prose::default();
    section(
        &mut prose,
        "Keys",
        BINDINGS.iter().map(|line| (keys.of_line(line).join(" "), line.help)),
    );
    describe_techniques(&mut prose, analysis);
    section(&mut prose, "Suites", SUITES.iter().copied());
    section(&mut prose, "Marks", MARKS.iter().copied());
    Note::new("Help", prose)
}

/// Adds a section on the standard techniques, and on any other built-in one that the study has,
/// each with the initial by which lists mark it.
pub fn describe_techniques(prose: &mut Prose, analysis: &Analysis<'_>) {
    let shown = TECHNIQUES.iter().filter(|definition| {
        STANDARD_TECHNIQUES.contains(&definition.technique)
            || analysis.techniques.contains(&definition.technique)
    });
    let rows = shown.map(|definition| {
        let name = definition.technique.name();
        (format!("{}  {name}", name[..1].to_uppercase()), definition.selects_when)
    });
    section(prose, "A technique selects a test when", rows);
}

/// Adds a heading, and under it a row for each term and its meaning.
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
