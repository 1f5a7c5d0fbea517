//! Groups of tests by the code that they use: a row for each group, and columns of classes.

use std::cmp::Reverse;

use super::axes::GAP;
use super::painter::{Alignment, Area, GRID, LINE, Painter, Room, TextFormat, tint};
use crate::report::chart::Chart;
use crate::report::chart::code_map::{Band, CodeMap, MapRow, Shade};

const ROW: f64 = LINE + 2.0;
/// More rows would not fit on a page. The largest groups are kept.
const MAX_ROWS: usize = 40;
/// A band has at least the room for an upright name, which is cut to that length.
const MIN_BAND_WIDTH: f64 = LINE;
const MAX_UPRIGHT_LENGTH: f64 = 130.0;
const SWATCH: f64 = 12.0;
const NAME: TextFormat = TextFormat::LABEL;

/// The rows that are drawn, in the order of the map.
fn shown_rows(map: &CodeMap) -> Vec<&MapRow> {
    let mut shown: Vec<usize> = (0..map.rows.len()).collect();
    shown.sort_by_key(|row| Reverse(map.rows[*row].tests));
    shown.truncate(MAX_ROWS);
    shown.sort_unstable();
    shown.into_iter().map(|row| &map.rows[row]).collect()
}

/// Says which groups are left out, if any are.
pub fn note(chart: &Chart) -> Option<String> {
    let map = chart.map.as_ref().filter(|map| map.rows.len() > MAX_ROWS)?;
    let shown: usize = shown_rows(map).iter().map(|row| row.tests).sum();
    let all: usize = map.rows.iter().map(|row| row.tests).sum();
    let groups = map.rows.len();
    Some(format!(
        "These are the {MAX_ROWS} largest of {groups} groups, with {shown} of the {all} tests."
    ))
}

/// The shades differ in lightness, so that they survive black and white.
fn strength(shade: Shade) -> f64 {
    match shade {
        Shade::All => 1.0,
        Shade::Most => 0.55,
        Shade::Few => 0.22,
    }
}

/// Draws the map with its key, and returns where that ends.
pub fn draw(painter: &Painter, chart: &Chart, room: Room) -> f64 {
    let Some(map) = chart.map.as_deref() else { return room.top };
    let rows = shown_rows(map);
    let suite = chart.marks().next().and_then(|mark| mark.suite.as_deref());
    let names = rows.iter().map(|row| &*row.name).chain(["group"]);
    let name_width = NAME.widest(names).min(room.width() * 0.46);
    let name_lines: Vec<_> = rows.iter().map(|it| NAME.wrapped(&it.name, name_width, 2)).collect();
    let height_of = |lines: &Vec<String>| ROW + LINE * lines.len().saturating_sub(1) as f64;
    let size_width =
        NAME.widest(rows.iter().map(|row| row.tests.to_string()).chain(["tests".into()]));
    let left = room.left + name_width + size_width + 2.0 * GAP;

    let most_bands = (((room.right - left) / MIN_BAND_WIDTH) as usize).max(1);
    let bands = place_bands(map.bands(most_bands), left, room.right);
    let top = room.top + bands.iter().map(PlacedBand::heading_height).fold(ROW, f64::max);
    let bottom = top + name_lines.iter().map(height_of).sum::<f64>();
    let plot = Area { left, top, right: room.right, bottom };
    let mut edges_of_class = vec![(0.0, 0.0); map.classes.len()];
    for placed in &bands {
        placed.draw_heading(painter, plot);
        let classes = &placed.band.classes;
        let edge = |nth: usize| placed.left + placed.width * nth as f64 / classes.len() as f64;
        for (nth, &class) in classes.iter().enumerate() {
            edges_of_class[class] = (edge(nth), edge(nth + 1));
        }
    }
    painter.line((plot.right, top - ROW), (plot.right, plot.bottom), GRID);

    painter.text("group", (room.left, top - ROW / 2.0), Alignment::Left, TextFormat::NOTE);
    painter.text("tests", (left - GAP, top - ROW / 2.0), Alignment::Right, TextFormat::NOTE);
    let mut y = top;
    for (row, lines) in rows.iter().zip(&name_lines) {
        let height = height_of(lines);
        let middle = y + height / 2.0;
        painter.line((room.left, y), (plot.right, y), GRID);
        painter.lines(lines, (room.left, y + 1.0), Alignment::Left, NAME);
        painter.text(&row.tests.to_string(), (left - GAP, middle), Alignment::Right, NAME);
        if row.uses.is_none() {
            let unknown = TextFormat::NOTE.fitted("not recorded", plot.width() - GAP);
            painter.text(&unknown, (left + GAP, middle), Alignment::Left, TextFormat::NOTE);
        }
        for (from, to, shade) in runs(row, &edges_of_class) {
            painter.fill((from, y + 1.0), (to, y + height - 1.0), tint(suite, strength(shade)));
        }
        y += height;
    }
    painter.line((room.left, plot.bottom), (plot.right, plot.bottom), GRID);

    let columns =
        TextFormat::NOTE.wrapped(&map.describe_columns(most_bands), plot.width(), usize::MAX);
    let end = painter.lines(
        &columns,
        (plot.x(0.5), plot.bottom + GAP),
        Alignment::Center,
        TextFormat::NOTE,
    );
    draw_key(painter, map, suite, room.below(end + GAP))
}

/// Says what the shades mean, in as many lines as that takes. Returns where they end.
fn draw_key(painter: &Painter, map: &CodeMap, suite: Option<&str>, room: Room) -> f64 {
    let lead = NAME.wrapped(&map.key_heading(), room.width(), usize::MAX);
    let mut bottom = painter.lines(&lead, (room.left, room.top), Alignment::Left, NAME);
    let mut x = room.left + NAME.widest(&lead) + 2.0 * GAP;
    for (shade, meaning) in Shade::KEY {
        let width = SWATCH + GAP + NAME.width(meaning);
        if x + width > room.right {
            (x, bottom) = (room.left, bottom + LINE);
        }
        let y = bottom - LINE / 2.0;
        painter.fill(
            (x, y - SWATCH / 2.0),
            (x + SWATCH, y + SWATCH / 2.0),
            tint(suite, strength(shade)),
        );
        painter.text(meaning, (x + SWATCH + GAP, y), Alignment::Left, NAME);
        x += width + 2.0 * GAP;
    }
    bottom
}

/// A placed band is a band with its share of the map's width.
struct PlacedBand {
    band: Band,
    left: f64,
    width: f64,
}

/// Gives each band its least width, and shares the rest out by their numbers of classes.
fn place_bands(bands: Vec<Band>, mut left: f64, right: f64) -> Vec<PlacedBand> {
    let spare = (right - left - MIN_BAND_WIDTH * bands.len() as f64).max(0.0);
    let classes: usize = bands.iter().map(|band| band.classes.len()).sum();
    let mut placed = Vec::new();
    for band in bands {
        let width = MIN_BAND_WIDTH + spare * band.classes.len() as f64 / classes as f64;
        placed.push(PlacedBand { band, left, width });
        left += width;
    }
    placed
}

impl PlacedBand {
    /// The name as it stands upright, if it is too wide to lie over the band.
    fn upright_name(&self) -> Option<String> {
        let is_too_wide = NAME.width(&self.band.name) + 2.0 > self.width;
        is_too_wide.then(|| NAME.fitted(&self.band.name, MAX_UPRIGHT_LENGTH))
    }

    fn heading_height(&self) -> f64 {
        self.upright_name().map_or(ROW, |name| NAME.width(&name) + GAP)
    }

    /// Draws its name and its left border.
    fn draw_heading(&self, painter: &Painter, plot: Area) {
        painter.line((self.left, plot.top - ROW), (self.left, plot.bottom), GRID);
        let x = self.left + self.width / 2.0;
        match self.upright_name() {
            Some(name) => {
                painter.upright_text(&name, (x, plot.top - GAP - NAME.width(&name) / 2.0), NAME)
            }
            None => {
                painter.text(&self.band.name, (x, plot.top - ROW / 2.0), Alignment::Center, NAME)
            }
        }
    }
}

/// The stretches of a row that have one shade, each from its left to its right edge. The strongest come
/// last, so that they show where classes are too narrow to be told apart.
fn runs(row: &MapRow, edges_of_class: &[(f64, f64)]) -> Vec<(f64, f64, Shade)> {
    let mut cells: Vec<_> =
        row.shades().map(|(class, shade)| (edges_of_class[class], shade)).collect();
    cells.sort_by(|(a, shade_a), (b, shade_b)| shade_a.cmp(shade_b).then(a.0.total_cmp(&b.0)));
    let mut runs: Vec<(f64, f64, Shade)> = Vec::new();
    for ((from, to), shade) in cells {
        match runs.last_mut() {
            Some((_, end, last)) if *last == shade && from - *end < 0.01 => *end = to,
            _ => runs.push((from, to, shade)),
        }
    }
    runs
}
