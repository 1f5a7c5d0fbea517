//! Replays a history and records it in a study.

mod config;
mod group;
mod java;
mod parallel;
mod plan;
mod process;
mod progress;
mod recording;
mod replay;
mod resume;
mod sandbox;
mod shelf;
mod site;
mod snapshot;
mod workspace;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, bail, ensure};

pub use config::{Config, Paths};
pub use group::group;
pub use plan::Plan;
use progress::Progress;
use site::Site;

use crate::history::Window;
use crate::store::Writer;
use crate::study::{Project, Suite};
use crate::text;

pub struct Request {
    /// A folder or a URL.
    pub repository: String,
    pub study: PathBuf,
    pub project: Option<String>,
    pub window: Window,
    pub config: Config,
    /// The suites to record beside the project's own.
    pub plans: Vec<Plan>,
    pub jobs: usize,
}

impl Request {
    fn project_name(&self) -> String {
        self.project.clone().unwrap_or_else(|| project_name(&self.repository))
    }
}

/// Returns the project as the study now holds it.
pub fn collect(request: &Request) -> Result<Project> {
    let name = request.project_name();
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

    let result = extend(request, &mut writer, &mut project);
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
pub fn generate(request: &Request) -> Result<()> {
    let names: Vec<&str> = request.plans.iter().map(|plan| &*plan.name).collect();
    let site = Site::open(request, &names.join(","))?;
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

fn extend(request: &Request, writer: &mut Writer, project: &mut Project) -> Result<()> {
    let site = Site::open(request, "")?;
    let new = resume::remaining(&site.history, &request.window, &site.window, project)?;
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
    if start == commits.len() {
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
        let suite = match project.suites.iter().position(|suite| suite.name == plan.name) {
            Some(index) => &project.suites[index],
            None => project.suites.push_mut(Suite::new(&plan.name, plan.kind())),
        };
        ensure!(
            suite.kind == plan.kind(),
            "the study has a suite {} of another kind, {}",
            suite.name,
            suite.kind
        );
        start = start.min(suite.recorded);
    }
    Ok(start)
}

fn has_tests(project: &Project) -> bool {
    project.suites.iter().any(|suite| suite.tests.keys().next().is_some())
}

fn why_nothing_built(log: &str) -> String {
    let excerpt: Vec<String> =
        log.lines().take(8).map(|line| format!("    {}", text::cut_end(line, 300))).collect();
    let advice = java::advice(log).map(|advice| format!("\n{advice}")).unwrap_or_default();
    format!(
        "the first commit does not build; the study starts with the first that does. Its log begins:\n{}{advice}",
        excerpt.join("\n")
    )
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
