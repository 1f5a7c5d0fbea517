//! The ways to select tests, and which of them a suite's data can answer for.

use std::collections::BTreeSet;
use std::sync::Mutex;

use anyhow::{Result, ensure};

use super::{Name, Suite, fact};

const MAX_NAME_LENGTH: usize = 40;

/// From coarse to fine. `method` selects within `file`, and `block` and `edge` within `method`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Technique {
    File,
    Method,
    Block,
    Edge,
    /// One that an import has brought.
    Named(&'static str),
}

impl Technique {
    pub const BUILT_IN: &[Self] = &[Self::File, Self::Method, Self::Block, Self::Edge];

    pub fn name(self) -> &'static str {
        match self {
            Self::Named(name) => name,
            _ => ["file", "method", "block", "edge"][self.index()],
        }
    }

    /// Among the built-in ones, of that whose rule it follows if it is derived.
    pub fn index(self) -> usize {
        match self {
            Self::File | Self::Named(_) => 0,
            Self::Method => 1,
            Self::Block => 2,
            Self::Edge => 3,
        }
    }

    pub fn is_within_methods(self) -> bool {
        matches!(self, Self::Block | Self::Edge)
    }

    pub fn counts_methods(self) -> bool {
        self.index() > 0
    }

    /// The one that it selects within.
    pub fn coarser(self) -> Option<Self> {
        match self {
            Self::File | Self::Named(_) => None,
            Self::Method => Some(Self::File),
            Self::Block | Self::Edge => Some(Self::Method),
        }
    }

    /// Each once, as they are shown: a tool's variants, such as `a_b`, after all the tools.
    pub fn in_order(all: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut all = Vec::from_iter(BTreeSet::from_iter(all));
        all.sort_by_key(|technique| technique.name().contains('_'));
        all
    }
}

impl std::str::FromStr for Technique {
    type Err = anyhow::Error;

    /// Names are few, and kept for good so that a technique can be copied.
    fn from_str(text: &str) -> Result<Self> {
        static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
        let name = text.trim().to_lowercase();
        if let Some(built_in) = Self::BUILT_IN.iter().find(|it| it.name() == name) {
            return Ok(*built_in);
        }
        let is_sound = (1..=MAX_NAME_LENGTH).contains(&name.chars().count())
            && !name.contains(|c: char| c == ',' || c.is_control());
        ensure!(is_sound, "a technique's name has 1 to {MAX_NAME_LENGTH} characters and no comma");
        let mut names = NAMES.lock().expect("nothing panics under it");
        let kept = names.get(&*name).copied().unwrap_or_else(|| name.leak());
        names.insert(kept);
        Ok(Self::Named(kept))
    }
}

/// What an import says that a technique selected at one revision.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reported {
    pub tests: BTreeSet<Name>,
    /// All that the tool took, its analysis included.
    pub tool_ms: Option<u32>,
}

impl Suite {
    pub fn imported_from(&self) -> Option<&str> {
        self.provenance.get(fact::IMPORTED_FROM).map(String::as_str)
    }

    /// Such data shows no libraries, and has the technique `line`.
    pub fn is_of_line_coverage(&self) -> bool {
        matches!(self.imported_from(), Some("coverage-py" | "lcov"))
    }

    /// Those whose selections follow from its records, with reasons.
    pub fn derived(&self) -> Vec<Technique> {
        let listed =
            |names: &String| names.split(',').filter_map(|name| name.parse().ok()).collect();
        let mut all: Vec<Technique> =
            self.provenance.get(fact::DERIVES).map_or_else(|| Technique::BUILT_IN.to_vec(), listed);
        all.retain(|technique| !self.reported.contains_key(technique));
        all
    }

    pub fn set_derived(&mut self, all: &[Technique]) {
        let names: Vec<&str> = all.iter().map(|technique| technique.name()).collect();
        self.provenance.insert(fact::DERIVES.into(), names.join(","));
    }

    pub fn derives(&self, technique: Technique) -> bool {
        self.derived().contains(&technique)
    }

    pub fn techniques(&self) -> impl Iterator<Item = Technique> {
        self.derived().into_iter().chain(self.reported.keys().copied())
    }

    /// `File` or `Method`: the finest at which its tests' dependencies are known.
    pub fn grain(&self) -> Option<Technique> {
        let named = |name: &String| {
            [Technique::File, Technique::Method].into_iter().find(|it| it.name() == name)
        };
        self.provenance.get(fact::GRAIN).map_or(Some(Technique::Method), named)
    }

    pub fn set_grain(&mut self, grain: Option<Technique>) {
        self.provenance.insert(fact::GRAIN.into(), grain.map_or("none", Technique::name).into());
    }
}
