//! Where the tests of a suite come from.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use crate::study::Named;

/// How a suite came to be.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SuiteOrigin {
    /// The project's own tests, as they are at each commit.
    Own,
    /// The same tests, with one test for each of their methods.
    OwnMethods,
    /// The tests of a base, which are recorded there once for all its variants.
    Pool,
    Generated(GeneratorKind),
    /// A folder of tests that is no part of the project.
    Folder,
    Imported(ImportSource),
    /// Several suites that are read as one. It is never stored.
    Union,
}

/// How a generator finds its tests.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize, Serialize)]
pub enum GeneratorKind {
    /// Randoop, or Pynguin's random algorithm.
    #[serde(rename = "random", alias = "randoop", alias = "Randoop")]
    Random,
    /// EvoSuite, or Pynguin's search.
    #[serde(rename = "search-based", alias = "evosuite", alias = "EvoSuite")]
    SearchBased,
}

/// A format that can be imported.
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
#[strum(parse_err_ty = anyhow::Error, parse_err_fn = ImportSource::unknown_name)]
pub enum ImportSource {
    Ekstazi,
    Starts,
    CoveragePy,
    Lcov,
    Junit,
    #[strum(serialize = "finerts")]
    FineRts,
    Csv,
}

impl SuiteOrigin {
    /// What tables and the SQL view `suites` show as the suite's kind.
    pub fn kind(self) -> &'static str {
        match self {
            Self::Own => "manual",
            Self::OwnMethods => "manual-methods",
            Self::Pool => "pool",
            Self::Generated(GeneratorKind::Random) => "random",
            Self::Generated(GeneratorKind::SearchBased) => "search-based",
            Self::Folder => "folder",
            Self::Imported(_) => "imported",
            Self::Union => "union",
        }
    }

    /// The inverse of [`Self::kind`]. An imported suite also needs its source.
    pub fn from_kind(kind: &str, source: Option<ImportSource>) -> Result<Self> {
        Ok(match kind {
            "manual" => Self::Own,
            "manual-methods" => Self::OwnMethods,
            "pool" => Self::Pool,
            "random" => Self::Generated(GeneratorKind::Random),
            "search-based" => Self::Generated(GeneratorKind::SearchBased),
            "folder" => Self::Folder,
            "imported" => Self::Imported(source.context("an imported suite has no source")?),
            "union" => Self::Union,
            _ => bail!("no suite is of the kind {kind:?}"),
        })
    }

    /// Whether the tests belong to the project, and are no addition to it.
    pub fn is_of_project(self) -> bool {
        matches!(self, Self::Own | Self::OwnMethods | Self::Pool)
    }
}

/// Facts about a suite as text, by their names. People see these, and a folder of generated tests
/// keeps them in a file.
pub type Provenance = BTreeMap<String, String>;

/// What rtscope needs to know again of how a generated suite, or a folder's, was made.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GenerationFacts {
    /// The id of the commit for which the tests were written.
    pub written_at: Option<String>,
    /// A hash of the tests' source files.
    pub sources: Option<String>,
    pub module: Option<String>,
    /// The user's options for the generator, with spaces between them.
    pub options: Option<String>,
    /// The patterns of the classes to generate for, with spaces between them.
    pub classes: Option<String>,
    pub seed: Option<String>,
    pub budget_seconds: Option<u64>,
    /// How many classes were drawn to generate for.
    pub sample_classes: Option<u64>,
    /// How many tests were to be drawn for each release.
    pub sample: Option<u64>,
    /// How often the tests of each release were run to find the flaky ones.
    pub reruns: Option<u64>,
    /// How many tests the generator wrote, or the folder holds.
    pub tests: Option<u64>,
    /// How many of those were drawn.
    pub sampled: Option<u64>,
    /// How often Randoop chose a method to call.
    pub methods_chosen: Option<u64>,
    /// How often it then found no arguments for that method.
    pub methods_without_arguments: Option<u64>,
}

impl GenerationFacts {
    /// The name of [`Self::written_at`] in a provenance.
    pub const WRITTEN_AT: &str = "written_at";
    pub const TESTS: &str = "tests";
    pub const SAMPLED: &str = "sampled";
    pub const METHODS_CHOSEN: &str = "methods_chosen";
    pub const METHODS_WITHOUT_ARGUMENTS: &str = "methods_without_arguments";

    fn texts(&mut self) -> [(&'static str, &mut Option<String>); 6] {
        [
            (Self::WRITTEN_AT, &mut self.written_at),
            ("sources", &mut self.sources),
            ("module", &mut self.module),
            ("options", &mut self.options),
            ("classes", &mut self.classes),
            ("seed", &mut self.seed),
        ]
    }

    fn numbers(&mut self) -> [(&'static str, &mut Option<u64>); 8] {
        [
            ("budget_seconds", &mut self.budget_seconds),
            ("sample_classes", &mut self.sample_classes),
            ("sample", &mut self.sample),
            ("reruns", &mut self.reruns),
            (Self::TESTS, &mut self.tests),
            (Self::SAMPLED, &mut self.sampled),
            (Self::METHODS_CHOSEN, &mut self.methods_chosen),
            (Self::METHODS_WITHOUT_ARGUMENTS, &mut self.methods_without_arguments),
        ]
    }

    /// Takes the facts that have a field here out of the provenance, and leaves the rest.
    pub fn take_from(provenance: &mut Provenance) -> Self {
        let mut facts = Self::default();
        for (key, field) in facts.texts() {
            *field = provenance.remove(key);
        }
        for (key, field) in facts.numbers() {
            *field = provenance.get(key).and_then(|text| text.parse().ok());
            if field.is_some() {
                provenance.remove(key);
            }
        }
        facts
    }

    /// The inverse of [`Self::take_from`].
    pub fn add_to(&self, provenance: &mut Provenance) {
        let mut facts = self.clone();
        for (key, field) in facts.texts() {
            if let Some(text) = field.take() {
                provenance.insert(key.into(), text);
            }
        }
        for (key, field) in facts.numbers() {
            if let Some(number) = field {
                provenance.insert(key.into(), number.to_string());
            }
        }
    }
}

/// The names under which a provenance shows the fields of a suite and of its project.
pub mod provenance_key {
    pub const RECORDER: &str = "recorder";
    /// The version of the rules by which code is hashed and tests are observed.
    pub const RULES: &str = "rules";
    pub const IMPORTED_FROM: &str = "imported_from";
    pub const TECHNIQUES: &str = "derives";
    pub const GRANULARITY: &str = "dependencies";
    pub const SETTINGS: &str = "settings";
    pub const PRIVATE_SETTINGS: &str = "private_settings";
    pub const VARIANTS_DIGEST: &str = "folders";
    pub const SHARD: &str = "shard";
    pub const SHARD_END: &str = "shard_end";
    pub const SHARD_WINDOW: &str = "shard_window";
}
