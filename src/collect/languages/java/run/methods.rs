//! What a session does for tests that are single methods: it lists them, and it gives those that
//! fail alone a run with their class.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::jvm::{Isolation, Jvm, RawRun};
use super::{Job, Session, record};
use crate::study::{
    Cases, Cause, Dependency, DependencyKind, METHOD_MARK, Observation, Outcome, Run, Trace,
};

const LISTING_LIMIT: Duration = Duration::from_secs(600);
const NEEDS_ITS_CLASS: &str = "fails alone, and passes among the other methods of its class";

/// A listed method is a test method as the adapter for JUnit found it.
pub struct ListedMethod {
    /// The class that is handed to JUnit to run it.
    pub test_class: String,
    /// The name of the test, which is `Class#method`.
    pub name: String,
    /// The class that declares or inherits the method. It may be nested in `test_class`.
    pub called_on: String,
}

impl ListedMethod {
    pub fn simple_name(&self) -> &str {
        self.name.rsplit(METHOD_MARK).next().unwrap_or_default()
    }
}

impl Session<'_> {
    /// Lists the test methods of the jobs' classes, in one JVM. There must be at least one job, and
    /// all must be of one module. The inner error says why the JVM gave no answer.
    pub fn list_methods(&self, jobs: &[Job]) -> Result<Result<Vec<ListedMethod>, String>> {
        let classes: Vec<&str> = jobs.iter().map(|job| &*self.candidate(job).class).collect();
        let (launch, worker) = (&self.launches[&self.candidate(&jobs[0]).module], self.worker()?);
        let folder = worker.folder.path();
        let mut jvm = match Jvm::start(launch.command(folder, None)?, Isolation::Process, folder)? {
            Ok(jvm) => jvm,
            Err(problem) => return Ok(Err(problem)),
        };
        let attempt = jvm.run(&format!("{} list", classes.join(",")), LISTING_LIMIT)?;
        let mut listed = Vec::new();
        for event in record::events(&attempt) {
            match event[..] {
                ["method", test_class, name, called_on] => listed.push(ListedMethod {
                    test_class: test_class.into(),
                    name: name.into(),
                    called_on: called_on.into(),
                }),
                ["listed"] => return Ok(Ok(listed)),
                _ => {}
            }
        }
        Ok(Err("the JVM ended before it had listed them all".into()))
    }

    /// A method that fails alone may need the methods before it. So its class runs whole, once for
    /// all such methods, and a method that does not fail there has passed. However that ends, the
    /// method now depends on all that its class used, since a change to any of it could mend or
    /// break the method. `limit` is the time that a class gets.
    pub fn retry_with_their_classes(
        &self,
        jobs: &[Job],
        runs: &mut [Run],
        limit: Duration,
    ) -> Result<()> {
        let mut failing: BTreeMap<(usize, &str), Vec<usize>> = BTreeMap::new();
        for (index, job) in jobs.iter().enumerate() {
            let candidate = self.candidate(job);
            if candidate.method.is_some() && runs[index].outcome.is_failure() {
                failing.entry((candidate.module, &candidate.class)).or_default().push(index);
            }
        }
        for ((module, class), indexes) in failing {
            let methods: HashSet<&str> = (self.runtime.candidates.values())
                .filter(|candidate| candidate.module == module && candidate.class == class)
                .filter_map(|candidate| candidate.method.as_deref())
                .collect();
            let mut attempt = None;
            if methods.len() > 1 {
                let job = Job { test: jobs[indexes[0]].test.clone(), limit, ..jobs[indexes[0]] };
                let worker = &mut self.worker()?;
                attempt = self.attempt_once(&job, " class", worker, Isolation::Process)?.ok();
            }
            let (module, instrumented) =
                (&self.runtime.modules[module], self.instrumented.as_deref());
            let whole = (attempt.as_ref())
                .map(|attempt| record::run_of(attempt, self.runtime, module, instrumented));
            let passing = attempt.as_ref().map(|it| passing(it, methods)).unwrap_or_default();
            for index in indexes {
                let run = &mut runs[index];
                if let Some(alone) = &run.trace {
                    let of_class = whole.as_ref().and_then(|whole| whole.trace.as_deref());
                    run.trace = Some(Arc::new(with_class(alone, of_class)));
                }
                if self
                    .candidate(&jobs[index])
                    .method
                    .as_deref()
                    .is_some_and(|it| passing.contains(it))
                {
                    let total = run.cases.map_or(1, |cases| cases.total);
                    run.outcome = Outcome::Passed;
                    run.cases = Some(Cases { total, failed: 0, skipped: 0 });
                    run.message = Some(NEEDS_ITS_CLASS.into());
                }
            }
        }
        Ok(())
    }
}

/// Those of a class's methods that did not fail in a run of the class. There are none if the run
/// did not finish, or if something failed that is no method, such as the set-up of the class.
fn passing<'m>(attempt: &RawRun, methods: HashSet<&'m str>) -> HashSet<&'m str> {
    let mut passing = methods.clone();
    for event in record::events(attempt) {
        match event[..] {
            ["failed", method] if methods.contains(method) => passing.retain(|it| *it != method),
            ["failed", _] => break,
            ["finished", ..] => return passing,
            _ => {}
        }
    }
    HashSet::new()
}

/// All that a method used alone, and all that its class used. It then depends on every member of
/// its class, and no longer on the set-up only.
fn with_class(alone: &Trace, of_class: Option<&Trace>) -> Trace {
    let mut joined: BTreeMap<Dependency, (Cause, Vec<u32>)> = BTreeMap::new();
    for seen in std::iter::once(alone).chain(of_class).flat_map(Trace::observations) {
        let mut dependency = seen.dependency.clone();
        if dependency.kind == DependencyKind::SetUp {
            dependency = Dependency::global(DependencyKind::Reflection, dependency.name);
        }
        let (cause, edges) = joined.entry(dependency).or_insert((seen.cause, Vec::new()));
        if *cause == Cause::Loaded {
            *cause = seen.cause;
        }
        edges.extend((0..8 * seen.edges.len() as u32).filter(|edge| seen.crossed(*edge)));
    }
    let observe =
        |(dependency, (cause, edges))| Arc::new(Observation::new(dependency, cause, edges));
    Trace::new(joined.into_iter().map(observe).collect())
}
