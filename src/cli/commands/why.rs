//! `rtscope why`

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io::Write;

use anyhow::{Result, bail, ensure};

use crate::cli::args::options::Options;
use crate::cli::args::working_tree::WorkingTree;
use crate::cli::lookup;
use crate::cli::messages::note;
use crate::report::{CommitReport, Format, ListingScope, RangeReport, Wording};
use crate::select::{Technique, TestSelection};
use crate::study::{Position, Project, Revision, Suite};
use crate::text;

/// Without `--all`, a ranking shows so many changes.
const MAX_RANKED: usize = 20;

/// The options of `rtscope why`.
#[derive(clap::Args)]
pub struct Args {
    /// A test's name, with or without its package [default: rank the commit's changes]
    test: Option<String>,
    /// A commit's id, or the start of it, or its position; A..B means those after A, up to B
    #[arg(long, value_name = "REV", required_unless_present = "working_tree")]
    commit: Option<String>,
    /// Print the whole, and fold nothing away
    #[arg(long)]
    all: bool,
    /// Unfold the changes whose names hold this text, in place of the most telling one
    #[arg(long, value_name = "TEXT", requires = "test")]
    change: Option<String>,
    #[command(flatten)]
    edits: WorkingTree,
}

pub fn run(args: &Args, options: &Options, out: &mut dyn Write) -> Result<()> {
    let study = args.edits.load_for_test(options, args.test.as_deref())?;
    let ListingScope { techniques, ignored, .. } = &options.scope(&study);
    let name = args.commit.as_deref().unwrap_or(Revision::WORKING_TREE);
    let (commits, is_range) = match lookup::commit_range(&study, &options.repo, name)? {
        Some(commits) => (commits, true),
        None => (lookup::commit(&study, &options.repo, name)?, false),
    };
    // The reports of one suite stand together, in the order of their commits.
    let reports_by = |technique: Technique| {
        let mut reports = Vec::new();
        for of_project in commits.chunk_by(|one, next| std::ptr::eq(one.0, next.0)) {
            for suite in &of_project[0].0.suites {
                if of_project[0].1 < suite.end() {
                    reports.extend(of_project.iter().map(|&(project, position)| {
                        CommitReport::new(project, suite, position, technique, ignored)
                    }));
                }
            }
        }
        reports
    };

    let reports = reports_by(techniques[0]);
    if is_range {
        note_unknown_commits(&reports)?;
    } else if options.format == Format::Text
        && let Some(broken) = reports.iter().find(|report| !report.revision().built)
    {
        return Ok(write!(out, "{}\n\n{}", broken.title(), broken.explain_failure())?);
    } else {
        check_suites(&commits, args.test.as_deref())?;
    }

    let mut printer = Printer { args, options, techniques, out, is_empty: true, has_folds: false };
    match (&args.test, options.format) {
        (None, Format::Text) if is_range => {
            for range in ranges(&reports) {
                printer.range(&range)?;
            }
        }
        (None, Format::Text) => {
            for report in &reports {
                printer.ranking(report)?;
            }
        }
        (None, format) => {
            let mut table = CommitReport::ranking_table();
            for &technique in techniques {
                for report in reports_by(technique).iter().filter(|it| it.selection.is_some()) {
                    report.add_ranking(&mut table, technique);
                }
            }
            table.write(format, printer.out)?;
        }
        (Some(test), Format::Text) if is_range => {
            let found = find_test(&reports, test)?;
            for range in ranges(&reports) {
                let suite = range.reports[0].suite;
                if let Some((_, it)) = found.iter().find(|it| std::ptr::eq(it.0.suite, suite)) {
                    printer.test_in_range(&range, &it.test)?;
                }
            }
        }
        (Some(test), Format::Text) => {
            for (report, selection) in find_test(&reports, test)? {
                printer.test(report, selection)?;
            }
        }
        (Some(test), format) => {
            let mut table = CommitReport::reasons_table();
            for (report, selection) in find_test(&reports, test)? {
                for &technique in techniques {
                    report.add_reasons(&mut table, selection, technique);
                }
            }
            table.write(format, printer.out)?;
        }
    }
    if printer.has_folds {
        writeln!(
            printer.out,
            "\n--change TEXT unfolds the changes of that name, and --all everything."
        )?;
    }
    Ok(())
}

/// A range for each suite.
fn ranges<'r, 'a>(reports: &'r [CommitReport<'a>]) -> impl Iterator<Item = RangeReport<'r, 'a>> {
    let by_suite = reports.chunk_by(|one, next| std::ptr::eq(one.suite, next.suite));
    by_suite.map(|reports| RangeReport { reports })
}

/// A printer writes the answers for people, with an empty line between them.
struct Printer<'p> {
    args: &'p Args,
    options: &'p Options,
    techniques: &'p [Technique],
    out: &'p mut dyn Write,
    is_empty: bool,
    /// Whether something of a test's explanation has been folded away.
    has_folds: bool,
}

impl Printer<'_> {
    fn print(&mut self, answer: &str) -> Result<()> {
        let gap = if std::mem::take(&mut self.is_empty) { "" } else { "\n" };
        Ok(write!(self.out, "{gap}{answer}")?)
    }

    /// Prints the commit's changes in the order of how many tests they select.
    fn ranking(&mut self, report: &CommitReport<'_>) -> Result<()> {
        let known = self.techniques.iter().find(|technique| report.knows(**technique));
        let headline = report.headline(*known.unwrap_or(&self.techniques[0])).to_string();
        let (title, headline) = (report.title(), text::printable(&headline));
        let most_rows = if self.args.all { usize::MAX } else { MAX_RANKED };
        let ranking = report.ranking(self.techniques, most_rows);
        self.print(&format!("{title}\n{headline}\n\n{ranking}"))?;
        if report.rows.len() > most_rows {
            writeln!(self.out, "  and {} more, which --all lists", report.rows.len() - most_rows)?;
        }
        Ok(())
    }

    fn range(&mut self, range: &RangeReport<'_, '_>) -> Result<()> {
        self.print(&format!("{}\n{}", range.title(), range.overview(self.techniques)))?;
        if self.args.all {
            for report in range.reports {
                self.ranking(report)?;
            }
        }
        Ok(())
    }

    fn test(&mut self, report: &CommitReport<'_>, selection: &TestSelection) -> Result<()> {
        let all = report.explained_techniques();
        let techniques = if self.options.technique.is_empty() { &all } else { self.techniques };
        let wanted = self.args.change.as_deref();
        let mut outline = report.explain_test_unfolding(selection, techniques, wanted);
        if self.args.all {
            outline.set_all_open(true);
        }
        self.has_folds |= outline.has_closed_folds();
        self.print(&format!(
            "{}\n{}\n\n{outline}",
            report.title(),
            text::printable(&selection.test)
        ))
    }

    /// Lists the commits that select the test, and explains the one that most techniques agree on.
    /// With `--all` it explains each, and with `--change` those that have such a change.
    fn test_in_range(&mut self, range: &RangeReport<'_, '_>, test: &str) -> Result<()> {
        let overview = range.overview_of_test(test, self.techniques);
        self.print(&format!("{}\n{}\n\n{overview}", range.title(), text::printable(test)))?;
        let mut selecting = range.selecting(test, self.techniques);
        if let Some(wanted) = &self.args.change {
            selecting.retain(|(report, selection)| {
                report.entries(selection).iter().any(|entry| report.is_named(entry, wanted))
            });
            if selecting.is_empty() {
                self.print(&format!("It uses no change that is named {wanted:?}.\n"))?;
            }
        } else if !self.args.all {
            self.has_folds |= selecting.len() > 1;
            selecting.sort_by_key(|(_, selection)| Reverse(selection.selecting_count()));
            selecting.truncate(1);
        }
        for (report, selection) in selecting {
            self.test(report, selection)?;
        }
        Ok(())
    }
}

/// A range may hold commits at which a selection is unknown, but must hold one at which it is known.
fn note_unknown_commits(reports: &[CommitReport<'_>]) -> Result<()> {
    ensure!(
        reports.iter().any(|report| report.selection.is_some()),
        "no commit of that range builds and is recorded, so its selection is unknown"
    );
    let unknown = reports.iter().filter(|report| report.selection.is_none());
    let numbers: BTreeSet<usize> = unknown.map(|report| report.position.number()).collect();
    if !numbers.is_empty() {
        let numbers = text::enumerate_some(numbers.iter().map(usize::to_string), MAX_RANKED);
        note(&format!("A selection is unknown at {numbers}, and is left out."));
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
