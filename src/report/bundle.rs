//! Every table and chart of a study as files, with a page that leads to them.

use anyhow::Result;

use super::chart::figure::Picture;
use super::page::{PageAxes, PageSpec};
use super::pages::PAGES;
use super::query::Query;
use super::table::format::Format;
use super::table::{Table, latex};
use crate::study::Named;
use crate::text::{capitalised, printable};

/// The index shows tables up to this long, and only links to longer ones.
const MAX_ROWS_SHOWN: usize = 40;
const STYLE: &str = "body{font:15px/1.5 system-ui,sans-serif;max-width:62rem;margin:2rem auto;padding:0 1rem;color:#222;background:#fff}\
h2{margin-top:2.5rem;border-top:1px solid #ddd;padding-top:1rem}img{max-width:100%}figure{margin:1rem 0}nav{columns:3 14rem}nav a{display:block}\
div{overflow-x:auto}table{border-collapse:collapse;font-variant-numeric:tabular-nums}th,td{padding:.1rem .6rem;white-space:nowrap}\
th{border-bottom:1px solid #888}.l{text-align:left}.r{text-align:right}";

/// The raw listings: tables with a row for each test, dependency or drawn suite. They are nearly all
/// of a bundle's size, and no paper prints them.
const LISTINGS: &[&str] = &[
    "surplus",
    "drawn-suites",
    "test-dependencies",
    "files",
    "methods",
    "cluster-members",
    "cluster-dependencies",
    "affected",
    "tests",
    "fragile-tests",
    "failing-tests",
];

/// The contents of a bundle say what it holds besides the usual tables.
pub struct BundleContents<'a> {
    /// The formats in which each chart is saved.
    pub pictures: &'a [Picture],
    pub has_listings: bool,
}

impl BundleContents<'_> {
    /// How many steps [`bundle`] will announce.
    pub fn steps(&self) -> usize {
        self.pages().count()
    }

    /// Pages that need a test, a dependency or a mutant to be named are never among them.
    fn pages(&self) -> impl Iterator<Item = &'static PageSpec> {
        PAGES.iter().copied().filter(|spec| {
            spec.argument.needed_option().is_none()
                && (self.has_listings || !LISTINGS.contains(&spec.name))
        })
    }
}

/// Tells `on_step` the name of each page as that is begun, and hands `save` each file's path within
/// the folder, and its content. Pages without a row are left out.
pub fn bundle(
    query: &Query<'_>,
    wanted: &BundleContents<'_>,
    on_step: &dyn Fn(&str),
    save: &mut dyn FnMut(&str, &[u8]) -> Result<()>,
) -> Result<()> {
    let mut contents = String::new();
    let mut sections = String::new();
    let mut latex_tables = String::new();
    for spec in wanted.pages() {
        on_step(spec.name);
        let queries = spec.queries(query);
        let table = spec.table(&queries);
        if table.rows.is_empty() {
            continue;
        }
        let name = spec.name;
        let links = save_table(name, &table, save)?;
        let caption = caption(spec);
        let number_in_paper = spec.short_citation().map(|it| format!("({it})")).unwrap_or_default();
        contents += &format!("<a href=\"#{name}\">{name} {number_in_paper}</a>\n");
        sections += &format!("<h2 id=\"{name}\">{name}</h2>\n<p>{} {links}</p>\n", html(&caption));
        let is_short = table.rows.len() <= MAX_ROWS_SHOWN;
        if is_short {
            sections += &html_table(&table);
        }
        if spec.has_chart {
            sections += &save_figures(spec, &queries, wanted.pictures, save)?;
        }
        if spec.paper.is_some() && (spec.axes == PageAxes::STUDY || is_short) {
            latex_tables += &format!(
                "\\begin{{table}}[ht]\\centering\\caption{{{}}}\\medskip\n\\fitted{{\\input{{tables/{name}}}}}\n\\end{{table}}\n",
                latex::escape(&caption)
            );
        }
    }
    if !wanted.has_listings {
        contents += "<a href=\"#left-out\">left out</a>\n";
        sections += &left_out_section();
    }
    save("tables.tex", format!("{PREAMBLE}{latex_tables}\\end{{document}}\n").as_bytes())?;
    save("index.html", index_page(query, &contents, &sections).as_bytes())
}

/// Names the listings, and says how to get them.
fn left_out_section() -> String {
    let mut section = String::from(
        "<h2 id=\"left-out\">Left out</h2>\n<p>These raw listings are not in this bundle. \
         <code>rtscope bundle --listings</code> adds them, and <code>rtscope report NAME</code> \
         prints one.</p>\n<ul>\n",
    );
    for spec in PAGES.iter().filter(|spec| LISTINGS.contains(&spec.name)) {
        section += &format!("<li><code>{}</code>: {}</li>\n", spec.name, html(spec.about));
    }
    section + "</ul>\n"
}

fn caption(spec: &PageSpec) -> String {
    let about = capitalised(spec.about);
    match spec.citation() {
        Some(citation) => format!("{about}, as {citation}."),
        None => format!("{about}."),
    }
}

/// Saves the table in every format, and returns the HTML links to those files.
fn save_table(
    name: &str,
    table: &Table,
    save: &mut dyn FnMut(&str, &[u8]) -> Result<()>,
) -> Result<String> {
    let mut links = Vec::new();
    for &format in Format::ALL {
        let path = format!("tables/{name}.{}", format.extension());
        save(&path, table.formatted(format).as_bytes())?;
        links.push(format!("<a href=\"{path}\">{}</a>", format.name()));
    }
    Ok(links.join(" "))
}

fn index_page(query: &Query<'_>, contents: &str, sections: &str) -> String {
    let projects: Vec<&str> =
        query.analysis.projects.iter().map(|analysed| &*analysed.project.name).collect();
    let title = html(&format!("Test selection in {}", projects.join(", ")));
    let ignoring =
        super::wording::ignoring(&query.ignored).map(|it| format!(", {it}")).unwrap_or_default();
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>{title}</title>\n<style>{STYLE}</style>\n<h1>{title}</h1>\n\
         <p>Measured by rtscope {}{ignoring}. <a href=\"tables.tex\">tables.tex</a> sets the papers' tables.</p>\n<nav>\n{contents}</nav>\n{sections}</html>\n",
        env!("CARGO_PKG_VERSION")
    )
}

const PREAMBLE: &str = r"\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,graphicx}
\newcommand{\fitted}[1]{\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}}
\begin{document}
\section*{Tables}
";

/// Saves the chart of each query, and returns the HTML that shows them.
fn save_figures(
    spec: &PageSpec,
    queries: &[Query<'_>],
    pictures: &[Picture],
    save: &mut dyn FnMut(&str, &[u8]) -> Result<()>,
) -> Result<String> {
    let (mut section, mut stems) = (String::new(), Vec::new());
    for query in queries {
        let Some(chart) = spec.page(query).chart.filter(|chart| !chart.panels.is_empty()) else {
            continue;
        };
        // Names that differ only in what a file's name cannot hold must not share a file.
        let mut stem = spec.stem(query);
        if stems.contains(&stem.to_lowercase()) {
            stem += &format!("-{}", stems.len());
        }
        stems.push(stem.to_lowercase());
        let mut links = Vec::new();
        for &kind in pictures {
            let path = format!("figures/{stem}.{}", kind.name());
            save(&path, &chart.picture(kind)?)?;
            links.push(format!("<a href=\"{path}\">{}</a>", kind.name()));
        }
        let (title, links) = (html(&chart.title), links.join(" "));
        let figure = format!(
            "<figure><img src=\"figures/{stem}.svg\" alt=\"{title}\" loading=\"lazy\"><figcaption>{links}</figcaption></figure>"
        );
        if spec.axes == PageAxes::STUDY || queries.len() == 1 {
            section += &format!("{figure}\n");
        } else {
            section += &format!("<details><summary>{title}</summary>{figure}</details>\n");
        }
    }
    Ok(section)
}

fn html(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

fn html_table(table: &Table) -> String {
    let sides = table.alignments("l", "r");
    let row = |tag: &str, cells: Vec<String>| {
        let cells = cells
            .iter()
            .zip(&sides)
            .map(|(cell, side)| format!("<{tag} class=\"{side}\">{cell}</{tag}>"));
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    };
    let body: String = table.lines(html).map(|cells| row("td", cells)).collect();
    let (head, notes) = (row("th", table.headings(true, html)), html(&table.notes.join(" ")));
    format!("<div><table>\n{head}{body}</table></div>\n<p><small>{notes}</small></p>\n")
}

#[cfg(test)]
mod tests {
    use super::LISTINGS;
    use crate::report::pages::find;

    #[test]
    fn each_listing_is_a_documented_page_that_no_paper_prints() {
        for name in LISTINGS {
            assert!(find(name).is_some_and(|spec| spec.paper.is_none()), "{name}");
            assert!(include_str!("../../docs/sharing.md").contains(&format!("`{name}`")), "{name}");
        }
    }
}
