//! The log of a build that failed, as a study keeps it and as messages show it.

use std::borrow::Cow;
use std::path::Path;
use std::sync::LazyLock;

use fancy_regex::Regex;

use crate::text;

const MAX_LINES: usize = 200;
const MAX_LINE_WIDTH: usize = 1000;
const EXCERPT_LINES: usize = 8;
const EXCERPT_LINE_WIDTH: usize = 300;

/// The output without colours, secrets, blank lines, and the paths of the scratch checkout `tree`
/// and of the home folder. A long log keeps both its ends.
pub fn tidy(output: &str, tree: &Path) -> String {
    let mut log = crate::secrets::mask(&without_colours(output))
        .replace(&format!("{}/", tree.display()), "")
        .replace(&*tree.to_string_lossy(), ".");
    if let Some(home) = dirs::home_dir().filter(|home| home.parent().is_some()) {
        log = log.replace(&format!("{}/", home.display()), "~/");
    }
    let lines = log.lines().filter(|line| !line.trim().is_empty());
    let mut lines: Vec<_> = lines.map(|line| text::cut_end(line, MAX_LINE_WIDTH)).collect();
    if lines.len() > MAX_LINES {
        lines.splice(MAX_LINES / 2..lines.len() - MAX_LINES / 2, ["…".into()]);
    }
    if lines.is_empty() { "The build failed and printed nothing.".into() } else { lines.join("\n") }
}

pub fn without_colours(output: &str) -> Cow<'_, str> {
    static COLOUR: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("\x1b\\[[0-9;]*m").expect("it is valid"));
    COLOUR.replace_all(output, "")
}

/// A sentence that quotes the first lines of the log.
pub fn excerpt(log: &str) -> String {
    let mut excerpt = String::from("Its log begins:");
    for line in log.lines().take(EXCERPT_LINES) {
        excerpt += &format!("\n    {}", text::cut_end(line, EXCERPT_LINE_WIDTH));
    }
    excerpt
}
