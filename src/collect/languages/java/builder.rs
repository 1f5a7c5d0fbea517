//! Builds a revision of a Java project, and reads the classes that this gives.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;

use super::build::maven::{Maven, POM};
use super::build::site::BuildSite;
use super::build::test_task::TestTask;
use super::build::{custom, gradle, hints};
use super::built::JavaRevision;
use super::class_path::ClassPath;
use super::jar::{self, Jars};
use super::jdk::Jdk;
use super::module::{self, Module};
use super::program::{self, Analyser};
use crate::collect::languages::build_outcome::{BuildResult, ensure_project_folder};
use crate::collect::languages::snapshot::Snapshot;
use crate::collect::request::Request;
use crate::collect::settings::CollectionSettings;
use crate::collect::system::build_log;
use crate::collect::system::paths::{file_name, normalised};
use crate::collect::system::progress::Progress;
use crate::collect::system::workspace::Workspace;
use crate::study::{Digest, LinesOfCode};

/// A builder builds one revision after another. It keeps the build tools running, and remembers
/// the jars and classes that it has read.
pub struct JavaBuilder<'a> {
    settings: &'a CollectionSettings,
    workspace: &'a Workspace,
    /// The root of the scratch checkout.
    tree: PathBuf,
    /// The project's folder in it.
    folder: PathBuf,
    jdk: &'a Jdk,
    maven: Maven,
    gradle: gradle::Gradle,
    pub jars: Jars,
    analyser: Analyser,
    /// The lines of code of each source file, by its content.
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
            settings: &request.settings,
            workspace,
            tree: tree.to_owned(),
            folder: normalised(&tree.join(subfolder)),
            jdk,
            maven: Maven::default(),
            gradle: gradle::Gradle::default(),
            jars: Jars::default(),
            analyser: Analyser::default(),
            line_counts: HashMap::new(),
        }
    }

    pub fn is_build_file(&self, path: &str) -> bool {
        let name = file_name(path);
        match &self.settings.build.command {
            Some(command) => command.split_whitespace().any(|word| word.ends_with(name)),
            None => name == POM || path.contains(".mvn/") || gradle::is_build_file(path),
        }
    }

    /// Whether a file that git does not track is likely what a build in the user's checkout left.
    pub fn is_output(&self, root: &Path, path: &Path) -> bool {
        let build = &self.settings.build;
        let in_tree = self.tree.join(path);
        let mut class_folders = build.classes.iter().chain(&build.test_classes);
        let is_output_folder = |folder: &Path| {
            let parent = root.join(folder.parent().unwrap_or(folder));
            folder.ends_with("target") && parent.join(POM).exists()
                || folder.ends_with(".gradle")
                || folder.ends_with("build") && gradle::builds(&parent)
        };
        path.extension().is_some_and(|extension| extension == "class")
            || class_folders.any(|folder| in_tree.starts_with(self.folder.join(folder)))
            || path.ancestors().any(is_output_folder)
    }

    /// Builds what is checked out. `tracked` are the files of that commit.
    pub fn build(&mut self, tracked: &[String], progress: &Progress) -> BuildResult<JavaRevision> {
        let test_tasks = self.run_build_tool(tracked, progress).map_err(|error| {
            error.map_log(|log| build_log::tidy(&hints::without_mavens_advice(log), &self.tree))
        })?;
        Ok(self.examine(test_tasks, tracked)?)
    }

    /// Compiles with the user's command, Gradle or Maven, which each say how they would run tests.
    fn run_build_tool(
        &mut self,
        tracked: &[String],
        progress: &Progress,
    ) -> BuildResult<Vec<TestTask>> {
        let Self { settings, workspace, jdk, .. } = *self;
        let site = BuildSite { settings, workspace, jdk, folder: &self.folder };
        if let Err(missing) = ensure_project_folder(&self.folder) {
            self.maven.dismiss();
            return Err(missing);
        }
        if let Some(command) = &settings.build.command {
            return custom::build(command, &site, tracked, &mut self.maven, progress);
        }
        let has_only_gradle = gradle::builds(&self.folder) && !self.folder.join(POM).is_file();
        if settings.gradle.is_some() || has_only_gradle {
            self.maven.dismiss();
            return self.gradle.build(&site, progress);
        }
        self.maven.build(&site, &self.tree, tracked, progress)
    }

    /// Reads the class paths of the test tasks, the files of the checkout, and the classes.
    pub fn examine(
        &mut self,
        test_tasks: Vec<TestTask>,
        tracked: &[String],
    ) -> Result<JavaRevision> {
        let began = Instant::now();
        let mut modules: Vec<Module> = Vec::new();
        for mut test_task in test_tasks {
            test_task.apply(&self.settings.tests);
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
        Ok(JavaRevision {
            tree: self.tree.clone(),
            sources: program::sources(&classes, tracked),
            tracked: tracked.to_vec(),
            snapshot,
            modules,
            classes,
            outside,
            analysis_time: began.elapsed(),
        })
    }

    pub fn lines_of_code(&mut self, built: &JavaRevision) -> Result<LinesOfCode> {
        built.lines_of_code(&mut self.line_counts)
    }
}
