//! Why a commit selected a test, or why it did not.

use std::collections::BTreeSet;

use super::commit::CommitReport;
use super::edges::EditedMember;
use crate::report::analysis::STANDARD_TECHNIQUES;
use crate::select::{self, Change, Reach, Reason, Rule, Technique, TestSelection};
use crate::study::{Cause, DependencyKind, DependencyState, Named, RunRef};

pub(super) const NOT_RECORDED: &str = "not recorded";

impl CommitReport<'_> {
    /// The suite's techniques, and then the standard ones that it lacks.
    pub fn explained_techniques(&self) -> Vec<Technique> {
        let own = Technique::in_order(self.suite.techniques());
        let lacking = STANDARD_TECHNIQUES.iter().filter(|it| !own.contains(it));
        own.iter().chain(lacking).copied().collect()
    }

    /// The run that the test was judged by.
    pub(super) fn record(&self, test_selection: &TestSelection) -> Option<RunRef<'_>> {
        self.suite.tests.get(self.revision().baseline?, &test_selection.test)
    }

    /// The old and the new state of what changed, such as a library, if they are known.
    fn versions(&self, change: &Change) -> Option<(&DependencyState, &DependencyState)> {
        let state = |position| self.suite.states.get(position, &change.subject);
        state(self.revision().baseline?).zip(state(self.position))
    }

    /// Words one reason for which the technique selects the test. The test is the implied subject.
    pub(super) fn sentence(
        &self,
        test_selection: &TestSelection,
        technique: Technique,
        reason: Reason,
    ) -> String {
        match reason {
            Reason::New if self.revision().baseline.is_none() => {
                "every test is new at the first commit".into()
            }
            Reason::New => "is new".into(),
            Reason::Unrecorded => "has no record of what it depends on".into(),
            Reason::Failed => "failed when it last ran".into(),
            Reason::Reached { change, .. } => {
                let change = &self.changes()[change as usize];
                let definition = technique.definition();
                if technique == Technique::STATIC {
                    return self.describe_references(&test_selection.test, change);
                }
                if let Rule::Independent(_) = definition.rule {
                    return format!(
                        "for {}, as {}",
                        self.wording().changed_thing(change),
                        definition.selects_when
                    );
                }
                let sentence =
                    self.describe_reach(test_selection, technique, change).unwrap_or_else(|| {
                        self.wording().why_used(change, &test_selection.test, self.versions(change))
                    });
                match reason.cause() {
                    Cause::Scaffolding => format!("only its scaffolding {sentence}"),
                    Cause::Loaded => sentence.replacen("uses ", "only loads ", 1),
                    _ => sentence,
                }
            }
        }
    }

    /// Gives the chain of references that leads from the test to the changed class.
    fn describe_references(&self, test: &str, change: &Change) -> String {
        let changed = &change.subject;
        let known = self.suite.references.as_ref().zip(self.revision().baseline);
        let chain =
            known.and_then(|(all, at)| select::reference_chain(all, at, test, &changed.name));
        let Some(mut chain) = chain.filter(|_| changed.kind == DependencyKind::Unit) else {
            let verb =
                if changed.kind == DependencyKind::TestCode { "is made of" } else { "runs with" };
            return format!("{verb} {}, which changed", self.wording().dependency(changed));
        };
        // The chain of one of the project's tests begins with that test's own class.
        if chain.len() > 1 && self.project.language.test_id(test).container == &*chain[0] {
            chain.remove(0);
        } else if self.project.language.test_id(test).container == &*changed.name {
            return format!("is in {}, which changed", self.wording().unit(&changed.name));
        }
        let names: Vec<String> = chain.iter().map(|unit| self.wording().unit(unit)).collect();
        format!("names {}, which changed", names.join(" → "))
    }

    /// Says how the change reached the test, if the technique knows more of that than `file` does.
    fn describe_reach(
        &self,
        test_selection: &TestSelection,
        technique: Technique,
        change: &Change,
    ) -> Option<String> {
        technique.coarser()?;
        let record = self.record(test_selection)?;
        match change.reach_of(technique).find(|reach| reach.holds(record))? {
            Reach::Crossed { danger, .. } => {
                Some(EditedMember::of(self.diff(), change)?.why_selected(technique, danger))
            }
            reach => self.wording().why_reached(change, reach, &test_selection.test),
        }
    }

    pub fn first_reason(
        &self,
        test_selection: &TestSelection,
        technique: Technique,
    ) -> Option<String> {
        let mut reasons = test_selection.reasons(technique);
        let first = self.sentence(test_selection, technique, reasons.next()?);
        Some(match reasons.count() {
            0 => first,
            more => format!("{first} (and {more} more)"),
        })
    }

    /// Says why the technique leaves out a test that another one selects for this change.
    pub(super) fn spared(
        &self,
        test_selection: &TestSelection,
        technique: Technique,
        change: &Change,
    ) -> String {
        if technique == Technique::STATIC {
            let changed = self.wording().dependency(&change.subject);
            return format!("no chain of class references leads from it to {changed}");
        }
        let Some(coarser) = technique.coarser() else {
            return format!(
                "by its rule, the change to {} does not select this test",
                self.wording().changed_thing(change)
            );
        };
        if technique.is_within_methods()
            && let Some(record) = self.record(test_selection)
            && change.reach.first().is_some_and(|reach| reach.holds(record))
            && let Some(edited) = EditedMember::of(self.diff(), change)
            && let Some(trace) = record.trace()
            && let Some(sentence) = edited.why_spared(technique, &trace)
        {
            // The test ran the changed member, but took another path through it.
            return sentence;
        }
        let is_for_change = |reason: Reason| {
            reason.change().is_some_and(|index| std::ptr::eq(&self.changes()[index], change))
        };
        if technique != Technique::METHOD
            && !technique.is_within_methods()
            && test_selection.reasons(coarser).any(is_for_change)
        {
            // The coarser technique follows this change, so it was this one's own rule that said no.
            return format!("it selects a test only when {}", technique.definition().selects_when);
        }
        self.wording().why_spared(change)
    }

    /// Explains the decision of a technique whose selections were imported without their reasons.
    fn explain_imported(
        &self,
        test_selection: &TestSelection,
        technique: Technique,
    ) -> &'static str {
        if !self.knows(technique) {
            return NOT_RECORDED;
        }
        let is_selected = test_selection.is_selected(technique);
        let has_dependencies = !self.suite.derived().is_empty();
        let is_reached = has_dependencies && !test_selection.reasons.is_empty();

        if technique.name() == "line" && self.suite.is_of_line_coverage() {
            return if is_selected && self.record(test_selection).is_none() {
                "is new"
            } else if is_selected {
                "ran a line at which a file changed, or next to it"
            } else if is_reached {
                "ran no line at or next to a change"
            } else {
                "ran no file that changed"
            };
        }
        if is_selected && has_dependencies && !is_reached {
            "as imported, although no change reached it"
        } else if !is_selected && is_reached {
            "as imported, although a change reached it"
        } else {
            "as imported"
        }
    }

    /// Every reason for which the technique selects the test or, if it does not, for which it skips
    /// the test. There is at least one, and two changes may give the same sentence.
    pub fn explain_decision(
        &self,
        test_selection: &TestSelection,
        technique: Technique,
    ) -> Vec<String> {
        let sentences = self.sentences_by_change(test_selection, technique);
        sentences.into_iter().map(|(_, sentence)| sentence).collect()
    }

    /// Like [`Self::explain_decision`], with the index of the change that each sentence is about.
    pub(super) fn sentences_by_change(
        &self,
        test_selection: &TestSelection,
        technique: Technique,
    ) -> Vec<(Option<usize>, String)> {
        if !self.suite.derives(technique) {
            return vec![(None, self.explain_imported(test_selection, technique).into())];
        }
        let mut sentences: Vec<_> = test_selection
            .reasons(technique)
            .map(|reason| (reason.change(), self.sentence(test_selection, technique, reason)))
            .collect();
        if sentences.is_empty() {
            let Some(selecting) = nearest_selecting(test_selection, technique) else {
                return vec![(None, self.explain_unreached(test_selection, technique))];
            };
            for index in test_selection.reasons(selecting).filter_map(Reason::change) {
                let sentence = self.spared(test_selection, technique, &self.changes()[index]);
                sentences.push((Some(index), sentence));
            }
        }
        sentences
    }

    /// Explains the technique's decision in one line: its first reason, and how many others there are.
    pub(super) fn summarise_decision(
        &self,
        test_selection: &TestSelection,
        technique: Technique,
    ) -> String {
        let sentences = self.explain_decision(test_selection, technique);
        match sentences.iter().collect::<BTreeSet<_>>().len() {
            0 | 1 => sentences.first().cloned().unwrap_or_default(),
            distinct => format!("{} (and {} more below)", sentences[0], distinct - 1),
        }
    }

    /// Says why neither the technique nor `file` selects the test.
    fn explain_unreached(&self, test_selection: &TestSelection, technique: Technique) -> String {
        let ignored = || test_selection.reasons.iter().filter(|found| found.is_ignored);
        if let Some(found) = ignored().find(|found| found.techniques.has(technique)) {
            let sentence = self.sentence(test_selection, technique, found.reason);
            return format!("{sentence}, but the cause {} is ignored", found.reason.cause().name());
        }
        if technique == Technique::STATIC {
            return "no chain of class references leads from it to a change".into();
        }
        if let Some(found) = ignored().next() {
            let cause = found.reason.cause().name();
            return format!("it would skip this test even if the cause {cause} were not ignored");
        }
        let trace = self.record(test_selection).and_then(RunRef::trace);
        let is_loaded =
            |change: &&Change| trace.iter().any(|it| it.find(&change.subject).is_some());
        if let Some(change) = self.changes().iter().find(is_loaded) {
            let class = self.wording().dependency(&change.subject);
            return format!("only loads {class}, and loading it shows nothing of the change");
        }
        "nothing that it depends on changed".into()
    }
}

/// The finest technique that selects a test which `technique` skips, among those that it narrows,
/// or else `file`. The changes that this one follows came closest to selecting the test.
fn nearest_selecting(test_selection: &TestSelection, technique: Technique) -> Option<Technique> {
    let narrowed = std::iter::successors(technique.coarser(), |finer| finer.coarser());
    narrowed.chain([Technique::FILE]).find(|other| test_selection.reasons(*other).next().is_some())
}
