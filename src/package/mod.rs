//! A replication package: a study with all that it takes to collect it again.

mod project;
mod readme;
mod tools;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::batch::Batch;
use crate::report::Format;
use crate::study::{Project, Study};
use crate::{settings_file, store};

const STUDY: &str = "study.db";
const SHELVES: &str = "study-tests";
const RERUN: &str = "rerun.db";

/// What the study itself does not hold.
pub struct Sources<'a> {
    pub shelves: Option<PathBuf>,
    /// They go before the repositories that the projects were collected from.
    pub clones: &'a [PathBuf],
    pub includes_source: bool,
}

/// The folder appears whole. Returns what a rerun lacks, in words.
pub fn write(mut study: Study, sources: &Sources<'_>, folder: &Path) -> Result<Vec<String>> {
    let cannot_write = || format!("cannot write {}", folder.display());
    let whole = std::path::absolute(folder)?;
    let above = whole.parent().unwrap_or(&whole);
    let holder = fs::create_dir_all(above)
        .and_then(|()| tempfile::tempdir_in(above))
        .with_context(cannot_write)?;
    let draft = holder.path().join("package");
    fs::create_dir(&draft)?;

    let mut batch =
        Batch { study: Some(RERUN.into()), generated: Some(SHELVES.into()), projects: Vec::new() };
    let mut gaps = Vec::new();
    for project in &study.projects {
        let mut packer = project::Packer::new(project, sources, &draft);
        batch
            .projects
            .extend(packer.pack().with_context(|| format!("cannot pack {}", project.name))?);
        gaps.extend(packer.gaps.iter().map(|gap| format!("{}: {gap}", project.name)));
    }
    if !sources.includes_source {
        study.projects.iter_mut().for_each(Project::remove_source);
    }
    store::export(&study, &draft.join(STUDY))?;
    fs::write(draft.join("rerun.toml"), settings_file::write(&batch)?)?;
    fs::write(draft.join("tools.csv"), tools::table(&study).formatted(Format::Csv))?;
    fs::write(draft.join("README.md"), readme::text(&study, &gaps))?;
    fs::rename(draft, whole).with_context(cannot_write)?;
    Ok(gaps)
}
