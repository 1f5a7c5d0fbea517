//! The tests that were generated for one revision, and what became of them at later ones.
//!
//! The serialisable types are stored as they are declared. Changing one needs a new format version.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::study::{CompileError, Name, Named, Position, Run};

/// The tests that were generated for one revision, class by class, and their results at later ones.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ReleaseTests {
    pub classes: Vec<TestedClass>,
    /// By later revision.
    pub cross_runs: BTreeMap<Position, Arc<CrossReleaseRun>>,
    /// The same, with each broken test as `rtscope repair` rewrote it.
    pub repairs: BTreeMap<Position, Arc<CrossReleaseRun>>,
}

/// A public class, whether or not the generator found a test for it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TestedClass {
    pub name: Name,
    /// Regression tests, of which `tests` may be a sample.
    pub generated: u32,
    /// `None` where the generator writes no such tests.
    pub error_revealing: Option<u32>,
    pub tests: Vec<ReleaseTest>,
}

/// One generated test, and how it behaved at the revision that it was written for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ReleaseTest {
    pub name: Name,
    /// `None` if it does not even compile where it was generated.
    pub reruns: Option<Reruns>,
    /// Whether the generator found some of it flaky, and made that a comment.
    pub is_commented_out: bool,
}

/// How a test ended when it ran alone, again and again.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Reruns {
    pub runs: u32,
    pub failures: u32,
}

/// The results of one revision's tests at one later revision.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CrossReleaseRun {
    pub faults: Vec<Breakage>,
    /// In the order of [`ReleaseTests::tests`].
    pub run_results: Vec<CrossReleaseResult>,
}

/// The result of one test at a later revision. A number is an index into that run's list of
/// breakages.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum CrossReleaseResult {
    /// It is flaky, or never compiled.
    Untried,
    Passes,
    Fails(u32),
    Broken(u32),
}

/// Why a test does not compile, or fails, at a later revision.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Breakage {
    /// The compiler's key for the error, the class of the exception, or the outcome.
    pub code: Name,
    pub message: Option<String>,
    /// The change of API behind an error, in names only.
    pub change: Option<String>,
}

impl Reruns {
    pub fn of(runs: &[Run]) -> Self {
        let failures = runs.iter().filter(|run| run.outcome.is_failure()).count();
        Self { runs: runs.len() as u32, failures: failures as u32 }
    }
}

impl TestedClass {
    /// For tests that were not written class by class.
    pub const ALL: &str = "(all)";
}

impl ReleaseTest {
    /// Only these are tried at later revisions.
    pub fn is_steady(&self) -> bool {
        self.reruns.is_some_and(|reruns| reruns.failures == 0)
    }
}

impl ReleaseTests {
    pub fn tests(&self) -> impl Iterator<Item = &ReleaseTest> {
        self.classes.iter().flat_map(|class| &class.tests)
    }

    /// Each class with the results of its tests.
    pub fn split<'c>(
        &'c self,
        cross_run: &'c CrossReleaseRun,
    ) -> impl Iterator<Item = (&'c TestedClass, &'c [CrossReleaseResult])> {
        let mut rest = &cross_run.run_results[..];
        self.classes.iter().map_while(move |class| {
            let own;
            (own, rest) = rest.split_at_checked(class.tests.len())?;
            Some((class, own))
        })
    }

    pub fn fits(&self, cross_run: &CrossReleaseRun) -> bool {
        let is_known = |run_result: &CrossReleaseResult| {
            run_result.fault().is_none_or(|at| at < cross_run.faults.len())
        };
        cross_run.run_results.len() == self.tests().count()
            && cross_run.run_results.iter().all(is_known)
    }

    pub fn remove_source(&mut self) {
        let cross_runs = self.cross_runs.values_mut().chain(self.repairs.values_mut());
        for fault in cross_runs.flat_map(|cross_run| &mut Arc::make_mut(cross_run).faults) {
            fault.message = CompileError::brief(&fault.code, fault.message.as_deref());
        }
    }
}

impl CrossReleaseResult {
    pub fn fault(self) -> Option<usize> {
        match self {
            Self::Fails(index) | Self::Broken(index) => Some(index as usize),
            Self::Untried | Self::Passes => None,
        }
    }

    pub fn is_broken(self) -> bool {
        matches!(self, Self::Broken(_))
    }
}

impl CrossReleaseRun {
    /// With nothing tried yet.
    pub fn of(release_tests: &ReleaseTests) -> Self {
        Self {
            faults: Vec::new(),
            run_results: release_tests.tests().map(|_| CrossReleaseResult::Untried).collect(),
        }
    }

    pub fn fault(&self, run_result: CrossReleaseResult) -> Option<&Breakage> {
        self.faults.get(run_result.fault()?)
    }

    pub fn note_error(&mut self, test: usize, error: &CompileError, change: Option<String>) {
        let fault = Breakage { code: error.code.clone(), message: error.message.clone(), change };
        self.run_results[test] = CrossReleaseResult::Broken(self.index_of(fault));
    }

    pub fn note_run(&mut self, test: usize, run: &Run) {
        if !run.outcome.is_failure() {
            self.run_results[test] = CrossReleaseResult::Passes;
            return;
        }
        // A message is the case, the exception's class, and its own words.
        let thrown = run.message.as_deref().and_then(|message| Some(message.split_once(": ")?.1));
        let class = thrown.and_then(|thrown| thrown.split(':').next());
        let is_name =
            |class: &&str| class.chars().all(|c| c.is_alphanumeric() || "._$".contains(c));
        let code = class.filter(is_name).unwrap_or(run.outcome.name()).into();
        let fault = Breakage { code, message: thrown.map(String::from), change: None };
        self.run_results[test] = CrossReleaseResult::Fails(self.index_of(fault));
    }

    pub fn forget_unused_faults(&mut self) {
        let all = std::mem::take(&mut self.faults);
        for test in 0..self.run_results.len() {
            let Some(fault) = self.run_results[test].fault() else { continue };
            let index = self.index_of(all[fault].clone());
            self.run_results[test] = if self.run_results[test].is_broken() {
                CrossReleaseResult::Broken(index)
            } else {
                CrossReleaseResult::Fails(index)
            };
        }
    }

    fn index_of(&mut self, fault: Breakage) -> u32 {
        let known = self.faults.iter().rposition(|known| *known == fault);
        known.unwrap_or_else(|| {
            self.faults.push(fault);
            self.faults.len() - 1
        }) as u32
    }
}
