//! The tests of releases and their fates, packed: a row for each release, and one for each pair.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, params};

use super::read::history::Ids;
use super::tables::{Tables, blob, find};
use crate::measure::Losses;
use crate::study::{Cohort, Position, Suite, Trial};

/// The cohort of the revision, and the earlier cohorts' trials at it.
pub fn write(
    connection: &Connection,
    (revision_id, suite_id): (i64, i64),
    suite: &Suite,
    position: Position,
) -> Result<()> {
    if let Some(cohort) = suite.cohorts.get(&position) {
        let sql = "INSERT OR IGNORE INTO cohort VALUES (NULL, ?, ?, ?)";
        let packed = postcard::to_stdvec(&cohort.classes)?;
        connection.execute(sql, params![suite_id, revision_id, packed])?;
    }
    for (source, cohort) in suite.cohorts.range(..position) {
        for (trials, is_repaired) in [(&cohort.trials, false), (&cohort.repairs, true)] {
            let Some(trial) = trials.get(&position) else { continue };
            let losses = Losses::of(cohort, trial);
            let sql = "INSERT OR REPLACE INTO trial
                       SELECT c.id, ?, ?, ?, ?, ?, ?, ? FROM cohort c
                       JOIN revision r ON r.id = c.revision_id WHERE suite_id = ? AND position = ?";
            let stored = connection.prepare_cached(sql)?.execute(params![
                revision_id,
                is_repaired,
                postcard::to_stdvec(trial)?,
                losses.all.tests,
                losses.all.broken,
                losses.all.failing,
                losses.fragility_pct(),
                suite_id,
                *source as u32 + 1,
            ])?;
            ensure!(stored == 1, "a trial comes before its tests");
        }
    }
    Ok(())
}

pub fn read(tables: &Tables<'_>, ids: &Ids, suites: &mut [Suite]) -> Result<()> {
    let cohorts = tables.by_id("cohort", "id, suite_id, revision_id, packed", |row| {
        let (suite, source) = ids.suite_at(row.get(2)?, row.get(1)?)?;
        let cohort = Cohort { classes: postcard::from_bytes(blob(row, 3)?)?, ..Cohort::default() };
        suites[suite].cohorts.insert(source, cohort);
        Ok((suite, source))
    })?;

    let columns =
        "cohort_id, revision_id, is_repaired, packed, tests, broken, failing, fragility_pct";
    tables.scan("trial", columns, |row| {
        let &(suite, source) = find(&cohorts, row.get(0)?)?;
        let target = ids.position_in(suite, row.get(1)?)?;
        let cohort = suites[suite].cohorts.get_mut(&source).context("a trial has no tests")?;
        let trial: Arc<Trial> = postcard::from_bytes(blob(row, 3)?)?;
        ensure!(source < target && cohort.fits(&trial), "a trial does not fit its tests");
        let is_repaired: bool = row.get(2)?;
        let trials = if is_repaired { &mut cohort.repairs } else { &mut cohort.trials };
        trials.insert(target, trial);
        Ok(())
    })?;

    for cohort in suites.iter().flat_map(|suite| suite.cohorts.values()) {
        let has_trial = |target| cohort.trials.contains_key(target);
        ensure!(cohort.repairs.keys().all(has_trial), "a repair has no trial");
    }
    Ok(())
}
