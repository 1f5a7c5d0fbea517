//! One difference between two revisions, and whom it can reach.

use super::{Danger, Technique};
use crate::study::{Dependency, Member, MemberKind, Name, Trace};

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
    /// The conditions that a technique finer than `file` goes by.
    pub fn reach_of(&self, technique: Technique) -> &[Reach] {
        match (technique, self.paths.as_deref()) {
            (Technique::Block, Some([blocks, _])) => blocks,
            (Technique::Edge, Some([_, edges])) => edges,
            _ => &self.reach,
        }
    }

    /// The index of the first of them that holds. Only `method` takes overloads for one.
    pub fn reaches(&self, technique: Technique, trace: &Trace) -> Option<usize> {
        let is_overload = |reach: &Reach| matches!(reach, Reach::Ran { member, .. } if Some(member) != self.member.as_ref());
        let counts = |reach: &Reach| !technique.is_within_methods() || !is_overload(reach);
        self.reach_of(technique).iter().position(|reach| counts(reach) && reach.holds(trace))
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

impl Reach {
    pub fn holds(&self, trace: &Trace) -> bool {
        let used = |unit: &Name| trace.unit(unit);
        let ran = |member: &MemberName, entry: u32| {
            used(&member.unit).is_some_and(|observation| observation.crossed(entry))
        };
        match self {
            Self::Observed(dependency) => trace.find(dependency).is_some(),
            Self::Ran { member, entry } => ran(member, *entry),
            Self::Crossed { unit, entry, danger } => used(unit).is_some_and(|seen| {
                danger.edges.iter().any(|edge| seen.crossed(entry.saturating_add(*edge)))
            }),
            Self::Displaced { user, rival, entry } => {
                used(user).is_some() && entry.is_none_or(|entry| ran(rival, entry))
            }
        }
    }
}
