//! The explorer: the interactive program in the terminal.
//!
//! A *screen* is what a digit leads to, such as Compare. A *view* is one tab of a screen, or a page
//! that a link leads to. A *page* is the table and the chart of a page. A *route* says which view
//! is meant.
//!
//! [`running`] holds the event loop. It puts each key or click into the [`event_queue`], which
//! hands it to the [`app`]. The app turns it into an action and changes the [`navigation`], the
//! [`context`] or the open view. The view computes what it shows on another thread, and [`frame`]
//! then draws everything.

mod app;
mod choices;
mod context;
mod drawing;
mod editor;
mod effect;
mod event_queue;
mod file_watch;
mod frame;
mod input;
mod launch_options;
mod navigation;
mod opening;
mod popups;
mod running;
mod settings;
mod talk;
mod terminal;
#[cfg(test)]
mod tests;
mod views;
mod widgets;

pub use choices::Choices;
pub use drawing::canvas::Pane;
pub use editor::LocalFile;
pub use file_watch::StudyWatcher;
pub use launch_options::LaunchOptions;
pub use navigation::{AddressOption, Place};
pub use opening::{Opening, QuickOpening};
pub use running::run;
pub use settings::Settings;
pub use talk::{Step, Talk, TalkState};
