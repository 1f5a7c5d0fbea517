//! What a range of commits selects of one suite, as the commits of a pull request do.

use std::collections::BTreeSet;

use super::commit::CommitReport;
use super::outline::Outline;
use crate::report::prose::Tone;
use crate::select::{Technique, TestSelection};
use crate::text;

/// A range report holds the reports of one suite at consecutive commits. A test is selected in the
/// range if any of them selects it.
pub struct RangeReport<'r, 'a> {
    /// There is at least one.
    pub reports: &'r [CommitReport<'a>],
}

impl<'r, 'a> RangeReport<'r, 'a> {
    pub fn title(&self) -> String {
        let (first, last) = (&self.reports[0], &self.reports[self.reports.len() - 1]);
        let title = format!(
            "{}  {}  {} to {} of {}  {} to {}",
            first.project.name,
            first.suite.name,
            first.position.number(),
            last.position.number(),
            first.project.revisions.len(),
            first.revision().short_id(),
            last.revision().short_id(),
        );
        text::printable(&title).into()
    }

    fn commits(&self) -> String {
        text::count(self.reports.len(), self.reports[0].project.revision_noun())
    }

    /// The techniques that have an answer at some commit of the range.
    fn known(&self, techniques: &[Technique]) -> Vec<Technique> {
        let is_known = |it: &Technique| self.reports.iter().any(|report| report.knows(*it));
        techniques.iter().copied().filter(is_known).collect()
    }

    /// Adds a line that begins with the commit's position and id.
    fn commit_line(&self, outline: &mut Outline, report: &CommitReport<'_>, words: &str) {
        let width = report.project.revisions.len().to_string().len();
        let lead =
            format!("{:>width$}  {}  ", report.position.number(), report.revision().short_id());
        outline.say(Tone::Plain, words).paragraph.lead(Tone::Quiet, lead);
    }

    /// How many tests each technique selects in the whole range, and then each commit's headline.
    pub fn overview(&self, techniques: &[Technique]) -> Outline {
        let known = self.known(techniques);
        let mut totals = Vec::new();
        for &technique in &known {
            let all = self.reports.iter().flat_map(CommitReport::test_selections);
            let selected: BTreeSet<_> =
                all.filter(|it| it.is_selected(technique)).map(|it| &it.test).collect();
            totals.push(format!("{} {}", technique.name(), selected.len()));
        }
        let totals = if totals.is_empty() { "unknown".into() } else { totals.join(", ") };
        let mut outline = Outline::default();
        outline.say(Tone::Plain, format!("Tests selected by any of {}: {totals}.", self.commits()));
        outline.gap();
        for report in self.reports {
            let headline = report.headline(*known.first().unwrap_or(&techniques[0]));
            self.commit_line(&mut outline, report, &headline.to_string());
        }
        outline
    }

    fn selection_of(report: &'r CommitReport<'a>, test: &str) -> Option<&'r TestSelection> {
        report.test_selections().iter().find(|selection| *selection.test == *test)
    }

    /// The commits that select the test, in their order.
    pub fn selecting(
        &self,
        test: &str,
        techniques: &[Technique],
    ) -> Vec<(&'r CommitReport<'a>, &'r TestSelection)> {
        let mut found = Vec::new();
        for report in self.reports {
            if let Some(selection) = Self::selection_of(report, test)
                && techniques.iter().any(|technique| selection.is_selected(*technique))
            {
                found.push((report, selection));
            }
        }
        found
    }

    /// At how many commits each technique selects the test, and then a line for each commit that
    /// selects it, with its most telling change, or whose selection is unknown.
    pub fn overview_of_test(&self, test: &str, techniques: &[Technique]) -> Outline {
        let selecting = self.selecting(test, techniques);
        let mut totals = Vec::new();
        for technique in self.known(techniques) {
            let count = selecting.iter().filter(|(_, it)| it.is_selected(technique)).count();
            let verb = if totals.is_empty() { " selects it" } else { "" };
            totals.push(format!("{}{verb} at {count}", technique.name()));
        }
        let totals =
            if totals.is_empty() { "what selects it is unknown".into() } else { totals.join(", ") };
        let mut outline = Outline::default();
        outline.say(Tone::Plain, format!("Of {}, {totals}.", self.commits()));
        outline.gap();
        for report in self.reports {
            if report.selection.is_none() {
                self.commit_line(&mut outline, report, &report.headline(techniques[0]).to_string());
            }
            let is_here = |(other, _): &&(&CommitReport<'_>, _)| other.position == report.position;
            let Some((_, selection)) = selecting.iter().find(is_here) else { continue };
            let by: Vec<Technique> =
                techniques.iter().copied().filter(|it| selection.is_selected(*it)).collect();
            let mut entries = report.entries(selection);
            entries.retain(|entry| entry.reason.is_some());
            let mut words = match entries.first() {
                Some(entry) => {
                    let heading = report.entry_heading(entry).paragraph;
                    heading.text.into_iter().map(|(_, piece)| piece).collect()
                }
                None => report.summarise_decision(selection, by[0]),
            };
            if entries.len() > 1 {
                words += &format!(", and {}", text::count(entries.len() - 1, "more change"));
            }
            self.commit_line(&mut outline, report, &words);
            if let Some(line) = outline.lines.last_mut() {
                line.set_aside(&by.iter().map(|it| it.name()).collect::<Vec<_>>().join(" "));
            }
        }
        outline.lines.pop_if(|last| last.is_blank());
        outline
    }
}
