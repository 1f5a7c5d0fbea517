//! A collection neither writes to the user's build caches nor is answered from them.

use std::fs;
use std::io::Write;
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::java::{fetch, junit_folder, maven_3_9};
use crate::support::{ScratchFolder, assert_says, columns, joined, stderr_of};

/// A server stands in for Develocity or a remote cache. It counts connections, and answers each
/// with "not found".
struct Server {
    url: String,
    connections: Arc<AtomicUsize>,
}

impl Server {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let connections = Arc::new(AtomicUsize::new(0));
        let counter = connections.clone();
        std::thread::spawn(move || {
            for mut connection in listener.incoming().flatten() {
                counter.fetch_add(1, Ordering::SeqCst);
                let _ =
                    connection.write_all(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n");
            }
        });
        Self { url, connections }
    }

    fn was_contacted(&self) -> bool {
        self.connections.load(Ordering::SeqCst) > 0
    }
}

const JUNIT: &str = "<dependency><groupId>junit</groupId><artifactId>junit</artifactId>\
    <version>4.13.2</version><scope>test</scope></dependency>";

fn pom(group: &str, name: &str, rest: &str) -> String {
    format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>{group}</groupId>\
         <artifactId>{name}</artifactId><version>1-SNAPSHOT</version><properties>\
         <maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>\
         </properties>{rest}</project>"
    )
}

/// Writes a class in `module`, and a test of it that fails.
fn write_sources(scratch: &ScratchFolder, module: &str) {
    scratch.write(&format!("{module}/src/main/java/A.java"), "public class A {}");
    scratch.write(
        &format!("{module}/src/test/java/BadTest.java"),
        "public class BadTest { @org.junit.Test public void fails() { new A(); org.junit.Assert.fail(); } }",
    );
}

/// Makes two commits with equal code, so that a cache would answer for the second.
fn commit_twice(scratch: &ScratchFolder) {
    scratch.commit("Begin");
    scratch.write("subject/README.md", "Read me.");
    scratch.commit("Add a README");
}

/// Commits a Maven project that loads an extension, given by its coordinates, and has these options
/// in `.mvn/maven.config`.
fn commit_maven_project(scratch: &ScratchFolder, extension: &str, options: &str) {
    let [group, name, version] = extension.split(':').collect::<Vec<_>>()[..] else {
        panic!("{extension} is not group:name:version");
    };
    scratch.write(
        "subject/pom.xml",
        pom("demo", "demo", &format!("<dependencies>{JUNIT}</dependencies>")),
    );
    scratch.write(
        "subject/.mvn/extensions.xml",
        format!(
            "<extensions><extension><groupId>{group}</groupId><artifactId>{name}</artifactId>\
             <version>{version}</version></extension></extensions>"
        ),
    );
    scratch.write("subject/.mvn/maven.config", options);
    write_sources(scratch, "subject");
    commit_twice(scratch);
}

/// The settings of a `build.command`, whose classes lie in `main` and `test`.
fn command_settings(command: &str, main: &str, test: &str) -> String {
    format!(
        "[build]\ncommand = '''{command}'''\nclasses = ['{main}']\ntest_classes = ['{test}']\n\
         class_path = ['{}/*.jar']",
        junit_folder().display()
    )
}

/// Collects into the study `name`, and checks that the failing test was found at the last commit.
fn collect(scratch: &ScratchFolder, name: &str, settings: &str) {
    let config = format!("{name}.toml");
    let study = format!("{name}.db");
    scratch.write(&config, settings);
    scratch.run(&["collect", "subject", "--config", &config, "--study", &study]);
    let tests = scratch.table(&["report", "tests", "--study", &study]);
    assert_eq!(columns(&tests, "test outcome"), ["BadTest failed"]);
}

/// Collects once with rtscope's own Maven build, and once with a `build.command` that runs Maven.
fn collect_both_ways_with_maven(scratch: &ScratchFolder) {
    let maven = maven_3_9().display();
    collect(scratch, "own", &format!("[maven]\ncommand = '{maven}'"));
    let command = format!("'{maven}' -B -q test -DskipTests");
    collect(
        scratch,
        "command",
        &command_settings(&command, "target/classes", "target/test-classes"),
    );
}

/// Runs the user's own build, which must run the failing test and so fail.
fn assert_users_build_fails(scratch: &ScratchFolder, program: &Path, arguments: &[&str]) {
    let mut build = Command::new(program);
    build.args(arguments).current_dir(scratch.path("subject")).env("LC_ALL", "C.UTF-8");
    let output = build.output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(!output.status.success(), "{printed}");
    assert_says(&printed, "BadTest");
}

fn is_empty(folder: &Path) -> bool {
    fs::read_dir(folder).unwrap().next().is_none()
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn mavens_build_cache_is_neither_written_nor_read() {
    let scratch = ScratchFolder::new();
    let cache = tempfile::tempdir().unwrap();
    commit_maven_project(
        &scratch,
        "org.apache.maven.extensions:maven-build-cache-extension:1.2.3",
        &format!(
            "-Dmaven.build.cache.location={}\n-Dmaven.build.cache.enabled=true\n",
            cache.path().display()
        ),
    );
    collect_both_ways_with_maven(&scratch);
    assert!(is_empty(cache.path()));
    assert_users_build_fails(&scratch, maven_3_9(), &["-B", "test"]);

    // The user fills the cache. An answer from it would hide the tests from us.
    let mut maven = Command::new(maven_3_9());
    maven.args(["-B", "package", "-DskipTests"]).env("LC_ALL", "C.UTF-8");
    stderr_of(maven.current_dir(scratch.path("subject")), 0);
    assert!(!is_empty(cache.path()));
    let select = ["select", "--working-tree", "--repo", "subject", "--study", "own.db"];
    let selected =
        scratch.table(&joined(&select, &["--config", "own.toml", "--technique", "file"]));
    assert_eq!(columns(&selected, "test"), ["BadTest"]);
}

/// A collection leaves the server and the storage alone, although the user's own build reaches the
/// server. The names of the extension's properties start with `prefix`.
fn check_develocity_for_maven(extension: &str, prefix: &str) {
    let scratch = ScratchFolder::new();
    let server = Server::start();
    let storage = tempfile::tempdir().unwrap();
    let options = [
        "enabled=true".into(),
        format!("url={}", server.url),
        "allowUntrustedServer=true".into(),
        format!("storage.directory={}", storage.path().display()),
    ];
    let mut options: String = options.map(|option| format!("-D{prefix}.{option}\n")).concat();
    options += "-Dscan=true\n-Dgradle.scan.uploadInBackground=false\n";
    options += "-Ddevelocity.scan.uploadInBackground=false\n";
    commit_maven_project(&scratch, extension, &options);
    collect_both_ways_with_maven(&scratch);
    assert!(!server.was_contacted() && !storage.path().join("build-cache").exists());
    assert_users_build_fails(&scratch, maven_3_9(), &["-B", "clean", "test"]);
    assert!(server.was_contacted());
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn develocity_for_maven_neither_caches_nor_publishes() {
    check_develocity_for_maven("com.gradle:develocity-maven-extension:1.23.2", "develocity");
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn gradle_enterprise_for_maven_neither_caches_nor_publishes() {
    check_develocity_for_maven(
        "com.gradle:gradle-enterprise-maven-extension:1.20.1",
        "gradle.enterprise",
    );
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn what_a_build_installs_stays_out_of_the_local_repository() {
    let scratch = ScratchFolder::new();
    let group = format!("rtscope-test-{}", std::process::id());
    let modules =
        "<packaging>pom</packaging><modules><module>base</module><module>shop</module></modules>";
    let base = format!(
        "<dependency><groupId>{group}</groupId><artifactId>base</artifactId><version>1-SNAPSHOT</version></dependency>"
    );
    scratch.write("subject/pom.xml", pom(&group, "all", modules));
    scratch.write("subject/base/pom.xml", pom(&group, "base", ""));
    scratch.write("subject/base/src/main/java/Base.java", "public class Base {}");
    scratch.write(
        "subject/shop/pom.xml",
        pom(&group, "shop", &format!("<dependencies>{JUNIT}{base}</dependencies>")),
    );
    write_sources(&scratch, "subject/shop");
    scratch.commit("Begin");

    collect(&scratch, "own", "[maven]\nphase = 'install'");
    // The second Maven needs what the first has installed.
    let command = format!(
        "mvn -B -q install -pl base && '{}' -B -q install -DskipTests -pl shop",
        maven_3_9().display()
    );
    collect(
        &scratch,
        "command",
        &command_settings(&command, "*/target/classes", "shop/target/test-classes"),
    );
    let repository = std::env::home_dir().unwrap().join(".m2/repository");
    assert!(repository.join("junit").exists() && !repository.join(group).exists());
}

#[test]
#[ignore = "needs a JDK, Maven and Gradle"]
fn gradle_neither_caches_nor_publishes_a_scan() {
    let scratch = ScratchFolder::new();
    let server = Server::start();
    let cache = tempfile::tempdir().unwrap();
    let plugins = Path::new(env!("CARGO_TARGET_TMPDIR")).join("develocity");
    fetch("com.gradle:develocity-gradle-plugin:3.19.2", &plugins);
    scratch.write(
        "subject/settings.gradle",
        format!(
            "buildscript {{ dependencies {{ classpath fileTree('{plugins}') }} }}
            apply plugin: 'com.gradle.develocity'
            rootProject.name = 'demo'
            develocity {{ server = '{url}'; allowUntrustedServer = true; buildScan.uploadInBackground = false }}
            gradle.startParameter.buildCacheEnabled = true
            buildCache {{
                local {{ directory = '{cache}' }}
                remote(HttpBuildCache) {{ url = '{url}/cache/'; push = true }}
            }}",
            plugins = plugins.display(),
            url = server.url,
            cache = cache.path().display(),
        ),
    );
    scratch.write(
        "subject/gradle.properties",
        "org.gradle.caching=true\norg.gradle.configuration-cache=true\n\
         org.gradle.jvmargs=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC\n",
    );
    let junit = junit_folder().display();
    let build =
        format!("apply plugin: 'java'\ndependencies {{ testImplementation fileTree('{junit}') }}");
    scratch.write("subject/build.gradle", build);
    write_sources(&scratch, "subject");
    commit_twice(&scratch);

    collect(&scratch, "own", "[gradle]\nargs = ['--build-cache', '--scan']");
    assert!(!server.was_contacted() && is_empty(cache.path()));
    let command = "gradle --build-cache testClasses";
    let settings = command_settings(command, "build/classes/java/main", "build/classes/java/test");
    collect(&scratch, "command", &settings);
    assert!(!server.was_contacted() && is_empty(cache.path()));
    assert_users_build_fails(&scratch, Path::new("gradle"), &["--no-daemon", "test"]);
    assert!(server.was_contacted() && !is_empty(cache.path()));
}
