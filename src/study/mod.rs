//! What a study holds, the same for every language. No I/O.

mod audit;
mod bodies;
mod cohort;
mod compile_error;
mod consistency;
mod dependency;
mod digest;
mod patch;
mod program;
mod project;
mod publishing;
mod records;
mod renaming;
mod shard;
mod suite;
mod technique;
mod timeline;
#[cfg(test)]
pub mod toy;
mod union;

pub use audit::{Audit, Inquest, Ruling};
pub use bodies::Bodies;
pub use cohort::{Cohort, CohortTest, Fate, Fault, Reruns, TestedClass, Trial};
pub use compile_error::CompileError;
pub use dependency::{Cause, Dependency, DependencyKind, Observation, State, Trace};
pub use digest::{Digest, Digester};
pub use patch::{Hunk, LineKind, hunks};
pub use program::{
    Block, Body, Counters, Edge, EdgeLabel, Facet, Handler, Implementation, Member, MemberKind,
    Placement, Program, Unit, UnitVersion,
};
pub use project::{ChangedFile, FileStatus, LinesOfCode, Position, Project, Revision};
pub use records::{Cursor, Ending, History, Key, Loader, Record, Records, Seen, Sighting};
pub use shard::{Shard, ShardLabel};
pub use suite::{Cases, Keep, Outcome, Run, Suite, fact, order_numbers};
pub use technique::{Reported, Technique};
pub use timeline::Timeline;

/// A name that many records share.
pub type Name = std::sync::Arc<str>;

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
