//! The studies that are built into the binary.

use anyhow::Result;
use rusqlite::{Connection, MAIN_DB};

use super::{file, read};
use crate::study::Study;

/// Each project's name and file. `build.rs` compresses them from `sample-data/`.
const STUDIES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/samples.rs"));

/// All of it, unless every one of `wanted` is a project in it.
pub fn sample(wanted: &[String]) -> Result<Study> {
    let is_known = |name: &String| STUDIES.iter().any(|(known, _)| known == name);
    let is_narrowed = !wanted.is_empty() && wanted.iter().all(is_known);
    let files = STUDIES.iter().filter(|(name, _)| !is_narrowed || wanted.contains(&(*name).into()));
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
