//! One project's part of a package, free of the paths of the machine that collected it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{SHELVES, Sources, tools};
use crate::batch::{Entry, Jdk};
use crate::collect::{Config, Recipe, Shelf, SuiteSettings, copy_files, major_version};
use crate::history::{History, is_url};
use crate::settings_file;
use crate::study::{Project, fact};

pub struct Packer<'a> {
    project: &'a Project,
    sources: &'a Sources<'a>,
    root: &'a Path,
    /// The project's folder, from the root.
    place: PathBuf,
    copied: usize,
    pub gaps: Vec<String>,
}

impl<'a> Packer<'a> {
    pub fn new(project: &'a Project, sources: &'a Sources<'a>, root: &'a Path) -> Self {
        let place = Shelf::of_project(Path::new("projects"), &project.name).folder;
        Self { project, sources, root, place, copied: 0, gaps: Vec::new() }
    }

    /// `None` for a project that rtscope did not collect.
    pub fn pack(&mut self) -> Result<Option<Entry>> {
        let project = self.project;
        if project.suites.iter().any(|suite| suite.imported_from().is_some()) {
            self.gaps.push("it is imported, and so is not collected again".into());
            return Ok(None);
        }
        let folder = self.root.join(&self.place);
        fs::create_dir_all(&folder)?;
        let recipe = self
            .sources
            .shelves
            .as_ref()
            .map(|it| Recipe::read(it, &project.name))
            .transpose()?
            .flatten();
        let had_settings = project
            .suites
            .iter()
            .filter_map(|it| it.provenance.get(fact::SETTINGS))
            .any(|it| it != "defaults");
        if recipe.is_none() && had_settings {
            self.gaps.push(
                "its settings are not beside the study; add them to its settings.toml".into(),
            );
        }
        let mut recipe = recipe.unwrap_or_default();
        let mut entry = self.entry();
        self.add_revisions(&recipe, &mut entry)?;
        self.add_suites(&mut recipe.settings)?;
        let settings = settings_file::write(&self.portable(recipe.settings))?;
        if settings.contains("\"/") || settings.contains("'/") || settings.contains("=/") {
            self.gaps.push("its settings.toml names a path outside the package".into());
        }
        if settings.contains("[tests.environment]") {
            self.gaps.push("its settings.toml shows the values of tests.environment".into());
        }
        fs::write(folder.join("settings.toml"), settings)?;
        Ok(Some(entry))
    }

    fn entry(&self) -> Entry {
        let suites = &self.project.suites;
        let jdk = |name: &str| {
            let mut all = suites.iter().flat_map(|suite| tools::of(self.project, suite));
            major_version(all.find(|(tool, _)| *tool == name)?.1.rsplit(' ').next()?)
                .map(Jdk::Version)
        };
        let reruns = suites
            .iter()
            .flat_map(|it| it.reruns.values())
            .flat_map(|it| it.values())
            .map(|it| it.runs);
        Entry {
            name: Some(self.project.name.clone()),
            verify: suites.iter().any(|suite| !suite.audits.is_empty()).then_some(true),
            reruns: reruns
                .chain(suites.iter().filter_map(|it| Some(it.number("reruns")? as u32)))
                .max(),
            jdk: jdk("JDK"),
            generator_jdk: jdk("generator's JDK"),
            config: Some(self.place.join("settings.toml")),
            ..Entry::default()
        }
    }

    fn add_revisions(&mut self, recipe: &Recipe, entry: &mut Entry) -> Result<()> {
        let ids: Vec<String> = self.project.revisions.iter().map(|it| it.id.clone()).collect();
        let list = self.place.join(format!("{}s.txt", self.project.revision_noun()));
        fs::write(self.root.join(&list), ids.join("\n") + "\n")?;
        if self.project.is_of_versions() {
            let [base, versions] =
                [recipe.repository.as_deref().map(Path::new), recipe.versions.as_deref()].map(
                    |folder| {
                        self.take(
                            folder.unwrap_or(Path::new("source")),
                            self.sources.includes_source,
                        )
                    },
                );
            entry.repository = Some(self.place.join(base).display().to_string());
            entry.versions = Some(self.place.join(versions));
        } else if !recipe.releases.is_empty() {
            for word in &recipe.releases {
                entry.releases.push(match word.split_once('=') {
                    Some((name, jar)) => {
                        let jar = self.take(Path::new(jar), self.sources.includes_source);
                        format!("{name}={}", self.place.join(jar).display())
                    }
                    None => word.clone(),
                });
            }
        } else {
            entry.repository = Some(self.repository(recipe, &ids)?);
            match self.project.is_of_releases() {
                true => entry.tags = ids,
                false => entry.revisions = Some(list),
            }
        }
        Ok(())
    }

    /// A URL stays one. A clone is copied, as it may be the only one.
    fn repository(&mut self, recipe: &Recipe, ids: &[String]) -> Result<String> {
        let place = self.place.join("repository");
        let folders = self
            .sources
            .clones
            .iter()
            .map(|it| &**it)
            .chain(recipe.repository.iter().map(Path::new));
        let clone =
            folders.flat_map(History::open).find(|it| ids.iter().all(|id| it.resolve(id).is_ok()));
        let subfolder = clone.as_ref().map(History::subfolder).filter(|it| *it != Path::new(""));
        let url = recipe.repository.clone().filter(|it| is_url(it));
        match (&clone, url.or_else(|| clone.as_ref()?.origin().filter(|_| subfolder.is_none()))) {
            (Some(clone), _) if self.sources.includes_source => {
                clone.copy_into(ids, &self.root.join(&place))?
            }
            (_, Some(url)) => return Ok(without_credentials(&url)),
            _ => self
                .gaps
                .push(format!("its source is not included; clone it as {}", place.display())),
        }
        Ok(subfolder.map_or(place.clone(), |it| place.join(it)).display().to_string())
    }

    fn add_suites(&mut self, settings: &mut Config) -> Result<()> {
        let Project { name, suites, .. } = self.project;
        let given = std::mem::take(&mut settings.suites);
        for suite in &suites[usize::from(!self.project.is_of_releases())..] {
            let (given, stored) =
                (given.get(&suite.name).cloned(), SuiteSettings::of_stored(suite));
            let shelf =
                self.sources.shelves.as_ref().map(|it| Shelf::new(it, name, &suite.name).folder);
            match shelf.filter(|it| it.is_dir()) {
                Some(shelf) => copy_files(
                    &shelf,
                    &Shelf::new(&self.root.join(SHELVES), name, &suite.name).folder,
                    |_| true,
                )?,
                None if stored.is_none() && given.is_some() => {}
                None => self.gaps.push(format!(
                    "the tests of {} were not found, so a rerun has others or none",
                    suite.name
                )),
            }
            let resolved = match (given, stored) {
                (Some(given), Some(SuiteSettings { generator, seed, budget_seconds, .. })) => {
                    Some(SuiteSettings { generator, seed, budget_seconds, ..given })
                }
                (given, stored) => given.or(stored),
            };
            settings.suites.extend(resolved.map(|it| (suite.name.clone(), it)));
        }
        Ok(())
    }

    fn portable(&mut self, mut settings: Config) -> Config {
        settings.description.clone_from(&self.project.description);
        settings.teaching = self.project.is_for_teaching.then_some(true);
        settings.java = Default::default();
        let generators = &mut settings.generators;
        (generators.java_home, generators.java_version, generators.randoop) = (None, None, None);
        generators.evosuite = generators.evosuite.as_ref().map(|jar| self.take(jar, true));
        settings
            .commands()
            .for_each(|command| *command = command.file_name().unwrap_or_default().into());
        settings.move_inputs(|path| self.take(path, true));
        if let Some(c) = &mut settings.c {
            for path in c.inputs.iter_mut().chain([&mut c.tests]).filter(|it| it.is_absolute()) {
                *path = self.take(path, self.sources.includes_source);
            }
        }
        settings
    }

    /// Copies a file or a folder, and returns its path from the project's folder.
    fn take(&mut self, from: &Path, is_allowed: bool) -> PathBuf {
        self.copied += 1;
        let name = Path::new("files")
            .join(self.copied.to_string())
            .join(from.file_name().unwrap_or("folder".as_ref()));
        let to = self.place.join(&name);
        let copied = is_allowed
            .then(|| copy_files(from, &self.root.join(&to), |_| true))
            .context("left out");
        if copied.flatten().is_err() {
            self.gaps.push(format!("{} is not included; put it there", to.display()));
        }
        name
    }
}

/// A user name is part of an address for SSH, and may be a token otherwise.
fn without_credentials(url: &str) -> String {
    let parts = url.split_once("://").filter(|(scheme, _)| *scheme != "ssh");
    let host = |rest: &str| rest.split('/').next()?.rfind('@').map(|at| at + 1);
    parts.map_or(url.into(), |(scheme, rest)| {
        format!("{scheme}://{}", &rest[host(rest).unwrap_or(0)..])
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_url_loses_its_credentials_only() {
        for (given, kept) in [
            ("https://me:secret@example.invalid/a@b.git", "https://example.invalid/a@b.git"),
            ("ssh://git@example.invalid/a", "ssh://git@example.invalid/a"),
            ("git@example.invalid:a", "git@example.invalid:a"),
        ] {
            assert_eq!(super::without_credentials(given), kept);
        }
    }
}
