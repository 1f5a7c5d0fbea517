//! The study file. The only place that knows SQL.

mod batch;
mod claim;
mod cohorts;
#[cfg(test)]
mod damage_tests;
mod format;
mod interner;
mod packing;
mod programs;
mod read;
mod records;
mod rows;
mod sample;
mod suite_rows;
#[cfg(test)]
pub mod tests;
mod write;

pub use claim::is_begun;
pub use read::{check_whole, open};
pub use sample::sample;
pub use write::{Writer, export};
