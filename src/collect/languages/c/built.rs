//! A revision that has built: its program, its tests, and how all that they observe stands.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::Settings;
use super::list::List;
use super::program::Program;
use crate::collect::languages::java::source::lines_of_code;
use crate::collect::languages::snapshot::{Snapshot, file_digest, normalised};
use crate::study::{
    Dependency, DependencyKind, DependencyState, Digest, Digester, LinesOfCode, Name, Position,
    Project,
};

pub const COMPILER: &str = "compiler";
pub const OPTIONS: &str = "compiler options";
/// With a test's number, what it depends on in the list.
pub const LINE: &str = "test list, line ";

pub struct Built {
    pub program: Program,
    pub list: Arc<List>,
    pub tree: PathBuf,
    /// The files that tests see: the tree, or a folder of inputs outside it.
    pub scenery: PathBuf,
    /// Where in that they start.
    pub start: PathBuf,
    pub snapshot: Snapshot,
    pub compiler: DependencyState,
    pub options: Digest,
}

impl Built {
    pub fn has_own_inputs(&self) -> bool {
        self.scenery != self.tree
    }

    pub fn store_program(&self, project: &mut Project, position: Position) -> LinesOfCode {
        for (name, unit) in &self.program.units {
            project.units.update(position, name.clone(), Some(unit.version.clone()));
        }
        project.units.retain(position, |name| self.program.units.contains_key(name));
        project.bodies.extend(&self.program.bodies);
        // `#line` can name a file that is not there.
        let texts =
            self.program.files.iter().flat_map(|name| std::fs::read(self.tree.join(&**name)));
        let main = texts.map(|text| lines_of_code(&String::from_utf8_lossy(&text))).sum();
        LinesOfCode { main, tests: 0 }
    }

    pub fn differs_from(&self, project: &Project, position: Position) -> Option<Name> {
        let stored = project.program(position);
        let mut units = self.program.units.iter();
        units.find(|(name, it)| stored.unit(name) != Some(&*it.version.unit)).map(|it| it.0.clone())
    }

    pub fn state(&self, dependency: &Dependency) -> DependencyState {
        let name = &*dependency.name;
        let root = if dependency.scope.is_empty() {
            &self.tree
        } else {
            self.scenery.parent().unwrap_or(&self.tree)
        };
        let path = || normalised(&root.join(name));
        let digest = match dependency.kind {
            DependencyKind::File => match name.strip_prefix(LINE) {
                Some(test) => self.list.get(test).map(|line| line.digest()),
                None => self.snapshot.content(&path()),
            },
            DependencyKind::Presence => self.snapshot.presence(&path()),
            DependencyKind::Listing => self.snapshot.listing(&path()),
            DependencyKind::Untracked => Some(self.everything()),
            DependencyKind::Setting if name == COMPILER => return self.compiler.clone(),
            DependencyKind::Setting => Some(self.options),
            _ => None,
        };
        DependencyState { digest, label: None }
    }

    /// All that another process might use. Compiled sources count as their code.
    fn everything(&self) -> Digest {
        let mut digester = Digester::default();
        for (name, unit) in &self.program.units {
            digester.add(&**name).add(unit.version.unit.digest);
        }
        let files = self.snapshot.files(&self.scenery);
        for (name, content) in
            files.filter(|(name, _)| self.has_own_inputs() || !self.program.files.contains(&**name))
        {
            digester.add(name).add(content);
        }
        digester.finish()
    }
}

/// The flags, and the project's files that they hand to the linker, which have no probes.
pub fn options(settings: &Settings, snapshot: &Snapshot, tree: &Path) -> Digest {
    let mut digester = Digester::default();
    let mut named: HashSet<String> = HashSet::new();
    for flag in settings.flags.iter().chain(&settings.link_flags) {
        digester.add(flag);
        named.extend(flag.split([',', '=', '/', ':', '@']).map(String::from));
        named.extend(
            flag.strip_prefix("-l")
                .iter()
                .flat_map(|it| ["a", "so", "dylib"].map(|end| format!("lib{it}.{end}"))),
        );
    }
    let has_source = named.iter().any(|name| name.ends_with(".c") || name.ends_with(".S"));
    for (path, content) in snapshot.files(tree) {
        let name = path.rsplit('/').next().unwrap_or(&path);
        // A source without probes may include any header. The others' headers count token by token.
        let counts = if name.ends_with(".h") { has_source } else { named.contains(name) };
        if counts {
            digester.add(content);
        }
    }
    digester.finish()
}

pub fn snapshot(folders: &[&Path]) -> Result<Snapshot> {
    let mut snapshot = Snapshot::default();
    folders.iter().try_for_each(|folder| snapshot.add(folder, file_digest))?;
    Ok(snapshot)
}
