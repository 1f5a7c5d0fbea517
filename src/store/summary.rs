//! The counts from which the Overview can be shown before the study's tests are read.
//!
//! They are encoded with postcard. Only the version of rtscope that wrote them reads them.

use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;
use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::file::{self, DAMAGED, Format};
use super::read::history::{self, Ids};
use super::tables::{Tables, blob, text};
use super::write::rows::Rows;
use crate::measure::{Counts, ProjectChanges, Series, StudySummary, TestTotal};
use crate::select::Technique;
use crate::study::{BrokenTestPolicy, Position, Project, Study, Suite};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const COLUMNS: &str = "suite_id, rtscope, packed";

/// A number of tests, and their time in milliseconds if that is known.
type Total = (usize, Option<u64>);
/// The index of a revision, with its available and its selected tests.
type RevisionCounts = (usize, Total, Total);

#[derive(Serialize, Deserialize)]
struct SuiteSummary {
    has_references: bool,
    imported_techniques: Vec<String>,
    /// By the name of the technique.
    counts: Vec<(String, Vec<RevisionCounts>)>,
}

impl SuiteSummary {
    fn of(changes: &ProjectChanges, project: &Project, suite: &Suite) -> Self {
        let mut kept = None;
        if suite.always_compiling() < suite.tests.names().len() {
            kept.insert(suite.clone()).keep(BrokenTestPolicy::Throughout);
        }
        let series = Series::along(changes, project, &[kept.as_ref().unwrap_or(suite)], &[].into());
        let total = |it: TestTotal| (it.tests, it.time_ms);
        let mut counts = Vec::new();
        for technique in suite.techniques() {
            let known = series.known(technique);
            let rows = known.map(|(at, it)| (at.index(), total(it.available), total(it.selected)));
            counts.push((technique.name().into(), rows.collect()));
        }
        let imported_techniques = suite.reported.keys().map(|it| it.name().into()).collect();
        Self { has_references: suite.references.is_some(), imported_techniques, counts }
    }

    /// Returns the series, and has the suite say which techniques it knows.
    fn unpack(self, project: &Project, suite: &mut Suite) -> Result<Series> {
        suite.references = self.has_references.then(Default::default);
        for name in self.imported_techniques {
            suite.reported.entry(name.parse()?).or_default();
        }
        let mut series =
            Series { available: vec![None; project.revisions.len()], ..Series::default() };
        for (name, rows) in self.counts {
            let technique: Technique = name.parse()?;
            for (index, available, selected) in rows {
                let is_first = project
                    .revisions
                    .get(index)
                    .context("a count has no revision")?
                    .baseline
                    .is_none();
                let [available, selected] =
                    [available, selected].map(|(tests, time_ms)| TestTotal { tests, time_ms });
                let counts = Counts { available, selected, empty_reason: None, is_first };
                series.counts.insert((technique, Position::new(index)), counts);
                series.available[index] = Some(available);
            }
        }
        Ok(series)
    }
}

impl Rows<'_> {
    /// Stores the summary of each suite of a project that is stored whole.
    pub fn summaries(&self, project: &Project) -> Result<()> {
        let changes = ProjectChanges::of(project);
        let pack = |suite| postcard::to_stdvec(&SuiteSummary::of(&changes, project, suite));
        let packed: Vec<_> = project.suites.par_iter().map(pack).collect::<Result<_, _>>()?;
        for (suite, packed) in project.suites.iter().zip(packed) {
            self.insert(
                "INSERT OR REPLACE INTO suite_summary SELECT suite.id, ?, ? FROM suite
                 JOIN project ON project.id = project_id WHERE project.name = ? AND suite.name = ?",
                params![VERSION, packed, project.name, suite.name],
            )?;
        }
        Ok(())
    }

    /// A new revision can change the counts of earlier ones, as it may break a test.
    pub fn forget_summaries(&self, project_id: i64) -> Result<()> {
        let sql = "DELETE FROM suite_summary WHERE suite_id IN (SELECT id FROM suite WHERE project_id = ?)";
        self.insert(sql, [project_id])
    }
}

/// Reads only a few small tables. `None` unless every suite has a summary.
pub fn open_summary(path: &Path) -> Result<Option<StudySummary>> {
    file::read(path, |connection, format| match format {
        Format::Version4 => Ok(None),
        Format::Current => read(&Tables::new(connection, format)?).context(DAMAGED),
    })
}

fn read(tables: &Tables<'_>) -> Result<Option<StudySummary>> {
    let mut ids = Ids::default();
    let mut projects = history::read_projects(tables, &mut ids)?;
    let suites = history::read_suites(tables, &mut ids)?;
    let mut summaries: Vec<Option<SuiteSummary>> = suites.iter().map(|_| None).collect();
    tables.scan("suite_summary", COLUMNS, |row| {
        if text(row, 1)? == VERSION {
            summaries[ids.suite(row.get(0)?)?] = Some(postcard::from_bytes(blob(row, 2)?)?);
        }
        Ok(())
    })?;

    let mut series = vec![Vec::new(); projects.len()];
    for ((mut suite, summary), project) in
        suites.into_iter().zip(summaries).zip(ids.project_of_suite)
    {
        let Some(summary) = summary else { return Ok(None) };
        series[project].push(summary.unpack(&projects[project], &mut suite)?);
        projects[project].suites.push(suite);
    }
    Ok(Some(StudySummary { study: Study { projects }, series }))
}

/// A reading of the whole study needs no summary, and only verifies the rows.
pub fn verify(tables: &Tables<'_>) -> Result<()> {
    tables.scan("suite_summary", COLUMNS, |_| Ok(()))
}
