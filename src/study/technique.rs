//! The names of techniques, and what a suite's data can answer for. The rules of the built-in
//! techniques are in `select::techniques`.

use std::collections::BTreeSet;
use std::sync::Mutex;

use anyhow::{Result, ensure};

use super::Name;
use crate::study::Named;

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
    pub const STATIC: Self = Self::named("static");

    pub const fn named(name: &'static str) -> Self {
        Self(name)
    }

    pub fn name(self) -> &'static str {
        self.0
    }
}

/// How finely a suite's records tell what each test used, from coarse to fine.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::VariantArray,
    strum::IntoStaticStr,
    strum::EnumString,
)]
#[strum(serialize_all = "kebab-case")]
#[strum(parse_err_ty = anyhow::Error, parse_err_fn = Granularity::unknown_name)]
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
