//! EvoSuite, one class at a time.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::generate::{self, Task};
use super::{Tools, libraries};
use crate::collect::java::jar::Jar;
use crate::collect::java::{jdk, source};
use crate::collect::plan::overridden;
use crate::collect::shelf::Provenance;
use crate::collect::{parallel, process};
use crate::text;

const MASTER: &str = "org.evosuite:evosuite-master:1.0.6";
const RUNTIME: &str = "org.evosuite:evosuite-standalone-runtime:1.0.6";
const WHERE_TO_GET_IT: &str = "download evosuite-VERSION.jar from https://github.com/EvoSuite/evosuite/releases, \
    and name it with --evosuite or as generators.evosuite in the settings";
/// The empty method that it writes where it has found no test.
const PLACEHOLDER: &str = "void notGeneratedAnyTest()";
/// Its phases before and after the search have limits of their own, of one to two minutes each.
const GRACE: Duration = Duration::from_secs(480);

pub struct EvoSuite {
    jar: PathBuf,
    version: String,
}

fn jar(tools: Tools<'_>, default: &str) -> Result<PathBuf> {
    let found = match &tools.request.config.generators.evosuite {
        Some(path) => {
            path.canonicalize().with_context(|| format!("cannot open {}", path.display()))
        }
        None => libraries::fetch(tools, &[default], false)
            .and_then(|mut jars| jars.pop().context("it has no jar")),
    };
    found.with_context(|| format!("EvoSuite is missing ({WHERE_TO_GET_IT})"))
}

/// What its tests need. A jar that the user names holds that too.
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

    /// The last whose classes it can read.
    fn newest_java(&self) -> u16 {
        match self.version.get(..4) {
            Some("1.0.") => 8,
            Some("1.1." | "1.2.") => 16,
            _ => u16::MAX,
        }
    }

    pub fn generate(&self, task: &Task<'_>) -> Result<Provenance> {
        task.check_class_versions(&format!("EvoSuite {}", self.version), self.newest_java())?;
        let (progress, name) = (task.tools.progress, &task.plan.name);
        // It treats a nested class with the class around it.
        let targets = task
            .classes
            .iter()
            .filter(|class| class.top_level() == class.internal_name && class.has_code());
        let targets: Vec<String> =
            targets.map(|class| class.internal_name.replace('/', ".")).collect();
        let budget = task.generation.budget_seconds;
        let defaults = [format!("-Dsearch_budget={budget}"), "-Dshow_progress=false".into()];
        let options = overridden(defaults, &task.generation.options);
        let todo: Vec<&String> =
            targets.iter().filter(|class| !task.output.join(class).exists()).collect();
        let classes = text::count(todo.len(), "class");
        progress.say(&format!(
            "{name}: running EvoSuite {} on {classes}, with {budget} s of search for each",
            self.version
        ));

        let (start, done, complaint) =
            (Instant::now(), AtomicUsize::new(0), Mutex::new(String::new()));
        parallel::map(
            &todo,
            task.tools.request.jobs,
            || Ok(()),
            |(), class| {
                progress.doing(&format!("generating {name} for {class}"));
                if let Some(output) = self.generate_for(class, task, &options)? {
                    *complaint.lock().expect("no holder panics") = generate::last_words(&output);
                }
                let done = done.fetch_add(1, Ordering::Relaxed) + 1;
                let left = text::duration(
                    start.elapsed().as_millis() as u64 * (todo.len() - done) as u64 / done as u64,
                );
                progress.say(&format!("{name}: {done}/{} {class}, about {left} left", todo.len()));
                Ok(())
            },
        )?;

        let is_empty = |class: &&String| {
            fs::read_dir(task.output.join(class)).is_ok_and(|mut files| files.next().is_none())
        };
        let barren: Vec<&String> = targets.iter().filter(is_empty).collect();
        if barren.len() == targets.len() {
            // The fault is likely in the settings, so the next run must try again.
            fs::remove_dir_all(&task.output)?;
            anyhow::bail!(
                "EvoSuite gave no tests. It ended with:\n{}",
                complaint.lock().expect("no holder panics")
            );
        }
        if let Some(first) = barren.first() {
            progress.warn(&format!(
                "{name}: EvoSuite gave no tests for {}, such as {first}",
                text::count(barren.len(), "class")
            ));
        }
        Ok(Provenance::from([
            ("version".into(), self.version.clone()),
            ("command".into(), options.join(" ")),
            ("classes_tried".into(), targets.len().to_string()),
            ("classes_without_tests".into(), barren.len().to_string()),
        ]))
    }

    /// Returns its output if it wrote no test.
    fn generate_for(
        &self,
        class: &str,
        task: &Task<'_>,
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
                    .args(["-seed", &task.plan.seed.to_string()]);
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
        generate::keep(&tests, &task.output.join(class))?;
        Ok((!tests.exists()).then_some(finished.output))
    }
}
