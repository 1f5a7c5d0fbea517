//! Tells a study from any other file, and one format version from another.

use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::claim;
use crate::study::Study;

/// "RTSc"
const APPLICATION_ID: i32 = 0x5254_5363;

/// Step `n` takes a study from format version `n` to `n + 1`. Released steps never change.
const MIGRATIONS: &[&str] = &[
    include_str!("schema.sql"),
    include_str!("schema-2.sql"),
    include_str!("schema-3.sql"),
    include_str!("schema-4.sql"),
];

/// A collection holds the file for one short transaction at a time.
const WAIT_FOR_WRITER: Duration = Duration::from_secs(30);

/// Writes neither to the file nor beside it.
pub fn read<T>(path: &Path, read: impl Fn(&Connection) -> Result<T>) -> Result<T> {
    ensure!(
        path.exists() || !claim::is_begun(path),
        "its collection has not finished the first commit yet"
    );
    let metadata = fs::metadata(path).context("it cannot be opened")?;
    ensure!(
        !metadata.is_dir(),
        "it is a folder, not a study; `rtscope collect` makes a study of a repository"
    );
    ensure!(metadata.is_file(), "it is no ordinary file");
    ensure!(metadata.len() > 0, "the file is empty");
    File::open(path).context("it cannot be opened")?;
    let checked = |connection: Connection| check(&connection).and_then(|_| read(&connection));
    match checked(connect(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?) {
        // A writer was killed within a transaction. Undoing that is writing, so a copy is read.
        Err(error) if needs_rollback(&error) => {
            let folder = tempfile::tempdir()?;
            let copy = folder.path().join("study.db");
            // Not `fs::copy`, which would keep a read-only file read-only.
            fs::write(claim::journal(&copy), fs::read(claim::journal(&path.canonicalize()?))?)?;
            std::io::copy(&mut File::open(path)?, &mut File::create(&copy)?)?;
            checked(connect(&copy, OpenFlags::SQLITE_OPEN_READ_WRITE)?)
        }
        result => result,
    }
}

fn needs_rollback(error: &anyhow::Error) -> bool {
    let code = error.downcast_ref().and_then(rusqlite::Error::sqlite_error);
    code.is_some_and(|code| code.extended_code.get() == rusqlite::ffi::SQLITE_READONLY_ROLLBACK)
}

pub fn open_for_writing(path: &Path) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE;
    let mut connection = connect(path, flags)?;
    let is_new = fs::metadata(path)?.len() == 0;
    let version = if is_new { 0 } else { check(&connection)? };
    if version < MIGRATIONS.len() {
        connection.pragma_update(None, "foreign_keys", false)?;
        let transaction = connection.transaction()?;
        migrate(&transaction, version)?;
        transaction.commit()?;
    }
    connection.pragma_update(None, "foreign_keys", true)?;
    Ok(connection)
}

/// The steps change only the tables, so the study is read first and then written anew.
fn migrate(connection: &Connection, version: usize) -> Result<()> {
    let study = if version == 0 { Study::default() } else { super::read::load_within(connection)? };
    MIGRATIONS[version..].iter().try_for_each(|step| connection.execute_batch(step))?;
    clear(connection)?;
    super::write::fill(connection, &study)?;
    connection.pragma_update(None, "application_id", APPLICATION_ID)?;
    Ok(connection.pragma_update(None, "user_version", MIGRATIONS.len() as u32)?)
}

/// Empties rtscope's own tables: the later ones first, as they refer to the earlier.
pub fn clear(connection: &Connection) -> Result<()> {
    for (table, _) in tables(&model(MIGRATIONS.len())?)?.into_iter().rev() {
        connection.execute(&format!("DELETE FROM {table}"), [])?;
    }
    Ok(())
}

fn connect(path: &Path, flags: OpenFlags) -> Result<Connection> {
    // Made absolute so that SQLite reads no name, such as `:memory:`, as anything but a file.
    let connection = Connection::open_with_flags(
        std::path::absolute(path)?,
        flags | OpenFlags::SQLITE_OPEN_NO_MUTEX,
    )?;
    connection.busy_timeout(WAIT_FOR_WRITER)?;
    Ok(connection)
}

/// The format version of a study that this release can read.
pub fn check(connection: &Connection) -> Result<usize> {
    let pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    match pragma("application_id") {
        Ok(APPLICATION_ID) => {}
        Ok(_) => bail!("it is an SQLite file of another program, not a study"),
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::NotADatabase) => {
            bail!("it is not a study (not an SQLite file)")
        }
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => {
            bail!("another program keeps it locked")
        }
        Err(error) => return Err(error).context("it is damaged or cut short"),
    }
    match usize::try_from(pragma("user_version")?) {
        Ok(version) if version > MIGRATIONS.len() => bail!(
            "it has format version {version}, from a newer rtscope; this one reads up to {}",
            MIGRATIONS.len()
        ),
        Ok(version @ 1..) => {
            check_tables(connection, version).context("it is damaged").map(|()| version)
        }
        _ => bail!("it is damaged: it has no format version"),
    }
}

/// Each with its declaration.
fn tables(connection: &Connection) -> Result<Vec<(String, String)>> {
    let sql = "SELECT name, sql FROM sqlite_schema WHERE type = 'table'";
    super::read::rows(connection, sql, [], |row| Ok(row.try_into()?))
}

/// An empty study of that format version.
fn model(version: usize) -> Result<Connection> {
    let model = Connection::open_in_memory()?;
    MIGRATIONS[..version].iter().try_for_each(|step| model.execute_batch(step))?;
    Ok(model)
}

/// A view or a computed column in a table's place, or a trigger, could run for ever.
fn check_tables(connection: &Connection, version: usize) -> Result<()> {
    let found = tables(connection)?;
    for (name, sql) in tables(&model(version)?)? {
        // A checkout on Windows may have given the schema other line ends.
        let is_same = |it: &(String, String)| it.1.split_whitespace().eq(sql.split_whitespace());
        ensure!(found.iter().any(is_same), "its table {name} is missing or altered");
    }
    let has_trigger =
        connection.prepare("SELECT 1 FROM sqlite_schema WHERE type = 'trigger'")?.exists([])?;
    ensure!(!has_trigger, "a trigger was added to it");
    Ok(())
}
