//! `rtscope select`

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::{Result, bail};

use crate::cli::args::options::Options;
use crate::cli::args::working_tree::WorkingTree;
use crate::cli::lookup;
use crate::cli::messages::{Incomplete, note, usage};
use crate::cli::test_filter::TestFilter;
use crate::report::{self, Format, ListingScope};
use crate::select::Selection;
use crate::study::CASE_MARK;
use crate::study::{Revision, Suite};
use crate::text;

/// The options of `rtscope select`.
#[derive(clap::Args)]
pub struct Args {
    /// A commit's id, or the start of it, or its position [default: every commit]
    #[arg(long, value_name = "REV")]
    commit: Option<String>,
    #[command(flatten)]
    edits: WorkingTree,
    /// Print the project's own tests as Maven's -Dtest= takes them; without --technique, those of file. With --suite mwt-methods, single methods
    #[arg(long)]
    maven: bool,
    /// Print them as Gradle's test tasks take them, each after --tests
    #[arg(long, conflicts_with = "maven")]
    gradle: bool,
    /// Print them as pytest's node ids, one a line
    #[arg(long, conflicts_with_all = ["maven", "gradle"])]
    pytest: bool,
}

pub fn run(args: &Args, options: &Options, out: &mut dyn Write) -> Result<()> {
    let commit =
        args.commit.as_deref().or(args.edits.working_tree.then_some(Revision::WORKING_TREE));
    let is_for_a_tool = args.maven || args.gradle || args.pytest;
    if is_for_a_tool && (commit.is_none() || options.format != Format::Text) {
        return Err(usage(
            "--maven, --gradle and --pytest need --commit or --working-tree, and take no --format",
        ));
    }
    options.refuse_unnamed_sample()?;
    let mut study = args.edits.load(options)?;
    if is_for_a_tool && options.suite.is_empty() {
        for project in &mut study.projects {
            project.suites.retain(|suite| suite.name == Suite::OWN);
        }
    }
    let chosen = commit.map(|name| lookup::commit(&study, &options.repo, name)).transpose()?;
    if let Some(name) = commit {
        lookup::recorded_commit(&study, &options.repo, name)
            .map_err(|it| Incomplete(format!("{it:#}")))?;
    }
    let scope = ListingScope { commit: chosen, ..options.scope(&study) };
    // An empty list must not pass for an answer.
    if !scope.is_known() {
        bail!(Incomplete(
            "that selection is not recorded: the study's data does not tell it".into()
        ));
    }
    print(args, &scope, options, out)?;
    let doubts = [scope.gaps(!options.technique.is_empty()), scope.doubts()].concat();
    if !doubts.is_empty() {
        out.flush()?;
        bail!(Incomplete(format!("this answer is incomplete: {}", doubts.join("; "))));
    }
    Ok(())
}

fn print(
    args: &Args,
    scope: &ListingScope<'_>,
    options: &Options,
    out: &mut dyn Write,
) -> Result<()> {
    let table = report::selections(scope);
    if table.rows.is_empty() && options.format == Format::Text {
        note("No test is selected.");
        return Ok(());
    }
    if args.maven || args.gradle {
        let filter = test_filter(scope);
        return Ok(writeln!(
            out,
            "{}",
            text::printable(&if args.maven { filter.for_maven() } else { filter.for_gradle() })
        )?);
    }
    if !args.pytest {
        return Ok(table.write(options.format, out)?);
    }
    let cells = table.rows.iter().filter_map(|row| row.cells.last());
    let tests = cells
        .map(|test| text::printable(&test.value.show(report::UnitOfMeasure::None)).into_owned());
    let names: BTreeSet<String> = tests.map(for_pytest).collect();
    Ok(writeln!(out, "{}", Vec::from_iter(names).join("\n"))?)
}

/// Parameters that differ in the user's checkout, such as paths, have an ellipsis in their place. Such a
/// test is given as its whole function.
fn for_pytest(test: String) -> String {
    let start_of_case = test.find(CASE_MARK).unwrap_or(test.len());
    match test[start_of_case..].split_once('[') {
        Some((function, parameters)) if parameters.contains('…') => {
            format!("{}{function}", &test[..start_of_case])
        }
        _ => test,
    }
}

/// The tests that any technique of the scope selects.
fn test_filter(scope: &ListingScope<'_>) -> TestFilter {
    let mut filter = TestFilter::default();
    for &(project, suite) in &scope.suites {
        for position in scope.positions(project) {
            let Some(selection) = Selection::of(project, suite, position, &scope.ignored) else {
                continue;
            };
            for selected in scope.techniques.iter().flat_map(|it| selection.selected(*it)) {
                let run = suite.tests.get(position, &selected.test);
                filter.add(&selected.test, run, project.program(position));
            }
        }
    }
    filter
}
