//! The terms on which figures are worked out: the ratio, the causes that count, and the tests that
//! are kept. A table that is printed or saved states them in its notes.

use std::sync::Arc;

use super::published;
use super::query::Query;
use crate::measure::{CommonCommits, Ratio, Series};
use crate::report::analysis::SuiteIndex;
use crate::study::{BrokenTestPolicy, Cause, Named};
use crate::text;

/// This says which terms a page's figures depend on.
#[derive(Clone, Copy, PartialEq)]
pub enum DependsOn {
    /// The page shows no selections, so neither the ratio nor the causes change it.
    Neither,
    Causes,
    RatioAndCauses,
}

impl Query<'_> {
    /// The ratio that the user chose, or else the pooled one.
    pub fn ratio(&self) -> Ratio {
        self.chosen_ratio.unwrap_or(Ratio::Pooled)
    }

    /// The same question on the terms of Dini et al. (2016): by their ratio, unless the user chose
    /// another, and without the causes `harness` and `loaded`, which their tools do not notice.
    pub fn on_published_terms(&self) -> Self {
        let mut query = self.clone();
        query.chosen_ratio.get_or_insert(Ratio::Paper);
        query.ignored.extend([Cause::Harness, Cause::Loaded]);
        query
    }

    /// What the suite selects at the commits where its techniques can be set side by side. Every
    /// figure that sums up a history is taken from this.
    pub fn comparable_series(&self, suite: SuiteIndex) -> Arc<Series> {
        let series = self.series_of(suite);
        match self.common_commits(&series) {
            Some(common) => Arc::new(common.narrow(&series)),
            None => series,
        }
    }

    fn common_commits(&self, series: &Series) -> Option<CommonCommits> {
        CommonCommits::find(series, &self.techniques, self.has_named_techniques)
    }

    /// A sentence for each suite of which a technique is known at only some commits.
    pub fn describe_common_commits(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        for (_, subject) in self.projects_of_commits() {
            let has_imports = subject.project.suites.iter().any(|suite| !suite.reported.is_empty());
            if !has_imports {
                continue;
            }
            for suite in &subject.suites {
                let Some(common) = self.common_commits(&suite.series(&self.ignored)) else {
                    continue;
                };
                let place = format!("{} in {}", suite.name, subject.project.name);
                if common.positions.len() < common.most {
                    sentences.push(format!(
                        "The figures of {place} rest on the {} of {} at which its techniques are all known.",
                        common.positions.len(),
                        text::count(common.most, "commit")
                    ));
                }
                for technique in common.left_out {
                    sentences.push(format!(
                        "{} is known at too few commits of {place} to be compared; name it with --technique.",
                        technique.name()
                    ));
                }
            }
        }
        sentences
    }

    /// A sentence for each term that matters.
    pub(super) fn describe_terms(&self, depends_on: DependsOn) -> Vec<String> {
        let mut sentences = Vec::new();
        if depends_on == DependsOn::RatioAndCauses {
            sentences.push(describe_ratio(self.ratio()));
            sentences.extend(self.describe_common_commits());
        }
        if depends_on != DependsOn::Neither {
            sentences.push(describe_causes(&self.ignored));
        }
        let narrowings = self.scope.describe(self.analysis);
        if !narrowings.is_empty() {
            sentences.push(format!("Only part of the study counts: {}.", narrowings.join("; ")));
            if depends_on == DependsOn::RatioAndCauses {
                sentences.push("The first commit is still that of the whole history.".into());
            }
        }
        match self.keep {
            BrokenTestPolicy::Throughout => {}
            BrokenTestPolicy::UntilBroken => {
                sentences.push("A generated test counts until it first stops compiling.".into());
            }
            BrokenTestPolicy::Whenever => {
                sentences.push("A generated test counts wherever it compiles.".into());
            }
        }
        sentences
    }
}

fn describe_ratio(ratio: Ratio) -> String {
    match ratio {
        Ratio::Pooled => {
            "Pooled ratio: all selected tests / all available tests, after the first commit.".into()
        }
        Ratio::Paper => format!(
            "The paper's ratio, as in {}: the mean share selected over the commits that select a \
             test, with the first at 100%. It can put suites and techniques in another order than \
             the pooled ratio does.",
            published::CREDIT
        ),
        Ratio::Time => "Share of test time: the time of the selected tests / that of all tests, \
                        after the first commit."
            .into(),
    }
}

pub fn describe_causes(ignored: &crate::select::Ignored) -> String {
    let names: Vec<String> = ignored.iter().map(|cause| cause.name().into()).collect();
    match names.len() {
        0 => "All causes count; none is ignored.".into(),
        1 => format!("The cause {} is ignored.", names[0]),
        _ => format!("The causes {} are ignored.", text::enumerate(&names)),
    }
}
