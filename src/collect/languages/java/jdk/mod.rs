//! The JDK that builds the project and runs its tests.

pub mod discovery;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::assets::{self, EmbeddedSource};
use crate::collect::system::process;
use crate::collect::system::workspace::Workspace;
use crate::study::{DependencyState, Digest};

/// The time limit for our own short commands. It allows for a machine that is very busy.
const TOOL_LIMIT: Duration = Duration::from_secs(300);

/// The variables from which every JVM takes further options.
const OPTION_VARIABLES: [&str; 3] = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"];

const MISSING: &str =
    "install a JDK (8 or later), and name its folder in JAVA_HOME or as java.home in the settings";

/// An installed JDK that is known to work.
#[derive(Clone)]
pub struct Jdk {
    pub home: PathBuf,
    /// Its vendor and exact version.
    pub description: String,
    /// Its major version, such as 8 or 17.
    pub version: u16,
}

impl Jdk {
    /// Finds the JDK in the folder that the settings name, or else in `JAVA_HOME`, or else on the
    /// PATH.
    pub fn find(setting: Option<&Path>, workspace: &Workspace) -> Result<Self> {
        let variable = env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        let java = match setting.map(Path::to_owned).or(variable) {
            Some(home) => tool(&std::path::absolute(home)?, "java"),
            None => "java".into(),
        };
        let mut command = Command::new(&java);
        command.args(["-XshowSettings:properties", "-version"]);
        let report = process::run(&mut command, &workspace.log(), TOOL_LIMIT)
            .with_context(|| format!("no JDK was found ({MISSING})"))?
            .output;
        let property = |name: &str| {
            let value =
                report.lines().find_map(|line| line.trim().strip_prefix(name)?.strip_prefix(" = "));
            value.with_context(|| format!("{} does not work: {}", java.display(), report.trim()))
        };
        let version = property("java.version")?;
        ensure!(
            !version.starts_with("1.") || version.starts_with("1.8"),
            "Java {version} is too old; {MISSING}"
        );

        // Up to Java 8 the runtime lies in a folder of its own within the JDK.
        let runtime = Path::new(property("java.home")?);
        let home = runtime.ancestors().take(2).find(|home| tool(home, "javac").is_file());
        let home =
            home.with_context(|| format!("{} has no compiler; {MISSING}", runtime.display()))?;
        Ok(Self {
            home: home.into(),
            version: super::major_version(version)
                .with_context(|| format!("Java {version} is not known"))?,
            description: format!("{} {version}", property("java.vendor")?),
        })
    }

    pub fn state(&self) -> DependencyState {
        DependencyState {
            digest: Some(Digest::of(&self.description)),
            label: Some(self.description.as_str().into()),
        }
    }

    /// Tells this JDK from any other on the machine.
    fn key(&self) -> Digest {
        Digest::of_all([self.home.as_os_str().as_encoded_bytes(), self.description.as_bytes()])
    }

    pub fn java(&self) -> Command {
        let mut command = Command::new(tool(&self.home, "java"));
        self.export_to(&mut command);
        command
    }

    /// Makes this the JDK that the command, and whatever it starts, will find.
    pub fn export_to(&self, command: &mut Command) {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let folders = std::iter::once(self.home.join("bin")).chain(env::split_paths(&inherited));
        command
            .env("JAVA_HOME", &self.home)
            .env("PATH", env::join_paths(folders).unwrap_or(inherited));
    }

    /// Compiles rtscope's own Java sources, and returns the folder of the classes. The result is
    /// cached; `against` is a digest of what matters on `class_path`.
    pub fn compile(
        &self,
        workspace: &Workspace,
        sources: &[EmbeddedSource],
        class_path: &[PathBuf],
        against: Digest,
    ) -> Result<PathBuf> {
        let text = Digest::of_all(sources.iter().map(|source| source.text));
        workspace.cached("classes", Digest::of_all([self.key(), text, against]), |classes| {
            let folder = tempfile::tempdir_in(&workspace.scratch)?;
            let mut javac = Command::new(tool(&self.home, "javac"));
            javac.current_dir(&folder).arg("-J-XX:TieredStopAtLevel=1");
            // Maven ignores components in newer class files. In those, `+` on strings also links a
            // call site at run time, which a hook must not do.
            javac.args(["-source", "8", "-target", "8"]);
            javac.args(["-proc:none", "-nowarn", "-sourcepath", ".", "-d"]);
            javac.arg(classes).arg("-cp").arg(join(class_path)?);
            for source in sources {
                fs::write(folder.path().join(source.name), source.text)?;
                javac.arg(source.name);
            }
            let javac = process::run(&mut javac, &folder.path().join("log"), TOOL_LIMIT)?;
            ensure!(
                javac.succeeded,
                "rtscope's own Java code does not compile here:\n{}",
                javac.output
            );
            Ok(())
        })
    }

    /// The JDK's own class files, by names such as `java/io/File`. `None` where it has none.
    pub fn classes(&self, workspace: &Workspace, names: &[&str]) -> Result<Vec<Option<Vec<u8>>>> {
        let key = Digest::of_all([self.key(), Digest::of_all(names)]);
        let folder = workspace.cached("jdk", key, |folder| {
            let dumper = self.compile(workspace, assets::DUMP_CLASSES, &[], self.key())?;
            let mut java = self.java();
            java.arg("-cp").arg(dumper).arg("DumpClasses").arg(folder).args(names);
            let java = process::run(&mut java, &workspace.log(), TOOL_LIMIT)?;
            ensure!(java.succeeded, "cannot read the JDK's classes:\n{}", java.output);
            Ok(())
        })?;
        let paths = (0..names.len()).map(|index| folder.join(index.to_string()));
        paths.map(|path| Ok(path.exists().then(|| fs::read(&path)).transpose()?)).collect()
    }
}

fn tool(home: &Path, name: &str) -> PathBuf {
    home.join("bin").join(format!("{name}{}", env::consts::EXE_SUFFIX))
}

/// Joins paths into the value of a `-cp` option.
pub fn join(class_path: &[PathBuf]) -> Result<OsString> {
    env::join_paths(class_path).context("a folder's name cannot stand on a Java class path")
}

/// The content of a Java properties file. All but letters and digits is escaped, so that none of the
/// text can be mistaken for syntax.
pub fn properties_file(entries: impl IntoIterator<Item = (String, String)>) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(plain) if plain.is_ascii_alphanumeric() => char::from(plain).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    let escaped = |text: String| text.encode_utf16().map(escape).collect::<String>();
    entries
        .into_iter()
        .map(|(key, value)| format!("{}={}\n", escaped(key), escaped(value)))
        .collect()
}

/// Options for a JVM that is done before the optimising compiler could repay its cost. `others` are
/// its other options. If those or the environment choose a garbage collector, `collector` is left
/// out, because a JVM refuses to start with two.
pub fn quick_start(collector: &'static str, others: &[String]) -> Vec<&'static str> {
    let inherited = OPTION_VARIABLES.map(|name| std::env::var(name).unwrap_or_default());
    let mut words = inherited.iter().chain(others).flat_map(|text| text.split_whitespace());
    let mut options = vec!["-XX:TieredStopAtLevel=1"];
    if !words.any(|word| word.starts_with("-XX:+Use") && word.ends_with("GC")) {
        options.push(collector);
    }
    options
}
