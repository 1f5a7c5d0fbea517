//! The findings of Paydar and Azamnouri (2019), on Randoop's tests across releases.

use super::{ClaimSpec, Observation, beside, whole_percent};
use crate::measure::{BreakageByClass, percent, statistics};
use crate::report::measure::Measure;
use crate::report::pages::papers::studies::link_to_example;
use crate::report::pages::{fragility, generation, measures};
use crate::report::published::releases as paper;
use crate::report::query::{Link, Query};
use crate::report::release_filter::ReleaseFilter;
use crate::study::GeneratorKind;

const RELEASES: &str = "Randoop's tests for the releases of one of the paper's libraries";
/// The paper's name for the library whose package was renamed, and the release that renamed it.
const RENAMED_LIBRARY: &str = "collections-releases";
const RENAMING_RELEASE: &str = "4.0";

pub(super) static CLAIMS: &[ClaimSpec] = &[
    ClaimSpec {
        id: "paydar-generation",
        finding: "Randoop writes tests for nearly all classes",
        needs: RELEASES,
        observe: |query| {
            mean_of(
                query,
                &measures::GENERATION_SUCCESS,
                whole_percent,
                "of the classes get a test",
            )
        },
        conditions: |share| vec![share[0] >= 85.0],
        evidence: summary,
    },
    ClaimSpec {
        id: "paydar-flaky",
        finding: "few classes get flaky tests",
        needs: RELEASES,
        observe: |query| {
            mean_of(query, &measures::FLAKY_CLASSES, whole_percent, "of the classes have one")
        },
        conditions: |share| vec![share[0] < 10.0],
        evidence: summary,
    },
    ClaimSpec {
        id: "paydar-flaky-half",
        finding: "in a class with flaky tests, about half of the tests are flaky",
        needs: RELEASES,
        observe: |query| {
            mean_of(query, &measures::FLAKINESS_OF_THOSE, whole_percent, "of its tests are")
        },
        conditions: |share| vec![(35.0..=65.0).contains(&share[0])],
        evidence: summary,
    },
    ClaimSpec {
        id: "paydar-next",
        finding: "most releases break no test of the release before",
        needs: RELEASES,
        observe: |query| {
            mean(
                query,
                harmless_pct,
                published_harmless_pct,
                whole_percent,
                "of the releases break none",
            )
        },
        conditions: |share| vec![share[0] > 50.0],
        evidence: |query| link_to_example(query, &fragility::FRAGILITY),
    },
    ClaimSpec {
        id: "paydar-lasting",
        finding: "tests can keep compiling for several releases",
        needs: RELEASES,
        observe: |query| {
            let show = |releases: f64| format!("{releases:.1}").trim_end_matches(".0").into();
            mean_of(query, &measures::FRAGILITY_FREE, show, "releases in a row at best")
        },
        conditions: |releases| vec![releases[0] >= 3.0],
        evidence: summary,
    },
    ClaimSpec {
        id: "paydar-renaming",
        finding: "renaming the package in Collections 4.0 broke nearly all older tests",
        needs: "Randoop's tests for the releases of Commons Collections up to 4.0",
        observe: renaming,
        conditions: |share| vec![share[0] >= 90.0],
        evidence: |query| match renamed_library(query) {
            Some(library) => library.link_to(&fragility::FRAGILITY).beside_published(),
            None => summary(query),
        },
    },
];

fn summary(_: &Query<'_>) -> Link {
    generation::OVERVIEW.link().beside_published()
}

/// A query for each suite that Randoop generated for a project of releases.
fn libraries<'a>(query: &Query<'a>) -> Vec<Query<'a>> {
    let mut libraries = generation::GENERATION.queries(query);
    libraries.retain(|library| {
        let is_random = || library.suite().generator() == Some(GeneratorKind::Random);
        library.project().is_of_releases() && is_random()
    });
    libraries
}

fn mean_of(
    query: &Query<'_>,
    measure: &Measure,
    show: fn(f64) -> String,
    words: &str,
) -> Option<Observation> {
    let measured = |library: &Query<'_>| measure.cell(library).value.number();
    let published = |name: &str| paper::value(name, measure.name).map(|value| value as f64);
    mean(query, measured, published, show, words)
}

/// The mean of a figure over the libraries for which the paper gives it too. If there are none,
/// the mean is over the study's other libraries. The description is the figure and then `words`.
fn mean(
    query: &Query<'_>,
    measured: impl Fn(&Query<'_>) -> Option<f64>,
    published: impl Fn(&str) -> Option<f64>,
    show: fn(f64) -> String,
    words: &str,
) -> Option<Observation> {
    let mut rows: Vec<LibraryFigure> = Vec::new();
    for library in libraries(query) {
        let name = library.project().name.clone();
        // A library counts once, with the first of its suites that has the figure.
        if let Some(measured) = measured(&library)
            && rows.iter().all(|row| row.name != name)
        {
            let published_name = paper::published_name(library.suite());
            let published = published_name.and_then(&published);
            rows.push(LibraryFigure {
                name,
                is_in_paper: published_name.is_some(),
                measured,
                published,
            });
        }
    }
    if rows.iter().any(|row| row.published.is_some()) {
        rows.retain(|row| row.published.is_some());
    } else if rows.iter().any(|row| row.is_in_paper) {
        rows.retain(|row| row.is_in_paper);
    }
    let measured = vec![statistics::mean(&Vec::from_iter(rows.iter().map(|row| row.measured)))?];
    let published: Vec<f64> = rows.iter().filter_map(|row| row.published).collect();
    let published = statistics::mean(&published).map(|mean| vec![mean]);
    Some(Observation {
        is_of_papers_projects: rows[0].is_in_paper,
        projects: rows.into_iter().map(|row| row.name).collect(),
        description: format!("{} {words}", beside(&measured, published.as_deref(), show)[0]),
        measured,
        published,
        ..Observation::default()
    })
}

/// This is one figure of one library, as measured and as published.
struct LibraryFigure {
    name: String,
    is_in_paper: bool,
    measured: f64,
    published: Option<f64>,
}

/// The share of releases whose tests all compile at the next one.
fn harmless_pct(library: &Query<'_>) -> Option<f64> {
    let releases = library.suite_analysis().tests_by_release().values();
    let lengths: Vec<usize> = releases.filter_map(crate::measure::fragility_free_length).collect();
    percent(lengths.iter().filter(|length| **length > 0).count() as f64, lengths.len() as f64)
}

fn published_harmless_pct(library: &str) -> Option<f64> {
    let with_a_successor = paper::value(library, "versions")? - 1;
    percent(paper::value(library, "versions_unbroken_at_next")? as f64, with_a_successor as f64)
}

fn renamed_library<'a>(query: &Query<'a>) -> Option<Query<'a>> {
    let mut libraries = libraries(query).into_iter();
    libraries.find(|library| paper::published_name(library.suite()) == Some(RENAMED_LIBRARY))
}

/// The mean fragility at the renaming release, over the earlier releases that both sides have.
fn renaming(query: &Query<'_>) -> Option<Observation> {
    let library = renamed_library(query)?;
    let (mut measured, mut published) = (Vec::new(), Vec::new());
    for pair in ReleaseFilter::default().pairs(library.suite_analysis().tests_by_release()) {
        let [source, target] = [pair.source, pair.target].map(|at| generation::label(&library, at));
        if target == RENAMING_RELEASE
            && let Some(theirs) = paper::fragility_pct(RENAMED_LIBRARY, &source, &target)
            && let Some(ours) =
                BreakageByClass::of(pair.release_tests, pair.cross_run).fragility_pct()
        {
            measured.push(ours);
            published.push(theirs as f64);
        }
    }
    let (measured, published) = ([statistics::mean(&measured)?], [statistics::mean(&published)?]);
    let share = &beside(&measured, Some(&published), whole_percent)[0];
    Some(Observation {
        projects: vec![library.project().name.clone()],
        is_of_papers_projects: true,
        description: format!("{share} of them no longer compile"),
        measured: measured.into(),
        published: Some(published.into()),
        ..Observation::default()
    })
}
