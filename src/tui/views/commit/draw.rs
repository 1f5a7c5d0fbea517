//! Lays out the view of a commit, and draws its simpler panes.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use super::technique_heading::initial;
use super::{CommitView, changes_pane, selected_pane};
use crate::report::{self, CommitReport, Headline, Prose, Tone};
use crate::select::TestSelection;
use crate::text;
use crate::tui::context::ViewContext;
use crate::tui::drawing::canvas::{Canvas, Pane, padded};
use crate::tui::widgets::{List, SelectionTimeline, draw_prose};

const MIN_HEADLINE_NAME_WIDTH: usize = 12;
const MAX_PROJECT_WIDTH: usize = 20;

pub fn draw(
    view: &mut CommitView<'_>,
    canvas: &mut Canvas<'_>,
    area: Rect,
    context: &ViewContext<'_>,
    is_small: bool,
) {
    let [top, rest] = area.layout(&Layout::vertical([Length(1), Fill(1)]));
    draw_commit_line(
        &view.report,
        canvas,
        padded(top),
        context.counts_commit(view.report.position),
    );
    match view.focus {
        Pane::Tests if is_small => draw_tests(view, canvas, rest, context),
        Pane::Changes if is_small => changes_pane::draw(view, canvas, rest, context),
        _ if is_small || view.is_zoomed => draw_why(view, canvas, rest, false),
        _ => draw_all_panes(view, canvas, rest, context),
    }
}

/// Draws the timeline and the headline, then Selected beside Changed, then Tests beside Why.
fn draw_all_panes(
    view: &mut CommitView<'_>,
    canvas: &mut Canvas<'_>,
    area: Rect,
    context: &ViewContext<'_>,
) {
    let timeline = SelectionTimeline::near(context);
    let suite_rows = context.listed_suites().len().min(usize::from(area.height) / 7) as u16;
    let heights = [
        Length(timeline.height((area.height / 5).max(suite_rows + 1))),
        Length(1),
        Length((area.height / 4).max(suite_rows + 3)),
        Fill(1),
    ];
    let [history, headline, upper, lower] = area.layout(&Layout::vertical(heights));
    timeline.draw(canvas, padded(history));
    draw_headline(&view.headline, canvas, padded(headline));

    let selected_width = (area.width * 2 / 5).clamp(38, 72);
    let [left, right] = upper.layout(&Layout::horizontal([Length(selected_width), Fill(1)]));
    selected_pane::draw(canvas, left, context);
    changes_pane::draw(view, canvas, right, context);

    let tests_width = (area.width * 3 / 10).clamp(29, 60);
    let [left, right] = lower.layout(&Layout::horizontal([Length(tests_width), Fill(1)]));
    draw_tests(view, canvas, left, context);
    draw_why(view, canvas, right, true);
}

/// Draws the headline. A name in it that is too long first loses its parameters, and then its middle.
fn draw_headline(headline: &Headline, canvas: &mut Canvas<'_>, area: Rect) {
    let Headline { before, subject, after } = headline;
    let room = usize::from(area.width).saturating_sub(before.width() + after.width());
    let room = room.max(MIN_HEADLINE_NAME_WIDTH);
    let without_parameters = subject.split('(').next().unwrap_or(subject);
    let subject = if subject.width() <= room { subject } else { without_parameters };
    let line = vec![
        canvas.span(Tone::Plain, before),
        canvas.name(Tone::Strong, subject, room.min(subject.width())),
        canvas.span(Tone::Plain, after),
    ];
    canvas.line(area, line);
}

/// Draws the project, and the commit's position, id, date and subject.
fn draw_commit_line(report: &CommitReport<'_>, canvas: &mut Canvas<'_>, area: Rect, counts: bool) {
    let revision = report.revision();
    let project = text::cut_end(&report.project.name, MAX_PROJECT_WIDTH);
    let position =
        format!("{project} {}/{}  ", report.position.number(), report.project.revisions.len());
    let mut line = Line::from(canvas.span(Tone::Strong, position));
    if !counts {
        line.push_span(canvas.span(Tone::Problem, "not counted  "));
    }
    line.push_span(canvas.span(Tone::Quiet, format!("{}  ", revision.short_id())));
    if let Some(date) = report::date(revision) {
        line.push_span(canvas.span(Tone::Quiet, format!("{date}  ")));
    }
    let room = usize::from(area.width).saturating_sub(line.width());
    line.push_span(match &revision.subject {
        Some(subject) => canvas.cut(Tone::Strong, subject, room),
        None => canvas.cut(Tone::Quiet, "--repo CLONE shows subjects and diffs", room),
    });
    canvas.line(area, line);
}

fn draw_tests(
    view: &mut CommitView<'_>,
    canvas: &mut Canvas<'_>,
    area: Rect,
    context: &ViewContext<'_>,
) {
    let title = match view.narrowing_change() {
        Some(change) => format!("Tests of {}", change.subject),
        None => {
            let suite = text::capitalised(&context.suite_label(context.focus.suite));
            format!("{suite} tests, {}", context.technique().name())
        }
    };
    let inside = canvas.pane(area, Pane::Tests, &title, view.focus);
    let report = &view.report;
    if report.selection.is_none() {
        let mut unknown = Prose::default();
        unknown.say(Tone::Quiet, "Unknown at this commit.");
        draw_prose(canvas, padded(inside), &unknown);
        return;
    }
    let shown = &view.tests.shown;
    let width = usize::from(inside.width).saturating_sub(List::MARGINS);
    view.tests.list.draw(canvas, inside, Pane::Tests, view.focus, shown.len(), |canvas, index| {
        test_row(canvas, report, &report.test_selections()[shown[index]], context, width)
    });
    canvas.caption(inside, &view.tests.status());
}

/// Makes a test's row: its name, a cross if it fails, and the initial of each technique that selects it.
fn test_row(
    canvas: &Canvas<'_>,
    report: &CommitReport<'_>,
    test_selection: &TestSelection,
    context: &ViewContext<'_>,
    width: usize,
) -> Line<'static> {
    let techniques = context.listed_techniques();
    let name_width = width.saturating_sub(2 * techniques.len());
    let name = report.wording().test(&test_selection.test);
    let is_skipped =
        report.knows(context.technique()) && !test_selection.is_selected(context.technique());
    let tone = if is_skipped { Tone::Quiet } else { Tone::Plain };
    let run = report.suite.latest_run(report.position, &test_selection.test);

    let mut spans = Vec::new();
    if run.is_some_and(|run| run.outcome.is_failure()) {
        spans.push(canvas.name(tone, &name, name_width.saturating_sub(2)));
        spans.push(canvas.span(Tone::Problem, " ×"));
    } else {
        spans.push(canvas.name(tone, &name, name_width));
    }
    for &technique in techniques {
        if test_selection.is_selected(technique) {
            spans.push(canvas.span(Tone::Selected, format!(" {}", initial(technique))));
        } else if report.knows(technique) {
            spans.push(canvas.span(Tone::Quiet, " ·"));
        } else {
            spans.push(canvas.span(Tone::Quiet, " -"));
        }
    }
    spans.into()
}

fn draw_why(view: &mut CommitView<'_>, canvas: &mut Canvas<'_>, area: Rect, is_one_of_many: bool) {
    let inside = canvas.pane(area, Pane::Why, &view.why_title, view.focus);
    view.why.draw(canvas, inside, view.focus == Pane::Why, is_one_of_many);
}
