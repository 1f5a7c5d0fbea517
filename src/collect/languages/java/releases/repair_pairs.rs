//! Repairs the tests of some pairs of releases, and stores how that went.

use std::fs;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};

use super::{ReleaseCache, ReleaseTestRun};
use crate::collect::languages::java::toolchain::JavaToolchain;
use crate::collect::request::Request;
use crate::collect::system::progress::Progress;
use crate::collect::system::workspace::emptied;
use crate::measure::BreakageByClass;
use crate::store::Writer;
use crate::study::{Position, Project};
use crate::text;

/// A repair to make: a suite's tests for the release `source`, at the later release `target`.
#[derive(Clone, Copy)]
pub struct Pair {
    /// The index of the suite among the request's `suite_specs`.
    pub spec: usize,
    pub source: Position,
    pub target: Position,
}

/// Makes each repair and stores its results. The repaired sources go to `output`, which must be
/// empty, or else beside the suite's own. Returns the project as the study now holds it.
pub fn repair(request: &Request, pairs: &[Pair], output: Option<&Path>) -> Result<Project> {
    request.ensure_confinable()?;
    let mut writer = Writer::open(&request.study)?;
    let stored = writer.load()?.projects.into_iter().find(|it| it.name == request.project);
    let mut project = stored.context("the project is no longer in the study")?;
    let (workspace, progress) = (request.workspace("")?, Progress::new(0, pairs.len()));
    let toolchain = JavaToolchain::find(request, &workspace, &progress)?;
    let tools = toolchain.tools().context("there is no suite")?;
    for &Pair { spec, source, target } in pairs {
        let (began, spec) = (Instant::now(), &request.suite_specs[spec]);
        let [from, to] = [source, target].map(|position| project.revisions[position].id.clone());
        let suite = project.suites.iter_mut().find(|suite| suite.name == spec.name);
        let release_tests = suite
            .and_then(|suite| suite.tests_by_release.get_mut(&source))
            .context("the study has changed")?;
        let cross_run = release_tests.cross_runs.get(&target).context("the study has changed")?;

        let open = |name: &str| {
            ReleaseCache::of(tools, name).open().with_context(|| format!("the release {name}"))
        };
        let (own, release) = (open(&from)?.into_api(), open(&to)?);
        let test_run = ReleaseTestRun::of(spec, tools, &from);
        let folder = match output {
            Some(folder) => fs::create_dir_all(folder).map(|()| folder.to_owned())?,
            None => emptied(test_run.repaired(&to))?,
        };
        let repaired = test_run.repair(release_tests, cross_run, &own, &release, &folder)?;
        let [before, after] = [&**cross_run, &repaired]
            .map(|cross_run| BreakageByClass::of(release_tests, cross_run).all.broken);
        release_tests.repairs.insert(target, repaired.into());
        writer.append(&project, target)?;

        let took = text::duration(began.elapsed().as_millis() as u64);
        let result =
            format!("{took:>7}  {} of {before} compile, in {}", before - after, folder.display());
        progress.commit_done(&format!("{} {from} to {to}", spec.name), &result);
    }
    Ok(project)
}
