//! The Python front end. It installs a revision in a virtual environment, reads its program from
//! the sources, and runs its tests with pytest. Start with `definition`.

mod built;
mod call_paths;
mod definition;
mod environment;
mod external_suite;
mod front_end;
mod interpreter;
mod layout;
mod plugin;
mod program;
mod pynguin;
mod pytest;
mod record;
mod requirements;
pub mod settings;

pub use definition::Python;
