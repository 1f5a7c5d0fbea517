//! The optional TOML file. docs/collecting.md describes each key.

pub mod fingerprint;
pub mod placeholders;
pub mod saved;
pub mod suite_spec;

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use placeholders::Placeholder;
use serde::{Deserialize, Serialize};
use suite_spec::SuiteSettings;

use super::languages::java::is_coordinates;
use super::languages::{c, python};

#[derive(Debug, Default, Clone, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub description: Option<String>,
    /// Marks a made-up project, which then counts in no average.
    pub teaching: Option<bool>,
    pub c: Option<c::Settings>,
    pub python: Option<python::Settings>,
    pub java: Java,
    pub maven: Maven,
    pub gradle: Option<Gradle>,
    pub build: Build,
    pub tests: Tests,
    pub generators: Generators,
    pub releases: ReleaseSettings,
    pub suites: BTreeMap<String, SuiteSettings>,
    /// By the name of the environment variable. docs/studies.md describes them.
    pub placeholders: BTreeMap<String, Placeholder>,
}

#[derive(Debug, Default, Clone, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReleaseSettings {
    /// They follow each release's own on its class path.
    pub libraries: Vec<String>,
}

#[derive(Debug, Default, Clone, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Generators {
    pub java_home: Option<PathBuf>,
    pub java_version: Option<u16>,
    pub randoop: Option<Paths>,
    pub evosuite: Option<PathBuf>,
    pub junit: Option<Paths>,
}

/// A list, or one text with a class path's separators.
#[derive(Debug, Clone, Deserialize, Serialize)]
#[serde(from = "OneOrMany")]
pub struct Paths(pub Vec<String>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a path or a list of paths")]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl From<OneOrMany> for Paths {
    fn from(given: OneOrMany) -> Self {
        match given {
            OneOrMany::One(text) => text.into(),
            OneOrMany::Many(list) => Self(list),
        }
    }
}

impl From<String> for Paths {
    fn from(text: String) -> Self {
        Self(std::env::split_paths(&text).map(|path| path.display().to_string()).collect())
    }
}

#[derive(Debug, Default, Clone, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Java {
    pub home: Option<PathBuf>,
    /// Finds the home, where that is not given.
    pub version: Option<u16>,
}

#[derive(Debug, Default, Clone, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Gradle {
    pub command: Option<PathBuf>,
    pub args: Vec<String>,
    pub tasks: Vec<String>,
}

#[derive(Debug, Default, Clone, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Maven {
    pub command: Option<PathBuf>,
    pub args: Vec<String>,
    pub phase: Option<String>,
    /// Whether one Maven may build many commits.
    pub resident: Option<bool>,
}

#[derive(Debug, Default, Clone, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Build {
    pub command: Option<String>,
    pub classes: Vec<PathBuf>,
    pub test_classes: Vec<PathBuf>,
    pub class_path: Vec<PathBuf>,
    timeout_seconds: Option<NonZeroU64>,
}

#[derive(Debug, Default, Clone, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tests {
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub jvm_args: Vec<String>,
    pub system_properties: BTreeMap<String, String>,
    pub environment: BTreeMap<String, String>,
    timeout_seconds: Option<NonZeroU64>,
}

impl Config {
    pub fn read(path: &Path) -> Result<Self> {
        let read = || Self::parse(&std::fs::read_to_string(path)?);
        let mut config =
            read().with_context(|| format!("cannot use the settings in {}", path.display()))?;
        config.place_in(std::path::absolute(path)?.parent().unwrap_or(path));
        config.remember_credentials();
        Ok(config)
    }

    /// Paths outside the project are relative to the file that names them.
    pub fn place_in(&mut self, folder: &Path) {
        let place = |path: &mut PathBuf| *path = placed(path, folder);
        if let Some(c) = &mut self.c {
            c.home = folder.into();
            c.inputs
                .iter_mut()
                .chain([&mut c.tests])
                .filter(|it| it.starts_with("~"))
                .for_each(place);
        }
        // A bare name is looked for on the search path.
        self.commands().filter(|it| it.components().count() > 1).for_each(place);
        let Generators { java_home, randoop, evosuite, .. } = &mut self.generators;
        [&mut self.java.home, java_home, evosuite].into_iter().flatten().for_each(place);
        for path in randoop.iter_mut().flat_map(|paths| &mut paths.0) {
            *path = placed(Path::new(path), folder).display().to_string();
        }
        self.move_inputs(|path| placed(path, folder));
    }

    /// The programs that it names.
    pub fn commands(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let named = [
            self.c.as_mut().map(|c| &mut c.compiler),
            self.python.as_mut().and_then(|python| python.command.as_mut()),
            self.maven.command.as_mut(),
            self.gradle.as_mut().and_then(|gradle| gradle.command.as_mut()),
        ];
        named.into_iter().flatten()
    }

    /// Gives each folder of tests and each jar that it names another path.
    pub fn move_inputs(&mut self, mut to: impl FnMut(&Path) -> PathBuf) {
        let mut libraries: Vec<&mut String> = self.releases.libraries.iter_mut().collect();
        libraries.extend(self.generators.junit.iter_mut().flat_map(|paths| &mut paths.0));
        for suite in self.suites.values_mut() {
            suite.folder = suite.folder.as_deref().map(&mut to);
            libraries.extend(&mut suite.libraries);
        }
        for library in libraries.into_iter().filter(|library| !is_coordinates(library)) {
            *library = to(Path::new(library)).display().to_string();
        }
    }

    /// Finds the JDKs that are named by their versions.
    pub fn find_jdks(&mut self) -> Result<()> {
        let Self { java, generators, .. } = self;
        for (home, version) in
            [(&mut java.home, java.version), (&mut generators.java_home, generators.java_version)]
        {
            if let Some(version) = version.filter(|_| home.is_none()) {
                *home = Some(super::languages::java::home_of(version)?);
            }
        }
        Ok(())
    }

    fn parse(text: &str) -> Result<Self> {
        let mut config: Self = crate::settings_file::parse(text)?;
        config.fill_placeholders()?;
        config.check().map(|()| config)
    }

    pub fn check(&self) -> Result<()> {
        let kinds = [self.c.is_some(), self.python.is_some(), self.gradle.is_some()];
        ensure!(
            kinds.iter().filter(|it| **it).count() < 2,
            "a project takes only one of [c], [python] and [gradle]"
        );
        ensure!(
            self.build.command.is_none() || self.python.is_none() && self.gradle.is_none(),
            "build.command is for Java builds other than Maven and Gradle"
        );
        let build = &self.build;
        if self.c.is_some() {
            ensure!(
                build.command.is_none(),
                "build.command is for Java; c.prepare runs a command before C is compiled"
            );
        }
        if build.command.is_some() {
            ensure!(!build.test_classes.is_empty(), "build.command needs build.test_classes too");
        } else {
            let paths = [&build.classes, &build.test_classes, &build.class_path];
            ensure!(
                paths.iter().all(|paths| paths.is_empty()),
                "class folders and a class path need build.command too; Maven and Gradle report their own"
            );
        }
        Ok(())
    }
}

/// A path as a file in `folder` means it.
pub fn placed(path: &Path, folder: &Path) -> PathBuf {
    match (path.strip_prefix("~"), dirs::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => folder.join(path),
    }
}

impl Build {
    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.map_or(3600, NonZeroU64::get))
    }
}

impl Tests {
    /// `last_ms` is how long the test took when it last ended by itself.
    pub fn timeout(&self, last_ms: Option<u32>, is_generated: bool) -> Duration {
        match (self.timeout_seconds, last_ms) {
            (Some(seconds), _) => Duration::from_secs(seconds.get()),
            (None, Some(last)) => Duration::from_millis((20 * u64::from(last)).max(60_000)),
            (None, None) => Duration::from_secs(if is_generated { 30 } else { 300 }),
        }
    }

    /// The same for a test that starts no JVM. A faulty version may make thousands of them hang.
    pub fn timeout_of_process(&self, last_ms: Option<u32>) -> Duration {
        match (self.timeout_seconds, last_ms) {
            (Some(seconds), _) => Duration::from_secs(seconds.get()),
            (None, Some(last)) => Duration::from_millis((20 * u64::from(last)).max(3000)),
            (None, None) => Duration::from_secs(60),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(text: &str) -> String {
        format!("{:#}", Config::parse(text).unwrap_err())
    }

    #[test]
    fn a_file_saved_on_windows_reads_the_same() {
        let config = Config::parse("\u{feff}[tests]\r\ntimeout_seconds = 7\r\n").unwrap();
        assert_eq!(config.tests.timeout(Some(60_000), false), Duration::from_secs(7));
    }

    #[test]
    fn a_mistyped_key_is_shown_with_its_line_and_the_nearest_valid_key() {
        for (text, line, nearest) in [
            ("[tests]\nexclde = []\n", "line 2 (exclde = [])", "exclude"),
            ("\u{feff}[biuld]\r\n", "line 1 ([biuld])", "build"),
            ("# é\n\n[tests]\ntimeout = 3", "line 4", "timeout_seconds"),
            ("[suites.rgt]\nBudget-Seconds = 3", "line 2", "budget_seconds"),
        ] {
            let message = refusal(text);
            assert!(message.starts_with(line) && message.lines().count() == 1, "{message}");
            assert!(message.contains(&format!("the nearest: `{nearest}`")), "{message}");
        }
        assert!(refusal("description =\u{a0}'a'").contains("no-break space"));
        assert!(refusal("[tests]\n\ninclude = 'a").starts_with("line 3"));
    }

    #[test]
    fn a_faulty_line_is_quoted_without_its_values() {
        for (text, quote) in [
            ("[tests]\nenviroment = { A = 'swordfish' }", "(enviroment = …)"),
            ("[tests.environment]\nA = swordfish", "(A = …)"),
            ("[tests.environment]\nA = 47114711", "(A = …)"),
            ("[maven]\nargs = '-Da=swordfish'", "(args = …)"),
            ("[maven]\nargs = [\n'-Da=swordfish' '-B']", "(…)"),
        ] {
            let message = refusal(text);
            assert!(message.contains(quote), "{message}");
            assert!(!message.contains("swordfish") && !message.contains("4711"), "{message}");
        }
    }

    #[test]
    fn half_a_custom_build_is_refused() {
        assert!(refusal("[build]\ncommand = 'make'").contains("test_classes"));
        assert!(refusal("[build]\nclasses = ['out']").contains("build.command"));
    }

    #[test]
    fn the_default_limit_follows_the_last_run() {
        let limits =
            [None, Some(5), Some(10_000)].map(|ms| Tests::default().timeout(ms, false).as_secs());
        assert_eq!(limits, [300, 60, 200]);
    }
}
