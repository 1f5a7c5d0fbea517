//! The file that `collect --revisions` takes.

use std::path::Path;

use anyhow::{Context, Result, ensure};

/// Each commit's name, with the number of its line.
pub fn read(path: &Path) -> Result<Vec<(usize, String)>> {
    let read = || parse(&std::fs::read_to_string(path)?);
    read().with_context(|| format!("cannot use the list of revisions {}", path.display()))
}

/// The first word of each line, as `git log --oneline` prints it, or a table's `commit` column.
fn parse(text: &str) -> Result<Vec<(usize, String)>> {
    let fields = |line: &str| -> Vec<String> {
        line.split([',', ';', '\t'])
            .map(|field| field.trim().trim_matches('"').trim().into())
            .collect()
    };
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let lines = (1..).zip(text.split(['\n', '\r']).map(fields));
    let lines: Vec<(usize, Vec<String>)> = lines
        .filter(|(_, fields)| !fields[0].starts_with('#') && !fields.concat().is_empty())
        .collect();
    let header = lines.iter().enumerate().find_map(|(index, (_, fields))| {
        // A subject such as "Fix, commit" is no header: it follows an id and a space.
        let column = fields.iter().position(|field| field.eq_ignore_ascii_case("commit"))?;
        (!fields[0].contains(' ')).then_some((index + 1, column))
    });
    let (skipped, column) = header.unwrap_or_default();
    let names = lines[skipped..].iter().map(|(line, fields)| {
        let name = fields.get(column).and_then(|field| field.split_whitespace().next());
        Ok((*line, name.with_context(|| format!("line {line} names no commit"))?.to_owned()))
    });
    let names: Vec<_> = names.collect::<Result<_>>()?;
    ensure!(!names.is_empty(), "it names no commit");
    Ok(names)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_as_people_make_them_name_the_same_commits() {
        for text in [
            "abc1\ndef2",
            "commit\rabc1\rdef2\r",
            "\u{feff}abc1\r\n\r\n  def2  \r\n",
            "# releases\nabc1 Fix, commit\ndef2 Add a thing\n",
            "position,commit\n1,abc1\n2,def2\n",
            "My window\n\"Position\";\"Commit\"\n;\n\"1\";\"abc1\"\n\"2\";\"def2\"\n",
        ] {
            let names: Vec<String> =
                parse(text).unwrap().into_iter().map(|(_, name)| name).collect();
            assert_eq!(names, ["abc1", "def2"], "{text:?}");
        }
    }

    #[test]
    fn a_gap_is_refused_with_its_line() {
        assert_eq!(
            parse("n,commit\n1,abc1\n2,\n").unwrap_err().to_string(),
            "line 3 names no commit"
        );
        assert!(parse("# nothing\n").is_err());
    }
}
