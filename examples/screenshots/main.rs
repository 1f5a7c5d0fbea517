//! Makes the pictures in docs/images, and the README's recording: runs the real explorer in a
//! pseudo-terminal, presses keys, and draws what the terminal then shows.

mod explorer;
mod picture;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use explorer::Explorer;
use picture::{Frame, Picture};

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
    shot("overview", "", ""),
    shot("spread", "", "v"),
    shot("commits", "--commit 2", "jjjj"),
    shot("compare", "--project vectorz --suite sgt --screen two-techniques", ""),
    shot("dependencies", "--screen dependencies", ""),
    shot("clusters", "--project codec", "5"),
    shot("fragility", "--screen fragility", ""),
    shot("coverage", "--screen payoff", ""),
    shot("safety", "--screen safety", ""),
    shot("papers", "--screen papers", ""),
    shot("talk", "", "T   "),
];

/// The keys of the recording, each with the tenths of a second for which its result is shown.
const RECORDING: &[(&str, u16)] = &[
    ("", 40),
    ("v", 25),
    ("2", 20),
    ("j", 4),
    ("j", 4),
    ("jj", 15),
    ("\r", 25),
    ("5", 25),
    ("-", 10),
    ("-", 10),
    ("-", 20),
    ("6", 35),
    ("f", 8),
    ("p", 3),
    ("ap", 3),
    ("ers", 12),
    ("\r", 35),
];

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
        let mut explorer = Explorer::start(&program, options)?;
        let picture = Picture::of(explorer.press(keys)?)?;
        fs::write(format!("docs/images/{name}.png"), picture.png()?)?;
    }

    let mut explorer = Explorer::start(&program, "")?;
    let mut frames = Vec::new();
    for &(keys, tenths) in RECORDING {
        frames.push(Frame { picture: Picture::of(explorer.press(keys)?)?, tenths });
    }
    Ok(fs::write("docs/images/recording.png", picture::animated_png(&frames)?)?)
}
