//! Says whether the project's own test command agrees with rtscope's records.

use std::collections::BTreeSet;

use crate::report::prose::{Prose, Tone};
use crate::report::query::Query;
use crate::study::{Name, OwnRun, Position};
use crate::text;

/// How many differing tests the summary names.
const EXAMPLES: usize = 3;

fn own_runs<'q>(query: &Query<'q>) -> impl Iterator<Item = (&'q Position, &'q OwnRun)> {
    query
        .project()
        .suites
        .iter()
        .flat_map(|suite| &suite.own_runs)
        .filter(|(_, run)| run.tests.is_some())
}

fn differing<'q>(query: &Query<'q>) -> BTreeSet<&'q Name> {
    own_runs(query).flat_map(|(_, run)| run.differences.keys()).collect()
}

pub fn differing_tests(query: &Query<'_>) -> usize {
    differing(query).len()
}

/// One sentence, or none if the command has not run.
pub fn summary(query: &Query<'_>) -> Prose {
    let mut prose = Prose::default();
    let commits: Vec<String> = own_runs(query).map(|(at, _)| at.number().to_string()).collect();
    if commits.is_empty() {
        return prose;
    }
    let noun = if commits.len() == 1 { "commit" } else { "commits" };
    let start = format!("At {noun} {}, the project's own test command", text::enumerate(&commits));
    let tests = differing(query);
    if tests.is_empty() {
        prose.say(Tone::Plain, format!("{start} runs the same tests with the same results."));
    } else {
        let names =
            text::enumerate_some(tests.iter().map(|test| query.wording().test(test)), EXAMPLES);
        prose.say(Tone::Problem, format!("{start} differs for {names}."));
    }
    prose
}
