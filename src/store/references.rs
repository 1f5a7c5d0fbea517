//! How the changes to a suite's class references at one revision are packed into a row.
//!
//! They are encoded with postcard and compressed. Changing a type here needs a new format version.

use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::read::history::Ids;
use super::tables::{Tables, blob};
use super::trace_delta::{compress, decompress};
use crate::study::{Name, Position, References, Suite, TestReferences};

/// The units and tests whose references changed. `None` says that one is gone.
#[derive(Serialize, Deserialize)]
struct ChangedReferences {
    of_units: Vec<(Name, Option<Arc<[Name]>>)>,
    of_tests: Vec<(Name, Option<TestReferences>)>,
}

/// `None` if no reference changed at the revision.
pub fn pack(references: &References, position: Position) -> Result<Option<Vec<u8>>> {
    let (units, tests) =
        (references.of_units.events_at(position), references.of_tests.events_at(position));
    let changed = ChangedReferences {
        of_units: units.map(|(unit, names)| (unit.clone(), names.cloned())).collect(),
        of_tests: tests.map(|(test, names)| (test.clone(), names.cloned())).collect(),
    };
    if changed.of_units.is_empty() && changed.of_tests.is_empty() {
        return Ok(None);
    }
    Ok(Some(compress(&postcard::to_stdvec(&changed)?)?))
}

/// Gives each suite its references.
pub fn read(tables: &Tables<'_>, ids: &Ids, suites: &mut [Suite]) -> Result<()> {
    let mut rows: Vec<Vec<(Position, Vec<u8>)>> = vec![Vec::new(); suites.len()];
    tables.scan("class_references", "revision_id, suite_id, packed", |row| {
        let (suite, position) = ids.suite_at(row.get(0)?, row.get(1)?)?;
        rows[suite].push((position, blob(row, 2)?.into()));
        Ok(())
    })?;
    suites.par_iter_mut().zip(rows).try_for_each(|(suite, rows)| {
        let mut decompressor = zstd::bulk::Decompressor::new()?;
        for (position, packed) in rows {
            let changed: ChangedReferences =
                postcard::from_bytes(&decompress(&mut decompressor, &packed)?)?;
            let references = suite.references.get_or_insert_default();
            for (unit, names) in changed.of_units {
                references.of_units.set(position, unit, names);
            }
            for (test, names) in changed.of_tests {
                references.of_tests.set(position, test, names);
            }
        }
        Ok(())
    })
}
