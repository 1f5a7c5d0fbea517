//! How data gets into and out of a study: imports, exports and packages.

mod importing;
#[cfg(unix)]
mod outputs;
#[cfg(unix)]
mod own_technique;
mod packages;
