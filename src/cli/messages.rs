//! What commands say beside their results: notes on standard error, and errors of usage.

use std::io::{self, Write};

use crate::text;

/// An error that ends the program with the exit status for wrong usage.
pub fn usage(message: &str) -> anyhow::Error {
    let message = format!("{}\n", text::printable(message));
    clap::Error::raw(clap::error::ErrorKind::InvalidValue, message).into()
}

/// Prints a line to standard error, if anyone is still reading that.
pub fn note(message: &str) {
    let _ = writeln!(io::stderr(), "{}", text::printable_lines(message));
}

pub fn warn(message: &str) {
    note(&format!("warning: {message}"));
}

/// An error which says that a list of tests may lack some. It ends the program with a status of its
/// own, so that a script can run all tests instead.
#[derive(Debug)]
pub struct Incomplete(pub String);

impl Incomplete {
    pub const EXIT_STATUS: u8 = 3;
}

impl std::fmt::Display for Incomplete {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Incomplete {}
