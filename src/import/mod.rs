//! Other tools' data. A file for each format turns it into a [`ImportedProject`]; `apply` adds that to a
//! study. docs/importing.md says what each can answer.

mod apply;
mod checksums;
mod coverage;
mod coverage_py;
mod csv_import;
mod ekstazi;
mod finerts;
mod input;
mod junit;
mod lcov;
mod starts;
#[cfg(test)]
pub mod tests;
mod urls;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;

use crate::history::History;
use crate::study::{
    Cause, Dependency, Digest, Name, Outcome, Reported, Reruns, Revision, Run, Study, Suite,
    Technique, fact, named_enum,
};

named_enum! {
    pub enum Source {
        Ekstazi = "ekstazi",
        Starts = "starts",
        CoveragePy = "coverage-py",
        Lcov = "lcov",
        Junit = "junit",
        FineRts = "finerts",
        Csv = "csv",
    }
}

pub struct Request {
    pub source: Source,
    pub paths: Vec<PathBuf>,
    /// The one revision that all the paths are of.
    pub commit: Option<String>,
    pub project: Option<String>,
    pub suite: Option<String>,
    pub technique: Option<Technique>,
    pub history: Option<History>,
}

/// What the user should know of an import that succeeds.
pub type Notes = Vec<String>;

/// What the files say of one project.
#[derive(Default)]
struct ImportedProject {
    /// Unless it is the name in the files, a project that has the first revision comes before it.
    name: String,
    is_named: bool,
    description: Option<String>,
    /// Without baselines.
    revisions: Vec<Revision>,
    /// Each without runs, and with a step for each of the revisions from the first on.
    suites: Vec<(Suite, Vec<ImportedRevision>)>,
}

/// One suite at one revision.
#[derive(Clone, Default)]
struct ImportedRevision {
    tests: BTreeMap<Name, ImportedTest>,
    /// Whether a test that it does not name is gone.
    lists_every_test: bool,
    /// How things stand, where that does not follow from the tests' own checksums.
    states: BTreeMap<Dependency, Option<Digest>>,
    selections: BTreeMap<Technique, Reported>,
    /// Its selections then hold only if it is the project's first revision too.
    is_first_snapshot: bool,
    retries: BTreeMap<(Name, Name), Reruns>,
}

/// What it leaves open stays as it was.
#[derive(Clone, Default)]
struct ImportedTest {
    run: Option<Box<Run>>,
    uses: Option<UsedDependencies>,
}

/// Each with its checksum, if it has one and exists.
type UsedDependencies = BTreeMap<Dependency, (Cause, Option<Digest>)>;

fn unknown_run() -> Run {
    Run { outcome: Outcome::Unknown, duration_ms: None, cases: None, message: None, trace: None }
}

fn revision(id: &str) -> Revision {
    Revision { id: id.into(), built: true, ..Revision::default() }
}

impl Request {
    fn new_suite(
        &self,
        name: Option<&str>,
        grain: Option<Technique>,
        derived: &[Technique],
    ) -> Suite {
        let name = self.suite.as_deref().or(name).unwrap_or(Suite::MANUAL);
        let mut suite = Suite::new(name, "imported");
        suite.provenance.insert(fact::IMPORTED_FROM.into(), self.source.name().into());
        suite.set_grain(grain);
        suite.set_derived(derived);
        suite
    }

    /// The technique that checksums give.
    fn by_files(&self) -> [Technique; 1] {
        [self.technique.unwrap_or(Technique::File)]
    }
}

/// After an error the study must be dropped. Returns the indexes of the projects that it added to.
pub fn import(request: &Request, study: &mut Study, notes: &mut Notes) -> Result<Vec<usize>> {
    let deliveries = match request.source {
        Source::Ekstazi => vec![ekstazi::read(request, notes)?],
        Source::Starts => vec![starts::read(request, notes)?],
        Source::CoveragePy => vec![coverage::read(request, &coverage_py::FORMAT, notes)?],
        Source::Lcov => vec![coverage::read(request, &lcov::FORMAT, notes)?],
        Source::Junit => vec![junit::read(request, notes)?],
        Source::FineRts => finerts::read(request)?,
        Source::Csv => csv_import::read(request, notes)?,
    };
    anyhow::ensure!(
        deliveries.len() == 1 || request.project.is_none(),
        "--project names one project, and these files hold {}",
        deliveries.len()
    );
    deliveries.into_iter().map(|it| apply::deliver(request, it, study, notes)).collect()
}
