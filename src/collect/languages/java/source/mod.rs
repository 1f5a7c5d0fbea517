//! Java source, understood just far enough to count its lines, move test methods about, and rename.

mod file;
mod merge;
mod outline;
mod rename;
mod split;

pub use file::{SourceFile, class_of, halves, path_of};

pub use merge::{frame, merge};
pub use outline::Outline;
pub use rename::Renames;
pub use split::split;
