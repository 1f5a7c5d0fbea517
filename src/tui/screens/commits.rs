//! What did this commit change, what did it select, and why? The state; `commits_view` draws it.

use std::cmp::Reverse;

use ratatui::layout::Rect;

use super::{Hint, NEXT_PANE, Screen, ScreenId, UP_DOWN, choice_hints};
use crate::report::{CommitReport, Prose, Tone, short_name};
use crate::select::{Ignored, Technique, Verdict};
use crate::study::{Name, Position};
use crate::tui::canvas::{Canvas, Pane};
use crate::tui::choice::Choice;
use crate::tui::keys::Action;
use crate::tui::keys::Direction::{Backward, Forward};
use crate::tui::widgets::{List, Reader};

const PANES: [Pane; 3] = [Pane::Tests, Pane::Why, Pane::Changes];

pub struct Commits<'a> {
    /// What `report` was made for.
    key: Key,
    pub(super) report: CommitReport<'a>,
    pub(super) headline: [String; 2],
    pub(super) focus: Pane,
    /// Whether the explanation has the whole screen.
    pub(super) is_zoomed: bool,
    pub(super) changes: List,
    pub(super) tests: List,
    /// Indexes of the verdicts that pass the filters, those selected first.
    pub(super) listed: Vec<usize>,
    pub(super) filter: String,
    /// Whether only the tests are listed that the change under its cursor selects.
    pub(super) is_by_change: bool,
    /// The pane whose row is explained.
    explained: Pane,
    pub(super) why_title: String,
    pub(super) why: Reader,
}

#[derive(PartialEq)]
struct Key {
    commit: (usize, Position),
    suite: usize,
    technique: Technique,
    ignored: Ignored,
}

impl Key {
    fn of(choice: &Choice<'_>) -> Self {
        let commit = (choice.project, choice.position());
        Self {
            commit,
            suite: choice.suite,
            technique: choice.technique,
            ignored: choice.ignored().clone(),
        }
    }
}

fn report_for<'a>(choice: &Choice<'a>) -> CommitReport<'a> {
    CommitReport::new(
        choice.project(),
        choice.suite(),
        choice.position(),
        choice.technique,
        choice.ignored(),
    )
}

impl<'a> Commits<'a> {
    pub fn new(choice: &Choice<'a>) -> Self {
        let report = report_for(choice);
        let mut commits = Self {
            key: Key::of(choice),
            headline: report.headline(choice.technique),
            report,
            focus: Pane::Tests,
            is_zoomed: false,
            changes: List::default(),
            tests: List::default(),
            listed: Vec::new(),
            filter: String::new(),
            is_by_change: false,
            explained: Pane::Tests,
            why_title: String::new(),
            why: Reader::default(),
        };
        commits.list_tests(None);
        commits.explain();
        commits
    }

    pub fn filter(&mut self, text: &str, choice: &Choice<'a>) {
        self.follow(choice);
        self.filter = text.trim().into();
        self.is_zoomed = false;
        self.focus_on(Pane::Tests);
        self.list_tests(None);
    }

    fn verdict(&self) -> Option<&Verdict> {
        self.listed.get(self.tests.cursor).map(|&index| &self.report.verdicts()[index])
    }

    fn test(&self) -> Option<Name> {
        self.verdict().map(|verdict| verdict.test.clone())
    }

    /// The cursor stays on `kept` if that is still listed.
    fn list_tests(&mut self, kept: Option<Name>) {
        let (verdicts, technique) = (self.report.verdicts(), self.key.technique);
        let change = self.report.rows.get(self.changes.cursor).filter(|_| self.is_by_change);
        let filter = self.filter.to_lowercase();
        let passes = |verdict: &Verdict| {
            change.is_none_or(|change| change.selects(verdict, technique))
                && verdict.test.to_lowercase().contains(&filter)
        };
        self.listed = (0..verdicts.len()).filter(|&index| passes(&verdicts[index])).collect();
        self.listed.sort_by_cached_key(|&index| {
            let verdict = &verdicts[index];
            let selecting =
                Technique::ALL.iter().filter(|each| verdict.is_selected(**each)).count();
            (Reverse(selecting), short_name(&verdict.test))
        });
        let is_kept = |&index: &usize| Some(&verdicts[index].test) == kept.as_ref();
        self.tests.cursor = self.listed.iter().position(is_kept).unwrap_or(0);
    }

    fn focus_on(&mut self, pane: Pane) {
        self.focus = pane;
        if pane != Pane::Why {
            self.explained = pane;
        }
    }

    fn explain(&mut self) {
        let report = &self.report;
        let change =
            report.rows.get(self.changes.cursor).filter(|_| self.explained == Pane::Changes);
        let (title, prose) = match (change, self.verdict()) {
            (Some(row), _) => ("Change".into(), report.explain_row(row)),
            _ if report.selection.is_none() => {
                ("Why it is unknown".into(), report.explain_failure())
            }
            (None, Some(verdict)) => (
                format!("Why {}", short_name(&verdict.test)),
                report.explain_test(verdict, Technique::ALL),
            ),
            (None, None) => {
                let mut prose = Prose::default();
                prose.say(
                    Tone::Quiet,
                    match report.verdicts() {
                        [] => "The suite has no tests at this commit.",
                        _ => "No test passes the filter. Esc lifts it.",
                    },
                );
                ("Why".into(), prose)
            }
        };
        self.why_title = title;
        self.why.show(prose);
    }

    fn open(&mut self) {
        let change =
            self.report.rows.get(self.changes.cursor).filter(|_| self.focus == Pane::Changes);
        let selected =
            change.and_then(|row| row.impact).map(|impact| impact.of(self.key.technique).tests);
        if selected.is_some_and(|tests| tests > 0) {
            self.is_by_change = true;
            self.focus_on(Pane::Tests);
            self.list_tests(None);
        } else {
            self.is_zoomed = true;
            self.focus_on(Pane::Why);
        }
    }

    /// Undoes the last step inwards. False if there is none.
    fn back(&mut self) -> bool {
        if self.focus == Pane::Why {
            self.is_zoomed = false;
            self.focus_on(self.explained);
        } else if !self.filter.is_empty() {
            self.filter.clear();
        } else if self.is_by_change {
            self.is_by_change = false;
            self.focus_on(Pane::Changes);
        } else {
            return false;
        }
        self.list_tests(self.test());
        true
    }
}

impl<'a> Screen<'a> for Commits<'a> {
    fn follow(&mut self, choice: &Choice<'a>) {
        let key = Key::of(choice);
        if key != self.key {
            // Zoomed in on a test, stepping through commits shows that test's history.
            let kept = self.test().filter(|_| key.commit == self.key.commit || self.is_zoomed);
            self.key = key;
            self.report = report_for(choice);
            self.headline = self.report.headline(choice.technique);
            self.changes.cursor = 0;
            self.is_by_change = false;
            self.list_tests(kept);
        }
        self.explain();
    }

    fn act(&mut self, action: Action, choice: &mut Choice<'a>) -> ScreenId {
        match (action, self.focus) {
            (Action::Across(direction), _) => choice.step(direction),
            (Action::Pane(direction), focus) => {
                let index = PANES.iter().position(|pane| *pane == focus).unwrap_or(0);
                self.is_zoomed = false;
                self.focus_on(PANES[direction.cycle(index, PANES.len())]);
            }
            (Action::Move(motion), Pane::Tests) => self.tests.shift(motion, self.listed.len()),
            (Action::Move(motion), Pane::Changes) => {
                self.changes.shift(motion, self.report.rows.len());
                self.list_tests(self.test());
            }
            (Action::Move(motion), _) => self.why.scroll(motion),
            (Action::Open, _) => self.open(),
            (Action::Back, _) if !self.back() => return ScreenId::Overview,
            _ => {}
        }
        ScreenId::Commits
    }

    fn point(&mut self, pane: Pane, row: Option<usize>, choice: &mut Choice<'a>) -> bool {
        if pane == Pane::Suites {
            choice.suite = row.unwrap_or(choice.suite);
            return false;
        }
        let had_focus = self.focus == pane;
        self.focus_on(pane);
        let Some(row) = row else { return false };
        let list = if pane == Pane::Tests { &mut self.tests } else { &mut self.changes };
        let was_there = std::mem::replace(&mut list.cursor, row) == row;
        self.list_tests(self.test());
        had_focus && was_there
    }

    fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect, choice: &Choice<'a>, is_small: bool) {
        super::commits_view::draw(self, canvas, area, choice, is_small);
    }

    fn hints(&self, choice: &Choice<'a>) -> Vec<Hint> {
        const COMMIT: Hint = (&[Action::Commit(Backward), Action::Commit(Forward)], "commit");
        const SELECTING: Hint = (
            &[Action::SelectingCommit(Backward), Action::SelectingCommit(Forward)],
            "that selects",
        );
        let mut hints: Vec<Hint> = match self.focus {
            Pane::Why => vec![
                (UP_DOWN, "scroll"),
                (&[Action::Back], "back"),
                COMMIT,
                (&[Action::Copy], "copy"),
            ],
            Pane::Changes => {
                vec![COMMIT, SELECTING, (&[Action::Open], "its tests"), (NEXT_PANE, "pane")]
            }
            _ => vec![COMMIT, SELECTING, (&[Action::Open], "why"), (NEXT_PANE, "pane")],
        };
        hints.extend(choice_hints(choice));
        hints.extend([(&[Action::Filter][..], "filter"), (&[Action::GoTo], "go to")]);
        hints
    }

    fn text(&self, _: &Choice<'a>) -> String {
        format!(
            "{}\n{}\n\n{}",
            self.report.title(),
            crate::text::printable(&self.why_title),
            self.why.prose
        )
    }
}
