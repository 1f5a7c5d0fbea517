//! Takes the paths of this machine out of a text.

use super::MASK;

/// An option such as `--literals-file=/home/a/b` keeps its name only. A path may hold spaces, so
/// the words after it go too, up to the last one with a slash before the next option.
pub fn without_paths(text: &str) -> String {
    let is_path = |part: &str| {
        let part = part.trim_start_matches(['"', '\'', '@']).trim_start_matches("file:");
        part.starts_with(['/', '~', '\\']) || part.get(1..3) == Some(":\\")
    };
    let words: Vec<&str> = text.split(' ').collect();
    let (mut kept, mut next) = (Vec::new(), 0);
    while let Some(&word) = words.get(next) {
        next += 1;
        let after_separators = word.match_indices(['=', ',', ':', ';']).map(|(at, _)| at + 1);
        let mut starts = std::iter::once(0).chain(after_separators);
        let start = starts.find(|at| is_path(&word[*at..]) && !word[*at..].starts_with("//"));
        kept.push(start.map_or(word.into(), |at| format!("{}{MASK}", &word[..at])));
        if start.is_some() {
            let rest = &words[next..];
            let next_option = rest.iter().position(|word| word.starts_with('-'));
            let before_option = &rest[..next_option.unwrap_or(rest.len())];
            let last = before_option.iter().rposition(|word| word.contains(['/', '\\']));
            next += last.map_or(0, |last| last + 1);
        }
    }
    kept.join(" ")
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_option_loses_its_paths() {
        for (given, kept) in [
            ("--a=/home/ann/b --c=1", "--a=… --c=1"),
            ("--a /home/Ann Lee/b --c", "--a … --c"),
            ("--a /home/Ann B Lee/b c --d e/f", "--a … c --d e/f"),
            ("--a=b.jar:/home/ann/c.jar --d='/home/ann'", "--a=b.jar:… --d=…"),
            ("--a=file:///home/ann --b=C:\\Users\\ann", "--a=… --b=…"),
            ("https://example.invalid/a 3/4", "https://example.invalid/a 3/4"),
        ] {
            assert_eq!(super::without_paths(given), kept);
        }
    }
}
