//! The file that lists the projects of a whole study. docs/studies.md describes each key.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::collect::{CollectionSettings, placed};
use crate::history::is_url;
use crate::settings_file;

/// A file that lists the projects of a study, each with the options to collect it by.
#[derive(Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Batch {
    pub study: Option<PathBuf>,
    pub generated: Option<PathBuf>,
    pub projects: Vec<Entry>,
}

/// Most keys are the flags of `collect`.
#[derive(Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Entry {
    pub name: Option<String>,
    pub repository: Option<String>,
    pub releases: Vec<String>,
    pub last: Option<NonZeroUsize>,
    pub since: Option<String>,
    pub until: Option<String>,
    pub revisions: Option<PathBuf>,
    pub no_merges: Option<bool>,
    pub tags: Vec<String>,
    pub versions: Option<PathBuf>,
    pub verify: Option<bool>,
    pub verify_sample: Option<NonZeroUsize>,
    pub test_methods: Option<bool>,
    pub reruns: Option<u32>,
    pub mutants: Option<u32>,
    pub mutants_at: Option<String>,
    pub mutants_seed: Option<u32>,
    pub generate: Vec<String>,
    pub budget: Option<NonZeroU64>,
    pub tests: Option<NonZeroUsize>,
    pub jdk: Option<Jdk>,
    pub generator_jdk: Option<Jdk>,
    pub config: Option<PathBuf>,
    pub settings: Option<CollectionSettings>,
}

/// A JDK, named by its version or by its folder.
#[derive(Deserialize, Serialize)]
#[serde(untagged, expecting = "expected a version such as 17, or a JDK's folder")]
pub enum Jdk {
    Version(u16),
    Home(PathBuf),
}

impl Batch {
    pub fn read(path: &Path) -> Result<Self> {
        let mut batch: Self = settings_file::parse(&std::fs::read_to_string(path)?)?;
        ensure!(!batch.projects.is_empty(), "it names no project; each begins with [[projects]]");
        let folder = path.parent().unwrap_or(path);
        for path in [&mut batch.study, &mut batch.generated].into_iter().flatten() {
            *path = placed(path, folder);
        }
        let folder = std::path::absolute(folder.join("."))?;
        for (nth, entry) in (1..).zip(&mut batch.projects) {
            entry.check().with_context(|| format!("project {nth}"))?;
            if let Some(settings) = &mut entry.settings {
                settings
                    .fill_placeholders()
                    .with_context(|| format!("the settings of project {nth}"))?;
                settings.remember_credentials();
            }
            entry.place_in(&folder);
        }
        Ok(batch)
    }
}

impl Entry {
    fn check(&self) -> Result<()> {
        ensure!(
            self.repository.is_some() == self.releases.is_empty(),
            "it needs either a repository or releases"
        );
        ensure!(
            self.config.is_none() || self.settings.is_none(),
            "it takes config or settings, not both"
        );
        ensure!(self.name.as_ref().is_none_or(|name| !name.trim().is_empty()), "its name is empty");
        self.settings.iter().try_for_each(CollectionSettings::check)
    }

    fn place_in(&mut self, folder: &Path) {
        let place = |path: &str| placed(Path::new(path), folder).display().to_string();
        self.repository =
            self.repository.take().map(|it| if is_url(&it) { it } else { place(&it) });
        for jar in self.releases.iter_mut().filter(|it| it.to_lowercase().ends_with(".jar")) {
            *jar = jar
                .split_once('=')
                .map_or_else(|| place(jar), |(name, path)| format!("{name}={}", place(path)));
        }
        for path in
            [&mut self.revisions, &mut self.versions, &mut self.config].into_iter().flatten()
        {
            *path = placed(path, folder);
        }
        for jdk in [&mut self.jdk, &mut self.generator_jdk].into_iter().flatten() {
            if let Jdk::Home(home) = jdk {
                *jdk = home
                    .to_string_lossy()
                    .parse()
                    .map_or_else(|_| Jdk::Home(placed(home, folder)), Jdk::Version);
            }
        }
        if let Some(settings) = &mut self.settings {
            settings.place_in(folder);
        }
    }

    /// What follows `rtscope collect`, but for the settings.
    pub fn arguments(&self) -> Vec<String> {
        let list = |words: &[String]| (!words.is_empty()).then(|| words.join(","));
        let path = |path: &Option<PathBuf>| path.as_ref().map(|it| it.display().to_string());
        let valued = [
            ("verify-sample", self.verify_sample.map(|it| it.to_string())),
            ("mutants", self.mutants.map(|it| it.to_string())),
            ("mutants-at", self.mutants_at.clone()),
            ("mutants-seed", self.mutants_seed.map(|it| it.to_string())),
            ("last", self.last.map(|it| it.to_string())),
            ("since", self.since.clone()),
            ("until", self.until.clone()),
            ("revisions", path(&self.revisions)),
            ("tags", list(&self.tags)),
            ("versions", path(&self.versions)),
            ("reruns", self.reruns.map(|it| it.to_string())),
            ("generate", list(&self.generate)),
            ("budget", self.budget.map(|it| it.to_string())),
            ("tests", self.tests.map(|it| it.to_string())),
        ];
        let switches = [
            ("--no-merges", self.no_merges),
            ("--verify", self.verify),
            ("--test-methods", self.test_methods),
            ("--", Some(true)),
        ];
        (valued.into_iter().filter_map(|(flag, value)| Some(format!("--{flag}={}", value?))))
            .chain(switches.iter().filter(|it| it.1 == Some(true)).map(|it| it.0.into()))
            .chain(self.repository.iter().chain(&self.releases).cloned())
            .collect()
    }

    pub fn config(&self) -> Result<CollectionSettings> {
        let read = self.config.as_deref().map(CollectionSettings::read).transpose()?;
        let mut config = read.or_else(|| self.settings.clone()).unwrap_or_default();
        let CollectionSettings { java, generators, .. } = &mut config;
        for (jdk, home, version) in [
            (&self.jdk, &mut java.home, &mut java.version),
            (&self.generator_jdk, &mut generators.java_home, &mut generators.java_version),
        ] {
            match jdk {
                Some(Jdk::Version(number)) => (*home, *version) = (None, Some(*number)),
                Some(Jdk::Home(folder)) => *home = Some(folder.clone()),
                None => {}
            }
        }
        Ok(config)
    }
}
