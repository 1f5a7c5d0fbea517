//! `rtscope why`

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::{Result, bail};

use crate::cli::args::options::Options;
use crate::cli::args::working_tree::WorkingTree;
use crate::cli::{lookup, note};
use crate::report::{CommitReport, Format, Scope};
use crate::select::{Technique, TestSelection};
use crate::study::{Position, Project, Revision, Suite};
use crate::text;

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
    let Scope { techniques, ignored, .. } = &options.scope(&study);
    let commits =
        lookup::commit(&study, options, args.commit.as_deref().unwrap_or(Revision::WORKING_TREE))?;
    let reports = |technique: Technique| -> Vec<CommitReport<'_>> {
        let suites = commits.iter().flat_map(|&(project, at)| {
            project.suites.iter().map(move |suite| (project, suite, at))
        });
        suites
            .filter(|(_, suite, at)| *at < suite.end())
            .map(|(project, suite, at)| CommitReport::new(project, suite, at, technique, ignored))
            .collect()
    };
    let first = reports(techniques[0]);
    let broken = first.iter().find(|report| !report.revision().built);
    if let Some(broken) = broken.filter(|_| options.format == Format::Text) {
        return Ok(write!(out, "{}\n\n{}", broken.title(), broken.explain_failure())?);
    }
    check_suites(&commits, args.test.as_deref())?;

    match (&args.test, options.format) {
        (None, Format::Text) => {
            for (nth, report) in first.iter().enumerate() {
                write!(out, "{}", if nth > 0 { "\n" } else { "" })?;
                let known = techniques.iter().find(|it| report.knows(**it));
                let headline = report.headline(*known.unwrap_or(&techniques[0])).to_string();
                write!(
                    out,
                    "{}\n{}\n\n{}",
                    report.title(),
                    text::printable(&headline),
                    report.ranking(techniques)
                )?;
            }
        }
        (None, format) => {
            let mut table = CommitReport::ranking_table();
            for &technique in techniques {
                reports(technique)
                    .iter()
                    .for_each(|report| report.add_ranking(&mut table, technique));
            }
            table.write(format, out)?;
        }
        (Some(test), Format::Text) => {
            for (report, test_selection) in test_selections(&first, test)? {
                let test = text::printable(&test_selection.test);
                let all = report.explained_techniques();
                let techniques = if options.technique.is_empty() { &all } else { techniques };
                write!(
                    out,
                    "{}\n{test}\n\n{}",
                    report.title(),
                    report.explain_test(test_selection, techniques)
                )?;
            }
        }
        (Some(test), format) => {
            let mut table = CommitReport::reasons_table();
            for (report, test_selection) in test_selections(&first, test)? {
                techniques.iter().for_each(|&technique| {
                    report.add_reasons(&mut table, test_selection, technique)
                });
            }
            table.write(format, out)?;
        }
    }
    Ok(())
}

/// A suite that is not recorded at the commit is left out. That is an error only if the question is
/// about such a suite alone.
fn check_suites(commits: &[(&Project, Position)], test: Option<&str>) -> Result<()> {
    for &(project, position) in commits {
        lookup::ensure_built(project, position)?;
        let is_asked_about = |suite: &&Suite| {
            let tests = suite.tests.names().map(|test| &**test).collect();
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

fn test_selections<'r, 'a>(
    reports: &'r [CommitReport<'a>],
    name: &str,
) -> Result<Vec<(&'r CommitReport<'a>, &'r TestSelection)>> {
    let all = || {
        reports.iter().flat_map(|report| {
            report.test_selections().iter().map(move |test_selection| (report, test_selection))
        })
    };
    let here: BTreeSet<&str> = all().map(|(_, test_selection)| &*test_selection.test).collect();
    let ever: BTreeSet<&str> =
        reports.iter().flat_map(|report| report.suite.tests.names()).map(|test| &**test).collect();
    match (lookup::test(&here, name), lookup::test(&ever, name)) {
        (Ok(test), _) => {
            Ok(all().filter(|(_, test_selection)| *test_selection.test == *test).collect())
        }
        (Err(_), Ok(test)) => bail!("{test} is not among the tests of this commit"),
        (Err(error), Err(_)) => Err(error),
    }
}
