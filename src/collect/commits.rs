//! Collects a study of commits or of variants: works out what is left to do, and does it in order.

use std::collections::{BTreeMap, HashSet};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};

use super::languages::build_outcome::BuildOutcome;
use super::mutation::{self, Mutation};
use super::replay::{Replay, lacks_audit};
use super::request::{Audits, Commits, DEFAULT_RERUNS, Request};
use super::resume::{self, has_tests, suite_for};
use super::setup::CollectionSetup;
use super::shard;
use super::system::interruption::check_interrupt;
use super::system::progress::Progress;
use crate::history::Window;
use crate::store::Writer;
use crate::study::{Position, Project, ShardLabel, Suite, SuiteOrigin};
use crate::text;

const NOTHING_BUILDS: &str = "none of the commits builds; see the warning above";

/// Generates tests at the first commit that builds, for a later collection to find.
pub fn generate(request: &Request, commits: &Commits) -> Result<()> {
    let names: Vec<&str> = request.suite_specs.iter().map(|spec| &*spec.name).collect();
    let setup = CollectionSetup::open(request, commits, &names.join(","))?;
    let progress = Progress::new(0, 1);
    setup.replay(&setup.window, &progress, |replay| {
        for id in &setup.window {
            match replay.generate(id)? {
                BuildOutcome::Built(()) => return Ok(()),
                BuildOutcome::Failed(log) => progress.warn(&why_nothing_built(&setup, &log)),
            }
        }
        bail!(NOTHING_BUILDS)
    })
}

/// Adds to the project what it lacks of the wanted commits, suites, audits, reruns and mutants. Each commit
/// is stored as soon as it is done, so that an interrupted collection can go on.
pub fn extend(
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
    let mutated_commit = mutation::named_commit(request, &setup, &commits)?;
    add_suites(request, project)?;
    if let Some(shard) = request.shard {
        project.shard = Some(ShardLabel::new(shard, &setup.window));
        if commits[0] != setup.window[0] {
            shard::note_where_suites_were_written(request, &setup, project)?;
        }
    }
    // Every shard draws from the whole window, so that together they audit one sample.
    let audited =
        request.audits.among(if request.shard.is_some() { &setup.window } else { &commits });
    let start = first_unfinished_commit(request, project, &audited);
    let progress = Progress::new(start, commits.len());
    for suite in &project.suites[1..] {
        if suite.recorded < commits.len() && !request.asks_for(suite) {
            let Suite { name, recorded, .. } = suite;
            progress.warn(&format!("{name} is not asked for, and so stays at commit {recorded}"));
        }
    }
    if request.settings.description.is_some() {
        project.description.clone_from(&request.settings.description);
    }
    if let Some(is_for_teaching) = request.settings.teaching {
        project.is_for_teaching = is_for_teaching;
    }
    let has_more = !due_reruns(request, project).is_empty()
        || !due_own_runs(request, &setup, project).is_empty()
        || mutation::may_be_due(request, project, mutated_commit.as_ref(), &setup.window);
    if start == commits.len() && !has_more {
        progress.say(&format!("The study already holds these {}s.", project.revision_noun()));
        // Only the description can be new.
        return writer.append(project, Position::new(start - 1));
    }

    match setup.other_settings(project)? {
        Some(other) if request.forces => progress.warn(&other),
        Some(other) => bail!(
            "{other}. Its commits would not be comparable: use the same --config and tools, \
             another --study or --project, or --force to go on all the same"
        ),
        None => {}
    }
    if commits.len() > project.revisions.len() {
        warn_of_older_rules(project, &progress);
    }
    setup.fingerprint().store(project);
    project.language = setup.language.language();

    setup.replay(&commits, &progress, |replay| {
        if project.is_of_variants() && !audited.is_empty() && (1..commits.len()).contains(&start) {
            replay.run_base_again(project)?;
        }
        replay.expect(project, &commits)?;
        for (position, id) in Position::enumerate(&commits).skip(start) {
            let began = Instant::now();
            let is_new = position == project.end();
            let summary = replay.record(project, position, id, audited.contains(&**id))?;
            if is_new && project.revisions[position].built {
                project.suites[0].adopt_current_rules();
            }
            check_interrupt()?;
            note_variants(&setup, project)?;
            writer.append(project, position)?;
            let took = text::duration(began.elapsed().as_millis() as u64);
            let short_id = project.revisions[position].short_id();
            progress.commit_done(short_id, &format!("{took:>7}  {summary}"));
            if project.last_built().is_none() {
                progress.warn(&why_nothing_built(&setup, first_log(project)));
            }
        }
        for position in due_own_runs(request, &setup, project) {
            replay.compare_with_own_run(project, position)?;
            writer.append(project, position)?;
        }
        rerun_suites(request, replay, writer, project)?;
        if let Some(wanted) = &request.mutants
            && (has_tests(project) || request.shard.is_some())
            && mutation::may_be_due(request, project, mutated_commit.as_ref(), &setup.window)
        {
            let mutation = Mutation { request, wanted, progress: &progress };
            mutation.run(replay, writer, project, mutated_commit, &setup.window)?;
        }
        Ok(())
    })?;
    // A later shard may have the builds and the tests that this one lacks.
    if request.shard.is_some_and(|shard| !shard.is_last()) {
        return Ok(());
    }
    ensure!(project.last_built().is_some(), NOTHING_BUILDS);
    ensure!(has_tests(project), "no tests were found: {}", setup.language.why_no_tests());
    Ok(())
}

/// The commits that the project holds, and then those that it is to get.
fn all_commits(
    request: &Request,
    wanted: &Commits,
    setup: &CollectionSetup<'_>,
    project: &Project,
) -> Result<Vec<String>> {
    if let Some(shard) = request.shard {
        return shard::commits(request, setup, shard, project);
    }
    if let Some(ShardLabel { shard, .. }) = &project.shard {
        bail!("the study holds shard {shard} of {}; give --shard, or merge it first", project.name);
    }
    let new = match setup.variants_digest(project)? {
        Some(digest) => resume::remaining_versions(&setup.window, &digest, project)?,
        None => resume::remaining(&setup.history, &wanted.window, &setup.window, project)?,
    };
    Ok(project.revisions.iter().map(|revision| revision.id.clone()).chain(new).collect())
}

/// Gives the project its own suite and the other suites that are asked for, if it lacks them.
fn add_suites(request: &Request, project: &mut Project) -> Result<()> {
    if project.suites.is_empty() {
        project.suites.push(if project.is_of_variants() {
            Suite::new(Suite::POOL, SuiteOrigin::Pool)
        } else {
            Suite::new(Suite::OWN, SuiteOrigin::Own)
        });
    }
    for spec in &request.suite_specs {
        suite_for(project, spec)?;
    }
    if request.settings.tests.methods {
        match project.suites.iter().find(|suite| suite.name == Suite::OWN_METHODS) {
            Some(Suite { name, origin, .. }) => ensure!(
                *origin == SuiteOrigin::OwnMethods,
                "the study has a suite {name} of another kind, {}",
                origin.kind()
            ),
            None => project.suites.push(Suite::new(Suite::OWN_METHODS, SuiteOrigin::OwnMethods)),
        }
    }
    Ok(())
}

/// The index of the first commit at which a wanted suite lacks its record or a wanted audit.
fn first_unfinished_commit(request: &Request, project: &Project, audited: &HashSet<&str>) -> usize {
    let suites: Vec<&Suite> =
        request.wanted_suites(project).into_iter().map(|index| &project.suites[index]).collect();
    let first_unrecorded = request.first_unrecorded(project);
    for position in Position::range(0..first_unrecorded) {
        if audited.contains(&*project.revisions[position].id)
            && suites.iter().any(|suite| lacks_audit(project, suite, position))
        {
            return position.index();
        }
    }
    first_unrecorded
}

/// In a study of variants, notes what has been collected, so that a later change to it is noticed.
fn note_variants(setup: &CollectionSetup<'_>, project: &mut Project) -> Result<()> {
    if let Some(digest) = setup.variants_digest(project)? {
        ensure!(
            project.revisions[0].built,
            "the base does not build. {}",
            setup.language.describe_failed_build(first_log(project))
        );
        project.variants_digest = Some(digest);
    }
    Ok(())
}

/// An audit also runs the project's own test command, at the first and the last commit that build.
fn due_own_runs(
    request: &Request,
    setup: &CollectionSetup<'_>,
    project: &Project,
) -> Vec<Position> {
    if request.audits == Audits::None || !setup.language.has_own_test_command(&request.settings) {
        return Vec::new();
    }
    let first = project.positions().find(|at| project.revisions[*at].built);
    let first = first.filter(|_| request.shard.is_none_or(|shard| shard.number == 1));
    let last = project.last_built().filter(|_| request.shard.is_none_or(|shard| shard.is_last()));
    let mut due: Vec<Position> = first.into_iter().chain(last).collect();
    due.dedup();
    due.retain(|at| project.suites[0].own_runs.get(at).is_none_or(|run| run.tests.is_none()));
    due
}

fn rerun_suites(
    request: &Request,
    replay: &mut Replay<'_>,
    writer: &mut Writer,
    project: &mut Project,
) -> Result<()> {
    let times = request.reruns.unwrap_or(DEFAULT_RERUNS);
    for (position, suites) in due_reruns(request, project) {
        for suite_index in suites {
            replay.rerun(project, suite_index, position, times)?;
            writer.append(project, position)?;
        }
    }
    Ok(())
}

/// The indexes of the suites that have fewer reruns than are asked for, by the revision to rerun
/// them at. An external suite is rerun where it was written, and the own suite at the last commit.
fn due_reruns(request: &Request, project: &Project) -> BTreeMap<Position, Vec<usize>> {
    let mut due: BTreeMap<Position, Vec<usize>> = BTreeMap::new();
    if request.reruns.is_none() {
        return due;
    }
    for index in request.wanted_suites(project) {
        let suite = &project.suites[index];
        let may_rerun_at_end =
            request.shard.is_none_or(|shard| shard.is_last() && suite.origin.is_of_project());
        let at_end = if may_rerun_at_end { project.last_of(suite) } else { None };
        let Some(position) = project.written_at(suite).or(at_end) else { continue };

        let stored = suite.reruns.get(&position).into_iter().flat_map(|by_test| by_test.values());
        let most_runs = stored.map(|reruns| reruns.runs).max();
        if suite.tests.at(position).next().is_some() && most_runs < request.reruns {
            due.entry(position).or_default().push(index);
        }
    }
    due
}

fn warn_of_older_rules(project: &Project, progress: &Progress) {
    if !project.suites[0].has_current_rules() {
        progress.warn(&format!(
            "an earlier rtscope recorded {}, and hashed its code by other rules. So the next revision \
             shows changes that are none, and may select every test",
            project.name
        ));
    }
}

/// The log of the project's first revision, which is empty if that built.
fn first_log(project: &Project) -> &str {
    project.revisions[0].log.as_deref().unwrap_or_default()
}

fn why_nothing_built(setup: &CollectionSetup<'_>, log: &str) -> String {
    format!(
        "the first commit does not build; the study starts with the first that does. {}",
        setup.language.describe_failed_build(log)
    )
}

/// Adds the edits in the checkout `folder` to the project, which keeps only the named one of its
/// own two suites.
pub fn add_working_tree(
    request: &Request,
    folder: &str,
    project: &mut Project,
    suite_name: &str,
) -> Result<()> {
    project.suites.retain(|suite| suite.name == suite_name);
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
    warn_of_older_rules(project, &progress);
    progress.say(&format!(
        "Comparing the working tree with {id:.8}, the study's last commit of {} that builds.",
        project.name
    ));
    setup.replay(&[id], &progress, |replay| replay.add_working_tree(project))
}
