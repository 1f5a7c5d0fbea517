//! Builds a project that uses neither Maven nor Gradle. The settings give a command, and the places
//! where it leaves its classes.

use std::path::PathBuf;

use anyhow::Result;

use super::maven::{Maven, POM};
use super::site::BuildSite;
use super::test_task::{PathEntry, TestTask};
use super::{caches, gradle};
use crate::collect::languages::build_outcome::{BuildError, BuildResult};
use crate::collect::system::progress::Progress;
use crate::collect::system::{process, wildcards};

/// Runs the command, and returns one test task with Surefire's default patterns. `tracked` are the files of the commit.
pub fn build(
    command_line: &str,
    site: &BuildSite<'_>,
    tracked: &[String],
    maven: &mut Maven,
    progress: &Progress,
) -> BuildResult<Vec<TestTask>> {
    let mut command = process::shell(command_line, site.folder);
    site.jdk.export_to(&mut command);
    // The command, or a script that it calls, may run Maven or Gradle.
    caches::turn_off_for_maven(&mut command);
    if tracked.iter().any(|path| path.ends_with(POM)) {
        maven.keep_installs_private(&mut command, site, progress.warnings())?;
    }
    if tracked.iter().any(|path| gradle::is_build_file(path)) {
        caches::turn_off_for_gradle(&mut command, &site.workspace.scratch)?;
    }
    let build = &site.settings.build;
    let finished = process::run(&mut command, &site.workspace.log(), build.timeout())?;
    if !finished.succeeded {
        return Err(BuildError::Failed(finished.output));
    }

    let expand = |paths: &[PathBuf]| -> Result<Vec<PathBuf>> {
        let mut found = Vec::new();
        for path in paths {
            found.extend(wildcards::expand(&site.folder.join(path))?);
        }
        Ok(found)
    };
    let test_folders = expand(&build.test_classes)?;
    if !test_folders.iter().any(|folder| folder.is_dir()) {
        let problem = "The build left none of the folders named in build.test_classes.";
        return Err(BuildError::Failed(format!("{problem}\n{}", finished.output)));
    }
    let class_path = [test_folders.clone(), expand(&build.classes)?, expand(&build.class_path)?];
    Ok(vec![TestTask {
        module: site.folder.into(),
        test_folders,
        class_path: class_path.concat().into_iter().map(PathEntry::unnamed).collect(),
        knows_platform: true,
        includes: ["Test*", "*Test", "*Tests", "*TestCase"].map(String::from).into(),
        excludes: vec!["*$*".into()],
        assertions: true,
        ..TestTask::default()
    }])
}
