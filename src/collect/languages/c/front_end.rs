//! C as a replay sees it: a front end and its builds.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::built::{self, CRevision};
use super::compile::{Compiler, compiler_version};
use super::list::{self, List};
use super::program::Program;
use super::runner::{CRunner, RunCache};
use super::settings::{CSettings, FoundPath};
use super::work_folder;
use crate::collect::languages::build_outcome::{BuildError, BuildOutcome, BuildResult};
use crate::collect::languages::c_like_tokens::lines_of_code;
use crate::collect::languages::definition::FrontEndContext;
use crate::collect::languages::descriptions::OptionParts;
use crate::collect::languages::front_end::{
    AnyBuild, Build, FrontEnd, ProgramStats, RevisionToBuild, Runner,
};
use crate::collect::languages::snapshot::{Snapshot, file_digest};
use crate::collect::system::paths::file_name;
use crate::study::{Bodies, DependencyState, Digest, LinesOfCode, Name, UnitVersion};

/// The front end holds what lasts from one build of a C program to the next.
pub struct CFrontEnd<'a> {
    context: FrontEndContext<'a>,
    settings: &'a CSettings,
    compiler: Compiler<'a>,
    compiler_version: String,
    /// If the revisions are variants, the list of their base, which is the pool for all of them.
    pool: Option<Arc<List>>,
    cache: RunCache,
}

impl<'a> CFrontEnd<'a> {
    pub fn new(context: FrontEndContext<'a>, settings: &'a CSettings) -> Result<Self> {
        let compiler = Compiler::new(context, settings)?;
        let compiler_version = compiler_version(settings, context.workspace)?;
        let pool = match context.base {
            Some(base) => Some(Arc::new(list::find_and_read(settings, base)?)),
            None => None,
        };
        Ok(Self { context, settings, compiler, compiler_version, pool, cache: RunCache::default() })
    }

    /// The root of the files that tests see, and the folder beneath it in which they start.
    fn find_test_files(&self) -> Result<(PathBuf, PathBuf)> {
        let FrontEndContext { tree, folder, .. } = self.context;
        let found = match &self.settings.inputs {
            Some(inputs) => self.settings.find(inputs, folder),
            None => FoundPath::InProject(folder.into()),
        };
        ensure!(
            found.path().is_dir(),
            "the folder of inputs, {}, is neither in the project nor beside the settings",
            self.settings.inputs.clone().unwrap_or_default().display()
        );
        match found {
            FoundPath::Outside(path) => Ok((path.canonicalize()?, PathBuf::new())),
            FoundPath::InProject(path) => Ok((tree.into(), path.strip_prefix(tree)?.into())),
        }
    }

    /// Finds the tests of a compiled program, and the files that they see.
    fn examine(&mut self, program: Program) -> BuildResult<CRevision> {
        let FrontEndContext { request, workspace, tree, folder, .. } = self.context;
        // A revision that lacks its list or its inputs counts as one that does not build.
        let as_failure = |error: anyhow::Error| BuildError::Failed(format!("{error:#}"));
        let list = match &self.pool {
            Some(pool) => pool.clone(),
            None => Arc::new(list::find_and_read(self.settings, folder).map_err(as_failure)?),
        };
        let (test_files_root, start_folder) = self.find_test_files().map_err(as_failure)?;
        let tests_run_in_tree = test_files_root == tree;

        // The copies of a folder outside the project can serve the next revision too.
        let copies = self.cache.work_folders.get_mut().expect("no holder panics");
        copies.retain(|_, copy| copy.original == test_files_root && !tests_run_in_tree);
        if copies.is_empty() {
            ensure_can_be_copied(&test_files_root, &workspace.scratch)?;
        }

        let mut snapshot = Snapshot::default();
        snapshot.add(tree, file_digest)?;
        // Inputs outside the project are the same for every variant.
        if !tests_run_in_tree && self.pool.is_none() {
            snapshot.add(&test_files_root, file_digest)?;
        }
        let surroundings = (&request.settings.tests.environment, tests_run_in_tree, &start_folder);
        let mut described = OptionParts::new(tree);
        described.add_table("the variable", &request.settings.tests.environment);
        let options = Digest::of_all([
            built::digest_of_flags(self.settings, &snapshot, tree, &mut described),
            Digest::of(format!("{surroundings:?}")),
        ]);
        Ok(CRevision {
            program,
            list,
            tree: tree.into(),
            test_files_root,
            start_folder,
            snapshot,
            compiler_version: self.compiler_version.clone(),
            options: DependencyState::of_parts(options, "", &described.parts),
        })
    }
}

fn ensure_can_be_copied(test_files_root: &Path, scratch: &Path) -> Result<()> {
    work_folder::ensure_small(test_files_root)?;
    ensure!(
        !scratch.starts_with(test_files_root),
        "c.inputs holds rtscope's own cache; name a smaller folder"
    );
    Ok(())
}

impl FrontEnd for CFrontEnd<'_> {
    /// The build files are those that `c.prepare` or `c.link_flags` names.
    fn is_build_file(&self, path: &str) -> bool {
        let prepare = self.settings.prepare.iter().flat_map(|line| line.split_whitespace());
        let mut words = prepare.chain(self.settings.link_flags.iter().map(String::as_str));
        words.any(|word| file_name(word) == file_name(path))
    }

    fn is_output(&self, _: &Path, path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension == "o") || path.ends_with("a.out")
    }

    fn build(&mut self, revision: &RevisionToBuild<'_>) -> Result<BuildOutcome<AnyBuild<'_>>> {
        let outcome = revision.build_with(|_| self.examine(self.compiler.build()?))?;
        Ok(outcome.map(|built| Box::new(CBuild { front_end: self, built }) as AnyBuild<'_>))
    }

    fn forget(&mut self) -> Result<()> {
        self.compiler.forget()
    }
}

/// A C build is a compiled revision together with the front end that compiled it.
struct CBuild<'b> {
    front_end: &'b CFrontEnd<'b>,
    built: CRevision,
}

impl Build for CBuild<'_> {
    fn units(&self) -> Vec<(Name, UnitVersion)> {
        let units = self.built.program.units.iter();
        units.map(|(name, unit)| (name.clone(), unit.version.clone())).collect()
    }

    fn store_bodies(&self, bodies: &mut Bodies) {
        bodies.extend(&self.built.program.bodies);
    }

    fn program_stats(&mut self) -> Result<ProgramStats> {
        let CRevision { program, tree, .. } = &self.built;
        let mut main = 0;
        for name in &program.files {
            // `#line` can name a file that is not there.
            if let Ok(text) = std::fs::read(tree.join(&**name)) {
                main += lines_of_code(&String::from_utf8_lossy(&text));
            }
        }
        let lines_of_code = LinesOfCode { main, tests: 0 };
        Ok(ProgramStats { lines_of_code, analysis_time: program.reading })
    }

    fn runner(&mut self, _suite: &str) -> Result<Box<dyn Runner + '_>> {
        let CFrontEnd { context, settings, compiler, pool, cache, .. } = self.front_end;
        Ok(Box::new(CRunner {
            request: context.request,
            workspace: context.workspace,
            progress: context.progress,
            settings,
            executable: &compiler.executable,
            is_pool: pool.is_some(),
            cache,
            built: &self.built,
        }))
    }
}
