//! The languages that rtscope can record. Each has a folder here and a line in [`LANGUAGES`].
//!
//! `definition` says what that line must give, and `front_end` what a replay asks of a language.
//! The other loose files hold what the front ends share.

pub mod build_outcome;
pub mod c;
pub mod c_like_tokens;
pub mod definition;
mod descriptions;
pub mod front_end;
pub mod java;
pub mod mutants;
pub mod python;
pub mod snapshot;
mod stacks;
mod variables;

use anyhow::Result;
use definition::LanguageDefinition;
// Releases are studied for one language only, and so are no part of a definition.
pub use java::releases;

use super::settings::CollectionSettings;
use crate::history::History;

/// Every language. Add a new one at the end: a fingerprint lists the settings in this order, and
/// of two languages that are detected in a project the first is taken. So a Java project may keep
/// a few Python scripts.
#[rustfmt::skip]
pub const LANGUAGES: &[&dyn LanguageDefinition] = &[
    &c::C,
    &java::Java,
    &python::Python,
];

/// The language of a project in which none is detected. Its front end says what is missing.
const FALLBACK: &dyn LanguageDefinition = &java::Java;

/// The language that the settings ask for, if they ask for one.
pub fn chosen_by(settings: &CollectionSettings) -> Option<&'static dyn LanguageDefinition> {
    LANGUAGES.iter().copied().find(|language| language.is_chosen_by(settings))
}

/// The language that the files of these commits show.
pub fn detected_in(
    history: &History,
    commits: &[String],
) -> Result<&'static dyn LanguageDefinition> {
    for &language in LANGUAGES {
        if language.is_detected_in(history, commits)? {
            return Ok(language);
        }
    }
    Ok(FALLBACK)
}
