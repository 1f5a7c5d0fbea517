//! What each change of a revision selects.

use super::Amount;
use crate::select::{Ground, Reason, Selection, Technique, Techniques};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Impact(pub(super) [Amount; Technique::BUILT_IN.len()]);

impl Impact {
    pub const NONE: Self = Self([Amount::NONE; Technique::BUILT_IN.len()]);

    pub fn of(&self, technique: Technique) -> Amount {
        self.0[technique.index()]
    }

    pub fn plus(self, other: &Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index].plus(other.0[index])))
    }

    /// For ranking: by `technique`, with the others to break its ties.
    pub fn weight(&self, technique: Technique) -> (Amount, [Amount; Technique::BUILT_IN.len()]) {
        (self.of(technique), self.0)
    }
}

/// Tests and their time, in a form that adds up fast and can be taken away again.
#[derive(Clone, Copy, Default)]
pub(super) struct Sum {
    tests: u32,
    untimed: u32,
    time_ms: u64,
}

impl Sum {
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

    pub fn amount(self) -> Amount {
        Amount { tests: self.tests as usize, time_ms: (self.untimed == 0).then_some(self.time_ms) }
    }
}

/// Tests by the set of techniques that select them, so that each is added once.
#[derive(Clone)]
pub(super) struct Tab([Sum; Techniques::SETS]);

impl Default for Tab {
    fn default() -> Self {
        Self([Sum::default(); Techniques::SETS])
    }
}

impl Tab {
    #[inline]
    pub fn add(&mut self, techniques: Techniques, test: Sum) {
        self.0[techniques.index()].add(test);
    }

    pub fn impact(&self) -> Impact {
        Impact(std::array::from_fn(|technique| {
            let mut all = Sum::default();
            for set in Techniques::sets().filter(|set| set.has_index(technique)) {
                all.add(self.0[set.index()]);
            }
            all.amount()
        }))
    }
}

/// A tab for each group of changes. A test counts once in a group, however many of its reasons
/// fall into that.
pub(super) struct Groups {
    group_of: Vec<Option<u32>>,
    /// For the test at hand.
    pending: Vec<Techniques>,
    pub tabs: Vec<Tab>,
}

impl Groups {
    pub fn new(group_of: Vec<Option<u32>>) -> Self {
        let count = group_of.iter().flatten().max().map_or(0, |last| *last as usize + 1);
        Self { group_of, pending: vec![Techniques::NONE; count], tabs: vec![Tab::default(); count] }
    }

    #[inline]
    pub fn add(&mut self, grounds: &[Ground], test: Sum) {
        let group = |reason: Reason| Some(self.group_of[reason.change()?]? as usize);
        let groups = || grounds.iter().filter_map(|it| Some((group(it.reason)?, it.selecting())));
        for (group, techniques) in groups() {
            self.pending[group] = self.pending[group].or(techniques);
        }
        for (group, _) in groups() {
            self.tabs[group].add(std::mem::take(&mut self.pending[group]), test);
        }
    }
}

/// A tab for each [`Reason::source`].
pub(super) struct Sources(Vec<Tab>);

impl Sources {
    const BESIDE_CHANGES: usize = 2;

    pub fn new(changes: usize) -> Self {
        Self(vec![Tab::default(); changes + Self::BESIDE_CHANGES])
    }

    #[inline]
    pub fn add(&mut self, grounds: &[Ground], test: Sum) {
        let changes = self.0.len() - Self::BESIDE_CHANGES;
        grounds.iter().for_each(|it| self.0[it.reason.source(changes)].add(it.selecting(), test));
    }

    pub fn impacts(&self) -> Vec<Impact> {
        self.0.iter().map(Tab::impact).collect()
    }
}

/// By [`Reason::source`].
pub fn impacts(selection: &Selection) -> Vec<Impact> {
    let mut sources = Sources::new(selection.changes.len());
    selection.verdicts.iter().for_each(|it| sources.add(&it.grounds, Sum::one(it.duration_ms)));
    sources.impacts()
}
