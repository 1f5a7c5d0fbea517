//! A temporary folder with a repository in it, and ways to run rtscope there.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::{Row, in_project, joined, rows, simple_name, stderr_of, stdout_of};

/// The temporary folder in which one test works. rtscope runs with it as the current folder, so
/// the default study is its `rtscope.db`. The repository under study is its `subject`.
///
/// Its name holds a space and an accent, so that every test also checks such paths.
pub struct ScratchFolder {
    folder: TempDir,
    /// The `JAVA_HOME` that rtscope is given, if it is not the one of the environment.
    pub java_home: Option<PathBuf>,
}

impl ScratchFolder {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("rts é ").tempdir().unwrap();
        Self { folder, java_home: None }
    }

    /// A folder whose `rtscope.db` is a copy of the demo's study.
    pub fn with_demo_study() -> Self {
        let scratch = Self::new();
        scratch.write("rtscope.db", fs::read(in_project("sample-data/demo.db")).unwrap());
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Writes a file, and creates the folders above it.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    #[cfg(unix)]
    pub fn make_executable(&self, name: &str) {
        use std::os::unix::fs::PermissionsExt;

        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// The command that runs rtscope here. All tests share one cache, which lies in `target`.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rtscope"));
        command.args(arguments).current_dir(self.folder.path());
        // A JVM can only name files with accents in a UTF-8 locale.
        command.env("LC_ALL", "C.UTF-8").env_remove("RANDOOP_JAR");
        command.env("RTSCOPE_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("the cache"));
        // No JVM of a test lives long enough to gain from the optimising compiler.
        command.env("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
        if let Some(home) = &self.java_home {
            command.env("JAVA_HOME", home);
        }
        command
    }

    /// Runs rtscope, which must succeed, and returns its standard output.
    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> String {
        stdout_of(&mut self.command(arguments))
    }

    /// Runs rtscope, which must succeed, and returns its standard error: progress and warnings.
    #[track_caller]
    pub fn messages(&self, arguments: &[&str]) -> String {
        stderr_of(&mut self.command(arguments), 0)
    }

    /// Runs rtscope, which must exit with `status`, and returns its standard error.
    #[track_caller]
    pub fn refused(&self, arguments: &[&str], status: i32) -> String {
        stderr_of(&mut self.command(arguments), status)
    }

    /// Runs a command that prints a table, and returns the rows.
    #[track_caller]
    pub fn table(&self, arguments: &[&str]) -> Vec<Row> {
        rows(&self.run(&joined(arguments, &["--format", "csv"])))
    }

    /// The misses that an audit found, without those of `static`, which is not meant to be safe.
    #[track_caller]
    pub fn dynamic_misses(&self) -> Vec<Row> {
        let mut misses = self.table(&["report", "misses"]);
        misses.retain(|row| row["technique"] != "static");
        misses
    }

    /// The simple names of the tests that a technique selects at a position, counted from 1.
    #[track_caller]
    pub fn selected(&self, position: usize, technique: &str, options: &[&str]) -> BTreeSet<String> {
        let select = ["select", "--commit", &position.to_string(), "--technique", technique];
        let rows = self.table(&joined(&select, options));
        rows.iter().map(|row| simple_name(&row["test"])).collect()
    }

    /// Runs git in `subject`, without the user's settings. The first call creates the repository.
    pub fn git(&self, arguments: &[&str]) -> String {
        let git = |arguments: &[&str]| {
            let mut git = Command::new("git");
            git.current_dir(self.path("subject")).env("GIT_CONFIG_GLOBAL", self.path("none"));
            git.args(["-c", "user.name=rtscope demo", "-c", "user.email=demo@example.invalid"]);
            stdout_of(git.args(arguments))
        };
        if !self.path("subject/.git").exists() {
            fs::create_dir_all(self.path("subject")).unwrap();
            git(&["init", "--quiet", "--initial-branch=main"]);
        }
        git(arguments)
    }

    /// Commits everything that is in `subject`.
    pub fn commit(&self, subject: &str) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message", subject]);
    }
}
