//! Figures are legible at every width, and what they draw lies where its value says.

use super::painter::{Alignment, Area, Element, FONT_SIZE, Step, Text};
use super::*;
use crate::measure::Spread;
use crate::report::chart::{LOWER_IS_BETTER, MarkLabels, Shape};
use crate::report::pages::PAGES;
use crate::report::{
    Analysis, Column, Narrowed, PageArgument, Query, STANDARD_TECHNIQUES, SuiteLabels, Table,
    UnitOfMeasure, with_standard_techniques,
};
use crate::store::tests::frozen_demo;
use crate::study::toy;

const SUITES: [(&str, &str); 3] = [("mwt", "manual"), ("rgt", "random"), ("sgt", "search-based")];

fn at_size(chart: &Chart, width: &str, font_points: f64) -> Figure {
    let size = FigureSize::new(Some(width.parse().unwrap()), Some(font_points)).unwrap();
    chart.figure(&FigureOptions { size, ..FigureOptions::default() })
}

/// A chart with a series for each of the three suites, and a value of each for every category.
fn chart_of(shape: Shape, categories: &[(&str, [Option<f64>; 3])]) -> Chart {
    let column = |(suite, _): (&str, &str)| Column {
        suite: Some(suite.into()),
        ..Column::percent(suite, "")
    };
    let mut table = Table::of(SUITES.map(column));
    let mut chart = Chart::new(shape, "technique", "tests selected", UnitOfMeasure::Percent)
        .with_direction(LOWER_IS_BETTER);
    for (category, values) in categories {
        table.push(values.map(Into::into));
        for (column, (_, series)) in SUITES.into_iter().enumerate() {
            chart.add_last(&table, column, &MarkLabels { panel: "", category, series });
        }
    }
    chart
}

/// The area that the letters of a text cover.
fn area_of(text: &Text) -> Area {
    let ((x, y), width, size) = (text.start(), text.format.width(&text.content), text.format.size);
    let (above, below) = (0.76 * size, 0.2 * size);
    if text.is_upright {
        Area::between((x - above, y), (x + below, y - width))
    } else {
        Area::between((x, y - above), (x + width, y + below))
    }
}

fn texts_saying<'f>(figure: &'f Figure, content: &str) -> Vec<&'f Text> {
    figure.drawing.texts().filter(|text| text.content == content).collect()
}

fn points_of(steps: &[Step]) -> Vec<(f64, f64)> {
    let end = |step: &Step| match *step {
        Step::MoveTo(point) | Step::LineTo(point) | Step::CurveTo([.., point]) => Some(point),
        Step::Close => None,
    };
    steps.iter().filter_map(end).collect()
}

fn paths(figure: &Figure) -> impl Iterator<Item = &painter::Path> {
    figure.drawing.elements.iter().filter_map(|element| match element {
        Element::Path(path) => Some(path),
        Element::Text(_) => None,
    })
}

/// What lies off the sheet, each text that touches another, and each that is below the font size.
fn faults(figure: &Figure) -> Vec<String> {
    let sheet = Area::between((0.0, 0.0), (figure.drawing.width, figure.drawing.height));
    let texts: Vec<(&Text, Area)> = figure.drawing.texts().map(|it| (it, area_of(it))).collect();
    let mut faults = Vec::new();
    for (nth, (text, area)) in texts.iter().enumerate() {
        if !sheet.contains(*area) || text.format.size < FONT_SIZE {
            faults.push(format!("{:?} is off the sheet, or small", text.content));
        }
        for (other, _) in texts[..nth].iter().filter(|(_, other)| area.overlaps(*other)) {
            faults.push(format!("{:?} touches {:?}", text.content, other.content));
        }
    }
    for point in paths(figure).flat_map(|path| points_of(&path.steps)) {
        if !sheet.contains(Area::between(point, point)) {
            faults.push(format!("{point:?} is off the sheet"));
        }
    }
    faults
}

#[test]
fn every_chart_is_legible_from_the_least_width_on() {
    let mut study = with_standard_techniques(frozen_demo());
    study.projects.push(toy::releases("releases", 12, 1));
    let analysis = Analysis::new(&study, Narrowed::default()).unwrap();
    let (mut drawn, mut illegible) = (0, Vec::new());
    for shows_published in [false, true] {
        let query = Query::new(&analysis, STANDARD_TECHNIQUES.to_vec(), [].into());
        // One of the two rounds has a label of nearly the greatest length.
        let label = "Manually written tests of the WWW/MMM_developers_themselves";
        let labels = shows_published.then(|| ("mwt".into(), label.into()));
        let query = Query { shows_published, suite_labels: SuiteLabels::new(labels), ..query };
        let needs_no_name = |it| !matches!(it, PageArgument::Test | PageArgument::CodeLocation);
        for spec in PAGES.iter().filter(|spec| spec.has_chart && needs_no_name(spec.argument)) {
            let Some(query) = spec.queries(&query).into_iter().next() else { continue };
            let mut chart = spec.page(&query).chart.unwrap();
            // Intervals take long to work out, and other tests have them.
            for mark in chart.panels.iter_mut().flat_map(|panel| &mut panel.marks) {
                mark.sample = None;
            }
            drawn += usize::from(!chart.panels.is_empty());
            for (width, font_points) in [("144pt", 8.0), ("8.5cm", 8.0), ("600pt", 9.0)] {
                if let Some(fault) = faults(&at_size(&chart, width, font_points)).first() {
                    illegible.push(format!("{} at {width}: {fault}", spec.name));
                }
            }
        }
    }
    assert!(illegible.is_empty(), "{illegible:#?}");
    assert!(drawn > 40, "{drawn}");
}

#[test]
fn a_slope_has_each_value_under_its_point_and_breaks_where_one_is_unknown() {
    let chart = chart_of(
        Shape::Slope,
        &[
            ("file", [Some(30.0), Some(29.9), Some(29.8)]),
            ("method", [Some(20.0), None, Some(4.0)]),
            ("edge", [Some(10.0), Some(5.0), Some(3.0)]),
        ],
    );
    let figure = chart.figure(&FigureOptions::default());
    assert_eq!(faults(&figure), [""; 0]);
    let is_line = |path: &&painter::Path| path.pen.is_some_and(|pen| pen.width > 1.5);
    let lines: Vec<_> = paths(&figure).filter(is_line).map(|it| points_of(&it.steps)).collect();
    let whole: Vec<_> = lines.iter().filter(|points| points.len() == 3).collect();
    // The other three are the samples in the key.
    assert_eq!((whole.len(), lines.len()), (2, 5));
    for (point, (value, tick)) in
        whole[0].iter().zip([("30.0", "30"), ("20.0", "20"), ("10.0", "10")])
    {
        assert_eq!(texts_saying(&figure, value)[0].anchor.0, point.0);
        assert!((area_of(texts_saying(&figure, tick)[0]).y(0.5) - point.1).abs() < 1.0);
    }
    assert_eq!(texts_saying(&figure, "n/a").len(), 1);
    assert_eq!(texts_saying(&figure, "tests selected (%, lower is better)").len(), 1);
}

#[test]
fn a_box_spans_its_quartiles() {
    let mut chart = chart_of(Shape::Boxes, &[("file", [Some(40.0), None, None])]);
    chart.panels[0].marks[0].spread = Spread::of([0.0, 20.0, 40.0, 80.0, 100.0]);
    let figure = at_size(&chart, "8.5cm", 8.0);
    assert_eq!(faults(&figure), [""; 0]);
    let boxes: Vec<_> = paths(&figure).filter(|path| path.fill.is_some()).collect();
    assert_eq!(boxes.len(), 1);
    let corners = points_of(&boxes[0].steps);
    let tick = |name| texts_saying(&figure, name)[0].anchor.0;
    assert_eq!((corners[0].0, corners[1].0), (tick("20"), tick("80")));
    assert_eq!((texts_saying(&figure, "40.0").len(), texts_saying(&figure, "n/a").len()), (1, 2));
}

#[test]
fn series_differ_in_more_than_colour_and_keep_their_patterns_in_every_figure() {
    let mut chart = chart_of(Shape::Bars, &[("file", [Some(1.0); 3])]);
    let patterns_of = |chart: &Chart| -> Vec<usize> {
        let looks = patterns::Looks::of(chart);
        for mark in chart.marks() {
            assert_eq!(looks.of_mark(mark, false).pattern, looks.of_series(mark.series).pattern);
        }
        chart.marks().map(|mark| looks.of_mark(mark, false).pattern).collect()
    };
    assert_eq!(patterns_of(&chart), [0, 1, 2]);
    chart.panels[0].marks.remove(1);
    assert_eq!(patterns_of(&chart), [0, 2]);
    // Series of one suite, such as techniques, differ too.
    chart.panels[0].marks[1].suite = Some("mwt".into());
    assert_eq!(patterns_of(&chart), [0, 2]);
}

#[test]
fn a_long_name_breaks_between_its_parts() {
    let format = painter::TextFormat::LABEL;
    let lines = |text, fitting| format.wrapped(text, format.width(fitting), 3);
    assert_eq!(lines("Money.roundHalfEven", "Money.roundHalf"), ["Money.", "roundHalfEven"]);
    assert_eq!(lines("MatchRatingEncoder", "MatchRatingEnc"), ["MatchRating", "Encoder"]);
    assert_eq!(lines("ééééé", "éé"), ["éé", "éé", "é"]);
}

#[test]
fn bars_lie_down_before_a_name_is_cut() {
    let name = "org.example.ledger.RecurringInvoiceScheduler.nextDueDate(LocalDate, Period)";
    let chart =
        chart_of(Shape::Bars, &[(name, [Some(1.0), Some(2.5), None]), ("b", [Some(3.0); 3])]);
    let figure = at_size(&chart, "8.5cm", 8.0);
    assert_eq!(faults(&figure), [""; 0]);
    let all_text: String = figure.drawing.texts().map(|text| text.content.as_str()).collect();
    assert!(all_text.replace(' ', "").contains(&name.replace(' ', "")), "{all_text}");
    assert!(matches!(texts_saying(&figure, "2.5")[0].alignment, Alignment::Left));
    assert_eq!(texts_saying(&figure, "×").len(), 1);
}

#[test]
fn the_counts_of_neighbouring_piles_do_not_read_as_one_number() {
    let mut chart = chart_of(Shape::Scatter, &[("", [Some(50.0); 3]), ("", [Some(50.0); 3])]);
    for (mark, x) in chart.panels[0].marks.iter_mut().zip([20.0, 20.0, 20.0, 20.0, 21.5, 21.5]) {
        mark.x = x;
    }
    let figure = at_size(&chart, "8.5cm", 8.0);
    let [four, two] = ["4", "2"].map(|count| area_of(texts_saying(&figure, count)[0]));
    let with_a_space = Area { left: four.left - 6.0, right: four.right + 6.0, ..four };
    assert!(!with_a_space.overlaps(two), "{four:?} {two:?}");
}

#[test]
fn every_format_has_the_width_that_was_asked_for() {
    let figure = at_size(&chart_of(Shape::Bars, &[("日本", [Some(1.0); 3])]), "3in", 8.0);
    let text_of = |kind| String::from_utf8_lossy(&figure.picture(kind).unwrap()).into_owned();
    // Text of 12 units is 8 points high where 324 units are 216 points wide.
    let svg = text_of(Picture::Svg);
    assert!(svg.starts_with("<svg width=\"288\"") && svg.contains("viewBox=\"0 0 324 "), "{svg}");
    let pdf = text_of(Picture::Pdf);
    assert!(
        pdf.contains("/MediaBox [0 0 216 ") && pdf.contains("/FontFile2") && pdf.len() < 30_000
    );

    let file = std::io::Cursor::new(figure.picture(Picture::Png).unwrap());
    let bitmap = png::Decoder::new(file).read_info().unwrap();
    assert_eq!((bitmap.info().width, bitmap.info().pixel_dims.unwrap().xppu), (900, 11811));
    assert_eq!(figure.missing_characters(), ['日', '本']);
}
