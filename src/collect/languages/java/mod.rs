//! The Java front end. It builds a revision with Maven, Gradle or the user's command, reads its
//! program from the class files, and runs its JUnit tests. Start with `definition`.

mod assets;
pub mod build;
mod builder;
mod built;
mod bytecode;
mod class_path;
mod definition;
mod exit;
mod external_suite;
mod front_end;
pub mod grouping;
mod jar;
mod jdk;
mod module;
mod observed;
mod pit;
mod program;
pub mod releases;
mod run;
pub mod settings;
pub mod source;
mod suite_runtime;
pub mod test_methods;
mod toolchain;

pub use definition::Java;
pub use jdk::discovery::major_version;
