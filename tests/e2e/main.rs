//! The real binary, on real repositories and in a real terminal.
//!
//! Tests that need a JDK or Maven are ignored by default: `cargo test -- --include-ignored`.

mod collecting;
mod commands;
mod demo;
mod figures;
mod folders;
mod generators;
mod histories;
mod history_file;
mod releases;
mod support;
#[cfg(unix)]
mod terminal;
