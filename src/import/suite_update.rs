//! Adds what an import says of one suite to a project, without losing what the suite has measured.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};

use super::{
    ImportSource, ImportedRevision, Notes, OTHER_PROJECT, Request, checksums, revision, unknown_run,
};
use crate::select::Selection;
use crate::study::{
    ImportedSelection, Name, Outcome, Position, Project, Reruns, Revision, Run, Suite, Technique,
};
use crate::text;

const NAMED_TESTS: usize = 3;

/// What an import says of a suite at each of some positions, in their order.
type Steps = Vec<(Position, ImportedRevision)>;

/// An import on its way into a suite, with what the user must be told afterwards.
struct SuiteUpdate<'a> {
    request: &'a Request,
    suite: &'a mut Suite,
    remarks: Remarks,
}

/// The tests and commits with which an import did something that the user may not expect.
#[derive(Default)]
struct Remarks {
    deleted: BTreeSet<Name>,
    added_without_dependencies: BTreeSet<Name>,
    left_out: BTreeSet<Name>,
    /// Tests for which the import has another outcome or duration than the suite.
    contradicted: BTreeSet<Name>,
    commits_known_already: usize,
    /// How often a technique selected a test that the suite has, and one that it lacks.
    known_selected: usize,
    unknown_selected: usize,
}

pub fn add_suite(
    request: &Request,
    project: &mut Project,
    new: Suite,
    mut steps: Steps,
    notes: &mut Notes,
) -> Result<()> {
    let index = match project.suites.iter().position(|suite| suite.name == new.name) {
        Some(index) => index,
        None if !project.is_imported() && new.granularity.is_some() => bail!(
            "it was collected, and takes no dependencies from elsewhere; give --technique NAME for one of its suites, {OTHER_PROJECT}"
        ),
        None => {
            project.suites.push(new.clone());
            project.suites.len() - 1
        }
    };
    let suite = &mut project.suites[index];
    let mut update = SuiteUpdate { request, suite, remarks: Remarks::default() };
    let covers_suite = steps.len() >= update.suite.recorded
        && steps.iter().map(|(position, _)| position.index()).eq(0..steps.len());
    if update.suite.granularity.is_none() && new.granularity.is_some() && covers_suite {
        update.start_anew_with_dependencies(&new, &mut steps)?;
    }
    let continues_suite = continues(update.suite, &new);
    if !continues_suite && let Some(&technique) = new.derived().first() {
        update.ensure_not_derived(technique)?;
        reduce_to_selections(new, technique, &mut steps);
    }

    let brings_selections = steps.iter().any(|(_, step)| !step.selections.is_empty());
    let mut previous = None;
    for (position, step) in steps {
        let revision = &project.revisions[position];
        if position >= update.suite.end() {
            update.append(&project.revisions, position, &step, continues_suite)?;
        } else if revision.built {
            update.check_dependencies(revision, position, &step, continues_suite)?;
            update.add_runs(position, &step);
        }
        // A comparison with any other revision than the baseline answers another question.
        if revision.built && (!step.is_compared_with_previous || previous == revision.baseline) {
            update.add_selections(revision, position, step.selections)?;
        }
        previous = Some(position);
    }
    update.finish(brings_selections, notes)
}

/// Whether the import is of the same sort as the suite, and so may add revisions to it.
fn continues(suite: &Suite, new: &Suite) -> bool {
    suite.origin == new.origin && suite.limited_to == new.limited_to
        || suite.imported_from().is_some()
            && suite.granularity.is_none()
            && new.granularity.is_none()
}

/// A suite that has dependencies takes no others. So this records the import in a suite apart, and
/// keeps only what that selects.
fn reduce_to_selections(suite: Suite, technique: Technique, steps: &mut Steps) {
    let mut apart = Project { suites: vec![suite], ..Project::default() };
    for (position, (_, step)) in Position::range(0..steps.len()).zip(steps) {
        apart.revisions.push(Revision { baseline: position.previous(), ..revision("") });
        checksums::record(&mut apart.suites[0], step);
        if let Some(selection) = Selection::of(&apart, &apart.suites[0], position, &[].into()) {
            let tests = selection.selected(technique).map(|it| it.test.clone()).collect();
            step.selections.insert(technique, ImportedSelection { tests, tool_ms: None });
        }
        step.is_compared_with_previous = true;
        for test in step.tests.values_mut() {
            test.uses = None;
        }
    }
}

/// Whether both know a value, and not the same.
fn disagree<T: PartialEq>(old: Option<T>, new: Option<T>) -> bool {
    old.is_some() && new.is_some() && old != new
}

fn contradicts(old: &Run, new: &Run) -> bool {
    disagree(old.outcome.known_name(), new.outcome.known_name())
        || disagree(old.duration_ms, new.duration_ms)
        || disagree(old.cases, new.cases)
}

/// The new run, with what it does not tell taken from the old one.
fn combined(old: &Run, new: &Run) -> Run {
    let mut run = Run { trace: old.trace.clone(), ..new.clone() };
    run.duration_ms = new.duration_ms.or(old.duration_ms);
    if new.outcome == Outcome::Unknown {
        run.outcome = old.outcome;
    }
    if !disagree(old.outcome.known_name(), new.outcome.known_name()) {
        run.cases = new.cases.or(old.cases);
        run.message = old.message.clone().or(run.message);
    }
    run
}

fn retries_of<'r>(
    retries: &'r BTreeMap<(Name, Name), Reruns>,
    test: &Name,
) -> Vec<(&'r (Name, Name), &'r Reruns)> {
    let from_first_case = retries.range((test.clone(), Name::default())..);
    from_first_case.take_while(|((owner, _), _)| owner == test).collect()
}

impl SuiteUpdate<'_> {
    fn ensure_not_derived(&self, technique: Technique) -> Result<()> {
        if self.suite.derives(technique) {
            return Err(self.technique_is_taken(technique));
        }
        Ok(())
    }

    fn technique_is_taken(&self, technique: Technique) -> anyhow::Error {
        anyhow::anyhow!(
            "its suite {} has {} already; name this one with --technique, or give another --suite, {OTHER_PROJECT}",
            self.suite.name,
            technique.name()
        )
    }

    /// A suite that has only runs and selections is recorded again, with the import's dependencies.
    /// Its tests and runs move into the steps for that.
    fn start_anew_with_dependencies(&mut self, new: &Suite, steps: &mut Steps) -> Result<()> {
        for technique in new.derived() {
            if self.suite.reported.contains_key(&technique) {
                return Err(self.technique_is_taken(technique));
            }
        }
        let old = std::mem::replace(self.suite, new.clone());
        for (position, step) in steps.iter_mut().take(old.recorded) {
            for (test, record) in old.tests.at(*position) {
                let imported = step.tests.entry(test.clone()).or_default();
                if record.since != *position {
                    continue;
                }
                let mut run = record.run();
                if let Some(new_run) = &imported.run {
                    if contradicts(&run, new_run) && !self.request.replaces {
                        self.remarks.contradicted.insert(test.clone());
                    } else {
                        run = combined(&run, new_run);
                    }
                }
                imported.run = Some(run.into());
            }
        }
        let mut description = old.description();
        description.append(&mut self.suite.description());
        self.suite.describe(description);
        self.suite.reported = old.reported;
        self.suite.retries = old.retries;
        Ok(())
    }

    /// Records the revision after the suite's last.
    fn append(
        &mut self,
        revisions: &[Revision],
        position: Position,
        step: &ImportedRevision,
        continues_suite: bool,
    ) -> Result<()> {
        let name = &self.suite.name;
        ensure!(
            continues_suite,
            "its suite {name} comes from elsewhere, and has no commit {:?}; name one of its commits by the folder or with --commit, or another --suite, {OTHER_PROJECT}",
            revisions[position].short_id()
        );
        ensure!(
            position == self.suite.end(),
            "its suite {name} would lack the commit {}; give that too, {OTHER_PROJECT}",
            revisions[self.suite.recorded].short_id()
        );
        if !revisions[position].built {
            checksums::record(self.suite, &ImportedRevision::default());
            return Ok(());
        }
        self.remarks.deleted.extend(checksums::record(self.suite, step));
        if !step.retries.is_empty() {
            self.suite.retries.insert(position, step.retries.clone());
        }
        Ok(())
    }

    /// The dependencies at a recorded revision stay as they are, so the import's must agree.
    fn check_dependencies(
        &mut self,
        revision: &Revision,
        position: Position,
        step: &ImportedRevision,
        continues_suite: bool,
    ) -> Result<()> {
        if step.tests.values().all(|test| test.uses.is_none()) {
            return Ok(());
        }
        let name = &self.suite.name;
        ensure!(
            continues_suite,
            "its suite {name} comes from elsewhere; give another --suite, {OTHER_PROJECT}"
        );
        ensure!(
            checksums::agrees(self.suite, position, step),
            "its suite {name} has other tests or checksums at {}, on which its later commits rest; import the whole history into a new study, or give another --suite, {OTHER_PROJECT}",
            revision.short_id()
        );
        self.remarks.commits_known_already += 1;
        Ok(())
    }

    /// Adds outcomes and durations at a recorded revision. Each test keeps its dependencies.
    fn add_runs(&mut self, position: Position, step: &ImportedRevision) {
        let is_collected = self.suite.imported_from().is_none();
        for (test, imported) in &step.tests {
            let Some(new) = imported.run.as_deref() else { continue };
            let Some(record) = self.suite.tests.get(position, test) else {
                // A further test would change what a collected suite selects.
                if is_collected && !self.request.replaces {
                    self.remarks.left_out.insert(test.clone());
                } else {
                    self.add_test(position, test, new);
                    self.set_retries(position, test, step);
                }
                continue;
            };
            let old = record.run();
            // A collection runs a test again whenever it could behave differently, so its last run
            // holds here too. In an imported suite, an earlier run only stands in for one.
            if record.since == position || is_collected {
                let is_contradicted =
                    contradicts(&old, new) || self.has_other_retries(position, test, step);
                if is_contradicted && !self.request.replaces {
                    self.remarks.contradicted.insert(test.clone());
                    continue;
                }
                let run = combined(&old, new);
                if run != old {
                    self.suite.tests.set(position, test, Some(&run));
                }
            } else {
                let run = Run { trace: old.trace.clone(), ..new.clone() };
                if run != old || *new != unknown_run() {
                    self.suite.tests.set(position, test, Some(&run));
                }
            }
            self.set_retries(position, test, step);
        }
    }

    /// Adds a test at that revision alone.
    fn add_test(&mut self, position: Position, test: &Name, run: &Run) {
        let next = position + 1;
        if next < self.suite.end() && self.suite.tests.get(next, test).is_none() {
            self.suite.tests.set(next, test, None);
        }
        self.suite.tests.set(position, test, Some(run));
        if self.suite.granularity.is_some() {
            self.remarks.added_without_dependencies.insert(test.clone());
        }
    }

    fn has_other_retries(&self, position: Position, test: &Name, step: &ImportedRevision) -> bool {
        let Some(known) = self.suite.retries.get(&position) else { return false };
        let known = retries_of(known, test);
        self.request.source == ImportSource::Junit
            && !known.is_empty()
            && known != retries_of(&step.retries, test)
    }

    /// Records the cases that were run again. Only JUnit's reports tell of those.
    fn set_retries(&mut self, position: Position, test: &Name, step: &ImportedRevision) {
        if self.request.source != ImportSource::Junit {
            return;
        }
        let known = self.suite.retries.entry(position).or_default();
        known.retain(|(owner, _), _| owner != test);
        for (case, reruns) in retries_of(&step.retries, test) {
            known.insert(case.clone(), *reruns);
        }
        if known.is_empty() {
            self.suite.retries.remove(&position);
        }
    }

    fn add_selections(
        &mut self,
        revision: &Revision,
        position: Position,
        selections: BTreeMap<Technique, ImportedSelection>,
    ) -> Result<()> {
        for (technique, mut new) in selections {
            self.ensure_not_derived(technique)?;
            let is_unknown = |test: &Name| self.suite.tests.get(position, test).is_none();
            for test in new.tests.extract_if(.., is_unknown) {
                self.remarks.left_out.insert(test);
                self.remarks.unknown_selected += 1;
            }
            self.remarks.known_selected += new.tests.len();
            let by_position = self.suite.reported.entry(technique).or_default();
            if let Some(old) = by_position.get(&position) {
                let agrees = old.tests == new.tests && !disagree(old.tool_ms, new.tool_ms);
                ensure!(
                    agrees || self.request.replaces,
                    "its suite {} has another selection of {} at {}; give --replace to overwrite it, or another --technique",
                    self.suite.name,
                    technique.name(),
                    revision.short_id()
                );
                if agrees {
                    new.tool_ms = new.tool_ms.or(old.tool_ms);
                }
            }
            by_position.insert(position, new);
        }
        Ok(())
    }

    /// An import that is made for its selections goes ahead without the runs that contradict the
    /// suite's, since two runs of a test hardly ever take the same time. Any other is refused.
    fn finish(self, brings_selections: bool, notes: &mut Notes) -> Result<()> {
        let (name, remarks) = (&self.suite.name, self.remarks);
        let some_of = |tests: &BTreeSet<Name>| {
            text::enumerate_some(tests.iter().map(Name::to_string), NAMED_TESTS)
        };
        ensure!(
            brings_selections || remarks.contradicted.is_empty(),
            "its suite {name} has other outcomes or durations for {}; give --replace to overwrite them, or another --suite",
            some_of(&remarks.contradicted)
        );
        ensure!(
            remarks.known_selected > 0 || remarks.unknown_selected == 0,
            "its suite {name} has none of the selected tests, such as {}; name them as `rtscope report tests` does, or give another --suite",
            some_of(&remarks.left_out)
        );
        for (tests, what_happened) in [
            (remarks.deleted, "Taken for deleted, as they did not run again after a change"),
            (
                remarks.added_without_dependencies,
                "Added without dependencies, as the suite lacked them at that commit",
            ),
            (remarks.left_out, "Left out, as the suite lacks them at that commit"),
            (
                remarks.contradicted,
                "These keep their outcomes and durations, which only --replace overwrites",
            ),
        ] {
            if !tests.is_empty() {
                notes.push(format!("{what_happened}: {}.", some_of(&tests)));
            }
        }
        if remarks.commits_known_already > 0 {
            let commits = text::count(remarks.commits_known_already, "commit");
            notes.push(format!("The suite has {commits} of these already, and keeps what it has."));
        }
        Ok(())
    }
}
