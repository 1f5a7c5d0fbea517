//! Bars made of characters, and how upright ones share the width of a plot.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::Span;

/// Items that have so many columns each give one of them up, as a gap before the next.
const MIN_WIDTH_WITH_GAP: usize = 3;

/// Makes a horizontal bar: a space, and then `width` columns. Any share above zero leaves a mark,
/// and an unknown share has no track.
pub fn bar(
    percent: Option<f64>,
    width: usize,
    style: Style,
    is_hollow: bool,
) -> [Span<'static>; 2] {
    let share = percent.unwrap_or(0.0) / 100.0;
    let filled = ((share * width as f64).round() as usize).max((share > 0.0).into()).min(width);
    let track = if percent.is_some() { "·" } else { " " };
    [
        Span::styled(format!(" {}", if is_hollow { "□" } else { "■" }.repeat(filled)), style),
        Span::styled(track.repeat(width - filled), Style::new().dim()),
    ]
}

/// Returns the character of an upright bar in the row `level` above its base. The bar's height is
/// given in eighths of a row.
pub fn upright_bar_symbol(eighths: usize, level: u16) -> &'static str {
    const BLOCKS: [&str; 9] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];
    BLOCKS[eighths.saturating_sub(8 * usize::from(level)).min(8)]
}

/// Spreads `count` items over exactly `width` columns, and returns the items of each column.
///
/// Where room is short, several items share a column. Where there is more, an item takes several
/// columns. If it is wide, the last of them is a gap, whose range is empty and lies after the item.
pub fn items_by_column(count: usize, width: usize) -> Vec<Range<usize>> {
    if count == 0 || count >= width {
        return (0..width)
            .map(|column| column * count / width..(column + 1) * count / width)
            .collect();
    }
    let has_gaps = width / count >= MIN_WIDTH_WITH_GAP;
    let mut columns = Vec::new();
    for item in 0..count {
        let own = (item + 1) * width / count - item * width / count;
        let filled = own - usize::from(has_gaps);
        for column in 0..own {
            columns.push(if column < filled { item..item + 1 } else { item + 1..item + 1 });
        }
    }
    columns
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_commit_has_a_column_at_every_width() {
        for (commits, width) in [(1, 1), (5, 70), (40, 81), (100, 73), (5000, 3)] {
            let columns = items_by_column(commits, width);
            let mut covered: Vec<usize> = columns.iter().cloned().flatten().collect();
            covered.dedup();
            assert!(
                columns.len() == width && covered.into_iter().eq(0..commits),
                "{commits} in {width}"
            );
        }
    }

    #[test]
    fn a_bar_keeps_its_width_and_tells_unknown_from_none_from_little() {
        let drawn =
            |percent| bar(percent, 4, Style::new(), false).map(|span| span.content).concat();
        let bars = [None, Some(0.0), Some(0.1), Some(75.0), Some(100.0)].map(drawn);
        assert_eq!(bars, ["     ", " ····", " ■···", " ■■■·", " ■■■■"]);
    }
}
