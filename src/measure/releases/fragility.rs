//! How many of a release's tests a later revision breaks (Paydar and Azamnouri, 2019).

use crate::measure::{RatioEstimate, percent};
use crate::study::{CrossReleaseResult, CrossReleaseRun, Position, ReleaseTests};

/// How many tests no longer compile, or now fail, at a later revision. Flaky tests are left out.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct BreakageCounts {
    pub tests: u32,
    pub broken: u32,
    pub failing: u32,
}

/// The broken and failing tests at one later revision, in all and for each class.
pub struct BreakageByClass {
    pub all: BreakageCounts,
    pub by_class: Vec<BreakageCounts>,
}

impl BreakageCounts {
    fn of(run_results: &[CrossReleaseResult]) -> Self {
        let count = |fits: fn(&CrossReleaseResult) -> bool| {
            run_results.iter().filter(|run_result| fits(run_result)).count() as u32
        };
        Self {
            tests: count(|run_result| *run_result != CrossReleaseResult::Untried),
            broken: count(|run_result| run_result.is_broken()),
            failing: count(|run_result| matches!(run_result, CrossReleaseResult::Fails(_))),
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

impl BreakageByClass {
    pub fn of(release_tests: &ReleaseTests, cross_run: &CrossReleaseRun) -> Self {
        let by_class = release_tests
            .split(cross_run)
            .map(|(_, run_results)| BreakageCounts::of(run_results))
            .collect();
        Self { all: BreakageCounts::of(&cross_run.run_results), by_class }
    }

    /// The classes that have a test that is not flaky.
    pub fn classes(&self) -> usize {
        self.by_class.iter().filter(|loss| loss.tests > 0).count()
    }

    /// The mean over classes, so that one with thousands of tests weighs no more than another.
    pub fn fragility_pct(&self) -> Option<f64> {
        RatioEstimate::for_mean(self.by_class.iter().filter_map(BreakageCounts::broken_pct)).value()
    }

    /// The same for tests that compile and fail.
    pub fn changed_behaviour_pct(&self) -> Option<f64> {
        RatioEstimate::for_mean(self.by_class.iter().filter_map(BreakageCounts::failing_pct))
            .value()
    }
}

/// For how many revisions, from the next on, every test compiles. `None` if none was tried.
pub fn fragility_free_length(release_tests: &ReleaseTests) -> Option<usize> {
    let losses = || {
        release_tests
            .cross_runs
            .values()
            .map(|cross_run| BreakageCounts::of(&cross_run.run_results))
    };
    losses().next().filter(|loss| loss.tests > 0)?;
    Some(losses().take_while(|loss| loss.broken == 0).count())
}

/// At each later revision, with a test lost for good once it has been broken, or has failed.
pub fn survival(release_tests: &ReleaseTests) -> Vec<(Position, BreakageCounts)> {
    let mut worst = CrossReleaseRun::of(release_tests).run_results;
    let each = release_tests.cross_runs.iter().map(|(&position, cross_run)| {
        for (worst, &run_result) in worst.iter_mut().zip(&cross_run.run_results) {
            if run_result.is_broken()
                || matches!(worst, CrossReleaseResult::Untried | CrossReleaseResult::Passes)
            {
                *worst = run_result;
            }
        }
        (position, BreakageCounts::of(&worst))
    });
    each.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::study::CrossReleaseResult::{Broken, Fails, Passes, Untried};
    use crate::study::{ReleaseTest, TestedClass};

    /// Classes of one, three and one tests.
    fn release_tests(cross_runs: &[[CrossReleaseResult; 5]]) -> ReleaseTests {
        let test = ReleaseTest { name: "t".into(), reruns: None, is_commented_out: false };
        let class = |size| TestedClass {
            name: "c".into(),
            generated: 9,
            error_revealing: None,
            tests: vec![test.clone(); size],
        };
        let cross_runs = cross_runs
            .iter()
            .map(|it| CrossReleaseRun { faults: Vec::new(), run_results: it.to_vec() }.into());
        ReleaseTests {
            classes: [1, 3, 1].map(class).into(),
            cross_runs: (1..).map(Position::new).zip(cross_runs).collect(),
            ..ReleaseTests::default()
        }
    }

    #[test]
    fn each_class_weighs_the_same_and_one_with_only_flaky_tests_weighs_nothing() {
        let release_tests = release_tests(&[[Broken(0), Passes, Fails(0), Untried, Untried]]);
        let losses =
            BreakageByClass::of(&release_tests, &release_tests.cross_runs[&Position::new(1)]);
        assert_eq!(losses.all, BreakageCounts { tests: 3, broken: 1, failing: 1 });
        assert_eq!(
            (losses.fragility_pct(), losses.changed_behaviour_pct()),
            (Some(50.0), Some(25.0))
        );
    }

    #[test]
    fn a_test_that_compiles_again_is_no_survivor_and_ends_the_free_length() {
        let history = release_tests(&[
            [Fails(0), Passes, Passes, Passes, Untried],
            [Passes, Broken(0), Passes, Passes, Untried],
            [Passes, Passes, Passes, Passes, Untried],
        ]);
        assert_eq!(fragility_free_length(&history), Some(1));
        assert_eq!(
            survival(&history)[2],
            (Position::new(3), BreakageCounts { tests: 4, broken: 1, failing: 1 })
        );
        assert_eq!(fragility_free_length(&release_tests(&[])), None);
        assert_eq!(fragility_free_length(&release_tests(&[[Untried; 5]])), None);
    }
}
