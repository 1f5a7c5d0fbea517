//! Every style. Text keeps the terminal's own colours, and no meaning rests on colour alone.

use ratatui::style::{Color, Style};

use super::settings::Colours;
use crate::report::{Hue, Tone};

/// From which per cent on a cell has which background and text, of the 256 colours.
const HEAT: [(f64, u8, u8); 6] = [
    (0.0, 230, 16),
    (2.0, 223, 16),
    (10.0, 216, 16),
    (25.0, 209, 16),
    (50.0, 166, 231),
    (90.0, 124, 231),
];

#[derive(Clone, Copy)]
pub struct Theme<'t> {
    /// Without them no colour is set at all: crossterm would turn one into a reset of every style.
    colours: Option<&'t Colours>,
    accent: Color,
}

impl<'t> Theme<'t> {
    pub fn new(colours: Option<&'t Colours>) -> Self {
        Self { colours, accent: Color::Indexed(Hue::NEUTRAL.terminal) }
    }

    /// The same theme in the suite's colour.
    pub fn of(self, suite: &str) -> Self {
        let chosen = self.colours.and_then(|colours| colours.suites.get(suite));
        Self {
            accent: chosen.map_or(Color::Indexed(Hue::of(suite).terminal), |colour| colour.0),
            ..self
        }
    }

    fn coloured(self, colour: impl Fn(&Colours) -> Color) -> Style {
        self.colours.map_or(Style::new(), |colours| Style::new().fg(colour(colours)))
    }

    pub fn accent(self) -> Style {
        self.coloured(|_| self.accent)
    }

    /// For a mark that may belong to another suite than the one in focus.
    pub fn accent_of(self, suite: Option<&str>) -> Style {
        suite.map_or(self, |suite| self.of(suite)).accent()
    }

    pub fn tone(self, tone: Tone) -> Style {
        match tone {
            Tone::Plain => Style::new(),
            Tone::Quiet => match self.colours.and_then(|colours| colours.quiet) {
                Some(colour) => Style::new().fg(colour.0),
                None => Style::new().dim(),
            },
            Tone::Strong => Style::new().bold(),
            Tone::Selected => self.accent().bold(),
            Tone::Problem => self.coloured(|colours| colours.problem.0).bold(),
            Tone::Added => self.coloured(|colours| colours.added.0),
            Tone::Removed => self.coloured(|colours| colours.removed.0),
        }
    }

    /// For a share that is lost. The digits say it too, so this only draws the eye.
    pub fn heat(self, percent: Option<f64>) -> Style {
        let Some(percent) = percent.filter(|percent| *percent > 0.0) else {
            return self.tone(Tone::Quiet);
        };
        let (_, paper, ink) =
            HEAT.into_iter().rfind(|(from, ..)| percent >= *from).unwrap_or(HEAT[0]);
        match self.colours {
            Some(_) => Style::new().bg(Color::Indexed(paper)).fg(Color::Indexed(ink)),
            None if percent >= HEAT[2].0 => Style::new().bold(),
            None => Style::new(),
        }
    }

    /// Undoes the row's own colours, which would turn into patches of background.
    pub fn cursor(self) -> Style {
        self.coloured(|_| Color::Reset).not_dim().reversed()
    }
}
