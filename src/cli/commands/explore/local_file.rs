//! Finds a file of a study's project on this machine, for the editor.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::cli::args::options::Options;
use crate::history::{History, file_within, restore_versions};
use crate::report::SourcePlace;
use crate::study::Project;
use crate::tui::LocalFile;

const UNKNOWN: &str = "no clone is known; name one with --repo";

pub fn find(options: &Options, project: &Project, place: &SourcePlace) -> Result<LocalFile> {
    let (folders, id) = (folders(options, project), &project.revisions[place.position].id);
    if project.is_of_variants() {
        // The folders are found only if they give the study's diffs.
        let [base, versions] =
            restore_versions(&folders, &mut project.clone())?.context(UNKNOWN)?;
        let path = file_within(&versions.join(id), &place.path)
            .or_else(|_| file_within(&base, &place.path))?;
        return Ok(LocalFile { path, is_unchanged: true });
    }
    let mut clones = folders.iter().filter_map(|folder| History::open(folder).ok());
    let clone = clones.find(|it| it.working_folder().is_ok() && it.resolve(id).is_ok());
    let (path, is_unchanged) = clone.context(UNKNOWN)?.checked_out(id, &place.path)?;
    Ok(LocalFile { path, is_unchanged })
}

/// Where a clone may be. A study names no folder of the machine on which it was collected, but a
/// project is named after its folder, and a study is usually kept in that or beside it.
fn folders(options: &Options, project: &Project) -> Vec<PathBuf> {
    let mut folders = options.repo.clone();
    let of_study =
        options.study_to_read().map(|study| Path::new(".").join(study).with_file_name(""));
    for folder in [PathBuf::from(".")].into_iter().chain(of_study) {
        folders.extend([folder.join(&project.name), folder]);
    }
    folders
}
