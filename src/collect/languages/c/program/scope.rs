//! The names within a function, and the canonical lines that they make.

use super::calls;
use super::declaration::{Declaration, Identifier};
use super::globals::Globals;
use super::graph::CanonicalLine;
use super::lexer::{LexedSource, Span};
use super::probes::Insertions;
use crate::study::{Digest, Digester};

/// A name that is declared within a function.
struct Local<'a> {
    key: Identifier<'a>,
    /// A digest of its declaration, which becomes part of each line that uses the name.
    meaning: Digest,
    is_type: bool,
    /// Whether it only declares anew what is defined elsewhere.
    only_refers: bool,
}

/// The names that are visible at the current place in one function.
pub struct Scope<'s, 'a> {
    pub source: &'s LexedSource<'a>,
    /// The index of that source.
    source_index: usize,
    globals: &'s mut Globals<'a>,
    /// The local names that are visible, with the innermost last.
    locals: Vec<Local<'a>>,
    /// The names of all static variables that the function has declared so far.
    statics: Vec<Identifier<'a>>,
    /// Whether a function that opens files or starts programs is used other than by calling it.
    pub hides_calls: bool,
}

impl<'s, 'a> Scope<'s, 'a> {
    pub fn new(
        source: &'s LexedSource<'a>,
        source_index: usize,
        globals: &'s mut Globals<'a>,
    ) -> Self {
        Self {
            source,
            source_index,
            globals,
            locals: Vec::new(),
            statics: Vec::new(),
            hides_calls: false,
        }
    }

    fn local(&self, key: Identifier<'_>) -> Option<&Local<'a>> {
        self.locals.iter().rfind(|local| local.key == key)
    }

    pub fn is_type(&self, word: &[u8]) -> bool {
        self.local(Identifier::Plain(word))
            .map_or_else(|| self.globals.is_type(self.source_index, word), |it| it.is_type)
    }

    /// A mark to pass to [`Self::leave`] at the end of a block.
    pub fn depth(&self) -> usize {
        self.locals.len()
    }

    /// Forgets the names that were declared since the mark was taken.
    pub fn leave(&mut self, depth: usize) {
        self.locals.truncate(depth);
    }

    /// Hashes the tokens, and what each name among them means. So a line changes when a variable's
    /// type, a constant's value or a structure's layout does.
    pub fn digest(&mut self, tokens: impl Iterator<Item = usize>) -> Digest {
        let (source, mut digester) = (self.source, Digester::default());
        for index in tokens.filter(|index| !source.is_line_of_assertion(*index)) {
            digester.add(source.at(index));
            let Some(key) = source.key(index) else { continue };
            if let Some(local) = self.local(key) {
                digester.add(local.meaning);
            } else if let Some(meaning) = self.globals.meaning((self.source_index, key)) {
                digester
                    .add(meaning)
                    .add([self.globals.is_declared_before((self.source_index, key), index).into()]);
            }
        }
        digester.finish()
    }

    /// Hashes code that runs. The calls in it that use files are made to leave notes.
    pub fn line(&mut self, span: Span, insertions: &mut Insertions) -> CanonicalLine {
        for index in span.clone() {
            let Some(key) = self.source.key(index).filter(|key| calls::is_watched(*key)) else {
                continue;
            };
            let name = (self.source_index, key);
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
        CanonicalLine { token: span.start, digest: self.digest(span) }
    }

    /// The first line of a function, which every call runs. This also declares its parameters.
    pub fn signature(&mut self, function: &Declaration) -> CanonicalLine {
        let (source, declarator) = (self.source, &function.declarators[0]);
        let token = declarator.name.unwrap_or(function.specifiers.start);
        // The parameters are declared only afterwards, and so hide no global name here: a K&R list
        // can give a type and a parameter the same name.
        let mut digest = self.digest(function.specifiers.start..declarator.span.end);
        if source.at(token) == b"main" {
            digest = Digest::of_all([digest].into_iter().chain(self.globals.background()));
        }
        for span in
            declarator.parameters(source).into_iter().flat_map(|all| source.split(all, b","))
        {
            let parameter = source.declaration(span, &|word| self.is_type(word));
            for name in parameter.declarators.iter().filter_map(|it| it.name) {
                let key = Identifier::Plain(source.at(name));
                self.locals.push(Local {
                    key,
                    meaning: Digest::of(""),
                    is_type: false,
                    only_refers: false,
                });
            }
        }
        CanonicalLine { digest, token }
    }

    /// Makes the names of a local declaration visible.
    pub fn declare(&mut self, declaration: &Declaration) {
        let source = self.source;
        let defined = source.defined_in(declaration.specifiers.clone());
        if !defined.is_empty() {
            let meaning = self.digest(declaration.specifiers.clone());
            self.locals.extend(defined.into_iter().map(|key| Local {
                key,
                meaning,
                is_type: false,
                only_refers: false,
            }));
        }
        for declarator in &declaration.declarators {
            let Some(name) = declarator.name else { continue };
            let (key, only_refers) =
                (Identifier::Plain(source.at(name)), declaration.only_refers(source, declarator));
            let tokens = declaration.specifiers.clone().chain(declarator.span.clone());
            let mut meaning = Digester::default();
            meaning.add(self.digest(tokens.filter(|index| only_refers || *index != name)));
            // Two variables can be declared alike, and which of them a use means still matters.
            meaning.number(self.locals.iter().filter(|other| other.key == key).count());
            if declaration.is(source, "static") {
                meaning.number(self.statics.iter().filter(|other| **other == key).count());
                self.statics.push(key);
            }
            let is_type = declaration.is(source, "typedef");
            self.locals.push(Local { key, meaning: meaning.finish(), is_type, only_refers });
        }
    }
}
