//! The options that ask for suites beside the project's own.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use anyhow::Result;

use crate::cli::messages::usage;
use crate::collect::{CollectionSettings, Paths, SuiteSpec};
use crate::study::Suite;

/// Seconds for each class, as in Paydar and Azamnouri (2019).
const RELEASE_BUDGET: Option<NonZeroU64> = NonZeroU64::new(10);

/// The options that ask for generated suites and for folders of tests.
#[derive(clap::Args)]
#[command(next_help_heading = "Generated suites and folders of tests")]
pub struct SuiteArgs {
    /// Generate these on the first commit, or for each release: rgt, rgt-b, rgt-c, rgt-d (Randoop), sgt (EvoSuite); for Python rgt, rgt-b and sgt (Pynguin)
    #[arg(long, value_name = "SUITES", value_delimiter = ',')]
    generate: Vec<String>,
    /// Seconds to generate for: Randoop in all, EvoSuite for each class, Pynguin for each module [default: 100 and 120; for releases 10 for each class]
    #[arg(long, value_name = "SECONDS")]
    budget: Option<NonZeroU64>,
    /// Randoop's jar, or its class path [default: $RANDOOP_JAR]
    #[arg(long, value_name = "PATH")]
    randoop: Option<String>,
    /// EvoSuite's jar [default: 1.0.6, through Maven]
    #[arg(long, value_name = "JAR")]
    evosuite: Option<PathBuf>,
    /// Keep a seeded sample of so many generated tests: in all, or for releases for each class
    #[arg(long, value_name = "N")]
    tests: Option<NonZeroUsize>,
    /// Record a folder of JUnit or pytest sources as a suite
    #[arg(long, value_name = "NAME=DIR")]
    folder: Vec<String>,
    /// Split those folders into one class for each test method
    #[arg(long, requires = "folder")]
    split: bool,
}

impl SuiteArgs {
    /// Whether these options ask for a suite other than the project's own.
    pub fn names_any(&self) -> bool {
        !self.folder.is_empty() || self.generate.iter().any(|name| name.trim() != Suite::OWN)
    }

    /// Returns the external suites that the settings and these options ask for. The options
    /// overrule the settings.
    pub fn suite_specs(
        self,
        config: &mut CollectionSettings,
        is_for_releases: bool,
    ) -> Result<Vec<SuiteSpec>> {
        let generators = &mut config.generators;
        generators.randoop = self.randoop.map(Paths::from).or(generators.randoop.take());
        generators.evosuite = self.evosuite.or(generators.evosuite.take());
        let mut suites = config.suites.clone();
        for name in self.generate.iter().map(|name| name.trim()).filter(|name| *name != Suite::OWN)
        {
            suites.entry(name.into()).or_default();
        }
        for folder in &self.folder {
            let Some((name, path)) = folder.split_once('=') else {
                return Err(usage("--folder takes a name and a folder, as in llm=tests/written"));
            };
            let settings = suites.entry(name.into()).or_default();
            (settings.folder, settings.split) = (Some(path.into()), settings.split || self.split);
        }
        if is_for_releases && suites.is_empty() {
            suites.entry("rgt".into()).or_default();
        }
        // Where only some suites fit on a screen, they should be the main ones and not their variants.
        let mut suites = Vec::from_iter(suites);
        suites.sort_by_key(|(name, _)| name.contains('-'));
        let mut specs = Vec::new();
        for (name, mut settings) in suites {
            if settings.folder.is_none() {
                settings.budget_seconds = self.budget.or(settings.budget_seconds);
                if is_for_releases && settings.budget_seconds.is_none() {
                    settings.budget_seconds = RELEASE_BUDGET;
                }
                settings.sample = self.tests.or(settings.sample);
            }
            config.suites.insert(name.clone(), settings.clone());
            specs.push(
                SuiteSpec::new(&name, settings).map_err(|error| usage(&format!("{error:#}")))?,
            );
        }
        Ok(specs)
    }
}
