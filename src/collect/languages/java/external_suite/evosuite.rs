//! Generates tests with EvoSuite, one class at a time.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::task::{self, GenerationTask};
use super::{Tools, libraries};
use crate::collect::external_suites::generation;
use crate::collect::languages::java::jar::Jar;
use crate::collect::languages::java::{jdk, source};
use crate::collect::settings::suite_spec::overridden;
use crate::collect::system::process;
use crate::study::Provenance;
use crate::text;

const MASTER: &str = "org.evosuite:evosuite-master:1.0.6";
const RUNTIME: &str = "org.evosuite:evosuite-standalone-runtime:1.0.6";
const WHERE_TO_GET_IT: &str = "download evosuite-VERSION.jar from https://github.com/EvoSuite/evosuite/releases, \
    and name it with --evosuite or as generators.evosuite in the settings";
/// The empty method that EvoSuite writes when it has found no test.
const PLACEHOLDER: &str = "void notGeneratedAnyTest()";
/// The time allowed beyond the budget. EvoSuite's phases before and after the search have limits of
/// their own, of one to two minutes each.
const GRACE: Duration = Duration::from_secs(480);

/// A jar of EvoSuite that can run on the generators' JDK.
pub struct EvoSuite {
    jar: PathBuf,
    version: String,
}

/// The jar that the settings name, or else the one with the Maven coordinates `default`.
fn jar(tools: Tools<'_>, default: &str) -> Result<PathBuf> {
    let found = match &tools.request.settings.generators.evosuite {
        Some(path) => {
            path.canonicalize().with_context(|| format!("cannot open {}", path.display()))
        }
        None => libraries::fetch(tools, &[default], false)
            .and_then(|mut jars| jars.pop().context("it has no jar")),
    };
    found.with_context(|| format!("EvoSuite is missing ({WHERE_TO_GET_IT})"))
}

/// The jar that EvoSuite's tests need in order to run. A jar that the user names holds the runtime
/// too.
pub fn runtime(tools: Tools<'_>) -> Result<PathBuf> {
    let runtime = jar(tools, RUNTIME)?;
    EvoSuite::at(runtime.clone(), tools)?;
    Ok(runtime)
}

impl EvoSuite {
    pub fn find(tools: Tools<'_>) -> Result<Self> {
        Self::at(jar(tools, MASTER)?, tools)
    }

    fn at(jar: PathBuf, tools: Tools<'_>) -> Result<Self> {
        let archive = Jar::read(&jar).ok().filter(Jar::is_evosuite);
        let archive = archive
            .with_context(|| format!("{} is not EvoSuite ({WHERE_TO_GET_IT})", jar.display()))?;
        let manifest =
            String::from_utf8_lossy(&archive.extract("META-INF/MANIFEST.MF")?).into_owned();
        let version =
            manifest.lines().find_map(|line| line.strip_prefix("Implementation-Version: "));
        let evosuite = Self { jar, version: version.unwrap_or("unknown").trim().into() };
        let jdk = tools.generator_jdk.version;
        ensure!(
            jdk == 8 || evosuite.newest_java() > 8,
            "EvoSuite {} needs JDK 8, not {jdk}; name one as generators.java_home in the settings, or with --generator-jdk",
            evosuite.version
        );
        Ok(evosuite)
    }

    /// The newest Java whose class files this EvoSuite can read.
    fn newest_java(&self) -> u16 {
        match self.version.get(..4) {
            Some("1.0.") => 8,
            Some("1.1." | "1.2.") => 16,
            _ => u16::MAX,
        }
    }

    /// Generates tests for the task's classes, and returns the facts to record about the run.
    pub fn generate(&self, task: &GenerationTask<'_>) -> Result<Provenance> {
        // EvoSuite treats a nested class with the class around it.
        let targets = task
            .classes
            .iter()
            .filter(|class| class.top_level() == class.internal_name && class.has_code());
        let targets: Vec<String> =
            targets.map(|class| class.internal_name.replace('/', ".")).collect();
        let (mut facts, without_tests) = self.generate_for_each(task, &targets)?;
        if let Some(first) = without_tests.first() {
            task.tools.progress.warn(&format!(
                "{}: EvoSuite gave no tests for {}, such as {first}",
                task.spec.name,
                text::count(without_tests.len(), "class")
            ));
        }
        facts.insert("classes_tried".into(), targets.len().to_string());
        facts.insert("classes_without_tests".into(), without_tests.len().to_string());
        Ok(facts)
    }

    /// Runs EvoSuite once for each class. Returns the facts to record, and the classes for which it
    /// wrote no test.
    pub fn generate_for_each<'c>(
        &self,
        task: &GenerationTask<'_>,
        classes: &'c [String],
    ) -> Result<(Provenance, Vec<&'c String>)> {
        task.check_class_versions(&format!("EvoSuite {}", self.version), self.newest_java())?;
        let budget = task.generation.budget_seconds;
        let defaults = [format!("-Dsearch_budget={budget}"), "-Dshow_progress=false".into()];
        let options = overridden(defaults, &task.generation.options);
        task.tools.progress.say(&format!(
            "{}: running EvoSuite {} on {}, with {budget} s of search for each",
            task.spec.name,
            self.version,
            text::count(classes.len(), "class")
        ));
        let without_tests =
            task.for_each_class(classes, |class| self.generate_for(class, task, &options))?;
        Ok((generation::facts(&self.version, &options), without_tests))
    }

    /// Runs EvoSuite on one class. Returns what it printed if it wrote no test.
    fn generate_for(
        &self,
        class: &str,
        task: &GenerationTask<'_>,
        options: &[String],
    ) -> Result<Option<String>> {
        let scratch = tempfile::tempdir_in(&task.tools.workspace.scratch)?;
        let folder = scratch.path();
        let mut java =
            task.java(folder, std::slice::from_ref(&self.jar), |java: &mut Command| {
                java.args(["-XX:TieredStopAtLevel=1", "-jar"])
                    .arg(&self.jar)
                    .args(["-class", class]);
                java.arg("-projectCP")
                    .arg(jdk::join(&task.class_path)?)
                    .args(["-seed", &task.spec.seed.to_string()]);
                java.arg("-Dtest_dir=tests").args(options);
                Ok(())
            })?;
        let limit = 2 * Duration::from_secs(task.generation.budget_seconds) + GRACE;
        let finished = process::run(&mut java, &folder.join("log"), limit)?;
        let tests = folder.join("tests");
        let written = tests.join(source::path_of(&format!("{}_ESTest", class.replace('$', "_"))));
        if fs::read_to_string(written).is_ok_and(|text| text.contains(PLACEHOLDER)) {
            fs::remove_dir_all(&tests)?;
        }
        task::keep(&tests, &task.output.join(class))?;
        Ok((!tests.exists()).then_some(finished.output))
    }
}
