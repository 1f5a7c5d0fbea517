//! The options of the commands that build a project and run its tests.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;

use super::options::{DEFAULT_STUDY, Options};
use crate::collect::{self, CollectionSettings, Request};

/// More test JVMs than this compete for memory sooner than they save time.
const DEFAULT_MAX_JOBS: usize = 4;

/// The options of the commands that build a project and run its tests.
#[derive(clap::Args, Default)]
pub struct RunArgs {
    /// Settings in TOML: the JDK, another build, a C program, time limits
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// How many tests to run at a time [default: one for each core, at most 4]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The JDK for generators [default: the project's]
    #[arg(long, value_name = "DIR")]
    generator_jdk: Option<PathBuf>,
    /// Where generated tests are kept [default: NAME-tests for NAME.db; for a shard, rtscope-tests beside it]
    #[arg(long, value_name = "DIR")]
    pub generated: Option<PathBuf>,
    /// Run generators and their tests, folders of tests and mutants without bubblewrap: they can then reach the network and read and change your files
    #[arg(long)]
    pub no_sandbox: bool,
    /// The settings that a batch file gives, which take the place of `--config`.
    #[arg(skip)]
    pub settings: Option<CollectionSettings>,
}

impl RunArgs {
    pub fn with_config(config: Option<PathBuf>) -> Self {
        Self { config, ..Self::default() }
    }

    /// Makes a request for the project that asks for no external suite yet.
    pub fn request(&self, options: &Options, project: String) -> Result<Request> {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let read = self.config.as_deref().map(CollectionSettings::read).transpose()?;
        let mut config = read.or_else(|| self.settings.clone()).unwrap_or_default();
        config.generators.java_home = self.generator_jdk.clone().or(config.generators.java_home);
        config.find_tools()?;
        let study = options.study.clone().unwrap_or(DEFAULT_STUDY.into());
        Ok(Request {
            generated_root: self
                .generated
                .clone()
                .unwrap_or_else(|| collect::generated_root_of(&study)),
            study,
            project,
            settings: config,
            suite_specs: Vec::new(),
            jobs: self.jobs.map_or(cores.min(DEFAULT_MAX_JOBS), NonZeroUsize::get),
            reruns: None,
            audits: collect::Audits::None,
            mutants: None,
            forces: false,
            shard: None,
            is_sandbox_off: self.no_sandbox,
        })
    }
}
