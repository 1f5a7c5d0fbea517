//! Why a test is selected, and by which techniques.

use super::Technique;
use crate::study::Cause;

/// The causes that are not to count.
pub type Ignored = std::collections::BTreeSet<Cause>;

/// One reason to select a test at a revision.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reason {
    /// The test is not there at the baseline.
    New,
    /// Nothing is known of what the test depends on.
    Unrecorded,
    /// The test failed when it last ran. This counts only for uncommitted edits, which may mend it.
    Failed,
    /// A change reaches the test.
    Reached {
        /// An index into the revision's changes.
        change: u32,
        cause: Cause,
    },
}

impl Reason {
    pub fn cause(self) -> Cause {
        match self {
            Self::New | Self::Unrecorded => Cause::New,
            Self::Failed => Cause::Failed,
            Self::Reached { cause, .. } => cause,
        }
    }

    pub fn change(self) -> Option<usize> {
        match self {
            Self::Reached { change, .. } => Some(change as usize),
            Self::New | Self::Unrecorded | Self::Failed => None,
        }
    }

    /// The index of its change. New tests come after all the `changes`, and then failing ones.
    pub fn source(self, changes: usize) -> usize {
        self.change().unwrap_or(changes + usize::from(self == Self::Failed))
    }
}

/// A reason, with the techniques that select the test for it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ReasonByTechnique {
    pub reason: Reason,
    /// The techniques that select for this reason, unless its cause is ignored.
    pub techniques: TechniqueSet,
    pub is_ignored: bool,
}

impl ReasonByTechnique {
    pub fn selecting(self) -> TechniqueSet {
        if self.is_ignored { TechniqueSet::NONE } else { self.techniques }
    }
}

/// A set of built-in techniques, as one bit for each.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct TechniqueSet(u8);

const _: () = assert!(Technique::BUILT_IN.len() <= 8, "a set of techniques needs more bits");

impl TechniqueSet {
    /// How many different sets there are.
    pub const SETS: usize = 1 << Technique::BUILT_IN.len();
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self((Self::SETS - 1) as u8);

    /// In the order of [`Self::index`].
    pub fn sets() -> impl Iterator<Item = Self> {
        (0..=Self::ALL.0).map(Self)
    }

    pub fn index(self) -> usize {
        usize::from(self.0) % Self::SETS
    }

    pub fn has(self, technique: Technique) -> bool {
        self.has_index(technique.index())
    }

    pub fn with(self, technique: Technique) -> Self {
        self.with_index(technique.index())
    }

    /// By the technique's place in the table, for loops that look that up only once.
    #[inline]
    pub fn has_index(self, index: usize) -> bool {
        self.0 & 1 << index != 0
    }

    #[inline]
    pub fn with_index(self, index: usize) -> Self {
        Self(self.0 | 1 << index)
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl FromIterator<Self> for TechniqueSet {
    fn from_iter<I: IntoIterator<Item = Self>>(all: I) -> Self {
        all.into_iter().fold(Self::NONE, Self::or)
    }
}
