//! A checksum for each table, by which damage to a study is noticed.
//!
//! A table's checksum is the number of its rows and the sum of their hashes. A sum does not depend on
//! the order or the place of rows, so `VACUUM` and a user's indexes leave it as it is. A writer brings
//! it up to date by adding the rows that it inserts and subtracting those that it deletes. That takes
//! no time for the other rows, and if one of them is damaged, the sum stays wrong.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use anyhow::{Result, ensure};
use rusqlite::functions::FunctionFlags;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Row, params};

use super::schema;

const CHECKSUM_TABLE: &str = "rtscope_checksum";

/// The checksum of some rows, or the difference between two checksums.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Checksum {
    row_count: i64,
    hash_sum: i64,
}

impl Checksum {
    /// The checksum of one row. `buffer` only saves allocations.
    fn of_values<'a>(values: impl Iterator<Item = ValueRef<'a>>, buffer: &mut Vec<u8>) -> Self {
        buffer.clear();
        for value in values {
            encode(value, buffer);
        }
        // A CRC changes with any flipped bit, and is quick. But it is linear, so like changes to two
        // rows would often cancel in a plain sum. Those of its square do not.
        let crc = i64::from(crc32fast::hash(buffer));
        Self { row_count: 1, hash_sum: crc.wrapping_mul(crc) }
    }

    /// The checksum of a row with `width` columns.
    pub fn of_row(row: &Row<'_>, width: usize, buffer: &mut Vec<u8>) -> Self {
        Self::of_values((0..width).map(|column| row.get_ref_unwrap(column)), buffer)
    }

    /// Takes in the rows of `other`.
    pub fn add(&mut self, other: Self) {
        self.row_count = self.row_count.wrapping_add(other.row_count);
        self.hash_sum = self.hash_sum.wrapping_add(other.hash_sum);
    }

    fn negated(self) -> Self {
        Self { row_count: self.row_count.wrapping_neg(), hash_sum: self.hash_sum.wrapping_neg() }
    }
}

/// Appends a value so that no two rows give the same bytes. Changing this needs a new format version.
pub fn encode(value: ValueRef<'_>, bytes: &mut Vec<u8>) {
    let (tag, number, content): (u8, u64, &[u8]) = match value {
        ValueRef::Null => (0, 0, &[]),
        ValueRef::Integer(integer) => (1, integer.cast_unsigned(), &[]),
        // SQLite stores -0.0 as 0, which is what the addition makes of it.
        ValueRef::Real(real) => (2, (real + 0.0).to_bits(), &[]),
        ValueRef::Text(text) => (3, text.len() as u64, text),
        ValueRef::Blob(blob) => (4, blob.len() as u64, blob),
    };
    bytes.push(tag);
    bytes.extend_from_slice(&number.to_le_bytes());
    bytes.extend_from_slice(content);
}

/// The names of the tables that have a checksum, each after those that it belongs to.
pub fn checked_tables() -> impl Iterator<Item = &'static str> {
    schema::CURRENT.tables().map(|table| &*table.name).filter(|name| *name != CHECKSUM_TABLE)
}

/// A checksum for each table, by its name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Checksums(BTreeMap<String, Checksum>);

impl Checksums {
    /// Reads the checksums that the study holds.
    pub fn stored(connection: &Connection) -> Result<Self> {
        let sql = format!("SELECT table_name, row_count, hash_sum FROM {CHECKSUM_TABLE}");
        let mut statement = connection.prepare_cached(&sql)?;
        let rows = statement.query_map([], |row| {
            Ok((row.get(0)?, Checksum { row_count: row.get(1)?, hash_sum: row.get(2)? }))
        })?;
        Ok(Self(rows.collect::<Result<_, _>>()?))
    }

    /// Computes the checksums of the rows as they are now. This reads the whole study.
    pub fn computed(connection: &Connection) -> Result<Self> {
        let mut all = BTreeMap::new();
        let mut buffer = Vec::new();
        for table in checked_tables() {
            let mut statement =
                connection.prepare(&format!("SELECT * FROM {table} NOT INDEXED"))?;
            let width = statement.column_count();
            let mut rows = statement.query([])?;
            let mut checksum = Checksum::default();
            while let Some(row) = rows.next()? {
                checksum.add(Checksum::of_row(row, width, &mut buffer));
            }
            all.insert(table.to_owned(), checksum);
        }
        Ok(Self(all))
    }

    pub fn store(&self, connection: &Connection) -> Result<()> {
        let sql = format!("INSERT OR REPLACE INTO {CHECKSUM_TABLE} VALUES (?, ?, ?)");
        let mut statement = connection.prepare_cached(&sql)?;
        for (table, checksum) in &self.0 {
            statement.execute(params![table, checksum.row_count, checksum.hash_sum])?;
        }
        Ok(())
    }

    pub fn verify(&self, table: &str, found: Checksum) -> Result<()> {
        ensure!(self.0.get(table) == Some(&found), "its table {table} does not match its checksum");
        Ok(())
    }

    /// Reads the whole study, and fails if a table does not match.
    pub fn verify_all(&self, connection: &Connection) -> Result<()> {
        for (table, found) in Self::computed(connection)?.0 {
            self.verify(&table, found)?;
        }
        Ok(())
    }

    pub fn add(&mut self, changes: Self) {
        for (table, change) in changes.0 {
            self.0.entry(table).or_default().add(change);
        }
    }
}

/// Sums up how one connection changes the tables.
///
/// Temporary triggers, which are no part of the file, report each row that comes or goes. So no
/// statement can be forgotten, and rows that go by a cascade or by `INSERT OR REPLACE` count too.
pub struct ChangeTracker {
    changes: Arc<Mutex<Checksums>>,
}

impl ChangeTracker {
    pub fn install(connection: &Connection) -> Result<Self> {
        let changes = Arc::new(Mutex::new(Checksums::default()));
        for (function, is_removal) in [("row_added", false), ("row_removed", true)] {
            let changes = Arc::clone(&changes);
            // The arguments are the table's name and the row's values.
            connection.create_scalar_function(
                function,
                -1,
                FunctionFlags::SQLITE_UTF8,
                move |call| {
                    let values = (1..call.len()).map(|index| call.get_raw(index));
                    let row = Checksum::of_values(values, &mut Vec::new());
                    let change = if is_removal { row.negated() } else { row };
                    let mut changes = changes.lock().expect("no thread has panicked");
                    changes.0.entry(call.get(0)?).or_default().add(change);
                    Ok(true)
                },
            )?;
        }
        // Without this, a row that is replaced fires no trigger.
        connection.pragma_update(None, "recursive_triggers", true)?;
        for table in checked_tables() {
            let columns = schema::stored_columns(connection, table)?;
            let added = format!("SELECT row_added('{table}', new.{});", columns.join(", new."));
            let removed = format!("SELECT row_removed('{table}', old.{});", columns.join(", old."));
            connection.execute_batch(&format!(
                "CREATE TEMP TRIGGER {table}_insert AFTER INSERT ON main.{table} BEGIN {added} END;
                 CREATE TEMP TRIGGER {table}_delete AFTER DELETE ON main.{table} BEGIN {removed} END;
                 CREATE TEMP TRIGGER {table}_update AFTER UPDATE ON main.{table}
                 BEGIN {removed} {added} END;"
            ))?;
        }
        Ok(Self { changes })
    }

    /// The changes since the last call.
    pub fn take(&self) -> Checksums {
        std::mem::take(&mut self.changes.lock().expect("no thread has panicked"))
    }
}
