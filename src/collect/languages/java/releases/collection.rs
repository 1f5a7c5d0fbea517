//! Collects a study of releases: it makes tests for each release, and runs them at every later one.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};

use super::artifacts::Artifacts;
use super::{Api, Release, ReleaseCache, ReleaseTestRun};
use crate::collect::external_suites::generated_tests::{self, GeneratedTestsDir};
use crate::collect::languages::build_outcome::BuildOutcome;
use crate::collect::languages::definition::LanguageDefinition;
use crate::collect::languages::java::builder::JavaBuilder;
use crate::collect::languages::java::definition::{Java, ensure_buildable};
use crate::collect::languages::java::external_suite::{self, Tools};
use crate::collect::languages::java::toolchain::JavaToolchain;
use crate::collect::request::{DEFAULT_RERUNS, Request};
use crate::collect::resume::suite_for;
use crate::collect::settings::suite_spec::{Origin, SuiteSpec};
use crate::collect::system::progress::Progress;
use crate::history::version_order;
use crate::measure::{BreakageByClass, GenerationStats};
use crate::store::Writer;
use crate::study::{Language, Position, Project, Provenance, Revision};
use crate::text;

/// The releases to study: tags of a repository, or jars that are built already.
pub enum Releases {
    Tags { repository: String, patterns: Vec<String> },
    Artifacts(Artifacts),
}

/// Adds to the project whatever it lacks of the releases and suites that are asked for. Each part
/// is stored as soon as it is done, so that an interrupted collection can go on.
pub fn extend(
    request: &Request,
    releases: &Releases,
    writer: &mut Writer,
    project: &mut Project,
) -> Result<()> {
    let (workspace, progress) = (request.workspace("")?, Progress::new(0, 1));
    let toolchain = JavaToolchain::find(request, &workspace, &progress)?;
    let tools = toolchain.tools().context("releases need a suite")?;
    let mut suites = Vec::new();
    for spec in &request.suite_specs {
        ensure!(
            spec.module.is_none(),
            "the suite {}: a release has no modules; `classes` narrows it",
            spec.name
        );
        project.language = Language::JAVA;
        let index = suite_for(project, spec)?;
        let (stored, wanted) = (&project.suites[index].description(), settings(spec, request));
        if !stored.is_empty()
            && let Some(difference) = generated_tests::difference(stored, &wanted)
        {
            bail!(
                "the study's {} was made with {difference}; use the same settings, or another name or --study",
                spec.name
            );
        }
        suites.push((index, spec));
    }
    if request.settings.description.is_some() {
        project.description.clone_from(&request.settings.description);
    }
    if let Some(is_for_teaching) = request.settings.teaching {
        project.is_for_teaching = is_for_teaching;
    }

    let mut revisions = project.revisions.clone();
    revisions.extend(obtain(releases, tools, project)?);
    ensure!(
        revisions.iter().any(|revision| revision.built),
        "none of the releases builds; see the warnings above"
    );
    if revisions.len() > 1
        && revisions.is_sorted_by(|a, b| version_order(&a.id) > version_order(&b.id))
    {
        progress.warn("the releases run from new to old, so tests are tried at older ones");
    }
    progress.expect(revisions.len());
    let mut study = ReleaseStudy { tools, writer, apis: HashMap::new() };
    for (position, revision) in Position::enumerate(&revisions) {
        if position == project.end() {
            project.revisions.push(Revision { baseline: project.last_built(), ..revision.clone() });
        }
        let began = Instant::now();
        let mut summaries = Vec::new();
        if revision.built {
            for &(index, spec) in &suites {
                let failed = || format!("the suite {} at {}", spec.name, revision.id);
                study.complete(project, index, spec, &revisions, position).with_context(failed)?;
                summaries.push(summary(project, index, position));
            }
        } else {
            summaries.push("does not build".to_owned());
        }
        study.writer.append(project, position)?;
        let took = text::duration(began.elapsed().as_millis() as u64);
        progress.commit_done(&revision.id, &format!("{took:>7}  {}", summaries.join("; ")));
    }
    Ok(())
}

fn settings(spec: &SuiteSpec, request: &Request) -> Provenance {
    let mut all = super::settings(spec);
    all.insert("reruns".into(), request.reruns.unwrap_or(DEFAULT_RERUNS).to_string());
    all
}

/// Fetches or builds every release into its cache before any test is made, so that a mistyped one
/// is found at once. Returns the releases that the project does not have yet.
fn obtain(releases: &Releases, tools: Tools<'_>, project: &Project) -> Result<Vec<Revision>> {
    let revision = |name: &str| Revision { id: name.into(), built: true, ..Revision::default() };
    let mut all = Vec::new();
    match releases {
        Releases::Artifacts(artifacts) => {
            ensure_at_end(artifacts.releases.iter().map(|(name, _)| name), project)?;
            for (name, artifact) in &artifacts.releases {
                ReleaseCache::of(tools, name)
                    .take_artifact(artifact)
                    .with_context(|| format!("the release {name}"))?;
                all.push(revision(name));
            }
        }
        Releases::Tags { repository, patterns } => {
            let Tools { request, workspace, progress, .. } = tools;
            let history = workspace.history(repository)?;
            let (names, commits): (Vec<_>, Vec<_>) = history.tags(patterns)?.into_iter().unzip();
            ensure_at_end(names.iter(), project)?;
            ensure_buildable(
                &request.settings,
                &crate::history::public_source(repository),
                &history,
                &commits,
            )
            .context("releases are studied for Java only")?;
            let tree = workspace.scratch_checkout(&history, &request.settings)?;
            let mut builder = JavaBuilder::new(
                request,
                workspace,
                tools.project_jdk,
                tree.root(),
                history.subfolder(),
            );
            for (name, commit) in names.iter().zip(&commits) {
                let (cache, mut log) = (ReleaseCache::of(tools, name), None);
                let is_broken = project.revisions.iter().any(|it| it.id == *name && !it.built);
                if !is_broken && !cache.holds(commit)? {
                    progress.doing(&format!("building {name}"));
                    tree.check_out(commit)?;
                    match BuildOutcome::of(builder.build(commit, &tree.tracked_files()?, progress))?
                    {
                        BuildOutcome::Built(built) => cache
                            .take_build(&built, commit)
                            .with_context(|| format!("the release {name}"))?,
                        BuildOutcome::Failed(failure) => {
                            progress.warn(&format!(
                                "{name} does not build, and is left out. {}",
                                Java.describe_failed_build(&failure)
                            ));
                            log = Some(failure);
                        }
                    }
                }
                all.push(Revision {
                    time: history.time(commit)?,
                    built: log.is_none(),
                    log,
                    ..revision(name)
                });
            }
        }
    }
    all.retain(|new| project.revisions.iter().all(|stored| stored.id != new.id));
    Ok(all)
}

/// Fails unless the releases that the project has come first, and in its order. A project only ever
/// grows at its end.
fn ensure_at_end<'n>(names: impl Iterator<Item = &'n String>, project: &Project) -> Result<()> {
    let place = |name: &String| {
        project.revisions.iter().position(|it| it.id == *name).unwrap_or(usize::MAX)
    };
    ensure!(
        names.map(place).is_sorted(),
        "the study has the releases of {} in another order, and takes new ones only at the end; use another --project or --study",
        project.name
    );
    Ok(())
}

/// The state of a collection as it goes from release to release.
struct ReleaseStudy<'a> {
    tools: Tools<'a>,
    writer: &'a mut Writer,
    /// The API of each release that has been opened so far.
    apis: HashMap<Position, Api>,
}

impl ReleaseStudy<'_> {
    /// Adds what the suite at `index` lacks at the release `target`: its tests for that release,
    /// and the cross-release runs of the tests of all earlier ones.
    fn complete(
        &mut self,
        project: &mut Project,
        index: usize,
        spec: &SuiteSpec,
        revisions: &[Revision],
        target: Position,
    ) -> Result<()> {
        let (tools, tests_by_release) = (self.tools, &project.suites[index].tests_by_release);
        let untried = tests_by_release
            .range(..target)
            .filter(|(_, release_tests)| !release_tests.cross_runs.contains_key(&target));
        let untried: Vec<Position> = untried.map(|(source, _)| *source).collect();
        let is_due =
            !tests_by_release.contains_key(&target) && is_written_for(spec, revisions, target)?;
        if untried.is_empty() && !is_due {
            return Ok(());
        }
        let name = |position: Position| &*revisions[position].id;
        for &source in &untried {
            if let Entry::Vacant(api) = self.apis.entry(source) {
                api.insert(ReleaseCache::of(tools, name(source)).open()?.into_api());
            }
        }
        let release: Release = ReleaseCache::of(tools, name(target)).open()?;
        if is_due {
            let tests_dir =
                GeneratedTestsDir::new(&tools.request.generated_root, tools.project, &spec.name)
                    .within(name(target));
            external_suite::check(spec, tools, &tests_dir)?;
            let times = tools.request.reruns.unwrap_or(DEFAULT_RERUNS);
            let (release_tests, mut provenance) =
                ReleaseTestRun::of(spec, tools, name(target)).release_tests(&release, times)?;
            provenance.extend(
                settings(spec, tools.request).into_iter().filter(|(_, value)| !value.is_empty()),
            );
            let suite = &mut project.suites[index];
            suite.describe(spec.with_own_provenance(provenance)?);
            suite.tests_by_release.insert(target, release_tests);
            self.writer.append(project, target)?;
        }
        for source in untried {
            let release_tests = project.suites[index]
                .tests_by_release
                .get_mut(&source)
                .context("it was just listed")?;
            let cross_run = ReleaseTestRun::of(spec, tools, name(source)).cross_run(
                release_tests,
                &self.apis[&source],
                &release,
            )?;
            release_tests.cross_runs.insert(target, cross_run.into());
            self.writer.append(project, target)?;
        }
        self.apis.insert(target, release.into_api());
        Ok(())
    }
}

/// Whether the suite has tests of its own for this release. A generator writes tests for every
/// release, and a folder holds those of one.
fn is_written_for(spec: &SuiteSpec, revisions: &[Revision], position: Position) -> Result<bool> {
    let Origin::Folder { written_at, .. } = &spec.origin else { return Ok(true) };
    let fits = |revision: &Revision| {
        revision.built && written_at.as_ref().is_none_or(|name| *name == revision.id)
    };
    let first =
        revisions.iter().position(fits).context("its written_at is none of the releases")?;
    Ok(first == position.index())
}

/// The words about one suite in the line of progress for a release.
fn summary(project: &Project, index: usize, position: Position) -> String {
    let suite = &project.suites[index];
    let mut parts = Vec::new();
    if let Some(release_tests) = suite.tests_by_release.get(&position) {
        let generation_stats = GenerationStats::of(release_tests.classes.iter());
        parts.push(format!(
            "{} for {} of {}",
            text::count(generation_stats.kept, "test"),
            generation_stats.classes_with_tests,
            text::count(generation_stats.classes, "class")
        ));
        if let Some(flakiness) = generation_stats.flakiness {
            parts.push(format!("{} flaky", flakiness.flaky()));
        }
    }
    if let Some((&source, release_tests)) = suite.tests_by_release.range(..position).next_back()
        && let Some(cross_run) = release_tests.cross_runs.get(&position)
    {
        parts.push(format!(
            "breaks {} of {}'s",
            BreakageByClass::of(release_tests, cross_run).all.broken,
            project.revisions[source].id
        ));
    }
    format!("{} {}", suite.name, parts.join(", "))
}
