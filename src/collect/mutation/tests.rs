//! A trial counts only what is the mutant's doing. The bench here plays back scripted outcomes.

use std::collections::BTreeSet;

use anyhow::Result;

use super::trial::SteadyTests;
use crate::collect::languages::front_end::Job;
use crate::collect::languages::mutants::{Bench, MutantCode, Workshop};
use crate::study::{MutantTrial, Name, Outcome, Run};

/// A test's name is its script: the outcomes of its runs with the mutant, of which the last repeats.
/// `p` passes, `f` fails and `t` times out. Without a mutant, a test passes unless its name has an `!`.
#[derive(Default)]
struct Scripted {
    runs: Vec<Name>,
    /// Whether every test fails until the next restart.
    is_spoiled: bool,
}

impl Workshop for Scripted {
    fn benches(&self) -> usize {
        1
    }

    fn bench(&self) -> Result<Box<dyn Bench + '_>> {
        Ok(Box::new(Self::default()))
    }
}

impl Bench for Scripted {
    fn run(&mut self, job: &Job, mutant: Option<&MutantCode>) -> Result<Run> {
        let mut letter = if job.test.contains('!') { 'f' } else { 'p' };
        if mutant.is_some() {
            let earlier = self.runs.iter().filter(|test| **test == job.test).count();
            letter =
                job.test.chars().filter(char::is_ascii_lowercase).take(earlier + 1).last().unwrap();
            self.runs.push(job.test.clone());
        }
        let outcome = match letter {
            _ if self.is_spoiled => Outcome::Failed,
            'p' => Outcome::Passed,
            't' => Outcome::TimedOut,
            _ => Outcome::Failed,
        };
        Ok(Run { outcome, duration_ms: Some(1), cases: None, message: None, trace: None })
    }

    fn restore_files(&mut self) -> Result<()> {
        Ok(())
    }

    fn restart(&mut self) {
        self.is_spoiled = false;
    }
}

fn names(text: &str) -> BTreeSet<Name> {
    text.split_whitespace().map(Name::from).collect()
}

/// Tries a mutant that the tests `reaching` reach, with an audit of the `others` if there are any.
fn trial(mut bench: Scripted, reaching: &str, others: &str) -> MutantTrial {
    let tests = names(&format!("{reaching} {others}"));
    let jobs: Vec<Job> =
        tests.iter().map(|test| Job::new(test, None, |_| Default::default())).collect();
    let mutant = MutantCode { name: String::new(), original: Vec::new(), mutated: Vec::new() };
    let steady = SteadyTests::among(&jobs, &Scripted::default()).unwrap();
    steady.try_mutant(&mut bench, &mutant, &names(reaching), !others.is_empty()).unwrap()
}

#[test]
fn a_test_that_fails_without_a_mutant_kills_none() {
    assert_eq!(trial(Scripted::default(), "f f! p", "").failed, names("f"));
}

#[test]
fn a_timeout_counts_only_if_it_repeats_and_then_spares_the_other_reaching_tests() {
    let found = trial(Scripted::default(), "1tp 2t 3f", "4f");
    assert_eq!([found.timed_out, found.not_run, found.failed], ["2t", "3f", "4f"].map(names));
}

#[test]
fn a_test_that_does_not_reach_the_mutant_kills_it_only_by_failing_each_time() {
    assert_eq!(trial(Scripted::default(), "fp", "1ffp 2f 3p").failed, names("fp 2f"));
}

#[test]
fn what_an_earlier_mutant_left_in_the_process_kills_no_later_one() {
    let spoiled = Scripted { is_spoiled: true, ..Scripted::default() };
    assert_eq!(trial(spoiled, "f p", "").failed, names("f"));
}
