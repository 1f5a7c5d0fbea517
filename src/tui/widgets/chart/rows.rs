//! The rows of a chart whose marks lie down: which are in view, how thick they are, and their labels.

use super::{ChartContext, note_on_page};
use crate::report::{Chart, Mark, Shape, Tone};
use crate::text;
use crate::tui::drawing::pen::{Patch, Pen, widest, width_of};

/// So many lines fit under a question in a terminal of 24 rows. A chart with more puts its series side by side.
const MAX_LINES_IN_A_LIST: usize = 12;
/// A title that is no longer than this can stand beside its panel's rows, which saves a line.
const MAX_SIDE_TITLE_WIDTH: i32 = 12;

/// A row holds one mark or, where series stand side by side, all marks of one category.
#[derive(Clone, Copy)]
pub struct Row<'c> {
    pub panel: usize,
    pub marks: &'c [Mark],
}

impl Row<'_> {
    fn is_in_category_of(&self, other: &Self) -> bool {
        (self.panel, self.marks[0].category) == (other.panel, other.marks[0].category)
    }
}

/// Whether each series has a column of bars to itself. This does not depend on the room, so that
/// the arrow keys can follow it.
pub fn has_series_across(chart: &Chart) -> bool {
    let titles = chart.panels.iter().filter(|panel| !panel.title.is_empty()).count();
    chart.shape != Shape::Boxes
        && chart.marks().count() + titles > MAX_LINES_IN_A_LIST
        && chart.panels.iter().any(|panel| panel.widest_category() > 1)
}

pub fn rows_of(chart: &Chart) -> Vec<Row<'_>> {
    let is_across = has_series_across(chart);
    let mut rows = Vec::new();
    for (index, panel) in chart.panels.iter().enumerate() {
        let chunks = panel.marks.chunk_by(|a, b| is_across && a.category == b.category);
        rows.extend(chunks.map(|marks| Row { panel: index, marks }));
    }
    rows
}

/// A row that is in view, with its place.
pub struct PlacedRow<'c> {
    pub row: Row<'c>,
    pub y: i32,
    /// The title of the panel, if the row is the first of it in view.
    title: &'c str,
    /// The name of the category, if the row is the first of it in view.
    category: &'c str,
    series: &'c str,
}

/// The page of a chart's rows that holds the cursor, spread over the room.
pub struct RowLayout<'c> {
    pub rows: Vec<PlacedRow<'c>>,
    /// The number of lines that each row takes.
    pub thickness: i32,
    /// Says which rows are in view, if not all are.
    pub note: String,
    has_side_titles: bool,
    /// The widths of the columns for titles, categories and series, each with its gap.
    label_widths: [i32; 3],
}

impl<'c> RowLayout<'c> {
    /// Lays the rows out in `body`, with the first of the `thicknesses` that fits. The labels take
    /// at most `label_room` columns.
    pub fn fit(
        context: &ChartContext<'c>,
        body: Patch,
        thicknesses: &[i32],
        label_room: i32,
    ) -> Self {
        let chart = context.chart;
        let all = rows_of(chart);
        let titles = || chart.panels.iter().map(|panel| &panel.title).filter(|it| !it.is_empty());
        let has_side_titles = (all.len() + titles().count()) as i32 > body.height
            && widest(titles()) <= MAX_SIDE_TITLE_WIDTH.min(label_room / 3);
        let has_heading = |row: &Row<'_>| {
            !has_side_titles && body.height > 1 && !chart.panels[row.panel].title.is_empty()
        };
        let is_cursor = |row: &Row<'_>| row.marks.iter().any(|mark| context.is_cursor(mark));
        let page = page_with(&all, all.iter().position(is_cursor), body.height, has_heading);
        let note = note_on_page("row", &page, all.len());

        let has_series = !has_series_across(chart) && chart.series.len() > 1;
        let shown = &all[page];
        let mut rows = Vec::new();
        let mut breaks = Vec::new();
        for (nth, &row) in shown.iter().enumerate() {
            let (panel, mark) = (&chart.panels[row.panel], &row.marks[0]);
            let kind = match shown[..nth].last() {
                Some(above) if above.is_in_category_of(&row) => Break::Row,
                Some(above) if above.panel == row.panel => Break::Category,
                _ => Break::Panel,
            };
            let (category, series) = (&panel.categories[mark.category], &chart.series[mark.series]);
            rows.push(PlacedRow {
                row,
                y: 0,
                title: if kind == Break::Panel { &panel.title } else { "" },
                category: if kind == Break::Row { "" } else { category },
                series: if has_series && series != category { series } else { "" },
            });
            breaks.push(kind);
        }

        let is_headed =
            |placed: &PlacedRow<'_>| !placed.title.is_empty() && has_heading(&placed.row);
        let room = body.height - rows.iter().filter(|placed| is_headed(placed)).count() as i32;
        // The last page of several is spaced as the full ones are.
        let room = if note.is_empty() { room } else { rows.len() as i32 };
        let spacing = Spacing::fit(&breaks[1..], room, thicknesses, chart.shape == Shape::Boxes);
        let mut y = body.y + spacing.above;
        for (nth, placed) in rows.iter_mut().enumerate() {
            y += if nth > 0 { spacing.gaps[breaks[nth] as usize] } else { 0 };
            placed.y = y + i32::from(is_headed(placed));
            y = placed.y + spacing.thickness;
        }
        let label_widths = label_widths(&rows, has_side_titles, label_room);
        let has_side_titles = has_side_titles || body.height <= 1;
        Self { rows, thickness: spacing.thickness, note, has_side_titles, label_widths }
    }

    /// Returns the first column after the labels.
    pub fn margin(&self) -> i32 {
        self.label_widths.iter().sum()
    }

    /// Returns the columns of `plot` in the lines of a row.
    pub fn patch_of(&self, placed: &PlacedRow<'_>, plot: Patch) -> Patch {
        Patch { y: placed.y, height: self.thickness, ..plot }
    }

    /// Draws the labels and the headings, which lie over the plot's grid.
    pub fn draw_labels(&self, context: &ChartContext<'_>, pen: &mut Pen<'_, '_>) {
        for placed in &self.rows {
            if !self.has_side_titles {
                let title = text::capitalised(placed.title);
                pen.write(0, placed.y - 1, &title, pen.tone(Tone::Strong));
            }
            let is_cursor = placed.row.marks.iter().any(|mark| context.is_cursor(mark));
            let tone = if is_cursor { Tone::Strong } else { Tone::Plain };
            let labels = [
                (placed.title, pen.tone(Tone::Strong)),
                (placed.category, pen.tone(tone)),
                (placed.series, context.colour_of(pen, &placed.row.marks[0]).patch(pen.tone(tone))),
            ];
            let mut x = 0;
            for ((label, style), width) in labels.into_iter().zip(self.label_widths) {
                let lines = fitted(label, width - 1, self.thickness);
                let top = placed.y + (self.thickness - lines.len() as i32) / 2;
                for (y, line) in (top..).zip(&lines) {
                    pen.write(x, y, line, style);
                }
                x += width;
            }
        }
    }
}

/// Breaks a label between its words if it then fits, and otherwise cuts its middle out.
fn fitted(label: &str, width: i32, most_lines: i32) -> Vec<String> {
    let label = text::printable(label);
    let lines = text::wrap(&label, |line| width_of(line) <= width);
    if lines.len() as i32 <= most_lines && widest(&lines) <= width {
        lines
    } else {
        vec![text::cut_middle(&label, width.max(0) as usize).into_owned()]
    }
}

/// Returns the page of rows that holds the row `current`. A page repeats its first panel's heading.
fn page_with(
    rows: &[Row<'_>],
    current: Option<usize>,
    height: i32,
    has_heading: impl Fn(&Row<'_>) -> bool,
) -> std::ops::Range<usize> {
    let (mut start, mut lines) = (0, 0);
    for (index, row) in rows.iter().enumerate() {
        let begins_panel = index == 0 || rows[index - 1].panel != row.panel;
        lines += 1 + i32::from(begins_panel && has_heading(row));
        if lines > height && index > start {
            if current.unwrap_or(0) < index {
                return start..index;
            }
            (start, lines) = (index, 1 + i32::from(has_heading(row)));
        }
    }
    start..rows.len()
}

/// Gives each column of labels the width of its longest. Where room is short, the widest gives way.
fn label_widths(rows: &[PlacedRow<'_>], has_side_titles: bool, room: i32) -> [i32; 3] {
    let mut widths = [
        if has_side_titles { widest(rows.iter().map(|row| row.title)) } else { 0 },
        widest(rows.iter().map(|row| row.category)),
        widest(rows.iter().map(|row| row.series)),
    ]
    .map(|width| if width > 0 { (width + 1).min(room.max(0)) } else { 0 });
    while widths.iter().sum::<i32>() > room.max(0) {
        if let Some(longest) = widths.iter_mut().max() {
            *longest -= 1;
        }
    }
    widths
}

/// A break is what begins with a row. The greater the break, the wider the gap above the row.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Break {
    Row,
    Category,
    Panel,
}

/// The lines that rows and the gaps between them take.
struct Spacing {
    thickness: i32,
    /// The gap at each kind of [`Break`].
    gaps: [i32; 3],
    /// The lines that stay empty above the first row.
    above: i32,
}

impl Spacing {
    /// Takes the greatest thickness that leaves a line between categories. What remains widens the
    /// gaps in turn, those between panels first. Rows of one category touch, unless `is_outlined`:
    /// an outline keeps its own distance, and so needs no gap but may have one.
    fn fit(breaks: &[Break], room: i32, thicknesses: &[i32], is_outlined: bool) -> Self {
        let at_least = |kind: Break| breaks.iter().filter(|each| **each >= kind).count() as i32;
        let rows = breaks.len() as i32 + 1;
        let least_gaps = if is_outlined { 0 } else { at_least(Break::Category) };
        let fitting = thicknesses.iter().find(|thickness| rows * *thickness + least_gaps <= room);
        let thickness = fitting.copied().unwrap_or(1);

        let mut spare = (room - rows * thickness).max(0);
        let mut gaps = [0; 3];
        let mut widen = |kind: Break, spare: &mut i32| {
            // The margins above and below count as one more gap, once the rows are apart.
            let margin = i32::from(gaps[kind as usize] > 0);
            let cost = at_least(kind);
            if cost > 0 && cost + margin * (gaps[kind as usize] + 1) <= *spare {
                *spare -= cost;
                for gap in &mut gaps[kind as usize..] {
                    *gap += 1;
                }
            }
        };
        widen(Break::Category, &mut spare);
        widen(Break::Panel, &mut spare);
        for _ in 0..room {
            if is_outlined {
                widen(Break::Row, &mut spare);
            }
            widen(Break::Category, &mut spare);
        }
        Self { thickness, gaps, above: (spare + 1) / 2 }
    }
}
