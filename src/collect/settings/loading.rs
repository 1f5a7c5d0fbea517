//! Reads the settings, checks them, and resolves the paths in them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::CollectionSettings;
use super::values::placed;
use crate::collect::languages::LANGUAGES;
use crate::text;
use crate::text_file::read_text;

impl CollectionSettings {
    pub fn read(path: &Path) -> Result<Self> {
        let read = || Self::parse(&read_text(path)?.content);
        let mut settings =
            read().with_context(|| format!("cannot use the settings in {}", path.display()))?;
        settings.place_in(std::path::absolute(path)?.parent().unwrap_or(path));
        settings.remember_credentials();
        Ok(settings)
    }

    fn parse(text: &str) -> Result<Self> {
        let mut settings: Self = crate::settings_file::parse(text)?;
        settings.fill_placeholders()?;
        settings.check()?;
        Ok(settings)
    }

    /// Refuses settings that contradict each other.
    pub fn check(&self) -> Result<()> {
        let (with_table, others): (Vec<_>, Vec<_>) =
            LANGUAGES.iter().copied().partition(|language| language.has_settings_table(self));
        let tables: Vec<String> =
            with_table.iter().map(|language| format!("[{}]", language.settings_table())).collect();
        ensure!(tables.len() < 2, "a project takes only one of {}", text::enumerate(&tables));
        // The project's own language goes first, because its complaint is the most to the point.
        for language in with_table.into_iter().chain(others) {
            language.check_settings(self)?;
        }
        Ok(())
    }

    /// Makes the paths outside the project relative to `folder`, where the file is that names them.
    pub fn place_in(&mut self, folder: &Path) {
        for language in LANGUAGES {
            language.place_paths(self, folder);
        }
        self.move_commands(|command| {
            // A bare name is looked for on the search path.
            let is_bare_name = command.components().count() <= 1;
            if is_bare_name { command.into() } else { placed(command, folder) }
        });
        self.move_inputs(|path| placed(path, folder));
    }

    /// Gives another path to each program that the settings name.
    pub fn move_commands(&mut self, mut new_path: impl FnMut(&Path) -> PathBuf) {
        for language in LANGUAGES {
            for command in language.commands(self) {
                *command = new_path(command);
            }
        }
    }

    /// Gives another path to each folder of tests and each library that the settings name.
    pub fn move_inputs(&mut self, mut new_path: impl FnMut(&Path) -> PathBuf) {
        for suite in self.suites.values_mut() {
            suite.folder = suite.folder.as_deref().map(&mut new_path);
        }
        for language in LANGUAGES {
            for library in language.library_paths(self) {
                *library = new_path(Path::new(library)).display().to_string();
            }
        }
    }

    /// Looks on this machine for the tools that the settings name only by their versions.
    pub fn find_tools(&mut self) -> Result<()> {
        for language in LANGUAGES {
            language.find_tools(self)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::collect::settings::TestSettings;

    fn refusal(text: &str) -> String {
        format!("{:#}", CollectionSettings::parse(text).unwrap_err())
    }

    #[test]
    fn a_file_saved_on_windows_reads_the_same() {
        let settings =
            CollectionSettings::parse("\u{feff}[tests]\r\ntimeout_seconds = 7\r\n").unwrap();
        assert_eq!(settings.tests.timeout(Some(60_000), false), Duration::from_secs(7));
    }

    #[test]
    fn a_mistyped_key_is_shown_with_its_line_and_the_nearest_valid_key() {
        for (text, line, nearest) in [
            ("[tests]\nexclde = []\n", "line 2 (exclde = [])", "exclude"),
            ("\u{feff}[biuld]\r\n", "line 1 ([biuld])", "build"),
            ("# é\n\n[tests]\ntimeout = 3", "line 4", "timeout_seconds"),
            ("[suites.rgt]\nBudget-Seconds = 3", "line 2", "budget_seconds"),
        ] {
            let message = refusal(text);
            assert!(message.starts_with(line) && message.lines().count() == 1, "{message}");
            assert!(message.contains(&format!("the nearest: `{nearest}`")), "{message}");
        }
        assert!(refusal("description =\u{a0}'a'").contains("no-break space"));
        assert!(refusal("[tests]\n\ninclude = 'a").starts_with("line 3"));
    }

    #[test]
    fn a_faulty_line_is_quoted_without_its_values() {
        for (text, quote) in [
            ("[tests]\nenviroment = { A = 'swordfish' }", "(enviroment = …)"),
            ("[tests.environment]\nA = swordfish", "(A = …)"),
            ("[tests.environment]\nA = 47114711", "(A = …)"),
            ("[maven]\nargs = '-Da=swordfish'", "(args = …)"),
            ("[maven]\nargs = [\n'-Da=swordfish' '-B']", "(…)"),
        ] {
            let message = refusal(text);
            assert!(message.contains(quote), "{message}");
            assert!(!message.contains("swordfish") && !message.contains("4711"), "{message}");
        }
    }

    #[test]
    fn a_file_in_utf_16_reads_the_same() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let units = "\u{feff}description = 'é'\r\n".encode_utf16();
        std::fs::write(&file, units.flat_map(u16::to_le_bytes).collect::<Vec<u8>>()).unwrap();
        assert_eq!(CollectionSettings::read(file.path()).unwrap().description.unwrap(), "é");
    }

    #[test]
    fn settings_of_two_languages_are_refused() {
        for (text, cause) in [
            ("[python]\n[gradle]", "only one of [gradle] and [python]"),
            ("[python]\n[c]\ntests = 't'", "only one of [c] and [python]"),
            ("build.command = 'make'\n[python]", "build.command is for Java builds"),
            ("build.command = 'make'\n[gradle]", "build.command is for Java builds"),
            ("build.command = 'make'\nc.tests = 't'", "c.prepare"),
        ] {
            assert!(refusal(text).contains(cause), "{}", refusal(text));
        }
    }

    #[test]
    fn half_a_custom_build_is_refused() {
        assert!(refusal("[build]\ncommand = 'make'").contains("test_classes"));
        assert!(refusal("[build]\nclasses = ['out']").contains("build.command"));
    }

    #[test]
    fn the_default_limit_follows_the_last_run() {
        let limits = [None, Some(5), Some(10_000)]
            .map(|ms| TestSettings::default().timeout(ms, false).as_secs());
        assert_eq!(limits, [300, 60, 200]);
    }
}
