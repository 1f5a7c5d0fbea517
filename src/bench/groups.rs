//! Times the map of groups, which must answer within a second on 20,000 tests.

use std::time::Instant;

use anyhow::Result;

use crate::measure::Likeness;
use crate::report::{Analysis, Narrowed, Query, pages};
use crate::study::Study;

/// Smaller suites take no time that is worth printing.
const MIN_TESTS: usize = 5000;

/// Prints, for each large suite, how long its first map takes, and the slowest map at another likeness.
pub fn time(study: &Study) -> Result<()> {
    let analysis = Analysis::new(study, Narrowed::default())?;
    let map = &pages::clusters::MAP;
    println!("project,suite,tests,clusters,groups,first_map_ms,slowest_other_likeness_ms");
    for query in map.queries(&Query::new(&analysis, analysis.techniques.clone(), [].into())) {
        let tests = query.suite().tests.names().len();
        if tests < MIN_TESTS {
            continue;
        }
        let timed = |likeness: Likeness| {
            let began = Instant::now();
            let page = map.page(&Query { likeness: Some(likeness), ..query.clone() });
            (began.elapsed().as_millis(), page.table.rows.len())
        };
        let (first_ms, groups) = timed(Likeness::USUAL);
        let (_, clusters) = timed(Likeness::EQUAL);
        let slowest_ms = Likeness::steps().map(|likeness| timed(likeness).0).max().unwrap_or(0);
        let (project, suite) = (&query.project().name, &query.suite().name);
        println!("{project},{suite},{tests},{clusters},{groups},{first_ms},{slowest_ms}");
    }
    Ok(())
}
