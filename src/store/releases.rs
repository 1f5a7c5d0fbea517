//! The tests of releases and their results at later ones, packed: a row for each release, and one for each pair.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, params};

use super::read::history::Ids;
use super::tables::{Tables, blob, find};
use crate::measure::BreakageByClass;
use crate::study::{CrossReleaseRun, Position, ReleaseTests, Suite};

/// Writes the tests that were generated for the revision, and the runs of earlier releases' tests at it.
pub fn write(
    connection: &Connection,
    (revision_id, suite_id): (i64, i64),
    suite: &Suite,
    position: Position,
) -> Result<()> {
    if let Some(release_tests) = suite.tests_by_release.get(&position) {
        let sql = "INSERT OR IGNORE INTO cohort VALUES (NULL, ?, ?, ?)";
        let packed = postcard::to_stdvec(&release_tests.classes)?;
        connection.execute(sql, params![suite_id, revision_id, packed])?;
    }
    for (source, release_tests) in suite.tests_by_release.range(..position) {
        for (cross_runs, is_repaired) in
            [(&release_tests.cross_runs, false), (&release_tests.repairs, true)]
        {
            let Some(cross_run) = cross_runs.get(&position) else { continue };
            let losses = BreakageByClass::of(release_tests, cross_run);
            let sql = "INSERT OR REPLACE INTO trial
                       SELECT c.id, ?, ?, ?, ?, ?, ?, ? FROM cohort c
                       JOIN revision r ON r.id = c.revision_id WHERE suite_id = ? AND position = ?";
            let stored = connection.prepare_cached(sql)?.execute(params![
                revision_id,
                is_repaired,
                postcard::to_stdvec(cross_run)?,
                losses.all.tests,
                losses.all.broken,
                losses.all.failing,
                losses.fragility_pct(),
                suite_id,
                source.number() as u32,
            ])?;
            ensure!(stored == 1, "a trial comes before its tests");
        }
    }
    Ok(())
}

pub fn read(tables: &Tables<'_>, ids: &Ids, suites: &mut [Suite]) -> Result<()> {
    let tests_by_release = tables.by_id("cohort", "id, suite_id, revision_id, packed", |row| {
        let (suite, source) = ids.suite_at(row.get(2)?, row.get(1)?)?;
        let release_tests = ReleaseTests {
            classes: postcard::from_bytes(blob(row, 3)?)?,
            ..ReleaseTests::default()
        };
        suites[suite].tests_by_release.insert(source, release_tests);
        Ok((suite, source))
    })?;

    let columns =
        "cohort_id, revision_id, is_repaired, packed, tests, broken, failing, fragility_pct";
    tables.scan("trial", columns, |row| {
        let &(suite, source) = find(&tests_by_release, row.get(0)?)?;
        let target = ids.position_in(suite, row.get(1)?)?;
        let release_tests =
            suites[suite].tests_by_release.get_mut(&source).context("a trial has no tests")?;
        let cross_run: Arc<CrossReleaseRun> = postcard::from_bytes(blob(row, 3)?)?;
        ensure!(
            source < target && release_tests.fits(&cross_run),
            "a trial does not fit its tests"
        );
        let is_repaired: bool = row.get(2)?;
        let cross_runs =
            if is_repaired { &mut release_tests.repairs } else { &mut release_tests.cross_runs };
        cross_runs.insert(target, cross_run);
        Ok(())
    })?;

    for release_tests in suites.iter().flat_map(|suite| suite.tests_by_release.values()) {
        let has_cross_run = |target| release_tests.cross_runs.contains_key(target);
        ensure!(release_tests.repairs.keys().all(has_cross_run), "a repair has no trial");
    }
    Ok(())
}
