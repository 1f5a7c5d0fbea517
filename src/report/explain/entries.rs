//! Which of a commit's changes concern one test, and which of them tell most about it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::commit::CommitReport;
use crate::report::wording;
use crate::select::{Change, Reason, ReasonByTechnique, Technique, TechniqueSet, TestSelection};
use crate::study::{CallPath, Destination, Observation, Position, RunRef};
use crate::text;

/// The most names that the summary lists.
const MAX_NAMES: usize = 3;

/// The closeness of a change says how it concerns a test. The closest comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Closeness {
    /// The test runs the changed member, in its old version or in its new one.
    Runs,
    /// The change can reach the test in another way, as a resource or an overload does.
    DependsOn,
    /// The test only uses the class or source file that holds the change.
    UsesUnit,
    /// The test does not use the changed thing. Only `static` selects it, by what the code names.
    Referenced,
}

impl Closeness {
    pub const ALL: [Self; 4] = [Self::Runs, Self::DependsOn, Self::UsesUnit, Self::Referenced];
}

/// An entry is one change as it concerns one test.
pub struct Entry<'a> {
    /// An index into the commit's changes.
    pub change: usize,
    pub closeness: Closeness,
    /// `None` if the test uses the changed thing only from this commit on.
    pub reason: Option<Reason>,
    /// The techniques that select the test for this change.
    pub techniques: TechniqueSet,
    pub ran_old_version: bool,
    /// `None` if the test did not run at this commit.
    pub runs_new_version: Option<bool>,
    pub call_path: Option<&'a CallPath>,
    pub rank: Rank,
}

/// Entries are told in the order of their ranks. The first field that differs decides.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rank {
    selects_nothing: bool,
    closeness: Closeness,
    selecting_techniques: Reverse<u32>,
    lacks_call_path: bool,
    is_no_body_edit: bool,
    change: usize,
}

/// These facts about a change are the same for every test, and so are worked out once.
pub struct ChangeFacts {
    /// Its name, which no other changed thing of the commit has.
    pub name: String,
    /// The edge by which a call enters the changed member, if that has code at the baseline.
    old_entry: Option<u32>,
    /// The same at the commit itself.
    pub new_entry: Option<u32>,
    destination: Destination,
}

impl<'a> CommitReport<'a> {
    /// The facts about each of the commit's changes.
    pub(super) fn facts(&self) -> &[ChangeFacts] {
        self.facts.get_or_init(|| {
            let mut facts = Vec::new();
            for (change, name) in self.changes().iter().zip(self.distinct_names()) {
                facts.push(ChangeFacts {
                    name,
                    old_entry: self.revision().baseline.and_then(|at| self.entry_edge(change, at)),
                    new_entry: self.entry_edge(change, self.position),
                    destination: destination_of(change),
                });
            }
            facts
        })
    }

    /// Names each change briefly. Where things of different folders, packages or modules would get
    /// one name, it adds what tells them apart.
    fn distinct_names(&self) -> Vec<String> {
        let names: Vec<String> =
            self.changes().iter().map(|change| self.wording().changed_thing(change)).collect();
        let mut bearers: BTreeMap<&str, Vec<&Change>> = BTreeMap::new();
        for (name, change) in names.iter().zip(self.changes()) {
            bearers.entry(name).or_default().push(change);
        }
        let mut distinct = Vec::new();
        for (name, Change { subject, member, .. }) in names.iter().zip(self.changes()) {
            let namesakes = || bearers[name.as_str()].iter();
            let has_other_scope =
                |it: &&Change| it.subject.name == subject.name && it.subject.scope != subject.scope;
            let mut name = name.clone();
            if namesakes().any(|other| other.subject.name != subject.name) {
                name = if name == wording::file_name(&subject.name) {
                    subject.name.to_string()
                } else {
                    format!("{name} of {}", subject.name.split('$').next().unwrap_or_default())
                };
            }
            if !subject.scope.is_empty() && namesakes().any(has_other_scope) {
                name += &format!(" of {}", subject.scope);
            }
            // A bridge method differs from the one that it calls only in the type of its result.
            if namesakes().any(|other| other.subject == *subject && other.member != *member)
                && let Some((_, result)) =
                    member.as_ref().and_then(|it| it.signature.split_once(": "))
            {
                name += &format!(": {}", self.wording().unit(result));
            }
            distinct.push(name);
        }
        distinct
    }

    fn entry_edge(&self, change: &Change, position: Position) -> Option<u32> {
        let wanted = change.member.as_ref()?;
        let unit = self.project.program(position).unit(&wanted.unit)?;
        let (member, edge) = unit.numbered_members().find(|(member, _)| wanted.names(member))?;
        member.body().map(|_| edge)
    }

    /// The test's run at this very commit.
    fn run_here(&self, test_selection: &TestSelection) -> Option<RunRef<'a>> {
        let run = self.suite.tests.get(self.position, &test_selection.test)?;
        (run.since == self.position && !self.revision().is_working_tree).then_some(run)
    }

    /// The changes that concern the test, the most telling first. Those whose cause is ignored are
    /// left out.
    pub fn entries(&self, test_selection: &TestSelection) -> Vec<Entry<'a>> {
        let (record, run_here) = (self.record(test_selection), self.run_here(test_selection));
        let mut reasons: BTreeMap<usize, Option<&ReasonByTechnique>> = BTreeMap::new();
        for found in &test_selection.reasons {
            if let Some(index) = found.reason.change() {
                // Of two reasons for one change, the second is ignored.
                reasons.entry(index).or_insert(Some(found));
            }
        }
        if let Some(run) = run_here {
            for (index, change) in self.changes().iter().enumerate() {
                if !reasons.contains_key(&index) && run.edges(&change.subject).is_some() {
                    reasons.insert(index, None);
                }
            }
        }
        let paths_here = self.suite.call_paths.get(&self.position);
        let paths = paths_here.and_then(|paths| paths.get(&test_selection.test));
        let derived: TechniqueSet =
            self.suite.derived().into_iter().fold(TechniqueSet::NONE, TechniqueSet::with);

        let mut entries = Vec::new();
        for (index, found) in reasons {
            if found.is_some_and(|found| found.is_ignored) {
                continue;
            }
            let (change, facts) = (&self.changes()[index], &self.facts()[index]);
            let enters = |run: RunRef<'_>, edge: Option<u32>| {
                edge.is_some_and(|edge| {
                    run.edges(&change.subject).is_some_and(|edges| Observation::holds(edges, edge))
                })
            };
            let ran_old_version = record.is_some_and(|run| enters(run, facts.old_entry));
            let runs_new_version = run_here.map(|run| enters(run, facts.new_entry));
            let call_path = paths.and_then(|paths| paths.get(&facts.destination));
            let techniques = found.map_or(TechniqueSet::NONE, |it| it.techniques.and(derived));
            let has_path_to_member = call_path.is_some() && change.member.is_some();
            let closeness =
                if ran_old_version || runs_new_version == Some(true) || has_path_to_member {
                    Closeness::Runs
                } else if techniques == TechniqueSet::NONE.with(Technique::STATIC) {
                    Closeness::Referenced
                } else if change.member.is_none() && !change.reach.is_empty()
                    || techniques.has(Technique::METHOD)
                {
                    Closeness::DependsOn
                } else {
                    Closeness::UsesUnit
                };
            entries.push(Entry {
                change: index,
                closeness,
                reason: found.map(|found| found.reason),
                techniques,
                ran_old_version,
                runs_new_version,
                call_path,
                rank: Rank {
                    selects_nothing: found.is_none(),
                    closeness,
                    selecting_techniques: Reverse(techniques.index().count_ones()),
                    lacks_call_path: call_path.is_none(),
                    is_no_body_edit: !change.is_body_edit,
                    change: index,
                },
            });
        }
        entries.sort_by_key(|entry| entry.rank);
        entries
    }

    /// Whether the name of the entry's change holds that text, in capitals or not.
    pub fn is_named(&self, entry: &Entry<'_>, text: &str) -> bool {
        self.facts()[entry.change].name.to_lowercase().contains(&text.to_lowercase())
    }

    /// The techniques that select the test for an entry's change: "file method".
    pub fn selected_by(&self, entry: &Entry<'_>) -> String {
        if entry.reason.is_none() {
            return "new to this test".into();
        }
        let selecting = Technique::BUILT_IN.iter().filter(|it| entry.techniques.has(**it));
        selecting.map(|technique| technique.name()).collect::<Vec<_>>().join(" ")
    }

    /// Counts the changes by how they concern the test: "Of 41 changes, it runs 1 and only uses the
    /// class of 2." Returns `None` if there are no changes, or the study cannot tell.
    pub fn overview(
        &self,
        test_selection: &TestSelection,
        entries: &[Entry<'_>],
    ) -> Option<String> {
        let all = self.changes().len();
        if all == 0 || self.suite.derived().is_empty() {
            return None;
        }
        if entries.is_empty() {
            return self.overview_without_entries(test_selection);
        }
        let unit = self.wording().nouns().unit;
        let mut clauses = Vec::new();
        for closeness in Closeness::ALL {
            let count = entries.iter().filter(|entry| entry.closeness == closeness).count();
            let object = if all == 1 { "the only change".into() } else { count.to_string() };
            if count > 0 {
                clauses.push(match closeness {
                    Closeness::Runs => format!("runs {object}"),
                    Closeness::DependsOn => format!("depends on {object}"),
                    Closeness::UsesUnit if all == 1 => format!("uses the {unit} of {object}"),
                    Closeness::UsesUnit => format!("only uses the {unit} of {object}"),
                    Closeness::Referenced => format!("is tied only by references to {object}"),
                });
            }
        }
        let clauses = text::enumerate(&clauses);
        Some(if all == 1 {
            format!("It {clauses}.")
        } else {
            format!("Of {all} changes, it {clauses}.")
        })
    }

    fn overview_without_entries(&self, test_selection: &TestSelection) -> Option<String> {
        if !test_selection.reasons.is_empty() {
            return None;
        }
        let names = self.changed_dependencies();
        let changed = text::enumerate_some(names.iter().cloned(), MAX_NAMES);
        Some(format!("This commit changed {changed}, which it does not use."))
    }

    /// The names of the classes, files and libraries that the commit changed, each once.
    fn changed_dependencies(&self) -> &[String] {
        self.changed_dependencies.get_or_init(|| {
            let mut names: Vec<String> =
                self.changes().iter().map(|it| self.wording().dependency(&it.subject)).collect();
            names.sort();
            names.dedup();
            names
        })
    }
}

/// What a call path to the change ends at.
fn destination_of(change: &Change) -> Destination {
    match change.member.clone() {
        Some(member) => Destination::Member {
            unit: member.unit,
            name: member.name,
            signature: member.signature,
        },
        None => Destination::Outside(change.subject.clone()),
    }
}
