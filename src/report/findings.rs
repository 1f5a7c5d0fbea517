//! What stands out in a suite's history: small checks that each yield a sentence.

use super::wording;
use crate::measure::{Series, percent};
use crate::select::Technique::{File, Method};
use crate::study::{Position, Project, Suite};
use crate::text::count;

pub struct Finding {
    pub sentence: String,
    /// The commit that shows it best.
    pub evidence: Position,
}

pub fn findings(project: &Project, suite: &Suite, series: &Series) -> Vec<Finding> {
    let found = [
        widest_gap(series),
        hottest_spot(series),
        largest_commit(series),
        first_failure(suite, series),
        broken_builds(project),
    ];
    found.into_iter().flatten().collect()
}

fn widest_gap(series: &Series) -> Option<Finding> {
    let (all_file, all_method) = (series.selections(File), series.selections(Method));
    let saved =
        percent((all_file - all_method) as f64, all_file as f64).filter(|saved| *saved > 0.0)?;
    let pairs = series
        .compared()
        .map(|(at, counts)| (at, counts.selected(File).tests, counts.selected(Method).tests));
    let (evidence, file, method) = pairs.max_by_key(|(_, file, method)| file - method)?;
    let sentence = format!(
        "method selects {saved:.0}% fewer tests than file; at commit {} it is {method} against {file}.",
        evidence + 1
    );
    Some(Finding { sentence, evidence })
}

fn hottest_spot(series: &Series) -> Option<Finding> {
    let repeated = series.hot_spots.iter().filter(|(_, spot)| spot.commits > 1);
    let (subject, spot) = repeated.max_by_key(|(_, spot)| spot.selections)?;
    let sentence = format!(
        "{} changes in {} and is behind {} of file's {} selections.",
        wording::dependency(subject),
        count(spot.commits, "commit"),
        spot.selections,
        series.selections(File)
    );
    Some(Finding { sentence, evidence: spot.peak.1 })
}

fn largest_commit(series: &Series) -> Option<Finding> {
    let (evidence, counts) =
        series.compared().max_by_key(|(_, counts)| counts.selected(Method).tests)?;
    let selected = Some(counts.selected(Method).tests).filter(|tests| *tests > 0)?;
    let available = count(counts.available.tests, "test");
    let sentence = format!(
        "Commit {} selects the most: {selected} of {available}, even under method.",
        evidence + 1
    );
    Some(Finding { sentence, evidence })
}

fn first_failure(suite: &Suite, series: &Series) -> Option<Finding> {
    series.compared().find_map(|(evidence, _)| {
        let runs = suite.tests.events_at(evidence).filter_map(|(test, run)| Some((test, run?)));
        let passed_before =
            |test| suite.tests.get(evidence - 1, test).is_some_and(|run| !run.outcome.is_failure());
        let mut failing =
            runs.filter(|(test, run)| run.outcome.is_failure() && passed_before(*test));
        let first = wording::short_name(failing.next()?.0);
        let sentence = match failing.count() {
            0 => format!("{first} starts to fail at commit {}.", evidence + 1),
            more => format!("{first} and {more} more start to fail at commit {}.", evidence + 1),
        };
        Some(Finding { sentence, evidence })
    })
}

fn broken_builds(project: &Project) -> Option<Finding> {
    let evidence = project.revisions.iter().position(|revision| !revision.built)?;
    let sentence = match project.revisions.iter().filter(|revision| !revision.built).count() {
        1 => format!("Commit {} does not build.", evidence + 1),
        broken => {
            format!("{broken} commits do not build, the first being commit {}.", evidence + 1)
        }
    };
    Some(Finding { sentence, evidence })
}
