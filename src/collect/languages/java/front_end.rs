//! Java as a replay sees it: a front end, its builds, and their runners.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::build::ahead::BuildsAhead;
use super::build::own_run;
use super::builder::JavaBuilder;
use super::built::JavaRevision;
use super::external_suite::{ExternalSuite, Tools};
use super::jdk::Jdk;
use super::pit;
use super::run::{JavaWorkshop, Session};
use super::suite_runtime::SuiteRuntime;
use super::test_methods::MethodLister;
use crate::collect::external_suites::generation::SuiteInit;
use crate::collect::languages::build_outcome::BuildOutcome;
use crate::collect::languages::definition::FrontEndContext;
use crate::collect::languages::front_end::{
    AnyBuild, Build, FrontEnd, Job, ProgramStats, RevisionToBuild, Runner,
};
use crate::collect::languages::mutants::{DrawnMutants, Workshop};
use crate::collect::system::sandbox::Sandbox;
use crate::study::{
    Bodies, CallPaths, Cases, CompileError, Dependency, DependencyState, Destination,
    FoundReferences, Member, Name, Run, Suite, Unit, UnitVersion,
};

/// The front end holds what lasts from one build of a Java project to the next.
pub struct JavaFrontEnd<'a> {
    context: FrontEndContext<'a>,
    jdk: &'a Jdk,
    builder: JavaBuilder<'a>,
    ahead: Option<BuildsAhead>,
    /// `None` if neither external suites nor mutants are asked for.
    tools: Option<Tools<'a>>,
    /// The external suites that have been opened, by name.
    external_suites: HashMap<String, ExternalSuite<'a>>,
    method_lister: MethodLister,
}

impl<'a> JavaFrontEnd<'a> {
    pub fn new(
        context: FrontEndContext<'a>,
        jdk: &'a Jdk,
        builder: JavaBuilder<'a>,
        tools: Option<Tools<'a>>,
    ) -> Self {
        let (external_suites, method_lister) = Default::default();
        Self { context, jdk, builder, ahead: None, tools, external_suites, method_lister }
    }
}

impl FrontEnd for JavaFrontEnd<'_> {
    fn is_build_file(&self, path: &str) -> bool {
        self.builder.is_build_file(path)
    }

    fn is_output(&self, root: &Path, path: &Path) -> bool {
        self.builder.is_output(root, path)
    }

    fn expect(&mut self, commits: &[String]) -> Result<()> {
        self.ahead = BuildsAhead::start(self.context, self.jdk, commits)?;
        Ok(())
    }

    fn build(&mut self, revision: &RevisionToBuild<'_>) -> Result<BuildOutcome<AnyBuild<'_>>> {
        let progress = self.context.progress;
        let early = self.ahead.as_mut().and_then(|ahead| ahead.take(revision.commit));
        let began = Instant::now();
        let outcome = revision.build_with(|tracked| match &early {
            Some(early) => Ok(self.builder.adopt(early, tracked)?),
            None => self.builder.build(revision.commit, tracked, progress),
        })?;
        let took = began.elapsed() + early.map_or(Duration::ZERO, |early| early.took);
        Ok(outcome
            .map(|built| Box::new(JavaBuild { front_end: self, built, took }) as AnyBuild<'_>))
    }

    fn forget(&mut self) -> Result<()> {
        self.external_suites.values_mut().for_each(ExternalSuite::forget_classes);
        self.method_lister = MethodLister::default();
        self.builder.forget()
    }

    fn run_own_tests(
        &mut self,
        revision: &RevisionToBuild<'_>,
    ) -> Result<BuildOutcome<BTreeMap<Name, Cases>>> {
        let progress = self.context.progress;
        revision.build_with(|tracked| {
            let built = self.builder.build_and_test(tracked, progress)?;
            Ok(own_run::read_reports(&SuiteRuntime::of_project(&built, self.jdk, progress)?)?)
        })
    }
}

/// A Java build is a compiled revision together with the front end that compiled it.
struct JavaBuild<'b, 'a> {
    front_end: &'b mut JavaFrontEnd<'a>,
    built: JavaRevision,
    /// The time that building and reading it took, on whichever thread.
    took: Duration,
}

impl Build for JavaBuild<'_, '_> {
    fn own_time(&self) -> Option<Duration> {
        Some(self.took)
    }

    fn units(&self) -> Vec<(Name, UnitVersion)> {
        self.built.units()
    }

    fn store_bodies(&self, bodies: &mut Bodies) {
        for class in &self.built.classes.all {
            bodies.extend(&class.analysed.bodies);
        }
    }

    fn program_stats(&mut self) -> Result<ProgramStats> {
        let lines_of_code = self.front_end.builder.lines_of_code(&self.built)?;
        Ok(ProgramStats { lines_of_code, analysis_time: self.built.analysis_time })
    }

    /// Only the numbers of the edges are compared, because nothing else shows in a trace.
    /// A class outside the project has no edges.
    fn fits_stored_unit(&self, built: &Unit, stored: Option<&Unit>) -> bool {
        if built.outside {
            return true;
        }
        let Some(stored) = stored else { return false };
        // An earlier rtscope numbered the edges as the probes are.
        let class = self.built.classes.all.iter().find(|class| std::ptr::eq(&*class.unit, built));
        let is_plain =
            |edges: &[Option<u32>]| edges.iter().zip(0..).all(|(edge, probe)| *edge == Some(probe));
        let has_same_code =
            || stored.members.iter().map(Member::body).eq(built.members.iter().map(Member::body));
        if class.is_some_and(|class| !is_plain(&class.analysed.edge_of_probe)) && !has_same_code() {
            return false;
        }
        let [stored, built] = [stored, built]
            .map(|unit| unit.numbered_members().map(|(member, entry)| (member.key(), entry)));
        stored.eq(built)
    }

    fn open_suite(&mut self, suite: &mut Suite, commit: &str) -> Result<()> {
        let JavaFrontEnd { context, tools, external_suites, .. } = &mut *self.front_end;
        if let Some(spec) = context.suite_spec(&suite.name)
            && let Some(tools) = *tools
            && !external_suites.contains_key(&spec.name)
        {
            let init =
                SuiteInit { spec, commit, stored: &suite.generation, progress: context.progress };
            let external_suite = ExternalSuite::open(spec, &init, tools, &self.built)?;
            suite.describe(external_suite.provenance.clone());
            external_suites.insert(spec.name.clone(), external_suite);
        }
        Ok(())
    }

    fn runner(&mut self, suite: &str) -> Result<Box<dyn Runner + '_>> {
        let JavaFrontEnd { context, jdk, builder, external_suites, method_lister, tools, .. } =
            &mut *self.front_end;
        let mut runtime = match external_suites.get_mut(suite) {
            Some(external_suite) => external_suite.runtime(&self.built, &mut builder.jars)?,
            None => SuiteRuntime::of_project(&self.built, jdk, context.progress)?,
        };
        if suite == Suite::OWN_METHODS {
            // A method would find a file that its class has just made, and skip the code that makes it.
            self.built.remove_leftovers();
            method_lister.split(&mut runtime, *context)?;
        }
        Ok(Box::new(JavaRunner { runtime, context: *context, sandbox: tools.map(|it| it.sandbox) }))
    }

    fn draw_mutants(&mut self, seed: u32, count: u32) -> Result<DrawnMutants> {
        let tools = self.front_end.tools.context("no mutants were asked for")?;
        pit::draw(tools, &self.built, seed, count)
    }

    fn compile_errors(&self, suite: &str) -> BTreeMap<Name, CompileError> {
        self.front_end.external_suites.get(suite).map(ExternalSuite::errors).unwrap_or_default()
    }
}

/// A Java runner runs the test classes of one suite in several JVMs.
struct JavaRunner<'b> {
    runtime: SuiteRuntime<'b>,
    context: FrontEndContext<'b>,
    sandbox: Option<&'b Sandbox>,
}

impl Runner for JavaRunner<'_> {
    fn candidates(&self) -> BTreeSet<Name> {
        self.runtime.candidates.keys().cloned().collect()
    }

    fn state(&self, dependency: &Dependency) -> DependencyState {
        self.runtime.state(dependency)
    }

    fn references(&self) -> Option<FoundReferences> {
        Some(self.runtime.references())
    }

    fn limit(&self, last_ms: Option<u32>) -> Duration {
        self.context.request.settings.tests.timeout(last_ms, self.runtime.is_generated())
    }

    fn run(&self, jobs: &[Job]) -> Result<Vec<Run>> {
        Ok(self.run_with_call_paths(jobs, &BTreeSet::new())?.0)
    }

    fn run_with_call_paths(
        &self,
        jobs: &[Job],
        destinations: &BTreeSet<Destination>,
    ) -> Result<(Vec<Run>, Option<CallPaths>)> {
        if jobs.is_empty() {
            return Ok((Vec::new(), Some(CallPaths::new())));
        }
        let FrontEndContext { request, workspace, progress, .. } = self.context;
        let session = Session::watching(&self.runtime, jobs, workspace, destinations)?;
        let mut runs = session.run(jobs, request.jobs, progress)?;
        session.retry_with_their_classes(jobs, &mut runs, self.limit(None))?;
        Ok((runs, Some(session.into_call_paths())))
    }

    fn with_workshop(
        &self,
        jobs: &[Job],
        work: &mut dyn FnMut(&dyn Workshop) -> Result<()>,
    ) -> Result<()> {
        let FrontEndContext { request, workspace, .. } = self.context;
        let sandbox = self.sandbox.context("no mutants were asked for")?;
        let session = Session::unrecorded(&self.runtime, jobs, workspace)?;
        work(&JavaWorkshop::new(session, sandbox, request.jobs))
    }

    fn repeat(&self, jobs: &[Job], times: u32, wants_traces: bool) -> Result<Vec<Vec<Run>>> {
        let FrontEndContext { request, workspace, progress, .. } = self.context;
        let session = if wants_traces {
            Session::new(&self.runtime, jobs, workspace)?
        } else {
            Session::unrecorded(&self.runtime, jobs, workspace)?
        };
        session.rerun(jobs, times, request.jobs, progress)
    }
}
