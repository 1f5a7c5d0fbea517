//! Each release's tests at each later release, as matrices.

use std::collections::BTreeMap;

use super::breakages::{CAUSES, CLASSES, FAILING_TESTS, FRAGILE_TESTS};
use super::causes::{BY_RELEASE, NEWLY_BROKEN, describe_worst, newly_broken};
use super::generation::{filtered_link, label, noun, version};
use crate::measure::{BreakageByClass, percent, survival};
use crate::report::chart::{Chart, MarkLabels, Shape};
use crate::report::page::{Page, PageSpec};
use crate::report::published::releases as published;
use crate::report::query::{Link, Query};
use crate::report::release_filter::{ReleaseFilter, RevisionPair};
use crate::report::screen::Screen;
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table};
use crate::study::Position;
use crate::text;

pub static FRAGILITY: PageSpec = PageSpec::of_tests_by_release(
    "fragility",
    "each release's tests that no longer compile at a later one",
    fragility,
)
.asking("Which release broke the most tests, and why?")
.opening_on(broken_tests_of)
.in_paper("Figs. 1 to 3")
.shown_as(Screen::Fragility, 1, "Breakage");
pub static BEHAVIOUR: PageSpec = PageSpec::of_tests_by_release(
    "behaviour",
    "each release's tests that compile at a later one, and fail",
    behaviour,
)
.asking("Which old tests compile, but fail?")
.charted();
pub static SURVIVAL: PageSpec = PageSpec::of_tests_by_release(
    "survival",
    "each release's tests that have compiled, and passed, ever since",
    survivors,
)
.asking("How long do generated tests last?")
.opening_on(broken_tests_of)
.charted();

pub const NO_CROSS_RELEASE_RUNS: &str = "This needs generated tests and later revisions. `rtscope collect` makes them, with --tags or --generate.";
pub const NO_REPAIRS: &str =
    "Nothing has been repaired. `rtscope repair` does that, for a project of releases.";

pub const MEAN_OVER_CLASSES: &str =
    "Fragility is a mean over classes, and so can differ from broken tests / tests.";

/// How much the suite in focus has to show of broken tests. Its revisions are not compared for
/// this, so that it is quick.
pub fn broken_tests_of(query: &Query<'_>) -> usize {
    if query.suite_analysis().is_union() {
        return 0;
    }
    let suite = query.suite();
    let cross_runs = suite.tests_by_release.values().flat_map(|tests| tests.cross_runs.values());
    let broken = cross_runs.flat_map(|run| &run.run_results).filter(|it| it.is_broken()).count();
    let is_tried =
        !suite.tests_by_release.is_empty() || query.project().written_at(suite).is_some();
    broken + suite.errors.values().count() + usize::from(is_tried)
}

pub fn pair_columns() -> [Column; 2] {
    [Column::text("source_version").headed("tests of"), Column::text("target_version").headed("at")]
}

pub fn tests_column() -> Column {
    Column::count("tests", "Tests that compile, and are not flaky, where they were written.")
}

pub fn broken_column() -> Column {
    Column::count("broken", "Tests that do not compile at the later revision.")
}

pub fn failing_column() -> Column {
    Column::count(
        "failing",
        "Tests that compile at the later revision, and fail there twice in a row.",
    )
}

pub fn fragility_column() -> Column {
    let meaning = "For each class, its tests that do not compile at the later release / its tests, flaky ones aside; \
        then the mean over classes. The tests of a history of commits count as one class.";
    Column::percent("fragility_pct", meaning).headed("class mean").with_bars()
}

/// A matrix is a table with a row for each pair of revisions, and the chart of it.
struct Matrix<'q, 'a> {
    query: &'q Query<'a>,
    table: Table,
    chart: Chart,
}

impl<'q, 'a> Matrix<'q, 'a> {
    fn new(
        query: &'q Query<'a>,
        shape: Shape,
        measure: &str,
        columns: impl IntoIterator<Item = Column>,
    ) -> Self {
        let table = Table::of(pair_columns().into_iter().chain(columns));
        Self {
            query,
            table,
            chart: Chart::new(
                shape,
                &format!("later {}", noun(query)),
                measure,
                UnitOfMeasure::Percent,
            ),
        }
    }

    fn push(&mut self, pair: &RevisionPair<'_>, cells: impl IntoIterator<Item = Cell>) {
        let keys = [pair.source, pair.target].map(|position| version(self.query, position));
        self.table.push(keys.into_iter().chain(cells)).suite =
            Some(self.query.suite_analysis().name.clone());
    }

    /// Draws a cell of the last row. Of many commits with the same results, the first stands for
    /// all.
    fn mark(&mut self, pair: &RevisionPair<'_>, column: &str, panel: &str, note: String) {
        if !pair.is_repetition {
            let [series, category] = [pair.source, pair.target].map(|at| label(self.query, at));
            let labels = MarkLabels { panel, category: &category, series: &series };
            self.chart.add_last(&self.table, self.table.column_index(column), &labels).note = note;
        }
    }

    fn page(self, title: &str, preview: &str, answer: Option<String>) -> Page {
        Page {
            chart: Some(self.chart),
            is_chart_first: true,
            previews: vec![self.table.column_index(preview)],
            if_empty: NO_CROSS_RELEASE_RUNS,
            ..Page::new(title, self.table)
        }
        .answering(answer)
    }
}

/// A link to the pair's classes or, if there is only one class, straight to its tests.
pub fn link_to_classes(pair: &RevisionPair<'_>, filter: ReleaseFilter) -> Link {
    let spec = match pair.release_tests.classes.len() {
        1 if filter.is_about_failures => &FAILING_TESTS,
        1 => &FRAGILE_TESTS,
        _ => &CLASSES,
    };
    link_to_pair(pair, spec, filter)
}

pub fn link_to_pair(
    pair: &RevisionPair<'_>,
    spec: &'static PageSpec,
    filter: ReleaseFilter,
) -> Link {
    filtered_link(
        spec,
        ReleaseFilter { source: Some(pair.source), target: Some(pair.target), ..filter },
    )
}

fn describe_count(part: u32, whole: u32, verb: &str) -> String {
    format!("{part} of {} {verb}", text::count(whole as usize, "test"))
}

/// The note beside a mean over classes. It gives the count of tests with its own share, which can
/// differ from the mean.
fn mean_and_count(breakages: &BreakageByClass, part: u32, verb: &str) -> String {
    let counted = describe_count(part, breakages.all.tests, verb);
    match breakages.classes() {
        0 | 1 => counted,
        classes => {
            let share = text::percent(percent(part.into(), breakages.all.tests.into()), 1);
            format!("mean of {classes} classes; {counted} ({share})")
        }
    }
}

/// The columns that tell a mean over classes from a share of all tests.
fn pooled_columns(name: &str, meaning: &'static str) -> [Column; 2] {
    [
        Column::percent(name, meaning).headed("of all tests"),
        Column::count("classes", "The classes that the mean is over."),
    ]
}

fn fragility(query: &Query<'_>) -> Page {
    let source = query.shows_published.then(|| Column::text("source"));
    let columns = [fragility_column(), tests_column(), broken_column(), failing_column()];
    let pooled = pooled_columns("broken_pct", "Broken tests / tests, whatever their classes.");
    let newly = Column::count("newly_broken", NEWLY_BROKEN);
    let columns = columns.into_iter().chain(source).chain(pooled).chain([newly]);
    let mut matrix = Matrix::new(query, Shape::Heat, "tests that no longer compile", columns);
    let (filter, panel) =
        (query.release_filter(), if query.shows_published { "measured" } else { "" });
    let all_newly_broken = newly_broken(query, &filter);
    let mut newly_broken_in: BTreeMap<(Position, Position), usize> = BTreeMap::new();
    for test in &all_newly_broken {
        *newly_broken_in.entry((test.source, test.target)).or_default() += 1;
    }
    for pair in filter.pairs(query.suite_analysis().tests_by_release()) {
        let breakages = BreakageByClass::of(pair.release_tests, pair.cross_run);
        let cells = [
            Cell::from(breakages.fragility_pct())
                .to(link_to_classes(&pair, ReleaseFilter::default())),
            breakages.all.tests.into(),
            Cell::from(breakages.all.broken).to(link_to_pair(
                &pair,
                &CAUSES,
                ReleaseFilter::default(),
            )),
            Cell::from(breakages.all.failing).to(link_to_pair(
                &pair,
                &FAILING_TESTS,
                ReleaseFilter::default(),
            )),
        ];
        let source = query.shows_published.then(|| "measured".into());
        let pooled = [breakages.all.broken_pct().into(), breakages.classes().into()];
        let newly = newly_broken_in.get(&(pair.source, pair.target)).copied().unwrap_or(0);
        let only_new = ReleaseFilter { is_about_new: true, ..ReleaseFilter::default() };
        let newly_cell = Cell::from(newly).to(link_to_pair(&pair, &CAUSES, only_new));
        matrix.push(&pair, cells.into_iter().chain(source).chain(pooled).chain([newly_cell]));
        let mut note = mean_and_count(&breakages, breakages.all.broken, "broken");
        if newly < breakages.all.broken as usize {
            note += &format!(", {newly} newly");
        }
        matrix.mark(&pair, "fragility_pct", panel, note);
    }
    let is_tried = !matrix.table.rows.is_empty();
    let answer = describe_worst(query, &all_newly_broken)
        .or_else(|| is_tried.then(|| format!("No {} broke a test.", noun(query))));

    if query.shows_published
        && let Some(name) = published::published_name(query.suite())
    {
        add_published_rows(&mut matrix, name, &filter);
    }
    matrix.table.notes.push(MEAN_OVER_CLASSES.into());
    let link = |page: &'static PageSpec| page.link().about(query.detail.clone());
    Page {
        // The published matrix takes the room beside the measured one.
        beside: (!query.shows_published).then(|| link(&SURVIVAL)),
        below: (!query.shows_published).then(|| link(&BY_RELEASE)),
        ..matrix.page("Broken tests", "broken", answer)
    }
}

/// Appends the paper's fragility of that project, for the pairs that pass the filter.
fn add_published_rows(matrix: &mut Matrix<'_, '_>, project: &str, filter: &ReleaseFilter) {
    let query = matrix.query;
    let passes =
        |wanted: Option<Position>, name: &str| wanted.is_none_or(|at| label(query, at) == name);
    let panel = format!("published by {}", published::CREDIT);
    let table = &mut matrix.table;
    for figure in published::FIGURES.iter() {
        let (source, target) = (&*figure.source_version, &*figure.target_version);
        let is_wanted = figure.project == project
            && figure.measure == "fragility_pct"
            && passes(filter.source, source)
            && passes(filter.target, target);
        if !is_wanted {
            continue;
        }
        let mut cells = vec![Cell::default(); table.columns.len()];
        cells[table.column_index("source_version")] = source.into();
        cells[table.column_index("target_version")] = target.into();
        cells[table.column_index("fragility_pct")] = figure.value.into();
        cells[table.column_index("source")] = "published".into();
        table.push(cells).is_published = true;
        let labels = MarkLabels { panel: &panel, category: target, series: source };
        matrix.chart.add_last(table, table.column_index("fragility_pct"), &labels);
    }
}

fn behaviour(query: &Query<'_>) -> Page {
    let meaning = "For each class, its tests that compile at the later release and fail / its tests, flaky ones aside; \
        then the mean over classes.";
    let share = Column::percent("changed_behaviour_pct", meaning).headed("class mean").with_bars();
    let pooled = pooled_columns("failing_pct", "Failing tests / tests, whatever their classes.");
    let columns =
        [share, tests_column(), failing_column(), broken_column()].into_iter().chain(pooled);
    let mut matrix = Matrix::new(query, Shape::Heat, "tests that compile and fail", columns);
    let mut worst: Option<(f64, String)> = None;
    for pair in query.release_filter().pairs(query.suite_analysis().tests_by_release()) {
        let breakages = BreakageByClass::of(pair.release_tests, pair.cross_run);
        if let Some(share) = breakages.all.failing_pct()
            && worst.as_ref().is_none_or(|(highest, _)| share > *highest)
        {
            let [source, target] = [pair.source, pair.target].map(|at| label(query, at));
            let counted = describe_count(breakages.all.failing, breakages.all.tests, "of");
            worst = Some((
                share,
                format!("At worst, {counted} {source} compile at {target} and fail."),
            ));
        }
        let filter = ReleaseFilter { is_about_failures: true, ..ReleaseFilter::default() };
        let cells = [
            Cell::from(breakages.changed_behaviour_pct())
                .to(link_to_classes(&pair, filter.clone())),
            breakages.all.tests.into(),
            Cell::from(breakages.all.failing).to(link_to_pair(&pair, &CAUSES, filter)),
            Cell::from(breakages.all.broken).to(link_to_pair(
                &pair,
                &FRAGILE_TESTS,
                ReleaseFilter::default(),
            )),
            breakages.all.failing_pct().into(),
            breakages.classes().into(),
        ];
        matrix.push(&pair, cells);
        matrix.mark(
            &pair,
            "changed_behaviour_pct",
            "",
            mean_and_count(&breakages, breakages.all.failing, "fail"),
        );
    }
    let note =
        "Changed behaviour is a mean over classes, and so can differ from failing tests / tests.";
    matrix.table.notes.push(note.into());
    let answer =
        worst.map(
            |(share, sentence)| {
                if share > 0.0 { sentence } else { "Every test that compiles passes.".into() }
            },
        );
    matrix.page("Tests that compile and fail", "failing", answer)
}

fn survivors(query: &Query<'_>) -> Page {
    let columns = [
        Column::percent(
            "compiling_pct",
            "Tests that have compiled at every revision up to this one / tests.",
        )
        .with_bars(),
        Column::percent(
            "passing_pct",
            "Tests that have passed at every revision up to this one / tests.",
        ),
        tests_column(),
    ];
    let mut matrix = Matrix::new(query, Shape::Survival, "tests left", columns);
    let mut oldest: Option<(Position, String)> = None;
    let (filter, tests_by_release) =
        (query.release_filter(), query.suite_analysis().tests_by_release());
    for (source, release_tests) in filter.tests_by_release(tests_by_release) {
        let all = survival(release_tests);
        for pair in
            (ReleaseFilter { source: Some(source), ..filter.clone() }).pairs(tests_by_release)
        {
            let Some((_, so_far)) = all.iter().find(|(target, _)| *target == pair.target) else {
                continue;
            };
            let counts = [so_far.tests - so_far.broken, so_far.passing()];
            if oldest.as_ref().is_none_or(|(first, _)| *first == source) {
                let [from, to] = [source, pair.target].map(|at| label(query, at));
                let (tests, [compiling, passing]) =
                    (text::count(so_far.tests as usize, "test"), counts);
                let sentence = format!(
                    "Of the {tests} of {from}, {compiling} compiled and {passing} passed all the way to {to}."
                );
                oldest = Some((source, sentence));
            }
            let [compiling, passing] =
                counts.map(|count| Cell::from(percent(count.into(), so_far.tests.into())));
            let ever = |spec| {
                filtered_link(
                    spec,
                    ReleaseFilter { source: Some(source), ..ReleaseFilter::default() },
                )
            };
            let cells = [
                compiling.to(ever(&FRAGILE_TESTS)),
                passing.to(ever(&FAILING_TESTS)),
                Cell::from(so_far.tests).to(ever(&CAUSES)),
            ];
            matrix.push(&pair, cells);
            matrix.mark(
                &pair,
                "compiling_pct",
                "still compile",
                describe_count(counts[0], so_far.tests, "left"),
            );
            matrix.mark(
                &pair,
                "passing_pct",
                "still pass",
                describe_count(counts[1], so_far.tests, "left"),
            );
        }
    }
    matrix.page("Survival", "tests", oldest.map(|(_, sentence)| sentence))
}
