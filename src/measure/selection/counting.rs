//! Counts what each technique selects of a suite at every revision, in one sweep over its tests.

use indexmap::IndexSet;

use super::impact::{RunningTotal, TotalsByGroup, TotalsBySource, TotalsByTechniqueSet};
use super::project_changes::CodeChange;
use crate::measure::{
    CodeLocation, Counts, EmptySelectionReason, Impact, MainChange, ProjectChanges, Series,
    TestTotal,
};
use crate::select::{
    self, Change, Ignored, IndexedChanges, Reason, ReasonByTechnique, Technique, TechniqueSet,
};
use crate::study::{Position, Project, Suite};

impl Series {
    #[cfg(test)]
    pub fn of(project: &Project, suite: &Suite, ignored: &Ignored) -> Self {
        Self::along(&ProjectChanges::of(project), project, &[suite], ignored)
    }

    /// The series of one suite, or of the union of several `parts`. A union is counted part by part,
    /// so it need not be built for this.
    pub fn along(
        project_changes: &ProjectChanges,
        project: &Project,
        parts: &[&Suite],
        ignored: &Ignored,
    ) -> Self {
        let mut derived = parts[0].derived();
        derived.retain(|technique| parts.iter().all(|part| part.derives(*technique)));

        let mut state_changes = Vec::new();
        for position in project.positions() {
            if parts.iter().all(|part| project.is_known(part, position)) {
                state_changes.push(StateChanges::at(project, parts, position));
            }
        }
        let mut counters: Vec<RevisionCounter<'_>> = state_changes
            .iter()
            .map(|states| RevisionCounter::new(project_changes, states))
            .collect();
        if !derived.is_empty() {
            for (index, part) in parts.iter().enumerate() {
                count_part(project, part, index, &mut counters, ignored);
            }
        }

        let available = available_tests(parts, project.revisions.len());
        let mut series = Self { available: vec![None; project.revisions.len()], ..Self::default() };
        for counter in counters {
            let position = counter.states.position;
            let is_first = project.revisions[position].baseline.is_none();
            let counts = |selected: TestTotal, if_none: EmptySelectionReason| Counts {
                available: available[position],
                selected,
                empty_reason: (selected.tests == 0).then_some(if_none),
                is_first,
            };
            series.available[position] = Some(available[position]);

            let impact = counter.selected.impact();
            let code =
                if is_first { CodeChange::Observable } else { project_changes.at(position).code };
            for &technique in &derived {
                let if_none = if counter.with_ignored_causes.has(technique) {
                    EmptySelectionReason::Ignored
                } else if parts[0].imported_from().is_some() {
                    EmptySelectionReason::Unexplained
                } else {
                    EmptySelectionReason::after(code, technique)
                };
                series.counts.insert((technique, position), counts(impact.of(technique), if_none));
            }
            for &technique in parts[0].reported.keys() {
                if let Some(selected) = imported_selection(parts, technique, position) {
                    series.counts.insert(
                        (technique, position),
                        counts(selected, EmptySelectionReason::Unexplained),
                    );
                }
            }
            if impact != Impact::NONE {
                series.add_causes(counter, &derived);
            }
        }
        series
    }

    /// Notes which files, methods and changes are behind a revision's selections.
    fn add_causes(&mut self, counter: RevisionCounter<'_>, derived: &[Technique]) {
        let position = counter.states.position;
        for by_location in [counter.by_file, counter.by_method] {
            for (location, impact) in
                by_location.locations.into_iter().zip(by_location.totals.impacts())
            {
                if impact != Impact::NONE {
                    self.hot_spots.entry(location).or_default().push((position, impact));
                }
            }
        }
        let impacts = counter.by_source.impacts();
        for &technique in derived {
            if let Some((main, _)) = MainChange::find(&counter.changes, &impacts, technique) {
                self.main_changes.insert((position, technique), main);
            }
        }
    }
}

/// The changes outside the program at one revision: to files, libraries and settings. Each suite
/// has its own view of those, so one part of a union may see a change that another does not.
struct StateChanges {
    position: Position,
    /// Those that any part sees, each once, by subject.
    all: Vec<Change>,
    /// For each part, the indexes of those that it sees.
    by_part: Vec<Vec<usize>>,
}

impl StateChanges {
    fn at(project: &Project, parts: &[&Suite], position: Position) -> Self {
        let mut seen: Vec<(usize, Change)> = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            let own = select::state_changes(project, part, position);
            seen.extend(own.into_iter().map(|change| (index, change)));
        }
        seen.sort_by(|(_, a), (_, b)| a.subject.cmp(&b.subject));

        let (mut all, mut by_part) = (Vec::<Change>::new(), vec![Vec::new(); parts.len()]);
        for (part, change) in seen {
            let mut same_subject =
                (0..all.len()).rev().take_while(|index| all[*index].subject == change.subject);
            let index = same_subject.find(|index| all[*index] == change).unwrap_or(all.len());
            if index == all.len() {
                all.push(change);
            }
            by_part[part].push(index);
        }
        Self { position, all, by_part }
    }
}

/// Adds up the tests that a sweep selects at one revision, in all the ways that a series needs.
struct RevisionCounter<'c> {
    states: &'c StateChanges,
    /// The changes to the program, followed by those in `states`.
    changes: Vec<&'c Change>,
    program_changes: usize,
    selected: TotalsByTechniqueSet,
    /// The techniques that would select a test if no cause were ignored.
    with_ignored_causes: TechniqueSet,
    by_source: TotalsBySource,
    by_file: TotalsByLocation,
    by_method: TotalsByLocation,
}

impl<'c> RevisionCounter<'c> {
    fn new(project_changes: &'c ProjectChanges, states: &'c StateChanges) -> Self {
        let to_program = &project_changes.at(states.position).changes;
        let changes: Vec<&Change> = to_program.iter().chain(&states.all).collect();
        Self {
            states,
            program_changes: to_program.len(),
            selected: TotalsByTechniqueSet::default(),
            with_ignored_causes: TechniqueSet::NONE,
            by_source: TotalsBySource::new(changes.len()),
            by_file: TotalsByLocation::new(&changes, |change| {
                Some(CodeLocation::whole(&change.subject))
            }),
            by_method: TotalsByLocation::new(&changes, CodeLocation::method_of),
            changes,
        }
    }

    /// The indexes of the changes that one part sees.
    fn changes_of(&self, part: usize) -> Vec<usize> {
        let to_states = self.states.by_part[part].iter().map(|index| self.program_changes + index);
        (0..self.program_changes).chain(to_states).collect()
    }

    #[inline]
    fn add(&mut self, reasons: &[ReasonByTechnique], test: RunningTotal) {
        self.selected
            .add(reasons.iter().map(|found_reason| found_reason.selecting()).collect(), test);
        for found_reason in reasons {
            self.with_ignored_causes = self.with_ignored_causes.or(found_reason.techniques);
        }
        self.by_source.add(reasons, test);
        self.by_file.totals.add(reasons, test);
        self.by_method.totals.add(reasons, test);
    }
}

/// The tests that the changes to each file, or to each method, select.
struct TotalsByLocation {
    locations: Vec<CodeLocation>,
    /// A group for each of the places in the code.
    totals: TotalsByGroup,
}

impl TotalsByLocation {
    fn new(changes: &[&Change], location_of: fn(&Change) -> Option<CodeLocation>) -> Self {
        let mut locations = IndexSet::<CodeLocation, foldhash::fast::RandomState>::default();
        let mut group_of_change = Vec::with_capacity(changes.len());
        for change in changes {
            group_of_change
                .push(location_of(change).map(|location| locations.insert_full(location).0));
        }
        let totals = TotalsByGroup::new(group_of_change, locations.len());
        Self { locations: locations.into_iter().collect(), totals }
    }
}

/// Sweeps the tests of one part, and adds those that are selected to each revision's counter.
fn count_part(
    project: &Project,
    part: &Suite,
    part_index: usize,
    counters: &mut [RevisionCounter<'_>],
    ignored: &Ignored,
) {
    let own_changes: Vec<Vec<usize>> =
        counters.iter().map(|it| it.changes_of(part_index)).collect();
    let mut all_indexed = Vec::with_capacity(counters.len());
    for (counter, own) in counters.iter().zip(&own_changes) {
        let changes = own.iter().map(|index| counter.changes[*index]);
        all_indexed.push(IndexedChanges::new(
            project,
            part,
            counter.states.position,
            changes,
            ignored,
        ));
    }
    let mut reasons = Vec::new();
    select::sweep(part, part.tests.histories(), &all_indexed, |visited| {
        visited.find_reasons(&mut reasons);
        if reasons.is_empty() {
            return;
        }
        // The sweep numbers the part's own changes, and the counter those of all parts.
        for found_reason in &mut reasons {
            if let Reason::Reached { change, .. } = &mut found_reason.reason {
                *change = own_changes[visited.revision_index][*change as usize] as u32;
            }
        }
        let test = RunningTotal::one(visited.latest.duration_ms);
        counters[visited.revision_index].add(&reasons, test);
    });
}

/// The tests that are there at each revision. Each run is added where it becomes its test's latest,
/// and taken away again where it ceases to be that.
fn available_tests(parts: &[&Suite], revisions: usize) -> Vec<TestTotal> {
    let mut arriving = vec![RunningTotal::default(); revisions + 1];
    let mut leaving = arriving.clone();
    for history in parts.iter().flat_map(|suite| suite.tests.histories()) {
        for (span, run) in history.spans_from(Position::FIRST) {
            arriving[span.start.index().min(revisions)].add(RunningTotal::one(run.duration_ms));
            leaving[span.end.index().min(revisions)].add(RunningTotal::one(run.duration_ms));
        }
    }
    let (mut present, mut available) = (RunningTotal::default(), Vec::with_capacity(revisions));
    for (arrived, left) in arriving.into_iter().zip(leaving) {
        present.add(arrived);
        present.remove(left);
        available.push(present.amount());
    }
    available
}

/// What an import lists as selected. `None` if a part has no such list at that revision.
fn imported_selection(
    parts: &[&Suite],
    technique: Technique,
    position: Position,
) -> Option<TestTotal> {
    let mut selected = TestTotal::NONE;
    for part in parts {
        for test in &part.reported.get(&technique)?.get(&position)?.tests {
            if let Some(run) = part.tests.get(position, test) {
                selected = selected.plus(TestTotal::one(run.duration_ms));
            }
        }
    }
    Some(selected)
}
