//! Suites, their tests, and how each run ended.

pub mod audit;
pub mod call_path;
pub mod origin;
mod provenance;
pub mod references;
pub mod release_tests;
mod renaming;
mod run;
pub mod run_log;

pub use run::{Cases, Outcome, Run};
use std::collections::BTreeMap;

use super::{
    Audit, CallPaths, CompileError, Dependency, DependencyState, GenerationFacts, GeneratorKind,
    Granularity, ImportSource, ImportedSelection, MutantTrials, Name, Position, Provenance,
    References, ReleaseTests, Reruns, RunLog, RunRef, SuiteOrigin, Technique, Timeline,
    provenance_key,
};
use crate::study::Named;

/// A set of tests of one project, with all that was recorded of them.
#[derive(Debug, Clone, PartialEq)]
pub struct Suite {
    pub name: String,
    pub origin: SuiteOrigin,
    /// How finely its records tell what each test used. `None` if they do not tell it at all.
    pub granularity: Option<Granularity>,
    /// The only techniques that follow from its records. With `None`, each built-in technique does
    /// for which the granularity is fine enough.
    pub limited_to: Option<Vec<Technique>>,
    pub generation: GenerationFacts,
    /// Further facts for people, such as the versions of tools. Nothing decides by them.
    pub notes: Provenance,
    /// How many revisions it covers, from the first. A suite that was added later may lag behind.
    pub recorded: usize,
    /// The tests available at each revision, each with its latest run.
    pub tests: RunLog,
    /// The tests that do not compile at each revision.
    pub errors: Timeline<Name, CompileError>,
    /// How everything outside the program stands that a current trace observed.
    pub states: Timeline<Dependency, DependencyState>,
    /// Which classes its tests and the program name. `None` if that was not recorded.
    pub references: Option<References>,
    /// By the revision at which its tests were run again and again.
    pub reruns: BTreeMap<Position, BTreeMap<Name, Reruns>>,
    /// By the revisions at which the tests that were not selected ran too.
    pub audits: BTreeMap<Position, Audit>,
    /// By the revisions at which the project's own test command ran too.
    pub own_runs: BTreeMap<Position, audit::OwnRun>,
    /// By the revisions at which call paths were taken. At the others they are unknown.
    pub call_paths: BTreeMap<Position, CallPaths>,
    /// By the id of the commit that was mutated.
    pub mutant_trials: BTreeMap<String, MutantTrials>,
    /// In a project of releases, where it is generated anew for each, and nothing is recorded.
    pub tests_by_release: BTreeMap<Position, ReleaseTests>,
    /// The selections that imports have brought. A technique is unknown where it has no entry.
    pub reported: BTreeMap<Technique, BTreeMap<Position, ImportedSelection>>,
    /// By revision, test and case: the cases that a build ran again after they had failed.
    pub retries: BTreeMap<Position, BTreeMap<(Name, Name), Reruns>>,
    /// The whole histories of the tests that [`Self::keep`] has cut short in `tests`.
    pub dropped: RunLog,
}

/// Which tests count, of those that do not compile at every revision.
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
    strum::EnumString,
)]
#[strum(serialize_all = "kebab-case")]
#[strum(parse_err_ty = anyhow::Error, parse_err_fn = BrokenTestPolicy::unknown_name)]
pub enum BrokenTestPolicy {
    /// None, as in Dini et al. (2016).
    Throughout,
    UntilBroken,
    Whenever,
}

impl Suite {
    /// The name of the project's own suite.
    pub const OWN: &str = "mwt";
    /// The name of the suite that has a test for each method of the project's own tests.
    pub const OWN_METHODS: &str = "mwt-methods";
    /// The name of the suite that is recorded at a base, for all its variants.
    pub const POOL: &str = "pool";
    /// Whoever changes how a front end hashes code, or what it observes, must raise this.
    const RULES: &str = "2";

    /// Whether new records can be compared with those that it has.
    pub fn has_current_rules(&self) -> bool {
        self.notes.get(provenance_key::RULES).is_some_and(|rules| rules == Self::RULES)
    }

    /// Notes that the suite goes on under the present rules.
    pub fn adopt_current_rules(&mut self) {
        self.notes.insert(provenance_key::RULES.into(), Self::RULES.into());
    }

    /// An empty suite. One of the project's own notes which rtscope records it.
    pub fn new(name: &str, origin: SuiteOrigin) -> Self {
        let mut notes = Provenance::new();
        if origin.is_of_project() {
            let recorder = format!("rtscope {}", env!("CARGO_PKG_VERSION"));
            notes.insert(provenance_key::RECORDER.into(), recorder);
            notes.insert(provenance_key::RULES.into(), Self::RULES.into());
        }
        Self {
            name: name.into(),
            origin,
            granularity: Some(Granularity::ControlFlow),
            limited_to: None,
            generation: GenerationFacts::default(),
            notes,
            recorded: 0,
            tests: RunLog::default(),
            errors: Timeline::default(),
            states: Timeline::default(),
            references: None,
            reruns: BTreeMap::new(),
            audits: BTreeMap::new(),
            own_runs: BTreeMap::new(),
            call_paths: BTreeMap::new(),
            mutant_trials: BTreeMap::new(),
            tests_by_release: BTreeMap::new(),
            reported: BTreeMap::new(),
            retries: BTreeMap::new(),
            dropped: RunLog::default(),
        }
    }

    /// The first position at which it is not recorded.
    pub fn end(&self) -> Position {
        Position::new(self.recorded)
    }

    pub fn imported_from(&self) -> Option<ImportSource> {
        match self.origin {
            SuiteOrigin::Imported(source) => Some(source),
            _ => None,
        }
    }

    /// Whether it was imported from line coverage, which shows no libraries and has the technique `line`.
    pub fn is_of_line_coverage(&self) -> bool {
        matches!(self.imported_from(), Some(ImportSource::CoveragePy | ImportSource::Lcov))
    }

    pub fn generator(&self) -> Option<GeneratorKind> {
        match self.origin {
            SuiteOrigin::Generated(generator) => Some(generator),
            _ => None,
        }
    }

    /// Whether its records tell which methods each test ran.
    pub fn knows_methods(&self) -> bool {
        self.granularity >= Some(Granularity::Methods)
    }

    /// Whether `name` is another configuration of `family`, as `rgt-b` is of `rgt`.
    pub fn is_variant(name: &str, family: &str) -> bool {
        name != Self::OWN_METHODS
            && name.strip_prefix(family).is_some_and(|rest| rest.starts_with('-'))
    }

    /// Whether it repeats the project's own suite, with a test for each method.
    pub fn is_of_methods(&self) -> bool {
        self.origin == SuiteOrigin::OwnMethods
    }

    /// The test's run at that revision, an audit's included, or else its latest before.
    pub fn latest_run(&self, position: Position, test: &str) -> Option<RunRef<'_>> {
        let audited = self.audits.get(&position).and_then(|audit| audit.runs.get(test));
        audited.map(|run| RunRef::of(position, run)).or_else(|| self.tests.get(position, test))
    }

    /// Whether the test has both passed and failed when it was run again and again at one revision.
    pub fn is_flaky(&self, test: &str) -> bool {
        let mut reruns = self.reruns.values().filter_map(|by_test| by_test.get(test));
        reruns.any(|it| (1..it.runs).contains(&it.failures))
    }

    pub fn always_compiling(&self) -> usize {
        self.tests.names().filter(|test| self.errors.first_event(test).is_none()).count()
    }

    /// Drops the runs of the tests that the policy does not count. It is done on reading, so that a
    /// new commit that breaks a test rewrites nothing in the study.
    pub fn keep(&mut self, keep: BrokenTestPolicy) {
        self.dropped = self.tests.cut(|test| match (keep, self.errors.first_event(test)?) {
            (BrokenTestPolicy::Throughout, _) => Some(Position::FIRST),
            (BrokenTestPolicy::UntilBroken, broken) => Some(broken + 1),
            (BrokenTestPolicy::Whenever, _) => None,
        });
        for (position, paths) in &mut self.call_paths {
            paths.retain(|test, _| self.tests.get(*position, test).is_some());
        }
    }
}

/// Tests that are in the order of their names, and all named by numbers, get the order of those.
pub fn order_numbers<T>(tests: &mut [T], name: impl Fn(&T) -> &Name) {
    if tests.iter().all(|test| name(test).bytes().all(|byte| byte.is_ascii_digit())) {
        tests.sort_by_key(|test| name(test).len());
    }
}
