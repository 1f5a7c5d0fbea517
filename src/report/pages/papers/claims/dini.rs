//! The findings of Dini et al. (2016), on manual, random and search-based suites.

use super::{ClaimSpec, Observation, ProjectFigures, beside, whole_percent};
use crate::measure::{Ratio, statistics};
use crate::report::across_projects::average::AcrossProjects;
use crate::report::measure::{Measure, MeasureKey};
use crate::report::page::PageSpec;
use crate::report::pages::{dini, headline, measures};
use crate::report::query::{Link, Query};
use crate::select::Technique;
use crate::text;

const SUITES: [&str; 3] = ["mwt", "rgt", "sgt"];
/// The places of the suites in [`SUITES`], and so among the figures of one technique.
const MANUAL: usize = 0;
const RANDOM: usize = 1;
const SEARCH_BASED: usize = 2;
/// Randoop's configurations, beginning with the one that prefers short tests.
const CONFIGURATIONS: [&str; 4] = ["rgt-c", "rgt", "rgt-b", "rgt-d"];
const BOTH_TECHNIQUES: &[Option<Technique>] = &[Some(Technique::FILE), Some(Technique::METHOD)];
const BY_FILE: &[Option<Technique>] = &[Some(Technique::FILE)];
const THREE_SUITES: &str = "one of the paper's projects, with all three suites";

pub(super) static CLAIMS: &[ClaimSpec] = &[
    ClaimSpec {
        id: "dini-savings",
        finding: "selection skips most tests of every suite",
        needs: THREE_SUITES,
        observe: savings,
        conditions: |shares| shares.iter().map(|share| *share < 50.0).collect(),
        evidence: |_| evidence(&headline::HEADLINE),
    },
    ClaimSpec {
        id: "dini-finer",
        finding: "tracking methods selects fewer tests than tracking files",
        needs: THREE_SUITES,
        observe: finer,
        conditions: |shares| {
            let (by_file, by_method) = shares.split_at(SUITES.len());
            by_file.iter().zip(by_method).map(|(file, method)| method < file).collect()
        },
        evidence: |_| evidence(&headline::HEADLINE),
    },
    ClaimSpec {
        id: "dini-files",
        finding: "tracking files works worst for search-based tests",
        needs: THREE_SUITES,
        observe: |query| shares_by(query, Technique::FILE),
        conditions: |shares| against_others(shares, SEARCH_BASED, f64::gt),
        evidence: |_| evidence(&headline::HEADLINE),
    },
    ClaimSpec {
        id: "dini-methods",
        finding: "tracking methods works best for search-based tests",
        needs: THREE_SUITES,
        observe: |query| shares_by(query, Technique::METHOD),
        conditions: |shares| against_others(shares, SEARCH_BASED, f64::lt),
        evidence: |_| evidence(&headline::HEADLINE),
    },
    ClaimSpec {
        id: "dini-gain",
        finding: "search-based tests gain most from tracking methods",
        needs: THREE_SUITES,
        observe: gain,
        conditions: |factors| against_others(factors, SEARCH_BASED, f64::gt),
        evidence: |_| evidence(&headline::HEADLINE),
    },
    ClaimSpec {
        id: "dini-dependencies",
        finding: "search-based tests use the most classes, and manual tests the most methods",
        needs: THREE_SUITES,
        observe: dependencies,
        conditions: |means| {
            let (classes, methods) = means.split_at(SUITES.len());
            [
                against_others(classes, SEARCH_BASED, f64::gt),
                against_others(methods, MANUAL, f64::gt),
            ]
            .concat()
        },
        evidence: |_| evidence(&dini::DEPENDENCIES),
    },
    ClaimSpec {
        id: "dini-empty",
        finding: "commits reach generated tests less often than manual ones",
        needs: THREE_SUITES,
        observe: |query| {
            let shares = averages(query, keys(&measures::NO_SELECTION, &SUITES, BY_FILE))?;
            Some(shares.by_suite(
                query,
                ["the commits that select nothing are", "for"],
                whole_percent,
            ))
        },
        conditions: |shares| against_others(shares, MANUAL, f64::lt),
        evidence: |_| evidence(&dini::NO_SELECTION),
    },
    ClaimSpec {
        id: "dini-short",
        finding: "Randoop's tests are selected least when it prefers short ones",
        needs: "one of the paper's projects, with Randoop's four configurations",
        observe: short_tests,
        conditions: |shares| against_others(shares, 0, f64::lt),
        evidence: |_| evidence(&dini::VARIANTS),
    },
    ClaimSpec {
        id: "dini-clusters",
        finding: "generated tests use the same classes more often than manual ones",
        needs: THREE_SUITES,
        observe: |query| {
            let ratios = averages(query, keys(&measures::CLUSTER_RATIO, &SUITES, &[None]))?;
            let show = |ratio: f64| format!("{:.0}", 100.0 * ratio);
            Some(ratios.by_suite(
                query,
                ["the distinct sets of classes per 100 tests are", "for"],
                show,
            ))
        },
        conditions: |ratios| against_others(ratios, MANUAL, f64::gt),
        evidence: |_| evidence(&dini::CLUSTER_RATIOS),
    },
];

/// A link to the page on the paper's terms, whichever ratio the user has chosen.
fn evidence(page: &'static PageSpec) -> Link {
    Link {
        ratio: Some(Ratio::Paper),
        is_on_published_terms: true,
        ..page.link().beside_published()
    }
}

/// Compares one of the values with each of the others.
fn against_others(values: &[f64], own: usize, holds: fn(&f64, &f64) -> bool) -> Vec<bool> {
    let others = (0..values.len()).filter(|other| *other != own);
    others.map(|other| holds(&values[own], &values[other])).collect()
}

/// A key for each technique, and within that for each suite.
fn keys(
    measure: &'static Measure,
    suites: &[&str],
    techniques: &[Option<Technique>],
) -> Vec<MeasureKey> {
    let mut keys = Vec::new();
    for &technique in techniques {
        keys.extend(suites.iter().map(|suite| MeasureKey::new(measure, suite, technique)));
    }
    keys
}

/// The averages of the figures on the paper's terms, as yet without a description.
fn averages(query: &Query<'_>, keys: Vec<MeasureKey>) -> Option<Observation> {
    let query = Query { shows_published: true, ..query.on_published_terms() };
    let indexes = 0..keys.len();
    let figures = AcrossProjects::measure(&query, keys.clone());
    let by_project = ProjectFigures::of(&figures)?;
    let mut pooled = None;
    if keys[0].measure.name == measures::SELECTION_RATIO.name {
        let keys =
            keys.into_iter().map(|key| MeasureKey { measure: &measures::POOLED_RATIO, ..key });
        pooled = ProjectFigures::of(&figures.with_keys(&query, keys.collect()));
    }
    Some(Observation {
        projects: figures.counted().map(|row| row.name.clone()).collect(),
        is_of_papers_projects: figures.is_compared_with_paper,
        measured: by_project.averages.clone(),
        published: indexes.map(|index| figures.published_average(index).value.number()).collect(),
        description: String::new(),
        by_project: Some(by_project),
        pooled,
    })
}

impl Observation {
    /// Works out other figures from the measured ones, and in the same way from the published ones.
    fn derived(self, derive: impl Fn(&[f64]) -> Vec<f64>) -> Self {
        let published = self.published.as_deref().map(&derive);
        let [by_project, pooled] =
            [self.by_project, self.pooled].map(|it| Some(it?.derived(&derive)));
        Self { measured: derive(&self.measured), published, by_project, pooled, ..self }
    }

    fn texts(&self, show: fn(f64) -> String) -> Vec<String> {
        beside(&self.measured, self.published.as_deref(), show)
    }

    /// Describes one figure for each of the three suites. `joint` stands between a figure and its suite.
    fn by_suite(
        self,
        query: &Query<'_>,
        [opening, joint]: [&str; 2],
        show: fn(f64) -> String,
    ) -> Self {
        let named = |(suite, text)| format!("{text} {joint} {}", query.suite_labels.of(suite));
        let parts: Vec<String> = SUITES.into_iter().zip(self.texts(show)).map(named).collect();
        Self { description: format!("{opening} {} tests", text::enumerate(&parts)), ..self }
    }
}

fn shares(query: &Query<'_>, techniques: &[Option<Technique>]) -> Option<Observation> {
    averages(query, keys(&measures::SELECTION_RATIO, &SUITES, techniques))
}

fn shares_by(query: &Query<'_>, technique: Technique) -> Option<Observation> {
    Some(shares(query, &[Some(technique)])?.by_suite(query, ["it selects", "of"], whole_percent))
}

fn savings(query: &Query<'_>) -> Option<Observation> {
    let shares = shares(query, BOTH_TECHNIQUES)?;
    let range = |values: &[f64]| {
        let least = values.iter().copied().fold(f64::MAX, f64::min);
        let most = values.iter().copied().fold(f64::MIN, f64::max);
        format!("{} to {}", whole_percent(least), whole_percent(most))
    };
    let mut description = format!("{} of a suite is selected", range(&shares.measured));
    if let Some(published) = &shares.published {
        description += &format!(" (paper {})", range(published));
    }
    Some(Observation { description, ..shares })
}

/// The share that each technique selects, as a mean over the three suites.
fn finer(query: &Query<'_>) -> Option<Observation> {
    let shares = shares(query, BOTH_TECHNIQUES)?;
    let means = |values: &[f64]| -> Vec<f64> {
        values.chunks(SUITES.len()).filter_map(statistics::mean).collect()
    };
    let published = shares.published.as_deref().map(means);
    let texts = beside(&means(&shares.measured), published.as_deref(), whole_percent);
    let description =
        format!("{} of the tests by file and {} by method, on average", texts[0], texts[1]);
    Some(Observation { description, ..shares })
}

/// For each suite, how many times as many tests `file` selects as `method`.
fn gain(query: &Query<'_>) -> Option<Observation> {
    let factors = shares(query, BOTH_TECHNIQUES)?.derived(|shares| {
        let (by_file, by_method) = shares.split_at(SUITES.len());
        by_file.iter().zip(by_method).map(|(file, method)| file / method).collect()
    });
    let opening = ["the selection shrinks", "for"];
    Some(factors.by_suite(query, opening, |factor| format!("{factor:.1}×")))
}

fn dependencies(query: &Query<'_>) -> Option<Observation> {
    let means = averages(query, keys(&measures::DEPENDENCIES_MEAN, &SUITES, BOTH_TECHNIQUES))?;
    let picked = |values: &[f64]| vec![values[SEARCH_BASED], values[SUITES.len() + MANUAL]];
    let published = means.published.as_deref().map(picked);
    let texts = beside(&picked(&means.measured), published.as_deref(), |mean| format!("{mean:.0}"));
    let most = |values: [f64; 2]| values[0].max(values[1]);
    let (classes, methods) = means.measured.split_at(SUITES.len());
    let description = format!(
        "a search-based test uses {} classes, and the others at most {:.0}; \
         a manual test uses {} methods, and the others at most {:.0}",
        texts[0],
        most([classes[MANUAL], classes[RANDOM]]),
        texts[1],
        most([methods[RANDOM], methods[SEARCH_BASED]])
    );
    Some(Observation { description, ..means })
}

fn short_tests(query: &Query<'_>) -> Option<Observation> {
    let shares = averages(query, keys(&measures::SELECTION_RATIO, &CONFIGURATIONS, BY_FILE))?;
    let texts = shares.texts(whole_percent);
    let others = text::enumerate(&texts[1..]);
    let description =
        format!("{} of them by file, against {others} with its other settings", texts[0]);
    Some(Observation { description, ..shares })
}
