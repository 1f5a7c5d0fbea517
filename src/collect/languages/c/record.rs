//! The file in which a run leaves its edges and notes. assets/c/recorder.c writes it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::list::native;
use super::program::{LIBRARY, PROGRAM, Program, SHELL_COMMAND, kind_of_note};
use crate::collect::languages::descriptions::{public_file_name, started_process};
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
    /// It made this call, or started this program, whose effects the recorder cannot follow.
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
        let unknown = || Note::Untracked("a call that left no note".into());
        let parts: Vec<&[u8]> = self.notes.split(|byte| *byte == 0).collect();
        let mut all = Vec::new();
        for [head, name] in parts.as_chunks().0 {
            let (letter, folder) = head.split_first().unwrap_or((&0, &[]));
            let text = String::from_utf8_lossy(name);
            if let Some(started) = what_is_started(*letter, &text) {
                // This says more than the note before it, which has only the function's name.
                all.pop_if(|last| matches!(last, Note::Untracked(call) if call.ends_with("()")));
                all.push(Note::Untracked(started));
                continue;
            }
            all.push(match kind_of_note(*letter) {
                None => unknown(),
                Some(DependencyKind::Untracked) => Note::Untracked(text.into_owned()),
                Some(kind) => {
                    let path = Path::new(&native(folder.into())).join(native(name.to_vec()));
                    Note::Path(kind, normalised(&path))
                }
            });
        }
        if self.hits[1] != 0 || program.hides_calls {
            all.push(unknown());
        }
        all
    }
}

/// Names the program or the library in a note, if the note is of such a kind.
fn what_is_started(letter: u8, text: &str) -> Option<String> {
    match letter {
        SHELL_COMMAND => Some(started_process(&["sh", "-c", text])),
        PROGRAM => Some(started_process(&[text])),
        LIBRARY => Some(public_file_name("the library", text).unwrap_or_else(|| "dlopen()".into())),
        _ => None,
    }
}
