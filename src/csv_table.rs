//! The one reader of CSV: a table as a script, a spreadsheet or a person saves it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;

use anyhow::{Error, Result};
use csv::{ReaderBuilder, StringRecord, Trim};

use crate::text_file::{TextFile, quoted};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// How many rows may stand above the header.
const MAX_TITLE_ROWS: usize = 50;
/// What scripts write in a cell whose value they do not know.
const UNKNOWN_VALUES: [&str; 6] = ["-", "na", "n/a", "nan", "null", "none"];

/// A row that names a table's columns, with the delimiter under which it does.
pub struct Header {
    delimiter: u8,
    pub headings: StringRecord,
}

/// A CSV file whose cells are looked up by the names of their columns.
pub struct CsvTable {
    file: TextFile,
    header: Header,
    /// The index of each known column, by its name.
    columns: BTreeMap<String, usize>,
}

/// One row below the header of a [`CsvTable`].
pub struct Row<'t> {
    table: &'t CsvTable,
    cells: StringRecord,
    /// The row as the file has it, with any blank lines before it.
    written: &'t str,
}

/// Each row of the text: its cells, and how it is written.
fn records(content: &str, delimiter: u8) -> impl Iterator<Item = (StringRecord, &str)> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).trim(Trim::All).delimiter(delimiter);
    let mut records = builder.from_reader(content.as_bytes()).into_records();
    std::iter::from_fn(move || {
        // Text in memory, in rows of any length, gives no error.
        let cells = records.next()?.ok()?;
        let written = &content[offset_of(&cells)..records.reader().position().byte() as usize];
        Some((cells, written))
    })
}

fn offset_of(cells: &StringRecord) -> usize {
    cells.position().map_or(0, |position| position.byte() as usize)
}

/// "Duration (ms)" names the column `duration_ms`.
fn column_name(heading: &str) -> String {
    let heading = heading.to_lowercase();
    let words = heading.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}

impl Header {
    /// Finds the row near the top that names the most of the `known` columns, and at least
    /// `least` of them. Among equals, the row with the most cells is split at the right delimiter.
    pub fn find(file: &TextFile, known: &[&str], least: usize) -> Option<Self> {
        let mut candidates = Vec::new();
        for delimiter in DELIMITERS {
            for (headings, _) in records(&file.content, delimiter).take(MAX_TITLE_ROWS + 1) {
                let matches = headings.iter().filter(|it| known.contains(&&*column_name(it)));
                let matches = matches.count();
                let is_comment = headings.get(0).is_some_and(|first| first.starts_with("# "));
                if matches >= least && (matches > 1 || !is_comment) {
                    candidates.push((matches, Self { delimiter, headings }));
                }
            }
        }
        let best = candidates.into_iter().min_by_key(|(matches, header)| {
            (Reverse(*matches), offset_of(&header.headings), Reverse(header.headings.len()))
        });
        best.map(|(_, header)| header)
    }
}

impl CsvTable {
    pub fn new(file: TextFile, header: Header, known: &[&str]) -> Result<Self> {
        let mut table = Self { file, header, columns: BTreeMap::new() };
        for (index, name) in table.header.headings.iter().map(column_name).enumerate() {
            if known.contains(&&*name) && table.columns.insert(name.clone(), index).is_some() {
                return Err(table.error(&format!("the header has {name} twice")));
            }
        }
        Ok(table)
    }

    pub fn has(&self, column: &str) -> bool {
        self.columns.contains_key(column)
    }

    pub fn unknown_headings(&self) -> impl Iterator<Item = &str> {
        let headings = self.header.headings.iter();
        headings.filter(|heading| !heading.is_empty() && !self.has(&column_name(heading)))
    }

    /// An error at the header's line.
    pub fn error(&self, message: &str) -> Error {
        self.file.error_at(offset_of(&self.header.headings) + 1, message)
    }

    /// The rows that hold data. Blank rows, comments and Markdown's fences are left out, and so is
    /// a repeated header, as where files were joined.
    pub fn rows(&self) -> impl Iterator<Item = Result<Row<'_>>> {
        let headings = &self.header.headings;
        records(&self.file.content, self.header.delimiter)
            .filter(move |(cells, _)| offset_of(cells) > offset_of(headings) && cells != headings)
            .map(|(cells, written)| Row { table: self, cells, written })
            .filter(|row| !row.is_remark())
            .map(|row| row.check_quotes().map(|()| row))
    }
}

impl Row<'_> {
    fn is_remark(&self) -> bool {
        let first = self.cells.get(0).unwrap_or_default();
        self.cells.iter().skip(1).all(str::is_empty)
            && (first.is_empty() || first.starts_with('#') || first.starts_with("```"))
    }

    /// A quote that is not closed would swallow the rows after it. Only free text may run over
    /// several lines, and then its quotes must pair up.
    fn check_quotes(&self) -> Result<()> {
        let is_unpaired = self.written.matches('"').count() % 2 == 1;
        for (heading, cell) in self.table.header.headings.iter().zip(&self.cells) {
            if !cell.contains('\n') {
                continue;
            }
            let name = column_name(heading);
            let is_free_text = !self.table.has(&name) || name == "subject" || name == "value";
            if is_unpaired || !is_free_text {
                let message = format!("{name} runs over several lines; is a quote not closed?");
                return Err(self.error(message));
            }
        }
        Ok(())
    }

    /// Refuses a row with more cells than the header, as its cells may lie in the wrong columns.
    pub fn check_length(&self) -> Result<()> {
        let Header { delimiter, headings } = &self.table.header;
        if self.cells.iter().skip(headings.len()).all(str::is_empty) {
            return Ok(());
        }
        Err(self.error(format!(
            "it has more cells than the header; put a name that holds \"{}\" in quotes",
            char::from(*delimiter)
        )))
    }

    /// The number of the line at which the row starts.
    pub fn line(&self) -> usize {
        let blank_lines = self.written.bytes().take_while(|byte| *byte == b'\n').count();
        self.cells.position().map_or(1, |position| position.line() as usize) + blank_lines
    }

    pub fn starts_with(&self, mark: char) -> bool {
        self.written.trim_start().starts_with(mark)
    }

    pub fn error(&self, message: impl Display) -> Error {
        self.table.file.error(self.line(), message)
    }

    fn wrong_value(&self, column: &str, cure: &str) -> Error {
        self.error(format!("{column} is {}; {cure}", quoted(self.get(column).unwrap_or_default())))
    }

    /// The cell's text, without the apostrophe that keeps a spreadsheet from running it as a
    /// formula. An empty cell gives `None`.
    pub fn get(&self, column: &str) -> Option<&str> {
        let cell = self.cells.get(*self.table.columns.get(column)?)?;
        match cell.strip_prefix('\'') {
            Some(formula) if formula.trim_start().starts_with(['=', '+', '-', '@']) => {
                Some(formula)
            }
            _ if cell.is_empty() => None,
            _ => Some(cell),
        }
    }

    pub fn required(&self, column: &str) -> Result<&str> {
        self.get(column).ok_or_else(|| self.error(format!("{column} is empty")))
    }

    /// The cell's text if the table has that column, in which it must then not be empty.
    pub fn required_if_present(&self, column: &str) -> Result<Option<&str>> {
        if self.table.has(column) { self.required(column).map(Some) } else { Ok(None) }
    }

    fn known_value(&self, column: &str) -> Option<&str> {
        self.get(column).filter(|cell| !UNKNOWN_VALUES.contains(&&*cell.to_lowercase()))
    }

    /// The cell of the column `commit`, if the table has one.
    pub fn commit(&self) -> Result<Option<&str>> {
        let Some(id) = self.required_if_present("commit")? else { return Ok(None) };
        if id.contains("E+") && id.replace(',', ".").parse::<f64>().is_ok() {
            let cure = "a spreadsheet has taken the id for a number, so format that column as text";
            return Err(self.wrong_value("commit", cure));
        }
        Ok(Some(id))
    }

    pub fn parsed<T: FromStr<Err = Error>>(&self, column: &str) -> Result<Option<T>> {
        let Some(cell) = self.known_value(column) else { return Ok(None) };
        match cell.to_lowercase().parse() {
            Ok(value) => Ok(Some(value)),
            Err(error) => Err(self.error(format!("{column}: {error}"))),
        }
    }

    pub fn flag(&self, column: &str) -> Result<Option<bool>> {
        match self.get(column).map(str::to_lowercase).as_deref() {
            None => Ok(None),
            Some("true" | "yes" | "y" | "t" | "1" | "1.0") => Ok(Some(true)),
            Some("false" | "no" | "n" | "f" | "0" | "0.0") => Ok(Some(false)),
            Some(_) => Err(self.wrong_value(column, "write true or false, yes or no, or 1 or 0")),
        }
    }

    /// The cell's number, rounded to a whole one. `1,234` is refused, and so is `1.234` unless
    /// commas part the cells: either may hold thousands or a fraction.
    pub fn number(&self, column: &str) -> Result<Option<u32>> {
        let Some(cell) = self.known_value(column) else { return Ok(None) };
        let marks: &[char] = if self.table.header.delimiter == b',' { &[','] } else { &[',', '.'] };
        if let Some((whole, rest)) = cell.split_once(marks)
            && (1..=3).contains(&whole.len())
            && whole != "0"
            && rest.len() == 3
        {
            let cure = "that may be thousands or a fraction, so write it without a separator";
            return Err(self.wrong_value(column, cure));
        }
        match cell.replace(',', ".").parse::<f64>() {
            Ok(number) if (0.0..=f64::from(u32::MAX)).contains(&number) => {
                Ok(Some(number.round() as u32))
            }
            _ => Err(self.wrong_value(column, "write a plain number, 0 or more")),
        }
    }

    /// The cell's date, in seconds since 1970. One without a time zone is in UTC.
    pub fn time(&self, column: &str) -> Result<Option<i64>> {
        let Some(cell) = self.known_value(column) else { return Ok(None) };
        let in_utc = || jiff::tz::Offset::UTC.to_timestamp(cell.parse().ok()?).ok();
        match cell.parse::<jiff::Timestamp>().ok().or_else(in_utc) {
            Some(time) => Ok(Some(time.as_second())),
            None => Err(self.wrong_value(column, "write it as 2024-03-02")),
        }
    }
}
