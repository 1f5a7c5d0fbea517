//! One difference between two revisions, and whom it can reach.

use super::{Danger, Technique};
use crate::study::{Dependency, DependencyKind, Member, MemberKind, Name, Observation, Record};

#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    /// What changed. `file` selects every test that observed it.
    pub subject: Dependency,
    pub member: Option<MemberName>,
    pub kind: ChangeKind,
    /// `method` selects those of them for which one of these holds.
    pub reach: Vec<Reach>,
    /// For an edited body, what takes the place of `reach` under `block` and under `edge`.
    pub paths: Option<Box<[Vec<Reach>; 2]>>,
}

impl Change {
    /// The conditions that a technique finer than `file` goes by. Only `method` takes overloads
    /// for one.
    pub fn reach_of(&self, technique: Technique) -> impl Iterator<Item = &Reach> {
        let all = match (technique, self.paths.as_deref()) {
            (Technique::Block, Some([blocks, _])) => blocks,
            (Technique::Edge, Some([_, edges])) => edges,
            _ => &self.reach,
        };
        let is_overload = |reach: &Reach| matches!(reach, Reach::Ran { member, .. } if Some(member) != self.member.as_ref());
        all.iter().filter(move |reach| !technique.is_within_methods() || !is_overload(reach))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum ChangeKind {
    Added,
    Removed,
    /// A member's code, or the content of something outside the program.
    Content,
    /// The named facet of a unit.
    Shape(Name),
    Modifiers,
    Annotations,
    /// What only reflection shows of a member.
    Details,
    FieldOrder,
    Reordered,
    /// Data that no running program sees, such as an annotation for the compiler.
    Invisible,
}

#[derive(Debug, Clone, PartialEq)]
pub struct MemberName {
    pub unit: Name,
    pub kind: MemberKind,
    pub name: Name,
    pub signature: Name,
}

impl MemberName {
    pub fn new(unit: &Name, member: &Member) -> Self {
        Self {
            unit: unit.clone(),
            kind: member.kind,
            name: member.name.clone(),
            signature: member.signature.clone(),
        }
    }

    pub fn names(&self, member: &Member) -> bool {
        member.key() == (self.kind, &*self.name, &*self.signature)
    }
}

/// A condition on a trace.
#[derive(Debug, Clone, PartialEq)]
pub enum Reach {
    Observed(Dependency),
    /// The test entered the changed member or an overload.
    Ran {
        member: MemberName,
        entry: u32,
    },
    /// The test crossed one of these edges of the member, whose own first edge is `entry`.
    Crossed {
        unit: Name,
        entry: u32,
        danger: Danger,
    },
    /// The test used `user`, for which the changed member may now stand in for `rival` or the
    /// other way round. It entered `rival`, or `entry` is `None` because a trace cannot tell.
    Displaced {
        user: Name,
        rival: MemberName,
        entry: Option<u32>,
    },
}

/// What every [`Reach`] comes down to. `D` is a dependency, or its number.
pub struct Condition<D> {
    pub observed: Option<D>,
    /// Any of these edges of that unit.
    pub crossed: Option<(D, Vec<u32>)>,
}

impl<D> Condition<D> {
    /// `edges` gives what a test crossed in a dependency, if it observed that.
    #[inline]
    pub fn holds<'e>(&self, edges: impl Fn(&D) -> Option<&'e [u8]>) -> bool {
        let crosses = |(unit, wanted): &(D, Vec<u32>)| {
            edges(unit).is_some_and(|bits| wanted.iter().any(|it| Observation::holds(bits, *it)))
        };
        self.crossed.as_ref().is_none_or(crosses)
            && self.observed.as_ref().is_none_or(|dependency| edges(dependency).is_some())
    }
}

impl Reach {
    pub fn condition(&self) -> Condition<Dependency> {
        let unit = |name: &Name| Dependency::global(DependencyKind::Unit, name.clone());
        let (observed, crossed) = match self {
            Self::Observed(dependency) => (Some(dependency.clone()), None),
            Self::Ran { member, entry } => (None, Some((unit(&member.unit), vec![*entry]))),
            Self::Crossed { unit: name, entry, danger } => {
                let edges = danger.edges.iter().map(|edge| entry.saturating_add(*edge));
                (None, Some((unit(name), edges.collect())))
            }
            Self::Displaced { user, rival, entry } => {
                (Some(unit(user)), entry.map(|entry| (unit(&rival.unit), vec![entry])))
            }
        };
        Condition { observed, crossed }
    }

    pub fn holds(&self, record: Record<'_>) -> bool {
        self.condition().holds(|dependency| record.edges(dependency))
    }
}
