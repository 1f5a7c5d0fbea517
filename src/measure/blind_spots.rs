//! Methods that a revision changed or added, and that no test of a suite then ran.

use crate::select::{self, Change, ChangeKind, MemberName, Reach};
use crate::study::{Position, Project, Suite};

pub struct BlindSpot {
    pub position: Position,
    pub change: Change,
}

pub fn blind_spots(project: &Project, parts: &[&Suite]) -> Vec<BlindSpot> {
    let built =
        (0..project.revisions.len()).filter(|&at| parts.iter().all(|it| project.is_known(it, at)));
    let at = |position: Position| {
        let program = project.program(position);
        let changes = select::program_changes(project, position).into_iter();
        let edited =
            changes.filter(|each| matches!(each.kind, ChangeKind::Content | ChangeKind::Added));
        let of_members = edited.flat_map(move |change| match (&change.member, &change.kind) {
            // A new class is one change, and all its methods are new.
            (None, ChangeKind::Added) if change.subject.kind.is_program() => {
                let members =
                    program.unit(&change.subject.name).map_or(&[][..], |unit| &unit.members);
                let named = members.iter().map(|each| MemberName::new(&change.subject.name, each));
                let of_member = |member| {
                    let mut own = change.clone();
                    own.member = Some(member);
                    own
                };
                named.map(of_member).collect()
            }
            _ => vec![change],
        });
        let is_blind = move |change: &Change| {
            change.member.as_ref().is_some_and(|member| {
                program.version(&member.unit).is_some_and(|version| !version.placement.is_test)
                    && parts.iter().map(|it| is_entered(project, it, position, member)).max()
                        == Some(Some(false))
            })
        };
        of_members.filter(is_blind).map(move |change| BlindSpot { position, change })
    };
    built.flat_map(at).collect()
}

/// Whether any test runs the member at that revision. `None` if it has no code there, or no test
/// has a record.
pub fn is_entered(
    project: &Project,
    suite: &Suite,
    position: Position,
    member: &MemberName,
) -> Option<bool> {
    // A pool's records are those of the base.
    let position = if project.is_of_versions() && position < suite.recorded { 0 } else { position };
    let unit =
        project.program(position).unit(&member.unit).filter(|_| position < suite.recorded)?;
    let (_, entry) =
        unit.numbered_members().find(|(each, _)| member.names(each) && each.body().is_some())?;
    let ran = Reach::Ran { member: member.clone(), entry }.condition();
    let mut records = suite.tests.at(position).filter(|(_, it)| it.is_traced()).peekable();
    records.peek()?;
    let is_known = ran.crossed.as_ref().is_some_and(|(unit, _)| suite.tests.key(unit).is_some());
    Some(is_known && records.any(|(_, record)| ran.holds(|unit| record.edges(unit))))
}
