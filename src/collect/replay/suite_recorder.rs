//! Records one suite at one revision: runs what the technique `file` selects, and lets the other
//! tests keep their earlier runs.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::carrying::carried_runs;
use crate::collect::languages::front_end::{Job, Runner};
use crate::collect::system::progress::Progress;
use crate::select::{self, Change, ChangeKind, Selection};
use crate::study::{
    CompileError, Dependency, DependencyId, DependencyKind, DependencyState, Destination, Name,
    Outcome, Position, Program, Project, Run, RunRef, Suite, Timeline,
};
use crate::text;

/// How many tests a warning names.
const EXAMPLES: usize = 3;

/// A recorder records one suite, revision after revision.
#[derive(Default)]
pub struct SuiteRecorder {
    /// The latest run of each candidate that turned out to hold no test. Only running one can tell,
    /// so like a test it is run again when something that it observed changes.
    not_tests: BTreeMap<Name, Run>,
}

impl SuiteRecorder {
    /// Stores the state at this revision of all that the latest runs observed outside the program.
    pub fn carry_states(&self, suite: &mut Suite, position: Position, runner: &dyn Runner) {
        let keys: HashSet<DependencyId> =
            suite.tests.seen_at(position).iter().map(|it| it.key).collect();
        let seen = keys.into_iter().map(|key| suite.tests.dependency(key));
        let mut carried = observed(self.not_tests.values());
        carried.extend(seen.filter(|it| !it.kind.is_program()).cloned());
        suite.states.retain(position, |dependency| carried.contains(dependency));
        update_states(suite, position, carried, runner);
    }

    /// Runs the candidates that are new or that a change affects, and stores their runs and the
    /// paths by which they reach the changes.
    pub fn record(
        &mut self,
        project: &mut Project,
        suite_index: usize,
        position: Position,
        runner: &dyn Runner,
        progress: &Progress,
    ) -> Result<()> {
        self.carry_states(&mut project.suites[suite_index], position, runner);
        // A variant is only compared with the base, whose runs stay as they are.
        if project.is_of_variants() && position > Position::FIRST {
            return Ok(());
        }

        record_references(&mut project.suites[suite_index], position, runner);

        let suite = &project.suites[suite_index];
        let changes = select::changes(project, suite, position);
        let mut carried = BTreeMap::new();
        if runner.trusts_method() {
            carried = carried_runs(project, suite, position);
        }
        let (candidates, mut jobs) = (runner.candidates(), Vec::new());
        for test in &candidates {
            let not_test = || self.not_tests.get(test).map(|run| RunRef::of(position, run));
            let latest_run = suite.tests.get(position, test).or_else(not_test);
            if !carried.contains_key(test) && select::is_affected(latest_run, &changes) {
                jobs.push(runner.job(test, latest_run));
            }
        }

        let (mut runs, call_paths) = if let Some(baseline) = project.revisions[position].baseline {
            let mut destinations = destinations(project.program(position), &changes);
            for change in &changes {
                destinations.extend(changed_parts(
                    &suite.states,
                    &change.subject,
                    baseline,
                    position,
                ));
            }
            runner.run_with_call_paths(&jobs, &destinations)?
        } else {
            (runner.run(&jobs)?, None)
        };
        let suite = &mut project.suites[suite_index];
        if !runs.is_empty() && runs.iter().all(|run| run.trace.is_none()) {
            let problem = runs[0].message.as_deref().unwrap_or_default();
            // With no earlier success to compare with, the fault is likely in the settings.
            ensure!(
                suite.tests.names().next().is_some(),
                "no test of {} could be run: {problem}",
                suite.name
            );
            progress.warn(problem);
        }
        runs.iter_mut().for_each(complete_if_timed_out);
        update_states(suite, position, observed(runs.iter()), runner);
        for (Job { test, .. }, run) in jobs.into_iter().zip(runs) {
            if run.cases.is_some_and(|cases| cases.total == 0) {
                self.not_tests.insert(test, run);
            } else {
                self.not_tests.remove(&test);
                suite.tests.set(position, &test, Some(&run));
            }
        }
        for (test, run) in carried.iter().filter(|(test, _)| candidates.contains(*test)) {
            suite.tests.set(position, test, Some(run));
        }
        self.not_tests.retain(|test, _| candidates.contains(test));
        suite.tests.retain(position, |test| {
            candidates.contains(test) && !self.not_tests.contains_key(test)
        });
        if let Some(mut call_paths) = call_paths {
            call_paths.retain(|test, paths| {
                !paths.is_empty() && suite.tests.get(position, test).is_some()
            });
            suite.call_paths.insert(position, call_paths);
        }
        Ok(())
    }
}

/// A suite that was begun without references goes on without them, as they would cover only a part
/// of its history.
fn record_references(suite: &mut Suite, position: Position, runner: &dyn Runner) {
    let is_begun_without = suite.references.is_none() && suite.tests.names().len() > 0;
    if !is_begun_without && let Some(found) = runner.references() {
        suite.references.get_or_insert_default().update(position, found);
    }
}

/// A test that was stopped at its time limit has not shown all that it uses, so any change selects it.
fn complete_if_timed_out(run: &mut Run) {
    if run.outcome == Outcome::TimedOut
        && let Some(trace) = &mut run.trace
    {
        *trace = Arc::new(trace.with_untracked(Dependency::TIME_LIMIT));
    }
}

/// The changes to which a call can lead: the changed members that have code in the new program, and
/// the changed things outside it.
fn destinations(program: Program<'_>, changes: &[Change]) -> BTreeSet<Destination> {
    let mut destinations = BTreeSet::new();
    for change in changes {
        if !change.subject.kind.is_program() {
            destinations.insert(Destination::Outside(change.subject.clone()));
        } else if let Some(member) = &change.member
            && change.kind != ChangeKind::Removed
            && let Some(unit) = program.unit(&member.unit)
            && unit.members.iter().any(|it| member.names(it) && it.body().is_some())
        {
            destinations.insert(Destination::Member {
                unit: member.unit.clone(),
                name: member.name.clone(),
                signature: member.signature.clone(),
            });
        }
    }
    destinations
}

/// The parts of a setting that differ, such as one property among the test options. Each is named as
/// a setting of its own.
fn changed_parts(
    states: &Timeline<Dependency, DependencyState>,
    setting: &Dependency,
    baseline: Position,
    position: Position,
) -> Vec<Destination> {
    if setting.kind != DependencyKind::Setting {
        return Vec::new();
    }
    let [old, new] = [baseline, position].map(|at| states.get(at, setting)?.parts());
    let (Some(old), Some(new)) = (old, new) else { return Vec::new() };
    let [old, new] = [old, new].map(BTreeSet::from_iter);
    let named = |name: &str| Dependency { name: name.into(), ..setting.clone() };
    old.symmetric_difference(&new).map(|part| Destination::Outside(named(&part.name))).collect()
}

/// What these runs observed outside the program.
fn observed<'r>(runs: impl Iterator<Item = &'r Run>) -> BTreeSet<Dependency> {
    let observations = runs.flat_map(|run| &run.trace).flat_map(|trace| trace.observations());
    let outside = observations.map(|seen| &seen.dependency).filter(|seen| !seen.kind.is_program());
    outside.collect::<HashSet<_>>().into_iter().cloned().collect()
}

fn update_states(
    suite: &mut Suite,
    at: Position,
    observed: BTreeSet<Dependency>,
    runner: &dyn Runner,
) {
    for dependency in observed {
        let state = runner.state(&dependency);
        suite.states.update(at, dependency, Some(state));
    }
}

/// A test keeps the error that broke it for as long as it stays broken.
pub fn store_errors(suite: &mut Suite, position: Position, errors: BTreeMap<Name, CompileError>) {
    suite.errors.retain(position, |test| errors.contains_key(test));
    for (test, error) in errors {
        if suite.errors.get(position, &test).is_none() {
            suite.errors.set(position, test, Some(error));
        }
    }
}

/// Warns of the tests of an external suite that are broken or fail at the very revision that they
/// were written for.
pub fn warn_of_faults_where_written(suite: &Suite, position: Position, progress: &Progress) {
    let warn = |tests: Vec<&Name>, fault: &str, table: &str| {
        if tests.is_empty() {
            return;
        }
        let examples: Vec<&str> = tests.iter().take(EXAMPLES).map(|test| &***test).collect();
        progress.warn(&format!(
            "{name}: {} {fault} at the commit that the suite was written for, such as {}; see \
             `rtscope report {table} --suite {name} --commit {}`",
            text::count(tests.len(), "test"),
            examples.join(", "),
            position.number(),
            name = suite.name,
        ));
    };
    let broken = suite.errors.at(position);
    warn(broken.map(|(test, _)| test).collect(), "cannot be compiled", "broken");
    let failing = suite.tests.at(position).filter(|(_, run)| run.outcome.is_failure());
    warn(failing.map(|(test, _)| test).collect(), "did not pass", "tests");
}

/// A few words on the suite, for the line that reports the revision. A variant runs no tests, so
/// for it they say how many each technique selects.
pub fn summary(
    project: &Project,
    suite: &Suite,
    position: Position,
    is_only_suite: bool,
) -> String {
    let is_variant = project.is_of_variants() && position > Position::FIRST;
    if is_variant && let Some(selection) = Selection::of(project, suite, position, &[].into()) {
        let counts = selection.techniques.iter().map(|technique| {
            format!("{} {}", technique.name(), selection.selected(*technique).count())
        });
        return counts.collect::<Vec<_>>().join(", ");
    }
    let runs: Vec<RunRef<'_>> = suite.tests.runs_at(position).map(|(_, run)| run).collect();
    let (ran, available) = (runs.len(), suite.tests.at(position).count());
    if !is_only_suite {
        return format!("{} {ran}/{available}", suite.name);
    }
    match runs.iter().filter(|run| run.outcome.is_failure()).count() {
        0 => format!("ran {ran} of {}", text::count(available, "test")),
        failing => format!("ran {ran} of {}, {failing} failing", text::count(available, "test")),
    }
}
