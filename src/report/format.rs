//! Writes a table out. In every format, text from a subject stays text.

use std::io::{self, Write};

use serde_json::{Map, Value};
use unicode_width::UnicodeWidthStr;

use super::table::{Cell, Table};
use crate::study::named_enum;
use crate::text::printable;

named_enum! {
    pub enum Format {
        Text = "text",
        Csv = "csv",
        Json = "json",
        Markdown = "md",
        Latex = "latex",
    }
}

impl Table {
    pub fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Text => self.write_text(out),
            Format::Csv => self.write_csv(out),
            Format::Json => self.write_json(out),
            Format::Markdown => self.write_markdown(out),
            Format::Latex => self.write_latex(out),
        }
    }

    /// The header and then each row, as people read them.
    fn lines(&self, escape: fn(&str) -> String) -> Vec<Vec<String>> {
        let header = self.columns.iter().map(|name| escape(name)).collect();
        let shown = |cell: &Cell| match cell {
            Cell::Text(text) | Cell::Commit { short: text, .. } => escape(&printable(text)),
            Cell::Count(count) => count.to_string(),
            Cell::Number(number) => format!("{number:.2}"),
            Cell::Flag(flag) => if *flag { "yes" } else { "no" }.into(),
            Cell::Unknown => "-".into(),
        };
        std::iter::once(header)
            .chain(self.rows.iter().map(|row| row.iter().map(shown).collect()))
            .collect()
    }

    fn alignments<'a>(&self, left: &'a str, right: &'a str) -> Vec<&'a str> {
        (0..self.columns.len())
            .map(|column| if self.is_numeric(column) { right } else { left })
            .collect()
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let lines = self.lines(str::to_owned);
        let width =
            |column: usize| lines.iter().map(|line| line[column].width()).max().unwrap_or(0);
        let layout: Vec<_> =
            (0..self.columns.len()).map(|at| (width(at), self.is_numeric(at))).collect();
        for line in &lines {
            let cells = line.iter().zip(&layout).map(|(cell, (width, is_numeric))| {
                let padding = " ".repeat(width - cell.width());
                if *is_numeric { padding + cell } else { cell.clone() + &padding }
            });
            writeln!(out, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }

    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        // Through a buffer, because the csv crate hides a closed pipe in an error of its own.
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(self.columns)?;
        for row in &self.rows {
            writer.write_record(row.iter().map(|cell| match cell {
                Cell::Text(text) | Cell::Commit { full: text, .. } => {
                    // A spreadsheet would run this as a formula.
                    let guard =
                        if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
                    format!("{guard}{}", printable(text))
                }
                Cell::Count(count) => count.to_string(),
                Cell::Number(number) => rounded(*number).to_string(),
                Cell::Flag(flag) => flag.to_string(),
                Cell::Unknown => String::new(),
            }))?;
        }
        out.write_all(&writer.into_inner().map_err(|error| error.into_error())?)
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let value = |cell: &Cell| match cell {
            Cell::Text(text) | Cell::Commit { full: text, .. } => Value::from(text.as_str()),
            Cell::Count(count) => Value::from(*count),
            Cell::Number(number) => Value::from(rounded(*number)),
            Cell::Flag(flag) => Value::from(*flag),
            Cell::Unknown => Value::Null,
        };
        write!(out, "[")?;
        for (index, row) in self.rows.iter().enumerate() {
            let names = self.columns.iter().map(|name| name.to_string());
            let object: Map<String, Value> = names.zip(row.iter().map(value)).collect();
            write!(out, "{}\n  {}", if index == 0 { "" } else { "," }, Value::Object(object))?;
        }
        writeln!(out, "\n]")
    }

    fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        let escape = |text: &str| {
            let is_markup = |c: char| "\\`*_[]<>|~&$!#".contains(c);
            text.chars().flat_map(|c| is_markup(c).then_some('\\').into_iter().chain([c])).collect()
        };
        for (index, line) in self.lines(escape).iter().enumerate() {
            writeln!(out, "| {} |", line.join(" | "))?;
            if index == 0 {
                writeln!(out, "| {} |", self.alignments("---", "--:").join(" | "))?;
            }
        }
        Ok(())
    }

    fn write_latex(&self, out: &mut dyn Write) -> io::Result<()> {
        let escape = |text: &str| {
            let escaped = text.chars().map(|c| match c {
                '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
                '[' | ']' | '*' => format!("{{{c}}}"),
                '\\' => "\\textbackslash{}".into(),
                '~' => "\\textasciitilde{}".into(),
                '^' => "\\textasciicircum{}".into(),
                '<' => "\\textless{}".into(),
                '>' => "\\textgreater{}".into(),
                '|' => "\\textbar{}".into(),
                _ => c.to_string(),
            });
            escaped.collect()
        };
        writeln!(out, "\\begin{{tabular}}{{{}}}\n\\toprule", self.alignments("l", "r").concat())?;
        for (index, line) in self.lines(escape).iter().enumerate() {
            writeln!(
                out,
                "{} \\\\{}",
                line.join(" & "),
                if index == 0 { "\n\\midrule" } else { "" }
            )?;
        }
        writeln!(out, "\\bottomrule\n\\end{{tabular}}")
    }
}

fn rounded(number: f64) -> f64 {
    (number * 1e6).round() / 1e6
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::table::push_row;

    fn written(format: Format) -> String {
        let mut table = Table::new(&["name", "share_pct"]);
        push_row!(table, "=a|b_$1<\x1b,", 100.0 / 3.0);
        push_row!(table, "é", None::<f64>);
        let mut out = Vec::new();
        table.write(format, &mut out).unwrap();
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn names_stay_text_and_unknown_is_not_zero() {
        assert_eq!(written(Format::Csv), "name,share_pct\n\"'=a|b_$1<\\u{1b},\",33.333333\né,\n");
        assert_eq!(
            written(Format::Text),
            "name             share_pct\n=a|b_$1<\\u{1b},      33.33\né                        -\n"
        );
        let json: Value = serde_json::from_str(&written(Format::Json)).unwrap();
        assert_eq!(
            (&json[0]["name"], &json[1]["share_pct"]),
            (&"=a|b_$1<\x1b,".into(), &Value::Null)
        );
        assert!(written(Format::Markdown).contains(r"| =a\|b\_\$1\<\\u{1b}, | 33.33 |"));
        assert!(
            written(Format::Latex)
                .contains(r"=a\textbar{}b\_\$1\textless{}\textbackslash{}u\{1b\}, & 33.33")
        );
    }
}
