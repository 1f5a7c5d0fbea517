//! What did this commit change, what did it select, and why? The state; `commits_view` draws it.

use std::cmp::Reverse;

use ratatui::layout::Rect;

use super::commits_listing::{Alphabet, Listing, Order};
use super::{Hint, NEXT_PANE, OpenView, Outcome, SavedView, UP_DOWN, choice_hints};
use crate::report::pages::{dependencies, history};
use crate::report::{
    self, ChangeRow, CommitReport, Detail, Headline, Prose, Query, Tone, Topic, short_name,
};
use crate::select::{Ignored, Technique, Verdict};
use crate::study::{Name, Position};
use crate::tui::action::Direction::{Backward, Forward};
use crate::tui::action::{Action, Stop};
use crate::tui::canvas::{Canvas, Pane, Target};
use crate::tui::choice::{Choice, after};
use crate::tui::popups::{Content, describe_techniques, section};
use crate::tui::widgets::Reader;

const PANES: [Pane; 3] = [Pane::Tests, Pane::Why, Pane::Changes];

pub struct Commits<'a> {
    /// What `report` was made for.
    key: Key,
    pub(super) report: CommitReport<'a>,
    pub(super) headline: Headline,
    pub(super) focus: Pane,
    /// Whether the explanation has the whole screen.
    pub(super) is_zoomed: bool,
    pub(super) changes: Listing,
    pub(super) tests: Listing,
    /// Whether only the tests are listed that the change under its cursor selects.
    pub(super) is_by_change: bool,
    /// The pane whose row is explained.
    explained: Pane,
    pub(super) why_title: String,
    pub(super) why: Reader,
    alphabet: Alphabet,
}

pub struct Kept {
    test: Option<Name>,
    panes: (Pane, Pane),
    is_zoomed: bool,
    is_by_change: bool,
    listings: (Listing, Listing),
    why: Reader,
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
        let commit = (choice.focus.project, choice.position());
        Self {
            commit,
            suite: choice.focus.suite,
            technique: choice.technique(),
            ignored: choice.ignored.clone(),
        }
    }
}

fn report_for<'a>(choice: &Choice<'a>) -> CommitReport<'a> {
    // The timeline needs these, and must not measure while it draws.
    choice.listed_suites().into_iter().for_each(|suite| drop(choice.series_of(suite)));
    CommitReport::new(
        choice.project(),
        choice.suite(),
        choice.position(),
        choice.technique(),
        &choice.ignored,
    )
}

impl<'a> Commits<'a> {
    pub fn new(choice: &Choice<'a>, detail: &Detail) -> Self {
        let report = report_for(choice);
        let mut commits = Self {
            key: Key::of(choice),
            headline: report.headline(choice.technique()),
            report,
            focus: Pane::Tests,
            is_zoomed: false,
            changes: Listing::default(),
            tests: Listing::default(),
            is_by_change: false,
            explained: Pane::Tests,
            why_title: String::new(),
            why: Reader::default(),
            alphabet: Alphabet::default(),
        };
        commits.list_changes(None);
        commits.list_tests(detail.test().cloned());
        commits.explain();
        commits
    }

    pub fn restore(kept: Kept, choice: &Choice<'a>) -> Self {
        let Kept {
            test,
            panes: (focus, explained),
            is_zoomed,
            is_by_change,
            listings: (changes, tests),
            why,
        } = kept;
        let mut commits = Self {
            focus,
            explained,
            is_zoomed,
            is_by_change,
            changes,
            tests,
            why,
            ..Self::new(choice, &Detail::None)
        };
        commits.list_changes(commits.changes.current());
        commits.list_tests(test);
        commits.explain();
        commits
    }

    fn verdict(&self) -> Option<&Verdict> {
        self.report.verdicts().get(self.tests.current()?)
    }

    fn test(&self) -> Option<Name> {
        self.verdict().map(|verdict| verdict.test.clone())
    }

    pub(super) fn change(&self) -> Option<&ChangeRow> {
        self.report.rows.get(self.changes.current()?)
    }

    fn list_changes(&mut self, kept: Option<usize>) {
        let time =
            |row: &ChangeRow| row.impact.and(self.report.amount(row, self.key.technique))?.time_ms;
        let rows = self
            .report
            .rows
            .iter()
            .enumerate()
            .map(|(index, row)| (index, &*row.subject, time(row)));
        self.changes.arrange(rows.collect(), str::to_lowercase, kept);
    }

    /// The cursor stays on `kept` if that is still listed.
    fn list_tests(&mut self, kept: Option<Name>) {
        let (verdicts, technique) = (self.report.verdicts(), self.key.technique);
        self.alphabet.follow(verdicts);
        let change = self.change().filter(|_| self.is_by_change);
        let passes = |(_, verdict): &(usize, &Verdict)| {
            change.is_none_or(|it| it.selects(verdict, technique))
        };
        let sorted = self.alphabet.order.iter().map(|index| (*index, &verdicts[*index]));
        let mut rows: Vec<_> = sorted.filter(passes).collect();
        rows.sort_by_key(|(_, verdict)| Reverse(verdict.selecting_count()));
        let rows =
            rows.into_iter().map(|(index, it)| (index, &*it.test, it.duration_ms.map(u64::from)));
        let kept = verdicts.iter().position(|verdict| Some(&verdict.test) == kept.as_ref());
        self.tests.arrange(rows.collect(), short_name, kept);
    }

    /// The list that keys for sorting and filtering mean.
    fn listing(&mut self) -> &mut Listing {
        if self.explained == Pane::Changes { &mut self.changes } else { &mut self.tests }
    }

    /// After the order or the filter of that list has changed.
    fn relist(&mut self) {
        self.is_zoomed = false;
        self.focus_on(self.explained);
        self.list_changes(self.changes.current().filter(|_| self.focus != Pane::Changes));
        self.list_tests(None);
    }

    fn focus_on(&mut self, pane: Pane) {
        self.focus = pane;
        if pane != Pane::Why {
            self.explained = pane;
        }
    }

    fn explain(&mut self) {
        let report = &self.report;
        let (title, prose) =
            match (self.change().filter(|_| self.explained == Pane::Changes), self.verdict()) {
                (Some(row), _) => ("Change".into(), report.explain_row(row)),
                _ if report.selection.is_none() => {
                    ("Why it is unknown".into(), report.explain_failure())
                }
                (None, Some(verdict)) => (
                    format!("Why {}", short_name(&verdict.test)),
                    report.explain_test(verdict, &report.explained_techniques()),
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
        let change = self.change().filter(|_| self.focus == Pane::Changes);
        let selected =
            change.and_then(|row| self.report.amount(row, self.key.technique)).map(|it| it.tests);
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
        } else if !self.listing().filter.is_empty() {
            self.listing().filter.clear();
        } else if self.is_by_change {
            self.is_by_change = false;
            self.focus_on(Pane::Changes);
        } else {
            return false;
        }
        self.list_changes(self.changes.current());
        self.list_tests(self.test());
        true
    }

    fn about_test(&self, topic: &'static Topic) -> Outcome {
        match self.test() {
            Some(test) => {
                Outcome::Follow(topic.link_to_test(test, Some(self.report.position)).into())
            }
            None => Outcome::Say("That needs a test under the cursor."),
        }
    }
}

impl<'a> OpenView<'a> for Commits<'a> {
    fn keep(self: Box<Self>) -> SavedView {
        let test = self.test();
        let Self { focus, explained, is_zoomed, is_by_change, changes, tests, why, .. } = *self;
        let (panes, listings) = ((focus, explained), (changes, tests));
        SavedView::Commits(Box::new(Kept { test, panes, is_zoomed, is_by_change, listings, why }))
    }

    fn follow(&mut self, choice: &Choice<'a>) {
        let key = Key::of(choice);
        if key != self.key {
            // Zoomed in on a test, stepping through commits shows that test's history.
            let kept = self.test().filter(|_| key.commit == self.key.commit || self.is_zoomed);
            self.key = key;
            self.report = report_for(choice);
            self.headline = self.report.headline(choice.technique());
            self.is_by_change = false;
            self.list_changes(None);
            self.list_tests(kept);
        }
        self.explain();
    }

    fn act(&mut self, action: Action, choice: &mut Choice<'a>) -> Outcome {
        match (action, self.focus) {
            (Action::Across(direction), _) => {
                choice.go_to(choice.next(Stop::Each, direction).unwrap_or(choice.position()))
            }
            (Action::Pane(direction), focus) => {
                let index = PANES.iter().position(|pane| *pane == focus).unwrap_or(0);
                self.is_zoomed = false;
                self.focus_on(PANES[direction.cycle(index, PANES.len())]);
            }
            (Action::Move(motion), Pane::Tests) => {
                self.tests.list.shift(motion, self.tests.shown.len())
            }
            (Action::Move(motion), Pane::Changes) => {
                self.changes.list.shift(motion, self.changes.shown.len());
                self.list_tests(self.test());
            }
            (Action::Move(motion), _) => self.why.scroll(motion),
            (Action::Sort, _) => {
                let listing = self.listing();
                listing.order = after(&[Order::Selection, Order::Name, Order::Time], listing.order);
                self.relist();
            }
            (Action::Open, _) => self.open(),
            (Action::History, _) => return self.about_test(&history::TEST_HISTORY),
            (Action::Uses, _) => return self.about_test(&dependencies::USES),
            (Action::Chart, _) => return Outcome::Follow(history::HISTORY.link().into()),
            (Action::Back, _) if !self.back() => return Outcome::Leave,
            _ => {}
        }
        Outcome::Done
    }

    fn point(&mut self, target: Target, choice: &mut Choice<'a>) -> bool {
        let (pane, row) = match target {
            Target::Row(Pane::Suites, suite) => {
                choice.adopt(&report::Link::default().suite(suite));
                return false;
            }
            Target::Row(pane, row) => (pane, Some(row)),
            Target::Pane(pane) => (pane, None),
            _ => return false,
        };
        let had_focus = self.focus == pane;
        self.focus_on(pane);
        let Some(row) = row else { return false };
        let was_there = std::mem::replace(&mut self.listing().list.cursor, row) == row;
        self.list_tests(self.test());
        had_focus && was_there
    }

    fn filter(&mut self, text: &str, _: &mut Choice<'a>) {
        self.listing().filter = text.into();
        self.relist();
    }

    fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect, choice: &Choice<'a>, is_small: bool) {
        super::commits_view::draw(self, canvas, area, choice, is_small);
    }

    fn hints(&self, choice: &Choice<'a>) -> Vec<Hint> {
        const COMMIT: Hint = (
            &[Action::Commit(Stop::Each, Backward), Action::Commit(Stop::Each, Forward)],
            "commit",
        );
        const SELECTING: Hint = (
            &[Action::Commit(Stop::Selecting, Backward), Action::Commit(Stop::Selecting, Forward)],
            "selecting",
        );
        const DISAGREEING: Hint = (
            &[
                Action::Commit(Stop::TechniquesDisagree, Forward),
                Action::Commit(Stop::SuitesDisagree, Forward),
            ],
            "disagreeing",
        );
        const LIST: Hint = (&[Action::View(Forward)], "list");
        let mut hints: Vec<Hint> = match self.focus {
            Pane::Why => vec![
                (UP_DOWN, "scroll"),
                (&[Action::Back], "back"),
                COMMIT,
                (&[Action::History], "history"),
                (&[Action::Copy], "copy"),
            ],
            Pane::Changes => {
                vec![COMMIT, SELECTING, (&[Action::Open], "its tests"), (NEXT_PANE, "pane"), LIST]
            }
            _ => vec![COMMIT, SELECTING, (&[Action::Open], "why"), (NEXT_PANE, "pane"), LIST],
        };
        hints.extend(
            choice_hints(choice, [false, true, true])
                .chain(choice_hints(choice, [true, false, false])),
        );
        hints.extend((self.focus == Pane::Tests).then_some((&[Action::History][..], "history")));
        hints.extend([
            DISAGREEING,
            (&[Action::Filter], "filter"),
            (&[Action::GoTo], "go to"),
            (&[Action::Export], "save"),
        ]);
        hints
    }

    fn explanation(&self, _: &Choice<'a>) -> Prose {
        let mut prose = Prose::default();
        let panes = [
            (
                "Timeline",
                "the share of tests that each commit selects, on a square-root scale; · is none, × does not build",
            ),
            ("Selected", "all tests of each suite, and those that each technique selects"),
            (
                "Changed",
                "each change with the tests that it selects; a test counts under every change that reaches it",
            ),
            ("Tests", "a letter for each technique that selects the test; × if it fails"),
        ];
        section(&mut prose, "One commit, against the last that built", panes.into_iter());
        describe_techniques(&mut prose);
        prose
    }

    fn text(&self) -> String {
        format!(
            "{}\n{}\n\n{}",
            self.report.title(),
            crate::text::printable(&self.why_title),
            self.why.prose
        )
    }

    fn content(&self, choice: &Choice<'a>) -> Content {
        let (report, technique) = (&self.report, self.key.technique);
        let (name, table) = if self.explained == Pane::Changes {
            let mut table = CommitReport::ranking_table();
            report.add_ranking(&mut table, technique);
            table.rows =
                self.changes.shown.iter().map(|&index| table.rows[index].clone()).collect();
            ("changes", table)
        } else {
            let mut table = CommitReport::reasons_table();
            self.tests.shown.iter().for_each(|&index| {
                report.add_reasons(&mut table, &report.verdicts()[index], technique)
            });
            ("reasons", table)
        };
        let names = [
            name,
            &report.project.name,
            &report.suite.name,
            technique.name(),
            report.revision().short_id(),
        ];
        let whole = Query { detail: Detail::None, ..Query::clone(choice) };
        let chart =
            history::COMMITS.page(&whole).chart.map(|chart| (history::COMMITS.stem(&whole), chart));
        Content { table: (report::file_stem(names.into_iter()), table), chart }
    }

    fn detail(&self) -> Detail {
        self.test().map_or(Detail::None, Detail::Test)
    }
}
