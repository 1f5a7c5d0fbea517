//! Draws a chart for paper.
//!
//! A [`Painter`] collects shapes and text from the top of the figure down, so that each part can
//! take the height that it needs at the figure's width. The modules in [`formats`] then write the
//! same shapes as SVG, PNG or PDF.

mod axes;
mod bars;
mod boxes;
mod font;
mod formats;
mod frame;
mod lying_bars;
mod map;
mod matrix;
mod options;
mod painter;
mod patterns;
mod scatter;
mod slope;
#[cfg(test)]
mod tests;
mod trade_off;

use anyhow::Result;
pub use options::{FigureOptions, FigureSize, Length};
use painter::{Drawing, Painter};

use super::Chart;
use crate::study::Named;

/// A picture is a format in which a chart can be saved.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::VariantArray,
    strum::IntoStaticStr,
    strum::EnumString,
)]
#[strum(serialize_all = "kebab-case")]
#[strum(parse_err_ty = anyhow::Error, parse_err_fn = Picture::unknown_name)]
pub enum Picture {
    Svg,
    Png,
    Pdf,
}

/// A figure is a chart that has been laid out at one size, and is ready to be saved.
pub struct Figure {
    drawing: Drawing,
    size: FigureSize,
    /// The sentences that say how to read it, whether or not they are drawn under it.
    pub notes: Vec<String>,
}

impl Chart {
    /// Draws the chart at the usual size, and returns the content of its file.
    pub fn picture(&self, kind: Picture) -> Result<Vec<u8>> {
        self.figure(&FigureOptions::default()).picture(kind)
    }

    pub fn figure(&self, options: &FigureOptions) -> Figure {
        let painter = Painter::default();
        let notes = frame::notes(self);
        let (width, height) = frame::draw(&painter, self, options, &notes);
        Figure { drawing: painter.finish(width, height), size: options.size, notes }
    }
}

impl Figure {
    /// Returns the content of the figure's file.
    pub fn picture(&self, kind: Picture) -> Result<Vec<u8>> {
        let points_per_unit = self.size.points_per_unit();
        match kind {
            Picture::Svg => Ok(formats::svg::write(&self.drawing, points_per_unit).into_bytes()),
            Picture::Png => formats::png::write(&self.drawing, points_per_unit),
            Picture::Pdf => formats::pdf::write(&self.drawing, points_per_unit),
        }
    }

    /// Its width and its height on paper.
    pub fn extent(&self) -> (Length, Length) {
        let on_paper = |units: f64| Length::points(units * self.size.points_per_unit());
        (on_paper(self.drawing.width), on_paper(self.drawing.height))
    }

    /// The characters of its text that the built-in font lacks, each once.
    pub fn missing_characters(&self) -> Vec<char> {
        let mut missing = Vec::new();
        for text in self.drawing.texts() {
            let face = text.format.face();
            missing.extend(text.content.chars().filter(|character| !face.has(*character)));
        }
        missing.sort_unstable();
        missing.dedup();
        missing
    }
}
