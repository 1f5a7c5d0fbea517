//! A study in the CSV layout that `import csv` reads.

use anyhow::Result;

use super::table::format::Format;
use super::table::{Table, push_row};
use crate::measure;
use crate::select::{Ignored, Selection};
use crate::study::{GenerationFacts, Position, Project, Study, Suite, provenance_key};

const COMMITS: &[&str] = &[
    "project",
    "position",
    "commit",
    "date",
    "subject",
    "built",
    "main_lines",
    "test_lines",
    "teaching",
];
const SUITES: &[&str] = &["project", "suite", "key", "value"];
const TESTS: &[&str] = &[
    "project",
    "suite",
    "commit",
    "test",
    "outcome",
    "duration_ms",
    "cases",
    "cases_failed",
    "cases_skipped",
];
const SELECTIONS: &[&str] = &["project", "suite", "commit", "technique", "test", "tool_ms"];
const DEPENDENCIES: &[&str] =
    &["project", "suite", "commit", "test", "dependency", "member", "kind", "scope", "cause"];
/// They would promise what the layout does not hold.
const LOCAL_FACTS: [&str; 4] = [
    GenerationFacts::WRITTEN_AT,
    provenance_key::IMPORTED_FROM,
    provenance_key::TECHNIQUES,
    provenance_key::GRANULARITY,
];

/// Hands `append` each file's name, with its text piece by piece: a whole table may be vast.
pub fn export_csv(
    study: &Study,
    ignored: &Ignored,
    append: &mut dyn FnMut(&str, &str) -> Result<()>,
) -> Result<()> {
    let files = [
        ("commits.csv", COMMITS),
        ("suites.csv", SUITES),
        ("tests.csv", TESTS),
        ("selections.csv", SELECTIONS),
        ("dependencies.csv", DEPENDENCIES),
    ];
    for (file, columns) in files {
        append(file, &Table::new(columns).formatted(Format::Csv))?;
    }
    let mut add = |nth: usize, fill: &dyn Fn(&mut Table)| {
        let mut table = Table::new(files[nth].1);
        fill(&mut table);
        append(
            files[nth].0,
            table.formatted(Format::Csv).split_once('\n').map_or("", |(_, rows)| rows),
        )
    };
    for project in &study.projects {
        add(0, &|table| commits(table, project))?;
        for suite in &project.suites {
            add(1, &|table| facts(table, project, suite))?;
            for position in
                Position::range(0..suite.recorded).filter(|at| project.is_known(suite, *at))
            {
                add(2, &|table| tests(table, project, suite, position))?;
                add(3, &|table| selections(table, project, suite, position, ignored))?;
            }
            add(4, &|table| dependencies(table, project, suite, ignored))?;
        }
    }
    Ok(())
}

fn commits(table: &mut Table, project: &Project) {
    for (position, it) in Position::enumerate(&project.revisions) {
        let date = it
            .time
            .and_then(|time| jiff::Timestamp::from_second(time).ok())
            .map(|time| time.to_string());
        let (main, tests) = it.lines_of_code.map(|lines| (lines.main, lines.tests)).unzip();
        push_row!(
            table,
            &*project.name,
            position.number(),
            it,
            date,
            it.subject.as_deref(),
            it.built,
            main,
            tests,
            project.is_for_teaching
        );
    }
}

fn facts(table: &mut Table, project: &Project, suite: &Suite) {
    for (key, value) in
        project.provenance(suite).iter().filter(|(key, _)| !LOCAL_FACTS.contains(&key.as_str()))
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
        tests.resize(tests.len().max(1), None);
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

/// At the last commit, where they are measured.
fn dependencies(table: &mut Table, project: &Project, suite: &Suite, ignored: &Ignored) {
    let Some(last) = project.last_of(suite) else { return };
    for (test, trace) in suite.tests.at(last).filter_map(|(test, run)| Some((test, run.trace()?))) {
        for (location, cause) in measure::uses(project.program(last), &trace, ignored) {
            let (it, member) =
                (&location.dependency, location.member.as_ref().map(|(_, name)| &**name));
            push_row!(
                table,
                &*project.name,
                &*suite.name,
                &project.revisions[last],
                &**test,
                &*it.name,
                member,
                it.kind.name(),
                &*it.scope,
                cause.name()
            );
        }
    }
}
