//! Makes the pictures in docs/images: runs the real explorer in a pseudo-terminal, presses keys,
//! and draws what the terminal then shows.

use std::fs;
use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::path::PathBuf;
use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;

use ab_glyph::{Font, FontRef, point};
use anyhow::{Context, Result, ensure};
use portable_pty::{CommandBuilder, PtySize, native_pty_system};

/// One picture of the manual, with the options to start with and the keys to press for it.
struct Shot {
    name: &'static str,
    options: &'static str,
    keys: &'static str,
}

const fn shot(name: &'static str, options: &'static str, keys: &'static str) -> Shot {
    Shot { name, options, keys }
}

const SHOTS: &[Shot] = &[
    shot("overview", "--project codec", ""),
    shot("headline", "--ignore harness", "v"),
    shot("commits", "--commit 2", "jjjj"),
    shot("compare", "--project vectorz --suite sgt --screen two-techniques", ""),
    shot("precision", "sample-data/siemens.db --project printtok1 --screen precision-adequate", ""),
    shot("dependencies", "--project vectorz --screen hot-files", ""),
    shot("clusters", "--project codec --suite sgt --screen clusters", ""),
    shot("fragility", "--project collections-releases --screen fragility", "lll"),
    shot("coverage", "--project dbcp --screen empty-cases", ""),
    shot("safety", "--project codec --screen safety", ""),
];
const COLUMNS: u16 = 104;
const ROWS: u16 = 30;
const CELL_WIDTH: usize = 10;
const CELL_HEIGHT: usize = 19;
const MARGIN: usize = 10;
const FONT_SIZE: f32 = 19.4;
const BASELINE: f32 = 15.0;
const BACKGROUND: Rgb = [24, 26, 31];
const FOREGROUND: Rgb = [220, 222, 226];
/// The explorer draws only when something has happened, so silence means that it is done.
const SILENCE: Duration = Duration::from_secs(1);

/// A colour as its red, green and blue parts.
type Rgb = [u8; 3];

/// The program that `RTSCOPE` names, as for the benchmarks, or else a fresh release build.
fn program() -> Result<PathBuf> {
    if let Some(named) = std::env::var_os("RTSCOPE") {
        return Ok(named.into());
    }
    ensure!(Command::new(env!("CARGO")).args(["build", "--release"]).status()?.success());
    let example = std::env::current_exe()?;
    Ok(example.ancestors().nth(3).context("no target folder")?.join("release/rtscope"))
}

fn main() -> Result<()> {
    std::env::set_current_dir(env!("CARGO_MANIFEST_DIR"))?;
    let program = program()?;
    fs::create_dir_all("docs/images")?;
    for Shot { name, options, keys } in SHOTS {
        let mut command = CommandBuilder::new(&program);
        if options.starts_with("--") {
            command.arg("--sample");
        }
        command.args(["--settings", "/dev/null"].into_iter().chain(options.split(' ')));
        command.cwd(env!("CARGO_MANIFEST_DIR"));
        command.env_remove("NO_COLOR");
        fs::write(
            format!("docs/images/{name}.png"),
            picture(run_explorer(command, keys)?.screen())?,
        )?;
    }
    Ok(())
}

/// Starts the explorer, waits for its first view, presses the keys, and returns the terminal's state.
fn run_explorer(command: CommandBuilder, keys: &str) -> Result<vt100::Parser> {
    let pair =
        native_pty_system().openpty(PtySize { cols: COLUMNS, rows: ROWS, ..PtySize::default() })?;
    let mut child = pair.slave.spawn_command(command)?;
    let (mut output, (sender, chunks)) = (pair.master.try_clone_reader()?, mpsc::channel());
    std::thread::spawn(move || {
        let mut bytes = [0; 4096];
        while let Ok(count @ 1..) = output.read(&mut bytes) {
            let _ = sender.send(bytes[..count].to_vec());
        }
    });
    let mut parser =
        vt100::Parser::new(NonZeroU16::try_from(ROWS)?, NonZeroU16::try_from(COLUMNS)?, 0);
    while !parser.screen().contents().contains("q quit") {
        parser.process(
            &chunks.recv_timeout(60 * SILENCE).with_context(|| parser.screen().contents())?,
        );
    }
    let mut keyboard = pair.master.take_writer()?;
    keyboard.write_all(keys.as_bytes())?;
    while let Ok(chunk) = chunks.recv_timeout(SILENCE) {
        parser.process(&chunk);
    }
    child.kill()?;
    Ok(parser)
}

/// Converts a terminal colour. Indexes 16 to 231 are a cube with six levels of red, green and blue.
fn rgb(colour: vt100::Color, default: Rgb) -> Rgb {
    match colour {
        vt100::Color::Idx(1) => [224, 92, 92],
        vt100::Color::Idx(2) => [80, 170, 90],
        vt100::Color::Idx(cube @ 16..232) => [36, 6, 1]
            .map(|step| (cube - 16) / step % 6)
            .map(|level| if level == 0 { 0 } else { 55 + 40 * level }),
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
    // A font's blocks leave seams between cells, so terminals draw these themselves too.
    if let Some(eighths) = ('▁'..='█').position(|block| block == character) {
        return (0..width * height)
            .map(|at| f32::from(8 * (height - at / width) <= (eighths + 1) * height))
            .collect();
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

/// Draws the terminal's cells, and encodes them as a PNG file.
fn picture(screen: &vt100::Screen) -> Result<Vec<u8>> {
    let regular = FontRef::try_from_slice(dejavu::sans_mono::regular())?;
    let bold = FontRef::try_from_slice(dejavu::sans_mono::bold())?;
    let (width, height) = (
        usize::from(COLUMNS) * CELL_WIDTH + 2 * MARGIN,
        usize::from(ROWS) * CELL_HEIGHT + 2 * MARGIN,
    );
    let mut pixels = vec![BACKGROUND; width * height];
    for (row, column) in (0..ROWS).flat_map(|row| (0..COLUMNS).map(move |column| (row, column))) {
        let cell = screen.cell(row, column).context("the screen is too small")?;
        let back = rgb(cell.bgcolor(), BACKGROUND);
        let front =
            mixed(back, rgb(cell.fgcolor(), FOREGROUND), if cell.dim() { 0.6 } else { 1.0 });
        let (front, back) = if cell.inverse() { (back, front) } else { (front, back) };
        let character = cell.contents().chars().next().unwrap_or(' ');
        let corner = (MARGIN + usize::from(row) * CELL_HEIGHT) * width
            + MARGIN
            + usize::from(column) * CELL_WIDTH;
        for (at, cover) in
            ink(if cell.bold() { &bold } else { &regular }, character).into_iter().enumerate()
        {
            pixels[corner + at / CELL_WIDTH * width + at % CELL_WIDTH] = mixed(back, front, cover);
        }
    }
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_filter(png::Filter::NoFilter);
    encoder.set_compression(png::Compression::High);
    encoder.write_header()?.write_image_data(pixels.as_flattened())?;
    Ok(bytes)
}
