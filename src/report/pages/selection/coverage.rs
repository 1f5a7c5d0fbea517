//! What a suite reaches, and the changes that it does not.

use super::dependencies::{NO_RECORDS, USERS};
use super::history::{commit_cells, commit_columns, commit_subject};
use crate::measure::{self, BlindSpot, CodeLocation, Coverage, EmptySelectionReason};
use crate::report::analysis::SuiteIndex;
use crate::report::chart::{Chart, HIGHER_IS_BETTER, MarkLabels, Shape};
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::pages::measures::{BRANCH_COVERAGE, CLASS_COVERAGE};
use crate::report::pages::opening;
use crate::report::pages::phrases::{by, extremes, first_row, share};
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
.shown_as(Screen::Coverage, 1, "Suites")
.asking("How much of the code does each suite run?")
.opening_on(opening::most_covered_code);
pub static BY_CLASS: PageSpec =
    PageSpec::new("class-coverage", "branch coverage of each class", PageAxes::SUITE, by_class)
        .depending_on(DependsOn::Neither)
        .asking("Where does this suite leave branches untested?")
        .opening_on(opening::most_covered_code);
pub static BLIND_SPOTS: PageSpec = PageSpec::new(
    "blind-spots",
    "changed methods that no test of a suite ran",
    PageAxes::SUITE,
    blind_spots,
)
.depending_on(DependsOn::Neither)
.shown_as(Screen::Coverage, 2, "Blind spots")
.asking("Which changes did no test run?")
.opening_on(opening::most_changes);
pub static EMPTY_CASES: PageSpec = PageSpec::new(
    "empty-cases",
    "why commits select nothing, counted",
    PageAxes::TECHNIQUE,
    empty_cases,
)
.charted()
.asking("Why do some commits select no test?")
.opening_on(opening::most_commits);
pub static EMPTY_COMMITS: PageSpec = PageSpec::new(
    "empty-commits",
    "each commit that selects nothing, and why",
    PageAxes::SERIES,
    empty_commits,
)
.asking("Which commits select no test?")
.opening_on(opening::most_commits);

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
    Column::count("branches_added", "Branches that the suite takes and the manual tests do not.")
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
    let mut chart = Chart::new(Shape::Ranking, "suite", "code covered", UnitOfMeasure::Percent)
        .with_direction(HIGHER_IS_BETTER)
        .shaded();
    for (suite, analysed_suite) in
        query.project_analysis().suite_indexes().zip(&query.project_analysis().suites)
    {
        let (branches, classes) =
            analysed_suite.coverage().map(|all: &Coverage| (all.branches(), all.classes())).unzip();
        let added = added_branches(&query.with(suite, query.focus.technique));
        let blind = branches.map(|_| query.blind_spots(suite).len());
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
        for (measure, series) in [(&CLASS_COVERAGE, nouns.units), (&BRANCH_COVERAGE, "branches")] {
            chart.add_last(
                &table,
                table.column_index(measure.name),
                &MarkLabels { panel: "", category: &query.suite_label(suite), series },
            );
        }
    }
    if query.project().is_imported() {
        table.rows.clear();
        return Page {
            if_empty: "Not recorded: an import has no branches to count.",
            ..Page::new(TITLE, table).answering(None)
        };
    }
    let page = Page::new(TITLE, table).answering(describe_coverage(query));
    Page { chart: Some(chart), is_chart_first: true, previews: vec![0], ..page }
}

/// Names the recorded suites that take the most and the fewest branches.
fn describe_coverage(query: &Query<'_>) -> Option<String> {
    let taken = |suite| {
        Some((suite, query.project_analysis().suite(suite).coverage()?.branches().percent()?))
    };
    let mut all: Vec<_> = query.own_suites().filter_map(taken).collect();
    // The split manual tests are the manual tests over again.
    if all.len() > 1 {
        all.retain(|(suite, _)| query.suite_name(*suite) != Suite::OWN_METHODS);
    }
    let Some((&(worst, least), &(best, most))) = extremes(&all, |(_, taken)| *taken) else {
        let is_recorded = query.suite_analysis().coverage().is_some();
        return is_recorded.then(|| "The code has no branches to count.".into());
    };
    let (best, worst) = (query.tests_of(best), query.tests_of(worst));
    let (most, least) = (share(most), share(least));
    Some(if all.len() == 1 {
        format!("The {best} cover {most} of the branches.")
    } else if most == least {
        format!("Every suite covers {most} of the branches.")
    } else {
        format!(
            "The {best} cover the most branches of any one suite ({most}), and the {worst} the fewest ({least})."
        )
    })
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
    let tests = query.tests_of(query.focus.suite);
    let answer = first_row(&table, "branches_missed").map(|(name, missed)| match missed as usize {
        0 => format!("The {tests} miss no branch."),
        missed => {
            format!("The list begins with {name}: the {tests} never take {missed} of its branches.")
        }
    });
    let title = format!("Coverage of each {}", query.wording().nouns().unit);
    Page { if_empty: NO_RECORDS, ..Page::new(title, table).answering(answer) }
}

fn blind_spots(query: &Query<'_>) -> Page {
    let rest = [
        Column::text("method"),
        Column::text("change"),
        Column::of_suites("run_by"),
        Column::text("subject"),
    ];
    let mut table = Table::of(commit_columns().into_iter().chain(rest));
    let (project, blind_spots) = (query.project(), query.blind_spots(query.focus.suite));
    for BlindSpot { position, change } in &blind_spots {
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
    let has_records = query.suite_analysis().coverage().is_some();
    let (tests, member) = (query.tests_of(query.focus.suite), query.wording().nouns().member);
    let answer = if blind_spots.is_empty() {
        has_records
            .then(|| format!("The {tests} ran every {member} that a commit changed or added."))
    } else {
        let commits = blind_spots.chunk_by(|a, b| a.position == b.position).count();
        Some(format!(
            "At {}, the {tests} left {} untested, so a fault there would have gone unseen.",
            text::count(commits, "commit"),
            text::count(blind_spots.len(), &format!("changed or new {member}"))
        ))
    };
    let page = Page::new("Blind spots", table).answering(answer);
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
        let series = &query.suite_label(suite);
        for case in cases() {
            let labels = MarkLabels { panel: "", category: wording::empty_reason(case), series };
            chart.add_last(&table, table.column_index(case.name()), &labels);
        }
    }
    let answer = query.own_suites().find_map(|suite| describe_empty_commits(query, suite));
    Page {
        chart: Some(chart),
        is_chart_first: true,
        if_empty: wording::NO_SELECTIONS,
        ..Page::new("Why commits select nothing", table).answering(answer)
    }
}

/// Why a commit selects nothing, as a clause.
fn describe_reason(reason: EmptySelectionReason) -> &'static str {
    match reason {
        EmptySelectionReason::NoCode | EmptySelectionReason::SameBehaviour => {
            wording::empty_reason(reason)
        }
        EmptySelectionReason::Unreached => "no test reached the change",
        EmptySelectionReason::Unexplained => "the import does not tell why",
        EmptySelectionReason::Ignored => "every cause was ignored",
    }
}

/// Says how many commits select nothing of the suite, and gives the commonest reason.
fn describe_empty_commits(query: &Query<'_>, suite: SuiteIndex) -> Option<String> {
    let (series, technique) = (query.series_of(suite), query.focus.technique);
    if !series.knows(technique) {
        return None;
    }
    let reasons: Vec<EmptySelectionReason> =
        series.known(technique).filter_map(|(_, counts)| counts.empty_reason).collect();
    let (tests, by) = (query.tests_of(suite), by(technique));
    if reasons.is_empty() {
        return Some(format!("Selecting {by}, every commit selects some of the {tests}."));
    }
    let count = |case: &EmptySelectionReason| reasons.iter().filter(|it| *it == case).count();
    let (_, commonest) = extremes(EmptySelectionReason::ALL, |case| count(case) as f64)?;
    Some(format!(
        "At {} of {}, none of the {tests} is selected {by}. At {} of those, {}.",
        reasons.len(),
        text::count(series.known(technique).count(), "commit"),
        count(commonest),
        describe_reason(*commonest)
    ))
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
        let first = files
            .first()
            .map(|file| Cell::shortened(&file.path, wording::distinct_file_names(files)[0]));
        let rest = [
            Cell::shortened(case.name(), wording::empty_reason(case)),
            are_files_known.then_some(files.len()).into(),
            first.into(),
            commit_subject(query, position),
        ];
        table.push(commit_cells(query, position).into_iter().chain(rest));
    }
    let answer = match query.detail {
        Detail::EmptySelectionReason(case) => Some(format!(
            "At {} of {}, none of the {} is selected, and {}.",
            table.rows.len(),
            text::count(series.known(query.focus.technique).count(), "commit"),
            query.tests_of(query.focus.suite),
            describe_reason(case)
        )),
        _ => describe_empty_commits(query, query.focus.suite),
    };
    let page = Page::new("Commits that select nothing", table);
    if !series.knows(query.focus.technique) {
        return Page { if_empty: wording::NO_SELECTIONS, ..page.answering(None) };
    }
    page.answering(answer)
}
