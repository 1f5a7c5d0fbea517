//! The data file of coverage.py, an SQLite database, with a context for each test.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use rusqlite::{Connection, OpenFlags};

use super::coverage::{Format, Lines};
use crate::import::input;
use crate::study::Name;

const SCHEMA: i64 = 7;
/// Of a bitmap of lines.
const MAX_BYTES: usize = 1 << 20;

pub const FORMAT: Format = Format {
    what: ".coverage file",
    is_file: |path| {
        let name = input::file_name(path);
        name.starts_with(".coverage.")
            || name.ends_with(".coverage")
            || input::has_extension(path, &["sqlite"]) && name.contains("coverage")
    },
    read: |path, lines| {
        crate::text_file::check_size(path)
            .and_then(|()| read(path, lines).with_context(|| path.display().to_string()))
    },
    advice: "measure with `pytest --cov --cov-context=test`",
};

fn read(path: &Path, all: &mut Lines) -> Result<()> {
    let connection =
        Connection::open_with_flags(std::path::absolute(path)?, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    // A view in a table's place could run for ever.
    let sql = "SELECT count(*) FROM sqlite_schema WHERE type = 'table'
               AND name IN ('coverage_schema', 'file', 'context', 'arc', 'line_bits')";
    if !connection.query_row(sql, [], |row| row.get::<_, u32>(0)).is_ok_and(|tables| tables == 5) {
        bail!(
            "it is no data file of coverage.py 5 or later, which is an SQLite file named .coverage"
        );
    }
    let schema: i64 =
        connection.query_row("SELECT version FROM coverage_schema", [], |row| row.get(0))?;
    ensure!(schema == SCHEMA, "it has schema {schema}, and rtscope reads {SCHEMA}");

    for (table, columns) in [("arc", "fromno, tono, x''"), ("line_bits", "0, 0, numbits")] {
        let sql = format!(
            "SELECT x.rowid, path, context, {columns} FROM {table} x
             LEFT JOIN file f ON f.id = file_id LEFT JOIN context c ON c.id = context_id"
        );
        let (mut statement, mut test) = (connection.prepare(&sql)?, Name::default());
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let number: i64 = row.get(0)?;
            let mut add = || -> Result<()> {
                let (context, bits) =
                    (test_of(row.get_ref(2)?.as_str()?), row.get_ref(5)?.as_blob()?);
                ensure!(
                    bits.len() <= MAX_BYTES,
                    "it is over the limit of {} lines a file",
                    8 * MAX_BYTES
                );
                if *test != *context {
                    test = context.into();
                }
                // A negative number enters or leaves the code that starts at that line.
                let ends = [row.get::<_, i64>(3)?, row.get(4)?]
                    .into_iter()
                    .filter_map(|it| u32::try_from(it).ok());
                let set = (0..8 * bits.len() as u32)
                    .filter(|line| bits[*line as usize / 8] >> (line % 8) & 1 == 1);
                let lines = &mut all.entry(row.get(1)?).or_default().lines;
                for line in ends.chain(set).filter(|line| *line > 0) {
                    lines.entry(line).or_default().insert(test.clone());
                }
                Ok(())
            };
            add().with_context(|| format!("table {table}, row {number}"))?;
        }
    }
    Ok(())
}

fn test_of(context: &str) -> &str {
    ["|setup", "|run", "|teardown"]
        .iter()
        .find_map(|phase| context.strip_suffix(phase))
        .unwrap_or(context)
}
