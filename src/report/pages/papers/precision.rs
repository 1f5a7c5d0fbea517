//! How much each technique selects of suites that are drawn from a pool.

use crate::report::analysis::SuiteIndex;
use std::sync::Arc;

use crate::measure::{Adequacy, Comparison, Point, RatioEstimate, SampledSuites};
use crate::report::chart::{Chart, MarkLabels, Shape};
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::pages::selection::history::{self, commit_cells, commit_columns};
use crate::report::prose::Tone;
use crate::report::published::{AVERAGE, precision as paper};
use crate::report::query::{Link, Query};
use crate::report::screen::Screen;
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table, push_row};
use crate::report::terms::DependsOn;
use crate::select::Technique;
use crate::text;

pub static PRECISION: PageSpec = PageSpec::new(
    "precision",
    "the mean share selected of drawn suites",
    PageAxes::STUDY,
    precision,
)
.in_paper("Table 1")
.credited_to(paper::CREDIT)
.shown_as(Screen::Compare, 8, "Precision");
pub static ADEQUATE: PageSpec = PageSpec::new(
    "precision-adequate",
    "each version's share selected of branch-adequate suites",
    PageAxes::SUITE,
    |query| by_version(query, Adequacy::Branches),
)
.in_paper("Fig. 1")
.credited_to(paper::CREDIT)
.shown_as(Screen::Compare, 9, "Adequate");
pub static RANDOM: PageSpec = PageSpec::new(
    "precision-random",
    "each version's share selected of random suites",
    PageAxes::SUITE,
    |query| by_version(query, Adequacy::Random),
)
.in_paper("Fig. 2")
.credited_to(paper::CREDIT)
.shown_as(Screen::Compare, 10, "Random");
pub static HYPOTHESES: PageSpec = PageSpec::new(
    "hypotheses",
    "four Wilcoxon tests on the precision of block and edge",
    PageAxes::STUDY,
    hypotheses,
)
.shown_as(Screen::Compare, 11, "Hypotheses");
pub static DRAWN: PageSpec =
    PageSpec::new("drawn-suites", "the tests of each drawn suite", PageAxes::SUITE, drawn_suites)
        .depending_on(DependsOn::Neither);

pub const NOTHING_DRAWN: &str = "Suites are drawn by the branches that their tests take, and compared at a second revision. One of those is missing.";
pub const MEAN_SELECTED: &str = "mean_selected_pct";
const PRECISION_MEANING: &str = "Selected tests / tests of a drawn suite, zeros included: the mean over the suites, and then over the versions or commits. This is the precision of Frankl et al. (2003); lower is better.";
/// Each with its two sides.
const HYPOTHESIS_SIDES: [(&str, [(Technique, Adequacy); 2]); 4] = [
    ("H1", [(Technique::BLOCK, Adequacy::Branches), (Technique::EDGE, Adequacy::Branches)]),
    ("H2", [(Technique::BLOCK, Adequacy::Random), (Technique::EDGE, Adequacy::Random)]),
    ("H3", [(Technique::BLOCK, Adequacy::Random), (Technique::BLOCK, Adequacy::Branches)]),
    ("H4", [(Technique::EDGE, Adequacy::Random), (Technique::EDGE, Adequacy::Branches)]),
];

/// A project's first suite, with what was drawn from it.
pub struct Pool<'a> {
    pub query: Query<'a>,
    pub sampled: Arc<SampledSuites>,
}

impl Pool<'_> {
    pub fn published_name(&self) -> Option<&'static str> {
        paper::published_name(self.sampled.points.len(), self.sampled.pool.len())
    }

    pub fn link(&self, adequacy: Adequacy) -> Link {
        let spec = if adequacy == Adequacy::Branches { &ADEQUATE } else { &RANDOM };
        Link { project: Some(self.query.focus.project), ..spec.link().suite(SuiteIndex::FIRST) }
    }
}

pub fn pools<'a>(query: &Query<'a>) -> Vec<Pool<'a>> {
    let all = query.analysis.projects_of_commits().map(|(project, _)| {
        let query = query
            .led_by(&Link { project: Some(project), ..Link::default().suite(SuiteIndex::FIRST) });
        Pool { sampled: query.sampled_suites(), query }
    });
    all.filter(|pool| !pool.sampled.points.is_empty()).collect()
}

/// The pools that figures over all projects rest on: none of a project for teaching, and beside
/// the paper's figures only its own programs, if the study has any.
fn averaged<'p, 'a>(query: &Query<'_>, pools: &'p [Pool<'a>]) -> Vec<&'p Pool<'a>> {
    let mut all: Vec<&Pool<'_>> = pools.iter().collect();
    if pools.len() > 1 {
        all.retain(|pool| !pool.query.project().is_for_teaching);
    }
    if query.shows_published && all.iter().any(|pool| pool.published_name().is_some()) {
        all.retain(|pool| pool.published_name().is_some());
    }
    all
}

/// "132 versions or commits of 7 projects: a, b, …"
fn describe_extent(pools: &[&Pool<'_>]) -> String {
    let points: usize = pools.iter().map(|pool| pool.sampled.points.len()).sum();
    let names: Vec<String> = pools.iter().map(|pool| pool.query.project().name.clone()).collect();
    let projects = text::count(names.len(), "project");
    format!("{points} versions or commits of {projects}: {}", text::enumerate(&names))
}

/// Those asked for that suites can be drawn for: an imported list of tests has no such figures.
pub fn drawn_techniques(query: &Query<'_>) -> Vec<Technique> {
    query.techniques.iter().copied().filter(|it| Technique::BUILT_IN.contains(it)).collect()
}

/// Whether both techniques that the paper compares are asked for.
fn has_block_and_edge(query: &Query<'_>) -> bool {
    [Technique::BLOCK, Technique::EDGE].iter().all(|it| query.techniques.contains(it))
}

pub fn mean_selected<'p>(
    points: impl Iterator<Item = &'p Point>,
    adequacy: Adequacy,
    technique: Technique,
) -> RatioEstimate {
    RatioEstimate::for_mean(points.map(|point| point.of(adequacy).selected_pct(technique)))
}

/// With `--published`, a second column says whose figures a row has.
pub fn key_columns(query: &Query<'_>, name: &str) -> impl Iterator<Item = Column> {
    [name, "source"].map(Column::text).into_iter().take(1 + usize::from(query.shows_published))
}

pub fn add_row(
    table: &mut Table,
    query: &Query<'_>,
    (name, is_published): (Cell, bool),
    cells: Vec<Cell>,
) {
    let source = Cell::from(if is_published { "published" } else { "measured" });
    let keys = [name, source].into_iter().take(1 + usize::from(query.shows_published));
    table.push(keys.chain(cells)).is_published = is_published;
}

fn method_note(query: &Query<'_>) -> String {
    format!(
        "Of each kind, {} drawn with seed {}.",
        text::count(query.sampling.suites as usize, "suite"),
        query.sampling.seed
    )
}

fn precision(query: &Query<'_>) -> Page {
    let mut measure_keys: Vec<(Adequacy, Technique)> = Vec::new();
    for &adequacy in Adequacy::ALL {
        measure_keys
            .extend(drawn_techniques(query).into_iter().map(|technique| (adequacy, technique)));
    }
    let mut table = Table::of(key_columns(query, "project"));
    table.columns.extend([
        Column::count("versions", "The versions or commits that are compared with another."),
        Column::count("pool_size", "The tests that suites are drawn from.").headed("pool"),
        Column::count("adequate_suite_mean_size", "The mean number of tests in a drawn suite.")
            .headed("size"),
    ]);
    let first = table.columns.len();
    table.columns.extend(measure_keys.iter().map(|(adequacy, technique)| {
        let name =
            format!("{}_{}_{MEAN_SELECTED}", adequacy.name().replace('-', "_"), technique.name());
        Column::percent(&name, PRECISION_MEANING).grouped(adequacy.name()).headed(technique.name())
    }));
    let add_published = |table: &mut Table, name: &str| {
        let sizes = ["versions", "pool_size", "adequate_suite_mean_size"]
            .map(|it| paper::value(name, "", "", it).map(|it| it as u64).into());
        let shares = measure_keys
            .iter()
            .map(|(a, t)| paper::value(name, a.name(), t.name(), MEAN_SELECTED).into());
        add_row(table, query, (name.into(), true), sizes.into_iter().chain(shares).collect());
    };

    let mut chart =
        Chart::new(Shape::Bars, "project", "tests selected", UnitOfMeasure::Percent).shaded();
    let mut draw = |table: &Table, category: &str| {
        for (nth, (adequacy, technique)) in measure_keys.iter().enumerate() {
            let place = MarkLabels {
                panel: &format!("{} suites", adequacy.name()),
                category,
                series: technique.name(),
            };
            chart.add_last(table, first + nth, &place);
        }
    };
    let pools = pools(query);
    for pool in &pools {
        let (Pool { sampled, .. }, name) = (pool, &*pool.query.project().name);
        let sizes =
            [sampled.points.len().into(), sampled.pool.len().into(), sampled.mean_size().into()];
        let shares = measure_keys.iter().map(|&(a, t)| {
            Cell::from(mean_selected(sampled.points.iter(), a, t)).to(pool.link(a).technique(t))
        });
        let key = Cell::from(name).to(pool.link(Adequacy::Branches));
        add_row(&mut table, query, (key, false), sizes.into_iter().chain(shares).collect());
        draw(&table, name);
        pool.published_name()
            .filter(|_| query.shows_published)
            .inspect(|published_name| add_published(&mut table, published_name));
    }
    let summaries = table.rows.len();
    let averaged = averaged(query, &pools);
    if pools.len() > 1 && !averaged.is_empty() {
        table.notes.push(format!("The average is over {}.", describe_extent(&averaged)));
        let points = || averaged.iter().flat_map(|pool| &pool.sampled.points);
        let sizes = [
            points().count().into(),
            averaged.iter().map(|it| it.sampled.pool.len()).sum::<usize>().into(),
            Cell::default(),
        ];
        let shares = measure_keys
            .iter()
            .map(|&(a, t)| Cell::from(mean_selected(points(), a, t)).to(HYPOTHESES.link()));
        add_row(
            &mut table,
            query,
            (AVERAGE.into(), false),
            sizes.into_iter().chain(shares).collect(),
        );
        draw(&table, AVERAGE);
    }
    if query.shows_published && !pools.is_empty() {
        add_published(&mut table, AVERAGE);
    }
    table.rows[summaries..].iter_mut().for_each(|row| row.is_summary = true);
    table.notes.push(method_note(query));
    let mut page = Page {
        chart: Some(chart),
        if_empty: NOTHING_DRAWN,
        ..Page::new("Tests selected of drawn suites", table)
    };
    if query.shows_published {
        let credit = paper::CREDIT;
        page.explain(format!(
            "Published: {credit}, whose average is over the Siemens programs and Space."
        ));
    }
    page
}

/// The widest difference between `block` and `edge` first.
fn by_version(query: &Query<'_>, adequacy: Adequacy) -> Page {
    let techniques = drawn_techniques(query);
    let mut table = Table::of(commit_columns());
    table.columns.extend(techniques.iter().map(|technique| {
        Column::percent(&format!("{}_{MEAN_SELECTED}", technique.name()), PRECISION_MEANING)
            .headed(technique.name())
    }));
    table.columns.push(Column::text("subject"));
    let sampled = query.sampled_suites();
    let gap = |point: &Point| {
        point.of(adequacy).selected_pct(Technique::BLOCK)
            - point.of(adequacy).selected_pct(Technique::EDGE)
    };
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
            let block = techniques.iter().take_while(|it| **it != Technique::BLOCK).count();
            let mark =
                chart.add_last(&table, commit_columns().len() + block, &MarkLabels::default());
            (mark.x, mark.suite) =
                (means.selected_pct(Technique::EDGE), Some(query.suite_analysis().name.clone()));
        }
    }
    let title = format!("Tests selected of {} suites", adequacy.name());
    let mut page =
        Page { if_empty: NOTHING_DRAWN, is_chart_first: true, ..Page::new(title, table) };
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
        sentences.iter().for_each(|sentence| page.lead.say(Tone::Plain, sentence.clone()));
        chart.notes.extend(sentences);
    }
    Page { chart: Some(chart), ..page }
}

fn hypotheses(query: &Query<'_>) -> Page {
    let mut table = Table::of(key_columns(query, "hypothesis").chain(["a", "b"].map(Column::text)));
    table.columns.extend([
        Column::percent("a_pct", PRECISION_MEANING).headed("a"),
        Column::percent("b_pct", PRECISION_MEANING).headed("b"),
        Column::count("differing", "The versions or commits, of all projects, at which the two differ.").headed("differ"),
        Column::new("wilcoxon_p", UnitOfMeasure::Probability, "The two-sided p-value of Wilcoxon's signed-rank test over those. Undefined if there is none.").headed("p"),
    ]);
    let all_pools = pools(query);
    let pools = averaged(query, &all_pools);
    let title = "Do the precisions differ?";
    if pools.is_empty() {
        return Page { if_empty: NOTHING_DRAWN, ..Page::new(title, table) };
    }
    let points = || pools.iter().flat_map(|pool| &pool.sampled.points);
    for (name, sides) in HYPOTHESIS_SIDES {
        if !sides.iter().all(|(technique, _)| query.techniques.contains(technique)) {
            continue;
        }
        let names = || {
            sides.map(|(t, a)| {
                Cell::from(format!("{}, {}", t.name(), a.name().trim_start_matches("branch-")))
            })
        };
        let test = Comparison::signed_rank_of(
            points().map(|point| sides.map(|(t, a)| point.of(a).selected_pct(t))),
        );
        let means =
            sides.map(|(t, a)| Cell::from(mean_selected(points(), a, t)).to(PRECISION.link()));
        let result = [test.map_or(0, |it| it.pairs).into(), Cell::defined(test.map(|it| it.p))];
        add_row(&mut table, query, (name.into(), false), [names(), means, result].concat());
        if query.shows_published {
            let means =
                sides.map(|(t, a)| paper::value(AVERAGE, a.name(), t.name(), MEAN_SELECTED).into());
            let result = [Cell::default(), paper::value(name, "", "", "wilcoxon_p").into()];
            add_row(&mut table, query, (name.into(), true), [names(), means, result].concat());
        }
    }
    let if_empty = "The hypotheses are about block and edge, which --technique leaves out.";
    let mut page = Page { if_empty, ..Page::new(title, table) };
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
    Page { if_empty: NOTHING_DRAWN, ..Page::new("Drawn suites", table) }
}
