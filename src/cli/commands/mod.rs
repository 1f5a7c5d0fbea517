//! A file for each command.

pub mod batch;
pub mod check;
pub mod collect;
pub mod completions;
pub mod explore;
pub mod export;
pub mod group;
pub mod import;
pub mod merge;
pub mod repair;
pub mod results;
pub mod select;
pub mod why;
