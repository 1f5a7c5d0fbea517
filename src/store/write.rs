//! Appends revisions to a study, one transaction each.

use std::path::Path;

use anyhow::{Context, Result};
use rusqlite::Connection;

use super::claim::Claim;
use super::interner::Interner;
use super::rows::Rows;
use super::{format, read};
use crate::study::{Position, Project, Study};

/// After an error a writer must be dropped: it remembers rows that were rolled back.
pub struct Writer {
    connection: Connection,
    interner: Interner,
    /// A new study gets its name with its first revision, so that whatever has that name opens.
    is_draft: bool,
    claim: Claim,
}

impl Writer {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || -> Result<Self> {
            let claim = Claim::take(path)?;
            let is_draft = !path.metadata().is_ok_and(|file| file.len() > 0);
            let file = if is_draft { claim.draft() } else { claim.study.clone() };
            let connection = format::open_for_writing(&file)?;
            Ok(Self { connection, interner: Interner::default(), is_draft, claim })
        };
        open().with_context(|| format!("cannot write to {}", path.display()))
    }

    pub fn load(&self) -> Result<Study> {
        let study = read::load(&self.connection);
        study.with_context(|| format!("cannot read {}", self.claim.study.display()))
    }

    /// Stores whatever the study lacks at `position`: the revision, or some suites at it.
    pub fn append(&mut self, project: &Project, position: Position) -> Result<()> {
        self.write(|connection, interner| {
            Rows { connection, interner }.project(project, position..position + 1)
        })
    }

    /// For a change anywhere in the study, which then is all or nothing.
    pub fn replace(mut self, study: &Study) -> Result<()> {
        self.write(|connection, _| format::clear(connection).and_then(|()| fill(connection, study)))
    }

    fn write(
        &mut self,
        write: impl FnOnce(&Connection, &mut Interner) -> Result<()>,
    ) -> Result<()> {
        let write = || -> Result<()> {
            let transaction = self.connection.transaction()?;
            write(&transaction, &mut self.interner)?;
            transaction.commit()?;
            if std::mem::take(&mut self.is_draft) {
                self.connection = Connection::open_in_memory()?;
                self.claim.publish()?;
                self.connection = format::open_for_writing(&self.claim.study)?;
            }
            Ok(())
        };
        write().with_context(|| {
            format!("cannot add to {}, which keeps what it had", self.claim.study.display())
        })
    }

    pub fn remove(&mut self, project: &str) -> Result<()> {
        self.connection.execute("DELETE FROM project WHERE name = ?", [project])?;
        self.interner = Interner::default();
        Ok(())
    }
}

/// Into empty tables.
pub(super) fn fill(connection: &Connection, study: &Study) -> Result<()> {
    let mut rows = Rows { connection, interner: &mut Interner::default() };
    study.projects.iter().try_for_each(|it| rows.project(it, 0..it.revisions.len()))
}

/// Writes a new file, so that nothing that was left out lingers in a free page.
pub fn export(study: &Study, path: &Path) -> Result<()> {
    let export = || -> Result<()> {
        let claim = Claim::take(path)?;
        let mut connection = format::open_for_writing(&claim.draft())?;
        let transaction = connection.transaction()?;
        fill(&transaction, study)?;
        transaction.commit()?;
        connection.execute_batch("VACUUM")?;
        drop(connection);
        claim.publish()
    };
    export().with_context(|| format!("cannot write {}", path.display()))
}
