//! Notices when a project is continued with other settings than it was begun with.

use std::path::Path;

use serde_json::json;

use super::{BuildSettings, CollectionSettings, TestSettings};
use crate::collect::languages::LANGUAGES;
use crate::collect::languages::definition::{FingerprintEntry, Platform};
use crate::secrets::MASK;
use crate::study::{Dependency, DependencyKind, Digest, Project, SettingsHashes};

/// How a value that is not set looks in JSON.
const UNSET_VALUES: [&str; 4] = ["null", "[]", "{}", "\"\""];

/// A fingerprint holds a short hash of each setting that decides what is built and run.
pub struct Fingerprint(SettingsHashes);

impl Fingerprint {
    /// `subfolder` is the project's folder within its repository.
    pub fn of(settings: &CollectionSettings, subfolder: &Path) -> Self {
        let mut entries = vec![(SettingsHashes::FOLDER, json!(subfolder.to_string_lossy()))];
        for language in LANGUAGES {
            entries.extend(language.fingerprint(settings));
        }
        entries.extend(entries_of_shared_tables(settings));

        let mut hashes = Vec::new();
        for (key, value) in entries {
            // The line ends of the settings file show in a text of several lines.
            let text = value.to_string().replace("\\r\\n", "\\n");
            if !UNSET_VALUES.contains(&text.as_str()) {
                hashes.push((key.into(), format!("{:.6}", Digest::of(text).to_string())));
            }
        }
        Self(SettingsHashes { hashes, covers_secrets: !settings.credentials().is_empty() })
    }

    /// Whether the project was collected from that folder of its repository, as far as is known.
    pub fn is_of_folder(project: &Project, subfolder: &Path) -> bool {
        let Some(stored) = &project.settings else { return true };
        let Self(wanted) = Self::of(&CollectionSettings::default(), subfolder);
        stored.get(SettingsHashes::FOLDER) == wanted.get(SettingsHashes::FOLDER)
    }

    pub fn store(self, project: &mut Project) {
        project.settings = Some(self.0);
    }

    /// Words each way in which these settings and this platform differ from the project's. If the
    /// study kept no settings, only the platform is compared.
    pub fn differences(&self, project: &Project, platform: &Platform) -> Vec<String> {
        let mut differences = Vec::new();
        let Platform { name, description: now } = platform;
        if let Some(was) = stored_platform(project, name)
            && was != now
        {
            differences.push(format!("the {name} was {was} and is now {now}"));
        }
        let Some(stored) = &project.settings else { return differences };
        for (key, hash) in &self.0.hashes {
            match stored.get(key) {
                None => differences.push(format!("{key} was not set")),
                Some(MASK) => differences.push(format!("the value of {key} is not known")),
                Some(was) if was != hash => differences.push(format!("{key} had another value")),
                Some(_) => {}
            }
        }
        for (key, _) in &stored.hashes {
            if self.0.get(key).is_none() {
                differences.push(format!("{key} was set and is not now"));
            }
        }
        differences
    }
}

/// The patterns name every field, so that a new key must be either added here or left out by name.
fn entries_of_shared_tables(settings: &CollectionSettings) -> Vec<FingerprintEntry> {
    let BuildSettings {
        command,
        classes,
        test_classes,
        class_path,
        submodules,
        incremental: _,
        timeout_seconds: _,
    } = &settings.build;
    let TestSettings {
        include,
        exclude,
        methods: _,
        jvm_args,
        system_properties,
        environment,
        ignore_files,
        ignore_properties,
        ignore_variables,
        timeout_seconds: _,
    } = &settings.tests;
    vec![
        ("build.command", json!(command)),
        ("build.classes", json!(classes)),
        ("build.test_classes", json!(test_classes)),
        ("build.class_path", json!(class_path)),
        ("build.submodules", json!(submodules.filter(|is_on| !is_on))),
        ("tests.ignore_files", json!(ignore_files)),
        ("tests.ignore_properties", json!(ignore_properties)),
        ("tests.ignore_variables", json!(ignore_variables)),
        ("tests.include", json!(include)),
        ("tests.exclude", json!(exclude)),
        ("tests.jvm_args", json!(jvm_args)),
        ("tests.system_properties", json!(system_properties)),
        ("tests.environment", json!(environment)),
    ]
}

/// The description of the platform at the last revision that the project's own suite recorded.
fn stored_platform<'p>(project: &'p Project, name: &str) -> Option<&'p str> {
    let suite = &project.suites[0];
    let platform = Dependency::global(DependencyKind::Setting, name);
    suite.states.get(project.last_of(suite)?, &platform)?.label.as_deref()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hashes(settings: &str) -> String {
        let settings = crate::settings_file::parse(settings).unwrap();
        let Fingerprint(fingerprint) = Fingerprint::of(&settings, Path::new("core"));
        let pairs = fingerprint.hashes.iter().map(|(key, hash)| format!("{key}={hash}"));
        pairs.collect::<Vec<_>>().join(" ")
    }

    /// A stored study could not be continued if any of these changed.
    #[test]
    fn the_keys_and_hashes_are_those_that_studies_hold() {
        let all = [
            "c = { tests = 't', exclude = ['a'], flags = ['b'], link_flags = ['c'], prepare = 'd', ignore_exit_status = true }",
            "c.tests = 't'",
            "maven = { args = ['a'], phase = 'b' }\ngradle = { args = ['c'], tasks = ['d'] }",
            "python = { requirements = ['a'], extras = ['b'], pytest_args = ['c'] }",
            "build = { command = 'a', classes = ['b'], test_classes = ['c'], class_path = ['d'] }
            tests = { include = ['a'], exclude = ['b'], jvm_args = ['c'], system_properties.a = 'b', environment.A = 'c' }",
        ];
        insta::assert_snapshot!(all.map(hashes).join("\n"), @r"
        folder=2be7d1 c.sources=5c8f7a c.exclude=399719 c.flags=15fada c.link_flags=9c9e0e c.prepare=547f6c c.ignore_exit_status=05b853
        folder=2be7d1 c.sources=5c8f7a
        folder=2be7d1 maven.args=399719 maven.phase=f9bafc gradle.args=9c9e0e gradle.tasks=f46435
        folder=2be7d1 python.requirements=399719 python.extras=15fada python.pytest_args=9c9e0e
        folder=2be7d1 build.command=cc7cfa build.classes=15fada build.test_classes=9c9e0e build.class_path=f46435 tests.include=399719 tests.exclude=15fada tests.jvm_args=9c9e0e tests.system_properties=abca64 tests.environment=2e0e6f
        ");
    }
}
