//! Runs the explorer on the sample, in a pseudo-terminal.

use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::{Context, Result};
use portable_pty::{Child, CommandBuilder, PtySize, native_pty_system};

pub const COLUMNS: u16 = 104;
pub const ROWS: u16 = 30;
/// The explorer draws only when something has happened, so silence means that it is done.
const SILENCE: Duration = Duration::from_millis(500);
const PATIENCE: Duration = Duration::from_secs(120);

/// One run of the explorer, with an emulator that shows its screen.
pub struct Explorer {
    child: Box<dyn Child + Send + Sync>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    emulator: vt100::Parser,
    /// Stands in for the user's own state, so that the pictures are the same for everyone.
    _state: tempfile::TempDir,
}

impl Explorer {
    pub fn start(program: &Path, options: &str) -> Result<Self> {
        let state = tempfile::tempdir()?;
        let mut command = CommandBuilder::new(program);
        command.args(["--sample", "--settings", "/dev/null"]);
        command.args(options.split_whitespace());
        command.env_remove("NO_COLOR");
        // With this file, the explorer does not offer its talk.
        std::fs::create_dir(state.path().join("rtscope"))?;
        std::fs::write(state.path().join("rtscope/talk-offered"), "")?;
        command.env("XDG_STATE_HOME", state.path());

        let size = PtySize { cols: COLUMNS, rows: ROWS, ..PtySize::default() };
        let terminal = native_pty_system().openpty(size)?;
        let child = terminal.slave.spawn_command(command)?;
        let (mut reader, (sender, output)) = (terminal.master.try_clone_reader()?, mpsc::channel());
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut bytes) {
                let _ = sender.send(bytes[..count].to_vec());
            }
        });
        let emulator =
            vt100::Parser::new(NonZeroU16::try_from(ROWS)?, NonZeroU16::try_from(COLUMNS)?, 0);
        let keyboard = terminal.master.take_writer()?;
        let mut explorer = Self { child, keyboard, output, emulator, _state: state };
        explorer.wait()?;
        Ok(explorer)
    }

    /// Presses the keys, and returns the screen once it stands still.
    pub fn press(&mut self, keys: &str) -> Result<&vt100::Screen> {
        self.keyboard.write_all(keys.as_bytes())?;
        self.wait()?;
        Ok(self.emulator.screen())
    }

    fn wait(&mut self) -> Result<()> {
        loop {
            while let Ok(bytes) = self.output.recv_timeout(SILENCE) {
                self.emulator.process(&bytes);
            }
            let shown = self.emulator.screen().contents();
            if shown.contains("Overview") && !shown.contains("Working…") {
                return Ok(());
            }
            self.emulator.process(&self.output.recv_timeout(PATIENCE).context(shown)?);
        }
    }
}

impl Drop for Explorer {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}
