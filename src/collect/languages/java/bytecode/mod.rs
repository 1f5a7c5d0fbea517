//! Class files: reading them, finding their control flow, and placing probes in them.
//!
//! Done here and not by a library inside the test JVM, so that nothing can clash with the subject's
//! own libraries and nothing has to be downloaded.

mod class;
mod code;
mod frames;
mod graph;
mod pool;
mod reader;
mod rewrite;
#[cfg(test)]
mod tests;

pub use class::{Attribute, ClassFile, MemberInfo, access, attribute};
pub use code::{Code, Flow, Instruction, op};
pub use graph::Graph;
pub use pool::{Constant, Pool, Reference};
pub use reader::Reader;
pub use rewrite::{Insertion, insert};
