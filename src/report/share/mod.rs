//! The study as one web page that needs no server and loads nothing.
//!
//! The templates, the style sheet and the script are in `assets/share`. The findings, the method and
//! the glossary are plain HTML. What would make the page too large is [packed](packing), and the
//! script unpacks each piece when the reader opens it.

mod commits;
mod entries;
mod evidence;
mod glossary;
mod method;
mod packing;
mod questions;
mod templates;
#[cfg(test)]
mod tests;

use anyhow::Result;
use serde::Serialize;

use super::query::Query;
use templates::Templates;

/// Is told the name of each step as that begins. Several threads call it.
type OnStep<'a> = &'a (dyn Fn(&str) + Sync);

/// These are the parts of the page, as `page.html` reads them.
#[derive(Serialize)]
struct Parts {
    sections: Vec<questions::Section>,
    /// The sections for which the study has no data. The method names them.
    empty_sections: Vec<questions::Section>,
    histories: Vec<commits::PackedHistory>,
    method: method::Method,
    glossary: Vec<glossary::Topic>,
}

/// How many steps [`share`] will announce.
pub fn share_steps(query: &Query<'_>) -> usize {
    let commits = commits::projects(query).into_iter().map(|it| it.project().revisions.len());
    questions::count() + commits.sum::<usize>()
}

/// Makes the page. It shows whatever the study holds, so the caller must first take out what is not
/// meant for others.
pub fn share(query: &Query<'_>, on_step: OnStep<'_>) -> Result<String> {
    let templates = Templates::new()?;
    let all_sections = questions::sections(query, &templates, on_step)?.into_iter();
    let (sections, empty_sections) = all_sections.partition(questions::Section::has_answers);
    let parts = Parts {
        sections,
        empty_sections,
        histories: commits::histories(query, on_step)?,
        method: method::Method::of(query),
        glossary: glossary::topics(),
    };
    templates.page(&parts)
}
