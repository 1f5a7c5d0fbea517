//! Appends revisions to a study, one transaction each, or writes a whole new one.

pub mod interner;
pub mod lock;
pub mod rows;
pub mod suite_rows;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use interner::Interner;
use rows::Rows;
use rusqlite::{Connection, OpenFlags, TransactionBehavior};

use super::additions::Additions;
use super::checksums::{self, ChangeTracker, Checksums};
use super::file::{self, DAMAGED, Format};
use super::mutants::Trials;
use super::{format_4, read};
use crate::output::{self, Draft};
use crate::study::{Position, Project, Study};
use lock::WriteLock;

const CHANGED_BY_ANOTHER: &str = "another rtscope has written to it meanwhile";

/// Adds to a study, which it creates if need be. It keeps other writers out while it lives.
pub struct Writer {
    connection: Connection,
    /// The checksums as this writer last saw them, or `None` while the study has format version 4.
    checksums: Option<Checksums>,
    /// It is installed on the connection before the first change to single rows.
    tracker: Option<ChangeTracker>,
    interner: Interner,
    /// A new study gets its name with its first revision, so that whatever has that name opens.
    draft: Option<Draft>,
    lock: WriteLock,
}

impl Writer {
    pub fn open(path: &Path) -> Result<Self> {
        let writer = WriteLock::take(path).and_then(Self::under);
        writer.with_context(|| format!("cannot write to {}", path.display()))
    }

    pub(super) fn under(mut lock: WriteLock) -> Result<Self> {
        let mut draft = None;
        let mut connection;
        if is_vacant(&lock.study) {
            connection = create(draft.insert(Draft::beside(&lock.study)?).path())?;
        } else {
            if lock.may_have_displaced_a_writer {
                replace_by_copy(&mut lock)?;
            }
            connection = connect(&lock)?;
        }
        let checksums = verify(&mut connection)?;
        let interner = Interner::default();
        Ok(Self { connection, checksums, tracker: None, interner, draft, lock })
    }

    pub fn load(&self) -> Result<Study> {
        let load = || {
            let transaction = self.connection.unchecked_transaction()?;
            read::load(&transaction, file::identify(&transaction)?)
        };
        load().with_context(|| format!("cannot read {}", self.lock.study.display()))
    }

    /// Stores whatever the study lacks at `position`: the revision, or some suites at it.
    pub fn append(&mut self, project: &Project, position: Position) -> Result<()> {
        let result = self.change_rows(|rows| rows.project(project, position..position + 1));
        result.and_then(|()| self.publish_draft()).with_context(|| self.failure())
    }

    /// Stores some of what the project holds about mutants.
    pub fn append_mutants(&mut self, project: &Project, trials: Trials<'_>) -> Result<()> {
        self.change_rows(|rows| rows.mutants(project, trials)).with_context(|| self.failure())
    }

    /// Stores the counts with which the explorer opens quickly. Nothing of the project may be left to append.
    pub fn summarise(&mut self, project: &Project) -> Result<()> {
        self.change_rows(|rows| rows.summaries(project)).with_context(|| self.failure())
    }

    pub fn remove(&mut self, project: &str) -> Result<()> {
        let result =
            self.change_rows(|rows| rows.insert("DELETE FROM project WHERE name = ?", [project]));
        // The ids of its tests are free again.
        self.interner = Interner::default();
        result.with_context(|| self.failure())
    }

    /// Writes the whole study anew in one transaction, for a change anywhere in it.
    pub fn replace(mut self, study: &Study) -> Result<()> {
        let mut replace = || {
            self.migrate()?;
            self.transaction(ForeignKeys::Off, |connection, _| {
                for table in checksums::checked_tables() {
                    connection.execute(&format!("DELETE FROM {table}"), [])?;
                }
                write_study(connection, study)?;
                Checksums::computed(connection)
            })?;
            self.publish_draft()
        };
        replace().with_context(|| self.failure())
    }

    fn failure(&self) -> String {
        format!("cannot add to {}, which keeps what it had", self.lock.study.display())
    }

    /// Lets `change` write in a transaction, and updates the checksums by the rows that it touches.
    fn change_rows(&mut self, change: impl FnOnce(&mut Rows<'_>) -> Result<()>) -> Result<()> {
        self.lock.confirm()?;
        self.migrate()?;
        let tracker = match self.tracker.take() {
            Some(tracker) => tracker,
            None => ChangeTracker::install(&self.connection)?,
        };
        // After an error, the interner and the tracker forget the rows that were rolled back.
        let mut interner = std::mem::take(&mut self.interner);
        let result = self.transaction(ForeignKeys::On, |connection, before| {
            change(&mut Rows { connection, interner: &mut interner })?;
            let mut checksums = before.cloned().context("the study has no checksums")?;
            checksums.add(tracker.take());
            Ok(checksums)
        });
        if result.is_ok() {
            self.interner = interner;
        } else {
            tracker.take();
        }
        self.tracker = Some(tracker);
        result
    }

    /// Gives a study of format version 4 the current format, unless it shows any damage.
    fn migrate(&mut self) -> Result<()> {
        if self.checksums.is_some() {
            return Ok(());
        }
        self.transaction(ForeignKeys::Off, |connection, _| {
            let study = read::load_and_check(connection, Format::Version4)?;
            format_4::migrate(connection)?;
            file::declare_current_format(connection)?;
            // Reading has worked out what the new columns hold.
            let rows = Rows { connection, interner: &mut Interner::default() };
            for project in &study.projects {
                let project_id = rows.describe_project(project)?;
                for suite in &project.suites {
                    rows.describe_suite(project_id, project, suite)?;
                }
            }
            Checksums::computed(connection)
        })
    }

    /// Runs `write`, which gets the checksums from before and returns the new ones. Nothing is written
    /// if the study has changed since this writer last saw it, whatever became of the lock.
    fn transaction(
        &mut self,
        foreign_keys: ForeignKeys,
        write: impl FnOnce(&Connection, Option<&Checksums>) -> Result<Checksums>,
    ) -> Result<()> {
        self.lock.confirm()?;
        self.connection.pragma_update(None, "foreign_keys", foreign_keys == ForeignKeys::On)?;
        let transaction =
            self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        ensure!(stored_checksums(&transaction)? == self.checksums, CHANGED_BY_ANOTHER);
        let checksums = write(&transaction, self.checksums.as_ref())?;
        checksums.store(&transaction)?;
        self.lock.confirm()?;
        ensure!(self.draft.is_none() || is_vacant(&self.lock.study), CHANGED_BY_ANOTHER);
        transaction.commit()?;
        self.checksums = Some(checksums);
        // A writer that took over during the commit may have copied the study without it.
        self.lock.confirm()
    }

    fn publish_draft(&mut self) -> Result<()> {
        let Some(draft) = self.draft.take() else { return Ok(()) };
        self.tracker = None;
        // The draft must be closed before it moves.
        self.connection = Connection::open_in_memory()?;
        publish(draft, &mut self.lock)?;
        self.connection = connect(&self.lock)?;
        Ok(())
    }
}

/// Whether SQLite enforces foreign keys. They are off while tables are emptied to be filled again, as
/// the rows of a user's table that refer to them would otherwise be deleted, or stand in the way.
#[derive(PartialEq)]
enum ForeignKeys {
    On,
    Off,
}

fn is_vacant(study: &Path) -> bool {
    !study.metadata().is_ok_and(|file| file.len() > 0)
}

fn connect(lock: &WriteLock) -> Result<Connection> {
    file::connect(&lock.study, OpenFlags::SQLITE_OPEN_READ_WRITE, lock.has_locks)
}

/// Creates an empty study in a draft, which no other process opens.
fn create(path: &Path) -> Result<Connection> {
    // SQLite would withhold some of the permissions that the umask allows.
    fs::File::create_new(path)?;
    let mut connection = file::connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE, false)?;
    let transaction = connection.transaction()?;
    file::declare_current_format(&transaction)?;
    Checksums::computed(&transaction)?.store(&transaction)?;
    transaction.commit()?;
    Ok(connection)
}

fn stored_checksums(connection: &Connection) -> Result<Option<Checksums>> {
    match file::identify(connection)? {
        Format::Version4 => Ok(None),
        Format::Current => Ok(Some(Checksums::stored(connection).context(DAMAGED)?)),
    }
}

/// Checks a study before anything is added to it, and returns its checksums. Unlike a reader, a
/// writer relies on the indexes and on the list of free pages.
fn verify(connection: &mut Connection) -> Result<Option<Checksums>> {
    let transaction = connection.transaction()?;
    let checksums = stored_checksums(&transaction)?;
    file::check_integrity(&transaction)?;
    if let Some(checksums) = &checksums {
        checksums.verify_all(&transaction).context(DAMAGED)?;
    }
    Ok(checksums)
}

/// Puts a verified copy in the study's place. A displaced writer that is in the midst of a transaction
/// then goes on writing to a file that has lost its name, and harms nothing.
fn replace_by_copy(lock: &mut WriteLock) -> Result<()> {
    // A study that may not be written to may not be replaced either.
    fs::File::options().write(true).open(&lock.study)?;
    let draft = Draft::beside(&lock.study)?;
    file::copy_with_journal(&lock.study, draft.path())?;
    verify(&mut file::connect(draft.path(), OpenFlags::SQLITE_OPEN_READ_WRITE, false)?)?;
    lock.confirm()?;
    // The journal goes second. Until then it is as valid for the copy as for the original.
    draft.publish_file()?;
    file::remove_journals(&lock.study);
    Ok(())
}

/// Puts a closed draft in the study's place.
fn publish(draft: Draft, lock: &mut WriteLock) -> Result<()> {
    lock.confirm()?;
    if file::journal(&lock.study).exists() && !is_vacant(&lock.study) {
        // Opening it undoes its unfinished transaction, so that it is whole without its journal.
        let _ = connect(lock).and_then(|connection| file::identify(&connection));
    }
    file::remove_journals(&lock.study);
    draft.publish_file()
}

/// Writes every project. The tables must be empty.
fn write_study(connection: &Connection, study: &Study) -> Result<()> {
    let mut rows = Rows { connection, interner: &mut Interner::default() };
    for project in &study.projects {
        rows.project(project, Position::FIRST..project.end())?;
        rows.mutants(project, Trials::All)?;
        rows.summaries(project)?;
    }
    Ok(())
}

/// Writes a new file, so that nothing that was left out lingers in a free page.
pub fn export(study: &Study, path: &Path) -> Result<()> {
    export_with_additions(study, &Additions::default(), path)
}

/// Like [`export`], with the user's own tables, views and indexes.
pub fn export_with_additions(study: &Study, additions: &Additions, path: &Path) -> Result<()> {
    let export = || {
        let lock = if output::is_stream(path) { None } else { Some(WriteLock::take(path)?) };
        let draft = Draft::beside(path)?;
        let mut connection = create(draft.path())?;
        let transaction = connection.transaction()?;
        write_study(&transaction, study)?;
        Checksums::computed(&transaction)?.store(&transaction)?;
        transaction.commit()?;
        additions.write(&mut connection)?;
        connection.execute_batch("VACUUM")?;
        drop(connection);
        match lock {
            Some(mut lock) => publish(draft, &mut lock),
            None => draft.publish_file(),
        }
    };
    export().with_context(|| format!("cannot write {}", path.display()))
}
