//! Finds what corresponds to what in two versions of a unit, where the compiler's numbers differ.
//!
//! A new local variable or lambda renumbers the later ones. Giving the variables and lambdas of one
//! version other names changes nothing that it does, as long as no two get the same name. So any
//! one-to-one matching is safe, and a good one only keeps unchanged lines from looking changed.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use similar::{Algorithm, DiffTag};

use super::bodies::Bodies;
use super::{Body, Member, MemberKind, Mention, Numbered, Unit};
use crate::study::Digest;

/// An alignment pairs each member of a unit's old version with its successor in the new one.
pub struct Alignment<'a> {
    bodies: &'a Bodies,
    /// For each old member, the index of its successor.
    pub successors: Vec<Option<usize>>,
    /// The new name of each old lambda whose name has changed, or `None` if it is gone and another
    /// may have taken its name.
    renamed: HashMap<Numbered, Option<Numbered>>,
}

impl<'a> Alignment<'a> {
    /// Members are paired by name. But a lambda whose code is found under another name is paired
    /// with that.
    pub fn new(old: &Unit, new: &Unit, bodies: &'a Bodies) -> Self {
        let by_key: HashMap<_, usize> = new.members.iter().map(Member::key).zip(0..).collect();
        let mut successors: Vec<Option<usize>> =
            old.members.iter().map(|member| by_key.get(&member.key()).copied()).collect();
        let moved = moved_closures(old, new, &successors, bodies);
        let mut renamed = HashMap::new();
        for (index, member) in old.members.iter().enumerate() {
            let has_lost_name = moved.values().any(|taken| Some(*taken) == successors[index]);
            if has_lost_name || moved.contains_key(&index) {
                successors[index] = moved.get(&index).copied();
                let successor = successors[index].map(|it| as_numbered(&new.members[it]));
                renamed.insert(as_numbered(member), successor);
            }
        }
        Self { bodies, successors, renamed }
    }

    /// Whether the successor's code does anything differently.
    pub fn is_edited(&self, old: &Member, new: &Member) -> bool {
        let is_same = old.implementation == new.implementation;
        if self.renamed.is_empty() {
            return !is_same;
        }
        let Some([old, new]) = self.stored_bodies(old, new) else { return !is_same };
        if old.mentions.iter().any(|mention| self.renamed.contains_key(&mention.numbered)) {
            // Only the short hashes of the lines are equal if the bodies differ in nothing else.
            let has_collision = old == new && !is_same;
            let [old, new] = self.align(old, new);
            return has_collision || old != new;
        }
        !is_same
    }

    /// The two bodies, in which two lines have equal hashes only if they also refer to matching
    /// variables and lambdas. `None` if either has no code.
    pub fn bodies(&self, old: &Member, new: &Member) -> Option<[Body; 2]> {
        let [old, new] = self.stored_bodies(old, new)?;
        Some(self.align(old, new))
    }

    fn stored_bodies(&self, old: &Member, new: &Member) -> Option<[Body; 2]> {
        Some([self.bodies.get(&old.body()?)?, self.bodies.get(&new.body()?)?])
    }

    /// The lambdas get their names first, as that helps to match the variables.
    fn align(&self, mut old: Body, mut new: Body) -> [Body; 2] {
        let is_closure = |it: &Mention| matches!(it.numbered, Numbered::Closure(_));
        hash_names(&mut old, is_closure, |it| self.renamed.get(&it).copied().unwrap_or(Some(it)));
        hash_names(&mut new, is_closure, Some);
        let variables = matching_variables(&old, &new);
        hash_names(&mut old, |_| true, |it| variables.get(&it).copied());
        hash_names(&mut new, |_| true, Some);
        [old, new]
    }
}

fn as_numbered(closure: &Member) -> Numbered {
    Numbered::closure(&closure.name, &closure.signature)
}

/// The old lambdas whose code the new version has under another name: the index of each, with that
/// of its successor. Only lambdas that the bodies refer to by [`Numbered::Closure`] can be followed.
fn moved_closures(
    old: &Unit,
    new: &Unit,
    namesakes: &[Option<usize>],
    bodies: &Bodies,
) -> BTreeMap<usize, usize> {
    let is_twin = |a: &Member, b: &Member| {
        (a.kind, &a.signature, a.modifiers, a.implementation)
            == (b.kind, &b.signature, b.modifiers, b.implementation)
    };
    let mut taken = HashSet::new();
    let mut pending = Vec::new();
    for (index, member) in old.members.iter().enumerate() {
        match namesakes[index] {
            _ if member.kind != MemberKind::Closure => {}
            Some(namesake) if is_twin(member, &new.members[namesake]) => {
                taken.insert(namesake);
            }
            _ => pending.push(index),
        }
    }
    let mut moved = BTreeMap::new();
    for index in pending {
        let is_free_twin =
            |it: &usize| !taken.contains(it) && is_twin(&old.members[index], &new.members[*it]);
        if let Some(twin) = (0..new.members.len()).find(is_free_twin) {
            taken.insert(twin);
            moved.insert(index, twin);
        }
    }
    if !moved.is_empty() {
        let [in_old, in_new] = [old, new].map(|unit| mentioned(unit, bodies));
        moved.retain(|from, to| {
            in_old.contains(&as_numbered(&old.members[*from]))
                && in_new.contains(&as_numbered(&new.members[*to]))
        });
    }
    moved
}

fn mentioned(unit: &Unit, bodies: &Bodies) -> HashSet<Numbered> {
    let all = unit.members.iter().filter_map(|member| bodies.get(&member.body()?));
    all.flat_map(|body| body.mentions).map(|mention| mention.numbered).collect()
}

/// Matches old variables to new ones. A diff pairs the lines that are equal but for their
/// variables, each such pair votes, and the matches with most votes are made first.
fn matching_variables(old: &Body, new: &Body) -> HashMap<Numbered, Numbered> {
    let mut matched = HashMap::new();
    if old.mentions.is_empty() || new.mentions.is_empty() {
        return matched;
    }
    let on_line = |body: &Body, line: usize| -> Vec<Numbered> {
        let start = body.mentions.partition_point(|it| (it.line as usize) < line);
        let own = body.mentions[start..].iter().take_while(|it| it.line as usize == line);
        own.map(|it| it.numbered).collect()
    };
    let mut votes: BTreeMap<(Numbered, Numbered), u32> = BTreeMap::new();
    for edit in similar::capture_diff_slices(Algorithm::Myers, &old.lines(), &new.lines()) {
        if edit.tag() != DiffTag::Equal {
            continue;
        }
        for (old_line, new_line) in edit.old_range().zip(edit.new_range()) {
            for pair in on_line(old, old_line).into_iter().zip(on_line(new, new_line)) {
                *votes.entry(pair).or_default() += 1;
            }
        }
    }
    let mut ranked = Vec::from_iter(votes);
    ranked.sort_by_key(|(_, count)| Reverse(*count));
    let mut taken = HashSet::new();
    for ((from, to), _) in ranked {
        if !matched.contains_key(&from) && taken.insert(to) {
            matched.insert(from, to);
        }
    }
    matched
}

/// Takes the wanted mentions out of the body, and hashes their names into their lines. What has no
/// name matches nothing.
fn hash_names(
    body: &mut Body,
    is_wanted: fn(&Mention) -> bool,
    name_of: impl Fn(Numbered) -> Option<Numbered>,
) {
    let mentions = body.mentions.extract_if(.., |it| is_wanted(it));
    let mut lines: Vec<&mut [u8; 4]> =
        body.blocks.iter_mut().flat_map(|block| &mut block.lines).collect();
    for mention in mentions {
        let name = postcard::to_stdvec(&name_of(mention.numbered)).expect("it holds only numbers");
        if let Some(line) = lines.get_mut(mention.line as usize) {
            **line = Digest::of_all([&line[..], &name]).short();
        }
    }
}
