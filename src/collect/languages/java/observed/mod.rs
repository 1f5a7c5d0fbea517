//! The state of what a Java test can observe outside the program: files, libraries and options.

pub mod options;
pub mod stamps;
mod states;
