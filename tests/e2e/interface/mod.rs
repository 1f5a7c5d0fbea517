//! The commands that read a study, and the explorer.

mod commands;
mod figures;
mod sharing;
#[cfg(unix)]
mod talks;
mod terminal;
