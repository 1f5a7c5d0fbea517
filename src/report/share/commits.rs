//! Each commit with what it selected and why, as data for the page's script.
//!
//! A project has an index, which is enough to list and search its commits. Each commit is packed by
//! itself, so opening one takes no longer in a long history than in a short one.

use std::collections::BTreeSet;

use anyhow::Result;
use foldhash::HashMap;
use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Serialize;

use super::OnStep;
use super::entries::TestEntries;
use super::packing::{Pool, TestSet, pack_json};
use crate::report::chart::palette::Hue;
use crate::report::explain::commit::CommitReport;
use crate::report::explain::outline::{Outline, OutlineLine};
use crate::report::prose::Tone;
use crate::report::query::{Link, Query};
use crate::report::wording;
use crate::select::Technique;
use crate::study::{Name, Position, Suite, order_numbers};
use crate::text::printable;

/// A packed history is one project's [`Index`], and a [`Commit`] for each of its revisions.
#[derive(Serialize)]
pub struct PackedHistory {
    project: String,
    is_for_teaching: bool,
    index: String,
    commits: Vec<String>,
}

/// An index is what the list of a project's commits shows and searches.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Index {
    noun: &'static str,
    has_source: bool,
    techniques: Vec<&'static str>,
    suites: Vec<IndexedSuite>,
    commits: Vec<IndexedCommit>,
}

/// An indexed suite names a suite, and every test that it ever had.
#[derive(Serialize)]
struct IndexedSuite {
    name: String,
    label: String,
    colour: [u8; 3],
    caveat: Option<&'static str>,
    /// The full and the short name of each test. A [`TestSet`] runs along this list.
    tests: Vec<[String; 2]>,
}

/// An indexed commit is one line of the list.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct IndexedCommit {
    id: String,
    short_id: String,
    date: Option<String>,
    subject: Option<String>,
    is_built: bool,
    is_first: bool,
    /// Whether the figures of the findings rest on it.
    is_counted: bool,
    /// The names of the files, classes and methods that it changed.
    changed: BTreeSet<String>,
    /// For each suite, and within that for each technique. `None` where the selection is unknown.
    selections: Vec<Vec<Option<IndexedSelection>>>,
}

/// An indexed selection is what one technique selects of one suite, without the reasons.
#[derive(Serialize)]
struct IndexedSelection {
    available: usize,
    selected: TestSet,
    /// The change that accounts for most of it, if any.
    main: String,
}

/// A commit explains every decision at one revision. Its parts refer to its pools by number.
#[derive(Default, Serialize)]
pub struct Commit {
    texts: Pool<String>,
    pub sets: Pool<TestSet>,
    lines: Pool<Line>,
    /// Each is a diff or a call path, as the numbers of its lines.
    passages: Pool<Vec<usize>>,
    suites: Vec<SuiteAtCommit>,
}

/// A line has a style, and the numbers of three texts: its margin, its content and its aside.
type Line = (&'static str, usize, usize, usize);

/// This is what one commit means for one suite.
#[derive(Serialize)]
struct SuiteAtCommit {
    changes: Vec<ChangeEntry>,
    /// One for each technique.
    decisions: Vec<Decisions>,
    #[serde(flatten)]
    tests: TestEntries,
}

/// A change entry is one line of the ranking that `rtscope why` prints.
#[derive(Serialize)]
struct ChangeEntry {
    subject: usize,
    what: usize,
    diff: usize,
    /// How many tests each technique selects for it, if the technique has reasons.
    selects: Vec<Option<usize>>,
}

/// These are one technique's decisions, as pairs of a reason and the set of tests that it holds for.
#[derive(Serialize)]
struct Decisions {
    headline: usize,
    selected: Vec<[usize; 2]>,
    skipped: Vec<[usize; 2]>,
}

/// A numbered suite is a suite with the place of each test in the index's list.
struct NumberedSuite<'a> {
    suite: &'a Suite,
    tests: Vec<&'a Name>,
    numbers: HashMap<&'a Name, usize>,
}

impl<'a> NumberedSuite<'a> {
    fn new(suite: &'a Suite) -> Self {
        let mut tests: Vec<&Name> = suite.tests.names().collect();
        order_numbers(&mut tests, |test| test);
        let numbers = tests.iter().copied().zip(0..).collect();
        Self { suite, tests, numbers }
    }
}

/// A query about each project in which tests are selected.
pub fn projects<'a>(query: &Query<'a>) -> Vec<Query<'a>> {
    let about = |(index, _)| query.led_by(&Link { project: Some(index), ..Link::default() });
    query.projects_of_commits().map(about).collect()
}

pub fn histories(query: &Query<'_>, on_step: OnStep<'_>) -> Result<Vec<PackedHistory>> {
    projects(query).iter().map(|query| history(query, on_step)).collect()
}

fn history(query: &Query<'_>, on_step: OnStep<'_>) -> Result<PackedHistory> {
    let project = query.project();
    let suites: Vec<NumberedSuite<'_>> = project.suites.iter().map(NumberedSuite::new).collect();
    let explain_and_pack = |position: Position| {
        on_step(&format!("{}, {} {}", project.name, project.revision_noun(), position.number()));
        let (indexed, commit) = explain(query, &suites, position);
        Ok((indexed, pack_json(&commit)?))
    };
    let positions: Vec<Position> = project.positions().collect();
    let (indexed_commits, commits) =
        positions.into_par_iter().with_max_len(1).map(explain_and_pack).collect::<Result<_>>()?;
    let index = Index {
        noun: project.revision_noun(),
        has_source: project.has_source(),
        techniques: query.own_techniques().iter().map(|technique| technique.name()).collect(),
        suites: suites.iter().map(|suite| indexed_suite(query, suite)).collect(),
        commits: indexed_commits,
    };
    Ok(PackedHistory {
        project: project.name.clone(),
        is_for_teaching: project.is_for_teaching,
        index: pack_json(&index)?,
        commits,
    })
}

fn indexed_suite(query: &Query<'_>, numbered: &NumberedSuite<'_>) -> IndexedSuite {
    let name = &numbered.suite.name;
    let names = |test: &&Name| [shown(test), shown(&query.wording().test(test))];
    IndexedSuite {
        name: name.clone(),
        label: shown(&query.suite_labels.of(name)),
        colour: Hue::of(name).rgb,
        caveat: wording::caveat(numbered.suite),
        tests: numbered.tests.iter().map(names).collect(),
    }
}

fn explain(
    query: &Query<'_>,
    suites: &[NumberedSuite<'_>],
    position: Position,
) -> (IndexedCommit, Commit) {
    let (project, techniques) = (query.project(), query.own_techniques());
    let revision = &project.revisions[position];
    let mut commit = Commit::default();
    let mut indexed = IndexedCommit {
        id: shown(&revision.id),
        short_id: shown(revision.short_id()),
        date: wording::date(revision),
        subject: revision.subject.as_deref().map(shown),
        is_built: revision.built,
        is_first: revision.baseline.is_none(),
        is_counted: query.counts_commit(position),
        changed: revision.files.iter().map(|file| shown(&file.path)).collect(),
        selections: Vec::new(),
    };
    for numbered in suites {
        let report =
            CommitReport::new(project, numbered.suite, position, techniques[0], &query.ignored);
        indexed.changed.extend(report.rows.iter().map(|row| shown(&row.subject)));

        let (mut selections, mut decisions) = (Vec::new(), Vec::new());
        for &technique in techniques {
            let headline = report.headline(technique);
            decisions.push(commit.decisions(&report, numbered, technique, &headline.to_string()));
            let selected = report.test_selections().iter().filter(|it| it.is_selected(technique));
            selections.push(report.knows(technique).then(|| IndexedSelection {
                available: report.test_selections().len(),
                selected: TestSet::of(selected.map(|it| numbered.numbers[&it.test])),
                main: shown(&headline.subject),
            }));
        }
        indexed.selections.push(selections);
        let changes = commit.changes(&report, techniques);
        let tests = TestEntries::of(&report, &numbered.numbers, &mut commit);
        commit.suites.push(SuiteAtCommit { changes, decisions, tests });
    }
    (indexed, commit)
}

impl Commit {
    pub fn text(&mut self, text: &str) -> usize {
        self.texts.number_of(shown(text))
    }

    /// Groups the tests by the reasons for which the technique selects or skips them. A test with
    /// several reasons is in several groups.
    fn decisions(
        &mut self,
        report: &CommitReport<'_>,
        numbered: &NumberedSuite<'_>,
        technique: Technique,
        headline: &str,
    ) -> Decisions {
        type TestsByReason = IndexMap<String, Vec<usize>, foldhash::fast::RandomState>;
        let (mut selected, mut skipped) = (TestsByReason::default(), TestsByReason::default());
        if report.knows(technique) {
            for test in report.test_selections() {
                let groups = if test.is_selected(technique) { &mut selected } else { &mut skipped };
                let number = numbered.numbers[&test.test];
                for reason in report.explain_decision(test, technique) {
                    groups.entry(reason).or_default().push(number);
                }
            }
        }
        let [selected, skipped] = [selected, skipped].map(|groups| {
            let pair = |(reason, tests): (String, Vec<usize>)| {
                [self.text(&reason), self.sets.number_of(TestSet::of(tests))]
            };
            groups.into_iter().map(pair).collect()
        });
        Decisions { headline: self.text(headline), selected, skipped }
    }

    fn changes(&mut self, report: &CommitReport<'_>, techniques: &[Technique]) -> Vec<ChangeEntry> {
        let mut entries = Vec::new();
        for row in &report.rows {
            let selects = |technique: &Technique| Some(report.amount(row, *technique)?.tests);
            entries.push(ChangeEntry {
                subject: self.text(&row.subject),
                what: self.text(&row.what),
                diff: self.lines(&report.show_row(row)),
                selects: techniques.iter().map(selects).collect(),
            });
        }
        entries
    }

    /// The number of the passage that has all lines of the outline, folded or not.
    pub fn lines(&mut self, outline: &Outline) -> usize {
        let lines = outline.lines.iter().filter(|line| !line.is_stand_in());
        let numbers = lines.map(|line| self.line(line)).collect();
        self.passages.number_of(numbers)
    }

    fn line(&mut self, line: &OutlineLine) -> usize {
        let paragraph = &line.paragraph;
        let style = match paragraph.text.first() {
            Some((Tone::Added, _)) => "added",
            Some((Tone::Removed, _)) => "removed",
            _ if paragraph.is_code || !line.aside.is_empty() => "context",
            _ => "remark",
        };
        let [margin, content] = [&paragraph.lead, &paragraph.text].map(|pieces| {
            self.text(&pieces.iter().map(|(_, text)| text.as_str()).collect::<String>())
        });
        let aside = self.text(&line.aside);
        self.lines.number_of((style, margin, content, aside))
    }
}

fn shown(text: &str) -> String {
    printable(text).into_owned()
}
