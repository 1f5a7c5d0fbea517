//! Builds a revision of a Java project, and reads the classes that this gives.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::build::ahead::EarlyBuild;
use super::build::maven::{Maven, POM};
use super::build::site::BuildSite;
use super::build::test_task::TestTask;
use super::build::{custom, gradle, hints};
use super::built::JavaRevision;
use super::class_path::ClassPath;
use super::jar::{self, Jars};
use super::jdk::Jdk;
use super::module::{self, Module};
use super::observed::stamps::Stamps;
use super::program::{self, Analyser};
use crate::collect::languages::build_outcome::{BuildResult, ensure_project_folder};
use crate::collect::languages::snapshot::Snapshot;
use crate::collect::request::Request;
use crate::collect::settings::CollectionSettings;
use crate::collect::system::build_log;
use crate::collect::system::paths::{file_name, normalised, relative};
use crate::collect::system::progress::Progress;
use crate::collect::system::wildcards::Wildcards;
use crate::collect::system::workspace::{Workspace, emptied};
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
    /// The folder in the cache that keeps the classes of the last build, unless that is turned off.
    compiled: Option<PathBuf>,
    jdk: &'a Jdk,
    /// The JDKs that builds have chosen for their tests, by their folders.
    other_jdks: HashMap<PathBuf, Arc<Jdk>>,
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
        let compiled = workspace.cache.join("compiled").join(request.key("").to_string());
        Self {
            compiled: request.settings.build.is_incremental().then_some(compiled),
            settings: &request.settings,
            workspace,
            tree: tree.to_owned(),
            folder: normalised(&tree.join(subfolder)),
            jdk,
            other_jdks: HashMap::new(),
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
    pub fn build(
        &mut self,
        commit: &str,
        tracked: &[String],
        progress: &Progress,
    ) -> BuildResult<JavaRevision> {
        let began = Timestamp::now();
        let test_tasks = self.run_build_tool(tracked, false, progress)?;
        Ok(self.examine(test_tasks, tracked, &Stamps::of_build(commit, began))?)
    }

    /// Puts a build that is done already into the checkout.
    pub fn adopt(&mut self, build: &EarlyBuild, tracked: &[String]) -> Result<JavaRevision> {
        build.outputs.write(&self.tree)?;
        self.examine(build.test_tasks.clone(), tracked, &build.stamps)
    }

    /// Builds what is checked out, and lets the build run its tests.
    pub fn build_and_test(
        &mut self,
        tracked: &[String],
        progress: &Progress,
    ) -> BuildResult<JavaRevision> {
        let test_tasks = self.run_build_tool(tracked, true, progress)?;
        Ok(self.examine(test_tasks, tracked, &Stamps::default())?)
    }

    /// Forgets all that earlier builds have left, in memory and in the tools that are still running.
    pub fn forget(&mut self) -> Result<()> {
        self.maven.dismiss();
        self.compiled.clone().map(emptied).transpose()?;
        (self.jars, self.analyser) = Default::default();
        gradle::forget(self.workspace)
    }

    /// Compiles with the user's command, Gradle or Maven, which each say how they would run tests.
    fn run_build_tool(
        &mut self,
        tracked: &[String],
        runs_tests: bool,
        progress: &Progress,
    ) -> BuildResult<Vec<TestTask>> {
        let result = self.choose_build_tool(tracked, runs_tests, progress);
        result.map_err(|error| {
            error.map_log(|log| build_log::tidy(&hints::without_mavens_advice(log), &self.tree))
        })
    }

    fn choose_build_tool(
        &mut self,
        tracked: &[String],
        runs_tests: bool,
        progress: &Progress,
    ) -> BuildResult<Vec<TestTask>> {
        let Self { settings, workspace, jdk, .. } = *self;
        let site = BuildSite {
            settings,
            workspace,
            jdk,
            folder: &self.folder,
            compiled: self.compiled.as_deref(),
            runs_tests,
        };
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
        self.maven.build(&site, &self.tree, tracked, progress.warnings())
    }

    /// Reads the class paths of the test tasks, the files of the checkout, and the classes.
    pub fn examine(
        &mut self,
        test_tasks: Vec<TestTask>,
        tracked: &[String],
        stamps: &Stamps,
    ) -> Result<JavaRevision> {
        let began = Instant::now();
        let mut modules: Vec<Module> = Vec::new();
        for mut test_task in test_tasks {
            test_task.apply(&self.settings.tests);
            test_task.stamps = stamps.clone();
            let class_path = ClassPath::new(&test_task, &self.tree, &mut self.jars)?;
            let own_jdk = self.jdk_of(&test_task)?;
            modules
                .push(Module::new(test_task, class_path, self.jdk, own_jdk, &modules, &self.tree)?);
        }

        let folders = module::class_folders(&modules);
        let mut snapshot = Snapshot::default();
        let ignored = Wildcards::new(&self.settings.tests.ignore_files)?;
        let tracked_paths: HashSet<PathBuf> = tracked.iter().map(|it| self.tree.join(it)).collect();
        snapshot.add(&self.tree, |path| {
            // A resource may be named as the tests name it.
            let roots = std::iter::once(&self.folder).chain(folders.iter().map(|it| &it.path));
            if roots.filter_map(|root| relative(path, root)).any(|name| ignored.matches(&name)) {
                Ok(Digest::of(""))
            } else if tracked_paths.contains(path) {
                jar::content_digest(path)
            } else {
                jar::digest_of_output(path, stamps)
            }
        })?;
        for folder in folders.iter().filter(|folder| !folder.path.starts_with(&self.tree)) {
            snapshot.add(&folder.path, jar::content_digest)?;
        }
        let mut classes = self.analyser.classes(&folders, &snapshot, stamps)?;
        self.analyser.note_what_may_not_link(&mut classes, &modules, self.jdk, self.workspace)?;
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

    /// The JDK that the task chooses for its tests, unless that is the collection's.
    fn jdk_of(&mut self, test_task: &TestTask) -> Result<Option<Arc<Jdk>>> {
        let program = test_task
            .java
            .as_ref()
            .and_then(|java| test_task.module.join(java).canonicalize().ok());
        let Some(home) = program.as_deref().and_then(|java| java.parent()?.parent()) else {
            return Ok(None);
        };
        if self.jdk.home.canonicalize().is_ok_and(|own| home.starts_with(own)) {
            return Ok(None);
        }
        if !self.other_jdks.contains_key(home) {
            let jdk = Jdk::find(Some(home), self.workspace)
                .context("the build runs its tests on another Java")?;
            self.other_jdks.insert(home.into(), Arc::new(jdk));
        }
        Ok(self.other_jdks.get(home).cloned())
    }

    pub fn lines_of_code(&mut self, built: &JavaRevision) -> Result<LinesOfCode> {
        built.lines_of_code(&mut self.line_counts)
    }
}
