//! Every style. Text keeps the terminal's own colours, and no meaning rests on colour alone.

use ratatui::style::{Color, Style};

use crate::report::{Hue, Tone};
use crate::tui::settings::Colours;

/// One shade of the heat map. Its colours are indexes among the terminal's 256.
#[derive(Clone, Copy)]
struct Shade {
    from_percent: f64,
    background: u8,
    text: u8,
}

const HEAT: [Shade; 6] = [
    Shade { from_percent: 0.0, background: 230, text: 16 },
    Shade { from_percent: 2.0, background: 223, text: 16 },
    Shade { from_percent: 10.0, background: 216, text: 16 },
    Shade { from_percent: 25.0, background: 209, text: 16 },
    Shade { from_percent: 50.0, background: 166, text: 231 },
    Shade { from_percent: 90.0, background: 124, text: 231 },
];

/// The styles of one frame: the user's colours, with the colour of one suite as the accent.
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

    /// Returns the same theme with the suite's colour as its accent.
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

    /// Returns the style of a mark that may belong to another suite than the one in focus.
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

    /// Returns the style for a share of tests that is lost. The digits say it too, so this only
    /// draws the eye.
    pub fn heat(self, percent: Option<f64>) -> Style {
        let Some(percent) = percent.filter(|percent| *percent > 0.0) else {
            return self.tone(Tone::Quiet);
        };
        let shade =
            HEAT.into_iter().rfind(|shade| percent >= shade.from_percent).unwrap_or(HEAT[0]);
        match self.colours {
            Some(_) => {
                Style::new().bg(Color::Indexed(shade.background)).fg(Color::Indexed(shade.text))
            }
            None if percent >= HEAT[2].from_percent => Style::new().bold(),
            None => Style::new(),
        }
    }

    /// Returns the cursor's style. It undoes the row's own colours, which reverse video would turn
    /// into patches of background.
    pub fn cursor(self) -> Style {
        self.coloured(|_| Color::Reset).not_dim().reversed()
    }
}
