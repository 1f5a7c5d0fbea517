//! One test JVM, and the conversation with `Runner.java` in it.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::collect::system::process::{self, POLL_INTERVAL, Process};

const START_LIMIT: Duration = Duration::from_secs(120);
/// Time to write the record and run shutdown hooks before the JVM is killed.
const STOP_LIMIT: Duration = Duration::from_secs(5);
/// The exit code that `Runner.java` knows by the same name.
const CANNOT_RECORD: i32 = 117;

/// How a test is kept apart from the others.
#[derive(Clone, Copy, PartialEq)]
pub enum Isolation {
    /// A fresh class loader, in a JVM that other tests use too.
    Loader,
    /// A JVM of its own, with the test on the ordinary class path.
    Process,
}

/// A running test JVM. It reads the name of one test class after another from its standard input,
/// writes what it observed to the file `record`, and replies with a line that starts with
/// `#rtscope`.
pub struct Jvm {
    process: Process,
    /// `None` once the JVM is to take no more tests.
    requests: Option<ChildStdin>,
    replies: Receiver<String>,
    record: PathBuf,
    errors: PathBuf,
}

/// One run of a test as the JVM left it, before its record is read.
pub struct RawRun {
    /// What `Recorder.java` wrote; `None` if the test never began.
    pub record: Option<String>,
    pub timed_out: bool,
    /// Whether a signal ended the JVM, which need not be the test's doing.
    pub was_killed: bool,
    pub elapsed: Duration,
}

/// How the wait for a reply ended: with a word, with the JVM's death, or at the time limit.
enum Reply {
    Said(String),
    Died,
    Silent,
}

impl Jvm {
    /// Starts a JVM and waits until it is ready. `command` lacks the runner's last two arguments.
    /// The inner error says why it did not start.
    pub fn start(
        mut command: Command,
        isolation: Isolation,
        folder: &Path,
    ) -> Result<Result<Self, String>> {
        let (record, errors) = (folder.join("record"), folder.join("errors"));
        command.arg(&record).arg(if isolation == Isolation::Loader { "shared" } else { "alone" });
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(File::create(&errors)?);
        let mut process = Process::spawn(&mut command)?;
        let (requests, output) = process.pipes().context("the JVM has no pipes")?;
        let (sender, replies) = mpsc::channel();
        std::thread::spawn(move || {
            // A test can write here too, behind the back of `System.out`.
            for line in BufReader::new(output).split(b'\n').map_while(Result::ok) {
                if sender.send(String::from_utf8_lossy(&line).into_owned()).is_err() {
                    break;
                }
            }
        });
        let mut jvm = Self { process, requests: Some(requests), replies, record, errors };
        let mut printed = String::new();
        Ok(match jvm.reply(START_LIMIT, |line| printed += &format!("{line}\n"))? {
            Reply::Said(_) => Ok(jvm),
            Reply::Died | Reply::Silent => {
                printed += &String::from_utf8_lossy(&fs::read(&jvm.errors)?);
                Err(format!("the test JVM did not start: {}", printed.trim()))
            }
        })
    }

    pub fn is_usable(&self) -> bool {
        self.requests.is_some()
    }

    /// Runs one test class. Unless the JVM replies that it is done, it takes no further test.
    pub fn run(&mut self, class: &str, limit: Duration) -> Result<RawRun> {
        // The last test's record must not pass for this one's.
        fs::write(&self.record, "")?;
        let start = Instant::now();
        if let Some(requests) = &mut self.requests {
            // If this fails the JVM has died, which waiting for the reply finds out.
            let _ = writeln!(requests, "{class}");
        }
        let reply = self.reply(limit, |_| {})?;
        let elapsed = start.elapsed();
        let mut was_killed = false;
        if !matches!(&reply, Reply::Said(word) if word == "done") {
            self.requests = None;
            let status = self.process.wait(STOP_LIMIT)?;
            was_killed = matches!(reply, Reply::Died) && status.is_some_and(process::was_killed);
            let code = status.and_then(|status| status.code());
            let is_whole = fs::read(&self.record)?.ends_with(b"halted\n");
            ensure!(
                code != Some(CANNOT_RECORD) || is_whole,
                "a test's record cannot be written; is the disk full?"
            );
        }
        let record = String::from_utf8_lossy(&fs::read(&self.record)?).into_owned();
        let record = Some(record).filter(|record| !record.is_empty());
        Ok(RawRun { record, timed_out: matches!(reply, Reply::Silent), was_killed, elapsed })
    }

    fn reply(&mut self, limit: Duration, mut other_output: impl FnMut(&str)) -> Result<Reply> {
        let start = Instant::now();
        while start.elapsed() < limit {
            let has_ended = self.process.status()?.is_some();
            match self.replies.recv_timeout(5 * POLL_INTERVAL) {
                Ok(line) => match line.strip_prefix("#rtscope ") {
                    Some(word) => return Ok(Reply::Said(word.into())),
                    None => other_output(&line),
                },
                // A process that the test started may keep the pipe open.
                Err(RecvTimeoutError::Timeout) if !has_ended => {}
                Err(_) => return Ok(Reply::Died),
            }
        }
        Ok(Reply::Silent)
    }
}

impl Drop for Jvm {
    /// Lets shutdown hooks run, which remove the tests' temporary files.
    fn drop(&mut self) {
        if self.requests.take().is_some() {
            let _ = self.process.wait(STOP_LIMIT);
        }
    }
}
