//! What a generator is asked to do, and where its tests are kept.

use super::Tools;
use crate::collect::external_suites::generation::PerTargetGeneration;
use crate::collect::languages::java::program::ProjectClass;
use crate::collect::settings::suite_spec::{Generation, SuiteSpec};
use crate::collect::system::workspace::copy_file;
use crate::study::GeneratorKind;
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// How many classes share a line of progress when the generator is quick.
const QUICK_CLASSES_A_LINE: usize = 50;

/// All that one run of a generator needs.
pub struct GenerationTask<'a> {
    pub tools: Tools<'a>,
    pub spec: &'a SuiteSpec,
    pub generation: &'a Generation,
    /// The classes to write tests for.
    pub classes: Vec<&'a ProjectClass>,
    pub all_classes: &'a [ProjectClass],
    pub class_path: Vec<PathBuf>,
    /// Where the generator's tests go. What lies there from an interrupted run may be kept.
    pub output: PathBuf,
}

impl GenerationTask<'_> {
    /// A command that starts the generators' JVM in the sandbox. It may write only in `folder`, and
    /// may read the files in `needs`, the class path and the JDK.
    pub fn java(
        &self,
        folder: &Path,
        needs: &[PathBuf],
        arguments: impl FnOnce(&mut Command) -> Result<()>,
    ) -> Result<Command> {
        let mut java = self.tools.generator_jdk.java();
        java.current_dir(folder).args(["-ea", "-Dfile.encoding=UTF-8", "-Djava.awt.headless=true"]);
        arguments(&mut java)?;
        let jdk = self.tools.sandbox.installation_of(&self.tools.generator_jdk.home);
        let needs = [needs, &self.class_path, &jdk].concat();
        Ok(self.tools.sandbox.confine(java, &[folder], &needs))
    }

    /// Has `generate` fill a folder of the output for each class that lacks one, and returns the
    /// classes without tests. `generate` returns what the generator printed if it wrote no test.
    pub fn for_each_class<'c>(
        &self,
        classes: &'c [String],
        generate: impl Fn(&str) -> Result<Option<String>> + Sync,
    ) -> Result<Vec<&'c String>> {
        let tool = self.generation.tool;
        let rounds = PerTargetGeneration {
            suite: &self.spec.name,
            generator: tool.name(),
            output: &self.output,
            jobs: self.tools.request.jobs,
            targets_a_line: if tool == GeneratorKind::SearchBased {
                1
            } else {
                QUICK_CLASSES_A_LINE
            },
            progress: self.tools.progress,
        };
        rounds.run(classes, generate)
    }

    /// Fails if the classes are too new for the generator or for its JDK. `newest` is the newest
    /// Java whose classes the generator can read.
    pub fn check_class_versions(&self, generator: &str, newest: u16) -> Result<()> {
        let java = |class: &&ProjectClass| class.analysed.java_version;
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

/// Copies a generator's Java files out of its scratch folder. They arrive all at once, so that an
/// interrupted run leaves no half-filled folder.
pub fn keep(from: &Path, to: &Path) -> Result<()> {
    let draft =
        tempfile::tempdir_in(to.parent().and_then(Path::parent).context("it has no folder")?)?;
    for entry in walkdir::WalkDir::new(from).into_iter().flatten() {
        if entry.file_type().is_file()
            && entry.path().extension().is_some_and(|ending| ending == "java")
        {
            copy_file(entry.path(), &draft.path().join(entry.path().strip_prefix(from)?))?;
        }
    }
    Ok(fs::rename(draft.keep(), to)?)
}
