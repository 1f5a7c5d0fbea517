//! Kills and full disks: the study opens, and ends as if nothing had happened.

use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::java::{quick_build, write_class, write_test};
use crate::support::{ScratchFolder, assert_says, in_project, joined, stderr_of, stored_results};

const KILLS: usize = 24;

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

/// With a cache of its own, whose name marks every process that it starts.
fn collector(scratch: &ScratchFolder, arguments: &[&str]) -> Command {
    let mut command = scratch.command(arguments);
    command.env("RTSCOPE_CACHE", scratch.path("cache")).stdout(Stdio::null());
    command
}

/// Each with its name.
fn processes(scratch: &ScratchFolder) -> Vec<(Pid, String)> {
    let mark = format!("RTSCOPE_CACHE={}", scratch.path("cache").display());
    let marked = fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let variables = fs::read(entry.path().join("environ")).ok()?;
        variables.split(|byte| *byte == 0).find(|it| *it == mark.as_bytes())?;
        Some((pid, fs::read_to_string(entry.path().join("comm")).ok()?.trim().into()))
    });
    marked.collect()
}

#[track_caller]
fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "waited for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn after_kills_at_seeded_moments_a_collection_ends_as_an_unbroken_one() {
    let scratch = ScratchFolder::new();
    commit_history(&scratch);
    let collect = joined(&quick_build(&scratch, ""), &["--verify"]);
    let began = Instant::now();
    scratch.run(&joined(&collect, &["--study", "unbroken.db"]));
    let (whole, expected) = (began.elapsed(), stored_results(&scratch, "unbroken.db"));

    let mut random = fastrand::Rng::with_seed(9);
    let (mut kills, mut opened) = (0, 0);
    loop {
        let mut child = collector(&scratch, &collect).stderr(Stdio::null()).spawn().unwrap();
        // On a machine that has got busier, all those kills may have come before the first commit.
        let is_disturbed = kills < KILLS || opened < 3;
        let whole = if kills < KILLS { whole } else { 3 * whole };
        if is_disturbed {
            let moment = Instant::now() + whole.mul_f64(random.f64().powi(2) / 2.0);
            wait_until("the moment", || {
                Instant::now() > moment || child.try_wait().unwrap().is_some()
            });
            // Every third time, as if memory had run out.
            let victims =
                processes(&scratch).into_iter().filter(|(_, name)| name.starts_with("java"));
            match kills % 3 {
                2 => victims.for_each(|(pid, _)| _ = kill_process(pid, Signal::KILL)),
                _ => child.kill().unwrap(),
            }
            if kills % 3 == 2 {
                // Time enough to store what the kill did, if it were taken for the commit's doing.
                let moment = Instant::now() + whole / 3;
                wait_until("the moment", || {
                    Instant::now() > moment || child.try_wait().unwrap().is_some()
                });
                child.kill().unwrap();
            }
        }
        let is_done = child.wait().unwrap().success();
        wait_until("all children to end", || processes(&scratch).is_empty());
        if scratch.path("rtscope.db").exists() {
            scratch.run(&["check"]);
            opened += 1;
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
    let beside = fs::read_dir(scratch.path("")).unwrap().map(|it| it.unwrap().file_name());
    assert_eq!(beside.filter(|name| name.to_string_lossy().starts_with("rtscope.db")).count(), 1);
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
        processes(&scratch).iter().filter(|it| it.1 == "sleep").count() == 2
    });
    assert_says(&scratch.refused(&collect, 1), "another rtscope is writing");
    assert_says(&scratch.refused(&["report", "commits"], 1), "not finished the first commit");
    child.kill().unwrap();
    child.wait().unwrap();
    wait_until("all children to end", || processes(&scratch).is_empty());
}

/// Runs a script, in which `$0` is rtscope, with some folders mounted otherwise.
fn with_mounts(scratch: &ScratchFolder, mounts: &[&str], script: &str) -> Command {
    let plain = scratch.command(&[]);
    let mut command = Command::new("bwrap");
    command
        .args(["--dev-bind", "/", "/"])
        .args(mounts)
        .args(["sh", "-c", script])
        .arg(plain.get_program());
    command
        .envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))))
        .current_dir(scratch.path(""));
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
        export RTSCOPE_CACHE="$PWD/work/cache"
        collect() {{ "$0" {} --study study/a.db "$@"; }}
        fill() {{ echo "cat /dev/zero > '$PWD/$1/filler' 2> /dev/null || true"; }}
        refused() {{
            if collect 2>> refusals; then exit 9; fi
            "$0" check --study study/a.db
            rm -f study/filler work/filler
        }}
        collect --until HEAD~3
        eval "$(fill study)"; refused
        eval "$(fill work)"; refused
        # In the midst of a build, which then ends well, or fails without a word.
        (export THEN="$(fill work)"; refused)
        (export THEN="$(fill work); exit 1"; refused)
        collect
        cp study/a.db resumed.db"#,
        collect.join(" ")
    );
    let disks = ["study", "work"].map(|name| scratch.path(name).display().to_string());
    let mounts =
        ["--size", "2000000", "--tmpfs", &disks[0], "--size", "30000000", "--tmpfs", &disks[1]];
    stderr_of(&mut with_mounts(&scratch, &mounts, &script), 0);
    let refusals = scratch.read("refusals");
    let names_the_cause =
        |line: &&str| ["is full", "No space left"].iter().any(|it| line.contains(it));
    assert_eq!(refusals.lines().filter(names_the_cause).count(), 4, "{refusals}");
    assert_eq!(stored_results(&scratch, "resumed.db"), stored_results(&scratch, "unbroken.db"));
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_study_opens_where_nothing_can_be_written() {
    let scratch = ScratchFolder::new();
    fs::copy(in_project("sample-data/demo.db"), scratch.path("rtscope.db")).unwrap();
    let folder = scratch.path("").display().to_string();
    let script = r#"! touch probe && "$0" check && "$0" why --commit 2"#;
    let errors = stderr_of(&mut with_mounts(&scratch, &["--ro-bind", &folder, &folder], script), 0);
    assert_says(&errors, "Read-only file system");
}
