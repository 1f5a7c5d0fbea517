//! JDKs, jars, small Java sources, and two builds that are much quicker than Maven.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use super::{ScratchFolder, in_project, stdout_of};

/// Has Maven copy an artifact, given by its coordinates, into the folder.
pub fn fetch(artifact: &str, folder: &Path) {
    fs::create_dir_all(folder).unwrap();
    let mut maven = Command::new("mvn");
    maven.args(["-B", "-q", "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy"]);
    maven.arg(format!("-Dartifact={artifact}"));
    maven.arg(format!("-DoutputDirectory={}", folder.display()));
    stdout_of(maven.current_dir(folder));
}

/// A folder with the jars of JUnit 4 and Hamcrest, which Maven fetches on first use.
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
    let Some(home) = std::env::var_os(&variable) else {
        panic!("set {variable} to a JDK {version}");
    };
    home.into()
}

/// A shell command for the default JDK's javac that loads the compiler's own classes from an
/// archive, which nearly halves the time that it takes to start.
fn quick_javac() -> &'static str {
    const OPTIONS: &str = "-J-XX:+IgnoreUnrecognizedVMOptions -J-XX:+UseSerialGC";
    static COMMAND: OnceLock<String> = OnceLock::new();
    COMMAND.get_or_init(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
        let source = folder.join("A.java");
        let archive = folder.join("javac.jsa");
        fs::write(&source, "class A { Runnable a = () -> System.out.println(1); }").unwrap();
        let mut javac = match std::env::var_os("JAVA_HOME") {
            Some(home) => Command::new(Path::new(&home).join("bin/javac")),
            None => Command::new("javac"),
        };
        javac.args(OPTIONS.split(' '));
        javac.arg(format!("-J-XX:ArchiveClassesAtExit={}", archive.display()));
        stdout_of(javac.arg(source));
        format!("javac {OPTIONS} '-J-XX:SharedArchiveFile={}'", archive.display())
    })
}

/// Writes `plain.toml`, a copy of tests/fixtures/plain-build.toml that fits this machine. It builds
/// libraries, resources, classes and tests without Maven. Returns the arguments that collect with
/// it.
pub fn plain_build(scratch: &ScratchFolder) -> [&'static str; 4] {
    let mut settings = fs::read_to_string(in_project("tests/fixtures/plain-build.toml")).unwrap();
    // The archive of classes fits the default JDK only.
    if scratch.java_home.is_none() {
        settings = settings.replace("|| javac", &format!("|| {}", quick_javac()));
    }
    scratch.write("plain.toml", settings.replace("/opt/junit", junit_folder().to_str().unwrap()));
    ["collect", "subject", "--config", "plain.toml"]
}

/// Writes `quick.toml`, which compiles `src` and `test` with one start of javac and then runs the
/// shell command `after`. Returns the arguments that collect with it.
pub fn quick_build(scratch: &ScratchFolder, after: &str) -> [&'static str; 4] {
    let junit = junit_folder().display();
    let javac = quick_javac();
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
    scratch.write("quick.toml", settings);
    ["collect", "subject", "--config", "quick.toml"]
}

/// Writes a class whose static method `get` returns the expression `value`.
pub fn write_class(scratch: &ScratchFolder, name: &str, value: &str) {
    let source = format!("class {name} {{ static int get() {{ return {value}; }} }}\n");
    scratch.write(&format!("subject/src/{name}.java"), source);
}

/// Writes a JUnit 4 class with one test method.
pub fn write_test(scratch: &ScratchFolder, name: &str, body: &str) {
    let source = format!(
        "import static org.junit.Assert.*; import java.nio.file.*;
         public class {name} {{ @org.junit.Test public void test() throws Exception {{ {body} }} }}"
    );
    scratch.write(&format!("subject/test/{name}.java"), source);
}

/// Compiles a stand-in for Randoop that replays the output in the folder `recorded`. Returns the
/// class path to give to `--randoop`.
pub fn recorded_randoop(scratch: &ScratchFolder, recorded: PathBuf) -> String {
    let classes = scratch.path("randoop");
    fs::create_dir(&classes).unwrap();
    let mut javac = Command::new(jdk(8).join("bin/javac"));
    javac.arg("-d").arg(&classes).arg(in_project("tests/fixtures/randoop/Main.java"));
    stdout_of(&mut javac);
    std::env::join_paths([recorded, classes]).unwrap().into_string().unwrap()
}

/// The `mvn` of Maven 3.9, which the build cache extension and recent plugins need.
pub fn maven_3_9() -> &'static Path {
    static PROGRAM: OnceLock<PathBuf> = OnceLock::new();
    PROGRAM.get_or_init(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("maven");
        fetch("org.apache.maven:apache-maven:3.9.9:tar.gz:bin", &folder);
        let mut tar = Command::new("tar");
        stdout_of(tar.args(["xzf", "apache-maven-3.9.9-bin.tar.gz"]).current_dir(&folder));
        folder.join("apache-maven-3.9.9/bin/mvn")
    })
}
