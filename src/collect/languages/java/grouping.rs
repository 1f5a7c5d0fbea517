//! Writes a generated suite out with one test class for each cluster (Dini et al., 2016, IV-B),
//! or for each group of tests that are alike.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::source::{self, Outline, SourceFile};
use crate::collect::external_suites::generated_tests::{GeneratedTestsDir, generated_root_of};
use crate::measure::{Hierarchy, Likeness};
use crate::study::{DependencyKind, Language, Name, Position, Project, Suite};

/// A class file holds at most 65,535 constants, and a test method takes a few.
const MAX_METHODS: usize = 5000;

/// Where the tests of a suite went when it was grouped.
pub struct Grouped {
    /// Each test, and the class in which it is now the method of its old simple name.
    pub classes: Vec<(Name, String)>,
    /// The number of tests that were left out because they do not pass.
    pub left_out: usize,
}

/// Merges the tests of each group into one class, or into several if their other members differ,
/// and writes those to `output` with the helpers that they use. Tests that do not pass at
/// `position` are left out.
pub fn group(
    study: &Path,
    project: &Project,
    suite: &Suite,
    position: Position,
    likeness: Likeness,
    output: &Path,
) -> Result<Grouped> {
    ensure!(project.language == Language::JAVA, "only suites in Java can be grouped");
    let root =
        GeneratedTestsDir::new(&generated_root_of(study), &project.name, &suite.name).sources();
    ensure!(root.is_dir(), "the generated sources of {} are not in {}", suite.name, root.display());
    let read = |class: &str| {
        let path = root.join(source::path_of(class));
        fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))
    };
    let run = |test: &Name| suite.tests.get(position, test).filter(|run| !run.outcome.is_failure());
    let mut grouped = Grouped { classes: Vec::new(), left_out: 0 };
    let mut files = Vec::new();
    let mut helpers = BTreeSet::new();
    let hierarchy = Hierarchy::of(project, suite, position);
    for members in hierarchy.partition(likeness) {
        let (tests, failing): (Vec<&Name>, Vec<&Name>) = members
            .iter()
            .map(|member| &hierarchy.tests[*member])
            .partition(|test| run(test).is_some());
        grouped.left_out += failing.len();
        let texts = tests.iter().map(|test| read(test)).collect::<Result<Vec<_>>>()?;
        let outlines: Vec<Outline<'_>> = texts.iter().map(|text| Outline::of(text)).collect();
        let mut by_frame: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (test, outline) in tests.into_iter().zip(&outlines) {
            by_frame.entry(source::frame(outline)).or_default().push((test, outline));
            let trace = run(test).and_then(|run| run.trace());
            let own = trace.iter().flat_map(|trace| trace.of_kind(DependencyKind::TestCode));
            helpers
                .extend(own.map(|seen| seen.dependency.name.clone()).filter(|name| name != test));
        }
        for members in by_frame.values().flat_map(|members| members.chunks(MAX_METHODS)) {
            let (tests, outlines): (Vec<&Name>, Vec<&Outline<'_>>) =
                members.iter().copied().unzip();
            let file = source::merge(&format!("Group{:04}Test", files.len() + 1), &outlines);
            let file =
                file.with_context(|| format!("the source of {} holds no class", tests[0]))?;
            grouped
                .classes
                .extend(tests.into_iter().map(|test| (test.clone(), source::class_of(&file.path))));
            files.push(file);
        }
    }
    for helper in &helpers {
        files.push(SourceFile { path: source::path_of(helper), text: read(helper)? });
    }
    for file in &files {
        file.write_into(output)?;
    }
    Ok(grouped)
}
