//! Shapes and text in the units of the layout, for either backend.

use std::cell::RefCell;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::report::chart::palette::Hue;
use crate::text;

pub const FONT: &str = "DejaVu Sans, Verdana, sans-serif";
pub const INK: RGBColor = RGBColor(0x22, 0x26, 0x2b);
pub const QUIET: RGBColor = RGBColor(0x66, 0x6c, 0x75);
pub const GRID: RGBColor = RGBColor(0xe2, 0xe4, 0xe8);

/// A point has its x and y in the units of the layout, from the top left.
pub type Point = (f64, f64);

/// An area is a rectangle in the units of the layout.
#[derive(Clone, Copy)]
pub struct Area {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Area {
    /// `along` runs from 0 at the left to 1 at the right.
    pub fn x(self, along: f64) -> f64 {
        self.left + along * (self.right - self.left)
    }

    /// `up` runs from 0 at the bottom to 1 at the top.
    pub fn y(self, up: f64) -> f64 {
        self.bottom - up * (self.bottom - self.top)
    }
}

/// A text format is the size, colour and weight of a piece of text.
#[derive(Clone, Copy)]
pub struct TextFormat {
    pub size: f64,
    pub colour: RGBColor,
    pub is_bold: bool,
}

impl TextFormat {
    pub const TITLE: Self = Self { size: 21.0, colour: INK, is_bold: true };
    pub const HEADING: Self = Self { size: 16.0, colour: INK, is_bold: true };
    pub const LABEL: Self = Self { size: 15.0, colour: INK, is_bold: false };
    pub const NOTE: Self = Self { size: 14.0, colour: QUIET, is_bold: false };
    pub const VALUE: Self = Self { size: 12.5, colour: INK, is_bold: false };

    fn font(self, scale: f64) -> FontDesc<'static> {
        let style = if self.is_bold { FontStyle::Bold } else { FontStyle::Normal };
        FontDesc::new(FontFamily::Name(FONT), self.size * scale, style)
    }

    pub fn width(self, text: &str) -> f64 {
        self.font(1.0).box_size(&text::printable(text)).map_or(0.0, |(width, _)| width.into())
    }

    /// The text, cut in its middle if that is needed to fit the room.
    pub fn fitted(self, text: &str, room: f64) -> String {
        let text = text::printable(text);
        let longest = text.chars().count().min((room / self.size * 4.0) as usize);
        let mut cuts = (0..=2 * longest).rev().map(|columns| text::cut_middle(&text, columns));
        cuts.find(|cut| self.width(cut) <= room).unwrap_or_default().into_owned()
    }
}

/// The suite's colour, from white at a `strength` of 0 to full at 1.
pub fn tint(suite: Option<&str>, strength: f64) -> RGBColor {
    let [red, green, blue] = suite.map_or(Hue::NEUTRAL, Hue::of).rgb;
    let mixed = |part: u8| (255.0 - (255.0 - f64::from(part)) * strength).round() as u8;
    RGBColor(mixed(red), mixed(green), mixed(blue))
}

/// A painter draws on a vector or bitmap backend. It keeps the first error for [`Self::finish`], so
/// that its callers need not check each stroke.
pub struct Painter<B: DrawingBackend> {
    sheet: DrawingArea<B, Shift>,
    scale: f64,

    error: RefCell<Option<String>>,
}

impl<B: DrawingBackend> Painter<B> {
    pub fn new(sheet: DrawingArea<B, Shift>, scale: u32) -> Self {
        let painter = Self { sheet, scale: scale.into(), error: RefCell::default() };
        painter.check(painter.sheet.fill(&WHITE));
        painter
    }

    pub fn finish(self) -> Result<(), String> {
        self.check(self.sheet.present());
        self.error.into_inner().map_or(Ok(()), Err)
    }

    fn check(&self, result: Result<(), DrawingAreaErrorKind<B::ErrorType>>) {
        if let Err(error) = result {
            self.error.borrow_mut().get_or_insert(error.to_string());
        }
    }

    fn pixel(&self, (x, y): Point) -> (i32, i32) {
        ((x * self.scale).round() as i32, (y * self.scale).round() as i32)
    }

    pub fn line(&self, from: Point, to: Point, colour: RGBColor) {
        self.stroke(from, to, 1.0, colour);
    }

    pub fn stroke(&self, from: Point, to: Point, width: f64, colour: RGBColor) {
        let style = colour.stroke_width((width * self.scale) as u32);
        self.check(self.sheet.draw(&PathElement::new([self.pixel(from), self.pixel(to)], style)));
    }

    pub fn fill(&self, from: Point, to: Point, colour: RGBColor) {
        let [(x1, y1), (x2, y2)] = [from, to].map(|corner| self.pixel(corner));
        let (left, top) = (x1.min(x2), y1.min(y2));
        let corners = [(left, top), (x1.max(x2).max(left + 1), y1.max(y2).max(top + 1))];
        self.check(self.sheet.draw(&Rectangle::new(corners, colour.filled())));
    }

    pub fn dot(&self, centre: Point, radius: f64, colour: RGBAColor) {
        let radius = (radius * self.scale).round() as i32;
        self.check(self.sheet.draw(&Circle::new(self.pixel(centre), radius, colour.filled())));
    }

    /// Writes level text, which is centred on `at` from top to bottom.
    pub fn text(&self, text: &str, at: Point, alignment: HPos, format: TextFormat) {
        self.write(text, at, alignment, format, FontTransform::None);
    }

    /// Writes text that reads upwards, centred on `at`.
    pub fn upright_text(&self, text: &str, at: Point, format: TextFormat) {
        self.write(text, at, HPos::Center, format, FontTransform::Rotate270);
    }

    fn write(
        &self,
        text: &str,
        at: Point,
        alignment: HPos,
        format: TextFormat,
        rotation: FontTransform,
    ) {
        // XML has no way to write these two.
        let text = text::printable(text).replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}");
        let style = format
            .font(self.scale)
            .transform(rotation)
            .color(&format.colour)
            .pos(Pos::new(alignment, VPos::Center));
        if !text.is_empty() {
            self.check(self.sheet.draw_text(&text, &style, self.pixel(at)));
        }
    }
}
