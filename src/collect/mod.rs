//! Replays a history and records it in a study.
//!
//! [`collect`] is the way in. `commits` decides what is left to do, `setup` opens the history and
//! chooses the language, and `replay` builds each revision and runs its tests through that
//! language's front end in `languages`. The rest of rtscope uses only what is exported here.

mod collection;
mod commits;
mod external_suites;
mod languages;
mod mutation;
mod replay;
mod request;
mod resume;
mod settings;
mod setup;
mod shard;
mod system;

pub use collection::{Revisions, collect};
pub use commits::{add_working_tree, generate};
pub use external_suites::generated_tests::{GeneratedTestsDir, generated_root_of};
pub use languages::c::INPUTS_SCOPE;
pub use languages::java::grouping::group;
pub use languages::java::major_version;
pub use languages::java::releases::artifacts::Artifacts;
pub use languages::java::releases::collection::Releases;
pub use languages::java::releases::repair_pairs::{Pair, repair};
pub use request::{Audits, Commits, MutantRequest, Request};
pub use settings::fingerprint::Fingerprint;
pub use settings::saved::SavedSettings;
pub use settings::suite_spec::{SuiteSettings, SuiteSpec};
pub use settings::values::{Paths, placed};
pub use settings::{CollectionSettings, Placeholder};
pub use system::interruption::check_interrupt;
pub use system::paths::normalised;
pub use system::progress::Progress;
pub use system::sandbox::ensure_sandbox_works;
pub use system::wildcards::expand as expand_wildcards;
