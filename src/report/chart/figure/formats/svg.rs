//! A drawing as SVG. It has no ids and no style sheet, so that many can stand in one web page.

use quick_xml::escape::escape;

use crate::report::chart::figure::painter::{
    Alignment, Colour, Drawing, Element, Path, Point, Step, Text,
};

const FONTS: &str = "DejaVu Sans, Verdana, sans-serif";
/// A length without a unit is in the pixels of CSS, of which an inch has 96.
const PIXELS_PER_POINT: f64 = 96.0 / 72.0;

pub fn write(drawing: &Drawing, points_per_unit: f64) -> String {
    let (width, height) = (short(drawing.width), short(drawing.height));
    let [pixels_across, pixels_down] = [drawing.width, drawing.height]
        .map(|units| short(units * points_per_unit * PIXELS_PER_POINT));
    let mut svg = format!(
        "<svg width=\"{pixels_across}\" height=\"{pixels_down}\" viewBox=\"0 0 {width} {height}\" \
         xmlns=\"http://www.w3.org/2000/svg\" font-family=\"{FONTS}\" stroke-linejoin=\"round\">\n\
         <rect width=\"{width}\" height=\"{height}\" fill=\"#FFFFFF\"/>\n"
    );
    for element in &drawing.elements {
        svg += &match element {
            Element::Path(path) => path_element(path),
            Element::Text(text) => text_element(text),
        };
    }
    svg + "</svg>\n"
}

fn path_element(path: &Path) -> String {
    let pair = |(x, y): Point| format!("{} {}", short(x), short(y));
    let mut element = String::from("<path d=\"");
    for step in &path.steps {
        element += &match *step {
            Step::MoveTo(point) => format!("M{}", pair(point)),
            Step::LineTo(point) => format!("L{}", pair(point)),
            Step::CurveTo(points) => format!("C{}", points.map(pair).join(" ")),
            Step::Close => "Z".into(),
        };
    }
    element += &format!("\" fill=\"{}\"", path.fill.map_or("none".into(), hex));
    if let Some(pen) = path.pen {
        element += &format!(" stroke=\"{}\" stroke-width=\"{}\"", hex(pen.colour), pen.width);
        if !pen.dashes.is_empty() {
            let lengths: Vec<String> = pen.dashes.iter().map(f32::to_string).collect();
            element += &format!(" stroke-dasharray=\"{}\"", lengths.join(" "));
        }
    }
    element + "/>\n"
}

fn text_element(text: &Text) -> String {
    let (x, y) = (short(text.anchor.0), short(text.anchor.1));
    let (size, colour) = (text.format.size, hex(text.format.colour));
    let mut element = format!("<text x=\"{x}\" y=\"{y}\" font-size=\"{size}\" fill=\"{colour}\"");
    element += match text.alignment {
        Alignment::Left => "",
        Alignment::Center => " text-anchor=\"middle\"",
        Alignment::Right => " text-anchor=\"end\"",
    };
    if text.format.is_bold {
        element += " font-weight=\"bold\"";
    }
    if text.is_upright {
        element += &format!(" transform=\"rotate(-90 {x} {y})\"");
    }
    format!("{element}>\n{}\n</text>\n", escape(&text.content))
}

fn hex(Colour(red, green, blue): Colour) -> String {
    format!("#{red:02X}{green:02X}{blue:02X}")
}

/// Rounds a length to what can be seen, which keeps the file small.
fn short(length: f64) -> f64 {
    (length * 100.0).round() / 100.0
}
