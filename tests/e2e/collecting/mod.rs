//! How a collection runs, whatever the language: its commits, audits, shards and failures.

mod audits;
mod batches;
#[cfg(unix)]
mod checkouts;
#[cfg(unix)]
mod clone_urls;
mod commits;
#[cfg(target_os = "linux")]
mod mishaps;
mod own_runs;
mod shards;
mod test_methods;
mod working_tree;
