//! Goes through each test's history once, and meets it wherever a plan might select it.

use std::ops::Range;

use super::Reason;
use super::plan::{Meeting, Plan};
use crate::study::{History, Key, Position, Suite};

/// For each dependency, a bit for each plan that has it as a subject.
struct Concerns {
    words: usize,
    /// The first row has the plans that concern every test.
    rows: Vec<u64>,
    row_of: Vec<u32>,
}

impl Concerns {
    fn of(plans: &[(usize, &Plan)], keys: usize) -> Self {
        let words = plans.len().div_ceil(64);
        let mut all = Self { words, rows: vec![0; words], row_of: vec![0; keys] };
        for (nth, (_, plan)) in plans.iter().enumerate() {
            all.rows[nth / 64] |= u64::from(plan.is_for_all) << (nth % 64);
            for (key, _) in &plan.subjects {
                let row = &mut all.row_of[*key as usize];
                if *row == 0 {
                    *row = (all.rows.len() / words) as u32;
                    all.rows.resize(all.rows.len() + words, 0);
                }
                all.rows[*row as usize * words + nth / 64] |= 1 << (nth % 64);
            }
        }
        all
    }

    #[inline]
    fn add(&self, key: Key, bits: &mut [u64]) {
        let row = &self.rows[self.row_of[key as usize] as usize * self.words..];
        bits.iter_mut().zip(row).for_each(|(bits, more)| *bits |= more);
    }
}

/// The first of `range` whose bit is set.
#[inline]
fn first_set(bits: &[u64], mut range: Range<usize>) -> Option<usize> {
    while !range.is_empty() {
        match bits[range.start / 64] >> (range.start % 64) {
            0 => range.start = (range.start | 63) + 1,
            rest => {
                return Some(range.start + rest.trailing_zeros() as usize)
                    .filter(|it| *it < range.end);
            }
        }
    }
    None
}

pub fn sweep<'a>(
    suite: &'a Suite,
    tests: impl Iterator<Item = History<'a>>,
    plans: &[Plan],
    mut meet: impl FnMut(&Meeting<'_, 'a>),
) {
    let mut plans: Vec<(usize, &Plan)> = plans.iter().enumerate().collect();
    plans.sort_by_key(|(_, plan)| plan.baseline);
    let baselines = plans.iter().filter_map(|(_, plan)| plan.baseline);
    let (earliest, end) =
        (baselines.clone().min().unwrap_or(0), baselines.max().map_or(0, |it| it + 1));
    let earlier = |at: Position| plans.partition_point(|(_, plan)| plan.baseline < Some(at));
    let earlier: Vec<usize> = (0..=end).map(earlier).collect();
    let concerns = Concerns::of(&plans, suite.tests.dependencies().len());
    let (mut cursor, mut concerned) = (suite.tests.cursor(), vec![0; concerns.words]);

    for (test, history) in tests.enumerate() {
        concerned.copy_from_slice(&concerns.rows[..concerns.words]);
        let (mut known_keys, mut first) = (0, 0);
        // Each turn takes the plans whose baselines lie before that event, and after the one before.
        for event in history.events_until(earliest)..=history.events_until(end) {
            let last = earlier[history.position(event).min(end)];
            let mut rest = std::mem::replace(&mut first, last)..last;
            if rest.is_empty() {
                continue;
            }
            let record = event.checked_sub(1).and_then(|before| history.nth(before));
            let has_trace =
                record.is_some_and(|it| cursor.go_to(it) && cursor.all().next().is_some());
            if has_trace {
                cursor.keys()[known_keys..]
                    .iter()
                    .for_each(|key| concerns.add(*key, &mut concerned));
                known_keys = cursor.keys().len();
            }
            // Those without a baseline come first, and are for any test.
            while let Some(nth) = match has_trace && rest.start >= earlier[0] {
                true => first_set(&concerned, rest.clone()),
                false => rest.clone().next(),
            } {
                rest.start = nth + 1;
                let (index, plan) = plans[nth];
                let is_next = history.position(event) == plan.position;
                let latest = if is_next { history.nth(event) } else { history.at(plan.position) };
                let trace = match plan.baseline.and(record) {
                    None => Err(Reason::New),
                    Some(_) if has_trace => Ok(&cursor),
                    Some(_) => Err(Reason::Unrecorded),
                };
                if let Some(latest) = &latest {
                    meet(&Meeting { indexes: (test, index), history, plan, latest, trace, suite });
                }
            }
        }
    }
}
