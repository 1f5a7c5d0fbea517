//! Which commits a collection walks.

use anyhow::{Context, Result, bail};

use super::{History, SHALLOW};

/// The commits that the user asks for.
#[derive(Debug, Default)]
pub struct Window {
    pub last: Option<usize>,
    /// The oldest commit, included.
    pub since: Option<String>,
    /// The newest commit, included.
    pub until: Option<String>,
    /// Exactly these commits, in this order, each with the line that names it.
    pub listed: Option<Vec<(usize, String)>>,
    pub no_merges: bool,
}

impl History {
    /// The full ids of the window's commits, oldest first.
    pub fn commits(&self, window: &Window) -> Result<Vec<String>> {
        if let Some(listed) = &window.listed {
            return self.listed(listed, window);
        }
        let since = window.since.as_deref().map(|name| self.commit(name)).transpose()?;
        let until = window.until.as_deref().unwrap_or("HEAD");
        let mut commit = self.commit(until)?;
        let mut ids = Vec::new();
        loop {
            if !(window.no_merges && commit.parent_count() > 1) {
                ids.push(self.id_of(&commit));
            }
            let is_since = since.as_ref().is_some_and(|since| since.id() == commit.id());
            if is_since || window.last == Some(ids.len()) {
                break;
            }
            match (commit.parent(0), &window.since) {
                (Ok(parent), _) => commit = parent,
                _ if self.repository.is_shallow() => {
                    bail!("only {} of the commits asked for are here: {SHALLOW}", ids.len())
                }
                (Err(_), Some(since)) => bail!("{since} is not a first-parent ancestor of {until}"),
                (Err(_), None) => break,
            }
        }
        ids.reverse();
        Ok(ids)
    }

    fn listed(&self, listed: &[(usize, String)], window: &Window) -> Result<Vec<String>> {
        let until = window.until.as_deref().map(|name| self.commit(name)).transpose()?;
        let mut ids = Vec::new();
        for (line, name) in listed {
            let place = || format!("line {line} of the list of revisions");
            let commit = self.commit(name).with_context(place)?;
            let id = self.id_of(&commit);
            if ids.contains(&id) {
                bail!("{}: {name} is listed twice", place());
            }
            if !(window.no_merges && commit.parent_count() > 1) {
                ids.push(id);
            }
            if until.as_ref().is_some_and(|until| until.id() == commit.id()) {
                return Ok(ids);
            }
        }
        match &window.until {
            Some(until) => bail!("{until} is not in the list of revisions"),
            None => Ok(ids),
        }
    }
}
