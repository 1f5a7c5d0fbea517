//! Scales with round ticks, and the axes that show them.

use std::ops::Range;

use crate::report::{Tone, UnitOfMeasure, ticks};
use crate::tui::drawing::pen::{DOTS_DOWN, Patch, Pen, widest, width_of};

/// The columns that a tick of a lying axis should have to itself.
const COLUMNS_PER_TICK: i32 = 9;
/// An axis may be so much longer than its values need, to end at a round number or to look even.
const MAX_OVERSHOOT: f64 = 1.12;

/// A scale maps values to places along an axis, and knows the round numbers that the axis shows.
pub struct Scale {
    low: f64,
    high: f64,
    unit: UnitOfMeasure,
    pub is_square_root: bool,
    /// Where not all ticks fit, the earlier ones are shown.
    ticks: Vec<f64>,
}

impl Scale {
    /// Makes an even scale for an upright axis of so many rows.
    pub fn upright(values: impl Iterator<Item = f64>, unit: UnitOfMeasure, rows: i32) -> Self {
        Self::even(values, unit, ((rows + 1) / 2).clamp(2, 8))
    }

    /// Makes an even scale for a lying axis of so many columns.
    pub fn lying(values: impl Iterator<Item = f64>, unit: UnitOfMeasure, columns: i32) -> Self {
        Self::even(values, unit, (columns / COLUMNS_PER_TICK + 1).clamp(2, 10))
    }

    /// Spans zero and the values. Cells are scarce, so the scale ends at the largest value unless
    /// a round number is near.
    fn even(values: impl Iterator<Item = f64>, unit: UnitOfMeasure, steps: i32) -> Self {
        let finite = values.filter(|value| value.is_finite());
        let (least, most) =
            finite.fold((0f64, 0f64), |(least, most), value| (least.min(value), most.max(value)));
        let mut ticks = ticks([least, most].into_iter(), unit, steps as usize);
        let (low, mut high) = (ticks[0], ticks[ticks.len() - 1]);
        if ticks.len() > 2 && most > 0.0 && high > most * MAX_OVERSHOOT {
            ticks.pop();
            high = most;
        }
        Self { low, high, unit, is_square_root: false, ticks }
    }

    /// Lengthens an upright scale a little if that puts equally many rows between its ticks.
    pub fn with_even_rows(self, rows: i32) -> Self {
        let (step, rows) = (self.ticks[1] - self.ticks[0], f64::from(rows - 1));
        let length = step * rows / (rows * step / (self.high - self.low)).floor();
        if length <= (self.high - self.low) * MAX_OVERSHOOT {
            Self { high: self.low + length, ..self }
        } else {
            self
        }
    }

    /// Makes a scale from zero to `most` that spreads small values out.
    pub fn square_root(most: f64, unit: UnitOfMeasure) -> Self {
        let high = most.max(1.0);
        let mut ticks = vec![0.0];
        let powers = (0..=high.log10().min(18.0) as i32).rev().map(|power| 10f64.powi(power));
        for factor in [1.0, 5.0, 2.5] {
            let round = powers.clone().map(|power| power * factor);
            ticks.extend(round.filter(|tick| *tick <= high && tick.fract() == 0.0));
        }
        Self { low: 0.0, high, unit, is_square_root: true, ticks }
    }

    /// Returns how far along the axis a value lies, from 0 to 1.
    pub fn fraction(&self, value: f64) -> f64 {
        let fraction = ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0);
        if self.is_square_root { fraction.sqrt() } else { fraction }
    }

    /// Returns the length of a value's bar, if the whole axis has `steps`. A value above the
    /// axis's start gets at least one.
    pub fn length(&self, value: f64, steps: i32) -> i32 {
        let fraction = self.fraction(value);
        ((fraction * f64::from(steps)).round() as i32).max((fraction > 0.0).into())
    }

    /// Returns the column of a value, if the scale lies along the plot.
    pub fn column(&self, value: f64, plot: Patch) -> i32 {
        plot.x + (self.fraction(value) * f64::from(plot.width - 1)).round() as i32
    }

    /// Returns the row of braille dots of a value, if the scale stands upright in the plot. The
    /// scale's ends lie in the middle of the first and the last row.
    pub fn dot_row(&self, value: f64, plot: Patch) -> i32 {
        let rise = self.fraction(value) * f64::from((plot.height - 1) * DOTS_DOWN);
        (plot.bottom() - 1) * DOTS_DOWN + DOTS_DOWN / 2 - (rise - 1e-6).ceil() as i32
    }

    /// Returns the row of a value, if the scale stands upright in the plot.
    pub fn row(&self, value: f64, plot: Patch) -> i32 {
        self.dot_row(value, plot).div_euclid(DOTS_DOWN)
    }

    fn label(&self, tick: f64) -> String {
        match self.unit {
            UnitOfMeasure::Percent => format!("{tick}%"),
            UnitOfMeasure::Milliseconds if self.high >= 2000.0 => format!("{} s", tick / 1000.0),
            UnitOfMeasure::Milliseconds => format!("{tick} ms"),
            _ => tick.to_string(),
        }
    }

    /// Returns the columns that an upright axis takes with its numbers.
    pub fn margin(&self) -> i32 {
        widest(self.ticks.iter().map(|tick| self.label(*tick))) + 2
    }

    /// Draws the scale as an axis at the left of the plot.
    pub fn draw_upright(&self, pen: &mut Pen<'_, '_>, plot: Patch) {
        self.draw_upright_at(pen, plot, |tick| self.row(tick, plot));
    }

    /// Does the same with each tick in the row that `row_of` gives.
    pub fn draw_upright_at(&self, pen: &mut Pen<'_, '_>, plot: Patch, row_of: impl Fn(f64) -> i32) {
        let quiet = pen.tone(Tone::Quiet);
        pen.fill(Patch { x: plot.x - 1, width: 1, ..plot }, "│", quiet);
        let mut taken = Vec::new();
        for &tick in &self.ticks {
            let y = row_of(tick);
            if !taken.contains(&y) && (plot.y..plot.bottom()).contains(&y) {
                taken.push(y);
                pen.write_before(plot.x, y, &format!("{} ┤", self.label(tick)), quiet);
            }
        }
    }

    /// Draws the scale as an axis under the plot. With two `rows`, the numbers are under its line,
    /// and with one they are on it. Returns the columns of the ticks.
    pub fn draw_lying(&self, pen: &mut Pen<'_, '_>, plot: Patch, rows: i32) -> Vec<i32> {
        let quiet = pen.tone(Tone::Quiet);
        pen.fill(Patch::row(plot.x, plot.bottom(), plot.width), "─", quiet);
        let mut labels = LabelRow::new(plot.bottom() + rows - 1, 2);
        let mut columns = Vec::new();
        for &tick in &self.ticks {
            let x = self.column(tick, plot);
            if labels.write_if_free(pen, x, &self.label(tick), Tone::Quiet) {
                columns.push(x);
                if rows > 1 {
                    pen.put(x, plot.bottom(), "┬", quiet);
                }
            }
        }
        columns
    }
}

/// A row of labels along an axis, of which those that come first get the room.
pub struct LabelRow {
    y: i32,
    gap: i32,
    taken: Vec<Range<i32>>,
}

impl LabelRow {
    pub fn new(y: i32, gap: i32) -> Self {
        Self { y, gap, taken: Vec::new() }
    }

    /// Writes the label around the column, unless it would come too near to another. Returns
    /// whether it did.
    pub fn write_if_free(&mut self, pen: &mut Pen<'_, '_>, x: i32, text: &str, tone: Tone) -> bool {
        let width = width_of(text);
        let start = pen.start_around(x, width);
        let is_free = self
            .taken
            .iter()
            .all(|other| other.end + self.gap <= start || start + width + self.gap <= other.start);
        if is_free {
            self.taken.push(start..start + width);
            pen.write(start, self.y, text, pen.tone(tone));
        }
        is_free
    }
}

/// Draws the line under a plot, which joins the upright axis at its left.
pub fn draw_floor(pen: &mut Pen<'_, '_>, plot: Patch) {
    let quiet = pen.tone(Tone::Quiet);
    pen.put(plot.x - 1, plot.bottom(), "╰", quiet);
    pen.fill(Patch::row(plot.x, plot.bottom(), plot.width), "─", quiet);
}

/// Moves labels from the rows that they want, which are in order, to rows of their own within
/// `rows`. There must be enough of those.
///
/// Labels that would overlap form a run, which is centred on the mean of what its labels want, or
/// is a row off if more of them then stay in place. A run that overlaps the one above joins it.
pub fn nudged(wanted: &[f64], rows: Range<i32>) -> Vec<i32> {
    let mut runs: Vec<(i32, Range<usize>)> = Vec::new();
    for index in 0..wanted.len() {
        let mut labels = index..index + 1;
        loop {
            let count = labels.len() as i32;
            let mean = wanted[labels.clone()].iter().sum::<f64>() / f64::from(count);
            let centred = (mean - f64::from(count - 1) / 2.0).round() as i32;
            let moved = |top: &i32| {
                let placed = wanted[labels.clone()].iter().zip(*top..);
                placed.filter(|(wanted, row)| wanted.round() as i32 != *row).count()
            };
            let tops =
                [0, 1, -1].map(|shift| (centred + shift).min(rows.end - count).max(rows.start));
            let top = tops.into_iter().min_by_key(moved).unwrap_or(centred);
            match runs.pop_if(|(above, run)| *above + run.len() as i32 > top) {
                Some((_, run)) => labels.start = run.start,
                None => {
                    runs.push((top, labels));
                    break;
                }
            }
        }
    }
    runs.into_iter().flat_map(|(top, run)| top..top + run.len() as i32).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_move_only_as_far_as_they_must() {
        assert_eq!(nudged(&[1.0, 4.0, 8.0], 0..10), [1, 4, 8]);
        assert_eq!(nudged(&[1.0, 5.0, 5.0, 5.0], 0..10), [1, 4, 5, 6]);
        assert_eq!(nudged(&[7.0, 9.0, 9.0, 9.0], 0..10), [6, 7, 8, 9]);
        assert_eq!(nudged(&[5.6, 6.8, 6.8], 0..9), [6, 7, 8]);
        assert_eq!(nudged(&[0.0, 0.0], 0..2), [0, 1]);
    }

    #[test]
    fn a_scale_ends_at_a_round_number_only_if_one_is_near() {
        let scale = |most| Scale::upright([most].into_iter(), UnitOfMeasure::Percent, 12);
        assert_eq!((scale(31.9).high, scale(31.9).ticks), (31.9, vec![0.0, 10.0, 20.0, 30.0]));
        assert_eq!(scale(96.0).high, 100.0);
        assert_eq!(scale(0.0).fraction(0.0), 0.0);
    }
}
