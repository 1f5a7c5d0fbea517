//! The parts that screens are made of.

mod bar;
mod list;
mod reader;
mod timeline;

pub use bar::bar;
pub use list::List;
pub use reader::{Reader, wrap};
pub use timeline::Timeline;
