//! The list of tests: a line each, with arguments and perhaps `< file`, quoted as for a shell.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::settings::CSettings;
use crate::study::{Digest, Digester, Name};
use crate::text_file::{read_bytes, read_text};

const MAX_BYTES: u64 = 64 << 20;

/// An invocation is one test: the program's arguments, and the file for its standard input.
#[derive(Debug, Default, PartialEq)]
pub struct Invocation {
    pub arguments: Vec<OsString>,
    pub input: Option<PathBuf>,
}

/// A list holds the tests, each named by the number of its line.
pub type List = BTreeMap<Name, Invocation>;

impl Invocation {
    pub fn digest(&self) -> Digest {
        let mut digester = Digester::default();
        for argument in &self.arguments {
            digester.add(argument.as_encoded_bytes());
        }
        digester.add(self.input.as_deref().unwrap_or(Path::new("")).as_os_str().as_encoded_bytes());
        digester.finish()
    }
}

/// Reads the list that the settings name, from the project's `folder` or from beside the settings.
pub fn find_and_read(settings: &CSettings, folder: &Path) -> Result<List> {
    let found = settings.find(&settings.tests, folder);
    let name = settings.tests.display();
    ensure!(
        found.path().is_file(),
        "the list of tests, {name}, is neither in the project nor beside the settings"
    );
    read(found.path()).with_context(|| format!("cannot use the list of tests, {name}"))
}

/// An argument may be any bytes, and the program must get exactly those. So only a list in UTF-16
/// is decoded, whose bytes no program could take.
fn read(path: &Path) -> Result<List> {
    ensure!(path.metadata()?.len() <= MAX_BYTES, "it is larger than {} MB", MAX_BYTES >> 20);
    let bytes = read_bytes(path)?;
    match encoding_rs::Encoding::for_bom(&bytes) {
        Some((encoding, _)) if encoding != encoding_rs::UTF_8 => {
            parse(read_text(path)?.content.as_bytes())
        }
        _ => parse(&bytes),
    }
}

fn parse(text: &[u8]) -> Result<List> {
    ensure!(!text.contains(&0), "it holds zero bytes, as UTF-16 does; save it as UTF-8");
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let separator = if text.contains(&b'\n') { b'\n' } else { b'\r' };
    let mut list = List::new();
    for (number, line) in (1u32..).zip(text.split(|byte| *byte == separator)) {
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        if !matches!(line.trim_ascii(), [] | [b'#', ..]) {
            list.insert(
                number.to_string().into(),
                invocation(line).with_context(|| format!("line {number}"))?,
            );
        }
    }
    ensure!(!list.is_empty(), "it holds no tests");
    Ok(list)
}

fn invocation(line: &[u8]) -> Result<Invocation> {
    let (mut all, mut rest) = (Invocation::default(), line.trim_ascii_start());
    while let Some(first) = rest.first() {
        if let b'>' | b'|' = first {
            bail!(
                "`{}` needs a shell, and tests run without one; put it in quotes if it is an argument",
                char::from(*first)
            );
        }
        let is_input = *first == b'<';
        if is_input {
            rest = rest[1..].trim_ascii_start();
            ensure!(!matches!(rest, [] | [b'<' | b'>' | b'|', ..]), "`<` needs a file after it");
            ensure!(all.input.is_none(), "it has two standard inputs");
        }
        let word = native(word(&mut rest)?);
        if is_input {
            all.input = Some(word.into());
        } else {
            all.arguments.push(word);
        }
        rest = rest.trim_ascii_start();
    }
    Ok(all)
}

/// Takes one word from the start of `rest`, with the quotes and backslashes of a shell. Nothing is
/// expanded: `*` and `$` stand for themselves.
fn word(rest: &mut &[u8]) -> Result<Vec<u8>> {
    let (mut word, mut quote) = (Vec::new(), None);
    loop {
        let taken = match (quote, *rest) {
            (None, [] | [b' ' | b'\t' | b'\r' | b'\x0c' | b'<' | b'>' | b'|', ..]) => {
                return Ok(word);
            }
            (Some(open), []) => bail!("a {} is never closed", char::from(open)),
            (None, [open @ (b'\'' | b'"'), ..]) => {
                quote = Some(*open);
                1
            }
            (Some(open), [close, ..]) if open == *close => {
                quote = None;
                1
            }
            (None, [b'\\', byte, ..])
            | (Some(b'"'), [b'\\', byte @ (b'"' | b'\\' | b'$' | b'`'), ..]) => {
                word.push(*byte);
                2
            }
            (_, [byte, ..]) => {
                word.push(*byte);
                1
            }
        };
        *rest = &rest[taken..];
    }
}

#[cfg(unix)]
pub fn native(bytes: Vec<u8>) -> OsString {
    std::os::unix::ffi::OsStringExt::from_vec(bytes)
}

#[cfg(not(unix))]
pub fn native(bytes: Vec<u8>) -> OsString {
    String::from_utf8_lossy(&bytes).into_owned().into()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::study::toy;

    fn of(arguments: &[&str], input: Option<&str>) -> Invocation {
        Invocation {
            arguments: arguments.iter().map(OsString::from).collect(),
            input: input.map(PathBuf::from),
        }
    }

    #[test]
    fn a_line_is_split_as_a_shell_would_and_nothing_is_expanded() {
        for (line, expected) in [
            (" 1\t2 ", of(&["1", "2"], None)),
            ("*[a]? $ & ; #x <in", of(&["*[a]?", "$", "&", ";", "#x"], Some("in"))),
            (
                r#"'a'\''b' "c \" \n" '' d<'e f' g"#,
                of(&["a'b", r#"c " \n"#, "", "d", "g"], Some("e f")),
            ),
            ("'<' \\> '|'", of(&["<", ">", "|"], None)),
        ] {
            assert_eq!(invocation(line.as_bytes()).unwrap(), expected, "{line}");
        }
    }

    #[test]
    fn tests_keep_their_line_numbers_however_the_file_is_saved() {
        let clean = parse(b"a\n\n# b\nc < d\n").unwrap();
        assert_eq!(clean.keys().map(|it| &**it).collect::<Vec<_>>(), ["1", "4"]);
        for saved in ["\u{feff}a\r\n \r\n  # b\r\nc < d", "a\r\r# b\rc < d\r"] {
            assert_eq!(parse(saved.as_bytes()).unwrap(), clean);
        }
    }

    #[test]
    fn a_list_in_utf_16_is_decoded_and_any_other_keeps_its_bytes() {
        let read_saved = |bytes: &[u8]| {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, bytes).unwrap();
            read(file.path()).unwrap().remove("2").unwrap().arguments
        };
        let utf_16 = "\u{feff}a\r\né\r\n".encode_utf16().flat_map(u16::to_le_bytes);
        assert_eq!(read_saved(&utf_16.collect::<Vec<u8>>()), ["é"]);
        assert_eq!(read_saved(b"a\n'\xe9\rb'\n"), [native(b"\xe9\rb".to_vec())]);
    }

    #[test]
    fn a_line_that_needs_a_shell_or_is_cut_short_is_refused_by_number() {
        for (text, cause) in [
            ("a\nb > out", "line 2: `>` needs a shell"),
            ("a|b", "line 1: `|` needs a shell"),
            ("'a", "line 1: a ' is never closed"),
            ("a <", "line 1: `<` needs a file"),
            ("<a <b", "line 1: it has two"),
            ("a\0\n\0", "it holds zero bytes"),
            ("\n# only\n", "it holds no tests"),
        ] {
            let message = format!("{:#}", parse(text.as_bytes()).unwrap_err());
            assert!(message.starts_with(cause), "{message}");
        }
    }

    proptest! {
        #![proptest_config(toy::seeded(300))]

        #[test]
        fn whatever_is_quoted_for_a_shell_comes_back(words in prop::collection::vec("[ -~é\t]{0,6}", 1..5)) {
            let words: Vec<&str> = words.iter().map(String::as_str).collect();
            let line = shlex::try_join(words.iter().copied()).unwrap();
            prop_assert_eq!(invocation(line.as_bytes()).unwrap(), of(&words, None));
        }
    }
}
