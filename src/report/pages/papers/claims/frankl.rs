//! The findings of Frankl et al. (2003), on the techniques `block` and `edge`.

use super::{ClaimSpec, Observation, beside};
use crate::measure::{Adequacy, Point, statistics};
use crate::report::pages::papers::pools::{Pool, averaged, pools};
use crate::report::pages::{costs, precision};
use crate::report::published::precision as paper;
use crate::report::query::Query;
use crate::report::table::column::UnitOfMeasure;
use crate::select::Technique;
use crate::study::Named;

const PROGRAMS: &str = "one of the paper's C programs, with its faulty versions";
const BLOCK_AND_EDGE: [Technique; 2] = [Technique::BLOCK, Technique::EDGE];

pub(super) static CLAIMS: &[ClaimSpec] = &[
    ClaimSpec {
        id: "frankl-same",
        finding: "tracking blocks and tracking edges nearly always select the same tests",
        needs: PROGRAMS,
        observe: |query| observe(query, differences),
        conditions: |counts| vec![counts[0] <= 0.05 * counts[1]],
        evidence: |_| precision::PRECISION.link().beside_published(),
    },
    ClaimSpec {
        id: "frankl-savings",
        finding: "both techniques often skip more than half of a suite",
        needs: PROGRAMS,
        observe: |query| observe(query, halvings),
        conditions: |counts| counts[..2].iter().map(|count| *count >= 0.25 * counts[2]).collect(),
        evidence: |_| precision::PRECISION.link().beside_published(),
    },
    ClaimSpec {
        id: "frankl-techniques",
        finding: "neither technique selects significantly fewer tests",
        needs: PROGRAMS,
        observe: |query| observe(query, |pools| p_values(pools, ["H1", "H2"])),
        conditions: are_insignificant,
        evidence: |_| precision::HYPOTHESES.link().beside_published(),
    },
    ClaimSpec {
        id: "frankl-suites",
        finding: "as much is selected of suites that cover every branch as of random ones",
        needs: PROGRAMS,
        observe: |query| observe(query, |pools| p_values(pools, ["H3", "H4"])),
        conditions: are_insignificant,
        evidence: |_| precision::HYPOTHESES.link().beside_published(),
    },
    ClaimSpec {
        id: "frankl-costs",
        finding: "on small programs, selecting costs more time than it saves",
        needs: "one of the paper's C programs, with the times of its analysis and its tests",
        observe: |query| observe(query, times),
        conditions: |times| times[..2].iter().map(|time| *time > times[2]).collect(),
        evidence: |_| costs::COSTS.link().beside_published(),
    },
];

/// These are the figures of an observation, before it is known which projects they are of.
struct Figures {
    measured: Vec<f64>,
    published: Option<Vec<f64>>,
    description: String,
}

/// Takes the figures of the paper's programs or, if the study has none, of its other projects.
fn observe(
    query: &Query<'_>,
    figures_of: impl Fn(&[&Pool<'_>]) -> Option<Figures>,
) -> Option<Observation> {
    let all = pools(query);
    let mut pools = averaged(&Query { shows_published: true, ..query.clone() }, &all);
    pools.retain(|pool| !pool.query.project().is_for_teaching);
    let is_of_papers_projects = pools.first()?.published_name().is_some();
    let Figures { measured, published, description } = figures_of(&pools)?;
    let projects = pools.iter().map(|pool| pool.query.project().name.clone()).collect();
    Some(Observation {
        projects,
        is_of_papers_projects,
        measured,
        published,
        description,
        ..Observation::default()
    })
}

/// The versions or commits at which a test is selected. At the others, all techniques agree.
fn selecting<'p>(pools: &[&'p Pool<'_>]) -> Option<Vec<&'p Point>> {
    let points = pools.iter().flat_map(|pool| &pool.sampled.points);
    let selects = |point: &&Point| {
        BLOCK_AND_EDGE.iter().any(|it| point.of(Adequacy::Branches).selected_pct(*it) > 0.0)
    };
    Some(Vec::from_iter(points.filter(selects))).filter(|points| !points.is_empty())
}

/// The paper's figure for each of the programs, if it has one for all.
fn published_values(pools: &[&Pool<'_>], technique: &str, measure: &str) -> Option<Vec<f64>> {
    let value = |pool: &&Pool<'_>| {
        paper::value(pool.published_name()?, Adequacy::Branches.name(), technique, measure)
    };
    pools.iter().map(value).collect()
}

fn describe_changes(count: usize) -> String {
    format!("{} that select a test", crate::text::count(count, "change"))
}

/// At how many changes the techniques differ, and how many changes there are.
fn differences(pools: &[&Pool<'_>]) -> Option<Figures> {
    let points = selecting(pools)?;
    let differing =
        points.iter().filter(|it| precision::gap(it, Adequacy::Branches) != 0.0).count();
    let measured = vec![differing as f64, points.len() as f64];
    let versions: usize = pools.iter().map(|pool| pool.sampled.points.len()).sum();
    let published = published_values(pools, "", "versions_differing")
        .map(|counts| vec![counts.iter().sum(), versions as f64]);
    let count = &beside(&measured, published.as_deref(), |count| count.to_string())[0];
    let description = format!("they differ at {count} of {}", describe_changes(points.len()));
    Some(Figures { measured, published, description })
}

/// At how many changes each technique selects under half, and how many changes there are.
fn halvings(pools: &[&Pool<'_>]) -> Option<Figures> {
    let points = selecting(pools)?;
    let [block, edge] = BLOCK_AND_EDGE.map(|technique| {
        points.iter().filter(|it| it.of(Adequacy::Branches).selected_pct(technique) < 50.0).count()
    });
    Some(Figures {
        measured: [block, edge, points.len()].map(|count| count as f64).into(),
        published: None,
        description: format!(
            "block does at {block} and edge at {edge} of {}",
            describe_changes(points.len())
        ),
    })
}

/// The paper has p-values only for all of its programs together, so they are quoted as such.
fn p_values(pools: &[&Pool<'_>], hypotheses: [&str; 2]) -> Option<Figures> {
    // Sides that never differ give no reason at all to think that they do.
    let measured = hypotheses.map(|name| precision::test_of(name, pools).map_or(1.0, |it| it.p));
    let show = |values: [f64; 2]| values.map(|p| UnitOfMeasure::Probability.show(p)).join(" and ");
    let mut description = format!("the p-values are {}", show(measured));
    if let [Some(first), Some(second)] = hypotheses.map(|it| paper::value(it, "", "", "wilcoxon_p"))
        && pools[0].published_name().is_some()
    {
        let programs = paper::projects().count();
        description += &format!(" (paper, on all its {programs}: {})", show([first, second]));
    }
    Some(Figures { measured: measured.into(), published: None, description })
}

fn are_insignificant(p_values: &[f64]) -> Vec<bool> {
    p_values.iter().map(|p| *p >= precision::SIGNIFICANCE_LEVEL).collect()
}

/// The mean time with `block`, with `edge` and without selecting, in milliseconds.
fn times(pools: &[&Pool<'_>]) -> Option<Figures> {
    let mean = |time_of: &dyn Fn(&Pool<'_>) -> Option<f64>| {
        statistics::mean(&pools.iter().map(|pool| time_of(pool)).collect::<Option<Vec<f64>>>()?)
    };
    let mut measured = Vec::new();
    let mut published = Vec::new();
    let published_mean =
        |technique: &str, measure| statistics::mean(&published_values(pools, technique, measure)?);
    for technique in BLOCK_AND_EDGE {
        measured.push(mean(&|pool| Some(pool.analysis_ms()? + pool.selected_ms(technique)?))?);
        let [analysis, tests] =
            ["analysis_ms", "tests_ms"].map(|it| published_mean(technique.name(), it));
        published.push(analysis.zip(tests).map(|(analysis, tests)| analysis + tests));
    }
    measured.push(mean(&|pool| pool.all_tests_ms())?);
    published.push(published_mean("", "tests_ms"));

    let published: Option<Vec<f64>> = published.into_iter().collect();
    let texts = beside(&measured, published.as_deref(), |ms| UnitOfMeasure::Milliseconds.show(ms));
    let description =
        format!("{} by block, {} by edge, {} for all tests", texts[0], texts[1], texts[2]);
    Some(Figures { measured, published, description })
}
