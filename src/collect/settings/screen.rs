//! Looks through the settings for values that may be secret, one setting at a time.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::secrets::{Finding, KnownWords, Screen, Syntax};

/// A screen rewrites the settings that it is handed, without what may be secret in them. There is
/// a method for each form of setting. Each takes the key of the setting first.
pub struct SettingsScreen<'a> {
    pub known: &'a KnownWords,
    /// Gets the key of a setting and a finding in it, and returns what is to stand there.
    pub replace: &'a mut dyn FnMut(&str, Finding<'_>) -> String,
}

impl SettingsScreen<'_> {
    /// For the arguments of a program.
    pub fn arguments(&mut self, key: &str, arguments: &mut [String], syntax: Syntax) {
        self.screen(key, |screen| screen.arguments(arguments, syntax));
    }

    /// For a line that a shell runs.
    pub fn command(&mut self, key: &str, line: &mut Option<String>) {
        if let Some(line) = line {
            self.screen(key, |screen| *line = screen.command(line));
        }
    }

    pub fn paths(&mut self, key: &str, paths: &mut [PathBuf]) {
        for path in paths {
            self.screen(key, |screen| *path = screen.path(&path.to_string_lossy()).into());
        }
    }

    /// For a table of names and values, such as environment variables.
    pub fn table(&mut self, key: &str, table: &mut BTreeMap<String, String>) {
        for (name, value) in table {
            self.screen(key, |screen| *value = screen.value(name, value));
        }
    }

    /// For a setting of any other form.
    pub fn screen(&mut self, key: &str, work: impl FnOnce(&mut Screen<'_>)) {
        let mut replace = |finding: Finding<'_>| (self.replace)(key, finding);
        work(&mut Screen { known: self.known, replace: &mut replace });
    }
}
