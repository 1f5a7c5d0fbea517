//! Tells which parts of a setting, a URL or a log may be secret, and takes them out.

mod arguments;
mod masking;
mod paths;
mod url;
mod words;

pub use arguments::{Doubt, Finding, Screen, Syntax};
use fancy_regex::Regex;
pub use masking::{mask, remember, without_evident_secrets};
pub use paths::without_paths;
pub use url::{credentials_of, without_credentials};
pub use words::{KnownWords, is_credentials_file, is_name, names_a_secret};

/// Stands where a secret was, in text that is only read.
pub const MASK: &str = "…";

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}
