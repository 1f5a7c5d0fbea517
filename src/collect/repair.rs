//! Repairs the tests of some pairs of releases, and stores how that went.

use std::fs;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};

use super::Request;
use super::java::releases::{Batch, Stock};
use super::kit::Kit;
use super::progress::Progress;
use super::workspace::emptied;
use crate::measure::Losses;
use crate::store::Writer;
use crate::study::{Position, Project};
use crate::text;

/// A suite's tests for one release, at a later one.
#[derive(Clone, Copy)]
pub struct Pair {
    /// The index of its plan in the request.
    pub plan: usize,
    pub source: Position,
    pub target: Position,
}

/// `output` must be empty. Returns the project as the study now holds it.
pub fn repair(request: &Request, pairs: &[Pair], output: Option<&Path>) -> Result<Project> {
    request.ensure_confinable()?;
    let mut writer = Writer::open(&request.study)?;
    let stored = writer.load()?.projects.into_iter().find(|it| it.name == request.project);
    let mut project = stored.context("the project is no longer in the study")?;
    let (workspace, progress) = (request.workspace("")?, Progress::new(0, pairs.len()));
    let kit = Kit::find(request, &workspace, &progress)?;
    let tools = kit.tools().context("there is no suite")?;
    for &Pair { plan, source, target } in pairs {
        let (began, plan) = (Instant::now(), &request.plans[plan]);
        let [from, to] = [source, target].map(|position| project.revisions[position].id.clone());
        let suite = project.suites.iter_mut().find(|suite| suite.name == plan.name);
        let cohort = suite
            .and_then(|suite| suite.cohorts.get_mut(&source))
            .context("the study has changed")?;
        let trial = cohort.trials.get(&target).context("the study has changed")?;

        let open = |name: &str| {
            Stock::of(tools, name).open().with_context(|| format!("the release {name}"))
        };
        let (own, release) = (open(&from)?.into_api(), open(&to)?);
        let batch = Batch::of(plan, tools, &from);
        let folder = match output {
            Some(folder) => fs::create_dir_all(folder).map(|()| folder.to_owned())?,
            None => emptied(batch.repaired(&to))?,
        };
        let repaired = batch.repair((cohort, trial), &own, &release, &folder)?;
        let [before, after] =
            [&**trial, &repaired].map(|trial| Losses::of(cohort, trial).all.broken);
        cohort.repairs.insert(target, repaired.into());
        writer.append(&project, target)?;

        let took = text::duration(began.elapsed().as_millis() as u64);
        let result =
            format!("{took:>7}  {} of {before} compile, in {}", before - after, folder.display());
        progress.commit_done(&format!("{} {from} to {to}", plan.name), &result);
    }
    Ok(project)
}
