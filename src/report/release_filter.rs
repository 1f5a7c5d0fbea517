//! The part of a suite's release tests that a page is about.

use std::sync::Arc;

use super::wording::breakages::reason;
use crate::measure::TestsByRelease;
use crate::study::{
    Breakage, CompileError, CrossReleaseResult, CrossReleaseRun, Name, Position, ReleaseTests,
};

/// A release filter picks among the results of generated tests at later revisions. `source` is the
/// revision that the tests were written for, and `target` the one that they were tried at. A field
/// that is `None` lets everything through.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ReleaseFilter {
    pub source: Option<Position>,
    pub target: Option<Position>,
    pub class: Option<Name>,
    pub test: Option<Name>,
    pub template: Option<String>,
    pub cause: Option<String>,
    /// The kind of change, in the words of [`reason`].
    pub reason: Option<String>,
    /// Whether it is only about tests that had no fault at the revision before.
    pub is_about_new: bool,
    pub is_repaired: bool,
    /// Whether it is about the tests that compile and fail, and not the broken ones.
    pub is_about_failures: bool,
    /// Whether a link led to the page. Its title then names the filter, in place of some columns.
    pub is_opened: bool,
}

/// A revision pair is the tests written for `source`, with their results at the later `target`.
pub struct RevisionPair<'c> {
    pub source: Position,
    pub target: Position,
    pub release_tests: &'c ReleaseTests,
    pub cross_run: &'c CrossReleaseRun,
    pub repair: Option<&'c CrossReleaseRun>,
    /// Whether its results are those of the commit before.
    pub is_repetition: bool,
}

/// A broken test is a test that does not compile, or that fails, at one later revision.
pub struct BrokenTest<'c> {
    pub source: Position,
    pub target: Position,
    pub class: &'c Name,
    pub test: &'c Name,
    pub fault: &'c Breakage,
    /// The revision from which on it has had a fault of that kind.
    pub since: Position,
    /// Whether it had no fault at the revision before.
    pub is_new: bool,
}

/// An onset is the revision at which a test began to have its present kind of fault.
#[derive(Clone, Copy)]
struct Onset<'c> {
    since: Position,
    template: &'c str,
}

/// The kind of error, without the names in it.
pub fn template(fault: &Breakage) -> &str {
    CompileError::template(&fault.code)
}

/// The most exact cause that is known: the change of API, the message, or the kind of error.
pub fn cause(fault: &Breakage) -> &str {
    fault.change.as_deref().or(fault.message.as_deref()).unwrap_or(template(fault))
}

impl ReleaseFilter {
    pub fn tests_by_release<'c>(
        &self,
        all: &'c TestsByRelease,
    ) -> impl Iterator<Item = (Position, &'c ReleaseTests)> {
        let all = all.iter().map(|(source, release_tests)| (*source, release_tests));
        all.filter(|(source, _)| self.source.is_none_or(|wanted| wanted == *source))
    }

    /// Each pair of revisions that passes the filter.
    pub fn pairs<'c>(&self, all: &'c TestsByRelease) -> impl Iterator<Item = RevisionPair<'c>> {
        let pairs = self.tests_by_release(all).flat_map(|(source, release_tests)| {
            release_tests.cross_runs.iter().map(move |(&target, cross_run)| RevisionPair {
                source,
                target,
                release_tests,
                cross_run,
                repair: release_tests.repairs.get(&target).map(|repair| &**repair),
                is_repetition: (release_tests.cross_runs.range(..target).next_back())
                    .is_some_and(|(_, before)| Arc::ptr_eq(before, cross_run)),
            })
        });
        pairs.filter(|pair| self.target.is_none_or(|wanted| wanted == pair.target))
    }

    /// The results that the filter is about: those after repair, if one was tried, or those before.
    pub fn cross_run<'c>(&self, pair: &RevisionPair<'c>) -> Option<&'c CrossReleaseRun> {
        if self.is_repaired { pair.repair } else { Some(pair.cross_run) }
    }

    /// Whether the result is of the sort that the filter is about.
    pub fn is_about(&self, run_result: CrossReleaseResult) -> bool {
        if self.is_about_failures {
            matches!(run_result, CrossReleaseResult::Fails(_))
        } else {
            run_result.is_broken()
        }
    }

    /// The filter's broken tests, once for each revision at which they are broken.
    ///
    /// To tell since when a test has been broken, this goes through all earlier revisions too. It
    /// remembers each test's onset until the test recovers or breaks in another way.
    pub fn broken_tests<'c>(&self, all: &'c TestsByRelease) -> Vec<BrokenTest<'c>> {
        let mut found = Vec::new();
        for (source, release_tests) in self.tests_by_release(all) {
            let mut tests = Vec::new();
            for class in &release_tests.classes {
                tests.extend(class.tests.iter().map(|test| (&class.name, &test.name)));
            }
            let mut onsets: Vec<Option<Onset<'_>>> = vec![None; tests.len()];
            let every_target = Self { source: Some(source), ..Self::default() };
            for pair in every_target.pairs(all) {
                let target = pair.target;
                if self.target.is_some_and(|last| target > last) {
                    break;
                }
                let Some(cross_run) = self.cross_run(&pair) else { continue };
                let templates: Vec<&str> = cross_run.faults.iter().map(template).collect();
                for ((&(class, test), &run_result), onset) in
                    tests.iter().zip(&cross_run.run_results).zip(&mut onsets)
                {
                    let index = match run_result.fault() {
                        Some(index) if self.is_about(run_result) => index,
                        _ => {
                            *onset = None;
                            continue;
                        }
                    };
                    let (fault, template) = (&cross_run.faults[index], templates[index]);
                    let since = match *onset {
                        Some(earlier) if earlier.template == template => earlier.since,
                        _ => target,
                    };
                    let is_new = onset.replace(Onset { since, template }).is_none();
                    let broken_test =
                        BrokenTest { source, target, class, test, fault, since, is_new };
                    if self.includes(&broken_test, template) {
                        found.push(broken_test);
                    }
                }
            }
        }
        found
    }

    fn includes(&self, test: &BrokenTest<'_>, template: &str) -> bool {
        self.target.is_none_or(|wanted| wanted == test.target)
            && self.class.as_ref().is_none_or(|wanted| wanted == test.class)
            && self.template.as_deref().is_none_or(|wanted| wanted == template)
            && self.cause.as_deref().is_none_or(|wanted| wanted == cause(test.fault))
            && (test.is_new || !self.is_about_new)
            && self.reason.as_deref().is_none_or(|wanted| wanted == reason(test.fault))
    }

    /// Whether a page lists the test. Over many revisions, it is listed only where its fault
    /// begins.
    pub fn lists(&self, broken_test: &BrokenTest<'_>) -> bool {
        self.target.is_some() || broken_test.since == broken_test.target
    }
}
