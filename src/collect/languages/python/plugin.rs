//! The Python sources that run within the project's environment.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use crate::collect::system::workspace::Workspace;
use crate::study::Digest;

macro_rules! sources {
    ($($name:literal),+) => {
        [$((concat!($name, ".py"), include_str!(concat!("../../../../assets/python/_rtscope/", $name, ".py")))),+]
    };
}

const PLUGIN: [(&str, &str); 9] = sources!(
    "__init__",
    "__main__",
    "discovery",
    "outline",
    "packages",
    "recorder",
    "running",
    "stacks",
    "tracer"
);

/// The cached folder from which the plugin is imported.
pub fn folder(workspace: &Workspace) -> Result<PathBuf> {
    workspace.cached("plugin", Digest::of_all(PLUGIN.map(|(_, text)| text)), |folder| {
        let package = folder.join("_rtscope");
        fs::create_dir(&package)?;
        for (name, text) in PLUGIN {
            fs::write(package.join(name), text)?;
        }
        Ok(())
    })
}
