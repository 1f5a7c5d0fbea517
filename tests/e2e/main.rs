//! End-to-end tests: the real binary, on real repositories and in a real terminal.
//!
//! Plain `cargo test` runs the tests that need only git and a C compiler. Each of the others is
//! ignored, and its `#[ignore]` names what it needs. `.ci/run` installs all of that and runs them.
//! To run some of them, filter by module:
//!
//! ```sh
//! cargo test --test e2e histories::changes::overrides -- --include-ignored
//! ```

mod collecting;
mod interface;
mod languages;
mod layering;
mod studies;
mod suites;
mod support;
