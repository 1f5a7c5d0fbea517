//! A revision that is installed: its program, its tests, and how all that they observe stands.

use std::path::PathBuf;
use std::time::Duration;

use super::environment::Environment;
use super::program::Program;
use crate::collect::languages::front_end::ProgramStats;
use crate::collect::languages::snapshot::{Snapshot, normalised};
use crate::study::{
    Dependency, DependencyKind, DependencyState, Digest, Digester, LinesOfCode, Name, Position,
    Project,
};

pub const PYTHON: &str = "Python";
pub const FRAMEWORK: &str = "test framework";
pub const OPTIONS: &str = "test options";

pub struct Built {
    pub tree: PathBuf,
    pub tracked: Vec<String>,
    pub snapshot: Snapshot,
    pub program: Program,
    pub reading: Duration,
}

impl Built {
    pub fn store_program(&self, project: &mut Project, position: Position) -> ProgramStats {
        let mut size = LinesOfCode::default();
        for (name, source) in &self.program {
            project.units.update(position, name.clone(), Some(source.version.clone()));
            source.bodies.iter().for_each(|(digest, body)| project.bodies.insert(*digest, body));
            let is_test = source.version.source_location.is_test;
            *if is_test { &mut size.tests } else { &mut size.main } += source.lines_of_code;
        }
        project.units.retain(position, |name| self.program.contains_key(name));
        ProgramStats { lines_of_code: size, took: self.reading }
    }

    pub fn differs_from(&self, project: &Project, position: Position) -> Option<Name> {
        let stored = project.program(position);
        self.program
            .iter()
            .find(|(name, it)| stored.unit(name) != Some(&*it.version.unit))
            .map(|it| it.0.clone())
    }

    /// `options` stands for those that the suite is run with.
    pub fn state(
        &self,
        dependency: &Dependency,
        environment: &Environment<'_>,
        options: Digest,
    ) -> DependencyState {
        let (name, packages) = (&*dependency.name, &environment.packages);
        let path = |ending: &str| normalised(&self.tree.join(format!("{name}{ending}")));
        let labelled = |label: Option<&str>| DependencyState {
            digest: label.map(Digest::of),
            label: label.map(Name::from),
        };
        let digest = match (dependency.kind, name) {
            (DependencyKind::File, _) => self.snapshot.content(&path("")),
            (DependencyKind::Presence, _) => self.snapshot.presence(&path("")),
            (DependencyKind::Listing, _) => self.snapshot.listing(&path("")),
            (DependencyKind::Resource, _) => {
                let answers =
                    [".py", "/__init__.py", ""].map(|it| self.snapshot.contains(&path(it)));
                answers.contains(&true).then(|| Digest::of(answers.map(u8::from)))
            }
            (DependencyKind::Library, _) => {
                return labelled(packages.providers.get(name).map(|it| &**it));
            }
            (DependencyKind::Setting, PYTHON) => {
                return labelled(Some(&environment.interpreter.description));
            }
            (DependencyKind::Setting, FRAMEWORK) => {
                let pytest =
                    packages.framework.iter().filter(|it| it.starts_with("pytest")).cloned();
                let label = Some(pytest.collect::<Vec<_>>().join(", ").into());
                return DependencyState {
                    digest: Some(Digest::of_all(&packages.framework)),
                    label,
                };
            }
            (DependencyKind::Setting, OPTIONS) => Some(options),
            (DependencyKind::Setting, _) => Some(Digest::of_all(&packages.all)),
            (DependencyKind::Untracked, _) => Some(self.everything(&packages.all)),
            _ => None,
        };
        DependencyState { digest, label: None }
    }

    /// All that another process might use. It may read a source as text, so comments count.
    fn everything(&self, packages: &[String]) -> Digest {
        let mut digester = Digester::default();
        for path in &self.tracked {
            digester
                .add(path)
                .add(self.snapshot.content(&self.tree.join(path)).unwrap_or(Digest::of("")));
        }
        digester.add(Digest::of_all(packages)).finish()
    }
}
