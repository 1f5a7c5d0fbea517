//! What a study holds, the same for every language. No I/O.

mod compile_error;
mod consistency;
mod dependency;
mod digest;
mod guess_language;
mod language;
mod patch;
mod position;
mod program;
mod project;
mod provenance;
mod publishing;
mod shard;
mod suite;
mod technique;
mod timeline;
#[cfg(test)]
pub mod toy;
mod union;

pub use compile_error::CompileError;
pub use dependency::{Cause, Dependency, DependencyKind, DependencyState, Observation, Trace};
pub use digest::{Digest, Digester};
pub use language::{Language, TestNaming, UnitId};
pub use patch::{Hunk, LineKind, hunks};
pub use position::Position;
pub use program::bodies::Bodies;
pub use program::{
    Block, Body, CoveragePoints, Edge, EdgeLabel, Handler, Implementation, Member, MemberKind,
    Program, SourceLocation, Unit, UnitProperty, UnitVersion,
};
pub use project::{
    ChangedFile, FileStatus, LinesOfCode, Project, ProjectKind, Revision, SettingsHashes,
};
pub use provenance::provenance_key;
pub use shard::{Shard, ShardLabel};
pub use suite::audit::{Audit, MissKind, MissRecheck};
pub use suite::origin::{GenerationFacts, GeneratorKind, ImportSource, Provenance, SuiteOrigin};
pub use suite::release_tests::{
    Breakage, CrossReleaseResult, CrossReleaseRun, ReleaseTest, ReleaseTests, Reruns, TestedClass,
};
pub use suite::run_log::{
    Cursor, DependencyId, Loader, ObservationId, ObservationRef, RunLog, RunRef, RunSummary,
    TestHistory,
};
pub use suite::{BrokenTestPolicy, Cases, Outcome, Run, Suite, order_numbers};
pub use technique::{Granularity, ImportedSelection, Technique};
pub use timeline::Timeline;

/// A name that many records share.
pub type Name = std::sync::Arc<str>;

/// All that one study file holds.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Study {
    pub projects: Vec<Project>,
}

/// Declares an enum whose variants have fixed names in studies, output and options.
macro_rules! named_enum {
    ($(#[$meta:meta])* pub enum $name:ident {
        $($(#[$variant_meta:meta])* $variant:ident = $text:literal,)+
    }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $($(#[$variant_meta])* $variant,)+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant,)+];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                }
            }
        }

        impl std::str::FromStr for $name {
            type Err = anyhow::Error;

            fn from_str(text: &str) -> anyhow::Result<Self> {
                let found = Self::ALL.iter().find(|value| value.name() == text);
                found.copied().ok_or_else(|| {
                    anyhow::anyhow!("{text:?} is not one of {}", [$($text),+].join(", "))
                })
            }
        }
    };
}
pub(crate) use named_enum;
