//! How the build would run its tests: which classes, on what class path, with what options.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::Deserialize;

use super::module_path::ModuleRules;
use crate::collect::languages::java::observed::stamps::Stamps;
use crate::collect::settings::TestSettings;
use crate::collect::system::paths::normalised;

/// One execution of Surefire, or one test task of Gradle. `SurefireSpy.java` and `describe.gradle`
/// write these fields as JSON.
#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default)]
pub struct TestTask {
    /// The id of the execution, or the name of the task.
    pub id: String,
    /// The folder of the module that it belongs to.
    pub module: PathBuf,
    pub working_folder: PathBuf,
    /// The folders of compiled classes in which the build looks for tests.
    pub test_folders: Vec<PathBuf>,
    pub class_path: Vec<PathEntry>,
    /// Whether the build would use the JUnit Platform if it is on the class path.
    pub knows_platform: bool,
    /// The frameworks with which the build runs the tests: `platform`, `junit4`, `junit3`, `testng`,
    /// or the class of another provider. If there are none, the class path decides.
    pub providers: Vec<String>,
    /// Set if the providers are unknown, and must not be guessed from the class path.
    pub why_no_providers: Option<String>,
    /// The entries of the class path in which the build looks for tests too.
    pub scanned: Vec<PathBuf>,
    /// Whether it is an execution of Failsafe, whose tests are usually not those of Surefire.
    pub is_for_integration: bool,
    /// `None` if the tests never run on the module path.
    pub module_rules: Option<ModuleRules>,
    /// The only classes that may be tests, by the JVM's names for them. `None` leaves the choice to
    /// the patterns alone.
    pub classes: Option<BTreeSet<String>>,
    pub includes: Vec<String>,
    pub excludes: Vec<String>,
    pub assertions: bool,
    /// Surefire's `argLine`: options for the JVM, in one string.
    pub arg_line: String,
    /// The program that runs the tests, if the build chooses one.
    pub java: Option<PathBuf>,
    pub jvm_args: Vec<String>,
    pub system_properties: BTreeMap<String, String>,
    pub environment: BTreeMap<String, String>,
    /// Settings for the adapter of the test framework, such as the tags to include.
    pub runner_settings: BTreeMap<String, String>,
    /// Where this machine keeps downloaded libraries. Digests leave that path out.
    pub local_repository: Option<String>,
    /// The folder of the reports, if the build has run its tests itself.
    pub reports: Option<PathBuf>,
    /// What is to count for no test: what the build stamps on its output, and the patterns for the
    /// properties and variables that the user has named.
    #[serde(skip)]
    pub stamps: Stamps,
    pub ignored_properties: Vec<String>,
    pub ignored_variables: Vec<String>,
}

/// A jar or a folder on the class path of a test task.
#[derive(Debug, Clone, Deserialize)]
pub struct PathEntry {
    pub path: PathBuf,
    /// The library's name, which stays the same from version to version.
    pub library: Option<String>,
    /// For a jar of this build, the folders that it was made of.
    #[serde(default)]
    pub packed_from: Vec<PathBuf>,
}

impl PathEntry {
    /// An entry for which the build gives no library's name.
    pub fn unnamed(path: PathBuf) -> Self {
        Self { path, library: None, packed_from: Vec::new() }
    }
}

impl TestTask {
    /// Completes the task with the user's own settings, gathers all options for the JVM in
    /// `jvm_args`, and makes its paths absolute.
    pub fn apply(&mut self, tests: &TestSettings) {
        let values = self.system_properties.values_mut().chain(self.environment.values_mut());
        for text in values.chain([&mut self.arg_line]) {
            *text = in_first_fork(text);
        }
        self.working_folder = in_first_fork(&self.working_folder.to_string_lossy()).into();

        if self.assertions {
            self.jvm_args.insert(0, "-ea".into());
        }
        self.jvm_args.extend(split_arguments(&self.arg_line));
        // Coverage by another tool would cost time and change nothing that a test observes.
        self.jvm_args.retain(|arg| !(arg.starts_with("-javaagent:") && arg.contains("jacoco")));
        self.jvm_args.extend(tests.jvm_args.clone());
        if !tests.include.is_empty() {
            self.includes.clone_from(&tests.include);
        }
        self.excludes.extend(tests.exclude.clone());
        self.system_properties.extend(tests.system_properties.clone());
        self.environment.extend(tests.environment.clone());
        self.ignored_properties.clone_from(&tests.ignore_properties);
        self.ignored_variables.clone_from(&tests.ignore_variables);

        self.working_folder = normalised(&self.module.join(&self.working_folder));
        let entries = self.class_path.iter_mut().map(|entry| &mut entry.path);
        for path in entries.chain(&mut self.test_folders) {
            *path = normalised(&self.working_folder.join(&*path));
        }
    }

    /// Every word of the JVM's options that could name a file, such as an agent or a file of
    /// further options. The JVM reads such files before the recorder starts.
    pub fn files_read_at_start(&self) -> impl Iterator<Item = PathBuf> {
        let own =
            self.jvm_args.iter().filter(|arg| !arg.starts_with("-D") || arg.starts_with("-Djava."));
        own.flat_map(|arg| arg.split(['@', ':', '=', ',']))
            .map(|name| self.working_folder.join(name))
    }

    /// Every word of the JVM's options, properties and environment that could be an absolute path.
    pub fn named_paths(&self) -> impl Iterator<Item = PathBuf> {
        let values = self.system_properties.values().chain(self.environment.values());
        let words =
            self.jvm_args.iter().chain(values).flat_map(|it| it.split(['@', ':', '=', ',']));
        words.map(PathBuf::from).filter(|path| path.is_absolute())
    }
}

/// Fills in the placeholders that Surefire replaces only as it starts each JVM.
fn in_first_fork(text: &str) -> String {
    text.replace("${surefire.forkNumber}", "1").replace("${surefire.threadNumber}", "1")
}

/// Splits an `argLine` as Maven does: quotes group, and a backslash is an ordinary character.
fn split_arguments(line: &str) -> Vec<String> {
    let mut arguments = vec![String::new()];
    let mut quote = None;
    for c in line.chars() {
        match quote {
            Some(open) if c == open => quote = None,
            None if matches!(c, '"' | '\'') => quote = Some(c),
            None if c.is_whitespace() => arguments.push(String::new()),
            _ => arguments.last_mut().expect("it starts with one").push(c),
        }
    }
    arguments.retain(|argument| !argument.is_empty());
    arguments
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_arg_line_is_split_as_maven_does_and_loses_only_jacoco() {
        let arg_line =
            "-javaagent:/m2/jacoco.jar=x\n -Da=\"b c\" '-Dd=C:\\e' -javaagent:mock.jar".into();
        let mut test_task = TestTask { arg_line, assertions: true, ..TestTask::default() };
        test_task.apply(&TestSettings::default());
        assert_eq!(test_task.jvm_args, ["-ea", "-Da=b c", "-Dd=C:\\e", "-javaagent:mock.jar"]);
    }
}
