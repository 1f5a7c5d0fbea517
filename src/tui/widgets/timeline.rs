//! The share of tests that each commit selects, a column a commit.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use crate::measure::Series;
use crate::report::Tone;
use crate::select::Technique;
use crate::study::Position;
use crate::tui::canvas::{Canvas, Target, row_of};
use crate::tui::choice::Choice;

const LEVELS: [&str; 9] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];
const MAX_COMMIT_WIDTH: usize = 4;
const MAX_LABEL_WIDTH: usize = 10;
const MAX_TRACK_HEIGHT: u16 = 8;

pub struct Timeline<'c, 'a> {
    choice: &'c Choice<'a>,
    /// A suite's index, a technique, and a label.
    tracks: Vec<(usize, Technique, &'a str)>,
}

impl<'c, 'a> Timeline<'c, 'a> {
    /// A track for each suite, or for each technique if there is only one suite.
    pub fn new(choice: &'c Choice<'a>) -> Self {
        let tracks = match &choice.project().suites[..] {
            [_] => Technique::ALL.iter().map(|each| (0, *each, each.name())).collect(),
            suites => {
                (0..).zip(suites).map(|(at, suite)| (at, choice.technique, &*suite.name)).collect()
            }
        };
        Self { choice, tracks }
    }

    /// The rows that it takes, of at most `room`, its axis included.
    pub fn height(&self, room: u16) -> u16 {
        let tracks = u16::try_from(self.tracks.len()).unwrap_or(u16::MAX);
        let each = (room.saturating_sub(1) / tracks).clamp(1, MAX_TRACK_HEIGHT);
        tracks.saturating_mul(each).saturating_add(1).min(room)
    }

    pub fn draw(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let choice = self.choice;
        let widest = self.tracks.iter().map(|(_, _, label)| label.width()).max().unwrap_or(0);
        let labels = widest.min(MAX_LABEL_WIDTH) + 1;
        let columns = columns(
            choice.project().revisions.len(),
            usize::from(area.width).saturating_sub(labels),
        );
        let rows = area.height.saturating_sub(1);
        let shown = self.tracks.len().min(rows.into());
        let Some(height) = rows.checked_div(shown as u16) else { return };
        let is_current = |&(suite, technique, _): &(usize, Technique, &str)| {
            (suite, technique) == (choice.suite, choice.technique)
        };
        let current = self.tracks.iter().position(is_current).unwrap_or(0);

        let tracks = self.tracks.iter().skip((current + 1).saturating_sub(shown)).take(shown);
        for (nth, track @ &(suite, technique, label)) in (0..).zip(tracks) {
            let accent = canvas.theme.of(&choice.project().suites[suite]).accent();
            let series = &choice.measured().series[suite];
            let recorded = choice.project().suites[suite].recorded;
            for level in 0..height {
                let tone = if is_current(track) { Tone::Strong } else { Tone::Quiet };
                let mut line = vec![
                    canvas.name(tone, if level == 0 { label } else { "" }, labels - 1),
                    " ".into(),
                ];
                line.extend(columns.iter().map(|commits| {
                    match (
                        mark(
                            series,
                            technique,
                            commits.start.min(recorded)..commits.end.min(recorded),
                            height,
                        ),
                        level,
                    ) {
                        (Mark::Bar(eighths), _) => {
                            let symbol =
                                LEVELS[eighths.saturating_sub(8 * usize::from(level)).min(8)];
                            let is_cursor = commits.contains(&choice.position());
                            Span::styled(
                                symbol,
                                if is_cursor { canvas.theme.tone(Tone::Plain) } else { accent },
                            )
                        }
                        (Mark::Broken, 0) => canvas.span(Tone::Problem, "×"),
                        (Mark::Nothing, 0) => canvas.span(Tone::Quiet, "·"),
                        _ => " ".into(),
                    }
                }));
                canvas.line(row_of(area, (nth + 1) * height - 1 - level), line);
            }
        }
        self.axis(canvas, row_of(area, rows), labels, &columns);
        for (x, commits) in (area.x + labels as u16..).zip(&columns) {
            // Of the commits that share a column, a click goes to the one that gave it its height.
            let selected = |at: &Position| {
                choice.series().counts[*at].map(|counts| counts.selected(choice.technique).tests)
            };
            if let Some(position) = commits.clone().rev().max_by_key(selected) {
                canvas.target(Rect { x, width: 1, ..area }, Target::Commit(position));
            }
        }
    }

    fn axis(
        &self,
        canvas: &mut Canvas<'_>,
        area: Rect,
        labels: usize,
        columns: &[Range<Position>],
    ) {
        let position = self.choice.position();
        let Some(cursor) = columns.iter().position(|commits| commits.contains(&position)) else {
            return;
        };
        let width = columns.iter().filter(|commits| commits.contains(&position)).count();
        let (mark, number) = ("▲".repeat(width), (position + 1).to_string());
        let (before, text) = match labels + cursor + width + 1 + number.len() <= area.width.into() {
            true => (labels + cursor, format!("{mark} {number}")),
            false => {
                ((labels + cursor).saturating_sub(number.len() + 1), format!("{number} {mark}"))
            }
        };
        canvas.line(area, canvas.span(Tone::Strong, " ".repeat(before) + &text));
    }
}

enum Mark {
    /// Its height in eighths of a row.
    Bar(usize),
    Nothing,
    Broken,
    Gap,
}

/// Heights go by the square root, or the few per cent that most commits select would all look alike.
fn mark(series: &Series, technique: Technique, commits: Range<Position>, rows: u16) -> Mark {
    let counts = &series.counts[commits];
    let shares = counts.iter().flatten().filter_map(|counts| counts.ratio_pct(technique));
    match shares.fold(0.0, f64::max) {
        share if share > 0.0 => {
            // An eighth stays free, to part this track from the one above.
            let full = f64::from(8 * rows - 1);
            Mark::Bar(((share / 100.0).sqrt() * full).round().max(1.0) as usize)
        }
        _ if counts.is_empty() => Mark::Gap,
        _ if counts.iter().any(Option::is_none) => Mark::Broken,
        _ => Mark::Nothing,
    }
}

/// The commits in each column: several where room is short, none in a gap between wide bars.
fn columns(commits: usize, width: usize) -> Vec<Range<Position>> {
    match (width / commits).min(MAX_COMMIT_WIDTH) {
        0 => (0..width)
            .map(|column| column * commits / width..(column + 1) * commits / width)
            .collect(),
        each => {
            let filled = (each - 1).max(1);
            let of = |at: Position| (0..each).map(move |part| at..at + usize::from(part < filled));
            (0..commits).flat_map(of).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_commit_has_a_column_at_every_width() {
        for (commits, width) in [(1, 1), (5, 70), (40, 81), (100, 73), (5000, 3)] {
            let columns = super::columns(commits, width);
            let mut covered: Vec<usize> = columns.iter().cloned().flatten().collect();
            covered.dedup();
            assert!(
                columns.len() <= width && covered.into_iter().eq(0..commits),
                "{commits} in {width}"
            );
        }
    }
}
