//! The options that several commands share.

pub mod label_args;
pub mod options;
pub mod query_args;
pub mod revision_list;
pub mod run_args;
pub mod scope_args;
pub mod suite_args;
pub mod working_tree;
