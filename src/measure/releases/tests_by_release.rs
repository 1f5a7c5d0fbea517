//! Reads a suite of a history of commits as if it were generated for a release, so that one view serves commits and releases.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use crate::study::{
    CrossReleaseResult, CrossReleaseRun, Name, Position, Project, ReleaseTest, ReleaseTests,
    Reruns, RunRef, Suite, TestedClass,
};

/// The most cases that one test is taken to have, so that a damaged count cannot fill the memory.
const MAX_CASES: u32 = 1_000_000;

/// A suite's sets of tests, by the revision that each was written for.
pub type TestsByRelease = BTreeMap<Position, ReleaseTests>;

/// The suite's sets of tests, with what became of them. A generated suite of a history is one set.
/// The project's own tests change with the project, so they form a set only where they were rerun,
/// and have no later results.
pub fn tests_by_release<'a>(project: &Project, suite: &'a Suite) -> Cow<'a, TestsByRelease> {
    match project.written_at(suite) {
        _ if project.is_of_releases() => Cow::Borrowed(&suite.tests_by_release),
        Some(source) => {
            let mut release_tests = as_written(suite, source);
            release_tests.cross_runs = cross_runs(project, suite, source, &release_tests);
            Cow::Owned([(source, release_tests)].into())
        }
        None => {
            let retried = suite.retries.keys().map(|&at| (at, as_retried(suite, at)));
            Cow::Owned(
                retried.chain(suite.reruns.keys().map(|&at| (at, as_written(suite, at)))).collect(),
            )
        }
    }
}

fn run<'a>(suite: &'a Suite, position: Position, test: &str) -> Option<RunRef<'a>> {
    suite.tests.get(position, test).or_else(|| suite.dropped.get(position, test))
}

/// The tests that are there at `source`, as one class, each with how its runs there ended.
fn as_written(suite: &Suite, source: Position) -> ReleaseTests {
    let ran = suite.tests.at(source).chain(suite.dropped.at(source)).map(|(test, _)| test);
    let names: BTreeSet<&Name> = ran.chain(suite.errors.at(source).map(|(test, _)| test)).collect();
    let test = |name: &Name| {
        let reruns = suite.reruns.get(&source).and_then(|all| all.get(name).copied());
        let once = run(suite, source, name)
            .map(|run| Reruns { runs: 1, failures: run.outcome.is_failure().into() });
        ReleaseTest { name: name.clone(), reruns: reruns.or(once), is_commented_out: false }
    };
    let all = TestedClass {
        name: TestedClass::ALL.into(),
        generated: names.len() as u32,
        error_revealing: None,
        tests: names.into_iter().map(test).collect(),
    };
    ReleaseTests { classes: vec![all], ..ReleaseTests::default() }
}

/// Each test as a class of cases. Those that were not retried have no name, and count as steady.
fn as_retried(suite: &Suite, position: Position) -> ReleaseTests {
    let class = |(test, run): (&Name, RunRef<'_>)| {
        let case = |name: Name, reruns: Reruns| ReleaseTest {
            name,
            reruns: Some(reruns),
            is_commented_out: false,
        };
        let retried = suite.retries[&position]
            .range((test.clone(), Name::default())..)
            .take_while(|it| it.0.0 == *test);
        let mut tests: Vec<ReleaseTest> =
            retried.map(|(key, reruns)| case(key.1.clone(), *reruns)).collect();
        let ran =
            run.cases.map(|cases| cases.total.saturating_sub(cases.skipped).min(MAX_CASES))?;
        tests.resize(
            tests.len().max(ran as usize),
            case(Name::default(), Reruns { runs: 1, failures: 0 }),
        );
        Some(TestedClass { name: test.clone(), generated: ran, error_revealing: None, tests })
    };
    ReleaseTests {
        classes: suite.tests.runs_at(position).filter_map(class).collect(),
        ..ReleaseTests::default()
    }
}

/// What became of the tests at each later commit. Commits that change no test's result share one
/// value.
fn cross_runs(
    project: &Project,
    suite: &Suite,
    source: Position,
    release_tests: &ReleaseTests,
) -> BTreeMap<Position, Arc<CrossReleaseRun>> {
    let steady = release_tests.tests().enumerate().filter(|(_, test)| test.is_steady());
    let steady: HashMap<&Name, usize> = steady.map(|(index, test)| (&test.name, index)).collect();
    let mut first = CrossReleaseRun::of(release_tests);
    for &index in steady.values() {
        first.run_results[index] = CrossReleaseResult::Passes;
    }
    // Only a run that ends differently from the one before can change a result.
    let mut turns: BTreeMap<Position, Vec<&Name>> = BTreeMap::new();
    for history in suite.tests.histories().chain(suite.dropped.histories()) {
        let mut last = Some(false);
        for (position, run) in history.events(source + 1..suite.end()) {
            let fails = run.map(|run| run.outcome.is_failure());
            if std::mem::replace(&mut last, fails) != fails {
                turns.entry(position).or_default().push(history.name());
            }
        }
    }
    let (mut cross_run, mut all) = (Arc::new(first), BTreeMap::new());
    for position in
        Position::between(source + 1..suite.end()).filter(|at| project.revisions[*at].built)
    {
        let errors = suite.errors.events_at(position).map(|(test, _)| test);
        for test in turns.remove(&position).into_iter().flatten().chain(errors) {
            let Some(&index) = steady.get(test) else { continue };
            match (
                cross_run.run_results[index],
                suite.errors.get(position, test),
                run(suite, position, test),
            ) {
                (CrossReleaseResult::Broken(_), Some(_), _) | (_, None, None) => {}
                (_, Some(error), _) => Arc::make_mut(&mut cross_run).note_error(index, error, None),
                (CrossReleaseResult::Fails(_), _, Some(run)) if run.outcome.is_failure() => {}
                (CrossReleaseResult::Passes, _, Some(run)) if !run.outcome.is_failure() => {}
                (.., Some(run)) => Arc::make_mut(&mut cross_run).note_run(index, &run.run()),
            }
        }
        all.insert(position, cross_run.clone());
    }
    all
}
