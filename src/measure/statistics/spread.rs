//! The five numbers of a box plot.

/// A spread sums up a distribution by its extremes and its quartiles.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spread {
    pub least: f64,
    pub lower_quartile: f64,
    pub median: f64,
    pub upper_quartile: f64,
    pub most: f64,
}

impl Spread {
    /// Returns `None` if there are no values. A quartile that falls between two values is
    /// interpolated, as R and NumPy do by default.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut sorted: Vec<f64> = values.into_iter().collect();
        sorted.sort_by(f64::total_cmp);
        let last = sorted.len().checked_sub(1)?;
        let quantile = |share: f64| {
            let place = share * last as f64;
            let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
            below + (above - below) * place.fract()
        };
        Some(Self {
            least: sorted[0],
            lower_quartile: quantile(0.25),
            median: quantile(0.5),
            upper_quartile: quantile(0.75),
            most: sorted[last],
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quartiles_are_interpolated() {
        let spread = Spread::of([10.0, 1.0, 4.0, 2.0]).unwrap();
        let Spread { least, lower_quartile, median, upper_quartile, most } = spread;
        assert_eq!(
            [least, lower_quartile, median, upper_quartile, most],
            [1.0, 1.75, 3.0, 5.5, 10.0]
        );
        assert_eq!(Spread::of([]), None);
    }
}
