//! The evidence for an answer: a page's sentences, chart and table as HTML.

use anyhow::Result;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use super::packing::pack;
use super::templates::Templates;
use crate::report::chart::Chart;
use crate::report::chart::figure::{FigureOptions, FigureSize, Length, Picture};
use crate::report::page::{Page, PageAxes, PageSpec};
use crate::report::pages;
use crate::report::prose::Tone;
use crate::report::query::{Link, Query, Route};
use crate::report::table::{Cell, Row, Value};
use crate::text::printable;

/// Of a longer table the page shows this many rows, and says so.
const MAX_ROWS: usize = 100;
/// The width that a chart has on a phone.
const NARROW_POINTS: f64 = 270.0;

/// The placement of a piece of evidence decides how many bytes it is worth.
#[derive(Clone, Copy, PartialEq)]
pub enum Placement {
    /// It is seen at once, so its charts are drawn a second time for a phone.
    Unfolded,
    Folded,
    /// It is folded, and only the script can show it.
    Packed,
}

/// A body is a piece of HTML, as it is or packed.
#[derive(Serialize)]
pub struct Body {
    content: String,
    is_packed: bool,
}

/// The evidence is what `evidence.html` shows of one page.
#[derive(Default, Serialize)]
struct Evidence {
    /// Each paragraph in pieces, with whether the piece is stressed.
    lead: Vec<Vec<(String, bool)>>,
    charts: Vec<Figure>,
    statements: Vec<Statement>,
    tables: Vec<ShownTable>,
    notes: Vec<String>,
    if_empty: &'static str,
}

/// A figure is a chart as an SVG element, and the sentences that say how to read it.
#[derive(Serialize)]
struct Figure {
    title: String,
    svg: String,
    narrow_svg: Option<String>,
    notes: Vec<String>,
}

/// A statement is a row of a page that is a list, with what bears it out: a commit or another page.
#[derive(Serialize)]
struct Statement {
    tag: String,
    /// Whether the tag is good news, bad news or neither.
    style: &'static str,
    sentence: String,
    commit: Option<String>,
    body: Option<Body>,
}

/// A shown table has the first rows of a table, as text.
#[derive(Serialize)]
struct ShownTable {
    title: String,
    /// The name by which `rtscope report` prints it, if there is one.
    name: Option<&'static str>,
    is_folded: bool,
    groups: Vec<(String, usize)>,
    columns: Vec<ShownColumn>,
    rows: Vec<ShownRow>,
    all_rows: usize,
}

/// A shown column is a heading, with the sentence that says what it means.
#[derive(Serialize)]
struct ShownColumn {
    heading: String,
    meaning: &'static str,
    is_numeric: bool,
}

/// A shown row has the text of each cell, and the address of the commit that the cell leads to.
#[derive(Serialize)]
struct ShownRow {
    style: &'static str,
    cells: Vec<(String, Option<String>)>,
}

/// The evidence of a view's page, together with the pages that it names.
pub fn of_view(
    spec: &'static PageSpec,
    query: &Query<'_>,
    page: &Page,
    placement: Placement,
    templates: &Templates,
) -> Result<Body> {
    let mut evidence = Evidence::of(spec, query, page, placement)?;
    for link in page.beside.iter().chain(&page.below) {
        let (Some(spec), query) = (link.route.page(), query.led_by(link)) else { continue };
        let other = Evidence::of(spec, &query, &spec.page(&query), placement)?;
        evidence.charts.extend(other.charts);
        evidence.tables.extend(other.tables);
    }
    let links: Vec<Option<&Link>> = page.table.rows.iter().map(|row| row.link(1)).collect();
    for (index, statement) in evidence.statements.iter_mut().enumerate() {
        let Some(link) = links[index] else { continue };
        let (Some(linked), query) = (link.route.page(), query.led_by(link)) else { continue };
        // Only one chart of each kind is worth its full size. A list that is made for each project
        // leads to those of the views.
        let is_repeated = spec.axes != PageAxes::STUDY
            || links[index + 1..].iter().flatten().any(|later| later.route == link.route);
        let of_statement = if is_repeated { Placement::Packed } else { Placement::Folded };
        let linked_page = linked.page(&query);
        let mut linked_evidence = Evidence::of(linked, &query, &linked_page, of_statement)?;
        if !linked_page.answer.is_empty() {
            linked_evidence.lead.insert(0, vec![(linked_page.answer, true)]);
        }
        statement.body = Some(linked_evidence.render(of_statement, templates)?);
    }
    evidence.render(placement, templates)
}

impl Evidence {
    fn of(
        spec: &'static PageSpec,
        query: &Query<'_>,
        page: &Page,
        placement: Placement,
    ) -> Result<Self> {
        let mut evidence = Self::default();
        for paragraph in page.lead.0.iter().filter(|paragraph| !paragraph.text.is_empty()) {
            let label = paragraph.lead.iter().map(|(_, text)| (text.clone(), true));
            let stressed = |(tone, text): &(Tone, String)| (text.clone(), *tone == Tone::Strong);
            evidence.lead.push(label.chain(paragraph.text.iter().map(stressed)).collect());
        }
        if page.table.rows.is_empty() {
            evidence.if_empty = page.if_empty;
            return Ok(evidence);
        }
        // A chart's notes include those of its table, and the lead may have said some of them.
        let lead = page.lead.to_string();
        let is_new = |note: &String| !lead.contains(note);
        let chart = page.chart.as_ref().filter(|chart| !chart.panels.is_empty());
        if let Some(chart) = chart {
            let mut figure = figure(chart, placement)?;
            figure.notes.retain(is_new);
            evidence.charts.push(figure);
        } else {
            evidence.notes = page.table.notes.clone();
            evidence.notes.retain(is_new);
        }
        if page.is_list {
            evidence.statements = page.table.rows.iter().map(|row| statement(query, row)).collect();
        } else {
            evidence.tables.push(shown_table(spec, query, page, chart.is_some()));
        }
        Ok(evidence)
    }

    fn render(&self, placement: Placement, templates: &Templates) -> Result<Body> {
        let html = templates.render("evidence.html", self)?;
        let is_packed = placement == Placement::Packed;
        Ok(Body { content: if is_packed { pack(&html)? } else { html }, is_packed })
    }
}

fn figure(chart: &Chart, placement: Placement) -> Result<Figure> {
    let options = FigureOptions { has_notes: false, ..FigureOptions::default() };
    let wide = chart.figure(&options);
    let mut narrow_svg = None;
    if placement == Placement::Unfolded {
        let size = FigureSize::new(Some(Length::points(NARROW_POINTS)), None)?;
        let narrow = chart.figure(&FigureOptions { size, ..options });
        narrow_svg = Some(String::from_utf8(narrow.picture(Picture::Svg)?)?);
    }
    let svg = String::from_utf8(wide.picture(Picture::Svg)?)?;
    Ok(Figure { title: chart.title.clone(), svg, narrow_svg, notes: wide.notes })
}

fn statement(query: &Query<'_>, row: &Row) -> Statement {
    let text = |column: usize| {
        row.cells.get(column).map(|cell| cell.value.show(Default::default())).unwrap_or_default()
    };
    let commit = row.link(1).and_then(|link| commit_address(query, link));
    let style = match row.tone {
        Some(Tone::Added) => "good",
        Some(Tone::Problem | Tone::Removed) => "bad",
        _ => "plain",
    };
    Statement { style, tag: text(0), sentence: text(1), commit, body: None }
}

fn shown_table(spec: &PageSpec, query: &Query<'_>, page: &Page, has_chart: bool) -> ShownTable {
    let table = &page.table;
    let mut columns = Vec::new();
    for (index, column) in table.columns.iter().enumerate() {
        let (heading, is_numeric) = (column.heading.clone(), table.is_numeric(index));
        columns.push(ShownColumn { heading, meaning: column.meaning, is_numeric });
    }
    let mut rows = Vec::new();
    for row in table.rows.iter().take(MAX_ROWS) {
        let style = if row.is_published {
            "published"
        } else if row.is_summary {
            "summary"
        } else {
            "measured"
        };
        let mut cells = Vec::new();
        for (Cell { value, link, .. }, column) in row.cells.iter().zip(&table.columns) {
            let link = link.as_deref().filter(|_| *value != Value::Unknown);
            cells.push((value.show(column.unit), link.and_then(|it| commit_address(query, it))));
        }
        rows.push(ShownRow { style, cells });
    }
    ShownTable {
        title: page.title.clone(),
        name: pages::find(spec.name).map(|listed| listed.name),
        is_folded: has_chart,
        groups: table.groups().into_iter().map(|(group, span)| (group.into(), span)).collect(),
        columns,
        rows,
        all_rows: table.rows.len(),
    }
}

/// The fragment at which the script shows the commit, if the link leads to one that the page has.
/// It has none of a project of releases, or for a union that the analysis has added.
fn commit_address(query: &Query<'_>, link: &Link) -> Option<String> {
    let position = link.position.filter(|_| link.route == Route::Commit)?;
    let query = query.led_by(link);
    if query.project().is_of_releases() || query.own_suites().all(|it| it != query.focus.suite) {
        return None;
    }
    let number = position.number().to_string();
    let mut parts = vec![
        ("project", &*query.project().name),
        ("suite", query.suite_name(query.focus.suite)),
        ("technique", query.focus.technique.name()),
        ("commit", &number),
    ];
    parts.extend(query.detail.test().map(|test| ("test", &**test)));
    let encoded = |(key, value)| {
        format!("{key}={}", utf8_percent_encode(&printable(value), NON_ALPHANUMERIC))
    };
    Some(format!("#{}", parts.into_iter().map(encoded).collect::<Vec<_>>().join("&")))
}
