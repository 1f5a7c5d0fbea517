//! What stops a collection through no fault of the commit: Ctrl-C, and a full disk.

use std::io::Write;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, ensure};
use signal_hook::consts::TERM_SIGNALS;

/// The end of every message about an interruption.
pub const RESUMES: &str = "what is finished is stored, and the same command resumes";
/// The bytes that must be free.
const ROOM: usize = 1 << 20;

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From here on Ctrl-C makes every wait fail. A second one ends the process at once.
pub fn catch_interrupts() -> Result<()> {
    static IS_CAUGHT: AtomicBool = AtomicBool::new(false);
    if IS_CAUGHT.load(Ordering::Relaxed) {
        return Ok(());
    }
    for &signal in TERM_SIGNALS {
        signal_hook::flag::register_conditional_shutdown(signal, 1, INTERRUPTED.clone())?;
        signal_hook::flag::register(signal, INTERRUPTED.clone())?;
    }
    IS_CAUGHT.store(true, Ordering::Relaxed);
    Ok(())
}

/// Fails if Ctrl-C has been pressed.
pub fn check_interrupt() -> Result<()> {
    ensure!(!INTERRUPTED.load(Ordering::Relaxed), "interrupted; {RESUMES}");
    Ok(())
}

/// On a full disk, builds and tests fail in ways that must not be stored as the commit's doing.
pub fn ensure_room(folder: &Path) -> Result<()> {
    let written = tempfile::tempfile_in(folder).and_then(|mut file| file.write_all(&vec![1; ROOM]));
    written.with_context(|| format!("the disk of {} is full; {RESUMES}", folder.display()))
}
