//! Tells a study from any other file, and one format version from another.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use rusqlite::{Connection, ErrorCode, OpenFlags};

/// "RTSc"
const APPLICATION_ID: i32 = 0x5254_5363;

/// Step `n` takes a study from format version `n` to `n + 1`. Released steps never change.
const MIGRATIONS: &[&str] = &[include_str!("schema.sql"), include_str!("schema-2.sql")];

/// A collection holds the file for one short transaction at a time.
const WAIT_FOR_WRITER: Duration = Duration::from_secs(30);

pub fn open_existing(path: &Path) -> Result<Connection> {
    let metadata = std::fs::metadata(path).context("it cannot be opened")?;
    if metadata.is_dir() {
        bail!("it is a folder, not a study; `rtscope collect` makes a study of a repository");
    }
    if metadata.len() == 0 {
        bail!("the file is empty");
    }
    // Write access, where it is granted, lets SQLite undo a transaction that was cut short.
    let connection = connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    check(&connection)?;
    connection.pragma_update(None, "query_only", true)?;
    Ok(connection)
}

pub fn open_for_writing(path: &Path) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE;
    let mut connection = connect(path, flags)?;
    let is_new = std::fs::metadata(path)?.len() == 0;
    let version = if is_new { 0 } else { check(&connection)? };
    for (from, step) in MIGRATIONS.iter().enumerate().skip(version) {
        let transaction = connection.transaction()?;
        transaction.execute_batch(step)?;
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.pragma_update(None, "user_version", from as u32 + 1)?;
        transaction.commit()?;
    }
    connection.pragma_update(None, "foreign_keys", true)?;
    Ok(connection)
}

fn connect(path: &Path, flags: OpenFlags) -> Result<Connection> {
    // Made absolute so that SQLite reads no name, such as `:memory:`, as anything but a file.
    let connection = Connection::open_with_flags(std::path::absolute(path)?, flags)?;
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
        Err(error) => return Err(error).context("it is damaged"),
    }
    match usize::try_from(pragma("user_version")?) {
        Ok(version) if version > MIGRATIONS.len() => bail!(
            "it has format version {version}, from a newer rtscope; this one reads up to {}",
            MIGRATIONS.len()
        ),
        Ok(version @ 1..) => Ok(version),
        _ => bail!("it is damaged: it has no format version"),
    }
}
