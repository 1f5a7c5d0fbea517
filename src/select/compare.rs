//! Finds the changes between two revisions and works out the reach of each.

use std::collections::{BTreeMap, BTreeSet};

use super::change::BodyEdit;
use super::hierarchy::Hierarchy;
use super::names::Names;
use super::{Change, ChangeKind, MemberName, Reach, definitions};
use crate::study::{
    Alignment, Bodies, Dependency, DependencyKind, DependencyState, Digest, Implementation, Member,
    MemberKind, Name, Position, Program, Project, Timeline, Unit,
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
    let names = Names::new(old);
    let mut changes = Vec::new();
    for name in new.units.touched(old.position, new.position) {
        let mut unit = UnitChanges {
            bodies: &project.bodies,
            name,
            before: &before,
            after: &after,
            changes: Vec::new(),
        };
        let [old, new] = [old, new].map(|program| program.unit(name).filter(|unit| !unit.outside));
        match (old, new) {
            (None, Some(_)) => unit.push(None, ChangeKind::Added, unit.users()),
            (Some(_), None) => unit.push(None, ChangeKind::Removed, unit.users()),
            (Some(old), Some(new)) if old.digest != new.digest => {
                if old.namings.is_empty() || new.namings.is_empty() {
                    unit.compare(old, new);
                } else {
                    changes.extend(definitions::compare(name, [old, new], &names, &project.bodies));
                }
            }
            _ => {}
        }
        changes.append(&mut unit.changes);
    }
    changes
}

/// What differs if one unit of a program has other code, and declares the same as before.
pub fn edited_unit(
    program: Program<'_>,
    name: &Name,
    units: [&Unit; 2],
    bodies: &Bodies,
) -> Vec<Change> {
    let hierarchy = &Hierarchy::new(program);
    let mut unit =
        UnitChanges { bodies, name, before: hierarchy, after: hierarchy, changes: Vec::new() };
    unit.compare(units[0], units[1]);
    unit.changes
}

/// Collects the changes within one unit, such as a class.
struct UnitChanges<'a> {
    bodies: &'a Bodies,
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

        let alignment = Alignment::new(old, new, self.bodies);
        for ((member, entry), successor) in old.numbered_members().zip(&alignment.successors) {
            match successor {
                Some(index) => {
                    self.compare_member(old, member, entry, &new.members[*index], &alignment);
                }
                None => self.removed(old, member),
            }
        }
        let kept: BTreeSet<usize> = alignment.successors.iter().flatten().copied().collect();
        for (index, member) in new.members.iter().enumerate() {
            if !kept.contains(&index) {
                self.added(member);
            }
        }
        self.compare_order(new, &alignment);
        if self.changes.is_empty() {
            self.push(None, ChangeKind::Invisible, Vec::new());
        }
    }

    /// Reflection lists members in an order that may follow that of the source. Serialisers write
    /// fields in it, and some code takes the first constructor.
    fn compare_order(&mut self, new: &Unit, alignment: &Alignment<'_>) {
        let is_reordered = |kind: MemberKind| {
            let successors = alignment.successors.iter().flatten();
            !successors.filter(|index| new.members[**index].kind == kind).is_sorted()
        };
        let listers = self.observed(DependencyKind::Reflection);
        if is_reordered(MemberKind::Field) {
            self.push(None, ChangeKind::FieldOrder, vec![listers.clone()]);
        }
        let mut reach = Vec::new();
        if is_reordered(MemberKind::Constructor) {
            let constructor = new.members.iter().find(|it| it.kind == MemberKind::Constructor);
            reach.extend(constructor.into_iter().flat_map(|it| self.reflectors(it)));
        } else if is_reordered(MemberKind::Method) || is_reordered(MemberKind::PermittedSubtype) {
            reach.push(listers);
        }
        let has_only_moved = self.changes.is_empty() && !alignment.successors.is_sorted();
        if !reach.is_empty() || has_only_moved {
            self.push(None, ChangeKind::Reordered, reach);
        }
    }

    fn compare_member(
        &mut self,
        unit: &Unit,
        old: &Member,
        entry: u32,
        new: &Member,
        alignment: &Alignment<'_>,
    ) {
        if alignment.is_edited(old, new) {
            let reach = match old.implementation {
                // Code that appears in an abstract method's place displaces what was inherited.
                Implementation::Absent => self.before.displaced_by(self.name, new),
                _ => self.dependants(unit, old),
            };
            let bodies = alignment.bodies(old, new);
            let edit = bodies.as_ref().map(|[old, new]| BodyEdit { old, new, entry });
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
            self.push(Some(old), ChangeKind::Annotations, self.reflectors(old));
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
