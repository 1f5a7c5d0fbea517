//! One project's part of a package, free of the secrets and paths of the machine that collected it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::needs::{Needs, observed};
use super::{GENERATED_ROOT, Notes, Sources, tools, withholding};
use crate::batch::{Entry, Jdk};
use crate::collect::{
    CollectionSettings, Fingerprint, GeneratedTestsDir, Placeholder, SavedSettings, SuiteSettings,
    major_version,
};
use crate::history::{Excerpt, History, is_url};
use crate::secrets::{self, KnownWords, MASK};
use crate::study::{DependencyKind, Project, Suite};
use crate::{settings_file, text};

pub const SETTINGS: &str = "settings.toml";
pub const REPOSITORY: &str = "repository";
/// How many names a note gives.
const MAX_NAMES: usize = 10;

/// Writes one project's folder, and takes out of the project what the package's study must not hold.
pub struct Packer<'a> {
    pub(super) project: &'a mut Project,
    pub(super) sources: &'a Sources<'a>,
    pub(super) root: &'a Path,
    notes: &'a mut Notes,
    /// The project's folder, from the root.
    pub(super) place: PathBuf,
    pub(super) saved_settings: SavedSettings,
    /// The repository that the project was collected from, if it is at hand.
    pub(super) clone: Option<History>,
    /// The values in the settings that may be passwords.
    pub(super) credentials: Vec<String>,
    pub(super) copied: usize,
}

impl<'a> Packer<'a> {
    pub fn new(
        project: &'a mut Project,
        sources: &'a Sources<'a>,
        root: &'a Path,
        notes: &'a mut Notes,
    ) -> Self {
        let place = GeneratedTestsDir::of_project(Path::new("projects"), &project.name).folder;
        let (saved_settings, credentials) = Default::default();
        Self {
            project,
            sources,
            root,
            notes,
            place,
            saved_settings,
            clone: None,
            credentials,
            copied: 0,
        }
    }

    /// `None` for a project that rtscope did not collect.
    pub fn pack(mut self) -> Result<Option<Entry>> {
        self.read_saved_settings()?;
        self.clone = self.find_clone();
        let (needs, known) = self.find_needs()?;
        self.clean_study(needs.as_ref(), &known);
        if self.project.suites.iter().any(|suite| suite.imported_from().is_some()) {
            self.warn("it is imported, and so is not collected again");
            return Ok(None);
        }

        fs::create_dir_all(self.root.join(&self.place))?;
        let mut entry = self.entry();
        self.add_revisions(needs.as_ref(), &mut entry)?;
        let mut settings = self.saved_settings.settings.clone();
        self.add_suites(&mut settings)?;
        self.add_files(&mut settings)?;
        withholding::add_placeholders(
            &mut settings,
            &self.project.name,
            &known,
            &self.notes.placeholders,
        );
        if settings.placeholders.values().any(|it| it.default.as_deref() != Some(Placeholder::HOME))
        {
            self.project.remove_hashes_of_settings();
        }
        self.notes.placeholders.extend(settings.placeholders.clone());
        let text = settings_file::write(&settings)?;
        if ["\"/", "'/", "=/", "-I/", "-L/", "HOME}/"].iter().any(|start| text.contains(start)) {
            self.warn("its settings.toml names a path outside the package");
        }
        fs::write(self.root.join(&self.place).join(SETTINGS), text)?;
        Ok(Some(entry))
    }

    pub(super) fn warn(&mut self, message: &str) {
        self.notes.warnings.push(format!("{}: {message}", self.project.name));
    }

    pub(super) fn tell(&mut self, message: &str) {
        self.notes.remarks.push(format!("{}: {message}", self.project.name));
    }

    fn read_saved_settings(&mut self) -> Result<()> {
        let saved_settings = match &self.sources.generated_root {
            Some(generated_root) => SavedSettings::read(generated_root, &self.project.name)?,
            None => None,
        };
        let stored = self.project.settings.as_ref();
        if saved_settings.is_none() && stored.is_some_and(|settings| !settings.hashes.is_empty()) {
            self.warn("its settings are not beside the study; add them to its settings.toml");
            self.project.remove_hashes_of_settings();
        }
        self.saved_settings = saved_settings.unwrap_or_default();
        self.credentials = self.saved_settings.settings.credentials();
        self.saved_settings.settings.remember_credentials();
        Ok(())
    }

    pub(super) fn revisions(&self) -> Vec<String> {
        self.project.revisions.iter().map(|revision| revision.id.clone()).collect()
    }

    /// Several projects may share a repository, so the folder must be the project's too.
    fn find_clone(&self) -> Option<History> {
        if self.project.is_of_variants() || !self.saved_settings.releases.is_empty() {
            return None;
        }
        let given = self.sources.clones.iter().map(PathBuf::as_path);
        let folders = given.chain(self.saved_settings.repository.iter().map(Path::new));
        folders.flat_map(History::open).find(|clone| {
            Fingerprint::is_of_folder(self.project, clone.subfolder())
                && self.project.revisions.iter().all(|revision| clone.resolve(&revision.id).is_ok())
        })
    }

    /// Finds the files that a rerun needs. Also returns the words that the package publishes
    /// anyway.
    fn find_needs(&self) -> Result<(Option<Needs>, KnownWords)> {
        let mut known = KnownWords::default();
        let mut needs = None;
        if let Some(clone) = &self.clone {
            needs = Some(Needs::find(self.project, &self.saved_settings, clone, &mut known)?);
        }
        if !self.sources.includes_source {
            known = KnownWords::default();
        }
        for source in
            self.project.units.values().filter_map(|it| it.source_location.source.as_deref())
        {
            known.add(source);
        }
        Ok((needs, known))
    }

    fn clean_study(&mut self, needs: Option<&Needs>, known: &KnownWords) {
        withholding::remove_private_diffs(self.project, needs, &self.credentials);
        if needs.is_none() && !Fingerprint::is_of_folder(self.project, Path::new("")) {
            // Without the clone, nothing tells the project's files from the rest of the repository.
            for revision in &mut self.project.revisions {
                revision.files.clear();
            }
            self.project.remove_source();
        }
        for test in withholding::mask_test_names(self.project, &self.credentials) {
            self.tell(&format!("a test's name held a value that may be secret, and is now {test}"));
        }
        withholding::mask_generator_options(self.project, known);
        if self.sources.includes_source {
            self.project.remove_logs_and_secrets();
        } else {
            self.project.remove_source();
        }
        self.project.description = self.project.description.as_deref().map(secrets::mask);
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
        let mutated = self.project.mutated_commits().next_back();
        let audited = suites.iter().map(|suite| suite.audits.len()).max().unwrap_or(0);
        let auditable =
            self.project.revisions.iter().filter(|it| it.built && it.baseline.is_some());
        let is_all_audited = audited > 0 && audited == auditable.count();
        Entry {
            name: Some(self.project.name.clone()),
            mutants: mutated.map(|(_, sample)| sample.mutants.len() as u32),
            mutants_at: mutated.map(|(position, _)| self.project.revisions[position].id.clone()),
            mutants_seed: mutated.map(|(_, sample)| sample.seed),
            verify: is_all_audited.then_some(true),
            verify_sample: std::num::NonZeroUsize::new(audited).filter(|_| !is_all_audited),
            test_methods: suites.iter().any(Suite::is_of_methods).then_some(true),
            reruns: reruns
                .chain(suites.iter().filter_map(|it| Some(it.generation.reruns? as u32)))
                .max(),
            jdk: jdk("JDK"),
            generator_jdk: jdk("generator's JDK"),
            config: Some(self.place.join(SETTINGS)),
            ..Entry::default()
        }
    }

    fn add_revisions(&mut self, needs: Option<&Needs>, entry: &mut Entry) -> Result<()> {
        let list = self.place.join(format!("{}s.txt", self.project.revision_noun()));
        fs::write(self.root.join(&list), self.revisions().join("\n") + "\n")?;
        if self.project.is_of_variants() {
            self.add_versions(entry)?;
        } else if !self.saved_settings.releases.is_empty() {
            for word in self.saved_settings.releases.clone() {
                entry.releases.push(match word.split_once('=') {
                    Some((name, jar)) => {
                        let jar = self.take_source(Path::new(jar))?;
                        format!("{name}={}", self.place.join(jar).display())
                    }
                    None => word,
                });
            }
        } else {
            entry.repository = Some(self.add_repository(needs)?);
            if self.project.is_of_releases() {
                entry.tags = self.revisions();
            } else {
                entry.revisions = Some(list);
            }
        }
        Ok(())
    }

    /// A URL stays one. Of a clone there is an excerpt, as it may be the only one.
    fn add_repository(&mut self, needs: Option<&Needs>) -> Result<String> {
        let place = self.place.join(REPOSITORY);
        let subfolder = self.clone.as_ref().map(|it| it.subfolder().to_owned()).unwrap_or_default();
        let is_whole = subfolder.as_os_str().is_empty();
        let mut url = self.saved_settings.repository.clone().filter(|source| is_url(source));
        if url.is_none() && is_whole {
            url = self.clone.as_ref().and_then(History::origin);
        }
        if self.sources.includes_source
            && let (Some(clone), Some(needs)) = (&self.clone, needs)
        {
            let excerpt = Excerpt {
                revisions: &self.revisions(),
                share_of: &|path| needs.share_of(path),
                marks_other_changes: observed(self.project)
                    .iter()
                    .any(|it| it.kind == DependencyKind::Untracked),
            };
            clone.write_excerpt(&excerpt, &self.root.join(&place))?;
            self.describe_excerpt(needs, &subfolder);
        } else if let Some(url) = url {
            return Ok(secrets::without_credentials(&url));
        } else {
            self.warn(&format!("its source is not included; clone it as {}", place.display()));
        }
        Ok(if is_whole { place } else { place.join(subfolder) }.display().to_string())
    }

    fn describe_excerpt(&mut self, needs: &Needs, subfolder: &Path) {
        let count = text::count(self.project.revisions.len(), self.project.revision_noun());
        let mut files = String::new();
        if !subfolder.as_os_str().is_empty() {
            let folder = subfolder.to_owned();
            files = format!(
                ", and of their files only {}",
                names(std::iter::once(&folder).chain(needs.outside()))
            );
        }
        self.tell(&format!("its repository holds {count} without their past{files}"));
        if !needs.private.is_empty() {
            self.tell(&format!(
                "its repository leaves out {}, which may hold secrets",
                names(&needs.private)
            ));
        }
        if !needs.risky.is_empty() {
            self.warn(&format!(
                "a rerun needs {}, which may hold secrets or show a withheld value; look before you publish",
                names(&needs.risky)
            ));
        }
    }

    fn add_suites(&mut self, settings: &mut CollectionSettings) -> Result<()> {
        let given = std::mem::take(&mut settings.suites);
        let mut missing = Vec::new();
        let is_own = |suite: &Suite| suite.origin.is_of_project();
        for suite in self.project.suites.iter().filter(|suite| !is_own(suite)) {
            let (given, stored) =
                (given.get(&suite.name).cloned(), SuiteSettings::of_stored(suite));
            let tests_dir_in = |generated_root: &Path| {
                GeneratedTestsDir::new(generated_root, &self.project.name, &suite.name)
            };
            match self
                .sources
                .generated_root
                .as_deref()
                .map(tests_dir_in)
                .filter(|it| it.folder.is_dir())
            {
                // A rerun reuses the tests only if its options are those in their provenance.
                Some(tests_dir) => tests_dir.copy_to(
                    &tests_dir_in(&self.root.join(GENERATED_ROOT)),
                    |provenance| {
                        for key in GeneratedTestsDir::OPTIONS {
                            if let Some(options) = provenance.get_mut(key) {
                                *options = suite.description().remove(key).unwrap_or(MASK.into());
                            }
                        }
                    },
                )?,
                None if stored.is_none() && given.is_some() => {}
                None => missing.push(suite.name.clone()),
            }
            let mut resolved = match (given, stored) {
                (
                    Some(given),
                    Some(SuiteSettings { generator, seed, budget_seconds, options, .. }),
                ) => SuiteSettings { generator, seed, budget_seconds, options, ..given },
                (Some(settings), None) | (None, Some(settings)) => settings,
                (None, None) => continue,
            };
            for (key, value) in &mut resolved.provenance {
                *value = suite.description().get(key).map_or(MASK, String::as_str).into();
            }
            // A branch or a tag that named the commit is not in the package.
            if resolved.written_at.is_some()
                && let Some(id) = &suite.generation.written_at
            {
                resolved.written_at = Some(id.clone());
            }
            settings.suites.insert(suite.name.clone(), resolved);
        }
        for name in missing {
            self.warn(&format!(
                "the tests of {name} were not found, so a rerun has others or none"
            ));
        }
        Ok(())
    }
}

pub fn names<'p>(paths: impl IntoIterator<Item = &'p PathBuf>) -> String {
    let all: Vec<String> = paths.into_iter().map(|path| path.display().to_string()).collect();
    text::enumerate_some(all.into_iter(), MAX_NAMES)
}
