//! Why a commit selected a test, or why it did not.

use std::collections::BTreeSet;

use super::commit::CommitReport;
use super::edges::Paths;
use super::evidence::ShownHunks;
use crate::report::prose::{Prose, Tone};
use crate::report::table::{Table, push_row};
use crate::report::wording::{self, short_name};
use crate::select::{Change, Reach, Reason, Rule, Technique, TestSelection};
use crate::study::{Cause, DependencyKind, Name, Position, RunRef, Trace};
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
    /// The suite's techniques, and then the built-in ones that it lacks.
    pub fn explained_techniques(&self) -> Vec<Technique> {
        let own = Technique::in_order(self.suite.techniques());
        let lacking = Technique::BUILT_IN.iter().filter(|it| !own.contains(it));
        own.iter().chain(lacking).copied().collect()
    }

    /// The run that the test was judged by.
    fn record(&self, test_selection: &TestSelection) -> Option<RunRef<'_>> {
        self.suite.tests.get(self.revision().baseline?, &test_selection.test)
    }

    /// The old and the new version of what changed, such as a library, if they are known and
    /// differ.
    fn versions(&self, change: &Change) -> Option<(&Name, &Name)> {
        let label = |position| self.suite.states.get(position, &change.subject)?.label.as_ref();
        label(self.revision().baseline?).zip(label(self.position)).filter(|(old, new)| old != new)
    }

    /// Words one reason for which the technique selects the test. The test is the implied subject.
    fn sentence(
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
                        wording::subject(change),
                        definition.selects_when
                    );
                }
                let sentence =
                    self.describe_reach(test_selection, technique, change).unwrap_or_else(|| {
                        wording::observed(change, &test_selection.test, self.versions(change))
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
                Some(Paths::of(self.diff(), change)?.selected(technique, danger))
            }
            reach => wording::reached(change, reach, &test_selection.test),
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

    /// Why a finer technique leaves out a test that `file` selects for this change.
    fn spared(
        &self,
        test_selection: &TestSelection,
        technique: Technique,
        change: &Change,
    ) -> String {
        if technique.coarser().is_none() {
            return format!("its rule does not lead from {} to it", wording::subject(change));
        }
        if technique.is_within_methods()
            && let Some(record) = self.record(test_selection)
            && change.reach.first().is_some_and(|reach| reach.holds(record))
            && let Some(paths) = Paths::of(self.diff(), change)
            && let Some(trace) = record.trace()
            && let Some(sentence) = paths.spared(technique, &trace)
        {
            // The test ran the changed member, but took another path through it.
            return sentence;
        }
        wording::spared(change)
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

    /// Explains the technique's decision in one line: its first reason, and how many others there are.
    fn summarise_decision(&self, test_selection: &TestSelection, technique: Technique) -> String {
        if !self.suite.derives(technique) {
            return self.explain_imported(test_selection, technique).into();
        }
        let mut sentences: Vec<String> = test_selection
            .reasons(technique)
            .map(|reason| self.sentence(test_selection, technique, reason))
            .collect();
        if sentences.is_empty() {
            if test_selection.reasons(Technique::FILE).next().is_none() {
                return self.explain_unreached(test_selection);
            }
            sentences = self.explain_skipped_changes(test_selection, technique);
        }
        match sentences.iter().collect::<BTreeSet<_>>().len() {
            0 | 1 => sentences.first().cloned().unwrap_or_default(),
            distinct => format!("{} (and {} more below)", sentences[0], distinct - 1),
        }
    }

    /// Says why not even `file` selects the test.
    fn explain_unreached(&self, test_selection: &TestSelection) -> String {
        let Some(reason) = test_selection.ignored().next() else {
            return "nothing that it depends on changed".into();
        };
        let sentence = self.sentence(test_selection, Technique::FILE, reason);
        format!("{sentence}, but the cause {} is ignored", reason.cause().name())
    }

    /// Says why the technique skips the test, for each change that a coarser one selects it for.
    /// The changes that `method` follows are preferred, as they came closest to selecting it.
    fn explain_skipped_changes(
        &self,
        test_selection: &TestSelection,
        technique: Technique,
    ) -> Vec<String> {
        let is_selected_by_method = test_selection.reasons(Technique::METHOD).next().is_some();
        let coarser = if is_selected_by_method { Technique::METHOD } else { Technique::FILE };
        let changes = test_selection.reasons(coarser).filter_map(Reason::change);
        changes
            .map(|index| self.spared(test_selection, technique, &self.changes()[index]))
            .collect()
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
            (wording::dependency(&change.subject), wording::subject(change));
        let in_file = [" in ", " of "]
            .iter()
            .find_map(|word| subject.strip_suffix(&format!("{word}{dependency}")));
        let member = in_file
            .or(subject.strip_prefix(&format!("{dependency}.")))
            .unwrap_or(&subject)
            .to_owned();
        let mut steps = vec![short_name(&test_selection.test), dependency, member];
        steps.dedup();
        let last = steps.pop().unwrap_or_default();
        let paragraph = prose.paragraph();
        for step in steps {
            paragraph.text(Tone::Plain, step).text(Tone::Quiet, " → ");
        }
        paragraph
            .text(Tone::Strong, last)
            .text(Tone::Plain, format!(": {}", wording::what(change)));
        if reason.cause() != Cause::Code {
            paragraph.text(Tone::Quiet, format!(" [{}]", reason.cause().name()));
        }
    }

    /// Shows why nothing selects the test: what the commit changed, and what the test depends on.
    fn write_unchanged_dependencies(&self, prose: &mut Prose, since: Position, trace: &Trace) {
        let changed: BTreeSet<String> = (self.changes().iter())
            .filter(|change| trace.find(&change.subject).is_none())
            .map(|change| wording::dependency(&change.subject))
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
            let mut names: Vec<String> = present.into_iter().map(wording::dependency).collect();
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

    pub fn reasons_table() -> Table {
        Table::new(&[
            "project",
            "commit",
            "suite",
            "technique",
            "test",
            "selected",
            "cause",
            "dependency",
            "subject",
            "change",
            "reason",
            "file",
            "line",
        ])
    }

    /// A row for each reason, or one row that says why there is none.
    pub fn add_reasons(
        &self,
        table: &mut Table,
        test_selection: &TestSelection,
        technique: Technique,
    ) {
        let mut reasons: Vec<Option<Reason>> = Vec::new();
        if self.suite.derives(technique) {
            reasons.extend(test_selection.reasons(technique).map(Some));
        }
        if reasons.is_empty() {
            reasons.push(None);
        }
        for reason in reasons {
            let change = reason.and_then(Reason::change).map(|index| &self.changes()[index]);
            let (file, line) = change.map(|change| self.diff().place(change)).unwrap_or_default();
            push_row!(
                table,
                &*self.project.name,
                self.revision(),
                &*self.suite.name,
                technique.name(),
                &*test_selection.test,
                self.knows(technique).then(|| test_selection.is_selected(technique)),
                reason.map(|reason| reason.cause().name()),
                change.map(|change| &*change.subject.name),
                change.map(wording::subject),
                change.map(wording::what),
                reason.map_or_else(
                    || self.summarise_decision(test_selection, technique),
                    |reason| self.sentence(test_selection, technique, reason)
                ),
                file,
                line.map(u64::from),
            );
        }
    }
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
