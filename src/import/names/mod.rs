//! Turns the paths and URLs of another machine into names that hold on any machine.

pub mod homes;
pub mod paths;
pub mod urls;
