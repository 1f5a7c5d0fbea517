//! The supertypes that a program has in the JDK and in libraries.
//!
//! With them, selection can tell a new method that overrides something from one that does not.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;

use super::{Analyser, Classes, unit};
use crate::collect::languages::java::bytecode::ClassFile;
use crate::collect::languages::java::jdk::Jdk;
use crate::collect::languages::java::module::Module;
use crate::collect::system::workspace::Workspace;
use crate::study::{Name, Unit};

impl Analyser {
    /// Finds all supertypes of the classes that are not the project's own, level by level. A
    /// supertype that cannot be found or read is left out, and so taken to declare anything.
    pub fn outside(
        &mut self,
        classes: &Classes,
        modules: &[Module],
        jdk: &Jdk,
        workspace: &Workspace,
    ) -> Result<BTreeMap<Name, Arc<Unit>>> {
        let mut seen: BTreeSet<Name> =
            classes.all.iter().map(|class| class.unit_name.clone()).collect();
        let mut found = BTreeMap::new();
        let mut subtypes: Vec<Arc<Unit>> =
            classes.all.iter().map(|class| class.unit.clone()).collect();
        while !subtypes.is_empty() {
            let supertypes = subtypes.iter().flat_map(|unit| unit.supertypes.iter().cloned());
            let wanted: BTreeSet<Name> =
                supertypes.filter(|name| seen.insert(name.clone())).collect();
            let internal: Vec<String> = wanted.iter().map(|name| name.replace('.', "/")).collect();
            self.ask_jdk(&internal, jdk, workspace)?;
            subtypes.clear();
            for (name, internal) in wanted.into_iter().zip(internal) {
                let unit = self.jdk_units[&internal].clone();
                if let Some(unit) = unit.or_else(|| self.in_library(&internal, modules)) {
                    subtypes.push(unit.clone());
                    found.insert(name, unit);
                }
            }
        }
        Ok(found)
    }

    /// Fills `jdk_units` for these names, starting one JVM for all that are not known yet.
    pub(super) fn ask_jdk(
        &mut self,
        names: &[String],
        jdk: &Jdk,
        workspace: &Workspace,
    ) -> Result<()> {
        let unknown = names.iter().filter(|name| !self.jdk_units.contains_key(*name));
        let unknown: Vec<&str> = unknown.map(String::as_str).collect();
        if !unknown.is_empty() {
            for (name, bytes) in unknown.iter().zip(jdk.classes(workspace, &unknown)?) {
                self.jdk_units.insert((*name).into(), bytes.and_then(|bytes| outline(&bytes)));
            }
        }
        Ok(())
    }

    fn in_library(&mut self, name: &str, modules: &[Module]) -> Option<Arc<Unit>> {
        let file = format!("{name}.class");
        let jars = modules.iter().flat_map(|module| module.class_path.jars());
        let mut providers = jars.filter_map(|(_, jar)| Some((jar, *jar.entry(&file)?)));
        let (jar, content) = providers.next()?;
        // Modules that see different versions of it have no one answer.
        if providers.any(|(_, other)| other != content) {
            return None;
        }
        let key = (file.clone(), content);
        if !self.library_units.contains_key(&key) {
            self.library_units.insert(key.clone(), outline(&jar.extract(&file).ok()?)?);
        }
        self.library_units.get(&key).cloned()
    }
}

fn outline(bytes: &[u8]) -> Option<Arc<Unit>> {
    ClassFile::parse(bytes).and_then(|class| unit::outline(&class)).ok().map(Arc::new)
}
