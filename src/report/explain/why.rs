//! Why a commit selected a test, or why it did not.

use std::collections::BTreeSet;

use super::commit::CommitReport;
use super::edges::EditedMember;
use super::evidence::ShownHunks;
use crate::report::analysis::STANDARD_TECHNIQUES;
use crate::report::prose::{Prose, Tone};
use crate::report::wording;
use crate::select::{Change, Reach, Reason, Rule, Technique, TestSelection};
use crate::study::{Cause, DependencyKind, DependencyState, Named, Position, RunRef, Trace};
use crate::text;

/// The most names that one sentence lists. The ranking of the commit's changes has them all.
const MAX_NAMES: usize = 6;
const NOT_RECORDED: &str = "not recorded";

/// A decision is what one technique does with a test, and why.
struct Decision {
    technique: Technique,
    is_selected: bool,
    explanation: String,
}

impl CommitReport<'_> {
    /// The suite's techniques, and then the standard ones that it lacks.
    pub fn explained_techniques(&self) -> Vec<Technique> {
        let own = Technique::in_order(self.suite.techniques());
        let lacking = STANDARD_TECHNIQUES.iter().filter(|it| !own.contains(it));
        own.iter().chain(lacking).copied().collect()
    }

    /// The run that the test was judged by.
    fn record(&self, test_selection: &TestSelection) -> Option<RunRef<'_>> {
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
                    _ => sentence,
                }
            }
        }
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
    fn spared(
        &self,
        test_selection: &TestSelection,
        technique: Technique,
        change: &Change,
    ) -> String {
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
        if !self.suite.derives(technique) {
            return vec![self.explain_imported(test_selection, technique).into()];
        }
        let mut sentences: Vec<String> = test_selection
            .reasons(technique)
            .map(|reason| self.sentence(test_selection, technique, reason))
            .collect();
        if sentences.is_empty() {
            let Some(selecting) = nearest_selecting(test_selection, technique) else {
                return vec![self.explain_unreached(test_selection, technique)];
            };
            for index in test_selection.reasons(selecting).filter_map(Reason::change) {
                sentences.push(self.spared(test_selection, technique, &self.changes()[index]));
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
        if let Some(found) = ignored().next() {
            let cause = found.reason.cause().name();
            return format!("it would skip this test even if the cause {cause} were not ignored");
        }
        "nothing that it depends on changed".into()
    }

    /// The whole explanation for one test: each technique's decision, what an audit found, each
    /// change that reached the test with its diff, and how the test last ended.
    pub fn explain_test(&self, test_selection: &TestSelection, techniques: &[Technique]) -> Prose {
        let mut prose = Prose::default();
        let decisions = techniques.iter().map(|&technique| Decision {
            technique,
            is_selected: test_selection.is_selected(technique),
            explanation: self.summarise_decision(test_selection, technique),
        });
        write_decisions(&mut prose, decisions.collect());
        self.write_audit(&mut prose, test_selection);

        if test_selection.all_reasons().next().is_some() {
            self.write_changes(&mut prose, test_selection, techniques);
        } else if !self.suite.derived().is_empty()
            && let Some(record) = self.record(test_selection)
            && let Some(trace) = record.trace()
        {
            self.write_unchanged_dependencies(&mut prose, record.since, &trace);
        }
        self.write_last_run(&mut prose, test_selection);
        if let Some(caveat) = wording::caveat(self.suite) {
            prose.gap();
            prose.say(Tone::Quiet, caveat);
        }
        prose
    }

    /// Writes each change that reached the test. Those that most techniques follow come first.
    fn write_changes(
        &self,
        prose: &mut Prose,
        test_selection: &TestSelection,
        techniques: &[Technique],
    ) {
        let reason_under = |technique: Technique, reason: Reason| {
            test_selection.reasons(technique).find(|other| other.change() == reason.change())
        };
        let mut reasons: Vec<Reason> = test_selection.all_reasons().collect();
        reasons.sort_by_cached_key(|&reason| {
            let is_skipping = |technique: &&Technique| reason_under(**technique, reason).is_none();
            Technique::BUILT_IN.iter().filter(is_skipping).count()
        });

        let mut shown = ShownHunks::default();
        for &reason in &reasons {
            let Some(index) = reason.change() else { continue };
            let change = &self.changes()[index];
            prose.gap();
            self.write_chain(prose, test_selection, change, &reason);

            // With a single reason, the decisions at the top have already said this.
            if reasons.len() > 1 {
                let mut decisions = Vec::new();
                for &technique in techniques {
                    if technique.index() == Technique::FILE.index()
                        || !self.suite.derives(technique)
                    {
                        continue;
                    }
                    let own_reason = reason_under(technique, reason);
                    let explanation = match own_reason {
                        Some(own_reason) => self.sentence(test_selection, technique, own_reason),
                        None => self.spared(test_selection, technique, change),
                    };
                    decisions.push(Decision {
                        technique,
                        is_selected: own_reason.is_some(),
                        explanation,
                    });
                }
                write_decisions(prose, decisions);
            }
            self.diff().show_change(prose, change, self.changes(), &mut shown);
        }
    }

    /// Writes the way from the test to the change: "test → dependency → member: kind of change".
    fn write_chain(
        &self,
        prose: &mut Prose,
        test_selection: &TestSelection,
        change: &Change,
        reason: &Reason,
    ) {
        let (dependency, subject) =
            (self.wording().dependency(&change.subject), self.wording().changed_thing(change));
        let in_file = [" in ", " of "]
            .iter()
            .find_map(|word| subject.strip_suffix(&format!("{word}{dependency}")));
        let member = in_file
            .or(subject.strip_prefix(&format!("{dependency}.")))
            .unwrap_or(&subject)
            .to_owned();
        let mut steps = vec![self.wording().test(&test_selection.test), dependency, member];
        steps.dedup();
        let last = steps.pop().unwrap_or_default();
        let paragraph = prose.paragraph();
        for step in steps {
            paragraph.text(Tone::Plain, step).text(Tone::Quiet, " → ");
        }
        paragraph
            .text(Tone::Strong, last)
            .text(Tone::Plain, format!(": {}", wording::kind_of_change(change)));
        if reason.cause() != Cause::Code {
            paragraph.text(Tone::Quiet, format!(" [{}]", reason.cause().name()));
        }
    }

    /// Shows why nothing selects the test: what the commit changed, and what the test depends on.
    fn write_unchanged_dependencies(&self, prose: &mut Prose, since: Position, trace: &Trace) {
        let changed: BTreeSet<String> = (self.changes().iter())
            .filter(|change| trace.find(&change.subject).is_none())
            .map(|change| self.wording().dependency(&change.subject))
            .collect();
        prose.gap();
        if !changed.is_empty() {
            let changed = text::enumerate_some(changed.into_iter(), MAX_NAMES);
            prose
                .say(Tone::Plain, format!("This commit changed {changed}, which it does not use."));
        }
        let recorded = &self.project.revisions[since];
        prose.say(
            Tone::Plain,
            format!(
                "Compared, by its record from commit {} ({}):",
                since.number(),
                recorded.short_id()
            ),
        );

        let exists = |dependency| {
            self.suite
                .states
                .get(self.position, dependency)
                .is_none_or(|state| state.digest.is_some())
        };
        let files = [
            DependencyKind::Resource,
            DependencyKind::File,
            DependencyKind::Presence,
            DependencyKind::Listing,
        ];
        let groups: [(&str, &[DependencyKind]); _] = [
            ("code", &[DependencyKind::Unit, DependencyKind::TestCode]),
            ("resources", &files),
            ("libraries", &[DependencyKind::Library]),
            ("harness", &[DependencyKind::Setting]),
        ];
        for (heading, kinds) in groups {
            let all =
                kinds.iter().flat_map(|kind| trace.of_kind(*kind)).map(|seen| &seen.dependency);
            let (present, absent): (Vec<_>, Vec<_>) =
                all.partition(|dependency| exists(dependency));
            let mut names: Vec<String> =
                present.into_iter().map(|it| self.wording().dependency(it)).collect();
            if !absent.is_empty() {
                names.push(format!("{} looked for in vain", text::count(absent.len(), "name")));
            }
            if !names.is_empty() {
                prose
                    .paragraph()
                    .lead(Tone::Quiet, format!("  {heading:<11}"))
                    .text(Tone::Plain, names.join(", "));
            }
        }
    }

    fn write_last_run(&self, prose: &mut Prose, test_selection: &TestSelection) {
        let last = if self.revision().is_working_tree {
            self.record(test_selection)
        } else {
            self.suite.tests.get(self.position, &test_selection.test)
        };
        let is_known =
            |run: &RunRef<'_>| run.outcome.known_name().is_some() || run.duration_ms.is_some();
        let Some(run) = last.filter(is_known) else { return };
        let at = run.since;
        let when = if at == self.position {
            "At this commit".into()
        } else {
            format!("When last run, at commit {},", at.number())
        };
        prose.gap();
        let tone = if run.outcome.is_failure() { Tone::Problem } else { Tone::Quiet };
        prose.say(tone, format!("{when} it {}.", wording::outcome(run)));
        for line in run.message.iter().flat_map(|message| message.lines()) {
            prose.say(Tone::Plain, line);
        }
        let Some(retries) = self.suite.retries.get(&at) else { return };
        for ((test, case), reruns) in retries {
            if *test == test_selection.test {
                let (failures, runs) = (reruns.failures, reruns.runs);
                let flaky = if failures < runs { ": flaky" } else { "" };
                prose.say(
                    Tone::Problem,
                    format!("{case} failed {failures} of {runs} tries{flaky}."),
                );
            }
        }
    }

    fn write_audit(&self, prose: &mut Prose, test_selection: &TestSelection) {
        let Some(audit) = self.suite.audits.get(&self.position) else { return };
        if let Some(recheck) = audit.rechecks.get(&test_selection.test) {
            prose.gap();
            prose.say(Tone::Problem, wording::recheck(recheck));
        }
        if let Some(run) = audit.runs.get(&test_selection.test) {
            prose.gap();
            let tone = if run.outcome.is_failure() { Tone::Problem } else { Tone::Plain };
            prose.say(
                tone,
                format!(
                    "The audit ran it here, and it {}.",
                    wording::outcome(RunRef::of(self.position, run))
                ),
            );
            for line in run.message.iter().flat_map(|message| message.lines()) {
                prose.say(Tone::Plain, line);
            }
        }
    }
}

/// The finest technique that selects a test which `technique` skips, among those that it narrows,
/// or else `file`. The changes that this one follows came closest to selecting the test.
fn nearest_selecting(test_selection: &TestSelection, technique: Technique) -> Option<Technique> {
    let narrowed = std::iter::successors(technique.coarser(), |finer| finer.coarser());
    narrowed.chain([Technique::FILE]).find(|other| test_selection.reasons(*other).next().is_some())
}

/// Writes a line for each technique: its name, whether it selects the test, and why.
fn write_decisions(prose: &mut Prose, decisions: Vec<Decision>) {
    let name_widths = decisions.iter().map(|decision| decision.technique.name().chars().count());
    let width = name_widths.fold("method".len(), usize::max) + 2;
    let mut previous_explanation = String::new();
    for Decision { technique, is_selected, explanation } in decisions {
        let name = format!("{:<width$}", technique.name());
        if explanation == NOT_RECORDED {
            prose.paragraph().lead(Tone::Quiet, name).text(Tone::Quiet, explanation);
            continue;
        }
        let (tone, word) =
            if is_selected { (Tone::Selected, "selected  ") } else { (Tone::Quiet, "skipped   ") };
        let paragraph = prose.paragraph().lead(Tone::Plain, name).lead(tone, word);
        if technique.is_within_methods() && explanation == previous_explanation {
            paragraph.text(Tone::Quiet, "likewise");
        } else {
            paragraph.text(Tone::Plain, &explanation);
        }
        previous_explanation = explanation;
    }
}
