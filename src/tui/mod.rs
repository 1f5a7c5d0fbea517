//! The explorer: event → action → update → draw.

mod action;
mod agenda;
mod app;
mod ascii;
mod canvas;
mod choice;
mod frame;
mod growth;
mod keys;
mod navigation;
mod popups;
mod running;
mod screens;
mod settings;
mod stage;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod widgets;

pub use growth::Watch;
pub use running::run;
pub use settings::Settings;

use crate::report::Link;

/// How the explorer opens.
pub struct Start {
    /// Where the study came from, for the header.
    pub origin: String,
    /// The command that opens the same study.
    pub command: Vec<String>,
    pub link: Link,
    pub settings: Settings,
    pub mouse: bool,
    pub ascii: bool,
    pub colour: bool,
}
