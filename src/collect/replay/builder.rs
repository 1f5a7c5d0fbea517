//! Builds revisions, and stores their programs in the project.

use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};

use crate::collect::languages::build_outcome::BuildOutcome;
use crate::collect::languages::front_end::{AnyBuild, Build, FrontEnd, RevisionToBuild};
use crate::collect::system::progress::Progress;
use crate::history::{History, WorkTree};
use crate::select;
use crate::study::{Cases, Name, Position, Project, Revision, Suite};

const USE_THE_SAME: &str = "use the tools and the settings that the study was made with, or collect it anew if an earlier rtscope made it";

/// A builder has the front end build revisions of one history, one at a time.
pub struct RevisionBuilder<'a> {
    pub history: &'a History,
    pub tree: &'a WorkTree,
    pub front_end: &'a mut dyn FrontEnd,
    pub progress: &'a Progress,
    /// The time limit of one build.
    pub time_limit: Duration,
}

impl RevisionBuilder<'_> {
    /// Builds the commit, and tries once more if that fails before the time limit.
    pub fn build(&mut self, id: &str) -> Result<BuildOutcome<AnyBuild<'_>>> {
        self.build_with_retry_within(id, self.time_limit)
    }

    pub fn build_once(&mut self, id: &str) -> Result<BuildOutcome<AnyBuild<'_>>> {
        self.build_with_retry_within(id, Duration::ZERO)
    }

    /// Has the next build start from nothing: an empty checkout, and no cache of the front end.
    pub fn forget(&mut self) -> Result<()> {
        self.front_end.forget()?;
        self.tree.empty()
    }

    /// Has the project's own build run its tests, starting from nothing.
    pub fn run_own_tests(&mut self, id: &str) -> Result<BuildOutcome<BTreeMap<Name, Cases>>> {
        self.forget()?;
        self.progress.doing(&format!("running the project's own test command at {id:.8}"));
        let commit = self.history.commit_id(id);
        self.front_end.run_own_tests(&RevisionToBuild {
            tree: self.tree,
            commit,
            retry_within: Duration::ZERO,
        })
    }

    fn build_with_retry_within(
        &mut self,
        id: &str,
        retry_within: Duration,
    ) -> Result<BuildOutcome<AnyBuild<'_>>> {
        self.progress.doing(&format!("building {id:.8}"));
        let commit = self.history.commit_id(id);
        self.front_end.build(&RevisionToBuild { tree: self.tree, commit, retry_within })
    }

    /// Builds the revision at this position, and appends it to the project if it is new. Returns
    /// `None` if it does not build, or did not when it was stored.
    pub fn build_to_record(
        &mut self,
        project: &mut Project,
        position: Position,
        id: &str,
    ) -> Result<Option<AnyBuild<'_>>> {
        match project.revisions.get(position.index()) {
            None => self.add_commit(project, id),
            Some(stored) if stored.built => self.build_again(project, position).map(Some),
            Some(_) => Ok(None),
        }
    }

    fn add_commit(&mut self, project: &mut Project, id: &str) -> Result<Option<AnyBuild<'_>>> {
        let revision = self.describe(project, self.history, id)?;
        let began = Instant::now();
        match self.build(id)? {
            BuildOutcome::Built(mut build) => {
                let took = build.own_time().unwrap_or(began.elapsed());
                let revision = Revision { build_time: Some(took), ..revision };
                add_built_revision(project, revision, &mut *build)?;
                Ok(Some(build))
            }
            BuildOutcome::Failed(log) => {
                project.revisions.push(Revision { log: Some(log), ..revision });
                Ok(None)
            }
        }
    }

    /// What `history` tells of the project's next revision, before that is built.
    pub fn describe(&self, project: &Project, history: &History, id: &str) -> Result<Revision> {
        let baseline = match project.last_built() {
            Some(_) if project.is_of_variants() => Some(Position::FIRST),
            last_built => last_built,
        };
        let mut files = match baseline {
            Some(baseline) => history.changed_files(&project.revisions[baseline].id, id)?,
            None => Vec::new(),
        };
        for file in &mut files {
            file.is_build_file = self.front_end.is_build_file(&file.path);
        }
        Ok(Revision {
            is_working_tree: false,
            id: id.into(),
            time: history.time(id)?,
            subject: Some(history.subject(id)?),
            built: false,
            baseline,
            log: None,
            files,
            lines_of_code: None,
            build_time: None,
            analysis: None,
        })
    }

    /// Builds a stored revision, to add a suite, an audit or reruns to it. The new traces must fit
    /// the program that the study holds, so a build that gives other code is refused.
    pub fn build_again(&mut self, project: &Project, position: Position) -> Result<AnyBuild<'_>> {
        let revision = &project.revisions[position];
        let id = revision.short_id();
        let build = self.build(&revision.id)?.or_error(|log| {
            anyhow!("{id} built before, and does not now; {USE_THE_SAME}. Its log:\n{log}")
        })?;
        let stored = project.program(position);
        for (name, version) in build.units() {
            ensure!(
                build.fits_stored_unit(&version.unit, stored.unit(&name)),
                "at {id}, {name} compiles to other code than before; {USE_THE_SAME}"
            );
        }
        Ok(build)
    }

    /// Builds a stored revision again, and opens one suite in it.
    pub fn build_for_suite(
        &mut self,
        project: &mut Project,
        suite_index: usize,
        position: Position,
    ) -> Result<AnyBuild<'_>> {
        let mut build = self.build_again(project, position)?;
        open_suite(&mut *build, &mut project.suites[suite_index], &project.revisions[position].id)?;
        Ok(build)
    }
}

pub fn open_suite(build: &mut dyn Build, suite: &mut Suite, commit: &str) -> Result<()> {
    build.open_suite(suite, commit).with_context(|| format!("the suite {}", suite.name))
}

/// Appends the revision to the project, with the program of its build.
pub fn add_built_revision(
    project: &mut Project,
    revision: Revision,
    build: &mut dyn Build,
) -> Result<()> {
    let position = project.end();
    let mut present: HashSet<Name> = HashSet::new();
    for (name, version) in build.units() {
        project.units.update(position, name.clone(), Some(version));
        present.insert(name);
    }
    project.units.retain(position, |name| present.contains(name));
    build.store_bodies(&mut project.bodies);

    let stats = build.program_stats()?;
    let lines_of_code = Some(stats.lines_of_code);
    let build_time = revision.build_time.map(|whole| whole.saturating_sub(stats.analysis_time));
    // A study keeps whole milliseconds.
    let build_time = build_time.map(|took| Duration::from_millis(took.as_millis() as u64));
    project.revisions.push(Revision { built: true, lines_of_code, build_time, ..revision });
    // Selections are derived anew when a study is read. These changes are found only to be timed.
    let began = Instant::now();
    std::hint::black_box(select::changes(project, &project.suites[0], position));
    project.revisions[position].analysis = Some(stats.analysis_time + began.elapsed());
    Ok(())
}
