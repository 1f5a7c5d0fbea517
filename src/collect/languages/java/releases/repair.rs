//! Rewrites the tests that a later release breaks, and keeps those that then compile.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::api_changes::ApiChangeFinder;
use super::moves::Moves;
use super::{Api, Release, ReleaseTestRun, TestIndexes};
use crate::collect::languages::java::source::{Renames, SourceFile};
use crate::collect::system::workspace::{copy_file, emptied};
use crate::study::{CrossReleaseRun, Name, ReleaseTests};

const RENAMES: &str = "renames.csv";

impl ReleaseTestRun<'_> {
    /// Where repairs go unless the user names a folder.
    pub fn repaired(&self, target: &str) -> PathBuf {
        self.tests_dir.within("repaired").within(target).folder
    }

    /// Rewrites the tests that do not compile at `target` to use the new names, and runs those that
    /// changed. Returns `cross_run` with their new results. The sources that then compile go to
    /// `output`, with a list of the renames. `own` is the API that the tests were made for.
    pub fn repair(
        &self,
        release_tests: &ReleaseTests,
        cross_run: &CrossReleaseRun,
        own: &Api,
        target: &Release,
        output: &Path,
    ) -> Result<CrossReleaseRun> {
        let broken = release_tests
            .tests()
            .enumerate()
            .filter(|(index, _)| cross_run.run_results[*index].is_broken());
        let broken: TestIndexes = broken.map(|(index, test)| (test.name.clone(), index)).collect();
        let sources = self.sources(&self.tests_dir.sources(), &broken)?;
        let moves = Moves::between(own, &target.api);
        let renames = moves.renames(own, &target.api);

        let draft = emptied(self.tools.workspace.scratch.join("repair"))?;
        // Writes the file into the draft. Returns its old text, and whether that has changed.
        let rewrite = |path: &String| -> Result<(String, bool)> {
            let old = SourceFile {
                path: path.clone(),
                text: fs::read_to_string(sources.root.join(path))?,
            };
            let new = renames.apply(&old);
            new.write_into(&draft)?;
            let has_changed = new != old;
            Ok((old.text, has_changed))
        };
        let mut helpers_changed = false;
        for helper in &sources.helpers {
            let (_, has_changed) = rewrite(helper)?;
            helpers_changed |= has_changed;
        }
        for resource in &sources.resources {
            copy_file(&sources.root.join(resource), &draft.join(resource))?;
        }
        let (mut wanted, mut originals) = (TestIndexes::new(), BTreeMap::new());
        for (test, path) in &sources.tests {
            let (original, has_changed) = rewrite(path)?;
            if has_changed || helpers_changed {
                let name: Name = renames.test(test).into();
                wanted.insert(name.clone(), broken[test]);
                originals.insert(name, original);
            }
        }

        let mut repaired = cross_run.clone();
        write_renames(&renames, &output.join(RENAMES))?;
        if !wanted.is_empty() {
            let mut suite = self.suite(&draft, &wanted)?;
            let change_finder = ApiChangeFinder::new(own, &target.api, &moves);
            self.attempt(&mut suite, &wanted, target, change_finder, &originals, &mut repaired)?;
            for file in suite.compiled_files().chain(sources.resources.iter().cloned()) {
                copy_file(&draft.join(&file), &output.join(&file))?;
            }
        }
        Ok(repaired)
    }
}

fn write_renames(Renames { packages, classes, methods }: &Renames, path: &Path) -> Result<()> {
    let mut csv = csv::Writer::from_path(path)?;
    csv.write_record(["kind", "old", "new"])?;
    for (kind, pairs) in [("package", packages), ("class", classes), ("method", methods)] {
        // No Java name begins as a spreadsheet's formula does, but that of a class file may.
        let is_java =
            |name: &str| name.starts_with(|c: char| c.is_alphabetic() || "_$".contains(c));
        for (old, new) in pairs.iter().filter(|(old, new)| is_java(old) && is_java(new)) {
            csv.write_record([kind, old, new])?;
        }
    }
    Ok(csv.flush()?)
}
