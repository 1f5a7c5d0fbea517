//! The Selected pane: how many tests the commit selects, with a row for each suite and a column
//! for each technique.

use ratatui::layout::Rect;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::technique_heading::headings;
use crate::measure::TestTotal;
use crate::report::{SuiteIndex, Tone};
use crate::select::Technique;
use crate::text;
use crate::tui::context::ViewContext;
use crate::tui::drawing::canvas::{Canvas, Pane, Target, padded, row_of};
use crate::tui::widgets::bar;

const SHARE_WIDTH: usize = 5;
/// A share is written out only if that leaves its bar this wide.
const MIN_BAR_WIDTH: usize = 6;
const MAX_SUITE_WIDTH: usize = 12;

/// The widths of the pane's columns. A part for which there is no room has a width of zero.
struct Columns {
    /// The techniques whose columns fit whole. The one in focus is always among them.
    techniques: Vec<Technique>,
    suite_width: usize,
    count_width: usize,
    /// The room for one technique's bar, count and share together.
    technique_width: usize,
    bar_width: usize,
    share_width: usize,
    /// The techniques' headings for when there are no bars.
    headings: Vec<String>,
}

impl Columns {
    fn fit(context: &ViewContext<'_>, suites: &[SuiteIndex], width: usize) -> Self {
        let name_widths = suites.iter().map(|suite| context.suite_label(*suite).width());
        let suite_width = name_widths.max().unwrap_or(0).min(MAX_SUITE_WIDTH);
        // The largest count of any commit decides, so that the columns stand still while stepping.
        let most_tests = |suite: &SuiteIndex| {
            context.series_of(*suite).available.iter().flatten().map(|amount| amount.tests).max()
        };
        let largest_count = suites.iter().filter_map(most_tests).max().unwrap_or(0);
        let count_width = largest_count.to_string().len().max(3) + 1;

        let room = width.saturating_sub(suite_width + count_width);
        let listed = context.listed_techniques();
        let fitting = (room / count_width).clamp(1, listed.len());
        let in_focus = listed.iter().position(|it| *it == context.technique()).unwrap_or(0);
        let techniques = listed[(in_focus + 1).saturating_sub(fitting)..][..fitting].to_vec();
        let technique_width = room / techniques.len();
        let has_shares = technique_width >= count_width + SHARE_WIDTH + MIN_BAR_WIDTH + 2;
        let share_width = if has_shares { SHARE_WIDTH } else { 0 };
        let spare = technique_width.saturating_sub(count_width + share_width + 2);
        let bar_width = if spare > 2 { spare } else { 0 };
        let headings = headings(&techniques, room, count_width);
        Self {
            techniques,
            suite_width,
            count_width,
            technique_width,
            bar_width,
            share_width,
            headings,
        }
    }

    fn heading_row(&self, canvas: &Canvas<'_>, context: &ViewContext<'_>) -> Vec<Span<'static>> {
        let all = format!("{:>1$}", "all", self.suite_width + self.count_width);
        let mut spans = vec![canvas.span(Tone::Quiet, all)];
        for (&technique, heading) in self.techniques.iter().zip(&self.headings) {
            let tone = if technique == context.technique() { Tone::Selected } else { Tone::Quiet };
            if self.bar_width > 0 {
                let name = format!("  {}", technique.name());
                spans.push(canvas.name(tone, &name, self.technique_width - 1));
            } else {
                spans.push(canvas.span(tone, heading));
            }
        }
        spans
    }

    fn suite_row(
        &self,
        canvas: &Canvas<'_>,
        context: &ViewContext<'_>,
        suite: SuiteIndex,
    ) -> Vec<Span<'static>> {
        let name = context.suite_name(suite);
        let series = context.whole_series_of(suite);
        let tone = if suite == context.focus.suite { Tone::Selected } else { Tone::Plain };
        let mut spans = vec![
            canvas.name(tone, &context.suite_label(suite), self.suite_width),
            test_count(series.available[context.position()], self.count_width),
        ];
        for (&technique, heading) in self.techniques.iter().zip(&self.headings) {
            let counts = series.at(context.position(), technique);
            let selected = counts.map(|counts| counts.selected);
            let share = counts.and_then(|counts| counts.ratio_pct());
            if self.bar_width > 0 {
                spans.push(" ".into());
                spans.extend(bar(share, self.bar_width, canvas.theme.of(name).accent(), false));
                spans.push(test_count(selected, self.count_width));
            } else {
                spans.push(test_count(selected, heading.width()));
            }
            if self.share_width > 0 {
                let share = format!("{:>1$}", text::percent(share, 0), self.share_width);
                spans.push(canvas.span(Tone::Quiet, share));
            }
        }
        spans
    }
}

fn test_count(amount: Option<TestTotal>, width: usize) -> Span<'static> {
    let tests = amount.map_or("-".into(), |amount| amount.tests.to_string());
    Span::from(format!("{tests:>width$}"))
}

pub fn draw(canvas: &mut Canvas<'_>, area: Rect, context: &ViewContext<'_>) {
    let inside = canvas.boxed(area, "Selected", false);
    let area = padded(inside);
    let suites = context.listed_suites();
    let columns = Columns::fit(context, &suites, area.width.into());
    canvas.line(area, columns.heading_row(canvas, context));

    // The rows under the headings scroll, so that the suite in focus is in view.
    let current = suites.iter().position(|suite| *suite == context.focus.suite).unwrap_or(0);
    let first = (current + 2).saturating_sub(area.height.into());
    for (row, (nth, &suite)) in (1..area.height).zip(suites.iter().enumerate().skip(first)) {
        canvas.line(row_of(area, row), columns.suite_row(canvas, context, suite));
        canvas.target(row_of(area, row), Target::Row(Pane::Suites, nth));
    }

    let series = context.whole_series_of(context.focus.suite);
    if let Some(counts) = series.at(context.position(), context.technique())
        && let Some(selected) = counts.selected.time_ms
        && let Some(all) = counts.available.time_ms
    {
        let times = format!("test time {} of {}", text::duration(selected), text::duration(all));
        canvas.caption(inside, &times);
    }
}
