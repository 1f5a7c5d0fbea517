//! `rtscope why`

use std::io::Write;

use anyhow::{Result, bail};

use crate::cli::args::options::Options;
use crate::cli::args::working_tree::WorkingTree;
use crate::cli::lookup;
use crate::cli::messages::note;
use crate::report::{CommitReport, Format, ListingScope, Wording};
use crate::select::{Technique, TestSelection};
use crate::study::{Position, Project, Revision, Suite};
use crate::text;

/// The options of `rtscope why`.
#[derive(clap::Args)]
pub struct Args {
    /// A test's name, with or without its package [default: rank the commit's changes]
    test: Option<String>,
    /// A commit's id, or the start of it, or its position
    #[arg(long, value_name = "REV", required_unless_present = "working_tree")]
    commit: Option<String>,
    #[command(flatten)]
    edits: WorkingTree,
}

pub fn run(args: &Args, options: &Options, out: &mut dyn Write) -> Result<()> {
    let study = args.edits.load(options)?;
    let ListingScope { techniques, ignored, .. } = &options.scope(&study);
    let commits = lookup::commit(
        &study,
        &options.repo,
        args.commit.as_deref().unwrap_or(Revision::WORKING_TREE),
    )?;
    let reports_by = |technique: Technique| {
        let mut reports = Vec::new();
        for &(project, position) in &commits {
            for suite in project.suites.iter().filter(|suite| position < suite.end()) {
                reports.push(CommitReport::new(project, suite, position, technique, ignored));
            }
        }
        reports
    };

    let reports = reports_by(techniques[0]);
    if options.format == Format::Text
        && let Some(broken) = reports.iter().find(|report| !report.revision().built)
    {
        return Ok(write!(out, "{}\n\n{}", broken.title(), broken.explain_failure())?);
    }
    check_suites(&commits, args.test.as_deref())?;

    match (&args.test, options.format) {
        (None, Format::Text) => print_rankings(&reports, techniques, out)?,
        (None, format) => {
            let mut table = CommitReport::ranking_table();
            for &technique in techniques {
                for report in reports_by(technique) {
                    report.add_ranking(&mut table, technique);
                }
            }
            table.write(format, out)?;
        }
        (Some(test), Format::Text) => {
            for (report, selection) in find_test(&reports, test)? {
                let all = report.explained_techniques();
                let techniques = if options.technique.is_empty() { &all } else { techniques };
                let (title, test) = (report.title(), text::printable(&selection.test));
                write!(out, "{title}\n{test}\n\n{}", report.explain_test(selection, techniques))?;
            }
        }
        (Some(test), format) => {
            let mut table = CommitReport::reasons_table();
            for (report, selection) in find_test(&reports, test)? {
                for &technique in techniques {
                    report.add_reasons(&mut table, selection, technique);
                }
            }
            table.write(format, out)?;
        }
    }
    Ok(())
}

/// Prints, for each suite, the commit's changes in the order of how many tests they select.
fn print_rankings(
    reports: &[CommitReport<'_>],
    techniques: &[Technique],
    out: &mut dyn Write,
) -> Result<()> {
    for (index, report) in reports.iter().enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        let known = techniques.iter().find(|technique| report.knows(**technique));
        let headline = report.headline(*known.unwrap_or(&techniques[0])).to_string();
        let (title, headline) = (report.title(), text::printable(&headline));
        write!(out, "{title}\n{headline}\n\n{}", report.ranking(techniques))?;
    }
    Ok(())
}

/// A suite that is not recorded at the commit is left out. That is an error only if the question is
/// about such a suite alone.
fn check_suites(commits: &[(&Project, Position)], test: Option<&str>) -> Result<()> {
    for &(project, position) in commits {
        lookup::ensure_built(project, position)?;
        let is_asked_about = |suite: &&Suite| {
            let tests =
                suite.tests.names().map(|test| (&**test, Wording::of(&project.language))).collect();
            test.is_none_or(|name| lookup::test(&tests, name).is_ok())
        };
        let asked_about = project.suites.iter().filter(is_asked_about);
        let (recorded, lagging): (Vec<&Suite>, Vec<&Suite>) =
            asked_about.partition(|suite| position < suite.end());
        for suite in lagging {
            if recorded.is_empty() {
                return Err(lookup::not_recorded(project, suite, position));
            }
            note(&format!("{} is not recorded at this commit, and is left out.", suite.name));
        }
    }
    Ok(())
}

/// Finds the named test in each suite that has it at the commit.
fn find_test<'r, 'a>(
    reports: &'r [CommitReport<'a>],
    name: &str,
) -> Result<Vec<(&'r CommitReport<'a>, &'r TestSelection)>> {
    let all = || {
        reports.iter().flat_map(|report| {
            report.test_selections().iter().map(move |selection| (report, selection))
        })
    };
    let here = all().map(|(report, selection)| (&*selection.test, report.wording())).collect();
    let ever = reports
        .iter()
        .flat_map(|report| report.suite.tests.names().map(|test| (&**test, report.wording())))
        .collect();
    match (lookup::test(&here, name), lookup::test(&ever, name)) {
        (Ok(test), _) => Ok(all().filter(|(_, selection)| *selection.test == *test).collect()),
        (Err(_), Ok(test)) => bail!("{test} is not among the tests of this commit"),
        (Err(error), Err(_)) => Err(error),
    }
}
