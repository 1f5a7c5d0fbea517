//! Finds the changes within a unit whose members are reached by name, as those of a Python file are.

use std::collections::HashMap;

use super::names::{Definition, Names};
use super::{Change, ChangeKind, MemberName, Reach};
use crate::study::{Access, Bodies, Dependency, DependencyKind, Member, MemberKind, Name, Unit};

/// The changes between two versions of a unit, both of which have namings.
pub fn compare<'a>(
    name: &'a Name,
    [old, new]: [&'a Unit; 2],
    names: &'a Names<'a>,
    bodies: &Bodies,
) -> Vec<Change> {
    let subject = Dependency::global(DependencyKind::Unit, name.clone());
    let mut changes = Vec::new();
    let mut push = |member: Option<&Member>, kind: ChangeKind, reach: Vec<Reach>| {
        let member = member.map(|member| MemberName::new(name, member));
        let is_body_edit = kind == ChangeKind::Content;
        changes.push(Change {
            is_body_edit,
            ..Change::new(subject.clone(), member, kind, reach, None)
        });
    };
    let mut successors: HashMap<_, _> =
        Definition::all_in(name, new).enumerate().map(|it| (it.1.member.key(), it)).collect();
    // A change to the initialiser reaches every user, and moves the definitions after it.
    let has_same_initialiser = old.members[0].body() == new.members[0].body();
    let (mut new_order, mut listed) = (Vec::new(), None);

    for before in Definition::all_in(name, old) {
        let (member, is_local) = (before.member, before.naming.access == Access::Local);
        let mut ran = Vec::new();
        if member.body().is_some() {
            ran.push(Reach::Ran { member: MemberName::new(name, member), entry: before.entry });
        }
        let Some((index, after)) = successors.remove(&member.key()) else {
            let namers = if is_local { Vec::new() } else { names.reach_of_removal(before) };
            push(Some(member), ChangeKind::Removed, [ran, namers].concat());
            continue;
        };
        if matches!(before.naming.access, Access::Named | Access::Open) {
            new_order.push(index);
            listed = Some(before);
        }
        let has_new_head = member.details != after.member.details;
        if member.body() != after.member.body()
            && !(has_new_head && differ_only_in_heads(member, after.member, bodies))
        {
            push(Some(member), ChangeKind::Content, ran.clone());
        }
        if has_new_head {
            // A new decorator may make it matter to more code than before.
            let widened = Definition { naming: after.naming, ..before };
            let mut reach = [ran, names.reach_of_change(before)].concat();
            if after.naming.access != before.naming.access {
                reach.extend(names.reach_of_change(widened));
            }
            push(Some(member), ChangeKind::Details, reach);
        } else if has_same_initialiser && before.naming.position != after.naming.position {
            push(Some(member), ChangeKind::Reordered, names.reach_of_removal(before));
        }
        if member.annotations != after.member.annotations {
            push(Some(member), ChangeKind::Docstring, names.reach_of_docstring(before));
        }
    }
    for added in
        Definition::all_in(name, new).filter(|it| successors.contains_key(&it.member.key()))
    {
        // The members of a new class can be reached only through that.
        let class = added.member.name.rsplit_once('.').map(|(class, _)| class);
        let is_in_new_class =
            class.is_some_and(|it| successors.contains_key(&(MemberKind::NestedType, it, "")));
        let is_hidden = is_in_new_class || added.naming.access == Access::Local;
        let reach = if is_hidden { Vec::new() } else { names.reach_of_addition(added) };
        push(Some(added.member), ChangeKind::Added, reach);
    }
    if let Some(definition) = listed.filter(|_| !new_order.is_sorted()) {
        push(None, ChangeKind::Reordered, names.reach_of_order(definition));
    }
    if changes.is_empty() {
        changes.push(Change::new(subject, None, ChangeKind::Invisible, Vec::new(), None));
    }
    changes
}

/// The first line of a function's body is its list of parameters.
fn differ_only_in_heads(old: &Member, new: &Member, bodies: &Bodies) -> bool {
    let [old, new] = [old, new].map(|it| Some(bodies.get(&it.body()?)?.lines()));
    old.zip(new).is_some_and(|(old, new)| old.get(1..) == new.get(1..))
}
