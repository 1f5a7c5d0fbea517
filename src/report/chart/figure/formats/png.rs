//! A drawing as a bitmap, which states its resolution so that it is placed at its true size.

use std::collections::HashMap;

use ab_glyph::{Font, OutlineCurve};
use anyhow::{Context, Result};
use tiny_skia::{FillRule, LineJoin, Paint, PathBuilder, Pixmap, Stroke, StrokeDash, Transform};

use crate::report::chart::figure::font::Face;
use crate::report::chart::figure::painter::{Colour, Drawing, Element, Path, Step, Text};

/// What publishers ask for.
const PIXELS_PER_INCH: f64 = 300.0;
/// A larger figure gets a lower resolution, so that it fits in memory.
const MAX_PIXELS: f64 = 40e6;

/// The outline of each character that has been drawn, by the name of its face. A space has none.
type Outlines = HashMap<(&'static str, char), Option<tiny_skia::Path>>;

pub fn write(drawing: &Drawing, points_per_unit: f64) -> Result<Vec<u8>> {
    let largest_scale = (MAX_PIXELS / (drawing.width * drawing.height)).sqrt();
    let scale = (points_per_unit * PIXELS_PER_INCH / 72.0).min(largest_scale);
    let [width, height] = [drawing.width, drawing.height].map(|it| (it * scale).round() as u32);
    let mut pixmap = Pixmap::new(width, height).context("the figure is too large for a bitmap")?;
    pixmap.data_mut().fill(u8::MAX);

    let to_pixels = Transform::from_scale(scale as f32, scale as f32);
    let mut outlines = Outlines::new();
    for element in &drawing.elements {
        match element {
            Element::Path(path) => draw_path(&mut pixmap, path, to_pixels),
            Element::Text(text) => draw_text(&mut pixmap, text, to_pixels, &mut outlines),
        }
    }

    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgba);
    let per_metre = (scale / points_per_unit * 72.0 / 0.0254).round() as u32;
    let unit = png::Unit::Meter;
    encoder.set_pixel_dims(Some(png::PixelDimensions { xppu: per_metre, yppu: per_metre, unit }));
    encoder.write_header()?.write_image_data(pixmap.data())?;
    Ok(bytes)
}

fn paint(Colour(red, green, blue): Colour) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, u8::MAX);
    paint
}

fn draw_path(pixmap: &mut Pixmap, path: &Path, to_pixels: Transform) {
    let mut builder = PathBuilder::new();
    for step in &path.steps {
        match *step {
            Step::MoveTo((x, y)) => builder.move_to(x as f32, y as f32),
            Step::LineTo((x, y)) => builder.line_to(x as f32, y as f32),
            Step::CurveTo(points) => {
                let [a, b, end] = points.map(|(x, y)| (x as f32, y as f32));
                builder.cubic_to(a.0, a.1, b.0, b.1, end.0, end.1);
            }
            Step::Close => builder.close(),
        }
    }
    let Some(outline) = builder.finish() else { return };
    if let Some(colour) = path.fill {
        pixmap.fill_path(&outline, &paint(colour), FillRule::Winding, to_pixels, None);
    }
    if let Some(pen) = path.pen {
        let stroke = Stroke {
            width: pen.width as f32,
            line_join: LineJoin::Round,
            dash: StrokeDash::new(pen.dashes.to_vec(), 0.0),
            ..Stroke::default()
        };
        pixmap.stroke_path(&outline, &paint(pen.colour), &stroke, to_pixels, None);
    }
}

fn draw_text(pixmap: &mut Pixmap, text: &Text, to_pixels: Transform, outlines: &mut Outlines) {
    let (face, size, (x, y)) = (text.format.face(), text.format.size as f32, text.start());
    let baseline = to_pixels.pre_translate(x as f32, y as f32);
    let mut pen = if text.is_upright { baseline.pre_rotate(-90.0) } else { baseline };
    let (paint, scale) = (paint(text.format.colour), size / face.units_per_em);
    for character in text.content.chars() {
        let outline =
            outlines.entry((face.name, character)).or_insert_with(|| outline(face, character));
        if let Some(outline) = outline {
            // A font's y points up.
            let transform = pen.pre_scale(scale, -scale);
            pixmap.fill_path(outline, &paint, FillRule::Winding, transform, None);
        }
        pen = pen.pre_translate(size * face.advance(character) as f32, 0.0);
    }
}

/// The outline of a character, in the font's own units.
fn outline(face: &Face, character: char) -> Option<tiny_skia::Path> {
    let mut builder = PathBuilder::new();
    for curve in face.font.outline(face.font.glyph_id(character))?.curves {
        let (OutlineCurve::Line(start, ..)
        | OutlineCurve::Quad(start, ..)
        | OutlineCurve::Cubic(start, ..)) = curve;
        if builder.last_point() != Some(tiny_skia::Point::from_xy(start.x, start.y)) {
            builder.move_to(start.x, start.y);
        }
        match curve {
            OutlineCurve::Line(_, end) => builder.line_to(end.x, end.y),
            OutlineCurve::Quad(_, a, end) => builder.quad_to(a.x, a.y, end.x, end.y),
            OutlineCurve::Cubic(_, a, b, end) => builder.cubic_to(a.x, a.y, b.x, b.y, end.x, end.y),
        }
    }
    builder.finish()
}
