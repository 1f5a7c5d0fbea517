//! The Python front end. It installs a revision in a virtual environment, reads its program from
//! the sources, and runs its tests with pytest. Start with `definition`.

mod built;
mod bytecode;
mod definition;
mod external_suite;
mod front_end;
mod install;
mod layout;
mod plugin;
mod program;
mod pynguin;
mod run;
pub mod settings;

pub use definition::Python;
