//! Any page: its table, its chart, and what lies behind the cursor. `page_view` draws it.

use ratatui::layout::Rect;

use super::findings::Findings;
use super::{Hint, NEXT_PANE, OpenView, Outcome, SavedView, choice_hints};
use crate::measure::Ratio;
use crate::report::pages::{dependencies, history, paper};
use crate::report::{
    Cell, Chart, Detail, Focus, Format, Link, Page, Prose, Query, Shape, Tone, Topic, Value,
};
use crate::select::Ignored;
use crate::text;
use crate::tui::action::{Action, Direction};
use crate::tui::canvas::{Canvas, Pane, Target};
use crate::tui::choice::Choice;
use crate::tui::popups::Content;
use crate::tui::widgets::{Grid, chart};

pub struct PageView {
    pub(super) topic: &'static Topic,
    detail: Detail,
    /// What the page was made for.
    key: Option<Key>,
    /// Whether it was made for an older study.
    is_stale: bool,
    pub(super) title: String,
    pub(super) lead: Prose,
    pub(super) grid: Grid,
    pub(super) chart: Option<Chart>,
    pub(super) is_chart_first: bool,
    previewed: Vec<usize>,
    pub(super) previews: Vec<Preview>,
    /// The cell under the cursor, in words.
    pub(super) caption: String,
    pub(super) findings: Option<Findings>,
    pub(super) focus: Pane,
    /// Whether the chart has the whole screen.
    pub(super) is_zoomed: bool,
}

pub(super) struct Preview {
    link: Link,
    pub title: String,
    pub grid: Grid,
}

#[derive(PartialEq)]
struct Key {
    focus: Focus,
    settings: (Ignored, Option<Ratio>, bool),
}

impl PageView {
    pub fn new(topic: &'static Topic, detail: Detail, choice: &Choice<'_>) -> Self {
        let mut screen = Self {
            topic,
            detail,
            key: None,
            is_stale: false,
            title: String::new(),
            lead: Prose::default(),
            grid: Grid::default(),
            chart: None,
            is_chart_first: false,
            previewed: Vec::new(),
            previews: Vec::new(),
            caption: String::new(),
            findings: (*topic == paper::RATIOS).then(Findings::default),
            focus: Pane::Table,
            is_zoomed: false,
        };
        screen.follow(choice);
        screen.focus = screen.panes()[0];
        screen
    }

    fn query<'a>(&self, choice: &Choice<'a>) -> Query<'a> {
        Query { detail: self.detail.clone(), ..Query::clone(choice) }
    }

    fn show(&mut self, page: Page) {
        let Page { title, lead, table, chart, is_chart_first, previews, if_empty } = page;
        self.chart = chart.filter(|chart| !chart.panels.is_empty());
        (self.title, self.lead, self.previewed) = (title, lead, previews);
        self.is_chart_first = is_chart_first && self.chart.is_some();
        self.grid.show(table, if_empty);
        self.previews.clear();
        if self.chart.is_none() && self.focus == Pane::Chart {
            (self.focus, self.is_zoomed) = (Pane::Table, false);
        }
    }

    /// Those that Tab goes through.
    fn panes(&self) -> Vec<Pane> {
        let panes = [
            (self.is_chart_first, Pane::Chart),
            (true, Pane::Table),
            (self.findings.is_some(), Pane::Findings),
        ];
        panes.into_iter().filter(|(is_there, _)| *is_there).map(|(_, pane)| pane).collect()
    }

    /// The part of a link that the page does not depend on, and that the cursor may thus change.
    fn free_part(&self, link: &Link) -> Link {
        let grain = self.topic.grain;
        Link {
            project: link.project.filter(|_| !grain.project),
            suite: link.suite.filter(|_| !grain.suite),
            technique: link.technique.filter(|_| !grain.technique),
            rival_suite: link.rival_suite.filter(|_| !grain.suite),
            rival_technique: link.rival_technique.filter(|_| !grain.technique),
            position: link.position,
            ..Link::default()
        }
    }

    /// Takes the choice along with the cursor.
    fn moved(&mut self, choice: &mut Choice<'_>) {
        if let Some(link) = self.grid.link() {
            choice.adopt(&self.free_part(link));
        }
        self.key.iter_mut().for_each(|key| key.focus = choice.focus);
    }

    /// Takes the cursor to the cell that is most nearly about the choice.
    fn seek(&mut self, focus: Focus) {
        let score = |link: &Link| {
            let Link { project, suite, technique, .. } = self.free_part(link);
            [
                project == Some(focus.project),
                suite == Some(focus.suite),
                technique == Some(focus.technique),
            ]
        };
        if let Some(cell) = self.grid.best(score) {
            self.grid.select(cell);
        }
    }

    fn preview(&mut self, choice: &Choice<'_>) {
        let row = self.grid.row();
        let links: Vec<Link> =
            self.previewed.iter().filter_map(|column| row?.link(*column).cloned()).collect();
        if !self.previews.iter().map(|preview| &preview.link).eq(&links) {
            let preview = |link: Link| {
                let page = link.route.topic()?.untitled(&choice.led_by(&link));
                let mut grid = Grid::default();
                grid.show(page.table, page.if_empty);
                Some(Preview { link, title: page.title, grid })
            };
            self.previews = links.into_iter().filter_map(preview).collect();
        }
    }

    /// Whether the cursor is on an average over projects.
    fn is_on_average(&self) -> bool {
        self.grid.link().is_some_and(|link| matches!(link.detail, Detail::Average(..)))
    }

    /// Says what the number is about, which at the far end of a row is easy to lose.
    fn describe(&self) -> Option<String> {
        let (row, (cell, column)) = (self.grid.row()?, self.grid.cell()?);
        if let Some(pair) =
            self.chart.as_ref().and_then(|it| chart::describe(it, self.grid.place()))
        {
            return Some(pair);
        }
        if let Some(chart) = self.chart.as_ref().filter(|chart| chart.shape == Shape::Scatter) {
            let mut marks = chart.panels.iter().flat_map(|panel| &panel.marks);
            let mark = marks.find(|mark| Some(mark.cell.0) == self.grid.place().map(|it| it.0))?;
            let [a, b] = [mark.x, mark.y?].map(|share| chart.unit.show(share));
            let place = row.cells[0].value.show(self.grid.table.columns[0].unit);
            return Some(format!("commit {place}: {a} against {b}"));
        }
        let interval = cell.sample.as_ref().map(|sample| {
            let ends =
                |(low, high)| format!("{} to {}", column.unit.show(low), column.unit.show(high));
            match (sample.interval(), sample.range()) {
                (Some(interval), _) => format!(", 95% interval {}", ends(interval)),
                (None, Some(range)) if self.is_on_average() && sample.size() > 1 => {
                    format!("; its {} projects range from {}", sample.size(), ends(range))
                }
                _ => String::new(),
            }
        });
        if let Some(interval) = interval.filter(|_| cell.value.is_known()) {
            return Some(format!("{}: {}{interval}", column.label(), cell.value.show(column.unit)));
        }
        // Or else the text that is most likely to be cut.
        let long = |cell: &Cell| match &cell.value {
            Value::Short { full, short } if full.starts_with(short) => None,
            Value::Short { full, .. } | Value::Text(full) if full.len() > 16 => Some(full.clone()),
            _ => None,
        };
        long(cell).or_else(|| row.cells.iter().find_map(long))
    }

    fn open(&self) -> Outcome {
        let finding = self.findings.as_ref().filter(|_| self.focus == Pane::Findings);
        match (finding, self.grid.link(), self.grid.row()) {
            (Some(findings), ..) => match findings.all.get(findings.list.cursor) {
                Some(finding) => Outcome::Follow(finding.evidence.clone().into()),
                None => Outcome::Done,
            },
            (_, Some(link), _) => Outcome::Follow(link.clone().into()),
            (.., Some(row)) if row.is_published => {
                Outcome::Say("This is a published figure; the data behind it is not here.")
            }
            _ => Outcome::Say("Nothing lies behind this."),
        }
    }

    fn about_test(&self, topic: &'static Topic) -> Outcome {
        let link = self.grid.link();
        let test = link.and_then(|link| link.detail.test()).or(self.detail.test());
        let position = link.and_then(|link| link.position).or(self.detail.position());
        match test {
            Some(test) => Outcome::Follow(topic.link_to_test(test.clone(), position).into()),
            None => Outcome::Say("That needs a test under the cursor."),
        }
    }

    fn next_pane(&mut self, direction: Direction) -> Outcome {
        let panes = self.panes();
        let index = panes.iter().position(|pane| *pane == self.focus).unwrap_or(0);
        let next = direction.advance(index, 1, panes.len() - 1);
        (self.focus, self.is_zoomed) = (panes[next], false);
        if next == index { Outcome::NextView(direction) } else { Outcome::Done }
    }

    fn zoom(&mut self, is_zoomed: bool) {
        self.is_zoomed = is_zoomed;
        self.focus = if is_zoomed { Pane::Chart } else { self.panes()[0] };
    }
}

impl<'a> OpenView<'a> for PageView {
    fn keep(mut self: Box<Self>) -> SavedView {
        self.is_stale = true;
        SavedView::Page(self)
    }

    fn follow(&mut self, choice: &Choice<'a>) {
        if std::mem::take(&mut self.is_stale) {
            self.show(self.topic.page(&self.query(choice)));
            self.findings.iter_mut().for_each(Findings::forget);
        }
        let key = Key {
            focus: choice.focus,
            settings: (choice.ignored.clone(), choice.chosen_ratio, choice.shows_published),
        };
        if self.key.as_ref() != Some(&key) {
            let is_same = |old: &Key| {
                old.settings == key.settings && self.topic.grain.is_same(old.focus, key.focus)
            };
            if !self.key.as_ref().is_some_and(is_same) {
                self.show(self.topic.page(&self.query(choice)));
            }
            self.seek(key.focus);
            self.findings.iter_mut().for_each(Findings::forget);
            self.key = Some(key);
        }
        if let Some(findings) = &mut self.findings {
            findings.follow(self.topic, choice);
        }
        self.preview(choice);
        self.caption = self.describe().unwrap_or_default();
    }

    fn act(&mut self, action: Action, choice: &mut Choice<'a>) -> Outcome {
        match (action, self.focus, &mut self.findings, &self.chart) {
            (Action::Move(motion), Pane::Findings, Some(findings), _) => {
                findings.list.shift(motion, findings.all.len())
            }
            (Action::Move(_) | Action::Across(_), Pane::Chart, _, Some(chart)) => {
                chart::step(chart, self.grid.place(), action)
                    .inspect(|cell| self.grid.select(*cell));
                self.moved(choice);
            }
            (Action::Move(_) | Action::Across(_), ..) => {
                self.focus = Pane::Table;
                self.grid.shift(action);
                self.moved(choice);
            }
            (Action::Sort, ..) => {
                (self.focus, self.is_zoomed) = (Pane::Table, false);
                self.grid.sort();
                self.moved(choice);
            }
            (Action::Pane(direction), ..) => return self.next_pane(direction),
            (Action::Open, ..) => return self.open(),
            (Action::History, ..) => return self.about_test(&history::TEST_HISTORY),
            (Action::Uses, ..) => return self.about_test(&dependencies::USES),
            (Action::Chart, .., None) => return Outcome::Say("This view has no chart."),
            (Action::Chart, ..) => self.zoom(!self.is_zoomed),
            (Action::Rival, ..) if self.topic.grain.rival_suite => choice.next_rival_suite(),
            (Action::Rival, ..) if self.topic.grain.rival_technique => {
                choice.next_rival_technique()
            }
            (Action::Rival, ..) => return Outcome::Say("This view does not compare two sides."),
            (Action::Back, ..) if self.is_zoomed => self.zoom(false),
            (Action::Back, ..) if !self.grid.filter.is_empty() => self.grid.set_filter(""),
            (Action::Back, Pane::Findings, ..) => self.focus = Pane::Table,
            (Action::Back, ..) => return Outcome::Leave,
            _ => {}
        }
        Outcome::Done
    }

    fn point(&mut self, target: Target, choice: &mut Choice<'a>) -> bool {
        let before =
            (self.focus, self.grid.place(), self.findings.as_ref().map(|it| it.list.cursor));
        match (target, &mut self.findings) {
            (Target::Pane(pane), _) => self.focus = pane,
            (Target::Row(pane, row), Some(findings)) => {
                (self.focus, findings.list.cursor) = (pane, row)
            }
            (Target::Cell(pane, cell), _) => {
                self.focus = pane;
                self.grid.select(cell);
                self.moved(choice);
            }
            (Target::Heading(column), _) => {
                self.focus = Pane::Table;
                self.grid.column = column;
                self.act(Action::Sort, choice);
            }
            _ => {}
        }
        let after =
            (self.focus, self.grid.place(), self.findings.as_ref().map(|it| it.list.cursor));
        matches!(target, Target::Row(..) | Target::Cell(..)) && before == after
    }

    fn filter(&mut self, text: &str, choice: &mut Choice<'a>) {
        (self.focus, self.is_zoomed) = (Pane::Table, false);
        self.grid.set_filter(text);
        self.moved(choice);
    }

    fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect, choice: &Choice<'a>, is_small: bool) {
        super::page_view::draw(self, canvas, area, choice, is_small);
    }

    fn hints(&self, choice: &Choice<'a>) -> Vec<Hint> {
        let (grain, is_paper) = (self.topic.grain, self.topic.paper.is_some());
        let has_ratio = self.topic.shows_ratio();
        let next = match self.panes().iter().skip_while(|pane| **pane != self.focus).nth(1) {
            Some(Pane::Findings) => "findings",
            Some(_) => "table",
            None => "view",
        };
        let is_view = self.topic.tab.is_some() && self.detail == Detail::None;
        let first: [(bool, Hint); _] = [
            (
                true,
                (&[Action::Open], if self.focus == Pane::Findings { "evidence" } else { "open" }),
            ),
            (is_view, (NEXT_PANE, next)),
            (!is_view, (&[Action::Back], "back")),
            (
                self.chart.is_some() && (self.is_zoomed || !self.is_chart_first),
                (&[Action::Chart], if self.is_zoomed { "table" } else { "chart" }),
            ),
            (true, (&[Action::Export], "save")),
            (is_paper, (&[Action::Published], "published")),
            (has_ratio, (&[Action::Ratio], "ratio")),
            (grain.rival_suite, (&[Action::Suite, Action::Rival], "sides")),
        ];
        let mut hints: Vec<Hint> =
            first.into_iter().filter_map(|(applies, hint)| applies.then_some(hint)).collect();
        hints.extend(choice_hints(
            choice,
            [grain.project, grain.suite && !grain.rival_suite, grain.technique],
        ));
        hints.extend([
            (&[Action::Explain][..], "explain"),
            (&[Action::Sort], "sort"),
            (&[Action::Filter], "filter"),
            (&[Action::Copy], "copy"),
            (&[Action::Ignore], "ignore"),
        ]);
        hints
    }

    fn explanation(&self, _: &Choice<'a>) -> Prose {
        let mut prose = Prose::default();
        let is_scatter = self.chart.as_ref().is_some_and(|chart| chart.shape == Shape::Scatter);
        if let Some((cell, column)) =
            self.grid.cell().filter(|(_, column)| !column.meaning.is_empty() && !is_scatter)
        {
            prose
                .paragraph()
                .text(Tone::Selected, column.label())
                .text(Tone::Strong, format!("  {}", cell.value.show(column.unit)));
            prose.say(Tone::Plain, column.meaning);
            if let Some((size, (low, high))) =
                cell.sample.as_ref().and_then(|it| Some((it.size(), it.interval()?)))
            {
                let [low, high] = [low, high].map(|end| column.unit.show(end));
                let parts = match self.grid.link().and_then(|link| link.route.topic()) {
                    _ if self.is_on_average() => "projects",
                    Some(topic) if *topic == dependencies::BY_TEST => "tests",
                    _ => "commits",
                };
                prose.gap();
                prose.say(Tone::Plain, format!("95% interval: {low} to {high}, by a seeded bootstrap over its {size} {parts}."));
            }
        }
        if is_scatter {
            for column in crate::report::pages::compare::statistics_columns() {
                prose
                    .paragraph()
                    .lead(Tone::Selected, format!("{:<8}", column.heading))
                    .text(Tone::Plain, column.meaning);
            }
        }
        prose.gap();
        let paper = self.topic.citation().map(|it| format!(", as {it}"));
        prose.say(
            Tone::Quiet,
            format!("This view shows {}{}.", self.topic.about, paper.unwrap_or_default()),
        );
        prose
    }

    fn text(&self) -> String {
        match self.findings.as_ref().filter(|_| self.focus == Pane::Findings) {
            Some(findings) => findings
                .all
                .iter()
                .map(|it| format!("{}\n", text::printable(&it.sentence)))
                .collect(),
            None => format!(
                "{}\n{}{}",
                text::printable(&self.title),
                self.lead,
                self.grid.as_shown().formatted(Format::Text)
            ),
        }
    }

    fn content(&self, choice: &Choice<'a>) -> Content {
        let stem = self.topic.stem(&self.query(choice));
        Content {
            chart: self.chart.clone().map(|chart| (stem.clone(), chart)),
            table: (stem, self.grid.as_shown()),
        }
    }

    fn detail(&self) -> Detail {
        self.detail.clone()
    }
}
