//! Turns preprocessed C sources into the program of a revision, and into the same sources with
//! probes.
//!
//! `lexer` splits each source into tokens. `globals` reads the declarations outside functions, with
//! `declaration`. `function` reads each function's statements, and both builds its graph and places
//! its probes. `scope` hashes each statement together with the meaning of the names in it.
//!
//! The "record" is the memory in which a running program sets one byte for each edge that it
//! crosses.

mod calls;
mod declaration;
mod function;
mod globals;
mod graph;
mod lexer;
mod literal;
mod probes;
mod scope;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use calls::{LIBRARY, PROGRAM, SHELL_COMMAND, kind_of_note};
use declaration::Declaration;
use globals::Globals;
use graph::BuiltCfg;
pub use lexer::LexedSource;
use probes::Insertions;
pub use probes::WANTS_STACK;
use scope::Scope;

use crate::study::{
    Body, CoveragePoints, Digest, Digester, EdgeLabel, Implementation, Member, MemberKind, Name,
    SourceLocation, Unit, UnitVersion,
};

/// Each source's part of the record begins at a multiple of this, so that an edit seldom moves the
/// others, which then need not be compiled again. The first part is the recorder's own.
const STRIDE: usize = 256;

/// A C program at one revision: its units for the study, and its sources with probes for the
/// compiler.
#[derive(Default)]
pub struct Program {
    /// The units by name. A unit is a source file; or, named `header.h@file.c`, the functions that
    /// a source gets from a header.
    pub units: BTreeMap<Name, ProbedUnit>,
    pub bodies: Vec<(Digest, Arc<Body>)>,
    /// The text of each source, with its probes.
    pub texts: Vec<Vec<u8>>,
    /// The size of the record.
    pub record_bytes: usize,
    /// The project's files that contribute any token to the program.
    pub files: BTreeSet<Name>,
    /// Whether it may open files or start programs without leaving a note.
    pub hides_calls: bool,
    /// Whether it can take a stack as a function is entered.
    pub takes_stacks: bool,
    /// How long it took to make, preprocessing included.
    pub reading: std::time::Duration,
}

/// A unit, and where its probes write.
pub struct ProbedUnit {
    pub version: UnitVersion,
    /// The place of its first edge in the record.
    pub first_byte: usize,
}

impl Program {
    /// Analyses the sources, which are linked into one program. `names` has the path of each.
    pub fn of(names: &[Name], sources: &[LexedSource<'_>], takes_stacks: bool) -> Self {
        let (mut globals, functions) = Globals::of(sources);
        let mut program = Self {
            record_bytes: STRIDE,
            hides_calls: globals.hides_calls(),
            takes_stacks,
            ..Self::default()
        };
        for (source_index, (source, functions)) in sources.iter().zip(functions).enumerate() {
            let mut by_file = BTreeMap::from([(&names[source_index], Vec::new())]);
            for function in functions {
                let file = source.tokens[function.end - 1].file.as_ref();
                by_file.entry(file.unwrap_or(&names[source_index])).or_default().push(function);
            }
            let mut insertions = Insertions::default();
            for (file, functions) in by_file {
                let mut unit = UnitBuilder::new(file, program.record_bytes, takes_stacks);
                for function in &functions {
                    let mut scope = Scope::new(source, source_index, &mut globals);
                    program.bodies.extend(unit.add(&mut scope, function, &mut insertions));
                    program.hides_calls |= scope.hides_calls;
                }
                let is_header = *file != names[source_index];
                if !is_header {
                    unit.content.add(own_text(source));
                }
                program.record_bytes += unit.edges as usize;
                let name = if is_header {
                    format!("{file}@{}", names[source_index]).into()
                } else {
                    file.clone()
                };
                program.units.insert(name, unit.finish());
            }
            program.record_bytes = program.record_bytes.next_multiple_of(STRIDE);
            let text = program.texts.push_mut(insertions.apply(source));
            if let Some(embedded) = source.embedded {
                // An object is compiled again only if its text differs.
                text.extend(format!("\nextern int rtscope_embedded_{embedded};\n").bytes());
            }
            program.files.extend(source.tokens.iter().filter_map(|token| token.file.clone()));
        }
        program
    }
}

/// A digest of all tokens that the project's files give to the source, except the line numbers in
/// assertions.
fn own_text(source: &LexedSource<'_>) -> Digest {
    let counts =
        |&index: &usize| source.tokens[index].file.is_some() && !source.is_line_of_assertion(index);
    Digest::of_all((0..source.tokens.len()).filter(counts).map(|index| source.at(index)))
}

/// A unit that is being put together, one function at a time.
struct UnitBuilder {
    members: Vec<Member>,
    source_location: SourceLocation,
    counters: CoveragePoints,
    content: Digester,
    first_byte: usize,
    takes_stacks: bool,
    /// The number of edges in the functions so far.
    edges: u32,
}

impl UnitBuilder {
    fn new(file: &Name, first_byte: usize, takes_stacks: bool) -> Self {
        let source_location =
            SourceLocation { source: Some(file.clone()), ..SourceLocation::default() };
        Self {
            members: Vec::new(),
            source_location,
            counters: CoveragePoints::default(),
            content: Digester::default(),
            first_byte,
            takes_stacks,
            edges: 0,
        }
    }

    /// Adds a function as a member, and its probes to `all`, the insertions of the whole source.
    /// Returns its graph.
    fn add(
        &mut self,
        scope: &mut Scope<'_, '_>,
        function: &Declaration,
        all: &mut Insertions,
    ) -> Option<(Digest, Arc<Body>)> {
        let source = scope.source;
        let (BuiltCfg { body, lines, edges }, insertions) =
            function::read(scope, function, function.body?);
        let entry = self.edges;
        all.add_numbered(insertions, self.takes_stacks, |probe| {
            Some(self.first_byte + entry as usize + edges[probe]?)
        });
        self.edges += body.edge_count() as u32;

        let labels = body.blocks.iter().flat_map(|block| &block.edges).map(|edge| edge.label);
        for (edge, label) in (entry + 1..).zip(labels) {
            if label != EdgeLabel::Always {
                self.counters.branches.push(vec![edge]);
            }
        }
        self.counters.entries.push(entry);
        let tokens = lines.iter().map(|line| &source.tokens[line.token]);
        let numbers = tokens
            .map(|token| if token.file == self.source_location.source { token.line } else { 0 });
        self.source_location.lines.push(numbers.collect());

        let digest = body.digest(Digest::of_all(lines.iter().map(|line| line.digest)));
        // The first line is the signature, whose token is the function's name.
        let name: Name = String::from_utf8_lossy(source.at(lines[0].token)).into();
        // An inline definition may be followed by the real one.
        let namesakes = self.members.iter().filter(|member| member.name == name).count();
        self.content.add(digest);
        self.members.push(Member {
            kind: MemberKind::Method,
            name,
            signature: if namesakes == 0 { "()".into() } else { format!("(): {namesakes}").into() },
            inherited: false,
            modifiers: 0,
            annotations: None,
            details: None,
            implementation: Implementation::Code { body: digest, edges: self.edges - entry },
        });
        Some((digest, Arc::new(body)))
    }

    fn finish(self) -> ProbedUnit {
        let unit = Unit {
            digest: self.content.finish(),
            outside: false,
            supertypes: Vec::new(),
            shape: Vec::new(),
            counters: (!self.members.is_empty()).then_some(self.counters),
            members: self.members,
            namings: Vec::new(),
        };
        ProbedUnit {
            version: UnitVersion {
                unit: unit.into(),
                source_location: self.source_location.into(),
            },
            first_byte: self.first_byte,
        }
    }
}
