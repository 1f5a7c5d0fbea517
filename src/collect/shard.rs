//! The commits of one shard, and what it must know of the rest of the window.

use anyhow::{Context, Result, bail, ensure};

use super::request::Request;
use super::setup::CollectionSetup;
use super::system::progress::Progress;
use crate::study::{GenerationFacts, Project, Shard, ShardLabel};

/// The commits that the shard replays. They begin with the baseline of its first own commit, which
/// is the last earlier commit that builds. If none does, they begin with the window's first.
pub fn commits(
    request: &Request,
    setup: &CollectionSetup<'_>,
    shard: Shard,
    project: &Project,
) -> Result<Vec<String>> {
    let own = shard.part(setup.window.len());
    let start = match project.revisions.first() {
        Some(first) => {
            ensure_same_shard(project, ShardLabel::new(shard, &setup.window))?;
            setup.window.iter().position(|id| *id == first.id).context("the shard is damaged")?
        }
        None if own.start == 0 => 0,
        None => {
            ensure_generated(request)?;
            let (progress, mut found) = (Progress::new(0, 1), 0);
            setup.replay(&setup.window, &progress, |replay| {
                for position in (1..own.start).rev() {
                    if replay.builds(&setup.window[position])? {
                        found = position;
                        break;
                    }
                }
                Ok(())
            })?;
            found
        }
    };
    Ok(setup.window[start..own.end].to_vec())
}

fn ensure_same_shard(project: &Project, wanted: ShardLabel) -> Result<()> {
    let held = match &project.shard {
        Some(stored) if *stored == wanted => return Ok(()),
        Some(stored) if stored.shard == wanted.shard => "this shard of another window".into(),
        Some(stored) => format!("shard {}", stored.shard),
        None => "commits, and no shard,".to_owned(),
    };
    bail!(
        "the study holds {held} of {}; each shard needs its own --study, and all need the same \
         window, which --until pins",
        project.name
    )
}

/// If each shard generated its own tests, no two would have the same suite.
fn ensure_generated(request: &Request) -> Result<()> {
    for spec in request.suite_specs.iter().filter(|spec| spec.generation().is_some()) {
        let tests_dir = request.generated_tests_dir(&spec.name);
        ensure!(
            tests_dir.provenance()?.is_some(),
            "shards share the tests of {}, which are not in {}; run `rtscope generate` with the \
             same options first, or name their folder with --generated",
            spec.name,
            tests_dir.folder.display()
        );
    }
    Ok(())
}

/// Tells a later shard that the external suites were written for the start of the whole window, and
/// not for its own first commit.
pub fn note_where_suites_were_written(
    request: &Request,
    setup: &CollectionSetup<'_>,
    project: &mut Project,
) -> Result<()> {
    ensure_generated(request)?;
    for suite in project.suites.iter_mut().filter(|suite| suite.description().is_empty()) {
        let is_generated =
            request.suite_spec(&suite.name).is_some_and(|spec| spec.generation().is_some());
        let tests_dir = request.generated_tests_dir(&suite.name);
        let saved = if is_generated { tests_dir.provenance()? } else { None };
        let commit = saved.and_then(|mut facts| facts.remove(GenerationFacts::WRITTEN_AT));
        let commit = commit.unwrap_or_else(|| setup.window[0].clone());
        ensure!(
            setup.window.contains(&commit),
            "the tests in {} were generated for {commit:.8}, which is not among the commits",
            tests_dir.folder.display()
        );
        suite.generation.written_at = Some(commit);
    }
    Ok(())
}
