//! The tables, indexes and views that a study must have, and those that a file has.

use std::sync::LazyLock;

use anyhow::{Result, ensure};
use rusqlite::Connection;

use crate::store::query::query_all;

/// The format version that this release writes.
pub const VERSION: i32 = 5;

/// The schema of [`VERSION`].
pub static CURRENT: LazyLock<Schema> =
    LazyLock::new(|| Schema::declared_by(include_str!("schema.sql")));

/// A table, an index, a view or a trigger.
#[derive(Clone, Debug)]
pub struct Object {
    /// As SQLite calls it: `table`, `index`, `view` or `trigger`.
    pub kind: String,
    pub name: String,
    /// The statement that creates it.
    pub sql: String,
}

impl Object {
    pub fn is_table(&self) -> bool {
        self.kind == "table"
    }

    /// Whether both are declared in the same words, whatever the comments and the line ends.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.kind == other.kind && self.name == other.name && words(&self.sql).eq(words(&other.sql))
    }
}

fn lines_without_comments(sql: &str) -> impl Iterator<Item = &str> {
    sql.lines().map(|line| line.split_once("--").map_or(line, |(code, _)| code.trim_end()))
}

fn words(sql: &str) -> impl Iterator<Item = &str> {
    lines_without_comments(sql).flat_map(str::split_ascii_whitespace)
}

/// A name as SQL must spell it, whatever characters it has.
pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// The objects of a database, in the order of their creation, without those that SQLite makes itself.
pub struct Schema {
    pub objects: Vec<Object>,
}

impl Schema {
    pub fn of(connection: &Connection) -> Result<Self> {
        let sql = "SELECT type, name, sql FROM main.sqlite_schema WHERE name NOT GLOB 'sqlite_*'";
        let objects = query_all(connection, sql, [], |row| {
            Ok(Object { kind: row.get(0)?, name: row.get(1)?, sql: row.get(2)? })
        })?;
        Ok(Self { objects })
    }

    /// The schema that one of our own SQL files declares.
    pub fn declared_by(sql: &str) -> Self {
        let declare = || {
            let model = Connection::open_in_memory()?;
            model.execute_batch(&lines_without_comments(sql).collect::<Vec<_>>().join("\n"))?;
            Self::of(&model)
        };
        declare().expect("the built-in schema is valid")
    }

    pub fn tables(&self) -> impl Iterator<Item = &Object> {
        self.objects.iter().filter(|object| object.is_table())
    }

    /// Like SQLite, it ignores the case of a name.
    pub fn find(&self, name: &str) -> Option<&Object> {
        self.objects.iter().find(|object| object.name.eq_ignore_ascii_case(name))
    }

    pub fn contains(&self, wanted: &Object) -> bool {
        self.find(&wanted.name).is_some_and(|object| object.is_same_as(wanted))
    }

    /// Fails unless it has each of the `expected` objects unchanged, and no trigger. A view or a
    /// computed column in a table's place, or a trigger, could run for ever.
    pub fn ensure_has<'a>(&self, expected: impl IntoIterator<Item = &'a Object>) -> Result<()> {
        for object in expected {
            ensure!(
                self.contains(object),
                "its {} {} is missing or altered",
                object.kind,
                object.name
            );
        }
        let has_trigger = self.objects.iter().any(|object| object.kind == "trigger");
        ensure!(!has_trigger, "a trigger was added to it");
        Ok(())
    }

    /// Creates those of its objects whose names the database does not have yet.
    pub fn create_missing(&self, connection: &Connection) -> Result<()> {
        let present = Self::of(connection)?;
        for object in &self.objects {
            if present.find(&object.name).is_none() {
                connection.execute(&object.sql, [])?;
            }
        }
        Ok(())
    }
}

/// The columns of a table that hold stored values, in order, each quoted.
pub fn stored_columns(connection: &Connection, table: &str) -> Result<Vec<String>> {
    let sql = "SELECT name FROM pragma_table_xinfo(?, 'main') WHERE hidden = 0 ORDER BY cid";
    query_all(connection, sql, [table], |row| Ok(quoted(row.get_ref(0)?.as_str()?)))
}
