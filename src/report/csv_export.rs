//! A study in the CSV layout that `import csv` reads, with the inputs for a technique of one's own.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;

use super::inputs::{change_rows, location_cells};
use super::table::format::Format;
use super::table::{Table, push_row};
use crate::measure::{self, CodeLocation};
use crate::select::{Ignored, Selection};
use crate::study::{
    Cause, GenerationFacts, Named, Position, Project, Study, Suite, TestHistory, provenance_key,
};

/// This is one file of the layout.
struct CsvFile {
    name: &'static str,
    columns: &'static [&'static str],
}

const COMMITS: CsvFile = CsvFile {
    name: "commits.csv",
    columns: &[
        "project",
        "position",
        "commit",
        "date",
        "subject",
        "built",
        "main_lines",
        "test_lines",
        "teaching",
    ],
};
const SUITES: CsvFile =
    CsvFile { name: "suites.csv", columns: &["project", "suite", "key", "value"] };
const TESTS: CsvFile = CsvFile {
    name: "tests.csv",
    columns: &[
        "project",
        "suite",
        "commit",
        "test",
        "outcome",
        "duration_ms",
        "cases",
        "cases_failed",
        "cases_skipped",
        "baseline",
    ],
};
const SELECTIONS: CsvFile = CsvFile {
    name: "selections.csv",
    columns: &["project", "suite", "commit", "technique", "test", "tool_ms"],
};
const DEPENDENCIES: CsvFile = CsvFile {
    name: "dependencies.csv",
    columns: &[
        "project",
        "suite",
        "commit",
        "test",
        "dependency",
        "member",
        "kind",
        "scope",
        "cause",
    ],
};
const CHANGES: CsvFile = CsvFile {
    name: "changes.csv",
    columns: &[
        "project",
        "suite",
        "position",
        "commit",
        "baseline",
        "dependency",
        "member",
        "kind",
        "scope",
        "change",
        "category",
        "seen_by_loading",
    ],
};
const DEPENDENCY_HISTORY: CsvFile = CsvFile {
    name: "dependency_history.csv",
    columns: &[
        "project",
        "suite",
        "test",
        "dependency",
        "member",
        "kind",
        "scope",
        "cause",
        "first_position",
        "last_position",
    ],
};
/// These keys of a suite's provenance are left out, as they would promise what the layout does not
/// hold.
const UNEXPORTED_KEYS: [&str; 4] = [
    GenerationFacts::WRITTEN_AT,
    provenance_key::IMPORTED_FROM,
    provenance_key::TECHNIQUES,
    provenance_key::GRANULARITY,
];

/// Hands `append` each file's name with its text, piece by piece, as a whole table may be vast.
pub fn export_csv(
    study: &Study,
    ignored: &Ignored,
    append: &mut dyn FnMut(&str, &str) -> Result<()>,
) -> Result<()> {
    for file in [COMMITS, SUITES, TESTS, SELECTIONS, DEPENDENCIES, CHANGES, DEPENDENCY_HISTORY] {
        append(file.name, &Table::new(file.columns).formatted(Format::Csv))?;
    }
    let mut append_rows = |file: CsvFile, fill: &dyn Fn(&mut Table)| {
        let mut table = Table::new(file.columns);
        fill(&mut table);
        let text = table.formatted(Format::Csv);
        let rows = text.split_once('\n').map_or("", |(_header, rows)| rows);
        append(file.name, rows)
    };
    for project in &study.projects {
        append_rows(COMMITS, &|table| commits(table, project))?;
        for suite in &project.suites {
            append_rows(SUITES, &|table| provenance(table, project, suite))?;
            for position in Position::range(0..suite.recorded) {
                if project.is_known(suite, position) {
                    append_rows(TESTS, &|table| tests(table, project, suite, position))?;
                    append_rows(CHANGES, &|table| changes(table, project, suite, position))?;
                    append_rows(SELECTIONS, &|table| {
                        selections(table, project, suite, position, ignored)
                    })?;
                }
            }
            append_rows(DEPENDENCIES, &|table| dependencies(table, project, suite, ignored))?;
            for history in suite.tests.histories() {
                append_rows(DEPENDENCY_HISTORY, &|table| {
                    dependency_history(table, project, suite, history)
                })?;
            }
        }
    }
    Ok(())
}

fn commits(table: &mut Table, project: &Project) {
    for (position, revision) in Position::enumerate(&project.revisions) {
        let date = revision
            .time
            .and_then(|time| jiff::Timestamp::from_second(time).ok())
            .map(|time| time.to_string());
        let (main, tests) = revision.lines_of_code.map(|lines| (lines.main, lines.tests)).unzip();
        push_row!(
            table,
            &*project.name,
            position.number(),
            revision,
            date,
            revision.subject.as_deref(),
            revision.built,
            main,
            tests,
            project.is_for_teaching
        );
    }
}

fn provenance(table: &mut Table, project: &Project, suite: &Suite) {
    for (key, value) in
        project.provenance(suite).iter().filter(|(key, _)| !UNEXPORTED_KEYS.contains(&key.as_str()))
    {
        push_row!(table, &*project.name, &*suite.name, &**key, &**value);
    }
}

fn tests(table: &mut Table, project: &Project, suite: &Suite, position: Position) {
    for (test, run) in suite.tests.at(position) {
        push_row!(
            table,
            &*project.name,
            &*suite.name,
            &project.revisions[position],
            &**test,
            run.outcome.known_name(),
            run.duration_ms,
            run.cases.map(|it| it.total),
            run.cases.map(|it| it.failed),
            run.cases.map(|it| it.skipped),
            project.revisions[position].baseline.map(Position::number),
        );
    }
}

fn selections(
    table: &mut Table,
    project: &Project,
    suite: &Suite,
    position: Position,
    ignored: &Ignored,
) {
    let Some(selection) = Selection::of(project, suite, position, ignored) else { return };
    for &technique in &selection.techniques {
        let tool_ms = suite.reported.get(&technique).and_then(|all| all.get(&position)?.tool_ms);
        let mut tests: Vec<Option<&str>> =
            selection.selected(technique).map(|it| Some(&*it.test)).collect();
        // A row without a test says that nothing is selected, which is not the same as unknown.
        if tests.is_empty() {
            tests.push(None);
        }
        for test in tests {
            push_row!(
                table,
                &*project.name,
                &*suite.name,
                &project.revisions[position],
                technique.name(),
                test,
                tool_ms
            );
        }
    }
}

/// Writes the dependencies at the last commit, which is where they are measured.
fn dependencies(table: &mut Table, project: &Project, suite: &Suite, ignored: &Ignored) {
    let Some(last) = project.last_of(suite) else { return };
    for (test, trace) in suite.tests.at(last).filter_map(|(test, run)| Some((test, run.trace()?))) {
        for (location, cause) in measure::uses(project.program(last), &trace, ignored) {
            let dependency = &location.dependency;
            let member = location.member.as_ref().map(|(_, name)| &**name);
            push_row!(
                table,
                &*project.name,
                &*suite.name,
                &project.revisions[last],
                &**test,
                &*dependency.name,
                member,
                dependency.kind.name(),
                &*dependency.scope,
                cause.name()
            );
        }
    }
}

fn changes(table: &mut Table, project: &Project, suite: &Suite, position: Position) {
    let revision = &project.revisions[position];
    for cells in change_rows(project, suite, position) {
        let row = push_row!(
            table,
            &*project.name,
            &*suite.name,
            position.number(),
            revision,
            revision.baseline.map(Position::number)
        );
        row.cells.extend(cells);
    }
}

/// Writes a row for each unbroken range of commits in which the test's record holds a dependency.
fn dependency_history(
    table: &mut Table,
    project: &Project,
    suite: &Suite,
    history: TestHistory<'_>,
) {
    let mut ranges: BTreeMap<(CodeLocation, Cause), Vec<Range<Position>>> = BTreeMap::new();
    for (span, run) in history.spans_from(Position::FIRST) {
        let Some(trace) = run.trace() else { continue };
        let span = span.start..span.end.min(suite.end());
        for used in measure::all_uses(project.program(span.start), &trace) {
            let known = ranges.entry(used).or_default();
            match known.last_mut() {
                Some(last) if last.end >= span.start => last.end = span.end,
                _ => known.push(span.clone()),
            }
        }
    }
    for ((location, cause), ranges) in ranges {
        for range in ranges {
            let row = push_row!(table, &*project.name, &*suite.name, &**history.name());
            row.cells.extend(location_cells(&location));
            row.cells.extend([
                cause.name().into(),
                range.start.number().into(),
                range.end.index().into(),
            ]);
        }
    }
}
