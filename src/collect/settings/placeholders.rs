//! Settings whose private values are left out, and come from environment variables.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::collect::Config;
use crate::collect::system::progress::Progress;
use crate::secrets::{self, Doubt, Finding, KnownWords, Screen, Syntax};

/// `[placeholders.NAME]`: `${NAME}` in the other settings stands for the variable of that name.
#[derive(Debug, Default, Clone, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Placeholder {
    /// Where it stands, for the reader.
    pub setting: String,
    /// Takes the place of a variable that is not set. `~` is the home folder.
    pub default: Option<String>,
}

impl Placeholder {
    pub const HOME: &str = "~";
}

impl Config {
    /// Puts in the value of each placeholder that is declared. Any other `${…}` stays as it is,
    /// for a shell or Maven to read.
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
            "they leave out values; set these environment variables: {}",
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
        let mut screen = |setting: &str, work: &mut dyn FnMut(&mut Screen<'_>)| {
            work(&mut Screen { known, replace: &mut |finding| replace(setting, finding) });
        };
        let Self { c, python, maven, gradle, build, tests, .. } = self;
        let mut arguments = vec![
            ("maven.args", &mut maven.args, Syntax::Maven),
            ("tests.jvm_args", &mut tests.jvm_args, Syntax::Other),
        ];
        let mut commands = vec![("build.command", &mut build.command)];
        let mut paths = vec![
            ("build.classes", &mut build.classes),
            ("build.test_classes", &mut build.test_classes),
            ("build.class_path", &mut build.class_path),
        ];
        if let Some(c) = c {
            arguments.push(("c.flags", &mut c.flags, Syntax::Other));
            arguments.push(("c.link_flags", &mut c.link_flags, Syntax::Other));
            commands.push(("c.prepare", &mut c.prepare));
            paths.extend([("c.sources", &mut c.sources), ("c.exclude", &mut c.exclude)]);
        }
        if let Some(gradle) = gradle {
            arguments.push(("gradle.args", &mut gradle.args, Syntax::Gradle));
            arguments.push(("gradle.tasks", &mut gradle.tasks, Syntax::Gradle));
        }
        if let Some(python) = python {
            arguments.push(("python.pytest_args", &mut python.pytest_args, Syntax::Pytest));
            for line in &mut python.requirements {
                screen("python.requirements", &mut |screen| *line = screen.requirement(line));
            }
        }

        for (setting, list, syntax) in arguments {
            screen(setting, &mut |screen| screen.arguments(list, syntax));
        }
        for (setting, command) in commands {
            if let Some(line) = command {
                screen(setting, &mut |screen| *line = screen.command(line));
            }
        }
        for (setting, list) in paths {
            for path in list {
                screen(setting, &mut |screen| *path = screened_path(screen, path));
            }
        }
        for (setting, table) in [
            ("tests.system_properties", &mut tests.system_properties),
            ("tests.environment", &mut tests.environment),
        ] {
            for (key, value) in table {
                screen(setting, &mut |screen| *value = screen.value(key, value));
            }
        }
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

fn screened_path(screen: &mut Screen<'_>, path: &Path) -> PathBuf {
    screen.path(&path.to_string_lossy()).into()
}

fn fill(setting: &mut toml::Value, values: &BTreeMap<String, String>) {
    match setting {
        toml::Value::String(text) => {
            for (placeholder, value) in values {
                *text = text.replace(placeholder, value);
            }
        }
        toml::Value::Array(list) => list.iter_mut().for_each(|inner| fill(inner, values)),
        toml::Value::Table(table) => table.iter_mut().for_each(|(_, inner)| fill(inner, values)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(text: &str) -> Result<Config> {
        let mut config: Config = crate::settings_file::parse(text)?;
        config.fill_placeholders().map(|()| config)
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
        let config: Config = crate::settings_file::parse(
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
        let mut screened = config.clone();
        screened.withhold(&KnownWords::default(), |_, _| "X".into());
        let count = |config| crate::settings_file::write(config).unwrap().matches("spill").count();
        assert_eq!([count(&config), count(&screened)], [13, 0]);
    }
}
