//! The program of a revision: units, their members, and the control-flow graphs of their code.
//!
//! These types are stored as they are declared. Changing one needs a new format version.

pub mod alignment;
pub mod bodies;
pub mod naming;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::naming::Naming;
use super::{Digest, Digester, Name, Position, Timeline};

/// The program as it stands at one revision.
#[derive(Clone, Copy)]
pub struct Program<'a> {
    pub units: &'a Timeline<Name, UnitVersion>,
    pub position: Position,
}

impl<'a> Program<'a> {
    pub fn version(self, name: &str) -> Option<&'a UnitVersion> {
        self.units.get(self.position, name)
    }

    pub fn unit(self, name: &str) -> Option<&'a Unit> {
        self.version(name).map(|version| &*version.unit)
    }

    pub fn versions(self) -> impl Iterator<Item = (&'a Name, &'a UnitVersion)> {
        self.units.at(self.position)
    }
}

/// A unit as one revision has it: its content, and its place in the source.
#[derive(Debug, Clone, PartialEq)]
pub struct UnitVersion {
    pub unit: Arc<Unit>,
    pub source_location: Arc<SourceLocation>,
}

/// Where a unit stands in the source. Kept apart so that moving code changes no digest.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SourceLocation {
    pub source: Option<Name>,
    /// Whether it belongs to the tests, and not to the code under test.
    pub is_test: bool,
    /// Per member, the source line of each canonical line; 0 where unknown.
    pub lines: Vec<Vec<u32>>,
}

/// The piece of a program that the technique `file` compares: a class in Java, and a source file in
/// Python and C.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    /// Covers everything but debug data, member order included.
    pub digest: Digest,
    /// A supertype from a library or the platform, known only by what it hands down.
    pub outside: bool,
    pub supertypes: Vec<Name>,
    pub shape: Vec<UnitProperty>,
    pub members: Vec<Member>,
    /// `None` where it has no code that counts for coverage.
    pub counters: Option<CoveragePoints>,
    /// One for each member, or none if a compiler resolves the unit's names. They are packed after the
    /// rest, and only if there are any.
    #[serde(skip)]
    pub namings: Vec<Naming>,
}

/// The edges by which coverage is counted.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CoveragePoints {
    /// The unit is covered if any of these is crossed.
    pub entries: Vec<u32>,
    /// A branch is covered if any of its edges is crossed. The compiler may have made several.
    pub branches: Vec<Vec<u32>>,
}

impl Unit {
    /// Each member with the number of its first edge, which is the entry into its code.
    pub fn numbered_members(&self) -> impl Iterator<Item = (&Member, u32)> {
        self.members.iter().scan(0u32, |next, member| {
            let first = *next;
            if let Implementation::Code { edges, .. } = member.implementation {
                *next = next.saturating_add(edges);
            }
            Some((member, first))
        })
    }

    pub fn edge_count(&self) -> u32 {
        self.members.iter().map(Member::edge_count).fold(0, u32::saturating_add)
    }

    pub fn packed(&self) -> postcard::Result<Vec<u8>> {
        if self.namings.is_empty() {
            return postcard::to_stdvec(self);
        }
        postcard::to_stdvec(&(self, &self.namings))
    }

    pub fn unpack(packed: &[u8]) -> postcard::Result<Self> {
        let (mut unit, rest): (Self, _) = postcard::take_from_bytes(packed)?;
        if !rest.is_empty() {
            unit.namings = postcard::from_bytes(rest)?;
            if unit.namings.len() != unit.members.len() {
                return Err(postcard::Error::DeserializeBadEncoding);
            }
        }
        Ok(unit)
    }

    pub fn index_of(&self, wanted: &Member) -> Option<usize> {
        self.members.iter().position(|member| member.key() == wanted.key())
    }
}

/// A property of a whole unit that any user of it could observe.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct UnitProperty {
    pub name: Name,
    pub digest: Digest,
}

/// A method, constructor, field or other part of a unit.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub kind: MemberKind,
    /// Overloads share a name.
    pub name: Name,
    /// Tells overloads apart, as in `(int, java.lang.String): void`.
    pub signature: Name,
    /// Whether subtypes receive it.
    pub inherited: bool,
    /// The front end's own flags for whatever affects linking or running it.
    pub modifiers: u32,
    /// Its annotations in Java, and its docstring in Python.
    pub annotations: Option<Digest>,
    /// What only reflection shows, such as declared exceptions or a constant's value.
    pub details: Option<Digest>,
    pub implementation: Implementation,
}

impl Member {
    pub fn key(&self) -> (MemberKind, &str, &str) {
        (self.kind, &self.name, &self.signature)
    }

    pub fn edge_count(&self) -> u32 {
        match self.implementation {
            Implementation::Code { edges, .. } => edges,
            Implementation::Absent | Implementation::Unobserved => 0,
        }
    }

    pub fn body(&self) -> Option<Digest> {
        match self.implementation {
            Implementation::Code { body, .. } => Some(body),
            Implementation::Absent | Implementation::Unobserved => None,
        }
    }
}

/// What sort of thing a member is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum MemberKind {
    Field,
    Method,
    Constructor,
    /// Runs when the unit is first used, without being called.
    Initialiser,
    /// A lambda, named after the method that holds it.
    Closure,
    NestedType,
    /// A subtype that a sealed type allows.
    PermittedSubtype,
}

/// Whether a member has code, and whether a trace shows its use.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Implementation {
    /// Nothing to run or read: an abstract method, a nested type.
    Absent,
    /// Its use leaves no mark in a trace: a field, a native method, a method of a library.
    Unobserved,
    Code {
        body: Digest,
        edges: u32,
    },
}

/// A control-flow graph. Its edges are numbered: the entries first, then each block's in order.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Body {
    /// The block where a call enters, then each block where a caught exception does.
    pub entries: Vec<u32>,
    pub blocks: Vec<Block>,
    /// What the lines refer to by a number that the compiler chose, in the order of the lines. The
    /// hashes of the lines leave that out. It is packed after the rest, and only if there is any.
    #[serde(skip)]
    pub mentions: Vec<Mention>,
}

/// One reference of a line to something whose number an unrelated edit may change.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Mention {
    /// The index of the line, counted over the whole body.
    pub line: u32,
    pub numbered: Numbered,
}

/// Something that the compiler numbers within a method.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Numbered {
    /// A local variable. They count from 0, in the order in which the body first mentions them.
    Variable(u32),
    /// A lambda, by a hash of its name and signature.
    Closure(u64),
}

impl Numbered {
    pub fn closure(name: &str, signature: &str) -> Self {
        Self::Closure(u64::from_be_bytes(Digest::of_all([name, signature]).0))
    }
}

/// A basic block: lines that run one after another, with the ways to go on after the last.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Block {
    /// Hashes of the block's canonical lines.
    pub lines: Vec<[u8; 4]>,
    pub edges: Vec<Edge>,
    /// The handlers that guard this block, in the order in which they are tried.
    pub handlers: Vec<Handler>,
}

/// A way from one block to another. `to` is the index of that block in the body.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    pub label: EdgeLabel,
    pub to: u32,
}

/// The condition under which an edge is taken.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum EdgeLabel {
    Always,
    True,
    False,
    Case(i64),
    Default,
}

/// An exception handler that guards a block. `to` is the index of its first block.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Handler {
    /// `None` catches everything.
    pub catches: Option<Name>,
    pub to: u32,
}

impl Body {
    pub fn new(entries: Vec<u32>, blocks: Vec<Block>) -> Self {
        Self { entries, blocks, mentions: Vec::new() }
    }

    pub fn edge_count(&self) -> usize {
        self.entries.len() + self.blocks.iter().map(|block| block.edges.len()).sum::<usize>()
    }

    /// The block that each edge leads to, in the order of their numbers.
    pub fn targets(&self) -> impl Iterator<Item = u32> {
        let inner = self.blocks.iter().flat_map(|block| &block.edges).map(|edge| edge.to);
        self.entries.iter().copied().chain(inner)
    }

    pub fn lines(&self) -> Vec<[u8; 4]> {
        self.blocks.iter().flat_map(|block| block.lines.iter().copied()).collect()
    }

    /// `text` is the full-width digest of the code, which the short line hashes only abbreviate.
    pub fn digest(&self, text: Digest) -> Digest {
        Digester::default().add(text).add(self.packed()).finish()
    }

    pub fn packed(&self) -> Vec<u8> {
        let packed = if self.mentions.is_empty() {
            postcard::to_stdvec(self)
        } else {
            postcard::to_stdvec(&(self, &self.mentions))
        };
        packed.expect("a body has no unserialisable part")
    }

    pub fn unpack(packed: &[u8]) -> Option<Self> {
        let (mut body, rest): (Self, _) = postcard::take_from_bytes(packed).ok()?;
        if !rest.is_empty() {
            body.mentions = postcard::from_bytes(rest).ok()?;
        }
        Some(body)
    }
}
