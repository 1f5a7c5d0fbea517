//! A seeded project of releases, in which tests are flaky, break, fail and are repaired.

use crate::study::*;

fn class(random: &mut fastrand::Rng, index: usize) -> TestedClass {
    let test = |nth| ReleaseTest {
        name: format!("C{index}_test{nth}").into(),
        reruns: Some(Reruns { runs: 10, failures: [0, 0, 0, 0, 3, 10][random.usize(..6)] }),
        is_commented_out: nth == 3,
    };
    let tests: Vec<ReleaseTest> = (0..index * 2).map(test).collect();
    TestedClass {
        name: format!("toy.C{index}").into(),
        generated: tests.len() as u32,
        error_revealing: Some(index as u32 % 2),
        tests,
    }
}

/// The further the releases lie apart, the more tests break.
fn cross_run(
    random: &mut fastrand::Rng,
    release_tests: &ReleaseTests,
    distance: usize,
) -> CrossReleaseRun {
    let mut cross_run = CrossReleaseRun::of(release_tests);
    let error = CompileError {
        code: "compiler.err.cant.resolve".into(),
        message: Some("cannot find symbol symbol: method f() location: private\x1b[2J".into()),
    };
    for (index, _) in release_tests.tests().enumerate().filter(|(_, test)| test.is_steady()) {
        let outcome = if random.usize(..8) == 0 { Outcome::Failed } else { Outcome::Passed };
        let message = Some("test: java.lang.AssertionError: private words".into());
        cross_run.note_run(
            index,
            &Run { outcome, duration_ms: None, cases: None, message, trace: None },
        );
        if random.usize(1..16) < distance {
            cross_run.note_error(index, &error, Some(format!("C.f{}() was removed", index % 3)));
        }
    }
    cross_run.forget_unused_faults();
    cross_run
}

pub fn releases(name: &str, count: usize, seed: u64) -> Project {
    let random = &mut fastrand::Rng::with_seed(seed);
    let mut project = Project {
        name: name.into(),
        kind: crate::study::ProjectKind::Releases,
        ..Project::default()
    };
    let mut suite = Suite::new("rgt", SuiteOrigin::Generated(GeneratorKind::Random));
    for source in 0..count {
        let id = format!("{}.{}", 1 + source / 12, source % 12);
        let baseline = project.last_built();
        project.revisions.push(Revision { id, built: true, baseline, ..Revision::default() });
        let classes = (0..5).map(|index| class(random, index)).collect();
        let mut release_tests = ReleaseTests { classes, ..ReleaseTests::default() };
        for target in source + 1..count {
            let tried = cross_run(random, &release_tests, target - source);
            let mut repaired = tried.clone();
            let broken =
                repaired.run_results.iter_mut().filter(|run_result| run_result.is_broken());
            for run_result in broken.step_by(2) {
                *run_result = CrossReleaseResult::Passes;
            }
            release_tests.cross_runs.insert(Position::new(target), tried.into());
            if source % 2 == 0 {
                release_tests.repairs.insert(Position::new(target), repaired.into());
            }
        }
        suite.tests_by_release.insert(Position::new(source), release_tests);
    }
    project.suites.push(suite);
    project
}
