//! The tests of releases and their fates, packed: a row for each release, and one for each pair.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, params};

use super::read::{blob, position, rows};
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

pub fn read(connection: &Connection, suite_id: i64, suite: &mut Suite) -> Result<()> {
    let sql = "SELECT r.position, packed FROM cohort c JOIN revision r ON r.id = c.revision_id
               JOIN suite s ON s.id = c.suite_id AND s.project_id = r.project_id WHERE s.id = ?";
    rows(connection, sql, [suite_id], |row| {
        let cohort = Cohort { classes: postcard::from_bytes(blob(row, 1)?)?, ..Cohort::default() };
        Ok(suite.cohorts.insert(position(row.get(0)?)?, cohort))
    })?;

    let sql = "SELECT j.position, k.position, is_repaired, t.packed
               FROM trial t JOIN cohort c ON c.id = t.cohort_id JOIN revision j ON j.id = c.revision_id
               JOIN revision k ON k.id = t.revision_id AND k.project_id = j.project_id
               WHERE suite_id = ? ORDER BY is_repaired";
    rows(connection, sql, [suite_id], |row| {
        let (source, target) = (position(row.get(0)?)?, position(row.get(1)?)?);
        let cohort = suite.cohorts.get_mut(&source).context("a trial has no tests")?;
        let trial: Arc<Trial> = postcard::from_bytes(blob(row, 3)?)?;
        ensure!(source < target && cohort.fits(&trial), "a trial does not fit its tests");
        let is_repaired: bool = row.get(2)?;
        ensure!(!is_repaired || cohort.trials.contains_key(&target), "a repair has no trial");
        if is_repaired { &mut cohort.repairs } else { &mut cohort.trials }.insert(target, trial);
        Ok(())
    })?;
    Ok(())
}
