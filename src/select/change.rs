//! One difference between two revisions, and whom it can reach.

use crate::study::{
    Body, Cause, Dependency, DependencyKind, Member, MemberKind, Name, Observation, RunRef,
};

/// One difference between a revision and its baseline: in a class or one of its members, or in a
/// file, a library or a setting.
#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    /// The class, file, library or setting that changed.
    pub subject: Dependency,
    /// The method or field that changed, if the change is to one.
    pub member: Option<MemberName>,
    pub kind: ChangeKind,
    /// A test that used the subject can notice the change only if one of these holds for its trace.
    pub reach: Vec<Reach>,
    /// Whether it is an edit of a method that has code in both revisions.
    pub is_body_edit: bool,
    /// For each built-in technique, the conditions that it puts in the place of `reach`, if any.
    pub(super) narrowed: Vec<Option<Vec<Reach>>>,
}

/// The properties of a unit that decide whether it can be loaded, and what it can be assigned to.
const SEEN_BY_LOADING: [&str; 4] = ["supertypes", "modifiers", "class folder", "sealing"];

impl Change {
    /// Whether it reaches whatever mentions a name. That includes namesakes in tests that never used the
    /// subject, which no technique selects.
    pub fn is_followed_by_name(&self) -> bool {
        let is_unscoped =
            |it: &Dependency| it.kind == DependencyKind::Lookup && it.scope.is_empty();
        self.reach.iter().any(|reach| matches!(reach, Reach::Observed(it) if is_unscoped(it)))
    }

    /// Whether a test that depends on the subject for this cause can notice the change at all. A
    /// class that was only loaded shows nothing but that it exists and how it is declared.
    pub fn concerns(&self, cause: Cause) -> bool {
        match &self.kind {
            _ if cause != Cause::Loaded => true,
            ChangeKind::Shape(property) => SEEN_BY_LOADING.contains(&&**property),
            ChangeKind::Added | ChangeKind::Removed => self.member.is_none(),
            _ => false,
        }
    }
}

/// The two versions of an edited method.
pub struct BodyEdit<'a> {
    pub old: &'a Body,
    pub new: &'a Body,
    /// The number, within its unit, of the edge by which a call enters the old version.
    pub entry: u32,
}

/// What happened to the changed thing.
#[derive(Debug, Clone, PartialEq)]
pub enum ChangeKind {
    Added,
    Removed,
    /// A member's code, or the content of something outside the program.
    Content,
    /// The named property of a unit.
    Shape(Name),
    Modifiers,
    Annotations,
    Docstring,
    /// What only reflection shows of a member.
    Details,
    FieldOrder,
    Reordered,
    /// Data that no running program sees, such as an annotation for the compiler.
    Invisible,
}

/// A method or field, named so that it can be found in either revision.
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

/// Edges of a method's old version. A test that crossed none of them does not meet this difference.
#[derive(Debug, Clone, PartialEq)]
pub struct DangerousEdges {
    pub edges: Vec<u32>,
    /// The index of the old canonical line at which the difference begins.
    pub line: usize,
}

/// One way in which a change can reach a test: a condition on the test's trace.
#[derive(Debug, Clone, PartialEq)]
pub enum Reach {
    /// The test used that class or file, or reflected on it.
    Observed(Dependency),
    /// The test entered the changed member or an overload.
    Ran { member: MemberName, entry: u32 },
    /// The test crossed one of these edges of the member, whose own first edge is `entry`.
    Crossed { unit: Name, entry: u32, danger: DangerousEdges },
    /// A call may now go to another method than before, as when a subclass gains or loses an
    /// override. The test used the class `user`, and entered `other_member`, which is the inherited or
    /// overridden method. `entry` is `None` if a trace cannot tell whether it entered that.
    Displaced { user: Name, other_member: MemberName, entry: Option<u32> },
    /// The test used the unit `user`, and entered `member`, whose code mentions `name`. That is the name
    /// of what changed, of something that holds on to it, or [`Dependency::EVERY`].
    Named { user: Name, member: MemberName, entry: u32, name: Name },
}

/// What every [`Reach`] comes down to. `D` is a dependency, or its number.
pub struct Condition<D> {
    pub observed: Option<D>,
    /// Any of these edges of that unit.
    pub crossed: Option<(D, Vec<u32>)>,
}

impl<D> Condition<D> {
    /// `edges` gives what a test crossed in a dependency, if it observed that.
    #[inline(always)]
    pub fn holds<'e>(&self, edges: impl Fn(&D) -> Option<&'e [u8]>) -> bool {
        if self.observed.as_ref().is_some_and(|dependency| edges(dependency).is_none()) {
            return false;
        }
        let Some((unit, wanted)) = &self.crossed else { return true };
        let Some(crossed) = edges(unit) else { return false };
        for edge in wanted {
            if Observation::holds(crossed, *edge) {
                return true;
            }
        }
        false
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
            Self::Named { user, member, entry, .. } => {
                (Some(unit(user)), Some((unit(&member.unit), vec![*entry])))
            }
            Self::Displaced { user, other_member, entry } => {
                (Some(unit(user)), entry.map(|entry| (unit(&other_member.unit), vec![entry])))
            }
        };
        Condition { observed, crossed }
    }

    pub fn holds(&self, record: RunRef<'_>) -> bool {
        self.condition().holds(|dependency| record.edges(dependency))
    }
}
