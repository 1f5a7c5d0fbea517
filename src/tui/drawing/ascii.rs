//! Redraws a finished screen for terminals and fonts that have only ASCII.

use ratatui::buffer::Buffer;

/// Replaces each character that is not ASCII by one that looks like it, or else by `?`.
pub fn simplify(buffer: &mut Buffer) {
    for cell in buffer.content.iter_mut().filter(|cell| !cell.symbol().is_ascii()) {
        let plain = match cell.symbol().chars().next().unwrap_or_default() {
            '─' => '-',
            '━' => '=',
            '│' => '|',
            '┤' | '┬' => '+',
            '●' => '*',
            '□' | '▫' => '=',
            '▒' => '%',
            'ρ' => 'r',
            'τ' => 't',
            '²' => '2',
            '╭' | '╮' | '╰' | '╯' | '┏' | '┓' | '┗' | '┛' => '+',
            '▁' | '▂' => '_',
            '▃' | '▄' => 'o',
            '▅' | '▆' => 'O',
            '┃' | '▇' | '█' | '■' => '#',
            '·' => '.',
            '⋮' => ':',
            '…' => '~',
            '×' => 'x',
            '▲' | '↑' => '^',
            '↓' | '▼' => 'v',
            '←' => '<',
            '→' | '›' => '>',
            _ => '?',
        };
        cell.set_char(plain);
    }
}
