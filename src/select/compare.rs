//! Finds the changes between two revisions and works out the reach of each.

use std::collections::{BTreeMap, BTreeSet};

use super::change::BodyEdit;
use super::hierarchy::Hierarchy;
use super::{Change, ChangeKind, MemberName, Reach};
use crate::study::{
    Dependency, DependencyKind, DependencyState, Digest, Implementation, Member, MemberKind, Name,
    Position, Project, Timeline, Unit,
};

/// The changes outside the program, to files, libraries and settings that a suite's tests have used.
pub fn states(
    states: &Timeline<Dependency, DependencyState>,
    baseline: Position,
    position: Position,
) -> impl Iterator<Item = Change> {
    states.touched(baseline, position).into_iter().filter_map(move |dependency| {
        // A state that is new here was observed by no record of the baseline.
        let old = states.get(baseline, dependency)?.digest;
        let new = states.get(position, dependency)?.digest;
        let kind = match (old, new) {
            _ if old == new => return None,
            (None, _) => ChangeKind::Added,
            (_, None) => ChangeKind::Removed,
            _ => ChangeKind::Content,
        };
        let reach = vec![Reach::Observed(dependency.clone())];
        Some(Change::new(dependency.clone(), None, kind, reach, None))
    })
}

/// What differs between the programs of a revision and its baseline: the same for every suite.
pub fn programs(project: &Project, position: Position) -> Vec<Change> {
    let Some(baseline) = project.revisions[position].baseline else { return Vec::new() };
    let (old, new) = (project.program(baseline), project.program(position));
    let (before, after) = (Hierarchy::new(old), Hierarchy::new(new));
    let mut changes = Vec::new();
    for name in new.units.touched(old.position, new.position) {
        let mut unit =
            UnitChanges { project, name, before: &before, after: &after, changes: Vec::new() };
        let [old, new] = [old, new].map(|program| program.unit(name).filter(|unit| !unit.outside));
        match (old, new) {
            (None, Some(_)) => unit.push(None, ChangeKind::Added, unit.users()),
            (Some(_), None) => unit.push(None, ChangeKind::Removed, unit.users()),
            (Some(old), Some(new)) if old.digest != new.digest => unit.compare(old, new),
            _ => {}
        }
        changes.append(&mut unit.changes);
    }
    changes
}

/// Collects the changes within one unit, such as a class.
struct UnitChanges<'a> {
    project: &'a Project,
    name: &'a Name,
    before: &'a Hierarchy<'a>,
    after: &'a Hierarchy<'a>,
    changes: Vec<Change>,
}

impl UnitChanges<'_> {
    fn compare(&mut self, old: &Unit, new: &Unit) {
        let (old_shape, new_shape) = (properties(old), properties(new));
        for property in old_shape.keys().chain(new_shape.keys()).collect::<BTreeSet<_>>() {
            if old_shape.get(property) != new_shape.get(property) {
                self.push(None, ChangeKind::Shape((*property).clone()), self.users());
            }
        }

        let mut added: BTreeMap<_, _> = new.members.iter().map(|m| (m.key(), m)).collect();
        for (member, entry) in old.numbered_members() {
            match added.remove(&member.key()) {
                Some(successor) => self.compare_member(old, member, entry, successor),
                None => self.removed(old, member),
            }
        }
        for member in new.members.iter().filter(|member| added.contains_key(&member.key())) {
            self.added(member);
        }

        // Serialisers write fields in the order in which reflection lists them.
        if !shared_fields(old, new).eq(shared_fields(new, old)) {
            self.push(
                None,
                ChangeKind::FieldOrder,
                vec![self.observed(DependencyKind::Reflection)],
            );
        }
        if self.changes.is_empty() {
            let is_in_order =
                old.members.iter().map(Member::key).eq(new.members.iter().map(Member::key));
            let kind = if is_in_order { ChangeKind::Invisible } else { ChangeKind::Reordered };
            self.push(None, kind, Vec::new());
        }
    }

    fn compare_member(&mut self, unit: &Unit, old: &Member, entry: u32, new: &Member) {
        if old.implementation != new.implementation {
            let reach = match old.implementation {
                // Code that appears in an abstract method's place displaces what was inherited.
                Implementation::Absent => self.before.displaced_by(self.name, new),
                _ => self.dependants(unit, old),
            };
            let [old_body, new_body] = [old, new].map(|it| self.project.bodies.get(&it.body()?));
            let bodies = old_body.as_ref().zip(new_body.as_ref());
            let edit = bodies.map(|(old, new)| BodyEdit { old, new, entry });
            let (subject, member) = (self.subject(), MemberName::new(self.name, old));
            let kind = ChangeKind::Content;
            self.changes.push(Change::new(subject, Some(member), kind, reach, edit.as_ref()));
        }
        if old.modifiers != new.modifiers {
            let mut reach = self.dependants(unit, old);
            reach.extend(self.before.displaced_by(self.name, old));
            reach.extend(self.before.overriders(self.name, old));
            reach.extend(self.reflectors(old));
            self.push(Some(old), ChangeKind::Modifiers, reach);
        }
        if old.annotations != new.annotations {
            self.push(Some(old), ChangeKind::Annotations, self.users());
        }
        if old.details != new.details {
            self.push(Some(old), ChangeKind::Details, self.reflectors(old));
        }
    }

    fn added(&mut self, member: &Member) {
        let mut reach = match member.kind {
            MemberKind::Initialiser => self.users(),
            _ => self.before.displaced_by(self.name, member),
        };
        reach.extend(self.reflectors(member));
        self.push(Some(member), ChangeKind::Added, reach);
    }

    fn removed(&mut self, unit: &Unit, member: &Member) {
        let mut reach = match member.kind {
            // Code that read it has changed too, unless an inherited field now answers to its name.
            MemberKind::Field if self.after.displaced_by(self.name, member).is_empty() => {
                Vec::new()
            }
            _ => self.dependants(unit, member),
        };
        reach.extend(self.reflectors(member));
        self.push(Some(member), ChangeKind::Removed, reach);
    }

    /// Whoever may have run or read the member. Overloads count as one, the member itself first.
    fn dependants(&self, unit: &Unit, member: &Member) -> Vec<Reach> {
        if member.implementation == Implementation::Unobserved {
            return self.users();
        }
        let mut overloads: Vec<(&Member, u32)> = unit
            .numbered_members()
            .filter(|(other, _)| other.name == member.name && other.body().is_some())
            .collect();
        overloads.sort_by_key(|(other, _)| other.key() != member.key());
        let ran = |(other, entry)| Reach::Ran { member: MemberName::new(self.name, other), entry };
        overloads.into_iter().map(ran).collect()
    }

    /// Every test that used the unit in any way.
    fn users(&self) -> Vec<Reach> {
        vec![self.observed(DependencyKind::Unit)]
    }

    /// The tests that asked for the member by name, or listed the members of its unit.
    fn reflectors(&self, member: &Member) -> Vec<Reach> {
        let lookup =
            Dependency::new(DependencyKind::Lookup, self.name.clone(), member.name.clone());
        vec![Reach::Observed(lookup), self.observed(DependencyKind::Reflection)]
    }

    fn observed(&self, kind: DependencyKind) -> Reach {
        Reach::Observed(Dependency::global(kind, self.name.clone()))
    }

    fn push(&mut self, member: Option<&Member>, kind: ChangeKind, reach: Vec<Reach>) {
        let member = member.map(|member| MemberName::new(self.name, member));
        self.changes.push(Change::new(self.subject(), member, kind, reach, None));
    }

    fn subject(&self) -> Dependency {
        Dependency::global(DependencyKind::Unit, self.name.clone())
    }
}

fn properties(unit: &Unit) -> BTreeMap<&Name, Digest> {
    unit.shape.iter().map(|property| (&property.name, property.digest)).collect()
}

/// The fields of `unit` that `other` has too, in order.
fn shared_fields<'a>(
    unit: &'a Unit,
    other: &'a Unit,
) -> impl Iterator<Item = (MemberKind, &'a str, &'a str)> {
    let fields = unit.members.iter().filter(|member| member.kind == MemberKind::Field);
    fields.filter(|field| other.index_of(field).is_some()).map(Member::key)
}
