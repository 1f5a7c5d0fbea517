//! A chart. Every mark is a cell of its page's table, so the two cannot differ.

pub mod code_map;
pub mod figure;
pub mod palette;
pub mod trade_off;

use std::sync::Arc;

use code_map::CodeMap;

use super::table::Table;
use super::table::column::UnitOfMeasure;
use crate::measure::{RatioEstimate, Spread};

pub const LOWER_IS_BETTER: &str = "lower is better";
pub const HIGHER_IS_BETTER: &str = "higher is better";

/// The shape is the way in which a chart draws its marks.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shape {
    /// Upright, side by side within a category.
    Bars,
    /// Many categories in order, with each series in front of the one before.
    Columns,
    /// Lying, for categories with long names.
    Ranking,
    /// Two shares against each other.
    Scatter,
    /// What is gained against what it costs. The cost has that unit and a logarithmic scale. Each
    /// series has a point for each category.
    TradeOff(UnitOfMeasure),
    /// Shares in a matrix, with a row for each series.
    Heat,
    /// The same, as curves that fall from 100%.
    Survival,
    /// A line for each series, through a few categories in order.
    Slope,
    /// Lying box plots: a row for each mark, which is the median, with its [`Mark::spread`].
    Boxes,
    /// Groups of tests by the code that they use, which is in [`Chart::map`]. A mark is a group's size.
    Map,
}

impl Shape {
    pub fn is_matrix(self) -> bool {
        matches!(self, Self::Heat | Self::Survival)
    }
}

/// A chart draws cells of a table in one or more panels, which share a shape and a scale.
#[derive(Clone)]
pub struct Chart {
    pub title: String,
    /// The sentences under a saved figure, which has nothing else beside it.
    pub notes: Vec<String>,
    pub shape: Shape,
    pub x_label: String,
    pub y_label: String,
    pub unit: UnitOfMeasure,
    /// Which way is better, in words such as [`LOWER_IS_BETTER`]. It is empty if neither is.
    pub direction: &'static str,
    pub series: Vec<String>,
    /// Whether the series differ in shade, their colour being that of each mark's suite.
    pub is_shaded: bool,
    pub panels: Vec<Panel>,
    /// Only a map has this.
    pub map: Option<Arc<CodeMap>>,
}

/// A panel is one plot of a chart, with its own title and categories.
#[derive(Clone, Default)]
pub struct Panel {
    pub title: String,
    pub is_published: bool,
    pub categories: Vec<String>,
    /// In the order of their categories.
    pub marks: Vec<Mark>,
}

/// A mark is one bar, dot or square of a chart. It stands for one cell of the table.
#[derive(Clone)]
pub struct Mark {
    pub series: usize,
    pub category: usize,
    /// Only a scatter plot and a trade-off use this. Elsewhere the category gives the place.
    pub x: f64,
    pub y: Option<f64>,
    pub sample: Option<RatioEstimate>,
    /// The distribution of which `y` is the median. Only a box plot uses this.
    pub spread: Option<Spread>,
    pub suite: Option<String>,
    /// The row and the column of its cell in the page's table.
    pub cell: (usize, usize),
    /// The counts behind a share in a matrix.
    pub note: String,
}

/// These are the names of the panel, the category and the series under which a cell is drawn.
#[derive(Default)]
pub struct MarkLabels<'p> {
    pub panel: &'p str,
    pub category: &'p str,
    pub series: &'p str,
}

impl Chart {
    pub(crate) fn new(shape: Shape, x_label: &str, y_label: &str, unit: UnitOfMeasure) -> Self {
        Self {
            title: String::new(),
            notes: Vec::new(),
            shape,
            x_label: x_label.into(),
            y_label: y_label.into(),
            unit,
            direction: "",
            series: Vec::new(),
            is_shaded: false,
            panels: Vec::new(),
            map: None,
        }
    }

    /// Gives each series a shade of its own. Series that are suites have their colours without this.
    pub(super) fn shaded(self) -> Self {
        Self { is_shaded: true, ..self }
    }

    /// Says which way is better.
    pub(super) fn with_direction(self, direction: &'static str) -> Self {
        Self { direction, ..self }
    }

    /// The name of the axis of values, with its unit and the better way, such as "tests selected
    /// (%, lower is better)".
    pub fn value_axis(&self) -> String {
        let unit = self.unit.suffix().trim_matches([' ', '(', ')']);
        let remarks: Vec<&str> =
            [unit, self.direction].into_iter().filter(|remark| !remark.is_empty()).collect();
        if remarks.is_empty() {
            self.y_label.clone()
        } else {
            format!("{} ({})", self.y_label, remarks.join(", "))
        }
    }

    /// Draws the cell in that row and column. Its panel, category and series are added if they are new.
    pub(super) fn add(
        &mut self,
        table: &Table,
        row: usize,
        column: usize,
        labels: &MarkLabels<'_>,
    ) -> &mut Mark {
        let is_published = table.rows[row].is_published;
        let new_panel = || Panel { title: labels.panel.into(), is_published, ..Panel::default() };
        let panel = index_in(&mut self.panels, |panel| panel.title == labels.panel, new_panel);
        let series = self.series_index(labels.series);
        let panel = &mut self.panels[panel];
        let category = index_in(
            &mut panel.categories,
            |name| name == labels.category,
            || labels.category.into(),
        );

        let cell = &table.rows[row].cells[column];
        let mark = Mark {
            series,
            category,
            x: 0.0,
            y: cell.value.number(),
            sample: cell.sample.clone(),
            spread: None,
            suite: table.columns[column].suite.clone().or(table.rows[row].suite.clone()),
            cell: (row, column),
            note: String::new(),
        };
        let end_of_category = panel.marks.partition_point(|other| other.category <= category);
        panel.marks.insert_mut(end_of_category, mark)
    }

    /// Draws a cell of the row that was just pushed.
    pub(super) fn add_last(
        &mut self,
        table: &Table,
        column: usize,
        labels: &MarkLabels<'_>,
    ) -> &mut Mark {
        self.add(table, table.rows.len() - 1, column, labels)
    }

    /// The index of the series, which is added to the legend if it is new.
    pub(super) fn series_index(&mut self, series: &str) -> usize {
        index_in(&mut self.series, |name| name == series, || series.into())
    }

    pub fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.panels.iter().flat_map(|panel| &panel.marks)
    }

    /// How strong the colour of a series is, from 0 to 1. Later series are stronger, so that the
    /// finer techniques stand out.
    pub fn strength(&self, series: usize) -> f64 {
        match self.series.len() {
            count @ 2.. if self.is_shaded => 0.35 + 0.65 * series as f64 / (count - 1) as f64,
            _ => 1.0,
        }
    }
}

impl Panel {
    /// The marks of each series that has any, from the one that begins first.
    pub fn rows(&self) -> Vec<Vec<&Mark>> {
        let mut rows: Vec<Vec<&Mark>> = Vec::new();
        for mark in &self.marks {
            let row = index_in(&mut rows, |row| row[0].series == mark.series, Vec::new);
            rows[row].push(mark);
        }
        rows
    }

    /// The most marks that one category has.
    pub fn widest_category(&self) -> usize {
        self.marks.chunk_by(|a, b| a.category == b.category).map(<[Mark]>::len).max().unwrap_or(1)
    }
}

/// The index of the element that fits, which is appended if there is none. The search begins at the
/// end, where it nearly always is.
fn index_in<T>(all: &mut Vec<T>, fits: impl Fn(&T) -> bool, new: impl FnOnce() -> T) -> usize {
    all.iter().rposition(fits).unwrap_or_else(|| {
        all.push(new());
        all.len() - 1
    })
}

/// A share as a whole number, for a cell of a matrix. What is not quite none or all does not round
/// to 0 or 100.
pub fn whole_percent(value: Option<f64>) -> String {
    crate::text::percent(value, 0).replace('%', "")
}

/// The ticks of an axis that follows [`share_scale`], in per cent.
pub const SHARE_TICKS: [f64; 7] = [0.0, 1.0, 5.0, 10.0, 25.0, 50.0, 100.0];

/// Maps a share in per cent to a place between 0 and 1. It takes the square root, or the few per
/// cent that most commits select would all look alike.
pub fn share_scale(percent: f64) -> f64 {
    (percent / 100.0).clamp(0.0, 1.0).sqrt()
}

/// At least two round numbers that span the values and zero, in about so many `steps`. A step is 1,
/// 2 or 5 times a power of ten.
pub fn ticks(values: impl Iterator<Item = f64>, unit: UnitOfMeasure, steps: usize) -> Vec<f64> {
    let (low, high) =
        values.fold((0f64, 0f64), |(low, high), each| (low.min(each), high.max(each)));
    let high = if high > low { high } else { 1.0 };
    let least =
        if matches!(unit, UnitOfMeasure::Count | UnitOfMeasure::Milliseconds) { 1.0 } else { 0.01 };
    let rough = ((high - low) / steps.max(1) as f64).max(least);
    let power = 10f64.powf(rough.log10().floor());
    let step =
        [1.0, 2.0, 5.0].into_iter().find(|each| each * power >= rough).unwrap_or(10.0) * power;
    let (first, last) = ((low / step).floor() as i64, (high / step - 1e-9).ceil() as i64);
    (first..=last.max(first + 1)).map(|nth| (nth as f64 * step * 100.0).round() / 100.0).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_span_the_values() {
        let of = |values: &[f64], unit| ticks(values.iter().copied(), unit, 5);
        assert_eq!(of(&[84.4, 3.0], UnitOfMeasure::Percent), [0.0, 20.0, 40.0, 60.0, 80.0, 100.0]);
        assert_eq!(of(&[-0.1, 0.6], UnitOfMeasure::Coefficient), [-0.2, 0.0, 0.2, 0.4, 0.6]);
        assert_eq!(of(&[2.0], UnitOfMeasure::Count), [0.0, 1.0, 2.0]);
        assert_eq!(of(&[], UnitOfMeasure::Count), [0.0, 1.0]);
    }
}
