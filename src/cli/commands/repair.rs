//! `rtscope repair`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::cli::args::options::Options;
use crate::cli::args::query_args::VersionRangeArgs;
use crate::cli::args::run_args::RunArgs;
use crate::cli::messages::{note, usage};
use crate::collect::{self, Pair, SuiteSpec};
use crate::report::pages::repairs::REPAIRS;
use crate::report::{Detail, Query};
use crate::study::Study;

/// The options of `rtscope repair`.
#[derive(clap::Args)]
#[command(after_help = "This writes new files, runs them, and adds the result to the study.")]
pub struct Args {
    #[command(flatten)]
    versions: VersionRangeArgs,
    /// The folder to write one pair's tests to, which must be new or empty [default: beside the originals]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    #[command(flatten)]
    running: RunArgs,
}

pub fn run(args: &Args, options: &Options, out: &mut dyn Write) -> Result<()> {
    ensure!(
        options.study_to_read().is_some(),
        "the built-in sample holds no generated sources; `rtscope collect` on releases makes some"
    );
    let mut study = options.load()?;
    study.projects.retain(|project| project.is_of_releases());
    let [project] = &study.projects[..] else {
        ensure!(
            !study.projects.is_empty(),
            "repair needs a project of releases; `rtscope collect --tags` makes one"
        );
        return Err(usage("repair takes one project; name it with --project"));
    };
    let release_filter = args.versions.release_filter(project)?;
    let mut request = args.running.request(options, project.name.clone())?;
    let mut pairs = Vec::new();
    for (spec, suite) in project.suites.iter().enumerate() {
        request
            .suite_specs
            .push(SuiteSpec::of_stored(suite, request.settings.suites.get(&suite.name))?);
        let broken = release_filter
            .pairs(&suite.tests_by_release)
            .filter(|it| it.cross_run.run_results.iter().any(|run_result| run_result.is_broken()));
        pairs.extend(broken.map(|it| Pair { spec, source: it.source, target: it.target }));
    }
    if pairs.is_empty() {
        note("No test is broken there, so there is nothing to repair.");
        return Ok(());
    }
    if let Some(folder) = &args.output {
        if pairs.len() > 1 {
            return Err(usage(
                "--output takes the tests of one pair; name it with --from, --to and --suite",
            ));
        }
        crate::output::ensure_empty(folder)?;
    }

    let mut repaired = collect::repair(&request, &pairs, args.output.as_deref())?;
    repaired.suites.retain(|suite| request.suite_specs.iter().any(|spec| spec.name == suite.name));
    let study = Study { projects: vec![repaired] };
    let analysis = options.analysis(&study)?;
    let query = Query { detail: Detail::ReleaseFilter(release_filter), ..options.query(&analysis) };
    let mut table = REPAIRS.table(&REPAIRS.queries(&query));
    let broken = table.columns.iter().position(|column| column.name == "broken");
    table.rows.retain(|row| broken.is_some_and(|at| row.cells[at].value.number() > Some(0.0)));
    Ok(table.write(options.format, out)?)
}
