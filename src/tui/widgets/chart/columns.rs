//! Many upright bars in order, such as a history or a histogram.

use std::ops::Range;

use ratatui::style::Style;

use super::axis::{LabelRow, Scale};
use super::key::{Key, value_axis_name};
use super::{ChartContext, NO_ROOM, target_of};
use crate::report::{Mark, Panel, Tone};
use crate::text;
use crate::tui::drawing::pen::{Patch, Pen, widest, width_of};
use crate::tui::widgets::bar::{items_by_column, upright_bar_symbol};

const MIN_PANEL_HEIGHT: i32 = 4;

pub fn draw(context: &ChartContext<'_>, pen: &mut Pen<'_, '_>) -> String {
    let chart = context.chart;
    // Of more than two series, the first is seen behind the one with the cursor, or else the last.
    let at_cursor = context.cursor_mark().map(|mark| mark.series).filter(|series| *series > 0);
    let front = at_cursor.unwrap_or(chart.series.len() - 1);
    let mut key = Key::default();
    if front > 0 {
        let first = chart.marks().next().filter(|_| chart.panels.len() == 1);
        let colour = first.map_or(Style::new(), |mark| context.colour_of(pen, mark));
        key.add("█", colour.dim(), &chart.series[0]);
        key.add("█", colour, &chart.series[front]);
    }
    if chart.marks().any(|mark| mark.y.is_none()) {
        key.add("×", pen.tone(Tone::Problem), "unknown");
    }
    let top = key.draw_with_axis_name(pen, &value_axis_name(chart, pen.width()), 1);

    // Two rows under the plots hold the names of the categories, and what these are.
    let room = pen.height() - top - 2;
    let shown = context.panels_in_view(room / MIN_PANEL_HEIGHT);
    let height = room / shown.len() as i32;
    let title_rows = i32::from(chart.panels.iter().any(|panel| !panel.title.is_empty()));
    let categories = shared_categories(&chart.panels);
    let scale = Scale::upright(context.values(), chart.unit, height - title_rows);
    // Values stand over the bars if these are wide enough, and the tallest then needs a row for it.
    let bar_width = (pen.width() - scale.margin()) / categories.len() as i32 - 1;
    let has_values = bar_width >= 2
        && height - title_rows >= MIN_PANEL_HEIGHT
        && widest(chart.marks().map(|mark| context.value_of(mark))) <= bar_width;
    let rows_above = title_rows + i32::from(has_values);
    let width = pen.width() - scale.margin();
    if height <= rows_above || width < 1 {
        return NO_ROOM.into();
    }
    let columns = items_by_column(categories.len(), width as usize);
    let mut y = top + room % shown.len() as i32;
    for panel in &chart.panels[shown.clone()] {
        let plot =
            Patch { x: scale.margin(), y: y + rows_above, width, height: height - rows_above };
        let bars = Bars { context, scale: &scale, plot, front, has_values };
        bars.draw(pen, &marks_by_place(panel, categories), &columns);
        let colour = context.colour_of(pen, &panel.marks[0]);
        pen.write(plot.x, y, &panel.title, colour.bold());
        y += height;
    }
    draw_categories(context, pen, Patch::row(scale.margin(), y, width), categories, &columns);
    context.note_on_panels(&shown)
}

/// Returns the categories of the panel that has most, along which all panels are drawn.
fn shared_categories(panels: &[Panel]) -> &[String] {
    panels
        .iter()
        .rev()
        .map(|panel| &panel.categories[..])
        .max_by_key(|all| all.len())
        .unwrap_or(&[])
}

/// Returns the panel's marks for each of the shared categories. A panel that lacks some of those
/// has gaps there.
fn marks_by_place<'c>(panel: &'c Panel, shared: &[String]) -> Vec<&'c [Mark]> {
    let mut places: Vec<&[Mark]> = vec![&[]; shared.len()];
    let chunks = || panel.marks.chunk_by(|a, b| a.category == b.category);
    let mut remaining = shared.iter().enumerate();
    let found: Option<Vec<usize>> = chunks()
        .map(|marks| {
            let name = &panel.categories[marks[0].category];
            remaining.find(|(_, other)| *other == name).map(|(place, _)| place)
        })
        .collect();
    for (nth, marks) in chunks().enumerate() {
        places[found.as_ref().map_or(marks[0].category, |found| found[nth])] = marks;
    }
    places
}

/// Writes as many names of categories as fit, and under them what they are. The cursor's category
/// is pointed at, and is given with its value.
fn draw_categories(
    context: &ChartContext<'_>,
    pen: &mut Pen<'_, '_>,
    row: Patch,
    names: &[String],
    columns: &[Range<usize>],
) {
    let centre = |category: usize| {
        let first = columns.partition_point(|column| column.end <= category);
        let count = columns[first..].iter().take_while(|it| it.contains(&category)).count();
        row.x + (first + count.saturating_sub(1) / 2) as i32
    };
    let mut labels = LabelRow::new(row.y, 1);
    let x_label = &context.chart.x_label;
    pen.write_before(row.right(), row.y + 1, &format!("{x_label} →"), pen.tone(Tone::Plain));
    if let (Some(cursor), Some(mark)) = (context.cursor, context.cursor_mark()) {
        let name = &context.chart.panels[cursor.panel].categories[mark.category];
        let x = centre(names.iter().position(|other| other == name).unwrap_or(mark.category));
        labels.write_if_free(pen, x, "▲", Tone::Strong);
        let reading = format!("{name}: {}", context.value_of(mark));
        let last_start = row.right() - width_of(x_label) - 4 - width_of(&reading);
        let start = pen.start_around(x, width_of(&reading)).min(last_start);
        pen.write(start, row.y + 1, &reading, context.label_style(pen, mark, Style::new()));
    }
    // Names come at a round interval, so that numbered categories read 10, 20, 30.
    // Of many names, a few tell their width well enough.
    let some_names = names.iter().rev().step_by(names.len() / columns.len() + 1);
    let needed = (widest(some_names) + 1) as usize * names.len();
    let intervals = (0..9).flat_map(|power| [1, 2, 5].map(|factor| factor * 10usize.pow(power)));
    let needed = if needed <= columns.len() { needed } else { needed + 2 * names.len() };
    let interval = intervals.into_iter().find(|it| it * columns.len() >= needed).unwrap_or(1);
    for category in std::iter::once(0).chain((interval - 1..names.len()).step_by(interval)) {
        let name = text::cut_end(&names[category], columns.len());
        labels.write_if_free(pen, centre(category), &name, Tone::Quiet);
    }
}

/// The bars of one panel, laid out.
struct Bars<'b> {
    context: &'b ChartContext<'b>,
    scale: &'b Scale,
    plot: Patch,
    /// The series that is drawn in front of the first.
    front: usize,
    has_values: bool,
}

impl Bars<'_> {
    fn eighths(&self, value: f64) -> i32 {
        self.scale.length(value, 8 * self.plot.height)
    }

    fn draw(&self, pen: &mut Pen<'_, '_>, places: &[&[Mark]], columns: &[Range<usize>]) {
        let plot = self.plot;
        self.scale.draw_upright_at(pen, plot, |tick| {
            plot.bottom() - 1 - (self.eighths(tick) - 1).max(0) / 8
        });
        let mut x = plot.x;
        for bar in columns.chunk_by(|a, b| a == b) {
            let patch = Patch { x, width: bar.len() as i32, ..plot };
            self.draw_bar(pen, patch, &places[bar[0].clone()]);
            x = patch.right();
        }
    }

    /// Draws one bar. Categories that share it give it the height of the largest.
    fn draw_bar(&self, pen: &mut Pen<'_, '_>, patch: Patch, places: &[&[Mark]]) {
        let context = self.context;
        let marks = || places.iter().copied().flatten();
        let largest = |series: usize| {
            let of_series = marks().filter(|mark| mark.series == series).rev();
            of_series.max_by(|a, b| a.y.unwrap_or(-1.0).total_cmp(&b.y.unwrap_or(-1.0)))
        };
        let Some(mark) = largest(self.front).or(marks().next()) else { return };
        let is_cursor = marks().any(|mark| context.is_cursor(mark));
        let colour = if is_cursor { Style::new() } else { context.colour_of(pen, mark) };
        let height_of = |mark: &Mark| mark.y.map_or(0, |value| self.eighths(value));
        let (front, back) = (height_of(mark), largest(0).map_or(0, height_of));

        for level in 0..(front.max(back) + 7) / 8 {
            // A cell has one colour. It goes to the front bar if that has half of what is filled.
            let [front_part, back_part] = [front, back].map(|it| (it - 8 * level).clamp(0, 8));
            let is_front = front_part > 0 && 2 * front_part >= back_part;
            let symbol = upright_bar_symbol(front.max(back) as usize, level as u16);
            let row = Patch::row(patch.x, patch.bottom() - 1 - level, patch.width);
            pen.fill(row, symbol, if is_front { colour } else { colour.dim() });
        }
        let (centre, floor) = (patch.x + (patch.width - 1) / 2, patch.bottom() - 1);
        if mark.y.is_none() {
            pen.put(centre, floor, "×", pen.tone(Tone::Problem));
        } else if self.has_values {
            let y = floor - (front.max(back) + 7) / 8;
            pen.write_around(centre, y, &context.value_of(mark), Style::new());
        } else if front.max(back) == 0 {
            pen.put(centre, floor, "·", pen.tone(Tone::Quiet));
        }
        pen.target(patch, target_of(mark));
    }
}
