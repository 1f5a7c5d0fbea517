//! Opens all that a replay works with, and says early what is missing.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::languages::definition::{FrontEndContext, LanguageDefinition};
use super::languages::front_end::NO_MUTANTS;
use super::languages::{self, LANGUAGES};
use super::replay::Replay;
use super::request::{Commits, Request};
use super::settings::fingerprint::Fingerprint;
use super::settings::saved::SavedSettings;
use super::settings::suite_spec::{Origin, SuiteSpec};
use super::system::interruption::catch_interrupts;
use super::system::paths::normalised;
use super::system::progress::Progress;
use super::system::workspace::Workspace;
use crate::history::{History, public_source, remove_clones_with_credentials};
use crate::study::{Digest, Project};
use crate::text;

/// A setup holds the history of one collection, its language, and the folders to work in.
pub struct CollectionSetup<'a> {
    request: &'a Request,
    /// The repository as messages show it: a URL has no credentials.
    repository: String,
    /// The folder of which the revisions are variants, if they are.
    base: Option<&'a Path>,
    workspace: Workspace,
    pub language: &'static dyn LanguageDefinition,
    pub history: History,
    /// The commits asked for, oldest first.
    pub window: Vec<String>,
}

impl<'a> CollectionSetup<'a> {
    /// `purpose` tells apart the commands that may work for one study at the same time.
    pub fn open(request: &'a Request, commits: &'a Commits, purpose: &str) -> Result<Self> {
        let workspace = request.workspace(purpose)?;
        remove_clones_with_credentials(&workspace.cache.join("clones"))?;
        SavedSettings::protect_all(&request.generated_root)?;
        let repository = &*commits.repository;
        let chosen = languages::chosen_by(&request.settings);

        let mut base = None;
        let (history, window) = if let Some(versions) = &commits.versions {
            ensure_takes_variants(chosen)?;
            let base = *base.insert(Path::new(repository));
            let history = History::of_folders(base, versions, &workspace.scratch.join("folders"))?;
            let names = history.folder_names();
            (history, names)
        } else {
            let history = workspace.history(repository)?;
            let ids = history.commits(&commits.window)?;
            (history, ids)
        };
        ensure!(!window.is_empty(), "the window holds no commits");

        let language = match chosen {
            Some(language) => language,
            None => languages::detected_in(&history, &window)?,
        };
        if !request.suite_specs.is_empty() {
            ensure_takes_external_suites(language)?;
        }
        ensure!(
            !request.settings.tests.methods || language.splits_tests_into_methods(),
            "--test-methods and tests.methods are for JUnit classes; each test of a {} project is \
             selected by itself already",
            language.language().name
        );
        ensure!(request.mutants.is_none() || language.has_mutants(), NO_MUTANTS);
        let repository = public_source(repository);
        Ok(Self { request, repository, base, workspace, language, history, window })
    }

    /// A digest of the pool of tests and of the folders that the project holds so far. `None`
    /// unless the revisions are variants.
    pub fn variants_digest(&self, project: &Project) -> Result<Option<String>> {
        let (Some(base), Some(support)) = (self.base, self.language.variant_support()) else {
            return Ok(None);
        };
        let folders = self.history.content_of(project.revisions.iter().map(|it| &*it.id));
        let pool = (support.digest_of_pool)(&self.request.settings, base)?;
        Ok(Some(Digest::of_all(folders.into_iter().chain([pool])).to_string()))
    }

    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&self.request.settings, self.history.subfolder())
    }

    /// Says how the settings differ from those that the project was collected with, if they do.
    pub fn other_settings(&self, project: &Project) -> Result<Option<String>> {
        if project.revisions.is_empty() {
            return Ok(None);
        }
        let platform = self.language.platform(&self.request.settings, &self.workspace)?;
        let differences = self.fingerprint().differences(project, &platform);
        if differences.is_empty() {
            return Ok(None);
        }
        let differences = differences.join(", ");
        Ok(Some(format!("{} was collected with other settings: {differences}", project.name)))
    }

    /// Makes a scratch checkout, opens the language's front end on it, and hands both to `work`.
    /// `commits` is the whole project, whether or not `work` replays all of it.
    pub fn replay(
        &self,
        commits: &[String],
        progress: &Progress,
        work: impl FnOnce(&mut Replay<'_>) -> Result<()>,
    ) -> Result<()> {
        let Self { request, repository, base, workspace, language, history, window } = self;
        if history.descends_from(&window[0], &window[window.len() - 1])? {
            progress.warn("the list runs from new to old, so the history is replayed backwards");
        }
        let tree = workspace.scratch_checkout(history, &request.settings)?;
        catch_interrupts()?;
        let mut suite_specs = request.suite_specs.clone();
        for spec in &mut suite_specs {
            self.resolve_written_at(spec, commits)
                .with_context(|| format!("the suite {}", spec.name))?;
        }
        let context = FrontEndContext {
            request,
            suite_specs: &suite_specs,
            workspace,
            progress,
            repository,
            history,
            window,
            base: *base,
            tree: tree.root(),
            folder: &normalised(&tree.root().join(history.subfolder())),
        };
        language.with_front_end(
            context,
            Box::new(|front_end| work(&mut Replay::new(context, *language, &tree, front_end))),
        )
    }

    /// Replaces the name of the commit that a folder of tests was written for by its full id.
    fn resolve_written_at(&self, spec: &mut SuiteSpec, commits: &[String]) -> Result<()> {
        if let Origin::Folder { written_at: Some(name), .. } = &mut spec.origin {
            let id = self.history.resolve(name)?;
            ensure!(
                commits.contains(&id) || self.window.contains(&id),
                "it was written at {name}, which is not among the commits"
            );
            *name = id;
        }
        Ok(())
    }
}

/// Plain folders have no history to detect a language in, so the settings must choose it.
fn ensure_takes_variants(chosen: Option<&dyn LanguageDefinition>) -> Result<()> {
    if chosen.is_some_and(|language| language.variant_support().is_some()) {
        return Ok(());
    }
    let (mut names, mut advice) = (Vec::new(), Vec::new());
    for language in LANGUAGES {
        if let Some(support) = language.variant_support() {
            names.push(language.language().name.into_owned());
            advice.push(support.how_to_choose);
        }
    }
    bail!(
        "--versions is for {} programs; {} in a file given with --config",
        text::enumerate(&names),
        advice.join(" or ")
    )
}

fn ensure_takes_external_suites(language: &dyn LanguageDefinition) -> Result<()> {
    if language.takes_external_suites() {
        return Ok(());
    }
    let able = LANGUAGES.iter().filter(|other| other.takes_external_suites());
    let names: Vec<String> = able.map(|other| other.language().name.into_owned()).collect();
    bail!(
        "generated suites and folders of tests are for {}; a {} project has only its own tests",
        text::enumerate(&names),
        language.language().name
    )
}
