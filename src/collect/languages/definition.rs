//! What rtscope must know of a language before it builds anything.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::front_end::FrontEnd;
use crate::collect::request::Request;
use crate::collect::settings::CollectionSettings;
use crate::collect::settings::screen::SettingsScreen;
use crate::collect::settings::suite_spec::SuiteSpec;
use crate::collect::system::build_log;
use crate::collect::system::progress::Progress;
use crate::collect::system::workspace::Workspace;
use crate::history::History;
use crate::study::{Digest, Language};

/// A definition is one line of the table of languages. It has no state.
pub trait LanguageDefinition {
    /// What a study stores of the language: its name, and how its units and tests are named.
    fn language(&self) -> Language;

    // How the language is recognised.

    /// The name of the table in the settings that chooses this language and rules out all others.
    fn settings_table(&self) -> &'static str;

    fn has_settings_table(&self, settings: &CollectionSettings) -> bool;

    /// Whether the settings ask for this language, so that the project's files do not matter.
    fn is_chosen_by(&self, settings: &CollectionSettings) -> bool {
        self.has_settings_table(settings)
    }

    /// Whether the files of these commits show a project in this language. There is at least one.
    fn is_detected_in(&self, history: &History, commits: &[String]) -> Result<bool>;

    // Its settings. These methods are called for every language, whichever the project is in.

    /// Refuses settings of this language that contradict each other.
    fn check_settings(&self, settings: &CollectionSettings) -> Result<()>;

    /// The settings that decide what is built and run. A project is continued only with the same.
    ///
    /// Take the settings apart with a pattern that has no `..`, so that a new key cannot be
    /// forgotten. Studies store the keys and the hashes of the values, so neither may change.
    fn fingerprint(&self, settings: &CollectionSettings) -> Vec<FingerprintEntry>;

    /// Hands over each setting that reaches a build or a test, because it may hold a secret.
    fn screen_settings(&self, settings: &mut CollectionSettings, screen: &mut SettingsScreen<'_>);

    /// The settings that name a program to run.
    fn commands<'s>(&self, settings: &'s mut CollectionSettings) -> Vec<&'s mut PathBuf>;

    /// The settings that name a library, which a replication package must hold a copy of.
    fn library_paths<'s>(&self, _settings: &'s mut CollectionSettings) -> Vec<&'s mut String> {
        Vec::new()
    }

    /// Makes its other paths outside the project relative to `folder`, where the settings file is.
    fn place_paths(&self, _settings: &mut CollectionSettings, _folder: &Path) {}

    /// The folder of the settings file, if the front end looks for files there as it builds.
    fn settings_folder(&self, _settings: &CollectionSettings) -> Option<PathBuf> {
        None
    }

    /// Looks on this machine for the tools that the settings name only by their versions.
    fn find_tools(&self, _settings: &mut CollectionSettings) -> Result<()> {
        Ok(())
    }

    // What it can do.

    /// Whether it runs generated suites and folders of tests, beside the project's own tests.
    fn takes_external_suites(&self) -> bool;

    /// Whether its runner for the suite `mwt-methods` has a test for each test method.
    fn splits_tests_into_methods(&self) -> bool {
        false
    }

    /// Whether its builds can draw mutants, and its runners can try them.
    fn has_mutants(&self) -> bool {
        false
    }

    /// Whether its front end can run the project's own test command, for an audit to compare with.
    fn has_own_test_command(&self, _settings: &CollectionSettings) -> bool {
        false
    }

    /// `None` if it cannot compare variants of a program, which `--versions` asks for.
    fn variant_support(&self) -> Option<VariantSupport> {
        None
    }

    /// The runtime or compiler that a collection would use now.
    fn platform(&self, settings: &CollectionSettings, workspace: &Workspace) -> Result<Platform>;

    /// Opens the front end, and calls `work` with it. The front end is lent and not returned, so
    /// that it can borrow from what this method sets up.
    fn with_front_end(&self, context: FrontEndContext<'_>, work: FrontEndWork<'_>) -> Result<()>;

    /// The name of the top-level unit that holds this one, in a language whose units nest.
    fn outermost_unit<'n>(&self, unit: &'n str) -> &'n str {
        unit
    }

    // What it tells the user.

    /// The likely reasons why a project that builds has no tests.
    fn why_no_tests(&self) -> &'static str;

    /// Advice for a failed build whose log shows that the machine, and not the commit, is at fault.
    fn hint_for_failed_build(&self, _log: &str) -> Option<&'static str> {
        None
    }

    /// The start of the log of a failed build, with the hint for it.
    fn describe_failed_build(&self, log: &str) -> String {
        let excerpt = build_log::excerpt(log);
        match self.hint_for_failed_build(log) {
            Some(hint) => format!("{excerpt}\n{hint}"),
            None => excerpt,
        }
    }
}

/// An entry of a fingerprint is the key of a setting, such as `tests.include`, and its value. A
/// value that is null or empty counts as not set.
pub type FingerprintEntry = (&'static str, serde_json::Value);

/// The work that is done with an open front end, which is the whole replay.
pub type FrontEndWork<'w> = Box<dyn FnOnce(&mut dyn FrontEnd) -> Result<()> + 'w>;

/// A platform is the runtime or compiler that a project is built and tested with.
pub struct Platform {
    /// The name of the dependency of kind `Setting` as which every test observes the platform.
    pub name: &'static str,
    /// The label of that dependency's state, which gives the exact version.
    pub description: String,
}

/// A language gives this if it can compare variants of a program with their base.
pub struct VariantSupport {
    /// Makes a digest of the tests that run on every variant, given the folder of the base.
    pub digest_of_pool: fn(&CollectionSettings, &Path) -> Result<Digest>,
    /// Tells the user what to put in the settings to choose the language.
    pub how_to_choose: &'static str,
}

/// The context is all that a front end is given to work with.
#[derive(Clone, Copy)]
pub struct FrontEndContext<'a> {
    pub request: &'a Request,
    /// The external suites of the request, each with the full id of the commit it was written for.
    pub suite_specs: &'a [SuiteSpec],
    pub workspace: &'a Workspace,
    pub progress: &'a Progress,
    /// The repository as messages show it.
    pub repository: &'a str,
    pub history: &'a History,
    /// The commits asked for, oldest first.
    pub window: &'a [String],
    /// The folder of which the revisions are variants, if they are.
    pub base: Option<&'a Path>,
    /// The root of the scratch checkout, in which each revision is built.
    pub tree: &'a Path,
    /// The project's folder, which is that root or lies beneath it.
    pub folder: &'a Path,
}

impl<'a> FrontEndContext<'a> {
    /// The external suite of that name. `None` for the project's own suite.
    pub fn suite_spec(&self, name: &str) -> Option<&'a SuiteSpec> {
        self.suite_specs.iter().find(|spec| spec.name == name)
    }

    /// Checks each external suite before anything is built. An error gets the name of the suite.
    pub fn check_suites(&self, check: impl Fn(&SuiteSpec) -> Result<()>) -> Result<()> {
        for spec in self.suite_specs {
            check(spec).with_context(|| format!("the suite {}", spec.name))?;
        }
        Ok(())
    }
}

/// Whether any of the commits has a file of one of these names in the project's folder.
pub fn has_any_file(history: &History, commits: &[String], names: &[&str]) -> Result<bool> {
    for commit in commits.iter().rev() {
        for name in names {
            if history.has_file(commit, name)? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
