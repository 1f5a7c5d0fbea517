//! Tells from a project's files which tool owns them, and which of its lists are for tests. What
//! those lists hold is left to the tools.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use fancy_regex::Regex;
use toml::Value;

use crate::text_file::read_text;

/// The usual names of the extras, groups and files that hold what tests need.
pub const FOR_TESTS: &[&str] = &["test", "tests", "testing"];
/// These often bring much that no test needs, and so come last.
pub const FOR_DEVELOPERS: &[&str] = &["dev", "develop", "development"];
const FILE_PATTERNS: [&str; 6] = [
    "requirements-*",
    "requirements_*",
    "requirements/*",
    "*-requirements",
    "*_requirements",
    "*/requirements",
];

/// A manager is a tool that has its own way to say which versions a project gets.
#[derive(Clone, Copy, PartialEq)]
pub enum Manager {
    Uv,
    Poetry,
    Pdm,
}

/// The manifests are the files in a package's folder that say what it is and what it requires.
pub struct Manifests {
    pub folder: PathBuf,
    pyproject: Option<Value>,
}

impl Manifests {
    pub fn read(folder: &Path) -> Self {
        let pyproject = toml::from_str(&text_of(&folder.join("pyproject.toml"))).ok();
        Self { folder: folder.into(), pyproject }
    }

    /// The value beneath these keys in `pyproject.toml`.
    fn at(&self, keys: &[&str]) -> Option<&Value> {
        keys.iter().try_fold(self.pyproject.as_ref()?, |value, key| value.get(key))
    }

    pub fn has(&self, keys: &[&str]) -> bool {
        self.at(keys).is_some()
    }

    pub fn has_file(&self, name: &str) -> bool {
        self.folder.join(name).is_file()
    }

    fn declines_to_be_package(&self) -> bool {
        let settings = [
            &["tool", "poetry", "package-mode"],
            &["tool", "uv", "package"],
            &["tool", "pdm", "distribution"],
        ];
        settings.iter().any(|keys| self.at(*keys) == Some(&Value::Boolean(false)))
    }

    /// Whether the project says how it is built. Many an application has a `pyproject.toml` only
    /// for the settings of its tools.
    pub fn is_package(&self) -> bool {
        (self.has_file("setup.py") || self.has(&["build-system"])) && !self.declines_to_be_package()
    }

    /// Whether installing it is worth a try. A mere `[project]` table is built with setuptools,
    /// which refuses the layout of most applications.
    pub fn may_be_package(&self) -> bool {
        self.is_package() || (self.has(&["project"]) && !self.declines_to_be_package())
    }

    /// `tree` is the root of the repository, as a member of a workspace has its lock above it.
    pub fn manager(&self, tree: &Path) -> Option<Manager> {
        let mut folders = self.folder.ancestors().take_while(|it| it.starts_with(tree));
        let is_in_workspace = folders.any(|it| Self::read(it).is_workspace());
        let has_poetry = ["dependencies", "dev-dependencies", "group"]
            .map(|it| self.has(&["tool", "poetry", it]));
        if is_in_workspace || (self.has_file("uv.lock") && self.has_file("pyproject.toml")) {
            Some(Manager::Uv)
        } else if self.has_file("poetry.lock") || has_poetry.contains(&true) {
            Some(Manager::Poetry)
        } else if self.has_file("pdm.lock") || self.has(&["tool", "pdm", "dev-dependencies"]) {
            Some(Manager::Pdm)
        } else {
            self.has(&["tool", "uv", "sources"]).then_some(Manager::Uv)
        }
    }

    pub fn is_workspace(&self) -> bool {
        self.has(&["tool", "uv", "workspace"])
    }

    pub fn has_tox(&self) -> bool {
        self.has_file("tox.toml")
            || self.has(&["tool", "tox"])
            || ["tox.ini", "setup.cfg"]
                .iter()
                .any(|it| text_of(&self.folder.join(it)).contains("[testenv"))
    }

    /// The names of the environments for tests that the project describes to Hatch, the best first.
    pub fn hatch_environments(&self) -> Vec<&'static str> {
        let own_file: Option<Value> =
            toml::from_str(&text_of(&self.folder.join("hatch.toml"))).ok();
        let tables =
            [own_file.as_ref().and_then(|it| it.get("envs")), self.at(&["tool", "hatch", "envs"])];
        let names = ["hatch-test", "test", "tests", "testing", "default"].into_iter();
        names.filter(|name| tables.iter().flatten().any(|it| it.get(name).is_some())).collect()
    }

    pub fn has_extra(&self, name: &str) -> bool {
        self.has(&["project", "optional-dependencies", name])
            || self.has(&["tool", "poetry", "extras", name])
    }

    pub fn has_group(&self, name: &str) -> bool {
        self.has(&["dependency-groups", name])
            || self.has(&["tool", "poetry", "group", name])
            || self.has(&["tool", "pdm", "dev-dependencies", name])
            || (name == "dev" && self.has(&["tool", "poetry", "dev-dependencies"]))
    }

    /// The requirements files that go by that name, such as `requirements-test.txt`.
    pub fn requirements_files(&self, name: &str) -> Vec<String> {
        let files = FILE_PATTERNS.iter().map(|pattern| pattern.replace('*', name) + ".txt");
        files.filter(|file| self.has_file(file)).collect()
    }

    /// The package's name, if it is written out.
    pub fn name(&self) -> Option<String> {
        let name = self.at(&["project", "name"]).or(self.at(&["tool", "poetry", "name"]));
        let name =
            name.and_then(Value::as_str).map(String::from).or_else(|| self.setup_value("name"))?;
        name.chars()
            .all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
            .then(|| plain(&name))
    }

    /// The versions of Python that the project asks for, as uv takes them, the most exact first.
    pub fn python_requests(&self) -> Vec<String> {
        let pinned = text_of(&self.folder.join(".python-version"));
        let pinned = pinned
            .lines()
            .map(str::trim)
            .find(|it| it.starts_with(|first: char| first.is_ascii_digit()));
        let of_poetry =
            self.at(&["tool", "poetry", "dependencies", "python"]).and_then(Value::as_str);
        let range =
            (self.at(&["project", "requires-python"]).and_then(Value::as_str).map(String::from))
                .or(of_poetry.map(|it| it.replace('^', ">=").replace("~=", "~").replace('~', "")))
                .or_else(|| self.setup_value("python_requires"));
        // Any release of the pinned series will do.
        let series = pinned.map(|it| it.split('.').take(2).collect::<Vec<_>>().join("."));
        series
            .into_iter()
            .chain(range.map(|it| it.replace(' ', "")).filter(|it| it != "*"))
            .collect()
    }

    /// An argument of `setup()` that is a plain string, or the same from `setup.cfg`.
    fn setup_value(&self, key: &str) -> Option<String> {
        static VALUE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?m)\b(\w+) *= *(?:["']([^"'\n]+)["']|([^"'\n]+)$)"#)
                .expect("it is valid")
        });
        for (file, group) in [("setup.cfg", 3), ("setup.py", 2)] {
            let text = text_of(&self.folder.join(file));
            let found = VALUE.captures_iter(text.as_str()).flatten().find(|it| &it[1] == key);
            if let Some(value) = found.and_then(|it| it.get(group)) {
                return Some(value.as_str().trim().into());
            }
        }
        None
    }
}

/// A package's name in the form in which two are compared.
pub fn plain(name: &str) -> String {
    name.trim().to_lowercase().replace(['_', '.'], "-")
}

/// The text of a manifest, which is empty if there is no such file. An old commit cannot be saved
/// anew, so a file that is not valid UTF-8, as with a comment in Latin-1, is read all the same.
pub fn text_of(path: &Path) -> String {
    match read_text(path) {
        Ok(file) => file.content,
        Err(_) => encoding_rs::UTF_8.decode(&fs::read(path).unwrap_or_default()).0.into_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_and_the_python_are_found_in_each_kind_of_manifest() {
        for (file, text, requests) in [
            ("pyproject.toml", "[project]\nname = 'My_Tool'\nrequires-python = '>=3.12'", ">=3.12"),
            (
                "pyproject.toml",
                "[tool.poetry]\nname = 'my.tool'\ndependencies.python = '^3.12'",
                ">=3.12",
            ),
            (
                "setup.cfg",
                "[metadata]\r\nname = my-tool\r\n[options]\r\npython_requires = >=3.12\r\n",
                ">=3.12",
            ),
            ("setup.py", "setup(name='my-tool', python_requires=\">=3.12,<4\")", ">=3.12,<4"),
        ] {
            let folder = tempfile::tempdir().unwrap();
            fs::write(folder.path().join(file), text).unwrap();
            fs::write(folder.path().join(".python-version"), "# pinned\n3.13.1\n").unwrap();
            let manifests = Manifests::read(folder.path());
            assert_eq!(manifests.name().as_deref(), Some("my-tool"), "{text}");
            assert_eq!(manifests.python_requests(), ["3.13", requests]);
        }
    }
}
