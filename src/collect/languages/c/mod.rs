//! The C front end. It builds a revision with probes in its source, and runs the program once for
//! each line of a list of tests. Start with `definition`.

mod built;
mod call_paths;
mod compile;
mod definition;
mod embedded;
mod front_end;
mod launch;
mod list;
mod program;
mod record;
mod runner;
pub mod settings;
mod work_folder;

pub use definition::C;
pub use runner::INPUTS as INPUTS_SCOPE;
