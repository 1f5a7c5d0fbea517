//! The words for names, changes and results. [`Wording`] has those that depend on the language.

pub mod breakages;
mod caption;
mod names;
mod outside;
mod reasons;
mod source_names;
mod suites;

pub use caption::fill_caption;
pub use names::{Wording, full_location};
pub use reasons::kind_of_change;
pub use suites::{SuiteLabels, how_made};

use std::collections::BTreeMap;

use crate::measure::EmptySelectionReason;
use crate::select::Ignored;
use crate::study::{
    ChangedFile, ImportSource, MissKind, MissRecheck, Named, Outcome, Revision, RunRef, Suite,
};
use crate::text;

/// A longer name is cut in the name of a file, and a longer path in a sentence.
const MAX_PATH_LENGTH: usize = 32;

pub const NO_SELECTIONS: &str =
    "Not recorded: the suite's data does not tell what this technique selects.";

/// Says how far the selections of an imported suite can be trusted.
pub fn caveat(suite: &Suite) -> Option<&'static str> {
    Some(match suite.imported_from()? {
        ImportSource::CoveragePy | ImportSource::Lcov => {
            "This rests on imported line coverage, and can miss tests: coverage does not show a constant, macro or data file that a test only reads, a library, code that an earlier test ran for it, or a child process. `rtscope collect` records those."
        }
        ImportSource::Ekstazi => {
            "This rests on Ekstazi's checksums. It charges a static initialiser to the first test only, and by default sees no files."
        }
        ImportSource::Starts => {
            "This rests on STARTS's checksums. It finds dependencies without running the tests, and so misses reflection and files."
        }
        ImportSource::FineRts => {
            "These are the published results of Liu et al. (2023), not measured by rtscope."
        }
        _ => return None,
    })
}

/// The day of the revision, in UTC.
pub fn date(revision: &Revision) -> Option<String> {
    Some(jiff::Timestamp::from_second(revision.time?).ok()?.strftime("%Y-%m-%d").to_string())
}

/// Says how a run ended, such as "passed 3 cases in 12 ms".
pub fn outcome(run: RunRef<'_>) -> String {
    let ending = match (run.outcome, run.cases) {
        (Outcome::Failed, Some(cases)) => {
            format!("failed {} of {}", cases.failed, text::count(cases.total as usize, "case"))
        }
        (Outcome::Passed, Some(cases)) => format!(
            "passed {}",
            text::count(cases.total.saturating_sub(cases.skipped) as usize, "case")
        ),
        (Outcome::Unknown, _) => "ran".into(),
        (Outcome::Exited, _) => "ended its own process".into(),
        (outcome, _) => outcome.name().replace('_', " "),
    };
    match run.duration_ms {
        Some(ms) => format!("{ending} in {}", text::duration(ms.into())),
        None => ending,
    }
}

/// Says what rerunning a missed test showed.
pub fn recheck(MissRecheck { miss_kind, before, after }: &MissRecheck) -> String {
    let miss_kind = match miss_kind {
        MissKind::Real => "A real miss",
        MissKind::Flaky => "Flaky",
        MissKind::OrderDependent => "Order-dependent",
    };
    format!(
        "{miss_kind}: alone, it failed {} of {} before this commit, and {} of {} after.",
        before.failures,
        text::count(before.runs as usize, "run"),
        after.failures,
        after.runs
    )
}

/// The last part of a path.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The name of each file, with as many of its folders as it takes to tell it from the others.
pub fn distinct_file_names(files: &[ChangedFile]) -> Vec<&str> {
    fn endings(path: &str) -> impl Iterator<Item = &str> {
        path.rmatch_indices('/').map(|(slash, _)| &path[slash + 1..]).chain([path])
    }
    let mut bearers: BTreeMap<&str, usize> = BTreeMap::new();
    for ending in files.iter().flat_map(|file| endings(&file.path)) {
        *bearers.entry(ending).or_default() += 1;
    }
    let mut names = Vec::new();
    for file in files {
        names.push(endings(&file.path).find(|it| bearers[it] == 1).unwrap_or(&file.path));
    }
    names
}

/// "ignoring harness", or `None` if every cause counts.
pub fn ignoring(ignored: &Ignored) -> Option<String> {
    let names: Vec<&str> = ignored.iter().map(|cause| cause.name()).collect();
    (!names.is_empty()).then(|| format!("ignoring {}", names.join(", ")))
}

/// Joins the names to a name for a file that is safe on any system.
pub fn file_stem<'n>(names: impl Iterator<Item = &'n str>) -> String {
    let safe = |c: char| if c.is_ascii_alphanumeric() || "+-".contains(c) { c } else { '_' };
    let names = names.map(|name| name.chars().map(safe).take(MAX_PATH_LENGTH).collect::<String>());
    names.collect::<Vec<_>>().join("-")
}

/// Guilford's words for the strength of a correlation.
pub fn strength(coefficient: f64) -> &'static str {
    match coefficient.abs() {
        ..0.2 => "slight",
        ..0.4 => "low",
        ..0.7 => "moderate",
        ..0.9 => "high",
        _ => "very high",
    }
}

/// Says briefly why a commit selects nothing.
pub fn empty_reason(reason: EmptySelectionReason) -> &'static str {
    match reason {
        EmptySelectionReason::NoCode => "no code changed",
        EmptySelectionReason::SameBehaviour => "no behaviour changed",
        EmptySelectionReason::Unreached => "no test reached it",
        EmptySelectionReason::Unexplained => "no reason recorded",
        EmptySelectionReason::Ignored => "only ignored causes",
    }
}
