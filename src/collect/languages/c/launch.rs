//! Runs the program once, and sees how it ends.

use std::process::{Command, ExitStatus};
use std::time::Duration;

use anyhow::Result;

use crate::collect::system::process::Group;
use crate::study::Digest;

pub struct Ending {
    /// `None` if the time was up.
    pub status: Option<ExitStatus>,
    pub took: Duration,
    pub output: Digest,
    /// The end of standard error.
    pub complaint: String,
}

/// Most tests take a millisecond, so this waits for the pipes to close and does not poll the process.
#[cfg(unix)]
pub fn launch(command: &mut Command, group: &Group, limit: Duration) -> Result<Ending> {
    use std::io::Read;
    use std::os::fd::OwnedFd;
    use std::process::Stdio;

    use anyhow::Context;
    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    use crate::collect::system::process::{POLL_INTERVAL, check_interrupt};

    const KEPT_BYTES: usize = 1000;

    let start = std::time::Instant::now();
    let mut child = group.spawn(command.stdout(Stdio::piped()).stderr(Stdio::piped()))?;
    let (stdout, stderr) =
        child.stdout.take().zip(child.stderr.take()).context("it has no pipes")?;
    let mut pipes: Vec<(bool, std::fs::File)> =
        vec![(true, OwnedFd::from(stdout).into()), (false, OwnedFd::from(stderr).into())];
    let (mut output, mut complaint, mut buffer) = (blake3::Hasher::new(), Vec::new(), [0; 16_384]);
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
                (0, _) => drop(pipes.remove(nth)),
                (length, true) => _ = output.update(&buffer[..length]),
                (length, false) => {
                    complaint.extend(&buffer[..length]);
                    complaint.drain(..complaint.len().saturating_sub(KEPT_BYTES));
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
    Ok(Ending {
        status,
        took,
        output: output.finalize().into(),
        complaint: String::from_utf8_lossy(&complaint).into_owned(),
    })
}

#[cfg(not(unix))]
pub fn launch(_: &mut Command, _: &Group, _: Duration) -> Result<Ending> {
    anyhow::bail!("C programs can be collected on Linux and macOS only")
}
