//! Draws a chart for paper, through plotters.

mod bars;
mod frame;
mod matrix;
mod painter;
mod scatter;

use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use frame::FigureLayout;
use painter::{FONT, Painter};
use plotters::prelude::{BitMapBackend, DrawingBackend, FontStyle, IntoDrawingArea, SVGBackend};

use super::{Chart, Shape};
use crate::study::Named;

/// Pixels for each unit of the layout, for about 300 dpi across a page.
const PNG_SCALE: u32 = 3;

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
}

static HAS_FONT: LazyLock<bool> = LazyLock::new(|| {
    let faces =
        [(FontStyle::Normal, dejavu::sans::regular()), (FontStyle::Bold, dejavu::sans::bold())];
    faces.into_iter().all(|(style, face)| plotters::style::register_font(FONT, style, face).is_ok())
});

impl Chart {
    /// Draws the chart, and returns the content of its file.
    pub fn picture(&self, kind: Picture) -> Result<Vec<u8>> {
        anyhow::ensure!(*HAS_FONT, "the built-in font cannot be read");
        let layout = FigureLayout::of(self);
        let (width, height) = (layout.size.0 as u32, layout.size.1 as u32);
        if kind == Picture::Svg {
            let mut svg = String::new();
            self.draw(SVGBackend::with_string(&mut svg, (width, height)), &layout, 1)?;
            return Ok(svg.into_bytes());
        }
        let size = (width * PNG_SCALE, height * PNG_SCALE);
        let mut pixels = vec![0; size.0 as usize * size.1 as usize * 3];
        self.draw(BitMapBackend::with_buffer(&mut pixels, size), &layout, PNG_SCALE)?;
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, size.0, size.1);
        encoder.set_color(png::ColorType::Rgb);
        encoder.write_header()?.write_image_data(&pixels)?;
        Ok(bytes)
    }

    fn draw<B: DrawingBackend>(&self, backend: B, layout: &FigureLayout, scale: u32) -> Result<()> {
        let painter = Painter::new(backend.into_drawing_area(), scale);
        frame::draw(&painter, self, layout);
        for (panel, &area) in self.panels.iter().zip(&layout.panels) {
            match self.shape {
                Shape::Bars | Shape::Columns | Shape::Slope | Shape::Boxes => {
                    bars::upright(&painter, self, panel, area)
                }
                Shape::Ranking => bars::lying(&painter, self, panel, area),
                Shape::Scatter => scatter::draw(&painter, self, panel, area),
                Shape::Heat | Shape::Map => matrix::heat(&painter, self, panel, area),
                Shape::Survival => matrix::curves(&painter, self, panel, area),
            }
        }
        painter.finish().map_err(|error| anyhow!("cannot draw the chart: {error}"))
    }
}
