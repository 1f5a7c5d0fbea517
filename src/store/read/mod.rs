//! Loads a whole study.

mod audits;
pub mod history;
mod programs;
pub mod runs;

use std::path::Path;
use std::sync::mpsc;

use anyhow::{Context, Result};
use history::Ids;
use programs::ProgramBlobs;
use rayon::prelude::*;
use runs::RawSuiteRows;
use rusqlite::Connection;

use super::file::{self, DAMAGED, Format};
use super::tables::Tables;
use super::{call_paths, format_4, mutants, references, releases, summary};
use crate::study::{Project, Study};

pub fn open(path: &Path) -> Result<Study> {
    file::read(path, load)
}

/// Reads the study, and also finds the damage that only other programs would meet, such as in an
/// index.
pub fn check_whole(path: &Path) -> Result<()> {
    file::read(path, load_and_check).map(drop)
}

/// Like [`load`], with the checks that are too slow for every reading.
pub(super) fn load_and_check(connection: &Connection, format: Format) -> Result<Study> {
    file::check_integrity(connection)?;
    let study = load(connection, format)?;
    study.projects.par_iter().try_for_each(Project::check_bodies).context(DAMAGED)?;
    Ok(study)
}

/// The connection must be in a transaction, unless nothing can write to its database.
pub(super) fn load(connection: &Connection, format: Format) -> Result<Study> {
    let projects = Tables::new(connection, format).and_then(|tables| read_projects(&tables));
    let mut projects = projects.context(DAMAGED)?;
    if format == Format::Version4 {
        for project in &mut projects {
            format_4::complete(project);
        }
    }
    Ok(Study { projects })
}

/// Reads each table once. This thread asks SQLite, while others unpack the programs and the runs
/// that it has read and verified so far.
fn read_projects(tables: &Tables<'_>) -> Result<Vec<Project>> {
    let mut ids = Ids::default();
    let mut projects = history::read_projects(tables, &mut ids)?;
    let mut suites = history::read_suites(tables, &mut ids)?;
    history::read_details(tables, &ids, &mut projects)?;
    history::read_tests(tables, &mut ids)?;
    let tests_by_suite = ids.tests_by_suite();
    let blobs = ProgramBlobs::read(tables)?;
    let unit_events = programs::read_events(tables, &ids, projects.len())?;

    let (sender, unpacked_suites) = mpsc::channel();
    let mut program_results: Vec<Result<()>> = projects.iter().map(|_| Ok(())).collect();
    rayon::in_place_scope(|scope| -> Result<()> {
        let work = projects.iter_mut().zip(unit_events).zip(&mut program_results);
        for ((project, events), result) in work {
            scope.spawn(|_| *result = blobs.unpack_into(project, events));
        }
        for (index, rows) in RawSuiteRows::read(tables, &ids)?.into_iter().enumerate() {
            let (sender, tests) = (&sender, &tests_by_suite[index]);
            scope.spawn(move |_| drop(sender.send((index, rows.unpack(tests)))));
        }
        runs::read_imported_selections(tables, &ids, &tests_by_suite, &mut suites)?;
        runs::read_compile_errors(tables, &ids, &mut suites)?;
        runs::read_reruns(tables, &ids, &mut suites)?;
        call_paths::read(tables, &ids, &mut suites)?;
        references::read(tables, &ids, &mut suites)?;
        summary::verify(tables)?;
        audits::read(tables, &ids, &mut suites)?;
        releases::read(tables, &ids, &mut suites)
    })?;
    program_results.into_iter().collect::<Result<()>>()?;
    for (index, unpacked) in unpacked_suites.try_iter() {
        let suite = &mut suites[index];
        (suite.tests, suite.states) = unpacked?;
    }

    for (project, commit, sample) in mutants::read(tables, &ids, &tests_by_suite, &mut suites)? {
        projects[project].mutant_samples.insert(commit, sample);
    }

    for (suite, project) in suites.into_iter().zip(ids.project_of_suite) {
        projects[project].suites.push(suite);
    }
    projects.par_iter().try_for_each(Project::check_consistency)?;
    Ok(projects)
}
