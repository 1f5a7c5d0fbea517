//! The languages that rtscope can record. Each has a folder here.

pub mod c;
pub mod detect;
pub mod front_end;
pub mod java;
pub mod python;
pub mod snapshot;
