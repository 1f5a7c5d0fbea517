//! Turns the project's calls that end the JVM into exceptions, as Dini et al. (2016) did, both
//! while tests are generated and while they run.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::assets;
use super::bytecode::ClassFile;
use super::jdk::Jdk;
use super::program::ProjectClass;
use crate::collect::system::workspace::Workspace;
use crate::study::Digest;

const TRAP: &str = "rtscope/ExitTrap";

/// Compiles the class that the calls go to, and returns its folder.
pub fn trap(jdk: &Jdk, workspace: &Workspace) -> Result<PathBuf> {
    jdk.compile(workspace, assets::EXIT_TRAP, &[], Digest::of(""))
}

/// Sends the class's calls that end the JVM to the trap, and returns whether it had any.
pub fn redirect(class: &mut ClassFile) -> Result<bool> {
    class.redirect_calls(|called| match (&*called.owner, &*called.name) {
        ("java/lang/System", "exit") => Some((TRAP, "exit", "(I)V")),
        ("java/lang/Runtime", "exit" | "halt") => Some((TRAP, "exit", "(Ljava/lang/Runtime;I)V")),
        _ => None,
    })
}

/// Writes into `folder` a redirected copy of each class that has such a call.
pub fn write_trapped(classes: &[ProjectClass], folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    for class in classes {
        let mut file = ClassFile::parse(&class.bytes)?;
        if redirect(&mut file)? {
            super::class_path::write_class(folder, &class.internal_name, &file.to_bytes())?;
        }
    }
    Ok(())
}
