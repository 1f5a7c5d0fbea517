//! Settings whose private values are left out, and come from environment variables.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::screen::SettingsScreen;
use super::{BuildSettings, CollectionSettings, Placeholder, TestSettings};
use crate::collect::languages::LANGUAGES;
use crate::collect::system::progress::Progress;
use crate::secrets::{self, Doubt, Finding, KnownWords, Syntax};

impl CollectionSettings {
    /// Puts in the value of each placeholder that is declared. Any other `${…}` stays as it is,
    /// for a shell or a build tool to read.
    pub fn fill_placeholders(&mut self) -> Result<()> {
        let placeholders = std::mem::take(&mut self.placeholders);
        if placeholders.is_empty() {
            return Ok(());
        }
        let (mut values, mut missing) = (BTreeMap::new(), Vec::new());
        for (name, Placeholder { setting, default }) in placeholders {
            let value = match (std::env::var(&name), default) {
                (Ok(value), _) => value,
                (_, Some(default)) if default == Placeholder::HOME => {
                    dirs::home_dir().unwrap_or_default().display().to_string()
                }
                (_, Some(default)) => {
                    Progress::new(0, 1).warn(&format!(
                        "the environment variable {name} is not set, so {setting} has {default:?} in \
                         its place; the results differ if the build or a test needs the real value"
                    ));
                    default
                }
                (_, None) => {
                    missing.push(format!("{name} (for {setting})"));
                    continue;
                }
            };
            values.insert(format!("${{{name}}}"), value);
        }
        ensure!(
            missing.is_empty(),
            "the settings have placeholders without values; set these environment variables: {}",
            missing.join(", ")
        );
        let mut settings = toml::Value::try_from(&*self)?;
        fill(&mut settings, &values);
        *self = settings.try_into()?;
        Ok(())
    }

    /// Rewrites each setting that reaches a build or a test. `replace` gets the name of the setting
    /// and a text in it that may be secret, and returns what is to stand there.
    pub fn withhold(
        &mut self,
        known: &KnownWords,
        mut replace: impl FnMut(&str, Finding<'_>) -> String,
    ) {
        let mut screen = SettingsScreen { known, replace: &mut replace };
        for language in LANGUAGES {
            language.screen_settings(self, &mut screen);
        }
        let BuildSettings {
            command,
            classes,
            test_classes,
            class_path,
            submodules: _,
            incremental: _,
            timeout_seconds: _,
        } = &mut self.build;
        let TestSettings {
            include: _,
            exclude: _,
            methods: _,
            ignore_files: _,
            ignore_properties: _,
            ignore_variables: _,
            jvm_args,
            system_properties,
            environment,
            timeout_seconds: _,
        } = &mut self.tests;
        screen.arguments("tests.jvm_args", jvm_args, Syntax::Other);
        screen.command("build.command", command);
        screen.paths("build.classes", classes);
        screen.paths("build.test_classes", test_classes);
        screen.paths("build.class_path", class_path);
        screen.table("tests.system_properties", system_properties);
        screen.table("tests.environment", environment);
    }

    /// The values that may be passwords or tokens.
    pub fn credentials(&self) -> Vec<String> {
        let mut credentials = Vec::new();
        self.clone().withhold(&KnownWords::default(), |_, finding| {
            if finding.doubt == Doubt::Credential {
                credentials.push(finding.text.to_owned());
            }
            String::new()
        });
        credentials
    }

    /// Keeps those values out of the logs and messages of this process.
    pub fn remember_credentials(&self) {
        for credential in self.credentials() {
            secrets::remember(&credential);
        }
    }
}

/// Replaces each key of `values` by its value, in every text within the setting.
fn fill(setting: &mut toml::Value, values: &BTreeMap<String, String>) {
    match setting {
        toml::Value::String(text) => {
            for (placeholder, value) in values {
                *text = text.replace(placeholder, value);
            }
        }
        toml::Value::Array(list) => {
            for inner in list {
                fill(inner, values);
            }
        }
        toml::Value::Table(table) => {
            for (_, inner) in table.iter_mut() {
                fill(inner, values);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(text: &str) -> Result<CollectionSettings> {
        let mut settings: CollectionSettings = crate::settings_file::parse(text)?;
        settings.fill_placeholders().map(|()| settings)
    }

    #[test]
    fn only_a_declared_placeholder_is_filled() {
        let arguments = "maven.args = ['${CARGO_PKG_NAME}', '${PATH} $PATH']\n";
        assert_eq!(filled(arguments).unwrap().maven.args, ["${CARGO_PKG_NAME}", "${PATH} $PATH"]);
        let declared = format!("{arguments}[placeholders.CARGO_PKG_NAME]");
        assert_eq!(filled(&declared).unwrap().maven.args, ["rtscope", "${PATH} $PATH"]);
    }

    #[test]
    fn a_variable_that_is_not_set_needs_a_default() {
        let text =
            "maven.args = ['-Da=${NOT_SET}']\n[placeholders.NOT_SET]\nsetting = 'maven.args'";
        assert!(filled(text).unwrap_err().to_string().ends_with("NOT_SET (for maven.args)"));
        assert_eq!(filled(&format!("{text}\ndefault = '0'")).unwrap().maven.args, ["-Da=0"]);
    }

    #[test]
    fn every_setting_that_reaches_a_build_or_a_test_is_screened() {
        let settings: CollectionSettings = crate::settings_file::parse(
            "maven.args = ['-Da=spill01']
            gradle = { args = ['-Pa=spill02'], tasks = ['-Pa=spill03'] }
            python = { pytest_args = ['--a', 'spill04'], requirements = ['-i https://spill05@a/'] }
            build = { command = 'A=spill06 ant', class_path = ['/home/spill07/a.jar'] }
            c = { tests = 't', flags = ['-DA=spill08'], link_flags = ['spill09'], prepare = 'a spill10' }
            [tests]
            jvm_args = ['-Da=spill11']
            system_properties.a = 'spill12'
            environment.A = 'spill13'",
        )
        .unwrap();
        let mut screened = settings.clone();
        screened.withhold(&KnownWords::default(), |_, _| "X".into());
        let count =
            |settings| crate::settings_file::write(settings).unwrap().matches("spill").count();
        assert_eq!([count(&settings), count(&screened)], [13, 0]);
    }
}
