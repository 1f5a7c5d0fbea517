//! The Changed pane: each change of the commit, with the number of tests that it selects.

use ratatui::layout::Rect;
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use super::CommitView;
use super::technique_heading::headings;
use crate::report::{ChangeRow, CommitReport, Tone};
use crate::select::Technique;
use crate::study::FileStatus;
use crate::text;
use crate::tui::context::ViewContext;
use crate::tui::drawing::canvas::{Canvas, Pane, padded};
use crate::tui::widgets::List;

const STATUS_WIDTH: usize = 2;
const TIME_WIDTH: usize = 8;
const MIN_NAME_WIDTH: usize = 24;

/// The widths of the pane's columns. Where room is short, a change's name comes first, then the
/// description of what happened to it, and then its test time. What is left out has a width of zero.
struct Columns {
    /// The room for the name, the description and the time together.
    text_width: usize,
    name_width: usize,
    description_width: usize,
    time_width: usize,
    techniques: Vec<Technique>,
    /// A heading for each technique, which is as wide as its column.
    headings: Vec<String>,
    /// The room that all techniques' columns take.
    counts_width: usize,
}

impl Columns {
    fn fit(rows: &[&ChangeRow], techniques: Vec<Technique>, width: usize) -> Self {
        let width = width.saturating_sub(List::MARGINS + STATUS_WIDTH);
        let impacts = rows.iter().filter_map(|row| row.impact);
        let counts = impacts
            .flat_map(|impact| techniques.iter().map(move |technique| impact.of(*technique).tests));
        let count_width = counts.max().unwrap_or(0).to_string().len().max(2) + 1;
        let headings = headings(&techniques, width.saturating_sub(MIN_NAME_WIDTH), count_width);
        let counts_width: usize = headings.iter().map(|heading| heading.width()).sum();
        let text_width = width.saturating_sub(counts_width);

        let wanted_name =
            rows.iter().map(|row| row.subject.width()).fold(MIN_NAME_WIDTH, usize::max);
        let wanted_description = rows.iter().map(|row| row.what.width()).max().unwrap_or(0) + 2;
        let has_descriptions = MIN_NAME_WIDTH + wanted_description <= text_width;
        let description_width = if has_descriptions { wanted_description } else { 0 };
        let has_times = wanted_name + description_width + TIME_WIDTH <= text_width;
        let time_width = if has_times { TIME_WIDTH } else { 0 };
        let name_width = wanted_name.min(text_width - description_width - time_width);
        Self {
            text_width,
            name_width,
            description_width,
            time_width,
            techniques,
            headings,
            counts_width,
        }
    }

    fn heading_row(&self) -> String {
        let mut row = self.headings.concat();
        if self.time_width > 0 {
            row.push_str(&format!("{:>TIME_WIDTH$}", "time"));
        }
        row
    }

    fn change_row(
        &self,
        canvas: &Canvas<'_>,
        report: &CommitReport<'_>,
        row: &ChangeRow,
        in_focus: Technique,
    ) -> Line<'static> {
        let status_tone = match row.status {
            FileStatus::Added => Tone::Added,
            FileStatus::Modified => Tone::Quiet,
            FileStatus::Deleted => Tone::Removed,
        };
        let mut spans = vec![canvas.span(status_tone, format!("{} ", row.status.letter()))];
        let description = format!("  {}", row.what);
        let Some(impact) = row.impact else {
            // There are no counts to show, so the description can have their room.
            let name_width = if self.description_width > 0 {
                self.name_width
            } else {
                let room =
                    (self.text_width + self.counts_width).saturating_sub(description.width());
                row.subject.width().min(room)
            };
            spans.push(canvas.name(
                Tone::Plain,
                &text::cut_member(&row.subject, name_width),
                name_width,
            ));
            spans.push(canvas.span(Tone::Quiet, description));
            return spans.into();
        };

        let name = text::cut_member(&row.subject, self.name_width);
        spans.push(canvas.name(Tone::Plain, &name, self.name_width));
        let description = if self.description_width > 0 { description.as_str() } else { "" };
        let room = self.text_width - self.name_width - self.time_width;
        spans.push(canvas.name(Tone::Quiet, description, room));
        for (&technique, heading) in self.techniques.iter().zip(&self.headings) {
            let tests = impact.of(technique).tests;
            let tone =
                if tests > 0 && technique == in_focus { Tone::Selected } else { Tone::Plain };
            spans.push(canvas.span(tone, format!("{tests:>0$}", heading.width())));
        }
        if self.time_width > 0 {
            let time_ms = report.amount(row, in_focus).and_then(|amount| amount.time_ms);
            let time = time_ms.map_or("-".into(), text::duration);
            spans.push(canvas.span(Tone::Quiet, format!("{time:>TIME_WIDTH$}")));
        }
        spans.into()
    }
}

pub fn draw(
    view: &mut CommitView<'_>,
    canvas: &mut Canvas<'_>,
    area: Rect,
    context: &ViewContext<'_>,
) {
    let inside = canvas.pane(area, Pane::Changes, "Changed", view.focus);
    let report = &view.report;
    if report.rows.is_empty() {
        let message = match context.suite().imported_from() {
            None => "No file changed.",
            Some(_) if context.suite().derived().is_empty() => "Not recorded.",
            Some(_) => "Nothing in the tests' records.",
        };
        canvas.line(padded(inside), canvas.span(Tone::Quiet, message));
        return;
    }
    let rows: Vec<&ChangeRow> =
        view.changes.shown.iter().map(|index| &report.rows[*index]).collect();
    let columns = Columns::fit(&rows, context.suite().derived().to_vec(), inside.width.into());
    canvas.column_headings(inside, columns.heading_row().trim_start());
    view.changes.list.draw(
        canvas,
        inside,
        Pane::Changes,
        view.focus,
        rows.len(),
        |canvas, index| columns.change_row(canvas, report, rows[index], context.technique()),
    );
    canvas.caption(inside, &view.changes.status());
}
