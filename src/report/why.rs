//! Why a commit selected a test, or why it did not.

use std::collections::BTreeSet;

use super::commit::CommitReport;
use super::evidence::Shown;
use super::paths::Paths;
use super::prose::{Prose, Tone};
use super::table::{Table, push_row};
use super::wording::{self, short_name};
use crate::select::{Change, Reach, Reason, Rule, Technique, Verdict};
use crate::study::{Cause, DependencyKind, Name, Position, Record, Trace};
use crate::text;

/// In one sentence. The ranking of the commit's changes has them all.
const MAX_NAMES: usize = 6;
const NOT_RECORDED: &str = "not recorded";

impl CommitReport<'_> {
    /// The suite's techniques, and then the built-in ones that it lacks.
    pub fn explained_techniques(&self) -> Vec<Technique> {
        let own = Technique::in_order(self.suite.techniques());
        let lacking = Technique::BUILT_IN.iter().filter(|it| !own.contains(it));
        own.iter().chain(lacking).copied().collect()
    }

    /// The run that the test was judged by.
    fn record(&self, verdict: &Verdict) -> Option<Record<'_>> {
        self.suite.tests.get(self.revision().baseline?, &verdict.test)
    }

    fn versions(&self, change: &Change) -> Option<(&Name, &Name)> {
        let label = |position| self.suite.states.get(position, &change.subject)?.label.as_ref();
        label(self.revision().baseline?).zip(label(self.position)).filter(|(old, new)| old != new)
    }

    fn sentence(&self, verdict: &Verdict, technique: Technique, reason: Reason) -> String {
        match reason {
            Reason::New if self.revision().baseline.is_none() => {
                "every test is new at the first commit".into()
            }
            Reason::New => "is new".into(),
            Reason::Unrecorded => "has no record of what it depends on".into(),
            Reason::Failed => "failed when it last ran".into(),
            Reason::Reached { change, .. } => {
                let change = &self.changes()[change as usize];
                if let Rule::Independent(_) = technique.definition().rule {
                    let (subject, rule) =
                        (wording::subject(change), technique.definition().selects_when);
                    return format!("for {subject}, as {rule}");
                }
                let record = technique.coarser().and_then(|_| self.record(verdict));
                let reach =
                    record.and_then(|it| change.reach_of(technique).find(|reach| reach.holds(it)));
                let finer = reach.and_then(|reach| match reach {
                    Reach::Crossed { danger, .. } => {
                        Some(Paths::of(self.diff(), change)?.selected(technique, danger))
                    }
                    reach => wording::reached(change, reach, &verdict.test),
                });
                let sentence = finer.unwrap_or_else(|| {
                    wording::observed(change, &verdict.test, self.versions(change))
                });
                match reason.cause() {
                    Cause::Scaffolding => format!("only its scaffolding {sentence}"),
                    _ => sentence,
                }
            }
        }
    }

    pub(super) fn first_reason(&self, verdict: &Verdict, technique: Technique) -> Option<String> {
        let mut reasons = verdict.reasons(technique);
        let first = self.sentence(verdict, technique, reasons.next()?);
        Some(match reasons.count() {
            0 => first,
            more => format!("{first} (and {more} more)"),
        })
    }

    /// Why a finer technique leaves out a test that `file` selects for this change.
    fn spared(&self, verdict: &Verdict, technique: Technique, change: &Change) -> String {
        if technique.coarser().is_none() {
            return format!("its rule does not lead from {} to it", wording::subject(change));
        }
        let ran_it = |it: &Record<'_>| change.reach.first().is_some_and(|reach| reach.holds(*it));
        let record = self.record(verdict).filter(|_| technique.is_within_methods()).filter(ran_it);
        let by_path =
            record.and_then(|it| Paths::of(self.diff(), change)?.spared(technique, &it.trace()?));
        by_path.unwrap_or_else(|| wording::spared(change))
    }

    /// For a technique whose selections an import has brought, or not even those.
    fn hearsay(&self, verdict: &Verdict, technique: Technique) -> String {
        let is_by_lines = technique.name() == "line" && self.suite.is_of_line_coverage();
        let is_reached = (!self.suite.derived().is_empty()).then_some(!verdict.grounds.is_empty());
        match (verdict.is_selected(technique), is_reached) {
            _ if !self.knows(technique) => NOT_RECORDED,
            (true, _) if is_by_lines && self.record(verdict).is_none() => "is new",
            (true, _) if is_by_lines => "ran a line at which a file changed, or next to it",
            (false, Some(true)) if is_by_lines => "ran no line at or next to a change",
            (false, _) if is_by_lines => "ran no file that changed",
            (true, Some(false)) => "as imported, although no change reached it",
            (false, Some(true)) => "as imported, although a change reached it",
            _ => "as imported",
        }
        .into()
    }

    /// The technique's decision in one line.
    fn gist(&self, verdict: &Verdict, technique: Technique) -> String {
        if !self.suite.derives(technique) {
            return self.hearsay(verdict, technique);
        }
        let [own, by_file, by_method] = [technique, Technique::FILE, Technique::METHOD]
            .map(|technique| verdict.reasons(technique).collect::<Vec<_>>());
        let sentences: Vec<String> = match (&own[..], &by_file[..]) {
            ([], []) => {
                return match verdict.ignored().next() {
                    Some(reason) => format!(
                        "{}, but the cause {} is ignored",
                        self.sentence(verdict, Technique::FILE, reason),
                        reason.cause().name()
                    ),
                    None => "nothing that it depends on changed".into(),
                };
            }
            // What only just spared it says most.
            ([], all) => Some(&by_method[..])
                .filter(|it| !it.is_empty())
                .unwrap_or(all)
                .iter()
                .filter_map(|reason| {
                    Some(self.spared(verdict, technique, &self.changes()[reason.change()?]))
                })
                .collect(),
            (reasons, _) => {
                reasons.iter().map(|reason| self.sentence(verdict, technique, *reason)).collect()
            }
        };
        match sentences.iter().collect::<BTreeSet<_>>().len() {
            0 | 1 => sentences.first().cloned().unwrap_or_default(),
            distinct => format!("{} (and {} more below)", sentences[0], distinct - 1),
        }
    }

    pub fn explain_test(&self, verdict: &Verdict, techniques: &[Technique]) -> Prose {
        let mut prose = Prose::default();
        let gists =
            techniques.iter().map(|&it| (it, verdict.is_selected(it), self.gist(verdict, it)));
        decisions(&mut prose, gists);
        self.audit(&mut prose, verdict);

        // Those that finer techniques follow too come first.
        let finer = |technique: Technique, reason: &Reason| {
            verdict.reasons(technique).find(|it| it.change() == reason.change())
        };
        let mut reasons: Vec<Reason> = verdict.all_reasons().collect();
        reasons.sort_by_cached_key(|reason| {
            Technique::BUILT_IN.iter().filter(|it| finer(**it, reason).is_none()).count()
        });
        let shown = &mut Shown::new();
        for reason in &reasons {
            let Some(change) = reason.change().map(|index| &self.changes()[index]) else {
                continue;
            };
            prose.gap();
            self.chain(&mut prose, verdict, change, reason);
            let each = techniques.iter().filter(|it| {
                reasons.len() > 1
                    && it.index() != Technique::FILE.index()
                    && self.suite.derives(**it)
            });
            decisions(
                &mut prose,
                each.map(|&technique| match finer(technique, reason) {
                    Some(finer) => (technique, true, self.sentence(verdict, technique, finer)),
                    None => (technique, false, self.spared(verdict, technique, change)),
                }),
            );
            self.diff().show_change(&mut prose, change, self.changes(), shown);
        }
        if let Some((since, trace)) =
            self.record(verdict).and_then(|run| Some((run.since, run.trace()?)))
            && reasons.is_empty()
            && !self.suite.derived().is_empty()
        {
            self.compared(&mut prose, since, &trace);
        }
        self.last_run(&mut prose, verdict);
        if let Some(caveat) = wording::caveat(self.suite) {
            prose.gap();
            prose.say(Tone::Quiet, caveat);
        }
        prose
    }

    /// Test, dependency, member, kind of change.
    fn chain(&self, prose: &mut Prose, verdict: &Verdict, change: &Change, reason: &Reason) {
        let (dependency, subject) =
            (wording::dependency(&change.subject), wording::subject(change));
        let in_file = [" in ", " of "]
            .iter()
            .find_map(|word| subject.strip_suffix(&format!("{word}{dependency}")));
        let member = in_file
            .or(subject.strip_prefix(&format!("{dependency}.")))
            .unwrap_or(&subject)
            .to_owned();
        let mut steps = vec![short_name(&verdict.test), dependency, member];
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

    fn compared(&self, prose: &mut Prose, since: Position, trace: &Trace) {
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
            format!("Compared, by its record from commit {} ({}):", since + 1, recorded.short_id()),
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

    fn last_run(&self, prose: &mut Prose, verdict: &Verdict) {
        let last = match self.revision().is_working_tree() {
            true => self.record(verdict),
            false => self.suite.tests.get(self.position, &verdict.test),
        };
        let is_known =
            |run: &Record<'_>| run.outcome.known_name().is_some() || run.duration_ms.is_some();
        let Some(run) = last.filter(is_known) else { return };
        let at = run.since;
        let when = if at == self.position {
            "At this commit".into()
        } else {
            format!("When last run, at commit {},", at + 1)
        };
        prose.gap();
        let tone = if run.outcome.is_failure() { Tone::Problem } else { Tone::Quiet };
        prose.say(tone, format!("{when} it {}.", wording::outcome(run)));
        run.message
            .iter()
            .flat_map(|message| message.lines())
            .for_each(|line| prose.say(Tone::Plain, line));
        let retried = self.suite.retries.get(&at).into_iter().flatten();
        for ((_, case), it) in retried.filter(|((test, _), _)| *test == verdict.test) {
            let flaky = if it.failures < it.runs { ": flaky" } else { "" };
            prose.say(
                Tone::Problem,
                format!("{case} failed {} of {} tries{flaky}.", it.failures, it.runs),
            );
        }
    }

    fn audit(&self, prose: &mut Prose, verdict: &Verdict) {
        let Some(audit) = self.suite.audits.get(&self.position) else { return };
        if let Some(inquest) = audit.inquests.get(&verdict.test) {
            prose.gap();
            prose.say(Tone::Problem, wording::inquest(inquest));
        }
        if let Some(run) = audit.runs.get(&verdict.test) {
            prose.gap();
            let tone = if run.outcome.is_failure() { Tone::Problem } else { Tone::Plain };
            prose.say(
                tone,
                format!(
                    "The audit ran it here, and it {}.",
                    wording::outcome(Record::of(self.position, run))
                ),
            );
            let lines = run.message.iter().flat_map(|message| message.lines());
            lines.for_each(|line| prose.say(Tone::Plain, line));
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
    pub fn add_reasons(&self, table: &mut Table, verdict: &Verdict, technique: Technique) {
        let mut reasons: Vec<_> = verdict
            .reasons(technique)
            .filter(|_| self.suite.derives(technique))
            .map(Some)
            .collect();
        reasons.resize(reasons.len().max(1), None);
        for reason in reasons {
            let change = reason.and_then(Reason::change).map(|index| &self.changes()[index]);
            let (file, line) = change.map(|change| self.diff().place(change)).unwrap_or_default();
            push_row!(
                table,
                &*self.project.name,
                self.revision(),
                &*self.suite.name,
                technique.name(),
                &*verdict.test,
                self.knows(technique).then(|| verdict.is_selected(technique)),
                reason.map(|reason| reason.cause().name()),
                change.map(|change| &*change.subject.name),
                change.map(wording::subject),
                change.map(wording::what),
                reason.map_or_else(
                    || self.gist(verdict, technique),
                    |reason| self.sentence(verdict, technique, reason)
                ),
                file,
                line.map(u64::from),
            );
        }
    }
}

/// Each technique, whether it selects, and why.
fn decisions(prose: &mut Prose, all: impl Iterator<Item = (Technique, bool, String)>) {
    let (all, mut last) = (Vec::from_iter(all), String::new());
    let width = all.iter().map(|it| it.0.name().chars().count()).fold(6, usize::max) + 2;
    for (technique, is_selected, sentence) in all {
        let name = format!("{:<width$}", technique.name());
        if sentence == NOT_RECORDED {
            prose.paragraph().lead(Tone::Quiet, name).text(Tone::Quiet, sentence);
            continue;
        }
        let (tone, word) =
            if is_selected { (Tone::Selected, "selected  ") } else { (Tone::Quiet, "skipped   ") };
        let paragraph = prose.paragraph().lead(Tone::Plain, name).lead(tone, word);
        match technique.is_within_methods() && sentence == last {
            true => paragraph.text(Tone::Quiet, "likewise"),
            false => paragraph.text(Tone::Plain, &sentence),
        };
        last = sentence;
    }
}
