//! The log of a build that failed.

use std::path::Path;
use std::sync::LazyLock;

use fancy_regex::Regex;

const MAX_LINES: usize = 200;
const MAX_LINE_WIDTH: usize = 1000;

/// Without colours, local paths, and Maven's general advice. A long log keeps both its ends.
pub fn tidy(output: &str, tree: &Path) -> String {
    static COLOUR: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("\x1b\\[[0-9;]*m").expect("it is valid"));
    let mut text = COLOUR.replace_all(output, "").replace(&format!("{}/", tree.display()), "");
    text = text.replace(&*tree.to_string_lossy(), ".");
    if let Some(home) = dirs::home_dir().filter(|home| home.parent().is_some()) {
        text = text.replace(&format!("{}/", home.display()), "~/");
    }
    let lines =
        text.lines().take_while(|line| !line.contains("To see the full stack trace of the errors"));
    let lines = lines.filter(|line| !matches!(line.trim(), "" | "[ERROR]" | "[ERROR] -> [Help 1]"));
    let mut lines: Vec<_> = lines.map(|line| crate::text::cut_end(line, MAX_LINE_WIDTH)).collect();
    if lines.len() > MAX_LINES {
        lines.splice(MAX_LINES / 2..lines.len() - MAX_LINES / 2, ["…".into()]);
    }
    if lines.is_empty() { "The build failed and printed nothing.".into() } else { lines.join("\n") }
}

/// The likely cure, for failures that lie with the machine and not with the commit.
pub fn advice(log: &str) -> Option<&'static str> {
    let has = |signs: &[&str]| signs.iter().any(|sign| log.contains(sign));
    if has(&["is no longer supported. Use", "package javax.xml.bind does not exist"]) {
        Some("This JDK is too new for the project: point JAVA_HOME at an older one, such as 8.")
    } else if has(&[
        "invalid target release",
        "invalid source release",
        "invalid flag: --release",
        "UnsupportedClassVersionError",
        "more recent version of the Java Runtime",
    ]) {
        Some("This JDK is too old for the project: point JAVA_HOME at a newer one.")
    } else if has(&["release version"]) {
        Some(
            "This JDK cannot compile for the project's Java version: point JAVA_HOME at one that can.",
        )
    } else if has(&["requires Maven version"]) {
        Some(
            "This Maven is too old for the project: name a newer one as maven.command in the settings.",
        )
    } else if has(&["has not been packaged yet"]) {
        Some("A module needs another's jar: set maven.phase = \"package\" in the settings.")
    } else if has(&["Could not transfer", "Could not resolve", "Non-resolvable"]) {
        Some(
            "Maven could not get a dependency: check that `mvn test` works in the project with this JDK.",
        )
    } else {
        None
    }
}
