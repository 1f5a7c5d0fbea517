//! Jars, known by their content and not by their bytes, which change with every rebuild.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::Result;
use zip::ZipArchive;

use super::observed::stamps::Stamps;
use crate::collect::languages::snapshot::file_digest;
use crate::study::{Digest, Digester};

const FRAMEWORK_PACKAGES: &[&str] =
    &["junit/", "org/junit/", "org/opentest4j/", "org/apiguardian/", "org/testng/"];
/// Some versions of JUnit have a copy of Hamcrest in their jar.
const HAMCREST: &str = "org/hamcrest/";
const MANIFEST: &str = "META-INF/MANIFEST.MF";
/// A build writes its stamps only into small files.
const MAX_STAMPED_BYTES: u64 = 256 * 1024;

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
            || jar.classes().any(is_framework)
                && jar.classes().all(|class| is_framework(class) || class.starts_with(HAMCREST));
        Ok(jar)
    }

    /// Reads a jar that the build has made, without the stamps in its files.
    pub fn read_built(path: &Path, stamps: &Stamps) -> Result<Self> {
        let mut jar = Self::read(path)?;
        let mut archive = ZipArchive::new(BufReader::new(File::open(path)?))?;
        for (name, content) in jar.entries.iter_mut().filter(|(name, _)| !name.ends_with(".class"))
        {
            if let Ok(mut file) = archive.by_name(name)
                && file.size() <= MAX_STAMPED_BYTES
            {
                let mut bytes = Vec::new();
                file.read_to_end(&mut bytes)?;
                stamps.mask_file(&mut bytes);
                *content = [0; 12];
                content[4..].copy_from_slice(&Digest::of(bytes).0);
            }
        }
        Ok(jar)
    }

    pub fn is_hamcrest(&self) -> bool {
        self.classes().next().is_some() && self.classes().all(|class| class.starts_with(HAMCREST))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    /// Each file's name with its CRC-32.
    pub fn checksums(&self) -> impl Iterator<Item = (&str, u32)> {
        self.entries
            .iter()
            .map(|(name, [a, b, c, d, ..])| (&**name, u32::from_be_bytes([*a, *b, *c, *d])))
    }

    /// A digest of the file with that name, with its variants for later versions of Java. A folder
    /// has one too, which says only that it is there.
    pub fn resource(&self, name: &str) -> Option<Digest> {
        let folder = format!("{}/", name.trim_end_matches('/'));
        let beneath = |folder: String| {
            self.entries.range(folder.clone()..).take_while(move |(it, _)| it.starts_with(&folder))
        };
        if beneath(folder).next().is_some() {
            return Some(Digest::of("folder"));
        }
        let is_variant = |file: &str| file.splitn(4, '/').nth(3) == Some(name);
        let variants = beneath("META-INF/versions/".into()).filter(|(file, _)| is_variant(file));
        let contents: Vec<_> =
            self.entry(name).into_iter().chain(variants.map(|(_, it)| it)).collect();
        (!contents.is_empty()).then(|| Digest::of_all(contents))
    }

    /// The value of an attribute in the manifest.
    pub fn manifest(&self, key: &str) -> Option<String> {
        let text = String::from_utf8_lossy(&self.extract(MANIFEST).ok()?).replace('\r', "");
        // A long line goes on after a line end and a space.
        let text = text.replace("\n ", "");
        text.lines().find_map(|line| Some(line.strip_prefix(key)?.strip_prefix(':')?.trim().into()))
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

/// The digest of a file that the build has made, without its stamps.
pub fn digest_of_output(path: &Path, stamps: &Stamps) -> Result<Digest> {
    let has_ending = |ending: &str| path.extension().is_some_and(|it| it == ending);
    if has_ending("jar")
        && let Ok(jar) = Jar::read_built(path, stamps)
    {
        return Ok(jar.digest(|_| true));
    }
    if has_ending("class") || path.metadata()?.len() > MAX_STAMPED_BYTES {
        return file_digest(path);
    }
    let mut bytes = fs::read(path)?;
    stamps.mask_file(&mut bytes);
    Ok(Digest::of(bytes))
}

/// The jars that have been read so far, by path, size and time of change.
#[derive(Default)]
pub struct Jars(HashMap<(PathBuf, u64, SystemTime), Arc<Jar>>);

impl Jars {
    /// Reads a jar unless it is known. Returns `None` for a file that is no jar, which the JVM
    /// passes over as well.
    pub fn get(&mut self, path: &Path, tree: &Path, stamps: &Stamps) -> Result<Option<Arc<Jar>>> {
        // A jar within the project is not kept: a build can change it and leave its size and time.
        if path.starts_with(tree) {
            return Ok(Jar::read_built(path, stamps).ok().map(Arc::new));
        }
        let metadata = path.metadata()?;
        let key = (path.to_owned(), metadata.len(), metadata.modified()?);
        if !self.0.contains_key(&key)
            && let Ok(jar) = Jar::read(path)
        {
            self.0.insert(key.clone(), Arc::new(jar));
        }
        Ok(self.0.get(&key).cloned())
    }
}
