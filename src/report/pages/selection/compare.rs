//! Two suites, or two techniques, commit by commit.

use super::extra_selections::SURPLUS;
use super::history::{self, SHARE, commit_cells, commit_columns, main_change};
use crate::measure::statistics::{kendall_tau_b, r_squared, spearman};
use crate::measure::{Comparison, Ratio, RatioEstimate};
use crate::report::analysis::SuiteIndex;
use crate::report::chart::{Chart, LOWER_IS_BETTER, MarkLabels, Shape};
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::pages::opening;
use crate::report::pages::phrases::{by, share};
use crate::report::prose::{Prose, Tone};
use crate::report::query::{Link, Query};
use crate::report::screen::Screen;
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table};
use crate::report::wording;
use crate::select::Technique;
use crate::text;

pub static SUITES: PageSpec = PageSpec::new(
    "two-suites",
    "two suites' shares at each commit",
    PageAxes::TWO_SUITES,
    |query| ComparedPair::suites(query).scatter(query),
)
.charted()
.shown_as(Screen::Compare, 1, "Suites")
.asking("Which of two suites gains more from selection?")
.opening_on(opening::two_selected_suites);
pub static TECHNIQUES: PageSpec = PageSpec::new(
    "two-techniques",
    "two techniques' shares at each commit",
    PageAxes::TWO_TECHNIQUES,
    |query| ComparedPair::techniques(query).scatter(query),
)
.charted()
.shown_as(Screen::Compare, 2, "Techniques")
.asking("Which of two techniques selects fewer tests?")
.opening_on(opening::most_selected);
pub static ONLY_ONE: PageSpec = PageSpec::new(
    "only-one",
    "the commits at which only one of two suites selects",
    PageAxes::TWO_SUITES,
    only_one,
)
.asking("Which commits select from only one of two suites?")
.opening_on(opening::two_selected_suites);

const NO_SECOND_SUITE: &str =
    "This needs a second suite. `rtscope collect --generate rgt,sgt` adds two.";

/// A side of a comparison is one suite under one technique.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct ComparedSide {
    pub suite: SuiteIndex,
    pub technique: Technique,
}

/// These are the two sides that a page compares. They differ in their suite or in their technique.
pub(super) struct ComparedPair {
    pub sides: [ComparedSide; 2],
    /// Whether the two sides are suites, and not techniques.
    pub are_suites: bool,
    /// The names of the sides for scripts, and the words for people.
    pub names: [String; 2],
    pub words: [String; 2],
    /// The name of the suite or technique that the two have in common, and the words for it.
    pub common_name: String,
    pub common_words: String,
}

/// Compares the two suites in focus, commit by commit.
pub fn of_suites(query: &Query<'_>) -> Comparison {
    ComparedPair::suites(query).comparison(query)
}

impl ComparedPair {
    pub fn suites(query: &Query<'_>) -> Self {
        let suites = [query.focus.suite, query.focus.compared_with_suite];
        let technique = query.focus.technique;
        Self {
            sides: suites.map(|suite| ComparedSide { suite, technique }),
            names: suites.map(|suite| query.suite_name(suite).into()),
            words: suites.map(|suite| query.suite_label(suite)),
            common_name: technique.name().into(),
            common_words: by(technique),
            are_suites: true,
        }
    }

    pub fn techniques(query: &Query<'_>) -> Self {
        let suite = query.focus.suite;
        let techniques = [query.focus.technique, query.focus.compared_with_technique];
        Self {
            sides: techniques.map(|technique| ComparedSide { suite, technique }),
            names: techniques.map(|technique| technique.name().into()),
            words: techniques.map(|technique| technique.name().into()),
            common_name: query.suite_name(suite).into(),
            common_words: query.tests_of(suite),
            are_suites: false,
        }
    }

    /// Why the two have no commit to be compared at.
    fn if_empty(&self) -> &'static str {
        let [a, b] = self.sides;
        if a == b && self.are_suites {
            NO_SECOND_SUITE
        } else {
            "Not recorded: this needs two sides whose selections are known at the same commits."
        }
    }

    pub fn comparison(&self, query: &Query<'_>) -> Comparison {
        let [a, b] = self.sides;
        let (series_a, series_b) = (query.series_of(a.suite), query.series_of(b.suite));
        Comparison::of([(&*series_a, a.technique), (&*series_b, b.technique)])
    }

    /// A link to that page about the two sides.
    pub fn link(&self, spec: &'static PageSpec) -> Link {
        let [first, second] = self.sides;
        let mut link = spec.link().suite(first.suite).technique(first.technique);
        if self.are_suites {
            link.compared_with_suite = Some(second.suite);
        } else {
            link.compared_with_technique = Some(second.technique);
        }
        link
    }

    /// A link to what only one of the two selects: the commits of suites, or the tests of techniques.
    pub fn link_to_exclusive(&self) -> Link {
        self.link(if self.are_suites { &ONLY_ONE } else { &SURPLUS })
    }

    /// A row for each commit whose two shares are `wanted`, from the widest difference down.
    fn table(
        &self,
        query: &Query<'_>,
        comparison: &Comparison,
        wanted: fn([f64; 2]) -> bool,
    ) -> Table {
        let shares = ["a_pct", "b_pct"].into_iter().zip(&self.names).zip(self.sides);
        let shares = shares.map(|((key, name), side)| Column {
            suite: Some(query.suite_name(side.suite).into()),
            ..Column::percent(key, SHARE).headed(name).with_bars()
        });
        let rest =
            [Column::of_suites("only"), Column::text("main_change"), Column::text("subject")];
        let mut table = Table::of(commit_columns().into_iter().chain(shares).chain(rest));
        if self.sides[0] == self.sides[1] {
            return table;
        }
        let mut points: Vec<_> =
            comparison.points().filter(|(_, shares)| wanted(*shares)).collect();
        // The table of the exclusive commits need not lead to itself.
        let is_whole = points.len() == comparison.positions.len();
        points.sort_by(|(_, a), (_, b)| (b[0] - b[1]).abs().total_cmp(&(a[0] - a[1]).abs()));
        for (position, shares) in points {
            let link = |side: usize| {
                let ComparedSide { suite, technique } = self.sides[side];
                Link::commit(position).suite(suite).technique(technique)
            };
            let larger = if shares[1] > shares[0] { 1 } else { 0 };
            let ComparedSide { suite, technique } = self.sides[larger];
            let [place, commit] = commit_cells(query, position);
            let only = Cell::from(Comparison::only(shares).map_or("", |side| &self.names[side]));
            let row = table.push([
                place.to(link(larger)),
                commit,
                Cell::from(shares[0]).to(link(0)),
                Cell::from(shares[1]).to(link(1)),
                if is_whole { only.to(self.link_to_exclusive()) } else { only },
                main_change(query, &query.series_of(suite), position, technique).into(),
                history::commit_subject(query, position),
            ]);
            row.suite = Some(query.suite_name(suite).into());
        }
        table
    }

    fn scatter(&self, query: &Query<'_>) -> Page {
        let ([a, b], comparison) = (&self.words, self.comparison(query));
        let table = self.table(query, &comparison, |_| true);
        let [x_label, y_label] = [a, b].map(|side| {
            if self.are_suites {
                format!("{side} tests selected")
            } else {
                format!("tests selected by {side}")
            }
        });
        let mut chart = Chart::new(Shape::Scatter, &x_label, &y_label, UnitOfMeasure::Percent)
            .with_direction(LOWER_IS_BETTER);
        let (x_column, y_column) = (table.column_index("a_pct"), table.column_index("b_pct"));
        for (index, row) in table.rows.iter().enumerate() {
            let mark = chart.add(&table, index, y_column, &MarkLabels::default());
            mark.x = row.cells[x_column].value.number().unwrap_or(0.0);
            mark.suite = row.suite.clone();
        }
        let lead = if table.rows.is_empty() {
            Prose::default()
        } else {
            self.statistics(query, &comparison)
        };
        // A saved figure has the statistics under it, three to a sentence.
        let figures = lead.to_string();
        let figures: Vec<String> = figures
            .lines()
            .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
            .collect();
        chart.notes.extend(figures.chunks(3).map(|figures| figures.join("; ") + "."));
        let answer = if table.rows.is_empty() { None } else { self.verdict(query, &comparison) };
        let title = format!("{} against {b}, {}", text::capitalised(a), self.common_words);
        let mut page = Page { lead, ..Page::new(title, table).answering(answer) };
        if !page.table.rows.is_empty() {
            page.explain_grain(query);
        }
        Page { chart: Some(chart), is_chart_first: true, if_empty: self.if_empty(), ..page }
    }

    /// The ratio of each side, over the commits at which both are known.
    fn ratios(&self, query: &Query<'_>, comparison: &Comparison) -> [Option<f64>; 2] {
        self.sides.map(|ComparedSide { suite, technique }| {
            let series = query.series_of(suite);
            let counts = comparison.positions.iter().filter_map(|at| series.at(*at, technique));
            let ratio: RatioEstimate =
                counts.filter_map(|counts| counts.part(query.ratio())).collect();
            ratio.value()
        })
    }

    /// Says which side selects less in all.
    fn verdict(&self, query: &Query<'_>, comparison: &Comparison) -> Option<String> {
        let [first, second] = self.ratios(query, comparison);
        let mut sides = [(first?, &self.words[0]), (second?, &self.words[1])];
        sides.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        let [(least, lower), (most, higher)] = sides.map(|(ratio, words)| (share(ratio), words));
        let common = &self.common_words;
        let sentence = match (self.are_suites, least == most) {
            (true, true) => {
                format!(
                    "Selecting {common}, {least} of both the {lower} and the {higher} tests must run."
                )
            }
            (true, false) => format!(
                "Selecting {common}, {least} of the {lower} tests must run, against {most} of the {higher} tests."
            ),
            (false, true) => {
                format!("By {lower} and by {higher} alike, {least} of the {common} must run.")
            }
            (false, false) => {
                format!("By {lower}, {least} of the {common} must run, against {most} by {higher}.")
            }
        };
        Some(query.naming_ratio(sentence))
    }

    /// The statistics of the pair. The two ratios come first, as they say which side selects more
    /// in all. The side that is higher at more commits can be the other one.
    fn statistics(&self, query: &Query<'_>, comparison: &Comparison) -> Prose {
        let mut prose = Prose::default();
        let ratios = self.ratios(query, comparison).map(|ratio| text::percent(ratio, 1));
        let ratio_name = match query.ratio() {
            Ratio::Pooled => "Selected",
            Ratio::Paper => "Paper's",
            Ratio::Time => "Test time",
        };
        let at_commits = |count: fn(&Comparison, usize) -> usize| {
            let [first, second] = [0, 1].map(|side| count(comparison, side));
            [format!("at {}", text::count(first, "commit")), format!("at {second}")]
        };
        for (name, [first, second]) in [
            (ratio_name, ratios),
            ("Higher", at_commits(Comparison::count_higher)),
            ("Only", at_commits(Comparison::count_only)),
        ] {
            let both = format!("{} {first}, {} {second}", self.words[0], self.words[1]);
            prose.paragraph().lead(Tone::Plain, format!("{name:<11}")).text(Tone::Plain, both);
        }
        let mut say = |name: &str, value: String, words: String| {
            let paragraph = prose.paragraph().lead(Tone::Plain, format!("{name:<11}"));
            paragraph.text(Tone::Strong, value).text(Tone::Plain, format!(", {words}"));
        };
        let all = [
            ("R²", r_squared as fn(&[f64], &[f64]) -> _),
            ("Spearman ρ", spearman),
            ("Kendall τ", kendall_tau_b),
        ];
        for (name, statistic) in all {
            match comparison.correlation(statistic) {
                Some(value) => say(
                    name,
                    UnitOfMeasure::Coefficient.show(value),
                    wording::strength(value).into(),
                ),
                None => say(name, "undefined".into(), "a side is constant".into()),
            }
        }
        match comparison.signed_rank() {
            Some(test) => {
                let p = UnitOfMeasure::Probability.show(test.p);
                let p = if p.starts_with('<') { format!("p{p}") } else { format!("p={p}") };
                say("Wilcoxon", p, format!("{} differ", test.pairs));
                say(
                    "Effect",
                    UnitOfMeasure::Coefficient.show(test.effect),
                    "by rank of commits".into(),
                );
            }
            None => say("Wilcoxon", "undefined".into(), "no commit differs".into()),
        }
        prose
    }
}

fn only_one(query: &Query<'_>) -> Page {
    let pair = ComparedPair::suites(query);
    let ([a, b], comparison) = (&pair.words, pair.comparison(query));
    let table = pair.table(query, &comparison, |shares| Comparison::only(shares).is_some());
    let title = format!("Only {a} or only {b} tests are selected, {}", pair.common_words);
    let page = Page::new(title, table);
    if pair.sides[0] == pair.sides[1] || comparison.positions.is_empty() {
        return Page { if_empty: pair.if_empty(), ..page.answering(None) };
    }
    let [first, second] = [0, 1].map(|side| comparison.count_only(side));
    let all = text::count(comparison.positions.len(), "commit");
    let answer =
        format!("Of {all}, {first} select {a} tests but no {b} ones, and {second} do the reverse.");
    Page { if_empty: "The two select at the same commits.", ..page.answering(answer) }
}
