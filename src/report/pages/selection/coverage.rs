//! What a suite reaches, and the changes that it does not.

use super::dependencies::{NO_RECORDS, USERS};
use super::history::{commit_cells, commit_columns, commit_subject};
use crate::measure::{self, BlindSpot, CodeLocation, Coverage, EmptySelectionReason};
use crate::report::chart::{Chart, MarkLabels, Shape};
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::pages::measures::{BRANCH_COVERAGE, CLASS_COVERAGE};
use crate::report::prose::Tone;
use crate::report::query::{Detail, Query};
use crate::report::screen::Screen;
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table, push_row};
use crate::report::terms::DependsOn;
use crate::report::wording;
use crate::study::{Dependency, DependencyKind, Named, Suite};
use crate::text;

pub static COVERAGE: PageSpec = PageSpec::new(
    "coverage",
    "branch and class coverage of suites and unions",
    PageAxes::PROJECT,
    by_suite,
)
.charted()
.depending_on(DependsOn::Neither)
.shown_as(Screen::Coverage, 1, "Suites");
pub static BY_CLASS: PageSpec =
    PageSpec::new("class-coverage", "branch coverage of each class", PageAxes::SUITE, by_class)
        .depending_on(DependsOn::Neither);
pub static BLIND_SPOTS: PageSpec = PageSpec::new(
    "blind-spots",
    "changed methods that no test of a suite ran",
    PageAxes::SUITE,
    blind_spots,
)
.depending_on(DependsOn::Neither)
.shown_as(Screen::Coverage, 2, "Blind spots");
pub static EMPTY_CASES: PageSpec = PageSpec::new(
    "empty-cases",
    "why commits select nothing, counted",
    PageAxes::TECHNIQUE,
    empty_cases,
)
.charted()
.shown_as(Screen::Coverage, 3, "Empty commits");
pub static EMPTY_COMMITS: PageSpec = PageSpec::new(
    "empty-commits",
    "each commit that selects nothing, and why",
    PageAxes::SERIES,
    empty_commits,
);

/// Per class, the branches that the suite covers and the project's own tests do not.
pub fn added_branches(query: &Query<'_>) -> Option<Vec<usize>> {
    let own = query.project_analysis().find(Suite::OWN).filter(|own| *own != query.focus.suite)?;
    query.suite_analysis().coverage()?.beyond(query.project_analysis().suite(own).coverage()?)
}

fn branch_columns() -> [Column; 2] {
    [
        Column::count("branches_covered", "Branches that some test took.")
            .headed("taken")
            .grouped("branches"),
        Column::count("branches", "Branches in the code under test.")
            .headed("all")
            .grouped("branches"),
    ]
}

fn added_column() -> Column {
    Column::count("branches_added", "Branches that the suite takes and mwt does not.")
        .headed("adds")
}

fn by_suite(query: &Query<'_>) -> Page {
    const TITLE: &str = "Coverage at the last commit";
    let mut columns = vec![Column::text("suite")];
    let nouns = query.wording().nouns();
    let shares = [BRANCH_COVERAGE.column(), CLASS_COVERAGE.column().headed(nouns.unit)];
    columns.extend(shares.map(|it| it.with_bars().grouped("coverage")));
    columns.extend(branch_columns());
    columns.extend([
        Column::count("classes_covered", "Classes of which some code ran.")
            .headed("run")
            .grouped(nouns.units),
        Column::count("classes", "Classes with code, in the code under test.")
            .headed("all")
            .grouped(nouns.units),
        added_column(),
        Column::count(
            "blind_spots",
            "Changes to a method, or new methods, that no test ran at that commit.",
        )
        .headed("blind"),
    ]);
    let mut table = Table::of(columns);
    let mut chart = Chart::new(Shape::Bars, "suite", "covered", UnitOfMeasure::Percent).shaded();
    for (suite, analysed_suite) in
        query.project_analysis().suite_indexes().zip(&query.project_analysis().suites)
    {
        let (branches, classes) =
            analysed_suite.coverage().map(|all: &Coverage| (all.branches(), all.classes())).unzip();
        let added = added_branches(&query.with(suite, query.focus.technique));
        let blind = branches.map(|_| analysed_suite.blind_spots().len());
        let row = push_row!(
            table,
            Cell::from(&*analysed_suite.name).to(BY_CLASS.link().suite(suite)),
            branches.and_then(|each| each.percent()),
            classes.and_then(|each| each.percent()),
            branches.map(|each| each.reached),
            branches.map(|each| each.all),
            classes.map(|each| each.reached),
            classes.map(|each| each.all),
            added.map(|each| each.iter().sum::<usize>()),
            Cell::from(blind).to(BLIND_SPOTS.link().suite(suite)),
        );
        row.suite = Some(analysed_suite.name.clone());
        for (measure, series) in [(&CLASS_COVERAGE, nouns.unit), (&BRANCH_COVERAGE, "branch")] {
            chart.add_last(
                &table,
                table.column_index(measure.name),
                &MarkLabels { panel: "", category: &analysed_suite.name, series },
            );
        }
    }
    if query.project().is_imported() {
        table.rows.clear();
        return Page {
            if_empty: "Not recorded: an import has no branches to count.",
            ..Page::new(TITLE, table)
        };
    }
    Page { chart: Some(chart), previews: vec![0], ..Page::new(TITLE, table) }
}

fn by_class(query: &Query<'_>) -> Page {
    let missed = Column::count("branches_missed", "Branches that no test took.")
        .headed("missed")
        .grouped("branches");
    let mut columns = vec![
        Column::text("class").headed(query.wording().nouns().unit),
        Column::text("covered"),
        missed,
    ];
    columns.extend(
        branch_columns()
            .into_iter()
            .chain([BRANCH_COVERAGE.column().headed("share").with_bars(), added_column()]),
    );
    let mut table = Table::of(columns);
    let added = added_branches(query);
    for (index, class) in
        query.suite_analysis().coverage().iter().flat_map(|all| &all.by_class).enumerate()
    {
        let unit = Dependency::global(DependencyKind::Unit, class.name.clone());
        let link = USERS.link().about(Detail::CodeLocation(CodeLocation::whole(&unit)));
        let name = query.unit_cell(&class.name).to(link);
        let branches = class.branches();
        let added = added.as_ref().map(|added| added[index]);
        push_row!(
            table,
            name,
            class.is_reached,
            branches.all - branches.reached,
            branches.reached,
            branches.all,
            branches.percent(),
            added
        );
    }
    table.rank_by(table.column_index("branches_missed"));
    Page {
        if_empty: NO_RECORDS,
        ..Page::new(format!("Coverage of each {}", query.wording().nouns().unit), table)
    }
}

fn blind_spots(query: &Query<'_>) -> Page {
    let rest = ["method", "change", "run_by", "subject"].map(Column::text);
    let mut table = Table::of(commit_columns().into_iter().chain(rest));
    let (project, blind_spots) = (query.project(), query.suite_analysis().blind_spots());
    for BlindSpot { position, change } in blind_spots {
        let Some(member) = &change.member else { continue };
        let runs_it =
            |suite: &&Suite| measure::is_entered(project, suite, *position, member) == Some(true);
        let others: Vec<&str> =
            project.suites.iter().filter(runs_it).map(|suite| &*suite.name).collect();
        let full = format!("{}.{}{}", member.unit, member.name, member.signature);
        table.push(commit_cells(query, *position).into_iter().chain([
            Cell::shortened(full, query.wording().member(member)),
            wording::kind_of_change(change).into(),
            if others.is_empty() { "none".into() } else { others.join(" ").into() },
            commit_subject(query, *position),
        ]));
    }
    let mut page = Page::new("Blind spots", table);
    if !blind_spots.is_empty() {
        let methods = text::count(blind_spots.len(), "changed or new method");
        let commits =
            text::count(blind_spots.chunk_by(|a, b| a.position == b.position).count(), "commit");
        page.lead.say(
            Tone::Plain,
            format!("No test of {} ran {methods}, in {commits}.", query.suite_analysis().name),
        );
    }
    let has_records = query.suite_analysis().coverage().is_some();
    Page {
        if_empty: if has_records {
            "Every changed method was run by some test of this suite."
        } else {
            NO_RECORDS
        },
        ..page
    }
}

fn case_column(case: EmptySelectionReason) -> Column {
    let (heading, meaning) = match case {
        EmptySelectionReason::NoCode => (
            "no code",
            "Commits that select nothing and edit no code under test: only docs, the build, unread files or other suites' tests.",
        ),
        EmptySelectionReason::SameBehaviour => (
            "same behaviour",
            "Commits that select nothing as their edits to the code compile to the same, or to nothing that a test could observe.",
        ),
        EmptySelectionReason::Unreached => (
            "unreached",
            "Commits that change the code under test and select nothing, as no test reaches the change.",
        ),
        EmptySelectionReason::Unexplained => {
            ("unexplained", "Commits that select nothing, by an import that does not tell why.")
        }
        EmptySelectionReason::Ignored => {
            ("ignored", "Commits that would select a test but for a cause that is ignored.")
        }
    };
    Column::count(case.name(), meaning).headed(heading).with_bars()
}

fn empty_cases(query: &Query<'_>) -> Page {
    let technique = query.focus.technique;
    let mut suites = query.analysis.projects.iter().flat_map(|it| &it.project.suites);
    let has_imports = suites.any(|it| it.imported_from().is_some() || !it.reported.is_empty());
    let cases = || {
        EmptySelectionReason::ALL.iter().copied().filter(|case| match case {
            EmptySelectionReason::Ignored => !query.ignored.is_empty(),
            EmptySelectionReason::Unexplained => has_imports,
            _ => true,
        })
    };
    let totals = [
        Column::count("commits", "Commits that build."),
        Column::count("empty", "Commits that select nothing."),
    ];
    let mut table = Table::of(
        [Column::text("suite")].into_iter().chain(totals).chain(cases().map(case_column)),
    );
    let mut chart =
        Chart::new(Shape::Bars, "why nothing is selected", "commits", UnitOfMeasure::Count);
    for suite in query.own_suites().filter(|it| query.series_of(*it).knows(technique)) {
        let (series, name) = (query.series_of(suite), query.suite_name(suite));
        let empty: Vec<EmptySelectionReason> =
            series.known(technique).filter_map(|(_, counts)| counts.empty_reason).collect();
        let link = EMPTY_COMMITS.link().suite(suite);
        let mut cells = vec![
            Cell::from(name).to(link.clone()),
            Cell::from(series.known(technique).count())
                .to(super::history::HISTORY.link().suite(suite)),
            empty.len().into(),
        ];
        // An unexplained commit could belong to any of the cases that explain one.
        let are_all_explained = !empty.contains(&EmptySelectionReason::Unexplained);
        for case in cases() {
            let is_known = are_all_explained
                || matches!(
                    case,
                    EmptySelectionReason::Ignored | EmptySelectionReason::Unexplained
                );
            let count = empty.iter().filter(|reason| **reason == case).count();
            let link = link.clone().about(Detail::EmptySelectionReason(case));
            cells.push(Cell::from(is_known.then_some(count)).to(link));
        }
        table.push(cells).suite = Some(name.into());
        for case in cases() {
            let labels =
                MarkLabels { panel: "", category: wording::empty_reason(case), series: name };
            chart.add_last(&table, table.column_index(case.name()), &labels);
        }
    }
    Page {
        chart: Some(chart),
        if_empty: wording::NO_SELECTIONS,
        ..Page::new("Why commits select nothing", table)
    }
}

fn empty_commits(query: &Query<'_>) -> Page {
    let files = Column::count("files", "Files that the commit changed.");
    let rest = [Column::text("case"), files, Column::text("first_file"), Column::text("subject")];
    let mut table = Table::of(commit_columns().into_iter().chain(rest));
    let series = query.series();
    for (position, counts) in series.known(query.focus.technique) {
        let Some(case) = counts.empty_reason else { continue };
        if let Detail::EmptySelectionReason(wanted) = query.detail
            && wanted != case
        {
            continue;
        }
        let files = &query.project().revisions[position].files;
        // An import may not say which files changed.
        let are_files_known = !files.is_empty() || query.suite().imported_from().is_none();
        let first =
            files.first().map(|file| Cell::shortened(&file.path, wording::file_name(&file.path)));
        let rest = [
            Cell::shortened(case.name(), wording::empty_reason(case)),
            are_files_known.then_some(files.len()).into(),
            first.into(),
            commit_subject(query, position),
        ];
        table.push(commit_cells(query, position).into_iter().chain(rest));
    }
    let counted = format!(
        "{} of the {} that build.",
        table.rows.len(),
        text::count(series.known(query.focus.technique).count(), "commit")
    );
    let mut page = Page::new("Commits that select nothing", table);
    if !series.knows(query.focus.technique) {
        return Page { if_empty: wording::NO_SELECTIONS, ..page };
    }
    page.lead.say(Tone::Plain, counted);
    page
}
