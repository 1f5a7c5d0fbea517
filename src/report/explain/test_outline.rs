//! The explanation of one test at one commit: a summary, and then an entry for each change.

use std::collections::BTreeSet;

use super::commit::CommitReport;
use super::entries::{Closeness, Entry};
use super::outline::{Outline, OutlineLine};
use super::why::NOT_RECORDED;
use crate::report::prose::Tone;
use crate::report::wording;
use crate::select::{Reason, Technique, TestSelection};
use crate::study::{Cause, DependencyKind, Named, Position, RunRef, Trace};
use crate::text;

/// So many entries are listed at once. The others are folded away, by their closeness.
const MAX_ENTRIES: usize = 8;
/// So many of a test's dependencies of one kind are named at once.
const MAX_DEPENDENCIES: usize = 12;
/// With more techniques than this, those that are not recorded share a line.
const MAX_DECISIONS: usize = 4;

/// A decision is what one technique does with a test, and why.
struct Decision {
    technique: Technique,
    verdict: Verdict,
    explanation: String,
    /// How many other reasons it has.
    more: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Selected,
    Skipped,
    /// The technique selects the test, but for another change than the one at hand.
    SelectedForAnother,
}

impl CommitReport<'_> {
    /// Explains one test, with only the most telling change unfolded.
    pub fn explain_test(
        &self,
        test_selection: &TestSelection,
        techniques: &[Technique],
    ) -> Outline {
        self.explain_test_unfolding(test_selection, techniques, None)
    }

    /// Explains one test: a summary with each technique's decision, what an audit found, an entry
    /// for each change, and how the test last ended. If `wanted` is given, the changes whose names
    /// hold it come first, and are unfolded.
    pub fn explain_test_unfolding(
        &self,
        test_selection: &TestSelection,
        techniques: &[Technique],
        wanted: Option<&str>,
    ) -> Outline {
        let mut entries = self.entries(test_selection);
        let mut outline = Outline::default();
        if let Some(overview) = self.overview(test_selection, &entries) {
            outline.say(Tone::Plain, overview);
        }
        let decisions: Vec<Decision> =
            techniques.iter().map(|it| self.decision(test_selection, *it, &entries)).collect();
        write_decisions(&mut outline, &decisions);
        outline.gap();
        for line in &mut outline.lines {
            line.is_summary = true;
        }
        self.write_audit(&mut outline, test_selection);

        let mut unfolded = 1;
        if let Some(wanted) = wanted {
            let is_wanted = |entry: &Entry<'_>| self.is_named(entry, wanted);
            entries.sort_by_cached_key(|entry| !is_wanted(entry));
            unfolded = entries.iter().filter(|entry| is_wanted(entry)).count();
            if unfolded == 0 {
                outline.say(Tone::Problem, format!("It uses no change that is named {wanted:?}."));
            }
        }
        self.write_entries(&mut outline, test_selection, &entries, unfolded, &decisions);
        self.write_other_changes(&mut outline, test_selection, &entries);
        if test_selection.all_reasons().next().is_none()
            && !self.suite.derived().is_empty()
            && let Some(record) = self.record(test_selection)
            && let Some(trace) = record.trace()
        {
            self.write_compared(&mut outline, record.since, &trace);
        }

        self.write_last_run(&mut outline, test_selection);
        if !entries.is_empty() {
            self.diff().note_missing_source(&mut outline);
        }
        if let Some(caveat) = wording::caveat(self.suite) {
            outline.gap();
            outline.say(Tone::Quiet, caveat);
        }
        outline.lines.pop_if(|last| last.is_blank());
        outline
    }

    /// A technique's decision, with the reason that comes from the most telling change.
    fn decision(
        &self,
        test_selection: &TestSelection,
        technique: Technique,
        entries: &[Entry<'_>],
    ) -> Decision {
        let sentences = self.sentences_by_change(test_selection, technique);
        let distinct: BTreeSet<&String> = sentences.iter().map(|(_, sentence)| sentence).collect();
        let sentence_for = |change: Option<usize>| sentences.iter().find(|it| it.0 == change);
        let first = sentence_for(None)
            .or_else(|| entries.iter().find_map(|entry| sentence_for(Some(entry.change))));
        Decision {
            technique,
            verdict: if test_selection.is_selected(technique) {
                Verdict::Selected
            } else {
                Verdict::Skipped
            },
            explanation: first.or(sentences.first()).map(|it| it.1.clone()).unwrap_or_default(),
            more: distinct.len().saturating_sub(1),
        }
    }

    /// Lists the first entries, of which so many are unfolded, and folds the rest away in groups.
    fn write_entries(
        &self,
        outline: &mut Outline,
        test_selection: &TestSelection,
        entries: &[Entry<'_>],
        unfolded: usize,
        summary: &[Decision],
    ) {
        let are_few = entries.len() <= MAX_ENTRIES + 2;
        let (listed, rest) =
            entries.split_at(if are_few { entries.len() } else { MAX_ENTRIES.max(unfolded) });
        for (nth, entry) in listed.iter().enumerate() {
            let body = self.entry_body(test_selection, entry, summary);
            outline.nest(self.entry_heading(entry), body, nth < unfolded);
        }
        for closeness in Closeness::ALL {
            let (mut group, mut count) = (Outline::default(), 0);
            for entry in rest.iter().filter(|entry| entry.closeness == closeness) {
                let body = self.entry_body(test_selection, entry, summary);
                group.nest(self.entry_heading(entry), body, false);
                count += 1;
            }
            if count == 0 {
                continue;
            }
            let has_listed = listed.iter().any(|entry| entry.closeness == closeness);
            let changes = text::count(count, if has_listed { "more change" } else { "change" });
            let heading = match closeness {
                Closeness::Runs => format!("{changes} that it runs"),
                Closeness::DependsOn => format!("{changes} that it depends on"),
                Closeness::Referenced => format!("{changes} to which only references lead"),
                Closeness::UsesUnit => {
                    format!("{changes} of which it only uses the {}", self.wording().nouns().unit)
                }
            };
            outline.nest(OutlineLine::saying(Tone::Plain, heading), group, false);
        }
    }

    /// "Money.round(long)  body changed", with the techniques that select the test for it.
    pub(super) fn entry_heading(&self, entry: &Entry<'_>) -> OutlineLine {
        let change = &self.changes()[entry.change];
        let mut heading = OutlineLine::saying(Tone::Strong, &self.facts()[entry.change].name);
        heading.paragraph.text(Tone::Plain, format!("  {}", wording::kind_of_change(change)));
        if let Some(cause) = entry.reason.map(Reason::cause).filter(|it| *it != Cause::Code) {
            heading.paragraph.text(Tone::Quiet, format!(" [{}]", cause.name()));
        }
        heading.set_aside(&self.selected_by(entry));
        heading.place = self.diff().source_place(change);
        heading
    }

    /// The way to the change, its diff, and what each technique makes of it unless the summary has
    /// said so.
    fn entry_body(
        &self,
        test_selection: &TestSelection,
        entry: &Entry<'_>,
        summary: &[Decision],
    ) -> Outline {
        let change = &self.changes()[entry.change];
        let mut body = self.way_to(entry);
        self.diff().show_change(&mut body, change, self.changes());
        let Some(reason) = entry.reason else { return body };

        let (mut decisions, mut has_news) = (Vec::new(), false);
        for told in summary.iter().filter(|told| self.suite.derives(told.technique)) {
            let technique = told.technique;
            let is_selected = entry.techniques.has(technique);
            let explanation = if is_selected {
                self.sentence(test_selection, technique, reason)
            } else {
                self.spared(test_selection, technique, change)
            };
            has_news |= explanation != told.explanation;
            let verdict = match told.verdict {
                _ if is_selected => Verdict::Selected,
                Verdict::Selected => Verdict::SelectedForAnother,
                other => other,
            };
            decisions.push(Decision { technique, verdict, explanation, more: 0 });
        }
        if has_news {
            write_decisions(&mut body, &decisions);
        }
        body
    }

    /// Folds the changes that have no entry into a line for those that are ignored, and a line for
    /// the others.
    fn write_other_changes(
        &self,
        outline: &mut Outline,
        test_selection: &TestSelection,
        entries: &[Entry<'_>],
    ) {
        if self.suite.derived().is_empty() {
            return;
        }
        let listed: BTreeSet<usize> = entries.iter().map(|entry| entry.change).collect();
        let ignored: BTreeSet<usize> =
            test_selection.ignored().filter_map(Reason::change).collect();
        let (mut of_ignored, mut of_unused) = (Outline::default(), Outline::default());
        for (index, change) in self.changes().iter().enumerate() {
            if !listed.contains(&index) {
                let list = if ignored.contains(&index) { &mut of_ignored } else { &mut of_unused };
                let line = list.say(Tone::Plain, &self.facts()[index].name);
                line.paragraph.text(Tone::Quiet, format!("  {}", wording::kind_of_change(change)));
            }
        }
        let has_no_record = test_selection.reasons.iter().any(|found| {
            found.reason == Reason::Unrecorded
                || (found.reason == Reason::New && entries.is_empty())
        });
        let unused =
            if has_no_record { "that it is not known to use" } else { "that it does not use" };
        for (list, words) in [(of_ignored, "whose cause is ignored"), (of_unused, unused)] {
            if !list.lines.is_empty() {
                let heading = format!("{} {words}", text::count(list.lines.len(), "change"));
                outline.nest(OutlineLine::saying(Tone::Quiet, heading), list, false);
            }
        }
    }

    /// Shows what the test depends on, none of which has selected it.
    fn write_compared(&self, outline: &mut Outline, since: Position, trace: &Trace) {
        let (number, id) = (since.number(), self.project.revisions[since].short_id());
        outline.gap();
        outline.say(Tone::Plain, format!("Compared, by its record from commit {number} ({id}):"));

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
            if names.is_empty() {
                continue;
            }
            let rest = names.split_off(names.len().min(MAX_DEPENDENCIES));
            let mut line = OutlineLine::saying(Tone::Plain, names.join(", "));
            if rest.is_empty() {
                line.paragraph.lead(Tone::Quiet, format!("  {heading:<11}"));
                outline.lines.push(line);
                continue;
            }
            line.paragraph.lead(Tone::Quiet, format!("{heading:<11}"));
            line.paragraph.text(Tone::Quiet, format!(" and {} more", rest.len()));
            let mut body = Outline::default();
            body.say(Tone::Plain, rest.join(", ")).paragraph.lead(Tone::Quiet, " ".repeat(11));
            outline.nest(line, body, false);
        }
    }

    fn write_last_run(&self, outline: &mut Outline, test_selection: &TestSelection) {
        let last = if self.revision().is_working_tree {
            self.record(test_selection)
        } else {
            self.suite.tests.get(self.position, &test_selection.test)
        };
        let is_known =
            |run: &RunRef<'_>| run.outcome.known_name().is_some() || run.duration_ms.is_some();
        let Some(mut run) = last.filter(is_known) else { return };
        while run.is_carried
            && let Some(baseline) = self.project.revisions[run.since].baseline
            && let Some(earlier) = self.suite.tests.get(baseline, &test_selection.test)
        {
            run = earlier;
        }
        let at = run.since;
        let when = if at == self.position {
            "At this commit".into()
        } else {
            format!("When last run, at commit {},", at.number())
        };
        outline.gap();
        let tone = if run.outcome.is_failure() { Tone::Problem } else { Tone::Quiet };
        outline.say(tone, format!("{when} it {}.", wording::outcome(run)));
        for line in run.message.iter().flat_map(|message| message.lines()) {
            outline.say(Tone::Plain, line);
        }
        let Some(retries) = self.suite.retries.get(&at) else { return };
        for ((test, case), reruns) in retries {
            if *test == test_selection.test {
                let (failures, runs) = (reruns.failures, reruns.runs);
                let flaky = if failures < runs { ": flaky" } else { "" };
                outline.say(
                    Tone::Problem,
                    format!("{case} failed {failures} of {runs} tries{flaky}."),
                );
            }
        }
    }

    fn write_audit(&self, outline: &mut Outline, test_selection: &TestSelection) {
        let Some(audit) = self.suite.audits.get(&self.position) else { return };
        if let Some(recheck) = audit.rechecks.get(&test_selection.test) {
            outline.say(Tone::Problem, wording::recheck(recheck));
            outline.gap();
        }
        if let Some(run) = audit.runs.get(&test_selection.test) {
            let tone = if run.outcome.is_failure() { Tone::Problem } else { Tone::Plain };
            outline.say(
                tone,
                format!(
                    "The audit ran it here, and it {}.",
                    wording::outcome(RunRef::of(self.position, run))
                ),
            );
            for line in run.message.iter().flat_map(|message| message.lines()) {
                outline.say(Tone::Plain, line);
            }
            outline.gap();
        }
    }
}

/// Writes a line for each technique: its name, whether it selects the test, and why.
fn write_decisions(outline: &mut Outline, decisions: &[Decision]) {
    let name_widths = decisions.iter().map(|decision| decision.technique.name().chars().count());
    let width = name_widths.fold("method".len(), usize::max) + 2;
    let mut unrecorded = Vec::new();
    let mut previous = None;
    for Decision { technique, verdict, explanation, more } in decisions {
        let name = format!("{:<width$}", technique.name());
        if explanation == NOT_RECORDED {
            if decisions.len() > MAX_DECISIONS {
                unrecorded.push(technique.name());
            } else {
                outline.say(Tone::Quiet, explanation).paragraph.lead(Tone::Quiet, name);
            }
            continue;
        }
        let (tone, word) = match verdict {
            Verdict::Selected => (Tone::Selected, "selected  "),
            Verdict::Skipped => (Tone::Quiet, "skipped   "),
            Verdict::SelectedForAnother => (Tone::Quiet, "not for this change: "),
        };
        let paragraph = outline.line().paragraph.lead(Tone::Plain, name).lead(tone, word);
        if technique.is_within_methods() && previous == Some((explanation, more)) {
            paragraph.text(Tone::Quiet, "likewise");
        } else {
            paragraph.text(Tone::Plain, explanation);
            if *more > 0 {
                paragraph.text(Tone::Quiet, format!(" (and {more} more)"));
            }
        }
        previous = Some((explanation, more));
    }
    if !unrecorded.is_empty() {
        outline.say(Tone::Quiet, format!("{}  {NOT_RECORDED}", unrecorded.join(", ")));
    }
}
