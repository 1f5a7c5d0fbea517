//! Methods that a revision changed or added, and that no test of a suite then ran.

use crate::select::{self, Change, ChangeKind, MemberName};
use crate::study::{Dependency, DependencyKind, Observation, Position, Project, RunRef, Suite};

/// A method that a revision changed or added, and that no test ran there.
pub struct BlindSpot {
    pub position: Position,
    pub change: Change,
}

/// Finds the blind spots of one suite, or of the union of several `parts`, over the whole history.
pub fn blind_spots(project: &Project, parts: &[&Suite]) -> Vec<BlindSpot> {
    let mut found = Vec::new();
    for position in project.positions() {
        if !parts.iter().all(|part| project.is_known(part, position)) {
            continue;
        }
        for change in changed_members(project, position) {
            let Some(member) = &change.member else { continue };
            let version = project.program(position).version(&member.unit);
            if version.is_none_or(|version| version.source_location.is_test) {
                continue;
            }
            let answers: Vec<bool> = parts
                .iter()
                .filter_map(|part| is_entered(project, part, position, member))
                .collect();
            if !answers.is_empty() && !answers.contains(&true) {
                found.push(BlindSpot { position, change });
            }
        }
    }
    found
}

/// A change for each member that the revision edited or added. A new class counts as one for each
/// of its members.
fn changed_members(project: &Project, position: Position) -> Vec<Change> {
    let mut all = Vec::new();
    for change in select::program_changes(project, position) {
        match (&change.member, &change.kind) {
            (Some(_), ChangeKind::Content | ChangeKind::Added) => all.push(change),
            (None, ChangeKind::Added) => {
                let unit = project.program(position).unit(&change.subject.name);
                for member in unit.into_iter().flat_map(|unit| &unit.members) {
                    let mut of_member = change.clone();
                    of_member.member = Some(MemberName::new(&change.subject.name, member));
                    all.push(of_member);
                }
            }
            _ => {}
        }
    }
    all
}

/// Whether any test runs the member at that revision. `None` if it has no code there, or no test
/// has a record.
pub fn is_entered(
    project: &Project,
    suite: &Suite,
    position: Position,
    member: &MemberName,
) -> Option<bool> {
    if position >= suite.end() {
        return None;
    }
    // A pool's records are those of the base.
    let position = if project.is_of_variants() { Position::FIRST } else { position };
    let mut members = project.program(position).unit(&member.unit)?.numbered_members();
    let (_, entry) = members.find(|(own, _)| member.names(own) && own.body().is_some())?;
    let mut runs = suite.tests.at(position).filter(|(_, run)| run.is_traced()).peekable();
    runs.peek()?;
    let unit = Dependency::global(DependencyKind::Unit, member.unit.clone());
    let enters = |run: RunRef<'_>| run.edges(&unit).is_some_and(|it| Observation::holds(it, entry));
    // Asking for the key first spares a pass over all runs where no test ever used the unit.
    Some(suite.tests.key(&unit).is_some() && runs.any(|(_, run)| enters(run)))
}
