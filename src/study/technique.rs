//! The names of techniques, and what a suite's data can answer for. The rules of the built-in
//! techniques are in `select::techniques`.

use std::collections::BTreeSet;
use std::sync::Mutex;

use anyhow::{Result, ensure};

use super::{Name, Suite, fact};

const MAX_NAME_LENGTH: usize = 40;

/// The name of a way to select tests: a built-in one, or one that an import has brought.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Technique(&'static str);

impl Technique {
    // Only the techniques that other code refers to need a constant.
    pub const FILE: Self = Self::named("file");
    pub const METHOD: Self = Self::named("method");
    pub const BLOCK: Self = Self::named("block");
    pub const EDGE: Self = Self::named("edge");

    pub const fn named(name: &'static str) -> Self {
        Self(name)
    }

    pub fn name(self) -> &'static str {
        self.0
    }
}

/// How finely a suite's records tell what each test used, from coarse to fine.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Granularity {
    Files,
    Methods,
    /// Down to the edges of each method's control-flow graph.
    ControlFlow,
}

impl std::str::FromStr for Technique {
    type Err = anyhow::Error;

    /// Names are few, and kept for good so that a technique can be copied.
    fn from_str(text: &str) -> Result<Self> {
        static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
        let name = text.trim().to_lowercase();
        let is_sound = (1..=MAX_NAME_LENGTH).contains(&name.chars().count())
            && !name.contains(|c: char| c == ',' || c.is_control());
        ensure!(is_sound, "a technique's name has 1 to {MAX_NAME_LENGTH} characters and no comma");
        let mut names = NAMES.lock().expect("nothing panics under it");
        let kept = names.get(&*name).copied().unwrap_or_else(|| name.leak());
        names.insert(kept);
        Ok(Self(kept))
    }
}

/// What an import says that a technique selected at one revision.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ImportedSelection {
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

    /// The only techniques that follow from its records, if it is limited to some.
    pub fn named_techniques(&self) -> Option<Vec<Technique>> {
        let names = self.provenance.get(fact::DERIVES)?;
        Some(names.split(',').filter_map(|name| name.parse().ok()).collect())
    }

    /// `None` where no dependencies are known.
    pub fn granularity(&self) -> Option<Granularity> {
        match self.provenance.get(fact::GRAIN).map(String::as_str) {
            None => Some(Granularity::ControlFlow),
            Some("method") => Some(Granularity::Methods),
            Some("file") => Some(Granularity::Files),
            Some(_) => None,
        }
    }

    pub fn set_derived(&mut self, all: &[Technique]) {
        let names: Vec<&str> = all.iter().map(|technique| technique.name()).collect();
        self.provenance.insert(fact::DERIVES.into(), names.join(","));
    }

    /// `File` or `Method`: the finest at which its tests' dependencies are known.
    pub fn grain(&self) -> Option<Technique> {
        let named = |name: &String| {
            [Technique::FILE, Technique::METHOD].into_iter().find(|it| it.name() == name)
        };
        self.provenance.get(fact::GRAIN).map_or(Some(Technique::METHOD), named)
    }

    pub fn set_grain(&mut self, grain: Option<Technique>) {
        self.provenance.insert(fact::GRAIN.into(), grain.map_or("none", Technique::name).into());
    }
}
