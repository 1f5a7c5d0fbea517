//! Two suites, or two techniques, commit by commit.

use super::history::{self, SHARE, commit_cells, commit_columns, main_change};
use crate::measure::statistics::{kendall_tau_b, r_squared, spearman};
use crate::measure::{Comparison, Ratio, RatioEstimate};
use crate::report::analysis::SuiteIndex;
use crate::report::chart::{Chart, MarkLabels, Shape};
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::pages::measures::{KENDALL, R_SQUARED, SELECTIONS, SPEARMAN, of_ratio};
use crate::report::prose::{Prose, Tone};
use crate::report::query::{Link, Query};
use crate::report::screen::Screen;
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table};
use crate::report::terms::DependsOn;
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
.shown_as(Screen::Compare, 1, "Suites");
pub static TECHNIQUES: PageSpec = PageSpec::new(
    "two-techniques",
    "two techniques' shares at each commit",
    PageAxes::TWO_TECHNIQUES,
    |query| ComparedPair::techniques(query).scatter(query),
)
.charted()
.shown_as(Screen::Compare, 2, "Techniques");
pub static ONLY_ONE: PageSpec = PageSpec::new(
    "only-one",
    "the commits at which only one of two suites selects",
    PageAxes::TWO_SUITES,
    only_one,
);
pub static SAVINGS: PageSpec = PageSpec::new(
    "savings",
    "what finer techniques spare of each suite",
    PageAxes::PROJECT,
    savings,
)
.charted()
.depending_on(DependsOn::RatioAndCauses)
.shown_as(Screen::Compare, 3, "Savings");
pub static PAIRS: PageSpec = PageSpec::new(
    "pairs",
    "correlations and Wilcoxon's test for every pair",
    PageAxes::PROJECT,
    pairs,
)
.shown_as(Screen::Compare, 4, "Pairs");

const NO_SECOND_SUITE: &str =
    "This needs a second suite. `rtscope collect --generate rgt,sgt` adds two.";

/// A side of a comparison is one suite under one technique.
#[derive(Clone, Copy, PartialEq)]
struct ComparedSide {
    suite: SuiteIndex,
    technique: Technique,
}

/// These are the two sides that a page compares. They differ in their suite or in their technique.
struct ComparedPair {
    sides: [ComparedSide; 2],
    names: [String; 2],
    /// The name of the suite or technique that the two have in common.
    common_name: String,
}

/// Compares the two suites in focus, commit by commit.
pub fn of_suites(query: &Query<'_>) -> Comparison {
    ComparedPair::suites(query).comparison(query)
}

impl ComparedPair {
    fn suites(query: &Query<'_>) -> Self {
        let suites = [query.focus.suite, query.focus.compared_with_suite];
        let technique = query.focus.technique;
        Self {
            sides: suites.map(|suite| ComparedSide { suite, technique }),
            names: suites.map(|suite| query.suite_name(suite).into()),
            common_name: technique.name().into(),
        }
    }

    fn techniques(query: &Query<'_>) -> Self {
        let suite = query.focus.suite;
        let techniques = [query.focus.technique, query.focus.compared_with_technique];
        Self {
            sides: techniques.map(|technique| ComparedSide { suite, technique }),
            names: techniques.map(|technique| technique.name().into()),
            common_name: query.suite_name(suite).into(),
        }
    }

    /// Why the two have no commit to be compared at.
    fn if_empty(&self) -> &'static str {
        let [a, b] = self.sides;
        if a == b && self.common_name == a.technique.name() {
            NO_SECOND_SUITE
        } else {
            "Not recorded: this needs two sides whose selections are known at the same commits."
        }
    }

    fn comparison(&self, query: &Query<'_>) -> Comparison {
        let [a, b] = self.sides;
        let (series_a, series_b) = (query.series_of(a.suite), query.series_of(b.suite));
        Comparison::of([(&*series_a, a.technique), (&*series_b, b.technique)])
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
        let rest = ["only", "main_change", "subject"].map(Column::text);
        let mut table = Table::of(commit_columns().into_iter().chain(shares).chain(rest));
        if self.sides[0] == self.sides[1] {
            return table;
        }
        let mut points: Vec<_> =
            comparison.points().filter(|(_, shares)| wanted(*shares)).collect();
        points.sort_by(|(_, a), (_, b)| (b[0] - b[1]).abs().total_cmp(&(a[0] - a[1]).abs()));
        for (position, shares) in points {
            let link = |side: usize| {
                let ComparedSide { suite, technique } = self.sides[side];
                Link::commit(position).suite(suite).technique(technique)
            };
            let larger = if shares[1] > shares[0] { 1 } else { 0 };
            let ComparedSide { suite, technique } = self.sides[larger];
            let [place, commit] = commit_cells(query, position);
            let row = table.push([
                place.to(link(larger)),
                commit,
                Cell::from(shares[0]).to(link(0)),
                Cell::from(shares[1]).to(link(1)),
                Comparison::only(shares).map_or("", |side| &self.names[side]).into(),
                main_change(query, &query.series_of(suite), position, technique).into(),
                history::commit_subject(query, position),
            ]);
            row.suite = Some(query.suite_name(suite).into());
        }
        table
    }

    fn scatter(&self, query: &Query<'_>) -> Page {
        let ([a, b], comparison) = (&self.names, self.comparison(query));
        let table = self.table(query, &comparison, |_| true);
        let mut chart = Chart::new(
            Shape::Scatter,
            &format!("{a}: tests selected"),
            &format!("{b}: tests selected"),
            UnitOfMeasure::Percent,
        );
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
        let page = Page::new(format!("{a} against {b}, {}", self.common_name), table);
        Page { lead, chart: Some(chart), is_chart_first: true, if_empty: self.if_empty(), ..page }
    }

    /// The statistics of the pair. The two ratios come first, as they say which side selects more
    /// in all. The side that is higher at more commits can be the other one.
    fn statistics(&self, query: &Query<'_>, comparison: &Comparison) -> Prose {
        let mut prose = Prose::default();
        let ratios = self.sides.map(|ComparedSide { suite, technique }| {
            let series = query.series_of(suite);
            let counts = comparison.positions.iter().filter_map(|at| series.at(*at, technique));
            let ratio: RatioEstimate =
                counts.filter_map(|counts| counts.part(query.ratio())).collect();
            text::percent(ratio.value(), 1)
        });
        let ratio_name = match query.ratio() {
            Ratio::Pooled => "Selected",
            Ratio::Paper => "Paper's",
            Ratio::Time => "Test time",
        };
        let at_commits = |count: fn(&Comparison, usize) -> usize| {
            [0, 1].map(|side| format!("at {}", count(comparison, side)))
        };
        for (name, [first, second]) in [
            (ratio_name, ratios),
            ("Higher", at_commits(Comparison::count_higher)),
            ("Only", at_commits(Comparison::count_only)),
        ] {
            let both = format!("{} {first}, {} {second}", self.names[0], self.names[1]);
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
    let ([a, b], comparison) = (&pair.names, pair.comparison(query));
    let table = pair.table(query, &comparison, |shares| Comparison::only(shares).is_some());
    let mut page = Page::new(format!("Only {a} or only {b} selects, {}", pair.common_name), table);
    if a == b || comparison.positions.is_empty() {
        return Page { if_empty: pair.if_empty(), ..page };
    }
    let [first, second] = [0, 1].map(|side| comparison.count_only(side));
    let all = text::count(comparison.positions.len(), "commit");
    page.lead.say(
        Tone::Plain,
        format!("Of {all}, only {a} selects at {first}, and only {b} at {second}."),
    );
    Page { if_empty: "The two select at the same commits.", ..page }
}

/// A saving is the share of the coarsest technique's selections that a finer one does without.
pub struct Saving {
    pub suite: SuiteIndex,
    pub technique: Technique,
    pub spared_pct: f64,
}

/// The project's largest saving. Among equals, the first suite and the coarsest technique win.
pub fn largest_saving(query: &Query<'_>) -> Option<Saving> {
    let (&coarsest, finer) = query.own_techniques().split_first()?;
    let mut largest: Option<Saving> = None;
    for suite in query.own_suites() {
        for &technique in finer {
            let to_beat = largest.as_ref().map_or(0.0, |saving| saving.spared_pct);
            if let Some(spared_pct) = query.comparable_series(suite).spared_pct(coarsest, technique)
                && spared_pct > to_beat
            {
                largest = Some(Saving { suite, technique, spared_pct });
            }
        }
    }
    largest
}

fn savings(query: &Query<'_>) -> Page {
    let (measure, all) = (of_ratio(query.ratio()), &query.techniques[..]);
    let (coarse, finer) = (all[0], &all[1..]);
    let meaning = "The coarsest technique's selections that this one does without / all of them, after the first commit.";
    let spared = Column::percent("spared_pct", meaning).with_bars().headed("spared by");
    let mut table = Table::new(&["suite"]);
    for (column, techniques) in
        [(spared, finer), (SELECTIONS.column(), all), (measure.column(), all)]
    {
        table.columns.extend(column.for_each_technique(techniques));
    }
    let mut chart =
        Chart::new(Shape::Bars, "suite", "share of tests", UnitOfMeasure::Percent).shaded();
    chart.series = all.iter().map(|technique| technique.name().into()).collect();
    for suite in query.own_suites() {
        let name = query.suite_name(suite);

        let mut cells = vec![Cell::from(name)];
        for &fine in finer {
            let pair = TECHNIQUES.link().suite(suite).technique(coarse);
            let share = query.comparable_series(suite).spared_pct(coarse, fine);
            cells.push(Cell::from(share).to(Link { compared_with_technique: Some(fine), ..pair }));
        }
        for shown in [&SELECTIONS, measure] {
            for &technique in all {
                let link = shown.link().suite(suite).technique(technique);
                cells.push(shown.cell(&query.with(suite, technique)).to(link));
            }
        }
        table.push(cells).suite = Some(name.into());

        let spared = format!("selections of {} that are spared", coarse.name());
        for (panel, figure, techniques) in
            [(&*spared, "spared_pct", finer), (measure.heading, measure.name, all)]
        {
            for technique in techniques {
                let series = technique.name();
                let column = table.column_index(&format!("{series}_{figure}"));
                chart.add_last(&table, column, &MarkLabels { panel, category: name, series });
            }
        }
    }
    let mut page = Page { chart: Some(chart), ..Page::new("What a finer technique spares", table) };
    if let Some(finding) = crate::report::pages::findings::most_helped(query) {
        page.lead.say(Tone::Plain, finding.sentence);
    }
    page
}

pub fn statistics_columns() -> [Column; 6] {
    let strength = "Guilford's word for a correlation: slight under 0.2, low under 0.4, moderate under 0.7, high under 0.9, else very high.";
    let p = "The two-sided p-value of Wilcoxon's signed-rank test on the commits' shares, without those that are equal. Undefined if all are.";
    let effect = "The rank-biserial correlation: 1 if the first side is higher at every commit where the two differ, -1 if the second is. The other side may still select more in all.";
    [
        R_SQUARED.column(),
        SPEARMAN.column(),
        KENDALL.column(),
        Column::new("kendall_strength", UnitOfMeasure::None, strength).headed("word"),
        Column::new("wilcoxon_p", UnitOfMeasure::Probability, p).headed("p"),
        Column::new("effect", UnitOfMeasure::Coefficient, effect),
    ]
}

fn pairs(query: &Query<'_>) -> Page {
    let mut table = Table::of(["a", "b", "within"].map(Column::text));
    table.columns.extend(statistics_columns());
    table.columns.extend([
        Column::count("only_a", "Commits at which a selects something and b nothing."),
        Column::count("only_b", "Commits at which b selects something and a nothing."),
        Column::count("commits", "Commits that build and at which both are recorded."),
        Column::count("differing", "Commits at which the shares differ."),
        Column::count("wilcoxon_statistic", "The smaller of the two sums of ranks.").headed("W"),
    ]);
    for spec in [&SUITES, &TECHNIQUES] {
        for each in spec.queries(query) {
            let focus = each.focus;
            if focus.project != query.focus.project {
                continue;
            }
            let mut link = spec.link().suite(focus.suite).technique(focus.technique);
            let pair = if spec.axes.compared_with_suite {
                link.compared_with_suite = Some(focus.compared_with_suite);
                ComparedPair::suites(&each)
            } else {
                link.compared_with_technique = Some(focus.compared_with_technique);
                ComparedPair::techniques(&each)
            };
            let comparison = pair.comparison(&each);
            if comparison.positions.is_empty() {
                continue;
            }
            let kendall = comparison.correlation(kendall_tau_b);
            let test = comparison.signed_rank();
            table.push([
                Cell::from(&*pair.names[0]).to(link),
                (&*pair.names[1]).into(),
                pair.common_name.into(),
                Cell::defined(comparison.correlation(r_squared)),
                Cell::defined(comparison.correlation(spearman)),
                Cell::defined(kendall),
                kendall.map(wording::strength).into(),
                Cell::defined(test.map(|test| test.p)),
                Cell::defined(test.map(|test| test.effect)),
                comparison.count_only(0).into(),
                comparison.count_only(1).into(),
                comparison.positions.len().into(),
                test.map_or(0, |test| test.pairs).into(),
                Cell::defined(test.map(|test| test.statistic)),
            ]);
        }
    }
    Page::new("Every pair", table)
}
