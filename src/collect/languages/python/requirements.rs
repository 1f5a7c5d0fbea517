//! What must be installed for a project's tests, from wherever the project says so.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use fancy_regex::{Captures, Regex};
use toml::Value;

use super::settings::PythonSettings;
use crate::text_file::read_text;

/// The usual names of the extras, groups and files that hold what tests need.
const FOR_TESTS: &[&str] = &["test", "tests", "testing"];
/// These often bring much that no test needs, and so come last.
const FOR_DEVELOPERS: &[&str] = &["dev", "develop", "development"];
/// Files and groups include each other, perhaps in a circle.
const MAX_DEPTH: usize = 10;

/// Requirements are lines for pip, and the names of the project's extras that are still to be
/// looked up.
#[derive(Default)]
struct Requirements {
    lines: BTreeSet<String>,
    extras: BTreeSet<String>,
}

/// The manifests are the files in a project's folder that say what it requires.
pub struct Manifests<'a> {
    folder: &'a Path,
    pyproject: Option<Value>,
}

impl<'a> Manifests<'a> {
    pub fn read(folder: &'a Path) -> Self {
        Self { folder, pyproject: toml::from_str(&text_of(&folder.join("pyproject.toml"))).ok() }
    }

    /// The value beneath these keys in `pyproject.toml`.
    fn at(&self, keys: &[&str]) -> Option<&Value> {
        keys.iter().try_fold(self.pyproject.as_ref()?, |value, key| value.get(key))
    }

    /// Whether the project says how it is built. Many an application has a `pyproject.toml` only
    /// for the settings of its tools.
    pub fn is_package(&self) -> bool {
        let declines = [&["tool", "poetry", "package-mode"], &["tool", "uv", "package"]];
        (self.folder.join("setup.py").is_file() || self.at(&["build-system"]).is_some())
            && !declines.iter().any(|keys| self.at(*keys) == Some(&Value::Boolean(false)))
    }

    /// Whether installing it is worth a try. For a mere `[project]` table pip uses setuptools,
    /// which refuses the layout of most applications.
    pub fn may_be_package(&self) -> bool {
        self.is_package() || self.at(&["project"]).is_some()
    }

    /// What to install, as lines of a requirements file: the project's dependencies, pytest, and
    /// what its tests need. That is taken from the first of these that names anything: the
    /// settings, the lists for tests, tox, the lists for developers. `metadata` is that of the
    /// installed project, or empty.
    pub fn requirements(&self, settings: &PythonSettings, metadata: &str) -> BTreeSet<String> {
        let mut given = Requirements {
            extras: settings.extras.iter().map(|it| plain(it)).collect(),
            ..Requirements::default()
        };
        for line in &settings.requirements {
            self.add_line(line, self.folder, &mut given, 0);
        }
        let tiers = [
            given,
            self.named(FOR_TESTS, metadata),
            self.of_tox(),
            self.named(FOR_DEVELOPERS, metadata),
        ];
        let mut wanted = tiers
            .into_iter()
            .find(|it| !it.lines.is_empty() || !it.extras.is_empty())
            .unwrap_or_default();

        if metadata.is_empty() {
            self.add_unpackaged(&mut wanted);
        }
        add_declared(metadata, &mut wanted);
        wanted.lines.insert("pytest".into());
        wanted.lines
    }

    /// What the extras, dependency groups and requirements files of these names hold.
    fn named(&self, names: &[&str], metadata: &str) -> Requirements {
        let mut wanted = Requirements::default();
        for name in names {
            let is_extra = fields(metadata, "Provides-Extra").any(|extra| extra == *name)
                || self.at(&["project", "optional-dependencies", name]).is_some();
            if is_extra {
                wanted.extras.insert(name.to_string());
            }
            self.add_group(name, &mut wanted, 0);
            self.add_poetry(&["tool", "poetry", "group", name, "dependencies"], &mut wanted);
            self.add_poetry(&["tool", "poetry", &format!("{name}-dependencies")], &mut wanted);
            for pattern in [
                "requirements-*",
                "requirements_*",
                "requirements/*",
                "*-requirements",
                "*_requirements",
                "*/requirements",
            ] {
                self.add_file(
                    &self.folder.join(pattern.replace('*', name) + ".txt"),
                    &mut wanted,
                    0,
                );
            }
        }
        wanted
    }

    /// What the section `[testenv]` of `tox.ini` asks for.
    fn of_tox(&self) -> Requirements {
        let (text, mut wanted) = (text_of(&self.folder.join("tox.ini")), Requirements::default());
        let section = text.lines().skip_while(|line| line.trim() != "[testenv]").skip(1);
        let mut key = "";
        for mut line in section.take_while(|line| !line.starts_with('[')) {
            if !line.starts_with([' ', '\t', '#'])
                && let Some((name, value)) = line.split_once('=')
            {
                (key, line) = (name.trim(), value);
            }
            let line = line.trim().replace("{toxinidir}/", "");
            // What is for some of its environments only begins with their names and a colon.
            if line.is_empty() || line.contains('{') || line.contains(": ") {
                continue;
            }
            match key {
                "deps" => self.add_line(&line, self.folder, &mut wanted, 0),
                "extras" => wanted.extras.extend(line.split(',').map(plain)),
                _ => {}
            }
        }
        wanted
    }

    /// Adds the dependencies of a project that is not installed, and so has no metadata.
    fn add_unpackaged(&self, wanted: &mut Requirements) {
        self.add_file(&self.folder.join("requirements.txt"), wanted, 0);
        self.add_poetry(&["tool", "poetry", "dependencies"], wanted);
        let extras =
            wanted.extras.iter().map(|extra| self.at(&["project", "optional-dependencies", extra]));
        let lists = extras
            .chain([self.at(&["project", "dependencies"])])
            .flatten()
            .flat_map(Value::as_array);
        wanted.lines.extend(lists.flatten().flat_map(Value::as_str).map(String::from));
    }

    fn add_group(&self, name: &str, wanted: &mut Requirements, depth: usize) {
        if depth >= MAX_DEPTH {
            return;
        }
        let entries = self.at(&["dependency-groups", name]).and_then(Value::as_array);
        for entry in entries.into_iter().flatten() {
            wanted.lines.extend(entry.as_str().map(String::from));
            if let Some(other) = entry.get("include-group").and_then(Value::as_str) {
                self.add_group(other, wanted, depth + 1);
            }
        }
    }

    /// Adds Poetry's dependencies by their names only, because pip does not read its ranges.
    fn add_poetry(&self, keys: &[&str], wanted: &mut Requirements) {
        let names = self.at(keys).and_then(Value::as_table).into_iter().flat_map(|it| it.keys());
        wanted.lines.extend(names.filter(|name| *name != "python").cloned());
    }

    fn add_file(&self, path: &Path, wanted: &mut Requirements, depth: usize) {
        if depth >= MAX_DEPTH {
            return;
        }
        let text = text_of(path).replace("\r\n", "\n").replace("\\\n", " ");
        for line in text.lines() {
            self.add_line(line, path.parent().unwrap_or(self.folder), wanted, depth);
        }
    }

    /// Adds one line of a requirements file that lies in `folder`.
    fn add_line(&self, line: &str, folder: &Path, wanted: &mut Requirements, depth: usize) {
        // Hashes go with the comments, because one hash would make pip demand one for every line.
        let line = [" #", "\t#", "--hash"]
            .iter()
            .fold(line, |line, end| line.split(end).next().unwrap_or(line))
            .trim();
        let option = |names: [&str; 2]| {
            names
                .iter()
                .find_map(|name| Some(line.strip_prefix(name)?.trim_start_matches([' ', '='])))
        };
        let target = option(["--editable", "-e"]).unwrap_or(line);
        if let Some(file) = option(["--requirement", "-r"]) {
            self.add_file(&folder.join(file), wanted, depth + 1);
        } else if target == "." || target.starts_with(".[") {
            wanted.extras.extend(extras_of(target));
        } else if !line.is_empty()
            && !line.starts_with('#')
            && option(["--constraint", "-c"]).is_none()
        {
            wanted.lines.insert(target.into());
        }
    }
}

/// Adds what the installed project's metadata requires, with the wanted extras. An extra may
/// require the project itself with other extras, so this is repeated.
fn add_declared(metadata: &str, wanted: &mut Requirements) {
    static EXTRA: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"extra\s*==\s*['"]([^'"]*)['"]"#).expect("it is valid"));
    let own = fields(metadata, "Name").next().map(plain);
    let is_own = |line: &String| {
        line.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).next().map(plain) == own
    };
    for _ in 0..MAX_DEPTH {
        for line in fields(metadata, "Requires-Dist") {
            let mut is_wanted = !line.contains("extra ==");
            // Pip would take every condition on an extra for false, so each is replaced by one
            // that is always true or always false.
            let line = EXTRA.replace_all(line, |found: &Captures<'_, str>| {
                let holds = wanted.extras.contains(&plain(&found[1]));
                is_wanted |= holds;
                if holds { "os_name != ''" } else { "os_name == ''" }
            });
            if is_wanted {
                wanted.lines.insert(line.into_owned());
            }
        }
        let named: Vec<String> = wanted.lines.extract_if(.., is_own).collect();
        wanted.extras.extend(named.iter().flat_map(|line| extras_of(line)));
    }
}

/// The names in the brackets of `project[one, two]`.
fn extras_of(line: &str) -> impl Iterator<Item = String> {
    line.split(['[', ']']).nth(1).into_iter().flat_map(|list| list.split(',')).map(plain)
}

/// The values of the header fields of that name.
fn fields<'m>(metadata: &'m str, name: &str) -> impl Iterator<Item = &'m str> {
    let header = metadata.lines().take_while(|line| !line.is_empty());
    header.filter_map(move |line| line.strip_prefix(name)?.strip_prefix(": "))
}

/// A name in the form in which two are compared.
fn plain(name: &str) -> String {
    name.trim().to_lowercase().replace(['_', '.'], "-")
}

/// The text of a manifest, which is empty if there is no such file. An old commit cannot be saved
/// anew, so a file that is not valid UTF-8, as with a comment in Latin-1, is read all the same.
fn text_of(path: &Path) -> String {
    match read_text(path) {
        Ok(file) => file.content,
        Err(_) => encoding_rs::UTF_8.decode(&fs::read(path).unwrap_or_default()).0.into_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(files: &[(&str, &str)], metadata: &str) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            fs::write(folder.path().join(name), text).unwrap();
        }
        Manifests::read(folder.path())
            .requirements(&PythonSettings::default(), metadata)
            .into_iter()
            .collect()
    }

    #[test]
    fn the_extra_for_tests_is_taken_with_those_that_it_names() {
        let metadata = "Name: My_Tool\nProvides-Extra: test\nRequires-Dist: six\n\
            Requires-Dist: my-tool[fast]; extra == \"test\"\nRequires-Dist: cffi; extra == 'fast'\n\
            Requires-Dist: sphinx; extra == \"docs\"\n\nRequires-Dist: only in its description";
        assert_eq!(
            found(&[("requirements-dev.txt", "black")], metadata),
            ["cffi; os_name != ''", "pytest", "six"]
        );
    }

    #[test]
    fn a_file_is_read_however_it_was_saved() {
        let utf_16 = "\u{feff}# é\r\nsix\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [utf_16, b"# \xe9\r\nsix\r\n".to_vec(), b"# a\rsix\r".to_vec()] {
            let folder = tempfile::tempdir().unwrap();
            fs::write(folder.path().join("requirements.txt"), bytes).unwrap();
            let lines = Manifests::read(folder.path()).requirements(&PythonSettings::default(), "");
            assert_eq!(Vec::from_iter(lines), ["pytest", "six"]);
        }
    }

    #[test]
    fn files_groups_and_tox_are_read_as_people_write_them() {
        let pinned = "\u{feff}# pinned\r\n-r requirements-test.txt\r\n-e .\r\nsix==1.16.0 \\\r\n  --hash=sha256:00\r\n-rmore.txt  # too\r\n";
        assert_eq!(
            found(&[("requirements-test.txt", pinned), ("more.txt", "mock")], ""),
            ["mock", "pytest", "six==1.16.0"]
        );
        let groups = "[project]\ndependencies = ['six']\n[dependency-groups]\nbase = ['mock']\ndev = [{include-group = 'base'}]";
        assert_eq!(found(&[("pyproject.toml", groups)], ""), ["mock", "pytest", "six"]);
        let tox = "[testenv]\ndeps =\n    mock>=1\n    py27: six\ncommands = pytest\n[testenv:docs]\ndeps = sphinx";
        assert_eq!(
            found(&[("tox.ini", tox), ("dev-requirements.txt", "black")], ""),
            ["mock>=1", "pytest"]
        );
    }
}
