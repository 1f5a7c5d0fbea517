//! A release's classes and libraries, kept beside the study so that each is fetched or built once.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

use super::api::Api;
use crate::collect::external_suites::generated_tests::{self, GeneratedTestsDir};
use crate::collect::languages::java::build::test_task::{PathEntry, TestTask};
use crate::collect::languages::java::builder::JavaBuilder;
use crate::collect::languages::java::built::JavaRevision;
use crate::collect::languages::java::external_suite::{self, Tools, libraries};
use crate::collect::languages::java::jar;
use crate::collect::system::workspace::{copy_file, emptied};
use crate::study::Provenance;

/// It lies beside the folders of the suites, none of whose names begins with `_`.
const RELEASES_FOLDER: &str = "_releases";
const CLASSES: &str = "classes";
const LIBRARIES: &str = "lib";

/// Where the classes of a release come from, if they are not built from a tag.
pub enum Artifact {
    /// `group:artifact:version`
    Maven(String),
    Jar(PathBuf),
}

/// The folder in which one release's classes and libraries are kept.
pub struct ReleaseCache<'a> {
    tools: Tools<'a>,
    dir: GeneratedTestsDir,
}

/// A release that has been read from its cache, and that tests can run against.
pub struct Release {
    pub(super) built: JavaRevision,
    pub(super) api: Api,
}

impl<'a> ReleaseCache<'a> {
    pub fn of(tools: Tools<'a>, release: &str) -> Self {
        Self {
            tools,
            dir: GeneratedTestsDir::new(
                &tools.request.generated_root,
                tools.project,
                RELEASES_FOLDER,
            )
            .within(release),
        }
    }

    /// What identifies the cached files. `origin` is a commit, Maven coordinates or a jar's digest.
    fn provenance(&self, origin: &str) -> Provenance {
        let names = self.tools.request.settings.releases.libraries.iter();
        let names: Vec<&str> = names.filter_map(|name| name.rsplit(['/', '\\']).next()).collect();
        [("origin".into(), origin.into()), ("libraries".into(), names.join(" "))].into()
    }

    /// Whether the release is cached already. It is an error if another release of the same name
    /// is, as tests may have been made for that one.
    pub fn holds(&self, origin: &str) -> Result<bool> {
        let Some(found) = self.dir.provenance()? else { return Ok(false) };
        if let Some(difference) = generated_tests::difference(&found, &self.provenance(origin)) {
            bail!(
                "{} was made with {difference}; use the same, or another --project or --study",
                self.dir.folder.display()
            );
        }
        Ok(true)
    }

    /// Fills the cache from a jar or from Maven, unless it holds the release already.
    pub fn take_artifact(&self, artifact: &Artifact) -> Result<()> {
        let origin = match artifact {
            Artifact::Maven(coordinates) => coordinates.clone(),
            Artifact::Jar(path) => jar::content_digest(path)
                .with_context(|| format!("cannot read {}", path.display()))?
                .to_string(),
        };
        if self.holds(&origin)? {
            return Ok(());
        }
        let (own, libraries) = match artifact {
            Artifact::Jar(path) => (path.clone(), Vec::new()),
            Artifact::Maven(coordinates) => {
                let mut jars = self.fetch(coordinates)?;
                let name = coordinates.split(':').skip(1).collect::<Vec<_>>().join("-") + ".jar";
                let own = jars.iter().position(|jar| jar.ends_with(&name));
                (jars.remove(own.with_context(|| format!("Maven has no {name}"))?), jars)
            }
        };
        let draft = self.dir.draft()?;
        jar::unpack(&own, &draft.join(CLASSES))
            .with_context(|| format!("{} is no jar", own.display()))?;
        self.finish(&draft, libraries, &origin)
    }

    /// Fetches the release's jar and those that it depends on. An old release may depend on a
    /// version that was never published. Without that its tests would fail and count as fragile, so
    /// it is then taken only if the user names libraries instead.
    fn fetch(&self, coordinates: &str) -> Result<Vec<PathBuf>> {
        libraries::fetch(self.tools, &[coordinates], true).or_else(|error| {
            let alone = libraries::fetch(self.tools, &[coordinates], false)?;
            if self.tools.request.settings.releases.libraries.is_empty() {
                return Err(error.context(
                    "not all that it depends on can be fetched; try again, or name what it needs \
                     with --library, or give its jar if it needs nothing",
                ));
            }
            self.tools.progress.warn(&format!(
                "Maven cannot fetch all that {coordinates} depends on, so it has only what --library names"
            ));
            Ok(alone)
        })
    }

    /// Fills the cache from a build of the release's commit.
    pub fn take_build(&self, built: &JavaRevision, commit: &str) -> Result<()> {
        let draft = self.dir.draft()?;
        let path = external_suite::project_path(&built.modules.iter().collect::<Vec<_>>(), false);
        let (folders, jars): (Vec<_>, Vec<_>) =
            path.into_iter().map(|it| it.path).partition(|it| it.is_dir());
        // As on a class path, the first folder's file counts.
        for folder in folders.iter().rev() {
            for file in files(folder) {
                copy_file(&file, &draft.join(CLASSES).join(file.strip_prefix(folder)?))?;
            }
        }
        self.finish(&draft, jars, commit)
    }

    /// Adds the libraries to the classes in `draft`, and marks the cache as complete.
    fn finish(&self, draft: &Path, mut jars: Vec<PathBuf>, origin: &str) -> Result<()> {
        let is_class = |file: PathBuf| file.extension().is_some_and(|ending| ending == "class");
        ensure!(files(&draft.join(CLASSES)).any(is_class), "it holds no classes");
        jars.extend(libraries::resolve(
            self.tools,
            &self.tools.request.settings.releases.libraries,
        )?);
        fs::create_dir(draft.join(LIBRARIES))?;
        for (nth, jar) in jars.iter().enumerate() {
            let name = jar.file_stem().unwrap_or_default().to_string_lossy();
            // The number keeps their order.
            copy_file(jar, &draft.join(LIBRARIES).join(format!("{nth:03}-{name}.jar")))?;
        }
        self.dir.finish(&self.provenance(origin))
    }

    pub fn open(&self) -> Result<Release> {
        let Tools { request, workspace, project_jdk, .. } = self.tools;
        ensure!(
            self.dir.provenance()?.is_some(),
            "its classes are no longer in {}; name the release to `rtscope collect` again",
            self.dir.folder.display()
        );
        let root = self.dir.sources().canonicalize()?;
        let paths = [vec![root.join(CLASSES)], jar::in_folder(&root.join(LIBRARIES))?].concat();
        let tree = emptied(workspace.scratch.join("release"))?;
        let test_task = TestTask {
            module: tree.clone(),
            class_path: paths.into_iter().map(PathEntry::unnamed).collect(),
            assertions: true,
            ..TestTask::default()
        };
        let mut builder = JavaBuilder::new(request, workspace, project_jdk, &tree, Path::new(""));
        let built = builder.examine(vec![test_task], &[], &Default::default())?;
        Ok(Release { api: Api::of(&built.classes)?, built })
    }
}

fn files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(folder).into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path())
}
