//! After a kill or a full disk the study still opens, and the collection ends as if nothing had
//! happened.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::java::{quick_build, write_class, write_test};
use crate::support::{ScratchFolder, assert_says, joined, stderr_of, stored_results};

/// The least number of collections that are killed.
const KILLS: usize = 24;

/// Makes four commits, of which the third does not build.
fn commit_history(scratch: &ScratchFolder) {
    for name in ["A", "B"] {
        write_class(scratch, name, "1");
        write_test(scratch, &format!("{name}Test"), &format!("assertEquals(1, {name}.get());"));
    }
    scratch.commit("Begin");
    for (class, value) in [("A", "2"), ("B", "nonsense"), ("B", "Math.abs(1)")] {
        write_class(scratch, class, value);
        scratch.commit(value);
    }
}

/// The command that runs rtscope with a cache of its own. Every process that it starts inherits the
/// variable that names this cache, and can be found by that.
fn collector(scratch: &ScratchFolder, arguments: &[&str]) -> Command {
    let mut command = scratch.command(arguments);
    command.env("RTSCOPE_CACHE", scratch.path("cache")).stdout(Stdio::null());
    command
}

/// A process is one that a `collector` of this test started, directly or not.
struct Process {
    id: Pid,
    name: String,
}

fn processes(scratch: &ScratchFolder) -> Vec<Process> {
    let mark = format!("RTSCOPE_CACHE={}", scratch.path("cache").display());
    let mut marked = Vec::new();
    for entry in fs::read_dir("/proc").unwrap().flatten() {
        // Not every entry is a process, and a process may end while it is read.
        if let Ok(id) = entry.file_name().to_string_lossy().parse()
            && let Some(id) = Pid::from_raw(id)
            && let Ok(variables) = fs::read(entry.path().join("environ"))
            && variables.split(|byte| *byte == 0).any(|variable| variable == mark.as_bytes())
            && let Ok(name) = fs::read_to_string(entry.path().join("comm"))
        {
            marked.push(Process { id, name: name.trim().into() });
        }
    }
    marked
}

#[track_caller]
fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "waited for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Waits until the time has passed or the child has ended.
fn let_run(child: &mut Child, time: Duration) {
    let end = Instant::now() + time;
    wait_until("the moment", || Instant::now() > end || child.try_wait().unwrap().is_some());
}

/// Kills the collection's JVMs and compilers, as the system does when memory runs out.
fn kill_jvms(scratch: &ScratchFolder) {
    for process in processes(scratch) {
        if process.name.starts_with("java") {
            // It may have ended by itself in the meantime.
            let _ = kill_process(process.id, Signal::KILL);
        }
    }
}

/// Collects the same history again and again, and kills each run at a random moment. Whenever the
/// runs together have finished the study, it must equal that of an unbroken run, and they start
/// afresh. The last run is left alone.
#[test]
#[ignore = "needs a JDK and Maven"]
fn after_kills_at_seeded_moments_a_collection_ends_as_an_unbroken_one() {
    let scratch = ScratchFolder::new();
    commit_history(&scratch);
    let collect = joined(&quick_build(&scratch, ""), &["--verify"]);
    let began = Instant::now();
    scratch.run(&joined(&collect, &["--study", "unbroken.db"]));
    let unbroken_time = began.elapsed();
    let expected = stored_results(&scratch, "unbroken.db");

    let mut random = fastrand::Rng::with_seed(9);
    let mut kills = 0;
    let mut studies_opened = 0;
    loop {
        let mut child = collector(&scratch, &collect).stderr(Stdio::null()).spawn().unwrap();
        // If the machine has got busier, all those kills may have come before the first commit was
        // stored. Then the kills go on, at later moments.
        let is_disturbed = kills < KILLS || studies_opened < 3;
        let run_time = if kills < KILLS { unbroken_time } else { 3 * unbroken_time };
        if is_disturbed {
            let_run(&mut child, run_time.mul_f64(random.f64().powi(2) / 2.0));
            if kills % 3 == 2 {
                kill_jvms(&scratch);
                // If rtscope blamed the commit for that, it now has time to store the wrong result.
                let_run(&mut child, run_time / 3);
            }
            child.kill().unwrap();
        }
        let is_done = child.wait().unwrap().success();
        wait_until("all children to end", || processes(&scratch).is_empty());
        if scratch.path("rtscope.db").exists() {
            scratch.run(&["check"]);
            studies_opened += 1;
        }
        if is_done {
            assert_eq!(stored_results(&scratch, "rtscope.db"), expected);
            if !is_disturbed {
                break;
            }
            fs::remove_file(scratch.path("rtscope.db")).unwrap();
        }
        assert!(is_disturbed, "an undisturbed run failed");
        kills += 1;
    }
    assert_eq!(fs::read_dir(scratch.path("cache/scratch")).unwrap().count(), 0);
    // No journal or lock file is left beside the study.
    let names = fs::read_dir(scratch.path("")).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(names.filter(|name| name.to_string_lossy().starts_with("rtscope.db")).count(), 1);
}

#[test]
#[ignore = "needs a JDK"]
fn a_second_writer_is_refused_and_a_kill_takes_even_grandchildren_along() {
    let scratch = ScratchFolder::new();
    scratch.commit("Begin");
    scratch.write(
        "slow.toml",
        "[build]\ncommand = '(sleep 600 &); sleep 600; true'\ntest_classes = ['out']",
    );
    let collect = ["collect", "subject", "--config", "slow.toml"];
    let mut child = collector(&scratch, &collect).spawn().unwrap();
    wait_until("the build", || {
        processes(&scratch).iter().filter(|process| process.name == "sleep").count() == 2
    });
    assert_says(&scratch.refused(&collect, 1), "another rtscope is writing");
    assert_says(&scratch.refused(&["report", "commits"], 1), "not finished the first commit");
    child.kill().unwrap();
    child.wait().unwrap();
    wait_until("all children to end", || processes(&scratch).is_empty());
}

/// The command that runs a shell script, in which `$0` is rtscope, under these mount options of
/// bubblewrap.
fn with_mounts(scratch: &ScratchFolder, mounts: &[&str], script: &str) -> Command {
    let plain = scratch.command(&[]);
    let mut command = Command::new("bwrap");
    command.args(["--dev-bind", "/", "/"]).args(mounts);
    command.args(["sh", "-c", script]).arg(plain.get_program()).current_dir(scratch.path(""));
    for (name, value) in plain.get_envs() {
        if let Some(value) = value {
            command.env(name, value);
        }
    }
    command
}

#[test]
#[ignore = "needs a JDK, Maven and bubblewrap"]
fn a_full_disk_stops_a_collection_and_spoils_nothing() {
    let scratch = ScratchFolder::new();
    commit_history(&scratch);
    let collect = joined(&quick_build(&scratch, r#"eval "$THEN""#), &["--verify"]);
    scratch.run(&joined(&collect, &["--study", "unbroken.db"]));
    let script = format!(
        r#"set -e
        export RTSCOPE_CACHE="$PWD/builds/cache"
        collect() {{ "$0" {} --study study/a.db "$@"; }}
        fill() {{ echo "cat /dev/zero > '$PWD/$1/filler' 2> /dev/null || true"; }}
        refused() {{
            if collect 2>> refusals; then exit 9; fi
            "$0" check --study study/a.db
            rm -f study/filler builds/filler
        }}
        collect --until HEAD~3
        eval "$(fill study)"; refused
        eval "$(fill builds)"; refused
        # In the midst of a build, which then ends well, or fails without a word.
        (export THEN="$(fill builds)"; refused)
        (export THEN="$(fill builds); exit 1"; refused)
        collect
        cp study/a.db resumed.db"#,
        collect.join(" ")
    );
    let disks = ["study", "builds"].map(|name| scratch.path(name).display().to_string());
    let mounts =
        ["--size", "2000000", "--tmpfs", &disks[0], "--size", "30000000", "--tmpfs", &disks[1]];
    stderr_of(&mut with_mounts(&scratch, &mounts, &script), 0);
    let refusals = scratch.read("refusals");
    let names_the_cause =
        |line: &&str| ["is full", "No space left"].iter().any(|cause| line.contains(cause));
    assert_eq!(refusals.lines().filter(names_the_cause).count(), 4, "{refusals}");
    assert_eq!(stored_results(&scratch, "resumed.db"), stored_results(&scratch, "unbroken.db"));
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_study_opens_where_nothing_can_be_written() {
    let scratch = ScratchFolder::with_demo_study();
    let folder = scratch.path("").display().to_string();
    let script = r#"! touch probe && "$0" check && "$0" why --commit 2"#;
    let errors = stderr_of(&mut with_mounts(&scratch, &["--ro-bind", &folder, &folder], script), 0);
    assert_says(&errors, "Read-only file system");
}
