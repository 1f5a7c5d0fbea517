//! Small suites drawn from a pool, and how much of them each technique selects: the experiment of
//! Frankl et al. (2003).

use std::collections::HashMap;

use crate::measure::statistics::mean;
use crate::select::{Ignored, Selection, Technique, TestSelection};
use crate::study::{Dependency, DependencyKind, Name, Position, Project, Suite};

/// The two kinds of suite that are drawn from a pool.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::VariantArray,
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Adequacy {
    /// It takes every branch that the pool takes.
    #[strum(serialize = "branch-adequate")]
    Branches,
    /// As large as one of those.
    Random,
}

/// How many suites to draw, and with which seed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SamplingParams {
    /// Of each adequacy.
    pub suites: u32,
    pub seed: u64,
}

impl SamplingParams {
    pub const USUAL: Self = Self { suites: 500, seed: 2003 };
}

/// The tests of one drawn suite, as indexes into the pool.
type Members = Vec<usize>;
/// The branches that one test takes: the words of a bitmap over all branches that are not zero,
/// each with its index.
type Taken = Vec<(usize, u64)>;

/// The suites that were drawn from one pool, and what each revision selects of them.
#[derive(Default)]
pub struct SampledSuites {
    pub pool: Vec<Name>,
    suites: [Vec<Members>; 2],
    /// For each revision that is compared with another.
    pub points: Vec<Point>,
}

/// What one revision selects of the drawn suites, on average, for each kind of suite.
pub struct Point {
    pub position: Position,
    means: [Means; 2],
}

/// What each technique selects at one revision: the means over the suites of one kind that have a
/// test there.
pub struct Means {
    selected_pct: [f64; Technique::BUILT_IN.len()],
    selected_ms: [Option<f64>; Technique::BUILT_IN.len()],
    pub all_ms: Option<f64>,
}

impl Point {
    pub fn of(&self, adequacy: Adequacy) -> &Means {
        &self.means[adequacy as usize]
    }
}

impl Means {
    fn of(suites: &[Members], test_selections: &[Option<&TestSelection>]) -> Option<Self> {
        let present =
            |members: &Members| members.iter().filter_map(|test| test_selections[*test]).collect();
        let suites: Vec<Vec<&TestSelection>> =
            suites.iter().map(present).filter(|it: &Vec<_>| !it.is_empty()).collect();
        // Techniques go by their indexes here, as these loops run millions of times.
        let share = |technique: usize| {
            let of = |suite: &Vec<&TestSelection>| {
                100.0 * suite.iter().filter(|it| it.is_selected_by_index(technique)).count() as f64
                    / suite.len() as f64
            };
            suites.iter().map(of).sum::<f64>() / suites.len() as f64
        };
        let time = |technique: Option<usize>| {
            let run = suites
                .iter()
                .flatten()
                .filter(|it| technique.is_none_or(|by| it.is_selected_by_index(by)));
            let sum: u64 = run.map(|it| it.duration_ms.map(u64::from)).sum::<Option<u64>>()?;
            Some(sum as f64 / suites.len() as f64)
        };
        (!suites.is_empty()).then(|| Self {
            selected_pct: std::array::from_fn(share),
            selected_ms: std::array::from_fn(|nth| time(Some(nth))),
            all_ms: time(None),
        })
    }

    pub fn selected_pct(&self, technique: Technique) -> f64 {
        self.selected_pct[technique.index()]
    }

    pub fn selected_ms(&self, technique: Technique) -> Option<f64> {
        self.selected_ms[technique.index()]
    }
}

impl SampledSuites {
    /// The pool is the suite where it was last recorded. Without branches, nothing is drawn.
    pub fn of(project: &Project, suite: &Suite, ignored: &Ignored, draws: SamplingParams) -> Self {
        let has_control_flow =
            [Technique::BLOCK, Technique::EDGE].iter().all(|it| suite.derives(*it));
        let (Some(last), true) = (project.last_of(suite), has_control_flow) else {
            return Self::default();
        };
        let pool: Vec<Name> = suite.tests.at(last).map(|(test, _)| test.clone()).collect();
        let suites = draw(&branches_taken(project, suite, last), draws);
        let point = |position: Position| {
            project.revisions[position].baseline?;
            let selection = Selection::of(project, suite, position, ignored)?;
            let by_name: HashMap<&Name, &TestSelection> =
                selection.test_selections.iter().map(|it| (&it.test, it)).collect();
            let test_selections: Vec<_> =
                pool.iter().map(|test| by_name.get(test).copied()).collect();
            let [adequate, random] = suites.each_ref().map(|all| Means::of(all, &test_selections));
            Some(Point { position, means: [adequate?, random?] })
        };
        Self {
            points: Position::range(0..suite.recorded).filter_map(point).collect(),
            pool,
            suites,
        }
    }

    pub fn suites(&self, adequacy: Adequacy) -> &[Members] {
        &self.suites[adequacy as usize]
    }

    pub fn mean_size(&self) -> Option<f64> {
        mean(&self.suites[0].iter().map(|members| members.len() as f64).collect::<Vec<_>>())
    }
}

fn branches_taken(project: &Project, suite: &Suite, position: Position) -> Vec<Taken> {
    let (mut units, mut next_word) = (HashMap::new(), 0);
    for (name, version) in project.program(position).versions() {
        if let Some(counters) = &version.unit.counters
            && !version.source_location.is_test
        {
            let key = suite.tests.key(&Dependency::global(DependencyKind::Unit, name.clone()));
            units.insert(key, (next_word, &counters.branches));
            next_word += counters.branches.len().div_ceil(64);
        }
    }
    let mut all = Vec::new();
    suite.tests.each_trace(position, |_, _, trace| {
        let taken = all.push_mut(Taken::new());
        for seen in trace.into_iter().flat_map(|trace| trace.all()) {
            let Some((first_word, branches)) = units.get(&Some(seen.key)) else { continue };
            let add = |word: u64, edges: &Vec<u32>| {
                word << 1 | u64::from(edges.iter().any(|edge| seen.crossed(*edge)))
            };
            let words = branches.chunks(64).map(|branches| branches.iter().fold(0, add));
            taken.extend((*first_word..).zip(words).filter(|(_, word)| *word != 0));
        }
    });
    all
}

/// Draws the adequate suites and the random ones. An adequate suite tries the tests in a random
/// order, and keeps each that adds a branch, until it covers what the pool covers. The nth random
/// suite is as large as the nth adequate one.
fn draw(pool: &[Taken], draws: SamplingParams) -> [Vec<Members>; 2] {
    let words = pool.iter().flatten().map(|(index, _)| index + 1).max().unwrap_or(0);
    let add = |covered: &mut [u64], taken: &Taken| -> u32 {
        let gain = |&(index, word): &(usize, u64)| {
            let new = word & !covered[index];
            covered[index] |= new;
            new.count_ones()
        };
        taken.iter().map(gain).sum()
    };
    let mut covered = vec![0; words];
    let reachable: u32 = pool.iter().map(|taken| add(&mut covered, taken)).sum();

    let mut random = fastrand::Rng::with_seed(draws.seed);
    let mut order: Members = (0..pool.len()).collect();
    // Shuffles only as far as is needed. In 32 bits, so that every machine draws alike.
    let mut pick = |nth: usize| {
        order.swap(nth, random.u32(nth as u32..pool.len() as u32) as usize);
        order[nth]
    };
    let mut all: [Vec<Members>; 2] = Default::default();
    if reachable == 0 {
        return all;
    }
    for _ in 0..draws.suites {
        covered.fill(0);
        let (mut members, mut missing, mut tried) = (Members::new(), reachable, 0);
        while missing > 0 {
            let test = pick(tried);
            let gain = add(&mut covered, &pool[test]);
            if gain > 0 {
                members.push(test);
            }
            (missing, tried) = (missing - gain, tried + 1);
        }
        all[Adequacy::Random as usize].push((0..members.len()).map(&mut pick).collect());
        all[Adequacy::Branches as usize].push(members);
    }
    all
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;
    use crate::study::toy;

    proptest! {
        #![proptest_config(toy::seeded(60))]

        #[test]
        fn adequate_suites_cover_the_pool_with_no_idle_step_and_random_ones_match_their_size(
            words in prop::collection::vec((0usize..3, 0u64..256), 1..30),
            seed: u64,
        ) {
            let pool: Vec<Taken> = words.iter().map(|it| [*it].into_iter().filter(|it| it.1 != 0).collect()).collect();
            let covered = |tests: &[usize]| -> BTreeSet<(usize, u32)> {
                let bits = |&(index, word): &(usize, u64)| (0..8).filter(move |bit| word >> bit & 1 == 1).map(move |bit| (index, bit));
                tests.iter().flat_map(|test| pool[*test].iter().flat_map(bits)).collect()
            };
            let whole = covered(&(0..pool.len()).collect::<Vec<_>>());
            let draws = SamplingParams { suites: 20, seed };
            let [adequate, random] = draw(&pool, draws);
            prop_assert_eq!(adequate.len(), if whole.is_empty() { 0 } else { 20 });
            for (adequate, random) in adequate.iter().zip(&random) {
                prop_assert_eq!(&covered(adequate), &whole);
                prop_assert!((1..=adequate.len()).all(|n| covered(&adequate[..n]) != covered(&adequate[..n - 1])));
                prop_assert_eq!(random.iter().collect::<BTreeSet<_>>().len(), adequate.len());
            }
            prop_assert_eq!(draw(&pool, draws), [adequate, random]);
        }
    }

    #[test]
    fn a_random_suite_takes_every_test_equally_often_and_an_adequate_one_the_rare_test_always() {
        let mut pool = vec![vec![(0, 1)]; 10];
        pool[3] = vec![(0, 2)];
        let [adequate, random] = draw(&pool, SamplingParams { suites: 2000, seed: 1 });
        assert!(adequate.iter().all(|suite| suite.len() == 2 && suite.contains(&3)));
        for test in 0..10 {
            let count = random.iter().filter(|suite| suite.contains(&test)).count();
            assert!((340..460).contains(&count), "test {test} is in {count} suites");
        }
    }
}
