//! Turns the subject's calls that end the JVM into exceptions, as Dini et al. (2016) did, both
//! while tests are generated and while they run.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::assets;
use super::bytecode::ClassFile;
use super::jdk::Jdk;
use super::program::Class;
use crate::collect::system::workspace::Workspace;
use crate::study::Digest;

const TRAP: &str = "rtscope/ExitTrap";

/// The folder with the class that the calls go to.
pub fn trap(jdk: &Jdk, workspace: &Workspace) -> Result<PathBuf> {
    jdk.compile(workspace, assets::EXIT_TRAP, &[], Digest::of(""))
}

/// Returns whether the class had such a call.
pub fn redirect(class: &mut ClassFile) -> Result<bool> {
    class.redirect_calls(|called| match (&*called.owner, &*called.name) {
        ("java/lang/System", "exit") => Some((TRAP, "exit", "(I)V")),
        ("java/lang/Runtime", "exit" | "halt") => Some((TRAP, "exit", "(Ljava/lang/Runtime;I)V")),
        _ => None,
    })
}

/// Writes those classes that have such a call.
pub fn write_trapped(classes: &[Class], folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    for class in classes {
        let mut file = ClassFile::parse(&class.bytes)?;
        if redirect(&mut file)? {
            super::write_class(folder, &class.internal_name, &file.to_bytes())?;
        }
    }
    Ok(())
}
