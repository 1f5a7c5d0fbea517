//! How many tests each technique selects over a history, and which changes account for them.

pub mod change_kinds;
pub mod common_commits;
pub mod comparison;
pub mod counting;
pub mod empty;
pub mod impact;
pub mod main_change;
pub mod project_changes;
pub mod sampled_suites;
pub mod series;
pub mod total;
