//! A revision that has built: its program, its tests, and the state of all that they observe.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::embedded;
use super::list::List;
use super::program::Program;
use super::settings::CSettings;
use crate::collect::languages::descriptions::OptionParts;
use crate::collect::languages::snapshot::{Snapshot, UntrackedState};
use crate::collect::languages::variables::inherited_state;
use crate::collect::system::paths::file_name;
use crate::secrets::Syntax;
use crate::study::{Dependency, DependencyKind, DependencyState, Digest, Digester};

// The names of the settings that every test observes.
pub const COMPILER: &str = "compiler";
pub const OPTIONS: &str = "compiler options";
/// A test observes its own line of the list as a file, whose name is this and the line's number.
pub const LINE: &str = "test list, line ";

/// A revision of a C program that has been compiled with probes.
pub struct CRevision {
    pub program: Program,
    pub list: Arc<List>,
    /// The root of the scratch checkout.
    pub tree: PathBuf,
    /// The root of the files that tests see: the tree, or a folder of inputs outside it.
    pub test_files_root: PathBuf,
    /// The folder in which tests start, relative to that root.
    pub start_folder: PathBuf,
    pub snapshot: Snapshot,
    pub compiler_version: String,
    /// The state of the flags, and of the environment and the folder that tests run in.
    pub options: DependencyState,
}

impl CRevision {
    /// Whether the tests run in a folder of inputs that is no part of the project.
    pub fn has_outside_inputs(&self) -> bool {
        self.test_files_root != self.tree
    }

    /// The state of something that a test observed outside the program.
    pub fn state(&self, dependency: &Dependency) -> DependencyState {
        let name = &*dependency.name;
        let digest = match (dependency.kind, name.strip_prefix(LINE)) {
            (DependencyKind::File, Some(test)) => self.list.get(test).map(|line| line.digest()),
            (DependencyKind::Untracked, _) => Some(self.untracked_state()),
            (DependencyKind::Setting, _) if name == COMPILER => {
                let version = &*self.compiler_version;
                let (digest, label) = (Some(Digest::of(version)), Some(version.into()));
                return DependencyState { digest, label };
            }
            (DependencyKind::Setting, _) => return self.options.clone(),
            // Those that the settings give are among the options.
            (DependencyKind::Variable, _) => return inherited_state(name),
            (kind, _) => self.snapshot.state_of(kind, &self.root_of(dependency).join(name)),
        };
        DependencyState { digest, label: None }
    }

    /// The folder from which a file is named. An input outside the project has a scope, and its
    /// name begins with that of the folder of inputs.
    fn root_of(&self, dependency: &Dependency) -> &Path {
        if dependency.scope.is_empty() {
            &self.tree
        } else {
            self.test_files_root.parent().unwrap_or(&self.tree)
        }
    }

    /// All that another process might use. Compiled sources count as their code.
    fn untracked_state(&self) -> Digest {
        let Program { units, files: compiled, .. } = &self.program;
        let is_compiled = |name: &str| !self.has_outside_inputs() && compiled.contains(name);
        let files = self.snapshot.files(&self.test_files_root);
        UntrackedState::default()
            .with_units(units.iter().map(|(name, unit)| (&**name, &*unit.version.unit)))
            .with_files(files.filter(|(name, _)| !is_compiled(name)))
            .digest()
    }
}

/// A digest of the flags, and of the project's files that they hand to the linker. Those have no
/// probes, so every test depends on them. All that it covers is added to `described`.
pub fn digest_of_flags(
    settings: &CSettings,
    snapshot: &Snapshot,
    tree: &Path,
    described: &mut OptionParts,
) -> Digest {
    described.add_arguments(&settings.flags, Syntax::Other);
    described.add_arguments(&settings.link_flags, Syntax::Other);
    let mut digester = Digester::default();
    let mut named: HashSet<String> = HashSet::new();
    for flag in settings.flags.iter().chain(&settings.link_flags) {
        digester.add(flag);
        named.extend(flag.split([',', '=', '/', ':', '@']).map(String::from));
        if let Some(library) = flag.strip_prefix("-l") {
            named.extend(["a", "so", "dylib"].map(|ending| format!("lib{library}.{ending}")));
        }
    }
    let has_source = named.iter().any(|name| name.ends_with(".c") || name.ends_with(".S"));
    for (path, content) in snapshot.files(tree) {
        let name = file_name(&path);
        // A source without probes may include any header. The others' headers count token by token.
        let counts = if name.ends_with(".h") { has_source } else { named.contains(name) };
        if counts {
            digester.add(content);
            described.add_file(&path, content);
            let text = std::fs::read(tree.join(&path)).unwrap_or_default();
            if let Some(included) = embedded::digest(&text, tree) {
                digester.add(included);
            }
        }
    }
    digester.finish()
}
