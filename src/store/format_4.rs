//! How format version 4 differs from the current one: it has no checksums, and lacks some columns.
//!
//! Such a study is read as it is, through [`source_of`], and [`migrate`]d when it is written to.

use std::sync::LazyLock;

use anyhow::{Result, ensure};
use rusqlite::Connection;

use super::schema::{self, Schema};

pub const VERSION: i32 = 4;

pub static SCHEMA: LazyLock<Schema> =
    LazyLock::new(|| Schema::declared_by(include_str!("format_4.sql")));

/// Each table that has gained columns since, with the SQL that works them out from an old row.
const ADDED_COLUMNS: &[(&str, &str)] = &[
    // The only project that was made for teaching is the demo, which is known by its first commit.
    (
        "project",
        "EXISTS (SELECT 1 FROM revision WHERE project_id = project.id AND position = 1
                 AND revision.name = '29430bb4331a813a8efed43aae583a3646fa1a7b') AS is_for_teaching",
    ),
    ("changed_file", "rowid AS id"),
    // A suite has rows of selections, known or not, at exactly the revisions where it is recorded.
    (
        "suite",
        "(SELECT count(DISTINCT revision_id) FROM selection WHERE suite_id = suite.id) AS recorded",
    ),
];

/// What to select from, to get a table's rows with the columns of the current format.
pub fn source_of(table: &str) -> String {
    match ADDED_COLUMNS.iter().find(|(name, _)| *name == table) {
        Some((_, columns)) => format!("(SELECT *, {columns} FROM main.{table} NOT INDEXED)"),
        None => format!("main.{table} NOT INDEXED"),
    }
}

/// Gives the study the current tables and views, but neither their checksums nor the new version.
/// It must run in a transaction, with foreign keys off.
///
/// Rows keep their ids, so the user's own tables and views go on working. A table that gains columns
/// is copied aside, created anew and filled again.
pub fn migrate(connection: &Connection) -> Result<()> {
    let mut additions = Schema::of(connection)?;
    additions.objects.retain(|object| !SCHEMA.contains(object));
    for object in &additions.objects {
        ensure!(
            schema::CURRENT.find(&object.name).is_none(),
            "rtscope needs the name of your {} {}; give that another name",
            object.kind,
            object.name
        );
    }

    for (table, _) in ADDED_COLUMNS {
        let source = source_of(table);
        connection
            .execute(&format!("CREATE TEMP TABLE old_{table} AS SELECT * FROM {source}"), [])?;
    }
    let present = Schema::of(connection)?;
    for object in &SCHEMA.objects {
        if present.contains(object) && !schema::CURRENT.contains(object) {
            connection
                .execute(&format!("DROP {} IF EXISTS main.{}", object.kind, object.name), [])?;
        }
    }
    schema::CURRENT.create_missing(connection)?;
    for (table, _) in ADDED_COLUMNS {
        let columns = schema::stored_columns(connection, table)?.join(", ");
        connection.execute_batch(&format!(
            "INSERT INTO main.{table} SELECT {columns} FROM temp.old_{table};
             DROP TABLE temp.old_{table};"
        ))?;
    }
    // The user's indexes on the dropped tables went with them.
    additions.create_missing(connection)
}
