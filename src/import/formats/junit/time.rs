//! The times in a report, which tools write in the user's locale.

/// The mark that stands before the fraction of a number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum DecimalMark {
    Point,
    Comma,
}

/// A time as a report has it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct WrittenTime {
    seconds: f64,
    /// Whether it is such as `1,234`. `seconds` then takes the comma for a decimal one.
    pub is_ambiguous: bool,
    /// The decimal mark of its writer, if it shows that.
    pub mark: Option<DecimalMark>,
}

impl WrittenTime {
    /// Of two different marks, the last is the decimal one. A lone comma is decimal too, unless it
    /// could part thousands. A point always is.
    pub fn parse(written: &str) -> Option<Self> {
        let (mut is_ambiguous, mut mark) = (false, None);
        let plain = match (written.rfind(','), written.rfind('.')) {
            (None, None) => written.to_owned(),
            (Some(comma), Some(point)) if point < comma => {
                mark = Some(DecimalMark::Comma);
                written.replace('.', "").replace(',', ".")
            }
            (Some(comma), None) if written.matches(',').count() == 1 => {
                is_ambiguous = (1..=3).contains(&comma)
                    && !written.starts_with('0')
                    && written.len() - comma == 4;
                mark = (!is_ambiguous).then_some(DecimalMark::Comma);
                written.replace(',', ".")
            }
            _ => {
                mark = Some(DecimalMark::Point);
                written.replace(',', "")
            }
        };
        // Some locales part thousands with a space or an apostrophe.
        let seconds: f64 =
            plain.replace([' ', '\u{a0}', '\u{202f}', '\'', '’'], "").parse().ok()?;
        let is_in_range = (0.0..=f64::from(u32::MAX) / 1000.0).contains(&seconds);
        is_in_range.then_some(Self { seconds, is_ambiguous, mark })
    }

    /// `writers_mark` matters only if the time is ambiguous.
    pub fn milliseconds(self, writers_mark: DecimalMark) -> f64 {
        if self.is_ambiguous && writers_mark == DecimalMark::Point {
            1_000_000.0 * self.seconds
        } else {
            1000.0 * self.seconds
        }
    }
}
