//! What a test observed while it ran.

use std::sync::Arc;

use super::{Digest, Name};
use crate::study::Named;

/// The sort of change behind a reason. `--ignore` leaves one out.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::VariantArray,
    strum::IntoStaticStr,
    strum::EnumString,
)]
#[strum(serialize_all = "kebab-case")]
#[strum(parse_err_ty = anyhow::Error, parse_err_fn = Cause::unknown_name)]
pub enum Cause {
    Code,
    Resource,
    Library,
    Harness,
    Scaffolding,
    /// A class was loaded and never used, as when the JVM verifies code that does not run.
    Loaded,
    New,
    /// Only for uncommitted edits.
    Failed,
}

impl Cause {
    pub const OF_COMMITS: &[Self] = Self::ALL.split_last().expect("there are some").1;
}

/// The ways in which a test can depend on something.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::VariantArray,
    strum::IntoStaticStr,
    strum::EnumString,
)]
#[strum(serialize_all = "kebab-case")]
#[strum(parse_err_ty = anyhow::Error, parse_err_fn = DependencyKind::unknown_name)]
pub enum DependencyKind {
    /// A unit of the program was loaded.
    Unit,
    /// A source file of the suite `scope`, which is no part of the project, was used.
    TestCode,
    /// An import says that a method of the unit `scope` ran.
    Method,
    /// The members of a unit were listed.
    Reflection,
    /// A member, `name`, of the unit `scope` was asked for by name. Without a scope, the name was looked
    /// up on something unknown, and [`Dependency::EVERY`] then stands for any name.
    Lookup,
    /// A name was looked up among the project's own resources.
    Resource,
    /// A name was looked up among the resources that libraries bring.
    LibraryResource,
    /// A file was read, or opened in vain.
    File,
    /// A path was tested for existence.
    Presence,
    Listing,
    Library,
    /// An entry of the search path that supplied some of the program's own code.
    CodeFolder,
    /// A part of the harness: the platform, the test framework, their options.
    Setting,
    /// Work that the recorder could not follow, which may therefore depend on anything.
    #[strum(serialize = "unseen")]
    Untracked,
    /// To run one test method, the test framework searched the unit for the members that set it up.
    SetUp,
    /// A system property was read. The name [`Dependency::EVERY`] stands for all of them.
    Property,
    /// An environment variable was read. The name [`Dependency::EVERY`] stands for all of them.
    Variable,
    /// A compiled class was found or scanned as a file, by code that looks at no method's body.
    Declarations,
    /// Something was seen that the program leaves out of the unit `name`: the line numbers or local
    /// names of its member `scope`, or the number that the compiler gave the unit itself.
    DebugData,
}

impl DependencyKind {
    /// The cause of a change to such a thing, where no trace says more.
    pub fn usual_cause(self) -> Cause {
        match self {
            Self::Unit | Self::TestCode | Self::Method | Self::Reflection | Self::Lookup => {
                Cause::Code
            }
            Self::CodeFolder | Self::Untracked | Self::SetUp => Cause::Code,
            Self::Declarations | Self::DebugData => Cause::Code,
            Self::Resource | Self::File | Self::Presence | Self::Listing => Cause::Resource,
            Self::Library | Self::LibraryResource => Cause::Library,
            Self::Setting | Self::Property | Self::Variable => Cause::Harness,
        }
    }

    /// Whether it is a way of looking at a unit, a setting or the environment, which people would
    /// not count among the files and libraries that a test depends on.
    pub fn is_detail(self) -> bool {
        matches!(self, Self::Reflection | Self::Lookup | Self::SetUp | Self::DebugData)
            || matches!(self, Self::Property | Self::Variable)
    }

    /// Whether the program answers for it. Every other kind has a [`DependencyState`] per revision.
    pub fn is_program(self) -> bool {
        matches!(self, Self::Unit | Self::Reflection | Self::Lookup)
    }
}

/// Something that a test can depend on, such as a class, a file, a library or a setting.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Dependency {
    pub kind: DependencyKind,
    /// Tells apart things of one name, such as a resource that two modules each have. It is usually
    /// empty.
    pub scope: Name,
    pub name: Name,
}

impl Dependency {
    /// The name of a dependency on a started process whose program is not known.
    pub const UNNAMED_PROCESS: &str = "another process";
    /// The name of the untracked dependency of a test that was stopped at its time limit.
    pub const TIME_LIMIT: &str = "the time limit";
    /// The name of the untracked dependency of a test that met a file whose making was not seen.
    pub const LEFTOVER: &str = "a leftover file";
    /// The name that stands for all properties, for all variables with their values, or for any member.
    pub const EVERY: &str = "*";

    pub fn new(kind: DependencyKind, scope: impl Into<Name>, name: impl Into<Name>) -> Self {
        Self { kind, scope: scope.into(), name: name.into() }
    }

    pub fn global(kind: DependencyKind, name: impl Into<Name>) -> Self {
        Self::new(kind, Name::default(), name)
    }
}

/// How a dependency outside the program stands at a revision.
#[derive(Debug, Clone, PartialEq)]
pub struct DependencyState {
    /// `None` where the thing does not exist.
    pub digest: Option<Digest>,
    /// For people, who read it through [`Self::version`] and [`Self::parts`]. It takes no part in
    /// comparisons.
    pub label: Option<Name>,
}

/// One dependency that a run of a test was seen to have, with the path that it took through it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Observation {
    pub dependency: Dependency,
    pub cause: Cause,
    /// For a unit, one bit for each of its edges, lowest bit first.
    pub edges: Box<[u8]>,
}

impl Observation {
    pub fn new(dependency: Dependency, cause: Cause, edges: impl IntoIterator<Item = u32>) -> Self {
        let mut bits: Vec<u8> = Vec::new();
        for edge in edges {
            let byte = edge as usize / 8;
            bits.resize(bits.len().max(byte + 1), 0);
            bits[byte] |= 1 << (edge % 8);
        }
        Self { dependency, cause, edges: bits.into() }
    }

    pub fn crossed(&self, edge: u32) -> bool {
        Self::holds(&self.edges, edge)
    }

    #[inline]
    pub fn holds(edges: &[u8], edge: u32) -> bool {
        edges.get(edge as usize / 8).is_some_and(|byte| byte & (1 << (edge % 8)) != 0)
    }
}

/// Everything that one run of a test observed.
///
/// A test gets a new one when any of it changes, so its edge numbers hold for as long as it does.
#[derive(Debug, Clone, PartialEq)]
pub struct Trace {
    observations: Vec<Arc<Observation>>,
    /// Whether the test did not run for it. It is then the test's earlier trace, which no change
    /// reaches, with the edge numbers of the new program.
    pub is_carried: bool,
}

impl Trace {
    pub fn new(mut observations: Vec<Arc<Observation>>) -> Self {
        observations.sort_by(|a, b| a.dependency.cmp(&b.dependency));
        observations.dedup_by(|a, b| a.dependency == b.dependency);
        Self { observations, is_carried: false }
    }

    /// The same trace, and the untracked work of that name, for which any change selects the test.
    pub fn with_untracked(&self, name: &str) -> Self {
        let rest = Dependency::global(DependencyKind::Untracked, name);
        let rest = Arc::new(Observation::new(rest, Cause::Code, []));
        Self::new(self.observations.iter().cloned().chain([rest]).collect())
    }

    pub fn find(&self, dependency: &Dependency) -> Option<&Observation> {
        let index = self.observations.binary_search_by(|seen| seen.dependency.cmp(dependency));
        index.ok().map(|index| &*self.observations[index])
    }

    pub fn observations(&self) -> &[Arc<Observation>] {
        &self.observations
    }

    pub fn of_kind(&self, kind: DependencyKind) -> impl Iterator<Item = &Observation> {
        self.observations
            .iter()
            .map(|seen| &**seen)
            .filter(move |seen| seen.dependency.kind == kind)
    }
}
