//! Compares rtscope's records with a run of the project's own test command.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::Replay;
use crate::collect::languages::build_outcome::BuildOutcome;
use crate::study::{Cases, Dependency, DependencyKind, Name, OwnRun, Position, Project, Suite};
use crate::text;

impl Replay<'_> {
    /// Runs the command in a clean checkout of a stored revision. If any test differs, both the
    /// command and rtscope run once more, and only what differs every time counts. So a flaky test
    /// is no difference.
    pub fn compare_with_own_run(
        &mut self,
        project: &mut Project,
        position: Position,
    ) -> Result<()> {
        let (id, suite) = (&project.revisions[position].id, &project.suites[0]);
        let mut own_run = self.own_run(id, suite, position)?;
        if !own_run.differences.is_empty() {
            self.drop_if_we_agree_now(project, position, &mut own_run)?;
        }
        let (id, suite) = (&project.revisions[position].id, &mut project.suites[0]);
        if !own_run.differences.is_empty() {
            let again = self.own_run(id, suite, position)?;
            own_run
                .differences
                .retain(|test, _| again.tests.is_none() || again.differences.contains_key(test));
        }
        let place = format!("At commit {}, the project's own test command", position.number());
        match (own_run.tests, own_run.differences.len()) {
            (None, _) => {}
            (Some(tests), 0) => self
                .progress
                .say(&format!("{place} agrees on {}.", text::count(tests as usize, "test"))),
            (Some(_), count) => {
                self.progress.warn(&format!(
                    "{place} differs for {}; see `rtscope check`",
                    text::count(count, "test")
                ));
            }
        }
        suite.own_runs.insert(position, own_run);
        Ok(())
    }

    /// Runs the differing tests again, and drops those that now end as they did in the build.
    fn drop_if_we_agree_now(
        &mut self,
        project: &mut Project,
        position: Position,
        own_run: &mut OwnRun,
    ) -> Result<()> {
        self.builder.forget()?;
        let mut build = self.builder.build_for_suite(project, 0, position)?;
        let runner = build.runner(Suite::OWN)?;
        let jobs = runner.jobs(&mut own_run.differences.keys());
        for (job, run) in jobs.iter().zip(runner.run(&jobs)?) {
            if run.cases.is_some() && own_run.differences[&job.test] == run.cases {
                own_run.differences.remove(&job.test);
            }
        }
        Ok(())
    }

    fn own_run(&mut self, id: &str, suite: &Suite, position: Position) -> Result<OwnRun> {
        match self.builder.run_own_tests(id)? {
            BuildOutcome::Built(reported) => Ok(compare(suite, position, reported)),
            BuildOutcome::Failed(log) => {
                let why = self.language.describe_failed_build(&log);
                self.progress.warn(&format!(
                    "the project's own test command fails at commit {}. {why}",
                    position.number()
                ));
                Ok(OwnRun::default())
            }
        }
    }
}

fn compare(suite: &Suite, position: Position, mut reported: BTreeMap<Name, Cases>) -> OwnRun {
    let recorded: BTreeSet<&Name> = suite.tests.at(position).map(|(test, _)| test).collect();
    // A suite of classes may be reported under the names of those, which are no tests themselves.
    let strangers: Vec<Name> =
        reported.keys().filter(|it| !recorded.contains(it)).cloned().collect();
    let unreported: Vec<&Name> =
        recorded.iter().copied().filter(|it| !reported.contains_key(*it)).collect();
    for class in strangers {
        let unit = Dependency::global(DependencyKind::Unit, class.clone());
        let has_run_it = |test: &&&Name| {
            suite.tests.get(position, test).is_some_and(|run| run.edges(&unit).is_some())
        };
        if let Some(test) = unreported.iter().find(has_run_it)
            && let Some(cases) = reported.remove(&class)
        {
            reported.entry(Name::clone(test)).or_default().add(cases);
        }
    }

    let mut differences = BTreeMap::new();
    for test in recorded.into_iter().chain(reported.keys()) {
        let (ours, theirs) = (suite.latest_run(position, test), reported.get(test).copied());
        // A class that is skipped as a whole is reported as one case, as all its cases, or not at all.
        let is_skipped = |cases: Option<Cases>| cases.is_none_or(|it| it.skipped == it.total);
        let is_same = match ours.map(|run| run.cases) {
            Some(None) => false,
            ours => ours.flatten() == theirs || is_skipped(ours.flatten()) && is_skipped(theirs),
        };
        if !is_same {
            differences.insert(test.clone(), theirs);
        }
    }
    OwnRun { tests: Some(reported.len() as u32), differences }
}
