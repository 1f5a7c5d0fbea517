//! Notices when a project is continued in another way than it was begun.

use std::path::Path;

use crate::collect::Config;
use crate::secrets::MASK;
use crate::study::{Dependency, DependencyKind, Digest, Project, fact};

/// Each setting that decides what is built and run, with a hash: its value may be private.
pub struct Fingerprint {
    hashes: Vec<(&'static str, String)>,
    /// Whether a password could be guessed from them, so that an export must leave them out.
    covers_credentials: bool,
}

impl Fingerprint {
    pub fn of(config: &Config, subfolder: &Path) -> Self {
        let Config { maven, build, tests, .. } = config;
        let (c, python, gradle) =
            (config.c.as_ref(), config.python.as_ref(), config.gradle.as_ref());
        let values = [
            ("folder", serde_json::json!(subfolder.to_string_lossy())),
            ("c.sources", serde_json::json!(c.map(|c| &c.sources))),
            ("c.exclude", serde_json::json!(c.map(|c| &c.exclude))),
            ("c.flags", serde_json::json!(c.map(|c| &c.flags))),
            ("c.link_flags", serde_json::json!(c.map(|c| &c.link_flags))),
            ("c.prepare", serde_json::json!(c.map(|c| &c.prepare))),
            (
                "c.ignore_exit_status",
                serde_json::json!(c.filter(|c| c.ignore_exit_status).map(|_| true)),
            ),
            ("maven.args", serde_json::json!(maven.args)),
            ("maven.phase", serde_json::json!(maven.phase)),
            ("gradle.args", serde_json::json!(gradle.map(|it| &it.args))),
            ("gradle.tasks", serde_json::json!(gradle.map(|it| &it.tasks))),
            ("python.requirements", serde_json::json!(python.map(|it| &it.requirements))),
            ("python.extras", serde_json::json!(python.map(|it| &it.extras))),
            ("python.pytest_args", serde_json::json!(python.map(|it| &it.pytest_args))),
            ("build.command", serde_json::json!(build.command)),
            ("build.classes", serde_json::json!(build.classes)),
            ("build.test_classes", serde_json::json!(build.test_classes)),
            ("build.class_path", serde_json::json!(build.class_path)),
            ("tests.include", serde_json::json!(tests.include)),
            ("tests.exclude", serde_json::json!(tests.exclude)),
            ("tests.jvm_args", serde_json::json!(tests.jvm_args)),
            ("tests.system_properties", serde_json::json!(tests.system_properties)),
            ("tests.environment", serde_json::json!(tests.environment)),
        ];
        let texts = values
            .into_iter()
            .map(|(key, value)| (key, value.to_string().replace("\\r\\n", "\\n")));
        let given =
            texts.filter(|(_, text)| !["null", "[]", "{}", "\"\""].contains(&text.as_str()));
        let hashes = given.map(|(key, text)| (key, format!("{:.6}", Digest::of(text).to_string())));
        Self { hashes: hashes.collect(), covers_credentials: !config.credentials().is_empty() }
    }

    /// Whether the project was collected from that folder of its repository, as far as is known.
    pub fn is_of_folder(project: &Project, subfolder: &Path) -> bool {
        let stored = project.suites.first().and_then(|suite| suite.provenance.get(fact::SETTINGS));
        let Some(stored) = stored else { return true };
        let was = stored.split(' ').find_map(|part| part.strip_prefix("folder:"));
        let Self { hashes, .. } = Self::of(&Config::default(), subfolder);
        was == hashes.first().map(|(_, hash)| hash.as_str())
    }

    pub fn store(&self, project: &mut Project) {
        let parts: Vec<String> =
            self.hashes.iter().map(|(key, hash)| format!("{key}:{hash}")).collect();
        let text = if parts.is_empty() { "defaults".into() } else { parts.join(" ") };
        project.suites[0].provenance.insert(fact::SETTINGS.into(), text);
        if self.covers_credentials {
            project.mark_settings_as_private();
        }
    }

    /// In words. Of a study that kept no settings, only the platform is known: the JDK, Python or
    /// the compiler, by the name of its setting and its description.
    pub fn differences(&self, project: &Project, (name, now): (&str, &str)) -> Vec<String> {
        let suite = &project.suites[0];
        let mut all = Vec::new();
        let platform = Dependency::global(DependencyKind::Setting, name);
        let was = project
            .last_of(suite)
            .and_then(|last| suite.states.get(last, &platform)?.label.as_deref());
        if let Some(was) = was.filter(|was| *was != now) {
            all.push(format!("the {name} was {was} and is now {now}"));
        }
        let Some(stored) = suite.provenance.get(fact::SETTINGS) else { return all };
        let stored: Vec<(&str, &str)> =
            stored.split(' ').filter_map(|it| it.split_once(':')).collect();
        for (key, hash) in &self.hashes {
            match stored.iter().find(|it| it.0 == *key) {
                None => all.push(format!("{key} was not set")),
                Some((_, MASK)) => all.push(format!("the value of {key} is not known")),
                Some((_, was)) if was != hash => all.push(format!("{key} had another value")),
                Some(_) => {}
            }
        }
        let dropped = stored.iter().filter(|(key, _)| self.hashes.iter().all(|it| it.0 != *key));
        all.extend(dropped.map(|(key, _)| format!("{key} was set and is not now")));
        all
    }
}
