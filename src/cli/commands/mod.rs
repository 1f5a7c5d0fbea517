//! A file for each command.

pub mod batch;
pub mod bundle;
pub mod check;
pub mod collect;
pub mod completions;
pub mod explore;
pub mod export;
pub mod group;
pub mod import;
pub mod merge;
pub mod plot;
pub mod repair;
pub mod report;
pub mod select;
pub mod why;
