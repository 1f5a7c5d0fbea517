//! A revision that has built: its files, its modules and its program.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::class_path::ClassPath;
use super::module::Module;
use super::program::{Classes, ProjectClass};
use super::source;
use crate::collect::languages::snapshot::Snapshot;
use crate::study::{
    Digest, Digester, LinesOfCode, MemberKind, Name, Position, Project, SourceLocation, Unit,
    UnitVersion,
};

pub struct Built {
    pub(super) tree: PathBuf,
    pub(super) tracked: Vec<String>,
    pub(super) snapshot: Snapshot,
    pub(super) modules: Vec<Module>,
    pub(super) classes: Classes,
    /// The source file of each class.
    pub(super) sources: Vec<Option<Name>>,
    pub(super) outside: BTreeMap<Name, Arc<Unit>>,
    pub(super) reading: std::time::Duration,
}

impl Built {
    fn is_test(&self, class: &ProjectClass) -> bool {
        self.modules.iter().any(|module| module.is_test_folder(&class.folder.path))
    }

    pub fn store_program(&self, project: &mut Project, position: Position) {
        let mut present: HashSet<&Name> = HashSet::new();
        for (class, source) in self.classes.all.iter().zip(&self.sources) {
            let source_location = Arc::new(SourceLocation {
                source: source.clone(),
                is_test: self.is_test(class),
                lines: class.analysed.source_lines.clone(),
            });
            let version = UnitVersion { unit: class.unit.clone(), source_location };
            project.units.update(position, class.unit_name.clone(), Some(version));
            project.bodies.extend(&class.analysed.bodies);
            present.insert(&class.unit_name);
        }
        for (name, unit) in &self.outside {
            let version = UnitVersion { unit: unit.clone(), source_location: Arc::default() };
            project.units.update(position, name.clone(), Some(version));
            present.insert(name);
        }
        project.units.retain(position, |name| present.contains(name));
    }

    /// The name of a class whose edges are numbered otherwise than in the study, if there is one.
    pub fn differs_from(&self, project: &Project, position: Position) -> Option<&str> {
        let is_alike = |class: &&ProjectClass| {
            project.program(position).unit(&class.unit_name).is_some_and(|stored| {
                let [stored, built] = [stored, &*class.unit].map(|unit| {
                    unit.numbered_members().map(|(member, entry)| (member.key(), entry))
                });
                stored.eq(built)
            })
        };
        self.classes.all.iter().find(|class| !is_alike(class)).map(|class| &*class.unit_name)
    }

    /// Over the tracked Java files that the classes came from. `counted` remembers each content.
    pub(super) fn lines_of_code(&self, counted: &mut HashMap<Digest, u32>) -> Result<LinesOfCode> {
        let files = self.classes.all.iter().zip(&self.sources);
        let files: BTreeMap<&Name, bool> =
            files.filter_map(|(class, file)| Some((file.as_ref()?, self.is_test(class)))).collect();
        let mut all = LinesOfCode::default();
        for (file, is_test) in files {
            let path = self.tree.join(&**file);
            let Some(content) = self.snapshot.content(&path) else { continue };
            if let std::collections::hash_map::Entry::Vacant(lines) = counted.entry(content) {
                lines
                    .insert(source::lines_of_code(&String::from_utf8_lossy(&std::fs::read(path)?)));
            }
            *if is_test { &mut all.tests } else { &mut all.main } += counted[&content];
        }
        Ok(all)
    }

    /// All that a compiler can see on the class path: everything but the code of methods.
    pub(super) fn interface(&self, class_path: &ClassPath) -> Digest {
        let mut digester = Digester::default();
        for class in self
            .classes
            .all
            .iter()
            .filter(|class| class.is_named() && class_path.at(&class.folder.path).is_some())
        {
            digester.add(&class.internal_name);
            class.unit.shape.iter().for_each(|property| _ = digester.add(property.digest));
            for member in
                class.unit.members.iter().filter(|member| member.kind != MemberKind::Closure)
            {
                digester
                    .add(&*member.name)
                    .add(&*member.signature)
                    .number(member.modifiers as usize);
                [member.details, member.annotations]
                    .iter()
                    .flatten()
                    .for_each(|each| _ = digester.add(each));
            }
        }
        class_path.jars().for_each(|(_, jar)| _ = digester.add(jar.digest(|_| true)));
        digester.finish()
    }
}
