//! What collecting needs of the operating system: child processes, the sandbox, folders and progress.

pub mod build_log;
pub mod interruption;
pub mod mirror;
pub mod parallel;
pub mod paths;
pub mod process;
pub mod progress;
pub mod sandbox;
pub mod wildcards;
pub mod workspace;
