//! The Java front end as a replay sees it: its latest build, and the further suites.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use super::run::Session;
use super::suite_runtime::Bench;
use super::{Built, ExtraSuite, FrontEnd, Tools};
use crate::collect::external_suites::generation::Opening;
use crate::collect::languages::front_end::{Job, Language, Reading, Runner};
use crate::collect::system::progress::Progress;
use crate::collect::system::workspace::Workspace;
use crate::collect::{Config, Plan};
use crate::study::{CompileError, Dependency, Name, Position, Project, Run, State, Suite};

const UNBUILT: &str = "nothing has built";

pub struct Replayed<'a> {
    front_end: FrontEnd<'a>,
    built: Option<Built>,
    plans: Vec<(&'a Plan, Tools<'a>)>,
    /// By name, from the first commit that builds on.
    extras: HashMap<String, ExtraSuite<'a>>,
    progress: &'a Progress,
}

impl<'a> Replayed<'a> {
    pub fn new(
        front_end: FrontEnd<'a>,
        plans: Vec<(&'a Plan, Tools<'a>)>,
        progress: &'a Progress,
    ) -> Self {
        Self { front_end, built: None, plans, extras: HashMap::new(), progress }
    }
}

impl Language for Replayed<'_> {
    fn is_build_file(&self, path: &str) -> bool {
        self.front_end.is_build_file(path)
    }

    fn is_output(&self, root: &Path, path: &Path) -> bool {
        self.front_end.is_output(root, path)
    }

    fn build(&mut self, tracked: &[String]) -> Result<Result<(), String>> {
        self.built = None;
        Ok(self.front_end.build(tracked, self.progress)?.map(|built| self.built = Some(built)))
    }

    fn store_program(&mut self, project: &mut Project, position: Position) -> Result<Reading> {
        let built = self.built.as_ref().context(UNBUILT)?;
        built.store_program(project, position);
        Ok(Reading { lines_of_code: self.front_end.lines_of_code(built)?, took: built.reading })
    }

    fn differs_from(&self, project: &Project, position: Position) -> Result<Option<Name>> {
        Ok(self.built.as_ref().context(UNBUILT)?.differs_from(project, position).map(Name::from))
    }

    fn open_suite(&mut self, suite: &mut Suite, id: &str) -> Result<()> {
        let unopened =
            |plan: &Plan| plan.name == suite.name && !self.extras.contains_key(&plan.name);
        if let Some(&(plan, tools)) = self.plans.iter().find(|(plan, _)| unopened(plan)) {
            let built = self.built.as_ref().context(UNBUILT)?;
            let opening =
                Opening { plan, commit: id, stored: &suite.provenance, progress: self.progress };
            let extra = ExtraSuite::open(plan, &opening, tools, built)?;
            suite.provenance.clone_from(&extra.provenance);
            self.extras.insert(plan.name.clone(), extra);
        }
        Ok(())
    }

    fn errors(&self, suite: &str) -> BTreeMap<Name, CompileError> {
        self.extras.get(suite).map(ExtraSuite::errors).unwrap_or_default()
    }

    fn runner(&mut self, suite: &str) -> Result<Box<dyn Runner + '_>> {
        let (built, progress) = (self.built.as_ref().context(UNBUILT)?, self.progress);
        let FrontEnd { config, workspace, jobs: workers, jdk, .. } = self.front_end;
        let bench = match self.extras.get_mut(suite) {
            Some(extra) => extra.bench(built, &mut self.front_end.jars)?,
            None => Bench::of_project(built, jdk, progress)?,
        };
        Ok(Box::new(Jvms { bench, config, workspace, workers, progress }))
    }
}

struct Jvms<'b> {
    bench: Bench<'b>,
    config: &'b Config,
    workspace: &'b Workspace,
    workers: usize,
    progress: &'b Progress,
}

impl Runner for Jvms<'_> {
    fn candidates(&self) -> BTreeSet<Name> {
        self.bench.candidates.keys().cloned().collect()
    }

    fn state(&self, dependency: &Dependency) -> State {
        self.bench.state(dependency)
    }

    fn limit(&self, last_ms: Option<u32>) -> Duration {
        self.config.tests.timeout(last_ms, self.bench.is_generated())
    }

    fn run(&self, jobs: &[Job]) -> Result<Vec<Run>> {
        if jobs.is_empty() {
            return Ok(Vec::new());
        }
        Session::new(&self.bench, jobs, self.workspace)?.run(jobs, self.workers, self.progress)
    }

    fn repeat(&self, jobs: &[Job], times: u32, wants_traces: bool) -> Result<Vec<Vec<Run>>> {
        let session = match wants_traces {
            true => Session::new(&self.bench, jobs, self.workspace)?,
            false => Session::unrecorded(&self.bench, jobs, self.workspace)?,
        };
        session.rerun(jobs, times, self.workers, self.progress)
    }
}
