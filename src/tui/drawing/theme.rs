//! Every style. Text keeps the terminal's own colours, and no meaning rests on colour alone.

use ratatui::style::{Color, Style};

use crate::report::{Hue, Tone};
use crate::tui::settings::Colours;

/// One shade of the heat map. Its colours are indexes among the terminal's 256. It sets both the
/// background and the text, and so reads alike on dark and on light terminals.
#[derive(Clone, Copy)]
struct Shade {
    from_percent: f64,
    background: u8,
    text: u8,
    /// What fills a tile where there are no colours.
    pattern: &'static str,
}

/// The shade for a share of exactly zero, which is cool where all others are warm.
const NO_HEAT: Shade = Shade { from_percent: 0.0, background: 66, text: 231, pattern: "·" };
const HEAT: [Shade; 5] = [
    Shade { from_percent: 0.0, background: 187, text: 16, pattern: ":" },
    Shade { from_percent: 5.0, background: 222, text: 16, pattern: "░" },
    Shade { from_percent: 20.0, background: 215, text: 16, pattern: "▒" },
    Shade { from_percent: 50.0, background: 166, text: 231, pattern: "▓" },
    Shade { from_percent: 80.0, background: 124, text: 231, pattern: "█" },
];

/// A heat tile is the look of one share in a heat map.
#[derive(Clone, Copy)]
pub struct HeatTile {
    /// The symbol of the cells that hold no text.
    pub fill: &'static str,
    pub style: Style,
}

impl HeatTile {
    /// Returns the shares, in per cent, at which the shades for more than zero begin.
    pub fn thresholds() -> impl Iterator<Item = f64> {
        HEAT.into_iter().map(|shade| shade.from_percent)
    }
}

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

    /// Returns the tile for a share of tests that is lost: a colour, or else a pattern.
    pub fn heat_tile(self, percent: f64) -> HeatTile {
        let warm = HEAT.into_iter().rfind(|shade| percent > 0.0 && percent >= shade.from_percent);
        let Shade { background, text, pattern, .. } = warm.unwrap_or(NO_HEAT);
        if self.colours.is_some() {
            let style = Style::new().bg(Color::Indexed(background)).fg(Color::Indexed(text));
            HeatTile { fill: " ", style }
        } else {
            HeatTile { fill: pattern, style: Style::new() }
        }
    }

    /// Returns the cursor's style. It undoes the row's own colours, which reverse video would turn
    /// into patches of background.
    pub fn cursor(self) -> Style {
        self.coloured(|_| Color::Reset).not_dim().reversed()
    }
}
