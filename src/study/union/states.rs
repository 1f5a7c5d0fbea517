//! Keeps apart what the parts of a union know under one name but see differently.
//!
//! Each suite has states of its own, and two may use one key for different things: the options of
//! a project's own Python tests are not those of its generated ones. Merged by key, a change for one
//! part would select the tests of another, or be lost. So the union shares a dependency only where
//! the merged states show each part's tests exactly the changes that the part itself shows them.
//! Every other dependency is disputed, and each part gets a copy of its own.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use crate::study::{
    Dependency, DependencyId, DependencyKind, DependencyState, Destination, Digest, Observation,
    Position, Project, Run, RunLog, Suite, Timeline, Trace,
};

/// How each dependency outside the program stands at each revision.
type States = Timeline<Dependency, DependencyState>;

impl Dependency {
    /// Whether a union has added this beside a unit, only to carry one part's checksum of it.
    #[inline]
    pub fn is_copy_of_unit(&self) -> bool {
        self.kind == DependencyKind::Unit && !self.scope.is_empty() && self.scope.contains('@')
    }
}

/// The states of all parts. Where several have a state for a dependency, the first part's holds.
pub fn merged(parts: &[&Suite], recorded: usize) -> States {
    let mut events = Vec::new();
    for part in parts {
        for position in part.states.positions().filter(|position| position.index() < recorded) {
            for (dependency, _) in part.states.events_at(position) {
                let state = parts.iter().find_map(|part| part.states.get(position, dependency));
                events.push((position, dependency.clone(), state.cloned()));
            }
        }
    }
    Timeline::of(events)
}

/// The parts, changed so that merging their states alters no selection.
pub fn kept_apart<'s>(
    project: &Project,
    parts: &[&'s Suite],
    recorded: usize,
) -> Vec<Cow<'s, Suite>> {
    let disputed = disputed(project, parts, recorded);
    if disputed.is_empty() {
        return parts.iter().map(|part| Cow::Borrowed(*part)).collect();
    }
    let copier = |part| Copier { part, disputed: &disputed };
    parts.iter().map(|part| Cow::Owned(copier(part).suite())).collect()
}

/// The dependencies that some test observed, and whose change the merged states would misreport.
fn disputed(project: &Project, parts: &[&Suite], recorded: usize) -> BTreeSet<Dependency> {
    let merged = merged(parts, recorded);
    let mut disputed = BTreeSet::new();
    for part in parts {
        let mut observed_by_baseline: HashMap<Position, HashSet<DependencyId>> = HashMap::new();
        for (position, revision) in Position::enumerate(&project.revisions).take(recorded) {
            let Some(baseline) = revision.baseline else { continue };
            for dependency in merged.touched(baseline, position) {
                let Some(key) = part.tests.key(dependency) else { continue };
                let change_in = |states| change(states, dependency, baseline, position);
                if change_in(&part.states) == change_in(&merged) || disputed.contains(dependency) {
                    continue;
                }
                let observed = observed_by_baseline.entry(baseline).or_insert_with(|| {
                    part.tests.seen_at(baseline).iter().map(|seen| seen.key).collect()
                });
                if observed.contains(&key) {
                    disputed.insert(dependency.clone());
                }
            }
        }
    }
    disputed
}

/// The old and the new digest, if both are known and they differ.
fn change(
    states: &States,
    dependency: &Dependency,
    baseline: Position,
    position: Position,
) -> Option<(Option<Digest>, Option<Digest>)> {
    let old = states.get(baseline, dependency)?.digest;
    let new = states.get(position, dependency)?.digest;
    (old != new).then_some((old, new))
}

/// Rewrites one part so that it refers to its own copies of the disputed dependencies.
struct Copier<'a> {
    part: &'a Suite,
    disputed: &'a BTreeSet<Dependency>,
}

impl Copier<'_> {
    fn own_copy(&self, dependency: &Dependency) -> Dependency {
        if !self.disputed.contains(dependency) {
            return dependency.clone();
        }
        let scope = format!("{}@{}", dependency.scope, self.part.name);
        Dependency { scope: scope.into(), ..dependency.clone() }
    }

    fn suite(&self) -> Suite {
        let mut tests = RunLog::default();
        for history in self.part.tests.histories() {
            for (position, record) in history.events(Position::FIRST..Position::MAX) {
                let run = record.map(|record| self.run(&record.run()));
                tests.set(position, history.name(), run.as_ref());
            }
        }
        let mut states = Vec::new();
        for position in self.part.states.positions() {
            for (dependency, state) in self.part.states.events_at(position) {
                states.push((position, self.own_copy(dependency), state.cloned()));
            }
        }
        let mut suite = Suite { tests, states: Timeline::of(states), ..self.part.clone() };
        for run in suite.audits.values_mut().flat_map(|audit| audit.runs.values_mut()) {
            *run = self.run(run);
        }
        for paths in suite.call_paths.values_mut().flat_map(|by_test| by_test.values_mut()) {
            for dependency in self.disputed {
                if let Some(path) = paths.remove(&Destination::Outside(dependency.clone())) {
                    paths.insert(Destination::Outside(self.own_copy(dependency)), path);
                }
            }
        }
        suite
    }

    fn run(&self, run: &Run) -> Run {
        let Some(trace) = &run.trace else { return run.clone() };
        let mut observations = Vec::new();
        for seen in trace.observations() {
            let is_disputed = self.disputed.contains(&seen.dependency);
            // An import gives units states too. The program's own changes must still reach them.
            if !is_disputed || seen.dependency.kind.is_program() {
                observations.push(seen.clone());
            }
            if is_disputed {
                let copy = Observation::new(self.own_copy(&seen.dependency), seen.cause, []);
                observations.push(Arc::new(copy));
            }
        }
        let mut renamed = Trace::new(observations);
        renamed.is_carried = trace.is_carried;
        Run { trace: Some(Arc::new(renamed)), ..run.clone() }
    }
}
