//! Explains one commit: what it changed, which tests that selects, and why.

mod call_path;
pub mod commit;
pub mod edges;
pub mod entries;
pub mod evidence;
pub mod headline;
mod hunks;
pub mod outline;
pub mod range;
mod reasons_table;
mod test_outline;
#[cfg(test)]
pub mod tests;
pub mod why;
