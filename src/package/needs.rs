//! Which files of a repository a rerun needs.
//!
//! It needs the project's folder, without private files. Of the rest it needs what the study saw a
//! test use, what the build tool looks for in the folders above, and what a setting, a build file, an
//! `#include` or a link leads to. Each file that is found so is searched in turn.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use fancy_regex::Regex;

use super::private::{has_private_name, is_key_file, is_study_or_settings, shows_credential};
use crate::collect::{SavedSettings, normalised};
use crate::history::{History, Share, TrackedFile};
use crate::secrets::KnownWords;
use crate::settings_file;
use crate::study::{Dependency, DependencyKind, Project};

const MAVEN_ABOVE: &[&str] = &["pom.xml", ".mvn"];
const GRADLE_SETTINGS: &[&str] = &["settings.gradle", "settings.gradle.kts"];
const GRADLE_ABOVE: &[&str] =
    &["build.gradle", "build.gradle.kts", "gradle.properties", "gradle", "buildSrc"];
const PYTEST_ABOVE: &[&str] =
    &["pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg", "conftest.py"];

static BUILD_FILE: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?x)^(pom\.xml|build.*\.xml|maven\.config|jvm\.config|(GNU)?[Mm]akefile.*|configure.*|CMakeLists\.txt
        |setup\.(py|cfg)|conftest\.py|pyproject\.toml|(tox|pytest)\.ini|.*requirements.*\.txt
        |.*\.(gradle|kts|mk|cmake|sh))$",
    )
});

/// The paths, from the root of the repository, that a package holds.
#[derive(Default)]
pub struct Needs {
    /// The project's own folder.
    folder: PathBuf,
    /// Files, and folders with all that is in them.
    whole: BTreeSet<PathBuf>,
    /// A test asked only whether these exist.
    named: BTreeSet<PathBuf>,
    /// A test listed these folders.
    listed: BTreeSet<PathBuf>,
    /// Where `#include` may find a header.
    include_folders: BTreeSet<PathBuf>,
    /// Files that are left out, although they lie in a folder that is needed.
    pub private: BTreeSet<PathBuf>,
    /// Files that are needed, although they seem to hold a secret.
    pub risky: BTreeSet<PathBuf>,
}

/// All that the tests of the project were seen to use, outside its program.
pub fn observed(project: &Project) -> BTreeSet<&Dependency> {
    let mut all = BTreeSet::new();
    for suite in &project.suites {
        for position in suite.states.positions() {
            all.extend(suite.states.events_at(position).map(|(dependency, _)| dependency));
        }
    }
    all
}

impl Needs {
    /// The words of the files' names and of the build files are added to `published`.
    pub fn find(
        project: &Project,
        saved_settings: &SavedSettings,
        history: &History,
        published: &mut KnownWords,
    ) -> Result<Self> {
        let revisions: Vec<String> = project.revisions.iter().map(|it| it.id.clone()).collect();
        let files = history.files_of(&revisions)?;
        let paths: BTreeSet<&Path> = files.iter().map(|file| file.path.as_path()).collect();
        let folder = history.subfolder().to_owned();
        let mut needs = Self { folder: folder.clone(), ..Self::default() };
        needs.whole.insert(folder.clone());
        needs.whole.extend(saved_settings.package_also.iter().map(|path| normalised(path)));
        needs.include_folders.extend(folder.ancestors().map(PathBuf::from));
        let mut read_names = needs.add_observed(project, &paths);
        needs.add_files_above(project, &paths);
        let settings = settings_file::write(&saved_settings.settings)?;
        needs.add_relative_paths(&settings, &folder, &paths);
        for word in settings.split(|it: char| it.is_whitespace() || "/\"'=;".contains(it)) {
            read_names.insert(word.into());
        }

        let credentials = saved_settings.settings.credentials();
        let mut unsearched: Vec<&TrackedFile> = files.iter().collect();
        loop {
            let found: Vec<_> =
                unsearched.extract_if(.., |file| needs.is_whole(&file.path)).collect();
            if found.is_empty() {
                return Ok(needs);
            }
            for file in found {
                let content = history.read(file)?;
                let name = file.path.file_name().unwrap_or_default().to_string_lossy();
                let is_private = has_private_name(&file.path)
                    || is_key_file(&content)
                    || is_study_or_settings(&content);
                let is_wanted =
                    read_names.contains(&*name) || saved_settings.package_also.contains(&file.path);
                if is_private && !is_wanted {
                    needs.private.insert(file.path.clone());
                    continue;
                }
                if is_private || shows_credential(&content, &credentials) {
                    needs.risky.insert(file.path.clone());
                }
                published.add(&file.path.to_string_lossy());
                let text = String::from_utf8_lossy(&content);
                let around = file.path.parent().unwrap_or(&folder);
                if file.is_link {
                    needs.add_path(&around.join(&*text), &paths);
                } else if BUILD_FILE.is_match(&*name).unwrap_or(false) {
                    published.add(&text);
                    needs.add_relative_paths(&text, around, &paths);
                    needs.add_gradle_projects(&text, &paths);
                } else if name.ends_with(".c") || name.ends_with(".h") {
                    needs.add_headers(&text, around, &paths);
                }
            }
        }
    }

    pub fn share_of(&self, path: &Path) -> Share {
        let is_private = self.private.contains(path);
        let leads_to_one = |paths: &BTreeSet<PathBuf>| {
            let mut following = paths.range(path.to_owned()..).filter(|other| *other != path);
            following.next().is_some_and(|other| other.starts_with(path))
        };
        let is_on_the_way = [&self.whole, &self.named, &self.listed].into_iter().any(leads_to_one);
        if !is_private && (self.is_whole(path) || is_on_the_way || self.listed.contains(path)) {
            Share::Content
        } else if self.named.contains(path)
            || path.parent().is_some_and(|it| self.listed.contains(it))
        {
            Share::Name
        } else {
            Share::Nothing
        }
    }

    /// What is needed outside the project's folder.
    pub fn outside(&self) -> impl Iterator<Item = &PathBuf> {
        self.whole.iter().filter(|path| !path.starts_with(&self.folder))
    }

    fn is_whole(&self, path: &Path) -> bool {
        path.ancestors().any(|ancestor| self.whole.contains(ancestor))
    }

    /// Returns the names, without folders, of the files that tests read.
    fn add_observed(&mut self, project: &Project, paths: &BTreeSet<&Path>) -> BTreeSet<String> {
        let mut read_names = BTreeSet::new();
        for dependency in observed(project) {
            let path = Path::new(&*dependency.name);
            if matches!(dependency.kind, DependencyKind::File | DependencyKind::Resource) {
                read_names.extend(path.file_name().map(|name| name.to_string_lossy().into_owned()));
            }
            match dependency.kind {
                DependencyKind::File if paths.contains(path) => self.whole.insert(path.into()),
                DependencyKind::File | DependencyKind::Presence => self.named.insert(path.into()),
                DependencyKind::Listing => self.listed.insert(path.into()),
                _ => false,
            };
        }
        for source in
            project.units.values().filter_map(|unit| unit.source_location.source.as_deref())
        {
            if paths.contains(Path::new(source)) {
                self.whole.insert(source.into());
            }
        }
        read_names
    }

    /// Git, Maven, Gradle and pytest each look in the folders above the one that they work in.
    fn add_files_above(&mut self, project: &Project, paths: &BTreeSet<&Path>) {
        let has =
            |names: &[&str]| names.iter().any(|name| paths.contains(&*self.folder.join(name)));
        let mut names = vec![".gitattributes"];
        if has(&["pom.xml"]) {
            names.extend(MAVEN_ABOVE);
        }
        if has(&["build.gradle", "build.gradle.kts"]) && !has(GRADLE_SETTINGS) {
            names.extend(GRADLE_SETTINGS.iter().chain(GRADLE_ABOVE));
        }
        if observed(project)
            .iter()
            .any(|it| it.kind == DependencyKind::Setting && &*it.name == "Python")
        {
            names.extend(PYTEST_ABOVE);
        }
        for above in self.folder.clone().ancestors().skip(1) {
            for name in &names {
                self.add_path(&above.join(name), paths);
            }
        }
    }

    /// A path with `../` may count from the file that names it, or from the project's folder.
    fn add_relative_paths(&mut self, text: &str, around: &Path, paths: &BTreeSet<&Path>) {
        static PATH: LazyLock<Regex> = LazyLock::new(|| regex(r"(-I)?((?:\.\./)+[\w@.+*/-]*)"));
        let is_comment =
            |line: &str| ["#", "//", "<!--"].iter().any(|it| line.trim_start().starts_with(it));
        for line in text.lines().filter(|line| !is_comment(line)) {
            for found in PATH.captures_iter(line).flatten() {
                for path in [around.join(&found[2]), self.folder.join(&found[2])] {
                    if found.get(1).is_some() {
                        self.include_folders.insert(normalised(&path));
                    } else {
                        self.add_path(&path, paths);
                    }
                }
            }
        }
    }

    /// `project(':a:b')` lies in `a/b`, from the root of the build.
    fn add_gradle_projects(&mut self, text: &str, paths: &BTreeSet<&Path>) {
        static PROJECT: LazyLock<Regex> =
            LazyLock::new(|| regex(r#"[\w(]\s*\(?\s*project\((?:path\s*[:=]\s*)?["']:([\w.:-]+)"#));
        for line in text.lines() {
            for found in PROJECT.captures_iter(line).flatten() {
                for above in self.folder.clone().ancestors().skip(1) {
                    self.add_path(&above.join(found[1].replace(':', "/")), paths);
                }
            }
        }
    }

    fn add_headers(&mut self, text: &str, around: &Path, paths: &BTreeSet<&Path>) {
        for line in text.lines().filter(|line| line.trim_start().starts_with('#')) {
            let Some(name) = line.split(['"', '<', '>']).nth(1) else { continue };
            for folder in self.include_folders.iter().map(PathBuf::as_path).chain([around]) {
                let header = normalised(&folder.join(name));
                if paths.contains(&*header) {
                    self.whole.insert(header);
                }
            }
        }
    }

    /// Adds a file or a folder that is tracked, or the files that a `*` matches. A folder around
    /// the project is never added, as that would be all the rest.
    fn add_path(&mut self, path: &Path, paths: &BTreeSet<&Path>) {
        let path = normalised(path);
        if let Some((start, _)) = path.to_string_lossy().split_once('*') {
            let end = path.to_string_lossy().rsplit('*').next().unwrap_or_default().to_owned();
            for other in paths {
                let name = other.to_string_lossy();
                if other.iter().count() == path.iter().count()
                    && name.starts_with(start)
                    && name.ends_with(&end)
                {
                    self.whole.insert(other.into());
                }
            }
            return;
        }
        let is_tracked = paths.range(&*path..).next().is_some_and(|next| next.starts_with(&path));
        if is_tracked && !self.folder.starts_with(&path) {
            self.whole.insert(path);
        }
    }
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}
