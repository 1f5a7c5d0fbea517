//! LCOV's tracefile, with a `TN:` line for each test.

use anyhow::Result;

use super::coverage::{Covered, Format, Lines};
use crate::import::input;
use crate::study::Name;
use crate::text_file::{TextFile, quoted, read_text};

pub const FORMAT: Format = Format {
    what: ".info or .lcov file",
    is_file: |path| {
        input::has_extension(path, &["info", "lcov"]) || input::file_name(path) == "lcov.dat"
    },
    read: |path, lines| parse(&read_text(path)?, lines),
    advice: "capture each test alone, with `lcov --capture --test-name NAME`",
};

pub fn parse(text: &TextFile, all: &mut Lines) -> Result<()> {
    let (mut test, mut section) = (Name::default(), None::<(usize, &str)>);
    for (number, line) in text.lines().filter(|(_, line)| !line.starts_with('#')) {
        let fail = |message: &str| text.error(number, format!("{} {message}", quoted(line)));
        let has_run = |count: &str| {
            count.trim().parse::<f64>().map(|count| count != 0.0).map_err(|_| fail("has no count"))
        };
        let (tag, value) = line.split_once(':').unwrap_or((line, ""));
        match (tag, section) {
            ("TN", _) => test = value.split(',').next().unwrap_or_default().trim().into(),
            ("SF" | "KF", None) if !value.is_empty() => section = Some((number, value.trim())),
            ("SF" | "KF", Some(_)) => {
                return Err(fail("comes before the end_of_record of the file before"));
            }
            ("end_of_record", _) => section = None,
            ("DA", Some((_, file))) => {
                let mut fields = value.split(',');
                let at = text.line_number(number, fields.next().unwrap_or_default())?;
                let tests = covered(all, file).lines.entry(at).or_default();
                if has_run(fields.next().unwrap_or_default())? {
                    tests.insert(test.clone());
                }
            }
            ("FNDA" | "FNA", Some((_, file))) => {
                // From LCOV 2.2 on, an index comes first. A name may hold commas.
                let rest =
                    if tag == "FNA" { value.split_once(',').map(|it| it.1) } else { Some(value) };
                let (count, name) = rest
                    .and_then(|it| it.split_once(','))
                    .ok_or_else(|| fail("names no function"))?;
                let functions = &mut covered(all, file).functions;
                if has_run(count)? {
                    functions.insert((test.clone(), name.into()));
                }
            }
            ("DA" | "FNDA" | "FNA", None) => {
                return Err(fail("lies outside SF: and end_of_record"));
            }
            _ if line.contains(':') && tag.bytes().all(|byte| byte.is_ascii_uppercase()) => {}
            _ => return Err(fail("is no line of an LCOV tracefile")),
        }
    }
    section.map_or(Ok(()), |(number, _)| {
        Err(text.error(number, "this file has no end_of_record; is the tracefile cut short?"))
    })
}

fn covered<'l>(all: &'l mut Lines, file: &str) -> &'l mut Covered {
    all.entry(file.into()).or_default()
}
