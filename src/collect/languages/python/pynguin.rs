//! Generates tests with Pynguin, module by module.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};

use super::install::Checkout;
use super::layout;
use super::run::Pytest;
use crate::collect::external_suites::generation::{self, PerTargetGeneration};
use crate::collect::languages::build_outcome::BuildOutcome;
use crate::collect::settings::suite_spec::{self, Generation, SuiteSpec};
use crate::collect::system::process;
use crate::collect::system::sandbox::Sandbox;
use crate::collect::system::wildcards::Wildcards;
use crate::study::{GeneratorKind, MemberKind, Provenance};
use crate::text;

pub const NAME: &str = "Pynguin";
const VERSION: &str = "0.48.0";
/// Pynguin overruns its budget several times over, so its time limit is this many budgets.
const OVERRUN: u64 = 10;
const GRACE_SECONDS: u64 = 120;

/// A task is the generation of one suite.
pub struct PynguinTask<'a> {
    /// The runner of the project's own suite.
    pub project: &'a Pytest<'a>,
    pub sandbox: &'a Sandbox,
    pub spec: &'a SuiteSpec,
    pub generation: &'a Generation,
}

impl PynguinTask<'_> {
    /// Works in `output`, and leaves a file for each module in `draft`.
    pub fn generate(&self, output: &Path, draft: &Path) -> Result<Provenance> {
        let Pytest { checkout, environment, .. } = self.project;
        let modules = self.modules()?;
        checkout.progress.doing("installing Pynguin");
        let wanted = [&*format!("pynguin=={VERSION}"), "pytest<9"];
        let pynguin = BuildOutcome::of(environment.install_apart(&wanted))?.or_error(|log| {
            anyhow!(
                "{NAME} {VERSION} cannot be installed for {}:\n{}",
                environment.interpreter.description,
                generation::last_words(log)
            )
        })?;
        let options = self.options();
        let per_module = PerTargetGeneration {
            suite: &self.spec.name,
            generator: NAME,
            output,
            jobs: checkout.request.jobs,
            targets_a_line: 1,
            progress: checkout.progress,
        };
        let names: Vec<String> = modules.keys().cloned().collect();
        let without_tests = per_module
            .run(&names, |module| self.run(&pynguin, &options, module, &modules[module], output))?;
        if !without_tests.is_empty() {
            let names: Vec<String> = without_tests.into_iter().cloned().collect();
            checkout.progress.warn(&format!(
                "{}: {NAME} wrote no test for {}",
                self.spec.name,
                text::enumerate(&names)
            ));
        }
        for module in &names {
            if let Some(file) = fs::read_dir(output.join(module))?.flatten().next() {
                // Pynguin names it after the last part of the module's name only.
                fs::copy(
                    file.path(),
                    draft.join(format!("test_{}.py", module.replace('.', "__"))),
                )?;
            }
        }
        let mut facts = generation::facts(VERSION, &options);
        facts.insert("python".into(), environment.interpreter.description.clone());
        Ok(facts)
    }

    /// The modules to generate tests for, each with the folder to import it from. They are those of
    /// the code under test that have functions, and that `classes` and the sample leave.
    fn modules(&self) -> Result<BTreeMap<String, PathBuf>> {
        let Pytest { checkout, built, .. } = self.project;
        let patterns = Wildcards::new(&self.generation.classes)?;
        // A pattern may leave out the outer packages.
        let is_wanted = |module: &str| {
            let mut tails = module.match_indices('.').map(|(dot, _)| &module[dot + 1..]);
            self.generation.classes.is_empty()
                || patterns.matches(module)
                || tails.any(|tail| patterns.matches(tail))
        };
        let mut all = BTreeMap::new();
        for (path, source) in &built.program {
            let (unit, file) = (&source.version.unit, checkout.tree.join(&**path));
            let is_target = unit.counters.is_some()
                && unit.members.iter().any(|it| it.kind == MemberKind::Method)
                && !source.version.source_location.is_test;
            if is_target
                && let Some((module, root)) = layout::module_of(&file)
                && is_wanted(&module)
            {
                all.insert(module, root.to_owned());
            }
        }
        let drawn = self
            .spec
            .draw(self.generation.sample_classes.unwrap_or(usize::MAX), all.keys().cloned());
        all.retain(|module, _| drawn.contains(module));
        ensure!(!all.is_empty(), "there is no module to generate tests for");
        Ok(all)
    }

    fn options(&self) -> Vec<String> {
        let algorithm = match self.generation.tool {
            GeneratorKind::Random => "RANDOM",
            GeneratorKind::SearchBased => "DYNAMOSA",
        };
        let defaults = [
            format!("--algorithm={algorithm}"),
            format!("--seed={}", self.spec.seed),
            format!("--maximum-search-time={}", self.generation.budget_seconds),
            "--assertion-generation=SIMPLE".into(),
            "--no-xfail=True".into(),
            "--max-sequences-combined=2".into(),
        ];
        suite_spec::overridden(defaults, &self.generation.options)
    }

    /// Runs Pynguin for one module, which is imported from `root`. Returns what it printed, if it
    /// wrote no test.
    fn run(
        &self,
        pynguin: &Path,
        options: &[String],
        module: &str,
        root: &Path,
        output: &Path,
    ) -> Result<Option<String>> {
        let Pytest { checkout: Checkout { workspace, .. }, environment, .. } = self.project;
        let own = tempfile::tempdir_in(&workspace.scratch)?;
        let (work, written) = (own.path().join("work"), own.path().join("work/tests"));
        fs::create_dir_all(&written)?;
        let mut python = environment.python(&work);
        python.env("PYTHONPATH", pynguin).env("PYNGUIN_DANGER_AWARE", "1").env("HOME", &work);
        python.args(["-m", "pynguin", "--module-name", module, "--project-path"]).arg(root);
        python.arg("--output-path").arg(&written).args(options);
        let mut python = self.sandbox.confine(
            python,
            &[&work],
            &self.sandbox.installation_of(&environment.interpreter.home),
        );
        let limit = Duration::from_secs(self.generation.budget_seconds * OVERRUN + GRACE_SECONDS);
        let printed = process::run(&mut python, &own.path().join("log"), limit)?.output;

        let files =
            fs::read_dir(&written).into_iter().flatten().flatten().map(|entry| entry.path());
        let texts = files
            .filter(|it| it.extension().is_some_and(|it| it == "py"))
            .flat_map(fs::read_to_string);
        let tests = texts.into_iter().find(|text| test_functions(text).next().is_some());
        let kept = tempfile::tempdir_in(output.parent().context("it has no folder")?)?;
        if let Some(text) = &tests {
            fs::write(kept.path().join("tests.py"), text)?;
        }
        fs::rename(kept.keep(), output.join(module))?;
        Ok(tests.is_none().then_some(printed))
    }
}

/// The names of the tests in a file that Pynguin wrote.
pub fn test_functions(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .filter_map(|line| line.strip_prefix("def ")?.split('(').next())
        .filter(|it| it.starts_with("test_"))
}
