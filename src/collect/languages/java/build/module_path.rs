//! Divides a class path into a module path and the rest, as the build would for its tests.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::collect::languages::java::bytecode::{ByteReader, ClassFile, Constant};
use crate::collect::languages::java::class_path::{ClassPath, ClassPathEntry, without_version};
use crate::study::Digest;

pub const DESCRIPTOR: &str = "module-info.class";

/// Whose rules decide what goes on the module path.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ModuleRules {
    /// If the tests are a module, everything does. If only the code under test is one, it goes with
    /// the modules that it needs, and the tests are patched into it.
    Surefire,
    /// If the tests are a module, every entry does that has a module's name.
    Gradle,
}

/// The part of a class path that a JVM gets as its module path.
#[derive(Clone)]
pub struct ModulePath {
    pub entries: Vec<PathBuf>,
    /// The name of the module that the tests are patched into, if they are no module themselves.
    pub patched: Option<String>,
    /// The names of the modules, and a digest of what the libraries among them declare.
    pub description: String,
}

/// What a jar or a folder says of itself as a module.
#[derive(Default)]
struct Descriptor {
    name: String,
    /// Whether the name is its own choice, and not made from the name of its file.
    is_named: bool,
    requires: Vec<String>,
    uses: Vec<String>,
    provides: Vec<String>,
}

impl ModulePath {
    /// `None` if the tests run on the class path alone.
    pub fn of(
        rules: ModuleRules,
        class_path: &ClassPath,
        test_folders: &[PathBuf],
    ) -> Option<Self> {
        let entries = &class_path.entries;
        let is_of_tests = |entry: &ClassPathEntry| test_folders.contains(&entry.path);
        let tests_are_module =
            entries.iter().any(|entry| is_of_tests(entry) && entry.has(DESCRIPTOR));
        let main = entries.iter().position(|entry| !is_of_tests(entry))?;
        let is_main_module = rules == ModuleRules::Surefire
            && entries[main].is_own()
            && entries[main].has(DESCRIPTOR);
        if !tests_are_module && !is_main_module {
            return None;
        }
        let descriptors: Vec<Descriptor> = entries.iter().map(Descriptor::of).collect();
        let mut chosen: BTreeSet<usize> = (0..entries.len()).collect();
        if rules == ModuleRules::Gradle {
            chosen.retain(|index| descriptors[*index].is_named);
        } else if !tests_are_module {
            chosen = needed_by(main, &descriptors);
        }
        let names: Vec<&str> = chosen.iter().map(|index| &*descriptors[*index].name).collect();
        let declared = chosen.iter().flat_map(|index| {
            let Descriptor { requires, uses, provides, .. } = &descriptors[*index];
            [requires, uses, provides].map(Digest::of_all)
        });
        Some(Self {
            entries: chosen.iter().map(|index| entries[*index].path.clone()).collect(),
            patched: (!tests_are_module).then(|| descriptors[main].name.clone()),
            description: format!(
                "{} ({:.6})",
                names.join(", "),
                Digest::of_all(declared).to_string()
            ),
        })
    }
}

/// The indexes of a module, of those that it requires, and of the providers of the services that
/// any of them uses. Of two with one name, the first counts.
fn needed_by(main: usize, descriptors: &[Descriptor]) -> BTreeSet<usize> {
    let mut needed = BTreeSet::from([main]);
    let mut pending = vec![main];
    while let Some(index) = pending.pop() {
        let user = &descriptors[index];
        for (other, descriptor) in descriptors.iter().enumerate() {
            let is_wanted = user.requires.contains(&descriptor.name)
                || descriptor.provides.iter().any(|service| user.uses.contains(service));
            if is_wanted && needed.iter().all(|known| descriptors[*known].name != descriptor.name) {
                needed.insert(other);
                pending.push(other);
            }
        }
    }
    needed
}

impl Descriptor {
    fn of(entry: &ClassPathEntry) -> Self {
        let Some(jar) = &entry.jar else {
            let bytes = std::fs::read(entry.path.join(DESCRIPTOR));
            return bytes.ok().and_then(|bytes| Self::parse(&bytes).ok()).unwrap_or_default();
        };
        let is_descriptor = |name: &&str| {
            *name == DESCRIPTOR
                || name.starts_with("META-INF/versions/") && name.ends_with(DESCRIPTOR)
        };
        if let Some(file) = jar.names().find(is_descriptor)
            && let Ok(descriptor) = jar.extract(file).and_then(|bytes| Self::parse(&bytes))
        {
            return descriptor;
        }
        let chosen = jar.manifest("Automatic-Module-Name");
        let file_name = entry.file_name();
        let words = without_version(&file_name).split(|it: char| !it.is_ascii_alphanumeric());
        let services = jar.names().filter_map(|name| name.strip_prefix("META-INF/services/"));
        Self {
            is_named: chosen.is_some(),
            name: chosen
                .unwrap_or_else(|| words.filter(|it| !it.is_empty()).collect::<Vec<_>>().join(".")),
            provides: services.map(|service| service.replace('.', "/")).collect(),
            ..Self::default()
        }
    }

    /// Reads the attribute `Module` (JVM specification, section 4.7.25).
    fn parse(bytes: &[u8]) -> Result<Self> {
        let class = ClassFile::parse(bytes)?;
        let name = |reader: &mut ByteReader<'_>| -> Result<String> {
            let index = reader.u16()?;
            Ok(match class.pool.get(index)? {
                Constant::Text { text, .. } => class.pool.text(*text)?.into(),
                _ => class.pool.class_name(index)?.into(),
            })
        };
        // A module's name is followed by its flags and its version.
        let module = |reader: &mut ByteReader<'_>| {
            name(reader).and_then(|name| reader.take(4).and(Ok(name)))
        };
        let reader = &mut class.attribute("Module").context("it is no module")?;
        let (own_name, requires) = (module(reader)?, reader.table(module)?);
        for _exports_and_opens in 0..2 {
            reader.table(|reader| reader.take(4).map(drop).and_then(|()| reader.rows::<1>()))?;
        }
        let uses = reader.table(name)?;
        let provides = reader
            .table(|reader| name(reader).and_then(|name| reader.rows::<1>().and(Ok(name))))?;
        Ok(Self { name: own_name, is_named: true, requires, uses, provides })
    }
}
