//! The share of tests that each commit selects, a column a commit.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::bar::{items_by_column, upright_bar_symbol};
use crate::measure::Series;
use crate::measure::statistics::mean;
use crate::report::{SuiteIndex, Tone, share_scale};
use crate::select::Technique;
use crate::study::Position;
use crate::tui::context::ViewContext;
use crate::tui::drawing::canvas::{Canvas, Target, row_of};

const MAX_LABEL_WIDTH: usize = 11;
const MAX_TRACK_HEIGHT: u16 = 8;
/// Up to so many commits share a column and can still be told apart by stepping. The largest of
/// any more would nearly always be a full bar, so their column shows their mean.
const FEW: usize = 2;

/// A plot of the share of tests that each commit selects, with a mark at the current commit.
pub struct SelectionTimeline<'c, 'a> {
    context: &'c ViewContext<'a>,
    tracks: Vec<Track<'a>>,
    /// Whether all commits are shown, however many there are.
    is_whole: bool,
}

/// One row of bars in a timeline: the selections of one technique in one suite.
struct Track<'a> {
    suite: SuiteIndex,
    technique: Technique,
    label: &'a str,
}

impl<'c, 'a> SelectionTimeline<'c, 'a> {
    /// Makes a timeline of the whole history, with a track for each suite, or for each technique if
    /// there is only one suite.
    pub fn whole(context: &'c ViewContext<'a>) -> Self {
        let suites = context.listed_suites();
        let mut tracks = Vec::new();
        if suites.len() == 1 {
            for &technique in context.listed_techniques() {
                tracks.push(Track { suite: SuiteIndex::FIRST, technique, label: technique.name() });
            }
        } else {
            for suite in suites {
                tracks.push(Track {
                    suite,
                    technique: context.technique(),
                    label: context.suite_name(suite),
                });
            }
        }
        Self { context, tracks, is_whole: true }
    }

    /// Makes a timeline that shows, of a long history, only the stretch around the current commit.
    pub fn near(context: &'c ViewContext<'a>) -> Self {
        Self { is_whole: false, ..Self::whole(context) }
    }

    /// Returns the number of rows that it takes, its axis included, which is at most `room`.
    pub fn height(&self, room: u16) -> u16 {
        let tracks = u16::try_from(self.tracks.len()).unwrap_or(u16::MAX);
        let each = (room.saturating_sub(1) / tracks).clamp(1, MAX_TRACK_HEIGHT);
        tracks.saturating_mul(each).saturating_add(1).min(room)
    }

    fn commits_by_column(&self, width: usize) -> Vec<Range<usize>> {
        let commits = self.context.project().revisions.len();
        if self.is_whole || commits <= FEW * width {
            return items_by_column(commits, width);
        }
        let first = self.context.position().index().saturating_sub(width / 2).min(commits - width);
        (first..first + width).map(|position| position..position + 1).collect()
    }

    pub fn draw(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let widest = self.tracks.iter().map(|track| track.label.width()).max().unwrap_or(0);
        let margin = widest.min(MAX_LABEL_WIDTH) + 1;
        let columns = self.commits_by_column(usize::from(area.width).saturating_sub(margin));
        let rows = area.height.saturating_sub(1);
        let shown = self.tracks.len().min(rows.into());
        let Some(height) = rows.checked_div(shown as u16) else { return };

        // If not all tracks fit, the one in focus is among those shown.
        let current = self.tracks.iter().position(|track| self.is_in_focus(track)).unwrap_or(0);
        let first = (current + 1).saturating_sub(shown);
        for (nth, track) in (0..).zip(&self.tracks[first..first + shown]) {
            let track_area = Rect { y: area.y + nth * height, height, ..area };
            self.draw_track(canvas, track_area, track, margin, &columns);
        }
        self.draw_axis(canvas, row_of(area, shown as u16 * height), margin, &columns);

        let series = self.context.series();
        let selected_tests = |position: &usize| {
            series
                .at(Position::new(*position), self.context.technique())
                .map(|counts| counts.selected.tests)
        };
        for (x, commits) in (area.x + margin as u16..).zip(&columns) {
            // Of the commits that share a column, a click goes to the one that selects most.
            if let Some(position) = commits.clone().rev().max_by_key(selected_tests) {
                canvas
                    .target(Rect { x, width: 1, ..area }, Target::Commit(Position::new(position)));
            }
        }
    }

    fn is_in_focus(&self, track: &Track<'_>) -> bool {
        track.suite == self.context.focus.suite && track.technique == self.context.technique()
    }

    /// Draws a track from its base upwards. Its label goes in the first `margin` columns.
    fn draw_track(
        &self,
        canvas: &mut Canvas<'_>,
        area: Rect,
        track: &Track<'_>,
        margin: usize,
        columns: &[Range<usize>],
    ) {
        let context = self.context;
        let accent = canvas.theme.of(context.suite_name(track.suite)).accent();
        let label_tone = if self.is_in_focus(track) { Tone::Strong } else { Tone::Quiet };
        let series = context.series_of(track.suite);
        let recorded = context.project_analysis().suite(track.suite).suite().recorded;
        let mut symbols = Vec::new();
        for commits in columns {
            let recorded_commits = commits.start.min(recorded)..commits.end.min(recorded);
            symbols.push(column_symbol(&series, track.technique, recorded_commits, area.height));
        }
        for level in 0..area.height {
            let label = if level == 0 { track.label } else { "" };
            let mut line = vec![canvas.name(label_tone, label, margin - 1), " ".into()];
            for (commits, symbol) in columns.iter().zip(&symbols) {
                line.push(match symbol {
                    ColumnSymbol::Bar(eighths) => {
                        let is_cursor = commits.contains(&context.position().index());
                        let style = if is_cursor { canvas.theme.tone(Tone::Plain) } else { accent };
                        Span::styled(upright_bar_symbol(*eighths, level), style)
                    }
                    ColumnSymbol::Broken if level == 0 => canvas.span(Tone::Problem, "×"),
                    ColumnSymbol::Nothing if level == 0 => canvas.span(Tone::Quiet, "·"),
                    _ => " ".into(),
                });
            }
            canvas.line(row_of(area, area.height - 1 - level), line);
        }
    }

    /// Draws the cursor with its position, and the first and the last position in view where they
    /// are clear of it.
    fn draw_axis(
        &self,
        canvas: &mut Canvas<'_>,
        area: Rect,
        margin: usize,
        columns: &[Range<usize>],
    ) {
        let position = self.context.position().index();
        let Some(cursor_column) = columns.iter().position(|commits| commits.contains(&position))
        else {
            return;
        };
        let cursor_x = margin + cursor_column;
        let cursor_width = columns.iter().filter(|commits| commits.contains(&position)).count();
        let arrows = "▲".repeat(cursor_width);
        let number = (position + 1).to_string();
        let number_fits_right = cursor_x + cursor_width + 1 + number.len() <= area.width.into();
        let (label_start, label) = if number_fits_right {
            (cursor_x, format!("{arrows} {number}"))
        } else {
            (cursor_x.saturating_sub(number.len() + 1), format!("{number} {arrows}"))
        };
        let label_end = label_start + label.width();

        let from = columns[0].start;
        let to = columns.iter().map(|commits| commits.end).max().unwrap_or(0);
        let has_later_commits = to < self.context.project().revisions.len();
        let first = format!("{}{}", if from > 0 { "← " } else { "" }, from + 1);
        let last = format!("{to}{}", if has_later_commits { " →" } else { "" });
        let plot_end =
            margin + columns.iter().rposition(|commits| !commits.is_empty()).unwrap_or(0) + 1;

        let left = if margin + first.width() < label_start {
            " ".repeat(margin) + &first
        } else {
            String::new()
        };
        let mut line = vec![
            canvas.span(Tone::Quiet, format!("{left:<label_start$}")),
            canvas.span(Tone::Strong, label),
        ];
        if label_end + last.width() < plot_end {
            line.push(canvas.span(Tone::Quiet, format!("{last:>0$}", plot_end - label_end)));
        }
        canvas.line(area, line);
    }
}

/// The symbol that one column of a track shows for its commits.
enum ColumnSymbol {
    /// Tests are selected. The bar's height is in eighths of a row.
    Bar(usize),
    /// No test is selected.
    Nothing,
    /// A commit does not build.
    Broken,
    /// The column has no commit, or none whose selection is known.
    Gap,
}

fn column_symbol(
    series: &Series,
    technique: Technique,
    commits: Range<usize>,
    rows: u16,
) -> ColumnSymbol {
    let counts: Vec<_> =
        commits.clone().filter_map(|at| series.at(Position::new(at), technique)).collect();
    let shares: Vec<f64> = counts.iter().filter_map(|counts| counts.ratio_pct()).collect();
    let share =
        if commits.len() > FEW { mean(&shares) } else { shares.iter().copied().reduce(f64::max) };
    match share {
        Some(share) if share > 0.0 => {
            // An eighth stays free, to part this track from the one above.
            ColumnSymbol::Bar(
                (share_scale(share) * f64::from(8 * rows - 1)).round().max(1.0) as usize
            )
        }
        _ if series.available[commits].contains(&None) => ColumnSymbol::Broken,
        _ if counts.is_empty() => ColumnSymbol::Gap,
        _ => ColumnSymbol::Nothing,
    }
}
