//! The tables, views and indexes that a user has added to a study, which its copies keep.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, params_from_iter};

use super::file::{self, Format};
use super::read;
use super::schema::{self, Object, Schema, quoted};
use crate::store::query::query_all;

/// A value of a user's table. Unlike rusqlite's, it can hold text that is not UTF-8.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Cell {
    Null,
    Integer(i64),
    /// The bits of the number.
    Real(u64),
    Text(Vec<u8>),
    Blob(Vec<u8>),
}

impl Cell {
    fn of(value: ValueRef<'_>) -> Self {
        match value {
            ValueRef::Null => Self::Null,
            ValueRef::Integer(integer) => Self::Integer(integer),
            ValueRef::Real(real) => Self::Real(real.to_bits()),
            ValueRef::Text(text) => Self::Text(text.into()),
            ValueRef::Blob(blob) => Self::Blob(blob.into()),
        }
    }

    fn value(&self) -> ValueRef<'_> {
        match self {
            Self::Null => ValueRef::Null,
            Self::Integer(integer) => ValueRef::Integer(*integer),
            Self::Real(bits) => ValueRef::Real(f64::from_bits(*bits)),
            Self::Text(text) => ValueRef::Text(text),
            Self::Blob(blob) => ValueRef::Blob(blob),
        }
    }
}

/// One object that a user has added.
struct Addition {
    object: Object,
    /// `None` for an index, a view or a virtual table, which have no rows of their own.
    rows: Option<Vec<Vec<Cell>>>,
    /// Whether it is a table in which a virtual table, such as one for full-text search, keeps its data.
    is_shadow: bool,
}

/// All that users have added to one study or to several.
#[derive(Default)]
pub struct Additions {
    all: Vec<Addition>,
}

impl Additions {
    /// Reads them from a study that is about to be copied. It also looks for the damage that checksums
    /// cannot show, which the copy would hide: in the additions, and in a study of format version 4.
    pub fn read(path: &Path) -> Result<Self> {
        file::read(path, |connection, format| {
            let mut objects = Schema::of(connection)?.objects;
            objects.retain(|object| !format.schema().contains(object));
            if format == Format::Version4 {
                read::load_and_check(connection, format)?;
            } else if !objects.is_empty() {
                file::check_integrity(connection)?;
            }
            let all = objects.into_iter().map(|object| Addition::read(connection, object));
            Ok(Self { all: all.collect::<Result<_>>()? })
        })
    }

    /// Describes each addition in words, such as "the table notes".
    pub fn descriptions(&self) -> Vec<String> {
        self.all.iter().filter(|addition| !addition.is_shadow).map(Addition::description).collect()
    }

    /// Takes in those of another study. A table that both have gets the rows of both, and a row that
    /// both have counts once, as the studies may be copies of one another.
    pub fn merge(&mut self, other: Self) -> Result<()> {
        for addition in other.all {
            let name = &addition.object.name;
            let known = self.all.iter_mut().find(|it| it.object.name.eq_ignore_ascii_case(name));
            let Some(known) = known else {
                self.all.push(addition);
                continue;
            };
            ensure!(
                known.object.sql.split_whitespace().eq(addition.object.sql.split_whitespace()),
                "{} is declared differently in an earlier study; give one of them another name",
                addition.description()
            );
            if let (Some(rows), Some(more)) = (&mut known.rows, addition.rows) {
                add_new_rows(rows, more);
            }
        }
        Ok(())
    }

    /// Adds them to a draft that has none yet.
    pub(super) fn write(&self, connection: &mut Connection) -> Result<()> {
        connection.pragma_update(None, "foreign_keys", false)?;
        // Tables come before the indexes on them. A virtual table creates its shadow tables itself.
        let mut in_order: Vec<&Addition> = self.all.iter().filter(|it| !it.is_shadow).collect();
        in_order.sort_by_key(|addition| !addition.object.is_table());
        for addition in in_order {
            connection.execute(&addition.object.sql, []).with_context(|| addition.failure())?;
        }
        let transaction = connection.transaction()?;
        for addition in &self.all {
            addition.write_rows(&transaction).with_context(|| addition.failure())?;
        }
        Ok(transaction.commit()?)
    }
}

/// Appends the rows of `more`, less one for each equal row that `rows` has already.
fn add_new_rows(rows: &mut Vec<Vec<Cell>>, more: Vec<Vec<Cell>>) {
    let mut unmatched: HashMap<Vec<Cell>, usize> = HashMap::new();
    for row in rows.iter() {
        *unmatched.entry(row.clone()).or_default() += 1;
    }
    for row in more {
        match unmatched.get_mut(&row) {
            Some(count) if *count > 0 => *count -= 1,
            _ => rows.push(row),
        }
    }
}

impl Addition {
    fn read(connection: &Connection, object: Object) -> Result<Self> {
        if !object.is_table() {
            return Ok(Self { object, rows: None, is_shadow: false });
        }
        let sql = "SELECT type FROM pragma_table_list(?) WHERE schema = 'main'";
        let kind: String = connection.query_row(sql, [&object.name], |row| row.get(0))?;
        if kind == "virtual" {
            return Ok(Self { object, rows: None, is_shadow: false });
        }
        let columns = schema::stored_columns(connection, &object.name)?;
        let sql =
            format!("SELECT {} FROM {} NOT INDEXED", columns.join(", "), quoted(&object.name));
        let rows = query_all(connection, &sql, [], |row| {
            Ok((0..columns.len()).map(|column| Cell::of(row.get_ref_unwrap(column))).collect())
        })?;
        Ok(Self { object, rows: Some(rows), is_shadow: kind == "shadow" })
    }

    fn write_rows(&self, connection: &Connection) -> Result<()> {
        let Some(rows) = &self.rows else { return Ok(()) };
        let table = quoted(&self.object.name);
        if self.is_shadow {
            connection.execute(&format!("DELETE FROM {table}"), [])?;
        }
        let columns = schema::stored_columns(connection, &self.object.name)?;
        let marks = vec!["?"; columns.len()].join(", ");
        // `OR ABORT` overrules a table that is declared to drop a conflicting row without a word.
        let sql = format!("INSERT OR ABORT INTO {table} ({}) VALUES ({marks})", columns.join(", "));
        let mut statement = connection.prepare(&sql)?;
        for row in rows {
            statement.execute(params_from_iter(row.iter().map(Cell::value)))?;
        }
        Ok(())
    }

    fn description(&self) -> String {
        format!("the {} {}", self.object.kind, self.object.name)
    }

    fn failure(&self) -> String {
        format!("{} that you added cannot be copied; change it or drop it", self.description())
    }
}
