//! For each test, the changes that concern it and the ways to them, as data for the page's script.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Serialize;

use super::commits::Commit;
use super::packing::TestSet;
use crate::report::explain::commit::CommitReport;
use crate::report::explain::entries::Rank;
use crate::study::Name;

/// These are the summaries and the entries of all tests of one suite at one commit. Tests of which
/// the same is to be said share it.
#[derive(Serialize)]
pub struct TestEntries {
    /// Pairs of a sentence that counts the changes, and the set of tests that it holds for.
    overviews: Vec<[usize; 2]>,
    /// The most telling come first.
    entries: Vec<SharedEntry>,
}

/// A shared entry has four numbers: of a change in the ranking, of the text that names the
/// selecting techniques, of the lines that show the way to the change, and of its set of tests.
type SharedEntry = [usize; 4];

/// Entries with equal keys read alike.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct EntryKey {
    rank: Rank,
    techniques: usize,
    /// The number of the call path, or else the facts that decide why there is none.
    way: Result<usize, (bool, Option<bool>)>,
}

impl TestEntries {
    /// `numbers` gives each test's place in the index.
    pub fn of(
        report: &CommitReport<'_>,
        numbers: &HashMap<&Name, usize>,
        commit: &mut Commit,
    ) -> Self {
        let rows = report.rows.iter().enumerate();
        let row_of: HashMap<usize, usize> =
            rows.filter_map(|(index, row)| Some((row.change()?, index))).collect();
        let mut overviews: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        let mut groups: BTreeMap<EntryKey, ([usize; 3], Vec<usize>)> = BTreeMap::new();
        for test in report.test_selections() {
            let (number, entries) = (numbers[&test.test], report.entries(test));
            if let Some(overview) = report.overview(test, &entries) {
                overviews.entry(commit.text(&overview)).or_default().push(number);
            }
            for entry in &entries {
                let Some(&row) = row_of.get(&entry.change) else { continue };
                let way = entry.call_path.map(|_| commit.lines(&report.way_to(entry)));
                let key = EntryKey {
                    rank: entry.rank,
                    techniques: entry.techniques.index(),
                    way: way.ok_or((entry.ran_old_version, entry.runs_new_version)),
                };
                let (_, tests) = groups.entry(key).or_insert_with(|| {
                    let way = way.unwrap_or_else(|| commit.lines(&report.way_to(entry)));
                    let techniques = commit.text(&report.selected_by(entry));
                    ([row, techniques, way], Vec::new())
                });
                tests.push(number);
            }
        }
        let mut set_of = |tests| commit.sets.number_of(TestSet::of(tests));
        Self {
            overviews: overviews.into_iter().map(|(text, tests)| [text, set_of(tests)]).collect(),
            entries: (groups.into_values())
                .map(|([row, techniques, way], tests)| [row, techniques, way, set_of(tests)])
                .collect(),
        }
    }
}
