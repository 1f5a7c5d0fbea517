//! rtscope replays a project's history and explores regression test selection in the terminal.
//!
//! It is a program and no library: docs/architecture.md maps the modules.

mod batch;
#[cfg(feature = "bench")]
mod bench;
mod cli;
mod collect;
mod csv_table;
mod history;
mod import;
mod measure;
mod merge;
mod output;
mod package;
mod report;
mod secrets;
mod select;
mod settings_file;
mod store;
mod study;
mod text;
mod text_file;
mod tui;

/// Reading a large study takes half as long as with the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
