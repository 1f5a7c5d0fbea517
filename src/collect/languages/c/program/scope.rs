//! The names within a function, and the canonical lines that they make.

use super::calls;
use super::declaration::{Declaration, Key};
use super::globals::Globals;
use super::graph::Line;
use super::lexer::{Source, Span};
use super::probes::Insertions;
use crate::study::{Digest, Digester};

struct Local<'a> {
    key: Key<'a>,
    meaning: Digest,
    is_type: bool,
    /// It declares anew what is defined elsewhere.
    only_refers: bool,
}

pub struct Scope<'s, 'a> {
    pub source: &'s Source<'a>,
    /// The index of that source.
    nth: usize,
    globals: &'s mut Globals<'a>,
    /// The innermost last.
    locals: Vec<Local<'a>>,
    statics: Vec<Key<'a>>,
    /// Whether a function that opens files or starts programs is used other than by calling it.
    pub hides_calls: bool,
}

impl<'s, 'a> Scope<'s, 'a> {
    pub fn new(source: &'s Source<'a>, nth: usize, globals: &'s mut Globals<'a>) -> Self {
        Self { source, nth, globals, locals: Vec::new(), statics: Vec::new(), hides_calls: false }
    }

    fn local(&self, key: Key<'_>) -> Option<&Local<'a>> {
        self.locals.iter().rfind(|local| local.key == key)
    }

    pub fn is_type(&self, word: &[u8]) -> bool {
        self.local(Key::Plain(word))
            .map_or_else(|| self.globals.is_type(self.nth, word), |it| it.is_type)
    }

    pub fn depth(&self) -> usize {
        self.locals.len()
    }

    pub fn leave(&mut self, depth: usize) {
        self.locals.truncate(depth);
    }

    /// The tokens, and what each name among them means.
    pub fn digest(&mut self, tokens: impl Iterator<Item = usize>) -> Digest {
        let (source, mut digester) = (self.source, Digester::default());
        for index in tokens.filter(|index| !source.is_line_of_assertion(*index)) {
            digester.add(source.at(index));
            let Some(key) = source.key(index) else { continue };
            if let Some(local) = self.local(key) {
                digester.add(local.meaning);
            } else if let Some(meaning) = self.globals.meaning((self.nth, key)) {
                digester
                    .add(meaning)
                    .add([self.globals.is_declared_before((self.nth, key), index).into()]);
            }
        }
        digester.finish()
    }

    /// For code that runs. The calls in it that use files are made to leave notes.
    pub fn line(&mut self, span: Span, insertions: &mut Insertions) -> Line {
        for index in span.clone() {
            let Some(key) = self.source.key(index).filter(|key| calls::is_watched(*key)) else {
                continue;
            };
            let name = (self.nth, key);
            if self.local(key).is_some_and(|it| !it.only_refers)
                || self.globals.is_defined_by_project(name)
            {
                continue;
            }
            match self.source.at(index + 1) {
                b"(" => calls::watch(self.source, index, insertions),
                _ => self.hides_calls |= self.globals.is_declared_by_library(name),
            }
        }
        Line { token: span.start, digest: self.digest(span) }
    }

    /// The first line of a function, which every call runs.
    pub fn signature(&mut self, function: &Declaration) -> Line {
        let (source, declarator) = (self.source, &function.declarators[0]);
        let token = declarator.name.unwrap_or(function.specifiers.start);
        // Parameters hide nothing as yet: a K&R list can name a type and a parameter alike.
        let mut digest = self.digest(function.specifiers.start..declarator.span.end);
        if source.at(token) == b"main" {
            digest = Digest::of_all([digest].into_iter().chain(self.globals.background()));
        }
        for span in
            declarator.parameters(source).into_iter().flat_map(|all| source.split(all, b","))
        {
            let parameter = source.declaration(span, &|word| self.is_type(word));
            for name in parameter.declarators.iter().filter_map(|it| it.name) {
                let key = Key::Plain(source.at(name));
                self.locals.push(Local {
                    key,
                    meaning: Digest::of(""),
                    is_type: false,
                    only_refers: false,
                });
            }
        }
        Line { digest, token }
    }

    pub fn declare(&mut self, whole: &Declaration) {
        let source = self.source;
        let defined = source.defined_in(whole.specifiers.clone());
        if !defined.is_empty() {
            let meaning = self.digest(whole.specifiers.clone());
            self.locals.extend(defined.into_iter().map(|key| Local {
                key,
                meaning,
                is_type: false,
                only_refers: false,
            }));
        }
        for declarator in &whole.declarators {
            let Some(name) = declarator.name else { continue };
            let (key, only_refers) =
                (Key::Plain(source.at(name)), whole.only_refers(source, declarator));
            let tokens = whole.specifiers.clone().chain(declarator.span.clone());
            let mut meaning = Digester::default();
            meaning.add(self.digest(tokens.filter(|index| only_refers || *index != name)));
            // Two variables can be declared alike, and which of them a use means still matters.
            meaning.number(self.locals.iter().filter(|other| other.key == key).count());
            if whole.is(source, "static") {
                meaning.number(self.statics.iter().filter(|other| **other == key).count());
                self.statics.push(key);
            }
            let is_type = whole.is(source, "typedef");
            self.locals.push(Local { key, meaning: meaning.finish(), is_type, only_refers });
        }
    }
}
