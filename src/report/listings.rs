//! The tables that `select` and `group` print.

use super::table::{Table, push_row};
use super::terms::describe_causes;
use crate::select::{Ignored, Selection, Technique};
use crate::study::{MissKind, Name, Position, Project, Suite};

/// The scope of a listing is the suites, techniques and revisions that it covers.
pub struct ListingScope<'a> {
    pub suites: Vec<(&'a Project, &'a Suite)>,
    pub techniques: Vec<Technique>,
    pub ignored: Ignored,
    /// The revision to keep to, in each project that has it.
    pub commit: Option<Vec<(&'a Project, Position)>>,
}

impl<'a> ListingScope<'a> {
    /// Every suite and revision of the projects.
    pub fn new(
        projects: impl Iterator<Item = &'a Project>,
        techniques: Vec<Technique>,
        ignored: Ignored,
    ) -> Self {
        let suites =
            projects.flat_map(|project| project.suites.iter().map(move |suite| (project, suite)));
        Self { suites: suites.collect(), techniques, ignored, commit: None }
    }

    /// Whether any of its techniques has an answer anywhere in it.
    pub fn is_known(&self) -> bool {
        self.suites.iter().any(|(project, suite)| {
            self.techniques.iter().any(|technique| self.has_answer(project, suite, *technique))
        })
    }

    /// A sentence for each suite that lists no test because its selection is unknown. If the user has
    /// named the techniques, there is also one for each of them that a suite lacks.
    pub fn gaps(&self, are_techniques_named: bool) -> Vec<String> {
        let mut gaps = Vec::new();
        for (project, suite) in &self.suites {
            if self.positions(project).is_empty() {
                continue;
            }
            let place = format!("of {} in {}", suite.name, project.name);
            let mut unknown = self.techniques.clone();
            unknown.retain(|technique| !self.has_answer(project, suite, *technique));
            if are_techniques_named {
                for technique in unknown {
                    gaps.push(format!("what {} selects {place} is not recorded", technique.name()));
                }
            } else if unknown == self.techniques {
                gaps.push(format!("what is selected {place} is not recorded"));
            }
        }
        gaps
    }

    /// Where an audit has shown that the build runs more than rtscope does, or runs it otherwise. It
    /// goes by the latest such comparison up to the commit.
    pub fn doubts(&self) -> Vec<String> {
        let mut doubts = Vec::new();
        for (project, suite) in self.suites.iter().filter(|(_, suite)| suite.origin.is_of_project())
        {
            let Some(last) = self.positions(project).last().copied() else { continue };
            let mut compared = suite.own_runs.range(..=last).filter(|(_, run)| run.tests.is_some());
            let Some((position, own_run)) = compared.next_back() else { continue };
            let tests = own_run.differences.iter().filter(|(_, theirs)| theirs.is_some());
            let tests: Vec<String> = tests.map(|(test, _)| test.to_string()).collect();
            if !tests.is_empty() {
                doubts.push(format!(
                    "at commit {} of {}, the build's own run differs for {}, as `rtscope check` shows",
                    position.number(),
                    project.name,
                    crate::text::enumerate_some(tests.into_iter(), 3)
                ));
            }
        }
        for (project, suite) in &self.suites {
            for position in self.positions(project) {
                let missed = self.real_misses(project, suite, position);
                if !missed.is_empty() {
                    doubts.push(format!(
                        "an audit shows that commit {} of {} also affects {}",
                        position.number(),
                        project.name,
                        crate::text::enumerate_some(missed.into_iter(), 3)
                    ));
                }
            }
        }
        doubts
    }

    /// The tests that an audit has proved to be affected, and that no technique of the scope selects.
    fn real_misses(&self, project: &Project, suite: &Suite, position: Position) -> Vec<String> {
        let rechecks = suite.audits.get(&position).into_iter().flat_map(|audit| &audit.rechecks);
        let real = rechecks.filter(|(_, recheck)| recheck.miss_kind == MissKind::Real);
        let mut tests: Vec<&Name> = real.map(|(test, _)| test).collect();
        if !tests.is_empty()
            && let Some(selection) = Selection::of(project, suite, position, &self.ignored)
        {
            for selected in self.techniques.iter().flat_map(|it| selection.selected(*it)) {
                tests.retain(|test| **test != selected.test);
            }
        }
        tests.into_iter().map(|test| test.to_string()).collect()
    }

    fn has_answer(&self, project: &Project, suite: &Suite, technique: Technique) -> bool {
        let reported = suite.reported.get(&technique);
        self.positions(project).iter().any(|position| {
            suite.derives(technique) || reported.is_some_and(|all| all.contains_key(position))
        })
    }

    pub fn positions(&self, project: &Project) -> Vec<Position> {
        match &self.commit {
            Some(found) => {
                found.iter().filter(|(of, _)| of.name == project.name).map(|(_, at)| *at).collect()
            }
            None => project.positions().collect(),
        }
    }
}

/// The table of the class and method into which grouping has put each test.
pub fn groups(project: &Project, classes: &[(Name, String)]) -> Table {
    let mut table = Table::new(&["test", "class", "method"]);
    for (test, class) in classes {
        push_row!(table, &**test, &**class, project.language.short_test_name(test));
    }
    table
}

/// The table of every selected test in the scope.
pub fn selections(scope: &ListingScope<'_>) -> Table {
    let mut table = Table::new(&["project", "commit", "suite", "technique", "test"]);
    if !scope.ignored.is_empty() {
        table.notes.push(describe_causes(&scope.ignored));
    }
    for &(project, suite) in &scope.suites {
        for position in scope.positions(project) {
            let Some(selection) = Selection::of(project, suite, position, &scope.ignored) else {
                continue;
            };
            let revision = &project.revisions[position];
            for &technique in &scope.techniques {
                for test_selection in selection.selected(technique) {
                    push_row!(
                        table,
                        &*project.name,
                        revision,
                        &*suite.name,
                        technique.name(),
                        &*test_selection.test
                    );
                }
            }
        }
    }
    table
}
