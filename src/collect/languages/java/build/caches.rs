//! Keeps our builds apart from the caches that the user's own builds rely on.
//!
//! Our builds are of old commits, and their tests are stopped before they run. A build cache would
//! remember such a build as one whose tests passed, and answer the user's next build with it. An
//! answer to our build would in turn skip the step at which we learn how tests are run.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::Result;

use crate::collect::system::workspace::emptied;

/// The properties that turn off Maven's build cache extension, Develocity under its present and
/// its former name, and deployment. They overlap so that a command that turns one on gains nothing.
const MAVEN_PROPERTIES: [&str; 14] = [
    "maven.build.cache.enabled=false",
    "maven.build.cache.skipCache=true",
    "maven.build.cache.skipSave=true",
    "maven.build.cache.remote.enabled=false",
    "develocity.enabled=false",
    "develocity.cache.local.enabled=false",
    "develocity.cache.remote.enabled=false",
    "develocity.scan.disabled=true",
    "gradle.enterprise.enabled=false",
    "gradle.cache.local.enabled=false",
    "gradle.cache.remote.enabled=false",
    "gradle.scan.disabled=true",
    "scan=false",
    "maven.deploy.skip=true",
];

/// The script that turns off Gradle's build caches.
pub const GRADLE_INIT_SCRIPT: &str = include_str!("../../../../../assets/gradle/no-caches.gradle");

/// The options that turn off Maven's caches. They must come last on the command line, where they
/// overrule `.mvn/maven.settings`.
pub fn maven_options() -> impl Iterator<Item = String> {
    MAVEN_PROPERTIES.iter().map(|property| format!("-D{property}"))
}

/// Whether a system property that Surefire would hand to the tests is one of those options.
pub fn is_our_maven_property(name: &str, value: &str) -> bool {
    MAVEN_PROPERTIES.iter().any(|property| property.split_once('=') == Some((name, value)))
}

/// Gives the options to each Maven that the command starts, through the environment.
pub fn turn_off_for_maven(command: &mut Command) {
    let options = maven_options().collect::<Vec<_>>().join(" ");
    // Every Maven reads the first, but `.mvn/maven.settings` overrules it. Maven 3.9 puts the second
    // on its command line, and the wrapper that is a jar does so with the third.
    for variable in ["MAVEN_OPTS", "MAVEN_ARGS", "MAVEN_CONFIG"] {
        append_to_variable(command, variable, &options);
    }
}

/// Appends `words` to the value that the environment variable would have for the command.
pub fn append_to_variable(command: &mut Command, variable: &str, words: &str) {
    let already_set = command.get_envs().find(|(name, _)| *name == variable);
    let mut value = match already_set {
        Some((_, Some(value))) => OsString::from(value),
        _ => env::var_os(variable).unwrap_or_default(),
    };
    value.push(" ");
    value.push(words);
    command.env(variable, value);
}

/// Has each Gradle that the command starts run [`GRADLE_INIT_SCRIPT`].
///
/// No variable names an init script, so Gradle gets another home folder within `scratch`. It links
/// to the user's settings, init scripts and downloads, and has daemons of its own.
pub fn turn_off_for_gradle(command: &mut Command, scratch: &Path) -> Result<()> {
    append_to_variable(command, "GRADLE_OPTS", "-Dorg.gradle.caching=false");
    if !cfg!(unix) {
        return Ok(());
    }
    let named = env::var_os("GRADLE_USER_HOME").filter(|folder| !folder.is_empty());
    let Some(user_home) = named.map(Into::into).or_else(|| Some(dirs::home_dir()?.join(".gradle")))
    else {
        return Ok(());
    };
    let user_home = std::path::absolute(user_home)?;
    let private_home = scratch.join("gradle-home");
    if !private_home.exists() {
        let scripts = emptied(private_home.join("init.d"))?;
        // What the build downloads is of use to the user, and `build.class_path` may name it there.
        for downloads in ["caches/modules-2", "wrapper"] {
            fs::create_dir_all(user_home.join(downloads))?;
        }
        link_entries(&user_home, &private_home, |name| {
            !["init.d", "daemon", "caches"].contains(&name)
        })?;
        // Gradle cannot create its other caches behind a link.
        let caches = emptied(private_home.join("caches"))?;
        link_entries(&user_home.join("caches"), &caches, |name| name == "modules-2")?;
        link_entries(&user_home.join("init.d"), &scripts, |_| true)?;
        // Gradle runs the scripts in the order of their names.
        fs::write(scripts.join("~rtscope.gradle"), GRADLE_INIT_SCRIPT)?;
    }
    command.env("GRADLE_USER_HOME", private_home);
    Ok(())
}

/// Links to the wanted entries of `from` in `to`. A folder that does not exist has none.
fn link_entries(from: &Path, to: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<()> {
    for entry in fs::read_dir(from).into_iter().flatten() {
        let name = entry?.file_name();
        if is_wanted(&name.to_string_lossy()) {
            #[cfg(unix)]
            std::os::unix::fs::symlink(from.join(&name), to.join(&name))?;
        }
    }
    Ok(())
}
