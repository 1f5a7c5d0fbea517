//! The tests that were generated for one revision, and what became of them at later ones.
//!
//! The serialisable types are stored as they are declared. Changing one needs a new format version.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::study::{CompileError, Name, Position, Run};

/// The tests that were generated for one revision, class by class, and their results at later ones.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Cohort {
    pub classes: Vec<TestedClass>,
    /// By later revision.
    pub trials: BTreeMap<Position, Arc<Trial>>,
    /// The same, with each broken test as `rtscope repair` rewrote it.
    pub repairs: BTreeMap<Position, Arc<Trial>>,
}

/// A public class, whether or not the generator found a test for it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TestedClass {
    pub name: Name,
    /// Regression tests, of which `tests` may be a sample.
    pub generated: u32,
    /// `None` where the generator writes no such tests.
    pub error_revealing: Option<u32>,
    pub tests: Vec<CohortTest>,
}

/// One generated test, and how it behaved at the revision that it was written for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CohortTest {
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
pub struct Trial {
    pub faults: Vec<Fault>,
    /// In the order of [`Cohort::tests`].
    pub fates: Vec<Fate>,
}

/// The result of one test at a later revision. A number is an index into that run's list of
/// breakages.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Fate {
    /// It is flaky, or never compiled.
    Untried,
    Passes,
    Fails(u32),
    Broken(u32),
}

/// Why a test does not compile, or fails, at a later revision.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fault {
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

impl CohortTest {
    /// Only these are tried at later revisions.
    pub fn is_steady(&self) -> bool {
        self.reruns.is_some_and(|reruns| reruns.failures == 0)
    }
}

impl Cohort {
    pub fn tests(&self) -> impl Iterator<Item = &CohortTest> {
        self.classes.iter().flat_map(|class| &class.tests)
    }

    /// Each class with the fates of its tests.
    pub fn split<'c>(
        &'c self,
        trial: &'c Trial,
    ) -> impl Iterator<Item = (&'c TestedClass, &'c [Fate])> {
        let mut rest = &trial.fates[..];
        self.classes.iter().map_while(move |class| {
            let own;
            (own, rest) = rest.split_at_checked(class.tests.len())?;
            Some((class, own))
        })
    }

    pub fn fits(&self, trial: &Trial) -> bool {
        let is_known = |fate: &Fate| fate.fault().is_none_or(|at| at < trial.faults.len());
        trial.fates.len() == self.tests().count() && trial.fates.iter().all(is_known)
    }

    pub fn remove_source(&mut self) {
        let trials = self.trials.values_mut().chain(self.repairs.values_mut());
        for fault in trials.flat_map(|trial| &mut Arc::make_mut(trial).faults) {
            fault.message = CompileError::brief(&fault.code, fault.message.as_deref());
        }
    }
}

impl Fate {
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

impl Trial {
    /// With nothing tried yet.
    pub fn of(cohort: &Cohort) -> Self {
        Self { faults: Vec::new(), fates: cohort.tests().map(|_| Fate::Untried).collect() }
    }

    pub fn fault(&self, fate: Fate) -> Option<&Fault> {
        self.faults.get(fate.fault()?)
    }

    pub fn note_error(&mut self, test: usize, error: &CompileError, change: Option<String>) {
        let fault = Fault { code: error.code.clone(), message: error.message.clone(), change };
        self.fates[test] = Fate::Broken(self.index_of(fault));
    }

    pub fn note_run(&mut self, test: usize, run: &Run) {
        if !run.outcome.is_failure() {
            self.fates[test] = Fate::Passes;
            return;
        }
        // A message is the case, the exception's class, and its own words.
        let thrown = run.message.as_deref().and_then(|message| Some(message.split_once(": ")?.1));
        let class = thrown.and_then(|thrown| thrown.split(':').next());
        let is_name =
            |class: &&str| class.chars().all(|c| c.is_alphanumeric() || "._$".contains(c));
        let code = class.filter(is_name).unwrap_or(run.outcome.name()).into();
        let fault = Fault { code, message: thrown.map(String::from), change: None };
        self.fates[test] = Fate::Fails(self.index_of(fault));
    }

    pub fn forget_unused_faults(&mut self) {
        let all = std::mem::take(&mut self.faults);
        for test in 0..self.fates.len() {
            let Some(fault) = self.fates[test].fault() else { continue };
            let index = self.index_of(all[fault].clone());
            self.fates[test] =
                if self.fates[test].is_broken() { Fate::Broken(index) } else { Fate::Fails(index) };
        }
    }

    fn index_of(&mut self, fault: Fault) -> u32 {
        let known = self.faults.iter().rposition(|known| *known == fault);
        known.unwrap_or_else(|| {
            self.faults.push(fault);
            self.faults.len() - 1
        }) as u32
    }
}
