//! The real binary, on real repositories and in a real terminal.
//!
//! Tests that need a JDK, Maven, Gradle, Python or a C compiler are ignored by default: `cargo test -- --include-ignored`.

mod audits;
#[cfg(unix)]
mod build_caches;
#[cfg(unix)]
mod clone_urls;
mod collecting;
mod commands;
#[cfg(target_os = "linux")]
mod confinement;
mod demo;
mod dependency_counts;
mod figures;
mod folders;
mod generators;
mod histories;
mod history_file;
mod importing;
#[cfg(target_os = "linux")]
mod mishaps;
#[cfg(unix)]
mod outputs;
#[cfg(unix)]
mod packages;
mod python;
mod random_c;
mod random_java;
mod releases;
#[cfg(unix)]
mod resident;
#[cfg(unix)]
mod searching;
mod shards;
mod support;
#[cfg(unix)]
mod terminal;
mod versions;
mod whole_studies;
mod working_tree;
