//! Notices when a project is continued in another way than it was begun.

use std::path::Path;

use crate::collect::Config;
use crate::secrets::MASK;
use crate::study::{Dependency, DependencyKind, Digest, Project, SettingsHashes};

/// The settings of this run that decide what is built and run.
pub struct Fingerprint(SettingsHashes);

impl Fingerprint {
    pub fn of(config: &Config, subfolder: &Path) -> Self {
        let Config { maven, build, tests, .. } = config;
        let (c, python, gradle) =
            (config.c.as_ref(), config.python.as_ref(), config.gradle.as_ref());
        let values = [
            (SettingsHashes::FOLDER, serde_json::json!(subfolder.to_string_lossy())),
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
        let hash = |text: String| format!("{:.6}", Digest::of(text).to_string());
        Self(SettingsHashes {
            hashes: given.map(|(key, text)| (key.into(), hash(text))).collect(),
            covers_secrets: !config.credentials().is_empty(),
        })
    }

    /// Whether the project was collected from that folder of its repository, as far as is known.
    pub fn is_of_folder(project: &Project, subfolder: &Path) -> bool {
        let Some(stored) = &project.settings else { return true };
        let Self(wanted) = Self::of(&Config::default(), subfolder);
        stored.get(SettingsHashes::FOLDER) == wanted.get(SettingsHashes::FOLDER)
    }

    pub fn store(self, project: &mut Project) {
        project.settings = Some(self.0);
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
        let Some(stored) = &project.settings else { return all };
        for (key, hash) in &self.0.hashes {
            match stored.get(key) {
                None => all.push(format!("{key} was not set")),
                Some(MASK) => all.push(format!("the value of {key} is not known")),
                Some(was) if was != hash => all.push(format!("{key} had another value")),
                Some(_) => {}
            }
        }
        for (key, _) in &stored.hashes {
            if self.0.get(key).is_none() {
                all.push(format!("{key} was set and is not now"));
            }
        }
        all
    }
}
