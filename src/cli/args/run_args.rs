//! The options that say with what a collection works.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;

use super::options::{DEFAULT_STUDY, Options};
use crate::collect::{self, Config, Request};

/// More test JVMs than this compete for memory sooner than they save time.
const DEFAULT_MAX_JOBS: usize = 4;

#[derive(clap::Args, Default)]
pub struct RunArgs {
    /// Settings in TOML: the JDK, another build, a C program, time limits
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Tests at a time [default: one a core, at most 4]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The JDK for generators [default: the project's]
    #[arg(long, value_name = "DIR")]
    generator_jdk: Option<PathBuf>,
    /// Where generated tests are kept [default: NAME-tests for NAME.db; for a shard, rtscope-tests beside it]
    #[arg(long, value_name = "DIR")]
    pub generated: Option<PathBuf>,
    /// Run generators and their tests, and folders of tests, without bubblewrap: they can then reach the network and read and change your files
    #[arg(long)]
    pub no_sandbox: bool,
    /// In place of the file.
    #[arg(skip)]
    pub settings: Option<Config>,
}

impl RunArgs {
    pub fn with_config(config: Option<PathBuf>) -> Self {
        Self { config, ..Self::default() }
    }

    /// Without suites, as yet.
    pub fn request(&self, options: &Options, project: String) -> Result<Request> {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let read = self.config.as_deref().map(Config::read).transpose()?;
        let mut config = read.or_else(|| self.settings.clone()).unwrap_or_default();
        config.generators.java_home = self.generator_jdk.clone().or(config.generators.java_home);
        config.find_jdks()?;
        let study = options.study.clone().unwrap_or(DEFAULT_STUDY.into());
        Ok(Request {
            generated_root: self
                .generated
                .clone()
                .unwrap_or_else(|| collect::generated_root_of(&study)),
            study,
            project,
            config,
            suite_specs: Vec::new(),
            jobs: self.jobs.map_or(cores.min(DEFAULT_MAX_JOBS), NonZeroUsize::get),
            reruns: None,
            verifies: false,
            forces: false,
            shard: None,
            is_sandbox_off: self.no_sandbox,
        })
    }
}
