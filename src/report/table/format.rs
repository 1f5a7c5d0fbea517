//! Writes a table out. In every format, text from a project stays text.

use std::io::{self, Write};

use serde_json::{Map, Value as Json};
use unicode_width::UnicodeWidthStr;

use super::column::{Column, UnitOfMeasure};
use super::{Cell, Table, Value};
use crate::study::Named;
use crate::text::printable;

/// A format is a way to write a table as text, for people or for programs.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::VariantArray,
    strum::IntoStaticStr,
    strum::EnumString,
)]
#[strum(serialize_all = "kebab-case")]
#[strum(parse_err_ty = anyhow::Error, parse_err_fn = Format::unknown_name)]
pub enum Format {
    Text,
    Csv,
    Json,
    #[strum(serialize = "md")]
    Markdown,
    Latex,
}

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Text => "txt",
            Self::Latex => "tex",
            other => other.name(),
        }
    }
}

impl Table {
    pub fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(self.formatted(format).as_bytes())
    }

    pub fn formatted(&self, format: Format) -> String {
        let is_for_people = !matches!(format, Format::Csv | Format::Json);
        if is_for_people && self.columns.iter().any(|column| column.is_for_scripts_only) {
            return self.clone().for_people().formatted(format);
        }
        match format {
            Format::Text => self.text(),
            Format::Csv => self.csv(),
            Format::Json => self.json(),
            Format::Markdown => self.markdown(),
            Format::Latex => self.latex(),
        }
    }

    /// The table without the columns that are only for scripts.
    pub fn for_people(self) -> Self {
        self.without(|column| column.is_for_scripts_only)
    }

    /// The table without the columns that are unwanted.
    pub fn without(mut self, is_unwanted: fn(&Column) -> bool) -> Self {
        while let Some(index) = self.columns.iter().position(is_unwanted) {
            self.columns.remove(index);
            for row in &mut self.rows {
                row.cells.remove(index);
            }
        }
        self
    }

    /// Each row as people read it.
    pub fn lines(&self, escape: fn(&str) -> String) -> impl Iterator<Item = Vec<String>> {
        let shown = move |(cell, column): (&Cell, &Column)| match cell.value {
            Value::Count(count) => count.to_string(),
            Value::Number(number) if column.unit != UnitOfMeasure::Probability => {
                format!("{number:.2}")
            }
            _ => escape(&printable(&cell.value.show(column.unit))),
        };
        self.rows.iter().map(move |row| row.cells.iter().zip(&self.columns).map(shown).collect())
    }

    /// The headings with their units, and with their groups if those have no row of their own.
    pub fn headings(&self, has_groups: bool, escape: fn(&str) -> String) -> Vec<String> {
        let heading = |column: &Column| {
            let name = if has_groups { column.label() } else { column.heading.clone() };
            escape(&printable(&(name + column.unit.suffix())))
        };
        self.columns.iter().map(heading).collect()
    }

    pub fn alignments<'a>(&self, left: &'a str, right: &'a str) -> Vec<&'a str> {
        (0..self.columns.len())
            .map(|column| if self.is_numeric(column) { right } else { left })
            .collect()
    }

    /// Writes columns that are padded to their widest cell, with numbers aligned on the right.
    fn text(&self) -> String {
        let header = |part: fn(&Column) -> &String| -> Vec<String> {
            self.columns.iter().map(|column| printable(part(column)).into()).collect()
        };
        let mut lines = if self.groups().is_empty() {
            vec![header(|column| &column.name)]
        } else {
            vec![header(|column| &column.group), self.headings(false, str::to_owned)]
        };
        lines.extend(self.lines(str::to_owned));

        for column in 0..self.columns.len() {
            let width = lines.iter().map(|line| line[column].width()).max().unwrap_or(0);
            let is_numeric = self.is_numeric(column);
            for line in &mut lines {
                let cell = &mut line[column];
                let padding = " ".repeat(width - cell.width());
                if is_numeric {
                    cell.insert_str(0, &padding);
                } else {
                    cell.push_str(&padding);
                }
            }
        }
        let mut text = String::new();
        for line in lines {
            text += line.join("  ").trim_end();
            text.push('\n');
        }
        text + &self.notes_below(str::to_owned)
    }

    /// An empty line, and then each note on a line of its own.
    fn notes_below(&self, escape: fn(&str) -> String) -> String {
        if self.notes.is_empty() || self.rows.is_empty() {
            return String::new();
        }
        let lines = self.notes.iter().map(|note| escape(&printable(note)) + "\n");
        format!("\n{}", lines.collect::<String>())
    }

    fn csv(&self) -> String {
        let guarded = |text: &str| {
            // A spreadsheet would run this as a formula.
            let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
            format!("{guard}{}", printable(text))
        };
        let field = |cell: &Cell| match &cell.value {
            Value::Text(text) | Value::Short { full: text, .. } => guarded(text),
            Value::Count(count) => count.to_string(),
            Value::Number(number) => rounded(*number).to_string(),
            Value::Flag(flag) => flag.to_string(),
            Value::Undefined | Value::Unknown => String::new(),
        };
        let header: Vec<String> = self.columns.iter().map(|column| guarded(&column.name)).collect();
        let rows = self.rows.iter().map(|row| row.cells.iter().map(field).collect());
        let mut bytes = Vec::new();
        let mut writer = csv::Writer::from_writer(&mut bytes);
        for record in std::iter::once(header).chain(rows) {
            writer.write_record(record).expect("every row has a cell for each column");
        }
        drop(writer);
        String::from_utf8_lossy(&bytes).into_owned()
    }

    fn json(&self) -> String {
        let value = |cell: &Cell| match &cell.value {
            Value::Text(text) | Value::Short { full: text, .. } => Json::from(text.as_str()),
            Value::Count(count) => Json::from(*count),
            Value::Number(number) => Json::from(rounded(*number)),
            Value::Flag(flag) => Json::from(*flag),
            Value::Undefined | Value::Unknown => Json::Null,
        };
        let objects = self.rows.iter().map(|row| {
            let names = self.columns.iter().map(|column| column.name.clone());
            let object: Map<String, Json> = names.zip(row.cells.iter().map(value)).collect();
            format!("\n  {}", Json::Object(object))
        });
        format!("[{}\n]\n", objects.collect::<Vec<_>>().join(","))
    }

    fn markdown(&self) -> String {
        let escape = escape_markdown;
        let rule = self.alignments("---", "--:").into_iter().map(String::from).collect();
        let lines = [self.headings(true, escape), rule].into_iter().chain(self.lines(escape));
        let rows: String = lines.map(|line| format!("| {} |\n", line.join(" | "))).collect();
        rows + &self.notes_below(escape)
    }
}

fn escape_markdown(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if "\\`*_[]<>|~&$!#".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// Rounds to twelve digits, which hides the noise of arithmetic and keeps a tiny p-value.
fn rounded(number: f64) -> f64 {
    format!("{number:.11e}").parse().unwrap_or(number)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::table::push_row;

    fn written(format: Format) -> String {
        let mut table = Table::new(&["name", "share_pct"]);
        push_row!(table, "=a|b_$1<\x1b,", 100.0 / 3.0);
        push_row!(table, "é", None::<f64>);
        table.formatted(format)
    }

    #[test]
    fn names_stay_text_and_unknown_is_not_zero() {
        assert_eq!(
            written(Format::Csv),
            "name,share_pct\n\"'=a|b_$1<\\u{1b},\",33.3333333333\né,\n"
        );
        assert_eq!(
            written(Format::Text),
            "name             share_pct\n=a|b_$1<\\u{1b},      33.33\né                        -\n"
        );
        let json: Json = serde_json::from_str(&written(Format::Json)).unwrap();
        assert_eq!(
            (&json[0]["name"], &json[1]["share_pct"]),
            (&"=a|b_$1<\x1b,".into(), &Json::Null)
        );
        assert!(written(Format::Markdown).contains(r"| =a\|b\_\$1\<\\u{1b}, | 33.33 |"));
        assert!(
            written(Format::Latex)
                .contains(r"=a\textbar{}b\_\$1\textless{}\textbackslash{}u\{1b\}, & 33.33")
        );
    }

    #[test]
    fn a_suite_named_in_a_heading_stays_text_too() {
        let mut table =
            Table::of([Column::new("p", UnitOfMeasure::Probability, "").under("=x_\x1b")]);
        push_row!(table, 2.5e-9);
        push_row!(table, Value::Undefined);
        assert_eq!(table.formatted(Format::Csv), "'=x_\\u{1b}_p\n0.0000000025\n\"\"\n");
        assert_eq!(table.formatted(Format::Text), "=x_\\u{1b}\n        p\n   <0.001\nundefined\n");
        assert!(table.formatted(Format::Latex).contains(r"{c}{=x\_\textbackslash{}u\{1b\}}"));
    }
}
