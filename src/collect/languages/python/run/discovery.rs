//! Lists the tests that pytest collects, under names that stay the same from one run to the next.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::record::Journals;
use super::{Pytest, Round, journal_in};
use crate::collect::languages::build_outcome::BuildResult;
use crate::collect::languages::python::{layout, plugin};
use crate::collect::settings::TestSettings;
use crate::collect::system::wildcards::Wildcards;
use crate::study::{CASE_MARK, Dependency, Digest, Digester, Name};

/// What the plugin's `discovery.py` answers.
#[derive(Deserialize)]
struct Listing {
    /// Each test's name by its parameters, and by its place among the cases of its function.
    tests: Vec<(Name, Name)>,
    #[serde(flatten)]
    configuration: Configuration,
    /// All that pytest and the project's code were seen to use for it, apart from sources.
    #[serde(skip)]
    used: Vec<Dependency>,
}

/// How pytest is set up in a revision.
#[derive(Default, Clone, Deserialize)]
pub struct Configuration {
    /// Its settings, as a text that changes when they do.
    pub options: String,
    /// The same settings for people, each with its value.
    pub settings: BTreeMap<String, String>,
    /// Each `conftest.py` that it loads.
    pub conftests: Vec<PathBuf>,
}

/// The tests of one suite at one revision.
#[derive(Default, Clone)]
pub struct DiscoveredTests {
    pub tests: BTreeSet<Name>,
    /// Those that `tests.include` and `tests.exclude` leave out.
    pub left_out: BTreeSet<Name>,
    pub configuration: Configuration,
    used: Vec<Dependency>,
}

impl DiscoveredTests {
    pub fn of(tests: BTreeSet<Name>) -> Self {
        Self { tests, ..Self::default() }
    }
}

impl Pytest<'_> {
    /// Lists the tests. This fails with what pytest printed if it does not start.
    ///
    /// Parameters may be random. So if any are not among the `known` names, the tests are listed a
    /// second time, and those that differ are named by their places.
    pub fn discover(&self, known: &BTreeSet<Name>) -> BuildResult<DiscoveredTests> {
        let Listing { tests, configuration, used } = self.list()?;
        let is_doubtful =
            |(name, by_place): &(Name, Name)| name != by_place && !known.contains(name);
        let mut seen_again = BTreeSet::new();
        if tests.iter().any(is_doubtful) {
            seen_again.extend(self.list()?.tests.into_iter().map(|(name, _)| name));
        }
        let stable = |names: (Name, Name)| {
            if is_doubtful(&names) && !seen_again.contains(&names.0) { names.1 } else { names.0 }
        };
        let mut discovered = DiscoveredTests {
            configuration,
            used,
            ..DiscoveredTests::of(tests.into_iter().map(stable).collect())
        };
        if self.external.is_none() {
            let is_wanted = wanted_by(&self.checkout.request.settings.tests)?;
            discovered.left_out =
                discovered.tests.extract_if(.., |test| !is_wanted(test)).collect();
        }
        Ok(discovered)
    }

    /// A digest of all that the list of tests rests on. Two revisions for which it is equal have the same
    /// tests, so a commit that edits only prose needs no pytest at all.
    pub fn basis_of(&self, discovered: &DiscoveredTests) -> Digest {
        let (built, mut digester) = (self.built, Digester::default());
        digester.add(self.environment.digest());
        for (path, _) in built.snapshot.all_from(&built.tree) {
            let name = path.to_string_lossy();
            digester.add(&*name);
            if name.ends_with(".py") || layout::is_build_file(&name) {
                digester.add(format!("{:?}", built.snapshot.content(path)));
            }
        }
        for dependency in &discovered.used {
            digester.add(format!("{:?}", built.state(dependency, self.environment).digest));
        }
        digester.finish()
    }

    fn list(&self) -> BuildResult<Listing> {
        let limit = self.checkout.request.settings.build.timeout();
        let round = Round { seed: 0, wants_traces: true, destinations: &BTreeSet::new() };
        let (folder, printed) = self.work(self.request("discover", &[], round), 0, limit)?;
        self.built.restore(self.environment)?;
        let listing: Listing = plugin::answer_in(folder.path(), printed)?;
        // The plugin reports the listing as a test that has no name.
        let run = Journals::read(&[journal_in(folder.path())], self.built).run("");
        let trace = run.and_then(|run| run.trace).context("the plugin's journal is cut short")?;
        let used = trace.observations().iter().map(|it| it.dependency.clone());
        Ok(Listing { used: used.filter(|it| !it.kind.is_program()).collect(), ..listing })
    }
}

fn wanted_by(settings: &TestSettings) -> Result<impl Fn(&str) -> bool> {
    let (included, excluded) =
        (TestPatterns::new(&settings.include)?, TestPatterns::new(&settings.exclude)?);
    let includes_all = settings.include.is_empty();
    Ok(move |test: &str| (includes_all || included.name(test)) && !excluded.name(test))
}

/// The patterns of `tests.include` or `tests.exclude`.
struct TestPatterns(Wildcards);

impl TestPatterns {
    fn new(patterns: &[String]) -> Result<Self> {
        let trimmed =
            patterns.iter().map(|pattern| pattern.trim_start_matches("./").trim_end_matches('/'));
        Wildcards::new(trimmed).map(Self)
    }

    /// Whether a pattern names the test, its class, its file or a folder above that. It does if it
    /// matches a stretch of whole parts of the name, with or without the test's parameters.
    fn name(&self, test: &str) -> bool {
        let (mut starts, mut ends) = (vec![0], vec![test.len()]);
        for separator in ["/", CASE_MARK] {
            for (index, _) in test.match_indices(separator) {
                ends.push(index);
                starts.push(index + separator.len());
            }
        }
        ends.extend(test.match_indices('[').map(|(index, _)| index));
        starts
            .iter()
            .any(|&start| ends.iter().any(|&end| start <= end && self.0.matches(&test[start..end])))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_pattern_names_a_folder_a_file_a_class_or_a_test() {
        let names = |pattern: &str| {
            super::TestPatterns::new(&[pattern.into()])
                .unwrap()
                .name("tests/net/test_a.py::Slow::test_b[1]")
        };
        assert!(
            ["tests/net/", "test_?.py", "Slow", "test_b", "tests/**/test_a.py::Slow"].map(names)
                == [true; 5]
        );
        assert!(["test_b[1]", "./tests/**", "tests**Slow", "*.py::Slow"].map(names) == [true; 4]);
        assert!(["test_b[2]", "test_b[12]", "tests/*.py"].map(names) == [false; 3]);
        assert!(["tests/ne", "test_a", "test_c*"].map(names) == [false; 3]);
    }
}
