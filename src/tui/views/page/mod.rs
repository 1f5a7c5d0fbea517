//! The view of any page: its table, its chart, and previews of what lies behind the cursor.

mod describe;
mod draw;
mod findings;

use findings::Findings;
use ratatui::layout::Rect;

use super::{OpenView, SavedView, ViewResponse};
use crate::measure::{Likeness, Ratio};
use crate::report::pages::{dependencies, dini, history};
use crate::report::{Chart, Detail, Focus, Format, Link, Page, PageSpec, Prose, Query, Shape};
use crate::select::Ignored;
use crate::text;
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
    lead: Prose,
    grid: Grid,
    chart: Option<Chart>,
    is_chart_first: bool,
    /// The columns whose links are previewed for the row under the cursor.
    previewed: Vec<usize>,
    previews: Vec<Preview>,
    /// The cell under the cursor, in words.
    caption: String,
    /// Only the first view of the Overview has findings.
    findings: Option<Findings>,
    focus: Pane,
    /// Whether the chart fills the view.
    is_zoomed: bool,
}

/// The table that a link leads to, shown beside the page before the link is followed.
struct Preview {
    link: Link,
    title: String,
    grid: Grid,
}

/// The parts of the context that a page may depend on.
#[derive(PartialEq)]
struct PageInputs {
    focus: Focus,
    settings: PageSettings,
}

/// The user's settings, a change of which makes every page out of date.
#[derive(PartialEq)]
struct PageSettings {
    ignored: Ignored,
    chosen_ratio: Option<Ratio>,
    shows_published: bool,
    likeness: Option<Likeness>,
}

impl PageInputs {
    fn of(context: &ViewContext<'_>) -> Self {
        let settings = PageSettings {
            ignored: context.ignored.clone(),
            chosen_ratio: context.chosen_ratio,
            shows_published: context.shows_published,
            likeness: context.likeness,
        };
        Self { focus: context.focus, settings }
    }
}

impl PageView {
    pub fn new(spec: &'static PageSpec, detail: Detail, context: &ViewContext<'_>) -> Self {
        let mut view = Self {
            spec,
            detail,
            inputs: None,
            is_stale: false,
            title: String::new(),
            lead: Prose::default(),
            grid: Grid::default(),
            chart: None,
            is_chart_first: false,
            previewed: Vec::new(),
            previews: Vec::new(),
            caption: String::new(),
            findings: (*spec == dini::RATIOS).then(Findings::default),
            focus: Pane::Table,
            is_zoomed: false,
        };
        view.update(context);
        view.focus = view.panes()[0];
        view
    }

    fn query<'a>(&self, context: &ViewContext<'a>) -> Query<'a> {
        Query { detail: self.detail.clone(), ..Query::clone(context) }
    }

    /// Computes the page anew. The table keeps its order, its filter and, if it can, its cursor.
    fn remake_page(&mut self, context: &ViewContext<'_>) {
        let Page {
            title, answer, mut lead, table, chart, is_chart_first, previews, if_empty, ..
        } = self.spec.page(&self.query(context));
        if !answer.is_empty() {
            let mut above = Prose::default();
            above.say(crate::report::Tone::Strong, self.spec.question);
            above.say(crate::report::Tone::Plain, answer);
            lead.0.splice(0..0, above.0);
        }
        self.title = title;
        self.lead = lead;
        self.grid.show(table, if_empty);
        self.chart = chart.filter(|chart| !chart.panels.is_empty());
        self.is_chart_first = is_chart_first && self.chart.is_some();
        self.previewed = previews;
        self.previews.clear();
        if self.chart.is_none() && self.focus == Pane::Chart {
            self.focus_on(Pane::Table);
        }
    }

    fn focus_on(&mut self, pane: Pane) {
        self.focus = pane;
        self.is_zoomed = false;
    }

    fn is_scatter(&self) -> bool {
        self.chart.as_ref().is_some_and(|chart| chart.shape == Shape::Scatter)
    }

    fn focused_findings(&self) -> Option<&Findings> {
        if self.focus == Pane::Findings { self.findings.as_ref() } else { None }
    }

    fn invalidate_findings(&mut self) {
        if let Some(findings) = &mut self.findings {
            findings.invalidate();
        }
    }

    /// Returns the panes that Tab goes through, in their order.
    fn panes(&self) -> Vec<Pane> {
        let mut panes = Vec::new();
        if self.is_chart_first {
            panes.push(Pane::Chart);
        }
        panes.push(Pane::Table);
        if self.findings.is_some() {
            panes.push(Pane::Findings);
        }
        panes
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

    /// Puts the project, suite and technique of the cell under the cursor in focus, so that the
    /// next view opens on them.
    fn sync_context_to_cursor(&mut self, context: &mut ViewContext<'_>) {
        if let Some(link) = self.grid.link() {
            context.adopt(&self.free_part(link));
        }
        // The next update must not take this for a change from outside, and move the cursor.
        if let Some(inputs) = &mut self.inputs {
            inputs.focus = context.focus;
        }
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

    fn update_previews(&mut self, context: &ViewContext<'_>) {
        let row = self.grid.row();
        let links: Vec<Link> =
            self.previewed.iter().filter_map(|column| row?.link(*column).cloned()).collect();
        if self.previews.iter().map(|preview| &preview.link).eq(&links) {
            return;
        }
        self.previews.clear();
        for link in links {
            let Some(spec) = link.route.page() else { continue };
            let page = spec.untitled(&context.led_by(&link));
            let mut grid = Grid::default();
            grid.show(page.table, page.if_empty);
            self.previews.push(Preview { link, title: page.title, grid });
        }
    }

    /// Follows the link under the cursor.
    fn open(&self) -> ViewResponse {
        if let Some(findings) = self.focused_findings() {
            match findings.all.get(findings.list.cursor) {
                Some(finding) => ViewResponse::Follow(finding.evidence.clone().into()),
                None => ViewResponse::Done,
            }
        } else if let Some(link) = self.grid.link() {
            ViewResponse::Follow(link.clone().into())
        } else if self.grid.row().is_some_and(|row| row.is_published) {
            ViewResponse::Say("This is a published figure; the data behind it is not here.")
        } else {
            ViewResponse::Say("Nothing lies behind this.")
        }
    }

    /// Moves the cursor of the pane that has the focus. The findings have no columns, so a move
    /// across takes the focus from them to the table.
    fn move_cursor(&mut self, action: Action, context: &mut ViewContext<'_>) {
        if self.focus == Pane::Findings
            && let Some(findings) = &mut self.findings
            && let Action::Move(motion) = action
        {
            findings.list.shift(motion, findings.all.len());
            return;
        }
        if self.focus == Pane::Chart
            && let Some(chart) = &self.chart
        {
            if let Some(cell) = chart::step(chart, self.grid.cursor_cell(), action) {
                self.grid.select(cell);
            }
        } else {
            self.focus = Pane::Table;
            self.grid.shift(action);
        }
        self.sync_context_to_cursor(context);
    }

    fn sort(&mut self, context: &mut ViewContext<'_>) {
        self.focus_on(Pane::Table);
        self.grid.sort();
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

    /// Moves the focus to the next pane or, from the last one, asks for the next view.
    fn next_pane(&mut self, direction: Direction) -> ViewResponse {
        let panes = self.panes();
        let index = panes.iter().position(|pane| *pane == self.focus).unwrap_or(0);
        let next = direction.advance(index, 1, panes.len() - 1);
        self.focus_on(panes[next]);
        if next == index { ViewResponse::NextView(direction) } else { ViewResponse::Done }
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

    fn zoom(&mut self, is_zoomed: bool) {
        self.is_zoomed = is_zoomed;
        self.focus = if is_zoomed { Pane::Chart } else { self.panes()[0] };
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
            self.invalidate_findings();
        }
        let inputs = PageInputs::of(context);
        if self.inputs.as_ref() != Some(&inputs) {
            // A page that lists every suite, say, stays the same when another suite comes into focus.
            let is_same_page = self.inputs.as_ref().is_some_and(|old| {
                old.settings == inputs.settings && self.spec.axes.is_same(old.focus, inputs.focus)
            });
            if !is_same_page {
                self.remake_page(context);
            }
            self.move_cursor_to(inputs.focus);
            self.invalidate_findings();
            self.inputs = Some(inputs);
        }
        if let Some(findings) = &mut self.findings {
            findings.update(self.spec, context);
        }
        self.update_previews(context);
        self.caption = self.cursor_caption().unwrap_or_default();
    }

    fn act(&mut self, action: Action, context: &mut ViewContext<'a>) -> ViewResponse {
        match action {
            Action::Move(_) | Action::Across(_) => self.move_cursor(action, context),
            Action::Sort => self.sort(context),
            Action::Pane(direction) => return self.next_pane(direction),
            Action::Open => return self.open(),
            Action::History => return self.about_test(&history::TEST_HISTORY),
            Action::Uses => return self.about_test(&dependencies::USES),
            Action::Chart if self.chart.is_none() => {
                return ViewResponse::Say("This view has no chart.");
            }
            Action::Chart => self.zoom(!self.is_zoomed),
            Action::Rival if self.spec.axes.compared_with_suite => {
                context.next_compared_with_suite()
            }
            Action::Rival if self.spec.axes.compared_with_technique => {
                context.next_compared_with_technique()
            }
            Action::Rival => return ViewResponse::Say("This view does not compare two sides."),
            Action::Likeness(direction) => return self.change_likeness(direction, context),
            Action::Back if self.is_zoomed => self.zoom(false),
            Action::Back if !self.grid.filter.is_empty() => self.grid.set_filter(""),
            Action::Back if self.focus == Pane::Findings => self.focus = Pane::Table,
            Action::Back => return ViewResponse::Leave,
            _ => {}
        }
        ViewResponse::Done
    }

    fn point(&mut self, target: Target, context: &mut ViewContext<'a>) -> bool {
        let mut was_there = false;
        match target {
            Target::Pane(pane) => self.focus = pane,
            Target::Row(pane, row) => {
                if let Some(findings) = &mut self.findings {
                    was_there = self.focus == pane && findings.list.cursor == row;
                    self.focus = pane;
                    findings.list.cursor = row;
                }
            }
            Target::Cell(pane, cell) => {
                let before = self.grid.cursor_cell();
                self.grid.select(cell);
                was_there = self.focus == pane && self.grid.cursor_cell() == before;
                self.focus = pane;
                self.sync_context_to_cursor(context);
            }
            Target::Heading(column) => {
                self.grid.column = column;
                self.sort(context);
            }
            _ => {}
        }
        was_there
    }

    fn filter(&mut self, text: &str, context: &mut ViewContext<'a>) {
        self.focus_on(Pane::Table);
        self.grid.set_filter(text);
        self.sync_context_to_cursor(context);
    }

    fn draw(
        &mut self,
        canvas: &mut Canvas<'_>,
        area: Rect,
        context: &ViewContext<'a>,
        is_small: bool,
    ) {
        draw::draw(self, canvas, area, context, is_small);
    }

    fn hints(&self, context: &ViewContext<'a>) -> Vec<Hint> {
        let axes = self.spec.axes;
        let open_label = if self.focus == Pane::Findings { "evidence" } else { "open" };
        let mut hints = vec![Hint::new(&[Action::Open], open_label)];
        let is_tab = self.spec.tab.is_some() && self.detail == Detail::None;
        if is_tab {
            let label = match self.panes().iter().skip_while(|pane| **pane != self.focus).nth(1) {
                Some(Pane::Findings) => "findings",
                Some(_) => "table",
                None => "view",
            };
            hints.push(Hint::new(NEXT_PANE, label));
        } else {
            hints.push(hints::BACK);
        }
        if self.chart.is_some() && (self.is_zoomed || !self.is_chart_first) {
            hints.push(Hint::new(&[Action::Chart], if self.is_zoomed { "table" } else { "chart" }));
        }
        hints.push(hints::SAVE);
        if self.spec.paper.is_some() {
            hints.push(Hint::new(&[Action::Published], "published"));
        }
        if self.spec.shows_ratio() {
            hints.push(Hint::new(&[Action::Ratio], "ratio"));
        }
        if axes.compared_with_suite {
            hints.push(Hint::new(&[Action::Suite, Action::Rival], "sides"));
        }
        if axes.project && context.analysis.projects.len() > 1 {
            hints.push(hints::PROJECT);
        }
        if axes.suite && !axes.compared_with_suite && context.own_suites().len() > 1 {
            hints.push(hints::SUITE);
        }
        if axes.technique {
            hints.push(hints::TECHNIQUE);
        }
        hints.extend([
            Hint::new(&[Action::Explain], "explain"),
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
        if let Some(findings) = self.focused_findings() {
            let sentences = findings.all.iter().map(|finding| text::printable(&finding.sentence));
            return sentences.map(|sentence| format!("{sentence}\n")).collect();
        }
        let table = self.grid.as_shown().formatted(Format::Text);
        format!("{}\n{}{table}", text::printable(&self.title), self.lead)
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
