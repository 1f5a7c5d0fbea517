//! The file in which a run leaves its edges and notes. assets/c/recorder.c writes it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::list::native;
use super::program::{Program, kind_of_note};
use crate::collect::system::paths::normalised;
use crate::study::{Cause, Dependency, DependencyKind, Observation};

pub const VARIABLE: &str = "RTSCOPE_RECORD";

/// A record is what one run of the program left in its file.
pub struct Record {
    /// A byte for each edge, which is not zero if the run crossed it. The first two bytes say that
    /// the recorder started, and that a note was lost.
    hits: Vec<u8>,
    /// For each note a letter with the working folder, and then a name. Each ends with a zero byte.
    notes: Vec<u8>,
}

/// A note tells of a call with which the program reached outside itself.
pub enum Note {
    /// It opened, asked for or listed this path.
    Path(DependencyKind, PathBuf),
    /// It made this call, whose effects the recorder cannot follow.
    Untracked(String),
}

impl Record {
    /// Makes an empty record. It is a new file, which no process of an earlier test can still be
    /// writing to.
    pub fn clear(path: &Path, program: &Program) -> Result<()> {
        let _ = fs::remove_file(path);
        // Written and not merely sized, so that a full disk shows here and not as a crash.
        Ok(std::io::Write::write_all(&mut File::create(path)?, &vec![0; program.record_bytes])?)
    }

    /// `None` if the recorder never started.
    pub fn read(path: &Path, program: &Program) -> Option<Self> {
        let mut hits =
            fs::read(path).ok().filter(|all| all.len() >= program.record_bytes && all[0] == 1)?;
        Some(Self { notes: hits.split_off(program.record_bytes), hits })
    }

    /// An observation for each unit in which the run crossed an edge.
    pub fn units<'r>(&'r self, program: &'r Program) -> impl Iterator<Item = Observation> + 'r {
        program.units.iter().filter_map(|(name, unit)| {
            let bytes = &self.hits[unit.first_byte..][..unit.version.unit.edge_count() as usize];
            let crossed = (0..).zip(bytes).filter(|(_, byte)| **byte != 0).map(|(edge, _)| edge);
            let unit = Dependency::global(DependencyKind::Unit, name.clone());
            Some(Observation::new(unit, Cause::Code, crossed)).filter(|seen| !seen.edges.is_empty())
        })
    }

    pub fn notes(&self, program: &Program) -> Vec<Note> {
        let parts: Vec<&[u8]> = self.notes.split(|byte| *byte == 0).collect();
        let note = |[head, name]: &[&[u8]; 2]| {
            let (letter, folder) = head.split_first()?;
            Some(match kind_of_note(*letter)? {
                DependencyKind::Untracked => {
                    Note::Untracked(String::from_utf8_lossy(name).into_owned())
                }
                kind => Note::Path(
                    kind,
                    normalised(&Path::new(&native(folder.into())).join(native(name.to_vec()))),
                ),
            })
        };
        let unknown = || Note::Untracked("a call that left no note".into());
        let mut all: Vec<Note> =
            parts.as_chunks().0.iter().map(|it| note(it).unwrap_or_else(unknown)).collect();
        if self.hits[1] != 0 || program.hides_calls {
            all.push(unknown());
        }
        all
    }
}
