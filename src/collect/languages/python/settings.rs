//! The `[python]` table of the settings. docs/python.md describes each key.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The `[python]` table. A project that is detected as Python needs none.
#[derive(Debug, Default, Clone, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct PythonSettings {
    /// The interpreter.
    pub command: Option<PathBuf>,
    /// Lines as in a requirements file. With `extras`, they replace what rtscope would find.
    pub requirements: Vec<String>,
    pub extras: Vec<String>,
    pub pytest_args: Vec<String>,
}
