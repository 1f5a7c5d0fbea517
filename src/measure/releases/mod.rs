//! How flaky generated tests are, and how many of them later releases break.

pub mod flakiness;
pub mod fragility;
pub mod tests_by_release;
