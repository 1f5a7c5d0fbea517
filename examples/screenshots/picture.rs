//! Draws a terminal's screen as a PNG file, and several as an animated one.

use ab_glyph::{Font, FontRef, point};
use anyhow::{Context, Result};

use crate::explorer::{COLUMNS, ROWS};

const CELL_WIDTH: usize = 10;
const CELL_HEIGHT: usize = 20;
const MARGIN: usize = 10;
const WIDTH: usize = COLUMNS as usize * CELL_WIDTH + 2 * MARGIN;
const HEIGHT: usize = ROWS as usize * CELL_HEIGHT + 2 * MARGIN;
const FONT_SIZE: f32 = 19.4;
const BASELINE: f32 = 15.0;
const BACKGROUND: Rgb = [24, 26, 31];
const FOREGROUND: Rgb = [220, 222, 226];

/// A colour as its red, green and blue parts.
type Rgb = [u8; 3];

/// The pixels of one screen, row by row.
pub struct Picture(Vec<Rgb>);

/// One picture of a recording, and the tenths of a second for which it is shown.
pub struct Frame {
    pub picture: Picture,
    pub tenths: u16,
}

impl Picture {
    pub fn of(screen: &vt100::Screen) -> Result<Self> {
        let regular = FontRef::try_from_slice(dejavu::sans_mono::regular())?;
        let bold = FontRef::try_from_slice(dejavu::sans_mono::bold())?;
        let mut pixels = vec![BACKGROUND; WIDTH * HEIGHT];
        for (row, column) in (0..ROWS).flat_map(|row| (0..COLUMNS).map(move |column| (row, column)))
        {
            let cell = screen.cell(row, column).context("the screen is too small")?;
            let back = rgb(cell.bgcolor(), BACKGROUND);
            let front =
                mixed(back, rgb(cell.fgcolor(), FOREGROUND), if cell.dim() { 0.6 } else { 1.0 });
            let (front, back) = if cell.inverse() { (back, front) } else { (front, back) };
            let character = cell.contents().chars().next().unwrap_or(' ');
            let corner = (MARGIN + usize::from(row) * CELL_HEIGHT) * WIDTH
                + MARGIN
                + usize::from(column) * CELL_WIDTH;
            for (at, cover) in
                ink(if cell.bold() { &bold } else { &regular }, character).into_iter().enumerate()
            {
                pixels[corner + at / CELL_WIDTH * WIDTH + at % CELL_WIDTH] =
                    mixed(back, front, cover);
            }
        }
        Ok(Self(pixels))
    }

    pub fn png(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        encoder(&mut bytes).write_header()?.write_image_data(self.0.as_flattened())?;
        Ok(bytes)
    }
}

/// Encodes a recording that repeats for ever. A viewer that cannot play it shows its first frame.
pub fn animated_png(frames: &[Frame]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = encoder(&mut bytes);
    encoder.set_animated(frames.len() as u32, 0)?;
    let mut writer = encoder.write_header()?;
    for Frame { picture, tenths } in frames {
        writer.set_frame_delay(*tenths, 10)?;
        writer.write_image_data(picture.0.as_flattened())?;
    }
    writer.finish()?;
    Ok(bytes)
}

fn encoder(bytes: &mut Vec<u8>) -> png::Encoder<'static, &mut Vec<u8>> {
    let mut encoder = png::Encoder::new(bytes, WIDTH as u32, HEIGHT as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_filter(png::Filter::NoFilter);
    encoder.set_compression(png::Compression::High);
    encoder
}

/// Converts a terminal colour. Indexes 16 to 231 are a cube with six levels of red, green and blue.
fn rgb(colour: vt100::Color, default: Rgb) -> Rgb {
    match colour {
        vt100::Color::Idx(1) => [224, 92, 92],
        vt100::Color::Idx(2) => [80, 170, 90],
        vt100::Color::Idx(cube @ 16..232) => [36, 6, 1]
            .map(|step| (cube - 16) / step % 6)
            .map(|level| if level == 0 { 0 } else { 55 + 40 * level }),
        vt100::Color::Idx(grey @ 232..) => [8 + 10 * (grey - 232); 3],
        _ => default,
    }
}

fn mixed(from: Rgb, to: Rgb, share: f32) -> Rgb {
    [0, 1, 2]
        .map(|at| (f32::from(from[at]) + (f32::from(to[at]) - f32::from(from[at])) * share) as u8)
}

/// Returns how much of each pixel of a cell the character covers, row by row.
fn ink(font: &FontRef<'_>, character: char) -> Vec<f32> {
    let (width, height) = (CELL_WIDTH, CELL_HEIGHT);
    let block =
        (0..width * height).map(|at| covers(character, at % width, at / width).map(f32::from));
    if let Some(ink) = block.collect() {
        return ink;
    }
    let mut ink = vec![0.0; width * height];
    let glyph = font.glyph_id(character).with_scale_and_position(FONT_SIZE, point(0.0, BASELINE));
    if let Some(outline) = font.outline_glyph(glyph) {
        let corner = outline.px_bounds().min;
        outline.draw(|x, y, cover| {
            let (x, y) = (x as f32 + corner.x, y as f32 + corner.y);
            if (0.0..width as f32).contains(&x) && (0.0..height as f32).contains(&y) {
                // Few shades keep the file small.
                ink[y as usize * width + x as usize] = (cover.min(1.0) * 7.0).round() / 7.0;
            }
        });
    }
    ink
}

/// Whether a block or a braille pattern covers the pixel. `None` for any other character.
///
/// A font's blocks leave seams between cells, so terminals draw these themselves too.
fn covers(character: char, x: usize, y: usize) -> Option<bool> {
    let offset_from = |first: char| character as usize - first as usize;
    Some(match character {
        '▁'..='█' => 8 * (CELL_HEIGHT - y) <= (offset_from('▁') + 1) * CELL_HEIGHT + 4,
        '▉'..='▏' => 8 * x < (7 - offset_from('▉')) * CELL_WIDTH,
        '▀' => 2 * y < CELL_HEIGHT,
        '▐' => 2 * x >= CELL_WIDTH,
        '⠀'..='⣿' => {
            // The bit of each dot, in four rows of two.
            let bit = [[0, 3], [1, 4], [2, 5], [6, 7]][y / 5][x / 5];
            offset_from('⠀') >> bit & 1 == 1
                && (1..4).contains(&(x % 5))
                && (1..4).contains(&(y % 5))
        }
        _ => return None,
    })
}
