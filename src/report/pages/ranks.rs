//! Whether suites, or techniques, rank alike from project to project.

use super::dini::{main_suites, ratio_keys};
use super::phrases::{by, extremes};
use crate::measure::statistics::SIGNIFICANCE;
use crate::measure::statistics::differences::holm;
use crate::measure::statistics::friedman::Friedman;
use crate::report::across_projects::average::{AcrossProjects, ProjectRow};
use crate::report::chart::{Chart, LOWER_IS_BETTER, MarkLabels, Shape};
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::query::Query;
use crate::report::screen::Screen;
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table, push_row};
use crate::report::terms::DependsOn;
use crate::text;

pub static RANKS: PageSpec = PageSpec::new(
    "ranks",
    "mean ranks of suites and techniques across projects, with Friedman's test",
    PageAxes::STUDY,
    ranks,
)
.charted()
.depending_on(DependsOn::RatioAndCauses)
.shown_as(Screen::Papers, 4, "Ranks")
.asking("Do the suites differ across projects?");
pub static RANK_PAIRS: PageSpec = PageSpec::new(
    "rank-pairs",
    "Nemenyi's test of each pair, across projects",
    PageAxes::STUDY,
    rank_pairs,
)
.depending_on(DependsOn::RatioAndCauses)
.asking("Which two differ across projects?");

const NOTHING_TO_RANK: &str = "This needs projects with two suites or two techniques. One that was made for teaching does not count.";

/// The suites under one technique, or the techniques on one suite, ranked in each project by their ratios.
struct Ranking {
    are_suites: bool,
    /// The technique or the suite that they have in common, and the words for it.
    within: (String, String),
    /// Each with its name, its words and its average, which leads to the projects' figures.
    ranked: Vec<(String, String, Cell)>,
    friedman: Friedman,
    /// Friedman's p-value after Holm's correction for all rankings.
    corrected_p: Option<f64>,
}

impl Ranking {
    fn has_enough_projects(&self) -> bool {
        self.friedman.blocks >= Friedman::MIN_BLOCKS
    }

    /// The verdict on the whole ranking, or with its p-value on one pair in it.
    fn verdict(&self, p: Option<f64>) -> &'static str {
        let is_significant = |p: Option<f64>| p.is_some_and(|p| p < SIGNIFICANCE);
        if !self.has_enough_projects() {
            "too few projects"
        } else if is_significant(self.corrected_p) && is_significant(p) {
            DIFFERS
        } else {
            "not shown"
        }
    }
}

const DIFFERS: &str = "differs";

fn rankings(query: &Query<'_>) -> (Vec<Ranking>, AcrossProjects) {
    let query = &Query { shows_published: false, ..query.clone() };
    let figures = AcrossProjects::measure(query, ratio_keys(query));
    let mut groups: Vec<(bool, (String, String), Vec<usize>)> = Vec::new();
    let keys = || {
        figures
            .measure_keys
            .iter()
            .enumerate()
            .filter(|(index, _)| figures.average(*index).value.is_known())
    };
    for &technique in &query.techniques {
        let members = keys().filter(|(_, key)| key.technique == Some(technique));
        groups.push((
            true,
            (technique.name().into(), by(technique)),
            members.map(|it| it.0).collect(),
        ));
    }
    for suite in main_suites(query) {
        let members =
            keys().filter(|(_, key)| key.suite.as_ref() == Some(&suite)).map(|it| it.0).collect();
        let words = format!("{} tests", query.suite_labels.of(&suite));
        groups.push((false, (suite, words), members));
    }

    let mut all = Vec::new();
    for (are_suites, within, members) in groups {
        let values = |row: &ProjectRow| -> Vec<f64> {
            members.iter().filter_map(|index| row.cells[*index].value.number()).collect()
        };
        let Some(friedman) = Friedman::of(&figures.counted().map(values).collect::<Vec<_>>())
        else {
            continue;
        };
        let mut ranked = Vec::new();
        for &index in &members {
            let key = &figures.measure_keys[index];
            let name = if are_suites {
                key.suites()
            } else {
                key.technique.map(|it| it.name().into()).unwrap_or_default()
            };
            let words = if are_suites { query.suite_labels.of(&name) } else { name.clone() };
            ranked.push((name, words, figures.average(index)));
        }
        all.push(Ranking { are_suites, within, ranked, friedman, corrected_p: None });
    }
    let p_values: Vec<Option<f64>> =
        all.iter().map(|it| it.friedman.test.map(|(_, p)| p)).collect();
    for (ranking, corrected) in all.iter_mut().zip(holm(&p_values)) {
        ranking.corrected_p = corrected;
    }
    (all, figures)
}

fn ranks(query: &Query<'_>) -> Page {
    let (rankings, figures) = rankings(query);
    let friedman = |name, unit, meaning| Column::new(name, unit, meaning).grouped("Friedman");
    let mut table = Table::of([
        Column::of_suites("within"),
        Column::of_suites("ranked"),
        Column::new(
            "mean_rank",
            UnitOfMeasure::Coefficient,
            "Its place by the ratio, from 1 for the lowest, as a mean over the projects.",
        )
        .headed("rank"),
        Column::percent("average_pct", "Its ratio, as a mean over the projects."),
        Column::text("verdict"),
        friedman(
            "friedman_p",
            UnitOfMeasure::Probability,
            "The chance of so uneven ranks if all were alike.",
        )
        .headed("p"),
        friedman(
            "holm_p",
            UnitOfMeasure::Probability,
            "That p-value after Holm's correction for all rankings in the table.",
        )
        .headed("Holm p"),
        friedman(
            "friedman_statistic",
            UnitOfMeasure::Coefficient,
            "The chi-squared statistic, corrected for ties.",
        )
        .headed("χ²"),
        Column::projects(),
    ]);
    let mut chart = Chart::new(
        Shape::Slope,
        "technique",
        "mean rank among the suites",
        UnitOfMeasure::Coefficient,
    )
    .with_direction(LOWER_IS_BETTER);
    let has_suites = rankings.iter().any(|ranking| ranking.are_suites);
    if !has_suites {
        chart.y_label = "mean rank among the techniques".into();
    }
    for ranking in &rankings {
        let (statistic, p) = ranking.friedman.test.unzip();
        for ((name, words, average), mean_rank) in
            ranking.ranked.iter().zip(&ranking.friedman.mean_ranks)
        {
            let verdict = Cell::from(ranking.verdict(p)).to(RANK_PAIRS.link());
            let within = &ranking.within.0;
            let row = push_row!(
                table,
                &**within,
                &**name,
                *mean_rank,
                average.clone(),
                verdict,
                Cell::defined(p),
                Cell::defined(ranking.corrected_p),
                Cell::defined(statistic),
                ranking.friedman.blocks
            );
            row.suite = Some(if ranking.are_suites { name } else { within }.clone());
            if ranking.are_suites == has_suites {
                let (category, series) = if has_suites {
                    (&ranking.within.1, words)
                } else {
                    (words, &ranking.within.1)
                };
                chart.add_last(
                    &table,
                    table.column_index("mean_rank"),
                    &MarkLabels { panel: "", category, series },
                );
            }
        }
    }
    let mut page = Page::new("Ranks across projects", table).answering(describe(&rankings));
    if !rankings.is_empty() {
        page.explain(figures.describe("ranks"));
        page.note_grain(query);
    }
    Page { chart: Some(chart), if_empty: NOTHING_TO_RANK, ..page }
}

fn rank_pairs(query: &Query<'_>) -> Page {
    let (rankings, _) = rankings(query);
    let mut table = Table::of(["a", "b", "within"].map(Column::of_suites));
    table.columns.extend([
        Column::new(
            "rank_difference",
            UnitOfMeasure::Coefficient,
            "a's mean rank less b's. Below 0, less of a is selected.",
        ),
        Column::new(
            "nemenyi_p",
            UnitOfMeasure::Probability,
            "The p-value of Nemenyi's test, which allows for the number of pairs in one ranking.",
        )
        .headed("p"),
        Column::text("verdict"),
        Column::projects(),
    ]);
    for ranking in &rankings {
        for (first, (a, ..)) in ranking.ranked.iter().enumerate() {
            for (second, (b, ..)) in ranking.ranked.iter().enumerate().skip(first + 1) {
                let (Friedman { mean_ranks, blocks, .. }, p) =
                    (&ranking.friedman, ranking.friedman.nemenyi(first, second));
                let difference = mean_ranks[first] - mean_ranks[second];
                push_row!(
                    table,
                    &**a,
                    &**b,
                    &*ranking.within.0,
                    difference,
                    Cell::defined(p),
                    ranking.verdict(p),
                    *blocks
                );
            }
        }
    }
    Page {
        if_empty: NOTHING_TO_RANK,
        ..Page::new("Pairs across projects", table).answering(describe(&rankings))
    }
}

/// Says whether the projects show the suites to differ or, with one suite, the techniques.
pub fn across_projects(query: &Query<'_>) -> Option<String> {
    describe(&rankings(query).0)
}

fn describe(rankings: &[Ranking]) -> Option<String> {
    let first = rankings.first()?;
    let things = if first.are_suites { "suites" } else { "techniques" };
    let projects = text::count(first.friedman.blocks, "project");
    if !first.has_enough_projects() {
        return Some(format!(
            "With {projects}, there are too few to say that the {things} differ in general. That takes at least {}.",
            Friedman::MIN_BLOCKS
        ));
    }
    let mut peers = rankings.iter().filter(|it| it.are_suites == first.are_suites);
    let Some(ranking) = peers.find(|it| it.verdict(it.corrected_p) == DIFFERS) else {
        return Some(format!(
            "The {projects} do not show that the {things} differ: their order varies too much."
        ));
    };
    let places = 0..ranking.ranked.len();
    let (best, worst) = extremes(places, |index| ranking.friedman.mean_ranks[index])?;
    let mut sentence = format!("Across {projects}, the {things} differ ({}).", ranking.within.1);
    if ranking.verdict(ranking.friedman.nemenyi(best, worst)) == DIFFERS {
        sentence += &format!(
            " Fewer tests are selected for {} than for {}.",
            ranking.ranked[best].1, ranking.ranked[worst].1
        );
    }
    Some(sentence)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::pages::tests::{on, texts};
    use crate::store::tests::frozen_demo;
    use crate::study::{Project, Study};

    /// So many real projects that all rank their suites and techniques as the demo does.
    fn copies(count: usize) -> Study {
        let demo = frozen_demo().projects.remove(0);
        let copy = |number: usize| Project {
            name: format!("p{number}"),
            is_for_teaching: false,
            ..demo.clone()
        };
        Study { projects: (0..count).map(copy).collect() }
    }

    #[test]
    fn nothing_is_said_to_differ_with_too_few_projects() {
        on(&copies(Friedman::MIN_BLOCKS - 1), |query| {
            let page = RANKS.page(&query);
            assert!(page.answer.contains("too few"), "{}", page.answer);
            assert!(texts(&page.table, "verdict").iter().all(|it| it == "too few projects"));
        });
    }

    #[test]
    fn with_enough_projects_only_the_pairs_that_lie_far_apart_differ() {
        on(&copies(8), |query| {
            assert!(RANKS.page(&query).answer.starts_with("Across 8 projects, the suites differ"));
            // Ranks 1 and 3 of three differ over eight projects, and neighbours do not.
            let verdicts = texts(&RANK_PAIRS.page(&query).table, "verdict");
            assert_eq!(verdicts[..3].iter().filter(|it| *it == DIFFERS).count(), 1);
        });
    }
}
