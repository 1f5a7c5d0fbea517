//! The sentences that answer the questions of the tables of Dini et al. (2016).

use crate::report::across_projects::average::AcrossProjects;
use crate::report::measure::{Measure, MeasureKey};
use crate::report::pages::measures::{self, of_ratio};
use crate::report::pages::phrases::extremes;
use crate::report::query::Query;
use crate::select::Technique;
use crate::text;

/// A sentence lists no more suites than this. Of more, it names the lowest and the highest.
const MAX_LISTED: usize = 3;

/// Such as "In codec" or "Over 3 projects".
fn extent(figures: &AcrossProjects) -> String {
    let names: Vec<&str> = figures.counted().map(|row| &*row.name).collect();
    match names[..] {
        [only] => format!("In {only}"),
        _ => format!("Over {}", text::count(names.len(), "project")),
    }
}

/// The indexes of the measure's figures that have an average, under the first technique that has
/// any. That technique comes with them.
fn averaged_keys(figures: &AcrossProjects, measure: &Measure) -> (Vec<usize>, Option<Technique>) {
    let keys = &figures.measure_keys;
    let mut indexes: Vec<usize> = (0..keys.len())
        .filter(|index| keys[*index].measure == measure && figures.average(*index).value.is_known())
        .collect();
    let technique = indexes.first().and_then(|first| keys[*first].technique);
    indexes.retain(|index| keys[*index].technique == technique);
    (indexes, technique)
}

/// Writes a sentence that gives the measure's average for each suite, beside the paper's if the
/// page has that. `subject` says what the figures are.
fn by_suite(
    query: &Query<'_>,
    figures: &AcrossProjects,
    measure: &Measure,
    subject: impl Fn(Option<Technique>) -> String,
) -> Option<String> {
    let (mut indexes, technique) = averaged_keys(figures, measure);
    let average = |index: usize| figures.average(index).value.number().unwrap_or_default();
    let (lowest, highest) = extremes(indexes.iter().copied(), average)?;
    let is_range = indexes.len() > MAX_LISTED;
    if is_range {
        indexes = vec![lowest, highest];
    }
    let mut parts: Vec<String> = Vec::new();
    for index in indexes {
        let suites = query.suite_labels.of_several(&figures.measure_keys[index].suites());
        let mut part = measure.unit.show(average(index));
        if let Some(published) = figures.published_average(index).value.number()
            && figures.is_compared_with_paper
        {
            let source = if parts.is_empty() { "paper " } else { "" };
            part += &format!(" ({source}{})", measure.unit.show(published));
        }
        parts.push(format!("{part} for {suites}"));
    }
    let values =
        if is_range { format!("from {}", parts.join(" to ")) } else { text::enumerate(&parts) };
    Some(format!("{}, {}: {values}.", extent(figures), subject(technique)))
}

/// Such as " by file", or nothing if the figures are of no technique.
fn by(technique: Option<Technique>) -> String {
    technique.map(|technique| format!(" by {}", technique.name())).unwrap_or_default()
}

pub fn average_shares(query: &Query<'_>, figures: &AcrossProjects) -> Option<String> {
    let measure = of_ratio(query.ratio());
    by_suite(query, figures, measure, |technique| {
        format!("the {}{}", measure.heading, by(technique))
    })
}

/// Names the least and the most selected suite of any project.
pub fn range_of_projects(query: &Query<'_>, figures: &AcrossProjects) -> Option<String> {
    let (indexes, technique) = averaged_keys(figures, of_ratio(query.ratio()));
    let mut shares = Vec::new();
    for row in &figures.rows {
        for (key, cell) in figures.measure_keys.iter().zip(&row.cells) {
            if let Some(share) = cell.value.number().filter(|_| key.technique == technique) {
                shares.push((share, key, &row.name));
            }
        }
    }
    let describe = |(share, key, project): (f64, &MeasureKey, &String)| {
        let suite = query.suite_labels.of(&key.suites());
        format!("{} of {project}'s {suite} tests", text::percent(Some(share), 1))
    };
    let (least, most) = extremes(shares.iter().copied(), |(share, ..)| share)?;
    let technique = technique.filter(|_| !indexes.is_empty())?.name();
    Some(query.naming_ratio(if least.0 == most.0 {
        format!("By {technique}, {} of the tests are selected.", text::percent(Some(least.0), 1))
    } else {
        format!(
            "By {technique}, the selection ranges from {} to {}.",
            describe(least),
            describe(most)
        )
    }))
}

pub fn no_selection(query: &Query<'_>, figures: &AcrossProjects) -> Option<String> {
    let subject = |technique| format!("the commits that select nothing{}", by(technique));
    by_suite(query, figures, &measures::NO_SELECTION, subject)
}

pub fn coverage(query: &Query<'_>, figures: &AcrossProjects) -> Option<String> {
    by_suite(query, figures, &measures::BRANCH_COVERAGE, |_| "the branches covered".into())
}

pub fn correlations(query: &Query<'_>, figures: &AcrossProjects) -> Option<String> {
    let subject = |technique| format!("Kendall's τ{}, where 1 is in step", by(technique));
    by_suite(query, figures, &measures::KENDALL, subject)
}

pub fn exclusive(query: &Query<'_>, figures: &AcrossProjects) -> Option<String> {
    by_suite(query, figures, &measures::EXCLUSIVE, |technique| {
        format!("such commits{}", by(technique))
    })
}

pub fn dependencies(query: &Query<'_>, figures: &AcrossProjects) -> Option<String> {
    by_suite(query, figures, &measures::DEPENDENCIES_MEAN, |technique| {
        let noun = if technique == Some(Technique::METHOD) { "methods" } else { "classes" };
        format!("the {noun} that a test uses")
    })
}

pub fn clusters(query: &Query<'_>, figures: &AcrossProjects) -> Option<String> {
    by_suite(query, figures, &measures::CLUSTER_RATIO, |_| {
        "the distinct sets of classes per test".into()
    })
}

pub fn arguments(query: &Query<'_>, figures: &AcrossProjects) -> Option<String> {
    by_suite(query, figures, &measures::NO_ARGUMENTS, |_| "the methods without arguments".into())
}

/// The sum of the measure over the suites and the counted projects.
fn total(figures: &AcrossProjects, measure: &Measure) -> Option<f64> {
    let (indexes, _) = averaged_keys(figures, measure);
    indexes.into_iter().filter_map(|index| figures.total(index).value.number()).reduce(|a, b| a + b)
}

pub fn sizes(_: &Query<'_>, figures: &AcrossProjects) -> Option<String> {
    let mut parts = Vec::new();
    for (measure, noun) in
        [(&measures::LINES_OF_CODE, "lines of code"), (&measures::TEST_METHODS, "test methods")]
    {
        parts.extend(total(figures, measure).map(|total| format!("{total} {noun}")));
    }
    (!parts.is_empty())
        .then(|| format!("{}, there are {}.", extent(figures), text::enumerate(&parts)))
}

pub fn generated(_: &Query<'_>, figures: &AcrossProjects) -> Option<String> {
    let generated = total(figures, &measures::TESTS_GENERATED)?;
    let kept = total(figures, &measures::TESTS_COMPILED)?;
    let (extent, sampled) = (extent(figures), total(figures, &measures::TESTS_SAMPLED));
    // Only suites that were sampled have that figure, so the size of all samples is not known here.
    let reason = if sampled.is_some() { "were in a sample and compile" } else { "compile" };
    Some(format!(
        "{extent}, {generated} tests were generated, and {kept} of them {reason} at every commit."
    ))
}
