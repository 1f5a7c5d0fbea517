//! The commits of one shard, and what it must know of the rest of the window.

use anyhow::{Context, Result, ensure};

use super::Request;
use super::external_suites::generated_tests::GeneratedTestsDir;
use super::setup::CollectionSetup;
use super::system::progress::Progress;
use crate::study::{GenerationFacts, Project, Shard, ShardLabel};

/// From the last commit that builds before the shard's own, or else from the window's first.
pub fn commits(
    request: &Request,
    setup: &CollectionSetup<'_>,
    shard: Shard,
    project: &Project,
) -> Result<Vec<String>> {
    let own = shard.part(setup.window.len());
    let start = match project.revisions.first() {
        Some(first) => {
            ensure!(
                project.shard.clone() == Some(ShardLabel::new(shard, &setup.window)),
                "the study holds {} of {}; each shard needs its own --study, and all the same \
                 window, which --until pins",
                match project.shard.clone() {
                    Some(stored) if stored.shard == shard => "this shard of another window".into(),
                    Some(stored) => format!("shard {}", stored.shard),
                    None => "commits, and no shard,".to_owned(),
                },
                project.name
            );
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

/// Were each shard to generate its own tests, no two would have the same suite.
fn ensure_generated(request: &Request) -> Result<()> {
    for spec in request.suite_specs.iter().filter(|spec| spec.generation().is_some()) {
        let tests_dir =
            GeneratedTestsDir::new(&request.generated_root, &request.project, &spec.name);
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

/// Further suites were written for the start of the window, and not for that of a later shard.
pub fn date_suites(
    request: &Request,
    setup: &CollectionSetup<'_>,
    project: &mut Project,
) -> Result<()> {
    ensure_generated(request)?;
    for suite in project.suites.iter_mut().filter(|suite| suite.description().is_empty()) {
        let is_generated =
            request.suite_specs.iter().any(|it| it.name == suite.name && it.generation().is_some());
        let tests_dir =
            GeneratedTestsDir::new(&request.generated_root, &request.project, &suite.name);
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
