//! The view of any page: its table, its chart, and previews of what lies behind the cursor.

mod describe;
mod draw;

use ratatui::layout::Rect;

use super::{OpenView, SavedView, Surroundings, ViewResponse};
use crate::report::pages::{dependencies, history};
use crate::report::{Chart, Detail, Focus, Format, Link, PageSpec, Prose, Query, Shape};
use crate::study::Position;
use crate::text;
use crate::tui::choices::Choices;
use crate::tui::context::ViewContext;
use crate::tui::drawing::canvas::{Canvas, Pane, Target};
use crate::tui::input::action::{Action, Direction};
use crate::tui::input::hints::{self, Hint, NEXT_PANE};
use crate::tui::popups::ExportContent;
use crate::tui::widgets::{Grid, chart};

/// The view of one page. The table holds the cursor, and the chart marks the same cell.
pub struct PageView {
    spec: &'static PageSpec,
    detail: Detail,
    /// What the page was made for, or `None` before it is first made.
    inputs: Option<PageInputs>,
    /// Whether it was made for an older study.
    is_stale: bool,
    title: String,
    answer: String,
    lead: Prose,
    grid: Grid,
    is_list: bool,
    chart: Option<Chart>,
    is_chart_first: bool,
    /// The chart of another page, which stands beside this one's.
    chart_beside: Option<Chart>,
    /// The table of another page, which stands under the charts.
    table_below: Option<Preview>,
    /// The columns whose links are previewed for the row under the cursor.
    previewed: Vec<usize>,
    previews: Vec<Preview>,
    /// The cell under the cursor, in words.
    caption: String,
    /// Whether the user has switched from the pane that the page opens with to the other one.
    is_switched: bool,
}

/// The table that a link leads to, shown beside the page before the link is followed.
struct Preview {
    link: Link,
    title: String,
    grid: Grid,
}

impl Preview {
    fn of(link: Link, query: &Query<'_>) -> Option<Self> {
        let page = link.route.page()?.untitled(&query.led_by(&link));
        let mut grid = Grid::default();
        grid.show(page.table.for_people().with_suites_in_words(&query.suite_labels), page.if_empty);
        Some(Self { link, title: page.title, grid })
    }
}

/// The parts of the context that a page may depend on.
#[derive(PartialEq)]
struct PageInputs {
    focus: Focus,
    /// A change of these makes every page out of date.
    choices: Choices,
}

impl PageView {
    pub fn new(spec: &'static PageSpec, detail: Detail) -> Self {
        Self {
            spec,
            detail,
            inputs: None,
            is_stale: false,
            title: String::new(),
            answer: String::new(),
            lead: Prose::default(),
            grid: Grid::default(),
            is_list: false,
            chart: None,
            is_chart_first: false,
            chart_beside: None,
            table_below: None,
            previewed: Vec::new(),
            previews: Vec::new(),
            caption: String::new(),
            is_switched: false,
        }
    }

    fn query<'a>(&self, context: &ViewContext<'a>) -> Query<'a> {
        Query { detail: self.detail.clone(), ..Query::clone(context) }
    }

    /// Computes the page anew. The table keeps its order, its filter and, if it can, its cursor.
    fn remake_page(&mut self, context: &ViewContext<'_>) {
        let query = self.query(context);
        let page = self.spec.page(&query);
        let has_marks = |chart: &Chart| !chart.panels.is_empty();
        self.title = match self.spec.short_citation() {
            Some(citation) => format!("{} · {citation}", page.title),
            None => page.title,
        };
        self.answer = page.answer;
        self.lead = page.lead;
        self.grid.show(page.table, page.if_empty);
        self.is_list = page.is_list;
        self.chart = page.chart.filter(has_marks);
        self.is_chart_first = page.is_chart_first;
        let chart_of = |link: Link| {
            let other = link.route.page()?.untitled(&query.led_by(&link));
            Some(Chart { title: other.title, ..other.chart? })
        };
        self.chart_beside = page.beside.and_then(chart_of).filter(has_marks);
        self.table_below = page.below.and_then(|link| Preview::of(link, &query));
        self.previewed = page.previews;
        self.previews.clear();
    }

    /// Returns the pane that is shown large, and that has the keys.
    fn main_pane(&self) -> Pane {
        if self.chart.is_some() && self.is_chart_first != self.is_switched {
            Pane::Chart
        } else {
            Pane::Table
        }
    }

    fn is_scatter(&self) -> bool {
        self.chart.as_ref().is_some_and(|chart| chart.shape == Shape::Scatter)
    }

    /// Returns the part of a link that the page does not depend on. The cursor may change that part
    /// of the context without the page changing under it.
    fn free_part(&self, link: &Link) -> Link {
        let axes = self.spec.axes;
        let mut free = Link { position: link.position, ..Link::default() };
        if !axes.project {
            free.project = link.project;
        }
        if !axes.suite {
            free.suite = link.suite;
            free.compared_with_suite = link.compared_with_suite;
        }
        if !axes.technique {
            free.technique = link.technique;
            free.compared_with_technique = link.compared_with_technique;
        }
        free
    }

    /// Moves the cursor to the cell that matches the focus best. The project counts most, then the
    /// suite, and then the technique.
    fn move_cursor_to(&mut self, focus: Focus) {
        let score = |link: &Link| {
            let Link { project, suite, technique, .. } = self.free_part(link);
            [
                project == Some(focus.project),
                suite == Some(focus.suite),
                technique == Some(focus.technique),
            ]
        };
        if let Some(cell) = self.grid.best_cell(score) {
            self.grid.select(cell);
        }
    }

    /// Moves the cursor to the first mark, if the chart is shown and has none for the cursor's row.
    fn keep_cursor_on_chart(&mut self) {
        if self.main_pane() == Pane::Chart
            && let Some(chart) = &self.chart
            && let Some((row, _)) = self.grid.cursor_cell()
            && chart.marks().all(|mark| mark.cell.0 != row)
            && let Some(first) = chart.marks().next()
        {
            self.grid.select(first.cell);
        }
    }

    fn update_previews(&mut self, context: &ViewContext<'_>) {
        let row = self.grid.row();
        let links: Vec<Link> =
            self.previewed.iter().filter_map(|column| row?.link(*column).cloned()).collect();
        if self.previews.iter().map(|preview| &preview.link).eq(&links) {
            return;
        }
        self.previews = links.into_iter().filter_map(|link| Preview::of(link, context)).collect();
    }

    /// Follows the link under the cursor.
    fn open(&self) -> ViewResponse {
        if let Some(link) = self.grid.link() {
            ViewResponse::Follow(link.clone().into())
        } else if self.grid.row().is_some_and(|row| row.is_published) {
            ViewResponse::Say("This is a published figure; the data behind it is not here.")
        } else {
            ViewResponse::Say("Nothing lies behind this.")
        }
    }

    fn move_cursor(&mut self, action: Action, context: &mut ViewContext<'_>) {
        if self.main_pane() == Pane::Chart
            && let Some(chart) = &self.chart
        {
            if let Some(cell) = chart::step(chart, self.grid.cursor_cell(), action) {
                self.grid.select(cell);
            }
        } else if !(self.is_list && matches!(action, Action::Across(_))) {
            self.grid.shift(action);
        }
        self.sync_context_to_cursor(context);
    }

    fn about_test(&self, spec: &'static PageSpec) -> ViewResponse {
        let link = self.grid.link();
        let test = link.and_then(|link| link.detail.test()).or(self.detail.test());
        let position = link.and_then(|link| link.position).or(self.detail.position());
        match test {
            Some(test) => ViewResponse::Follow(spec.link_to_test(test.clone(), position).into()),
            None => ViewResponse::Say("That needs a test under the cursor."),
        }
    }

    fn change_likeness(&self, direction: Direction, context: &mut ViewContext<'_>) -> ViewResponse {
        let Some(usual) = self.spec.usual_likeness else {
            return ViewResponse::Say("This view does not group tests.");
        };
        let shown = context.likeness.unwrap_or(usual);
        context.likeness = Some(match direction {
            Direction::Forward => shown.stricter(),
            Direction::Backward => shown.looser(),
        });
        ViewResponse::Done
    }
}

impl<'a> OpenView<'a> for PageView {
    fn save(mut self: Box<Self>) -> SavedView {
        self.is_stale = true;
        SavedView::Page(self)
    }

    fn update(&mut self, context: &ViewContext<'a>) {
        if self.is_stale {
            self.is_stale = false;
            self.remake_page(context);
        }
        let inputs = PageInputs { focus: context.focus, choices: Choices::of(context) };
        if self.inputs.as_ref() != Some(&inputs) {
            // A page that lists every suite, say, stays the same when another suite comes into focus.
            let is_same_page = self.inputs.as_ref().is_some_and(|old| {
                old.choices == inputs.choices && self.spec.axes.is_same(old.focus, inputs.focus)
            });
            if !is_same_page {
                self.remake_page(context);
            }
            if !self.is_list {
                self.move_cursor_to(inputs.focus);
            }
            self.inputs = Some(inputs);
        }
        if self.is_list {
            self.grid.select_sentence();
        }
        self.keep_cursor_on_chart();
        self.update_previews(context);
        self.caption = self.cursor_caption().unwrap_or_default();
    }

    fn act(&mut self, action: Action, context: &mut ViewContext<'a>) -> ViewResponse {
        match action {
            Action::Move(_) | Action::Across(_) => self.move_cursor(action, context),
            Action::Pane(direction) => return ViewResponse::NextView(direction),
            Action::Open => return self.open(),
            Action::History => return self.about_test(&history::TEST_HISTORY),
            Action::Uses => return self.about_test(&dependencies::USES),
            Action::Chart if self.chart.is_none() => {
                return ViewResponse::Say("This view has no chart.");
            }
            Action::Chart => self.is_switched = !self.is_switched,
            Action::Rival if self.spec.axes.compared_with_suite => {
                context.next_compared_with_suite()
            }
            Action::Rival if self.spec.axes.compared_with_technique => {
                context.next_compared_with_technique()
            }
            Action::Rival => return ViewResponse::Say("This view does not compare two sides."),
            Action::Likeness(direction) => return self.change_likeness(direction, context),
            Action::Back if !self.grid.filter.is_empty() => self.grid.set_filter(""),
            Action::Back if self.switched_pane().is_some() => self.is_switched = false,
            Action::Back => return ViewResponse::Leave,
            _ => {}
        }
        ViewResponse::Done
    }

    fn point(&mut self, target: Target, context: &mut ViewContext<'a>) -> bool {
        let Target::Cell(_, cell) = target else { return false };
        let before = self.grid.cursor_cell();
        self.grid.select(cell);
        self.sync_context_to_cursor(context);
        self.grid.cursor_cell() == before
    }

    fn filter(&mut self, text: &str) {
        self.show_pane(Pane::Table);
        self.grid.set_filter(text);
    }

    fn sort(&mut self, column: Option<usize>) {
        self.show_pane(Pane::Table);
        self.grid.column = column.unwrap_or(self.grid.column);
        self.grid.sort();
    }

    fn sync_context_to_cursor(&mut self, context: &mut ViewContext<'a>) {
        if let Some(link) = self.grid.link()
            && !self.is_list
        {
            context.adopt(&self.free_part(link));
        }
        // The next update must not take this for a change from outside, and move the cursor.
        if let Some(inputs) = &mut self.inputs {
            inputs.focus = context.focus;
        }
    }

    fn show_pane(&mut self, pane: Pane) {
        self.is_switched = self.chart.is_some() && self.is_chart_first != (pane == Pane::Chart);
    }

    fn switched_pane(&self) -> Option<Pane> {
        (self.is_switched && self.chart.is_some()).then(|| self.main_pane())
    }

    fn commit_under_cursor(&self, context: &ViewContext<'a>) -> Option<Position> {
        let link = self.grid.link()?;
        link.position.filter(|_| link.project.is_none_or(|it| it == context.focus.project))
    }

    fn draw(
        &mut self,
        canvas: &mut Canvas<'_>,
        area: Rect,
        context: &ViewContext<'a>,
        surroundings: Surroundings,
    ) {
        draw::draw(self, canvas, area, context, surroundings);
    }

    fn hints(&self, context: &ViewContext<'a>) -> Vec<Hint> {
        let axes = self.spec.axes;
        let mut hints = vec![Hint::new(&[Action::Open], "open")];
        if self.spec.usual_likeness.is_some() {
            hints.push(hints::LIKENESS);
        }
        if self.chart.is_some() {
            let other = if self.main_pane() == Pane::Chart { "table" } else { "chart" };
            hints.push(Hint::new(&[Action::Chart], other));
        }
        let is_tab = self.spec.tab.is_some() && self.detail == Detail::None;
        hints.push(if is_tab { Hint::new(NEXT_PANE, "view") } else { hints::BACK });
        if axes.project && context.project_indexes().count() > 1 {
            hints.push(hints::PROJECT);
        }
        if axes.compared_with_suite {
            hints.push(Hint::new(&[Action::Suite, Action::Rival], "sides"));
        } else if axes.suite && context.own_suites().len() > 1 {
            hints.push(hints::SUITE);
        }
        if axes.technique {
            hints.push(hints::TECHNIQUE);
        }
        hints.extend([hints::FIND, hints::SCOPE, hints::SAVE]);
        if self.spec.paper.is_some() {
            hints.push(Hint::new(&[Action::Published], "published"));
        }
        if self.spec.shows_ratio() {
            hints.push(Hint::new(&[Action::Ratio], "ratio"));
        }
        hints.extend([
            Hint::new(&[Action::Explain], "explain"),
            Hint::new(&[Action::Talk], "talk"),
            Hint::new(&[Action::AddToTalk], "add to a talk"),
            Hint::new(&[Action::Sort], "sort"),
            hints::FILTER,
            hints::COPY,
            Hint::new(&[Action::Ignore], "ignore"),
        ]);
        hints
    }

    fn explanation(&self, _: &ViewContext<'a>) -> Prose {
        self.explain()
    }

    fn text(&self) -> String {
        let table = self.grid.as_shown().formatted(Format::Text);
        format!(
            "{}\n{}{}{table}",
            text::printable(&self.title),
            self.question_and_answer(),
            self.lead
        )
    }

    fn content(&self, context: &ViewContext<'a>) -> ExportContent {
        let stem = self.spec.stem(&self.query(context));
        ExportContent {
            table: self.grid.as_shown(),
            table_stem: stem.clone(),
            chart: self.chart.clone(),
            chart_stem: stem,
        }
    }

    fn detail(&self) -> Detail {
        self.detail.clone()
    }
}
