//! The manual's glossary, without what only a reader of rtscope's code needs.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde::Serialize;

const GLOSSARY: &str = include_str!("../../../docs/glossary.md");

/// A topic is one table of the glossary, under its heading.
#[derive(Serialize)]
pub struct Topic {
    title: String,
    /// Each term with its meaning.
    terms: Vec<[Phrase; 2]>,
}

/// A phrase is text in pieces, each with whether it is code. A link keeps only its words, since the
/// page that it leads to is not there.
type Phrase = Vec<(String, bool)>;

pub fn topics() -> Vec<Topic> {
    let mut topics: Vec<Topic> = Vec::new();
    let (mut phrase, mut cells) = (Phrase::new(), Vec::new());
    for event in Parser::new_ext(GLOSSARY, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Heading { .. } | Tag::TableCell) => phrase.clear(),
            Event::Start(Tag::TableRow) => cells.clear(),
            Event::Text(text) => phrase.push((text.into_string(), false)),
            Event::Code(code) => phrase.push((code.into_string(), true)),
            Event::End(TagEnd::Heading(_)) => {
                let title = phrase.iter().map(|(text, _)| text.as_str()).collect();
                topics.push(Topic { title, terms: Vec::new() });
            }
            Event::End(TagEnd::TableCell) => cells.push(phrase.clone()),
            Event::End(TagEnd::TableRow) => {
                if let (Some(topic), [term, meaning, ..]) = (topics.last_mut(), &cells[..]) {
                    topic.terms.push([term.clone(), meaning.clone()]);
                }
            }
            _ => {}
        }
    }
    topics.retain(|topic| !topic.terms.is_empty());
    topics
}
