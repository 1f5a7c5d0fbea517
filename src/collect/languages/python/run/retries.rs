//! Makes sure that a test fails only if it would under a plain pytest.
//!
//! It may have failed because it noticed the recorder, or because it needs what the tests before it
//! leave behind. So a new failure is tried without the recorder, and then among the other tests.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use anyhow::Result;

use super::{Pytest, Round, call_paths};
use crate::collect::languages::front_end::Job;
use crate::study::{CallPaths, Name, Outcome, Run};
use crate::text;

/// The recorder has the same name for all that it could not follow.
const UNFOLLOWED: &str = "code that could not be traced";

/// The message with which each test has failed, if it then failed in its retries too.
pub type KnownFailures = Mutex<HashMap<Name, Option<String>>>;

impl Pytest<'_> {
    /// Replaces the run of each test that does not fail in a retry.
    pub(super) fn retry_failures(
        &self,
        jobs: &[Job],
        runs: &mut [Run],
        paths: &mut CallPaths,
        round: Round<'_>,
    ) -> Result<()> {
        let mut known = self.known_failures.lock().expect("no thread panics with it");
        // The tests that hang or end their process would take a plain run down with them.
        let (mut failed, mut dangerous) = (Vec::new(), Vec::new());
        for (job, run) in jobs.iter().zip(runs) {
            match run.outcome {
                Outcome::Passed | Outcome::Skipped => {
                    known.remove(&job.test);
                }
                Outcome::Failed if known.get(&job.test) == Some(&run.message) => {}
                Outcome::Failed => failed.push((job, run)),
                _ => dangerous.push(&job.test),
            }
        }
        if failed.is_empty() {
            return Ok(());
        }
        let tests = text::count(failed.len(), "failing test");
        self.checkout.progress.doing(&format!("trying {tests} again"));
        self.retry_unrecorded(&mut failed, round)?;
        if failed.is_empty() {
            return Ok(());
        }

        let jobs: Vec<&Job> = failed.iter().map(|(job, _)| *job).collect();
        let (journals, _) = self.run_together(&jobs, &dangerous, round)?;
        let mut new_paths = call_paths::of_all(&journals, round.destinations);
        for (Job { test, .. }, run) in failed {
            match journals.run(test) {
                Some(together) if !together.outcome.is_failure() || run.trace.is_none() => {
                    *run = together;
                    paths.extend(new_paths.remove_entry(test));
                }
                _ => {
                    known.insert(test.clone(), run.message.clone());
                }
            }
        }
        // That run took in tests which may be still to run.
        self.built.restore(self.environment)
    }

    /// Takes the tests off the list that do not fail without the recorder. What those use is known only
    /// up to their failure, so any change selects them.
    fn retry_unrecorded(&self, failed: &mut Vec<(&Job, &mut Run)>, round: Round<'_>) -> Result<()> {
        let jobs: Vec<&Job> =
            failed.iter().filter(|it| it.1.trace.is_some()).map(|it| it.0).collect();
        self.built.restore(self.environment)?;
        let (runs, _) = self.run_alone(&jobs, Round { wants_traces: false, ..round })?;
        let mut retries: HashMap<&Name, Run> = jobs.iter().map(|job| &job.test).zip(runs).collect();
        failed.retain_mut(|(job, run)| {
            let Some(retry) = retries.remove(&job.test).filter(|it| !it.outcome.is_failure())
            else {
                return true;
            };
            let trace = run.trace.as_ref().map(|it| Arc::new(it.with_untracked(UNFOLLOWED)));
            **run = Run { trace, ..retry };
            false
        });
        Ok(())
    }
}
