//! Reads whole tables, and verifies the very rows that it hands on.

use anyhow::Result;
use rusqlite::{Connection, Row};

use super::checksums::{Checksum, Checksums};
use super::file::Format;
use super::format_4;

/// The tables of a study, with the columns of the current format whichever format it has.
pub struct Tables<'a> {
    connection: &'a Connection,
    /// A study of format version 4 has none.
    checksums: Option<Checksums>,
}

impl<'a> Tables<'a> {
    pub fn new(connection: &'a Connection, format: Format) -> Result<Self> {
        let checksums = match format {
            Format::Version4 => None,
            Format::Current => Some(Checksums::stored(connection)?),
        };
        Ok(Self { connection, checksums })
    }

    /// Calls `visit` for each row, in no particular order, and then fails if the table is damaged.
    /// `columns` must name all of the table's columns in their order, as the checksum covers them so.
    ///
    /// No index is used, so a damaged index cannot change what is read.
    pub fn scan(
        &self,
        table: &str,
        columns: &str,
        mut visit: impl FnMut(&Row<'_>) -> Result<()>,
    ) -> Result<()> {
        let source = match self.checksums {
            Some(_) => format!("{table} NOT INDEXED"),
            None if format_4::SCHEMA.find(table).is_none() => return Ok(()),
            None => format_4::source_of(table),
        };
        let mut statement = self.connection.prepare(&format!("SELECT {columns} FROM {source}"))?;
        let width = statement.column_count();
        let mut rows = statement.query([])?;
        let mut found = Checksum::default();
        let mut buffer = Vec::new();
        while let Some(row) = rows.next()? {
            if self.checksums.is_some() {
                found.add(Checksum::of_row(row, width, &mut buffer));
            }
            visit(row)?;
        }
        match &self.checksums {
            Some(checksums) => checksums.verify(table, found),
            None => Ok(()),
        }
    }

    /// Scans a table whose first column is an id. Returns each id with what `read` makes of its row,
    /// in the order of the ids.
    pub fn by_id<T>(
        &self,
        table: &str,
        columns: &str,
        mut read: impl FnMut(&Row<'_>) -> Result<T>,
    ) -> Result<Vec<(i64, T)>> {
        let mut all = Vec::new();
        self.scan(table, columns, |row| {
            all.push((row.get(0)?, read(row)?));
            Ok(())
        })?;
        all.sort_by_key(|(id, _)| *id);
        Ok(all)
    }
}

/// Looks an id up in what [`Tables::by_id`] has returned.
pub fn find<T>(rows: &[(i64, T)], id: i64) -> Result<&T> {
    match rows.binary_search_by_key(&id, |(id, _)| *id) {
        Ok(index) => Ok(&rows[index].1),
        Err(_) => anyhow::bail!("a row refers to a missing id, {id}"),
    }
}

pub fn blob<'a>(row: &'a Row<'_>, column: usize) -> Result<&'a [u8]> {
    Ok(row.get_ref(column)?.as_blob()?)
}

pub fn text<'a>(row: &'a Row<'_>, column: usize) -> Result<&'a str> {
    Ok(row.get_ref(column)?.as_str()?)
}

/// A column that holds JSON, or NULL.
pub fn json<T: serde::de::DeserializeOwned>(row: &Row<'_>, column: &str) -> Result<Option<T>> {
    Ok(row.get_ref(column)?.as_str_or_null()?.map(serde_json::from_str).transpose()?)
}

/// A column that holds the name of a value, or NULL.
pub fn named<T: std::str::FromStr<Err = anyhow::Error>>(
    row: &Row<'_>,
    column: &str,
) -> Result<Option<T>> {
    row.get_ref(column)?.as_str_or_null()?.map(str::parse).transpose()
}
