//! The study's main result: how many tests must run after a commit, on average and commit by commit.

use unicode_width::UnicodeWidthStr;

use super::dini::{NO_RATIO, describe_lagging_suites, main_suites, ratio_keys};
use super::history::{SHARE, commit_cells, commit_columns, commit_subject, main_change};
use super::phrases::{by, extremes, share};
use crate::measure::{Ratio, Spread};
use crate::report::across_projects::average::AcrossProjects;
use crate::report::analysis::ProjectIndex;
use crate::report::chart::{Chart, LOWER_IS_BETTER, MarkLabels, Shape};
use crate::report::measure::MeasureKey;
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::pages::measures::of_ratio;
use crate::report::prose::{Prose, Tone};
use crate::report::published;
use crate::report::query::{Detail, Link, Query};
use crate::report::screen::Screen;
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table, push_row};
use crate::report::terms::DependsOn;
use crate::report::wording;
use crate::select::Technique;
use crate::study::{Position, Suite};
use crate::text;

pub static ANSWER: PageSpec = PageSpec::new(
    "answer",
    "the average share of each suite that each technique selects",
    PageAxes::STUDY,
    answer,
)
.asking("How many tests must run after a commit?")
.charted()
.depending_on(DependsOn::RatioAndCauses)
.needing_only_counts()
.shown_as(Screen::Overview, 1, "Answer");
pub static SPREAD: PageSpec = PageSpec::new(
    "spread",
    "the median and quartiles of the shares that commits select",
    PageAxes::STUDY,
    spread,
)
.asking("How much does that vary from commit to commit?")
.charted()
.needing_only_counts()
.shown_as(Screen::Overview, 2, "Spread");
/// The page that a box of [`SPREAD`] leads to.
static SPREAD_PARTS: PageSpec = PageSpec::new(
    "spread-parts",
    "the commits that a box is made of, the largest first",
    PageAxes::STUDY,
    spread_parts,
)
.asking("Which commits select most?");

/// A point is the average share of one suite that one technique selects.
struct Point {
    /// The suite, in words.
    suite: String,
    technique: Technique,
    share_pct: f64,
}

/// The figures of the table `ratios`, with averages over the same projects. Published figures have
/// no part in them.
fn measure_projects(query: &Query<'_>) -> AcrossProjects {
    let query = Query { shows_published: false, ..query.clone() };
    let mut figures = AcrossProjects::measure(&query, ratio_keys(&query));
    figures.count_teaching_if_alone();
    figures
}

/// The average of a suite under a technique. That of a single project is the project's own figure,
/// and leads straight to its commits.
fn average(figures: &AcrossProjects, suite: &str, technique: Technique) -> Cell {
    let is_wanted =
        |key: &MeasureKey| key.suite.as_deref() == Some(suite) && key.technique == Some(technique);
    let Some(index) = figures.measure_keys.iter().position(is_wanted) else {
        return Cell::default();
    };
    match figures.counted().collect::<Vec<_>>()[..] {
        [only] => only.cells[index].clone(),
        _ => figures.average(index),
    }
}

fn answer(query: &Query<'_>) -> Page {
    let figures = measure_projects(query);
    let is_known = |suite: &str, technique| average(&figures, suite, technique).value.is_known();
    let mut suites = main_suites(&Query { shows_published: false, ..query.clone() });
    suites.retain(|suite| query.techniques.iter().any(|technique| is_known(suite, *technique)));
    let mut techniques = query.techniques.clone();
    techniques.retain(|technique| suites.iter().any(|suite| is_known(suite, *technique)));

    let mut table = Table::new(&["suite"]);
    let meaning = of_ratio(query.ratio()).meaning;
    for &technique in &techniques {
        let column = Column::percent(&format!("{}_pct", technique.name()), meaning);
        table.columns.push(column.headed(&by(technique)).with_bars());
    }
    table.columns.push(Column::projects());

    let y_label = match query.ratio() {
        Ratio::Pooled => "tests that must run",
        Ratio::Paper => "tests that must run, by the paper's ratio",
        Ratio::Time => "test time that must be spent",
    };
    let mut chart = Chart::new(Shape::Slope, "technique", y_label, UnitOfMeasure::Percent)
        .with_direction(LOWER_IS_BETTER);
    let mut points = Vec::new();
    for suite in &suites {
        let mut cells = vec![Cell::from(suite.as_str())];
        cells.extend(techniques.iter().map(|technique| average(&figures, suite, *technique)));
        cells.push(figures.counted().count().into());
        table.push(cells).suite = Some(suite.clone());

        let series = query.suite_labels.of(suite);
        for (index, &technique) in techniques.iter().enumerate() {
            let labels = MarkLabels { panel: "", category: &by(technique), series: &series };
            if let Some(share_pct) = chart.add_last(&table, 1 + index, &labels).y {
                points.push(Point { suite: series.clone(), technique, share_pct });
            }
        }
    }

    let mut page = Page {
        lead: introduce_suites(query, &figures, &suites),
        chart: Some(chart),
        is_chart_first: true,
        if_empty: NO_RATIO,
        ..Page::new("The share of tests that must run", table)
    };
    if !points.is_empty() {
        if let Some(sentence) = introduce_techniques(&techniques) {
            page.lead.say(Tone::Quiet, sentence);
        }
        page.explain(describe_projects(query, &figures));
        page.note_grain(query);
        if let Some(sentence) = describe_lagging_suites(query, &suites) {
            page.explain(sentence);
        }
    }
    let sentence = describe_gain(&points).or_else(|| describe_range(&points));
    page.answering(sentence.map(|sentence| query.naming_ratio(sentence)))
}

/// Gains that differ by less than this part of a suite's selections count as equal.
const TIED_GAINS: f64 = 0.01;

/// Says which suite gains most from `method` over `file`, if any gains. A suite's gain is the part
/// of its selections that it is spared, as on the page `savings`.
fn describe_gain(points: &[Point]) -> Option<String> {
    let mut lines: Vec<(&str, f64, f64)> = Vec::new();
    for coarse in points.iter().filter(|point| point.technique == Technique::FILE) {
        let is_fine =
            |point: &&Point| point.suite == coarse.suite && point.technique == Technique::METHOD;
        if let Some(fine) = points.iter().find(is_fine) {
            lines.push((&coarse.suite, coarse.share_pct, fine.share_pct));
        }
    }
    let gaining = lines.iter().filter(|(_, from, to)| to < from);
    let (&(_, best_from, best_to), _) = extremes(gaining.clone(), |(_, from, to)| to / from)?;
    let tied = gaining.filter(|(_, from, to)| to / from - best_to / best_from < TIED_GAINS);
    let (_, &(suite, from, to)) = extremes(tied.clone(), |(_, from, to)| from - to)?;
    let tied: Vec<String> = tied.map(|(name, ..)| name.to_string()).collect();

    if tied.len() > 1 && tied.len() < lines.len() {
        // The figures of several suites would not fit on the line.
        let tied = text::enumerate(&tied);
        return Some(format!("Tracking methods, not files, helps {tied} tests most."));
    }

    let mut others = lines.iter().filter(|(other, ..)| *other != suite);
    // The steepest line of the chart can be another suite's, if that one starts higher.
    let is_steepest = others.all(|(_, other_from, other_to)| other_from - other_to <= from - to);
    let most = if tied.len() == lines.len() {
        ""
    } else if is_steepest {
        " most"
    } else {
        " most, in proportion"
    };
    // Whole numbers are easier to take in, unless they hide much of a share or of the gain.
    let decimals = |value: f64| if value < 10.0 || from - to < 2.0 { 1 } else { 0 };
    let [from, to] = [from, to].map(|value| text::percent(Some(value), decimals(value)));
    Some(format!("Tracking methods, not files, helps {suite} tests{most}: from {from} to {to}."))
}

/// Gives the lowest and the highest point.
fn describe_range(points: &[Point]) -> Option<String> {
    let (low, high) = extremes(points, |point| point.share_pct)?;
    let (least, most) = (share(low.share_pct), share(high.share_pct));
    let (by_low, by_high) = (by(low.technique), by(high.technique));
    Some(if points.len() == 1 {
        format!("Selecting {by_low}, {least} of the {} tests must run.", low.suite)
    } else if least == most {
        format!("In every case here, {least} of the tests must run.")
    } else if low.suite == high.suite {
        format!(
            "Between {least} ({by_low}) and {most} ({by_high}) of the {} tests must run.",
            low.suite
        )
    } else {
        format!(
            "Between {least} ({} tests, {by_low}) and {most} ({} tests, {by_high}) must run.",
            low.suite, high.suite
        )
    })
}

/// A line for each suite, with its words, its name and what it is.
fn introduce_suites(query: &Query<'_>, figures: &AcrossProjects, suites: &[String]) -> Prose {
    let headings: Vec<String> = suites.iter().map(|it| query.suite_labels.with_name(it)).collect();
    let width = headings.iter().map(|heading| heading.width()).max().unwrap_or(0);
    let way_to_equal_grain =
        query.way_to_equal_grain(&Vec::from_iter(suites.iter().map(String::as_str)));
    let mut prose = Prose::default();
    for (name, heading) in suites.iter().zip(headings) {
        let mut namesakes: Vec<&Suite> = Vec::new();
        for row in figures.counted() {
            let project = query.analysis.project(row.project).project;
            namesakes.extend(project.suites.iter().find(|suite| suite.name == *name));
        }
        let words = match way_to_equal_grain {
            Some(way) if name == Suite::OWN => {
                format!("the developers' test classes; {way} splits them")
            }
            _ => wording::how_made(&namesakes),
        };
        let padding = " ".repeat(width - heading.width() + 2);
        prose.paragraph().lead(Tone::Strong, heading + &padding).text(Tone::Plain, words);
    }
    prose
}

/// Says what the techniques go by. Only the built-in ones are named after that.
fn introduce_techniques(techniques: &[Technique]) -> Option<String> {
    let tracking = [Technique::FILE, Technique::METHOD, Technique::BLOCK, Technique::EDGE];
    if !techniques.iter().all(|technique| tracking.contains(technique)) {
        return None;
    }
    let names: Vec<String> = techniques.iter().map(|it| it.name().to_owned()).collect();
    let names = text::enumerate(&names).replace(" and ", " or ");
    let article = if names.starts_with('e') { "an" } else { "a" };
    Some(format!("A test must run if {article} {names} that it used has changed."))
}

/// Says which projects the figures rest on.
fn describe_projects(query: &Query<'_>, figures: &AcrossProjects) -> String {
    let [only] = &figures.rows[..] else { return figures.describe(published::AVERAGE) };
    let project = query.analysis.project(only.project).project;
    let commits = text::count(query.counted_revisions(only.project), project.revision_noun());
    let remark = if project.is_for_teaching { ", which was made up for teaching" } else { "" };
    format!("Over the {commits} of {}{remark}.", project.name)
}

/// Each commit after the first of those projects, with the share that it selects of the key's suite.
fn shares_of_commits(
    query: &Query<'_>,
    key: &MeasureKey,
    projects: &[ProjectIndex],
) -> Vec<(Link, Position, f64)> {
    let mut shares = Vec::new();
    let (Some(name), Some(technique)) = (&key.suite, key.technique) else { return shares };
    for &project in projects {
        let Some(suite) = query.analysis.project(project).find(name) else { continue };
        let link = Link { project: Some(project), ..Link::default() };
        let link = link.suite(suite).technique(technique);
        for (position, counts) in query.led_by(&link).comparable_series(suite).compared(technique) {
            if let Some(share_pct) = counts.ratio_pct() {
                shares.push((link.clone(), position, share_pct));
            }
        }
    }
    shares
}

fn spread(query: &Query<'_>) -> Page {
    // A commit's share is one of tests, whichever ratio sums a history up.
    let figures = measure_projects(&Query { chosen_ratio: None, ..query.clone() });
    let projects: Vec<ProjectIndex> = figures.counted().map(|row| row.project).collect();
    let mut table = Table::new(&["suite", "technique"]);
    table.columns.extend(Column::of_spread(UnitOfMeasure::Percent));
    table.columns.push(Column::count("commits", "The commits after each project's first."));
    let mut chart =
        Chart::new(Shape::Boxes, "suite", "tests that one commit selects", UnitOfMeasure::Percent)
            .with_direction(LOWER_IS_BETTER)
            .shaded();

    let mut boxes: Vec<(Technique, String, Spread)> = Vec::new();
    for suite in main_suites(&Query { shows_published: false, ..query.clone() }) {
        for &technique in &query.techniques {
            // Boxes that stand side by side rest on the same projects, as the averages do.
            if !average(&figures, &suite, technique).value.is_known() {
                continue;
            }
            let key = MeasureKey::new(of_ratio(Ratio::Pooled), &suite, Some(technique));
            let shares = shares_of_commits(query, &key, &projects);
            let Some(spread) = Spread::of(shares.iter().map(|(.., share)| *share)) else {
                continue;
            };
            let link = SPREAD_PARTS.link().about(Detail::Average(key, projects.clone()));
            let mut cells = vec![Cell::from(suite.as_str()).to(link), technique.name().into()];
            cells.extend(Cell::of_spread(&spread));
            cells.push(shares.len().into());
            table.push(cells).suite = Some(suite.clone());

            let category = query.suite_labels.of(&suite);
            let labels = MarkLabels { panel: "", category: &category, series: &by(technique) };
            chart.add_last(&table, table.column_index("median_pct"), &labels).spread = Some(spread);
            boxes.push((technique, category, spread));
        }
    }

    let mut page = Page {
        chart: Some(chart),
        is_chart_first: true,
        if_empty: NO_RATIO,
        ..Page::new("The share of tests that each commit selects", table)
    };
    if !boxes.is_empty() {
        let names = figures.counted().map(|row| row.name.clone()).collect::<Vec<_>>();
        let names = text::enumerate_some(names.into_iter(), 4);
        page.explain(format!("Each box holds the middle half of the commits of {names}."));
        // A small screen has no line to spare, and the view before this one says it.
        page.note_grain(query);
    }
    page.answering(describe_spread(&boxes))
}

/// Sets the median commit against the worst quarter of the commits or, if those reach no further,
/// against the worst commit. Each box comes with its technique and its suite's words.
fn describe_spread(boxes: &[(Technique, String, Spread)]) -> Option<String> {
    let (technique, ..) = boxes.first()?;
    let highest = |figure: fn(&Spread) -> f64| {
        let of_technique = boxes.iter().filter(|(other, ..)| other == technique);
        let (_, (_, suite, spread)) = extremes(of_technique, |(.., spread)| figure(spread))?;
        Some((figure(spread), suite))
    };
    let (median, _) = highest(|spread| spread.median)?;
    let (quartile, widest) = highest(|spread| spread.upper_quartile)?;
    let (most, worst) = highest(|spread| spread.most)?;
    let typical =
        if median == 0.0 { "nothing".into() } else { format!("at most {}", share(median)) };
    let tail = if quartile > median {
        let amount =
            if quartile < 100.0 { format!("{} or more", share(quartile)) } else { "all".into() };
        format!(", but a quarter select {amount} of the {widest} tests")
    } else if most > median {
        format!(", but the worst selects {} of the {worst} tests", share(most))
    } else {
        String::new()
    };
    let by = text::capitalised(&by(*technique));
    Some(format!("{by}, at least half of the commits select {typical} of a suite{tail}."))
}

fn spread_parts(query: &Query<'_>) -> Page {
    let Detail::Average(key, projects) = &query.detail else { return Page::default() };
    let mut table = Table::new(&["project"]);
    table.columns.extend(commit_columns());
    table.columns.push(Column::percent("selected_pct", SHARE).headed("share").with_bars());
    table.columns.extend(["main_change", "subject"].map(Column::text));

    let mut shares = shares_of_commits(query, key, projects);
    shares.sort_by(|(.., a), (.., b)| b.total_cmp(a));
    for (link, position, share_pct) in &shares {
        let own = query.led_by(link);
        let link = Link { position: Some(*position), ..link.clone() };
        let [number, commit] = commit_cells(&own, *position);
        let row = push_row!(
            table,
            Cell::from(own.project().name.as_str()).to(link.clone()),
            number.to(link),
            commit,
            *share_pct,
            main_change(&own, &own.series(), *position, own.focus.technique),
            commit_subject(&own, *position),
        );
        row.suite = key.suite.clone();
    }

    let suite = query.suite_labels.of(&key.suites());
    let technique = key.technique.map(by).unwrap_or_default();
    let empty = shares.iter().filter(|(.., share_pct)| *share_pct == 0.0).count();
    let sentence = shares.first().map(|(.., most)| {
        format!(
            "Of {}, the worst selects {} of the {suite} tests, and {empty} select none.",
            text::count(shares.len(), "commit"),
            share(*most)
        )
    });
    Page::new(format!("Commits by their share of the {suite} tests, {technique}"), table)
        .answering(sentence)
}
