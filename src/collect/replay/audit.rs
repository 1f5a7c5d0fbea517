//! Runs the tests that a commit did not select.

use anyhow::{Context, Result};

use super::Replay;
use crate::measure::{AuditResult, Edits};
use crate::study::{Audit, MissKind, Name, Position, Project, Run, RunRef, Suite};
use crate::text;

/// The first commit selects every test, and so needs none.
pub fn lacks_audit(project: &Project, suite: &Suite, position: Position) -> bool {
    let revision = &project.revisions[position];
    let is_open =
        || !suite.audits.contains_key(&position) || !suspects(project, suite, position).is_empty();
    revision.built && revision.baseline.is_some() && is_open()
}

fn suspects(project: &Project, suite: &Suite, position: Position) -> Vec<Name> {
    let found = AuditResult::of(project, suite, position, &Default::default());
    found.iter().flat_map(AuditResult::suspects).cloned().collect()
}

impl Replay<'_> {
    /// Returns a few words on how it went, if anything was left to do.
    pub(super) fn audit(
        &mut self,
        project: &mut Project,
        suites: &[usize],
        position: Position,
    ) -> Result<Option<String>> {
        let is_due = |index: &usize| lacks_audit(project, &project.suites[*index], position);
        let due: Vec<usize> = suites.iter().copied().filter(is_due).collect();
        let mut ran = 0;
        for &index in &due {
            if !project.suites[index].audits.contains_key(&position) {
                ran += self.run_unselected(project, index, position)?;
            }
        }
        // Only now, as these build other commits in its place.
        let mut miss_kinds = Vec::new();
        for &index in &due {
            let suspects = suspects(project, &project.suites[index], position);
            let rechecks = self.rechecks(project, index, position, &suspects)?;
            for (test, recheck) in &rechecks {
                if recheck.miss_kind == MissKind::Real {
                    self.progress.warn(&format!(
                        "{test} is affected at commit {} and was not selected; see `rtscope report misses`",
                        position.number()
                    ));
                }
                miss_kinds.push(recheck.miss_kind);
            }
            project.suites[index].audits.entry(position).or_default().rechecks.extend(rechecks);
        }
        let counts = MissKind::ALL.iter().filter_map(|miss_kind| {
            let count = miss_kinds.iter().filter(|it| *it == miss_kind).count();
            (count > 0).then(|| format!(", {count} {}", miss_kind.name()))
        });
        let summary =
            format!("audit of {}{}", text::count(ran, "test"), counts.collect::<String>());
        Ok((!due.is_empty()).then_some(summary))
    }

    fn run_unselected(
        &mut self,
        project: &mut Project,
        index: usize,
        position: Position,
    ) -> Result<usize> {
        let revision = &project.revisions[position];
        let baseline = revision.baseline.context("an audit needs a baseline")?;
        self.open_suite(&mut project.suites[index], &revision.id)?;
        let suite = &project.suites[index];
        let runner = self.language.runner(&suite.name)?;
        let (candidates, mut jobs) = (runner.candidates(), Vec::new());
        let mut records = Vec::new();
        for (test, record) in suite.tests.at(position) {
            if record.since < position {
                candidates.get(test).with_context(|| {
                    format!("{test} is in the study at {} and not in this build; use the settings that the study was made with", revision.short_id())
                })?;
                jobs.push(runner.job(test, Some(record)));
                records.push(record);
            }
        }
        let runs = runner.run(&jobs)?;

        let [old, new] = Edits::between(project, baseline, position);
        let mut audit = Audit::default();
        for ((job, record), run) in jobs.iter().zip(records).zip(runs) {
            // In a pool, many runs differ, and the record already shows which ran changed code.
            if run.ending() != record.ending() {
                let trace = run.trace.filter(|_| !project.is_of_variants());
                audit.runs.insert(job.test.clone(), Run { trace, ..run });
            } else if new.path(RunRef::of(position, &run)).is_some() && old.path(record).is_none() {
                audit.runs.insert(job.test.clone(), run);
            }
        }
        project.suites[index].audits.insert(position, audit);
        Ok(jobs.len())
    }
}
