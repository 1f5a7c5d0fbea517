//! What a user can choose about a figure: its size on paper, and which parts it has.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use anyhow::{Result, anyhow, bail, ensure};

use super::painter::FONT_SIZE;

const POINTS_PER_INCH: f64 = 72.0;
const POINTS_PER_CENTIMETRE: f64 = POINTS_PER_INCH / 2.54;
const POINTS_PER_UNIT_OF_LENGTH: [(&str, f64); 4] = [
    ("cm", POINTS_PER_CENTIMETRE),
    ("mm", POINTS_PER_CENTIMETRE / 10.0),
    ("in", POINTS_PER_INCH),
    ("pt", 1.0),
];

/// With these two, a unit of the layout is one pixel of a web page.
const USUAL_WIDTH: Length = Length { points: 600.0 };
const USUAL_FONT_POINTS: f64 = 9.0;
/// From half a column to a poster.
const WIDTHS_IN_CENTIMETRES: RangeInclusive<f64> = 3.0..=120.0;
const FONT_POINTS: RangeInclusive<f64> = 4.0..=72.0;
/// How many times its font size a figure can be wide. Below this, its axes leave no room for it.
const WIDTHS_IN_FONT_SIZES: RangeInclusive<f64> = 18.0..=250.0;

/// A length on paper, such as `8.5cm`. A point is 1/72 of an inch, as in PDF.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Length {
    points: f64,
}

impl Length {
    pub fn points(points: f64) -> Self {
        Self { points }
    }

    pub fn in_centimetres(self) -> f64 {
        self.points / POINTS_PER_CENTIMETRE
    }
}

impl FromStr for Length {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim().to_lowercase();
        for (unit, points_per_unit) in POINTS_PER_UNIT_OF_LENGTH {
            if let Some(number) = text.strip_suffix(unit)
                && let Ok(number) = number.trim().parse::<f64>()
                && number.is_finite()
            {
                return Ok(Self::points(number * points_per_unit));
            }
        }
        Err(anyhow!("give a number and a unit, such as 8.5cm, 85mm, 3.3in or 240pt"))
    }
}

impl fmt::Display for Length {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:.1}cm", self.in_centimetres())
    }
}

/// The size of a figure is its width on paper and the size that its text has there. The height
/// follows from what it shows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FigureSize {
    width: Length,
    font_points: f64,
}

impl Default for FigureSize {
    fn default() -> Self {
        Self { width: USUAL_WIDTH, font_points: USUAL_FONT_POINTS }
    }
}

impl FigureSize {
    /// Refuses a size at which no figure could be read. `None` stands for the usual value.
    pub fn new(width: Option<Length>, font_points: Option<f64>) -> Result<Self> {
        let width = width.unwrap_or(USUAL_WIDTH);
        let font_points = font_points.unwrap_or(USUAL_FONT_POINTS);
        // Converting a length to points and back must not push it over a limit.
        let rounded = |number: f64| (number * 1e6).round() / 1e6;
        ensure!(
            WIDTHS_IN_CENTIMETRES.contains(&rounded(width.in_centimetres())),
            "the width must be from {}cm to {}cm",
            WIDTHS_IN_CENTIMETRES.start(),
            WIDTHS_IN_CENTIMETRES.end()
        );
        ensure!(
            FONT_POINTS.contains(&font_points),
            "the font size must be from {} to {} points",
            FONT_POINTS.start(),
            FONT_POINTS.end()
        );
        if !WIDTHS_IN_FONT_SIZES.contains(&rounded(width.points / font_points)) {
            let in_millimetres = |times: f64| 10.0 * times * font_points / POINTS_PER_CENTIMETRE;
            let least = in_millimetres(*WIDTHS_IN_FONT_SIZES.start()).ceil() / 10.0;
            let most = in_millimetres(*WIDTHS_IN_FONT_SIZES.end()).floor() / 10.0;
            if width.in_centimetres() < least {
                bail!(
                    "text of {font_points}pt does not fit a figure of {width}; give a width of at \
                     least {least}cm, or a smaller font size"
                );
            }
            bail!(
                "text of {font_points}pt would be lost in a figure of {width}; give a width of at \
                 most {most}cm, or a larger font size"
            );
        }
        Ok(Self { width, font_points })
    }

    /// The layout always has text of [`FONT_SIZE`] units, so the font size decides how large a unit
    /// is.
    pub(super) fn points_per_unit(self) -> f64 {
        self.font_points / FONT_SIZE
    }

    pub(super) fn width_in_units(self) -> f64 {
        self.width.points / self.points_per_unit()
    }
}

/// The options of a figure are its size, and the parts that a paper's caption can replace.
#[derive(Debug, Clone, Copy)]
pub struct FigureOptions {
    pub size: FigureSize,
    pub has_title: bool,
    pub has_notes: bool,
}

impl Default for FigureOptions {
    fn default() -> Self {
        Self { size: FigureSize::default(), has_title: true, has_notes: true }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_length_is_read_in_each_unit() {
        for text in ["2.54cm", "25.4mm", "1in", "72pt", " 2.54 CM "] {
            assert!((text.parse::<Length>().unwrap().points - 72.0).abs() < 1e-9, "{text}");
        }
        for text in ["", "8.5", "cm", "8,5cm", "nanmm", "infin", "1e999cm", "300px"] {
            assert!(text.parse::<Length>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_refusal_names_a_width_that_is_taken() {
        let size = |width: &str, font| FigureSize::new(width.parse().ok(), Some(font));
        assert!(size("4cm", 10.0).unwrap_err().to_string().contains("at least 6.4cm"));
        assert!(size("100cm", 8.0).unwrap_err().to_string().contains("at most 70.5cm"));
        for (width, font) in [("6.4cm", 10.0), ("70.5cm", 8.0), ("30mm", 4.0), ("120cm", 72.0)] {
            assert!(size(width, font).is_ok(), "{width}");
        }
        for (width, font) in [("-8cm", 8.0), ("0cm", 8.0), ("8cm", 0.0), ("8cm", f64::NAN)] {
            assert!(size(width, font).is_err(), "{width} {font}");
        }
    }
}
