//! Joins sets of numbers into a hierarchy, the most alike first.
//!
//! The likeness of some sets is the number of items that all of them have, divided by the size of the
//! largest. For two sets that is the coefficient of Braun-Blanquet. A group is therefore known by its
//! common items and its largest size alone, and no table of all pairs is needed.

use std::collections::BinaryHeap;

/// A block is a bit for each of [`SETS_IN_BLOCK`] sets, which the processor works on together.
type Block = [u64; WORDS_IN_BLOCK];

/// Tests have small blocks, so that a few hundred sets fill several.
const WORDS_IN_BLOCK: usize = if cfg!(test) { 2 } else { 16 };
const SETS_IN_BLOCK: usize = 64 * WORDS_IN_BLOCK;
const NO_SETS: Block = [0; WORDS_IN_BLOCK];

/// A join makes one group of two. Each is known by the index of one of its sets.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Join {
    /// The index by which the joined group is known from then on.
    pub kept: usize,
    pub absorbed: usize,
    /// The likeness of the joined group, rounded down.
    pub percent: u8,
}

/// A candidate is the best join of a group with an earlier one, as it was when it was looked for.
/// Candidates are ordered by likeness, and then by their group.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// The share of common items, as a multiple of 2 to the power of -32.
    likeness: u64,
    group: usize,
    partner: usize,
    common: usize,
}

/// Joins the two groups whose union is most alike, again and again, until no two have an item in
/// common. Of equally good joins, the one of the latest groups comes first. Each set must be sorted,
/// and the sets must be in the order of their sizes.
///
/// A joined group takes the place of its later part, so the groups stay in the order of their largest
/// sets. The best partner of a group among the earlier ones is then simply the one with which it has
/// most in common. A heap holds that candidate for each group. Joins only ever lower a likeness, so a
/// candidate that is out of date is too high, and need not be looked for again until it comes to the
/// top.
pub fn joins(sets: &[&[u32]]) -> Vec<Join> {
    let mut groups = Groups::of(sets);
    let mut candidates: BinaryHeap<Candidate> =
        (0..sets.len()).filter_map(|group| groups.candidate(group)).collect();
    let mut joins = Vec::new();
    while let Some(Candidate { group, partner, common, .. }) = candidates.pop() {
        if groups.count_common(group, partner) == common {
            groups.join(group, partner);
            let percent = (100 * common / sets[group].len()) as u8;
            joins.push(Join { kept: group, absorbed: partner, percent });
        }
        candidates.extend(groups.candidate(group));
    }
    joins
}

/// These are the groups so far, with an index from each item to the groups that have it.
struct Groups<'s> {
    sets: &'s [&'s [u32]],
    /// The items that all sets of each group have. An absorbed group has none.
    common: Vec<Vec<u32>>,
    /// For each block of groups and then each item, the groups that have it in common.
    holders: Vec<Vec<Block>>,
    /// For each group, the blocks that have earlier groups, the most promising first.
    prospects: Vec<BinaryHeap<Prospect>>,
}

/// A prospect is a block of groups, with the most that one of them can have in common with some group.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Prospect {
    at_most: u32,
    block: u32,
}

impl<'s> Groups<'s> {
    fn of(sets: &'s [&'s [u32]]) -> Self {
        let items = sets.iter().filter_map(|set| set.last()).max().map_or(0, |last| last + 1);
        let holders = vec![vec![NO_SETS; items as usize]; sets.len().div_ceil(SETS_IN_BLOCK)];
        let common = sets.iter().map(|set| set.to_vec()).collect();
        let mut groups = Self { sets, common, holders, prospects: Vec::new() };
        for (group, set) in sets.iter().enumerate() {
            let mut prospects = BinaryHeap::new();
            for (block, earlier) in (0..).zip(sets[..group].chunks(SETS_IN_BLOCK)) {
                prospects
                    .push(Prospect { at_most: earlier[earlier.len() - 1].len() as u32, block });
            }
            groups.prospects.push(prospects);
            for &item in *set {
                groups.toggle(group, item);
            }
        }
        groups
    }

    fn toggle(&mut self, group: usize, item: u32) {
        let block = &mut self.holders[group / SETS_IN_BLOCK][item as usize];
        block[group % SETS_IN_BLOCK / 64] ^= 1 << (group % 64);
    }

    fn has(&self, group: usize, item: u32) -> bool {
        let block = &self.holders[group / SETS_IN_BLOCK][item as usize];
        block[group % SETS_IN_BLOCK / 64] & (1 << (group % 64)) != 0
    }

    fn count_common(&self, group: usize, other: usize) -> usize {
        self.common[group].iter().filter(|item| self.has(other, **item)).count()
    }

    fn join(&mut self, kept: usize, absorbed: usize) {
        for item in std::mem::take(&mut self.common[kept]) {
            if self.has(absorbed, item) {
                self.common[kept].push(item);
            } else {
                self.toggle(kept, item);
            }
        }
        for item in std::mem::take(&mut self.common[absorbed]) {
            self.toggle(absorbed, item);
        }
        let left = self.common[kept].len() as u32;
        let lowered = |old: Prospect| Prospect { at_most: old.at_most.min(left), ..old };
        self.prospects[kept] = self.prospects[kept].drain().map(lowered).collect();
        self.prospects[absorbed].clear();
    }

    /// Finds the latest of the earlier groups that have most in common with this one. It counts in the
    /// most promising block, until one is as good as it promised. What it learns of the others spares
    /// later searches most of their work.
    fn candidate(&mut self, group: usize) -> Option<Candidate> {
        let items = &self.common[group];
        let mut counts = BlockCounts::up_to(items.len());
        loop {
            let mut prospect = self.prospects[group].peek_mut().filter(|it| it.at_most > 0)?;
            let start = prospect.block as usize * SETS_IN_BLOCK;
            counts.count(&self.holders[prospect.block as usize], items);
            let (common, place) = counts.highest_among_first(group - start);
            if common == prospect.at_most as usize {
                let likeness = ((common as u64) << 32) / self.sets[group].len() as u64;
                return Some(Candidate { likeness, group, partner: start + place, common });
            }
            prospect.at_most = common as u32;
        }
    }
}

/// These are the counts of all groups of a block, held as one block for each binary digit, the lowest
/// first. One addition then serves every group.
struct BlockCounts(Vec<Block>);

impl BlockCounts {
    fn up_to(highest: usize) -> Self {
        Self(vec![NO_SETS; highest.max(8).ilog2() as usize + 1])
    }

    /// Counts how many of the items each group has. It adds eight items at a time in a tree of adders,
    /// so that only one carry in eight has to run through the higher digits.
    fn count(&mut self, holders: &[Block], items: &[u32]) {
        let (mut ones, mut twos, mut fours) = (NO_SETS, NO_SETS, NO_SETS);
        self.0.fill(NO_SETS);
        for (done, eight) in items.chunks(8).enumerate() {
            let mut added = [&NO_SETS; 8];
            for (block, item) in added.iter_mut().zip(eight) {
                *block = &holders[*item as usize];
            }
            let mut carries = NO_SETS;
            for word in 0..WORDS_IN_BLOCK {
                let mut add_four = |first: usize| {
                    let one = add(&mut ones[word], added[first][word], added[first + 1][word]);
                    let other =
                        add(&mut ones[word], added[first + 2][word], added[first + 3][word]);
                    add(&mut twos[word], one, other)
                };
                carries[word] = add(&mut fours[word], add_four(0), add_four(4));
            }
            for digit in self.0[3..].iter_mut().take((done + 1).ilog2() as usize + 1) {
                for word in 0..WORDS_IN_BLOCK {
                    carries[word] = add(&mut digit[word], carries[word], 0);
                }
            }
        }
        self.0[..3].copy_from_slice(&[ones, twos, fours]);
    }

    /// The highest count among the first groups of the block, and the last place that has it. From the
    /// highest digit down, the groups that lack a digit drop out, unless all of them do.
    fn highest_among_first(&self, groups: usize) -> (usize, usize) {
        let mut leaders = NO_SETS;
        for (index, word) in leaders.iter_mut().enumerate().take(groups.div_ceil(64)) {
            *word = u64::MAX >> (64 * (index + 1)).saturating_sub(groups);
        }
        let mut highest = 0;
        for (power, digit) in self.0.iter().enumerate().rev() {
            let with_digit: Block = std::array::from_fn(|word| leaders[word] & digit[word]);
            if with_digit.iter().fold(0, |any, word| any | word) != 0 {
                leaders = with_digit;
                highest += 1 << power;
            }
        }
        let word = leaders.iter().rposition(|word| *word != 0).expect("one group always leads");
        (highest, 64 * word + leaders[word].ilog2() as usize)
    }
}

/// Adds two bits to a binary digit, for 64 groups at once, and returns the carries.
#[inline(always)]
fn add(digit: &mut u64, first: u64, second: u64) -> u64 {
    let odd = first ^ second;
    let carries = (first & second) | (odd & *digit);
    *digit ^= odd;
    carries
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tries every pair of groups for each join. The items are below 64.
    fn naive_joins(sets: &[&[u32]]) -> Vec<Join> {
        let as_bits = |set: &&[u32]| set.iter().map(|item| 1u64 << item).sum();
        let mut common: Vec<u64> = sets.iter().map(as_bits).collect();
        let mut joins = Vec::new();
        loop {
            let (mut best, mut best_likeness) = (None, f64::MIN_POSITIVE);
            for kept in 0..sets.len() {
                for absorbed in 0..kept {
                    let shared = (common[kept] & common[absorbed]).count_ones() as usize;
                    let size = sets[kept].len().max(sets[absorbed].len());
                    if shared as f64 / size as f64 >= best_likeness {
                        best_likeness = shared as f64 / size as f64;
                        best = Some(Join { kept, absorbed, percent: (100 * shared / size) as u8 });
                    }
                }
            }
            let Some(join) = best else { break };
            common[join.kept] &= std::mem::take(&mut common[join.absorbed]);
            joins.push(join);
        }
        joins
    }

    fn check(seed: u64, count: usize, items: u32) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut sets: Vec<Vec<u32>> = Vec::new();
        for _ in 0..count {
            let density = random.f64() * 0.7;
            sets.push((0..items).filter(|_| random.f64() < density).collect());
        }
        sets.sort_by_key(Vec::len);
        let sets: Vec<&[u32]> = sets.iter().map(|set| &set[..]).collect();
        let found = joins(&sets);
        assert!(found.len() > count / 2 && found.is_sorted_by(|a, b| a.percent >= b.percent));
        assert_eq!(found, naive_joins(&sets), "seed {seed}");
    }

    #[test]
    fn the_joins_are_those_of_trying_every_pair() {
        for seed in 0..20 {
            check(seed, 50, 8 + 2 * seed as u32);
        }
    }

    #[test]
    fn a_partner_is_found_in_another_block() {
        check(2016, 2 * SETS_IN_BLOCK + 20, 30);
    }
}
