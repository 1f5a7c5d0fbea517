//! What is taken out of a project before it is given to others.

use std::collections::HashMap;

use super::{CompileError, Digest, Project, SettingsHashes, Study, provenance_key};
use crate::secrets::{MASK, without_evident_secrets, without_paths};

impl Study {
    pub fn remove_source(&mut self) {
        for project in &mut self.projects {
            project.remove_source();
        }
    }
}

impl Project {
    /// Leaves only names, hashes, numbers and the templates of errors.
    pub fn remove_source(&mut self) {
        for revision in &mut self.revisions {
            revision.subject = None;
            for file in &mut revision.files {
                file.patch = None;
            }
        }
        self.remove_logs_and_secrets();
    }

    /// Takes out whatever a build or a test printed, and what the provenance shows of the machine.
    pub fn remove_logs_and_secrets(&mut self) {
        for revision in &mut self.revisions {
            revision.log = None;
        }
        for suite in &mut self.suites {
            let audited = suite.audits.values_mut().flat_map(|audit| audit.runs.values_mut());
            for run in audited {
                run.message = None;
            }
            suite.tests.forget_messages();
            for error in suite.errors.values_mut() {
                error.message = CompileError::brief(&error.code, error.message.as_deref());
            }
            for tests in suite.tests_by_release.values_mut() {
                tests.remove_source();
            }
            let mut description = suite.description();
            for (key, value) in &mut description {
                if !is_made_of_hashes(key, value) {
                    *value = without_paths(&without_evident_secrets(key, value));
                }
            }
            suite.describe(description);
        }
        if self.settings.as_ref().is_some_and(|settings| settings.covers_secrets) {
            self.remove_hashes_of_settings();
        }
    }

    /// Anyone could check guesses at a password against a hash that covers it. The settings lose
    /// their hashes, and the hashes of options, files and libraries become numbers. Equal hashes get
    /// equal numbers, so no selection changes.
    pub fn remove_hashes_of_settings(&mut self) {
        // Each shard numbers its own hashes. With this, `merge` sees that they cannot be compared.
        let first_id = self.revisions.first().map(|first| first.id.clone()).unwrap_or_default();
        let mut numbers: HashMap<Digest, usize> = HashMap::new();
        for (key, hash) in self.settings.iter_mut().flat_map(|settings| &mut settings.hashes) {
            if key != SettingsHashes::FOLDER {
                *hash = MASK.into();
            }
        }
        for suite in &mut self.suites {
            for state in suite.states.values_mut() {
                state.withhold_contents();
            }
            for digest in suite.states.values_mut().filter_map(|state| state.digest.as_mut()) {
                let next = numbers.len();
                let number = numbers.entry(*digest).or_insert(next);
                *digest = Digest::of(format!("{first_id} {number}"));
            }
        }
    }
}

/// Whether a fact is one of rtscope's own hashes, which only look like secret tokens.
fn is_made_of_hashes(key: &str, value: &str) -> bool {
    let is_digest = value.len() == 16 && value.chars().all(|digit| digit.is_ascii_hexdigit());
    is_digest && !crate::secrets::names_a_secret(key) || key == provenance_key::SETTINGS
}
