//! A study of commits: what is left to do for each, in order.

use std::collections::BTreeMap;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};

use super::replay::lacks_audit;
use super::setup::CollectionSetup;
use super::system::process;
use super::system::progress::Progress;
use super::{
    Commits, DEFAULT_RERUNS, Request, SuiteSpec, has_tests, log_excerpt, resume, shard, suite_for,
};
use crate::history::Window;
use crate::store::Writer;
use crate::study::{Position, Project, ShardLabel, Suite, SuiteOrigin};
use crate::text;

/// Only generates tests, for a later collection to find.
pub fn generate(request: &Request, commits: &Commits) -> Result<()> {
    let names: Vec<&str> = request.suite_specs.iter().map(|spec| &*spec.name).collect();
    let setup = CollectionSetup::open(request, commits, &names.join(","))?;
    let progress = Progress::new(0, 1);
    setup.replay(&setup.window, &progress, |replay| {
        for id in &setup.window {
            match replay.generate(id)? {
                Ok(()) => return Ok(()),
                Err(log) => progress.warn(&why_nothing_built(&log)),
            }
        }
        bail!("none of the commits builds; see the warning above")
    })
}

pub(super) fn extend(
    request: &Request,
    wanted: &Commits,
    writer: &mut Writer,
    project: &mut Project,
) -> Result<()> {
    if project.suites.iter().any(|suite| suite.imported_from().is_some()) {
        bail!("{} has an imported suite; collect with another --project or --study", project.name);
    }
    let setup = CollectionSetup::open(request, wanted, "")?;
    let commits = all_commits(request, wanted, &setup, project)?;
    if project.suites.is_empty() {
        project.suites.push(if project.is_of_variants() {
            Suite::new(Suite::POOL, SuiteOrigin::Pool)
        } else {
            Suite::new(Suite::OWN, SuiteOrigin::Own)
        });
    }
    let mut start = add_suites(project, &request.suite_specs)?;
    if let Some(shard) = request.shard {
        project.shard = Some(ShardLabel::new(shard, &setup.window));
        if commits[0] != setup.window[0] {
            shard::date_suites(request, &setup, project)?;
        }
    }
    for index in request.wanted_suites(project).into_iter().filter(|_| request.verifies) {
        start = Position::range(0..start)
            .find(|at| lacks_audit(project, &project.suites[index], *at))
            .map_or(start, Position::index);
    }
    let progress = Progress::new(start, commits.len());
    let is_planned =
        |suite: &&Suite| request.suite_specs.iter().any(|spec| spec.name == suite.name);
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
    if let Some(is_for_teaching) = request.config.teaching {
        project.is_for_teaching = is_for_teaching;
    }
    if start == commits.len() && due_reruns(request, project).is_empty() {
        progress.say(&format!("The study already holds these {}s.", project.revision_noun()));
        // Only the description can be new.
        return writer.append(project, Position::new(start - 1));
    }

    match setup.other_settings(project)? {
        Some(other) if request.forces => progress.warn(&other),
        Some(other) => bail!(
            "{other}. Its commits would not be comparable: use the same --config and JDK, another \
             --study or --project, or --force to go on all the same"
        ),
        None => {}
    }
    setup.fingerprint().store(project);
    project.language = setup.language();

    setup.replay(&commits, &progress, |replay| {
        if project.is_of_variants() && request.verifies && (1..commits.len()).contains(&start) {
            replay.run_base_again(project)?;
        }
        for (position, id) in Position::enumerate(&commits).skip(start) {
            let began = Instant::now();
            let summary = replay.record(project, position, id)?;
            process::check_interrupt()?;
            if let Some(content) = setup.content(project)? {
                let log = project.revisions[0].log.as_deref().unwrap_or_default();
                ensure!(
                    project.revisions[0].built,
                    "the base does not build. {}",
                    log_excerpt(log)
                );
                project.variants_digest = Some(content);
            }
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
    // What this part of the window lacks, a later one may have.
    if request.shard.is_some_and(|shard| !shard.is_last()) {
        return Ok(());
    }
    ensure!(project.last_built().is_some(), "none of the commits builds; see the warning above");
    ensure!(
        has_tests(project),
        "no tests were found: pytest collects none, or no class that the build takes for a test \
         (under Maven Test*, *Test, *Tests and *TestCase) holds JUnit tests, or the build skips them"
    );
    Ok(())
}

/// Those that the project holds, and those that it is to get.
fn all_commits(
    request: &Request,
    wanted: &Commits,
    setup: &CollectionSetup<'_>,
    project: &Project,
) -> Result<Vec<String>> {
    if let Some(shard) = request.shard {
        return shard::commits(request, setup, shard, project);
    }
    if let Some(ShardLabel { shard, .. }) = project.shard.clone() {
        bail!("the study holds shard {shard} of {}; give --shard, or merge it first", project.name);
    }
    let new = match setup.content(project)? {
        Some(content) => resume::remaining_versions(&setup.window, &content, project)?,
        None => resume::remaining(&setup.history, &wanted.window, &setup.window, project)?,
    };
    Ok(project.revisions.iter().map(|revision| revision.id.clone()).chain(new).collect())
}

/// Returns the first position at which any wanted suite is not recorded yet.
fn add_suites(project: &mut Project, suite_specs: &[SuiteSpec]) -> Result<usize> {
    let mut start = project.suites[0].recorded;
    for spec in suite_specs {
        let index = suite_for(project, spec)?;
        start = start.min(project.suites[index].recorded);
    }
    Ok(start)
}

/// A suite is rerun where it was written, and the project's own at the last commit.
fn due_reruns(request: &Request, project: &Project) -> BTreeMap<Position, Vec<usize>> {
    let mut due: BTreeMap<Position, Vec<usize>> = BTreeMap::new();
    for index in request.wanted_suites(project).into_iter().filter(|_| request.reruns.is_some()) {
        let suite = &project.suites[index];
        let is_at_end = request.shard.is_none_or(|shard| shard.is_last() && index == 0);
        let place = project.written_at(suite).or(project.last_of(suite).filter(|_| is_at_end));
        let is_due = |at: &Position| {
            let stored = suite.reruns.get(at).into_iter().flat_map(|all| all.values());
            suite.tests.at(*at).next().is_some() && stored.map(|it| it.runs).max() < request.reruns
        };
        place.filter(is_due).inspect(|at| due.entry(*at).or_default().push(index));
    }
    due
}

fn why_nothing_built(log: &str) -> String {
    format!(
        "the first commit does not build; the study starts with the first that does. {}",
        log_excerpt(log)
    )
}

/// Adds the edits in the checkout `folder` to the project, which keeps only its own suite.
pub fn add_working_tree(request: &Request, folder: &str, project: &mut Project) -> Result<()> {
    project.suites.retain(|suite| suite.name == Suite::OWN);
    let last = project.suites.first().and_then(|suite| project.last_of(suite));
    let last = last.with_context(|| format!("{} has no record of its own tests", project.name))?;
    let id = project.revisions[last].id.clone();
    let window = Window { last: Some(1), until: Some(id.clone()), ..Window::default() };
    let commits = Commits { repository: folder.into(), window, versions: None };
    let setup = CollectionSetup::open(request, &commits, "")?;
    let progress = Progress::new(0, 1);
    if let Some(other) = setup.other_settings(project)? {
        progress.warn(&format!("{other}; --config names the file"));
    }
    progress.say(&format!(
        "Comparing the working tree with {id:.8}, the study's last commit of {} that builds.",
        project.name
    ));
    setup.replay(&[id], &progress, |replay| replay.add_working_tree(project))
}
