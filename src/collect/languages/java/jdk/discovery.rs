//! Finds an installed JDK by its version.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::collect::settings::values::placed;
use crate::collect::system::wildcards;

/// The places where JDKs are usually installed.
const USUAL: [&str; 5] = [
    "/usr/lib/jvm/*",
    "/Library/Java/JavaVirtualMachines/*/Contents/Home",
    "~/.sdkman/candidates/java/*",
    "~/.jdks/*",
    "~/.gradle/jdks/*",
];

/// The folder of a JDK of this major version: the one in `JAVA_HOME_<version>`, or else the first
/// that fits among `JAVA_HOME` and the usual places.
pub fn home_of(version: u16) -> Result<PathBuf> {
    let variable = format!("JAVA_HOME_{version}");
    if let Some(home) = env::var_os(&variable).filter(|home| !home.is_empty()) {
        return Ok(home.into());
    }
    let usual = USUAL
        .iter()
        .flat_map(|it| wildcards::expand(&placed(Path::new(it), Path::new(""))))
        .flatten();
    let mut homes = env::var_os("JAVA_HOME").map(PathBuf::from).into_iter().chain(usual);
    let is_it = |home: &PathBuf| {
        let release = std::fs::read_to_string(home.join("release")).unwrap_or_default();
        let number = release.lines().find_map(|line| line.strip_prefix("JAVA_VERSION=\""));
        number.and_then(major_version) == Some(version) && home.join("include").is_dir()
    };
    homes
        .find(is_it)
        .with_context(|| format!("no JDK {version} was found; name its folder in {variable}"))
}

/// The major version: 8 for `1.8.0_402`, and 17 for `17.0.15`.
pub fn major_version(number: &str) -> Option<u16> {
    number.trim_start_matches("1.").split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}
