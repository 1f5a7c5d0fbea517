//! The external suites to record beside the project's own, from the settings and the command line.

use std::collections::BTreeMap;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::collect::external_suites::generated_tests::GeneratedTestsDir;
use crate::secrets::without_evident_secrets;
use crate::study::{Digest, GeneratorKind, Provenance, Suite, SuiteOrigin};

/// A `[suites.NAME]` table, as the user wrote it.
#[derive(Debug, Default, Clone, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct SuiteSettings {
    pub generator: Option<GeneratorKind>,
    pub seed: Option<i32>,
    pub budget_seconds: Option<NonZeroU64>,
    pub options: Vec<String>,
    pub classes: Vec<String>,
    pub sample_classes: Option<NonZeroUsize>,
    pub folder: Option<PathBuf>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub split: bool,
    pub written_at: Option<String>,
    pub sample: Option<NonZeroUsize>,
    pub module: Option<String>,
    pub libraries: Vec<String>,
    pub provenance: BTreeMap<String, toml::Value>,
}

/// A spec describes an external suite that is asked for. It is checked, and has its defaults filled
/// in.
#[derive(Debug, Clone)]
pub struct SuiteSpec {
    pub name: String,
    pub origin: Origin,
    pub seed: i32,
    /// How many of its tests to take, drawn by the seed.
    pub sample: Option<usize>,
    pub module: Option<String>,
    /// Maven coordinates, or paths.
    pub libraries: Vec<String>,
    pub provenance: BTreeMap<String, String>,
}

/// An origin says where the tests of an external suite come from.
#[derive(Debug, Clone)]
pub enum Origin {
    Generator(Generation),
    Folder { path: PathBuf, split: bool, written_at: Option<String> },
}

/// A generation says how a generator is to be run.
#[derive(Debug, Clone)]
pub struct Generation {
    pub tool: GeneratorKind,
    /// The time for each class or module. In a history of commits, Randoop has it for all at once.
    pub budget_seconds: u64,
    /// Whether the generator is to favour short tests. The option for that depends on its version.
    pub small_tests: bool,
    pub options: Vec<String>,
    pub classes: Vec<String>,
    /// How many top-level classes to generate for, drawn by the seed.
    pub sample_classes: Option<usize>,
}

/// A preset is a generated suite that needs no settings, because its name says how it is made.
struct Preset {
    name: &'static str,
    tool: GeneratorKind,
    seed: i32,
    small_tests: bool,
    option: Option<&'static str>,
}

/// The configurations of Dini et al. (2016), who give neither the seed of `rgt-b` nor the ratio of `rgt-d`.
#[rustfmt::skip]
const PRESETS: &[Preset] = &[
    Preset { name: "rgt", tool: GeneratorKind::Random, seed: 0, small_tests: false, option: None },
    Preset { name: "rgt-b", tool: GeneratorKind::Random, seed: 1, small_tests: false, option: None },
    Preset { name: "rgt-c", tool: GeneratorKind::Random, seed: 0, small_tests: true, option: None },
    Preset { name: "rgt-d", tool: GeneratorKind::Random, seed: 0, small_tests: false, option: Some("--alias-ratio=0.5") },
    Preset { name: "sgt", tool: GeneratorKind::SearchBased, seed: 0, small_tests: false, option: None },
];

impl SuiteSettings {
    /// The settings with which a stored suite was generated. `None` if it was not generated.
    pub fn of_stored(suite: &Suite) -> Option<Self> {
        let facts = &suite.generation;
        let words = |text: &Option<String>| {
            text.iter().flat_map(|text| text.split(' ')).map(String::from).collect()
        };
        let size = |number: Option<u64>| NonZeroUsize::new(number?.try_into().ok()?);
        Some(Self {
            generator: Some(suite.generator()?),
            seed: facts.seed.as_ref().and_then(|seed| seed.parse().ok()),
            budget_seconds: facts.budget_seconds.and_then(NonZeroU64::new),
            options: words(&facts.options),
            classes: words(&facts.classes),
            sample_classes: size(facts.sample_classes),
            sample: size(facts.sampled).or(size(facts.sample)),
            module: facts.module.clone(),
            ..Self::default()
        })
    }
}

impl GeneratorKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Random => "Randoop",
            Self::SearchBased => "EvoSuite",
        }
    }

    /// The seconds that Dini et al. (2016) gave the generator.
    fn default_budget(self) -> u64 {
        match self {
            Self::Random => 100,
            Self::SearchBased => 120,
        }
    }
}

impl SuiteSpec {
    pub fn new(name: &str, settings: SuiteSettings) -> Result<Self> {
        let is_plain = name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.'));
        ensure!(
            is_plain,
            "a suite's name takes letters, digits, '-', '_' and '.', which {name:?} does not"
        );
        ensure!(name != Suite::OWN, "{name} is the project's own suite, and is always recorded");
        ensure!(name != Suite::OWN_METHODS, "{name} is recorded by --test-methods");
        ensure!(
            !name.ends_with("-all"),
            "{name} would be read as a union of suites; give it another name"
        );
        let preset = PRESETS.iter().find(|preset| {
            preset.name == name && settings.generator.is_none_or(|tool| tool == preset.tool)
        });
        let origin = Origin::new(&settings, preset).with_context(|| format!("the suite {name}"))?;
        let text =
            |value: toml::Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        Ok(Self {
            name: name.into(),
            origin,
            seed: settings.seed.or(preset.map(|preset| preset.seed)).unwrap_or(0),
            sample: settings.sample.map(NonZeroUsize::get),
            module: settings.module,
            libraries: settings.libraries,
            provenance: settings
                .provenance
                .into_iter()
                .map(|(key, value)| (key, text(value)))
                .collect(),
        })
    }

    /// The spec of a suite whose tests are saved already, and are only to be compiled and run.
    pub fn of_stored(suite: &Suite, settings: Option<&SuiteSettings>) -> Result<Self> {
        let generator = suite.generator();
        let libraries = settings.map(|it| it.libraries.clone()).unwrap_or_default();
        let folder = generator.is_none().then(PathBuf::new);
        Self::new(
            &suite.name,
            SuiteSettings { generator, folder, libraries, ..SuiteSettings::default() },
        )
    }

    pub fn generation(&self) -> Option<&Generation> {
        match &self.origin {
            Origin::Generator(generation) => Some(generation),
            Origin::Folder { .. } => None,
        }
    }

    /// Draws a sample of the names, by ordering them by a hash of the seed and the name. So the
    /// same seed draws the same names, and a larger sample holds a smaller one.
    pub fn draw<T: AsRef<str>>(&self, size: usize, names: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut names: Vec<T> = names.into_iter().collect();
        names.sort_by_cached_key(|name| {
            Digest::of_all([&self.seed.to_le_bytes(), name.as_ref().as_bytes()])
        });
        names.truncate(size);
        names
    }

    /// Adds what the user has said of the suite to what rtscope knows of it.
    pub fn with_own_provenance(&self, mut known: Provenance) -> Result<Provenance> {
        if let Some(key) = self.provenance.keys().find(|key| known.contains_key(*key)) {
            bail!("rtscope records `{key}` itself; give that key of its provenance another name");
        }
        known.extend(self.provenance.clone());
        for (key, value) in &mut known {
            if self.provenance.contains_key(key)
                || GeneratedTestsDir::OPTIONS.contains(&key.as_str())
            {
                *value = without_evident_secrets(key, value);
            }
        }
        Ok(known)
    }

    pub fn suite_origin(&self) -> SuiteOrigin {
        match self.generation() {
            Some(generation) => SuiteOrigin::Generated(generation.tool),
            None => SuiteOrigin::Folder,
        }
    }
}

impl Origin {
    fn new(settings: &SuiteSettings, preset: Option<&Preset>) -> Result<Self> {
        if let Some(path) = &settings.folder {
            let generates = settings.generator.is_some()
                || settings.budget_seconds.is_some()
                || settings.sample_classes.is_some();
            ensure!(
                !generates && settings.options.is_empty() && settings.classes.is_empty(),
                "it has a folder, and so takes no generator, budget, options or classes"
            );
            return Ok(Self::Folder {
                path: path.clone(),
                split: settings.split,
                written_at: settings.written_at.clone(),
            });
        }
        let Some(tool) = settings.generator.or(preset.map(|preset| preset.tool)) else {
            let presets: Vec<&str> = PRESETS.iter().map(|preset| preset.name).collect();
            bail!(
                "it is none of the built-in suites ({}), so the settings must give it a generator or a folder",
                presets.join(", ")
            );
        };
        ensure!(
            settings.written_at.is_none(),
            "written_at is for a folder; generators run on the first commit"
        );
        let own = preset.and_then(|preset| preset.option).map(String::from);
        Ok(Self::Generator(Generation {
            tool,
            budget_seconds: settings
                .budget_seconds
                .map_or(tool.default_budget(), |seconds| seconds.get().min(i32::MAX as u64)),
            small_tests: preset.is_some_and(|preset| preset.small_tests),
            options: overridden(own, &settings.options),
            classes: settings.classes.clone(),
            sample_classes: settings.sample_classes.map(NonZeroUsize::get),
        }))
    }
}

/// The options for a generator: those of `defaults` that `given` does not set, and then `given`.
pub fn overridden(defaults: impl IntoIterator<Item = String>, given: &[String]) -> Vec<String> {
    let key = |option: &str| option.split('=').next().unwrap_or(option).replace('_', "-");
    let is_kept = |default: &String| given.iter().all(|option| key(option) != key(default));
    defaults.into_iter().filter(is_kept).chain(given.iter().cloned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spec(name: &str, settings: &str) -> Result<SuiteSpec, String> {
        SuiteSpec::new(name, toml::from_str(settings).unwrap())
            .map_err(|error| format!("{error:#}"))
    }

    #[test]
    fn settings_go_over_a_preset() {
        let plain = spec("rgt-d", "").unwrap();
        assert_eq!(plain.generation().unwrap().options, ["--alias-ratio=0.5"]);
        let own =
            spec("rgt-d", "seed = 7\noptions = ['--alias_ratio=0.9']\nprovenance.day = 2026-01-02")
                .unwrap();
        assert_eq!(
            (own.seed, &own.generation().unwrap().options[..]),
            (7, &["--alias_ratio=0.9".into()][..])
        );
        assert_eq!(own.provenance["day"], "2026-01-02");
        assert_eq!(spec("sgt", "folder = 'a'").unwrap().suite_origin().kind(), "folder");
    }

    #[test]
    fn a_provenance_is_stored_without_its_keys() {
        let own = spec("rgt", "provenance = { model = 'a', api_key = 'b' }").unwrap();
        let stored = own.with_own_provenance([("options".into(), "--token=c".into())].into());
        assert_eq!(Vec::from_iter(stored.unwrap().into_values()), ["…", "a", "--token=…"]);
    }

    #[test]
    fn a_suite_that_makes_no_sense_is_refused_with_the_cause() {
        for (name, settings, cause) in [
            ("llm", "", "a generator or a folder"),
            ("llm", "folder = 'a'\ngenerator = 'randoop'", "takes no generator"),
            ("../a", "folder = 'a'", "letters, digits"),
            ("a+b", "folder = 'a'", "letters, digits"),
            ("rgt-all", "", "union"),
            ("mwt", "", "always recorded"),
            ("mwt-methods", "folder = 'a'", "--test-methods"),
        ] {
            assert!(spec(name, settings).unwrap_err().contains(cause), "{name}");
        }
    }
}
