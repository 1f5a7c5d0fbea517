//! Every style. Text keeps the terminal's own colours, and no meaning rests on colour alone.

use ratatui::style::{Color, Style};

use crate::report::Tone;
use crate::study::Suite;

/// The nearest of the 256 terminal colours to Okabe and Ito's, which colour-blind readers tell
/// apart, and dark enough for a light background.
const BLUE: Color = Color::Indexed(32);
const ORANGE: Color = Color::Indexed(172);
const GREEN: Color = Color::Indexed(36);
const OTHERS: [Color; 4] =
    [Color::Indexed(169), Color::Indexed(166), Color::Indexed(74), Color::Indexed(142)];

#[derive(Clone, Copy)]
pub struct Theme {
    /// Without it no colour is set at all: crossterm would turn one into a reset of every style.
    colour: bool,
    accent: Color,
}

impl Theme {
    pub fn new(colour: bool) -> Self {
        Self { colour, accent: BLUE }
    }

    /// The same theme in the suite's colour, which depends on its name alone.
    pub fn of(self, suite: &Suite) -> Self {
        let accent = match &*suite.name {
            "mwt" => BLUE,
            "rgt" => ORANGE,
            "sgt" => GREEN,
            other => OTHERS[other.bytes().map(usize::from).sum::<usize>() % OTHERS.len()],
        };
        Self { accent, ..self }
    }

    fn coloured(self, colour: Color) -> Style {
        if self.colour { Style::new().fg(colour) } else { Style::new() }
    }

    pub fn accent(self) -> Style {
        self.coloured(self.accent)
    }

    pub fn tone(self, tone: Tone) -> Style {
        match tone {
            Tone::Plain => Style::new(),
            Tone::Quiet => Style::new().dim(),
            Tone::Strong => Style::new().bold(),
            Tone::Selected => self.accent().bold(),
            Tone::Problem => self.coloured(Color::Red).bold(),
            Tone::Added => self.coloured(Color::Green),
            Tone::Removed => self.coloured(Color::Red),
        }
    }

    /// Undoes the row's own colours, which would turn into patches of background.
    pub fn cursor(self) -> Style {
        self.coloured(Color::Reset).not_dim().reversed()
    }
}
