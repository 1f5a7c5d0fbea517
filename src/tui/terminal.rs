//! Takes the terminal over, and gives it back however the program ends.

use std::io::{self, IsTerminal, Stdout};
use std::mem::ManuallyDrop;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::Duration;

use anyhow::Result;
use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{self, Event};
use crossterm::{cursor, execute, terminal};
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;

use crate::study::Study;

/// crossterm never reports a terminal that is gone, and under `nohup` no signal does.
const LOSS_CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// While another program has the terminal, this is locked, and so our thread reads no keys.
static KEYBOARD: Mutex<()> = Mutex::new(());
/// Whether another program has the terminal, and so the signals from the keyboard are meant for it.
static IS_LENT: AtomicBool = AtomicBool::new(false);
/// Whether Ctrl-C or Ctrl-\ waits to be acted on. It is set as the signal arrives, so that one which
/// ended another program can be forgotten before our thread gets to it.
static IS_INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Anything that wakes the event loop.
pub enum Input {
    Event(Event),
    /// The study as it is now.
    Study(Study),
    /// A message from another thread, for the footer.
    Notice(String),
    /// Another thread has something to show.
    Done,
    #[cfg(unix)]
    Suspend,
    End,
}

/// The user's terminal, in raw mode and on the alternate screen for as long as this lives.
pub struct Terminal {
    /// Never dropped: ratatui would print an error, and so panic, if the terminal is gone.
    screen: ManuallyDrop<ratatui::Terminal<CrosstermBackend<Stdout>>>,
    inputs: Receiver<Input>,
    pub sender: Sender<Input>,
    mouse: bool,
}

impl Terminal {
    pub fn open(mouse: bool) -> Result<Self> {
        let report_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report_panic(panic);
        }));
        let (sender, inputs) = mpsc::channel();
        forward_signals(sender.clone())?;
        let mut terminal = Self { screen: blank_screen()?, inputs, sender: sender.clone(), mouse };
        terminal.take_over()?;
        std::thread::spawn(move || {
            while event::read().is_ok_and(|event| sender.send(Input::Event(event)).is_ok()) {
                drop(KEYBOARD.lock());
            }
            let _ = sender.send(Input::End);
        });
        Ok(terminal)
    }

    fn take_over(&mut self) -> Result<()> {
        terminal::enable_raw_mode()?;
        let clear = terminal::Clear(terminal::ClearType::All);
        execute!(io::stdout(), terminal::EnterAlternateScreen, clear, event::EnableBracketedPaste)?;
        self.set_mouse(self.mouse)
    }

    pub fn set_mouse(&mut self, is_on: bool) -> Result<()> {
        self.mouse = is_on;
        if is_on {
            execute!(io::stdout(), event::EnableMouseCapture)?;
        } else {
            execute!(io::stdout(), event::DisableMouseCapture)?;
        }
        Ok(())
    }

    pub fn draw(&mut self, paint: impl FnOnce(&mut Buffer)) -> Result<()> {
        self.screen.draw(|frame| paint(frame.buffer_mut()))?;
        Ok(())
    }

    /// Waits for one input, and takes all that are queued behind it.
    pub fn inputs(&self) -> Vec<Input> {
        let first = loop {
            match self.inputs.recv_timeout(LOSS_CHECK_INTERVAL) {
                Ok(input) => break input,
                Err(RecvTimeoutError::Timeout) if io::stdin().is_terminal() => {}
                Err(_) => break Input::End,
            }
        };
        std::iter::once(first).chain(self.inputs.try_iter()).collect()
    }

    pub fn queued_inputs(&self) -> Vec<Input> {
        self.inputs.try_iter().collect()
    }

    pub fn quit(&self) -> ! {
        restore();
        std::process::exit(0)
    }

    /// Copies text to the clipboard through the terminal (OSC 52), so that it works over SSH.
    pub fn copy(&self, text: &str) -> Result<()> {
        Ok(execute!(io::stdout(), CopyToClipboard::to_clipboard_from(text))?)
    }

    /// Returns when the shell brings the program back.
    pub fn suspend(&mut self) -> Result<()> {
        restore();
        #[cfg(unix)]
        signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGTSTP)?;
        self.screen = blank_screen()?;
        self.take_over()
    }

    /// Gives the terminal to a program until that ends. The inner error says why it did not start.
    pub fn lend(&mut self, command: &mut Command) -> Result<io::Result<ExitStatus>> {
        let _keyboard = KEYBOARD.lock().unwrap_or_else(PoisonError::into_inner);
        // The thread that reads keys stops only after an event, so it is sent one of a new size.
        #[cfg(unix)]
        signal_hook::low_level::raise(signal_hook::consts::SIGWINCH)?;
        IS_LENT.store(true, Ordering::SeqCst);
        restore();
        let status = command.status();
        self.screen = blank_screen()?;
        self.take_over()?;
        IS_INTERRUPTED.store(false, Ordering::SeqCst);
        IS_LENT.store(false, Ordering::SeqCst);
        Ok(status)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore();
    }
}

fn blank_screen() -> Result<ManuallyDrop<ratatui::Terminal<CrosstermBackend<Stdout>>>> {
    Ok(ManuallyDrop::new(ratatui::Terminal::new(CrosstermBackend::new(io::stdout()))?))
}

/// Gives the terminal back. Failures are ignored: they mean that there is no terminal left.
fn restore() {
    // Leaving the alternate screen twice would move the cursor back over a panic's message.
    if terminal::is_raw_mode_enabled().unwrap_or(false) {
        let _ = execute!(
            io::stdout(),
            event::DisableMouseCapture,
            event::DisableBracketedPaste,
            terminal::LeaveAlternateScreen,
            cursor::Show
        );
        let _ = terminal::disable_raw_mode();
    }
}

#[cfg(unix)]
fn forward_signals(sender: Sender<Input>) -> Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
    for signal in [SIGINT, SIGQUIT] {
        signal_hook::flag::register(signal, Arc::clone(&IS_INTERRUPTED))?;
    }
    let mut signals =
        signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP])?;
    std::thread::spawn(move || {
        for signal in signals.forever() {
            let is_lent = IS_LENT.load(Ordering::SeqCst);
            let input = match signal {
                SIGTSTP if is_lent => {
                    // The shell takes the terminal back only once we have stopped too.
                    let _ = signal_hook::low_level::emulate_default_handler(SIGTSTP);
                    continue;
                }
                SIGTSTP => Input::Suspend,
                SIGINT | SIGQUIT if is_lent || !IS_INTERRUPTED.load(Ordering::SeqCst) => continue,
                _ => Input::End,
            };
            if sender.send(input).is_err() {
                break;
            }
        }
    });
    Ok(())
}

#[cfg(not(unix))]
fn forward_signals(_: Sender<Input>) -> Result<()> {
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Read;

    use portable_pty::{CommandBuilder, PtySize, native_pty_system};

    const IS_CHILD: &str = "RTSCOPE_TEST_PANIC";

    /// The test runs itself again in a pseudo-terminal, and that run panics.
    #[test]
    fn a_panic_restores_the_terminal_and_leaves_its_message_in_view() {
        if std::env::var_os(IS_CHILD).is_some() {
            // Forgotten, so that only the panic's hook can restore it.
            std::mem::forget(super::Terminal::open(true).unwrap());
            panic!("a fault of ours");
        }
        let pair = native_pty_system().openpty(PtySize::default()).unwrap();
        let modes = format!("{:?}", pair.master.get_termios());
        let mut command = CommandBuilder::new(std::env::current_exe().unwrap());
        command.args(["--nocapture", "a_panic_restores_the_terminal"]);
        command.env(IS_CHILD, "1");
        command.env("RUST_BACKTRACE", "0");
        assert!(!pair.slave.spawn_command(command).unwrap().wait().unwrap().success());
        assert_eq!(format!("{:?}", pair.master.get_termios()), modes);
        drop(pair.slave);

        let mut output = Vec::new();
        pair.master.try_clone_reader().unwrap().read_to_end(&mut output).unwrap();
        let mut parser = vt100::Parser::default();
        parser.process(&output);
        let screen = parser.screen();
        assert!(
            String::from_utf8_lossy(&output).contains("\x1b[?1049h") && !screen.alternate_screen()
        );
        assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
        assert!(screen.contents().contains("a fault of ours"), "{}", screen.contents());
    }
}

/// A guard that wakes the event loop when its thread ends, even if that is by a panic.
pub struct Waker(pub Sender<Input>);

impl Drop for Waker {
    fn drop(&mut self) {
        let _ = self.0.send(Input::Done);
    }
}
