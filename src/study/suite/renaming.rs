//! Gives tests other names, wherever a suite mentions them.

use std::collections::BTreeMap;

use crate::study::{Name, Position, References, RunLog, Suite, Timeline};

impl Suite {
    /// `new_names` has an entry for each test that is renamed. No two tests may end up with one name.
    pub fn rename_tests(&mut self, new_names: &BTreeMap<Name, Name>) {
        let rename = |test: &Name| new_names.get(test).unwrap_or(test).clone();
        let mut tests = RunLog::default();
        tests.append(&self.tests, Position::FIRST..Position::MAX, 0, rename);
        self.tests = tests;

        let mut errors = Vec::new();
        for position in self.errors.positions() {
            for (test, error) in self.errors.events_at(position) {
                errors.push((position, rename(test), error.cloned()));
            }
        }
        self.errors = Timeline::of(errors);
        if let Some(old) = self.references.take() {
            self.references.insert(References::default()).absorb(&old, rename);
        }
        for reruns in self.reruns.values_mut() {
            rename_keys(reruns, rename);
        }
        for paths in self.call_paths.values_mut() {
            rename_keys(paths, rename);
        }
        for audit in self.audits.values_mut() {
            rename_keys(&mut audit.runs, rename);
            rename_keys(&mut audit.rechecks, rename);
        }
        for own_run in self.own_runs.values_mut() {
            rename_keys(&mut own_run.differences, rename);
        }
        for retries in self.retries.values_mut() {
            rename_keys(retries, |(test, case)| (rename(test), case.clone()));
        }
        for selection in self.reported.values_mut().flat_map(BTreeMap::values_mut) {
            selection.tests = selection.tests.iter().map(rename).collect();
        }
    }
}

fn rename_keys<K: Ord, V>(map: &mut BTreeMap<K, V>, rename: impl Fn(&K) -> K) {
    *map = std::mem::take(map).into_iter().map(|(key, value)| (rename(&key), value)).collect();
}
