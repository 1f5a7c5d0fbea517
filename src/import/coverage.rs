//! Line coverage for each test, and the selections that follow from it and a repository's diffs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::input;
use super::{ImportedProject, ImportedRevision, ImportedTest, Notes, Request, UsedDependencies};
use crate::history::History;
use crate::study::{
    Cause, ChangedFile, Dependency, DependencyKind, Digest, FileStatus, LineKind, Name, Reported,
    Technique, hunks,
};
use crate::text;
use crate::text_file::{TextFile, quoted};

const BY_LINES: &str = "line";

pub struct Format {
    pub what: &'static str,
    pub is_file: fn(&Path) -> bool,
    pub read: fn(&Path, &mut Lines) -> Result<()>,
    /// How to get the names of tests.
    pub advice: &'static str,
}

/// By the path of a source file.
pub type Lines = BTreeMap<String, Covered>;

#[derive(Debug, Default, PartialEq)]
pub struct Covered {
    /// Each line that has code, as far as is known, with the tests that ran it. A test without a
    /// name is what ran outside any.
    pub lines: BTreeMap<u32, BTreeSet<Name>>,
    /// A test, and a function that it ran.
    pub functions: BTreeSet<(Name, Name)>,
}

impl Covered {
    fn tests(&self) -> BTreeSet<&Name> {
        let callers = self.functions.iter().map(|(test, _)| test);
        self.lines.values().flatten().chain(callers).filter(|test| !test.is_empty()).collect()
    }

    /// Those that an edit of the file may reach. A line without a record may continue the one
    /// before, or lead to the next.
    fn reached(&self, file: &ChangedFile) -> BTreeSet<&Name> {
        let Some(patch) = file.patch.as_deref().filter(|_| file.status == FileStatus::Modified)
        else {
            return self.tests();
        };
        let mut all = BTreeSet::new();
        for hunk in hunks(patch) {
            for edits in hunk.lines.split(|line| line.kind == LineKind::Context) {
                let replaces = edits.iter().any(|line| line.kind == LineKind::Removed);
                for line in edits.iter().filter(|line| !replaces || line.kind == LineKind::Removed)
                {
                    let own = self.lines.get(&line.old).filter(|_| replaces);
                    let before = own.or(self.lines.range(..line.old).next_back().map(|it| it.1));
                    // What runs on import, such as a signature or a constant, may matter to any user.
                    let Some(before) = before.filter(|tests| !tests.contains("")) else {
                        return self.tests();
                    };
                    let after = own.or(self.lines.range(line.old..).next().map(|it| it.1));
                    all.extend(
                        before
                            .iter()
                            .chain(after.into_iter().flatten())
                            .filter(|it| !it.is_empty()),
                    );
                }
            }
        }
        all
    }
}

impl TextFile {
    pub(super) fn line_number(&self, line: usize, written: &str) -> Result<u32> {
        written
            .trim()
            .parse()
            .map_err(|_| self.error(line, format!("{} is no line number", quoted(written))))
    }
}

pub fn read(request: &Request, format: &Format, notes: &mut Notes) -> Result<ImportedProject> {
    let snapshots = input::snapshots(request, format.what, &format.is_file, notes)?;
    let (mut steps, mut last): (Vec<ImportedRevision>, Option<(&str, Lines)>) = (Vec::new(), None);
    for snapshot in &snapshots {
        let mut lines = Lines::new();
        snapshot.files.iter().try_for_each(|path| (format.read)(path, &mut lines))?;
        ensure!(
            lines.values().any(|it| !it.tests().is_empty()),
            "{} names no test; {}",
            snapshot.files[0].display(),
            format.advice
        );
        let tracked =
            request.history.as_ref().map(|history| history.contents(&snapshot.name)).transpose();
        let tracked = tracked.context(
            "with --repo, each folder must be named after its commit; --commit names a single one",
        )?;
        let lines = relative(lines, tracked.as_ref(), notes)?;
        let mut step = step(&lines, tracked.as_ref());
        if let Some((history, tracked)) = request.history.as_ref().zip(tracked.as_ref()) {
            let tests = by_lines(
                history,
                last.as_ref().zip(steps.last()),
                &snapshot.name,
                tracked,
                &mut step,
            )?;
            step.selections.insert(BY_LINES.parse()?, Reported { tests, tool_ms: None });
        }
        step.is_first_snapshot = last.is_none();
        last = Some((&snapshot.name, lines));
        steps.push(step);
    }
    if request.history.is_none() && steps.len() > 1 {
        notes.push("Selections are not recorded: they need the diffs, from --repo.".into());
    }
    let mut uses =
        steps.iter().flat_map(|step| step.tests.values()).flat_map(|it| it.uses.iter().flatten());
    let grain = if uses.any(|it| it.0.kind == DependencyKind::Method) {
        Technique::Method
    } else {
        Technique::File
    };
    let derived = &request.by_files()[..usize::from(request.history.is_some())];
    Ok(ImportedProject::of(&snapshots, request.new_suite(None, Some(grain), derived), steps))
}

fn unit(path: &str) -> Dependency {
    Dependency::global(DependencyKind::Unit, path)
}

fn step(lines: &Lines, tracked: Option<&BTreeMap<String, Digest>>) -> ImportedRevision {
    let mut by_test: BTreeMap<&Name, UsedDependencies> = BTreeMap::new();
    for (path, covered) in lines {
        let checksum = tracked.and_then(|all| all.get(path).copied());
        for test in covered.tests() {
            by_test.entry(test).or_default().insert(unit(path), (Cause::Code, checksum));
        }
        for (test, function) in covered.functions.iter().filter(|it| !it.0.is_empty()) {
            let method = Dependency::new(DependencyKind::Method, &**path, function.clone());
            by_test.entry(test).or_default().insert(method, (Cause::Code, None));
        }
    }
    let tests = by_test
        .into_iter()
        .map(|(test, uses)| (test.clone(), ImportedTest { run: None, uses: Some(uses) }));
    ImportedRevision {
        tests: tests.collect(),
        lists_every_test: true,
        ..ImportedRevision::default()
    }
}

/// Also notes in `step` how the files stand that the commit changed, as no test may use them now.
fn by_lines(
    history: &History,
    last: Option<(&(&str, Lines), &ImportedRevision)>,
    commit: &str,
    tracked: &BTreeMap<String, Digest>,
    step: &mut ImportedRevision,
) -> Result<BTreeSet<Name>> {
    let Some(((baseline, lines), before)) = last else {
        return Ok(step.tests.keys().cloned().collect());
    };
    let mut reached = BTreeSet::new();
    for file in history.changed_files(baseline, commit)? {
        let Some(covered) = lines.get(&file.path) else { continue };
        step.states.insert(unit(&file.path), tracked.get(&file.path).copied());
        reached.extend(covered.reached(&file));
    }
    Ok(step
        .tests
        .keys()
        .filter(|it| reached.contains(it) || !before.tests.contains_key(*it))
        .cloned()
        .collect())
}

/// Each path as the repository has it, or else without the folders that all absolute ones share.
fn relative(
    lines: Lines,
    tracked: Option<&BTreeMap<String, Digest>>,
    notes: &mut Notes,
) -> Result<Lines> {
    let paths: Vec<String> =
        lines.keys().map(|path| path.replace('\\', "/").trim_start_matches("./").into()).collect();
    let names: Vec<Option<String>> = match tracked {
        Some(tracked) => paths.iter().map(|path| as_tracked(path, tracked)).collect(),
        None => {
            let is_absolute =
                |path: &&String| path.starts_with('/') || path.get(1..3) == Some(":/");
            let folders = paths.iter().filter(is_absolute).map(|path| {
                path.split_inclusive('/').filter(|it| it.ends_with('/')).collect::<Vec<_>>()
            });
            let shared = folders.reduce(|a, b| {
                a.into_iter().zip(b).take_while(|(a, b)| a == b).map(|it| it.0).collect()
            });
            let shared = shared.unwrap_or_default().concat();
            paths
                .iter()
                .map(|path| Some(path.strip_prefix(&shared).unwrap_or(path).into()))
                .collect()
        }
    };
    let outside = names.iter().filter(|name| name.is_none()).count();
    ensure!(
        outside < names.len(),
        "none of the covered files, such as {}, is in the repository",
        paths[0]
    );
    let note =
        format!("Left out: {} that the repository lacks.", text::count(outside, "covered file"));
    notes.extend((outside > 0 && !notes.contains(&note)).then_some(note));
    let mut all = Lines::new();
    for (name, covered) in
        names.into_iter().zip(lines.into_values()).filter_map(|(name, it)| Some((name?, it)))
    {
        let own = all.entry(name).or_default();
        own.functions.extend(covered.functions);
        covered
            .lines
            .into_iter()
            .for_each(|(line, tests)| own.lines.entry(line).or_default().extend(tests));
    }
    Ok(all)
}

/// The longest end of the path that is a tracked file, or the end of only one, as that of an
/// installed package is.
fn as_tracked(path: &str, tracked: &BTreeMap<String, Digest>) -> Option<String> {
    let ends = std::iter::once(path).chain(path.match_indices('/').map(|(at, _)| &path[at + 1..]));
    ends.into_iter().find_map(|end| {
        let tail = format!("/{end}");
        let mut longer =
            tracked.keys().filter(|it| (end.contains('/') || end == path) && it.ends_with(&tail));
        tracked
            .get_key_value(end)
            .map(|it| it.0)
            .or_else(|| longer.next().filter(|_| longer.next().is_none()))
            .cloned()
    })
}
