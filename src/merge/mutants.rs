//! Joins the mutants that the parts of a project have tried. Any part may have any of them.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use crate::study::{MutantSample, MutantTrials, Project};

/// The mutants and trials of all parts so far.
#[derive(Default)]
pub struct JoinedMutants {
    samples: BTreeMap<String, MutantSample>,
    /// By the name of the suite, and then by the commit.
    trials: BTreeMap<String, BTreeMap<String, MutantTrials>>,
}

impl JoinedMutants {
    /// Takes the mutants out of a part. Of two trials of one mutant, an audited one or else the
    /// first is kept.
    pub fn take_from(&mut self, part: &mut Project) -> Result<()> {
        for (commit, sample) in std::mem::take(&mut part.mutant_samples) {
            let known = self.samples.entry(commit.clone()).or_insert_with(|| sample.clone());
            ensure!(
                known.is_same_drawing(&sample),
                "its mutants at {commit:.8} were drawn otherwise, with another seed, tool or compiler"
            );
            known.mutants.extend(sample.mutants);
        }
        for suite in &mut part.suites {
            for (commit, tried) in std::mem::take(&mut suite.mutant_trials) {
                let known = self.trials.entry(suite.name.clone()).or_default();
                let known = known.entry(commit).or_default();
                known.left_out.extend(tried.left_out);
                for (number, trial) in tried.trials {
                    if known.trials.get(&number).is_none_or(|it| trial.is_audited && !it.is_audited)
                    {
                        known.trials.insert(number, trial);
                    }
                }
            }
        }
        Ok(())
    }

    pub fn give_to(mut self, whole: &mut Project) {
        whole.mutant_samples = self.samples;
        for suite in &mut whole.suites {
            suite.mutant_trials = self.trials.remove(&suite.name).unwrap_or_default();
        }
    }
}
