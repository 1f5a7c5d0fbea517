//! Groups of tests by the code that they use: a row for each group, and columns of classes.

use std::ops::Range;

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::{ChartContext, page_of, target_of};
use crate::report::{Band, CodeMap, MapRow, Shade, Tone};
use crate::text;
use crate::tui::drawing::canvas::{Canvas, row_of};

/// No more bands are tried than could have so many columns each, the border included.
const MIN_BAND_WIDTH: usize = 5;
/// A name that is cut keeps at least so many columns. Otherwise there are fewer bands.
const MIN_HEADING_WIDTH: usize = 10;
/// A name takes no more columns than this over the bands that follow its own.
const MAX_OVERHANG: usize = 12;
/// The names of so many groups decide the width of their column, up to its limit.
const MEASURED_NAMES: usize = 200;
const MAX_NAME_WIDTH: usize = 36;
/// From this height on there is room for two lines of headings, the cursor's group in words, and the key.
const ROOMY_HEIGHT: u16 = 9;

/// The layout says which columns of the screen the names, the sizes and each class take.
struct MapLayout {
    name_width: usize,
    size_width: usize,
    /// Each band with its cells. These count from the first column after the sizes, and the cell before
    /// those of a band is its border.
    bands: Vec<(Band, Range<usize>)>,
    /// The cells of each class. Classes share a cell where there are too many.
    cells_of_class: Vec<Range<usize>>,
    cell_count: usize,
    /// What the columns are, in words.
    about_columns: String,
}

impl MapLayout {
    /// Finds the most bands whose names can all be read, in one line of headings or in two.
    fn fit(map: &CodeMap, width: usize, has_two_lines: bool) -> Self {
        let names = map.rows.iter().take(MEASURED_NAMES).map(|row| row.name.width());
        let widest_name = names.max().unwrap_or(0).max("group".len());
        let name_width = widest_name.min(width * 3 / 10).min(MAX_NAME_WIDTH);
        let size_width = map.rows[0].tests.to_string().len().max("tests".len()) + 1;
        let cell_count = width.saturating_sub(name_width + size_width);

        let is_readable =
            |heading: &Heading<'_>| heading.width >= heading.name.width().min(MIN_HEADING_WIDTH);
        let mut most_bands = (cell_count / MIN_BAND_WIDTH).max(1);
        loop {
            let layout = Self::with_bands(map, most_bands, name_width, size_width, cell_count);
            if most_bands == 1
                || place_headings(&layout, has_two_lines).iter().flatten().all(is_readable)
            {
                return layout;
            }
            most_bands -= 1;
        }
    }

    fn with_bands(
        map: &CodeMap,
        most_bands: usize,
        name_width: usize,
        size_width: usize,
        cell_count: usize,
    ) -> Self {
        let bands = map.bands(most_bands);
        let widths = band_widths(&bands, cell_count);
        let mut layout = Self {
            name_width,
            size_width,
            bands: Vec::new(),
            cells_of_class: vec![0..0; map.classes.len()],
            cell_count,
            about_columns: map.describe_columns(most_bands),
        };
        let mut border = 0;
        for (band, width) in bands.into_iter().zip(widths) {
            if width == 0 {
                continue;
            }
            let cell = |nth: usize| border + 1 + nth * width / band.classes.len();
            for (nth, &class) in band.classes.iter().enumerate() {
                layout.cells_of_class[class] = cell(nth)..cell(nth + 1).max(cell(nth) + 1);
            }
            layout.bands.push((band, border + 1..border + 1 + width));
            border += 1 + width;
        }
        layout
    }

    /// Whether some cell stands for several classes.
    fn shares_cells(&self) -> bool {
        self.bands.iter().any(|(band, cells)| band.classes.len() > cells.len())
    }
}

/// Shares the cells out among the bands, less a border for each. Up to three quarters go by the widths of
/// their names, and the rest by their numbers of classes.
fn band_widths(bands: &[Band], cells: usize) -> Vec<usize> {
    let room = cells.saturating_sub(bands.len());
    let names_up_to = |limit: usize| bands.iter().map(move |band| band.name.width().min(limit));
    let fits = |limit: &usize| names_up_to(*limit).sum::<usize>() <= room * 3 / 4;
    let limit = (0..=MIN_HEADING_WIDTH).rfind(fits).unwrap_or(0);
    let classes: Vec<usize> = bands.iter().map(|band| band.classes.len()).collect();
    let shares = shares_of(room - names_up_to(limit).sum::<usize>(), &classes);
    names_up_to(limit).zip(shares).map(|(name, share)| name + share).collect()
}

/// Divides a whole number in proportion to the weights, so that the parts add up to it.
fn shares_of(whole: usize, weights: &[usize]) -> Vec<usize> {
    let all = weights.iter().sum::<usize>().max(1);
    let (mut shares, mut weight_so_far, mut given) = (Vec::new(), 0, 0);
    for weight in weights {
        weight_so_far += weight;
        let due = (whole * weight_so_far + all / 2) / all;
        shares.push(due - given);
        given = due;
    }
    shares
}

/// The number of lines of each group. Spare lines go one by one to the group with most tests for each
/// line that it has, so that heights follow sizes.
fn row_heights(rows: &[MapRow], lines: usize) -> Vec<usize> {
    let mut heights = vec![1; rows.len()];
    for _ in rows.len()..lines {
        let crowding = |row: &usize| rows[*row].tests as f64 / heights[*row] as f64;
        if let Some(row) = (0..rows.len()).rev().max_by(|a, b| crowding(a).total_cmp(&crowding(b)))
        {
            heights[row] += 1;
        }
    }
    heights
}

/// Draws the map, turned to the page that has the cursor. Returns the cursor's place among the groups.
pub fn draw(context: &ChartContext<'_>, canvas: &mut Canvas<'_>, area: Rect) -> String {
    let Some(map) = context.chart.map.as_deref().filter(|map| !map.rows.is_empty()) else {
        return String::new();
    };
    let cursor = context.cursor.map(|cursor| cursor.mark);
    let is_roomy = area.height >= ROOMY_HEIGHT;
    let layout = MapLayout::fit(map, area.width.into(), is_roomy);
    let headings = place_headings(&layout, is_roomy);
    let above = (headings.len() as u16).min(area.height - 1);
    let below = if is_roomy { 2 } else { 0 };
    draw_headings(canvas, Rect { height: above, ..area }, &layout, &headings);

    let lines = usize::from(area.height - above - below);
    let shown = page_of(cursor.unwrap_or(0), lines as i32, map.rows.len());
    let mut y = area.y + above;
    for (index, height) in shown.clone().zip(row_heights(&map.rows[shown], lines)) {
        draw_row(context, canvas, Rect { y, height: height as u16, ..area }, &layout, map, index);
        y += height as u16;
    }

    if is_roomy {
        let words = describe_row(map, cursor.unwrap_or(0), area.width.into());
        canvas.line(
            row_of(area, area.height - 2),
            canvas.cut(Tone::Strong, &words, area.width.into()),
        );
        let style = context.style_of(canvas, &context.chart.panels[0].marks[0]);
        draw_key(canvas, row_of(area, area.height - 1), &layout, map, style);
    }
    let crowded = if layout.shares_cells() { ", several to a cell" } else { "" };
    let place =
        cursor.map_or(String::new(), |cursor| format!(" · {}/{}", cursor + 1, map.rows.len()));
    format!("{}{crowded}{place}", layout.about_columns)
}

/// A heading is the name of a band, from the band's border on, with the columns that it may take.
struct Heading<'l> {
    name: &'l str,
    border: usize,
    width: usize,
}

/// The lines of headings from the top down. A name that is wider than its band moves to a line above,
/// where it can run on over the next bands, if that line is free.
fn place_headings(layout: &MapLayout, has_two_lines: bool) -> Vec<Vec<Heading<'_>>> {
    let (mut upper, mut lower): (Vec<Heading<'_>>, _) = (Vec::new(), Vec::new());
    for (band, cells) in &layout.bands {
        let (name, border) = (&*band.name, cells.start - 1);
        let room_above = layout.cell_count - cells.start;
        let is_free = upper.last().is_none_or(|last| last.border + last.width < border);
        if has_two_lines && is_free && name.width() > cells.len() && room_above > cells.len() {
            let width = name.width().min(room_above).min(cells.len() + MAX_OVERHANG);
            upper.push(Heading { name, border, width });
            lower.push(Heading { name: "", border, width: 0 });
        } else {
            lower.push(Heading { name, border, width: cells.len() });
        }
    }
    if upper.is_empty() { vec![lower] } else { vec![upper, lower] }
}

fn draw_headings(
    canvas: &mut Canvas<'_>,
    area: Rect,
    layout: &MapLayout,
    lines: &[Vec<Heading<'_>>],
) {
    let MapLayout { name_width, size_width, .. } = *layout;
    for (line, headings) in lines.iter().enumerate() {
        let (group, tests) = if line + 1 == lines.len() { ("group", "tests") } else { ("", "") };
        let mut spans = vec![
            canvas.name(Tone::Quiet, group, name_width),
            canvas.span(Tone::Quiet, format!("{tests:>size_width$}")),
        ];
        let mut end = 0;
        for heading in headings {
            spans.push(canvas.span(Tone::Quiet, format!("{}│", " ".repeat(heading.border - end))));
            let name = canvas.cut(Tone::Plain, heading.name, heading.width);
            end = heading.border + 1 + name.width();
            spans.push(name);
        }
        canvas.line(row_of(area, line as u16), Line::from(spans));
    }
}

fn symbol(shade: Shade) -> char {
    match shade {
        Shade::All => '█',
        Shade::Most => '▒',
        Shade::Few => '░',
    }
}

/// Draws one group over all lines of `area`. A cell of several classes has the strongest of their shades.
fn draw_row(
    context: &ChartContext<'_>,
    canvas: &mut Canvas<'_>,
    area: Rect,
    layout: &MapLayout,
    map: &CodeMap,
    index: usize,
) {
    let (row, mark) = (&map.rows[index], &context.chart.panels[0].marks[index]);
    let is_cursor = context.is_cursor(mark);
    let mut shades: Vec<Option<Shade>> = vec![None; layout.cell_count];
    for (class, shade) in row.shades() {
        for cell in &mut shades[layout.cells_of_class[class].clone()] {
            *cell = (*cell).max(Some(shade));
        }
    }
    let (style, quiet) = (context.style_of(canvas, mark), canvas.theme.tone(Tone::Quiet));
    let cells_with = |empty: char| {
        let mut cells = Vec::new();
        for (_, band) in &layout.bands {
            cells.push(Span::styled("│", quiet));
            for run in shades[band.clone()].chunk_by(|a, b| a == b) {
                let (character, style) =
                    run[0].map_or((empty, quiet), |shade| (symbol(shade), style));
                cells.push(Span::styled(character.to_string().repeat(run.len()), style));
            }
        }
        Line::from(cells)
    };

    let MapLayout { name_width, size_width, .. } = *layout;
    let label_area = Rect { width: (name_width + size_width) as u16, ..area }.intersection(area);
    let tone = if index == 0 { Tone::Strong } else { Tone::Plain };
    let name = canvas.cut(tone, &row.name, name_width);
    let size = format!("{:>1$}", row.tests, name_width + size_width - name.width());
    canvas.line(label_area, Line::from(vec![name, canvas.span(tone, size)]));
    if is_cursor {
        let cursor =
            if context.is_focused { canvas.theme.cursor() } else { Style::new().underlined() };
        canvas.style(row_of(label_area, 0), cursor);
    }
    let cells_area = Rect { x: label_area.right(), width: area.width - label_area.width, ..area };
    for line in 0..area.height {
        let empty = if row.uses.is_none() {
            '?'
        } else if is_cursor && line == 0 {
            // Dots lead the eye along the cursor's row.
            '·'
        } else {
            ' '
        };
        canvas.line(row_of(cells_area, line), cells_with(empty));
    }
    canvas.target(area, target_of(mark));
}

/// Says what all tests of a group use, with as many names as fit the width.
fn describe_row(map: &CodeMap, index: usize, width: usize) -> String {
    let row = &map.rows[index];
    if row.uses.is_none() {
        return "It is not recorded what this test uses.".into();
    }
    let shared = map.shared_classes(row);
    let is_largest = index == 0 && map.rows[1..].iter().all(|other| other.tests < row.tests);
    let subject = match row.tests {
        1 => "This test uses".into(),
        2 => "Both use".into(),
        tests if is_largest => format!("The largest group: all {tests} use"),
        tests => format!("All {tests} use"),
    };
    let with_names = |count: usize| {
        let names = shared.iter().map(|name| (*name).to_owned());
        format!("{subject} {}.", text::enumerate_some(names, count))
    };
    if shared.is_empty() {
        return format!("No {} under test is used by every test of this group.", map.noun);
    }
    let longer = (2..=shared.len()).map(with_names).take_while(|words| words.width() <= width);
    longer.last().unwrap_or_else(|| with_names(1))
}

fn draw_key(canvas: &mut Canvas<'_>, area: Rect, layout: &MapLayout, map: &CodeMap, style: Style) {
    if layout.bands.is_empty() {
        return;
    }
    let mut spans = vec![canvas.span(Tone::Quiet, map.key_heading())];
    for (shade, meaning) in Shade::KEY {
        spans.push(Span::styled(format!("  {} ", symbol(shade)), style));
        spans.push(canvas.span(Tone::Quiet, meaning));
    }
    canvas.line(area, Line::from(spans));
}

#[cfg(test)]
mod tests {
    use ratatui::buffer::Buffer;

    use super::*;
    use crate::report::{Analysis, Chart, Link, Narrowed, Query, pages};
    use crate::tui::drawing::canvas::Targets;
    use crate::tui::drawing::theme::Theme;

    fn demo_map(likeness: &str) -> Chart {
        let study = crate::store::tests::frozen_demo();
        let analysis = Analysis::new(&study, Narrowed::default()).unwrap();
        let query = Query::new(&analysis, analysis.techniques.clone(), [].into());
        let suite = query.project_analysis().find("rgt");
        let link = Link { suite, likeness: likeness.parse().ok(), ..Link::default() };
        pages::clusters::MAP.page(&query.led_by(&link)).chart.unwrap()
    }

    /// The lines of the map without colour, with the cursor on that group.
    fn lines(chart: &Chart, width: u16, height: u16, cursor: usize) -> Vec<String> {
        let area = Rect::new(0, 0, width, height);
        let mut buffer = Buffer::empty(area);
        let mut canvas =
            Canvas { buffer: &mut buffer, theme: Theme::new(None), targets: Targets::default() };
        super::super::draw(
            chart,
            &mut canvas,
            area,
            Some(chart.panels[0].marks[cursor].cell),
            true,
        );
        (0..height).map(|y| (0..width).map(|x| buffer[(x, y)].symbol()).collect()).collect()
    }

    #[test]
    fn the_group_under_the_cursor_is_in_view_at_every_size() {
        let chart = demo_map("100");
        let rows = &chart.map.as_ref().unwrap().rows;
        for (width, height) in (0..45).flat_map(|width| (0..12).map(move |height| (width, height)))
        {
            for cursor in [0, rows.len() - 1] {
                let start: String = rows[cursor].name.chars().take(5).collect();
                let is_shown =
                    lines(&chart, width, height, cursor).iter().any(|it| it.starts_with(&start));
                assert!(is_shown || width < 20 || height == 0, "{width}x{height}");
            }
        }
    }

    #[test]
    fn few_groups_fill_the_room_and_the_key_is_last() {
        let chart = demo_map("50");
        for (width, height) in [(78, 17), (158, 42)] {
            let lines = lines(&chart, width, height, 0);
            let [.., last_row, words, key] = &lines[..] else { panic!("too few lines") };
            assert!(last_row.contains('│') && words.starts_with("The largest group"), "{lines:#?}");
            assert!(key.contains("█ all  ▒ half or more  ░ fewer"), "{key}");
            assert!(lines.iter().any(|line| line.ends_with(['█', '▒', '░'])), "{lines:#?}");
        }
    }
}
