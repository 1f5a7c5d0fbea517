//! The tests of a suite in a tree, in which those that use the same classes are close together.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::likeness::Likeness;
use super::linkage::{self, Join};
use super::{Cluster, tests_and_clusters};
use crate::study::{DependencyKind, Language, Name, Position, Project, Suite, UnitId};

/// Clusters that use the same classes differ in something else, so they stay apart only at 100%.
const SAME_CLASSES_PERCENT: u8 = 99;

/// A hierarchy is the clusters of a suite at one revision, with the order in which they join as the
/// likeness falls. It is worked out once, and each likeness is then only a cut through it.
#[derive(Default)]
pub struct Hierarchy {
    /// The tests that are there, by name. Elsewhere a test is an index into these.
    pub tests: Vec<Name>,
    /// The classes or files under test that any test uses, by name. A nested class counts as the class
    /// around it. Elsewhere a class is an index into these.
    pub classes: Vec<Name>,
    pub(super) language: Language,
    pub(super) clusters: Vec<Cluster>,
    /// The classes that each cluster uses, in order.
    pub(super) classes_of_cluster: Vec<Vec<u32>>,
    /// The joins of clusters, the most alike first. The groups at 100% do without them.
    joins: OnceLock<Vec<Join>>,
}

impl Hierarchy {
    pub fn of(project: &Project, suite: &Suite, position: Position) -> Self {
        let (tests, clusters) = tests_and_clusters(project, suite, position);
        let mut is_used = vec![false; suite.tests.dependencies().len()];
        for &key in clusters.iter().flat_map(|cluster| &cluster.dependencies).flatten() {
            is_used[key as usize] = true;
        }

        let program = project.program(position);
        let mut keys_by_class: BTreeMap<Name, Vec<usize>> = BTreeMap::new();
        for (key, dependency) in suite.tests.dependencies().enumerate() {
            if !is_used[key] || dependency.kind != DependencyKind::Unit {
                continue;
            }
            let version = program.version(&dependency.name);
            if version.is_none_or(|it| !it.source_location.is_test && !it.unit.outside) {
                let class = outermost(&project.language, &dependency.name);
                keys_by_class.entry(class).or_default().push(key);
            }
        }
        let mut class_of_key = vec![None; is_used.len()];
        for (class, keys) in (0u32..).zip(keys_by_class.values()) {
            for &key in keys {
                class_of_key[key] = Some(class);
            }
        }

        let mut classes_of_cluster = Vec::with_capacity(clusters.len());
        for cluster in &clusters {
            let keys = cluster.dependencies.iter().flatten();
            let mut classes: Vec<u32> =
                keys.filter_map(|key| class_of_key[*key as usize]).collect();
            classes.sort_unstable();
            classes.dedup();
            classes_of_cluster.push(classes);
        }
        Self {
            tests: tests.into_iter().cloned().collect(),
            classes: keys_by_class.into_keys().collect(),
            language: project.language.clone(),
            clusters,
            classes_of_cluster,
            joins: OnceLock::new(),
        }
    }

    /// Joins the clusters that use the same classes, then those that have some in common, and at 0% all
    /// the rest. A test without a record takes no part.
    fn joins(&self) -> &[Join] {
        self.joins.get_or_init(|| {
            let classes = |cluster: &usize| &self.classes_of_cluster[*cluster][..];
            let mut recorded: Vec<usize> = (0..self.clusters.len()).collect();
            recorded.retain(|cluster| self.clusters[*cluster].dependencies.is_some());
            recorded.sort_by_key(|cluster| (classes(cluster).len(), classes(cluster)));

            let (mut joins, mut distinct) = (Vec::new(), Vec::new());
            for same in recorded.chunk_by(|a, b| classes(a) == classes(b)) {
                distinct.push(same[0]);
                for &absorbed in &same[1..] {
                    joins.push(Join { kept: same[0], absorbed, percent: SAME_CLASSES_PERCENT });
                }
            }

            let sets: Vec<&[u32]> = distinct.iter().map(classes).collect();
            let mut is_root = vec![true; distinct.len()];
            for Join { kept, absorbed, percent } in linkage::joins(&sets) {
                is_root[absorbed] = false;
                joins.push(Join { kept: distinct[kept], absorbed: distinct[absorbed], percent });
            }
            let roots: Vec<usize> = (0..distinct.len()).filter(|set| is_root[*set]).collect();
            for &root in roots.iter().skip(1) {
                joins.push(Join { kept: distinct[roots[0]], absorbed: distinct[root], percent: 0 });
            }
            joins
        })
    }

    /// The clusters of each group, the group with most tests first. Those of one size are in the order
    /// of their first tests.
    pub(super) fn cut(&self, likeness: Likeness) -> Vec<Vec<usize>> {
        let mut groups: Vec<Vec<usize>> = (0..self.clusters.len()).map(|it| vec![it]).collect();
        if likeness == Likeness::EQUAL {
            return groups;
        }
        for join in self.joins().iter().take_while(|join| join.percent >= likeness.percent()) {
            let mut moved = std::mem::take(&mut groups[join.absorbed]);
            if moved.len() > groups[join.kept].len() {
                std::mem::swap(&mut moved, &mut groups[join.kept]);
            }
            groups[join.kept].append(&mut moved);
        }
        groups.retain(|clusters| !clusters.is_empty());
        groups.sort_by_cached_key(|clusters| {
            (Reverse(self.members(clusters).count()), self.members(clusters).min())
        });
        groups
    }

    /// The tests of those clusters, in order.
    pub(super) fn sorted_members(&self, clusters: &[usize]) -> Vec<usize> {
        let mut members: Vec<usize> = self.members(clusters).collect();
        members.sort_unstable();
        members
    }

    fn members(&self, clusters: &[usize]) -> impl Iterator<Item = usize> {
        clusters.iter().flat_map(|cluster| &self.clusters[*cluster].members).copied()
    }

    /// The tests of each group at that likeness, the largest group first. It is much quicker than
    /// [`Self::groups`], as it neither names them nor counts what they use.
    pub fn partition(&self, likeness: Likeness) -> Vec<Vec<usize>> {
        self.cut(likeness).iter().map(|clusters| self.sorted_members(clusters)).collect()
    }

    /// The indexes of the groups at that likeness, in an order that keeps each branch of the tree
    /// together. Of two branches, the one with the larger group leads, so the largest of all is first.
    pub fn order(&self, likeness: Likeness) -> Vec<usize> {
        let groups = self.cut(likeness);
        // A branch is a linked list of groups. Each cluster holds the first and the last of its branch.
        let mut next: Vec<Option<usize>> = vec![None; groups.len()];
        let mut ends = vec![(0, 0); self.clusters.len()];
        for (group, clusters) in groups.iter().enumerate() {
            for &cluster in clusters {
                ends[cluster] = (group, group);
            }
        }
        let mut leads = vec![true; groups.len()];
        for join in self.joins().iter().filter(|it| (1..likeness.percent()).contains(&it.percent)) {
            let (one, other) = (ends[join.kept], ends[join.absorbed]);
            let (front, back) = (one.min(other), one.max(other));
            next[front.1] = Some(back.0);
            leads[back.0] = false;
            ends[join.kept] = (front.0, back.1);
        }
        let leaders = (0..groups.len()).filter(|group| leads[*group]);
        leaders.flat_map(|first| std::iter::successors(Some(first), |it| next[*it])).collect()
    }
}

/// The top-level class that holds a class: `shop.Cart` for `shop.Cart$Line`. A file is its own.
fn outermost(language: &Language, unit: &Name) -> Name {
    let name = UnitId::of(unit).name;
    // A mark at the start of a simple name is a part of that name.
    let follows_name = |mark: &usize| *mark > 0 && !name[..*mark].ends_with(['.', '$']);
    match name.match_indices('$').map(|(mark, _)| mark).find(follows_name) {
        Some(mark) if !language.has_files_as_units() => {
            format!("{}{}", &name[..mark], &unit[name.len()..]).into()
        }
        _ => unit.clone(),
    }
}
