//! Inheritance: the changes that reach a test although no code that it ran was edited.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};

use super::{MemberName, Reach};
use crate::study::{Implementation, Member, MemberKind, Name, Program};

/// The supertypes and subtypes of every unit in one revision's program.
pub struct Hierarchy<'a> {
    program: Program<'a>,
    /// Built on first need, as most revisions add no member.
    subtypes: OnceCell<HashMap<&'a Name, Vec<&'a Name>>>,
}

impl<'a> Hierarchy<'a> {
    pub fn new(program: Program<'a>) -> Self {
        Self { program, subtypes: OnceCell::new() }
    }

    /// Who relied on an inherited member that `member`, declared in `unit`, would take the place of.
    ///
    /// Subtypes count too: a method new to a superclass beats the default of their interfaces.
    pub fn displaced_by(&self, unit: &Name, member: &Member) -> Vec<Reach> {
        if !matches!(member.kind, MemberKind::Field | MemberKind::Method) {
            return Vec::new();
        }
        let family = self.descendants(unit);
        let mut reach = Vec::new();
        let mut reached_through_unit = BTreeSet::new();
        for user in std::iter::once(unit).chain(&family) {
            // Whoever uses a subtype uses the unit, so its own ancestors need no second visit.
            let mut visited = reached_through_unit.clone();
            let mut pending = self.supertypes(user).to_vec();
            while let Some(ancestor) = pending.pop() {
                if ancestor == *unit || family.contains(&ancestor) {
                    continue;
                }
                if visited.insert(ancestor.clone()) {
                    match self.compared_with(user, &ancestor, member) {
                        Some(other_member) => reach.push(other_member),
                        None => pending.extend_from_slice(self.supertypes(&ancestor)),
                    }
                }
            }
            if user == unit {
                reached_through_unit = visited;
            }
        }
        reach
    }

    /// Who ran a subtype's own version of the member.
    pub fn overriders(&self, unit: &Name, member: &Member) -> Vec<Reach> {
        let family = self.descendants(unit);
        family.iter().filter_map(|subtype| self.compared_with(subtype, subtype, member)).collect()
    }

    /// The reach of `owner`'s own member of the same name, for a test that used `user`. `None` if
    /// `owner` hands no such member down.
    fn compared_with(&self, user: &Name, owner: &Name, member: &Member) -> Option<Reach> {
        // A type that could not be read may declare anything.
        let entry = match self.program.unit(owner) {
            None => None,
            Some(unit) => {
                let (other_member, entry) = unit.numbered_members().find(|(other_member, _)| {
                    other_member.inherited && other_member.key() == member.key()
                })?;
                match other_member.implementation {
                    Implementation::Absent => return None,
                    Implementation::Unobserved => None,
                    Implementation::Code { .. } => Some(entry),
                }
            }
        };
        Some(Reach::Displaced {
            user: user.clone(),
            other_member: MemberName::new(owner, member),
            entry,
        })
    }

    fn supertypes(&self, unit: &str) -> &'a [Name] {
        self.program.unit(unit).map_or(&[], |unit| &unit.supertypes)
    }

    fn descendants(&self, unit: &Name) -> BTreeSet<Name> {
        let subtypes = self.subtypes.get_or_init(|| {
            let mut subtypes: HashMap<_, Vec<_>> = HashMap::new();
            for (name, version) in self.program.versions() {
                for supertype in &version.unit.supertypes {
                    subtypes.entry(supertype).or_default().push(name);
                }
            }
            subtypes
        });
        let mut found = BTreeSet::new();
        let mut pending = vec![unit];
        while let Some(name) = pending.pop() {
            let direct = subtypes.get(name).into_iter().flatten();
            pending.extend(direct.filter(|subtype| found.insert(Name::clone(subtype))));
        }
        found
    }
}
