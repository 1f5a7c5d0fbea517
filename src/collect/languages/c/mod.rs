//! The C front end: builds a revision with probes in its source, and runs the lines of a list.

mod built;
mod compile;
mod launch;
mod list;
mod program;
mod record;
mod runner;
mod settings;
mod work_folder;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use built::Built;
pub use built::COMPILER;
use compile::Compiler;
pub use compile::identify;
use list::List;
use program::Program;
pub use runner::INPUTS as INPUTS_SCOPE;
use runner::{Memory, Processes};
use settings::Place;
pub use settings::Settings;

use super::front_end::{Language, ProgramStats, Runner};
use crate::collect::Request;
use crate::collect::system::progress::Progress;
use crate::collect::system::workspace::Workspace;
use crate::study::{DependencyState, Digest, Name, Position, Project};

const UNBUILT: &str = "nothing has built";

pub struct FrontEnd<'a> {
    request: &'a Request,
    settings: &'a Settings,
    workspace: &'a Workspace,
    progress: &'a Progress,
    compiler: Compiler<'a>,
    identity: DependencyState,
    /// Where revisions are versions of a base: its list, which is the pool for all of them.
    base: Option<Arc<List>>,
    built: Option<Built>,
    memory: Memory,
}

/// What tells one pool from another.
pub fn digest_of_pool(settings: &Settings, base: &Path) -> Result<Digest> {
    let list = read_list(settings, base)?;
    Ok(Digest::of_all(list.iter().flat_map(|(test, line)| [Digest::of(&**test), line.digest()])))
}

fn read_list(settings: &Settings, folder: &Path) -> Result<List> {
    let (Place::Project(path) | Place::Outside(path)) = settings.find(&settings.tests, folder);
    let name = settings.tests.display();
    ensure!(
        path.is_file(),
        "the list of tests, {name}, is neither in the project nor beside the settings"
    );
    list::read(&path).with_context(|| format!("cannot use the list of tests, {name}"))
}

impl<'a> FrontEnd<'a> {
    /// `base` is the folder of which the revisions are versions, if they are.
    pub fn new(
        request: &'a Request,
        settings: &'a Settings,
        workspace: &'a Workspace,
        (tree, subfolder): (&Path, &Path),
        base: Option<&Path>,
        progress: &'a Progress,
    ) -> Result<Self> {
        Ok(Self {
            request,
            settings,
            workspace,
            progress,
            compiler: Compiler::new(request, settings, workspace, tree, subfolder)?,
            identity: identify(settings, workspace)?,
            base: base.map(|base| read_list(settings, base).map(Arc::new)).transpose()?,
            built: None,
            memory: Memory::default(),
        })
    }

    /// The files that tests see, and where among them they start.
    fn scenery(&self) -> Result<(PathBuf, PathBuf)> {
        let Compiler { tree, folder, .. } = &self.compiler;
        let inputs = self.settings.inputs.as_ref().map(|inputs| self.settings.find(inputs, folder));
        let (Place::Project(path) | Place::Outside(path)) =
            inputs.as_ref().unwrap_or(&Place::Project(folder.clone())).clone();
        let name = self.settings.inputs.clone().unwrap_or_default();
        ensure!(
            path.is_dir(),
            "the folder of inputs, {}, is neither in the project nor beside the settings",
            name.display()
        );
        match inputs {
            Some(Place::Outside(_)) => Ok((path.canonicalize()?, PathBuf::new())),
            _ => Ok((tree.clone(), path.strip_prefix(tree)?.into())),
        }
    }

    fn examine(&mut self, program: Program) -> Result<Result<Built, String>> {
        let (tree, folder) = (self.compiler.tree.clone(), &self.compiler.folder);
        let list =
            self.base.clone().map_or_else(|| read_list(self.settings, folder).map(Arc::new), Ok);
        let (list, (scenery, start)) = match list.and_then(|list| Ok((list, self.scenery()?))) {
            Ok(found) => found,
            Err(error) => return Ok(Err(format!("{error:#}"))),
        };
        let stages = self.memory.stages.get_mut().expect("no holder panics");
        stages.retain(|_, stage| stage.original == scenery && scenery != tree);
        if stages.is_empty() {
            work_folder::ensure_small(&scenery)?;
            ensure!(
                !self.workspace.scratch.starts_with(&scenery),
                "c.inputs holds rtscope's own cache; name a smaller folder"
            );
        }
        let is_watched = scenery != tree && self.base.is_none();
        let snapshot = built::snapshot(&[&*tree, &*scenery][..1 + usize::from(is_watched)])?;
        let environment =
            format!("{:?}", (&self.request.config.tests.environment, scenery == tree, &start));
        let options = Digest::of_all([
            built::options(self.settings, &snapshot, &tree),
            Digest::of(environment),
        ]);
        Ok(Ok(Built {
            program,
            list,
            tree,
            scenery,
            start,
            snapshot,
            compiler: self.identity.clone(),
            options,
        }))
    }
}

impl Language for FrontEnd<'_> {
    fn is_build_file(&self, path: &str) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);
        let words = self.settings.prepare.iter().flat_map(|line| line.split_whitespace());
        words
            .chain(self.settings.link_flags.iter().map(String::as_str))
            .any(|word| word.rsplit('/').next() == Some(name))
    }

    fn is_output(&self, _: &Path, path: &Path) -> bool {
        path.extension().is_some_and(|it| it == "o") || path.ends_with("a.out")
    }

    fn build(&mut self, _: &[String]) -> Result<Result<(), String>> {
        self.built = None;
        let built = match self.compiler.build()? {
            Ok(program) => self.examine(program)?,
            Err(log) => Err(log),
        };
        Ok(built.map(|built| self.built = Some(built)))
    }

    fn store_program(&mut self, project: &mut Project, position: Position) -> Result<ProgramStats> {
        let built = self.built.as_ref().context(UNBUILT)?;
        Ok(ProgramStats {
            lines_of_code: built.store_program(project, position),
            took: built.program.reading,
        })
    }

    fn differs_from(&self, project: &Project, position: Position) -> Result<Option<Name>> {
        Ok(self.built.as_ref().context(UNBUILT)?.differs_from(project, position))
    }

    fn runner(&mut self, _: &str) -> Result<Box<dyn Runner + '_>> {
        Ok(Box::new(Processes { built: self.built.as_ref().context(UNBUILT)?, front_end: self }))
    }
}
