//! An audit runs the tests that a revision did not select, to see whether any was missed.

use anyhow::{Context, Result, ensure};

use super::builder::{RevisionBuilder, open_suite};
use super::recheck::recheck;
use crate::collect::languages::front_end::Build;
use crate::collect::request::Request;
use crate::measure::{AuditResult, Edits};
use crate::study::{
    Audit, DependencyKind, MissKind, Name, Named, Position, Project, RunRef, Suite,
};
use crate::text;

/// Whether the suite's audit at this revision is missing or has suspects left to recheck. A
/// revision without a baseline selects every test, and so needs no audit.
pub fn lacks_audit(project: &Project, suite: &Suite, position: Position) -> bool {
    let revision = &project.revisions[position];
    if !revision.built || revision.baseline.is_none() {
        return false;
    }
    !suite.audits.contains_key(&position) || !suspects(project, suite, position).is_empty()
}

/// The indexes of the suites whose audit at this revision is not finished.
pub fn due(request: &Request, project: &Project, position: Position) -> Vec<usize> {
    let mut suites = request.wanted_suites(project);
    suites.retain(|index| lacks_audit(project, &project.suites[*index], position));
    suites
}

/// The tests that look as if they were missed, and that have not been rechecked.
fn suspects(project: &Project, suite: &Suite, position: Position) -> Vec<Name> {
    let result = AuditResult::of(project, suite, position, &Default::default());
    result.iter().flat_map(AuditResult::suspects).cloned().collect()
}

/// The first half of an audit, for those of the suites that lack it. Returns how many tests ran.
pub fn run_unselected(
    build: &mut dyn Build,
    project: &mut Project,
    suite_indexes: &[usize],
    position: Position,
) -> Result<usize> {
    let mut tests_run = 0;
    for &index in suite_indexes {
        if !project.suites[index].audits.contains_key(&position) {
            tests_run += run_unselected_of_suite(build, project, index, position)?;
        }
    }
    Ok(tests_run)
}

/// Runs each test whose latest run is from an earlier revision. The audit keeps only the runs that
/// end otherwise than that one, or that reach changed code which that one did not reach.
fn run_unselected_of_suite(
    build: &mut dyn Build,
    project: &mut Project,
    suite_index: usize,
    position: Position,
) -> Result<usize> {
    let revision = &project.revisions[position];
    let baseline = revision.baseline.context("an audit needs a baseline")?;
    open_suite(build, &mut project.suites[suite_index], &revision.id)?;
    let suite = &project.suites[suite_index];
    let runner = build.runner(&suite.name)?;
    let candidates = runner.candidates();
    let (mut jobs, mut earlier_runs, mut possible_writers) = (Vec::new(), Vec::new(), Vec::new());
    for (test, latest_run) in suite.tests.at(position) {
        if !latest_run.was_made_at(position) {
            ensure!(
                candidates.contains(test),
                "{test} is in the study at {} and not in this build; use the settings that the \
                 study was made with",
                revision.short_id()
            );
            jobs.push(runner.job(test, Some(latest_run)));
            earlier_runs.push(suite.tests.get(baseline, test).unwrap_or(latest_run));
        } else if may_write_files(latest_run) && candidates.contains(test) {
            possible_writers.push(runner.job(test, Some(latest_run)));
        }
    }
    // The checkout is new, so it lacks what the selected tests leave behind for the others.
    if !jobs.is_empty() && !possible_writers.is_empty() {
        runner.run(&possible_writers)?;
    }
    let runs = runner.run(&jobs)?;

    let [old_edits, new_edits] = Edits::between(project, baseline, position);
    let mut audit = Audit::default();
    for ((job, earlier_run), mut run) in jobs.iter().zip(earlier_runs).zip(runs) {
        if run.ending() != earlier_run.ending() {
            // Many runs of a variant differ, and the base's trace shows which ran changed code.
            if project.is_of_variants() {
                run.trace = None;
            }
            audit.runs.insert(job.test.clone(), run);
        } else if new_edits.path(RunRef::of(position, &run)).is_some()
            && old_edits.path(earlier_run).is_none()
        {
            audit.runs.insert(job.test.clone(), run);
        }
    }
    project.suites[suite_index].audits.insert(position, audit);
    Ok(jobs.len())
}

fn may_write_files(run: RunRef<'_>) -> bool {
    use DependencyKind::{File, Presence, Untracked};
    run.trace().is_some_and(|trace| {
        trace
            .observations()
            .iter()
            .any(|it| matches!(it.dependency.kind, File | Presence | Untracked))
    })
}

/// The second half of an audit. Returns what each suspect turned out to be.
pub fn recheck_suspects(
    builder: &mut RevisionBuilder<'_>,
    project: &mut Project,
    suite_indexes: &[usize],
    position: Position,
) -> Result<Vec<MissKind>> {
    let mut miss_kinds = Vec::new();
    for &index in suite_indexes {
        let suspects = suspects(project, &project.suites[index], position);
        let rechecks = recheck(builder, project, index, position, &suspects)?;
        for (test, recheck) in &rechecks {
            if recheck.miss_kind == MissKind::Real {
                builder.progress.warn(&format!(
                    "{test} is affected at commit {} and was not selected; see `rtscope report misses`",
                    position.number()
                ));
            }
            miss_kinds.push(recheck.miss_kind);
        }
        project.suites[index].audits.entry(position).or_default().rechecks.extend(rechecks);
    }
    Ok(miss_kinds)
}

/// A few words on an audit, for the line that reports the revision.
pub fn summary(tests_run: usize, misses: &[MissKind]) -> String {
    let mut summary = format!("audit of {}", text::count(tests_run, "test"));
    for kind in MissKind::ALL {
        let count = misses.iter().filter(|miss| *miss == kind).count();
        if count > 0 {
            summary += &format!(", {count} {}", kind.name());
        }
    }
    summary
}
