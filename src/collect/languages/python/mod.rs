//! The Python front end: installs a revision, fills in its program, and runs pytest.

mod built;
mod environment;
mod external_suite;
mod interpreter;
mod layout;
mod plugin;
mod program;
mod pynguin;
mod pytest;
mod record;
mod requirements;
mod settings;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use built::Built;
pub use built::PYTHON;
use environment::Environment;
use external_suite::ExternalSuite;
pub use external_suite::check;
pub use interpreter::Interpreter;
pub use layout::{MANIFESTS, is_test};
use pytest::{Listing, Pytest};
pub use settings::Settings;

use super::front_end::{Language, ProgramStats, Runner};
use super::snapshot::{self, Snapshot};
use crate::collect::external_suites::generation::SuiteInit;
use crate::collect::system::build_log;
use crate::collect::system::progress::Progress;
use crate::collect::system::sandbox::Sandbox;
use crate::collect::system::workspace::Workspace;
use crate::collect::{Request, SuiteSpec};
use crate::study::{Granularity, Name, Position, Project, Suite, Technique};

const UNBUILT: &str = "nothing has built";

/// The scratch checkout, and what it is worked on with.
pub struct Checkout<'a> {
    pub request: &'a Request,
    pub settings: &'a Settings,
    pub workspace: &'a Workspace,
    pub progress: &'a Progress,
    pub tree: PathBuf,
    /// The project's, within the tree.
    pub folder: PathBuf,
}

impl Checkout<'_> {
    fn within_folder(&self, path: &str) -> Option<String> {
        snapshot::relative(&self.tree.join(path), &self.folder)
    }
}

pub struct FrontEnd<'a> {
    checkout: Checkout<'a>,
    environment: Environment<'a>,
    reader: program::Reader,
    built: Option<(Built, Listing)>,
    suite_specs: &'a [SuiteSpec],
    sandbox: Option<Sandbox>,
    extras: HashMap<String, ExternalSuite>,
}

impl<'a> FrontEnd<'a> {
    pub fn new(checkout: Checkout<'a>, suite_specs: &'a [SuiteSpec]) -> Result<Self> {
        let Checkout { request, settings, workspace, progress, .. } = checkout;
        let interpreter = Interpreter::find(settings, workspace)?;
        Ok(Self {
            environment: Environment::new(interpreter, workspace, request.config.build.timeout())?,
            checkout,
            reader: program::Reader::default(),
            built: None,
            suite_specs,
            sandbox: Sandbox::for_request(request, workspace, progress)?,
            extras: HashMap::new(),
        })
    }

    fn examine(&mut self, tracked: &[String]) -> Result<Result<(Built, Listing), String>> {
        let Self { checkout, environment, reader, .. } = self;
        if !checkout.folder.is_dir() {
            return Ok(Err("The project's folder is not in this commit.".into()));
        }
        if let Err(log) = environment.prepare(checkout, tracked)? {
            return Ok(Err(log));
        }
        let (began, mut snapshot) = (Instant::now(), Snapshot::default());
        snapshot.add(&checkout.tree, snapshot::file_digest)?;
        let program = reader.read(checkout, environment, tracked, &snapshot)?;
        let tree = checkout.tree.clone();
        let built =
            Built { tree, tracked: tracked.to_vec(), snapshot, program, reading: began.elapsed() };
        checkout.progress.doing("listing the tests");
        let pytest = Pytest {
            checkout,
            environment,
            built: &built,
            guest: None,
            listing: Listing::default(),
        };
        Ok(pytest.discover()?.map(|listing| (built, listing)))
    }

    fn own_suite(&self) -> Result<Pytest<'_>> {
        let (built, listing) = self.built.as_ref().context(UNBUILT)?;
        let Self { checkout, environment, .. } = self;
        Ok(Pytest { checkout, environment, built, guest: None, listing: listing.clone() })
    }
}

impl Language for FrontEnd<'_> {
    fn is_build_file(&self, path: &str) -> bool {
        layout::is_build_file(path)
    }

    fn is_output(&self, root: &Path, path: &Path) -> bool {
        layout::is_output(root, path)
    }

    fn build(&mut self, tracked: &[String]) -> Result<Result<(), String>> {
        self.built = None;
        let built = self.examine(tracked)?.map(|built| self.built = Some(built));
        Ok(built
            .map_err(|log| build_log::tidy(&build_log::without_frames(&log), &self.checkout.tree)))
    }

    fn store_program(&mut self, project: &mut Project, position: Position) -> Result<ProgramStats> {
        Ok(self.built.as_ref().context(UNBUILT)?.0.store_program(project, position))
    }

    fn differs_from(&self, project: &Project, position: Position) -> Result<Option<Name>> {
        Ok(self.built.as_ref().context(UNBUILT)?.0.differs_from(project, position))
    }

    fn open_suite(&mut self, suite: &mut Suite, id: &str) -> Result<()> {
        let spec = self
            .suite_specs
            .iter()
            .find(|it| it.name == suite.name && !self.extras.contains_key(&it.name));
        if let Some((spec, sandbox)) = spec.zip(self.sandbox.as_ref()) {
            let init = SuiteInit {
                spec,
                commit: id,
                stored: &suite.generation,
                progress: self.checkout.progress,
            };
            let (extra, provenance) = ExternalSuite::open(&init, &self.own_suite()?, sandbox)?;
            suite.describe(provenance);
            self.extras.insert(spec.name.clone(), extra);
        }
        suite.granularity = Some(Granularity::Methods);
        suite.limited_to = Some(vec![Technique::FILE, Technique::METHOD]);
        Ok(())
    }

    fn runner(&mut self, suite: &str) -> Result<Box<dyn Runner + '_>> {
        let own = self.own_suite()?;
        Ok(Box::new(match self.extras.get(suite).zip(self.sandbox.as_ref()) {
            Some((extra, sandbox)) => extra.pytest(&own, sandbox)?,
            None => own,
        }))
    }
}
