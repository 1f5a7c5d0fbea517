//! The studies that are built into the binary.

use anyhow::Result;
use rusqlite::{Connection, MAIN_DB};

use super::{file, read};
use crate::study::Study;

/// Each study's name and file. `build.rs` compresses them from `sample-data/`.
const STUDIES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/samples.rs"));

/// The study of the C programs. Each of the others holds one Java project, and has its name.
const C_PROGRAMS: &str = "siemens";

/// The wanted projects, and perhaps more. If none is named, these are the Java projects.
pub fn sample(wanted: &[String]) -> Result<Study> {
    let is_java_project =
        |name: &str| name != C_PROGRAMS && STUDIES.iter().any(|(known, _)| *known == name);
    if wanted.is_empty() {
        unpack_each(is_java_project)
    } else if wanted.iter().all(|name| is_java_project(name)) {
        unpack_each(|name| wanted.iter().any(|wanted| wanted == name))
    } else {
        whole_sample()
    }
}

/// The Java projects and the C programs.
pub fn whole_sample() -> Result<Study> {
    unpack_each(|_| true)
}

fn unpack_each(is_wanted: impl Fn(&str) -> bool) -> Result<Study> {
    let files = STUDIES.iter().filter(|(name, _)| is_wanted(name));
    let studies: Vec<Result<Study>> = std::thread::scope(|scope| {
        let readers: Vec<_> = files.map(|(_, file)| scope.spawn(|| unpack(file))).collect();
        readers.into_iter().map(|reader| reader.join().expect("a reader panicked")).collect()
    });
    let studies = studies.into_iter().collect::<Result<Vec<_>>>()?;
    Ok(Study { projects: studies.into_iter().flat_map(|study| study.projects).collect() })
}

fn unpack(compressed: &[u8]) -> Result<Study> {
    let bytes = zstd::decode_all(compressed)?;
    let mut connection = Connection::open_in_memory()?;
    connection.deserialize_read_exact(MAIN_DB, &*bytes, bytes.len(), true)?;
    read::load(&connection, file::identify(&connection)?)
}
