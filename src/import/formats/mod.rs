//! A module for each format that can be imported.

pub mod coverage;
pub mod coverage_py;
pub mod csv_commits;
pub mod csv_import;
pub mod ekstazi;
pub mod finerts;
pub mod junit;
pub mod lcov;
pub mod starts;
