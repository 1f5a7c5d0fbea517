//! Turns the plugin's journals into runs.
//!
//! A test's trace holds its own stage and the stages before it. It also holds the stage that wrote
//! any file which one of those found, since the test would have had to do that work itself.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use super::call_paths::ReportedStack;
use crate::collect::languages::descriptions::started_process;
use crate::collect::languages::python::built::{EVERY_TEST, PythonRevision};
use crate::collect::languages::python::program::Sight;
use crate::collect::system::build_log;
use crate::study::{
    Cases, Cause, Dependency, DependencyKind, Name, Observation, Outcome, Run, Trace,
};

const MAX_MESSAGE_LINES: usize = 8;
/// The plugin gives a process this kind, and its command line for a name. A zero stands between
/// the words.
pub const STARTED: &str = "started";
/// The kind of a library that pytest or a plugin imported or tried. The test may use it too.
const HARNESS_LIBRARY: &str = "harness library";
/// The kind with which the plugin says that code outside the program looked at line numbers.
const SEES: &str = "sees";

/// One line of a journal, as the plugin's `journal.py` writes it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Stage {
    /// Its name. It has none if nothing was recorded.
    stage: Option<String>,
    before: Option<String>,
    /// The edges that it was the first to cross in each file.
    edges: BTreeMap<Name, Vec<u32>>,
    /// Its other dependencies. Each is a kind, a scope and a name.
    seen: Vec<(String, Name, Name)>,
    written: Vec<PathBuf>,
    /// The paths at which it met something that a test may have left or removed.
    found: Vec<(PathBuf, Found)>,
    /// Where it reached what the revision changed.
    pub stacks: Vec<ReportedStack>,
    /// The test that ended with it, and how.
    test: Option<Name>,
    outcome: String,
    duration_ms: Option<u32>,
    message: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Found {
    Nothing,
    File,
    Other,
}

/// The journals of all the processes of one round.
pub struct Journals<'a> {
    built: &'a PythonRevision,
    stages: Vec<Stage>,
    /// The index of each stage by its name, of each test's last stage, and of the stages that wrote each path.
    by_name: HashMap<String, usize>,
    by_test: HashMap<Name, usize>,
    writers: HashMap<PathBuf, Vec<usize>>,
}

impl<'a> Journals<'a> {
    pub fn read(journals: &[String], built: &'a PythonRevision) -> Self {
        // A process that was killed may have left half a line.
        let lines = journals.iter().flat_map(|it| it.lines());
        let stages: Vec<Stage> = lines.flat_map(serde_json::from_str).collect();
        let (mut by_name, mut by_test) = (HashMap::new(), HashMap::new());
        let mut writers: HashMap<PathBuf, Vec<usize>> = HashMap::new();
        for (index, stage) in stages.iter().enumerate() {
            by_name.extend(stage.stage.clone().map(|name| (name, index)));
            if let Some(test) = &stage.test {
                by_test.entry(test.clone()).or_insert(index);
            }
            for path in &stage.written {
                writers.entry(path.clone()).or_default().push(index);
            }
        }
        Self { built, stages, by_name, by_test, writers }
    }

    pub fn tests(&self) -> impl Iterator<Item = &Name> {
        self.by_test.keys()
    }

    pub fn last_stage_of(&self, test: &str) -> Option<&Stage> {
        self.by_test.get(test).map(|index| &self.stages[*index])
    }

    pub fn run(&self, test: &str) -> Option<Run> {
        let index = *self.by_test.get(test)?;
        let stage = &self.stages[index];
        let outcome = stage.outcome.parse().unwrap_or(Outcome::Crashed);
        let message = stage.message.as_deref().filter(|message| !message.trim().is_empty());
        let trace = stage.stage.is_some().then(|| Arc::new(self.trace(index)));
        let run = run_ending(outcome, message, &self.built.tree);
        Some(Run { duration_ms: stage.duration_ms, trace, ..run })
    }

    /// The stages that count for the last one, and whether any found a file that no stage wrote.
    fn stages_for(&self, last: usize) -> (BTreeSet<usize>, bool) {
        let (mut all, mut pending, mut has_leftover) = (BTreeSet::new(), vec![last], false);
        while let Some(index) = pending.pop() {
            if !all.insert(index) {
                continue;
            }
            let stage = &self.stages[index];
            pending.extend(stage.before.iter().filter_map(|it| self.by_name.get(it)));
            for (path, found) in &stage.found {
                if *found == Found::Nothing && !self.built.snapshot.contains(path) {
                    continue;
                }
                // A file that nobody wrote by its own name may have come with a folder that was renamed.
                let mut places =
                    path.ancestors().take(if *found == Found::Other { 1 } else { usize::MAX });
                match places.find_map(|it| self.writers.get(it)) {
                    Some(writers) => pending.extend(writers),
                    None => has_leftover |= *found != Found::Other,
                }
            }
        }
        (all, has_leftover)
    }

    fn trace(&self, last: usize) -> Trace {
        let (stages, has_leftover) = self.stages_for(last);
        let mut edges: BTreeMap<&Name, Vec<u32>> = BTreeMap::new();
        let (mut seen, mut of_harness, mut sights) =
            (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        for stage in stages.iter().map(|index| &self.stages[*index]) {
            for (unit, crossed) in &stage.edges {
                edges.entry(unit).or_default().extend(crossed);
            }
            for reported in &stage.seen {
                match &*reported.0 {
                    HARNESS_LIBRARY => of_harness.insert(&reported.2),
                    SEES => sights.insert(Sight::Lines),
                    _ => seen.insert(dependency_of(reported)),
                };
            }
        }
        for (unit, crossed) in &edges {
            sights.extend(
                self.built.program.get(*unit).into_iter().flat_map(|it| it.sights(crossed)),
            );
        }
        for sight in sights {
            let more = self.seen_by(sight, edges.keys().copied(), &seen);
            seen.extend(more);
        }
        if has_leftover {
            seen.insert(Dependency::global(DependencyKind::Untracked, Dependency::LEFTOVER));
        }
        seen.extend(EVERY_TEST.map(|name| Dependency::global(DependencyKind::Setting, name)));

        let units = edges.into_iter().map(|(name, crossed)| {
            Observation::new(
                Dependency::global(DependencyKind::Unit, name.clone()),
                Cause::Code,
                crossed,
            )
        });
        let others = seen.into_iter().map(|it| Observation::new(it.clone(), cause_of(&it), []));
        let of_harness = of_harness.into_iter().map(|name| {
            Observation::new(
                Dependency::global(DependencyKind::Library, name.clone()),
                Cause::Harness,
                [],
            )
        });
        // Of two observations of one library, a trace keeps the first, which is the test's own.
        Trace::new(units.chain(others).chain(of_harness).map(Arc::new).collect())
    }

    /// What else a test depends on that loaded these units, saw these things, and ran code with that sight.
    fn seen_by<'u>(
        &self,
        sight: Sight,
        units: impl Iterator<Item = &'u Name>,
        seen: &BTreeSet<Dependency>,
    ) -> Vec<Dependency> {
        let PythonRevision { tree, snapshot, .. } = self.built;
        let file = |name: Name| Dependency::global(DependencyKind::File, name);
        match sight {
            Sight::Lines => {
                units.map(|it| Dependency::global(DependencyKind::DebugData, it.clone())).collect()
            }
            Sight::Code => units.cloned().map(file).collect(),
            Sight::Status => {
                let mut files = Vec::new();
                for listing in seen.iter().filter(|it| it.kind == DependencyKind::Listing) {
                    let folder = Path::new(&*listing.name);
                    for (name, _) in
                        snapshot.files(&tree.join(folder)).filter(|it| !it.0.contains('/'))
                    {
                        files.push(file(folder.join(name).to_string_lossy().as_ref().into()));
                    }
                }
                files
            }
            Sight::Anything => {
                vec![Dependency::global(DependencyKind::Untracked, "a call of SQLite's ATTACH")]
            }
        }
    }
}

/// A run of one case, without a time or a trace.
pub fn run_ending(outcome: Outcome, message: Option<&str>, tree: &Path) -> Run {
    let (failed, skipped) = (outcome.is_failure().into(), (outcome == Outcome::Skipped).into());
    let message = message.map(|message| {
        build_log::tidy(message, tree)
            .lines()
            .take(MAX_MESSAGE_LINES)
            .collect::<Vec<_>>()
            .join("\n")
    });
    Run {
        outcome,
        duration_ms: None,
        cases: Some(Cases { total: 1, failed, skipped }),
        message,
        trace: None,
    }
}

/// The dependency that the plugin gives as a kind, a scope and a name.
pub fn dependency_of((kind, scope, name): &(String, Name, Name)) -> Dependency {
    if kind == STARTED {
        let command: Vec<&str> = name.split('\0').collect();
        return Dependency::global(DependencyKind::Untracked, started_process(&command));
    }
    Dependency::new(kind.parse().unwrap_or(DependencyKind::Untracked), scope.clone(), name.clone())
}

fn cause_of(dependency: &Dependency) -> Cause {
    match dependency.kind {
        DependencyKind::Presence if dependency.name.ends_with(".py") => Cause::Code,
        // This is a place where an import looked for a module.
        DependencyKind::Resource => Cause::Code,
        kind => kind.usual_cause(),
    }
}
