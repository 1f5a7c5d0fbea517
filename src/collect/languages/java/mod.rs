//! The Java front end: builds a revision, fills in its program, and runs its tests.

mod assets;
pub mod build;
mod built;
mod bytecode;
mod class_path;
mod exit;
mod external_suite;
mod front_end;
pub mod grouping;
mod jar;
mod jdk;
mod module;
mod program;
pub mod releases;
mod run;
pub mod source;
mod suite_runtime;
pub mod toolchain;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
pub use build::hints::advice;
use build::maven::{Maven, POM};
use build::test_task::TestTask;
use build::{custom, gradle};
pub use built::Built;
use class_path::ClassPath;
pub use class_path::without_version;
pub use external_suite::{ExternalSuite, Tools, check, is_coordinates};
pub use front_end::JavaFrontEnd;
use jar::Jars;
pub use jdk::Jdk;
pub use jdk::discovery::{home_of, major_version};
use module::Module;
use program::Analyser;
pub use suite_runtime::JDK;

use super::snapshot::{self, Snapshot};
use crate::collect::system::build_log;
use crate::collect::system::progress::Progress;
use crate::collect::system::workspace::Workspace;
use crate::collect::{Config, Request};
use crate::study::{Digest, LinesOfCode};

pub struct JavaBuilder<'a> {
    config: &'a Config,
    workspace: &'a Workspace,
    jobs: usize,
    /// The root of the scratch checkout, and the project's folder in it.
    tree: PathBuf,
    folder: PathBuf,
    jdk: &'a Jdk,
    maven: Maven,
    gradle: gradle::Gradle,
    jars: Jars,
    analyser: Analyser,
    line_counts: HashMap<Digest, u32>,
}

impl<'a> JavaBuilder<'a> {
    pub fn new(
        request: &'a Request,
        workspace: &'a Workspace,
        jdk: &'a Jdk,
        tree: &Path,
        subfolder: &Path,
    ) -> Self {
        Self {
            config: &request.config,
            workspace,
            jobs: request.jobs,
            tree: tree.to_owned(),
            folder: snapshot::normalised(&tree.join(subfolder)),
            jdk,
            maven: Maven::default(),
            gradle: gradle::Gradle::default(),
            jars: Jars::default(),
            analyser: Analyser::default(),
            line_counts: HashMap::new(),
        }
    }

    pub fn is_build_file(&self, path: &str) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);
        match &self.config.build.command {
            Some(command) => command.split_whitespace().any(|word| word.ends_with(name)),
            None => name == POM || path.contains(".mvn/") || gradle::is_build_file(path),
        }
    }

    /// Whether a file that git does not track is likely what a build in the user's checkout left.
    pub fn is_output(&self, root: &Path, path: &Path) -> bool {
        let build = &self.config.build;
        let in_tree = self.tree.join(path);
        path.extension().is_some_and(|extension| extension == "class")
            || build
                .classes
                .iter()
                .chain(&build.test_classes)
                .any(|it| in_tree.starts_with(self.folder.join(it)))
            || path.ancestors().any(|it| {
                let beside = root.join(it.parent().unwrap_or(it));
                it.ends_with("target") && beside.join(POM).exists()
                    || it.ends_with(".gradle")
                    || it.ends_with("build") && gradle::builds(&beside)
            })
    }

    /// The inner error is the log of a commit that does not build.
    pub fn build(
        &mut self,
        tracked: &[String],
        progress: &Progress,
    ) -> Result<Result<Built, String>> {
        let site = BuildSite {
            config: self.config,
            workspace: self.workspace,
            jdk: self.jdk,
            folder: &self.folder,
        };
        let test_tasks = match &self.config.build.command {
            _ if !self.folder.is_dir() => {
                self.maven.dismiss();
                Err("The project's folder is not in this commit.".into())
            }
            Some(command) => custom::build(command, &site, tracked, &mut self.maven, progress)?,
            None if self.config.gradle.is_some()
                || gradle::builds(&self.folder) && !self.folder.join(POM).is_file() =>
            {
                self.maven.dismiss();
                self.gradle.build(&site, progress)?
            }
            None => self.maven.build(&site, &self.tree, tracked, progress)?,
        };
        match test_tasks {
            Ok(test_tasks) => self.examine(test_tasks, tracked).map(Ok),
            Err(output) => Ok(Err(build_log::tidy(&output, &self.tree))),
        }
    }

    fn examine(&mut self, test_tasks: Vec<TestTask>, tracked: &[String]) -> Result<Built> {
        let began = std::time::Instant::now();
        let mut modules: Vec<Module> = Vec::new();
        for mut test_task in test_tasks {
            test_task.apply(&self.config.tests);
            let class_path = ClassPath::new(&test_task.class_path, &self.tree, &mut self.jars)?;
            modules.push(Module::new(test_task, class_path, &modules, &self.tree));
        }

        let mut snapshot = Snapshot::default();
        snapshot.add(&self.tree, jar::content_digest)?;
        let folders = module::class_folders(&modules);
        for folder in folders.iter().filter(|folder| !folder.path.starts_with(&self.tree)) {
            snapshot.add(&folder.path, jar::content_digest)?;
        }
        let classes = self.analyser.classes(&folders, &snapshot)?;
        let outside = self.analyser.outside(&classes, &modules, self.jdk, self.workspace)?;
        Ok(Built {
            tree: self.tree.clone(),
            sources: program::sources(&classes, tracked),
            tracked: tracked.to_vec(),
            snapshot,
            modules,
            classes,
            outside,
            reading: began.elapsed(),
        })
    }

    pub fn lines_of_code(&mut self, built: &Built) -> Result<LinesOfCode> {
        built.lines_of_code(&mut self.line_counts)
    }
}

/// A project that has one of these at its top is built without settings.
pub fn build_scripts() -> Vec<&'static str> {
    [&[POM], &gradle::SCRIPTS[..]].concat()
}

fn write_class(folder: &Path, internal_name: &str, bytes: &[u8]) -> Result<()> {
    let path = folder.join(format!("{internal_name}.class"));
    std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
    Ok(std::fs::write(path, bytes)?)
}

/// What a build needs to know.
pub struct BuildSite<'a> {
    config: &'a Config,
    workspace: &'a Workspace,
    jdk: &'a Jdk,
    folder: &'a Path,
}
