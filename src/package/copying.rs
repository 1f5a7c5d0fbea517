//! Copies into a package the jars, tests, inputs and versions that lie outside a repository.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};

use super::files::{Contents, start_of};
use super::inputs::{self, Clues};
use super::private::{has_private_name, shows_credential};
use super::project::{Packer, REPOSITORY, SETTINGS, names};
use crate::batch::Entry;
use crate::collect::{CollectionSettings, expand_wildcards, normalised};
use crate::text;

/// The folder of the copies, within the project's.
pub const FILES: &str = "files";

impl Packer<'_> {
    /// The folder around the versions may hold others, and other things, which stay out.
    pub(super) fn add_versions(&mut self, entry: &mut Entry) -> Result<()> {
        let base = PathBuf::from(self.saved_settings.repository.as_deref().unwrap_or("base"));
        let around = self.saved_settings.versions.clone().unwrap_or("versions".into());
        let names = self.revisions().split_off(1);
        let (base_copy, versions_copy) = (self.next_name(&base), self.next_name(&around));
        if self.sources.includes_source && self.saved_settings.versions.is_some() {
            let inner = fs::read_dir(&around).into_iter().flatten().flatten();
            let versions: Vec<PathBuf> = inner.flat_map(|it| it.path().canonicalize()).collect();
            self.copy(Contents::of(&base, &versions), &base_copy)?;
            for name in names {
                self.copy(Contents::of(&around.join(&name), &[]), &versions_copy.join(name))?;
            }
        } else {
            self.warn_of_absence(&base_copy);
            self.warn_of_absence(&versions_copy);
        }
        entry.repository = Some(self.place.join(base_copy).display().to_string());
        entry.versions = Some(self.place.join(versions_copy));
        Ok(())
    }

    /// Copies the files that the settings name, and points the settings to the copies.
    pub(super) fn add_files(&mut self, settings: &mut CollectionSettings) -> Result<()> {
        settings.description.clone_from(&self.project.description);
        settings.teaching = self.project.is_for_teaching.then_some(true);
        settings.java = Default::default();
        settings.move_commands(|command| command.file_name().unwrap_or_default().into());
        let generators = &mut settings.generators;
        (generators.java_home, generators.java_version, generators.randoop) = (None, None, None);
        generators.evosuite = generators.evosuite.as_ref().map(|jar| self.take(jar)).transpose()?;
        let mut outcome = Ok(());
        settings.move_inputs(|path| {
            self.take(path).unwrap_or_else(|error| {
                outcome = Err(error);
                PathBuf::new()
            })
        });
        if let Some(c) = &mut settings.c {
            let list = c.tests.clone();
            c.tests = self.take_beside_settings(&list, None)?;
            if let Some(inputs) = &c.inputs {
                c.inputs = Some(self.take_beside_settings(inputs, Some(&list))?);
            }
        }
        outcome
    }

    /// A C project's list and inputs are looked for in each revision, and then beside the settings.
    /// `list` is given for the inputs, as it says which of them are used.
    fn take_beside_settings(&mut self, path: &Path, list: Option<&Path>) -> Result<PathBuf> {
        let may_be_in_project = path.file_name().is_some()
            && path
                .components()
                .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        let beside = self.beside_settings(path).filter(|beside| beside.exists());
        if may_be_in_project && (beside.is_none() || self.is_in_every_revision(path)?) {
            return Ok(path.into());
        }
        // Where only some revisions have it, it must keep its path.
        let reserved = [SETTINGS, FILES, REPOSITORY, "commits.txt", "versions.txt"];
        let plain = normalised(path);
        let name = if may_be_in_project && !reserved.iter().any(|name| plain.starts_with(name)) {
            plain
        } else {
            // Tests may reach their folder as `../NAME`, so it keeps its real name.
            let real = beside.as_ref().and_then(|beside| beside.canonicalize().ok());
            self.next_name(real.as_deref().unwrap_or(path))
        };
        let (Some(beside), true) = (beside, self.sources.includes_source) else {
            self.warn_of_absence(&name);
            return Ok(name);
        };
        let mut contents = Contents::of(&beside, &[]);
        if let (Ok(contents), Some(list)) = (&mut contents, list) {
            let settings_folder =
                self.beside_settings(Path::new(".")).and_then(|it| it.canonicalize().ok());
            contents.is_workplace |=
                settings_folder.is_some_and(|it| it.starts_with(&contents.root));
            let others = inputs::keep_used(contents, self.project, &self.clues(list)?);
            if others > 0 {
                let others = text::count(others, "file");
                self.tell(&format!("its inputs leave out {others} that no test is known to use"));
            }
        }
        self.copy(contents, &name)?;
        Ok(name)
    }

    fn beside_settings(&self, path: &Path) -> Option<PathBuf> {
        if path.is_absolute() {
            return Some(path.into());
        }
        Some(self.saved_settings.settings_folder.as_ref()?.join(path))
    }

    fn is_in_every_revision(&self, path: &Path) -> Result<bool> {
        // Versions share the list of their base.
        if let (Some(base), Some(_)) =
            (&self.saved_settings.repository, &self.saved_settings.versions)
        {
            return Ok(Path::new(base).join(path).is_file());
        }
        let Some(clone) = &self.clone else { return Ok(false) };
        let path = normalised(path);
        for revision in &self.project.revisions {
            if !clone.has_file(&revision.id, &path.to_string_lossy())? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn clues(&self, list: &Path) -> Result<Clues> {
        let read =
            |path: &Path| String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned();
        let is_source = |path: &Path| path.extension().is_some_and(|it| it == "c" || it == "h");
        let own_text = self.beside_settings(list).map(|path| read(&path));
        let mut clues = Clues { list: own_text.unwrap_or_default(), sources: Vec::new() };
        if let Some(clone) = &self.clone {
            let own_list = normalised(&clone.subfolder().join(list));
            for file in clone.files_of(&self.revisions())? {
                let text = || anyhow::Ok(String::from_utf8_lossy(&clone.read(&file)?).into_owned());
                if file.path == own_list {
                    clues.list += &format!("\n{}", text()?);
                } else if is_source(&file.path) && file.path.starts_with(clone.subfolder()) {
                    clues.sources.push(text()?);
                }
            }
        } else if let (Some(base), Some(around)) =
            (&self.saved_settings.repository, &self.saved_settings.versions)
        {
            clues.list += &format!("\n{}", read(&Path::new(base).join(list)));
            let versions = self.revisions().into_iter().skip(1).map(|name| around.join(name));
            for folder in versions.chain([base.into()]) {
                let paths =
                    walkdir::WalkDir::new(folder).into_iter().flatten().map(|it| it.into_path());
                clues.sources.extend(paths.filter(|path| is_source(path)).map(|path| read(&path)));
            }
        }
        Ok(clues)
    }

    /// The same as [`Self::take`], for what `--no-source` leaves out.
    pub(super) fn take_source(&mut self, from: &Path) -> Result<PathBuf> {
        if self.sources.includes_source {
            return self.take(from);
        }
        let name = self.next_name(from);
        self.warn_of_absence(&name);
        Ok(name)
    }

    /// Copies a file, a folder or all that a `*` matches. Returns its path from the project's folder.
    fn take(&mut self, from: &Path) -> Result<PathBuf> {
        let name = self.next_name(from);
        let matches = expand_wildcards(from)?;
        if matches.is_empty() {
            self.warn_of_absence(&name);
        }
        for path in matches {
            let copy = name.with_file_name(path.file_name().unwrap_or("folder".as_ref()));
            self.copy(Contents::of(&path, &[]), &copy)?;
        }
        Ok(name)
    }

    fn next_name(&mut self, from: &Path) -> PathBuf {
        self.copied += 1;
        Path::new(FILES)
            .join(self.copied.to_string())
            .join(from.file_name().unwrap_or("folder".as_ref()))
    }

    /// What cannot be found is left to the user, but a copy that fails ends the export.
    fn copy(&mut self, contents: Result<Contents>, name: &Path) -> Result<()> {
        let Ok(contents) = contents else {
            self.warn_of_absence(name);
            return Ok(());
        };
        let place = self.place.join(name);
        contents
            .copy_to(&self.root.join(&place))
            .with_context(|| format!("cannot write {}", place.display()))?;
        if !contents.credentials.is_empty() {
            self.tell(&format!(
                "{} leaves out {}, which may hold secrets",
                place.display(),
                names(&contents.credentials)
            ));
        }
        for file in &contents.files {
            let is_risky = has_private_name(file)
                || shows_credential(&start_of(&contents.path_of(file))?, &self.credentials);
            if is_risky {
                let file = place.join(file).components().collect::<PathBuf>();
                self.warn(&format!(
                    "a rerun needs {}, which may hold secrets; look before you publish",
                    file.display()
                ));
            }
        }
        Ok(())
    }

    fn warn_of_absence(&mut self, name: &Path) {
        self.warn(&format!("{} is not included; put it there", self.place.join(name).display()));
    }
}
