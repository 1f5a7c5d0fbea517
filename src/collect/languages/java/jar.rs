//! Jars, known by their content and not by their bytes, which change with every rebuild.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::Result;
use zip::ZipArchive;

use crate::collect::languages::snapshot::file_digest;
use crate::study::{Digest, Digester};

const FRAMEWORK_PACKAGES: &[&str] =
    &["junit/", "org/junit/", "org/hamcrest/", "org/opentest4j/", "org/apiguardian/"];

/// The table of contents of a jar.
pub struct Jar {
    pub path: PathBuf,
    /// The checksum and size of each file in it.
    entries: BTreeMap<String, [u8; 12]>,
    /// Whether it holds the test framework and nothing else.
    pub is_framework: bool,
}

impl Jar {
    pub fn read(path: &Path) -> Result<Self> {
        let archive = ZipArchive::new(BufReader::new(File::open(path)?))?;
        let mut entries = BTreeMap::new();
        for index in 0..archive.len() {
            let entry = archive.by_index_data(index)?;
            if !entry.is_dir() {
                let mut content = [0; 12];
                content[..4].copy_from_slice(&entry.crc32().to_be_bytes());
                content[4..].copy_from_slice(&entry.size().to_be_bytes());
                entries.insert(String::from_utf8_lossy(entry.name_raw()).into_owned(), content);
            }
        }
        let mut jar = Self { path: path.into(), entries, is_framework: false };
        let is_framework =
            |class: &str| FRAMEWORK_PACKAGES.iter().any(|package| class.starts_with(package));
        jar.is_framework = jar.is_evosuite()
            || (jar.classes().next().is_some() && jar.classes().all(is_framework));
        Ok(jar)
    }

    pub fn is_evosuite(&self) -> bool {
        self.entry("org/evosuite/runtime/EvoRunner.class").is_some()
    }

    /// The checksum and size of a file in the jar.
    pub fn entry(&self, name: &str) -> Option<&[u8; 12]> {
        self.entries.get(name)
    }

    /// The class files that another entry of a class path could hide.
    pub fn classes(&self) -> impl Iterator<Item = &str> {
        let names = self.entries.keys().map(String::as_str);
        names.filter(|name| {
            name.ends_with(".class")
                && !name.starts_with("META-INF/")
                && *name != "module-info.class"
        })
    }

    /// A digest of the files for which `counts` holds. Maven's note of when the jar was built is
    /// left out.
    pub fn digest(&self, counts: impl Fn(&str) -> bool) -> Digest {
        let is_stamp =
            |name: &str| name.starts_with("META-INF/maven/") && name.ends_with("/pom.properties");
        let mut digester = Digester::default();
        for (name, content) in
            self.entries.iter().filter(|(name, _)| counts(name) && !is_stamp(name))
        {
            digester.add(name).add(content);
        }
        digester.finish()
    }

    pub fn extract(&self, name: &str) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        ZipArchive::new(BufReader::new(File::open(&self.path)?))?
            .by_name(name)?
            .read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

/// Unpacks a jar's files. It ignores their modes, which old jars get wrong and which
/// `ZipArchive::extract` would obey.
pub fn unpack(jar: &Path, folder: &Path) -> Result<()> {
    let mut archive = ZipArchive::new(BufReader::new(File::open(jar)?))?;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index)?;
        if entry.is_dir() {
            continue;
        }
        let Some(name) = entry.enclosed_name() else { continue };
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        std::io::copy(&mut entry, &mut File::create(path)?)?;
    }
    Ok(())
}

/// The jars in a folder, in the order of their names.
pub fn in_folder(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut jars = entries.collect::<Result<Vec<_>>>()?;
    jars.retain(|path| path.extension().is_some_and(|extension| extension == "jar"));
    jars.sort();
    Ok(jars)
}

/// The digest of any file; that of a jar ignores how it was packed.
pub fn content_digest(path: &Path) -> Result<Digest> {
    let is_jar = path.extension().is_some_and(|extension| extension == "jar");
    if is_jar && let Ok(jar) = Jar::read(path) {
        return Ok(jar.digest(|_| true));
    }
    file_digest(path)
}

/// The jars that have been read so far, by path, size and time of change.
#[derive(Default)]
pub struct Jars(HashMap<(PathBuf, u64, SystemTime), Arc<Jar>>);

impl Jars {
    /// Reads a jar unless it is known. Returns `None` for a file that is no jar, which the JVM
    /// passes over as well.
    pub fn get(&mut self, path: &Path, tree: &Path) -> Result<Option<Arc<Jar>>> {
        let metadata = path.metadata()?;
        let key = (path.to_owned(), metadata.len(), metadata.modified()?);
        if let Some(jar) = self.0.get(&key) {
            return Ok(Some(jar.clone()));
        }
        let jar = Jar::read(path).ok().map(Arc::new);
        // A jar within the project is not kept: a build can change it and leave its size and time.
        if !path.starts_with(tree)
            && let Some(jar) = &jar
        {
            self.0.insert(key, jar.clone());
        }
        Ok(jar)
    }
}
