//! Turns the runs and selections of a suite into rows.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use rusqlite::params;

use super::rows::Rows;
use crate::select::{self, Ignored, IndexedChanges, Technique, TechniqueSet};
use crate::store::{call_paths, packing, trace_delta};
use crate::study::{
    Named, ObservationId, Position, Project, Reruns, RunSummary, Suite, TestHistory,
};

/// What the tests do at one revision.
#[derive(Default)]
struct Events<'a> {
    by_ending: BTreeMap<Option<&'a RunSummary>, Vec<i64>>,
    differences: Vec<(i64, &'a [ObservationId])>,
    selected: Vec<(i64, TechniqueSet)>,
}

/// A test with its id in the study.
struct StoredTest<'a> {
    id: i64,
    history: TestHistory<'a>,
    /// Where it first fails to compile, if it ever does.
    first_error: Option<Position>,
}

/// The suite and the revision that a row belongs to.
#[derive(Clone, Copy)]
struct SuiteAtRevision<'a> {
    suite: &'a Suite,
    suite_id: i64,
    position: Position,
    revision_id: i64,
}

/// Sorts what the tests did, and what the techniques select, by revision. The model keeps it by test.
fn events_by_revision<'a>(
    project: &Project,
    suite: &'a Suite,
    tests: &[StoredTest<'a>],
    positions: Range<Position>,
) -> Vec<Events<'a>> {
    let first = positions.start.index();
    let mut all: Vec<_> = Position::between(positions.clone()).map(|_| Events::default()).collect();
    for test in tests {
        for (position, summary, differences) in test.history.differences(positions.clone()) {
            let events = &mut all[position.index() - first];
            events.by_ending.entry(summary).or_default().push(test.id);
            if !differences.is_empty() {
                events.differences.push((test.id, differences));
            }
        }
    }

    let mut revisions = Vec::new();
    for position in Position::between(positions) {
        if project.is_known(suite, position) && !suite.derived().is_empty() {
            let changes = select::changes(project, suite, position);
            revisions.push(IndexedChanges::new(
                project,
                suite,
                position,
                &changes,
                &Ignored::new(),
            ));
        }
    }
    let mut reasons = Vec::new();
    select::sweep(suite, tests.iter().map(|test| test.history), &revisions, |visited| {
        visited.find_reasons(&mut reasons);
        if !reasons.is_empty() {
            let techniques = reasons.iter().map(|reason| reason.techniques).collect();
            let events = &mut all[visited.indexed.position.index() - first];
            events.selected.push((tests[visited.test_index].id, techniques));
        }
    });
    all
}

/// The list of the tests that are there at a revision. It also takes in those that have stopped
/// compiling: the views leave them out anyway, and the list then has fewer ranges.
fn available_tests(tests: &[StoredTest<'_>], position: Position) -> String {
    let is_listed = |test: &&StoredTest<'_>| {
        test.first_error.is_some_and(|error| error <= position)
            || test.history.at(position).is_some()
    };
    packing::id_list(tests.iter().filter(is_listed).map(|test| test.id).collect())
}

impl Rows<'_> {
    /// Writes the runs, traces and selections of a suite at `revisions`, which follow one another and
    /// each come with their id.
    pub fn records(
        &mut self,
        project: &Project,
        suite: &Suite,
        suite_id: i64,
        revisions: &[(Position, i64)],
    ) -> Result<()> {
        let Some(&(first, _)) = revisions.first() else { return Ok(()) };
        let positions = first..first + revisions.len();
        let mut tests = Vec::new();
        for history in suite.tests.histories() {
            if history.events(Position::FIRST..positions.end).next().is_some() {
                let id = self.test(suite_id, history.name())?;
                let first_error = suite.errors.first_event(history.name());
                tests.push(StoredTest { id, history, first_error });
            }
        }

        let all_events = events_by_revision(project, suite, &tests, positions);
        for (&(position, revision_id), events) in revisions.iter().zip(all_events) {
            let row = SuiteAtRevision { suite, suite_id, position, revision_id };
            self.run_groups(row, events.by_ending)?;
            if let Some(packed) = trace_delta::pack(suite, position, events.differences)? {
                self.insert(
                    "INSERT INTO batch VALUES (?, ?, ?)",
                    params![revision_id, suite_id, packed],
                )?;
            }
            if let Some(paths) = suite.call_paths.get(&position) {
                let packed = call_paths::pack(paths, |test| self.test(suite_id, test))?;
                self.insert(
                    "INSERT INTO call_paths VALUES (?, ?, ?)",
                    params![revision_id, suite_id, packed],
                )?;
            }
            self.compile_events(row)?;
            let is_known = project.is_known(suite, position);
            let available = is_known.then(|| available_tests(&tests, position));
            self.selections(row, available, &events.selected)?;
            for ((test, case), Reruns { runs, failures }) in
                suite.retries.get(&position).into_iter().flatten()
            {
                let test_id = self.test(suite_id, test)?;
                self.insert(
                    "INSERT INTO retry VALUES (?, ?, ?, ?, ?)",
                    params![revision_id, test_id, case, runs, failures],
                )?;
            }
        }
        Ok(())
    }

    /// The techniques that go by traces have rows even where they are unknown, which the view `counts` shows as NULL.
    fn selections(
        &mut self,
        row: SuiteAtRevision<'_>,
        available: Option<String>,
        derived: &[(i64, TechniqueSet)],
    ) -> Result<()> {
        let SuiteAtRevision { suite, suite_id: id, position, revision_id: revision } = row;
        let usual = Technique::BUILT_IN.iter().copied().filter(|it| it.is_meant_to_be_safe());
        for technique in Technique::in_order(suite.techniques().chain(usual)) {
            let reported = suite.reported.get(&technique).and_then(|all| all.get(&position));
            let selected = if let Some(reported) = reported {
                let ids = reported.tests.iter().map(|test| self.test(id, test));
                Some(ids.collect::<Result<_>>()?)
            } else if available.is_some() && suite.derives(technique) {
                let selected = derived.iter().filter(|(_, techniques)| techniques.has(technique));
                Some(selected.map(|(test, _)| *test).collect())
            } else {
                None
            };
            let (tool_ms, selected) =
                (reported.and_then(|it| it.tool_ms), selected.map(packing::id_list));
            self.insert(
                "INSERT INTO selection VALUES (?, ?, ?, ?, ?, ?, ?)",
                params![
                    revision,
                    id,
                    technique.name(),
                    reported.is_some(),
                    tool_ms,
                    available,
                    selected
                ],
            )?;
        }
        Ok(())
    }

    fn run_groups(
        &self,
        row: SuiteAtRevision<'_>,
        by_ending: BTreeMap<Option<&RunSummary>, Vec<i64>>,
    ) -> Result<()> {
        for (ending, tests) in by_ending {
            let ending = ending.map(|it| if it.is_carried { &RunSummary::CARRIED } else { it });
            let cases = ending.and_then(|it| it.cases);
            self.insert(
                "INSERT INTO run_group VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                params![
                    row.revision_id,
                    row.suite_id,
                    ending.map(|it| it.outcome.name()),
                    ending.and_then(|it| it.duration_ms),
                    cases.map(|cases| cases.total),
                    cases.map(|cases| cases.failed),
                    cases.map(|cases| cases.skipped),
                    ending.and_then(|it| it.message.as_deref()),
                    ending.map_or(0, |it| u8::from(it.is_traced) + u8::from(it.is_carried)),
                    packing::id_list(tests),
                ],
            )?;
        }
        Ok(())
    }

    fn compile_events(&mut self, row: SuiteAtRevision<'_>) -> Result<()> {
        let SuiteAtRevision { suite, suite_id: id, position, revision_id: revision } = row;
        for (test, error) in suite.errors.events_at(position) {
            let test_id = self.test(id, test)?;
            let message = error.and_then(|error| error.message.as_deref());
            self.insert(
                "INSERT INTO compile_event VALUES (?, ?, ?, ?)",
                params![revision, test_id, error.map(|error| &error.code), message],
            )?;
        }
        Ok(())
    }
}
