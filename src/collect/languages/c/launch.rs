//! Runs the program once, and sees how it ends.

use std::process::{Command, ExitStatus};
use std::time::Duration;

use anyhow::Result;

use crate::collect::system::process::Group;
use crate::study::Digest;

/// A result says how one run of the program ended, and what it printed.
pub struct ProcessResult {
    /// `None` if the time was up.
    pub status: Option<ExitStatus>,
    pub took: Duration,
    /// A digest of its standard output.
    pub output: Digest,
    /// The end of standard error.
    pub last_errors: String,
}

/// Runs the command in the process group, and reads both its outputs until it ends.
///
/// Most tests take a millisecond, so this waits for the pipes to close and does not poll the
/// process. It asks for the status only when the pipes are quiet or closed.
#[cfg(unix)]
pub fn launch(command: &mut Command, group: &Group, limit: Duration) -> Result<ProcessResult> {
    use std::io::Read;
    use std::os::fd::OwnedFd;
    use std::process::Stdio;

    use anyhow::Context;
    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    use crate::collect::system::interruption::check_interrupt;
    use crate::collect::system::process::POLL_INTERVAL;

    const KEPT_BYTES: usize = 1000;

    let start = std::time::Instant::now();
    let mut child = group.spawn(command.stdout(Stdio::piped()).stderr(Stdio::piped()))?;
    let (stdout, stderr) =
        child.stdout.take().zip(child.stderr.take()).context("it has no pipes")?;
    // Each pipe that is still open, and whether it is the standard output.
    let mut pipes: Vec<(bool, std::fs::File)> =
        vec![(true, OwnedFd::from(stdout).into()), (false, OwnedFd::from(stderr).into())];
    let (mut output, mut last_errors, mut buffer) =
        (blake3::Hasher::new(), Vec::new(), [0; 16_384]);
    let (mut status, mut pause) = (None, Duration::from_micros(20));
    while start.elapsed() < limit && check_interrupt().is_ok() {
        let mut ready = Vec::new();
        if !pipes.is_empty() {
            let mut watched: Vec<_> =
                pipes.iter().map(|it| PollFd::new(&it.1, PollFlags::IN)).collect();
            // A signal ends the wait early, and then nothing is ready.
            let _ = poll(&mut watched, Some(&Timespec::try_from(POLL_INTERVAL)?));
            ready.extend((0..pipes.len()).rev().filter(|nth| !watched[*nth].revents().is_empty()));
        }
        for &nth in &ready {
            match (pipes[nth].1.read(&mut buffer)?, pipes[nth].0) {
                (0, _) => {
                    pipes.remove(nth);
                }
                (length, true) => {
                    output.update(&buffer[..length]);
                }
                (length, false) => {
                    last_errors.extend(&buffer[..length]);
                    last_errors.drain(..last_errors.len().saturating_sub(KEPT_BYTES));
                }
            }
        }
        // Something that it started may keep the pipes open. They are read once more after its end.
        if status.is_some() && ready.is_empty() {
            break;
        }
        if status.is_none() && (ready.is_empty() || pipes.is_empty()) {
            status = child.try_wait()?;
        }
        if status.is_none() && pipes.is_empty() {
            std::thread::sleep(pause);
            pause = POLL_INTERVAL.min(pause * 2);
        }
    }
    let took = start.elapsed();
    if status.is_none() {
        child.kill()?;
        child.wait()?;
    }
    check_interrupt()?;
    Ok(ProcessResult {
        status,
        took,
        output: output.finalize().into(),
        last_errors: String::from_utf8_lossy(&last_errors).into_owned(),
    })
}

#[cfg(not(unix))]
pub fn launch(_: &mut Command, _: &Group, _: Duration) -> Result<ProcessResult> {
    anyhow::bail!("C programs can be collected on Linux and macOS only")
}
