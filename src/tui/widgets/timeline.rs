//! The share of tests that each commit selects, a column a commit.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::bar::{items_by_column, upright_bar_symbol};
use crate::measure::Series;
use crate::measure::statistics::mean;
use crate::report::{SuiteIndex, Tone, share_scale};
use crate::select::Technique;
use crate::study::Position;
use crate::text;
use crate::tui::context::ViewContext;
use crate::tui::drawing::canvas::{Canvas, Target};
use crate::tui::drawing::pen::{Patch, Pen, widest, width_of};

const MAX_LABEL_WIDTH: i32 = 14;
const MAX_TRACK_HEIGHT: u16 = 8;
/// Up to so many commits share a column and can still be told apart by stepping. The largest of
/// any more would nearly always be a full bar, so their column shows their mean.
const FEW: usize = 2;

/// A plot of the share of tests that each commit selects, with a mark at the current commit.
pub struct SelectionTimeline<'c, 'a> {
    context: &'c ViewContext<'a>,
    tracks: Vec<Track>,
    /// Whether all commits are shown, however many there are.
    is_whole: bool,
}

/// One row of bars in a timeline: the selections of one technique in one suite.
struct Track {
    suite: SuiteIndex,
    technique: Technique,
    label: String,
}

impl<'c, 'a> SelectionTimeline<'c, 'a> {
    /// Makes a timeline of the whole history, with a track for each suite, or for each technique if
    /// there is only one suite.
    pub fn whole(context: &'c ViewContext<'a>) -> Self {
        let suites = context.listed_suites();
        let mut tracks = Vec::new();
        if suites.len() == 1 {
            for &technique in context.listed_techniques() {
                tracks.push(Track {
                    suite: SuiteIndex::FIRST,
                    technique,
                    label: technique.name().into(),
                });
            }
        } else {
            for suite in suites {
                tracks.push(Track {
                    suite,
                    technique: context.technique(),
                    label: context.suite_label(suite),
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
        let pen = &mut Pen::new(canvas, area);
        let labels = self.tracks.iter().map(|track| &track.label);
        let margin = widest(labels).min(MAX_LABEL_WIDTH).min(pen.width() / 3) + 1;
        let (width, rows) = (pen.width() - margin, pen.height() - 1);
        let shown = (self.tracks.len() as i32).min(rows);
        if width < 1 || shown < 1 {
            return;
        }
        let columns = self.commits_by_column(width as usize);
        let height = rows / shown;

        // If not all tracks fit, the one in focus is among those shown.
        let current = self.tracks.iter().position(|track| self.is_in_focus(track)).unwrap_or(0);
        let first = (current + 1).saturating_sub(shown as usize);
        for (nth, track) in (0..shown).zip(&self.tracks[first..]) {
            self.draw_track(
                pen,
                Patch { x: margin, y: nth * height, width, height },
                track,
                &columns,
            );
        }
        self.draw_axis(pen, Patch::row(margin, shown * height, width), &columns);

        let series = self.context.series();
        let selected_tests = |position: &usize| {
            series
                .at(Position::new(*position), self.context.technique())
                .map(|counts| counts.selected.tests)
        };
        for (x, commits) in (margin..).zip(&columns) {
            // Of the commits that share a column, a click goes to the one that selects most. A gap
            // belongs to the commit before it.
            let most = commits.clone().rev().max_by_key(selected_tests);
            if let Some(position) = most.or(commits.start.checked_sub(1)) {
                let column = Patch { x, y: 0, width: 1, height: pen.height() };
                pen.target(column, Target::Commit(Position::new(position)));
            }
        }
    }

    fn is_in_focus(&self, track: &Track) -> bool {
        track.suite == self.context.focus.suite && track.technique == self.context.technique()
    }

    /// Draws a track's bars in the plot, and at its left the label and, if it is tall, its scale.
    fn draw_track(
        &self,
        pen: &mut Pen<'_, '_>,
        plot: Patch,
        track: &Track,
        columns: &[Range<usize>],
    ) {
        let context = self.context;
        let accent = pen.canvas.theme.of(context.suite_name(track.suite)).accent();
        let (floor, quiet) = (plot.bottom() - 1, pen.tone(Tone::Quiet));
        let label = text::printable(&track.label);
        let label_style = if self.is_in_focus(track) { accent.bold() } else { quiet };
        pen.write(0, floor, &text::cut_middle(&label, plot.x as usize - 1), label_style);
        if plot.height >= 3 {
            pen.write_before(plot.x - 1, plot.y, "100%", quiet);
        }
        if plot.height >= 5 {
            pen.write_before(plot.x - 1, plot.y + plot.height / 2, "25%", quiet);
        }

        let series = context.series_of(track.suite);
        let recorded = context.project_analysis().suite(track.suite).suite().recorded;
        let mut x = plot.x;
        for bar in columns.chunk_by(|a, b| a == b) {
            let (commits, width) = (&bar[0], bar.len() as i32);
            let centre = x + (width - 1) / 2;
            let recorded_commits = commits.start.min(recorded)..commits.end.min(recorded);
            match column_symbol(&series, track.technique, recorded_commits, plot.height as u16) {
                ColumnSymbol::Bar(eighths) => {
                    let is_cursor = commits.contains(&context.position().index());
                    let style = if is_cursor { Style::new() } else { accent };
                    for level in 0..eighths.div_ceil(8) as i32 {
                        let symbol = upright_bar_symbol(eighths, level as u16);
                        pen.fill(Patch::row(x, floor - level, width), symbol, style);
                    }
                }
                ColumnSymbol::Broken => pen.put(centre, floor, "×", pen.tone(Tone::Problem)),
                ColumnSymbol::Nothing => pen.put(centre, floor, "·", quiet),
                ColumnSymbol::Gap => {}
            }
            x += width;
        }
    }

    /// Draws the cursor with its position, the first and the last position in view where they are
    /// clear of it, and in the longer of the two stretches between them what the bars show.
    fn draw_axis(&self, pen: &mut Pen<'_, '_>, axis: Patch, columns: &[Range<usize>]) {
        let (position, quiet) = (self.context.position().index(), pen.tone(Tone::Quiet));
        let Some(first_column) = columns.iter().position(|commits| commits.contains(&position))
        else {
            return;
        };
        let bar_width = columns.iter().filter(|commits| commits.contains(&position)).count();
        let arrow = axis.x + (first_column + (bar_width - 1) / 2) as i32;
        let number = (position + 1).to_string();
        let (start, label) = if arrow + 2 + width_of(&number) <= axis.right() {
            (arrow, format!("▲ {number}"))
        } else {
            (arrow - 1 - width_of(&number), format!("{number} ▲"))
        };
        if axis.x > width_of("commit") {
            pen.write(0, axis.y, "commit", quiet);
        }
        let end = pen.write(start, axis.y, &label, pen.tone(Tone::Strong));

        let from = columns[0].start;
        let to = columns[columns.len() - 1].end;
        let has_later_commits = to < self.context.project().revisions.len();
        let first = format!("{}{}", if from > 0 { "← " } else { "" }, from + 1);
        let last = format!("{to}{}", if has_later_commits { " →" } else { "" });
        let (mut left, mut right) = (axis.x..start, end..axis.right());
        if position > from && width_of(&first) < left.len() as i32 {
            left.start = pen.write(axis.x, axis.y, &first, quiet);
        }
        if position + 1 < to && width_of(&last) < right.len() as i32 {
            right.end = pen.write_before(axis.right(), axis.y, &last, quiet);
        }

        let free = if left.len() > right.len() { left } else { right };
        let fits = |caption: &String| width_of(caption) + 4 <= free.len() as i32;
        if let Some(caption) = self.captions().into_iter().find(fits) {
            pen.write_around((free.start + free.end - 1) / 2, axis.y, &caption, quiet);
        }
    }

    /// Says what the bars show, at ever less length.
    fn captions(&self) -> [String; 5] {
        let technique = self.tracks[0].technique;
        let by = if self.tracks.iter().all(|track| track.technique == technique) {
            format!(" by {}", technique.name())
        } else {
            String::new()
        };
        [
            format!("% of tests selected{by} (square-root scale)  · none  × does not build"),
            format!("% of tests selected{by} (square-root scale)"),
            format!("% of tests selected{by}"),
            "% of tests selected".into(),
            "% selected".into(),
        ]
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
