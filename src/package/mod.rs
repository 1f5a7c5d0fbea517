//! A replication package: a study with what it takes to collect it again, and no more.

mod copying;
mod files;
mod inputs;
mod layout;
mod needs;
mod notes;
mod private;
mod project;
mod readme;
mod tools;
mod withholding;

use layout::{BATCH, GENERATED_ROOT, RERUN, STUDY, TOOLS};
pub use notes::{Notes, Sources};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::batch::Batch;
use crate::report::Format;
use crate::study::Study;
use crate::{settings_file, store, text};

/// `folder` exists and is empty.
pub fn write(mut study: Study, sources: &Sources<'_>, folder: &Path) -> Result<Notes> {
    let mut batch = Batch {
        study: Some(RERUN.into()),
        generated: Some(GENERATED_ROOT.into()),
        projects: Vec::new(),
    };
    let mut notes = Notes::default();
    for project in &mut study.projects {
        let name = project.name.clone();
        let entry = project::Packer::new(project, sources, folder, &mut notes).pack();
        batch.projects.extend(entry.with_context(|| format!("cannot pack {name}"))?);
    }
    store::export(&study, &folder.join(STUDY))?;
    fs::write(folder.join(BATCH), settings_file::write(&batch)?)?;
    fs::write(folder.join(TOOLS), tools::table(&study).formatted(Format::Csv))?;
    fs::write(folder.join("README.md"), readme::text(&study, &notes))?;
    Ok(notes)
}

/// A line for each file of a package. A repository or a large folder gets one line for all its files.
pub fn listing(folder: &Path) -> Result<Vec<String>> {
    const MAX_LISTED_FILES: usize = 20;
    let is_not_git = |entry: &walkdir::DirEntry| entry.file_name() != ".git";
    let mut lines = Vec::new();
    let mut walk = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    while let Some(entry) = walk.next() {
        let entry = entry?;
        let name = entry.path().strip_prefix(folder)?.display();
        if !entry.file_type().is_dir() {
            lines.push(name.to_string());
        } else if entry.depth() > 2 && !entry.path().ends_with(copying::FILES) {
            let inner = WalkDir::new(entry.path()).into_iter().filter_entry(is_not_git).flatten();
            let files = inner.filter(|inner| !inner.file_type().is_dir()).count();
            if files > MAX_LISTED_FILES || entry.path().join(".git").exists() {
                lines.push(format!("{name}/ ({})", text::count(files, "file")));
                walk.skip_current_dir();
            }
        }
    }
    Ok(lines)
}
