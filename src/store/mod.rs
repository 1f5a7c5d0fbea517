//! The study file. The only place that knows SQL.

mod cohorts;
mod format;
mod interner;
mod packing;
mod read;
mod sample;
#[cfg(test)]
pub mod tests;
mod write;

pub use read::open;
pub use sample::sample;
pub use write::{Writer, export};
