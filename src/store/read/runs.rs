//! Reads what the tests of the suites did: their runs, traces, errors and imported selections.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use rusqlite::Row;

use super::history::Ids;
use crate::store::packing;
use crate::store::tables::{Tables, text};
use crate::store::trace_delta::{self, TraceDelta};
use crate::study::{
    Cases, CompileError, Dependency, DependencyState, ImportedSelection, Loader, Name, Position,
    Reruns, RunLog, RunSummary, Suite, Timeline,
};

/// The ids and names of a suite's tests, in the order of the ids.
type SuiteTests = [(i64, Name)];

/// The runs and traces of one suite as they are stored, so that any thread can unpack them.
#[derive(Default)]
pub struct RawSuiteRows {
    by_position: BTreeMap<Position, RawRevisionRows>,
}

/// The part of [`RawSuiteRows`] that belongs to one revision.
#[derive(Default)]
struct RawRevisionRows {
    /// How some runs ended, or `None` for tests that are gone, with the list of those tests.
    run_groups: Vec<(Option<RunSummary>, String)>,
    trace_delta: Option<Vec<u8>>,
}

/// Reads the columns from `outcome` to `message`, which every table of runs has in the same places.
/// `traced` is as the column `is_traced` of `run_group` has it.
pub fn ending(row: &Row<'_>, traced: u8) -> Result<Option<RunSummary>> {
    let Some(outcome) = row.get_ref(2)?.as_str_or_null()? else { return Ok(None) };
    let cases = match row.get(4)? {
        Some(total) => Some(Cases { total, failed: row.get(5)?, skipped: row.get(6)? }),
        None => None,
    };
    let (duration_ms, message) = (row.get(3)?, row.get(7)?);
    let (is_traced, is_carried) = (traced > 0, traced > 1);
    Ok(Some(RunSummary {
        outcome: outcome.parse()?,
        duration_ms,
        cases,
        message,
        is_traced,
        is_carried,
    }))
}

impl RawSuiteRows {
    /// The rows of each suite.
    pub fn read(tables: &Tables<'_>, ids: &Ids) -> Result<Vec<Self>> {
        let mut all: Vec<Self> = ids.project_of_suite.iter().map(|_| Self::default()).collect();
        let columns = "revision_id, suite_id, outcome, duration_ms, cases, cases_failed,
                       cases_skipped, message, is_traced, tests";
        tables.scan("run_group", columns, |row| {
            let (suite, position) = ids.suite_at(row.get(0)?, row.get(1)?)?;
            let group = (ending(row, row.get(8)?)?, row.get(9)?);
            all[suite].by_position.entry(position).or_default().run_groups.push(group);
            Ok(())
        })?;
        tables.scan("batch", "revision_id, suite_id, packed", |row| {
            let (suite, position) = ids.suite_at(row.get(0)?, row.get(1)?)?;
            all[suite].by_position.entry(position).or_default().trace_delta = Some(row.get(2)?);
            Ok(())
        })?;
        Ok(all)
    }

    /// Returns the suite's runs, and the states of what they depend on.
    ///
    /// A first pass counts each test's runs and observations, so that the second can allocate each
    /// test's history once and waste no room.
    pub fn unpack(
        self,
        tests: &SuiteTests,
    ) -> Result<(RunLog, Timeline<Dependency, DependencyState>)> {
        let mut decompressor = zstd::bulk::Decompressor::new()?;
        let mut decompressed = Vec::new();
        for rows in self.by_position.values() {
            decompressed.push(match &rows.trace_delta {
                Some(packed) => Some(trace_delta::decompress(&mut decompressor, packed)?),
                None => None,
            });
        }

        // For each test, the number of its runs and that of its observations.
        let mut sizes = vec![[0; 2]; tests.len()];
        let mut revisions = Vec::new();
        for ((&position, rows), bytes) in self.by_position.iter().zip(&decompressed) {
            let delta: TraceDelta<'_> = match bytes {
                Some(bytes) => postcard::from_bytes(bytes)?,
                None => TraceDelta::default(),
            };
            delta.check_counts()?;
            for (id, observations) in delta.tests() {
                sizes[index_of(tests, id)?][1] += observations;
            }
            let mut groups = Vec::new();
            let mut runs = 0;
            for (ending, list) in &rows.run_groups {
                let members = indexes_of(tests, list)?;
                runs += members.iter().map(Range::len).sum::<usize>();
                ensure!(runs <= tests.len(), "a test has two runs at one revision");
                for test in members.iter().cloned().flatten() {
                    sizes[test][0] += 1;
                }
                groups.push((ending, members));
            }
            revisions.push((position, delta, groups));
        }

        let mut loader = Loader::new(tests.iter().map(|(_, name)| name.clone()).zip(sizes));
        let mut states = Vec::new();
        for (position, delta, groups) in revisions {
            for (dependency, state) in delta.load(&mut loader, |id| index_of(tests, id))? {
                states.push((position, dependency, state));
            }
            for (ending, members) in groups {
                loader.end(position, ending.clone(), members.into_iter().flatten())?;
            }
        }
        Ok((loader.finish()?, Timeline::of(states)))
    }
}

#[inline]
fn index_of(tests: &SuiteTests, id: i64) -> Result<usize> {
    // The ids of a suite are mostly unbroken, so the distance from the first is mostly the index.
    if let Some((first, _)) = tests.first()
        && let Ok(guess) = usize::try_from(id.wrapping_sub(*first))
        && tests.get(guess).is_some_and(|(found, _)| *found == id)
    {
        return Ok(guess);
    }
    let found = tests.binary_search_by_key(&id, |(id, _)| *id);
    found.ok().context("a run is of a test that its suite lacks")
}

/// Turns a stored list of tests into ranges of indexes.
pub fn indexes_of(tests: &SuiteTests, list: &str) -> Result<Vec<Range<usize>>> {
    let range = |(first, last)| Ok(index_of(tests, first)?..index_of(tests, last)? + 1);
    packing::id_ranges(list)?.into_iter().map(range).collect()
}

/// The other selections are derived anew from the traces, and their rows are only verified.
pub fn read_imported_selections(
    tables: &Tables<'_>,
    ids: &Ids,
    tests_by_suite: &[Vec<(i64, Name)>],
    suites: &mut [Suite],
) -> Result<()> {
    let columns = "revision_id, suite_id, technique, is_reported, tool_ms, available, selected";
    tables.scan("selection", columns, |row| {
        let is_reported: bool = row.get(3)?;
        if !is_reported {
            return Ok(());
        }
        let (suite, position) = ids.suite_at(row.get(0)?, row.get(1)?)?;
        let tests = &tests_by_suite[suite];
        let selected = indexes_of(tests, text(row, 6)?)?;
        let count: usize = selected.iter().map(Range::len).sum();
        ensure!(count <= tests.len(), "a test is selected twice");
        let reported = ImportedSelection {
            tests: selected.into_iter().flatten().map(|index| tests[index].1.clone()).collect(),
            tool_ms: row.get(4)?,
        };
        let technique = text(row, 2)?.parse()?;
        suites[suite].reported.entry(technique).or_default().insert(position, reported);
        Ok(())
    })
}

pub fn read_compile_errors(tables: &Tables<'_>, ids: &Ids, suites: &mut [Suite]) -> Result<()> {
    let mut events_by_suite = vec![Vec::new(); suites.len()];
    tables.scan("compile_event", "revision_id, test_id, error, message", |row| {
        let (suite, position, test) = ids.test_at(row.get(0)?, row.get(1)?)?;
        let error = match row.get(2)? {
            Some(code) => Some(CompileError { code, message: row.get(3)? }),
            None => None,
        };
        events_by_suite[suite].push((position, test, error));
        Ok(())
    })?;
    for (suite, events) in suites.iter_mut().zip(events_by_suite) {
        suite.errors = Timeline::of(events);
    }
    Ok(())
}

/// Reads the reruns of whole tests, and the retries of single cases.
pub fn read_reruns(tables: &Tables<'_>, ids: &Ids, suites: &mut [Suite]) -> Result<()> {
    tables.scan("rerun", "revision_id, test_id, runs, failures", |row| {
        let (suite, position, test) = ids.test_at(row.get(0)?, row.get(1)?)?;
        let reruns = Reruns { runs: row.get(2)?, failures: row.get(3)? };
        suites[suite].reruns.entry(position).or_default().insert(test, reruns);
        Ok(())
    })?;
    tables.scan("retry", "revision_id, test_id, test_case, runs, failures", |row| {
        let (suite, position, test) = ids.test_at(row.get(0)?, row.get(1)?)?;
        let retries = Reruns { runs: row.get(3)?, failures: row.get(4)? };
        suites[suite].retries.entry(position).or_default().insert((test, row.get(2)?), retries);
        Ok(())
    })
}
