//! How many more tests a history would have selected if tests could only run in whole groups.

use foldhash::HashMap;

use crate::measure::ProjectChanges;
use crate::select::{self, Ignored, IndexedChanges, Technique, TechniqueSet};
use crate::study::{Name, Position, Project, Suite};

/// This records, for each of some tests, at which commits after the first it was there and at which each
/// technique selected it. The cost of any grouping then takes no more than a few words for each test.
pub struct SelectionsByTest {
    available: CommitsByTest,
    techniques: Vec<TechniqueSelections>,
}

/// These are the selections of one technique.
struct TechniqueSelections {
    technique: Technique,
    selected: CommitsByTest,
    /// The selections of all tests of the suite, also of those that are gone by now.
    total: usize,
}

/// This is a row of bits for each test, with one bit for each commit.
#[derive(Clone)]
struct CommitsByTest {
    words_in_row: usize,
    words: Vec<u64>,
}

impl CommitsByTest {
    fn new(tests: usize, commits: usize) -> Self {
        let words_in_row = commits.div_ceil(64);
        Self { words_in_row, words: vec![0; tests * words_in_row] }
    }

    fn set(&mut self, test: usize, commit: usize) {
        self.words[test * self.words_in_row + commit / 64] |= 1 << (commit % 64);
    }

    fn word(&self, test: usize, word: usize) -> u64 {
        self.words[test * self.words_in_row + word]
    }
}

impl SelectionsByTest {
    /// Sweeps those commits once, in their order. A test is then known by its index in `tests`.
    pub fn of(
        project_changes: &ProjectChanges,
        project: &Project,
        suite: &Suite,
        ignored: &Ignored,
        tests: &[Name],
        mut commits: Vec<Position>,
    ) -> Self {
        commits
            .retain(|at| project.is_known(suite, *at) && project.revisions[*at].baseline.is_some());
        let index_by_name: HashMap<&Name, usize> = tests.iter().zip(0..).collect();
        let indexes: Vec<Option<usize>> =
            suite.tests.names().map(|name| index_by_name.get(name).copied()).collect();

        let none = CommitsByTest::new(tests.len(), commits.len());
        let mut available = none.clone();
        for (history, index) in suite.tests.histories().zip(&indexes) {
            let Some(test) = *index else { continue };
            for (span, _) in history.spans_from(Position::FIRST) {
                let [first, end] =
                    [span.start, span.end].map(|at| commits.partition_point(|it| *it < at));
                for commit in first..end {
                    available.set(test, commit);
                }
            }
        }

        let mut techniques = Vec::new();
        if commits.is_empty() || suite.derived().is_empty() {
            return Self { available, techniques };
        }
        for technique in suite.derived() {
            techniques.push(TechniqueSelections { technique, selected: none.clone(), total: 0 });
        }
        let mut revisions = Vec::with_capacity(commits.len());
        for &position in &commits {
            let to_states = select::state_changes(project, suite, position);
            let changes = project_changes.at(position).changes.iter().chain(&to_states);
            revisions.push(IndexedChanges::new(project, suite, position, changes, ignored));
        }
        let mut reasons = Vec::new();
        select::sweep(suite, suite.tests.histories(), &revisions, |visited| {
            visited.find_reasons(&mut reasons);
            let selecting: TechniqueSet = reasons.iter().map(|it| it.selecting()).collect();
            for own in techniques.iter_mut().filter(|it| selecting.has(it.technique)) {
                own.total += 1;
                if let Some(test) = indexes[visited.test_index] {
                    own.selected.set(test, visited.revision_index);
                }
            }
        });
        Self { available, techniques }
    }

    fn of_technique(&self, technique: Technique) -> Option<&TechniqueSelections> {
        self.techniques.iter().find(|own| own.technique == technique)
    }

    /// The tests that the technique selects, summed over the commits after the first. `None` if the suite
    /// has no such commit, or rtscope does not derive the technique for it.
    pub fn total(&self, technique: Technique) -> Option<usize> {
        Some(self.of_technique(technique)?.total)
    }

    /// The tests of a group that are there and not selected, summed over the commits at which another of
    /// them is selected. It is known where [`Self::total`] is.
    pub fn extra(&self, technique: Technique, members: &[usize]) -> Option<usize> {
        let selected = &self.of_technique(technique)?.selected;
        let mut extra = 0;
        for word in 0..selected.words_in_row {
            let group_runs = members.iter().fold(0, |any, test| any | selected.word(*test, word));
            for &test in members {
                let spared = self.available.word(test, word) & !selected.word(test, word);
                extra += (group_runs & spared).count_ones() as usize;
            }
        }
        Some(extra)
    }
}
