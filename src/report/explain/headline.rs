//! One commit in a sentence: how many tests it selects, and what accounts for most of them.

use super::commit::CommitReport;
use crate::measure::{self, MainChange};
use crate::report::wording::Wording;
use crate::select::{Change, Selection, Technique};
use crate::text;

/// A sentence in three parts, so that a screen can stress and shorten the name in its middle.
#[derive(Default)]
pub struct Headline {
    pub before: String,
    /// What accounts for most of the selection. Empty if nothing is selected.
    pub subject: String,
    pub after: String,
}

impl Headline {
    fn plain(sentence: impl Into<String>) -> Self {
        Self { before: sentence.into(), ..Self::default() }
    }
}

impl std::fmt::Display for Headline {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}{}{}", self.before, self.subject, self.after)
    }
}

impl CommitReport<'_> {
    pub fn headline(&self, technique: Technique) -> Headline {
        let Some(selection) = &self.selection else {
            return Headline::plain(if self.revision().built {
                "The suite is not recorded at this commit."
            } else {
                "Does not build; the next commit is compared with the last that did."
            });
        };
        if !self.suite.derives(technique) {
            return Headline::plain(self.as_reported(technique));
        }
        if self.revision().baseline.is_none() {
            return Headline::plain(
                "The first commit: every test is new, and runs to be recorded.",
            );
        }
        let changes: Vec<&Change> = selection.changes.iter().collect();
        match MainChange::find(&changes, &measure::impacts(selection), technique) {
            Some((main, tests)) => {
                let selected = selection.selected(technique).count();
                let (subject, verb) = subject_and_verb(self.wording(), &main);
                let share = match tests {
                    1 if selected == 1 => "it".into(),
                    _ if tests == selected => format!("all {selected}"),
                    _ => format!("{tests} of the {selected}"),
                };
                let before = format!("{}; ", self.totals(selection, technique));
                Headline { before, subject, after: format!(" {verb} for {share}.") }
            }
            None => Headline::plain(self.why_nothing_is_selected(selection, technique)),
        }
    }

    /// "file selects 10, method 3, block 1". After `technique` come those that select another
    /// number of tests than it, and than the next coarser one.
    fn totals(&self, selection: &Selection, technique: Technique) -> String {
        let own = selection.selected(technique).count();
        let mut sentence = format!("{} selects {own}", technique.name());
        let mut coarser = None;
        for other in self.suite.derived() {
            let selected = selection.selected(other).count();
            if selected != own && Some(selected) != coarser {
                sentence += &format!(", {} {selected}", other.name());
            }
            coarser = Some(selected);
        }
        sentence
    }

    fn why_nothing_is_selected(&self, selection: &Selection, technique: Technique) -> String {
        let coarsest = self.suite.derived()[0];
        let by_coarsest = selection.selected(coarsest).count();
        if by_coarsest > 0 {
            let (own, coarsest) = (technique.name(), coarsest.name());
            return format!("{own} selects nothing; {coarsest} would select {by_coarsest}.");
        }
        let reason = if selection.test_selections.iter().any(|test| test.ignored().next().is_some())
        {
            "Selects nothing but for a cause that is ignored."
        } else if self.suite.imported_from().is_some() {
            "Selects nothing: nothing in the tests' records changed."
        } else if self.rows.iter().any(|row| row.impact.is_some()) {
            "Selects nothing: no test reaches the code that changed."
        } else {
            "Selects nothing: neither compiled code nor anything a test reads changed."
        };
        reason.into()
    }

    /// For a technique whose selections were imported as lists, without reasons.
    fn as_reported(&self, technique: Technique) -> String {
        let (name, all) = (technique.name(), text::count(self.test_selections().len(), "test"));
        if !self.knows(technique) {
            return format!("What {name} selects of the {all} is not recorded.");
        }
        let selected = || self.test_selections().iter().filter(|test| test.is_selected(technique));
        let unreached = selected().filter(|test| test.reasons.is_empty()).count();
        let mut sentence = format!("{name} selects {} of {all}", selected().count());
        if unreached > 0 && !self.suite.derived().is_empty() {
            sentence += &format!("; no change reached {unreached} of those");
        }
        sentence + "."
    }
}

fn subject_and_verb(wording: Wording<'_>, main: &MainChange) -> (String, &'static str) {
    match main {
        MainChange::One(change) => (wording.changed_thing(change), "accounts"),
        MainChange::TiedWithin { file, changes } => {
            (format!("{changes} changes to {}", wording.dependency(file)), "each account")
        }
        MainChange::Tied { changes } => (format!("{changes} changes"), "each account"),
        MainChange::NewTests => ("new tests".into(), "account"),
        MainChange::FailedTests => ("failing tests".into(), "account"),
    }
}
