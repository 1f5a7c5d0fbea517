//! A share for each pair of revisions, as numbers on a heat map.

use ratatui::layout::Rect;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::Scene;
use crate::report::{Chart, Mark, Panel, Shape, Tone, whole_percent};
use crate::tui::action::Motion;
use crate::tui::canvas::{Canvas, Pane, Target, row_of};
use crate::tui::widgets::grid::Place;

const MAX_NAME_WIDTH: usize = 14;
/// Two digits and a gap. All of the tests, which takes three, is then a block.
const MIN_CELL_WIDTH: usize = 3;
const ROOMY_CELL_WIDTH: usize = 6;
const ALL: &str = "██";

/// What one panel takes, with the names of its columns.
fn panel_height(chart: &Chart) -> u16 {
    let rows = chart.panels.iter().map(|panel| panel.rows().len()).max().unwrap_or(0);
    u16::try_from(rows + 1 + usize::from(chart.panels.len() > 1)).unwrap_or(u16::MAX)
}

/// Of as many panels as fit in `room`, and at least of one.
pub fn height(chart: &Chart, room: u16) -> u16 {
    let each = panel_height(chart);
    let panels = (room / each).clamp(1, chart.panels.len().max(1) as u16);
    if panels == 1 { each - u16::from(chart.panels.len() > 1) } else { panels * each }
}

pub fn draw(scene: &Scene<'_>, canvas: &mut Canvas<'_>, area: Rect) -> String {
    let places = scene.stacked(area, panel_height(scene.chart));
    let mut notes = Vec::new();
    for &(index, mut place) in &places {
        let panel = &scene.chart.panels[index];
        if places.len() > 1 {
            canvas.line(place, canvas.span(Tone::Strong, crate::text::capitalised(&panel.title)));
            place = Rect { y: place.y + 1, height: place.height - 1, ..place };
        } else if scene.chart.panels.len() > 1 {
            notes.push(format!(
                "{} {}/{}",
                panel.title.split(" by ").next().unwrap_or_default(),
                index + 1,
                scene.chart.panels.len()
            ));
        }
        draw_panel(scene, canvas, panel, place);
    }
    notes.concat()
}

fn draw_panel(scene: &Scene<'_>, canvas: &mut Canvas<'_>, panel: &Panel, area: Rect) {
    let (chart, rows, count) = (scene.chart, panel.rows(), panel.categories.len());
    let widest =
        |names: &[String]| names.iter().map(|it| it.width()).max().unwrap_or(0).min(MAX_NAME_WIDTH);
    let names = widest(&chart.series).min(usize::from(area.width) / 4);
    let room = usize::from(area.width).saturating_sub(names + 1);
    let headed = (widest(&panel.categories) + 1).max(MIN_CELL_WIDTH + 1);
    // Where headings do not fit, each row's name moves under the column of its own revision.
    let is_staircase = (headed * count > room || rows.len() >= area.height.into())
        && rows.len() == count
        && MIN_CELL_WIDTH * count <= room
        && rows.len() <= area.height.into();
    let width = (room / count).min(headed.max(ROOMY_CELL_WIDTH)).max(if is_staircase {
        MIN_CELL_WIDTH
    } else {
        headed
    });

    let cursor = rows.iter().enumerate().find_map(|(row, marks)| {
        Some((row, marks.iter().find(|it| scene.is_cursor(it))?.category))
    });
    let (row, column) = cursor.unwrap_or_default();
    let heading = u16::from(!is_staircase);
    let top = (row + 1).saturating_sub(area.height.saturating_sub(heading).max(1).into());
    let left = (column + 1).saturating_sub((room / width).max(1));
    let cell = |line: u16, category: usize| {
        let x = names + 1 + width * category.checked_sub(left)?;
        (x + width <= area.width.into()).then(|| Rect {
            x: area.x + x as u16,
            width: width as u16,
            ..row_of(area, line)
        })
    };
    let tone = |is_current: bool| {
        if is_current && cursor.is_some() { Tone::Selected } else { Tone::Plain }
    };

    for (category, name) in panel.categories.iter().enumerate().filter(|_| !is_staircase) {
        let Some(place) = cell(0, category) else { continue };
        let name = canvas.name(tone(category == column), name, name.width().min(width - 1));
        canvas.line(place, name.into_right_aligned_line());
    }
    for (line, (nth, marks)) in (heading..area.height).zip(rows.iter().enumerate().skip(top)) {
        let name = &chart.series[marks[0].series];
        let end = names + if is_staircase { 1 + width * marks[0].category } else { 0 };
        let is_current = nth == row || (is_staircase && nth == column + 1);
        let name = canvas.name(tone(is_current), name, name.width().min(names));
        canvas
            .line(Rect { width: end as u16, ..row_of(area, line) }, name.into_right_aligned_line());
        for mark in marks {
            cell(line, mark.category).inspect(|place| draw_cell(scene, canvas, mark, *place));
        }
    }
    if is_staircase {
        let last = format!("The last column is {}.", panel.categories[count - 1]);
        let all = (width == MIN_CELL_WIDTH).then(|| format!("{ALL} is 100."));
        let legend = ["Per cent. A row's name stands".into(), "under its own column.".into(), last]
            .into_iter()
            .chain(all);
        for (line, text) in (0..rows.len()).rev().zip(legend.rev()) {
            if text.width() < width * rows[line][0].category {
                canvas.line(row_of(area, line as u16), canvas.span(Tone::Quiet, text));
            }
        }
    }
}

fn draw_cell(scene: &Scene<'_>, canvas: &mut Canvas<'_>, mark: &Mark, place: Rect) {
    let (value, width) = (whole_percent(mark.y), usize::from(place.width));
    let value = if value.len() < width { &value } else { ALL };
    let lost = mark
        .y
        .map(|share| if scene.chart.shape == Shape::Survival { 100.0 - share } else { share });
    let style = match scene.is_cursor(mark) {
        true if scene.is_focused => canvas.theme.cursor().bold(),
        true => canvas.theme.heat(lost).underlined(),
        false => canvas.theme.heat(lost),
    };
    canvas.line(place, Span::styled(format!("{value:>width$}"), style));
    canvas.target(place, Target::Cell(Pane::Chart, mark.cell));
}

/// Up and down, the rows of all panels follow each other.
pub fn step(chart: &Chart, from: &Mark, motion: Motion, is_across: bool) -> Option<Place> {
    let rows: Vec<Vec<&Mark>> = chart.panels.iter().flat_map(Panel::rows).collect();
    let is_here = |mark: &&Mark| mark.cell == from.cell;
    let row = rows.iter().position(|marks| marks.iter().any(is_here))?;
    if is_across {
        let marks = &rows[row];
        return Some(marks[motion.apply(marks.iter().position(is_here)?, 1, marks.len() - 1)].cell);
    }
    let page = chart.panels[0].rows().len();
    let marks = &rows[motion.apply(row, page, rows.len() - 1)];
    marks.iter().min_by_key(|mark| mark.category.abs_diff(from.category)).map(|mark| mark.cell)
}
