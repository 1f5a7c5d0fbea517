//! Suites that are no part of the project, in any language: generated tests and folders of tests.

pub mod generated_tests;
pub mod generation;
