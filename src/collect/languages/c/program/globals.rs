//! What each name outside a function means, so that a statement changes with all that it names.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::calls;
use super::declaration::{Declaration, Key};
use super::lexer::{Source, Span};
use crate::study::Digest;

/// What is declared with one of these has effects although no statement names it.
const SELF_ACTING: &[&str] = &[
    "constructor",
    "__constructor__",
    "destructor",
    "__destructor__",
    "section",
    "__section__",
    "alias",
    "__alias__",
    "ifunc",
    "__ifunc__",
    "asm",
    "__asm",
    "__asm__",
];

/// A name, and the index of the source in which it is used.
type Use<'a> = (usize, Key<'a>);

struct Entity<'a> {
    digest: Digest,
    mentions: HashSet<Use<'a>>,
    /// Its first token, and whether that is the project's.
    start: usize,
    is_own: bool,
    is_definition: bool,
}

#[derive(Default)]
pub struct Globals<'a> {
    entities: Vec<Entity<'a>>,
    declared: HashMap<Use<'a>, Vec<usize>>,
    /// The definitions that the linker offers to every source.
    exported: HashMap<Key<'a>, Vec<usize>>,
    types: HashSet<Use<'a>>,
    self_acting: Vec<usize>,
    /// For each entity, those that it mentions.
    links: Vec<Vec<usize>>,
    meanings: HashMap<Use<'a>, Option<Digest>>,
    /// The names in the project's static initialisers.
    initialisers: Vec<Use<'a>>,
}

impl<'a> Globals<'a> {
    /// With the project's function definitions in each source.
    pub fn of(sources: &[Source<'a>]) -> (Self, Vec<Vec<Declaration>>) {
        let mut globals = Self::default();
        let functions = sources.iter().enumerate().map(|(nth, it)| globals.read(nth, it)).collect();
        let linked = |entity: &Entity<'a>| {
            entity.mentions.iter().flat_map(|it| globals.named(*it)).collect()
        };
        globals.links = globals.entities.iter().map(linked).collect();
        (globals, functions)
    }

    fn read(&mut self, nth: usize, source: &Source<'a>) -> Vec<Declaration> {
        let (mut functions, mut start) = (Vec::new(), 0);
        // Such as `#pragma pack`, which holds for what follows.
        let mut pragmas = Digest::of("");
        while let Some(first) = source.tokens.get(start) {
            let is_own = first.file.is_some();
            if first.text.starts_with(b"#") {
                if is_own {
                    pragmas = Digest::of_all([pragmas.as_ref(), first.text]);
                }
                start += 1;
                continue;
            }
            let whole =
                source.declaration(start..source.tokens.len(), &|word| self.is_type(nth, word));
            self.declare(nth, source, &whole, is_own.then_some(pragmas));
            start = whole.end;
            functions.extend((is_own && whole.body.is_some()).then_some(whole));
        }
        functions
    }

    /// `pragmas` is `None` in another's header.
    fn declare(
        &mut self,
        nth: usize,
        source: &Source<'a>,
        whole: &Declaration,
        pragmas: Option<Digest>,
    ) {
        let is_own = pragmas.is_some();
        let entity = |rest: Span, is_definition: bool| {
            let tokens = || whole.specifiers.clone().chain(rest.clone());
            let texts = tokens().map(|index| source.at(index));
            Entity {
                digest: Digest::of_all(texts.chain(pragmas.as_ref().map(Digest::as_ref))),
                mentions: tokens().filter_map(|index| Some((nth, source.key(index)?))).collect(),
                start: whole.specifiers.start,
                is_own,
                is_definition,
            }
        };
        let defined = source.defined_in(whole.specifiers.clone());
        if !defined.is_empty() {
            let index = self.add(entity(0..0, true));
            defined
                .into_iter()
                .for_each(|key| self.declared.entry((nth, key)).or_default().push(index));
        }
        if is_own
            && source.has_any(whole.specifiers.start..whole.body.unwrap_or(whole.end), SELF_ACTING)
        {
            let index =
                self.add(entity(whole.specifiers.end..whole.body.unwrap_or(whole.end), true));
            self.self_acting.push(index);
        }
        for declarator in &whole.declarators {
            let Some(key) = declarator.name.map(|name| Key::Plain(source.at(name))) else {
                continue;
            };
            let is_definition = !whole.only_refers(source, declarator);
            // Another's function has no probes, so its body counts for its callers.
            let end = if whole.body.is_some() && !is_own { whole.end } else { declarator.span.end };
            let index = self.add(entity(declarator.span.start..end, is_definition));
            self.declared.entry((nth, key)).or_default().push(index);
            if whole.is(source, "typedef") {
                self.types.insert((nth, key));
            } else if is_own && is_definition && !whole.is(source, "static") {
                // A caller sees a function's types as its own source declares them.
                let alone = |it: Entity<'a>| Entity { mentions: HashSet::new(), ..it };
                let index = whole
                    .body
                    .map_or(index, |_| self.add(alone(entity(declarator.span.clone(), true))));
                self.exported.entry(key).or_default().push(index);
            }
            let values = declarator.initialiser(source).into_iter().flatten().filter(|_| is_own);
            self.initialisers.extend(values.filter_map(|index| Some((nth, source.key(index)?))));
        }
    }

    fn add(&mut self, entity: Entity<'a>) -> usize {
        self.entities.push(entity);
        self.entities.len() - 1
    }

    fn declarations(&self, name: Use<'a>) -> impl Iterator<Item = &Entity<'a>> {
        self.declared.get(&name).into_iter().flatten().map(|index| &self.entities[*index])
    }

    fn named(&self, name: Use<'a>) -> impl Iterator<Item = usize> {
        self.declared.get(&name).into_iter().chain(self.exported.get(&name.1)).flatten().copied()
    }

    pub fn is_type(&self, source: usize, word: &[u8]) -> bool {
        self.types.contains(&(source, Key::Plain(word)))
    }

    /// Until then, a call passes its arguments by the old rules.
    pub fn is_declared_before(&self, name: Use<'a>, token: usize) -> bool {
        self.declarations(name).any(|entity| entity.start < token)
    }

    pub fn is_defined_by_project(&self, name: Use<'a>) -> bool {
        self.named(name).map(|index| &self.entities[index]).any(|it| it.is_own && it.is_definition)
    }

    pub fn is_declared_by_library(&self, name: Use<'a>) -> bool {
        self.declarations(name).any(|entity| !entity.is_own)
    }

    /// Whether a table of functions holds one that opens files or starts programs.
    pub fn hides_calls(&self) -> bool {
        self.initialisers
            .iter()
            .any(|name| calls::is_watched(name.1) && !self.is_defined_by_project(*name))
    }

    /// Covers its declarations, and those of all that they name in turn.
    pub fn meaning(&mut self, name: Use<'a>) -> Option<Digest> {
        if let Some(known) = self.meanings.get(&name) {
            return *known;
        }
        let meaning = self.closure(self.named(name).collect());
        *self.meanings.entry(name).or_insert(meaning)
    }

    /// What acts on every run: constructors, and definitions that take the place of a library's.
    pub fn background(&self) -> Option<Digest> {
        let of_libraries = self.declared.keys().filter(|name| self.is_declared_by_library(**name));
        let replacements = of_libraries.flat_map(|name| self.exported.get(&name.1)).flatten();
        self.closure(replacements.chain(&self.self_acting).copied().collect())
    }

    fn closure(&self, mut pending: Vec<usize>) -> Option<Digest> {
        pending.first()?;
        let mut is_seen = vec![false; self.entities.len()];
        let mut digests = BTreeSet::new();
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut is_seen[index], true) {
                digests.insert(self.entities[index].digest);
                pending.extend(&self.links[index]);
            }
        }
        Some(Digest::of_all(digests))
    }
}
