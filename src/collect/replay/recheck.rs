//! Tells a real miss from a flaky test, and from one that depends on the tests before it.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

use super::Replay;
use crate::measure::Edits;
use crate::study::{
    Digest, MissKind, MissRecheck, Name, Outcome, Position, Project, Reruns, Run, RunRef,
};

/// At each commit. A test that fails on the toss of a coin then passes for real once in 512 times.
const RUNS: u32 = 5;

/// How a run ended, and its path through the code that changed.
type Conduct = ((Outcome, u32), Option<Digest>);

impl Replay<'_> {
    pub(super) fn rechecks(
        &mut self,
        project: &mut Project,
        index: usize,
        position: Position,
        suspects: &[Name],
    ) -> Result<BTreeMap<Name, MissRecheck>> {
        if suspects.is_empty() {
            return Ok(BTreeMap::new());
        }
        let baseline = project.revisions[position].baseline.context("it has no baseline")?;
        let before = self.run_suspects(project, (index, baseline), suspects, false)?;
        let after = self.run_suspects(project, (index, position), suspects, false)?;
        let conducts = |project: &Project, before: &[Run], after: &[Run]| {
            let [old, new] = Edits::between(project, baseline, position);
            [(old, before), (new, after)].map(|(edits, runs)| {
                runs.iter()
                    .map(|run| (run.ending(), edits.path(RunRef::of(position, run))))
                    .collect::<Vec<Conduct>>()
            })
        };
        let alone: Vec<[Vec<Conduct>; 2]> =
            before.iter().zip(&after).map(|(old, new)| conducts(project, old, new)).collect();
        let mut miss_kinds: Vec<Option<MissKind>> =
            alone.iter().map(|[old, new]| rule(old, new)).collect();

        if miss_kinds.contains(&None) {
            let old = self.run_suspects(project, (index, baseline), suspects, true)?;
            let new = self.run_suspects(project, (index, position), suspects, true)?;
            for (nth, miss_kind) in miss_kinds.iter_mut().enumerate() {
                let together = conducts(project, &old[nth], &new[nth]);
                if together.iter().flatten().any(|conduct| *conduct != alone[nth][0][0]) {
                    miss_kind.get_or_insert(MissKind::OrderDependent);
                }
            }
        }
        let rechecks = miss_kinds.into_iter().enumerate().map(|(nth, miss_kind)| MissRecheck {
            // What was seen once, and can be brought about in no way, came by chance.
            miss_kind: miss_kind.unwrap_or(MissKind::Flaky),
            before: Reruns::of(&before[nth]),
            after: Reruns::of(&after[nth]),
        });
        Ok(suspects.iter().cloned().zip(rechecks).collect())
    }

    /// In a fresh build: each several times alone, or once among the others and once after them.
    fn run_suspects(
        &mut self,
        project: &mut Project,
        (index, position): (usize, Position),
        suspects: &[Name],
        in_company: bool,
    ) -> Result<Vec<Vec<Run>>> {
        self.build_for(project, index, position)?;
        let suite = &project.suites[index];
        let runner = self.language.runner(&suite.name)?;
        let jobs = runner.jobs(&mut suspects.iter());
        ensure!(jobs.len() == suspects.len(), "a test of the study is not in this build");
        if !in_company {
            return runner.repeat(&jobs, RUNS, true);
        }
        let all = runner.jobs(&mut suite.tests.at(position).map(|(test, _)| test));
        let among = runner.run(&all)?;
        let mut among: BTreeMap<&Name, Run> = all.iter().map(|job| &job.test).zip(among).collect();
        let last = runner.run(&jobs)?;
        let both = suspects.iter().zip(last);
        Ok(both
            .map(|(test, last)| among.remove(test).into_iter().chain([last]).collect())
            .collect())
    }
}

/// `None` where the test, alone, behaves alike at both commits.
fn rule(before: &[Conduct], after: &[Conduct]) -> Option<MissKind> {
    let by = |is_same: fn(&Conduct, &Conduct) -> bool| {
        let is_steady = |all: &[Conduct]| all.iter().all(|each| is_same(each, &all[0]));
        match is_steady(before) && is_steady(after) {
            true => (!is_same(&before[0], &after[0])).then_some(MissKind::Real),
            false => Some(MissKind::Flaky),
        }
    };
    // Paths through changed code are those of two versions, and so alike only where there is none.
    let ran_changed_code =
        || before.iter().chain(after).any(|it| it.1.is_some()).then_some(MissKind::Real);
    by(|a, b| a.0 == b.0).or_else(|| by(|a, b| a.1 == b.1)).or_else(ran_changed_code)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_miss_is_real_if_each_commit_is_steady_and_they_differ() {
        // An upper-case letter fails; the letter is the path, of which `a` meets no change.
        let conducts = |runs: &str| -> Vec<Conduct> {
            let one = |run: char| {
                let outcome = if run.is_uppercase() { Outcome::Failed } else { Outcome::Passed };
                (
                    (outcome, 0),
                    (!run.eq_ignore_ascii_case(&'a'))
                        .then(|| Digest::of(run.to_lowercase().to_string())),
                )
            };
            runs.chars().map(one).collect()
        };
        for (before, after, expected) in [
            ("aaa", "AAA", Some(MissKind::Real)),
            ("aba", "ABB", Some(MissKind::Real)),
            ("aaa", "bbb", Some(MissKind::Real)),
            ("bbb", "bbb", Some(MissKind::Real)),
            ("aaa", "AaA", Some(MissKind::Flaky)),
            ("aAa", "AAA", Some(MissKind::Flaky)),
            ("aaa", "aba", Some(MissKind::Flaky)),
            ("AAA", "AAA", None),
        ] {
            assert_eq!(rule(&conducts(before), &conducts(after)), expected, "{before} {after}");
        }
    }
}
