//! The inputs of a technique as tables, for those who write their own.

use super::history::{commit_cells, commit_columns, positions};
use crate::measure;
use crate::report::inputs::{CHANGE_COLUMNS, LOCATION_COLUMNS, change_rows, location_cells};
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::query::Query;
use crate::report::table::Table;
use crate::report::table::column::Column;
use crate::report::terms::DependsOn;
use crate::study::Named;
use crate::text;

pub static CHANGES: PageSpec =
    PageSpec::new("changes", "each change of each commit", PageAxes::SUITE, changes)
        .taking_commit()
        .depending_on(DependsOn::Neither)
        .asking("What did the commits change?");
pub static DEPENDENCIES_AT: PageSpec = PageSpec::new(
    "dependencies-at",
    "all that each test used, at one commit",
    PageAxes::SUITE,
    dependencies_at,
)
.taking_commit()
.depending_on(DependsOn::Neither)
.asking("What did each test use at this commit?");

fn changes(query: &Query<'_>) -> Page {
    let mut table = Table::of(commit_columns());
    table.columns.extend(LOCATION_COLUMNS.into_iter().chain(CHANGE_COLUMNS).map(Column::text));
    table
        .columns
        .push(Column::count("baseline", "The position of the commit that it is compared with."));
    let (project, suite) = (query.project(), query.suite());
    let known: Vec<_> = positions(query).filter(|at| project.is_known(suite, *at)).collect();
    for &position in &known {
        let baseline = project.revisions[position].baseline.map(|at| at.number());
        for cells in change_rows(project, suite, position) {
            table.push(
                commit_cells(query, position).into_iter().chain(cells).chain([baseline.into()]),
            );
        }
    }
    let answer = format!(
        "The table has {} of {}.",
        text::count(table.rows.len(), "change"),
        text::count(known.len(), "commit")
    );
    Page {
        if_empty: "Nothing changed that a test could notice.",
        ..Page::new("Changes", table).answering(answer)
    }
}

fn dependencies_at(query: &Query<'_>) -> Page {
    let mut table = Table::of(commit_columns());
    table.columns.extend(
        [&["test"][..], &LOCATION_COLUMNS, &["cause"]].concat().into_iter().map(Column::text),
    );
    let mut answer = None;
    if let Some(position) = query.last() {
        let program = query.project().program(position);
        let mut tests = 0;
        for (test, trace) in
            query.suite().tests.at(position).filter_map(|(test, run)| Some((test, run.trace()?)))
        {
            tests += 1;
            for (location, cause) in measure::all_uses(program, &trace) {
                let cells =
                    commit_cells(query, position).into_iter().chain([query.test_cell(test)]);
                table.push(cells.chain(location_cells(&location)).chain([cause.name().into()]));
            }
        }
        answer = (tests > 0).then(|| {
            format!(
                "At commit {}, the study has the records of {}.",
                position.number(),
                text::count(tests, "test")
            )
        });
    }
    Page {
        if_empty: "What the tests use is not recorded.",
        ..Page::new("What each test used", table).answering(answer)
    }
}
