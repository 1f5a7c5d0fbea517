//! From preprocessed sources to the program of a revision, and to the same sources with probes.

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

pub use calls::kind_of_note;
use declaration::Declaration;
use globals::Globals;
use graph::Drawn;
pub use lexer::Source;
use probes::Insertions;
use scope::Scope;

use crate::study::{
    Body, CoveragePoints, Digest, Digester, EdgeLabel, Implementation, Member, MemberKind, Name,
    SourceLocation, Unit, UnitVersion,
};

/// Each source's part of the record begins at a multiple of this, so that an edit seldom moves the
/// others, which then need not be compiled again. The first part is the recorder's own.
const STRIDE: usize = 256;

#[derive(Default)]
pub struct Program {
    /// A source file; or, as `header.h@file.c`, the functions that it gets from a header.
    pub units: BTreeMap<Name, Probed>,
    pub bodies: Vec<(Digest, Arc<Body>)>,
    /// For each source.
    pub texts: Vec<Vec<u8>>,
    pub record_bytes: usize,
    /// The project's files that have any token in it.
    pub files: BTreeSet<Name>,
    /// Whether it may open files or start programs without leaving a note.
    pub hides_calls: bool,
    /// How long it took to make, preprocessing included.
    pub reading: std::time::Duration,
}

pub struct Probed {
    pub version: UnitVersion,
    /// The place of its first edge in the record.
    pub first_byte: usize,
}

impl Program {
    pub fn of(names: &[Name], sources: &[Source<'_>]) -> Self {
        let (mut globals, functions) = Globals::of(sources);
        let mut program =
            Self { record_bytes: STRIDE, hides_calls: globals.hides_calls(), ..Self::default() };
        for (nth, (source, functions)) in sources.iter().zip(functions).enumerate() {
            let mut by_file = BTreeMap::from([(&names[nth], Vec::new())]);
            for function in functions {
                let file = source.tokens[function.end - 1].file.as_ref();
                by_file.entry(file.unwrap_or(&names[nth])).or_default().push(function);
            }
            let mut insertions = Insertions::default();
            for (file, functions) in by_file {
                let mut draft = Draft::new(file, program.record_bytes);
                for function in &functions {
                    let mut scope = Scope::new(source, nth, &mut globals);
                    program.bodies.extend(draft.add(&mut scope, function, &mut insertions));
                    program.hides_calls |= scope.hides_calls;
                }
                let is_header = *file != names[nth];
                if !is_header {
                    draft.content.add(own_text(source));
                }
                program.record_bytes += draft.edges as usize;
                let name =
                    if is_header { format!("{file}@{}", names[nth]).into() } else { file.clone() };
                program.units.insert(name, draft.finish());
            }
            program.record_bytes = program.record_bytes.next_multiple_of(STRIDE);
            program.texts.push(insertions.apply(source));
            program.files.extend(source.tokens.iter().filter_map(|token| token.file.clone()));
        }
        program
    }
}

/// All that the project's files give to the source, but for the line numbers in assertions.
fn own_text(source: &Source<'_>) -> Digest {
    let own = (0..source.tokens.len()).filter(|index| source.tokens[*index].file.is_some());
    Digest::of_all(
        own.filter(|index| !source.is_line_of_assertion(*index)).map(|index| source.at(index)),
    )
}

/// A unit, function by function.
struct Draft {
    members: Vec<Member>,
    source_location: SourceLocation,
    counters: CoveragePoints,
    content: Digester,
    first_byte: usize,
    edges: u32,
}

impl Draft {
    fn new(file: &Name, first_byte: usize) -> Self {
        let source_location =
            SourceLocation { source: Some(file.clone()), ..SourceLocation::default() };
        let (members, counters, content) = Default::default();
        Self { members, source_location, counters, content, first_byte, edges: 0 }
    }

    fn add(
        &mut self,
        scope: &mut Scope<'_, '_>,
        function: &Declaration,
        all: &mut Insertions,
    ) -> Option<(Digest, Arc<Body>)> {
        let source = scope.source;
        let (Drawn { body, lines, edges }, insertions) =
            function::read(scope, function, function.body?);
        let entry = self.edges;
        all.add_numbered(insertions, |probe| {
            Some(self.first_byte + entry as usize + edges[probe]?)
        });
        self.edges += body.edge_count() as u32;

        let labels = body.blocks.iter().flat_map(|block| &block.edges).map(|edge| edge.label);
        let branches = (entry + 1..).zip(labels).filter(|(_, label)| *label != EdgeLabel::Always);
        self.counters.branches.extend(branches.map(|(edge, _)| vec![edge]));
        self.counters.entries.push(entry);
        let tokens = lines.iter().map(|line| &source.tokens[line.token]);
        let numbers =
            tokens.map(|it| if it.file == self.source_location.source { it.line } else { 0 });
        self.source_location.lines.push(numbers.collect());

        let digest = body.digest(Digest::of_all(lines.iter().map(|line| line.digest)));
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

    fn finish(self) -> Probed {
        let unit = Unit {
            digest: self.content.finish(),
            outside: false,
            supertypes: Vec::new(),
            shape: Vec::new(),
            counters: (!self.members.is_empty()).then_some(self.counters),
            members: self.members,
        };
        Probed {
            version: UnitVersion {
                unit: unit.into(),
                source_location: self.source_location.into(),
            },
            first_byte: self.first_byte,
        }
    }
}
