//! Upright bars in groups, each with its value above it and its name below.

use ratatui::layout::Constraint::Fill;
use ratatui::layout::{Layout, Rect};
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::{LEVELS, Scene};
use crate::report::{Mark, Panel, Tone, Unit};
use crate::tui::canvas::{Canvas, Pane, Target, row_of};

const MIN_PANEL_HEIGHT: u16 = 8;
const MAX_LABEL_WIDTH: usize = 12;
const MAX_UNBROKEN_WIDTH: usize = 7;
const MAX_SLOT_WIDTH: usize = 10;
const GAP: usize = 2;

/// How a panel's bars are spaced.
#[derive(Clone, Copy)]
struct Spacing {
    /// A bar, and the space after it.
    slot: usize,
    category: usize,
    is_rounded: bool,
}

impl Spacing {
    fn least(scene: &Scene<'_>, panel: &Panel, is_rounded: bool) -> Self {
        let named = scene.chart.series.iter().filter(|_| has_names(scene, panel));
        let names =
            named.flat_map(|name| broken(name)).map(|part| part.width().min(MAX_LABEL_WIDTH));
        let values = panel.marks.iter().map(|mark| label(scene.chart.unit, mark, is_rounded).len());
        let slot = names.chain(values).max().unwrap_or(0).max(2) + 1;
        let names = panel
            .categories
            .iter()
            .map(|name| name.width().min(3 * MAX_LABEL_WIDTH / 2) + 1)
            .max()
            .unwrap_or(0);
        Self { slot, category: (slot * panel.widest_category()).max(names) + GAP, is_rounded }
    }

    fn width(self, panel: &Panel) -> usize {
        self.category * panel.categories.len() - GAP - 1
    }

    fn fitted(scene: &Scene<'_>, panel: &Panel, room: usize) -> Self {
        let exact = Self::least(scene, panel, false);
        let least =
            if exact.width(panel) <= room { exact } else { Self::least(scene, panel, true) };
        let category = ((room + GAP + 1) / panel.categories.len()).max(least.category);
        let slot = ((category - GAP).min(category * 5 / 6) / panel.widest_category())
            .min(MAX_SLOT_WIDTH)
            .max(least.slot);
        Self { slot, category, ..least }
    }
}

/// Whether each bar needs the name of its series.
fn has_names(scene: &Scene<'_>, panel: &Panel) -> bool {
    panel.widest_category() > 1 || scene.chart.series.len() > 1 && !scene.chart.is_shaded
}

/// The name of a union or a pair goes on two rows, or few bars would fit.
fn broken(name: &str) -> [&str; 2] {
    match name.rfind([' ', '+']).filter(|_| name.width() > MAX_UNBROKEN_WIDTH) {
        Some(joint) => [name[..=joint].trim_end(), &name[joint + 1..]],
        None => [name, ""],
    }
}

fn label(unit: Unit, mark: &Mark, is_rounded: bool) -> String {
    match mark.y {
        None => "-".into(),
        Some(value) if is_rounded && value >= 1.0 => format!("{value:.0}"),
        Some(value) => unit.show(value).trim_end_matches('%').into(),
    }
}

pub fn draw(scene: &Scene<'_>, canvas: &mut Canvas<'_>, area: Rect) -> String {
    let panels = &scene.chart.panels;
    let half = usize::from(area.width).saturating_sub(2 * GAP) / 2;
    let fits_beside = |panel: &Panel| Spacing::least(scene, panel, true).width(panel) <= half;
    let places: Vec<(usize, Rect)> = match panels.len() == 2 && panels.iter().all(fits_beside) {
        true => area
            .layout::<2>(&Layout::horizontal([Fill(1); 2]).spacing(2 * GAP as u16))
            .into_iter()
            .enumerate()
            .collect(),
        false => scene.stacked(area, MIN_PANEL_HEIGHT),
    };
    let mut is_whole = places.len() == panels.len();
    for &(panel, place) in &places {
        is_whole &= draw_panel(&scene.showing(&places), canvas, place, panel);
    }
    let is_percent = scene.chart.unit == Unit::Percent && scene.is_focused;
    [(is_percent, "%"), (!is_whole, "more with the cursor")]
        .iter()
        .filter(|it| it.0)
        .map(|it| it.1)
        .collect::<Vec<_>>()
        .join(", ")
}

/// Returns whether all of it is in view.
fn draw_panel(scene: &Scene<'_>, canvas: &mut Canvas<'_>, area: Rect, index: usize) -> bool {
    let (chart, panel) = (scene.chart, &scene.chart.panels[index]);
    let spacing = Spacing::fitted(scene, panel, area.width.into());
    let shown =
        ((usize::from(area.width) + GAP + 1) / spacing.category).clamp(1, panel.categories.len());
    let current = scene
        .cursor
        .filter(|(own, _)| *own == index)
        .map_or(0, |(_, mark)| panel.marks[mark].category);
    let first = (current / shown * shown).min(panel.categories.len() - shown);
    let is_broken = chart.series.iter().any(|name| !broken(name)[1].is_empty());
    let name_rows = if has_names(scene, panel) { 1 + u16::from(is_broken) } else { 0 };
    let (titles, names) = (u16::from(!panel.title.is_empty()), 1 + name_rows);
    let floor = area.height.saturating_sub(names);
    let rows = floor.saturating_sub(titles + 1);
    canvas.line(row_of(area, 0), canvas.cut(Tone::Strong, &panel.title, area.width.into()));

    let groups = panel.marks.chunk_by(|a, b| a.category == b.category);
    for (nth, marks) in groups.skip(first).take(shown).enumerate() {
        let room = spacing.category - GAP;
        let within = |row: u16, left: usize, width: usize| {
            let x = area.x.saturating_add((nth * spacing.category + left) as u16);
            Rect { x, width: width as u16, ..row_of(area, row) }.intersection(area)
        };
        let widest = within(0, 0, room + GAP - 1).width.into();
        let name = canvas.cut(Tone::Plain, &panel.categories[marks[0].category], widest);
        let width = name.width();
        canvas.line(within(area.height - 1, (room - 1).saturating_sub(width) / 2, width), name);
        for (place, mark) in marks.iter().enumerate() {
            let (left, width) =
                ((room - spacing.slot * marks.len()) / 2 + place * spacing.slot, spacing.slot - 1);
            let mut eighths = scene.length(mark.y, 8 * usize::from(rows));
            if panel.is_published && eighths > 0 {
                eighths = ((eighths + 4) / 8).max(1) * 8;
            }
            let height = eighths.div_ceil(8) as u16;
            for level in 0..height {
                let symbol = if panel.is_published {
                    "▒"
                } else {
                    LEVELS[(eighths - 8 * usize::from(level)).min(8)]
                };
                canvas.line(
                    within(floor - 1 - level, left, width),
                    Span::styled(symbol.repeat(width), scene.ink(canvas, mark)),
                );
            }
            let tone = if scene.is_cursor(mark) { Tone::Strong } else { Tone::Plain };
            let value = canvas.span(tone, label(chart.unit, mark, spacing.is_rounded));
            let above = within(floor.saturating_sub(height + 1), left, width);
            canvas.line(above, value.into_centered_line());
            if scene.is_cursor(mark) && scene.is_focused {
                canvas.style(above, canvas.theme.cursor());
            }
            for (row, part) in (floor..floor + name_rows).zip(broken(&chart.series[mark.series])) {
                let part = canvas.cut(Tone::Quiet, part, width).into_centered_line();
                canvas.line(within(row, left, width), part);
            }
            canvas.target(
                Rect { y: area.y, height: area.height, ..within(0, left, width) },
                Target::Cell(Pane::Chart, mark.cell),
            );
        }
    }
    shown == panel.categories.len()
}
