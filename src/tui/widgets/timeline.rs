//! The share of tests that each commit selects, a column a commit.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::chart::LEVELS;
use crate::measure::Series;
use crate::measure::statistics::mean;
use crate::report::{Tone, share_scale};
use crate::select::Technique;
use crate::study::Position;
use crate::tui::canvas::{Canvas, Target, row_of};
use crate::tui::choice::Choice;

const MAX_COMMIT_WIDTH: usize = 6;
const MAX_LABEL_WIDTH: usize = 11;
const MAX_TRACK_HEIGHT: u16 = 8;
/// Up to so many commits share a column and can still be told apart by stepping. The largest of
/// any more would nearly always be a full bar, so their column shows their mean.
const FEW: usize = 2;

pub struct Timeline<'c, 'a> {
    choice: &'c Choice<'a>,
    /// A suite's index, a technique, and a label.
    tracks: Vec<(usize, Technique, &'a str)>,
    is_whole: bool,
}

impl<'c, 'a> Timeline<'c, 'a> {
    /// A track for each suite, or for each technique if there is only one suite.
    pub fn whole(choice: &'c Choice<'a>) -> Self {
        let tracks = match &choice.listed_suites()[..] {
            [_] => choice.listed_techniques().iter().map(|each| (0, *each, each.name())).collect(),
            suites => suites
                .iter()
                .map(|&suite| (suite, choice.technique(), choice.suite_name(suite)))
                .collect(),
        };
        Self { choice, tracks, is_whole: true }
    }

    /// Of a long history, only the stretch around the chosen commit.
    pub fn near(choice: &'c Choice<'a>) -> Self {
        Self { is_whole: false, ..Self::whole(choice) }
    }

    /// The rows that it takes, of at most `room`, its axis included.
    pub fn height(&self, room: u16) -> u16 {
        let tracks = u16::try_from(self.tracks.len()).unwrap_or(u16::MAX);
        let each = (room.saturating_sub(1) / tracks).clamp(1, MAX_TRACK_HEIGHT);
        tracks.saturating_mul(each).saturating_add(1).min(room)
    }

    fn columns(&self, width: usize) -> Vec<Range<Position>> {
        let commits = self.choice.project().revisions.len();
        if self.is_whole || commits <= FEW * width {
            return columns(commits, width);
        }
        let first = self.choice.position().saturating_sub(width / 2).min(commits - width);
        (first..first + width).map(|position| position..position + 1).collect()
    }

    pub fn draw(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let choice = self.choice;
        let widest = self.tracks.iter().map(|(_, _, label)| label.width()).max().unwrap_or(0);
        let labels = widest.min(MAX_LABEL_WIDTH) + 1;
        let columns = self.columns(usize::from(area.width).saturating_sub(labels));
        let rows = area.height.saturating_sub(1);
        let shown = self.tracks.len().min(rows.into());
        let Some(height) = rows.checked_div(shown as u16) else { return };
        let is_current = |&(suite, technique, _): &(usize, Technique, &str)| {
            (suite, technique) == (choice.focus.suite, choice.technique())
        };
        let current = self.tracks.iter().position(is_current).unwrap_or(0);

        let tracks = self.tracks.iter().skip((current + 1).saturating_sub(shown)).take(shown);
        for (nth, track @ &(suite, technique, label)) in (0..).zip(tracks) {
            let accent = canvas.theme.of(choice.suite_name(suite)).accent();
            let (series, recorded) =
                (choice.series_of(suite), choice.subject().suites[suite].suite().recorded);
            let known =
                |commits: &Range<Position>| commits.start.min(recorded)..commits.end.min(recorded);
            let marks: Vec<Mark> = columns
                .iter()
                .map(|commits| mark(&series, technique, known(commits), height))
                .collect();
            for level in 0..height {
                let tone = if is_current(track) { Tone::Strong } else { Tone::Quiet };
                let mut line = vec![
                    canvas.name(tone, if level == 0 { label } else { "" }, labels - 1),
                    " ".into(),
                ];
                line.extend(columns.iter().zip(&marks).map(|(commits, mark)| {
                    match (mark, level) {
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
        self.axis(canvas, row_of(area, shown as u16 * height), labels, &columns);
        let series = choice.series();
        for (x, commits) in (area.x + labels as u16..).zip(&columns) {
            // Of the commits that share a column, a click goes to the one that selects most.
            let selected = |at: &Position| {
                series.at(*at, choice.technique()).map(|counts| counts.selected.tests)
            };
            if let Some(position) = commits.clone().rev().max_by_key(selected) {
                canvas.target(Rect { x, width: 1, ..area }, Target::Commit(position));
            }
        }
    }

    /// The cursor, and the first and the last position in view where they are clear of it.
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
        let (from, to) =
            (columns[0].start, columns.iter().map(|commits| commits.end).max().unwrap_or(0));
        let first = format!("{}{}", if from > 0 { "← " } else { "" }, from + 1);
        let last =
            format!("{to}{}", if to < self.choice.project().revisions.len() { " →" } else { "" });
        let end = labels + columns.iter().rposition(|commits| !commits.is_empty()).unwrap_or(0) + 1;
        let after = before + text.width();
        let left = if labels + first.width() < before {
            " ".repeat(labels) + &first
        } else {
            String::new()
        };
        let right = if after + last.width() < end {
            format!("{last:>0$}", end - after)
        } else {
            String::new()
        };
        let spans =
            [(Tone::Quiet, format!("{left:<before$}")), (Tone::Strong, text), (Tone::Quiet, right)];
        canvas.line(area, spans.map(|(tone, text)| canvas.span(tone, text)).to_vec());
    }
}

enum Mark {
    /// Its height in eighths of a row.
    Bar(usize),
    Nothing,
    Broken,
    Gap,
}

fn mark(series: &Series, technique: Technique, commits: Range<Position>, rows: u16) -> Mark {
    let counts: Vec<_> = commits.clone().filter_map(|at| series.at(at, technique)).collect();
    let shares: Vec<f64> = counts.iter().filter_map(|counts| counts.ratio_pct()).collect();
    match if commits.len() > FEW { mean(&shares) } else { shares.iter().copied().reduce(f64::max) }
    {
        Some(share) if share > 0.0 => {
            // An eighth stays free, to part this track from the one above.
            Mark::Bar((share_scale(share) * f64::from(8 * rows - 1)).round().max(1.0) as usize)
        }
        _ if series.available[commits].contains(&None) => Mark::Broken,
        _ if counts.is_empty() => Mark::Gap,
        _ => Mark::Nothing,
    }
}

/// The items in each column: several where room is short, none in a gap between wide bars.
pub(super) fn columns(count: usize, width: usize) -> Vec<Range<usize>> {
    match (width / count).min(MAX_COMMIT_WIDTH) {
        0 => {
            (0..width).map(|column| column * count / width..(column + 1) * count / width).collect()
        }
        each => {
            let filled = (each - 1).max(1);
            let of = |at: usize| (0..each).map(move |part| at..at + usize::from(part < filled));
            (0..count).flat_map(of).collect()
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
