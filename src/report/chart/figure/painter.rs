//! Shapes and text in the units of the layout, whatever the format.

use std::cell::RefCell;

use unicode_segmentation::UnicodeSegmentation;

use super::font::{self, Face};
use crate::report::chart::palette::Hue;
use crate::text;

/// A colour has its red, green and blue.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Colour(pub u8, pub u8, pub u8);

pub const WHITE: Colour = Colour(0xff, 0xff, 0xff);
pub const INK: Colour = Colour(0x22, 0x26, 0x2b);
pub const QUIET: Colour = Colour(0x58, 0x5e, 0x67);
pub const GRID: Colour = Colour(0xe2, 0xe4, 0xe8);

/// The size of all text but the title. It is the one that the user's font size refers to.
pub const FONT_SIZE: f64 = 12.0;
/// From one line of such text to the next.
pub const LINE: f64 = 15.0;

/// A point has its x and y in the units of the layout, from the top left.
pub type Point = (f64, f64);

/// An area is a rectangle in the units of the layout.
#[derive(Debug, Clone, Copy)]
pub struct Area {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Area {
    /// The area that has these two corners, whichever they are.
    pub fn between(a: Point, b: Point) -> Self {
        Self { left: a.0.min(b.0), top: a.1.min(b.1), right: a.0.max(b.0), bottom: a.1.max(b.1) }
    }

    pub fn around((x, y): Point, width: f64, height: f64) -> Self {
        Self::between((x - width / 2.0, y - height / 2.0), (x + width / 2.0, y + height / 2.0))
    }

    /// `along` runs from 0 at the left to 1 at the right.
    pub fn x(self, along: f64) -> f64 {
        self.left + along * self.width()
    }

    /// `up` runs from 0 at the bottom to 1 at the top.
    pub fn y(self, up: f64) -> f64 {
        self.bottom - up * self.height()
    }

    pub fn width(self) -> f64 {
        self.right - self.left
    }

    pub fn height(self) -> f64 {
        self.bottom - self.top
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.left < other.right
            && other.left < self.right
            && self.top < other.bottom
            && other.top < self.bottom
    }

    pub fn contains(self, other: Self) -> bool {
        self.left <= other.left
            && other.right <= self.right
            && self.top <= other.top
            && other.bottom <= self.bottom
    }

    pub fn corners(self) -> [Point; 4] {
        let Self { left, top, right, bottom } = self;
        [(left, top), (right, top), (right, bottom), (left, bottom)]
    }
}

/// A room is where a part of the figure may go: between two edges, and as far down as it needs.
#[derive(Clone, Copy)]
pub struct Room {
    pub left: f64,
    pub top: f64,
    pub right: f64,
}

impl Room {
    pub fn width(self) -> f64 {
        self.right - self.left
    }

    /// The same room from that height on.
    pub fn below(self, top: f64) -> Self {
        Self { top, ..self }
    }
}

/// The alignment says which part of a text lies at the point that is given for it.
#[derive(Clone, Copy, PartialEq)]
pub enum Alignment {
    Left,
    Center,
    Right,
}

/// A text format is the size, colour and weight of a piece of text.
#[derive(Clone, Copy)]
pub struct TextFormat {
    pub size: f64,
    pub colour: Colour,
    pub is_bold: bool,
}

impl TextFormat {
    pub const TITLE: Self = Self { size: 15.0, ..Self::HEADING };
    pub const HEADING: Self = Self { is_bold: true, ..Self::LABEL };
    pub const LABEL: Self = Self { size: FONT_SIZE, colour: INK, is_bold: false };
    pub const NOTE: Self = Self { colour: QUIET, ..Self::LABEL };
    pub const VALUE: Self = Self::LABEL;

    pub fn face(self) -> &'static Face {
        if self.is_bold { &font::BOLD } else { &font::REGULAR }
    }

    pub fn line_height(self) -> f64 {
        self.size * LINE / FONT_SIZE
    }

    pub fn width(self, text: &str) -> f64 {
        let face = self.face();
        self.size * text::printable(text).chars().map(|it| face.advance(it)).sum::<f64>()
    }

    /// The width of the widest of the texts.
    pub fn widest(self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> f64 {
        texts.into_iter().map(|text| self.width(text.as_ref())).fold(0.0, f64::max)
    }

    /// The text, cut in its middle if that is needed to fit the room.
    pub fn fitted(self, text: &str, room: f64) -> String {
        let text = text::printable(text);
        let longest = text.chars().count().min((room / self.size * 4.0) as usize);
        let mut cuts = (0..=2 * longest).rev().map(|columns| text::cut_middle(&text, columns));
        cuts.find(|cut| self.width(cut) <= room + 0.01).unwrap_or_default().into_owned()
    }

    /// Breaks the text into lines that fit the room. Only what `most_lines` cannot hold is cut.
    pub fn wrapped(self, text: &str, room: f64, most_lines: usize) -> Vec<String> {
        let text = text::printable(text);
        let (mut lines, mut rest) = (Vec::new(), text.trim());
        while !rest.is_empty() {
            if lines.len() + 1 >= most_lines {
                lines.push(self.fitted(rest, room));
                break;
            }
            let (line, after) = rest.split_at(self.end_of_line(rest, room));
            lines.push(line.trim_end().into());
            rest = after.trim_start();
        }
        lines
    }

    /// Where the first line of the text ends: at the last space that fits. A long name breaks after
    /// punctuation or before a capital, and otherwise after the last character that fits.
    fn end_of_line(self, text: &str, room: f64) -> usize {
        let mut used = 0.0;
        for (index, grapheme) in text.grapheme_indices(true) {
            used += self.width(grapheme);
            if used > room + 0.01 && index > 0 {
                let at_space = text[..index + grapheme.len()].rfind(' ');
                let after_punctuation = text[..index].rfind(['-', '.', '(', '/', '_', ',', '$']);
                let before_capital = text[..index].rfind(char::is_uppercase).filter(|at| *at > 0);
                let in_name = after_punctuation.map(|at| at + 1).or(before_capital);
                return at_space.or(in_name).unwrap_or(index);
            }
        }
        text.len()
    }
}

/// The suite's colour, from white at a `strength` of 0 to full at 1.
pub fn tint(suite: Option<&str>, strength: f64) -> Colour {
    let [red, green, blue] = suite.map_or(Hue::NEUTRAL, Hue::of).rgb;
    mixed(WHITE, Colour(red, green, blue), strength)
}

/// The colour that lies that part of the way from one to the other.
pub fn mixed(from: Colour, to: Colour, part: f64) -> Colour {
    let mix = |from: u8, to: u8| (f64::from(from) * (1.0 - part) + f64::from(to) * part).round();
    Colour(mix(from.0, to.0) as u8, mix(from.1, to.1) as u8, mix(from.2, to.2) as u8)
}

/// White or ink, whichever stands out more against the background, also in grey.
pub fn contrasting(background: Colour) -> Colour {
    let Colour(red, green, blue) = background;
    let lightness = 0.3 * f64::from(red) + 0.59 * f64::from(green) + 0.11 * f64::from(blue);
    if lightness < 125.0 { WHITE } else { INK }
}

/// A pen says how a line is drawn.
#[derive(Clone, Copy)]
pub struct Pen {
    pub colour: Colour,
    pub width: f64,
    /// The lengths of its dashes and of the gaps between them, in turn. A solid line has none.
    pub dashes: &'static [f32],
}

impl Pen {
    pub fn solid(colour: Colour, width: f64) -> Self {
        Self { colour, width, dashes: &[] }
    }
}

/// A step is one movement of the pen along a path.
#[derive(Clone, Copy)]
pub enum Step {
    MoveTo(Point),
    LineTo(Point),
    /// A Bézier curve, with its two control points and its end.
    CurveTo([Point; 3]),
    Close,
}

/// A path is an outline that is filled, drawn with a pen, or both.
pub struct Path {
    pub steps: Vec<Step>,
    pub fill: Option<Colour>,
    pub pen: Option<Pen>,
}

/// A text is one line of it, at its place in the figure.
pub struct Text {
    pub content: String,
    /// The point on its baseline to which it is aligned.
    pub anchor: Point,
    pub alignment: Alignment,
    pub format: TextFormat,
    /// Whether it reads upwards.
    pub is_upright: bool,
}

impl Text {
    /// Where its baseline begins.
    pub fn start(&self) -> Point {
        let (x, y) = self.anchor;
        let before = match self.alignment {
            Alignment::Left => 0.0,
            Alignment::Center => self.format.width(&self.content) / 2.0,
            Alignment::Right => self.format.width(&self.content),
        };
        if self.is_upright { (x, y + before) } else { (x - before, y) }
    }
}

/// An element is one thing that is drawn.
pub enum Element {
    Path(Path),
    Text(Text),
}

/// A drawing is a white sheet with its elements, each in front of those before it.
pub struct Drawing {
    pub width: f64,
    pub height: f64,
    pub elements: Vec<Element>,
}

impl Drawing {
    pub fn texts(&self) -> impl Iterator<Item = &Text> {
        self.elements.iter().filter_map(|element| match element {
            Element::Text(text) => Some(text),
            Element::Path(_) => None,
        })
    }
}

/// A painter collects the elements of a drawing.
#[derive(Default)]
pub struct Painter {
    elements: RefCell<Vec<Element>>,
}

impl Painter {
    pub fn finish(self, width: f64, height: f64) -> Drawing {
        Drawing { width, height, elements: self.elements.into_inner() }
    }

    fn path(&self, steps: Vec<Step>, fill: Option<Colour>, pen: Option<Pen>) {
        if steps.len() > 1 {
            self.elements.borrow_mut().push(Element::Path(Path { steps, fill, pen }));
        }
    }

    pub fn line(&self, from: Point, to: Point, colour: Colour) {
        self.stroke(from, to, 1.0, colour);
    }

    pub fn stroke(&self, from: Point, to: Point, width: f64, colour: Colour) {
        self.polyline(&[from, to], Pen::solid(colour, width));
    }

    /// Draws one line through all the points.
    pub fn polyline(&self, points: &[Point], pen: Pen) {
        self.path(steps_through(points).collect(), None, Some(pen));
    }

    /// Draws many separate lines, each from one point to another.
    pub fn segments(&self, segments: &[[Point; 2]], pen: Pen) {
        self.path(segments.iter().flat_map(|ends| steps_through(ends)).collect(), None, Some(pen));
    }

    pub fn polygon(&self, corners: &[Point], fill: Option<Colour>, pen: Option<Pen>) {
        self.path(steps_through(corners).chain([Step::Close]).collect(), fill, pen);
    }

    pub fn fill(&self, from: Point, to: Point, colour: Colour) {
        self.polygon(&Area::between(from, to).corners(), Some(colour), None);
    }

    /// Draws a circle as four curves, since PDF has no circles.
    pub fn circle(&self, (x, y): Point, radius: f64, fill: Colour, pen: Option<Pen>) {
        // Control points at this distance make a curve that is nearest to a quarter of a circle.
        let reach = radius * 4.0 / 3.0 * (2f64.sqrt() - 1.0);
        let mut steps = vec![Step::MoveTo((x + radius, y))];
        for (cos, sin) in [(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)] {
            let turned = |(dx, dy): Point| (x + dx * cos - dy * sin, y + dx * sin + dy * cos);
            steps
                .push(Step::CurveTo([(radius, reach), (reach, radius), (0.0, radius)].map(turned)));
        }
        steps.push(Step::Close);
        self.path(steps, Some(fill), pen);
    }

    /// Writes level text, which is centred on `at` from top to bottom.
    pub fn text(&self, text: &str, (x, y): Point, alignment: Alignment, format: TextFormat) {
        self.write(text, (x, y + to_baseline(format)), alignment, format, false);
    }

    /// Writes text that reads upwards, centred on `at`.
    pub fn upright_text(&self, text: &str, (x, y): Point, format: TextFormat) {
        self.write(text, (x + to_baseline(format), y), Alignment::Center, format, true);
    }

    /// Writes lines one under the other from `top` on, and returns where they end.
    pub fn lines(
        &self,
        lines: &[String],
        (x, top): Point,
        alignment: Alignment,
        format: TextFormat,
    ) -> f64 {
        for (nth, line) in lines.iter().enumerate() {
            self.text(
                line,
                (x, top + format.line_height() * (nth as f64 + 0.5)),
                alignment,
                format,
            );
        }
        top + format.line_height() * lines.len() as f64
    }

    fn write(
        &self,
        text: &str,
        anchor: Point,
        alignment: Alignment,
        format: TextFormat,
        is_upright: bool,
    ) {
        // XML has no way to write these two.
        let content = text::printable(text).replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}");
        if !content.is_empty() {
            let text = Text { content, anchor, alignment, format, is_upright };
            self.elements.borrow_mut().push(Element::Text(text));
        }
    }
}

/// How far the baseline lies under the middle of the digits and capitals.
fn to_baseline(format: TextFormat) -> f64 {
    0.35 * format.size
}

fn steps_through(points: &[Point]) -> impl Iterator<Item = Step> {
    let step = |(nth, point): (usize, &Point)| {
        if nth == 0 { Step::MoveTo(*point) } else { Step::LineTo(*point) }
    };
    points.iter().enumerate().map(step)
}
