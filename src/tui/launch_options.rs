//! What the command line tells the explorer.

use super::settings::Settings;

/// The options with which the explorer opens.
pub struct LaunchOptions {
    /// Where the study came from, for the header.
    pub origin: String,
    /// The command that opens the same study.
    pub command: Vec<String>,
    pub settings: Settings,
    pub mouse: bool,
    pub ascii: bool,
    pub colour: bool,
}
