//! Class files: reading them, finding their control flow, and placing probes in them.
//!
//! This is done here, and not by a library inside the test JVM, so that nothing can clash with the
//! project's own libraries and nothing has to be downloaded. Chapter 4 of the JVM specification
//! describes the format. A `u16` that stands for a name, a class or a member is an index into the
//! constant pool.

mod attribute;
mod class;
mod code;
mod frames;
mod graph;
pub mod op;
mod pool;
mod reader;
mod rewrite;
#[cfg(test)]
mod tests;

pub use attribute::Attribute;
pub use class::{ClassFile, MemberInfo, access, attribute};
pub use code::{Code, Flow, Instruction};
pub use graph::BytecodeGraph;
pub use pool::{Constant, Pool, Reference};
pub use reader::ByteReader;
pub use rewrite::{Insertion, insert};
