//! Outputs appear whole or not at all, and cost the user no file.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use rusqlite::Connection;

use crate::support::{ScratchFolder, assert_says, joined, split};

/// Runs a shell script in which `$0` is rtscope.
fn shell(scratch: &ScratchFolder, script: &str) -> Output {
    let mut command = Command::new("sh");
    command.args(["-c", script, env!("CARGO_BIN_EXE_rtscope")]).current_dir(scratch.path(""));
    command.output().unwrap()
}

/// Runs a shell script that must succeed, and returns its standard output.
#[track_caller]
fn succeed(scratch: &ScratchFolder, script: &str) -> Vec<u8> {
    let output = shell(scratch, script);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// Each file at or beneath `path`, with its content.
fn contents(path: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(path).into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(|file| (file.path().to_owned(), fs::read(file.path()).unwrap())).collect()
}

/// The folders in which rtscope has begun an output and not finished it.
fn drafts(scratch: &ScratchFolder) -> Vec<PathBuf> {
    let entries = fs::read_dir(scratch.path("")).unwrap().map(|entry| entry.unwrap().path());
    entries.filter(|path| path.to_string_lossy().contains(".rtscope-draft-")).collect()
}

/// A limit on the size of files kills the process in the midst of a write, with no time to tidy up.
/// If the signal is ignored, the write fails as it does on a full disk.
#[test]
fn a_kill_or_a_failed_write_leaves_the_output_as_it_was() {
    for (command, output, old_file) in [
        ("export", "copy.db", None),
        ("export --force", "copy.db", Some("copy.db")),
        ("export --format csv", "tables", None),
        ("export --format csv --force", "tables", Some("tables/commits.csv")),
        ("merge rtscope.db", "merged.db", None),
        ("bundle --no-png --suite mwt --force", "pages", Some("pages/index.html")),
        ("share --suite mwt --technique file --force", "study.html", Some("study.html")),
        ("plot ratios --force", "chart.svg", Some("chart.svg")),
        ("manual", "man", None),
    ] {
        let scratch = ScratchFolder::with_demo_study();
        if let Some(old_file) = old_file {
            scratch.write(old_file, "old");
        }
        let state = || (scratch.path(output).exists(), contents(&scratch.path(output)));
        let before = state();
        let limited = format!("ulimit -c 0; ulimit -f 4; exec \"$0\" {command} -o {output}");

        assert!(shell(&scratch, &limited).status.signal().is_some(), "{command}");
        assert!(state() == before, "{command}");
        let [draft] = &drafts(&scratch)[..] else { panic!("{command} left no single draft") };
        // Half of an export must not pass for a whole one.
        if command.contains("csv") {
            for folder in [draft.clone(), draft.join("unfinished")] {
                let import = ["import", "csv", folder.to_str().unwrap(), "--study", "imported.db"];
                scratch.refused(&import, 1);
            }
        }

        let refusal = shell(&scratch, &format!("trap '' XFSZ; {limited}"));
        assert_says(&String::from_utf8_lossy(&refusal.stderr), "cannot write");
        assert!(state() == before && drafts(&scratch).is_empty(), "{command}");
    }
}

#[test]
fn outputs_get_the_permissions_of_the_umask() {
    let scratch = ScratchFolder::with_demo_study();
    succeed(
        &scratch,
        r#"umask 007; "$0" export -o copy.db && "$0" plot ratios -o chart.svg && "$0" manual -o man"#,
    );
    let mode = |name| scratch.path(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(["copy.db", "chart.svg", "man/rtscope.1"].map(mode), [0o660; 3]);
    assert_eq!(mode("man"), 0o770);
}

#[test]
fn the_current_folder_links_and_the_standard_output_can_be_written_to() {
    let scratch = ScratchFolder::with_demo_study();
    let listing = succeed(
        &scratch,
        r#"mkdir here && cd here && "$0" export --study ../rtscope.db --format csv -o . && ls -A"#,
    );
    let files = "changes commits dependencies dependency_history selections suites tests";
    let expected = files.replace(' ', ".csv\n") + ".csv\n";
    assert_eq!(listing, expected.as_bytes());

    symlink("real.db", scratch.path("link.db")).unwrap();
    scratch.run(&["export", "-o", "link.db", "--force"]);
    assert!(scratch.path("link.db").is_symlink());
    let study = fs::read(scratch.path("real.db")).unwrap();
    assert!(succeed(&scratch, r#""$0" export -o /dev/fd/1 --force"#) == study);

    symlink("/dev/stdout", scratch.path("out.svg")).unwrap();
    scratch.write("log", "earlier\n");
    succeed(&scratch, r#""$0" plot ratios -o out.svg --force >> log"#);
    assert!(scratch.read("log").starts_with("earlier\n<"));
    assert!(scratch.path("out.svg").is_symlink());
}

#[test]
fn no_output_overwrites_the_study_that_is_read() {
    let scratch = ScratchFolder::with_demo_study();
    let before = fs::read(scratch.path("rtscope.db")).unwrap();
    fs::create_dir(scratch.path("tables")).unwrap();
    fs::hard_link(scratch.path("rtscope.db"), scratch.path("hard.db")).unwrap();
    symlink("rtscope.db", scratch.path("link.svg")).unwrap();
    symlink("../rtscope.db", scratch.path("tables/tests.csv")).unwrap();
    for command in [
        "export --no-source -o rtscope.db",
        "export -o tables/../rtscope.db",
        "export -o hard.db",
        "export --study link.svg -o rtscope.db",
        "export --format csv -o tables",
        "merge hard.db",
        "plot ratios -o link.svg",
    ] {
        let arguments = joined(&split(command), &["--force"]);
        assert_says(&scratch.refused(&arguments, 1), "would overwrite the study");
        assert!(fs::read(scratch.path("rtscope.db")).unwrap() == before, "{command}");
    }
}

#[test]
fn a_users_table_is_copied_or_named_as_left_out() {
    let scratch = ScratchFolder::with_demo_study();
    let study = |name| Connection::open(scratch.path(name)).unwrap();
    study("rtscope.db").execute("CREATE TABLE notes AS SELECT 'confidential' AS note", []).unwrap();
    let messages = |command: &str| scratch.messages(&split(command));
    for command in ["export --project demo -o copy.db", "merge rtscope.db copy.db -o merged.db"] {
        assert_says(&messages(command), "Copied what you added, whole: the table notes.");
    }
    let sql = "SELECT group_concat(note) FROM notes";
    let notes: String = study("merged.db").query_row(sql, [], |row| row.get(0)).unwrap();
    assert_eq!(notes, "confidential");

    for command in ["export --no-source -o public.db", "export --format csv -o tables"] {
        assert_says(&messages(command), "leaves out the table notes");
    }
    let public = fs::read(scratch.path("public.db")).unwrap();
    assert!(!public.windows(12).any(|bytes| bytes == b"confidential"));
}

/// Makes `flock` and the locks of `fcntl` fail, as on Lustre when it is mounted without them.
#[cfg(target_os = "linux")]
const NO_LOCKS: &str = r#"
#define _GNU_SOURCE
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>
int flock(int file, int operation) { errno = ENOSYS; return -1; }
int fcntl(int file, int command, long argument) {
    if (command >= 5 && command <= 7) { errno = ENOSYS; return -1; } /* F_GETLK to F_SETLKW */
    return syscall(SYS_fcntl, file, command, argument);
}
int fcntl64(int file, int command, long argument) { return fcntl(file, command, argument); }
"#;

#[test]
#[cfg(target_os = "linux")]
fn studies_are_written_and_read_on_a_file_system_without_locks() {
    let scratch = ScratchFolder::with_demo_study();
    scratch.write("no-locks.c", NO_LOCKS);
    scratch.write("tests.csv", "commit,test,outcome\none,ATest,passed\n");
    let script = r#"set -e
        cc -shared -fPIC -o no-locks.so no-locks.c
        export LD_PRELOAD=./no-locks.so
        if flock no-locks.c true; then exit 9; fi
        "$0" import csv tests.csv --project added
        "$0" import csv tests.csv --project new --study new.db
        "$0" merge rtscope.db new.db -o merged.db
        "$0" check --study merged.db"#;
    succeed(&scratch, script);
    let sql = "SELECT group_concat(DISTINCT project ORDER BY project) FROM revisions";
    let merged = Connection::open(scratch.path("merged.db")).unwrap();
    let projects: String = merged.query_row(sql, [], |row| row.get(0)).unwrap();
    assert_eq!(projects, "added,demo,new");
}
