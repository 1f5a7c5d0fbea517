//! The view of one commit: what it changed, which tests that selects, and why.

mod changes_pane;
mod draw;
mod help;
mod listing;
mod selected_pane;
mod technique_heading;

use std::cmp::Reverse;

use listing::{Listing, ListingRow, NameOrder, SortOrder};
use ratatui::layout::Rect;

use super::{OpenView, SavedView, Surroundings, ViewResponse};
use crate::report::pages::{dependencies, history};
use crate::report::{
    self, ChangeRow, CommitReport, Detail, Headline, PageSpec, ProjectIndex, Prose, Query,
    SourcePlace, SuiteIndex, Tone,
};
use crate::select::{Ignored, Technique, TestSelection};
use crate::study::{Name, Position};
use crate::tui::context::{ViewContext, after};
use crate::tui::drawing::canvas::{Canvas, Pane, Target};
use crate::tui::input::action::{Action, CommitFilter};
use crate::tui::input::hints::Hint;
use crate::tui::popups::ExportContent;
use crate::tui::widgets::OutlineView;

/// The panes in the order in which Tab goes through them.
const PANES: [Pane; 3] = [Pane::Tests, Pane::Why, Pane::Changes];

/// The view of the context's commit. It lists the changes and the tests, and explains the one under
/// the cursor in the Why pane.
pub struct CommitView<'a> {
    inputs: ReportInputs,
    report: CommitReport<'a>,
    headline: Headline,
    focus: Pane,
    /// Whether the Why pane fills the view.
    is_zoomed: bool,
    changes: Listing,
    tests: Listing,
    /// Whether the tests are narrowed to those that the change under the cursor selects.
    is_by_change: bool,
    /// The list whose current row is explained: whichever of the two had the focus last.
    explained: Pane,
    why_title: String,
    why: OutlineView,
    /// The pane and the row that Why explains, so that it is not worked out anew for every key.
    why_subject: Option<(Pane, Option<usize>)>,
    name_order: NameOrder,
}

/// The part of a [`CommitView`] that the user has set, which outlives a reload.
pub struct SavedCommitView {
    test: Option<Name>,
    focus: Pane,
    explained: Pane,
    is_zoomed: bool,
    is_by_change: bool,
    changes: Listing,
    tests: Listing,
    why: OutlineView,
}

/// The parts of the context that a commit's report depends on. It is remade when they change.
#[derive(PartialEq)]
struct ReportInputs {
    project: ProjectIndex,
    position: Position,
    suite: SuiteIndex,
    technique: Technique,
    ignored: Ignored,
}

impl ReportInputs {
    fn of(context: &ViewContext<'_>) -> Self {
        Self {
            project: context.focus.project,
            position: context.position(),
            suite: context.focus.suite,
            technique: context.technique(),
            ignored: context.ignored.clone(),
        }
    }
}

fn report_for<'a>(context: &ViewContext<'a>) -> CommitReport<'a> {
    let (focus, position) = (context.focus, context.position());
    let selection =
        context.analysis.selection(focus.project, focus.suite, position, &context.ignored);
    CommitReport::of_selection(
        context.project(),
        context.suite(),
        position,
        context.technique(),
        selection,
    )
}

impl<'a> CommitView<'a> {
    pub fn new(context: &ViewContext<'a>, detail: &Detail) -> Self {
        let report = report_for(context);
        let mut view = Self {
            inputs: ReportInputs::of(context),
            headline: report.headline(context.technique()),
            report,
            focus: Pane::Tests,
            is_zoomed: false,
            changes: Listing::default(),
            tests: Listing::default(),
            is_by_change: false,
            explained: Pane::Tests,
            why_title: String::new(),
            why: OutlineView::default(),
            why_subject: None,
            name_order: NameOrder::default(),
        };
        view.list_changes(None);
        view.list_tests(detail.test().cloned());
        view.explain();
        view
    }

    pub fn restore(saved: SavedCommitView, context: &ViewContext<'a>) -> Self {
        let SavedCommitView {
            test,
            focus,
            explained,
            is_zoomed,
            is_by_change,
            changes,
            tests,
            why,
        } = saved;
        let fresh = Self::new(context, &Detail::None);
        let mut view =
            Self { focus, explained, is_zoomed, is_by_change, changes, tests, why, ..fresh };
        view.why_subject = None;
        view.list_changes(view.changes.current());
        view.list_tests(test);
        view.explain();
        view
    }

    fn test_selection(&self) -> Option<&TestSelection> {
        self.report.test_selections().get(self.tests.current()?)
    }

    fn test(&self) -> Option<Name> {
        self.test_selection().map(|test| test.test.clone())
    }

    fn change(&self) -> Option<&ChangeRow> {
        self.report.rows.get(self.changes.current()?)
    }

    /// Returns the change to whose tests the list of tests is narrowed, if it is.
    fn narrowing_change(&self) -> Option<&ChangeRow> {
        if self.is_by_change { self.change() } else { None }
    }

    /// Refills the list of changes. The cursor goes to `cursor_change` if that is listed.
    fn list_changes(&mut self, cursor_change: Option<usize>) {
        let mut rows = Vec::new();
        for (index, row) in self.report.rows.iter().enumerate() {
            let selected = row.impact.and(self.report.amount(row, self.inputs.technique));
            let time_ms = selected.and_then(|amount| amount.time_ms);
            rows.push(ListingRow { index, name: &row.subject, time_ms });
        }
        self.changes.arrange(rows, str::to_lowercase, cursor_change);
    }

    /// Refills the list of tests. Those that most techniques select come first, and equals come by
    /// name. The cursor goes to `cursor_test` if that is listed.
    fn list_tests(&mut self, cursor_test: Option<Name>) {
        let test_selections = self.report.test_selections();
        self.name_order.update(test_selections, self.report.wording());
        let change = self.narrowing_change();
        let mut rows = Vec::new();
        for &index in &self.name_order.order {
            let test_selection = &test_selections[index];
            if change.is_none_or(|change| change.selects(test_selection, self.inputs.technique)) {
                let time_ms = test_selection.duration_ms.map(u64::from);
                rows.push(ListingRow { index, name: &test_selection.test, time_ms });
            }
        }
        rows.sort_by_key(|row| Reverse(test_selections[row.index].selecting_count()));
        let cursor =
            test_selections.iter().position(|test| Some(&test.test) == cursor_test.as_ref());
        let wording = self.report.wording();
        self.tests.arrange(rows, |test| wording.test(test), cursor);
    }

    /// Returns the list that the keys for sorting and filtering apply to.
    fn listing(&mut self) -> &mut Listing {
        if self.explained == Pane::Changes { &mut self.changes } else { &mut self.tests }
    }

    /// Refills both lists after that list's order or filter has changed, with its cursor at the top.
    fn relist(&mut self) {
        self.is_zoomed = false;
        self.focus_on(self.explained);
        let cursor_change = if self.focus == Pane::Changes { None } else { self.changes.current() };
        self.list_changes(cursor_change);
        self.list_tests(None);
    }

    fn focus_on(&mut self, pane: Pane) {
        self.focus = pane;
        if pane != Pane::Why {
            self.explained = pane;
        }
    }

    /// Fills the Why pane.
    fn explain(&mut self) {
        let subject = match self.changes.current() {
            Some(row) if self.explained == Pane::Changes => (Pane::Changes, Some(row)),
            _ => (Pane::Tests, self.tests.current()),
        };
        if self.why_subject.replace(subject) == Some(subject) {
            return;
        }
        let report = &self.report;
        if self.explained == Pane::Changes
            && let Some(change) = self.change()
        {
            self.why.show(report.explain_row(change));
            self.why_title = "Change".into();
        } else if report.selection.is_none() {
            self.why.show(report.explain_failure().into());
            self.why_title = "Why it is unknown".into();
        } else if let Some(test_selection) = self.test_selection() {
            let title = format!("Why {}", report.wording().test(&test_selection.test));
            self.why.show(report.explain_test(test_selection, &report.explained_techniques()));
            self.why_title = title;
        } else {
            let message = if report.test_selections().is_empty() {
                "The suite has no tests at this commit."
            } else {
                "No test passes the filter. Esc lifts it."
            };
            let mut prose = Prose::default();
            prose.say(Tone::Quiet, message);
            self.why.show(prose.into());
            self.why_title = "Why".into();
        }
    }

    /// Enter on a change narrows the tests to those that it selects. In Why it folds and unfolds.
    /// Elsewhere it zooms in on Why.
    fn open(&mut self) {
        let selected = self.change().and_then(|row| self.report.amount(row, self.inputs.technique));
        if self.focus == Pane::Changes && selected.is_some_and(|amount| amount.tests > 0) {
            self.is_by_change = true;
            self.focus_on(Pane::Tests);
            self.list_tests(None);
        } else if self.focus == Pane::Why && (self.is_zoomed || self.why.is_on_heading()) {
            self.why.toggle();
        } else {
            self.is_zoomed = true;
            self.focus_on(Pane::Why);
        }
    }

    /// Undoes the last zoom, filter or narrowing. Returns false if there is none.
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

    fn about_test(&self, spec: &'static PageSpec) -> ViewResponse {
        match self.test() {
            Some(test) => {
                ViewResponse::Follow(spec.link_to_test(test, Some(self.report.position)).into())
            }
            None => ViewResponse::Say("That needs a test under the cursor."),
        }
    }
}

impl<'a> OpenView<'a> for CommitView<'a> {
    fn save(self: Box<Self>) -> SavedView {
        let test = self.test();
        let Self { focus, explained, is_zoomed, is_by_change, changes, tests, why, .. } = *self;
        let saved = SavedCommitView {
            test,
            focus,
            explained,
            is_zoomed,
            is_by_change,
            changes,
            tests,
            why,
        };
        SavedView::Commit(Box::new(saved))
    }

    fn update(&mut self, context: &ViewContext<'a>) {
        // Drawing needs every suite's series and must not be slow, so they are measured now.
        for suite in context.listed_suites() {
            drop(context.series_of(suite));
        }
        let inputs = ReportInputs::of(context);
        if inputs != self.inputs {
            let is_same_commit =
                inputs.project == self.inputs.project && inputs.position == self.inputs.position;
            // When zoomed in on a test, stepping through commits shows that test's history.
            let cursor_test = if is_same_commit || self.is_zoomed { self.test() } else { None };
            self.inputs = inputs;
            self.why_subject = None;
            self.report = report_for(context);
            self.headline = self.report.headline(context.technique());
            self.is_by_change = false;
            self.list_changes(None);
            self.list_tests(cursor_test);
        }
        self.explain();
    }

    fn act(&mut self, action: Action, context: &mut ViewContext<'a>) -> ViewResponse {
        match (action, self.focus) {
            (Action::Across(direction), _) => {
                if let Some(position) = context.next_commit(CommitFilter::Each, direction) {
                    context.go_to(position);
                }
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
            (Action::Move(motion), _) => self.why.shift(motion),
            (Action::FoldAll, _) => self.why.toggle_all(),
            (Action::Open, _) => self.open(),
            (Action::History, _) => return self.about_test(&history::TEST_HISTORY),
            (Action::Uses, _) => return self.about_test(&dependencies::USES),
            (Action::Chart, _) => return ViewResponse::Follow(history::HISTORY.link().into()),
            (Action::Back, _) => {
                return if self.back() { ViewResponse::Done } else { ViewResponse::Leave };
            }
            _ => {}
        }
        ViewResponse::Done
    }

    fn point(&mut self, target: Target, context: &mut ViewContext<'a>) -> bool {
        let (pane, row) = match target {
            Target::Row(Pane::Suites, row) => {
                if let Some(&suite) = context.listed_suites().get(row) {
                    context.adopt(&report::Link::default().suite(suite));
                }
                return false;
            }
            Target::Row(Pane::Why, line) => {
                self.focus_on(Pane::Why);
                self.why.point(line);
                return self.why.is_on_heading();
            }
            Target::Row(pane, row) => (pane, Some(row)),
            Target::Pane(pane) => (pane, None),
            _ => return false,
        };
        let had_focus = self.focus == pane;
        self.focus_on(pane);
        let Some(row) = row else { return false };
        let list = &mut self.listing().list;
        let was_there = list.cursor == row;
        list.cursor = row;
        self.list_tests(self.test());
        had_focus && was_there
    }

    fn filter(&mut self, text: &str) {
        self.listing().filter = text.into();
        self.relist();
    }

    fn sort(&mut self, _: Option<usize>) {
        let listing = self.listing();
        listing.order =
            after(&[SortOrder::Selection, SortOrder::Name, SortOrder::Time], listing.order);
        self.relist();
    }

    fn place_under_cursor(&self) -> Option<SourcePlace> {
        self.why.place().cloned()
    }

    fn commit_under_cursor(&self, context: &ViewContext<'a>) -> Option<Position> {
        Some(context.position())
    }

    fn draw(
        &mut self,
        canvas: &mut Canvas<'_>,
        area: Rect,
        context: &ViewContext<'a>,
        surroundings: Surroundings,
    ) {
        draw::draw(self, canvas, area, context, surroundings.is_small);
    }

    fn hints(&self, context: &ViewContext<'a>) -> Vec<Hint> {
        help::footer_hints(self.focus, context)
    }

    fn explanation(&self, context: &ViewContext<'a>) -> Prose {
        help::explanation(context)
    }

    fn text(&self) -> String {
        format!(
            "{}\n{}\n\n{}",
            self.report.title(),
            crate::text::printable(&self.why_title),
            self.why.outline
        )
    }

    fn content(&self, context: &ViewContext<'a>) -> ExportContent {
        let (report, technique) = (&self.report, self.inputs.technique);
        let (name, table) = if self.explained == Pane::Changes {
            let mut table = CommitReport::ranking_table();
            report.add_ranking(&mut table, technique);
            table.rows =
                self.changes.shown.iter().map(|&index| table.rows[index].clone()).collect();
            ("changes", table)
        } else {
            let mut table = CommitReport::reasons_table();
            for &index in &self.tests.shown {
                report.add_reasons(&mut table, &report.test_selections()[index], technique);
            }
            ("reasons", table)
        };
        let names = [
            name,
            &report.project.name,
            &report.suite.name,
            technique.name(),
            report.revision().short_id(),
        ];
        let whole = Query { detail: Detail::None, ..Query::clone(context) };
        ExportContent {
            table,
            table_stem: report::file_stem(names.into_iter()),
            chart: history::COMMITS.page(&whole).chart,
            chart_stem: history::COMMITS.stem(&whole),
        }
    }

    fn detail(&self) -> Detail {
        self.test().map_or(Detail::None, Detail::Test)
    }
}
