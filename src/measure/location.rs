//! A place that a test can depend on and a commit can change.

use crate::select::Change;
use crate::study::{Dependency, DependencyKind, MemberKind, Name};

/// A whole class, resource or library, or one member of a class with its overloads.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CodeLocation {
    pub dependency: Dependency,
    pub member: Option<(MemberKind, Name)>,
}

impl CodeLocation {
    pub fn whole(dependency: &Dependency) -> Self {
        match dependency.kind {
            DependencyKind::Method => {
                let unit = Dependency::global(DependencyKind::Unit, dependency.scope.clone());
                Self::member(&unit, MemberKind::Method, &dependency.name)
            }
            _ => Self { dependency: dependency.clone(), member: None },
        }
    }

    pub fn member(dependency: &Dependency, kind: MemberKind, name: &Name) -> Self {
        Self { dependency: dependency.clone(), member: Some((kind, name.clone())) }
    }

    /// `None` for a change to anything but a member with code.
    pub fn method_of(change: &Change) -> Option<Self> {
        let member = change.member.as_ref()?;
        let is_code = !matches!(
            member.kind,
            MemberKind::Field | MemberKind::NestedType | MemberKind::PermittedSubtype
        );
        is_code.then(|| Self::member(&change.subject, member.kind, &member.name))
    }
}
