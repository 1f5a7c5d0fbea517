//! The commands that read a study, and the explorer.

mod commands;
mod figures;
#[cfg(unix)]
mod talks;
mod terminal;
