//! Any build but Maven: a command, and the places where it leaves its classes.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::BuildSite;
use super::execution::{Execution, PathEntry};
use super::patterns;
use crate::collect::process;

pub fn build(command_line: &str, site: &BuildSite<'_>) -> Result<Result<Vec<Execution>, String>> {
    let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
    let mut command = Command::new(shell);
    command.args([flag, command_line]).current_dir(site.folder);
    site.jdk.export_to(&mut command);
    let build = &site.config.build;
    let finished = process::run(&mut command, &site.workspace.log(), build.timeout())?;
    if !finished.succeeded {
        return Ok(Err(finished.output));
    }

    let expand = |paths: &[PathBuf]| -> Result<Vec<PathBuf>> {
        let each = paths.iter().map(|path| expand(&site.folder.join(path)));
        Ok(each.collect::<Result<Vec<_>>>()?.concat())
    };
    let test_folders = expand(&build.test_classes)?;
    if !test_folders.iter().any(|folder| folder.is_dir()) {
        let problem = "The build left none of the folders named in build.test_classes.";
        return Ok(Err(format!("{problem}\n{}", finished.output)));
    }
    let class_path = [test_folders.clone(), expand(&build.classes)?, expand(&build.class_path)?];
    Ok(Ok(vec![Execution {
        module: site.folder.into(),
        test_folders,
        class_path: class_path
            .concat()
            .into_iter()
            .map(|path| PathEntry { path, library: None })
            .collect(),
        knows_platform: true,
        includes: ["Test*", "*Test", "*Tests", "*TestCase"].map(String::from).into(),
        excludes: vec!["*$*".into()],
        assertions: true,
        ..Execution::default()
    }]))
}

/// `*` may stand in any part of the path.
pub fn expand(path: &Path) -> Result<Vec<PathBuf>> {
    let mut found = vec![PathBuf::new()];
    for part in path {
        let pattern = part.to_string_lossy();
        if !pattern.contains('*') {
            found.iter_mut().for_each(|path| path.push(part));
            continue;
        }
        let pattern = fancy_regex::Regex::new(&format!("^{}$", patterns::glob_to_regex(&pattern)))?;
        let entries = found.iter().flat_map(fs::read_dir).flatten().flatten();
        let matching = entries.filter(|entry| {
            pattern.is_match(&*entry.file_name().to_string_lossy()).unwrap_or(false)
        });
        found = matching.map(|entry| entry.path()).collect();
        found.sort();
    }
    Ok(found)
}
