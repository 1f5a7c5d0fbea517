//! Stores each distinct row of the content tables once.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use anyhow::Result;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, params_from_iter};

use crate::store::checksums;

/// A table of content, with its columns other than the id.
pub struct Table {
    name: &'static str,
    columns: &'static [&'static str],
}

pub const UNIT: Table = Table { name: "unit", columns: &["packed"] };
pub const PLACEMENT: Table = Table { name: "placement", columns: &["source", "is_test", "lines"] };
pub const DEPENDENCY: Table = Table { name: "dependency", columns: &["kind", "scope", "name"] };
pub const OBSERVATION: Table =
    Table { name: "observation", columns: &["dependency_id", "cause", "edges"] };
pub const TRACE: Table = Table { name: "trace", columns: &["observations"] };
pub const TEST: Table = Table { name: "test", columns: &["suite_id", "name"] };

/// Knows the id of each stored row. It is kept in memory, because a unique index would store all content a second time.
#[derive(Default)]
pub struct Interner {
    ids_by_table: HashMap<&'static str, HashMap<blake3::Hash, i64>>,
}

impl Interner {
    pub fn id(
        &mut self,
        connection: &Connection,
        table: &Table,
        row: &[ValueRef<'_>],
    ) -> Result<i64> {
        let ids = match self.ids_by_table.entry(table.name) {
            Entry::Occupied(ids) => ids.into_mut(),
            Entry::Vacant(ids) => ids.insert(stored(connection, table)?),
        };
        let key = key(row.iter().copied());
        if let Some(id) = ids.get(&key) {
            return Ok(*id);
        }
        let (columns, marks) = (table.columns.join(", "), vec!["?"; row.len()].join(", "));
        let sql = format!("INSERT INTO {} ({columns}) VALUES ({marks})", table.name);
        let id = connection.prepare_cached(&sql)?.insert(params_from_iter(row))?;
        ids.insert(key, id);
        Ok(id)
    }
}

fn stored(connection: &Connection, table: &Table) -> Result<HashMap<blake3::Hash, i64>> {
    let sql = format!("SELECT id, {} FROM {}", table.columns.join(", "), table.name);
    let mut statement = connection.prepare(&sql)?;
    let rows = statement.query_map([], |row| {
        Ok((key((1..=table.columns.len()).map(|column| row.get_ref_unwrap(column))), row.get(0)?))
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

fn key<'a>(values: impl Iterator<Item = ValueRef<'a>>) -> blake3::Hash {
    let mut bytes = Vec::new();
    for value in values {
        checksums::encode(value, &mut bytes);
    }
    blake3::hash(&bytes)
}
