//! Tables with a row for each project, and their averages.

pub mod average;

pub mod pivot;
