//! Reads the runs, traces and states of a suite: first from SQL, and then on any thread.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, Row};

use super::batch::{self, Batch};
use super::packing;
use super::read::{position, rows};
use crate::study::{Cases, Ending, Loader, Name, Position, Reported, Suite, Technique, Timeline};

/// As it is stored.
#[derive(Default)]
pub struct Packed {
    /// In order of id.
    tests: Vec<(i64, Name)>,
    by_position: BTreeMap<Position, AtRevision>,
}

#[derive(Default)]
struct AtRevision {
    groups: Vec<(Option<Ending>, String)>,
    batch: Option<Vec<u8>>,
    /// Each with the tool's time and the list of tests.
    reported: Vec<(Technique, Option<u32>, String)>,
}

/// From the outcome on, in the order in which every table of runs has them.
pub fn ending(row: &Row<'_>, first: usize, is_traced: bool) -> Result<Option<Ending>> {
    let Some(outcome) = row.get_ref(first)?.as_str_or_null()? else { return Ok(None) };
    let cases = match row.get(first + 2)? {
        Some(total) => {
            Some(Cases { total, failed: row.get(first + 3)?, skipped: row.get(first + 4)? })
        }
        None => None,
    };
    let (duration_ms, message) = (row.get(first + 1)?, row.get(first + 5)?);
    Ok(Some(Ending { outcome: outcome.parse()?, duration_ms, cases, message, is_traced }))
}

impl Packed {
    pub fn read(connection: &Connection, suite: i64, tests: Vec<(i64, Name)>) -> Result<Self> {
        let mut by_position: BTreeMap<Position, AtRevision> = BTreeMap::new();
        let sql = "SELECT r.position, tests, is_traced, outcome, duration_ms,
                          cases, cases_failed, cases_skipped, message
                   FROM run_group g LEFT JOIN revision r ON r.id = g.revision_id WHERE suite_id = ?";
        rows(connection, sql, [suite], |row| {
            let group = (ending(row, 3, row.get(2)?)?, row.get(1)?);
            by_position.entry(position(row.get(0)?)?).or_default().groups.push(group);
            Ok(())
        })?;
        let sql = "SELECT r.position, packed
                   FROM batch b LEFT JOIN revision r ON r.id = b.revision_id WHERE suite_id = ?";
        rows(connection, sql, [suite], |row| {
            by_position.entry(position(row.get(0)?)?).or_default().batch = row.get(1)?;
            Ok(())
        })?;
        let sql = "SELECT r.position, technique, tool_ms, selected
                   FROM selection x LEFT JOIN revision r ON r.id = x.revision_id WHERE suite_id = ? AND is_reported";
        rows(connection, sql, [suite], |row| {
            let reported = (row.get::<_, String>(1)?.parse()?, row.get(2)?, row.get(3)?);
            by_position.entry(position(row.get(0)?)?).or_default().reported.push(reported);
            Ok(())
        })?;
        Ok(Self { tests, by_position })
    }

    fn index_of(&self, id: i64) -> Result<usize> {
        // The ids of a suite are mostly unbroken.
        let guess = self.tests.first().and_then(|it| usize::try_from(id.checked_sub(it.0)?).ok());
        let guess = guess.filter(|index| self.tests.get(*index).is_some_and(|it| it.0 == id));
        let found = guess.or_else(|| self.tests.binary_search_by_key(&id, |it| it.0).ok());
        found.context("a run is of a test that its suite lacks")
    }

    fn indexes(&self, list: &str) -> Result<Vec<Range<usize>>> {
        let range = |(first, last): (i64, i64)| Ok(self.index_of(first)?..self.index_of(last)? + 1);
        packing::id_ranges(list)?.into_iter().map(range).collect()
    }

    pub fn unpack_into(self, suite: &mut Suite) -> Result<()> {
        let mut decompressor = zstd::bulk::Decompressor::new()?;
        let packed = self.by_position.values().map(|it| it.batch.as_deref());
        let unpacked =
            packed.map(|it| it.map(|it| batch::decompress(&mut decompressor, it)).transpose());
        let unpacked: Vec<Option<Vec<u8>>> = unpacked.collect::<Result<_>>()?;

        // Counted first, so that each test's history is allocated once and wastes no room.
        let mut sizes = vec![[0; 2]; self.tests.len()];
        let mut steps = Vec::new();
        for ((&position, stored), bytes) in self.by_position.iter().zip(&unpacked) {
            let batch: Batch<'_> =
                bytes.as_deref().map_or(Ok(Batch::default()), postcard::from_bytes)?;
            batch.check_counts()?;
            for (id, sightings) in batch.tests() {
                sizes[self.index_of(id)?][1] += sightings;
            }
            let (mut groups, mut runs) = (Vec::new(), 0);
            for (ending, list) in &stored.groups {
                let tests = self.indexes(list)?;
                runs += tests.iter().map(Range::len).sum::<usize>();
                ensure!(runs <= self.tests.len(), "a test has two runs at one revision");
                tests.iter().cloned().flatten().for_each(|test| sizes[test][0] += 1);
                groups.push((ending, tests));
            }
            steps.push((position, batch, groups));
            for (technique, tool_ms, list) in &stored.reported {
                let tests = self.indexes(list)?;
                ensure!(
                    tests.iter().map(Range::len).sum::<usize>() <= self.tests.len(),
                    "a test is selected twice"
                );
                let tests =
                    tests.into_iter().flatten().map(|it| self.tests[it].1.clone()).collect();
                suite
                    .reported
                    .entry(*technique)
                    .or_default()
                    .insert(position, Reported { tests, tool_ms: *tool_ms });
            }
        }

        let mut loader = Loader::new(self.tests.iter().map(|(_, name)| name.clone()).zip(sizes));
        let mut states = Vec::new();
        for (position, batch, groups) in steps {
            let set = batch.load(&mut loader, |id| self.index_of(id))?;
            states.extend(set.into_iter().map(|(dependency, state)| (position, dependency, state)));
            for (ending, tests) in groups {
                loader.end(position, ending.clone(), tests.into_iter().flatten())?;
            }
        }
        (suite.tests, suite.states) = (loader.finish()?, Timeline::of(states));
        Ok(())
    }
}
