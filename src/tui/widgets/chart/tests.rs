//! Draws made-up charts, and reads what is on the screen.

use ratatui::buffer::Buffer;
use ratatui::style::Modifier;

use super::*;
use crate::measure::Spread;
use crate::report::{Panel, UnitOfMeasure};
use crate::tui::drawing::ascii;
use crate::tui::drawing::canvas::Targets;
use crate::tui::drawing::theme::Theme;
use crate::tui::input::action::Direction::{Backward, Forward};
use crate::tui::input::action::{Action, Motion};

const SHAPES: [Shape; 9] = [
    Shape::Bars,
    Shape::Ranking,
    Shape::Boxes,
    Shape::Columns,
    Shape::Heat,
    Shape::Scatter,
    Shape::Slope,
    Shape::Survival,
    Shape::TradeOff(UnitOfMeasure::Count),
];
const SUITES: [&str; 3] = ["manual", "random", "search-based"];
const DOWN: Action = Action::Move(Motion::Line(Forward));
const UP: Action = Action::Move(Motion::Line(Backward));
const RIGHT: Action = Action::Across(Forward);

/// Makes a chart from a row of values for each category. A mark's cell is its category and its
/// series, and a value that is not a number is unknown.
fn chart_of(shape: Shape, series: &[&str], rows: &[(&str, &[f64])]) -> Chart {
    let mut chart = Chart::new(shape, "technique", "tests selected", UnitOfMeasure::Percent);
    chart.direction = "lower is better";
    chart.series = series.iter().map(|name| name.to_string()).collect();
    let mut panel = Panel::default();
    for (category, (name, values)) in rows.iter().enumerate() {
        panel.categories.push(name.to_string());
        for (series, &value) in values.iter().enumerate() {
            let y = Some(value).filter(|value| !value.is_nan());
            panel.marks.push(Mark {
                series,
                category,
                x: 7.0 * category as f64 + 30.0 * series as f64,
                y,
                sample: None,
                spread: y.and_then(|y| Spread::of([0.0, y / 2.0, y, 2.0 * y, 100.0])),
                suite: None,
                cell: (category, series),
                note: String::new(),
            });
        }
    }
    chart.panels.push(panel);
    chart
}

fn headline(shape: Shape) -> Chart {
    let rows: [(&str, &[f64]); 3] =
        [("file", &[26.6, 28.1, 31.9]), ("method", &[9.2, 6.3, 4.4]), ("edge", &[4.1, 4.0, 3.9])];
    chart_of(shape, &SUITES, &rows)
}

/// Makes a chart of three panels that fit no screen, with wide characters and unknown values.
fn crowded(shape: Shape) -> Chart {
    let mut random = fastrand::Rng::with_seed(7);
    let mut value = || if random.u8(..8) == 0 { f64::NAN } else { f64::from(random.u8(..=100)) };
    let values: Vec<[f64; 5]> = (0..20).map(|_| std::array::from_fn(|_| value())).collect();
    let names: Vec<String> =
        (0..20).map(|nth| format!("{}{nth}", "試験\t".repeat(nth % 7))).collect();
    let rows: Vec<_> = names.iter().zip(&values).map(|(name, row)| (&name[..], &row[..])).collect();
    let mut chart = chart_of(shape, &["a", "", "a very long name of a series", "d", "試験"], &rows);
    for nth in 1..3 {
        let mut panel = Panel { title: format!("panel {nth}"), ..chart.panels[0].clone() };
        panel.is_published = nth == 2;
        for mark in &mut panel.marks {
            mark.cell.0 += 100 * nth;
        }
        chart.panels.push(panel);
    }
    chart
}

/// What a chart has drawn, without colours, in an area that has a margin of one cell around it.
struct Drawn {
    buffer: Buffer,
    targets: Targets,
    area: Rect,
}

impl Drawn {
    fn new(chart: &Chart, width: u16, height: u16, cursor: Option<CellIndex>) -> Self {
        let mut buffer = Buffer::empty(Rect::new(0, 0, width + 2, height + 2));
        let area = Rect::new(1, 1, width, height);
        let mut canvas =
            Canvas { buffer: &mut buffer, theme: Theme::new(None), targets: Targets::default() };
        draw(chart, &mut canvas, area, cursor, true);
        let targets = canvas.targets;
        Self { buffer, targets, area }
    }

    fn lines(&self) -> Vec<String> {
        let line = |row: Rect| row.positions().map(|at| self.buffer[at].symbol()).collect();
        self.area.rows().map(line).collect()
    }

    fn text(&self) -> String {
        self.lines().join("\n")
    }

    fn row_with(&self, text: &str) -> usize {
        let row = self.lines().iter().position(|line| line.contains(text));
        row.unwrap_or_else(|| panic!("no {text} in\n{}", self.text()))
    }

    /// Returns the cells of the table to which a click on the cursor leads.
    fn clicks_on_cursor(&self) -> Vec<CellIndex> {
        let at_cursor = self
            .area
            .positions()
            .filter(|at| self.buffer[*at].modifier.contains(Modifier::REVERSED));
        let cell = |target| if let Target::Cell(_, cell) = target { Some(cell) } else { None };
        at_cursor.filter_map(|at| cell(self.targets.at(at.x, at.y)?)).collect()
    }
}

#[test]
fn every_shape_stays_within_its_area_at_every_size() {
    for shape in SHAPES {
        let empty = Chart::new(shape, "", "", UnitOfMeasure::Count);
        let [unknown, zero, negative] =
            [f64::NAN, 0.0, -3.0].map(|value| chart_of(shape, &[""], &[("only", &[value])]));
        for chart in [headline(shape), crowded(shape), empty, unknown, zero, negative] {
            let last = chart.marks().last().map(|mark| mark.cell);
            for (width, height) in [0, 1, 2, 5, 9, 20, 36, 78]
                .into_iter()
                .flat_map(|width| [0, 1, 2, 3, 4, 6, 8, 21].map(|height| (width, height)))
            {
                let drawn = Drawn::new(&chart, width, height, last.filter(|_| height % 3 > 0));
                let mut outside =
                    drawn.buffer.area.positions().filter(|at| !drawn.area.contains(*at));
                assert!(
                    outside.all(|at| drawn.buffer[at].symbol() == " "),
                    "{shape:?} at {width}x{height}"
                );
            }
        }
    }
}

#[test]
fn every_shape_fills_its_area_and_names_its_axis() {
    for shape in SHAPES {
        for (width, height) in [(36, 8), (78, 17), (158, 42)] {
            let drawn = Drawn::new(&headline(shape), width, height, Some((0, 0)));
            let (lines, text) = (drawn.lines(), drawn.text());
            assert!(lines[0].contains("(%, lower is better)"), "{text}");
            let used = lines.iter().filter(|line| !line.trim().is_empty()).count();
            assert!(used * 10 >= usize::from(height) * 9, "{text}");
            let reach = lines[1..].iter().map(|line| line.trim_end().chars().count()).max();
            assert!(reach.unwrap() * 10 >= usize::from(width) * 9, "{text}");
        }
    }
}

#[test]
fn every_shape_has_a_form_in_ascii() {
    for shape in SHAPES {
        for (width, height) in [(78, 17), (158, 42)] {
            let mut chart = headline(shape);
            chart.panels.push(Panel { is_published: true, ..chart.panels[0].clone() });
            let mut drawn = Drawn::new(&chart, width, height, Some((0, 0)));
            ascii::simplify(&mut drawn.buffer);
            assert!(drawn.text().is_ascii() && !drawn.text().contains('?'), "{}", drawn.text());
        }
    }
}

#[test]
fn the_cursor_is_in_view_at_every_mark() {
    for shape in SHAPES {
        let chart = crowded(shape);
        for mark in chart.marks().filter(|mark| mark.y.is_some()).step_by(13) {
            let drawn = Drawn::new(&chart, 78, 17, Some(mark.cell));
            let is_reversed = |at| drawn.buffer[at].modifier.contains(Modifier::REVERSED);
            assert!(drawn.area.positions().any(is_reversed), "{:?}\n{}", mark.cell, drawn.text());
        }
    }
}

#[test]
fn a_click_on_a_value_leads_to_its_cell() {
    for shape in [Shape::Bars, Shape::Boxes, Shape::Heat, Shape::Slope] {
        let chart = headline(shape);
        for mark in chart.marks() {
            let mut cells = Drawn::new(&chart, 78, 17, Some(mark.cell)).clicks_on_cursor();
            cells.dedup();
            assert_eq!(cells, [mark.cell], "{shape:?}");
        }
    }
}

#[test]
fn bars_of_close_values_differ_in_length() {
    let drawn = Drawn::new(&headline(Shape::Bars), 78, 17, None);
    let lengths = ["26.6%", "28.1%", "31.9%"]
        .map(|value| drawn.lines()[drawn.row_with(value)].matches('█').count());
    assert!(lengths[0] < lengths[1] && lengths[1] < lengths[2], "{}", drawn.text());

    let rows: [(&str, &[f64]); 3] = [("a", &[26.6]), ("b", &[28.1]), ("c", &[31.9])];
    let drawn = Drawn::new(&chart_of(Shape::Columns, &[""], &rows), 78, 17, None);
    assert!(drawn.row_with("26.6%") > drawn.row_with("28.1%"), "{}", drawn.text());
}

#[test]
fn a_slope_chart_writes_every_name_and_value_in_the_order_of_the_values() {
    let drawn = Drawn::new(&headline(Shape::Slope), 78, 17, None);
    for labels in [
        ["search-based 31.9%", "random 28.1%", "manual 26.6%"],
        ["9.2%", "6.3%", "4.4%"],
        ["4.1%", "4.0%", "3.9%"],
    ] {
        let rows = labels.map(|label| drawn.row_with(label));
        assert!(rows[0] < rows[1] && rows[1] < rows[2], "{}", drawn.text());
    }
    assert!(drawn.lines()[drawn.row_with("4.4%")].contains('▲'), "{}", drawn.text());
}

#[test]
fn boxes_of_values_near_zero_keep_their_parts_apart() {
    let mut chart = chart_of(Shape::Boxes, &[""], &[("skewed", &[2.0]), ("unknown", &[f64::NAN])]);
    chart.panels[0].marks[0].spread = Spread::of([0.0, 0.5, 2.0, 5.0, 100.0]);
    let drawn = Drawn::new(&chart, 78, 7, None);
    let lines = drawn.lines();
    assert!(lines[drawn.row_with("skewed")].contains("─■■■╋■■■"), "{}", drawn.text());
    assert!(drawn.text().contains("square-root scale"));
    assert!(!lines[drawn.row_with("unknown")].contains(['╋', '0']));
}

#[test]
fn counts_in_a_scatter_plot_never_run_together() {
    let points = [(0.0, 4), (0.02, 2), (0.1, 3), (0.3, 12), (50.0, 25)];
    let xs: Vec<f64> = points.iter().flat_map(|&(x, count)| vec![x; count]).collect();
    let mut chart = chart_of(Shape::Scatter, &[""], &vec![("", &[50.0][..]); xs.len()]);
    for (mark, x) in chart.panels[0].marks.iter_mut().zip(xs) {
        mark.x = x;
    }
    for width in 30..100 {
        let drawn = Drawn::new(&chart, width, 17, None);
        let line = &drawn.lines()[drawn.row_with("50% ┤")];
        let numbers = line.split_once('┤').unwrap().1.split(|it: char| !it.is_ascii_digit());
        assert_eq!(numbers.filter_map(|it| it.parse::<u32>().ok()).sum::<u32>(), 46, "{line}");
    }
}

#[test]
fn a_heat_map_without_colour_tells_none_from_some_from_unknown() {
    let rows: [(&str, &[f64]); 4] =
        [("a", &[0.0]), ("b", &[30.0]), ("c", &[100.0]), ("d", &[f64::NAN])];
    let drawn = Drawn::new(&chart_of(Shape::Heat, &["1.0"], &rows), 78, 17, None);
    let line = &drawn.lines()[drawn.row_with("1.0")];
    for tile in ["· 0% ·", "▒ 30% ▒", "█ 100% █", "   -   "] {
        assert!(line.contains(tile), "{tile} in {line}");
    }
}

#[test]
fn arrow_keys_follow_what_is_drawn() {
    let from = |chart: &Chart, cell, action| step(chart, Some(cell), action).unwrap();
    let slope = headline(Shape::Slope);
    assert_eq!([from(&slope, (0, 0), UP), from(&slope, (0, 0), RIGHT)], [(0, 1), (1, 0)]);
    assert_eq!(from(&slope, (1, 0), DOWN), (1, 1));
    let list = headline(Shape::Boxes);
    assert_eq!([from(&list, (0, 0), DOWN), from(&list, (0, 2), DOWN)], [(0, 1), (1, 0)]);
    let across = crowded(Shape::Bars);
    assert_eq!([from(&across, (0, 1), RIGHT), from(&across, (19, 1), DOWN)], [(0, 2), (100, 1)]);
    let curves = headline(Shape::Survival);
    assert_eq!([from(&curves, (1, 0), UP), from(&curves, (1, 0), RIGHT)], [(1, 1), (2, 0)]);
}

#[test]
fn a_long_name_is_broken_over_the_lines_of_a_thick_bar() {
    let chart = chart_of(Shape::Bars, &[""], &[("compile after they are repaired", &[70.0])]);
    let drawn = Drawn::new(&chart, 36, 8, None);
    assert_eq!(drawn.row_with("compile after they") + 1, drawn.row_with("are repaired"));
}

#[test]
fn each_line_of_a_trade_off_lies_at_the_height_of_its_gain() {
    let shape = Shape::TradeOff(UnitOfMeasure::Count);
    let chart = chart_of(shape, &SUITES, &[("file", &[20.0, 80.0, 60.0])]);
    let text = Drawn::new(&chart, 78, 17, None).text();
    for (suite, tick) in SUITES.into_iter().zip(["20%", "80%", "60%"]) {
        assert!(text.lines().any(|line| line.contains(suite) && line.contains(tick)), "{text}");
    }
}

#[test]
fn points_that_crowd_at_the_left_edge_of_a_trade_off_keep_the_order_of_their_costs() {
    let rows: [(&str, &[f64]); 3] = [("edge", &[50.0]), ("method", &[50.0]), ("file", &[50.0])];
    let mut chart = chart_of(Shape::TradeOff(UnitOfMeasure::Count), &["manual"], &rows);
    for (mark, cost) in chart.panels[0].marks.iter_mut().zip([1.0, 1.001, 1.002]) {
        mark.x = cost;
    }
    let text = Drawn::new(&chart, 60, 12, None).text();
    assert!(text.contains("emf"), "{text}");
}
