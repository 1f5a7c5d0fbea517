//! Line coverage for each test, and the selections that follow from it and a repository's diffs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::history::History;
use crate::import::input::{self, Snapshot};
use crate::import::names::paths::{self, ProjectFolder};
use crate::import::{
    ImportedProject, ImportedRevision, ImportedTest, Notes, Request, UsedDependencies,
};
use crate::study::{
    Cause, ChangedFile, Dependency, DependencyKind, Digest, FileStatus, Granularity,
    ImportedSelection, LineKind, Name, Study, Technique, hunks,
};
use crate::text;
use crate::text_file::{TextFile, quoted};

const BY_LINES: &str = "line";

/// One format of line coverage.
pub struct Format {
    pub what: &'static str,
    pub is_file: fn(&Path) -> bool,
    pub read: fn(&Path, &mut Lines) -> Result<()>,
    /// How to get the names of tests.
    pub advice: &'static str,
}

/// By the path of a source file.
pub type Lines = BTreeMap<String, Covered>;

/// What the tests ran of one source file.
#[derive(Debug, Default, PartialEq)]
pub struct Covered {
    /// Each line that has code, as far as is known, with the tests that ran it. A test without a
    /// name is what ran outside any.
    pub lines: BTreeMap<u32, BTreeSet<Name>>,
    /// A test, and a function that it ran.
    pub functions: BTreeSet<(Name, Name)>,
}

impl Covered {
    fn absorb(&mut self, other: Self) {
        self.functions.extend(other.functions);
        for (line, tests) in other.lines {
            self.lines.entry(line).or_default().extend(tests);
        }
    }

    fn tests(&self) -> BTreeSet<&Name> {
        let callers = self.functions.iter().map(|(test, _)| test);
        self.lines.values().flatten().chain(callers).filter(|test| !test.is_empty()).collect()
    }

    /// The tests that an edit of the file may reach. A line without a record may continue the one
    /// before, or lead to the next.
    fn reached(&self, file: &ChangedFile) -> BTreeSet<&Name> {
        let (FileStatus::Modified, Some(patch)) = (file.status, &file.patch) else {
            return self.tests();
        };
        let mut all = BTreeSet::new();
        for hunk in hunks(patch) {
            for edits in hunk.lines.split(|line| line.kind == LineKind::Context) {
                let replaces = edits.iter().any(|line| line.kind == LineKind::Removed);
                for line in edits.iter().filter(|line| !replaces || line.kind == LineKind::Removed)
                {
                    let own = if replaces { self.lines.get(&line.old) } else { None };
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
    pub fn line_number(&self, line: usize, written: &str) -> Result<u32> {
        written
            .trim()
            .parse()
            .map_err(|_| self.error(line, format!("{} is no line number", quoted(written))))
    }
}

pub fn read(
    request: &Request,
    study: &Study,
    format: &Format,
    notes: &mut Notes,
) -> Result<ImportedProject> {
    let snapshots = input::snapshots(request, study, format.what, &format.is_file, notes)?;
    let mut earlier_names = names_in_study(request, study, &snapshots);
    let mut steps: Vec<ImportedRevision> = Vec::new();
    let mut previous: Option<(&str, Lines)> = None;
    for snapshot in &snapshots {
        let lines = read_lines(request, format, snapshot)?;
        let Some(history) = &request.history else {
            let paths: Vec<&str> = lines.keys().map(String::as_str).collect();
            let folder = ProjectFolder::of_covered_files(&paths, &earlier_names);
            let names: Vec<_> = paths.iter().map(|path| Some(folder.name(path))).collect();
            let lines = renamed(lines, names);
            earlier_names.extend(lines.keys().cloned());
            steps.push(step(&lines, None));
            continue;
        };
        let tracked = history.contents(&snapshot.name)?;
        let names = tracked_names(&lines, history, &tracked, notes)?;
        let lines = renamed(lines, names);
        let mut step = step(&lines, Some(&tracked));
        let before = previous.as_ref().zip(steps.last());
        let tests = by_lines(history, before, &snapshot.name, &tracked, &mut step)?;
        step.selections.insert(BY_LINES.parse()?, ImportedSelection { tests, tool_ms: None });
        step.is_compared_with_previous = true;
        steps.push(step);
        previous = Some((&snapshot.name, lines));
    }
    if request.history.is_none() && steps.len() > 1 {
        notes.push("Selections are not recorded: they need the diffs, from --repo.".into());
    }
    let tests = steps.iter().flat_map(|step| step.tests.values());
    let mut uses = tests.flat_map(|test| test.uses.iter().flatten());
    let has_methods = uses.any(|(dependency, _)| dependency.kind == DependencyKind::Method);
    let granularity = if has_methods { Granularity::Methods } else { Granularity::Files };
    let derived: &[Technique] = if request.history.is_some() { &request.by_files() } else { &[] };
    Ok(ImportedProject::of(&snapshots, request.new_suite(None, Some(granularity), derived), steps))
}

/// The names that earlier imports gave to the files of the project that this one continues.
fn names_in_study(request: &Request, study: &Study, snapshots: &[Snapshot]) -> BTreeSet<String> {
    let by_folder = || {
        let name = input::project_name(snapshots);
        study.projects.iter().find(|it| request.project.is_none() && it.name == name)
    };
    let project = request.project_in(study, None, snapshots.iter().map(|it| &*it.name));
    let suites = project.or_else(by_folder).into_iter().flat_map(|project| &project.suites);
    let dependencies = suites.flat_map(|suite| suite.tests.dependencies());
    dependencies
        .filter(|it| it.kind == DependencyKind::Unit)
        .map(|it| it.name.to_string())
        .collect()
}

fn read_lines(request: &Request, format: &Format, snapshot: &Snapshot) -> Result<Lines> {
    let (mut lines, mut tests_with_files) = (Lines::new(), BTreeSet::new());
    for path in &snapshot.files {
        let mut own = Lines::new();
        (format.read)(path, &mut own)?;
        for (source, covered) in own {
            tests_with_files.extend(covered.tests().into_iter().map(|test| (test.clone(), path)));
            lines.entry(source).or_default().absorb(covered);
        }
    }
    let first = snapshot.files[0].display();
    ensure!(!tests_with_files.is_empty(), "{first} names no test; {}", format.advice);
    let tests_with_files = tests_with_files.iter().map(|(test, path)| (&**test, path.as_path()));
    snapshot.check_is_one_revision(request, tests_with_files)?;
    Ok(lines)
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

/// Gives each file the name at its index, and drops those without one.
fn renamed(lines: Lines, names: Vec<Option<String>>) -> Lines {
    let mut renamed = Lines::new();
    for (name, covered) in names.into_iter().zip(lines.into_values()) {
        if let Some(name) = name {
            renamed.entry(name).or_default().absorb(covered);
        }
    }
    renamed
}

/// The path that the repository has for each covered file, if it has that file.
fn tracked_names(
    lines: &Lines,
    history: &History,
    tracked: &BTreeMap<String, Digest>,
    notes: &mut Notes,
) -> Result<Vec<Option<String>>> {
    let mut names = Vec::new();
    for path in lines.keys() {
        names.push(tracked_name(path, history.subfolder(), tracked)?);
    }
    let untracked = names.iter().filter(|name| name.is_none()).count();
    if let Some(first) = lines.keys().next() {
        ensure!(
            untracked < names.len(),
            "none of the covered files, such as {first}, is in the repository"
        );
    }
    let note =
        format!("Left out: {} that the repository lacks.", text::count(untracked, "covered file"));
    if untracked > 0 && !notes.contains(&note) {
        notes.push(note);
    }
    Ok(names)
}

/// Finds the longest end of the path that is a tracked file, or the end of one, as that of an
/// installed package is. If it ends several, the tests of that file would be lost, so it is refused.
fn tracked_name(
    path: &str,
    subfolder: &Path,
    tracked: &BTreeMap<String, Digest>,
) -> Result<Option<String>> {
    // A system's string.h is not the project's.
    if paths::is_of_the_system(path) && !path.contains("-packages/") {
        return Ok(None);
    }
    let parts = paths::split(path);
    let is_relative = parts[0] == ".";
    let parts: Vec<&str> = parts[1..].iter().map(String::as_str).filter(|it| *it != "..").collect();
    for start in 0..parts.len() {
        let end = parts[start..].join("/");
        let in_subfolder = subfolder.join(&end).to_string_lossy().replace('\\', "/");
        if let Some(found) = [&in_subfolder, &end].into_iter().find(|it| tracked.contains_key(*it))
        {
            return Ok(Some(found.clone()));
        }
        // The bare name of a file that lay elsewhere says too little.
        let is_whole_path = is_relative && start == 0;
        if !end.contains('/') && !is_whole_path {
            break;
        }
        let tail = format!("/{end}");
        let mut longer = tracked.keys().filter(|it| it.ends_with(&tail));
        if let Some(found) = longer.next() {
            if let Some(other) = longer.next() {
                bail!(
                    "the covered file {path} may be {found} or {other}; give --repo the folder in which the tests ran"
                );
            }
            return Ok(Some(found.clone()));
        }
    }
    Ok(None)
}
