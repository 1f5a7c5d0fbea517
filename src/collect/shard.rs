//! The commits of one shard, and what it must know of the rest of the window.

use anyhow::{Context, Result, ensure};

use super::Request;
use super::external_suites::generated_tests::Shelf;
use super::setup::Site;
use super::system::progress::Progress;
use crate::study::{Project, Shard, ShardLabel, fact};

/// From the last commit that builds before the shard's own, or else from the window's first.
pub fn commits(
    request: &Request,
    site: &Site<'_>,
    shard: Shard,
    project: &Project,
) -> Result<Vec<String>> {
    let own = shard.part(site.window.len());
    let start = match project.revisions.first() {
        Some(first) => {
            ensure!(
                ShardLabel::of(project) == Some(ShardLabel::new(shard, &site.window)),
                "the study holds {} of {}; each shard needs its own --study, and all the same \
                 window, which --until pins",
                match ShardLabel::of(project) {
                    Some(stored) if stored.shard == shard => "this shard of another window".into(),
                    Some(stored) => format!("shard {}", stored.shard),
                    None => "commits, and no shard,".to_owned(),
                },
                project.name
            );
            site.window.iter().position(|id| *id == first.id).context("the shard is damaged")?
        }
        None if own.start == 0 => 0,
        None => {
            ensure_generated(request)?;
            let (progress, mut found) = (Progress::new(0, 1), 0);
            site.replay(&site.window, &progress, |replay| {
                for position in (1..own.start).rev() {
                    if replay.builds(&site.window[position])? {
                        found = position;
                        break;
                    }
                }
                Ok(())
            })?;
            found
        }
    };
    Ok(site.window[start..own.end].to_vec())
}

/// Were each shard to generate its own tests, no two would have the same suite.
fn ensure_generated(request: &Request) -> Result<()> {
    for plan in request.plans.iter().filter(|plan| plan.generation().is_some()) {
        let shelf = Shelf::new(&request.shelves, &request.project, &plan.name);
        ensure!(
            shelf.provenance()?.is_some(),
            "shards share the tests of {}, which are not in {}; run `rtscope generate` with the \
             same options first, or name their folder with --generated",
            plan.name,
            shelf.folder.display()
        );
    }
    Ok(())
}

/// Further suites were written for the start of the window, and not for that of a later shard.
pub fn date_suites(request: &Request, site: &Site<'_>, project: &mut Project) -> Result<()> {
    ensure_generated(request)?;
    for suite in project.suites.iter_mut().filter(|suite| suite.provenance.is_empty()) {
        let is_generated =
            request.plans.iter().any(|it| it.name == suite.name && it.generation().is_some());
        let shelf = Shelf::new(&request.shelves, &request.project, &suite.name);
        let shelved = if is_generated { shelf.provenance()? } else { None };
        let commit = shelved.and_then(|mut facts| facts.remove(fact::WRITTEN_AT));
        let commit = commit.unwrap_or_else(|| site.window[0].clone());
        ensure!(
            site.window.contains(&commit),
            "the tests in {} were generated for {commit:.8}, which is not among the commits",
            shelf.folder.display()
        );
        suite.provenance.insert(fact::WRITTEN_AT.into(), commit);
    }
    Ok(())
}
