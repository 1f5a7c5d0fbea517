//! A table as a `tabular` for booktabs.

use super::table::Table;
use crate::text::printable;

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
    pub(super) fn latex(&self) -> String {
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
        let mut was_summary = None;
        for (line, of) in self.lines(escape).zip(&self.rows) {
            if was_summary.replace(of.is_summary) != Some(of.is_summary) {
                out += "\\midrule\n";
            }
            out += &row(&line);
        }
        out + "\\bottomrule\n\\end{tabular}\n"
    }
}
