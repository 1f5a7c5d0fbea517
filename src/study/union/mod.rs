//! Several suites read as one: `mwt+rgt`, or `rgt-all` for `rgt` and every `rgt-…`.

mod states;
#[cfg(test)]
mod sum_tests;

use std::collections::BTreeMap;

use super::{MutantTrials, Name, Position, Project, Suite, SuiteOrigin, Technique};

impl Project {
    /// The suites that a name stands for; `None` if any part of it stands for none.
    pub fn parts(&self, name: &str) -> Option<Vec<&Suite>> {
        let means = |part: &str, suite: &Suite| match part.strip_suffix("-all") {
            Some(family) => suite.name == family || Suite::is_variant(&suite.name, family),
            None => suite.name == part,
        };
        let stored = || self.suites.iter().filter(|suite| suite.origin != SuiteOrigin::Union);
        let is_known = name.split('+').all(|part| stored().any(|suite| means(part, suite)));
        let is_meant = |suite: &&Suite| name.split('+').any(|part| means(part, suite));
        is_known.then(|| stored().filter(is_meant).collect())
    }

    /// A suite that selects at each revision exactly what its parts do. `None` if the project lacks
    /// a part of it.
    pub fn union(&self, name: &str) -> Option<Suite> {
        let parts = self.parts(name)?;
        let recorded = parts.iter().map(|part| part.recorded).min().unwrap_or(0);
        let parts = states::kept_apart(self, &parts, recorded);
        let parts: Vec<&Suite> = parts.iter().map(AsRef::as_ref).collect();
        Some(union(name, &parts, recorded))
    }

    /// Does nothing if the project has that suite, or lacks a part of it.
    pub fn add_union(&mut self, name: &str) {
        if self.suites.iter().all(|suite| suite.name != name) {
            self.suites.extend(self.union(name));
        }
    }

    /// The unions that Tables XI and XII of Dini et al. (2016) have: `mwt` with each other family
    /// of suites.
    pub fn usual_unions(&self) -> Vec<String> {
        let stored = || self.suites.iter().filter(|suite| suite.origin != SuiteOrigin::Union);
        let is_own = |name: &str| [Suite::OWN, Suite::OWN_METHODS].contains(&name);
        let names = || stored().map(|suite| &*suite.name).filter(|name| !is_own(name));
        let is_variant = Suite::is_variant;
        let mut unions = Vec::new();
        for family in names().filter(|name| !names().any(|other| is_variant(name, other))) {
            unions.push(format!("{}+{family}", Suite::OWN));
            if names().any(|name| is_variant(name, family)) {
                unions.extend([format!("{family}-all"), format!("{}+{family}-all", Suite::OWN)]);
            }
        }
        unions.retain(|name| self.parts(name).is_some());
        unions
    }
}

fn union(name: &str, parts: &[&Suite], recorded: usize) -> Suite {
    let mut union = Suite::new(name, SuiteOrigin::Union);
    union.recorded = recorded;
    let derived = parts.iter().flat_map(|part| part.derived());
    let common = derived.filter(|it| parts.iter().all(|part| part.derives(*it)));
    union.limited_to = Some(Technique::in_order(common));
    union.granularity = parts.iter().map(|part| part.granularity).min().flatten();
    for part in parts {
        let named = |test: &Name| name_in_union(parts, part, test);
        union.tests.append(&part.tests, Position::FIRST..union.end(), 0, named);
        if let Some(own) = &part.references {
            union.references.get_or_insert_default().absorb(own, named);
        }
        for (technique, own) in &part.reported {
            let is_known = |at: &Position| {
                parts
                    .iter()
                    .all(|part| part.reported.get(technique).is_some_and(|it| it.contains_key(at)))
            };
            for (position, reported) in own.iter().filter(|it| is_known(it.0)) {
                let all =
                    union.reported.entry(*technique).or_default().entry(*position).or_default();
                all.tests.extend(reported.tests.iter().map(named));
            }
        }
        let has_paths = |at: &Position| parts.iter().all(|part| part.call_paths.contains_key(at));
        for (position, own) in part.call_paths.range(..union.end()).filter(|it| has_paths(it.0)) {
            let all = union.call_paths.entry(*position).or_default();
            all.extend(own.iter().map(|(test, paths)| (named(test), paths.clone())));
        }
        let is_audited = |at: &Position| parts.iter().all(|part| part.audits.contains_key(at));
        for (position, own) in part.audits.range(..union.end()).filter(|it| is_audited(it.0)) {
            let all = union.audits.entry(*position).or_default();
            all.runs.extend(own.runs.iter().map(|(test, run)| (named(test), run.clone())));
            all.rechecks.extend(own.rechecks.iter().map(|(test, it)| (named(test), *it)));
        }
    }
    union.mutant_trials = mutant_trials(parts);
    union.states = states::merged(parts, recorded);
    union
}

/// A test gets the name of its suite if another part has a test of the same name.
fn name_in_union(parts: &[&Suite], part: &Suite, test: &Name) -> Name {
    let mut others = parts.iter().filter(|other| other.name != part.name);
    if others.any(|other| other.tests.history(test).is_some()) {
        format!("{test}@{}", part.name).into()
    } else {
        test.clone()
    }
}

/// The trials of the mutants that every part has tried.
fn mutant_trials(parts: &[&Suite]) -> BTreeMap<String, MutantTrials> {
    let mut all: BTreeMap<String, MutantTrials> = BTreeMap::new();
    for part in parts {
        let named = |test: &Name| name_in_union(parts, part, test);
        for (commit, own) in &part.mutant_trials {
            let joined = all.entry(commit.clone()).or_default();
            joined.left_out.extend(own.left_out.iter().map(named));
            for (number, trial) in &own.trials {
                let of_each =
                    parts.iter().map(|it| it.mutant_trials.get(commit)?.trials.get(number));
                let Some(of_each) = of_each.collect::<Option<Vec<_>>>() else { continue };
                let joined = joined.trials.entry(*number).or_default();
                joined.is_audited = of_each.iter().all(|it| it.is_audited);
                joined.failed.extend(trial.failed.iter().map(named));
                joined.timed_out.extend(trial.timed_out.iter().map(named));
                joined.not_run.extend(trial.not_run.iter().map(named));
            }
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::measure::{ProjectChanges, Ratio, Series};
    use crate::study::{Suite, toy};

    proptest! {
        #![proptest_config(toy::seeded(20))]

        #[test]
        fn a_union_has_the_call_paths_of_its_parts_where_all_of_them_know_theirs(history in toy::histories()) {
            let mut project = toy::with_call_paths(toy::project("toy", &history), &history);
            let mut other = Suite { name: "rgt".into(), ..project.suites[0].clone() };
            other.call_paths.pop_first();
            project.suites.push(other.clone());
            let union = project.union("mwt+rgt").unwrap();
            prop_assert!(union.call_paths.keys().eq(other.call_paths.keys()));
            for (position, by_test) in &other.call_paths {
                prop_assert_eq!(union.call_paths[position].len(), 2 * by_test.len());
                for (test, paths) in by_test {
                    prop_assert_eq!(&union.call_paths[position][&*format!("{test}@rgt")], paths);
                }
            }
        }

        #[test]
        fn a_union_selects_what_its_parts_do_although_their_tests_share_names(history in toy::histories()) {
            let mut project = toy::project("toy", &history);
            for name in ["rgt", "rgt-b", "rgtx", "mwt-methods"] {
                project.suites.push(Suite { name: name.into(), ..project.suites[0].clone() });
            }
            prop_assert_eq!(project.usual_unions(), ["mwt+rgt", "rgt-all", "mwt+rgt-all", "mwt+rgtx"]);
            for name in &["mwt+sgt", "rgt", "mwt+rgt+rgt-all"] { project.add_union(name); }
            prop_assert_eq!(project.suites.len(), 6);
            let [one, three] = [0, 5].map(|suite| Series::of(&project, &project.suites[suite], &[].into()));
            let parts = project.parts("mwt+rgt-all").unwrap();
            prop_assert_eq!(&Series::along(&ProjectChanges::of(&project), &project, &parts, &[].into()).counts, &three.counts);
            for &technique in toy::TECHNIQUES {
                prop_assert_eq!(three.selections(technique), one.selections(technique).map(|it| 3 * it));
                let pooled = |series: &Series| series.ratio_pct(Ratio::Pooled, technique).value().map(f64::round);
                prop_assert_eq!(pooled(&three), pooled(&one));
            }
        }
    }
}
