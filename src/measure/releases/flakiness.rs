//! What a generator gave for a revision, and how steadily it runs there.

use crate::measure::{RatioEstimate, percent};
use crate::study::{ReleaseTest, Reruns, TestedClass};

/// What a generator gave for one class or for many, in numbers.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct GenerationStats {
    pub classes: usize,
    pub classes_with_tests: usize,
    pub generated: u64,
    pub kept: usize,
    pub uncompilable: usize,
    pub commented_out: usize,
    /// The tests, and the classes that have any.
    pub error_revealing: Option<(u64, usize)>,
    /// `None` unless the tests were run more than once.
    pub flakiness: Option<Flakiness>,
}

/// How many tests fail when they run alone, at the revision that they were written for.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Flakiness {
    pub tests: usize,
    pub always: usize,
    pub sometimes: usize,
    /// In per cent, for each class that has a test which runs.
    by_class: Vec<f64>,
}

impl GenerationStats {
    pub fn of<'c>(classes: impl Iterator<Item = &'c TestedClass> + Clone) -> Self {
        let tests = || classes.clone().flat_map(|class| &class.tests);
        let count = |fits: fn(&ReleaseTest) -> bool| tests().filter(|test| fits(test)).count();
        let error_revealing = classes.clone().map(|class| class.error_revealing);
        let error_revealing =
            error_revealing.flatten().map(|it| (u64::from(it), usize::from(it > 0)));
        let is_rerun = tests().any(|test| test.reruns.is_some_and(|reruns| reruns.runs > 1));
        Self {
            classes: classes.clone().count(),
            classes_with_tests: classes.clone().filter(|class| class.generated > 0).count(),
            generated: classes.clone().map(|class| u64::from(class.generated)).sum(),
            kept: count(|_| true),
            uncompilable: count(|test| test.reruns.is_none()),
            commented_out: count(|test| test.is_commented_out),
            error_revealing: error_revealing.reduce(|a, b| (a.0 + b.0, a.1 + b.1)),
            flakiness: is_rerun.then(|| Flakiness::of(classes.clone())),
        }
    }

    pub fn success_pct(&self) -> Option<f64> {
        percent(self.classes_with_tests as f64, self.classes as f64)
    }
}

impl Flakiness {
    fn of<'c>(classes: impl Iterator<Item = &'c TestedClass>) -> Self {
        let mut all = Self::default();
        for class in classes {
            let (tests, flaky) = (all.tests, all.flaky());
            for reruns in class.tests.iter().filter_map(|test| test.reruns) {
                all.tests += 1;
                match Self::fails_always(reruns) {
                    Some(true) => all.always += 1,
                    Some(false) => all.sometimes += 1,
                    None => {}
                }
            }
            all.by_class.extend(percent((all.flaky() - flaky) as f64, (all.tests - tests) as f64));
        }
        all
    }

    /// `None` if it never fails.
    pub fn fails_always(reruns: Reruns) -> Option<bool> {
        (reruns.failures > 0).then_some(reruns.failures >= reruns.runs)
    }

    pub fn flaky(&self) -> usize {
        self.always + self.sometimes
    }

    pub fn flaky_pct(&self) -> Option<f64> {
        percent(self.flaky() as f64, self.tests as f64)
    }

    /// The flakiness of each class that has a flaky test.
    pub fn of_flaky_classes(&self) -> RatioEstimate {
        RatioEstimate::for_mean(self.by_class.iter().copied().filter(|share| *share > 0.0))
    }

    pub fn flaky_classes_pct(&self) -> Option<f64> {
        percent(self.of_flaky_classes().size() as f64, self.by_class.len() as f64)
    }
}
