//! What all other code takes for granted of a project, and a damaged file may not give.

use anyhow::{Result, ensure};

use super::{Implementation, MutantTrials, Position, Project, Reruns, Suite};

impl Project {
    pub fn check_consistency(&self) -> Result<()> {
        for suite in &self.suites {
            self.check_suite(suite)?;
        }
        Ok(())
    }

    /// Unpacks every control-flow graph and checks it. That is too slow to do on every reading.
    pub fn check_bodies(&self) -> Result<()> {
        for member in self.units.values().flat_map(|version| &version.unit.members) {
            if let Implementation::Code { body, edges } = member.implementation {
                let counted = self.bodies.get(&body).map(|body| body.edge_count());
                ensure!(counted == Some(edges as usize), "a method's graph is garbled");
            }
        }
        Ok(())
    }

    fn check_suite(&self, suite: &Suite) -> Result<()> {
        let mut positions = (suite.errors.positions().chain(suite.tests.last_position()))
            .chain(suite.states.positions())
            .chain(suite.reruns.keys().chain(suite.retries.keys()).copied())
            .chain(suite.call_paths.keys().chain(suite.own_runs.keys()).copied())
            .chain(suite.reported.values().flat_map(|all| all.keys().copied()))
            .chain(suite.end().previous());
        let exists = |position: Position| position < self.end();
        ensure!(positions.all(exists), "a suite has data of a revision that is not there");
        let is_comparable = |position: &Position| {
            let revision = self.revisions[..suite.recorded].get(position.index());
            revision.is_some_and(|revision| revision.built && revision.baseline.is_some())
        };
        ensure!(suite.audits.keys().all(is_comparable), "an audit has no two revisions to compare");

        for (commit, MutantTrials { trials, .. }) in &suite.mutant_trials {
            let drawn = self.mutant_samples.get(commit).map(|sample| &sample.mutants);
            let is_drawn = |number| drawn.is_some_and(|drawn| drawn.contains_key(number));
            ensure!(trials.keys().all(is_drawn), "a suite has tried a mutant that is not there");
        }

        let rechecks = suite.audits.values().flat_map(|audit| audit.rechecks.values());
        let tests_by_release =
            suite.tests_by_release.values().flat_map(|release_tests| release_tests.tests());
        let mut reruns = (suite.reruns.values().flat_map(|all| all.values().copied()))
            .chain(suite.retries.values().flat_map(|all| all.values().copied()))
            .chain(rechecks.flat_map(|recheck| [recheck.before, recheck.after]))
            .chain(tests_by_release.filter_map(|test| test.reruns));
        ensure!(
            reruns.all(|Reruns { runs, failures }| failures <= runs),
            "a test failed more often than it ran"
        );
        Ok(())
    }
}
