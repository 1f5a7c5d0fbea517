//! Finds a file of a study's project on this machine, for the editor.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::cli::args::options::Options;
use crate::collect::{SavedSettings, generated_root_of};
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

/// Where a clone may be: in `--repo`, where the project was collected from if that was done here,
/// in this folder, or in a folder of the project's name.
fn folders(options: &Options, project: &Project) -> Vec<PathBuf> {
    let mut folders = options.repo.clone();
    if let Some(study) = options.study_to_read()
        && let Ok(Some(saved)) = SavedSettings::read(&generated_root_of(study), &project.name)
    {
        let repository = saved.repository.map(PathBuf::from).filter(|folder| folder.is_dir());
        folders.extend(repository.into_iter().chain(saved.versions));
    }
    folders.extend([PathBuf::from("."), PathBuf::from(".").join(&project.name)]);
    folders
}
