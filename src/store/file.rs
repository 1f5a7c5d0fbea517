//! Opens an SQLite file, tells a study from any other file, and one format version from another.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::format_4;
use super::schema::{self, Schema};
use super::write::lock;

/// "RTSc"
const APPLICATION_ID: i32 = 0x5254_5363;
/// Where an SQLite file has its application id.
const APPLICATION_ID_BYTES: std::ops::Range<usize> = 68..72;

/// A collection holds the file for one short transaction at a time.
const WAIT_FOR_WRITER: Duration = Duration::from_secs(30);
/// How often a reader tries again if it failed on a file that was being written.
const RETRIES: usize = 5;

pub const DAMAGED: &str = "it is damaged";

/// A format version that this release reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Version4,
    Current,
}

impl Format {
    pub fn schema(self) -> &'static Schema {
        match self {
            Self::Version4 => &format_4::SCHEMA,
            Self::Current => &schema::CURRENT,
        }
    }
}

/// Calls `read` within one transaction, so that it sees a collection in progress at a whole revision.
/// Writes neither to the file nor beside it.
pub fn read<T>(path: &Path, read: impl Fn(&Connection, Format) -> Result<T>) -> Result<T> {
    // Where the file system has no locks, nothing keeps a writer from committing during a reading.
    let stamp = || fs::metadata(path).ok().map(|file| (file.len(), file.modified().ok()));
    let mut retries = 0;
    loop {
        let before = stamp();
        let result = read_once(path, &read);
        if result.is_ok() || stamp() == before || retries == RETRIES {
            return result.with_context(|| format!("cannot read {}", path.display()));
        }
        retries += 1;
    }
}

fn read_once<T>(path: &Path, read: impl Fn(&Connection, Format) -> Result<T>) -> Result<T> {
    ensure!(
        path.exists() || !lock::is_begun(path),
        "its collection has not finished the first commit yet"
    );
    let metadata = fs::metadata(path).context("it cannot be opened")?;
    ensure!(
        !metadata.is_dir(),
        "it is a folder, not a study; `rtscope collect` makes a study of a repository"
    );
    ensure!(metadata.is_file(), "it is no ordinary file");
    ensure!(metadata.len() > 0, "the file is empty");
    let has_locks = lock::is_lockable(File::open(path).context("it cannot be opened")?);

    let read_from = |mut connection: Connection| {
        let transaction = connection.transaction()?;
        read(&transaction, identify(&transaction)?)
    };
    match read_from(connect(path, OpenFlags::SQLITE_OPEN_READ_ONLY, has_locks)?) {
        // A writer was killed within a transaction. Undoing that is writing, so a copy is read.
        Err(error) if needs_rollback(&error) => {
            let folder = tempfile::tempdir()?;
            let copy = folder.path().join("study.db");
            copy_with_journal(&path.canonicalize()?, &copy)?;
            read_from(connect(&copy, OpenFlags::SQLITE_OPEN_READ_WRITE, false)?)
        }
        result => result,
    }
}

fn needs_rollback(error: &anyhow::Error) -> bool {
    let code = error.downcast_ref().and_then(rusqlite::Error::sqlite_error);
    code.is_some_and(|code| code.extended_code.get() == rusqlite::ffi::SQLITE_READONLY_ROLLBACK)
}

/// Copies a study together with what undoes its unfinished transaction, if it has one.
pub fn copy_with_journal(study: &Path, copy: &Path) -> Result<()> {
    match fs::read(journal(study)) {
        Ok(bytes) => fs::write(journal(copy), bytes)?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        Err(error) => return Err(error.into()),
    }
    // Not `fs::copy`, which would keep a read-only file read-only.
    io::copy(&mut File::open(study)?, &mut File::create(copy)?)?;
    Ok(())
}

/// Where SQLite keeps what undoes an unfinished transaction.
pub fn journal(study: &Path) -> PathBuf {
    with_suffix(study, "-journal")
}

/// Removes the files that SQLite keeps beside a study. It would apply them to the next file of that name.
pub fn remove_journals(study: &Path) {
    for suffix in ["-journal", "-wal", "-shm"] {
        let _ = fs::remove_file(with_suffix(study, suffix));
    }
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// `has_locks` says whether SQLite is to lock the file. It fails if it tries on a file system that cannot.
pub fn connect(path: &Path, flags: OpenFlags, has_locks: bool) -> Result<Connection> {
    // Made absolute so that SQLite reads no name, such as `:memory:`, as anything but a file.
    let path = std::path::absolute(path)?;
    let flags = flags | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = if has_locks || !cfg!(unix) {
        Connection::open_with_flags(path, flags)?
    } else {
        Connection::open_with_flags_and_vfs(path, flags, "unix-none")?
    };
    connection.busy_timeout(WAIT_FOR_WRITER)?;
    Ok(connection)
}

/// Creates whatever the database lacks of the current schema, and says so in its header.
pub fn declare_current_format(connection: &Connection) -> Result<()> {
    schema::CURRENT.create_missing(connection)?;
    connection.pragma_update(None, "application_id", APPLICATION_ID)?;
    Ok(connection.pragma_update(None, "user_version", schema::VERSION)?)
}

/// The format of the study that `connection` has open.
///
/// The header and the schema must agree, so that damage to one of them is told by the other. A file
/// with the current tables is never read as an older study, which would have no checksums.
pub fn identify(connection: &Connection) -> Result<Format> {
    let pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    let application_id = match pragma("application_id") {
        Ok(id) => id,
        Err(error) => match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) if !has_our_application_id(connection) => {
                bail!("it is not a study (not an SQLite file)")
            }
            Some(ErrorCode::DatabaseBusy) => bail!("another program keeps it locked"),
            _ => return Err(error).context("it is damaged or cut short"),
        },
    };
    let version = pragma("user_version").context(DAMAGED)?;
    let found = Schema::of(connection);
    let has_tables_of = |format: Format| {
        let Ok(found) = &found else { return false };
        format.schema().tables().all(|table| found.contains(table))
    };

    if application_id != APPLICATION_ID {
        let is_study = has_tables_of(Format::Current) || has_tables_of(Format::Version4);
        ensure!(!is_study, "{DAMAGED}: its header has lost the application id");
        bail!("it is an SQLite file of another program, not a study");
    }
    if version == schema::VERSION {
        found.and_then(|found| found.ensure_has(&schema::CURRENT.objects)).context(DAMAGED)?;
        return Ok(Format::Current);
    }
    if version == format_4::VERSION && !has_tables_of(Format::Current) {
        found.and_then(|found| found.ensure_has(format_4::SCHEMA.tables())).context(DAMAGED)?;
        return Ok(Format::Version4);
    }
    let has_known_tables = has_tables_of(Format::Current) || has_tables_of(Format::Version4);
    Err(unreadable_version(version, has_known_tables))
}

fn unreadable_version(version: i32, has_known_tables: bool) -> anyhow::Error {
    let mismatch = format!("its format version, {version}, does not fit its tables");
    if version > schema::VERSION && has_known_tables {
        anyhow!("{DAMAGED}, or from a newer rtscope: {mismatch}")
    } else if version > schema::VERSION {
        anyhow!(
            "it has format version {version}, from a newer rtscope; this one reads up to {}",
            schema::VERSION
        )
    } else if version < 1 || has_known_tables {
        anyhow!("{DAMAGED}: {mismatch}")
    } else {
        anyhow!(
            "it has format version {version}, from before the first release; collect it again, \
             or convert it with `export` of rtscope 0.1.0"
        )
    }
}

/// Looks at the bytes themselves, for a file whose header SQLite refuses.
fn has_our_application_id(connection: &Connection) -> bool {
    let Some(path) = connection.path() else { return false };
    let mut header = [0; APPLICATION_ID_BYTES.end];
    let is_read = File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_ok();
    is_read && header[APPLICATION_ID_BYTES] == APPLICATION_ID.to_be_bytes()
}

/// Has SQLite check its own structures: pages, free lists, and each index against its table.
pub fn check_integrity(connection: &Connection) -> Result<()> {
    let found = connection.query_row("PRAGMA main.integrity_check(1)", [], |row| row.get(0));
    let found: String = found.context(DAMAGED)?;
    ensure!(found == "ok", "{DAMAGED}: {}", found.lines().last().unwrap_or_default());
    Ok(())
}
