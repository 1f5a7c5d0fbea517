//! Draws mutants at one commit, and tries each with every suite. Each trial is stored as soon as it
//! is done, so that an interrupted collection can go on.

#[cfg(test)]
mod tests;
mod trial;

use std::collections::BTreeSet;
use std::sync::mpsc;

use anyhow::{Context, Result, ensure};
use trial::SteadyTests;

use super::languages::front_end::{Build, Job};
use super::languages::mutants::{DrawnMutants, Workshop};
use super::replay::Replay;
use super::request::{Audits, MutantRequest, Request};
use super::setup::CollectionSetup;
use super::system::parallel;
use super::system::progress::Progress;
use crate::select::{self, Ignored, Technique};
use crate::store::{Trials, Writer};
use crate::study::{Mutant, MutantSample, MutantTrial, Name, Outcome, Position, Project, Suite};
use crate::text;

const USUAL_SEED: u32 = 2016;
/// Without `--verify`, all tests run for the first mutant and for every tenth after it.
const AUDIT_EVERY: u32 = 10;

/// The id of the commit that `--mutants-at` names, if it is given. It is checked before any work.
pub fn named_commit(
    request: &Request,
    setup: &CollectionSetup<'_>,
    commits: &[String],
) -> Result<Option<String>> {
    let Some(name) = request.mutants.as_ref().and_then(|it| it.commit.as_ref()) else {
        return Ok(None);
    };
    // As for `--commit`, a short number is a position.
    let all = if request.shard.is_some() { &setup.window } else { commits };
    let id = match name.parse::<usize>() {
        Ok(number) if name.len() < 4 => {
            let found = number.checked_sub(1).and_then(|index| all.get(index));
            found.with_context(|| format!("--mutants-at: there is no commit {number}"))?.clone()
        }
        _ => setup.history.resolve(name).context("--mutants-at")?,
    };
    ensure!(
        commits.contains(&id) || setup.window.contains(&id),
        "--mutants-at names {name}, which is not among the commits"
    );
    Ok(Some(id))
}

/// Whether there may be mutants left to try. A shard may have to build a commit to find out.
pub fn may_be_due(
    request: &Request,
    project: &Project,
    named: Option<&String>,
    window: &[String],
) -> bool {
    let Some(wanted) = &request.mutants else { return false };
    let last = if request.shard.is_some() {
        window.last()
    } else {
        project.last_built().map(|last| &project.revisions[last].id)
    };
    let Some((commit, sample)) =
        named.or(last).and_then(|id| project.mutant_samples.get_key_value(id))
    else {
        return true;
    };
    let is_whole = sample.mutants.len() as u32 >= wanted.count.min(sample.population);
    let has_due = |index: usize| !due(request, sample, &project.suites[index], commit).is_empty();
    !is_whole
        || wanted.seed.is_some_and(|seed| seed != sample.seed)
        || request.wanted_suites(project).into_iter().any(has_due)
}

/// The numbers of the mutants that the suite has yet to try, each with whether all tests are to run.
/// A shard tries its even part of them.
fn due(request: &Request, sample: &MutantSample, suite: &Suite, commit: &str) -> Vec<(u32, bool)> {
    let count = request.mutants.as_ref().map_or(0, |it| it.count.min(sample.population)) as usize;
    let own = request.shard.map_or(0..count, |shard| shard.part(count));
    let mut due = Vec::new();
    for (number, mutant) in sample.mutants.range(own.start as u32 + 1..own.end as u32 + 1) {
        // No trace can show which tests reach a mutant that the program does not show.
        let is_audited =
            request.audits == Audits::All || number % AUDIT_EVERY == 1 || mutant.body.is_none();
        let stored = suite.mutant_trials.get(commit).and_then(|tried| tried.trials.get(number));
        if stored.is_none_or(|trial| is_audited && !trial.is_audited) {
            due.push((*number, is_audited));
        }
    }
    due
}

/// A mutation tries the mutants that one request asks for.
pub struct Mutation<'a> {
    pub request: &'a Request,
    pub wanted: &'a MutantRequest,
    pub progress: &'a Progress,
}

/// One suite at the mutated commit.
struct SuiteToTry<'a> {
    index: usize,
    commit: &'a str,
    /// The tests that pass there, as far as the study knows.
    jobs: Vec<Job>,
    failing: BTreeSet<Name>,
    /// Each due mutant with whether it is audited, and with the tests that reach it.
    mutants: Vec<(u32, bool, BTreeSet<Name>)>,
}

impl Mutation<'_> {
    /// `named` is the commit to mutate, and `window` holds the commits of all shards.
    pub fn run(
        &self,
        replay: &mut Replay<'_>,
        writer: &mut Writer,
        project: &mut Project,
        named: Option<String>,
        window: &[String],
    ) -> Result<()> {
        let commit = match named {
            Some(named) => named,
            None => self.last_commit_that_builds(replay, project, window)?,
        };
        // The traces there say which tests reach a mutant. A shard that lacks them records them for now.
        let stored = project.positions().find(|at| project.revisions[*at].id == commit);
        let mut stand_in = None;
        if stored.is_none() {
            replay.record(
                stand_in.insert(without_revisions(project)),
                Position::FIRST,
                &commit,
                false,
            )?;
        }
        let base = stored.unwrap_or(Position::FIRST);
        let is_built = stand_in.as_ref().unwrap_or(project).revisions[base].built;
        ensure!(is_built, "{commit:.8} does not build, and so has no mutants");

        let seed = self.seed(project, &commit)?;
        let mut drawn = None;
        for index in self.request.wanted_suites(project) {
            // Each suite gets a fresh build, in which no test has left anything.
            let mut build =
                replay.build_for_suite(stand_in.as_mut().unwrap_or(project), index, base)?;
            let drawn = match &mut drawn {
                Some(drawn) => drawn,
                None => drawn.insert(self.draw(&mut *build, project, &commit, seed)?),
            };
            let due = due(self.request, &drawn.sample, &project.suites[index], &commit);
            if due.is_empty() {
                continue;
            }
            let runner = build.runner(&project.suites[index].name)?;
            let recorded = stand_in.as_ref().unwrap_or(project);
            let (passing, failing) = passing_and_failing(&recorded.suites[index], base);
            let suite = SuiteToTry {
                index,
                commit: &commit,
                jobs: runner.jobs(&mut passing.iter()),
                failing,
                mutants: with_reaching_tests(recorded, index, base, &drawn.sample, due),
            };
            runner.with_workshop(&suite.jobs, &mut |workshop| {
                self.try_suite(workshop, &suite, drawn, writer, project)
            })?;
        }
        Ok(())
    }

    fn last_commit_that_builds(
        &self,
        replay: &mut Replay<'_>,
        project: &Project,
        window: &[String],
    ) -> Result<String> {
        if self.request.shard.is_some_and(|shard| !shard.is_last()) {
            for id in window.iter().rev() {
                if replay.builds(id)? {
                    return Ok(id.clone());
                }
            }
        }
        let last = project.last_built().context("no commit builds, so there are no mutants")?;
        Ok(project.revisions[last].id.clone())
    }

    fn seed(&self, project: &Project, commit: &str) -> Result<u32> {
        let stored = project.mutant_samples.get(commit).map(|sample| sample.seed);
        if let Some((stored, wanted)) = stored.zip(self.wanted.seed) {
            ensure!(
                stored == wanted,
                "the study's mutants at {commit:.8} were drawn with the seed {stored}; for another \
                 seed use another --study or --project"
            );
        }
        Ok(stored.or(self.wanted.seed).unwrap_or(USUAL_SEED))
    }

    /// Draws the sample, and adds it to the project.
    fn draw(
        &self,
        build: &mut dyn Build,
        project: &mut Project,
        commit: &str,
        seed: u32,
    ) -> Result<DrawnMutants> {
        self.progress.doing("drawing mutants");
        let drawn = build.draw_mutants(seed, self.wanted.count)?;
        let MutantSample { tool, population, mutants, .. } = &drawn.sample;
        ensure!(*population > 0, "{tool} finds nothing to mutate at {commit:.8}");
        let stored =
            project.mutant_samples.entry(commit.into()).or_insert_with(|| drawn.sample.clone());
        ensure!(
            stored.is_same_drawing(&drawn.sample),
            "{tool} now draws other mutants at {commit:.8} than the study has; use the JDK that it was made with"
        );
        stored.mutants.extend(mutants.clone());
        let offered = text::count(*population as usize, "mutant");
        self.progress.say(&format!(
            "Drew {} of the {offered} that {tool} makes at {commit:.8}.",
            mutants.len()
        ));
        Ok(drawn)
    }

    fn try_suite(
        &self,
        workshop: &dyn Workshop,
        suite: &SuiteToTry<'_>,
        drawn: &DrawnMutants,
        writer: &mut Writer,
        project: &mut Project,
    ) -> Result<()> {
        let (commit, name) = (suite.commit, &project.suites[suite.index].name.clone());
        self.progress.doing(&format!("running {name} without mutants"));
        let steady = SteadyTests::among(&suite.jobs, workshop)?;
        let unsteady = suite.jobs.iter().map(|job| &job.test).filter(|test| !steady.contains(test));
        let tried = project.suites[suite.index].mutant_trials.entry(commit.into()).or_default();
        tried.left_out.extend(unsteady.chain(&suite.failing).cloned());
        let left_out = tried.left_out.clone();
        ensure!(
            !steady.is_empty() || suite.jobs.is_empty(),
            "no test of {name} passes in the sandbox, so none can tell a mutant from the original; \
             if they need the network or your home folder, give --no-sandbox"
        );
        if let Some(first) = left_out.first() {
            let tests = text::count(left_out.len(), "test");
            self.progress.say(&format!(
                "{name}: leaving out {tests} for failing or being flaky without a mutant, such as {first}."
            ));
        }
        writer.append_mutants(project, Trials::Of { commit, suite: name, number: None })?;

        let progress = Progress::new(0, suite.mutants.len());
        let (sender, finished) = mpsc::channel();
        std::thread::scope(|scope| {
            // The benches work on other threads, and this one stores what they find.
            let steady = &steady;
            let working = scope.spawn(move || {
                let start = || workshop.bench();
                parallel::map(
                    &suite.mutants,
                    workshop.benches(),
                    start,
                    |bench, (number, is_audited, reaching)| {
                        let trial = steady.try_mutant(
                            &mut **bench,
                            &drawn.code[number],
                            reaching,
                            *is_audited,
                        )?;
                        Ok(sender.send((*number, trial, reaching.clone()))?)
                    },
                )
            });
            for (number, trial, reaching) in finished {
                let summary = summary(&trial, &reaching, &left_out);
                let tried =
                    project.suites[suite.index].mutant_trials.entry(commit.into()).or_default();
                tried.trials.insert(number, trial);
                writer.append_mutants(
                    project,
                    Trials::Of { commit, suite: name, number: Some(number) },
                )?;
                progress.commit_done(&format!("mutant {number}"), &format!("{name}: {summary}"));
            }
            working.join().expect("a bench panicked").map(drop)
        })
    }
}

/// A project with the same suites, of which nothing is recorded yet.
fn without_revisions(project: &Project) -> Project {
    let suites = project.suites.iter().map(|suite| Suite {
        generation: suite.generation.clone(),
        notes: suite.notes.clone(),
        ..Suite::new(&suite.name, suite.origin)
    });
    let (name, language) = (project.name.clone(), project.language.clone());
    Project { name, language, suites: suites.collect(), ..Project::default() }
}

/// The tests that pass at the revision, and those that do not or that some reruns showed to be flaky.
fn passing_and_failing(suite: &Suite, position: Position) -> (BTreeSet<Name>, BTreeSet<Name>) {
    let (mut passing, mut failing) = (BTreeSet::new(), BTreeSet::new());
    for (test, run) in suite.tests.at(position) {
        if run.outcome == Outcome::Passed && !suite.is_flaky(test) {
            passing.insert(test.clone());
        } else {
            failing.insert(test.clone());
        }
    }
    (passing, failing)
}

/// A test reaches a mutant if it crossed an edge that leads to it, which is what `edge` selects by.
fn with_reaching_tests(
    project: &Project,
    suite_index: usize,
    base: Position,
    sample: &MutantSample,
    due: Vec<(u32, bool)>,
) -> Vec<(u32, bool, BTreeSet<Name>)> {
    let mutants: Vec<&Mutant> = due.iter().map(|(number, _)| &sample.mutants[number]).collect();
    let suite = &project.suites[suite_index];
    let selections = select::select_for_mutants(project, suite, base, &mutants, &Ignored::new());
    let mut all = Vec::new();
    for ((number, is_audited), selected) in due.into_iter().zip(selections) {
        let reaching = selected.iter().filter(|it| it.techniques.has(Technique::EDGE));
        all.push((number, is_audited, reaching.map(|it| it.test.clone()).collect()));
    }
    all
}

/// A few words on a trial, for the line that reports it.
fn summary(trial: &MutantTrial, reaching: &BTreeSet<Name>, left_out: &BTreeSet<Name>) -> String {
    let tried = reaching.difference(left_out).count();
    match trial.killing_tests().count() {
        0 if reaching.is_empty() => "no test reaches it".into(),
        0 if tried == 0 => "only tests that are left out reach it".into(),
        0 => format!("survives {}", text::count(tried, "test")),
        _ if !trial.timed_out.is_empty() => "killed by a timeout".into(),
        killing => format!("killed by {}", text::count(killing, "test")),
    }
}
