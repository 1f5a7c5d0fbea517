//! Redraws a finished screen for terminals and fonts that have only ASCII.

use ratatui::buffer::Buffer;

use super::pen::{DOT_BITS, braille_dots};

/// Replaces each character that is not ASCII by one that looks like it, or else by `?`.
pub fn simplify(buffer: &mut Buffer) {
    for cell in buffer.content.iter_mut().filter(|cell| !cell.symbol().is_ascii()) {
        let character = cell.symbol().chars().next().unwrap_or_default();
        cell.set_char(braille_dots(character).map_or_else(|| lookalike(character), stroke_of));
    }
}

fn lookalike(character: char) -> char {
    match character {
        '─' => '-',
        '━' => '=',
        '│' | '▏' | '▎' | '▍' => '|',
        '●' => '*',
        '◆' => '@',
        '○' => 'o',
        '△' => 'A',
        '▽' => 'V',
        '◇' => '&',
        '□' | '▫' => '=',
        '░' => '-',
        '▒' => '%',
        '▓' => '@',
        'ρ' => 'r',
        'τ' => 't',
        '²' => '2',
        '▁' | '▂' => '_',
        '▃' | '▄' => 'o',
        '▅' | '▆' => 'O',
        '┃' | '■' | '▀' | '▇'..='▌' | '▐' => '#',
        '·' | '┊' => '.',
        '⋮' => ':',
        '▔' => ' ',
        '…' => '~',
        '×' => 'x',
        '▲' | '↑' => '^',
        '↓' | '▼' | '▾' => 'v',
        '←' | '‹' => '<',
        '→' | '›' | '▸' => '>',
        // What remains of the characters for boxes are corners and joints.
        '┌'..='╋' | '╭'..='╰' => '+',
        _ => '?',
    }
}

/// Returns the character that is most like the piece of a line that braille dots draw.
fn stroke_of(dots: u32) -> char {
    let mean_row = |columns: &[usize]| {
        let rows = columns
            .iter()
            .flat_map(|&column| (0..4).filter(move |&row| dots & DOT_BITS[row][column] != 0));
        crate::measure::statistics::mean(&rows.map(|row| row as f64).collect::<Vec<_>>())
    };
    match (mean_row(&[0]), mean_row(&[1]), mean_row(&[0, 1])) {
        (Some(left), Some(right), _) if right - left > 1.0 => '\\',
        (Some(left), Some(right), _) if left - right > 1.0 => '/',
        (_, _, Some(row)) if row < 0.75 => '\'',
        (_, _, Some(row)) if row < 2.25 => '-',
        (_, _, Some(_)) => '.',
        (_, _, None) => ' ',
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn braille_lines_keep_their_height_and_direction() {
        let mut buffer = Buffer::with_lines(["⠉⠒⣀⢣⡜"]);
        simplify(&mut buffer);
        assert_eq!(buffer, Buffer::with_lines(["'-.\\/"]));
    }
}
