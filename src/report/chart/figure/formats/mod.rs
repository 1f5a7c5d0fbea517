//! Writes a drawing in each format. Each is given how many points on paper a unit of the layout is.

pub mod pdf;
pub mod png;
pub mod svg;
