//! Builds a Java project with its own build tool, and learns from that how the tests would be run.

pub mod ahead;
pub mod caches;
pub mod custom;
pub mod gradle;
pub mod hints;
mod inputs;
pub mod maven;
pub mod maven_daemon;
pub mod module_path;
mod outputs;
pub mod own_run;
pub mod patterns;
pub mod site;
pub mod test_task;
