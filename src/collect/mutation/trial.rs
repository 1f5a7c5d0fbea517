//! Runs tests with one mutant, and makes sure that each failure is the mutant's doing.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::Result;

use crate::collect::languages::front_end::Job;
use crate::collect::languages::mutants::{Bench, MutantCode, Workshop};
use crate::collect::system::parallel;
use crate::study::{MutantTrial, Name, Outcome};

/// How often a test must pass without a mutant to take part.
const SCREENINGS: usize = 3;
/// How often more a test must fail with a mutant that it was not seen to reach.
const CONFIRMATIONS: usize = 2;

/// A time limit, from how long a test takes without a mutant.
#[derive(Clone, Copy)]
struct Limit {
    times: u32,
    plus: Duration,
}

const FIRST_LIMIT: Limit = Limit { times: 2, plus: Duration::from_millis(1500) };
/// The second run starts in a new process, and decides. So it gets ample time.
const SECOND_LIMIT: Limit = Limit { times: 4, plus: Duration::from_secs(6) };

/// The tests that pass each time without a mutant, each with the longest that it took.
pub struct SteadyTests(BTreeMap<Name, Duration>);

/// How a test ended with a mutant.
#[derive(PartialEq)]
enum Verdict {
    Survived,
    Failed,
    TimedOut,
}

impl SteadyTests {
    /// Runs each job several times, just as it will run with mutants.
    pub fn among(jobs: &[Job], workshop: &dyn Workshop) -> Result<Self> {
        let screen = |bench: &mut Box<dyn Bench + '_>, job: &Job| {
            let mut longest = Duration::ZERO;
            for _ in 0..SCREENINGS {
                let run = bench.run(job, None)?;
                if run.outcome != Outcome::Passed {
                    return Ok(None);
                }
                longest = longest.max(Duration::from_millis(run.duration_ms.unwrap_or(0).into()));
            }
            Ok(Some((job.test.clone(), longest)))
        };
        let screened = parallel::map(jobs, workshop.benches(), || workshop.bench(), screen)?;
        Ok(Self(screened.into_iter().flatten().collect()))
    }

    pub fn contains(&self, test: &Name) -> bool {
        self.0.contains_key(test)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Runs the `reaching` tests with the mutant, and if it `is_audited` all others too.
    ///
    /// Tests share a process, which an earlier mutant may have left in a bad state. So a test that
    /// failed is run again without the mutant. If it still fails, the trial is repeated in a new process.
    pub fn try_mutant(
        &self,
        bench: &mut dyn Bench,
        mutant: &MutantCode,
        reaching: &BTreeSet<Name>,
        is_audited: bool,
    ) -> Result<MutantTrial> {
        let trial = self.run_tests(bench, mutant, reaching, is_audited)?;
        let Some(quickest) = trial.failed.iter().min_by_key(|test| self.0[*test]) else {
            return Ok(trial);
        };
        bench.restore_files()?;
        if bench.run(&self.job(quickest, SECOND_LIMIT), None)?.outcome == Outcome::Passed {
            return Ok(trial);
        }
        bench.restart();
        let trial = self.run_tests(bench, mutant, reaching, is_audited)?;
        // This very mutant may be the one that spoils the process.
        bench.restart();
        Ok(trial)
    }

    fn run_tests(
        &self,
        bench: &mut dyn Bench,
        mutant: &MutantCode,
        reaching: &BTreeSet<Name>,
        is_audited: bool,
    ) -> Result<MutantTrial> {
        let mut trial = MutantTrial { is_audited, ..MutantTrial::default() };
        let mut tests: Vec<&Name> =
            self.0.keys().filter(|test| is_audited || reaching.contains(*test)).collect();
        // The others go first, so that they find nothing that the mutant has damaged.
        tests.sort_by_key(|test| (reaching.contains(*test), self.0[*test]));
        bench.restore_files()?;
        for test in tests {
            // An endless loop would cost the whole time limit for each test that reaches it.
            if reaching.contains(test) && !trial.timed_out.is_empty() {
                trial.not_run.insert(test.clone());
                continue;
            }
            let verdict = self.run_test(bench, test, mutant)?;
            if verdict == Verdict::Survived
                || !reaching.contains(test) && !self.fails_again(bench, test, mutant)?
            {
                continue;
            }
            if verdict == Verdict::TimedOut {
                trial.timed_out.insert(test.clone());
            } else {
                trial.failed.insert(test.clone());
            }
            bench.restore_files()?;
        }
        Ok(trial)
    }

    /// A test that runs out of time gets a second run, since a busy machine can be the cause.
    fn run_test(&self, bench: &mut dyn Bench, test: &Name, mutant: &MutantCode) -> Result<Verdict> {
        let first = bench.run(&self.job(test, FIRST_LIMIT), Some(mutant))?.outcome;
        if first != Outcome::TimedOut {
            return Ok(if first.is_failure() { Verdict::Failed } else { Verdict::Survived });
        }
        let second = bench.run(&self.job(test, SECOND_LIMIT), Some(mutant))?.outcome;
        // It may end at a time limit of its own, or for lack of memory.
        Ok(if second.is_failure() { Verdict::TimedOut } else { Verdict::Survived })
    }

    /// A failure of a test that was not selected is a miss, unless it came by chance.
    fn fails_again(&self, bench: &mut dyn Bench, test: &Name, mutant: &MutantCode) -> Result<bool> {
        for _ in 0..CONFIRMATIONS {
            bench.restart();
            bench.restore_files()?;
            if self.run_test(bench, test, mutant)? == Verdict::Survived {
                return Ok(false);
            }
        }
        bench.restore_files()?;
        Ok(bench.run(&self.job(test, SECOND_LIMIT), None)?.outcome == Outcome::Passed)
    }

    fn job(&self, test: &Name, limit: Limit) -> Job {
        Job::new(test, None, |_| self.0[test] * limit.times + limit.plus)
    }
}
