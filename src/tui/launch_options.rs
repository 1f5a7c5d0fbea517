//! What the command line tells the explorer.

use super::settings::Settings;
use crate::report::Link;

/// The options with which the explorer opens.
pub struct LaunchOptions {
    /// Where the study came from, for the header.
    pub origin: String,
    /// The command that opens the same study.
    pub command: Vec<String>,
    /// The view to open at.
    pub link: Link,
    pub settings: Settings,
    pub mouse: bool,
    pub ascii: bool,
    pub colour: bool,
}
