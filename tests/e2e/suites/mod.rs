//! External suites, which are generated or given as a folder, and the sandbox in which they run.

mod folders;
mod generators;
mod mutants;
mod releases;
#[cfg(target_os = "linux")]
mod sandbox;
