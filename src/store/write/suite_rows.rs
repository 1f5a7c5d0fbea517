//! Turns the runs and selections of a suite into rows.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::params;

use super::rows::Rows;
use crate::select::{self, Ignored, IndexedChanges, Technique, TechniqueSet};
use crate::store::{packing, trace_delta};
use crate::study::{ObservationId, Position, Project, Reruns, RunSummary, Suite};

/// What the tests do at one revision.
#[derive(Default)]
struct Events<'a> {
    by_ending: BTreeMap<Option<&'a RunSummary>, Vec<i64>>,
    differences: Vec<(i64, &'a [ObservationId])>,
    selected: Vec<(i64, TechniqueSet)>,
}

impl Rows<'_> {
    /// `revisions` follow one another, each with its id.
    pub fn records(
        &mut self,
        project: &Project,
        suite: &Suite,
        suite_id: i64,
        revisions: &[(Position, i64)],
    ) -> Result<()> {
        let Some(&(first, _)) = revisions.first() else { return Ok(()) };
        let end = first + revisions.len();
        let positions = first..end;
        let tests =
            suite.tests.histories().filter(|it| it.events(Position::FIRST..end).next().is_some());
        let ids: Vec<i64> =
            tests.clone().map(|it| self.test(suite_id, it.name())).collect::<Result<_>>()?;

        let mut all: Vec<Events<'_>> = revisions.iter().map(|_| Events::default()).collect();
        for (history, &id) in tests.clone().zip(&ids) {
            for (position, ending, differences) in history.differences(positions.clone()) {
                let events = &mut all[position - first.index()];
                events.by_ending.entry(ending).or_default().push(id);
                if !differences.is_empty() {
                    events.differences.push((id, differences));
                }
            }
        }
        let indexed = |at| {
            IndexedChanges::new(
                project,
                suite,
                at,
                &select::changes(project, suite, at),
                &Ignored::new(),
            )
        };
        let all_indexed: Vec<IndexedChanges> = Position::between(positions)
            .filter(|at| project.is_known(suite, *at) && !suite.derived().is_empty())
            .map(indexed)
            .collect();
        let mut reasons = Vec::new();
        select::sweep(suite, tests.clone(), &all_indexed, |test_at_revision| {
            test_at_revision.find_reasons(&mut reasons);
            if !reasons.is_empty() {
                let techniques =
                    reasons.iter().map(|found_reason| found_reason.techniques).collect();
                let events = &mut all[test_at_revision.indexed.position - first.index()];
                events.selected.push((ids[test_at_revision.test_index], techniques));
            }
        });

        let breaks: Vec<_> = tests.clone().map(|it| suite.errors.first_event(it.name())).collect();
        for (&(position, revision_id), events) in revisions.iter().zip(all) {
            let place = (revision_id, suite_id);
            self.run_groups(place, events.by_ending)?;
            if let Some(packed) = trace_delta::pack(suite, position, events.differences)? {
                self.insert(
                    "INSERT INTO batch VALUES (?, ?, ?)",
                    params![revision_id, suite_id, packed],
                )?;
            }
            self.compile_events(place, suite, position)?;

            // The views leave out a test that ever breaks, so it need not part two ranges.
            let listed = tests.clone().zip(&ids).zip(&breaks).filter(|((history, _), broken)| {
                broken.is_some_and(|at| at <= position) || history.at(position).is_some()
            });
            let is_known = project.is_known(suite, position);
            let available = is_known.then(|| packing::id_list(listed.map(|it| *it.0.1).collect()));
            self.selections(place, (suite, position), available, &events.selected)?;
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

    /// The built-in techniques have rows even where they are unknown, which the view `counts` shows as NULL.
    fn selections(
        &mut self,
        (revision, id): (i64, i64),
        (suite, position): (&Suite, Position),
        available: Option<String>,
        derived: &[(i64, TechniqueSet)],
    ) -> Result<()> {
        for technique in
            Technique::in_order(suite.techniques().chain(Technique::BUILT_IN.iter().copied()))
        {
            let reported = suite.reported.get(&technique).and_then(|all| all.get(&position));
            let selected = match reported {
                Some(it) => {
                    Some(it.tests.iter().map(|test| self.test(id, test)).collect::<Result<_>>()?)
                }
                None => (available.is_some() && suite.derives(technique)).then(|| {
                    derived.iter().filter(|it| it.1.has(technique)).map(|it| it.0).collect()
                }),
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
        (revision, suite): (i64, i64),
        by_ending: BTreeMap<Option<&RunSummary>, Vec<i64>>,
    ) -> Result<()> {
        by_ending.into_iter().try_for_each(|(ending, tests)| {
            let cases = ending.and_then(|it| it.cases);
            self.insert(
                "INSERT INTO run_group VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                params![
                    revision,
                    suite,
                    ending.map(|it| it.outcome.name()),
                    ending.and_then(|it| it.duration_ms),
                    cases.map(|cases| cases.total),
                    cases.map(|cases| cases.failed),
                    cases.map(|cases| cases.skipped),
                    ending.and_then(|it| it.message.as_deref()),
                    ending.is_some_and(|it| it.is_traced),
                    packing::id_list(tests),
                ],
            )
        })
    }

    fn compile_events(
        &mut self,
        (revision, id): (i64, i64),
        suite: &Suite,
        at: Position,
    ) -> Result<()> {
        for (test, error) in suite.errors.events_at(at) {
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
