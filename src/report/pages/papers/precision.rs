//! How much each technique selects of suites that are drawn from a pool.

use super::pools::{Pool, averaged, pools};
use crate::measure::statistics::SignedRank;
use crate::measure::{Adequacy, Comparison, Point, RatioEstimate};
use crate::report::chart::{Chart, LOWER_IS_BETTER, MarkLabels, Shape};
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::pages::selection::history::{self, commit_cells, commit_columns};
use crate::report::prose::Tone;
use crate::report::published::{AVERAGE, precision as paper};
use crate::report::query::{Link, Query};
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table, push_row};
use crate::report::terms::DependsOn;
use crate::select::Technique;
use crate::study::Named;
use crate::text;

pub static PRECISION: PageSpec = PageSpec::new(
    "precision",
    "the mean share selected of drawn suites",
    PageAxes::STUDY,
    precision,
)
.asking("How much of a small suite is selected?")
.in_paper("Table 1")
.credited_to(paper::CREDIT);
pub static ADEQUATE: PageSpec = PageSpec::new(
    "precision-adequate",
    "each version's share selected of branch-adequate suites",
    PageAxes::SUITE,
    |query| by_version(query, Adequacy::Branches),
)
.asking("Do block and edge differ on adequate suites?")
.in_paper("Fig. 1")
.credited_to(paper::CREDIT);
pub static RANDOM: PageSpec = PageSpec::new(
    "precision-random",
    "each version's share selected of random suites",
    PageAxes::SUITE,
    |query| by_version(query, Adequacy::Random),
)
.asking("Do block and edge differ on random suites?")
.in_paper("Fig. 2")
.credited_to(paper::CREDIT);
pub static HYPOTHESES: PageSpec = PageSpec {
    paper: Some("Section 3.5"),
    ..PageSpec::new(
        "hypotheses",
        "four Wilcoxon tests on the precision of block and edge",
        PageAxes::STUDY,
        hypotheses,
    )
}
.asking("Are the differences significant?")
.credited_to(paper::CREDIT);
pub static DRAWN: PageSpec =
    PageSpec::new("drawn-suites", "the tests of each drawn suite", PageAxes::SUITE, drawn_suites)
        .asking("Which tests does each drawn suite hold?")
        .depending_on(DependsOn::Neither);

pub const NOTHING_DRAWN: &str = "Suites are drawn by the branches that their tests take, and compared at a second revision. One of those is missing.";
/// A difference is significant if its p-value is below this, as in the paper.
pub const SIGNIFICANCE_LEVEL: f64 = 0.05;
pub const MEAN_SELECTED: &str = "mean_selected_pct";
const PRECISION_MEANING: &str = "Selected tests / tests of a drawn suite, zeros included: the mean over the suites, and then over the versions or commits. This is the precision of Frankl et al. (2003); lower is better.";
/// A treatment is a technique that is applied to one kind of drawn suite.
#[derive(Clone, Copy)]
struct Treatment {
    technique: Technique,
    adequacy: Adequacy,
}

const BLOCK_ADEQUATE: Treatment =
    Treatment { technique: Technique::BLOCK, adequacy: Adequacy::Branches };
const EDGE_ADEQUATE: Treatment =
    Treatment { technique: Technique::EDGE, adequacy: Adequacy::Branches };
const BLOCK_RANDOM: Treatment =
    Treatment { technique: Technique::BLOCK, adequacy: Adequacy::Random };
const EDGE_RANDOM: Treatment = Treatment { technique: Technique::EDGE, adequacy: Adequacy::Random };

/// The paper's hypotheses, each with the two treatments that it compares.
const HYPOTHESIS_SIDES: [(&str, [Treatment; 2]); 4] = [
    ("H1", [BLOCK_ADEQUATE, EDGE_ADEQUATE]),
    ("H2", [BLOCK_RANDOM, EDGE_RANDOM]),
    ("H3", [BLOCK_RANDOM, BLOCK_ADEQUATE]),
    ("H4", [EDGE_RANDOM, EDGE_ADEQUATE]),
];

impl Treatment {
    fn selected_pct(self, point: &Point) -> f64 {
        point.of(self.adequacy).selected_pct(self.technique)
    }

    fn mean<'p>(self, points: impl Iterator<Item = &'p Point>) -> Cell {
        mean_selected(points, self.adequacy, self.technique).into()
    }

    fn published_mean(self, project: &str) -> Cell {
        paper::value(project, self.adequacy.name(), self.technique.name(), MEAN_SELECTED).into()
    }

    fn column(self) -> Column {
        let (adequacy, technique) = (self.adequacy.name(), self.technique.name());
        let name = format!("{}_{technique}_{MEAN_SELECTED}", adequacy.replace('-', "_"));
        Column::percent(&name, PRECISION_MEANING).grouped(adequacy).headed(technique)
    }

    /// Such as "edge, adequate".
    fn label(self) -> Cell {
        let adequacy = self.adequacy.name().trim_start_matches("branch-");
        format!("{}, {adequacy}", self.technique.name()).into()
    }
}

/// Says what an average is over: "132 versions or commits of 7 projects: a, b, …".
fn describe_extent(pools: &[&Pool<'_>]) -> String {
    let points: usize = pools.iter().map(|pool| pool.sampled.points.len()).sum();
    let names: Vec<String> = pools.iter().map(|pool| pool.query.project().name.clone()).collect();
    let projects = text::count(names.len(), "project");
    format!("{points} versions or commits of {projects}: {}", text::enumerate(&names))
}

/// The techniques asked for that suites can be drawn for. An imported list of tests has no such
/// figures.
pub fn drawn_techniques(query: &Query<'_>) -> Vec<Technique> {
    query.techniques.iter().copied().filter(|it| Technique::BUILT_IN.contains(it)).collect()
}

/// Whether both techniques that the paper compares are asked for.
fn has_block_and_edge(query: &Query<'_>) -> bool {
    [Technique::BLOCK, Technique::EDGE].iter().all(|it| query.techniques.contains(it))
}

/// The share that the technique selects of the drawn suites, as a mean over the versions or
/// commits.
pub fn mean_selected<'p>(
    points: impl Iterator<Item = &'p Point>,
    adequacy: Adequacy,
    technique: Technique,
) -> RatioEstimate {
    RatioEstimate::for_mean(points.map(|point| point.of(adequacy).selected_pct(technique)))
}

/// How much more of the drawn suites `block` selects than `edge`, in percentage points.
pub fn gap(point: &Point, adequacy: Adequacy) -> f64 {
    let means = point.of(adequacy);
    means.selected_pct(Technique::BLOCK) - means.selected_pct(Technique::EDGE)
}

/// Tests the hypothesis of that name over the pools. `None` if its two sides never differ.
pub fn test_of(hypothesis: &str, pools: &[&Pool<'_>]) -> Option<SignedRank> {
    let (_, sides) = HYPOTHESIS_SIDES.iter().find(|(name, _)| *name == hypothesis)?;
    let points = pools.iter().flat_map(|pool| &pool.sampled.points);
    Comparison::signed_rank_of(points.map(|point| sides.map(|side| side.selected_pct(point))))
}

/// The columns that name a row. With `--published`, a second one says whose figures it has.
pub fn key_columns(query: &Query<'_>, name: &str) -> Vec<Column> {
    let mut columns = vec![Column::text(name)];
    if query.shows_published {
        columns.push(Column::text("source"));
    }
    columns
}

/// Appends a row of the study's figures to a table that begins with [`key_columns`].
pub fn add_measured_row(table: &mut Table, query: &Query<'_>, name: Cell, figures: Vec<Cell>) {
    let mut cells = vec![name];
    if query.shows_published {
        cells.push("measured".into());
    }
    cells.extend(figures);
    table.push(cells);
}

/// Appends a row of the paper's figures, which only a query with `--published` shows.
pub fn add_published_row(table: &mut Table, name: &str, figures: Vec<Cell>) {
    let keys = [Cell::from(name), Cell::from("published")];
    table.push(keys.into_iter().chain(figures)).is_published = true;
}

fn method_note(query: &Query<'_>) -> String {
    format!(
        "Of each kind, {} drawn with seed {}.",
        text::count(query.sampling.suites as usize, "suite"),
        query.sampling.seed
    )
}

/// The paper's figures for one of its programs, or its average, in the columns of [`precision`].
fn published_precision(name: &str, treatments: &[Treatment]) -> Vec<Cell> {
    let mut cells = Vec::new();
    for measure in ["versions", "pool_size", "adequate_suite_mean_size"] {
        cells.push(paper::value(name, "", "", measure).map(|size| size as u64).into());
    }
    cells.extend(treatments.iter().map(|treatment| treatment.published_mean(name)));
    cells
}

/// A row for each pool and one for their average, with a column for each treatment.
fn precision(query: &Query<'_>) -> Page {
    let mut treatments = Vec::new();
    for &adequacy in Adequacy::ALL {
        for technique in drawn_techniques(query) {
            treatments.push(Treatment { technique, adequacy });
        }
    }
    let mut table = Table::of(key_columns(query, "project"));
    table.columns.extend([
        Column::count("versions", "The versions or commits that are compared with another."),
        Column::count("pool_size", "The tests that suites are drawn from.").headed("pool"),
        Column::count("adequate_suite_mean_size", "The mean number of tests in a drawn suite.")
            .headed("size"),
    ]);
    let first_share = table.columns.len();
    table.columns.extend(treatments.iter().map(|treatment| treatment.column()));

    let mut chart =
        Chart::new(Shape::Bars, "project", "tests selected", UnitOfMeasure::Percent).shaded();
    let mut chart_last_row = |table: &Table, category: &str| {
        for (index, treatment) in treatments.iter().enumerate() {
            let panel = &format!("{} suites", treatment.adequacy.name());
            let labels = MarkLabels { panel, category, series: treatment.technique.name() };
            chart.add_last(table, first_share + index, &labels);
        }
    };
    let pools = pools(query);
    for pool in &pools {
        let (sampled, name) = (&pool.sampled, &*pool.query.project().name);
        let mut cells = vec![
            sampled.points.len().into(),
            sampled.pool.len().into(),
            sampled.mean_size().into(),
        ];
        for treatment in &treatments {
            let link = pool.link(treatment.adequacy).technique(treatment.technique);
            cells.push(treatment.mean(sampled.points.iter()).to(link));
        }
        add_measured_row(
            &mut table,
            query,
            Cell::from(name).to(pool.link(Adequacy::Branches)),
            cells,
        );
        chart_last_row(&table, name);
        if query.shows_published
            && let Some(name) = pool.published_name()
        {
            add_published_row(&mut table, name, published_precision(name, &treatments));
        }
    }

    let first_summary = table.rows.len();
    let averaged = averaged(query, &pools);
    if pools.len() > 1 && !averaged.is_empty() {
        table.notes.push(format!("The average is over {}.", describe_extent(&averaged)));
        let points = || averaged.iter().flat_map(|pool| &pool.sampled.points);
        let tests: usize = averaged.iter().map(|pool| pool.sampled.pool.len()).sum();
        let mut cells = vec![points().count().into(), tests.into(), Cell::default()];
        for treatment in &treatments {
            cells.push(treatment.mean(points()).to(HYPOTHESES.link()));
        }
        add_measured_row(&mut table, query, AVERAGE.into(), cells);
        chart_last_row(&table, AVERAGE);
    }
    if query.shows_published && !pools.is_empty() {
        add_published_row(&mut table, AVERAGE, published_precision(AVERAGE, &treatments));
    }
    for row in &mut table.rows[first_summary..] {
        row.is_summary = true;
    }
    table.notes.push(method_note(query));
    let mut page = Page {
        chart: Some(chart.with_direction(LOWER_IS_BETTER)),
        is_chart_first: !query.shows_published,
        if_empty: NOTHING_DRAWN,
        ..Page::new("Tests selected of drawn suites", table)
    }
    .answering(describe_means(query, &averaged));
    if query.shows_published {
        let credit = paper::CREDIT;
        page.explain(format!(
            "Published: {credit}, whose average is over the Siemens programs and Space."
        ));
    }
    page
}

/// Says how much each technique selects of the branch-adequate suites.
fn describe_means(query: &Query<'_>, pools: &[&Pool<'_>]) -> Option<String> {
    let mut shares = Vec::new();
    for technique in drawn_techniques(query) {
        let points = pools.iter().flat_map(|pool| &pool.sampled.points);
        let mean = mean_selected(points, Adequacy::Branches, technique).value()?;
        shares.push(format!("{} by {}", text::percent(Some(mean), 1), technique.name()));
    }
    let (projects, shares) = (text::count(pools.len(), "project"), text::enumerate(&shares));
    (!shares.is_empty())
        .then(|| format!("Of suites that cover every branch, over {projects}: {shares}."))
}

/// A row for each version or commit, with the widest difference between `block` and `edge` first.
fn by_version(query: &Query<'_>, adequacy: Adequacy) -> Page {
    let techniques = drawn_techniques(query);
    let mut table = Table::of(commit_columns());
    table.columns.extend(techniques.iter().map(|technique| {
        Column::percent(&format!("{}_{MEAN_SELECTED}", technique.name()), PRECISION_MEANING)
            .headed(technique.name())
    }));
    table.columns.push(Column::text("subject"));
    let sampled = query.sampled_suites();
    let gap = |point: &Point| gap(point, adequacy);
    let mut points: Vec<&Point> = sampled.points.iter().collect();
    points.sort_by(|a, b| gap(b).abs().total_cmp(&gap(a).abs()));

    let mut chart = Chart::new(
        Shape::Scatter,
        "edge: tests selected",
        "block: tests selected",
        UnitOfMeasure::Percent,
    );
    for point in &points {
        let (position, means) = (point.position, point.of(adequacy));
        let shares = techniques
            .iter()
            .map(|&it| Cell::from(means.selected_pct(it)).to(Link::commit(position).technique(it)));
        let cells = commit_cells(query, position)
            .into_iter()
            .chain(shares)
            .chain([history::commit_subject(query, position)]);
        table.push(cells).suite = Some(query.suite_analysis().name.clone());
        if has_block_and_edge(query) {
            let block = table.column_index(&format!("block_{MEAN_SELECTED}"));
            let mark = chart.add_last(&table, block, &MarkLabels::default());
            mark.x = means.selected_pct(Technique::EDGE);
        }
    }
    let title = format!("Tests selected of {} suites", adequacy.name());
    let mut page =
        Page { if_empty: NOTHING_DRAWN, is_chart_first: true, ..Page::new(title, table) }
            .answering(None);
    if let Some(size) = sampled.mean_size()
        && !points.is_empty()
        && has_block_and_edge(query)
    {
        let [edge, block] = [Technique::EDGE, Technique::BLOCK]
            .map(|it| text::percent(mean_selected(sampled.points.iter(), adequacy, it).value(), 1));
        let sentences = [
            format!(
                "edge selects {edge} and block {block}; they differ at {} of {}.",
                points.iter().filter(|point| gap(point) != 0.0).count(),
                text::count(points.len(), query.project().revision_noun())
            ),
            format!(
                "{} They hold {size:.1} of {} on average.",
                method_note(query),
                text::count(sampled.pool.len(), "test")
            ),
        ];
        page.answer = format!("On average, {}", sentences[0]);
        page.lead.say(Tone::Quiet, &sentences[1]);
        chart.notes.extend(sentences);
    }
    Page { chart: Some(chart), ..page }
}

fn hypotheses(query: &Query<'_>) -> Page {
    let mut table = Table::of(key_columns(query, "hypothesis"));
    table.columns.extend(["a", "b"].map(Column::text));
    table.columns.extend([
        Column::percent("a_pct", PRECISION_MEANING).headed("a"),
        Column::percent("b_pct", PRECISION_MEANING).headed("b"),
        Column::count("differing", "The versions or commits, of all projects, at which the two differ.").headed("differ"),
        Column::new("wilcoxon_p", UnitOfMeasure::Probability, "The two-sided p-value of Wilcoxon's signed-rank test over those. Undefined if there is none.").headed("p"),
    ]);
    let all_pools = pools(query);
    let pools = averaged(query, &all_pools);
    let title = "Wilcoxon tests of the shares selected";
    if pools.is_empty() {
        return Page { if_empty: NOTHING_DRAWN, ..Page::new(title, table) }.answering(None);
    }
    let points = || pools.iter().flat_map(|pool| &pool.sampled.points);
    let (mut tested, mut significant) = (0, Vec::new());
    for (name, sides) in HYPOTHESIS_SIDES {
        if !sides.iter().all(|side| query.techniques.contains(&side.technique)) {
            continue;
        }
        let labels = sides.map(Treatment::label);
        let means = sides.map(|side| side.mean(points()).to(PRECISION.link()));
        let test = test_of(name, &pools);
        if test.is_some_and(|test| test.p < SIGNIFICANCE_LEVEL) {
            significant.push(name.to_owned());
        }
        tested += 1;
        let result =
            [test.map_or(0, |test| test.pairs).into(), Cell::defined(test.map(|test| test.p))];
        add_measured_row(&mut table, query, name.into(), [labels.clone(), means, result].concat());
        if query.shows_published {
            let means = sides.map(|side| side.published_mean(AVERAGE));
            let result = [Cell::default(), paper::value(name, "", "", "wilcoxon_p").into()];
            add_published_row(&mut table, name, [labels, means, result].concat());
        }
    }
    let if_empty = "The hypotheses are about block and edge, which --technique leaves out.";
    let answer = (tested > 0).then(|| {
        let which =
            if significant.is_empty() { "none".into() } else { text::enumerate(&significant) };
        format!(
            "Of {}, {which} found a difference at p < {SIGNIFICANCE_LEVEL}.",
            text::count(tested, "statistical test")
        )
    });
    let mut page = Page { if_empty, ..Page::new(title, table) }.answering(answer);
    let (credit, extent) = (paper::CREDIT, describe_extent(&pools));
    page.explain(format!("The hypotheses of {credit}, over {extent}. {}", method_note(query)));
    page
}

fn drawn_suites(query: &Query<'_>) -> Page {
    let mut table = Table::of([
        Column::text("kind"),
        Column::count("draw", "The suite's number among those of its kind, from 1."),
        Column::count("size", "Its number of tests."),
        Column::text("tests"),
    ]);
    let sampled = query.sampled_suites();
    for adequacy in Adequacy::ALL {
        for (nth, members) in sampled.suites(*adequacy).iter().enumerate() {
            let tests: Vec<&str> = members.iter().map(|test| &*sampled.pool[*test]).collect();
            push_row!(table, adequacy.name(), nth + 1, members.len(), tests.join(" "));
        }
    }
    let answer = sampled.mean_size().map(|size| {
        let pool = text::count(sampled.pool.len(), "test");
        format!("A drawn suite holds {size:.1} of {pool} on average. {}", method_note(query))
    });
    Page { if_empty: NOTHING_DRAWN, ..Page::new("Drawn suites", table) }.answering(answer)
}
