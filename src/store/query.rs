//! Runs a query and collects its rows.

use anyhow::Result;
use rusqlite::{Connection, Params, Row};

pub fn query_all<T>(
    connection: &Connection,
    sql: &str,
    params: impl Params,
    read: impl FnMut(&Row<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    connection.prepare(sql)?.query_and_then(params, read)?.collect()
}
