//! A table as a script, a spreadsheet or a person saves it.

use std::collections::BTreeMap;
use std::str::FromStr;

use anyhow::{Error, Result};
use csv::{ReaderBuilder, StringRecord, Trim};

use super::input::{Text, quoted};

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// Rows that may stand above the header.
const MAX_TITLE_ROWS: usize = 50;

pub struct Sheet {
    pub text: Text,
    delimiter: u8,
    /// The offset of the header.
    start: usize,
    header: StringRecord,
    columns: BTreeMap<String, usize>,
}

pub struct Row<'s> {
    sheet: &'s Sheet,
    record: StringRecord,
}

fn records(content: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).trim(Trim::All).delimiter(delimiter);
    // Text in memory, in rows of any length, gives no error.
    builder.from_reader(content.as_bytes()).into_records().flatten()
}

fn column_name(heading: &str) -> String {
    heading
        .to_lowercase()
        .split(|c: char| !c.is_alphanumeric())
        .filter(|it| !it.is_empty())
        .collect::<Vec<_>>()
        .join("_")
}

impl Sheet {
    /// The header is the row that has most of the `known` names, and at least `least` of them.
    pub fn new(text: Text, known: &[&str], least: usize) -> Result<Self> {
        let score = |record: &StringRecord| {
            record.iter().filter(|it| known.contains(&&*column_name(it))).count()
        };
        let each = DELIMITERS.iter().flat_map(|&it| {
            records(&text.content, it).take(MAX_TITLE_ROWS + 1).map(move |record| (it, record))
        });
        let best = each.min_by_key(|(_, record)| std::cmp::Reverse(score(record)));
        let Some((delimiter, header)) = best.filter(|(_, record)| score(record) >= least) else {
            return Err(text.error(1, "there is no header with the columns of rtscope's layout, such as commit, test and technique, or test and dependency"));
        };
        let start = header.position().map_or(0, |it| it.byte() as usize);
        let mut columns = BTreeMap::new();
        for (index, name) in
            header.iter().map(column_name).enumerate().filter(|it| known.contains(&&*it.1))
        {
            if columns.insert(name.clone(), index).is_some() {
                return Err(text.error_at(start + 1, format!("the header has {name} twice")));
            }
        }
        Ok(Self { text, delimiter, start, header, columns })
    }

    pub fn has(&self, column: &str) -> bool {
        self.columns.contains_key(column)
    }

    pub fn unknown_headings(&self) -> impl Iterator<Item = &str> {
        self.header.iter().filter(|heading| !heading.is_empty() && !self.has(&column_name(heading)))
    }

    pub fn error(&self, message: &str) -> Error {
        self.text.error_at(self.start + 1, message)
    }

    /// Without blank ones, comments, Markdown's fences, and the header again, as where files were joined.
    pub fn rows(&self) -> impl Iterator<Item = Result<Row<'_>>> {
        let all = records(&self.text.content, self.delimiter);
        let below =
            all.filter(|it| it.position().is_some_and(|at| at.byte() as usize > self.start));
        let is_remark = |it: &StringRecord| {
            it.iter().skip(1).all(str::is_empty)
                && it.get(0).is_none_or(|first| {
                    first.is_empty() || first.starts_with('#') || first.starts_with("```")
                })
        };
        below.filter(move |it| !is_remark(it) && *it != self.header).map(|record| {
            let row = Row { sheet: self, record };
            if row.record.iter().skip(self.header.len()).any(|cell| !cell.is_empty()) {
                return Err(row.error(format!(
                    "it has more cells than the header; put a name that holds \"{}\" in quotes",
                    char::from(self.delimiter)
                )));
            }
            // An open quote would swallow every row after it.
            match self.columns.iter().find(|(name, at)| {
                *name != "subject"
                    && *name != "value"
                    && row.record.get(**at).is_some_and(|it| it.contains('\n'))
            }) {
                Some((name, _)) => {
                    Err(row
                        .error(format!("{name} runs over several lines; is a quote not closed?")))
                }
                None => Ok(row),
            }
        })
    }
}

impl Row<'_> {
    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        let start = self.record.position().map_or(0, |it| it.byte() as usize);
        let skipped =
            self.sheet.text.content.bytes().skip(start).take_while(|it| *it == b'\n').count();
        self.sheet.text.error_at(start + skipped, message)
    }

    fn wrong(&self, column: &str, fix: &str) -> Error {
        self.error(format!("{column} is {}; {fix}", quoted(self.get(column).unwrap_or_default())))
    }

    /// Without the quote that keeps a spreadsheet from running it. `None` if it is empty.
    pub fn get(&self, column: &str) -> Option<&str> {
        let cell = self.record.get(*self.sheet.columns.get(column)?).filter(|it| !it.is_empty())?;
        Some(
            cell.strip_prefix('\'')
                .filter(|it| it.trim_start().starts_with(['=', '+', '-', '@']))
                .unwrap_or(cell),
        )
    }

    pub fn needed(&self, column: &str) -> Result<&str> {
        self.get(column).ok_or_else(|| self.error(format!("{column} is empty")))
    }

    /// The same, unless it is how a script writes that it knows nothing.
    fn known(&self, column: &str) -> Option<&str> {
        self.get(column)
            .filter(|it| !["-", "na", "n/a", "nan", "null", "none"].contains(&&*it.to_lowercase()))
    }

    pub fn commit(&self) -> Result<Option<&str>> {
        let is_number =
            |id: &&str| id.contains("E+") && id.replace(',', ".").parse::<f64>().is_ok();
        match self.get("commit") {
            Some(id) if is_number(&id) => Err(self.wrong(
                "commit",
                "a spreadsheet has taken the id for a number, so format that column as text",
            )),
            None if self.sheet.has("commit") => self.needed("commit").map(Some),
            id => Ok(id),
        }
    }

    pub fn parsed<T: FromStr<Err = Error>>(&self, column: &str) -> Result<Option<T>> {
        let parse = |cell: &str| {
            cell.to_lowercase().parse().map_err(|error| self.error(format!("{column}: {error}")))
        };
        self.known(column).map(parse).transpose()
    }

    pub fn flag(&self, column: &str) -> Result<Option<bool>> {
        match self.get(column).map(str::to_lowercase).as_deref() {
            None => Ok(None),
            Some("true" | "yes" | "y" | "t" | "1" | "1.0") => Ok(Some(true)),
            Some("false" | "no" | "n" | "f" | "0" | "0.0") => Ok(Some(false)),
            Some(_) => Err(self.wrong(column, "write true or false, yes or no, or 1 or 0")),
        }
    }

    /// Rounded to a whole number.
    pub fn number(&self, column: &str) -> Result<Option<u32>> {
        let Some(cell) = self.known(column) else { return Ok(None) };
        let marks: &[char] = if self.sheet.delimiter == b',' { &[','] } else { &[',', '.'] };
        let may_be_thousands = |(whole, rest): (&str, &str)| {
            (1..=3).contains(&whole.len()) && whole != "0" && rest.len() == 3
        };
        if cell.split_once(marks).is_some_and(may_be_thousands) {
            return Err(self.wrong(
                column,
                "that may be thousands or a fraction, so write it without a separator",
            ));
        }
        let number = cell
            .replace(',', ".")
            .parse()
            .ok()
            .filter(|it| (0.0..=f64::from(u32::MAX)).contains(it));
        number
            .map(|it: f64| Some(it.round() as u32))
            .ok_or_else(|| self.wrong(column, "write a plain number, 0 or more"))
    }

    /// In seconds since 1970.
    pub fn time(&self, column: &str) -> Result<Option<i64>> {
        let Some(cell) = self.known(column) else { return Ok(None) };
        let in_utc = || jiff::tz::Offset::UTC.to_timestamp(cell.parse().ok()?).ok();
        let time = cell.parse::<jiff::Timestamp>().ok().or_else(in_utc);
        time.map(|it| Some(it.as_second()))
            .ok_or_else(|| self.wrong(column, "write it as 2024-03-02"))
    }
}
