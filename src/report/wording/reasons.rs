//! Why a change selects or spares a test, as clauses of which the test is the implied subject.

use super::names::Wording;
use super::outside::{OldAndNew, change_of_parts, change_of_version, untracked_work};
use crate::select::{Change, ChangeKind, Reach};
use crate::study::{Dependency, DependencyKind, DependencyState, MemberKind};

/// Says what happened to the changed thing, as a label such as "body changed".
pub fn kind_of_change(change: &Change) -> String {
    match &change.kind {
        ChangeKind::Added => "added".into(),
        ChangeKind::Removed => "removed".into(),
        ChangeKind::FieldOrder => "fields reordered".into(),
        ChangeKind::Reordered if change.member.is_some() => "moved".into(),
        ChangeKind::Reordered => "members reordered".into(),
        _ => aspect(change).map_or("changed".into(), |aspect| format!("{aspect} changed")),
    }
}

/// The part of the changed thing that differs, if only a part does.
fn aspect(change: &Change) -> Option<&str> {
    let is_field = change.member.as_ref().is_some_and(|member| member.kind == MemberKind::Field);
    match &change.kind {
        ChangeKind::Content if change.member.is_some() => Some("body"),
        ChangeKind::Shape(property) => Some(property),
        ChangeKind::Modifiers => Some("modifiers"),
        ChangeKind::Annotations => Some("annotations"),
        ChangeKind::Docstring => Some("docstring"),
        ChangeKind::Reordered if change.member.is_some() => Some("place"),
        ChangeKind::Details if is_field => Some("value or type"),
        ChangeKind::Details => Some("declaration"),
        ChangeKind::FieldOrder | ChangeKind::Reordered => Some("order of members"),
        ChangeKind::Invisible => Some("compile-time data"),
        _ => None,
    }
}

/// Whether the changed member has that name, with or without those of the classes around it.
fn is_called(change: &Change, name: &str) -> bool {
    let own = change.member.as_ref().map_or("", |member| &member.name);
    own == name || own.rsplit('.').next() == Some(name)
}

impl Wording<'_> {
    /// Names the changed thing with its change: "Money.round(int), whose body changed".
    fn thing_and_change(self, change: &Change) -> String {
        let thing = self.changed_thing(change);
        match aspect(change) {
            Some(aspect) => format!("{thing}, whose {aspect} changed"),
            None if change.kind == ChangeKind::Content => format!("{thing}, which changed"),
            None => format!("{thing}, which was {}", kind_of_change(change)),
        }
    }

    /// Says why `file` selects the test. `states` are those of what changed, if it lies outside the
    /// program.
    pub fn why_used(self, change: &Change, test: &str, states: Option<OldAndNew<'_>>) -> String {
        let name = self.dependency(&change.subject);
        let verb = match change.subject.kind {
            DependencyKind::Unit if *change.subject.name == *test => {
                return "its own code changed".into();
            }
            DependencyKind::TestCode => {
                return format!(
                    "{name} compiles to other code: a constant changed, or a name means something new"
                );
            }
            DependencyKind::Setting => return format!("{name} {}", change_of_parts(states)),
            DependencyKind::CodeFolder if change.kind == ChangeKind::Content => {
                let changed = change_of_parts(states);
                return format!("uses {name}, where the classes that others hide {changed}");
            }
            DependencyKind::Property | DependencyKind::Variable
                if change.subject.name.starts_with(Dependency::EVERY) =>
            {
                return format!("reads {name}, which {}", change_of_parts(states));
            }
            DependencyKind::Property | DependencyKind::Variable => "reads",
            DependencyKind::Declarations => "scans",
            DependencyKind::DebugData => "sees",
            DependencyKind::Untracked => return untracked_work(&change.subject.name),
            DependencyKind::Resource | DependencyKind::LibraryResource | DependencyKind::File => {
                "reads"
            }
            DependencyKind::Presence => "checks for",
            DependencyKind::Listing => "lists",
            _ => "uses",
        };
        let version = |state: Option<&DependencyState>| {
            state.and_then(DependencyState::version).map(|version| format!(" ({version})"))
        };
        match change.kind {
            ChangeKind::Added if change.member.is_none() => {
                let version = version(states.map(|(_, new)| new)).unwrap_or_default();
                format!("looked in vain for {name}, which now exists{version}")
            }
            ChangeKind::Removed if change.member.is_none() => {
                let version = version(states.map(|(old, _)| old)).unwrap_or_default();
                format!("{verb} {name}{version}, which is gone")
            }
            _ => format!("{verb} {name}, which {}", change_of_version(states)),
        }
    }

    /// Says how the change reached the test, where that tells more than [`Self::why_used`].
    pub fn why_reached(self, change: &Change, reach: &Reach, test: &str) -> Option<String> {
        let unit = self.dependency(&change.subject);
        let changed = self.thing_and_change(change);
        Some(match reach {
            Reach::Ran { member, .. } if Some(member) == change.member.as_ref() => {
                format!("runs {changed}")
            }
            Reach::Ran { member, .. } => {
                format!("runs {}, an overload of {changed}", self.member(member))
            }
            Reach::Crossed { .. } => format!("runs {changed}"),
            Reach::Displaced { user, other_member: displaced, entry } => {
                let how = if entry.is_some() { "runs" } else { "may rely on" };
                let user = self.unit(user);
                let displaced = self.member(displaced);
                let thing = self.changed_thing(change);
                format!("uses {user} and {how} {displaced}, whose place {thing} may now take")
            }
            Reach::Named { member, name, .. } => {
                let runs = format!("runs {}", self.member(member));
                if **name == *Dependency::EVERY {
                    format!("{runs}, which lists or computes names, and so may notice {changed}")
                } else if is_called(change, name) {
                    format!("{runs}, which names {changed}")
                } else {
                    format!("{runs}, which names {name}, and so may notice {changed}")
                }
            }
            Reach::Observed(observed) => match observed.kind {
                DependencyKind::Lookup if *observed.name == *Dependency::EVERY => format!(
                    "may look up any name, as it fails, is a doctest or runs a library, and so may notice {changed}"
                ),
                DependencyKind::Lookup
                    if self.language.has_files_as_units() && !is_called(change, &observed.name) =>
                {
                    format!("asks by name for {}, and so may notice {changed}", observed.name)
                }
                DependencyKind::Reflection if *observed.name == *test => {
                    format!("the test framework finds {changed}")
                }
                DependencyKind::Reflection => {
                    format!("lists the members of {unit}, and so sees {changed}")
                }
                DependencyKind::Lookup => format!("asks by name for {changed}"),
                DependencyKind::Unit if change.member.is_some() => {
                    format!("uses {unit}, and so may notice {changed}")
                }
                DependencyKind::Unit => format!("uses {changed}"),
                _ => return None,
            },
        })
    }

    /// Says why `method` leaves out a test that `file` selects for this change.
    pub fn why_spared(self, change: &Change) -> String {
        let unit = self.dependency(&change.subject);
        let thing = self.changed_thing(change);
        match (change.reach.first(), &change.kind) {
            (_, ChangeKind::Docstring) => format!("never reads the docstring of {thing}"),
            _ if change.is_followed_by_name() => {
                format!("runs no code that names {thing}")
            }
            (_, ChangeKind::Reordered) => format!("only the order of members changed in {unit}"),
            (None, _) => format!("nothing that a running test can see changed in {unit}"),
            (Some(Reach::Ran { .. }), _) => format!("never runs {thing}"),
            (Some(Reach::Displaced { other_member: displaced, entry: Some(_), .. }), _) => {
                format!("never runs {}, whose place {thing} may take", self.member(displaced))
            }
            (Some(Reach::Displaced { user, .. }), _) => {
                format!("does not use {}, for which {thing} matters", self.unit(user))
            }
            (_, ChangeKind::Added) => format!("{thing} is new and overrides nothing"),
            _ => format!("only reflection shows the change to {thing}, and it uses none"),
        }
    }
}
