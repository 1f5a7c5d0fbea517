//! How well does selection work, per project, suite and technique? What stands out?

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::{Hint, NEXT_PANE, Screen, ScreenId, UP_DOWN, choice_hints, percent};
use crate::report::{self, Finding, Format, RATIOS, Scope, Tone};
use crate::select::Technique;
use crate::text;
use crate::tui::canvas::{Canvas, Pane, padded, row_of};
use crate::tui::choice::Choice;
use crate::tui::keys::{Action, Direction};
use crate::tui::widgets::{List, Timeline, bar};

const MAX_NAME_WIDTH: usize = 16;
const RATIO_WIDTH: usize = 8;
/// Three suites and the axis.
const MIN_TIMELINE_HEIGHT: u16 = 4;
const LEGEND_HEIGHT: u16 = RATIOS.len() as u16 + 2;

pub struct Overview {
    focus: Pane,
    rows: Vec<Row>,
    table: List,
    /// The index of the ratio that the bars show.
    measure: usize,
    findings: Vec<Finding>,
    findings_list: List,
    extent: String,
}

struct Row {
    project: usize,
    suite: usize,
    technique: Technique,
    ratios: Vec<Option<f64>>,
}

impl Overview {
    pub fn new(choice: &Choice<'_>) -> Self {
        let mut overview = Self {
            focus: Pane::Ratios,
            rows: Vec::new(),
            table: List::default(),
            measure: 0,
            findings: Vec::new(),
            findings_list: List::default(),
            extent: String::new(),
        };
        overview.follow(choice);
        overview
    }

    fn choose_row(&self, choice: &mut Choice<'_>) {
        let row = &self.rows[self.table.cursor];
        (choice.project, choice.suite, choice.technique) = (row.project, row.suite, row.technique);
    }

    fn draw_ratios(&mut self, canvas: &mut Canvas<'_>, area: Rect, choice: &Choice<'_>) {
        let inside = canvas.pane(area, Pane::Ratios, "Share of tests selected", self.focus);
        let projects = || choice.projects.iter().map(|measured| measured.project);
        let suites = projects().flat_map(|project| &project.suites);
        let column = |widest: Option<usize>, heading: &str| {
            widest.unwrap_or(0).clamp(heading.len(), MAX_NAME_WIDTH)
        };
        let project_width = column(projects().map(|project| project.name.width()).max(), "project");
        let suite_width = column(suites.map(|suite| suite.name.width()).max(), "suite");
        let names = |canvas: &Canvas<'_>, tone, [project, suite, technique]: [&str; 3]| {
            let technique = canvas.span(tone, format!("  {technique:<10}"));
            vec![
                canvas.name(tone, project, project_width),
                "  ".into(),
                canvas.name(tone, suite, suite_width),
                technique,
            ]
        };
        let room = usize::from(inside.width)
            .saturating_sub(List::MARGINS + project_width + suite_width + 14);
        let measure = self.measure;
        let shown =
            if room > RATIOS.len() * RATIO_WIDTH { 0..RATIOS.len() } else { measure..measure + 1 };
        let bar_width = room.saturating_sub(shown.len() * RATIO_WIDTH + 2);
        let cell = |canvas: &Canvas<'_>, tones: [Tone; 2], index: usize, text: &str| {
            canvas.span(tones[usize::from(index == measure)], format!("{text:>RATIO_WIDTH$}"))
        };

        let mut headings = vec![Span::from("  ")];
        headings.extend(names(canvas, Tone::Quiet, ["project", "suite", "technique"]));
        headings.extend(shown.clone().map(|index| {
            let heading = RATIOS[index].heading;
            let heading = if index == measure { format!("[{heading}]") } else { heading.into() };
            cell(canvas, [Tone::Quiet, Tone::Selected], index, &heading)
        }));
        let largest = self.rows.iter().filter_map(|row| row.ratios[measure]).fold(1.0, f64::max);
        let scale = (largest / 10.0).ceil() * 10.0;
        if let Some(gap) = bar_width.checked_sub(1).filter(|gap| *gap > 4) {
            headings.push(canvas.span(Tone::Quiet, format!("  0{:>gap$}", format!("{scale}%"))));
        }
        let [top, body] = inside.layout(&Layout::vertical([Length(1), Fill(1)]));
        canvas.line(top, headings);

        let rows = &self.rows;
        canvas.column_headings(inside, &self.table.place(rows.len()));
        self.table.draw(canvas, body, (Pane::Ratios, self.focus), rows.len(), |canvas, index| {
            let row = &rows[index];
            let project = choice.projects[row.project].project;
            let suite = &project.suites[row.suite];
            let mut line =
                names(canvas, Tone::Plain, [&project.name, &suite.name, row.technique.name()]);
            line.extend(shown.clone().map(|at| {
                cell(canvas, [Tone::Plain, Tone::Strong], at, &percent(row.ratios[at], 1))
            }));
            let share = row.ratios[measure].map(|value| 100.0 * value / scale);
            line.push(" ".into());
            line.extend(bar(share, bar_width, canvas.theme.of(suite).accent()));
            line.into()
        });
        canvas
            .caption(inside, &format!("{}: {}", RATIOS[measure].heading, RATIOS[measure].meaning));
    }

    fn draw_findings(&mut self, canvas: &mut Canvas<'_>, area: Rect, choice: &Choice<'_>) {
        let title =
            format!("What stands out in {}, {}", choice.project().name, choice.suite().name);
        let inside = canvas.pane(area, Pane::Findings, &title, self.focus);
        if self.findings.is_empty() {
            canvas.line(
                padded(inside),
                canvas.span(Tone::Quiet, "Nothing: no commit after the first selects a test."),
            );
        }
        let (findings, width) =
            (&self.findings, usize::from(inside.width).saturating_sub(List::MARGINS));
        self.findings_list.draw(
            canvas,
            inside,
            (Pane::Findings, self.focus),
            findings.len(),
            |canvas, index| canvas.cut(Tone::Plain, &findings[index].sentence, width).into(),
        );
    }
}

fn draw_legend(canvas: &mut Canvas<'_>, area: Rect) {
    let inside = padded(canvas.boxed(area, "Measures", false));
    for (row, ratio) in (0..).zip(RATIOS) {
        let heading = canvas.name(Tone::Strong, ratio.heading, RATIO_WIDTH);
        canvas.line(row_of(inside, row), vec![heading, canvas.span(Tone::Plain, ratio.meaning)]);
    }
}

impl<'a> Screen<'a> for Overview {
    fn follow(&mut self, choice: &Choice<'a>) {
        self.rows.clear();
        for (project, measured) in choice.projects.iter().enumerate() {
            for (suite, series) in measured.series.iter().enumerate() {
                for &technique in Technique::ALL {
                    if (project, suite, technique)
                        == (choice.project, choice.suite, choice.technique)
                    {
                        self.table.cursor = self.rows.len();
                    }
                    let ratios =
                        RATIOS.iter().map(|ratio| (ratio.value)(series, technique)).collect();
                    self.rows.push(Row { project, suite, technique, ratios });
                }
            }
        }
        let project = choice.project();
        self.findings = report::findings(project, choice.suite(), choice.series());
        self.findings_list.cursor =
            self.findings_list.cursor.min(self.findings.len().saturating_sub(1));
        let dates =
            [project.revisions.first(), project.revisions.last()].map(|end| report::date(end?));
        let mut extent = vec![text::count(project.revisions.len(), "commit")];
        extent.extend(
            dates[0].as_ref().zip(dates[1].as_ref()).map(|(from, to)| format!("{from} to {to}")),
        );
        let tests = choice.series().built().last().map(|counts| counts.available.tests);
        extent.extend(
            tests.map(|tests| format!("{} in {}", text::count(tests, "test"), choice.suite().name)),
        );
        self.extent = format!("{}: {}", project.name, extent.join(", "));
    }

    fn act(&mut self, action: Action, choice: &mut Choice<'a>) -> ScreenId {
        match (action, self.focus) {
            (Action::Pane(_), Pane::Ratios) => self.focus = Pane::Findings,
            (Action::Pane(_) | Action::Back, _) => self.focus = Pane::Ratios,
            (Action::Across(direction), _) => {
                self.measure = direction.cycle(self.measure, RATIOS.len())
            }
            (Action::Move(motion), Pane::Ratios) => {
                self.table.shift(motion, self.rows.len());
                self.choose_row(choice);
            }
            (Action::Move(motion), _) => self.findings_list.shift(motion, self.findings.len()),
            (Action::Open, focus) => {
                let finding = self
                    .findings
                    .get(self.findings_list.cursor)
                    .filter(|_| focus == Pane::Findings);
                finding.inspect(|finding| choice.go_to(finding.evidence));
                return ScreenId::Commits;
            }
            _ => {}
        }
        ScreenId::Overview
    }

    fn point(&mut self, pane: Pane, row: Option<usize>, choice: &mut Choice<'a>) -> bool {
        let had_focus = std::mem::replace(&mut self.focus, pane) == pane;
        let Some(row) = row else { return false };
        let list = if pane == Pane::Ratios { &mut self.table } else { &mut self.findings_list };
        let was_there = std::mem::replace(&mut list.cursor, row) == row;
        self.choose_row(choice);
        had_focus && was_there
    }

    fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect, choice: &Choice<'a>, is_small: bool) {
        match self.focus {
            Pane::Ratios if is_small => return self.draw_ratios(canvas, area, choice),
            _ if is_small => return self.draw_findings(canvas, area, choice),
            _ => {}
        }
        let description =
            choice.project().description.as_ref().map(|text| text.trim().replace('\n', " "));
        let ratios = (self.rows.len() + 3).min(usize::from(area.height) * 3 / 7) as u16;
        let around = u16::from(description.is_some()) + 2;
        let timeline = Timeline::new(choice);
        let room = area.height.saturating_sub(ratios + around + MIN_TIMELINE_HEIGHT);
        let findings = room.min(self.findings.len().max(1) as u16 + 2);
        let mut spare = area.height.saturating_sub(ratios + findings + around);
        let legend = if spare >= 3 * LEGEND_HEIGHT { LEGEND_HEIGHT } else { 0 };
        spare -= legend;
        let history = timeline.height(spare) + around;
        let heights = [Length(ratios), Length(history), Fill(1), Length(legend)];
        let [top, middle, bottom, legend] = area.layout(&Layout::vertical(heights));

        draw_legend(canvas, legend);
        self.draw_ratios(canvas, top, choice);
        let inside = padded(canvas.boxed(middle, &self.extent, false));
        let [words, chart] = inside.layout(&Layout::vertical([Length(around - 2), Fill(1)]));
        canvas.line(
            words,
            canvas.cut(Tone::Plain, &description.unwrap_or_default(), words.width.into()),
        );
        timeline.draw(canvas, chart);
        self.draw_findings(canvas, bottom, choice);
    }

    fn hints(&self, choice: &Choice<'a>) -> Vec<Hint> {
        const ACROSS: &[Action] =
            &[Action::Across(Direction::Backward), Action::Across(Direction::Forward)];
        let mut hints: Vec<Hint> = match self.focus {
            Pane::Ratios => vec![
                (&[Action::Open], "commits"),
                (UP_DOWN, "row"),
                (ACROSS, "measure"),
                (NEXT_PANE, "findings"),
            ],
            _ => vec![(&[Action::Open], "evidence"), (UP_DOWN, "finding"), (NEXT_PANE, "table")],
        };
        hints.extend(choice_hints(choice));
        hints
    }

    fn text(&self, choice: &Choice<'a>) -> String {
        if self.focus == Pane::Findings {
            return self
                .findings
                .iter()
                .map(|finding| format!("{}\n", text::printable(&finding.sentence)))
                .collect();
        }
        let projects = choice.projects.iter().map(|measured| measured.project);
        let scope = Scope::new(projects, Technique::ALL.to_vec(), choice.ignored().clone());
        let mut table = Vec::new();
        report::summary(&scope).write(Format::Text, &mut table).expect("memory takes any write");
        String::from_utf8_lossy(&table).into_owned()
    }
}
