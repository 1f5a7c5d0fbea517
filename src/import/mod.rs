//! Other tools' data. A module for each format reads it into an [`ImportedProject`], which `apply`
//! adds to a study. docs/importing.md says what each format can answer.

mod apply;
mod checksums;
mod commit_ids;
mod formats;
mod imported;
mod input;
mod names;
mod order;
mod request;
mod suite_update;
#[cfg(test)]
pub mod tests;

pub use formats::junit::cases_in_report;
use imported::{
    ImportedProject, ImportedRevision, ImportedTest, UNNAMED_PROJECT, UNNAMED_REVISION,
    UsedDependencies, revision, unknown_run,
};
pub use request::{GivenOrder, Notes, OTHER_PROJECT, Request};

use anyhow::Result;
use formats::{coverage, coverage_py, csv_import, ekstazi, finerts, junit, lcov, starts};

use crate::study::{ImportSource, Study};

/// Adds what the files say to the study, and returns the indexes of the projects that it added to.
/// After an error the study is half changed, and must be dropped.
pub fn import(request: &Request, study: &mut Study, notes: &mut Notes) -> Result<Vec<usize>> {
    let projects = match request.source {
        ImportSource::Ekstazi => vec![ekstazi::read(request, study, notes)?],
        ImportSource::Starts => vec![starts::read(request, study, notes)?],
        ImportSource::CoveragePy => {
            vec![coverage::read(request, study, &coverage_py::FORMAT, notes)?]
        }
        ImportSource::Lcov => vec![coverage::read(request, study, &lcov::FORMAT, notes)?],
        ImportSource::Junit => vec![junit::read(request, study, notes)?],
        ImportSource::FineRts => finerts::read(request)?,
        ImportSource::Csv => csv_import::read(request, study, notes)?,
    };
    anyhow::ensure!(
        projects.len() == 1 || request.project.is_none(),
        "--project names one project, and these files hold {}",
        projects.len()
    );
    projects.into_iter().map(|it| apply::add_project(request, it, study, notes)).collect()
}
