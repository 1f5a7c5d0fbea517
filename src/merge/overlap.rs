//! Whether two parts of a project say the same of the commits that both hold.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};

use crate::study::{
    DependencyKind, GenerationFacts, Name, Named, Position, Project, RunRef, Suite, provenance_key,
};

/// Two parts of one project, of which the later starts at a commit of the earlier.
pub struct Overlap<'a> {
    pub earlier: &'a Project,
    pub later: &'a Project,
    /// Where the later part starts in the earlier.
    pub offset: usize,
}

impl Overlap<'_> {
    /// Fails where they cannot be joined. Returns the differences that flakiness could explain.
    pub fn check(&self) -> Result<Vec<String>> {
        let pairs = self.earlier.revisions[self.offset..].iter().zip(&self.later.revisions);
        for (position, (earlier, later)) in self.later.positions().zip(pairs) {
            let (id, other) = (earlier.short_id(), later.short_id());
            ensure!(earlier.id == later.id, "one goes on with {id}, and the other with {other}");
            ensure!(earlier.built == later.built, "{id} builds in only one of them");
            if earlier.built {
                let units =
                    [self.earlier.units.at(position + self.offset), self.later.units.at(position)];
                if let Some(unit) = first_difference(units, PartialEq::eq) {
                    bail!(
                        "at {id}, {unit} is other code; was it built with another JDK or compiler?"
                    );
                }
            }
        }
        self.ensure_baseline(self.earlier.revisions.len(), "they share no commit that builds")?;

        let mut unsteady = Vec::new();
        for later in &self.later.suites {
            let earlier = self.earlier.suites.iter().find(|suite| suite.name == later.name);
            let recorded = earlier.map_or(0, |suite| suite.recorded);
            let gap = format!("the suite {} has a gap between them", later.name);
            ensure!(recorded >= self.offset, gap);
            self.ensure_baseline(recorded, &gap)?;
            if let Some(earlier) = earlier {
                check_provenance((self.earlier, earlier), (self.later, later))?;
                let shared = 0..later.recorded.min(recorded - self.offset);
                for position in Position::range(shared).filter(|at| self.later.revisions[*at].built)
                {
                    unsteady.extend(self.check_suite([earlier, later], position)?);
                }
            }
        }
        Ok(unsteady)
    }

    /// What follows the first `count` revisions must have been compared with the last that built.
    fn ensure_baseline(&self, count: usize, problem: &str) -> Result<()> {
        let baseline = self.earlier.revisions[..count].iter().rposition(|revision| revision.built);
        ensure!(baseline.is_none_or(|position| position >= self.offset), "{problem}");
        Ok(())
    }

    /// Compares one suite at one shared commit. Returns the differences that flakiness could
    /// explain.
    fn check_suite(
        &self,
        [earlier, later]: [&Suite; 2],
        position: Position,
    ) -> Result<Vec<String>> {
        let place = format!("at {}, in {}", self.later.revisions[position].short_id(), later.name);
        let sides = [(earlier, position + self.offset), (later, position)];
        let missing = first_difference(sides.map(|(it, at)| it.tests.at(at)), |_, _| true);
        let broken = first_difference(sides.map(|(it, at)| it.errors.at(at)), |_, _| true);
        if let Some(test) = missing.or(broken) {
            bail!("{place}, only one of them has the test {test}");
        }

        let mut unsteady = Vec::new();
        for (dependency, state) in later.states.at(position) {
            let before = earlier.states.get(position + self.offset, dependency);
            let Some(before) = before.filter(|before| before.digest != state.digest) else {
                continue;
            };
            let labels = before.version().zip(state.version()).filter(|(a, b)| a != b);
            let difference = format!(
                "{place}, the {} {} differs{}",
                dependency.kind.name(),
                dependency.name,
                labels.map(|(a, b)| format!(" ({a} against {b})")).unwrap_or_default()
            );
            // A change back to the earlier part's content would then look like no change.
            let returns =
                later.states.history(dependency).any(|(_, it)| it.digest == before.digest);
            let is_installed =
                matches!(dependency.kind, DependencyKind::Setting | DependencyKind::TestCode);
            ensure!(!is_installed && !returns, difference);
            unsteady.push(difference);
        }
        for (test, run) in later.tests.at(position) {
            let before = earlier.tests.get(position + self.offset, test);
            if let Some(before) = before.filter(|before| before.ending() != run.ending()) {
                let [before, now] = [before, run].map(ending);
                unsteady.push(format!("{place}, {test} {before} in one and {now} in the other"));
            }
        }
        Ok(unsteady)
    }
}

/// Returns the first name that only one side has, or whose values are not alike.
fn first_difference<'t, V>(
    [earlier, mut later]: [impl Iterator<Item = (&'t Name, V)>; 2],
    is_alike: impl Fn(&V, &V) -> bool,
) -> Option<&'t Name> {
    let mut earlier: BTreeMap<&Name, V> = earlier.collect();
    let found =
        later.find(|(key, value)| earlier.remove(*key).is_none_or(|it| !is_alike(&it, value)));
    found.map(|(key, _)| key).or(earlier.into_keys().next())
}

/// Fails unless a suite was made and recorded alike in both of its projects.
fn check_provenance(earlier: (&Project, &Suite), later: (&Project, &Suite)) -> Result<()> {
    let name = &later.1.name;
    ensure!(earlier.1.origin.kind() == later.1.origin.kind(), "the suite {name} is of two kinds");
    let (earlier, later) = (earlier.0.provenance(earlier.1), later.0.provenance(later.1));
    // Each part takes a folder of tests to be written for its own first commit.
    let may_differ = [provenance_key::RECORDER, GenerationFacts::WRITTEN_AT];
    for (key, value) in later.iter().filter(|(key, _)| !may_differ.contains(&&***key)) {
        if let Some(other) = earlier.get(key).filter(|other| *other != value) {
            bail!("the suite {name} has {key} {other:?} in one and {value:?} in the other");
        }
    }
    Ok(())
}

fn ending(run: RunRef<'_>) -> String {
    match run.ending() {
        (outcome, 0 | 1) => outcome.name().replace('_', " "),
        (outcome, cases) => format!("{} in {cases} cases", outcome.name()),
    }
}
