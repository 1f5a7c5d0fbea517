//! The commits that the CSV files of one project name, and their order.

use std::collections::HashMap;

use anyhow::{Result, bail};
use indexmap::IndexMap;

use crate::csv_table::Row;
use crate::import::order::{self, Arrival, UnorderedRevision};
use crate::import::{GivenOrder, Notes, Request, UNNAMED_REVISION, commit_ids, revision};
use crate::study::{LinesOfCode, Revision, Study};

/// What the rows say of the commits of one project, by each spelling of a commit's name.
#[derive(Default)]
pub struct MentionedCommits {
    by_spelling: IndexMap<String, MentionedCommit>,
    pub is_for_teaching: bool,
}

/// What the rows say of one commit.
struct MentionedCommit {
    revision: Revision,
    position: Option<u32>,
    is_in_table_of_commits: bool,
}

/// The commits of one project, oldest first.
pub struct OrderedCommits {
    pub revisions: Vec<Revision>,
    pub index_by_spelling: HashMap<String, usize>,
}

impl MentionedCommits {
    pub fn add(&mut self, request: &Request, row: &Row<'_>, is_about_commit: bool) -> Result<()> {
        self.is_for_teaching |= row.flag("teaching")?.unwrap_or(false);
        let Some(name) = row.commit()?.or(request.commit.as_deref()) else { return Ok(()) };
        let mut commit = MentionedCommit {
            revision: revision(name),
            position: row.number("position")?,
            is_in_table_of_commits: is_about_commit,
        };
        if is_about_commit {
            let lines = row.number("main_lines")?.zip(row.number("test_lines")?);
            commit.revision.lines_of_code = lines.map(|(main, tests)| LinesOfCode { main, tests });
            commit.revision.subject = row.get("subject").map(String::from);
            commit.revision.built = row.flag("built")?.unwrap_or(true);
        }
        // In another table, a date is read only if the order may rest on it.
        let is_ordered =
            request.order.is_some() || request.history.is_some() || commit.position.is_some();
        let is_new = !self.by_spelling.contains_key(name);
        if is_about_commit || is_new && !is_ordered {
            commit.revision.time = row.time("date")?;
        }
        match self.by_spelling.get_mut(name) {
            Some(known) => known.absorb(commit).map_err(|error| row.error(error)),
            None => {
                self.by_spelling.insert(name.into(), commit);
                Ok(())
            }
        }
    }

    /// Joins the spellings of each commit, and puts the commits in order.
    pub fn into_order(
        mut self,
        request: &Request,
        study: &Study,
        project: Option<&str>,
        notes: &mut Notes,
    ) -> Result<OrderedCommits> {
        if self.by_spelling.is_empty() {
            let revision = revision(UNNAMED_REVISION);
            let only = MentionedCommit { revision, position: None, is_in_table_of_commits: false };
            self.by_spelling.insert(UNNAMED_REVISION.into(), only);
        }
        let resolved: Vec<String> =
            self.by_spelling.keys().map(|name| request.resolve(name)).collect::<Result<_>>()?;
        let ids = commit_ids::longest_spellings(&resolved)?;
        let mut by_id: IndexMap<&str, MentionedCommit> = IndexMap::new();
        let mut spellings = Vec::new();
        for ((spelling, mut commit), id) in self.by_spelling.into_iter().zip(&ids) {
            commit.revision.id.clone_from(id);
            match by_id.get_mut(&**id) {
                Some(known) => known.absorb(commit)?,
                None => drop(by_id.insert(id, commit)),
            }
            spellings.push((spelling, &**id));
        }

        let commits: Vec<&MentionedCommit> = by_id.values().collect();
        let order = match by_position(request, &commits)? {
            Some(order) => order,
            None => {
                let listed = commits.iter().filter(|it| it.is_in_table_of_commits).count();
                let is_one_list = listed == 0 || listed == commits.len();
                let arrival =
                    if is_one_list { Arrival::Rows } else { Arrival::RowsOfSeveralTables };
                let unordered: Vec<UnorderedRevision<'_>> = commits
                    .iter()
                    .map(|it| &it.revision)
                    .map(|it| UnorderedRevision { name: &it.id, path: None, time: it.time })
                    .collect();
                let project = request.project_in(study, project, by_id.keys().copied());
                order::oldest_first(request, project, &unordered, arrival, notes)?
            }
        };
        let revisions: Vec<Revision> =
            order.into_iter().map(|index| commits[index].revision.clone()).collect();
        let index_by_id: HashMap<&str, usize> =
            revisions.iter().enumerate().map(|(index, it)| (&*it.id, index)).collect();
        let index_by_spelling =
            spellings.into_iter().map(|(spelling, id)| (spelling, index_by_id[id])).collect();
        Ok(OrderedCommits { revisions, index_by_spelling })
    }
}

impl MentionedCommit {
    /// Adds what a later row says of the same commit.
    fn absorb(&mut self, later: Self) -> Result<()> {
        let own = &mut self.revision;
        if let Some((one, other)) = self.position.zip(later.position)
            && one != other
        {
            bail!("{} has the positions {one} and {other}", own.id);
        }
        self.position = self.position.or(later.position);
        self.is_in_table_of_commits |= later.is_in_table_of_commits;
        own.time = own.time.or(later.revision.time);
        own.subject = own.subject.take().or(later.revision.subject);
        own.lines_of_code = own.lines_of_code.or(later.revision.lines_of_code);
        own.built &= later.revision.built;
        Ok(())
    }
}

/// The order that the column `position` gives, if there is one and no list overrules it.
fn by_position(request: &Request, commits: &[&MentionedCommit]) -> Result<Option<Vec<usize>>> {
    let positions: Vec<u32> = commits.iter().filter_map(|commit| commit.position).collect();
    if positions.is_empty() || matches!(request.order, Some(GivenOrder::Listed(_))) {
        return Ok(None);
    }
    if let Some(lacking) = commits.iter().find(|commit| commit.position.is_none()) {
        if request.order.is_some() || request.history.is_some() {
            return Ok(None);
        }
        bail!("{} has no position, although other commits have one", lacking.revision.id);
    }
    let order = order::indexes_sorted_by(&positions);
    if let Some(pair) = order.windows(2).find(|pair| positions[pair[0]] == positions[pair[1]]) {
        let (one, other) = (&commits[pair[0]].revision.id, &commits[pair[1]].revision.id);
        bail!("{one} and {other} both have the position {}", positions[pair[0]]);
    }
    Ok(Some(order))
}
