//! The Java front end as a replay sees it: its latest build, and the further suites.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use super::run::Session;
use super::suite_runtime::SuiteRuntime;
use super::{Built, ExternalSuite, JavaBuilder, Tools};
use crate::collect::external_suites::generation::SuiteInit;
use crate::collect::languages::front_end::{Job, Language, ProgramStats, Runner};
use crate::collect::system::progress::Progress;
use crate::collect::system::workspace::Workspace;
use crate::collect::{Config, SuiteSpec};
use crate::study::{
    CompileError, Dependency, DependencyState, Name, Position, Project, Run, Suite,
};

const UNBUILT: &str = "nothing has built";

pub struct JavaFrontEnd<'a> {
    front_end: JavaBuilder<'a>,
    built: Option<Built>,
    suite_specs: Vec<(&'a SuiteSpec, Tools<'a>)>,
    /// By name, from the first commit that builds on.
    extras: HashMap<String, ExternalSuite<'a>>,
    progress: &'a Progress,
}

impl<'a> JavaFrontEnd<'a> {
    pub fn new(
        front_end: JavaBuilder<'a>,
        suite_specs: Vec<(&'a SuiteSpec, Tools<'a>)>,
        progress: &'a Progress,
    ) -> Self {
        Self { front_end, built: None, suite_specs, extras: HashMap::new(), progress }
    }
}

impl Language for JavaFrontEnd<'_> {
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

    fn store_program(&mut self, project: &mut Project, position: Position) -> Result<ProgramStats> {
        let built = self.built.as_ref().context(UNBUILT)?;
        built.store_program(project, position);
        Ok(ProgramStats {
            lines_of_code: self.front_end.lines_of_code(built)?,
            took: built.reading,
        })
    }

    fn differs_from(&self, project: &Project, position: Position) -> Result<Option<Name>> {
        Ok(self.built.as_ref().context(UNBUILT)?.differs_from(project, position).map(Name::from))
    }

    fn open_suite(&mut self, suite: &mut Suite, id: &str) -> Result<()> {
        let unopened =
            |spec: &SuiteSpec| spec.name == suite.name && !self.extras.contains_key(&spec.name);
        if let Some(&(spec, tools)) = self.suite_specs.iter().find(|(spec, _)| unopened(spec)) {
            let built = self.built.as_ref().context(UNBUILT)?;
            let init =
                SuiteInit { spec, commit: id, stored: &suite.generation, progress: self.progress };
            let extra = ExternalSuite::open(spec, &init, tools, built)?;
            suite.describe(extra.provenance.clone());
            self.extras.insert(spec.name.clone(), extra);
        }
        Ok(())
    }

    fn errors(&self, suite: &str) -> BTreeMap<Name, CompileError> {
        self.extras.get(suite).map(ExternalSuite::errors).unwrap_or_default()
    }

    fn runner(&mut self, suite: &str) -> Result<Box<dyn Runner + '_>> {
        let (built, progress) = (self.built.as_ref().context(UNBUILT)?, self.progress);
        let JavaBuilder { config, workspace, jobs: workers, jdk, .. } = self.front_end;
        let runtime = match self.extras.get_mut(suite) {
            Some(extra) => extra.runtime(built, &mut self.front_end.jars)?,
            None => SuiteRuntime::of_project(built, jdk, progress)?,
        };
        Ok(Box::new(Jvms { runtime, config, workspace, workers, progress }))
    }
}

struct Jvms<'b> {
    runtime: SuiteRuntime<'b>,
    config: &'b Config,
    workspace: &'b Workspace,
    workers: usize,
    progress: &'b Progress,
}

impl Runner for Jvms<'_> {
    fn candidates(&self) -> BTreeSet<Name> {
        self.runtime.candidates.keys().cloned().collect()
    }

    fn state(&self, dependency: &Dependency) -> DependencyState {
        self.runtime.state(dependency)
    }

    fn limit(&self, last_ms: Option<u32>) -> Duration {
        self.config.tests.timeout(last_ms, self.runtime.is_generated())
    }

    fn run(&self, jobs: &[Job]) -> Result<Vec<Run>> {
        if jobs.is_empty() {
            return Ok(Vec::new());
        }
        Session::new(&self.runtime, jobs, self.workspace)?.run(jobs, self.workers, self.progress)
    }

    fn repeat(&self, jobs: &[Job], times: u32, wants_traces: bool) -> Result<Vec<Vec<Run>>> {
        let session = match wants_traces {
            true => Session::new(&self.runtime, jobs, self.workspace)?,
            false => Session::unrecorded(&self.runtime, jobs, self.workspace)?,
        };
        session.rerun(jobs, times, self.workers, self.progress)
    }
}
