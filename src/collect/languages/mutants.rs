//! What trying mutants asks of a language.

use std::collections::BTreeMap;

use anyhow::Result;

use super::front_end::Job;
use crate::study::{MutantSample, Run};

/// A sample of mutants, with what it takes to run each.
pub struct DrawnMutants {
    pub sample: MutantSample,
    /// By the mutant's number.
    pub code: BTreeMap<u32, MutantCode>,
}

/// The compiled unit that takes the original's place.
pub struct MutantCode {
    /// The name by which the running program knows the unit.
    pub name: String,
    pub original: Vec<u8>,
    pub mutated: Vec<u8>,
}

/// A workshop gives each thread a bench on which to run the tests of one suite.
pub trait Workshop: Sync {
    /// How many benches can be used at a time.
    fn benches(&self) -> usize;

    fn bench(&self) -> Result<Box<dyn Bench + '_>>;
}

/// A bench runs one test after another, without traces. No other bench sees what those do.
pub trait Bench {
    fn run(&mut self, job: &Job, mutant: Option<&MutantCode>) -> Result<Run>;

    /// Undoes what the tests have done to the project's files.
    fn restore_files(&mut self) -> Result<()>;

    /// Has the next test run in a new process.
    fn restart(&mut self);
}
