//! Builds the coming commits on another thread, while the tests of earlier ones run.
//!
//! The builds take place in a second checkout, which no test touches. What each build wrote is
//! then put into the first, so the tests find all as it would be after a build there. Whenever this
//! is in doubt it gives no result, and the commit is built in the first checkout as usual.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;

use super::inputs::WatchedFiles;
use super::maven::{self, Maven, POM};
use super::outputs::{Move, Outputs};
use super::site::BuildSite;
use super::test_task::TestTask;
use crate::collect::languages::build_outcome::BuildOutcome;
use crate::collect::languages::definition::FrontEndContext;
use crate::collect::languages::java::jdk::Jdk;
use crate::collect::languages::java::observed::stamps::Stamps;
use crate::collect::settings::CollectionSettings;
use crate::collect::system::parallel;
use crate::collect::system::paths::normalised;
use crate::collect::system::process::POLL_INTERVAL;
use crate::collect::system::progress::Warnings;
use crate::collect::system::workspace::Workspace;
use crate::history::WorkTree;

/// With fewer commits, a second checkout and a second Maven may cost more than they save.
const FEWEST_COMMITS: usize = 10;
/// How many builds may wait in memory for their tests.
const MOST_WAITING: usize = 8;

/// A build that is done, and that only has to be put into the first checkout.
#[derive(Clone)]
pub struct EarlyBuild {
    pub test_tasks: Vec<TestTask>,
    pub outputs: Arc<Outputs>,
    pub stamps: Stamps,
    pub took: Duration,
}

/// The builds of the coming commits, in their order.
pub struct BuildsAhead {
    coming: VecDeque<String>,
    /// One item for each commit, until the thread gives up. `None` is a commit that did not build.
    builds: Option<Receiver<Option<EarlyBuild>>>,
    thread: Option<JoinHandle<()>>,
}

impl BuildsAhead {
    /// Begins to build these commits, unless the settings or their small number speak against it.
    pub fn start(
        context: FrontEndContext<'_>,
        jdk: &Jdk,
        commits: &[String],
    ) -> Result<Option<Self>> {
        let FrontEndContext { request, history, progress, .. } = context;
        let settings = &request.settings;
        let is_maven = settings.build.command.is_none() && settings.gradle.is_none();
        let is_wanted = settings.build.is_incremental() && request.jobs > 1;
        if !(is_maven && is_wanted && maven::may_stay(settings) && commits.len() >= FEWEST_COMMITS)
        {
            return Ok(None);
        }
        let workspace = request.workspace("building ahead")?;
        let tree = workspace.scratch_checkout(history, settings)?;
        let builder = AheadBuilder {
            maven: Maven::default(),
            folder: normalised(&tree.root().join(history.subfolder())),
            to_first_checkout: Move::new(&workspace.scratch, &context.workspace.scratch),
            settings: settings.clone(),
            jobs: request.jobs,
            jdk: jdk.clone(),
            warnings: progress.warnings().clone(),
            tree,
            workspace,
        };
        let (sender, builds) = mpsc::sync_channel(MOST_WAITING);
        let to_build = commits.to_vec();
        // An error only ends the building ahead. If it lasts, the usual build meets and reports it.
        let thread = std::thread::spawn(move || drop(builder.build_all(&to_build, &sender)));
        Ok(Some(Self {
            coming: commits.to_vec().into(),
            builds: Some(builds),
            thread: Some(thread),
        }))
    }

    /// Waits for the build of the commit, if that is the next. Each build is given out once, so an
    /// audit, which builds its commit again, never gets one.
    pub fn take(&mut self, commit: &str) -> Option<EarlyBuild> {
        self.coming.pop_front_if(|next| next == commit)?;
        self.builds.as_ref()?.recv().ok()?
    }
}

impl Drop for BuildsAhead {
    /// The thread ends when nobody is left to take its next build.
    fn drop(&mut self) {
        self.builds = None;
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

/// All that the thread works with. Maven comes first, so that it ends before its folder is removed.
struct AheadBuilder {
    maven: Maven,
    settings: CollectionSettings,
    jobs: usize,
    jdk: Jdk,
    warnings: Warnings,
    tree: WorkTree,
    /// The project's folder in the second checkout.
    folder: PathBuf,
    to_first_checkout: Move,
    workspace: Workspace,
}

/// How the build of one commit in the second checkout ended.
enum Attempt {
    /// The list holds the commit's files that the build has not read.
    Built(EarlyBuild, Vec<String>),
    Failed,
    /// The project's builds cannot be moved from one checkout to another.
    Unfit,
}

impl AheadBuilder {
    fn build_all(
        mut self,
        commits: &[String],
        sender: &SyncSender<Option<EarlyBuild>>,
    ) -> Result<()> {
        let mut latest: Option<(&str, EarlyBuild, Vec<String>)> = None;
        for commit in commits {
            if let Some((built_commit, build, unread)) = &latest
                && let Some(edited) = self.tree.only_edited_between(built_commit, commit)?
                && edited.iter().all(|path| unread.contains(path))
            {
                sender.send(Some(EarlyBuild { took: Duration::ZERO, ..build.clone() }))?;
                continue;
            }
            // While tests take all jobs, a build would gain nothing, and would lengthen their durations.
            while parallel::working() >= self.jobs {
                std::thread::sleep(POLL_INTERVAL);
            }
            match self.build(commit)? {
                Attempt::Built(build, unread) => {
                    sender.send(Some(build.clone()))?;
                    latest = Some((commit, build, unread));
                }
                Attempt::Failed => sender.send(None)?,
                Attempt::Unfit => break,
            }
        }
        Ok(())
    }

    fn build(&mut self, commit: &str) -> Result<Attempt> {
        let (began, began_at) = (Instant::now(), Timestamp::now());
        self.tree.check_out(commit)?;
        if !self.folder.join(POM).is_file() {
            return Ok(Attempt::Unfit);
        }
        let (root, tracked) = (self.tree.root(), self.tree.tracked_files()?);
        let watched = WatchedFiles::watch(root, &tracked)?;
        let site = BuildSite {
            settings: &self.settings,
            workspace: &self.workspace,
            jdk: &self.jdk,
            folder: &self.folder,
            compiled: Some(&self.workspace.scratch.join("compiled")),
            runs_tests: false,
        };
        let outcome = BuildOutcome::of(self.maven.build(&site, root, &tracked, &self.warnings))?;
        if let BuildOutcome::Failed(_) = outcome {
            return Ok(Attempt::Failed);
        }
        let stamps = Stamps::of_build(commit, began_at);
        // This comes before anything else reads the files.
        let mut unread = watched.unread(&self.folder.join(POM));
        unread.retain(|path| !maven::is_read_at_start(path));

        // Maven stays only if all its plugins are known, and so are the ways they write a path.
        let Some(daemon) = self.maven.daemon().filter(|_| watched.are_unchanged()) else {
            return Ok(Attempt::Unfit);
        };
        let Some(outputs) = Outputs::read(root, &tracked, &self.to_first_checkout)? else {
            return Ok(Attempt::Unfit);
        };
        let test_tasks = daemon.files.test_tasks_with(|text| self.to_first_checkout.text(text))?;
        let outputs = Arc::new(outputs);
        Ok(Attempt::Built(
            EarlyBuild { test_tasks, outputs, stamps, took: began.elapsed() },
            unread,
        ))
    }
}
