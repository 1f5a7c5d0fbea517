//! What each name outside a function means, so that a statement changes with all that it names.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::calls;
use super::declaration::{Declaration, Identifier};
use super::lexer::{LexedSource, Span};
use crate::study::{Digest, Digester};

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

/// The index of a source, and a name that is used in it.
type NameInSource<'a> = (usize, Identifier<'a>);

/// Something that is declared outside any function: a variable, a type, or a function without its
/// body.
struct Entity<'a> {
    /// A digest of its tokens.
    digest: Digest,
    /// The names among its tokens.
    mentions: HashSet<NameInSource<'a>>,
    /// Its first token.
    start: usize,
    /// Whether it stands in one of the project's files, and not in a library's header.
    is_own: bool,
    is_definition: bool,
}

/// The declarations outside functions, in all sources of a program. Its numbers are indexes into
/// `entities`.
#[derive(Default)]
pub struct Globals<'a> {
    entities: Vec<Entity<'a>>,
    /// For each name, the entities that declare it in that source.
    declared: HashMap<NameInSource<'a>, Vec<usize>>,
    /// The definitions that the linker offers to every source.
    exported: HashMap<Identifier<'a>, Vec<usize>>,
    /// The names that a `typedef` declares.
    types: HashSet<NameInSource<'a>>,
    /// The entities that have one of the [`SELF_ACTING`] attributes.
    self_acting: Vec<usize>,
    /// For each entity, those that it mentions.
    links: Vec<Vec<usize>>,
    /// The results of [`Self::meaning`] so far.
    meanings: HashMap<NameInSource<'a>, Option<Digest>>,
    /// The names in the project's static initialisers.
    initialisers: Vec<NameInSource<'a>>,
    /// The project's functions, in the order in which they are linked.
    functions: Vec<NameInSource<'a>>,
    /// For each exported name, the sources that define it, in that order.
    definers: HashMap<Identifier<'a>, Vec<usize>>,
    /// The digests of what the sources' assembly code includes.
    embedded: Vec<Digest>,
    /// The result of [`Self::background`].
    background: Option<Digest>,
}

impl<'a> Globals<'a> {
    /// Reads all sources. Also returns, for each, the definitions of the project's own functions.
    pub fn of(sources: &[LexedSource<'a>]) -> (Self, Vec<Vec<Declaration>>) {
        let mut globals = Self::default();
        let functions = sources
            .iter()
            .enumerate()
            .map(|(source_index, it)| globals.read(source_index, it))
            .collect();
        globals.embedded = sources.iter().filter_map(|source| source.embedded).collect();
        globals.note_choices_of_linker();
        let linked = |entity: &Entity<'a>| {
            entity.mentions.iter().flat_map(|it| globals.named(*it)).collect()
        };
        globals.links = globals.entities.iter().map(linked).collect();
        globals.background = globals.find_background();
        (globals, functions)
    }

    /// Makes it part of each exported name's meaning which definition the linker takes for it. That
    /// depends on which sources define it, on their order, and on whether each declares it weak.
    fn note_choices_of_linker(&mut self) {
        for (key, sources) in std::mem::take(&mut self.definers) {
            let mut digester = Digester::default();
            digester.number(sources.len());
            if sources.len() > 1 {
                for source in sources {
                    let declarations = self.declarations((source, key));
                    digester.add(Digest::of_all(declarations.map(|entity| entity.digest)));
                }
            }
            let (digest, mentions) = (digester.finish(), HashSet::new());
            let index =
                self.add(Entity { digest, mentions, start: 0, is_own: true, is_definition: true });
            self.exported.entry(key).or_default().push(index);
        }
    }

    fn read(&mut self, source_index: usize, source: &LexedSource<'a>) -> Vec<Declaration> {
        let (mut functions, mut start) = (Vec::new(), 0);
        // A digest of the pragmas so far. One such as `#pragma pack` holds for all that follows.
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
            let declaration = source
                .declaration(start..source.tokens.len(), &|word| self.is_type(source_index, word));
            self.declare(source_index, source, &declaration, is_own.then_some(pragmas));
            start = declaration.end;
            if is_own && declaration.body.is_some() {
                functions.push(declaration);
            }
        }
        functions
    }

    /// Adds the entities of one declaration. `pragmas` is `None` in a library's header.
    fn declare(
        &mut self,
        source_index: usize,
        source: &LexedSource<'a>,
        declaration: &Declaration,
        pragmas: Option<Digest>,
    ) {
        let is_own = pragmas.is_some();
        let entity = |rest: Span, is_definition: bool| {
            let tokens = || declaration.specifiers.clone().chain(rest.clone());
            let texts = tokens().map(|index| source.at(index));
            Entity {
                digest: Digest::of_all(texts.chain(pragmas.as_ref().map(Digest::as_ref))),
                mentions: tokens()
                    .filter_map(|index| Some((source_index, source.key(index)?)))
                    .collect(),
                start: declaration.specifiers.start,
                is_own,
                is_definition,
            }
        };
        let defined = source.defined_in(declaration.specifiers.clone());
        if !defined.is_empty() {
            let index = self.add(entity(0..0, true));
            for key in defined {
                self.declared.entry((source_index, key)).or_default().push(index);
            }
        }
        let head_end = declaration.body.unwrap_or(declaration.end);
        if is_own && source.has_any(declaration.specifiers.start..head_end, SELF_ACTING) {
            let index = self.add(entity(declaration.specifiers.end..head_end, true));
            self.self_acting.push(index);
        }
        for declarator in &declaration.declarators {
            let Some(key) = declarator.name.map(|name| Identifier::Plain(source.at(name))) else {
                continue;
            };
            let is_definition = !declaration.only_refers(source, declarator);
            // A library's function has no probes, so its body counts for its callers.
            let end = if declaration.body.is_some() && !is_own {
                declaration.end
            } else {
                declarator.span.end
            };
            let index = self.add(entity(declarator.span.start..end, is_definition));
            self.declared.entry((source_index, key)).or_default().push(index);
            if declaration.is(source, "typedef") {
                self.types.insert((source_index, key));
            } else if is_own && is_definition && !declaration.is(source, "static") {
                let exported = if declaration.body.is_some() {
                    // A caller sees a function's types as the caller's own source declares them.
                    let function = entity(declarator.span.clone(), true);
                    self.add(Entity { mentions: HashSet::new(), ..function })
                } else {
                    index
                };
                self.exported.entry(key).or_default().push(exported);
                self.definers.entry(key).or_default().push(source_index);
            }
            if is_own && declaration.body.is_some() {
                self.functions.push((source_index, key));
            }
            if is_own && let Some(value) = declarator.initialiser(source) {
                let names = value.filter_map(|index| source.key(index));
                self.initialisers.extend(names.map(|key| (source_index, key)));
            }
        }
    }

    fn add(&mut self, entity: Entity<'a>) -> usize {
        self.entities.push(entity);
        self.entities.len() - 1
    }

    fn declarations(&self, name: NameInSource<'a>) -> impl Iterator<Item = &Entity<'a>> {
        self.declared.get(&name).into_iter().flatten().map(|index| &self.entities[*index])
    }

    /// The entities that a name stands for: its declarations in its own source, and its exported
    /// definitions in any.
    fn named(&self, name: NameInSource<'a>) -> impl Iterator<Item = usize> {
        self.declared.get(&name).into_iter().chain(self.exported.get(&name.1)).flatten().copied()
    }

    pub fn is_type(&self, source: usize, word: &[u8]) -> bool {
        self.types.contains(&(source, Identifier::Plain(word)))
    }

    /// Whether the name is declared before the token. A call to a function that is not passes its
    /// arguments by the rules of K&R C, so this is part of its meaning.
    pub fn is_declared_before(&self, name: NameInSource<'a>, token: usize) -> bool {
        self.declarations(name).any(|entity| entity.start < token)
    }

    pub fn is_defined_by_project(&self, name: NameInSource<'a>) -> bool {
        self.named(name).map(|index| &self.entities[index]).any(|it| it.is_own && it.is_definition)
    }

    pub fn is_declared_by_library(&self, name: NameInSource<'a>) -> bool {
        self.declarations(name).any(|entity| !entity.is_own)
    }

    /// Whether a table of functions holds one that opens files or starts programs.
    pub fn hides_calls(&self) -> bool {
        self.initialisers
            .iter()
            .any(|name| calls::is_watched(name.1) && !self.is_defined_by_project(*name))
    }

    /// A digest of the name's declarations, and of those of all that they name in turn. It is
    /// `None` if nothing declares the name.
    pub fn meaning(&mut self, name: NameInSource<'a>) -> Option<Digest> {
        if let Some(known) = self.meanings.get(&name) {
            return *known;
        }
        let meaning = self.closure(self.named(name).collect());
        self.meanings.insert(name, meaning);
        meaning
    }

    /// A digest of what acts on every run: constructors in their order, definitions that take the
    /// place of a library's, and the files that assembly code includes.
    pub fn background(&self) -> Option<Digest> {
        self.background
    }

    fn find_background(&self) -> Option<Digest> {
        let of_libraries = self.declared.keys().filter(|name| self.is_declared_by_library(**name));
        let replacements = of_libraries.flat_map(|name| self.exported.get(&name.1)).flatten();
        let declared = self.closure(replacements.chain(&self.self_acting).copied().collect());
        let acting = || self.self_acting.iter().map(|index| &self.entities[*index]);
        // The attribute may stand on a declaration, whereas the order is that of the definitions.
        let defined =
            self.functions.iter().filter(|name| acting().any(|it| it.mentions.contains(name)));
        let in_order =
            acting().chain(defined.flat_map(|name| self.declarations(*name))).map(|it| it.digest);
        let all: Vec<Digest> =
            declared.into_iter().chain(in_order).chain(self.embedded.clone()).collect();
        (!all.is_empty()).then(|| Digest::of_all(all))
    }

    /// A digest of these entities and of all that they reach through their links, in no particular
    /// order.
    fn closure(&self, mut pending: Vec<usize>) -> Option<Digest> {
        if pending.is_empty() {
            return None;
        }
        let mut is_seen = vec![false; self.entities.len()];
        let mut digests = BTreeSet::new();
        while let Some(index) = pending.pop() {
            if !is_seen[index] {
                is_seen[index] = true;
                digests.insert(self.entities[index].digest);
                pending.extend(&self.links[index]);
            }
        }
        Some(Digest::of_all(digests))
    }
}
