//! What each change of a revision selects, and the running totals from which that is worked out.

use crate::measure::TestTotal;
use crate::select::{ReasonByTechnique, Selection, Technique, TechniqueSet};

const TECHNIQUES: usize = Technique::BUILT_IN.len();

/// The tests that something selects under each built-in technique.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Impact([TestTotal; TECHNIQUES]);

impl Impact {
    pub const NONE: Self = Self([TestTotal::NONE; TECHNIQUES]);

    pub fn of(&self, technique: Technique) -> TestTotal {
        self.0[technique.index()]
    }

    pub fn plus(self, other: &Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index].plus(other.0[index])))
    }

    /// A key for ranking by `technique`. The other techniques break its ties.
    pub fn weight(&self, technique: Technique) -> (TestTotal, [TestTotal; TECHNIQUES]) {
        (self.of(technique), self.0)
    }
}

/// What each of a selection's changes selects, indexed by [`crate::select::Reason::source`].
pub fn impacts(selection: &Selection) -> Vec<Impact> {
    let mut totals = TotalsBySource::new(selection.changes.len());
    for test in &selection.test_selections {
        totals.add(&test.reasons, RunningTotal::one(test.duration_ms));
    }
    totals.impacts()
}

/// An [`TestTotal`] while it is being added up. It counts the tests without a duration, so that a test
/// can be taken away again.
#[derive(Clone, Copy, Default)]
pub struct RunningTotal {
    tests: u32,
    untimed: u32,
    time_ms: u64,
}

impl RunningTotal {
    #[inline]
    pub fn one(duration_ms: Option<u32>) -> Self {
        let (untimed, time_ms) = (duration_ms.is_none().into(), duration_ms.unwrap_or(0).into());
        Self { tests: 1, untimed, time_ms }
    }

    #[inline]
    pub fn add(&mut self, other: Self) {
        self.tests += other.tests;
        self.untimed += other.untimed;
        self.time_ms += other.time_ms;
    }

    pub fn remove(&mut self, other: Self) {
        self.tests -= other.tests;
        self.untimed -= other.untimed;
        self.time_ms -= other.time_ms;
    }

    pub fn amount(self) -> TestTotal {
        TestTotal {
            tests: self.tests as usize,
            time_ms: (self.untimed == 0).then_some(self.time_ms),
        }
    }
}

/// A total for each possible set of techniques. A test is added once, to the set that selects it, and
/// not once for each technique. A technique's own total is found at the end, from the sets that have it.
#[derive(Clone)]
pub struct TotalsByTechniqueSet([RunningTotal; TechniqueSet::SETS]);

impl Default for TotalsByTechniqueSet {
    fn default() -> Self {
        Self([RunningTotal::default(); TechniqueSet::SETS])
    }
}

impl TotalsByTechniqueSet {
    #[inline]
    pub fn add(&mut self, techniques: TechniqueSet, test: RunningTotal) {
        self.0[techniques.index()].add(test);
    }

    pub fn impact(&self) -> Impact {
        Impact(std::array::from_fn(|technique| {
            let mut total = RunningTotal::default();
            for set in TechniqueSet::sets().filter(|set| set.has_index(technique)) {
                total.add(self.0[set.index()]);
            }
            total.amount()
        }))
    }
}

/// The totals of groups of changes, such as all changes to one file. A test counts once in a group,
/// however many of the group's changes select it.
pub struct TotalsByGroup {
    group_of_change: Vec<Option<usize>>,
    /// For each group, the techniques by which it selects the test that is being added.
    selecting: Vec<TechniqueSet>,
    totals: Vec<TotalsByTechniqueSet>,
}

impl TotalsByGroup {
    pub fn new(group_of_change: Vec<Option<usize>>, groups: usize) -> Self {
        Self {
            group_of_change,
            selecting: vec![TechniqueSet::NONE; groups],
            totals: vec![TotalsByTechniqueSet::default(); groups],
        }
    }

    #[inline(always)]
    pub fn add(&mut self, reasons: &[ReasonByTechnique], test: RunningTotal) {
        let group_of = |found_reason: &ReasonByTechnique| {
            self.group_of_change[found_reason.reason.change()?]
        };
        // Most tests are selected for one reason, and then there is nothing to combine.
        if let [only] = reasons {
            if let Some(group) = group_of(only) {
                self.totals[group].add(only.selecting(), test);
            }
            return;
        }
        for found_reason in reasons {
            if let Some(group) = group_of(found_reason) {
                self.selecting[group] = self.selecting[group].or(found_reason.selecting());
            }
        }
        // A group's second turn finds the empty set, which counts for no technique.
        for found_reason in reasons {
            if let Some(group) = group_of(found_reason) {
                self.totals[group].add(std::mem::take(&mut self.selecting[group]), test);
            }
        }
    }

    pub fn impacts(&self) -> impl Iterator<Item = Impact> {
        self.totals.iter().map(TotalsByTechniqueSet::impact)
    }
}

/// The totals of each change, then of the new tests, and then of the failing ones.
pub struct TotalsBySource {
    changes: usize,
    totals: Vec<TotalsByTechniqueSet>,
}

impl TotalsBySource {
    pub fn new(changes: usize) -> Self {
        const SOURCES_BESIDE_CHANGES: usize = 2;
        Self { changes, totals: vec![Default::default(); changes + SOURCES_BESIDE_CHANGES] }
    }

    #[inline]
    pub fn add(&mut self, reasons: &[ReasonByTechnique], test: RunningTotal) {
        for found_reason in reasons {
            self.totals[found_reason.reason.source(self.changes)]
                .add(found_reason.selecting(), test);
        }
    }

    pub fn impacts(&self) -> Vec<Impact> {
        self.totals.iter().map(TotalsByTechniqueSet::impact).collect()
    }
}
