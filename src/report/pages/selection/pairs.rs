//! Every pair of suites and of techniques in a project: how alike they are, and whether they differ.

use super::compare::{ComparedPair, SUITES, TECHNIQUES};
use crate::measure::Comparison;
use crate::measure::statistics::differences::{holm, interval_of_mean};
use crate::measure::statistics::{
    SIGNIFICANCE, SignedRank, kendall_tau_b, mean, r_squared, spearman,
};
use crate::report::analysis::SuiteIndex;
use crate::report::chart::{Chart, MarkLabels, Shape};
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::pages::measures::{KENDALL, R_SQUARED, SPEARMAN};
use crate::report::pages::opening;
use crate::report::pages::phrases::extremes;
use crate::report::prose::Tone;
use crate::report::query::Query;
use crate::report::screen::Screen;
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table};
use crate::report::wording;
use crate::select::Technique;
use crate::text;

pub static PAIRS: PageSpec = PageSpec::new(
    "pairs",
    "correlations, differences and corrected tests for every pair",
    PageAxes::PROJECT,
    pairs,
)
.charted()
.shown_as(Screen::Compare, 4, "Pairs")
.asking("Which suites or techniques really differ?")
.opening_on(opening::most_selected_project);

/// The chart shows the pairs that differ most.
const MAX_BARS: usize = 12;

/// One pair with its test. All pairs of a project are one family for Holm's correction.
pub struct TestedPair {
    pair: ComparedPair,
    comparison: Comparison,
    test: Option<SignedRank>,
    corrected_p: Option<f64>,
}

impl TestedPair {
    /// Every pair that the project in focus has.
    pub fn all(query: &Query<'_>) -> Vec<Self> {
        let mut all = Vec::new();
        for spec in [&SUITES, &TECHNIQUES] {
            for each in
                spec.queries(query).iter().filter(|it| it.focus.project == query.focus.project)
            {
                let pair = if spec.axes.compared_with_suite {
                    ComparedPair::suites(each)
                } else {
                    ComparedPair::techniques(each)
                };
                let comparison = pair.comparison(each);
                if !comparison.positions.is_empty() {
                    all.push(Self {
                        pair,
                        test: comparison.signed_rank(),
                        comparison,
                        corrected_p: None,
                    });
                }
            }
        }
        let p_values: Vec<Option<f64>> = all.iter().map(|it| it.test.map(|test| test.p)).collect();
        for (pair, corrected) in all.iter_mut().zip(holm(&p_values)) {
            pair.corrected_p = corrected;
        }
        all
    }

    fn differs(&self) -> bool {
        self.corrected_p.is_some_and(|p| p < SIGNIFICANCE)
    }

    /// Whether this pair shows that commits select less of `lower` than of `higher` under the technique.
    pub fn shows_less_of(
        &self,
        lower: SuiteIndex,
        higher: SuiteIndex,
        technique: Technique,
    ) -> bool {
        let [a, b] = self.pair.sides;
        let effect = self.test.map_or(0.0, |test| test.effect);
        let is_that_way = (a.suite, b.suite) == (lower, higher) && effect < 0.0
            || (a.suite, b.suite) == (higher, lower) && effect > 0.0;
        is_that_way && a.technique == technique && self.differs()
    }

    fn verdict(&self) -> &'static str {
        match self.test {
            None => "equal",
            Some(_) if self.differs() => "differs",
            Some(_) => "not shown",
        }
    }

    fn cells(&self) -> Vec<Cell> {
        let Self { pair, comparison, test, corrected_p } = self;
        let kendall = comparison.correlation(kendall_tau_b);
        let differences = comparison.differences();
        let (low, high) = interval_of_mean(&differences).unzip();
        vec![
            Cell::from(&*pair.names[0]).to(pair.link(if pair.are_suites {
                &SUITES
            } else {
                &TECHNIQUES
            })),
            (&*pair.names[1]).into(),
            (&*pair.common_name).into(),
            self.verdict().into(),
            Cell::defined(comparison.correlation(r_squared)),
            Cell::defined(comparison.correlation(spearman)),
            Cell::defined(kendall),
            kendall.map(wording::strength).into(),
            Cell::defined(test.map(|test| test.p)),
            Cell::defined(test.map(|test| test.effect)),
            Cell::from(comparison.count_only(0)).to(pair.link_to_exclusive()),
            Cell::from(comparison.count_only(1)).to(pair.link_to_exclusive()),
            comparison.positions.len().into(),
            test.map_or(0, |test| test.pairs).into(),
            Cell::defined(test.map(|test| test.statistic)),
            Cell::defined(*corrected_p),
            Cell::defined(mean(&differences)),
            Cell::defined(low),
            Cell::defined(high),
            Cell::defined(comparison.superiority()),
            self.verdict().into(),
        ]
    }
}

pub fn statistics_columns() -> [Column; 6] {
    let strength = "Guilford's word for a correlation: slight under 0.2, low under 0.4, moderate under 0.7, high under 0.9, else very high.";
    let p = "The two-sided p-value of Wilcoxon's signed-rank test on the commits' shares, without those that are equal. Undefined if all are.";
    let effect = "The rank-biserial correlation: 1 if the first side is higher at every commit where the two differ, -1 if the second is. The other side may still select more in all.";
    [
        R_SQUARED.column(),
        SPEARMAN.column(),
        KENDALL.column(),
        Column::new("kendall_strength", UnitOfMeasure::None, strength).headed("strength"),
        Column::new("wilcoxon_p", UnitOfMeasure::Probability, p).headed("p"),
        Column::new("effect", UnitOfMeasure::Coefficient, effect),
    ]
}

fn columns() -> Vec<Column> {
    let mut columns = Vec::from(["a", "b", "within"].map(Column::of_suites));
    // A screen shows only the first columns of so many.
    columns.push(Column { is_for_screens_only: true, ..Column::text("finding") });
    columns.extend(statistics_columns());
    let interval = "The 95% interval of that mean, by Student's t. It is not corrected for the number of pairs.";
    columns.extend([
        Column::count("only_a", "Commits at which a selects something and b nothing."),
        Column::count("only_b", "Commits at which b selects something and a nothing."),
        Column::count("commits", "Commits that build and at which both are recorded."),
        Column::count("differing", "Commits at which the shares differ."),
        Column::count("wilcoxon_statistic", "The smaller of the two sums of ranks.").headed("W"),
        Column::new("holm_p", UnitOfMeasure::Probability, "Wilcoxon's p-value after Holm's correction for all pairs of the project.").headed("Holm p"),
        Column::percent("difference_pct", "a's share less b's, in points: the mean over the commits after the first.").headed("a - b"),
        Column::percent("low_pct", interval),
        Column::percent("high_pct", interval),
        Column::new("vargha_delaney_a", UnitOfMeasure::Coefficient, "The chance that a's share at one commit exceeds b's at another, with ties counting half. 0.5 is no difference.").headed("A"),
        Column::text("verdict"),
    ]);
    columns
}

fn pairs(query: &Query<'_>) -> Page {
    let (all, mut table) = (TestedPair::all(query), Table::of(columns()));
    for pair in &all {
        table.push(pair.cells());
    }
    let chart = chart(&all, &table);
    let differing = all.iter().filter(|pair| pair.differs()).count();
    let answer = (!all.is_empty()).then(|| {
        let pairs = text::count(all.len(), "pair");
        let verb = if differing == 1 { "differs" } else { "differ" };
        format!("Of {pairs}, {differing} {verb} by more than chance, once the number of pairs is allowed for.")
    });
    let mut page = Page::new("Every pair", table).answering(answer).noting_grain(query);
    if let Some(sentence) = describe_likest(&all) {
        page.lead.say(Tone::Plain, sentence);
    }
    page.table
        .notes
        .push("A pair differs if Wilcoxon's test gives p < 0.05 after Holm's correction.".into());
    Page { chart: Some(chart), if_empty: "This needs two suites or two techniques.", ..page }
}

/// The largest differences, those first that are no chance.
fn chart(all: &[TestedPair], table: &Table) -> Chart {
    let y_label = "mean share of the first less that of the second";
    let mut chart = Chart::new(Shape::Ranking, "pair", y_label, UnitOfMeasure::Percent);
    let column = table.column_index("difference_pct");
    let size = |row: usize| table.rows[row].cells[column].value.number().map_or(0.0, f64::abs);
    let mut rows: Vec<usize> = (0..all.len()).collect();
    rows.sort_by(|a, b| {
        all[*b].differs().cmp(&all[*a].differs()).then(size(*b).total_cmp(&size(*a)))
    });
    for row in rows.into_iter().take(MAX_BARS) {
        let ComparedPair { words: [a, b], common_words, .. } = &all[row].pair;
        let panel =
            if all[row].differs() { "Pairs that differ" } else { "Pairs that may be chance" };
        chart.add(
            table,
            row,
            column,
            &MarkLabels { panel, category: &format!("{a} - {b}, {common_words}"), series: "" },
        );
    }
    chart
}

/// Names the two suites that go together best under the first technique or, without suites to
/// compare, the two techniques that do for the first suite.
fn describe_likest(all: &[TestedPair]) -> Option<String> {
    let correlated: Vec<(&ComparedPair, f64)> = all
        .iter()
        .filter_map(|it| Some((&it.pair, it.comparison.correlation(kendall_tau_b)?)))
        .collect();
    let (first, _) = correlated.first()?;
    let peers: Vec<_> =
        correlated.iter().filter(|(pair, _)| pair.common_name == first.common_name).collect();
    let (_, (pair, kendall)) = extremes(peers.iter().copied(), |(_, kendall)| *kendall)?;
    let ([a, b], common) = (&pair.words, &pair.common_words);
    let sides = if pair.are_suites {
        format!("Selecting {common}, {a} and {b} tests")
    } else {
        format!("On the {common}, {a} and {b}")
    };
    let verb = if peers.len() > 1 { "are most alike, with" } else { "have" };
    Some(format!(
        "{sides} {verb} a {} correlation from commit to commit (τ = {}).",
        wording::strength(*kendall),
        UnitOfMeasure::Coefficient.show(*kendall)
    ))
}
