//! Reads the projects with their revisions, suites and tests, to which all other rows refer.

use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::store::tables::{Tables, find, json, named, text};
use crate::study::{
    ChangedFile, LinesOfCode, Name, Position, Project, Revision, Suite, SuiteOrigin,
};

/// Says what the ids in a row stand for. Projects and suites are given as indexes into the lists that
/// [`read_projects`] and [`read_suites`] return.
#[derive(Default)]
pub struct Ids {
    projects: Vec<(i64, usize)>,
    /// Each with its project.
    revisions: Vec<(i64, (usize, Position))>,
    suites: Vec<(i64, usize)>,
    /// Each with its suite.
    tests: Vec<(i64, (usize, Name))>,
    pub project_of_suite: Vec<usize>,
}

impl Ids {
    pub fn project(&self, id: i64) -> Result<usize> {
        find(&self.projects, id).copied()
    }

    pub fn suite(&self, id: i64) -> Result<usize> {
        find(&self.suites, id).copied()
    }

    /// The project of a revision, and its position there.
    pub fn revision(&self, id: i64) -> Result<(usize, Position)> {
        find(&self.revisions, id).copied()
    }

    /// The position of a revision, which must be one of the suite's project.
    pub fn position_in(&self, suite: usize, revision_id: i64) -> Result<Position> {
        let (project, position) = self.revision(revision_id)?;
        ensure!(project == self.project_of_suite[suite], "a suite has a row of another project");
        Ok(position)
    }

    pub fn suite_at(&self, revision_id: i64, suite_id: i64) -> Result<(usize, Position)> {
        let suite = self.suite(suite_id)?;
        Ok((suite, self.position_in(suite, revision_id)?))
    }

    /// The suite of a test, the position of a revision, and the test's name.
    pub fn test_at(&self, revision_id: i64, test_id: i64) -> Result<(usize, Position, Name)> {
        let (suite, name) = find(&self.tests, test_id)?;
        Ok((*suite, self.position_in(*suite, revision_id)?, name.clone()))
    }

    /// For each suite, the ids and names of its tests in the order of the ids.
    pub fn tests_by_suite(&self) -> Vec<Vec<(i64, Name)>> {
        let mut all = vec![Vec::new(); self.suites.len()];
        for (id, (suite, name)) in &self.tests {
            all[*suite].push((*id, name.clone()));
        }
        all
    }
}

/// Positions are stored as people count them.
fn position(stored: u32) -> Result<Position> {
    Position::new(stored as usize).previous().context("a position is 0")
}

/// The projects with their revisions, but without programs and suites.
pub fn read_projects(tables: &Tables<'_>, ids: &mut Ids) -> Result<Vec<Project>> {
    let columns =
        "id, name, description, is_for_teaching, kind, language, settings, shard, variants_digest";
    let rows = tables.by_id("project", columns, |row| {
        Ok(Project {
            name: row.get("name")?,
            description: row.get("description")?,
            is_for_teaching: row.get("is_for_teaching")?,
            kind: row.get::<_, String>("kind")?.parse()?,
            language: json(row, "language")?.unwrap_or_default(),
            settings: json(row, "settings")?,
            shard: json(row, "shard")?,
            variants_digest: row.get("variants_digest")?,
            ..Project::default()
        })
    })?;
    let mut projects = Vec::new();
    for (id, project) in rows {
        ids.projects.push((id, projects.len()));
        projects.push(project);
    }
    read_revisions(tables, ids, &mut projects)?;
    Ok(projects)
}

/// Gives the revisions their changed files and their times.
pub fn read_details(tables: &Tables<'_>, ids: &Ids, projects: &mut [Project]) -> Result<()> {
    read_changed_files(tables, ids, projects)?;
    tables.scan("build_time", "revision_id, milliseconds", |row| {
        let (project, position) = ids.revision(row.get(0)?)?;
        let took = Duration::from_millis(row.get::<_, u32>(1)?.into());
        projects[project].revisions[position].build_time = Some(took);
        Ok(())
    })?;
    tables.scan("analysis_time", "revision_id, microseconds", |row| {
        let (project, position) = ids.revision(row.get(0)?)?;
        let took = Duration::from_micros(row.get::<_, u32>(1)?.into());
        projects[project].revisions[position].analysis = Some(took);
        Ok(())
    })
}

fn read_revisions(tables: &Tables<'_>, ids: &mut Ids, projects: &mut [Project]) -> Result<()> {
    let columns = "id, project_id, position, name, time, subject, built, baseline, log,
                   main_lines, test_lines";
    let mut rows = tables.by_id("revision", columns, |row| {
        let place = (*find(&ids.projects, row.get(1)?)?, position(row.get(2)?)?);
        let revision = Revision {
            id: row.get(3)?,
            time: row.get(4)?,
            subject: row.get(5)?,
            built: row.get(6)?,
            baseline: row.get::<_, Option<u32>>(7)?.map(position).transpose()?,
            log: row.get(8)?,
            lines_of_code: Option::zip(row.get(9)?, row.get(10)?)
                .map(|(main, tests)| LinesOfCode { main, tests }),
            ..Revision::default()
        };
        Ok((place, revision))
    })?;
    ids.revisions = rows.iter().map(|(id, (place, _))| (*id, *place)).collect();

    rows.sort_by_key(|(_, (place, _))| *place);
    for (_, ((project, position), revision)) in rows {
        let earlier = &mut projects[project].revisions;
        ensure!(position.index() == earlier.len(), "a revision is missing");
        if let Some(baseline) = revision.baseline {
            let has_built = earlier.get(baseline.index()).is_some_and(|baseline| baseline.built);
            ensure!(has_built, "a baseline is not an earlier built revision");
        }
        earlier.push(revision);
    }
    Ok(())
}

fn read_changed_files(tables: &Tables<'_>, ids: &Ids, projects: &mut [Project]) -> Result<()> {
    let columns = "id, revision_id, path, status, is_build_file, lines_added, lines_removed, patch";
    let rows = tables.by_id("changed_file", columns, |row| {
        let file = ChangedFile {
            path: row.get(2)?,
            status: text(row, 3)?.parse()?,
            is_build_file: row.get(4)?,
            line_counts: Option::zip(row.get(5)?, row.get(6)?),
            patch: row.get(7)?,
        };
        Ok((ids.revision(row.get(1)?)?, file))
    })?;
    for (_, ((project, position), file)) in rows {
        projects[project].revisions[position].files.push(file);
    }
    Ok(())
}

/// The suites of all projects, with nothing of what is recorded in them.
pub fn read_suites(tables: &Tables<'_>, ids: &mut Ids) -> Result<Vec<Suite>> {
    let columns = "id, project_id, name, kind, provenance, recorded, imported_from, granularity,
                   techniques, generation, notes";
    let rows = tables.by_id("suite", columns, |row| {
        let origin = SuiteOrigin::from_kind(text(row, 3)?, named(row, "imported_from")?)?;
        let techniques: Option<String> = row.get("techniques")?;
        let suite = Suite {
            recorded: row.get::<_, u32>("recorded")? as usize,
            granularity: named(row, "granularity")?,
            limited_to: techniques
                .map(|names| names.split_terminator(',').map(str::parse).collect())
                .transpose()?,
            generation: json(row, "generation")?.unwrap_or_default(),
            notes: json(row, "notes")?.unwrap_or_default(),
            ..Suite::new(text(row, 2)?, origin)
        };
        Ok((*find(&ids.projects, row.get(1)?)?, suite))
    })?;
    let mut suites = Vec::new();
    for (id, (project, suite)) in rows {
        ids.suites.push((id, suites.len()));
        ids.project_of_suite.push(project);
        suites.push(suite);
    }
    Ok(suites)
}

pub fn read_tests(tables: &Tables<'_>, ids: &mut Ids) -> Result<()> {
    ids.tests = tables.by_id("test", "id, suite_id, name", |row| {
        Ok((*find(&ids.suites, row.get(1)?)?, row.get(2)?))
    })?;
    Ok(())
}
