//! A made-up suite with as many tests and dependencies as in Tables I, II and VI of Dini et al. (2016).

use anyhow::Result;
use fastrand::Rng;
use foldhash::HashMap;

use super::program::{Class, METHODS, class_name, edge_count};
use crate::report::published;
use crate::study::{
    Cases, Cause, Dependency, DependencyKind, DependencyState, Digest, GeneratorKind, Loader, Name,
    Observation, ObservationId, Outcome, Position, RunSummary, Suite, SuiteOrigin, Timeline,
};

/// How many different ways there are through a class. A few of them are common.
const PATHS: f64 = 256.0;
const MOST_EDITED: usize = 20;

/// The shape of a made-up suite: how many tests it has, and how much code each reaches.
pub struct Model {
    name: &'static str,
    classes: usize,
    /// For each class, the tests that use it, each with its path.
    users: Vec<Vec<(usize, u64)>>,
    tests: usize,
    libraries: usize,
    methods_a_class: f64,
    mean_ms: f64,
}

/// Low indexes are the popular ones, as in Zipf's law.
fn popular(classes: usize, random: &mut Rng) -> usize {
    (libm::pow(classes as f64 + 1.0, random.f64()) as usize).clamp(1, classes) - 1
}

fn log_normal(mean: f64, deviation: f64, random: &mut Rng) -> f64 {
    let variance = libm::log(1.0 + (deviation / mean).powi(2));
    let normal = (0..12).map(|_| random.f64()).sum::<f64>() - 6.0;
    mean * libm::exp(normal * variance.sqrt() - variance / 2.0)
}

impl Model {
    /// `None` where the paper has no such suite.
    pub fn new(
        project: &str,
        name: &'static str,
        classes: usize,
        times: f64,
        random: &mut Rng,
    ) -> Option<Self> {
        let own = |measure| published::value(project, name, "", measure);
        let tests = own("test_classes").or(own("tests_compiled"))?;
        let figure = |technique, measure| published::value(project, &name[..3], technique, measure);
        let [mean, deviation, most, libraries] =
            ["dependencies_mean", "dependencies_sd", "dependencies_max", "libraries"]
                .map(|it| figure("file", it));
        let mut model = Self {
            name,
            classes,
            users: vec![Vec::new(); classes],
            tests: (tests * times).round().max(1.0) as usize,
            libraries: libraries? as usize,
            methods_a_class: figure("method", "dependencies_mean")? / mean?,
            mean_ms: own("run_ms").map_or(4.0, |all| all / tests),
        };
        for test in 0..model.tests {
            // The test's own class is one of them.
            let mut lacking =
                log_normal(mean?, deviation?, random).round().clamp(1.0, most?) as usize - 1;
            while lacking > 0 {
                let users = &mut model.users[popular(classes, random)];
                if users.last().is_none_or(|(last, _)| *last != test) {
                    users.push((test, (PATHS * random.f64().powi(3)) as u64));
                    lacking -= 1;
                }
            }
        }
        if name == Suite::OWN {
            model.users.extend((0..model.tests).map(|test| vec![(test, 0)]));
        }
        Some(model)
    }

    pub fn tests(&self) -> usize {
        self.tests
    }

    /// Some that about that share of the tests use.
    pub fn classes_that_reach(&self, share: f64, random: &mut Rng) -> Vec<usize> {
        let (mut chosen, mut unreached) = (Vec::new(), 1.0);
        for _ in 0..MOST_EDITED {
            let class = popular(self.classes, random);
            let then = unreached * (1.0 - self.users[class].len() as f64 / self.tests as f64);
            if (1.0 - (then + unreached) / 2.0 <= share) && !chosen.contains(&class) {
                chosen.push(class);
                unreached = then;
            }
        }
        chosen
    }

    fn edges(&self, class: &Class, path: u64) -> Box<[u8]> {
        let (mut crossed, mut entry) = (Vec::new(), 0);
        for (method, conditions) in class.methods.iter().enumerate() {
            let mut random = Rng::with_seed((class.index as u64) << 32 | path << 8 | method as u64);
            if random.f64() * (METHODS as f64) < self.methods_a_class {
                crossed.push(entry);
                for first in (entry + 1..).step_by(3).take(conditions.len()) {
                    crossed.extend(if random.bool() {
                        vec![first, first + 2]
                    } else {
                        vec![first + 1]
                    });
                }
            }
            entry += edge_count(conditions.len());
        }
        Observation::new(Dependency::global(DependencyKind::Unit, ""), Cause::Code, crossed).edges
    }

    /// A test runs at each commit that sets a class which it uses.
    pub fn record(&self, commits: &[Vec<Class>], random: &mut Rng) -> Result<Suite> {
        let is_manual = self.name == Suite::OWN;
        let name = |test: usize| {
            if is_manual {
                class_name(self.classes + test, true)
            } else {
                format!("{}.RegressionTest{test}", self.name.replace('-', "")).into()
            }
        };
        let names: Vec<Name> = (0..self.tests).map(name).collect();
        let mut loader = Loader::new(names.iter().map(|name| (name.clone(), [0; 2])));
        let states = self.observe_the_rest(&mut loader, &names, random);

        let mut known: HashMap<(usize, u64), (Box<[u8]>, _)> = HashMap::default();
        for (position, classes) in Position::enumerate(commits) {
            let mut is_run = vec![position == Position::FIRST; self.tests];
            for class in classes.iter().filter(|class| class.index < self.users.len()) {
                let unit = class_name(class.index, class.index >= self.classes);
                let key = loader.dependency(Dependency::global(DependencyKind::Unit, unit));
                let mut renewed: HashMap<u64, Option<ObservationId>> = HashMap::default();
                for &(test, path) in &self.users[class.index] {
                    let observation_id = *renewed.entry(path).or_insert_with(|| {
                        let edges = self.edges(class, path);
                        known.get(&(class.index, path)).is_none_or(|old| old.0 != edges).then(
                            || {
                                let observation_id =
                                    loader.add_observation(key, Some(Cause::Code), &edges);
                                known.insert((class.index, path), (edges, observation_id));
                                observation_id
                            },
                        )
                    });
                    loader.observe(test, observation_id.into_iter());
                    is_run[test] = true;
                }
            }
            let run = (0..self.tests).filter(|test| is_run[*test]);
            let mut runs: Vec<(u32, usize)> = run
                .map(|test| (log_normal(self.mean_ms, self.mean_ms, random) as u32, test))
                .collect();
            runs.sort_unstable();
            for (duration_ms, test) in runs {
                let (outcome, cases) =
                    (Outcome::Passed, Some(Cases { total: 1, failed: 0, skipped: 0 }));
                let ending = RunSummary {
                    outcome,
                    duration_ms: Some(duration_ms),
                    cases,
                    message: None,
                    is_traced: true,
                    is_carried: false,
                };
                loader.end(position, Some(ending), [test].into_iter())?;
            }
        }
        let origin = if is_manual {
            SuiteOrigin::Own
        } else if self.name.starts_with("rgt") {
            SuiteOrigin::Generated(GeneratorKind::Random)
        } else {
            SuiteOrigin::Generated(GeneratorKind::SearchBased)
        };
        let mut suite = Suite {
            recorded: commits.len(),
            tests: loader.finish()?,
            states,
            ..Suite::new(self.name, origin)
        };
        if !is_manual {
            suite.generation.tests = Some(self.tests as u64);
        }
        Ok(suite)
    }

    /// The harness, libraries, and a generated test's own source, none of which ever change.
    fn observe_the_rest(
        &self,
        loader: &mut Loader,
        names: &[Name],
        random: &mut Rng,
    ) -> Timeline<Dependency, DependencyState> {
        let mut states = Vec::new();
        let mut add = |loader: &mut Loader, dependency: Dependency, cause: Cause| {
            let state =
                DependencyState { digest: Some(Digest::of(&*dependency.name)), label: None };
            states.push((Position::FIRST, dependency.clone(), Some(state)));
            let key = loader.dependency(dependency);
            loader.add_observation(key, Some(cause), &[])
        };
        let harness = ["JDK", "JUnit"]
            .map(|it| add(loader, Dependency::global(DependencyKind::Setting, it), Cause::Harness));
        let library = |nth| {
            add(
                loader,
                Dependency::global(DependencyKind::Library, format!("library{nth}")),
                Cause::Library,
            )
        };
        let libraries: Vec<ObservationId> = (0..self.libraries).map(library).collect();
        for (test, name) in names.iter().enumerate() {
            let own = Dependency::new(DependencyKind::TestCode, self.name, name.clone());
            let own = (self.name != Suite::OWN).then(|| add(loader, own, Cause::Code));
            let used = libraries.iter().copied().filter(|_| random.f64() < 0.2);
            loader.observe(test, harness.into_iter().chain(own).chain(used));
        }
        Timeline::of(states)
    }
}
