//! Generates tests with Randoop. Its options and output differ between the version of 2015 and
//! version 4, and both are understood.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::task::{self, GenerationTask};
use super::{Tools, libraries};
use crate::collect::external_suites::generation;
use crate::collect::languages::java::{exit, jdk};
use crate::collect::settings::suite_spec::overridden;
use crate::collect::system::process;
use crate::study::{GenerationFacts, Provenance};
use crate::text;

const MAIN: &str = "randoop.main.Main";
const WHERE_TO_GET_IT: &str = "download randoop-all-VERSION.jar from https://github.com/randoop/randoop/releases, \
    and name it with --randoop, as generators.randoop in the settings, or in RANDOOP_JAR";
const ONLY_PASSING: &str = "--output-tests=pass";
/// The time allowed beyond the budget. Randoop then still writes its tests, and version 4 also
/// compiles and runs them.
const GRACE: Duration = Duration::from_secs(600);

/// An installation of Randoop that runs on the generators' JDK.
pub struct Randoop {
    class_path: Vec<PathBuf>,
    version: String,
    /// The text that lists its options, which tells the versions apart.
    help: String,
}

/// How often Randoop chose a method to call, and how often it then found no arguments for it.
#[derive(Debug, Default, PartialEq)]
struct MethodChoices {
    all: u64,
    without_arguments: u64,
}

impl Randoop {
    /// Finds Randoop through the settings or `RANDOOP_JAR`, and asks it for its version and
    /// options.
    pub fn find(tools: Tools<'_>) -> Result<Self> {
        let named = tools.request.settings.generators.randoop.as_ref().map(|paths| paths.0.clone());
        let named = named.or_else(|| {
            Some(vec![std::env::var("RANDOOP_JAR").ok().filter(|jar| !jar.is_empty())?])
        });
        let named = named.with_context(|| format!("Randoop is needed: {WHERE_TO_GET_IT}"))?;
        let class_path = libraries::resolve(tools, &named)
            .with_context(|| format!("Randoop is missing ({WHERE_TO_GET_IT})"))?;
        let ask = |question: &[&str]| -> Result<String> {
            let mut java = tools.generator_jdk.java();
            java.arg("-cp").arg(jdk::join(&class_path)?).arg(MAIN).args(question);
            Ok(process::run(&mut java, &tools.workspace.log(), GRACE)?.output)
        };
        let help = ask(&["help", "gentests"])?;
        ensure!(
            help.contains("--classlist"),
            "{} is no Randoop that runs here ({WHERE_TO_GET_IT}):\n{}",
            named.join(", "),
            generation::last_words(&help)
        );
        let about = ask(&["help"])?;
        let version = about
            .lines()
            .find_map(|line| line.split_once("Randoop for Java version "))
            .map_or("unknown", |(_, version)| version);
        Ok(Self {
            class_path,
            version: version.trim().trim_end_matches('.').trim_matches('"').into(),
            help,
        })
    }

    fn knows(&self, option: &str) -> bool {
        self.help.contains(&format!("{option}="))
    }

    /// Our default options in this version's spelling, overridden by the suite's own.
    fn options(&self, task: &GenerationTask<'_>) -> Vec<String> {
        let generation = task.generation;
        let time_limit = if self.knows("--time-limit") { "--time-limit" } else { "--timelimit" };
        let small = if self.knows("--input-selection") {
            "--input-selection=small-tests"
        } else {
            "--small-tests=true"
        };
        let mut options = vec![
            format!("{time_limit}={}", generation.budget_seconds),
            format!("--randomseed={}", task.spec.seed),
            "--silently-ignore-bad-class-names=true".into(),
        ];
        if generation.small_tests {
            options.push(small.into());
        }
        // Version 4 starts a compiler and a JVM for each file, so it writes large files, which are
        // split afterwards.
        if self.knows("--check-compilable") {
            options.push("--check-compilable=false".into());
        } else {
            options.push("--testsperfile=1".into());
        }
        overridden(options, &generation.options)
    }

    /// The class path for Randoop. It starts with copies, written into `folder`, of the project's
    /// classes in which calls that would end the JVM throw instead.
    fn class_path(&self, task: &GenerationTask<'_>, folder: &Path) -> Result<Vec<PathBuf>> {
        task.check_class_versions("Randoop", u16::MAX)?;
        let trapped = folder.join("trapped");
        exit::write_trapped(task.all_classes, &trapped)?;
        let front = vec![exit::trap(task.tools.generator_jdk, task.tools.workspace)?, trapped];
        Ok([front, task.class_path.clone(), self.class_path.clone()].concat())
    }

    /// The command that generates tests for `classes`, which holds one name a line. The tests go
    /// into `tests` within `folder`.
    fn command(
        &self,
        task: &GenerationTask<'_>,
        folder: &Path,
        class_path: &[PathBuf],
        classes: &str,
        jvm_options: &[&str],
        options: &[String],
    ) -> Result<Command> {
        fs::write(folder.join("classes.txt"), classes)?;
        let work = folder.join("work");
        fs::create_dir(&work)?;
        task.java(folder, &self.class_path, |java: &mut Command| {
            java.current_dir(&work).args(jvm_options).arg("-cp").arg(jdk::join(class_path)?);
            java.args([
                MAIN,
                "gentests",
                "--classlist=../classes.txt",
                "--junit-output-dir=../tests",
            ]);
            java.args(options);
            Ok(())
        })
    }

    /// Runs Randoop once for each class, as Paydar and Azamnouri (2019) did.
    pub fn generate_for_each(
        &self,
        task: &GenerationTask<'_>,
        classes: &[String],
    ) -> Result<Provenance> {
        let scratch = &task.tools.workspace.scratch;
        let shared = tempfile::tempdir_in(scratch)?;
        let (class_path, mut options) = (self.class_path(task, shared.path())?, self.options(task));
        // The old version writes a test that reveals an exception just like one that passes.
        if self.knows("--output-tests") {
            options = overridden(vec![ONLY_PASSING.into()], &options);
        }
        let limit = 3 * Duration::from_secs(task.generation.budget_seconds) + GRACE / 2;
        task.for_each_class(classes, |class| {
            let folder = tempfile::tempdir_in(scratch)?;
            let quick = jdk::quick_start("-XX:+UseSerialGC", &[]);
            let mut java =
                self.command(task, folder.path(), &class_path, class, &quick, &options)?;
            let finished = process::run(&mut java, &folder.path().join("log"), limit)?;
            let tests = folder.path().join("tests");
            if options.iter().any(|option| option == ONLY_PASSING) {
                let failing = last_count(&finished.output, "failing inputs=").unwrap_or(0);
                fs::write(unwritten_file(&task.output, class), failing.to_string())?;
            }
            task::keep(&tests, &task.output.join(class))?;
            Ok((!tests.exists()).then_some(finished.output))
        })?;
        Ok(generation::facts(&self.version, &options))
    }

    /// Runs Randoop once on all the task's classes, and returns the facts to record about the run.
    pub fn generate(&self, task: &GenerationTask<'_>) -> Result<Provenance> {
        let (tools, name) = (task.tools, &task.spec.name);
        let scratch = tempfile::tempdir_in(&tools.workspace.scratch)?;
        let folder = scratch.path();
        let class_path = self.class_path(task, folder)?;
        let names = task.classes.iter().map(|class| class.internal_name.replace('/', ".") + "\n");

        let budget = Duration::from_secs(task.generation.budget_seconds);
        tools.progress.say(&format!(
            "{name}: running Randoop {} for {}",
            self.version,
            text::duration(budget.as_millis() as u64)
        ));
        tools.progress.doing(&format!("generating {name}"));
        let options = self.options(task);
        let has_history = self.knows("--operation-history-log");
        let mut java =
            self.command(task, folder, &class_path, &names.collect::<String>(), &[], &options)?;
        // The old version's log grows by megabytes a second, so its lines are counted, not stored.
        java.arg(if has_history {
            "--operation-history-log=../history"
        } else {
            "--log=/dev/stderr"
        });
        let mut logged = MethodChoices::default();
        let finished =
            process::run_watching(&mut java, &folder.join("log"), 3 * budget + GRACE, |line| {
                logged.all += u64::from(line.starts_with("Selected statement:"));
                logged.without_arguments += u64::from(line.starts_with("Failed to find inputs"));
            })?;
        let tests = folder.join("tests");
        let has_tests = fs::read_dir(&tests).is_ok_and(|mut files| files.next().is_some());
        ensure!(
            finished.succeeded && has_tests,
            "Randoop gave no tests. It ended with:\n{}",
            generation::last_words(&finished.output)
        );
        fs::remove_dir_all(&task.output)?;
        fs::create_dir(&task.output)?;
        task::keep(&tests, &task.output.join("all"))?;

        let choices = if has_history {
            read_operation_history(&folder.join("history"), &finished.output)
        } else {
            Some(logged)
        };
        let mut facts = generation::facts(&self.version, &options);
        if let Some(MethodChoices { all: all @ 1.., without_arguments }) = choices {
            facts.insert(GenerationFacts::METHODS_CHOSEN.into(), all.to_string());
            facts.insert(
                GenerationFacts::METHODS_WITHOUT_ARGUMENTS.into(),
                without_arguments.to_string(),
            );
        }
        Ok(facts)
    }
}

/// Whether the test shows a broken contract, and so fails on purpose. Version 4 gives such tests
/// files of their own; the old version marks them only with a comment.
pub fn is_error_revealing(test: &str, source: &str) -> bool {
    let signs = ["// Checks the contract: ", "// This assertion ("];
    test.contains("ErrorTest") || signs.iter().any(|sign| source.contains(sign))
}

fn unwritten_file(output: &Path, class: &str) -> PathBuf {
    output.join(format!("{class}-failing"))
}

/// The number of error-revealing tests that Randoop found for a class, and was told not to write.
pub fn unwritten(output: &Path, class: &str) -> u32 {
    let count = fs::read_to_string(unwritten_file(output, class)).ok();
    count.and_then(|count| count.parse().ok()).unwrap_or(0)
}

/// Whether version 4 has turned part of the test into a comment, because it failed on a second run.
pub fn is_commented_out(source: &str) -> bool {
    source.contains("// flaky")
}

/// The final value of a counter in Randoop's reports of progress. That is the largest value, since
/// another thread may print an older one last.
fn last_count(output: &str, label: &str) -> Option<u64> {
    let number = |rest: &str| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
    output.split(label).skip(1).filter_map(number).max()
}

/// Reads the counts from the table of operations that version 4 writes, and from its output.
fn read_operation_history(file: &Path, output: &str) -> Option<MethodChoices> {
    let table = fs::read_to_string(file).ok()?;
    let mut rows = table.lines().map(|line| line.split('\t').map(str::trim).collect::<Vec<_>>());
    let column =
        rows.find_map(|row| row.iter().position(|heading| *heading == "NO_INPUTS_FOUND"))?;
    let without_arguments = rows.filter_map(|row| row.get(column)?.parse::<u64>().ok()).sum();
    Some(MethodChoices { all: last_count(output, "steps=")?, without_arguments })
}
