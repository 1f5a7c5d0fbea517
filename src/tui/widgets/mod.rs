//! The parts that views are made of.

mod bar;
pub mod chart;
mod grid;
mod list;
mod outline;
mod prose;
mod timeline;

pub use bar::bar;
pub use grid::{Grid, GridMode};
pub use list::List;
pub use outline::OutlineView;
pub use prose::{ProseView, draw_prose, prose_height};
pub use timeline::SelectionTimeline;
