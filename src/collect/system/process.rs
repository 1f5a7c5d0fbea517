//! Child processes that end when they should, with all that they started.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::interruption::{RESUMES, check_interrupt, ensure_room};

pub const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// How many lines of standard error [`run_watching`] keeps.
const LAST_LINES: usize = 6;

/// A child process in a process group of its own, which is killed when this is dropped.
pub struct Process {
    child: Child,
    _group: Group,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Result<Self> {
        let group = Group::new()?;
        Ok(Self { child: group.spawn(command)?, _group: group })
    }

    pub fn pipes(&mut self) -> Option<(ChildStdin, ChildStdout)> {
        self.child.stdin.take().zip(self.child.stdout.take())
    }

    pub fn input(&mut self) -> Option<ChildStdin> {
        self.child.stdin.take()
    }

    pub fn status(&mut self) -> Result<Option<ExitStatus>> {
        check_interrupt()?;
        Ok(self.child.try_wait()?)
    }

    /// Waits for the end of the process. `None` if it is still running when the time is up.
    pub fn wait(&mut self, limit: Duration) -> Result<Option<ExitStatus>> {
        self.wait_until(limit, || false)
    }

    /// The same, but also `None` as soon as `is_ready` holds.
    pub fn wait_until(
        &mut self,
        limit: Duration,
        is_ready: impl Fn() -> bool,
    ) -> Result<Option<ExitStatus>> {
        let start = Instant::now();
        loop {
            match self.status()? {
                // A short command is noticed soon after its end.
                None if start.elapsed() < limit && !is_ready() => std::thread::sleep(
                    (start.elapsed() / 10).clamp(POLL_INTERVAL / 10, POLL_INTERVAL),
                ),
                status => return Ok(status),
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Each of these fails only if nothing is left to kill.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A process group, which is killed when this is dropped.
pub struct Group {
    #[cfg(unix)]
    guard: Guard,
}

impl Group {
    pub fn new() -> Result<Self> {
        Ok(Self {
            #[cfg(unix)]
            guard: Guard::new()?,
        })
    }

    pub fn spawn(&self, command: &mut Command) -> Result<Child> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, self.guard.0.id().cast_signed());
        let child = command.spawn();
        child
            .with_context(|| format!("cannot start {}", Path::new(command.get_program()).display()))
    }
}

/// A guard is a shell that leads a process group, and kills the group when its own input ends. So
/// nothing outlives rtscope: even `kill -9` closes our end of that pipe.
#[cfg(unix)]
struct Guard(Child);

#[cfg(unix)]
impl Guard {
    fn new() -> Result<Self> {
        use std::os::unix::process::CommandExt;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "read -r line; kill -s KILL 0"]).process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Self(shell.spawn().context("cannot start /bin/sh")?))
    }
}

#[cfg(unix)]
impl Drop for Guard {
    fn drop(&mut self) {
        use rustix::process::{Pid, Signal, kill_process_group};
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.wait();
    }
}

/// Whether a signal ended the process. A shell or a runtime reports KILL and TERM as an exit status
/// of 128 plus the signal.
pub fn was_killed(status: ExitStatus) -> bool {
    matches!(status.code(), None | Some(137 | 143))
}

/// The command that has a shell run a line from the settings in `folder`.
pub fn shell(line: &str, folder: &Path) -> Command {
    let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
    let mut command = Command::new(shell);
    command.args([flag, line]).current_dir(folder);
    command
}

/// A command that has ended, or that was stopped at its time limit.
pub struct Finished {
    pub succeeded: bool,
    /// Both streams, in the order written.
    pub output: String,
}

/// Runs a command to its end. `log` is a scratch file for its output.
pub fn run(command: &mut Command, log: &Path, limit: Duration) -> Result<Finished> {
    let status = spawn_logged(command, log)?.wait(limit)?;
    finished(command, status, log, limit)
}

/// A command that [`run_until`] has started is either ready and still running, or has finished.
pub enum Started {
    Ready(Process),
    Finished(Finished),
}

/// Like [`run`], but leaves it running if `is_ready` holds before it ends.
pub fn run_until(
    command: &mut Command,
    log: &Path,
    limit: Duration,
    is_ready: impl Fn() -> bool,
) -> Result<Started> {
    let mut process = spawn_logged(command, log)?;
    let status = process.wait_until(limit, &is_ready)?;
    if is_ready() {
        return Ok(Started::Ready(process));
    }
    finished(command, status, log, limit).map(Started::Finished)
}

fn spawn_logged(command: &mut Command, log: &Path) -> Result<Process> {
    let file = File::create(log)?;
    Process::spawn(command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file))
}

/// Like [`run`], but each line of standard error goes to `watch`, and only the last few are kept.
pub fn run_watching(
    command: &mut Command,
    log: &Path,
    limit: Duration,
    mut watch: impl FnMut(&str) + Send,
) -> Result<Finished> {
    command.stdin(Stdio::null()).stdout(File::create(log)?).stderr(Stdio::piped());
    let mut process = Process::spawn(command)?;
    let errors = BufReader::new(process.child.stderr.take().context("it has no pipe")?);
    let mut last = VecDeque::new();
    let status = std::thread::scope(|scope| {
        scope.spawn(|| {
            for line in errors.split(b'\n').map_while(Result::ok) {
                let line = String::from_utf8_lossy(&line).into_owned();
                watch(&line);
                last.drain(..last.len().saturating_sub(LAST_LINES));
                last.push_back(line);
            }
        });
        let status = process.wait(limit);
        // This closes the pipe, without which the scope would wait for its thread for ever.
        drop(process);
        status
    })?;
    let mut finished = finished(command, status, log, limit)?;
    finished.output.extend(last.into_iter().map(|line| format!("\n{line}")));
    Ok(finished)
}

/// Reads the log of a command that has ended. A full disk and a kill from outside are errors.
fn finished(
    command: &Command,
    status: Option<ExitStatus>,
    log: &Path,
    limit: Duration,
) -> Result<Finished> {
    let mut output = String::from_utf8_lossy(&std::fs::read(log)?).into_owned();
    if status.is_some_and(|status| !status.success()) {
        let is_full =
            ["No space left on device", "Disk quota exceeded"].iter().any(|it| output.contains(it));
        ensure!(!is_full, "the disk is full; {RESUMES}");
        ensure_room(log.parent().unwrap_or(log))?;
    }
    match status {
        None => output += &format!("\nStopped after {} seconds.", limit.as_secs()),
        // That says nothing about the commit, so it must not be stored as a broken build.
        Some(status) if was_killed(status) => anyhow::bail!(
            "{} was killed ({status}), perhaps for lack of memory; {RESUMES}",
            Path::new(command.get_program()).display()
        ),
        Some(_) => {}
    }
    Ok(Finished { succeeded: status.is_some_and(|status| status.success()), output })
}
