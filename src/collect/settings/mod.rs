//! The settings of a collection, which are an optional TOML file. docs/collecting.md describes each
//! key.
//!
//! This file holds the shape of the settings. A language's own tables are in its folder. `loading`
//! reads and checks the file, and asks each language to do its part.

pub mod fingerprint;
mod loading;
mod placeholders;
pub mod saved;
pub mod screen;
pub mod suite_spec;
pub mod values;

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use suite_spec::SuiteSettings;

use super::languages::{c, java, python};

/// A test may take this many times as long as it did when it last passed.
const SLOWDOWN_ALLOWED: u64 = 20;

/// The whole settings file. Each field is a key or a table of it.
#[derive(Debug, Default, Clone, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct CollectionSettings {
    pub description: Option<String>,
    /// Marks a made-up project, which then counts in no average.
    pub teaching: Option<bool>,
    pub c: Option<c::settings::CSettings>,
    pub python: Option<python::settings::PythonSettings>,
    pub java: java::settings::JdkSettings,
    pub maven: java::settings::MavenSettings,
    pub gradle: Option<java::settings::GradleSettings>,
    pub build: BuildSettings,
    pub tests: TestSettings,
    pub generators: java::settings::GeneratorSettings,
    pub releases: java::settings::ReleaseSettings,
    pub suites: BTreeMap<String, SuiteSettings>,
    /// By the name of the environment variable. docs/studies.md describes them.
    pub placeholders: BTreeMap<String, Placeholder>,
}

/// The `[build]` table: a time limit for every build, and the user's own command with the places
/// of its output, for a language that takes one.
#[derive(Debug, Default, Clone, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct BuildSettings {
    pub command: Option<String>,
    pub classes: Vec<PathBuf>,
    pub test_classes: Vec<PathBuf>,
    pub class_path: Vec<PathBuf>,
    /// Whether git submodules are checked out, as they are by default.
    pub submodules: Option<bool>,
    /// Whether Java builds take their shortcuts, as they do by default: compiling only what can differ,
    /// building ahead, and skipping a commit that changes nothing which the build reads.
    incremental: Option<bool>,
    timeout_seconds: Option<NonZeroU64>,
}

/// The `[tests]` table: which tests run, and with what. A front end reads the keys that apply to it.
#[derive(Debug, Default, Clone, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct TestSettings {
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    /// Whether the project's own tests are recorded a second time, with a test for each method.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub methods: bool,
    pub jvm_args: Vec<String>,
    pub system_properties: BTreeMap<String, String>,
    pub environment: BTreeMap<String, String>,
    /// Patterns for the files, system properties and variables whose changes select no Java test.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignore_files: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignore_properties: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignore_variables: Vec<String>,
    timeout_seconds: Option<NonZeroU64>,
}

/// A `[placeholders.NAME]` table. It declares that `${NAME}` in the other settings stands for the
/// environment variable of that name.
#[derive(Debug, Default, Clone, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Placeholder {
    /// The setting in which it stands, for people and for messages.
    pub setting: String,
    /// The value to use if the variable is not set. `~` is the home folder.
    pub default: Option<String>,
}

impl Placeholder {
    pub const HOME: &str = "~";
}

impl BuildSettings {
    pub fn is_incremental(&self) -> bool {
        self.incremental != Some(false)
    }

    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.map_or(3600, NonZeroU64::get))
    }
}

impl TestSettings {
    /// The time limit of a test that took `last_ms` when it last passed.
    pub fn timeout(&self, last_ms: Option<u32>, is_generated: bool) -> Duration {
        let for_first_run = Duration::from_secs(if is_generated { 30 } else { 300 });
        self.limit(last_ms, Duration::from_secs(60), for_first_run)
    }

    /// The same for a test that is one run of a native program. These limits are shorter, because
    /// a faulty variant may make thousands of such tests hang.
    pub fn timeout_of_process(&self, last_ms: Option<u32>) -> Duration {
        self.limit(last_ms, Duration::from_secs(3), Duration::from_secs(60))
    }

    fn limit(&self, last_ms: Option<u32>, at_least: Duration, for_first_run: Duration) -> Duration {
        match (self.timeout_seconds, last_ms) {
            (Some(seconds), _) => Duration::from_secs(seconds.get()),
            (None, Some(last)) => {
                Duration::from_millis(SLOWDOWN_ALLOWED * u64::from(last)).max(at_least)
            }
            (None, None) => for_first_run,
        }
    }
}
