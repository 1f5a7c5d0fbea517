//! A share as a horizontal bar.

use ratatui::style::Style;
use ratatui::text::Span;

/// A space, then `width` columns. Any share above zero leaves a mark; an unknown one has no track.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bar_keeps_its_width_and_tells_unknown_from_none_from_little() {
        let drawn =
            |percent| bar(percent, 4, Style::new(), false).map(|span| span.content).concat();
        let bars = [None, Some(0.0), Some(0.1), Some(75.0), Some(100.0)].map(drawn);
        assert_eq!(bars, ["     ", " ····", " ■···", " ■■■·", " ■■■■"]);
    }
}
