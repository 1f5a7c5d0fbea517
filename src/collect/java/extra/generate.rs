//! Runs a generator on the first commit, unless its tests are on the shelf already.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};

use super::{Tools, evosuite, libraries, randoop, sources};
use crate::collect::java::built::Built;
use crate::collect::java::patterns::Patterns;
use crate::collect::java::program::Class;
use crate::collect::parallel;
use crate::collect::plan::{Generation, Origin, Plan, Tool};
use crate::collect::shelf::{Provenance, Shelf};
use crate::study::fact;
use crate::text;

/// Java 8's class files have version 52.
const CLASS_VERSION_OFFSET: u16 = 44;
const QUICK_CLASSES_A_LINE: usize = 50;

/// One run of a generator.
pub struct Task<'a> {
    pub tools: Tools<'a>,
    pub plan: &'a Plan,
    pub generation: &'a Generation,
    /// Those to write tests for.
    pub classes: Vec<&'a Class>,
    pub all_classes: &'a [Class],
    pub class_path: Vec<PathBuf>,
    /// Where the generator's tests go. What lies there from an interrupted run may be kept.
    pub output: PathBuf,
}

impl Task<'_> {
    /// The generators' JVM, in the sandbox, with `folder` to work in.
    pub fn java(
        &self,
        folder: &Path,
        needs: &[PathBuf],
        arguments: impl FnOnce(&mut Command) -> Result<()>,
    ) -> Result<Command> {
        let mut java = self.tools.generator_jdk.java();
        java.current_dir(folder).args(["-ea", "-Dfile.encoding=UTF-8", "-Djava.awt.headless=true"]);
        arguments(&mut java)?;
        let needs = [needs, &self.class_path, std::slice::from_ref(&self.tools.generator_jdk.home)]
            .concat();
        Ok(self.tools.sandbox.confine(java, &[folder], &needs))
    }

    /// Has `generate` fill a folder of the output for each class that lacks one. It returns the
    /// generator's output if that wrote no test, and this the classes without any.
    pub fn for_each_class<'c>(
        &self,
        classes: &'c [String],
        generate: impl Fn(&str) -> Result<Option<String>> + Sync,
    ) -> Result<Vec<&'c String>> {
        let (progress, name) = (self.tools.progress, &self.plan.name);
        let todo: Vec<&String> =
            classes.iter().filter(|class| !self.output.join(class).exists()).collect();
        let (start, done, complaint) =
            (Instant::now(), AtomicUsize::new(0), Mutex::new(String::new()));
        let work = |(): &mut (), class: &&String| {
            progress.doing(&format!("generating {name} for {class}"));
            if let Some(output) = generate(class)? {
                *complaint.lock().expect("no holder panics") = last_words(&output);
            }
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            let left =
                start.elapsed().as_millis() as u64 * (todo.len() - done) as u64 / done as u64;
            if self.generation.tool == Tool::EvoSuite || done.is_multiple_of(QUICK_CLASSES_A_LINE) {
                let left = text::duration(left);
                progress.say(&format!("{name}: {done}/{} {class}, about {left} left", todo.len()));
            }
            Ok(())
        };
        parallel::map(&todo, self.tools.request.jobs, || Ok(()), work)?;

        let is_empty = |class: &&String| {
            fs::read_dir(self.output.join(class)).is_ok_and(|mut files| files.next().is_none())
        };
        let barren: Vec<&String> = classes.iter().filter(is_empty).collect();
        if barren.len() == classes.len() {
            // The fault is likely in the settings, so the next run must try again.
            fs::remove_dir_all(&self.output)?;
            bail!(
                "{} gave no tests. It ended with:\n{}",
                self.generation.tool.name(),
                complaint.lock().expect("no holder panics")
            );
        }
        Ok(barren)
    }

    /// `newest` is the last Java whose classes the generator can read.
    pub fn check_class_versions(&self, generator: &str, newest: u16) -> Result<()> {
        let java = |class: &&Class| {
            u16::from_be_bytes([class.bytes[6], class.bytes[7]])
                .saturating_sub(CLASS_VERSION_OFFSET)
        };
        let jdk = self.tools.generator_jdk.version;
        let Some(needed) = self.classes.iter().map(java).max() else { return Ok(()) };
        ensure!(
            needed <= newest,
            "the classes are compiled for Java {needed}, and {generator} reads none after Java {newest}; have the \
             build compile for Java {newest} (as with maven.args = [\"-Dmaven.compiler.release={newest}\"]), or take an earlier window"
        );
        ensure!(
            needed <= jdk,
            "the classes are compiled for Java {needed}, and generators run on JDK {jdk}; name a newer one as generators.java_home"
        );
        Ok(())
    }
}

/// Finds what is missing before any time goes into a build.
pub fn check(plan: &Plan, tools: Tools<'_>, shelf: &Shelf) -> Result<()> {
    libraries::resolve(tools, &plan.libraries)?;
    match &plan.origin {
        Origin::Folder { path, .. } => ensure!(path.is_dir(), "{} is no folder", path.display()),
        Origin::Generator(_) if shelf.provenance()?.is_some() => {}
        Origin::Generator(Generation { tool: Tool::Randoop, .. }) => {
            drop(randoop::Randoop::find(tools)?)
        }
        Origin::Generator(Generation { tool: Tool::EvoSuite, .. }) => {
            drop(evosuite::EvoSuite::find(tools)?)
        }
    }
    Ok(())
}

/// What decides which tests a generator writes. Empty values are those that are not set.
pub fn settings(plan: &Plan, generation: &Generation) -> Provenance {
    let sample_classes = generation.sample_classes.map(|size| size.to_string());
    let all = [
        ("generator", generation.tool.name().into()),
        ("seed", plan.seed.to_string()),
        ("budget_seconds", generation.budget_seconds.to_string()),
        ("options", generation.options.join(" ")),
        ("classes", generation.classes.join(" ")),
        ("sample_classes", sample_classes.unwrap_or_default()),
        ("module", plan.module.clone().unwrap_or_default()),
    ];
    all.map(|(key, value)| (key.to_owned(), value)).into()
}

/// Returns the provenance of the sources that are then on the shelf.
pub fn ensure_sources(
    plan: &Plan,
    tools: Tools<'_>,
    shelf: &Shelf,
    built: &Built,
    commit: &str,
    stored: &Provenance,
) -> Result<Provenance> {
    let generation = plan.generation().context("it has no generator")?;
    let mut wanted = settings(plan, generation);
    wanted.insert(
        fact::WRITTEN_AT.into(),
        stored.get(fact::WRITTEN_AT).map_or(commit, |id| id).into(),
    );
    let place = shelf.folder.display();
    if let Some(found) = shelf.made_with(&wanted)? {
        tools.progress.say(&format!("{}: using the tests in {place}", plan.name));
        return Ok(found);
    }
    ensure!(
        stored.is_empty(),
        "its generated tests are no longer in {place}; bring them back, or use another name or --study"
    );
    wanted.retain(|_, value| !value.is_empty());

    let modules = super::modules(plan, built)?;
    let mut class_path = libraries::resolve(tools, &plan.libraries)?;
    class_path.extend(super::project_path(&modules, false).into_iter().map(|entry| entry.path));
    let patterns = Patterns::new(&generation.classes, &[])?;
    let is_own = |class: &Class| {
        plan.module.is_none() || class.folder.path.starts_with(&modules[0].execution.module)
    };
    let is_wanted = |class: &&Class| {
        class_path.contains(&class.folder.path)
            && is_own(class)
            && class.is_named()
            && patterns.accept(&class.internal_name)
    };
    let mut classes: Vec<&Class> = built.classes.all.iter().filter(is_wanted).collect();
    if let Some(size) = generation.sample_classes {
        let top_level = classes
            .iter()
            .filter(|class| class.top_level() == class.internal_name && class.has_code());
        let drawn = plan.draw(size, top_level.map(|class| class.top_level()));
        classes.retain(|class| drawn.contains(&class.top_level()));
    }
    ensure!(!classes.is_empty(), "there is no class to generate tests for");

    let output = shelf.unfinished_with(&wanted)?;
    let task = Task {
        tools,
        plan,
        generation,
        classes,
        all_classes: &built.classes.all,
        class_path,
        output,
    };
    wanted.extend(match generation.tool {
        Tool::Randoop => randoop::Randoop::find(tools)?.generate(&task)?,
        Tool::EvoSuite => evosuite::EvoSuite::find(tools)?.generate(&task)?,
    });
    wanted.insert("jdk".into(), tools.generator_jdk.description.clone());

    let draft = shelf.draft()?;
    sources::import(&task.output, &draft, true, tools.progress)?;
    let tests = sources::Sources::read(&draft)?.tests.len();
    ensure!(tests > 0, "{} wrote no tests", generation.tool.name());
    shelf.finish(&wanted)?;
    tools.progress.say(&format!("{}: {} in {place}", plan.name, text::count(tests, "test")));
    Ok(wanted)
}

/// Moves a generator's Java files out of its scratch folder, all or none of them.
pub fn keep(from: &Path, to: &Path) -> Result<()> {
    let draft =
        tempfile::tempdir_in(to.parent().and_then(Path::parent).context("it has no folder")?)?;
    for entry in walkdir::WalkDir::new(from).into_iter().flatten() {
        if entry.file_type().is_file()
            && entry.path().extension().is_some_and(|ending| ending == "java")
        {
            sources::copy(entry.path(), &draft.path().join(entry.path().strip_prefix(from)?))?;
        }
    }
    Ok(fs::rename(draft.keep(), to)?)
}

/// The end of a generator's output, which is where it says what went wrong.
pub fn last_words(output: &str) -> String {
    let lines: Vec<&str> = output
        .lines()
        .filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with("at "))
        .collect();
    lines[lines.len().saturating_sub(12)..]
        .iter()
        .map(|line| format!("    {}\n", text::cut_end(line, 300)))
        .collect()
}

pub fn facts(version: &str, options: &[String]) -> Provenance {
    [("version".into(), version.into()), ("command".into(), options.join(" "))].into()
}
