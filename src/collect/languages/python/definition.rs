//! Python's line in the table of languages.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::json;

use super::built::PYTHON;
use super::front_end::PythonFrontEnd;
use super::install::Interpreter;
use super::settings::PythonSettings;
use super::{external_suite, layout};
use crate::collect::languages::definition::{
    FingerprintEntry, FrontEndContext, FrontEndWork, LanguageDefinition, Platform, has_any_file,
};
use crate::collect::settings::CollectionSettings;
use crate::collect::settings::screen::SettingsScreen;
use crate::collect::system::workspace::Workspace;
use crate::history::History;
use crate::secrets::Syntax;
use crate::study::Language;

/// Python, installed with uv and tested with pytest.
pub struct Python;

impl LanguageDefinition for Python {
    fn language(&self) -> Language {
        Language::PYTHON
    }

    fn settings_table(&self) -> &'static str {
        "python"
    }

    fn has_settings_table(&self, settings: &CollectionSettings) -> bool {
        settings.python.is_some()
    }

    fn is_detected_in(&self, history: &History, commits: &[String]) -> Result<bool> {
        let newest = &commits[commits.len() - 1];
        Ok(has_any_file(history, commits, &layout::MANIFESTS)?
            || history.has_path(newest, layout::is_test)?)
    }

    fn check_settings(&self, settings: &CollectionSettings) -> Result<()> {
        ensure!(
            settings.python.is_none() || settings.build.command.is_none(),
            "build.command is for Java builds other than Maven and Gradle"
        );
        Ok(())
    }

    fn fingerprint(&self, settings: &CollectionSettings) -> Vec<FingerprintEntry> {
        let Some(python) = &settings.python else { return Vec::new() };
        // The interpreter is compared as the platform.
        let PythonSettings { command: _, requirements, extras, pytest_args } = python;
        vec![
            ("python.requirements", json!(requirements)),
            ("python.extras", json!(extras)),
            ("python.pytest_args", json!(pytest_args)),
        ]
    }

    fn screen_settings(&self, settings: &mut CollectionSettings, screen: &mut SettingsScreen<'_>) {
        let Some(python) = &mut settings.python else { return };
        for line in &mut python.requirements {
            screen.screen("python.requirements", |screen| *line = screen.requirement(line));
        }
        screen.arguments("python.pytest_args", &mut python.pytest_args, Syntax::Pytest);
    }

    fn commands<'s>(&self, settings: &'s mut CollectionSettings) -> Vec<&'s mut PathBuf> {
        settings.python.iter_mut().filter_map(|python| python.command.as_mut()).collect()
    }

    fn has_own_test_command(&self, _settings: &CollectionSettings) -> bool {
        true
    }

    fn takes_external_suites(&self) -> bool {
        true
    }

    fn platform(&self, settings: &CollectionSettings, workspace: &Workspace) -> Result<Platform> {
        let interpreter =
            Interpreter::find(&settings.python.clone().unwrap_or_default(), workspace)?;
        Ok(Platform { name: PYTHON, description: interpreter.description })
    }

    fn with_front_end(&self, context: FrontEndContext<'_>, work: FrontEndWork<'_>) -> Result<()> {
        context.check_suites(external_suite::check)?;
        let settings = context.request.settings.python.clone().unwrap_or_default();
        work(&mut PythonFrontEnd::new(context, &settings)?)
    }

    fn why_no_tests(&self) -> &'static str {
        "pytest collects none, or tests.include and tests.exclude leave none"
    }
}
