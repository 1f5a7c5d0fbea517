//! Replays a history and records it in a study.

mod config;
mod java;
mod process;
mod progress;
mod replay;
mod resume;
mod snapshot;
mod workspace;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, bail, ensure};

pub use config::Config;
use progress::Progress;
use replay::Replay;
use workspace::Workspace;

use crate::history::{self, History, Window, WorkTree};
use crate::store::Writer;
use crate::study::{Digest, Project, Suite};
use crate::text;

pub struct Request {
    /// A folder or a URL.
    pub repository: String,
    pub study: PathBuf,
    pub project: Option<String>,
    pub window: Window,
    pub config: Config,
    pub jobs: usize,
}

/// Returns the project as the study now holds it.
pub fn collect(request: &Request) -> Result<Project> {
    let name = request.project.clone().unwrap_or_else(|| project_name(&request.repository));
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

fn extend(request: &Request, writer: &mut Writer, project: &mut Project) -> Result<()> {
    let study = request.study.canonicalize()?;
    let key = Digest::of_all([study.as_os_str().as_encoded_bytes(), project.name.as_bytes()]);
    let workspace = Workspace::open(key)?;
    let history = match &request.repository {
        url if history::is_url(url) => {
            History::open(&history::mirror(url, &workspace.cache.join("clones"))?)?
        }
        folder => History::open(Path::new(folder))?,
    };
    let wanted = history.commits(&request.window)?;
    let (Some(first), Some(last)) = (wanted.first(), wanted.last()) else {
        bail!("the window holds no commits");
    };
    let commits = resume::remaining(&history, &request.window, &wanted, project)?;
    let mut progress =
        Progress::new(project.revisions.len(), project.revisions.len() + commits.len());
    if commits.is_empty() {
        progress.say("The study already holds these commits.");
        return Ok(());
    }
    if history.descends_from(first, last)? {
        progress.warn("the list runs from new to old, so the history is replayed backwards");
    }
    if request.config.build.command.is_none() {
        let mut has_pom = wanted.iter().rev().map(|id| history.has_file(id, java::POM));
        ensure!(
            has_pom.find(|found| !matches!(found, Ok(false))).transpose()?.is_some(),
            "{} has no pom.xml in these commits; for any other build, name its command, class \
             folders and class path under [build] in a file given with --config",
            request.repository
        );
    }

    process::catch_interrupts()?;
    if request.config.description.is_some() {
        project.description.clone_from(&request.config.description);
    }
    if project.suites.is_empty() {
        project.suites.push(Suite::manually_written());
    }
    let tree = WorkTree::create(&history, &workspace.scratch.join("tree"))?;
    let front_end = java::FrontEnd::new(request, &workspace, tree.root(), history.subfolder())?;
    let mut replay = Replay::new(&request.config, &history, &tree, front_end);
    for id in &commits {
        let start = Instant::now();
        let summary = replay.add(project, id, &progress)?;
        process::check_interrupt()?;
        let position = project.revisions.len() - 1;
        writer.append(project, position)?;
        let took = text::duration(start.elapsed().as_millis() as u64);
        progress
            .commit_done(project.revisions[position].short_id(), &format!("{took:>7}  {summary}"));
        if project.last_built().is_none() {
            progress.warn(&why_nothing_built(project));
        }
    }
    ensure!(project.last_built().is_some(), "none of the commits builds; see the warning above");
    ensure!(
        has_tests(project),
        "no tests were found: no class matches the includes (by default Test*, *Test, *Tests and \
         *TestCase) and holds JUnit tests, or the build skips its tests"
    );
    Ok(())
}

fn has_tests(project: &Project) -> bool {
    project.suites.iter().any(|suite| suite.tests.keys().next().is_some())
}

fn why_nothing_built(project: &Project) -> String {
    let log = project.revisions[0].log.as_deref().unwrap_or_default();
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
