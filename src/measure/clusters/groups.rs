//! The groups of tests at one likeness, with what they use and a name for each.

use foldhash::HashMap;

use super::hierarchy::Hierarchy;
use super::likeness::Likeness;

/// In the choice of a group's name, a test that is named after a class counts as so many further tests
/// that use it. The class under test then wins over the helpers that are always used with it.
const NAMESAKE_WEIGHT: f64 = 2.0;
/// A second class is in a name only if at least this share of a group's tests speak for it.
const LEAST_TELLING_SHARE: f64 = 0.25;

/// A group is a set of tests that are at least as alike as some [`Likeness`] asks.
pub struct Group {
    /// What sets it apart. No other group at that likeness has this name.
    pub name: String,
    /// Its tests, as indexes into [`Hierarchy::tests`], in order.
    pub members: Vec<usize>,
    /// The classes that any of its tests uses. The one that sets it apart most is first.
    pub uses: Vec<ClassUse>,
    /// The dependencies of any kind that all its tests have, as their numbers in the suite's records.
    /// `None` for a test without a record.
    pub shared_dependencies: Option<Vec<u32>>,
}

/// This says how many tests use a class: within one group, and outside it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ClassUse {
    /// An index into [`Hierarchy::classes`].
    pub class: u32,
    pub tests: u32,
    pub other_tests: u32,
    /// The tests of the group that are named after it.
    namesakes: u32,
}

impl Group {
    pub fn has_record(&self) -> bool {
        self.shared_dependencies.is_some()
    }

    /// The classes that all its tests use, the most telling first.
    pub fn shared_classes(&self) -> impl Iterator<Item = &ClassUse> {
        self.uses.iter().filter(|used| used.tests as usize == self.members.len())
    }

    /// Whether the first class of its name is one that its tests are named after, and not merely one that
    /// they use.
    pub fn is_named_after_its_subject(&self) -> bool {
        self.uses.first().is_some_and(|main| main.namesakes > 0)
    }

    /// The number of classes after which its tests are named, if the two commonest cover less than half of
    /// those tests. Two names would then misrepresent it.
    fn many_subjects(&self) -> Option<usize> {
        let mut namesakes: Vec<u32> = self.uses.iter().map(|used| used.namesakes).collect();
        namesakes.retain(|tests| *tests > 0);
        namesakes.sort_unstable_by(|a, b| b.cmp(a));
        let of_commonest: u32 = namesakes.iter().take(2).sum();
        (2 * of_commonest < namesakes.iter().sum()).then_some(namesakes.len())
    }

    /// Whether so many of its tests are enough to have a say in its name.
    fn is_telling(&self, tests: u32) -> bool {
        f64::from(tests) >= LEAST_TELLING_SHARE * self.members.len() as f64
    }
}

impl Hierarchy {
    /// The groups at that likeness, the largest first. Those of one size are in the order of their
    /// first tests.
    pub fn groups(&self, likeness: Likeness) -> Vec<Group> {
        let mut counter = UseCounter::new(self);
        let mut groups = Vec::new();
        for clusters in self.cut(likeness) {
            let members = self.sorted_members(&clusters);
            let mut shared_dependencies = self.clusters[clusters[0]].dependencies.clone();
            for cluster in &clusters[1..] {
                let own = self.clusters[*cluster].dependencies.as_deref().unwrap_or_default();
                if let Some(shared) = &mut shared_dependencies {
                    shared.retain(|key| own.binary_search(key).is_ok());
                }
            }
            let uses = counter.uses(&clusters);
            groups.push(Group { name: String::new(), members, uses, shared_dependencies });
        }
        self.name(&mut groups, &counter.short_names);
        groups
    }

    /// Names each group for its most telling class, and for the others after which its tests are named. If
    /// a larger group has the same first class, another class says how the two differ. A name that is still
    /// taken gets a number.
    fn name(&self, groups: &mut [Group], short_names: &[String]) {
        let mut first_with_class: HashMap<&str, usize> = HashMap::default();
        let mut times_taken: HashMap<String, usize> = HashMap::default();
        let name_of = |used: &ClassUse| short_names[used.class as usize].as_str();
        let mut is_used = vec![false; self.classes.len()];
        for index in 0..groups.len() {
            let group = &groups[index];
            let mut name = match group.uses.first() {
                None if group.has_record() => "no code under test".to_owned(),
                None => {
                    let test = self.language.short_test_name(&self.tests[group.members[0]]);
                    format!("{test} (no record)")
                }
                Some(main) => {
                    let larger = &groups[*first_with_class.entry(name_of(main)).or_insert(index)];
                    if let Some(subjects) = group.many_subjects() {
                        let others = subjects - usize::from(main.namesakes > 0);
                        format!("{} and {others} more", name_of(main))
                    } else if let Some(second) =
                        group.uses[1..].iter().find(|it| group.is_telling(it.namesakes))
                    {
                        format!("{}, {}", name_of(main), name_of(second))
                    } else if let Some(more) = used_more(group, larger, &mut is_used) {
                        format!("{} + {}", name_of(main), name_of(more))
                    } else if let Some(less) = used_more(larger, group, &mut is_used) {
                        format!("{}, no {}", name_of(main), name_of(less))
                    } else {
                        name_of(main).to_owned()
                    }
                }
            };
            // A class can have any name, so even a numbered one may be taken.
            while let Some(times) = times_taken.get_mut(&name) {
                *times += 1;
                name = format!("{name} ({times})");
            }
            times_taken.insert(name.clone(), 1);
            groups[index].name = name;
        }
    }
}

/// The group's most telling class, after its main one, among those that the other group never uses and
/// enough of its own tests do. `is_used` is room for a flag for each class, which is left unset.
fn used_more<'g>(group: &'g Group, other: &Group, is_used: &mut [bool]) -> Option<&'g ClassUse> {
    for used in &other.uses {
        is_used[used.class as usize] = true;
    }
    let is_telling =
        |used: &&ClassUse| !is_used[used.class as usize] && group.is_telling(used.tests);
    let found = group.uses[1..].iter().find(is_telling);
    for used in &other.uses {
        is_used[used.class as usize] = false;
    }
    found
}

/// This counts the classes that the tests of one group after another use.
struct UseCounter<'h> {
    hierarchy: &'h Hierarchy,
    short_names: Vec<String>,
    /// The number of tests that have a record.
    recorded: usize,
    /// For each class, the tests of the whole suite that use it.
    all_users: Vec<u32>,
    /// For each class, the tests of the present group that use it, and those that are named after it.
    users: Vec<u32>,
    namesakes: Vec<u32>,
}

impl<'h> UseCounter<'h> {
    fn new(hierarchy: &'h Hierarchy) -> Self {
        let none = vec![0; hierarchy.classes.len()];
        let (mut all_users, mut recorded) = (none.clone(), 0);
        for (cluster, classes) in hierarchy.clusters.iter().zip(&hierarchy.classes_of_cluster) {
            if cluster.dependencies.is_some() {
                recorded += cluster.members.len();
            }
            for &class in classes {
                all_users[class as usize] += cluster.members.len() as u32;
            }
        }
        let short_names =
            hierarchy.classes.iter().map(|it| hierarchy.language.short_unit_name(it)).collect();
        Self { hierarchy, short_names, recorded, all_users, users: none.clone(), namesakes: none }
    }

    /// The classes that the clusters use. A class sets them apart by as much as the share of their tests
    /// that use it exceeds the share of the other tests that do.
    fn uses(&mut self, clusters: &[usize]) -> Vec<ClassUse> {
        let (mut classes, mut size) = (Vec::new(), 0);
        for &cluster in clusters {
            let members = &self.hierarchy.clusters[cluster].members;
            let own = &self.hierarchy.classes_of_cluster[cluster];
            size += members.len();
            for &class in own {
                if self.users[class as usize] == 0 {
                    classes.push(class);
                }
                self.users[class as usize] += members.len() as u32;
            }
            for &member in members {
                if let Some(class) = self.namesake(member, own) {
                    self.namesakes[class as usize] += 1;
                }
            }
        }

        let others = self.recorded.saturating_sub(size).max(1);
        let mut scored: Vec<(f64, ClassUse)> = Vec::with_capacity(classes.len());
        for class in classes {
            let tests = std::mem::take(&mut self.users[class as usize]);
            let namesakes = std::mem::take(&mut self.namesakes[class as usize]);
            let other_tests = self.all_users[class as usize] - tests;
            let inside = (f64::from(tests) + NAMESAKE_WEIGHT * f64::from(namesakes)) / size as f64;
            let score = inside - f64::from(other_tests) / others as f64;
            scored.push((score, ClassUse { class, tests, other_tests, namesakes }));
        }
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.class.cmp(&b.1.class)));
        scored.into_iter().map(|(_, used)| used).collect()
    }

    /// The one of those classes after which the test is named, as `CartTest` is after `Cart`, and
    /// `test_cart.py` after `cart.py`.
    fn namesake(&self, test: usize, classes: &[u32]) -> Option<u32> {
        let test = self.hierarchy.language.short_test_name(&self.hierarchy.tests[test]);
        let subject = test.trim_start_matches("Test").trim_start_matches("test_");
        let is_namesake = |class: &u32| {
            let name = &self.short_names[*class as usize];
            name.as_bytes().first() == subject.as_bytes().first()
                && subject.starts_with(name.rsplit_once('.').map_or(&**name, |(stem, _)| stem))
        };
        let namesakes = classes.iter().copied().filter(is_namesake);
        namesakes.max_by_key(|class| self.short_names[*class as usize].len())
    }
}
