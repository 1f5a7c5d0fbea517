//! The studies that are built into the binary.

use anyhow::Result;
use rusqlite::{Connection, MAIN_DB};

use super::{format, read};
use crate::study::Study;

/// `build.rs` compresses them from `sample-data/`.
const STUDIES: &[&[u8]] = include!(concat!(env!("OUT_DIR"), "/samples.rs"));

pub fn sample() -> Result<Study> {
    let mut study = Study::default();
    for compressed in STUDIES {
        let bytes = zstd::decode_all(*compressed)?;
        let mut connection = Connection::open_in_memory()?;
        connection.deserialize_read_exact(MAIN_DB, &*bytes, bytes.len(), true)?;
        format::check(&connection)?;
        study.projects.extend(read::load(&connection)?.projects);
    }
    Ok(study)
}
