//! How many of a cohort's tests a later revision breaks (Paydar and Azamnouri, 2019).

use crate::measure::{Sample, percent};
use crate::study::{Cohort, Fate, Position, Trial};

/// How many tests no longer compile, or now fail, at a later revision. Flaky tests are left out.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Loss {
    pub tests: u32,
    pub broken: u32,
    pub failing: u32,
}

/// The broken and failing tests at one later revision, in all and for each class.
pub struct Losses {
    pub all: Loss,
    pub by_class: Vec<Loss>,
}

impl Loss {
    fn of(fates: &[Fate]) -> Self {
        let count = |fits: fn(&Fate) -> bool| fates.iter().filter(|fate| fits(fate)).count() as u32;
        Self {
            tests: count(|fate| *fate != Fate::Untried),
            broken: count(|fate| fate.is_broken()),
            failing: count(|fate| matches!(fate, Fate::Fails(_))),
        }
    }

    pub fn broken_pct(&self) -> Option<f64> {
        percent(self.broken.into(), self.tests.into())
    }

    pub fn failing_pct(&self) -> Option<f64> {
        percent(self.failing.into(), self.tests.into())
    }

    pub fn passing(&self) -> u32 {
        self.tests - self.broken - self.failing
    }
}

impl Losses {
    pub fn of(cohort: &Cohort, trial: &Trial) -> Self {
        let by_class = cohort.split(trial).map(|(_, fates)| Loss::of(fates)).collect();
        Self { all: Loss::of(&trial.fates), by_class }
    }

    /// The classes that have a test that is not flaky.
    pub fn classes(&self) -> usize {
        self.by_class.iter().filter(|loss| loss.tests > 0).count()
    }

    /// The mean over classes, so that one with thousands of tests weighs no more than another.
    pub fn fragility_pct(&self) -> Option<f64> {
        Sample::for_mean(self.by_class.iter().filter_map(Loss::broken_pct)).value()
    }

    /// The same for tests that compile and fail.
    pub fn changed_behaviour_pct(&self) -> Option<f64> {
        Sample::for_mean(self.by_class.iter().filter_map(Loss::failing_pct)).value()
    }
}

/// For how many revisions, from the next on, every test compiles. `None` if none was tried.
pub fn fragility_free_length(cohort: &Cohort) -> Option<usize> {
    let losses = || cohort.trials.values().map(|trial| Loss::of(&trial.fates));
    losses().next().filter(|loss| loss.tests > 0)?;
    Some(losses().take_while(|loss| loss.broken == 0).count())
}

/// At each later revision, with a test lost for good once it has been broken, or has failed.
pub fn survival(cohort: &Cohort) -> Vec<(Position, Loss)> {
    let mut worst = Trial::of(cohort).fates;
    let each = cohort.trials.iter().map(|(&position, trial)| {
        for (worst, &fate) in worst.iter_mut().zip(&trial.fates) {
            if fate.is_broken() || matches!(worst, Fate::Untried | Fate::Passes) {
                *worst = fate;
            }
        }
        (position, Loss::of(&worst))
    });
    each.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::study::Fate::{Broken, Fails, Passes, Untried};
    use crate::study::{CohortTest, TestedClass};

    /// Classes of one, three and one tests.
    fn cohort(trials: &[[Fate; 5]]) -> Cohort {
        let test = CohortTest { name: "t".into(), reruns: None, is_commented_out: false };
        let class = |size| TestedClass {
            name: "c".into(),
            generated: 9,
            error_revealing: None,
            tests: vec![test.clone(); size],
        };
        let trials =
            trials.iter().map(|it| Trial { faults: Vec::new(), fates: it.to_vec() }.into());
        Cohort {
            classes: [1, 3, 1].map(class).into(),
            trials: (1..).zip(trials).collect(),
            ..Cohort::default()
        }
    }

    #[test]
    fn each_class_weighs_the_same_and_one_with_only_flaky_tests_weighs_nothing() {
        let cohort = cohort(&[[Broken(0), Passes, Fails(0), Untried, Untried]]);
        let losses = Losses::of(&cohort, &cohort.trials[&1]);
        assert_eq!(losses.all, Loss { tests: 3, broken: 1, failing: 1 });
        assert_eq!(
            (losses.fragility_pct(), losses.changed_behaviour_pct()),
            (Some(50.0), Some(25.0))
        );
    }

    #[test]
    fn a_test_that_compiles_again_is_no_survivor_and_ends_the_free_length() {
        let history = cohort(&[
            [Fails(0), Passes, Passes, Passes, Untried],
            [Passes, Broken(0), Passes, Passes, Untried],
            [Passes, Passes, Passes, Passes, Untried],
        ]);
        assert_eq!(fragility_free_length(&history), Some(1));
        assert_eq!(survival(&history)[2], (3, Loss { tests: 4, broken: 1, failing: 1 }));
        assert_eq!(fragility_free_length(&cohort(&[])), None);
        assert_eq!(fragility_free_length(&cohort(&[[Untried; 5]])), None);
    }
}
