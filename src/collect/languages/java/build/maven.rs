//! Builds with Maven, and learns from Surefire itself how the tests would be run.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use super::maven_daemon::{DaemonFiles, MavenDaemon};
use super::site::BuildSite;
use super::test_task::TestTask;
use super::{caches, own_run};
use crate::collect::languages::build_outcome::{BuildError, BuildResult};
use crate::collect::languages::java::jdk::Jdk;
use crate::collect::languages::java::{assets, jar, jdk};
use crate::collect::settings::CollectionSettings;
use crate::collect::system::interruption;
use crate::collect::system::process::{self, Started};
use crate::collect::system::progress::Warnings;
use crate::collect::system::workspace::{copy_files, emptied};
use crate::study::Digest;

pub const POM: &str = "pom.xml";

const WRAPPER: &str = if cfg!(windows) { "mvnw.cmd" } else { "mvnw" };
const INSTALLED: &str = if cfg!(windows) { "mvn.cmd" } else { "mvn" };
const WRAPPER_SETTINGS: &str = ".mvn/wrapper/maven-wrapper.properties";
const EXTENSIONS: &str = ".mvn/extensions.xml";
/// The file that lists the components of an extension, one a line.
const INDEX: &str = "META-INF/sisu/javax.inject.Named";
/// The classes of our extension that Maven is to load.
const COMPONENTS: &str = "rtscope.maven.CompileLess\nrtscope.maven.PrivateInstalls\n\
    rtscope.maven.Resident\nrtscope.maven.SkipChecks\nrtscope.maven.SurefireSpy\n";
const COMPONENTS_FOR_COMMANDS: &str = "rtscope.maven.PrivateInstalls\n";
/// The variable that tells `PrivateInstalls.java` where a build's artifacts go.
const INSTALLS: &str = "RTSCOPE_INSTALLS";
/// The variable that tells `CompileLess.java` where the last build's classes are kept.
const COMPILED: &str = "RTSCOPE_COMPILED";
/// The variable that tells `OwnRun.java` to let the tests run, and names its settings.
const OWN_RUN: &str = "RTSCOPE_OWN_RUN";
/// Signs in a log that the JVM has reached a limit. Without the optimising compiler, its frames are
/// larger and its room for code is smaller.
const JVM_TROUBLE: [&str; 4] =
    ["StackOverflowError", "OutOfMemoryError", "CodeCache", "out of resources"];
/// Signs in a log that a module may need the jar of another, which `mvn test` does not make.
const NEEDS_JARS: [&str; 3] =
    ["has not been packaged yet", "module not found", "Could not resolve dependencies for project"];

/// The builder for Maven projects. It lives as long as a collection does, and keeps a warm Maven
/// running from one commit to the next where that is safe.
#[derive(Default)]
pub struct Maven {
    /// The Mavens in use, by the content of the wrapper's settings, which may change from commit to
    /// commit. `None` is the key of the installed one.
    installations: HashMap<Option<Vec<u8>>, Installation>,
    daemon: Option<MavenDaemon>,
    /// Whether a build has failed in a way that our option for Maven's JVM may have caused.
    needs_plain_jvm: bool,
    /// The extension for a `build.command`, once it was looked for. It needs a Maven to compile.
    extension_for_commands: Option<Option<TempDir>>,
}

/// One version of Maven, ready to load our extension.
struct Installation {
    program: PathBuf,
    /// Our extension, compiled against this Maven.
    extension: Vec<PathBuf>,
}

impl Maven {
    /// Builds the commit. Our extension stops Surefire before it runs any test, and describes each
    /// of its executions. `tracked` are the files of the commit, within `tree`.
    pub fn build(
        &mut self,
        site: &BuildSite<'_>,
        tree: &Path,
        tracked: &[String],
        warnings: &Warnings,
    ) -> BuildResult<Vec<TestTask>> {
        let chosen = site.settings.maven.phase.as_deref();
        let result = self.build_up_to(chosen.unwrap_or("test"), site, tree, tracked, warnings);
        let has_modules = tracked.iter().any(|path| path.ends_with("/pom.xml"));
        let lacks_jars = matches!(&result, Err(BuildError::Failed(log)) if needs_jars(log));
        if chosen.is_some() || !has_modules || !lacks_jars {
            return result;
        }
        let packaged = self.build_up_to("package", site, tree, tracked, warnings);
        // Each commit tries `test` first, so that its build does not depend on those before it.
        self.dismiss();
        packaged
    }

    fn build_up_to(
        &mut self,
        phase: &str,
        site: &BuildSite<'_>,
        tree: &Path,
        tracked: &[String],
        warnings: &Warnings,
    ) -> BuildResult<Vec<TestTask>> {
        let daemon = self.daemon.take();
        if !site.folder.join(POM).is_file() {
            return Err(BuildError::Failed(
                "This commit has no pom.xml and no Gradle build.".into(),
            ));
        }
        let (settings, limit) = (&site.settings.maven, site.settings.build.timeout());
        let read_at_start: Vec<&String> =
            tracked.iter().filter(|path| is_read_at_start(path)).collect();
        let mut started_with: Vec<Vec<u8>> = Vec::new();
        for path in &read_at_start {
            started_with.push(path.as_bytes().into());
            started_with.push(fs::read(tree.join(path)).unwrap_or_default());
        }
        if let Some(mut daemon) = daemon.filter(|_| !site.runs_tests)
            && daemon.started_with == started_with
            && daemon.files.build_again(&mut daemon.maven, limit)?
        {
            return Ok(self.keep(daemon, tree)?);
        }

        let installation = self.installation(site, warnings)?;
        let mut extension = std::ffi::OsString::from("-Dmaven.ext.class.path=");
        extension.push(jdk::join(&installation.extension)?);
        let mut maven = command(&installation.program, site);
        maven.args(["--batch-mode", "--quiet"]).arg(extension).env_remove(OWN_RUN);
        if site.runs_tests {
            maven.env(OWN_RUN, own_run::write_settings(site)?).arg("--fail-at-end");
        } else if !self.needs_plain_jvm {
            start_quickly(&mut maven);
        }
        maven.env(INSTALLS, emptied(site.workspace.scratch.join("installs"))?);
        match site.compiled.filter(|_| !site.runs_tests) {
            Some(folder) => maven.env(COMPILED, folder),
            None => maven.env_remove(COMPILED),
        };
        maven.args(&settings.args).args(caches::maven_options());
        maven.arg(phase);
        // The project's own extensions may remember an earlier commit.
        let may_stay = may_stay(site.settings)
            && !site.runs_tests
            && !read_at_start.iter().any(|path| path.ends_with(EXTENSIONS));
        let files = DaemonFiles::new(&site.workspace.scratch)?;
        match files.start(&mut maven, may_stay, limit)? {
            Started::Ready(maven) => {
                Ok(self.keep(MavenDaemon { maven, files, started_with }, tree)?)
            }
            Started::Finished(maven) if maven.succeeded => Ok(files.test_tasks()?),
            Started::Finished(maven)
                if site.runs_tests
                    && !needs_jars(&maven.output)
                    && files.test_tasks().is_ok_and(|it| !it.is_empty()) =>
            {
                Ok(files.test_tasks()?)
            }
            Started::Finished(maven) => {
                if !self.needs_plain_jvm
                    && JVM_TROUBLE.iter().any(|sign| maven.output.contains(sign))
                {
                    self.needs_plain_jvm = true;
                    return self.build_up_to(phase, site, tree, tracked, warnings);
                }
                Err(BuildError::Failed(maven.output))
            }
        }
    }

    /// Gives each Maven that a `build.command` starts the part of our extension that keeps what it
    /// installs out of the user's local repository.
    pub fn keep_installs_private(
        &mut self,
        command: &mut Command,
        site: &BuildSite<'_>,
        warnings: &Warnings,
    ) -> Result<()> {
        if self.extension_for_commands.is_none() {
            // A project may have a POM and be built without Maven, which need not be installed.
            let installation = self.installation(site, warnings).ok();
            interruption::check_interrupt()?;
            self.extension_for_commands =
                Some(installation.map(extension_for_commands).transpose()?);
        }
        if let Some(Some(folder)) = &self.extension_for_commands {
            let option = format!("-Dmaven.ext.class.path={}", folder.path().display());
            caches::append_to_variable(command, "MAVEN_OPTS", &option);
            command.env(INSTALLS, emptied(site.workspace.scratch.join("installs"))?);
        }
        Ok(())
    }

    /// Returns the test tasks of the daemon's latest build, and keeps the daemon for the next
    /// commit unless the project builds jars for itself. A JVM knows a jar by its path and time,
    /// which may be the same for the jars of two commits.
    fn keep(&mut self, daemon: MavenDaemon, tree: &Path) -> Result<Vec<TestTask>> {
        let test_tasks = daemon.files.test_tasks()?;
        let mut entries = test_tasks.iter().flat_map(|task| &task.class_path);
        let has_own_jar = entries.any(|entry| entry.path.starts_with(tree) && entry.path.is_file());
        if !has_own_jar {
            self.daemon = Some(daemon);
        }
        Ok(test_tasks)
    }

    /// The Maven of the latest build, if it has stayed.
    pub fn daemon(&self) -> Option<&MavenDaemon> {
        self.daemon.as_ref()
    }

    /// Ends the daemon. This is needed once its working folder is gone.
    pub fn dismiss(&mut self) {
        self.daemon = None;
    }

    /// The Maven for this commit: the one that the settings name, or else the project's wrapper if
    /// it works, or else the one on the PATH.
    fn installation(&mut self, site: &BuildSite<'_>, warnings: &Warnings) -> Result<&Installation> {
        let chosen = site.settings.maven.command.as_deref();
        let wrapper = site.folder.join(WRAPPER);
        let has_wrapper = chosen.is_none() && wrapper.is_file();
        let key =
            if has_wrapper { fs::read(site.folder.join(WRAPPER_SETTINGS)).ok() } else { None };
        if !self.installations.contains_key(&key) {
            let wrapped = key.is_some().then(|| Installation::new(&wrapper, site));
            interruption::check_interrupt()?;
            if let Some(Err(error)) = &wrapped {
                warnings.give(&format!(
                    "the project's wrapper does not work, so the installed Maven builds: {error:#}"
                ));
            }
            let installation = match wrapped {
                Some(Ok(installation)) => installation,
                _ => Installation::new(chosen.unwrap_or(Path::new(INSTALLED)), site).context(
                    "Maven is needed (install it and put `mvn` on the PATH, or name it as \
                     maven.command in the settings)",
                )?,
            };
            self.installations.insert(key.clone(), installation);
        }
        Ok(&self.installations[&key])
    }
}

impl Installation {
    /// Asks the program where Maven's libraries are, and compiles our extension against them.
    fn new(program: &Path, site: &BuildSite<'_>) -> Result<Self> {
        let program = located(program)?;
        let home = home_of(&program, site)?;
        let libraries = jar::in_folder(&home.join("lib"))?;
        ensure!(!libraries.is_empty(), "{} holds no libraries", home.display());
        let identity =
            Digest::of_all(libraries.iter().map(|path| path.as_os_str().as_encoded_bytes()));
        let classes =
            site.jdk.compile(site.workspace, assets::MAVEN_EXTENSION, &libraries, identity)?;
        let index = site.workspace.cached("components", Digest::of(COMPONENTS), |folder| {
            write_index(folder, COMPONENTS)
        })?;
        Ok(Self { program, extension: vec![classes, index] })
    }
}

/// Whether a Maven may keep running after a build. Outside Unix, nothing would end a JVM that was
/// left behind.
pub fn may_stay(settings: &CollectionSettings) -> bool {
    cfg!(unix) && settings.maven.resident.unwrap_or(true)
}

/// Whether Maven reads this file of the project only as it starts, and not for each build.
pub fn is_read_at_start(path: &str) -> bool {
    path.contains(".mvn/") || path.ends_with(WRAPPER)
}

/// The folder in which a Maven is installed, as it prints that with its version.
fn home_of(program: &Path, site: &BuildSite<'_>) -> Result<PathBuf> {
    // With `--quiet` in the project's configuration, `--version` gives only a number. The second
    // way prints the whole version, and then fails because there is no such phase.
    let ways: [&[&str]; 2] = [&["--version"], &["--show-version", "--offline", "no-phase"]];
    let mut report = String::new();
    for arguments in ways {
        let mut maven = command(program, site);
        start_quickly(maven.arg("--batch-mode").args(arguments));
        let finished =
            process::run(&mut maven, &site.workspace.log(), site.settings.build.timeout())?;
        report = finished.output;
        if let Some(home) = report.lines().find_map(|line| line.strip_prefix("Maven home: ")) {
            return Ok(home.trim().into());
        }
        if !finished.succeeded {
            break;
        }
    }
    bail!("it does not start: {}", report.trim())
}

fn needs_jars(log: &str) -> bool {
    let mut errors = log.lines().filter(|line| line.starts_with("[ERROR]"));
    errors.any(|line| NEEDS_JARS.iter().any(|sign| line.contains(sign)))
}

fn write_index(folder: &Path, components: &str) -> Result<()> {
    let index = folder.join(INDEX);
    fs::create_dir_all(index.parent().unwrap_or(folder))?;
    Ok(fs::write(index, components)?)
}

/// Copies the extension for a `build.command` to a temporary folder. It cannot stay in the cache,
/// whose path may hold spaces, because Maven splits `MAVEN_OPTS` at spaces.
fn extension_for_commands(installation: &Installation) -> Result<TempDir> {
    let has_space = std::env::temp_dir().to_string_lossy().contains(char::is_whitespace);
    let folder = if has_space { tempfile::tempdir_in("/tmp")? } else { tempfile::tempdir()? };
    copy_files(&installation.extension[0], folder.path(), |_| true)?;
    write_index(folder.path(), COMPONENTS_FOR_COMMANDS)?;
    Ok(folder)
}

/// The command that runs the Maven named in the settings, or else the one on the PATH. It is for
/// work outside the project, such as fetching a library.
pub fn installed(settings: &CollectionSettings, jdk: &Jdk, folder: &Path) -> Result<Command> {
    let program = settings.maven.command.as_deref().unwrap_or(Path::new(INSTALLED));
    let mut command = Command::new(located(program)?);
    prepare(&mut command, jdk, folder);
    start_quickly(&mut command);
    Ok(command)
}

/// Makes a path absolute, so that it means the same from any working folder. A bare name is left
/// for the PATH to resolve.
fn located(program: &Path) -> Result<PathBuf> {
    Ok(if program.components().count() == 1 {
        program.into()
    } else {
        std::path::absolute(program)?
    })
}

fn command(program: &Path, site: &BuildSite<'_>) -> Command {
    // A wrapper is often committed without its executable bit.
    let is_script = cfg!(unix) && program == site.folder.join(WRAPPER);
    let mut command = Command::new(if is_script { Path::new("sh") } else { program });
    if is_script {
        command.arg(program);
    }
    prepare(&mut command, site.jdk, site.folder);
    command
}

fn prepare(maven: &mut Command, jdk: &Jdk, folder: &Path) {
    jdk.export_to(maven.current_dir(folder));
    caches::turn_off_for_maven(maven);
}

/// Maven is usually done before the optimising compiler could repay its cost. The user's own options
/// come after this one, and so overrule it.
fn start_quickly(maven: &mut Command) {
    let set = maven.get_envs().find(|(name, _)| *name == "MAVEN_OPTS").and_then(|(_, value)| value);
    let options = format!("-XX:TieredStopAtLevel=1 {}", set.unwrap_or_default().display());
    maven.env("MAVEN_OPTS", options);
}
