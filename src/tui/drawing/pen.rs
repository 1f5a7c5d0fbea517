//! Draws at any place of an area, in characters or in braille dots, and drops what falls outside.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::canvas::{Canvas, Target};
use crate::report::Tone;

/// A braille character is a grid of so many dots.
pub const DOTS_ACROSS: i32 = 2;
pub const DOTS_DOWN: i32 = 4;
/// The braille character without dots. The others add a bit to it for each dot.
pub const BLANK_BRAILLE: u32 = 0x2800;
/// The bit of each dot, by its row and its column.
pub const DOT_BITS: [[u32; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];

/// A pen draws within one area of a canvas. Its coordinates count from the area's top left corner.
/// They are signed, so that a layout needs no special case for an area that is too small for it.
pub struct Pen<'p, 'b> {
    pub canvas: &'p mut Canvas<'b>,
    area: Rect,
}

/// A patch is a rectangle of cells in a pen's coordinates.
#[derive(Debug, Clone, Copy)]
pub struct Patch {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Patch {
    pub fn row(x: i32, y: i32, width: i32) -> Self {
        Self { x, y, width, height: 1 }
    }

    /// Returns the first column after the patch.
    pub fn right(self) -> i32 {
        self.x + self.width
    }

    /// Returns the first row under the patch.
    pub fn bottom(self) -> i32 {
        self.y + self.height
    }

    /// Returns the row in the middle, or the upper of two.
    pub fn middle(self) -> i32 {
        self.y + (self.height - 1) / 2
    }
}

/// A stroke is the way in which a line of dots is drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Stroke {
    Solid,
    Dotted,
}

impl<'p, 'b> Pen<'p, 'b> {
    pub fn new(canvas: &'p mut Canvas<'b>, area: Rect) -> Self {
        let area = area.intersection(canvas.buffer.area);
        Self { canvas, area }
    }

    /// Returns a pen for a part of the area, with coordinates that count from that part's corner.
    pub fn within(&mut self, patch: Patch) -> Pen<'_, 'b> {
        Pen { area: self.clipped(patch), canvas: self.canvas }
    }

    pub fn width(&self) -> i32 {
        self.area.width.into()
    }

    pub fn height(&self) -> i32 {
        self.area.height.into()
    }

    pub fn tone(&self, tone: Tone) -> Style {
        self.canvas.theme.tone(tone)
    }

    fn clipped(&self, patch: Patch) -> Rect {
        let [left, right] = [patch.x, patch.right()].map(|x| x.clamp(0, self.width()) as u16);
        let [top, bottom] = [patch.y, patch.bottom()].map(|y| y.clamp(0, self.height()) as u16);
        let (width, height) = (right.saturating_sub(left), bottom.saturating_sub(top));
        Rect { x: self.area.x + left, y: self.area.y + top, width, height }
    }

    /// Puts the symbol in every cell of the patch, in place of what was there and its style.
    pub fn fill(&mut self, patch: Patch, symbol: &str, style: Style) {
        for position in self.clipped(patch).positions() {
            let cell = &mut self.canvas.buffer[position];
            cell.reset();
            cell.set_symbol(symbol).set_style(style);
        }
    }

    pub fn put(&mut self, x: i32, y: i32, symbol: &str, style: Style) {
        self.fill(Patch::row(x, y, 1), symbol, style);
    }

    /// Writes text from column `x` on, and cuts it at the right edge. Returns the column after it.
    pub fn write(&mut self, x: i32, y: i32, text: &str, style: Style) -> i32 {
        let x = x.max(0);
        let span = self.canvas.cut(Tone::Plain, text, (self.width() - x).max(0) as usize);
        self.write_spans(x, y, vec![span.style(style)])
    }

    /// Writes text that ends before column `right`. Returns the column where it begins.
    pub fn write_before(&mut self, right: i32, y: i32, text: &str, style: Style) -> i32 {
        let span = self.canvas.cut(Tone::Plain, text, right.max(0) as usize);
        let x = right - span.width() as i32;
        self.write_spans(x, y, vec![span.style(style)]);
        x
    }

    /// Writes text around column `centre`, or as near to it as the edges allow.
    pub fn write_around(&mut self, centre: i32, y: i32, text: &str, style: Style) {
        self.write(self.start_around(centre, width_of(text)), y, text, style);
    }

    /// Returns the column at which [`Self::write_around`] begins a text of that width.
    pub fn start_around(&self, centre: i32, width: i32) -> i32 {
        (centre - (width - 1) / 2).min(self.width() - width).max(0)
    }

    /// Writes spans that are already printable. Returns the column after them.
    pub fn write_spans(&mut self, x: i32, y: i32, spans: Vec<Span<'_>>) -> i32 {
        let line = Line::from(spans);
        let patch = Patch::row(x, y, line.width() as i32);
        self.fill(patch, " ", Style::new());
        self.canvas.line(self.clipped(patch), line);
        patch.right()
    }

    pub fn target(&mut self, patch: Patch, target: Target) {
        let area = self.clipped(patch);
        if !area.is_empty() {
            self.canvas.target(area, target);
        }
    }

    /// Draws a straight line between two dots. Lines that cross in a cell keep their dots, and the
    /// cell takes the style of the last.
    pub fn line(&mut self, from: (i32, i32), to: (i32, i32), stroke: Stroke, style: Style) {
        let ((from_x, from_y), (to_x, to_y)) = (from, to);
        let steps = (to_x - from_x).abs().max((to_y - from_y).abs());
        for step in (0..=steps).step_by(if stroke == Stroke::Dotted { 3 } else { 1 }) {
            let part = f64::from(step) / f64::from(steps.max(1));
            let along = |from: i32, to: i32| from + (f64::from(to - from) * part).round() as i32;
            self.dot(along(from_x, to_x), along(from_y, to_y), style);
        }
    }

    fn dot(&mut self, x: i32, y: i32, style: Style) {
        let area = self.clipped(Patch::row(x.div_euclid(DOTS_ACROSS), y.div_euclid(DOTS_DOWN), 1));
        if area.is_empty() {
            return;
        }
        let cell = &mut self.canvas.buffer[area.as_position()];
        let before = cell.symbol().chars().next().and_then(braille_dots).unwrap_or(0);
        let dots = before | DOT_BITS[(y % DOTS_DOWN) as usize][(x % DOTS_ACROSS) as usize];
        cell.reset();
        cell.set_char(char::from_u32(BLANK_BRAILLE + dots).unwrap_or(' ')).set_style(style);
    }
}

/// Returns the bits of a character's dots, if it is braille.
pub fn braille_dots(character: char) -> Option<u32> {
    u32::from(character).checked_sub(BLANK_BRAILLE).filter(|dots| *dots <= 0xff)
}

/// Returns the number of columns that a pen needs for the text.
pub fn width_of(text: &str) -> i32 {
    unicode_width::UnicodeWidthStr::width(&*crate::text::printable(text)) as i32
}

/// Returns the number of columns that the longest of the texts needs.
pub fn widest(texts: impl IntoIterator<Item = impl AsRef<str>>) -> i32 {
    texts.into_iter().map(|text| width_of(text.as_ref())).max().unwrap_or(0)
}
