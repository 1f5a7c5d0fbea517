//! What each front end records and selects: Java with its build tools, Python and C.

#[cfg(unix)]
mod build_caches;
#[cfg(unix)]
mod c_versions;
mod demo;
mod dependency_counts;
mod histories;
#[cfg(unix)]
mod java_call_paths;
#[cfg(unix)]
mod outside_changes;
mod python;
mod python_and_c_paths;
#[cfg(unix)]
mod random_c;
mod random_java;
mod random_python;
mod recompiling;
#[cfg(unix)]
mod resident_maven;
mod shared_jvms;
