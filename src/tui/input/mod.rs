//! The keys, the actions that they stand for, and the footer's hints about them.

pub mod action;
pub mod hints;
pub mod keys;
