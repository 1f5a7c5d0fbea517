//! The study file. The only place that knows SQL.
//!
//! `schema.sql` declares the file. `read` loads it through `tables`, which verifies the `checksums`.
//! `write` adds to it, under a lock. `format_4` knows how the older format differs.

mod additions;
mod call_paths;
mod checksums;
mod file;
mod format_4;
mod mutants;
mod packing;
mod query;
mod read;
mod references;
mod releases;
mod sample;
mod schema;
mod summary;
mod tables;
#[cfg(test)]
pub mod tests;
mod trace_delta;
mod write;

pub use additions::Additions;
pub use mutants::Trials;
pub use read::{check_whole, open};
pub use sample::{sample, whole_sample};
pub use summary::open_summary;
pub use write::lock::is_begun;
pub use write::{Writer, export, export_with_additions};
