//! Holds a collected study to the answers in its `.history` file.

use std::collections::BTreeSet;

use super::history_file::{Commit, Expectations, History};
use super::{Row, ScratchFolder, columns, joined, simple_name};

/// Every cause that can select a test at a commit.
const CAUSES: [&str; 7] =
    ["code", "resource", "library", "harness", "scaffolding", "loaded", "new"];

/// A recorded commit is what the study says about one commit that built.
struct RecordedCommit<'a> {
    scratch: &'a ScratchFolder,
    suite: &'a str,
    /// The position in the history, counted from 1.
    position: usize,
    /// The rows of `report tests`.
    tests: Vec<Row>,
    /// The rows of `select`, for all techniques.
    selections: Vec<Row>,
}

impl History {
    /// Checks the study in the scratch folder against every expectation, and against the rules that
    /// hold in every history.
    pub fn check(&self, scratch: &ScratchFolder) {
        self.check_suite(scratch, "mwt", |commit| &commit.expected);
    }

    /// The same for a study that was collected with `--test-methods`. The answers for the classes
    /// then also bind their methods.
    pub fn check_with_methods(&self, scratch: &ScratchFolder) {
        let classes = self.check_suite(scratch, "mwt", |commit| &commit.expected);
        let methods = self.check_suite(scratch, "mwt-methods", |it| &it.expected_of_methods);
        for (classes, methods) in classes.iter().zip(&methods) {
            methods.check_against_classes(classes);
        }
    }

    /// Returns the suite's commits that built.
    fn check_suite<'a>(
        &self,
        scratch: &'a ScratchFolder,
        suite: &'a str,
        answers: fn(&Commit) -> &Expectations,
    ) -> Vec<RecordedCommit<'a>> {
        let mut all_answers =
            self.commits.iter().flat_map(|commit| [&commit.expected, &commit.expected_of_methods]);
        assert!(
            all_answers.any(|expected| expected.selected.contains_key("method")),
            "the history gives no answer for `method`"
        );
        let table = |arguments: &[&str]| scratch.table(&joined(arguments, &["--suite", suite]));
        let mut summaries = table(&["report", "commits"]);
        // A history gives no answers for `static`, which may miss tests.
        summaries.retain(|row| row["technique"] != "static");
        let selections = table(&["select"]);
        assert_eq!(summaries.len(), self.commits.len() * self.techniques.len());
        let summaries_by_commit = summaries.chunks(self.techniques.len());

        let mut all: Vec<RecordedCommit<'_>> = Vec::new();
        for (index, (commit, summaries)) in self.commits.iter().zip(summaries_by_commit).enumerate()
        {
            let position = index + 1;
            let is_broken = summaries[0]["built"] == "false";
            assert_eq!(is_broken, commit.expected.is_broken, "{}", why(scratch, position));
            if is_broken {
                continue;
            }
            let id = &summaries[0]["commit"];
            let recorded = RecordedCommit {
                scratch,
                suite,
                position,
                tests: table(&["report", "tests", "--commit", id]),
                selections: selections.iter().filter(|row| row["commit"] == *id).cloned().collect(),
            };
            // An unknown selection has no rows either, but it has no count.
            for summary in summaries {
                let count = recorded.selected(&summary["technique"]).len();
                assert_eq!(summary["selected"], count.to_string(), "{summary:?}");
            }
            recorded.check_answers(answers(commit));
            recorded.check_safety(self.techniques, all.last().map_or(&[], |last| &last.tests));
            all.push(recorded);
        }
        all
    }
}

/// rtscope's own explanation of a commit, for the message of a failed check.
fn why(scratch: &ScratchFolder, position: usize) -> String {
    scratch.run(&["why", "--all", "--commit", &position.to_string()])
}

fn simple_names<'a>(rows: impl IntoIterator<Item = &'a Row>) -> BTreeSet<String> {
    rows.into_iter().map(|row| simple_name(&row["test"])).collect()
}

/// The top-level classes of these tests.
fn class_names<'a>(rows: impl IntoIterator<Item = &'a Row>) -> BTreeSet<String> {
    rows.into_iter().map(|row| row["test"].split(['#', '$', '@']).next().unwrap().into()).collect()
}

impl RecordedCommit<'_> {
    /// The rows of the tests that a technique selects.
    fn selected(&self, technique: &str) -> Vec<&Row> {
        self.selections.iter().filter(|row| row["technique"] == technique).collect()
    }

    #[track_caller]
    fn assert_answer<T: PartialEq + std::fmt::Debug>(&self, key: &str, actual: &T, expected: &T) {
        let position = self.position;
        assert_eq!(
            actual,
            expected,
            "{key} of {} at commit {position}:\n{}",
            self.suite,
            why(self.scratch, position)
        );
    }

    fn check_answers(&self, expected: &Expectations) {
        for (technique, tests) in &expected.selected {
            self.assert_answer(technique, &simple_names(self.selected(technique)), tests);
        }
        for (outcome, tests) in &expected.outcomes {
            let ending_so = self.tests.iter().filter(|row| row["outcome"] == *outcome);
            self.assert_answer(outcome, &simple_names(ending_so), tests);
        }
        if let Some(tests) = &expected.tests {
            self.assert_answer("tests", &simple_names(&self.tests), tests);
        }
        if let Some(cases) = &expected.cases {
            let total = self.tests.iter().map(|row| row["cases"].parse::<u32>().unwrap()).sum();
            self.assert_answer("cases", &total, cases);
        }
        if let Some(coverage) = &expected.coverage {
            let row = &self.scratch.table(&["report", "coverage", "--suite", self.suite])[0];
            let counts = format!(
                "branches={}/{} classes={}/{}",
                row["branches_covered"], row["branches"], row["classes_covered"], row["classes"]
            );
            self.assert_answer("coverage", &counts, coverage);
        }
        if let Some(cause) = &expected.cause {
            self.check_cause(cause);
        }
    }

    /// Something is selected, nothing is selected without the cause, and the cause alone selects
    /// all of it.
    fn check_cause(&self, cause: &str) {
        let position = self.position.to_string();
        let select_ignoring = |causes: &str| {
            self.scratch.table(&[
                "select", "--commit", &position, "--ignore", causes, "--suite", self.suite,
            ])
        };
        let everything: Vec<Row> = self.selections.clone();
        assert!(!everything.is_empty(), "commit {position} has a cause, but selects nothing");
        self.assert_answer("without the cause", &select_ignoring(cause), &Vec::new());

        let other_causes: Vec<&str> = CAUSES.into_iter().filter(|other| *other != cause).collect();
        let by_the_cause = select_ignoring(&other_causes.join(","));
        self.assert_answer("by the cause alone", &by_the_cause, &everything);
    }

    /// The methods add up to the classes: none is lost, and a class ends badly if and only if one of
    /// its methods does. Where `method` selects a class, it selects one of its methods.
    fn check_against_classes(&self, classes: &Self) {
        let failing = |commit: &Self| {
            let is_failure = |row: &&Row| !["passed", "skipped"].contains(&&*row["outcome"]);
            class_names(commit.tests.iter().filter(is_failure))
        };
        self.assert_answer("classes", &class_names(&self.tests), &class_names(&classes.tests));
        self.assert_answer("failing classes", &failing(self), &failing(classes));
        let [of_methods, of_classes] = [self, classes].map(|it| class_names(it.selected("method")));
        let missed: Vec<&String> = of_classes.difference(&of_methods).collect();
        self.assert_answer("classes without a selected method", &missed, &Vec::new());
    }

    /// Every technique selects each test that is new or ends differently than at the baseline, and
    /// `block` and `edge` select nothing that `method` skips.
    fn check_safety(&self, techniques: &[&str], tests_at_baseline: &[Row]) {
        let position = self.position;
        let results_before = columns(tests_at_baseline, "test outcome cases_failed");
        let results_now = columns(&self.tests, "test outcome cases_failed");
        for (test, result) in self.tests.iter().zip(&results_now) {
            let is_selected_by = |technique: &str| {
                self.selected(technique).iter().any(|row| row["test"] == test["test"])
            };
            for &technique in techniques {
                if !is_selected_by(technique) {
                    let is_unchanged = results_before.contains(result);
                    assert!(is_unchanged, "at commit {position}, {technique} misses {result}");
                } else if technique != "file" {
                    let is_within = is_selected_by("method");
                    assert!(is_within, "at commit {position}, {technique} goes beyond method");
                }
            }
        }
    }
}
