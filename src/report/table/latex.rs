//! A table as a `tabular` for booktabs.

use std::collections::BTreeSet;

use unicode_width::UnicodeWidthStr;

use super::Table;
use super::best::Place;
use crate::text::{printable, wrap};

/// The least width, in characters, to which notes are broken.
const MIN_NOTE_WIDTH: usize = 50;

/// Makes text safe to stand in a LaTeX document.
pub fn escape(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        '[' | ']' | '*' => format!("{{{c}}}"),
        '\\' => "\\textbackslash{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '<' => "\\textless{}".into(),
        '>' => "\\textgreater{}".into(),
        '|' => "\\textbar{}".into(),
        '`' => "\\textasciigrave{}".into(),
        'ρ' => "$\\rho$".into(),
        'τ' => "$\\tau$".into(),
        _ => c.to_string(),
    });
    // Twice, as the first pass leaves a pair in `---`. A pair would be set as a dash.
    escaped.collect::<String>().replace("--", "-{}-").replace("--", "-{}-")
}

impl Table {
    pub fn latex(&self) -> String {
        self.latex_with_bold(&BTreeSet::new())
    }

    pub(super) fn latex_with_bold(&self, bold: &BTreeSet<Place>) -> String {
        let row = |cells: &[String]| format!("{} \\\\\n", cells.join(" & "));
        let mut out =
            format!("\\begin{{tabular}}{{{}}}\n\\toprule\n", self.alignments("l", "r").concat());
        let (mut spans, mut rules, mut first) = (Vec::new(), String::new(), 1);
        for (group, count) in self.groups() {
            spans.push(format!("\\multicolumn{{{count}}}{{c}}{{{}}}", escape(&printable(group))));
            if !group.is_empty() {
                rules += &format!("\\cmidrule(lr){{{first}-{}}}", first + count - 1);
            }
            first += count;
        }
        if !spans.is_empty() {
            out += &format!("{}{rules}\n", row(&spans));
        }
        out += &row(&self.headings(false, escape));
        let mut previous_is_summary = None;
        for (index, (mut line, source)) in self.lines(escape).zip(&self.rows).enumerate() {
            for &(_, column) in bold.range((index, 0)..(index + 1, 0)) {
                line[column] = format!("\\textbf{{{}}}", line[column]);
            }
            // A rule stands above the first row, and wherever the summaries begin or end.
            if previous_is_summary != Some(source.is_summary) {
                out += "\\midrule\n";
            }
            previous_is_summary = Some(source.is_summary);
            out += &row(&line);
        }
        out + "\\bottomrule\n" + &self.latex_notes() + "\\end{tabular}\n"
    }

    /// Rows that span the table. They are broken to about its width, as a `tabular` breaks no line.
    fn latex_notes(&self) -> String {
        let widths = self.headings(false, str::to_owned).into_iter().map(|it| it.width() + 2);
        let width = widths.sum::<usize>().max(MIN_NOTE_WIDTH);
        let mut rows = String::new();
        for line in wrap(&printable(&self.notes.join(" ")), |line| line.width() <= width) {
            let (columns, line) = (self.columns.len(), escape(&line));
            rows += &format!("\\multicolumn{{{columns}}}{{l}}{{\\footnotesize {line}}} \\\\\n");
        }
        rows
    }
}
