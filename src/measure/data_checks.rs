//! What in a study's data may make its figures mislead.

use super::{Affected, AuditResult, FaultKind};
use crate::select::{self, IndexedChanges, Technique};
use crate::study::{
    Cases, Cursor, DependencyKind, MissKind, Name, Named, ObservationRef, Outcome, Position,
    Project, RunRef, Suite,
};
use crate::text;

/// The kinds of problem that `rtscope check` looks for.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::VariantArray,
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
pub enum ProblemKind {
    #[strum(serialize = "missed-test")]
    Miss,
    DiffersFromBuild,
    NotNested,
    StaleRecord,
    EmptyRecord,
    AlwaysFails,
    BrokenBuilds,
    NotCompared,
}

impl ProblemKind {
    /// Whether selections are wrong, and not merely to be read with care.
    pub fn is_error(self) -> bool {
        matches!(self, Self::Miss | Self::DiffersFromBuild | Self::NotNested | Self::StaleRecord)
    }
}

/// One thing that a check has found, with the revision and the test that it concerns.
#[derive(Debug, Clone)]
pub struct Problem {
    pub flaw: ProblemKind,
    pub position: Position,
    pub test: Option<Name>,
    pub detail: String,
}

impl Problem {
    fn of_test(
        flaw: ProblemKind,
        position: Position,
        test: &Name,
        detail: impl Into<String>,
    ) -> Self {
        Self { flaw, position, test: Some(test.clone()), detail: detail.into() }
    }
}

pub fn broken_builds(project: &Project) -> Vec<Problem> {
    let broken: Vec<Position> =
        project.positions().filter(|at| !project.revisions[*at].built).collect();
    let noun = project.revision_noun();
    let stretches = broken.chunk_by(|a, b| *a + 1 == *b).map(|stretch| Problem {
        flaw: ProblemKind::BrokenBuilds,
        position: stretch[0],
        test: None,
        detail: match stretch.len() {
            1 => "does not build".into(),
            length => format!("{} in a row do not build", text::count(length, noun)),
        },
    });
    stretches.collect()
}

/// All that is wrong with one suite's data. `audit_results` must have been made with no cause
/// ignored.
pub fn problems(project: &Project, suite: &Suite, audit_results: &[AuditResult]) -> Vec<Problem> {
    let mut all = Vec::new();
    for audit_result in audit_results {
        all.extend(audit_result.affected.iter().filter_map(|it| miss(audit_result.position, it)));
    }
    all.extend(missed_kills(project, suite));
    all.extend(differences_from_build(suite));
    // An import has neither a program nor records of rtscope's own making.
    let is_collected = suite.imported_from().is_none();
    if is_collected {
        all.extend(faulty_selections(project, suite));
    }
    let mut cursor = suite.tests.cursor();
    for history in suite.tests.histories() {
        let (test, runs): (&Name, Vec<RunRef<'_>>) = (history.name(), history.runs().collect());
        let Some(last) = runs.last().map(|run| run.since) else { continue };
        if is_collected {
            let mut latest_empty = None;
            for &run in &runs {
                let trace = cursor.go_to(run).then_some(&cursor);
                if let Some(why) = emptiness(project, suite, run, trace) {
                    latest_empty =
                        Some(Problem::of_test(ProblemKind::EmptyRecord, run.since, test, why));
                }
            }
            all.extend(latest_empty);
        }
        let runs: Vec<_> = runs.iter().filter(|run| run.outcome != Outcome::Unknown).collect();
        if !runs.is_empty() && runs.iter().all(|run| run.outcome.is_failure()) {
            let detail = match runs.len() {
                1 => "failed in its only run".into(),
                count => format!("failed in all its {count} runs"),
            };
            all.push(Problem::of_test(ProblemKind::AlwaysFails, last, test, detail));
        }
    }
    all
}

/// The tests that kill a mutant, and that a technique which is meant to be safe does not select.
fn missed_kills(project: &Project, suite: &Suite) -> Vec<Problem> {
    let mut all = Vec::new();
    for set in super::fault_sets(project, &[suite], &[].into(), |_| true) {
        let (FaultKind::Mutants(base), [results]) = (set.kind, &set.suites[..]) else { continue };
        for (number, result) in set.numbers.iter().zip(&results.results) {
            for (test, selecting) in &result.revealing {
                let missing = results
                    .techniques
                    .iter()
                    .filter(|it| it.is_meant_to_be_safe() && !selecting.contains(it));
                let missing: Vec<String> =
                    missing.map(|technique| technique.name().into()).collect();
                if !missing.is_empty() {
                    let detail =
                        format!("kills mutant {number}; {} left it out", text::enumerate(&missing));
                    all.push(Problem::of_test(ProblemKind::Miss, base, test, detail));
                }
            }
        }
    }
    all
}

/// What the project's own test command did otherwise than rtscope.
fn differences_from_build(suite: &Suite) -> Vec<Problem> {
    let describe = |Cases { total, failed, skipped }: Cases| {
        format!("{} ({failed} failed, {skipped} skipped)", text::count(total as usize, "case"))
    };
    let mut all = Vec::new();
    for (&position, own_run) in &suite.own_runs {
        if own_run.tests.is_none() {
            let detail = "it failed before it ran any test".into();
            all.push(Problem { flaw: ProblemKind::NotCompared, position, test: None, detail });
        }
        for (test, theirs) in &own_run.differences {
            let ours = suite.latest_run(position, test);
            let mut detail =
                format!("the build ran {}, and ", theirs.map_or("none of it".into(), describe));
            detail += &match ours.map(|run| (run.cases, run.outcome)) {
                None => "rtscope none of it".into(),
                Some((Some(cases), _)) => format!("rtscope {}", describe(cases)),
                Some((None, outcome)) => format!("under rtscope its outcome is {}", outcome.name()),
            };
            if theirs.is_some() && ours.is_some_and(|run| run.cases.is_some()) {
                detail += "; it may depend on the tests that run before it";
            }
            all.push(Problem::of_test(ProblemKind::DiffersFromBuild, position, test, detail));
        }
    }
    all
}

fn miss(position: Position, test: &Affected) -> Option<Problem> {
    let missing: Vec<String> =
        test.missing.iter().map(|technique| technique.name().into()).collect();
    let is_excused = test.miss_kind().is_some_and(|miss_kind| miss_kind != MissKind::Real);
    (!missing.is_empty() && !is_excused).then(|| {
        let detail = format!("{}; {} left it out", test.effect.name(), text::enumerate(&missing));
        Problem::of_test(ProblemKind::Miss, position, &test.test, detail)
    })
}

/// Finds tests that were selected and not run again, and tests that a finer technique reaches
/// although the coarser one does not. Selection itself cannot show the latter, as it asks a finer
/// technique only about what the coarser one selects.
fn faulty_selections(project: &Project, suite: &Suite) -> Vec<Problem> {
    let indexed = |position: Position| {
        let changes =
            Some(select::changes(project, suite, position)).filter(|it| !it.is_empty())?;
        Some(IndexedChanges::new(project, suite, position, &changes, &[].into()).for_every_test())
    };
    let known = Position::range(0..suite.recorded).filter(|at| project.is_known(suite, *at));
    let all_indexed: Vec<IndexedChanges> = known.filter_map(indexed).collect();
    let (mut all, mut reasons) = (Vec::new(), Vec::new());
    select::sweep(suite, suite.tests.histories(), &all_indexed, |test_at_revision| {
        let (indexed, test) = (test_at_revision.indexed, test_at_revision.history.name());
        test_at_revision.find_reasons(&mut reasons);
        let is_selected_by_file = reasons.iter().any(|it| it.techniques.has(Technique::FILE));
        if is_selected_by_file
            && !project.is_of_variants()
            && test_at_revision.latest.since != indexed.position
        {
            let detail = "file selects it, and it has no new record";
            all.push(Problem::of_test(ProblemKind::StaleRecord, indexed.position, test, detail));
        }
        let Ok(trace) = test_at_revision.trace else { return };
        let reaches = |technique: Technique| match technique.coarser() {
            None => reasons.iter().any(|it| it.techniques.has(technique)),
            Some(_) => {
                (0..indexed.changes()).any(|change| indexed.reaches(change, technique, trace))
            }
        };
        for (fine, coarse) in Technique::BUILT_IN.iter().filter_map(|it| Some((*it, it.coarser()?)))
        {
            if !reaches(coarse) && reaches(fine) {
                let detail = format!("{} reaches it, and {} does not", fine.name(), coarse.name());
                all.push(Problem::of_test(ProblemKind::NotNested, indexed.position, test, detail));
            }
        }
    });
    all.sort_by_key(|problem| problem.position);
    all
}

/// What is missing from a run's record, if it names no code under test.
fn emptiness(
    project: &Project,
    suite: &Suite,
    run: RunRef<'_>,
    trace: Option<&Cursor<'_>>,
) -> Option<&'static str> {
    let is_of_project = |seen: ObservationRef<'_>| {
        let dependency = suite.tests.dependency(seen.key);
        let version = || project.program(run.since).version(&dependency.name);
        dependency.kind == DependencyKind::Unit
            && version().is_some_and(|it| !it.source_location.is_test)
    };
    match trace.filter(|trace| !trace.is_empty()) {
        None if run.outcome == Outcome::Unknown => {
            Some("rtscope cannot run it, so every commit selects it")
        }
        None => Some("nothing was recorded, so the next commit selects it"),
        Some(trace) if run.outcome != Outcome::Skipped && !trace.all().any(is_of_project) => {
            Some("uses no code of the project but tests")
        }
        Some(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::select::Selection;
    use crate::store::tests::frozen_demo;
    use crate::study::{Run, Trace};

    fn found(project: &Project) -> Vec<(ProblemKind, Position, String)> {
        let all = problems(project, &project.suites[0], &[]).into_iter();
        all.map(|it| (it.flaw, it.position, it.test.unwrap().to_string())).collect()
    }

    #[test]
    fn each_flaw_is_found_where_it_is_put_and_nowhere_else() {
        let mut sound = frozen_demo().projects.remove(0);
        assert_eq!(found(&sound), []);
        assert_eq!(
            broken_builds(&sound).iter().map(|it| it.position.index()).collect::<Vec<_>>(),
            [27]
        );

        // The second commit edits a method.
        let selection =
            Selection::of(&sound, &sound.suites[0], Position::new(1), &[].into()).unwrap();
        let test = selection.selected(Technique::METHOD).next().unwrap().test.clone();
        let with = |damage: &dyn Fn(&mut Suite)| {
            let mut project = sound.clone();
            damage(&mut project.suites[0]);
            found(&project)
        };
        let first = sound.suites[0].tests.get(Position::FIRST, &test).unwrap();
        let untraced = Run { trace: None, ..first.run() };
        assert_eq!(
            with(&|suite| suite.tests.set(Position::FIRST, &test, Some(&untraced))),
            [(ProblemKind::EmptyRecord, Position::FIRST, test.to_string())]
        );
        let stale =
            with(&|suite| drop(suite.tests.cut(|it| (*it == test).then_some(Position::new(1)))));
        assert_eq!(stale[0], (ProblemKind::StaleRecord, Position::new(1), test.to_string()));
        let failing = with(&|suite| suite.tests.edit(|run| run.outcome = Outcome::Failed));
        assert_eq!(failing.len(), sound.suites[0].tests.names().len());
        assert!(failing.iter().all(|it| it.0 == ProblemKind::AlwaysFails));

        sound.revisions[28].built = false;
        assert_eq!(broken_builds(&sound)[0].detail, "2 commits in a row do not build");
    }

    #[test]
    fn a_record_that_reflected_on_a_class_without_using_it_breaks_the_nesting() {
        use crate::study::toy::{self, Step, World};
        let mut old =
            World { builds: true, tests: vec![vec![Step::Call(2, (0, 0))]], ..World::default() };
        old.classes[0].methods.push(((0, 0), vec![]));
        (old.classes[1].parent, old.classes[2].parent) = (Some(0), Some(1));
        old.tests[0].push(Step::Reflect(1));
        let mut new = old.clone();
        new.classes[1].methods.push(((1, 0), vec![]));
        let mut project = toy::project("toy", &[old, new]);
        let is_nested =
            |project: &Project| found(project).iter().all(|it| it.0 != ProblemKind::NotNested);
        assert!(is_nested(&project));

        project.suites[0].tests.edit(|run| {
            let mut seen = run.trace.as_ref().unwrap().observations().to_vec();
            seen.retain(|it| {
                (it.dependency.kind, &*it.dependency.name) != (DependencyKind::Unit, "toy.C1")
            });
            run.trace = Some(Arc::new(Trace::new(seen)));
        });
        assert!(!is_nested(&project));
    }
}
