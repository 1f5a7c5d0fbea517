//! A scratch folder with a repository in it, and ways to run rtscope there.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::OnceLock;

use tempfile::TempDir;

pub type Row = HashMap<String, String>;

pub struct Sandbox {
    folder: TempDir,
    pub java_home: Option<PathBuf>,
}

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("rts é ").tempdir().unwrap();
        Self { folder, java_home: None }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rtscope"));
        command.args(arguments).current_dir(self.folder.path());
        // A JVM can only name files with accents in a UTF-8 locale.
        command.env("LC_ALL", "C.UTF-8").env_remove("RANDOOP_JAR");
        command.env("RTSCOPE_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("the cache"));
        command.envs(self.java_home.iter().map(|home| ("JAVA_HOME", home)));
        command
    }

    /// Standard output of a run that must succeed.
    pub fn run(&self, arguments: &[&str]) -> String {
        succeeded(self.command(arguments).output().unwrap())
    }

    /// Standard error of a run that must fail with `status`.
    pub fn refused(&self, arguments: &[&str], status: i32) -> String {
        failed(&mut self.command(arguments), status)
    }

    pub fn table(&self, arguments: &[&str]) -> Vec<Row> {
        rows(&self.run(&[arguments, &["--format", "csv"]].concat()))
    }

    /// The simple names of the tests that a technique selects at a position.
    pub fn selected(&self, position: usize, technique: &str, more: &[&str]) -> BTreeSet<String> {
        let arguments = ["select", "--commit", &position.to_string(), "--technique", technique];
        let rows = self.table(&[&arguments, more].concat());
        rows.iter().map(|row| simple_name(&row["test"])).collect()
    }

    /// The repository lies in `subject`, and is made on first use.
    pub fn git(&self, arguments: &[&str]) -> String {
        let git = |arguments: &[&str]| {
            let mut git = Command::new("git");
            git.current_dir(self.path("subject")).env("GIT_CONFIG_GLOBAL", self.path("none"));
            git.args(["-c", "user.name=rtscope demo", "-c", "user.email=demo@example.invalid"]);
            succeeded(git.args(arguments).output().unwrap())
        };
        if !self.path("subject/.git").exists() {
            fs::create_dir_all(self.path("subject")).unwrap();
            git(&["init", "--quiet", "--initial-branch=main"]);
        }
        git(arguments)
    }

    pub fn commit(&self, subject: &str) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message", subject]);
    }
}

fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn failed(command: &mut Command, status: i32) -> String {
    let output = command.output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(status), "{errors}");
    errors
}

pub fn rows(csv: &str) -> Vec<Row> {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

pub fn simple_name(test: &str) -> String {
    let separator = if test.ends_with(".py") {
        '/'
    } else if test.contains("::") {
        ':'
    } else {
        '.'
    };
    test.rsplit(separator).next().unwrap().into()
}

pub fn words(text: &str) -> BTreeSet<String> {
    text.split_whitespace().map(String::from).collect()
}

#[track_caller]
pub fn assert_says(text: &str, expected: &str) {
    assert!(text.contains(expected), "expected {expected:?} in:\n{text}");
}

/// Has Maven copy an artifact, given by its coordinates, into the folder.
pub fn fetch(artifact: &str, folder: &Path) {
    fs::create_dir_all(folder).unwrap();
    let mut maven = Command::new("mvn");
    maven.args(["-B", "-q", "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy"]);
    maven.arg(format!("-Dartifact={artifact}"));
    maven.arg(format!("-DoutputDirectory={}", folder.display()));
    succeeded(maven.current_dir(folder).output().expect("Maven is installed"));
}

/// A folder with JUnit 4 and Hamcrest, fetched by Maven.
pub fn junit_folder() -> &'static Path {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    FOLDER.get_or_init(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("junit");
        for (artifact, jar) in [
            ("junit:junit:4.13.2", "junit-4.13.2.jar"),
            ("org.hamcrest:hamcrest-core:1.3", "hamcrest-core-1.3.jar"),
        ] {
            if !folder.join(jar).exists() {
                fetch(artifact, &folder);
            }
        }
        folder
    })
}

/// The JDK that the variable `JAVA_HOME_<version>` names.
pub fn jdk(version: u32) -> PathBuf {
    let variable = format!("JAVA_HOME_{version}");
    std::env::var_os(&variable)
        .unwrap_or_else(|| panic!("set {variable} to a JDK {version}"))
        .into()
}

/// javac, with an archive of its own classes, which nearly halves its start.
pub fn quick_javac() -> &'static str {
    static COMMAND: OnceLock<String> = OnceLock::new();
    COMMAND.get_or_init(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
        let (source, archive) = (folder.join("A.java"), folder.join("javac.jsa"));
        fs::write(&source, "class A { Runnable a = () -> System.out.println(1); }").unwrap();
        let home = std::env::var_os("JAVA_HOME").map(PathBuf::from);
        let mut javac = Command::new(home.map_or("javac".into(), |home| home.join("bin/javac")));
        javac.args(["-J-XX:+IgnoreUnrecognizedVMOptions", "-J-XX:+UseSerialGC"]);
        succeeded(javac.arg(format!("-J-XX:ArchiveClassesAtExit={}", archive.display())).arg(source).output().unwrap());
        format!("javac -J-XX:+IgnoreUnrecognizedVMOptions -J-XX:+UseSerialGC '-J-XX:SharedArchiveFile={}'", archive.display())
    })
}

/// Writes `quick.toml`, which compiles `src` and `test` in one go and then runs `after`. Returns the
/// arguments that collect with it.
pub fn quick_build(sandbox: &Sandbox, after: &str) -> [&'static str; 4] {
    let (junit, javac) = (junit_folder().display(), quick_javac());
    let settings = format!(
        r#"[build]
command = '''
set -e
mkdir -p out/main out/test
{javac} -J-XX:TieredStopAtLevel=1 -encoding latin1 -cp '{junit}/*' -d out/main $(find src test -name '*.java')
cd out/main
for class in $(find . -name '*Test*.class'); do mkdir -p ../test/${{class%/*}}; mv $class ../test/$class; done
cd ../..
{after}
'''
classes = ["out/main"]
test_classes = ["out/test"]
class_path = ["{junit}/*.jar"]
[tests]
jvm_args = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
"#
    );
    sandbox.write("quick.toml", settings);
    ["collect", "subject", "--config", "quick.toml"]
}

/// A class whose method `get` returns `value`.
pub fn write_class(sandbox: &Sandbox, name: &str, value: &str) {
    let source = format!("class {name} {{ static int get() {{ return {value}; }} }}\n");
    sandbox.write(&format!("subject/src/{name}.java"), source);
}

pub fn write_test(sandbox: &Sandbox, name: &str, body: &str) {
    let source = format!(
        "import static org.junit.Assert.*; import java.nio.file.*;
         public class {name} {{ @org.junit.Test public void test() throws Exception {{ {body} }} }}"
    );
    sandbox.write(&format!("subject/test/{name}.java"), source);
}

/// The named columns of each row, joined by spaces.
pub fn columns(rows: &[Row], names: &str) -> Vec<String> {
    let one = |row: &Row| names.split(' ').map(|name| &*row[name]).collect::<Vec<_>>().join(" ");
    rows.iter().map(one).collect()
}

/// All that a study says, durations aside.
pub fn results(sandbox: &Sandbox, study: &str) -> Vec<String> {
    let tables = [
        ("commits", "commit technique built available selected"),
        ("tests", "test outcome cases"),
        ("coverage", "branches_covered classes_covered"),
        ("affected", "commit technique test effect before after"),
        ("audit", "commit technique missed wasted"),
    ];
    let of = |(name, wanted)| columns(&sandbox.table(&["report", name, "--study", study]), wanted);
    let mut all = tables.map(of).concat();
    all.push(sandbox.run(&["select", "--study", study]));
    all
}
