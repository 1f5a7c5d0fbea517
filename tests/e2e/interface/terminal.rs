//! The explorer in a pseudo-terminal.

use std::io::{Read, Write};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::support::java::{quick_build, write_class, write_test};
use crate::support::{ScratchFolder, assert_says, joined};

/// A session is one run of the explorer in a pseudo-terminal, with an emulator that shows its
/// screen.
struct Session {
    child: Box<dyn Child + Send + Sync>,
    terminal: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    /// The emulator, which a thread feeds with the explorer's output.
    parser: Arc<Mutex<vt100::Parser>>,
    /// The terminal's modes before the explorer started, which it must restore.
    modes_before: String,
    scratch: ScratchFolder,
}

fn size(rows: u16, cols: u16) -> PtySize {
    PtySize { rows, cols, ..PtySize::default() }
}

fn cells(count: u16) -> std::num::NonZeroU16 {
    count.try_into().unwrap()
}

impl Session {
    /// Starts the explorer on the built-in sample.
    fn open(variables: &[(&str, &str)]) -> Self {
        Self::in_folder(ScratchFolder::new(), "", variables)
    }

    /// Starts the explorer on an 80 by 24 terminal, and waits for its first screen.
    fn in_folder(scratch: ScratchFolder, options: &str, variables: &[(&str, &str)]) -> Self {
        let pair = native_pty_system().openpty(size(24, 80)).unwrap();
        let modes_before = format!("{:?}", pair.master.get_termios());
        let mut command = CommandBuilder::new(env!("CARGO_BIN_EXE_rtscope"));
        command.cwd(scratch.path(""));
        command.args(options.split_whitespace());
        command.env_remove("NO_COLOR");
        command.env("XDG_CONFIG_HOME", scratch.path("settings"));
        command.env("XDG_STATE_HOME", scratch.path("state"));
        for (name, value) in variables {
            command.env(name, value);
        }
        let parser = Arc::new(Mutex::new(vt100::Parser::new(cells(24), cells(80), 0)));
        let mut output = pair.master.try_clone_reader().unwrap();
        let shared = parser.clone();
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = output.read(&mut bytes) {
                shared.lock().unwrap().process(&bytes[..count]);
            }
        });
        let session = Self {
            child: pair.slave.spawn_command(command).unwrap(),
            keyboard: pair.master.take_writer().unwrap(),
            terminal: pair.master,
            parser,
            modes_before,
            scratch,
        };
        session.wait_for(" quit");
        session
    }

    /// Waits until the screen meets a condition. `what` names it if the wait fails.
    #[track_caller]
    fn wait(&self, what: &str, holds: impl Fn(&vt100::Screen) -> bool) {
        let start = Instant::now();
        while !holds(self.parser.lock().unwrap().screen()) {
            let shown = self.parser.lock().unwrap().screen().contents();
            assert!(start.elapsed() < Duration::from_secs(30), "waited for {what}:\n{shown}");
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    #[track_caller]
    fn wait_for(&self, text: &str) {
        self.wait(text, |screen| screen.contents().contains(text));
    }

    fn press(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    fn signal(&self, name: &str) {
        let script = format!("kill -{name} {}", self.child.process_id().unwrap());
        assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
    }

    #[track_caller]
    fn wait_until_restored(&self) {
        self.wait("the terminal as it was", |screen| {
            !screen.alternate_screen()
                && !screen.hide_cursor()
                && !screen.bracketed_paste()
                && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
                && format!("{:?}", self.terminal.get_termios()) == self.modes_before
        });
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}

#[test]
fn two_keys_lead_from_the_sample_to_a_hunk() {
    let mut session = Session::open(&[]);
    session.wait_for("built-in sample");
    session.press("2\r");
    session.wait_for("method  selected  runs Money.");
    session.wait_for("Money.java");
    session.press("q");
    session.wait_until_restored();
    assert!(session.child.wait().unwrap().success());
}

#[test]
fn the_editor_gets_the_terminal_and_the_line_and_gives_the_terminal_back() {
    let scratch = ScratchFolder::new();
    crate::support::demo::commit_demo(&scratch, 40);
    scratch.git(&["checkout", "--quiet", "HEAD~38"]);
    let script = "echo \"$1 ${2##*/} opened\"; read -r typed; echo \"got $typed\"; read -r typed";
    scratch.write("editor.sh", script);
    let options = "--sample --project demo --commit 2 --repo subject";
    let mut session = Session::in_folder(scratch, options, &[("VISUAL", "sh editor.sh")]);
    session.wait_for("Money.round");
    session.press("E");
    session.wait_for("+114 Money.java opened");
    session.wait_until_restored();
    session.press("quit\r");
    session.wait_for("got quit");
    // Ctrl-C is meant for the editor alone.
    session.press("\x03");
    session.wait_for("sh ended with");

    session.scratch.write("subject/src/main/java/tally/Money.java", "edited");
    session.press("E");
    session.wait_for("The clone's file is not that of");
    session.press("E");
    session.wait_until_restored();
    session.press("\r\r");
    session.wait_for("Money.round");
    session.press("q");
    assert!(session.child.wait().unwrap().success());

    let mut session = Session::open(&[("VISUAL", "sh editor.sh")]);
    session.press("2E");
    session.wait_for("Cannot open Money.java: no clone is known");
}

#[test]
fn the_finder_leads_to_the_headline_and_two_keys_save_it_without_replacing_a_file() {
    let scratch = ScratchFolder::new();
    scratch.write("headline.svg", "mine");
    let mut session = Session::in_folder(scratch, "", &[]);
    session.press("fheadline\r");
    session.wait_for("Measured, 6 projects");
    session.press("e\r");
    session.wait_for("Saved headline-2.svg");

    assert_eq!(session.scratch.read("headline.svg"), "mine");
    assert_says(&session.scratch.read("headline-2.svg"), "the same 6 projects");
}

#[test]
fn options_open_the_explorer_at_a_finding() {
    for (options, expected) in [
        ("--commit 19 --test TermsTest", "Why TermsTest"),
        ("--test MoneyTest", "History of MoneyTest"),
        ("--dependency Money.round --suite sgt", "Tests of Money.round · demo, search-based tests"),
        (
            "--screen compare --suite sgt,rgt --technique method",
            "Search-based against random, by method",
        ),
        ("--screen Coverage --suite mwt+rgt", "manual + random"),
    ] {
        let scratch = ScratchFolder::with_demo_study();
        Session::in_folder(scratch, options, &[]).wait_for(expected);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn settings_are_read_from_the_configuration_folder() {
    let scratch = ScratchFolder::new();
    scratch.write("settings/rtscope/explorer.toml", "[keys]\nquit = 'Q'\n");
    Session::in_folder(scratch, "", &[]).wait_for("Q quit");
}

#[test]
fn the_terminal_is_restored_after_ctrl_c_and_after_a_signal() {
    let mut session = Session::open(&[]);
    session.press("\x03");
    session.wait_until_restored();
    let session = Session::open(&[]);
    session.signal("TERM");
    session.wait_until_restored();
}

#[test]
fn ctrl_z_gives_the_terminal_back_until_the_program_continues() {
    let mut session = Session::open(&[]);
    session.press("2\x1a");
    session.wait_until_restored();
    // The program stops a moment after it has restored the terminal.
    session.wait("the screen again", |screen| {
        session.signal("CONT");
        screen.alternate_screen() && screen.contents().contains("[2 Commits]")
    });
}

#[test]
fn a_resized_terminal_is_filled_anew() {
    let session = Session::open(&[]);
    session.parser.lock().unwrap().screen_mut().set_size(cells(40), cells(120));
    session.terminal.resize(size(40, 120)).unwrap();
    session.wait("the footer", |screen| screen.rows(0, 120).last().unwrap().contains("q quit"));
}

#[test]
fn without_colour_the_cursor_is_still_reversed() {
    let session = Session::open(&[("NO_COLOR", "1")]);
    let places = || (0..24).flat_map(|row| (0..80).map(move |column| (row, column)));
    session.wait("a reversed figure", |screen| {
        let cells = || places().map(|(row, column)| screen.cell(row, column).unwrap());
        assert!(cells().all(|cell| cell.fgcolor() == vt100::Color::Default));
        cells().any(|cell| cell.inverse() && cell.contents() == "%")
    });
}

#[test]
#[cfg(target_os = "linux")]
fn the_talk_is_offered_at_the_first_launch_only() {
    let state = ScratchFolder::new();
    let folder = state.path("state");
    let launch = || {
        let variables = [("XDG_STATE_HOME", folder.to_str().unwrap())];
        let session = Session::in_folder(ScratchFolder::with_demo_study(), "", &variables);
        session.wait_for("How many tests must run");
        session.wait_for("? help");
        session
    };
    let mut first = launch();
    first.wait_for("Press T for a short talk");
    first.press("T");
    first.wait_for("Step 1 of");
    launch().wait("no offer", |screen| !screen.contents().contains("Press T"));
}

#[test]
fn views_that_are_added_to_a_talk_come_back_as_they_were() {
    let mut session = Session::in_folder(ScratchFolder::with_demo_study(), "", &[]);
    session.press(":19\rta\"Quoted\", in {project}\r");
    session.wait_for("Your talk has 1 step.");
    session.press("R2..9\r1a\r");
    session.wait_for("Your talk has 2 steps.");
    session.press("T");
    session.wait_for("Step 1 of 2");

    let scratch = ScratchFolder::with_demo_study();
    scratch.write("talk.toml", session.scratch.read("talk.toml"));
    let mut reopened = Session::in_folder(scratch, "", &[]);
    reopened.press("T");
    reopened.wait_for("Step 1 of 2");

    let scratch = ScratchFolder::with_demo_study();
    scratch.write("mine.toml", session.scratch.read("talk.toml"));
    let mut session = Session::in_folder(scratch, "present mine.toml", &[]);
    for expected in ["\"Quoted\", in demo", "demo 19/40", "Manual tests, method"] {
        session.wait_for(expected);
    }
    session.press("\x1b[C");
    session.wait_for("Narrowed: of demo, commits 2 to 9");
}

#[test]
fn a_file_that_is_being_saved_is_whole_when_the_explorer_has_quit() {
    let mut session = Session::in_folder(ScratchFolder::with_demo_study(), "", &[]);
    session.press("e\rq");
    assert!(session.child.wait().unwrap().success());
    assert!(session.scratch.read("answer.svg").trim_end().ends_with("</svg>"));
}

#[test]
fn without_a_terminal_it_names_the_command_for_scripts() {
    assert_says(&ScratchFolder::new().refused(&[], 1), "rtscope report");
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn commits_appear_as_they_are_collected_and_the_user_stays_in_place() {
    let scratch = ScratchFolder::new();
    let collect = quick_build(&scratch, "");
    write_test(&scratch, "ATest", "A.get();");
    write_test(&scratch, "BTest", "A.get();");
    for value in ["1", "2"] {
        write_class(&scratch, "A", value);
        scratch.commit(value);
    }
    scratch.run(&joined(&collect, &["--until", "HEAD~1"]));
    let mut session = Session::in_folder(scratch, "", &[]);
    session.press("2j");
    session.wait_for("Why BTest");
    session.press("H");
    session.wait_for("History of BTest");
    session.scratch.run(&collect);
    session.wait_for("subject now has 2 commits.");
    session.wait_for("reaches the chang");
    session.press("\x1b");
    session.wait_for(" 1/2 ");
    session.wait_for("Why BTest");
}
