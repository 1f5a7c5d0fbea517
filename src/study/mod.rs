//! What a study holds, the same for every language. No I/O.

mod compile_error;
mod consistency;
mod dependency;
mod digest;
mod language;
mod mutants;
mod name;
mod patch;
mod position;
mod program;
mod project;
mod publishing;
mod shard;
mod state_parts;
mod suite;
mod technique;
mod timeline;
#[cfg(test)]
pub mod toy;
mod union;

pub use compile_error::CompileError;
pub use dependency::{Cause, Dependency, DependencyKind, DependencyState, Observation, Trace};
pub use digest::{Digest, Digester};
pub use language::{CASE_MARK, Language, METHOD_MARK, SCOPE_MARK, TestId, TestNaming, UnitId};
pub use mutants::{Mutant, MutantSample, MutantTrial, MutantTrials, MutatedBody};
pub use name::{Name, Named};
pub use patch::{Hunk, Line, LineKind, hunks};
pub use position::Position;
pub use program::alignment::Alignment;
pub use program::bodies::Bodies;
pub use program::naming::{Access, NameHash, Naming};
pub use program::{
    Block, Body, CoveragePoints, Edge, EdgeLabel, Handler, Implementation, Member, MemberKind,
    Mention, Numbered, Program, SourceLocation, Unit, UnitProperty, UnitVersion,
};
pub use project::{
    ChangedFile, FileStatus, LinesOfCode, Project, ProjectKind, Revision, SettingsHashes,
};
pub use shard::{Shard, ShardLabel};
pub use state_parts::{PartValue, StatePart};
pub use suite::audit::{Audit, MissKind, MissRecheck, OwnRun};
pub use suite::call_path::{CallPath, CallPaths, Destination, Frame, PathStep};
pub use suite::origin::{
    GenerationFacts, GeneratorKind, ImportSource, Provenance, SuiteOrigin, provenance_key,
};
pub use suite::references::{FoundReferences, References, TestReferences};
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

/// All that one study file holds.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Study {
    pub projects: Vec<Project>,
}
