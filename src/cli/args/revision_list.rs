//! The file that `collect --revisions` and `import --revisions` take.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::csv_table::{CsvTable, Header};
use crate::text_file::{TextFile, read_text};

const COLUMNS: [&str; 1] = ["commit"];

/// Reads each commit's name, with the number of its line.
pub fn read(path: &Path) -> Result<Vec<(usize, String)>> {
    read_text(path).and_then(parse).context("cannot use the list of revisions")
}

/// Takes a table's `commit` column, or else the first word of each line, as `git log --oneline`
/// prints it.
fn parse(file: TextFile) -> Result<Vec<(usize, String)>> {
    let path = file.path.clone();
    // A subject such as "Fix, commit" is no header: it follows an id and a space.
    let header = Header::find(&file, &COLUMNS, 1).filter(|it| !it.headings[0].contains(' '));
    let mut names = Vec::new();
    if let Some(header) = header {
        let table = CsvTable::new(file, header, &COLUMNS)?;
        for row in table.rows() {
            let row = row?;
            if !row.starts_with('#') {
                let name = row.commit()?.and_then(first_word);
                names.push((row.line(), name.ok_or_else(|| row.error("commit is empty"))?));
            }
        }
    } else {
        for (number, line) in file.lines() {
            match first_word(line) {
                Some(name) if name.starts_with('#') => {}
                Some(_) if line.starts_with([',', ';']) => {
                    return Err(file.error(number, "it names no commit"));
                }
                Some(name) => names.push((number, name)),
                None => {}
            }
        }
    }
    ensure!(!names.is_empty(), "{} names no commit", path.display());
    Ok(names)
}

fn first_word(text: &str) -> Option<String> {
    let mut words = text.split(|c: char| c.is_whitespace() || [',', ';', '"'].contains(&c));
    words.find(|word| !word.is_empty()).map(String::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(bytes: impl AsRef<[u8]>) -> Result<Vec<(usize, String)>> {
        parse(TextFile::decode(Path::new("list"), bytes.as_ref(), encoding_rs::UTF_8)?)
    }

    #[test]
    fn lists_as_people_make_them_name_the_same_commits() {
        for text in [
            "abc1\ndef2",
            "commit\rabc1\rdef2\r",
            "\u{feff}abc1\r\n\r\n  def2  \r\n",
            "# releases\nabc1 Fix, commit\ndef2 Add a thing\n",
            "# commit\nabc1 Say \"a, b\ndef2 Add a thing\n",
            "position,commit\n1,abc1\n2,def2\n",
            "commit;subject\nabc1;Fix a; and b\n# later; or never\ndef2;Add, again\n",
            "My window\n\"Position\";\"Commit\"\n;\n\"1\";\"abc1\"\n\"2\";\"def2\"\n",
            "subject,commit\n\"Fix a, b\",abc1\nAdd,def2\n",
        ] {
            let names: Vec<String> = parsed(text).unwrap().into_iter().map(|it| it.1).collect();
            assert_eq!(names, ["abc1", "def2"], "{text:?}");
        }
    }

    #[test]
    fn a_list_that_powershell_wrote_is_read() {
        let wide: Vec<u8> = "\u{feff}abc1\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(parsed(wide).unwrap(), [(1, "abc1".into())]);
    }

    #[test]
    fn a_gap_or_an_open_quote_is_refused_with_its_line() {
        let refusal = |text: &str| parsed(text).unwrap_err().to_string();
        assert_eq!(refusal("n,commit\n1,abc1\n2,\n"), "list, line 3: commit is empty");
        assert_eq!(refusal("abc1,1\n,2\n"), "list, line 2: it names no commit");
        assert!(refusal("commit,subject\nabc1,\"Fix\ndef2,Add\n").contains("line 2: subject runs"));
        assert_eq!(refusal("# nothing\n"), "list names no commit");
    }
}
