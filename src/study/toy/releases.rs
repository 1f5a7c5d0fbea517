//! A seeded project of releases, in which tests are flaky, break, fail and are repaired.

use crate::study::*;

fn class(random: &mut fastrand::Rng, index: usize) -> TestedClass {
    let test = |nth| CohortTest {
        name: format!("C{index}_test{nth}").into(),
        reruns: Some(Reruns { runs: 10, failures: [0, 0, 0, 0, 3, 10][random.usize(..6)] }),
        is_commented_out: nth == 3,
    };
    let tests: Vec<CohortTest> = (0..index * 2).map(test).collect();
    TestedClass {
        name: format!("toy.C{index}").into(),
        generated: tests.len() as u32,
        error_revealing: Some(index as u32 % 2),
        tests,
    }
}

/// The further the releases lie apart, the more tests break.
fn trial(random: &mut fastrand::Rng, cohort: &Cohort, distance: usize) -> Trial {
    let mut trial = Trial::of(cohort);
    let error = CompileError {
        code: "compiler.err.cant.resolve".into(),
        message: Some("cannot find symbol symbol: method f() location: private\x1b[2J".into()),
    };
    for (index, _) in cohort.tests().enumerate().filter(|(_, test)| test.is_steady()) {
        let outcome = if random.usize(..8) == 0 { Outcome::Failed } else { Outcome::Passed };
        let message = Some("test: java.lang.AssertionError: private words".into());
        trial.note_run(
            index,
            &Run { outcome, duration_ms: None, cases: None, message, trace: None },
        );
        if random.usize(1..16) < distance {
            trial.note_error(index, &error, Some(format!("C.f{}() was removed", index % 3)));
        }
    }
    trial.forget_unused_faults();
    trial
}

pub fn releases(name: &str, count: usize, seed: u64) -> Project {
    let random = &mut fastrand::Rng::with_seed(seed);
    let mut project = Project { name: name.into(), ..Project::default() };
    let mut suite = Suite::new("rgt", Suite::RANDOM);
    for source in 0..count {
        let id = format!("{}.{}", 1 + source / 12, source % 12);
        let baseline = project.last_built();
        project.revisions.push(Revision { id, built: true, baseline, ..Revision::default() });
        let classes = (0..5).map(|index| class(random, index)).collect();
        let mut cohort = Cohort { classes, ..Cohort::default() };
        for target in source + 1..count {
            let tried = trial(random, &cohort, target - source);
            let mut repaired = tried.clone();
            let broken = repaired.fates.iter_mut().filter(|fate| fate.is_broken());
            for fate in broken.step_by(2) {
                *fate = Fate::Passes;
            }
            cohort.trials.insert(target, tried.into());
            if source % 2 == 0 {
                cohort.repairs.insert(target, repaired.into());
            }
        }
        suite.cohorts.insert(source, cohort);
    }
    project.suites.push(suite);
    project
}
