//! The log of a build that failed.

use std::path::Path;
use std::sync::LazyLock;

use fancy_regex::Regex;

const MAX_LINES: usize = 200;
const MAX_LINE_WIDTH: usize = 1000;

/// Without colours, secrets, local paths, and Maven's general advice. A long log keeps both its ends.
pub fn tidy(output: &str, tree: &Path) -> String {
    static COLOUR: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("\x1b\\[[0-9;]*m").expect("it is valid"));
    let mut text = crate::secrets::mask(&COLOUR.replace_all(output, ""))
        .replace(&format!("{}/", tree.display()), "");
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

/// Python names the cause after a traceback's frames, and only the start of a log is shown.
pub fn without_frames(output: &str) -> String {
    static FRAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?m)^((?:INTERNALERROR>)? +)File ".*", line \d+.*\n(?:\1 +.*\n){0,9}"#)
            .expect("it is valid")
    });
    FRAME.try_replacen(output, 0, "").map_or(output.into(), String::from)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_traceback_keeps_its_cause() {
        let log = "Traceback:\n  File \"a.py\", line 3, in f\n    g()\n    ^^^\n  File \"b.py\", line 1\nValueError: no\n";
        assert_eq!(super::without_frames(log), "Traceback:\nValueError: no\n");
    }
}
