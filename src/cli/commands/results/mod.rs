//! The commands that print or write a study's tables and charts.

pub mod bundle;
pub mod plot;
pub mod report;
pub mod share;
