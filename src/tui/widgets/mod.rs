//! The parts that screens are made of.

mod bar;
pub mod chart;
mod grid;
mod grid_view;
mod list;
mod reader;
mod timeline;

pub use bar::bar;
pub use grid::{Grid, Place};
pub use list::List;
pub use reader::{Reader, draw_prose, height_of};
pub use timeline::Timeline;
