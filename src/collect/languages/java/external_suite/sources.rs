//! A folder of test sources: bringing it into order, and finding the tests in it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

use crate::collect::languages::java::source::{self, Outline, SourceFile};
use crate::collect::languages::snapshot::file_digest;
use crate::collect::system::paths::relative;
use crate::collect::system::progress::Progress;
use crate::collect::system::workspace::copy_file;
use crate::study::{Digest, Name};
use crate::text;

/// The files of an external suite, sorted into tests, helpers and resources. Their paths are
/// relative to `root`.
pub struct Sources {
    pub root: PathBuf,
    /// Each test class, with its file.
    pub tests: BTreeMap<Name, String>,
    /// Java files without a test.
    pub helpers: Vec<String>,
    pub resources: Vec<String>,
    pub uses_jupiter: bool,
    pub uses_evosuite: bool,
    /// A digest of the names and contents of all files.
    content: Digest,
}

/// The Java files and the other files, named relative to the root. Hidden ones are passed over.
fn list(root: &Path) -> Result<(Vec<SourceFile>, Vec<String>)> {
    let (mut java, mut others) = (Vec::new(), Vec::new());
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    for entry in
        WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown)
    {
        let entry = entry?;
        if !entry.file_type().is_file() {
            continue;
        }
        let Some(path) = relative(entry.path(), root) else { continue };
        if path.ends_with(".java") {
            // `read_text` would rewrite the line ends, which are part of the digest that a study
            // has stored for the suite, and would refuse a NUL within a string literal.
            let text = fs::read_to_string(entry.path())
                .with_context(|| format!("cannot read {path} as UTF-8"))?;
            java.push(SourceFile { path, text: text.trim_start_matches('\u{feff}').into() });
        } else if !path.ends_with(".class") {
            others.push(path);
        }
    }
    Ok((java, others))
}

/// The simple names of the types that hold tests or inherit some.
fn test_types<'s>(outlines: &[Outline<'s>]) -> HashSet<&'s str> {
    let types = || outlines.iter().flat_map(|outline| &outline.types);
    let mut found: HashSet<&str> =
        types().filter(|each| each.has_tests()).map(|each| each.name).collect();
    loop {
        let inherits = |names: &[&str]| names.iter().any(|name| found.contains(name));
        let heirs = types().filter(|each| !found.contains(each.name) && inherits(&each.supertypes));
        let heirs: Vec<&str> = heirs.map(|each| each.name).collect();
        if heirs.is_empty() {
            return found;
        }
        found.extend(heirs);
    }
}

/// Copies a folder so that each Java file lies where its package and class say. With `split`, each
/// test method becomes a class of its own. JUnit's suite classes are left out, or their members
/// would run twice.
pub fn import(from: &Path, to: &Path, split: bool, progress: &Progress) -> Result<()> {
    ensure!(from.is_dir(), "it is no folder");
    let (files, resources) = list(from)?;
    let outlines: Vec<Outline<'_>> = files.iter().map(|file| Outline::of(&file.text)).collect();
    let is_suite = |outline: &Outline<'_>| {
        outline.all_words().any(|word| matches!(word, "SuiteClasses" | "SelectClasses"))
            && !outline.types.iter().any(|each| each.has_tests())
    };
    let test_types = test_types(&outlines);
    let mut used_by_others: HashSet<&str> = HashSet::new();
    for outline in outlines.iter().filter(|outline| !is_suite(outline)) {
        let own = outline.main_type().map(|class| class.name);
        let others =
            outline.all_words().filter(|word| test_types.contains(word) && Some(*word) != own);
        used_by_others.extend(others);
    }

    fs::create_dir_all(to)?;
    let mut origins: HashMap<String, &str> = HashMap::new();
    let mut unsplit = Vec::new();
    for (file, outline) in files.iter().zip(&outlines).filter(|(_, outline)| !is_suite(outline)) {
        let class = outline.main_type();
        // Splitting a class would break those that use it, and repeat the tests that it inherits.
        let is_entangled = class.is_some_and(|class| {
            used_by_others.contains(class.name)
                || class.supertypes.iter().any(|name| test_types.contains(name))
        });
        if let Some(class) = class
            && split
            && is_entangled
            && class.is_concrete
        {
            unsplit.push(class.name);
        }
        let parts = if split && !is_entangled { source::split(outline) } else { None };
        let parts = parts.unwrap_or_else(|| {
            let path = match class {
                Some(class) => source::path_of(&outline.qualified(class.name)),
                None => file.path.clone(),
            };
            vec![SourceFile { path, text: file.text.clone() }]
        });
        for part in parts {
            if let Some(other) = origins.insert(part.path.clone(), &file.path) {
                bail!(
                    "{other} and {} both hold the class {}",
                    file.path,
                    source::class_of(&part.path)
                );
            }
            part.write_into(to)?;
        }
    }
    if let Some(first) = unsplit.first() {
        let classes = text::count(unsplit.len(), "class");
        progress.warn(&format!("{classes} that others extend or use, or that inherit tests, stay whole, such as {first}"));
    }
    for resource in resources {
        // In Maven's layout, what lies below this folder is on the class path.
        let name = resource.rsplit_once("test/resources/").map_or(&*resource, |(_, name)| name);
        copy_file(&from.join(&resource), &to.join(name))?;
    }
    Ok(())
}

impl Sources {
    /// Reads a folder that [`import`] has filled.
    pub fn read(root: &Path) -> Result<Self> {
        let (files, resources) = list(root)?;
        let outlines: Vec<Outline<'_>> = files.iter().map(|file| Outline::of(&file.text)).collect();
        let test_types = test_types(&outlines);
        let (mut tests, mut helpers) = (BTreeMap::new(), Vec::new());
        for (file, outline) in files.iter().zip(&outlines) {
            let own = outline
                .types
                .iter()
                .filter(|each| each.is_concrete && test_types.contains(each.name));
            let mut own: Vec<String> = own.map(|each| outline.qualified(each.name)).collect();
            // A file that is cut short or garbled is still a test, and one that does not compile.
            if own.is_empty() && !outline.is_balanced() && file.text.contains("@Test") {
                own.push(source::class_of(&file.path));
            }
            if own.is_empty() {
                helpers.push(file.path.clone());
            }
            tests.extend(own.into_iter().map(|class| (Name::from(class), file.path.clone())));
        }
        let mut digests: Vec<Digest> =
            files.iter().map(|file| Digest::of_all([&file.path, &file.text])).collect();
        for resource in &resources {
            digests.extend([Digest::of(resource), file_digest(&root.join(resource))?]);
        }
        let mention = |package: &str| files.iter().any(|file| file.text.contains(package));
        Ok(Self {
            root: root.into(),
            uses_jupiter: mention("org.junit.jupiter"),
            uses_evosuite: mention("org.evosuite.runtime"),
            content: Digest::of_all(digests),
            tests,
            helpers,
            resources,
        })
    }

    /// A digest of all files, and of which tests are in use.
    pub fn digest(&self) -> Digest {
        Digest::of_all(self.tests.keys().map(|test| test.as_bytes()).chain([self.content.as_ref()]))
    }
}
