//! Tells a real miss from a flaky test, and from one that depends on the tests before it.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

use super::builder::RevisionBuilder;
use crate::collect::languages::front_end::Runner;
use crate::measure::Edits;
use crate::study::{
    Digest, MissKind, MissRecheck, Name, Outcome, Position, Project, Reruns, Run, RunRef, Suite,
};

/// How often a suspect runs alone at each of the two revisions. A flaky test that fails half the
/// time is then taken for a real miss once in 512 rechecks.
const RUNS: u32 = 5;

/// A run's behaviour is all that a recheck compares of it.
#[derive(PartialEq)]
struct RunBehaviour {
    /// The outcome, and the number of cases that failed.
    ending: (Outcome, u32),
    /// A digest of the path through the code that changed. `None` if the run met none of it.
    path: Option<Digest>,
}

/// The two ways in which a recheck runs the suspects.
#[derive(Clone, Copy)]
enum RecheckMode {
    /// Each runs alone, several times.
    Alone,
    /// Each runs once among all the tests of the suite, and once after them.
    WithOtherTests,
}

/// Finds out why each suspect behaved otherwise in the audit than in its latest run.
///
/// The suspects first run alone, at the baseline and at this revision, which shows the real misses
/// and the flaky tests. If that leaves any undecided, they also run with the other tests, which
/// shows those that depend on the order. Each of these rounds has a fresh build.
pub fn recheck(
    builder: &mut RevisionBuilder<'_>,
    project: &mut Project,
    suite_index: usize,
    position: Position,
    suspects: &[Name],
) -> Result<BTreeMap<Name, MissRecheck>> {
    if suspects.is_empty() {
        return Ok(BTreeMap::new());
    }
    let baseline = project.revisions[position].baseline.context("a recheck needs a baseline")?;
    let mut run_at = |project: &mut Project, position: Position, mode: RecheckMode| {
        builder.forget()?;
        let mut build = builder.build_for_suite(project, suite_index, position)?;
        let suite = &project.suites[suite_index];
        run_suspects(&*build.runner(&suite.name)?, suite, position, suspects, mode)
    };
    let behaviours = |project: &Project, before: &[Run], after: &[Run]| {
        let [old_edits, new_edits] = Edits::between(project, baseline, position);
        [(old_edits, before), (new_edits, after)].map(|(edits, runs)| {
            let behaviour = |run: &Run| RunBehaviour {
                ending: run.ending(),
                path: edits.path(RunRef::of(position, run)),
            };
            runs.iter().map(behaviour).collect::<Vec<_>>()
        })
    };

    let before = run_at(project, baseline, RecheckMode::Alone)?;
    let after = run_at(project, position, RecheckMode::Alone)?;
    let mut miss_kinds: Vec<Option<MissKind>> = Vec::new();
    let mut behaviour_alone = Vec::new();
    for (runs_before, runs_after) in before.iter().zip(&after) {
        let [mut old, new] = behaviours(project, runs_before, runs_after);
        miss_kinds.push(judge_runs_alone(&old, &new));
        behaviour_alone.push(old.swap_remove(0));
    }

    if miss_kinds.contains(&None) {
        let old = run_at(project, baseline, RecheckMode::WithOtherTests)?;
        let new = run_at(project, position, RecheckMode::WithOtherTests)?;
        for (index, miss_kind) in miss_kinds.iter_mut().enumerate() {
            let with_others = behaviours(project, &old[index], &new[index]);
            if with_others.iter().flatten().any(|behaviour| *behaviour != behaviour_alone[index]) {
                miss_kind.get_or_insert(MissKind::OrderDependent);
            }
        }
    }

    let mut rechecks = BTreeMap::new();
    for (index, test) in suspects.iter().enumerate() {
        let recheck = MissRecheck {
            // What the audit saw once, and nothing brings about again, came by chance.
            miss_kind: miss_kinds[index].unwrap_or(MissKind::Flaky),
            before: Reruns::of(&before[index]),
            after: Reruns::of(&after[index]),
        };
        rechecks.insert(test.clone(), recheck);
    }
    Ok(rechecks)
}

/// Returns the runs of each suspect.
fn run_suspects(
    runner: &dyn Runner,
    suite: &Suite,
    position: Position,
    suspects: &[Name],
    mode: RecheckMode,
) -> Result<Vec<Vec<Run>>> {
    let jobs = runner.jobs(&mut suspects.iter());
    ensure!(jobs.len() == suspects.len(), "a test of the study is not in this build");
    if let RecheckMode::Alone = mode {
        return runner.repeat(&jobs, RUNS, true);
    }
    let all_jobs = runner.jobs(&mut suite.tests.at(position).map(|(test, _)| test));
    let mut among_others: BTreeMap<&Name, Run> =
        all_jobs.iter().map(|job| &job.test).zip(runner.run(&all_jobs)?).collect();
    let mut runs_by_suspect = Vec::new();
    for (test, after_others) in suspects.iter().zip(runner.run(&jobs)?) {
        let mut runs = Vec::from_iter(among_others.remove(test));
        runs.push(after_others);
        runs_by_suspect.push(runs);
    }
    Ok(runs_by_suspect)
}

/// Judges a suspect by its runs alone at the baseline and at the revision: first by how they end,
/// and then by their paths. `None` if it behaves alike at both.
fn judge_runs_alone(before: &[RunBehaviour], after: &[RunBehaviour]) -> Option<MissKind> {
    let comparisons: [fn(&RunBehaviour, &RunBehaviour) -> bool; 2] =
        [|a, b| a.ending == b.ending, |a, b| a.path == b.path];
    for is_same in comparisons {
        let is_steady = |runs: &[RunBehaviour]| runs.iter().all(|run| is_same(run, &runs[0]));
        if !is_steady(before) || !is_steady(after) {
            return Some(MissKind::Flaky);
        }
        if !is_same(&before[0], &after[0]) {
            return Some(MissKind::Real);
        }
    }
    // Equal paths through changed code are paths through two versions of it, and so still differ.
    let ran_changed_code = before.iter().chain(after).any(|run| run.path.is_some());
    ran_changed_code.then_some(MissKind::Real)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_miss_is_real_if_each_commit_is_steady_and_they_differ() {
        // Each letter is a run, which fails if it is in upper case. The letter is also the run's
        // path through changed code, and `a` meets none.
        let behaviours = |runs: &str| -> Vec<RunBehaviour> {
            let behaviour = |run: char| RunBehaviour {
                ending: (if run.is_uppercase() { Outcome::Failed } else { Outcome::Passed }, 0),
                path: match run.to_ascii_lowercase() {
                    'a' => None,
                    letter => Some(Digest::of(letter.to_string())),
                },
            };
            runs.chars().map(behaviour).collect()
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
            assert_eq!(
                judge_runs_alone(&behaviours(before), &behaviours(after)),
                expected,
                "{before} {after}"
            );
        }
    }
}
