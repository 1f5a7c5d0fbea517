//! Replays a history and records it in a study.

mod artifacts;
mod config;
mod group;
mod java;
mod kit;
mod parallel;
mod plan;
mod process;
mod progress;
mod recording;
mod releases;
mod repair;
mod replay;
mod resume;
mod sandbox;
mod shelf;
mod site;
mod snapshot;
mod workspace;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, bail, ensure};

pub use artifacts::Artifacts;
pub use config::{Config, Paths};
pub use group::group;
pub use plan::Plan;
use progress::Progress;
pub use releases::Releases;
pub use repair::{Pair, repair};
use site::Site;
use workspace::Workspace;

use crate::history::Window;
use crate::store::Writer;
use crate::study::{Digest, Position, Project, Suite};
use crate::text;

/// As in Paydar and Azamnouri (2019).
pub const DEFAULT_RERUNS: u32 = 10;

pub struct Request {
    pub study: PathBuf,
    pub project: String,
    pub config: Config,
    /// The suites to record beside the project's own.
    pub plans: Vec<Plan>,
    pub jobs: usize,
    pub reruns: Option<u32>,
}

pub struct Commits {
    /// A folder or a URL.
    pub repository: String,
    pub window: Window,
}

pub enum Revisions {
    Commits(Commits),
    Releases(Releases),
}

impl Request {
    /// `purpose` tells apart the runs that may work for one study at the same time.
    fn workspace(&self, purpose: &str) -> Result<Workspace> {
        let study = std::path::absolute(&self.study)?;
        let key =
            [study.as_os_str().as_encoded_bytes(), self.project.as_bytes(), purpose.as_bytes()];
        Workspace::open(Digest::of_all(key.map(Digest::of)))
    }
}

impl Revisions {
    /// For a project that the user does not name.
    pub fn name(&self) -> String {
        match self {
            Self::Commits(commits) => project_name(&commits.repository),
            Self::Releases(Releases::Tags { repository, .. }) => {
                project_name(repository) + "-releases"
            }
            Self::Releases(Releases::Artifacts(artifacts)) => {
                format!("{}-releases", artifacts.name)
            }
        }
    }
}

/// Returns the project as the study now holds it.
pub fn collect(request: &Request, revisions: &Revisions) -> Result<Project> {
    let name = request.project.clone();
    let existed = request.study.exists();
    let mut writer = Writer::open(&request.study)?;
    let mut study = writer.load()?;
    let stored = study.projects.extract_if(.., |project| project.name == name).next();
    let mut project = Project { name, ..Project::default() };
    match stored {
        Some(stored) if has_tests(&stored) => project = stored,
        // All that it shows is that the settings were wrong, so it makes way for a new attempt.
        Some(_) => writer.remove(&project.name)?,
        None => {}
    }

    let kinds = ["commits", "releases"];
    let wants_releases = matches!(revisions, Revisions::Releases(_));
    ensure!(
        !has_tests(&project) || project.is_of_releases() == wants_releases,
        "the study holds {} of {}; give its {} another name with --project",
        kinds[usize::from(!wants_releases)],
        project.name,
        kinds[usize::from(wants_releases)]
    );
    let result = match revisions {
        Revisions::Commits(commits) => extend(request, commits, &mut writer, &mut project),
        Revisions::Releases(releases) => {
            releases::extend(request, releases, &mut writer, &mut project)
        }
    };
    if result.is_err() && !has_tests(&project) {
        writer.remove(&project.name)?;
    }
    if !existed && result.is_err() && writer.load()?.projects.is_empty() {
        drop(writer);
        std::fs::remove_file(&request.study)?;
    }
    result.map(|()| project)
}

/// Only generates tests, for a later collection to find.
pub fn generate(request: &Request, commits: &Commits) -> Result<()> {
    let names: Vec<&str> = request.plans.iter().map(|plan| &*plan.name).collect();
    let site = Site::open(request, commits, &names.join(","))?;
    let progress = Progress::new(0, 1);
    site.replay(&site.window, &progress, |replay| {
        for id in &site.window {
            match replay.generate(id)? {
                Ok(()) => return Ok(()),
                Err(log) => progress.warn(&why_nothing_built(&log)),
            }
        }
        bail!("none of the commits builds; see the warning above")
    })
}

fn extend(
    request: &Request,
    wanted: &Commits,
    writer: &mut Writer,
    project: &mut Project,
) -> Result<()> {
    let site = Site::open(request, wanted, "")?;
    let new = resume::remaining(&site.history, &wanted.window, &site.window, project)?;
    let stored = project.revisions.iter().map(|revision| revision.id.clone());
    let commits: Vec<String> = stored.chain(new).collect();
    let start = add_suites(project, &request.plans)?;
    let progress = Progress::new(start, commits.len());
    let is_planned = |suite: &&Suite| request.plans.iter().any(|plan| plan.name == suite.name);
    for suite in project.suites[1..]
        .iter()
        .filter(|suite| suite.recorded < commits.len() && !is_planned(suite))
    {
        progress.warn(&format!(
            "{} is not asked for, and so stays at commit {}",
            suite.name, suite.recorded
        ));
    }
    if request.config.description.is_some() {
        project.description.clone_from(&request.config.description);
    }
    if start == commits.len() && due_reruns(request, project).is_empty() {
        progress.say("The study already holds these commits.");
        // Only the description can be new.
        return writer.append(project, start - 1);
    }

    site.replay(&commits, &progress, |replay| {
        for (position, id) in commits.iter().enumerate().skip(start) {
            let began = Instant::now();
            let summary = replay.record(project, position, id)?;
            process::check_interrupt()?;
            writer.append(project, position)?;
            let took = text::duration(began.elapsed().as_millis() as u64);
            progress.commit_done(
                project.revisions[position].short_id(),
                &format!("{took:>7}  {summary}"),
            );
            if project.last_built().is_none() {
                progress.warn(&why_nothing_built(
                    project.revisions[0].log.as_deref().unwrap_or_default(),
                ));
            }
        }
        for (position, suites) in due_reruns(request, project) {
            for suite in suites {
                replay.rerun(
                    project,
                    (suite, position),
                    request.reruns.unwrap_or(DEFAULT_RERUNS),
                )?;
                writer.append(project, position)?;
            }
        }
        Ok(())
    })?;
    ensure!(project.last_built().is_some(), "none of the commits builds; see the warning above");
    ensure!(
        has_tests(project),
        "no tests were found: no class matches the includes (by default Test*, *Test, *Tests and \
         *TestCase) and holds JUnit tests, or the build skips its tests"
    );
    Ok(())
}

/// Returns the first position at which any wanted suite is not recorded yet.
fn add_suites(project: &mut Project, plans: &[Plan]) -> Result<usize> {
    if project.suites.is_empty() {
        project.suites.push(Suite::manually_written());
    }
    let mut start = project.suites[0].recorded;
    for plan in plans {
        let index = suite_for(project, plan)?;
        start = start.min(project.suites[index].recorded);
    }
    Ok(start)
}

/// Its index. It is added if it is new.
fn suite_for(project: &mut Project, plan: &Plan) -> Result<usize> {
    let Some(index) = project.suites.iter().position(|suite| suite.name == plan.name) else {
        project.suites.push(Suite::new(&plan.name, plan.kind()));
        return Ok(project.suites.len() - 1);
    };
    let Suite { name, kind, .. } = &project.suites[index];
    ensure!(kind == plan.kind(), "the study has a suite {name} of another kind, {kind}");
    Ok(index)
}

/// A suite is rerun where it was written, and the project's own at the last commit.
fn due_reruns(request: &Request, project: &Project) -> BTreeMap<Position, Vec<usize>> {
    let mut due: BTreeMap<Position, Vec<usize>> = BTreeMap::new();
    for (index, suite) in project.suites.iter().enumerate().filter(|_| request.reruns.is_some()) {
        let is_wanted =
            suite.name == Suite::MANUAL || request.plans.iter().any(|plan| plan.name == suite.name);
        let place = project.written_at(suite).or(project.last_of(suite));
        let is_due = |at: &Position| {
            let stored = suite.reruns.get(at).into_iter().flat_map(|all| all.values());
            is_wanted
                && suite.tests.at(*at).next().is_some()
                && stored.map(|it| it.runs).max() < request.reruns
        };
        place.filter(is_due).inspect(|at| due.entry(*at).or_default().push(index));
    }
    due
}

fn has_tests(project: &Project) -> bool {
    project.is_of_releases()
        || project.suites.iter().any(|suite| suite.tests.keys().next().is_some())
}

fn why_nothing_built(log: &str) -> String {
    format!(
        "the first commit does not build; the study starts with the first that does. {}",
        log_excerpt(log)
    )
}

fn log_excerpt(log: &str) -> String {
    let excerpt: Vec<String> =
        log.lines().take(8).map(|line| format!("    {}", text::cut_end(line, 300))).collect();
    let advice = java::advice(log).map(|advice| format!("\n{advice}")).unwrap_or_default();
    format!("Its log begins:\n{}{advice}", excerpt.join("\n"))
}

/// The last part of a path or URL.
fn project_name(repository: &str) -> String {
    let resolved = Path::new(repository).canonicalize().map(|path| path.display().to_string());
    let whole = resolved.unwrap_or_else(|_| repository.into());
    let parts = whole.rsplit(['/', '\\', ':']).map(|part| part.trim_end_matches(".git"));
    parts.into_iter().find(|part| !part.is_empty()).unwrap_or("project").into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_project_is_named_after_its_repository() {
        for source in
            ["https://example.invalid/a/tally.git/", "git@example.invalid:tally", "no/tally/.git"]
        {
            assert_eq!(super::project_name(source), "tally");
        }
    }
}
