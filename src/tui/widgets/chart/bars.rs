//! Upright bars in groups, each with its value above it and its name below.

use ratatui::layout::Constraint::Fill;
use ratatui::layout::{Layout, Rect};
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::{ChartContext, PanelArea};
use crate::report::{Mark, Panel, Tone, UnitOfMeasure};
use crate::tui::drawing::canvas::{Canvas, Pane, Target, row_of};
use crate::tui::widgets::bar::upright_bar_symbol;

const MIN_PANEL_HEIGHT: u16 = 8;
const MAX_LABEL_WIDTH: usize = 12;
const MAX_UNBROKEN_WIDTH: usize = 7;
const MAX_BAR_WIDTH: usize = 10;
const GAP: usize = 2;

/// The widths by which a panel's bars are spaced.
#[derive(Clone, Copy)]
struct Spacing {
    /// The width of a bar with the space after it.
    per_bar: usize,
    /// The width of a category's bars with the gap after them.
    per_category: usize,
    /// Whether values are rounded to whole numbers to save room.
    is_rounded: bool,
}

impl Spacing {
    /// Returns the tightest spacing at which the values and the names can be read.
    fn least(context: &ChartContext<'_>, panel: &Panel, is_rounded: bool) -> Self {
        let chart = context.chart;
        let values = panel.marks.iter().map(|mark| label(chart.unit, mark, is_rounded).len());
        let mut bar_width = values.fold(2, usize::max);
        if has_names(context, panel) {
            for part in chart.series.iter().flat_map(|name| name_rows(name)) {
                bar_width = bar_width.max(part.width().min(MAX_LABEL_WIDTH));
            }
        }
        let per_bar = bar_width + 1;
        let names =
            panel.categories.iter().map(|name| name.width().min(3 * MAX_LABEL_WIDTH / 2) + 1);
        let per_category = names.fold(per_bar * panel.widest_category(), usize::max) + GAP;
        Self { per_bar, per_category, is_rounded }
    }

    fn width(self, panel: &Panel) -> usize {
        self.per_category * panel.categories.len() - GAP - 1
    }

    /// Spreads the bars over `room`. Values are rounded only if the bars would not fit otherwise.
    fn fitted(context: &ChartContext<'_>, panel: &Panel, room: usize) -> Self {
        let exact = Self::least(context, panel, false);
        let least =
            if exact.width(panel) <= room { exact } else { Self::least(context, panel, true) };
        let per_category = ((room + GAP + 1) / panel.categories.len()).max(least.per_category);
        let room_for_bars = (per_category - GAP).min(per_category * 5 / 6);
        let per_bar =
            (room_for_bars / panel.widest_category()).min(MAX_BAR_WIDTH).max(least.per_bar);
        Self { per_bar, per_category, ..least }
    }
}

/// Whether each bar needs the name of its series.
fn has_names(context: &ChartContext<'_>, panel: &Panel) -> bool {
    panel.widest_category() > 1 || context.chart.series.len() > 1 && !context.chart.is_shaded
}

/// Splits the long name of a union or a pair into two rows, or else few bars would fit.
fn name_rows(name: &str) -> [&str; 2] {
    if name.width() > MAX_UNBROKEN_WIDTH
        && let Some(joint) = name.rfind([' ', '+'])
    {
        [name[..=joint].trim_end(), &name[joint + 1..]]
    } else {
        [name, ""]
    }
}

fn label(unit: UnitOfMeasure, mark: &Mark, is_rounded: bool) -> String {
    match mark.y {
        None => "-".into(),
        Some(value) if is_rounded && value >= 1.0 => format!("{value:.0}"),
        Some(value) => unit.show(value).trim_end_matches('%').into(),
    }
}

pub fn draw(context: &ChartContext<'_>, canvas: &mut Canvas<'_>, area: Rect) -> String {
    let panels = &context.chart.panels;
    let half = usize::from(area.width).saturating_sub(2 * GAP) / 2;
    let fits_beside = |panel: &Panel| Spacing::least(context, panel, true).width(panel) <= half;
    let shown = if panels.len() == 2 && panels.iter().all(fits_beside) {
        let [left, right] = area.layout(&Layout::horizontal([Fill(1); 2]).spacing(2 * GAP as u16));
        vec![PanelArea { panel: 0, area: left }, PanelArea { panel: 1, area: right }]
    } else {
        context.stacked(area, MIN_PANEL_HEIGHT)
    };
    let scaled = context.scaled_to(&shown);
    let mut is_all_in_view = shown.len() == panels.len();
    for PanelArea { panel, area } in shown {
        is_all_in_view &= draw_panel(&scaled, canvas, area, panel);
    }
    let mut notes = Vec::new();
    if context.chart.unit == UnitOfMeasure::Percent && context.is_focused {
        notes.push("%");
    }
    if !is_all_in_view {
        notes.push("more with the cursor");
    }
    notes.join(", ")
}

/// The rows and the spacing that all bars of one panel share.
struct PanelLayout {
    area: Rect,
    spacing: Spacing,
    /// The first row under the bars.
    floor: u16,
    /// The number of rows that a full bar takes.
    bar_rows: u16,
    /// The number of rows for the name of a bar's series.
    series_rows: u16,
    is_published: bool,
}

impl PanelLayout {
    fn new(context: &ChartContext<'_>, panel: &Panel, area: Rect) -> Self {
        let has_two_rows = |name: &String| !name_rows(name)[1].is_empty();
        let series_rows = if !has_names(context, panel) {
            0
        } else if context.chart.series.iter().any(has_two_rows) {
            2
        } else {
            1
        };
        // The last row names the categories, and one row over the bars is for their values.
        let floor = area.height.saturating_sub(series_rows + 1);
        let title_rows = u16::from(!panel.title.is_empty());
        Self {
            area,
            spacing: Spacing::fitted(context, panel, area.width.into()),
            floor,
            bar_rows: floor.saturating_sub(title_rows + 1),
            series_rows,
            is_published: panel.is_published,
        }
    }

    /// Returns `width` columns of a row from `left` on, as far as they lie within the panel.
    fn part(&self, row: u16, left: usize, width: usize) -> Rect {
        let x = self.area.x.saturating_add(left as u16);
        Rect { x, width: width as u16, ..row_of(self.area, row) }.intersection(self.area)
    }
}

/// Draws the page of categories that holds the cursor. Returns whether that is all of them.
fn draw_panel(
    context: &ChartContext<'_>,
    canvas: &mut Canvas<'_>,
    area: Rect,
    index: usize,
) -> bool {
    let panel = &context.chart.panels[index];
    let layout = PanelLayout::new(context, panel, area);
    let Spacing { per_bar, per_category, .. } = layout.spacing;
    let shown =
        ((usize::from(area.width) + GAP + 1) / per_category).clamp(1, panel.categories.len());
    let current = match context.cursor {
        Some(cursor) if cursor.panel == index => panel.marks[cursor.mark].category,
        _ => 0,
    };
    let first = (current / shown * shown).min(panel.categories.len() - shown);
    canvas.line(row_of(area, 0), canvas.cut(Tone::Strong, &panel.title, area.width.into()));

    let room = per_category - GAP;
    let categories = panel.marks.chunk_by(|a, b| a.category == b.category);
    for (nth, marks) in categories.skip(first).take(shown).enumerate() {
        let left = nth * per_category;
        let name_room = layout.part(0, left, per_category - 1).width.into();
        let name = canvas.cut(Tone::Plain, &panel.categories[marks[0].category], name_room);
        let name_left = left + (room - 1).saturating_sub(name.width()) / 2;
        canvas.line(layout.part(area.height - 1, name_left, name.width()), name);

        let bars_left = left + (room - per_bar * marks.len()) / 2;
        for (nth_bar, mark) in marks.iter().enumerate() {
            draw_bar(context, canvas, &layout, mark, bars_left + nth_bar * per_bar);
        }
    }
    shown == panel.categories.len()
}

fn draw_bar(
    context: &ChartContext<'_>,
    canvas: &mut Canvas<'_>,
    layout: &PanelLayout,
    mark: &Mark,
    left: usize,
) {
    let width = layout.spacing.per_bar - 1;
    let floor = layout.floor;
    let mut eighths = context.length(mark.y, 8 * usize::from(layout.bar_rows));
    // A published bar is hatched, and hatching comes only in whole rows.
    if layout.is_published && eighths > 0 {
        eighths = ((eighths + 4) / 8).max(1) * 8;
    }
    let height = eighths.div_ceil(8) as u16;
    for level in 0..height {
        let symbol = if layout.is_published { "▒" } else { upright_bar_symbol(eighths, level) };
        let span = Span::styled(symbol.repeat(width), context.style_of(canvas, mark));
        canvas.line(layout.part(floor - 1 - level, left, width), span);
    }

    let is_cursor = context.is_cursor(mark);
    let tone = if is_cursor { Tone::Strong } else { Tone::Plain };
    let value = canvas.span(tone, label(context.chart.unit, mark, layout.spacing.is_rounded));
    let above = layout.part(floor.saturating_sub(height + 1), left, width);
    canvas.line(above, value.into_centered_line());
    if is_cursor && context.is_focused {
        canvas.style(above, canvas.theme.cursor());
    }

    let series_name = name_rows(&context.chart.series[mark.series]);
    for (row, part) in (floor..floor + layout.series_rows).zip(series_name) {
        let part = canvas.cut(Tone::Quiet, part, width).into_centered_line();
        canvas.line(layout.part(row, left, width), part);
    }
    let whole_height =
        Rect { y: layout.area.y, height: layout.area.height, ..layout.part(0, left, width) };
    canvas.target(whole_height, Target::Cell(Pane::Chart, mark.cell));
}
