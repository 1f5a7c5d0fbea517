//! Explains one commit: what it changed, which tests that selects, and why.

pub mod commit;
pub mod edges;
pub mod evidence;
pub mod headline;
mod reasons_table;
pub mod why;
