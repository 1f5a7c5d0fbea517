//! The help: what the words and marks mean, and the keys.

use super::Note;
use crate::report::{Analysis, Prose, STANDARD_TECHNIQUES, Tone};
use crate::select::TECHNIQUES;
use crate::tui::input::keys::{BINDINGS, Keys};

const PURPOSE: &str = "Regression test selection runs only the tests that a commit can affect. \
    rtscope replays a project's history, and shows which tests each commit would have selected. \
    Fewer is better, as long as no affected test is missed.";

const SUITES: &[(&str, &str)] = &[
    ("manual", "mwt: the tests that the project's developers wrote"),
    ("random", "rgt: tests that a tool such as Randoop made at random"),
    (
        "search-based",
        "sgt: tests that a tool such as EvoSuite evolved to cover as much code as it can",
    ),
];

const TERMS: &[(&str, &str)] = &[
    ("dependency", "a class, method, file or library that a test used"),
    ("pooled ratio", "all selected tests / all available tests, over the commits after the first"),
    ("paper's ratio", "the mean share selected, over only those commits that select a test"),
    ("cluster", "a group of tests that use much the same code"),
    ("hot spot", "a file or method whose changes selected many tests"),
    ("blind spot", "a changed method that no test ran"),
    ("broken", "a test that no longer compiles at a later release"),
    ("fragility", "the share of a release's tests that a later release breaks"),
    ("flaky", "a test that fails, in some or all reruns, on the code that it was made for"),
    ("audit", "a run of all tests, to check what was selected"),
    ("miss", "a test that a commit affected, and that was not selected"),
    (
        "real miss",
        "a miss that reruns confirm; the others are flaky or depend on the order of tests",
    ),
    ("inclusive", "the share of the affected tests that were selected; 100% is safe"),
    ("waste", "the share of the selected tests that were not affected"),
    ("mutant", "a copy of the program with one small, artificial fault"),
    ("kill", "a test kills a mutant if it fails with it; it finds or reveals that fault"),
    ("random B, C, D", "random tests that were made with other settings"),
    ("repeated", "a paper's finding that holds in this study too"),
    ("published", "a figure from a paper; every other figure was measured"),
];

const MARKS: &[(&str, &str)] = &[
    ("▁▃▅█", "in a timeline: the share selected, on a square-root scale"),
    ("·", "nothing selected"),
    ("×", "the commit does not build, or the test fails"),
    ("-", "unknown, which is not the same as zero"),
    ("A M D", "added, modified, deleted"),
];

pub fn help(keys: &Keys, analysis: &Analysis<'_>) -> Note {
    let mut glossary = Prose::default();
    glossary.say(Tone::Plain, PURPOSE);
    section(&mut glossary, "A suite is a set of tests of one kind", SUITES.iter().copied());
    describe_techniques(&mut glossary, analysis);
    section(&mut glossary, "Other words", TERMS.iter().copied());
    section(&mut glossary, "Marks", MARKS.iter().copied());

    let mut key_list = Prose::default();
    for line in BINDINGS {
        let names = format!("{:<18}", keys.of_line(line).join(" "));
        key_list.paragraph().lead(Tone::Strong, names).text(Tone::Plain, line.help);
    }
    Note::new("Glossary", glossary).followed_by("Keys", key_list)
}

/// Adds a section on the standard techniques, and on any other built-in one that the study has,
/// each with the initial by which lists mark it.
pub fn describe_techniques(prose: &mut Prose, analysis: &Analysis<'_>) {
    let shown = TECHNIQUES.iter().filter(|definition| {
        STANDARD_TECHNIQUES.contains(&definition.technique)
            || analysis.projects.iter().any(|it| it.techniques.contains(&definition.technique))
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
