//! The file in which a run leaves its edges, notes and stacks. assets/c/recorder.c writes it.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::list::native;
use super::program::{LIBRARY, PROGRAM, Program, SHELL_COMMAND, WANTS_STACK, kind_of_note};
use crate::collect::languages::descriptions::{public_file_name, started_process};
use crate::collect::system::paths::resolved;
use crate::study::{Cause, Dependency, DependencyKind, Observation};

pub const VARIABLE: &str = "RTSCOPE_RECORD";

// The places of the record's first bytes, which are the recorder's own.
const IS_MAPPED: usize = 0;
const NOTE_IS_LOST: usize = 1;
const WANTS_STACKS_OF_NOTES: usize = 2;
const UNFINISHED_STACKS: usize = 3;
// The letters of the entries that hold one call of a stack, and that end a stack.
const CALL: u8 = b'c';
const END_OF_STACK: u8 = b'e';

/// A record is what one run of the program left in its file.
pub struct Record {
    /// The recorder's own bytes, and then a byte for each edge, which is set if the run crossed it.
    hits: Vec<u8>,
    /// The entries of notes and stacks. Each is a letter and two texts that end with a zero byte.
    entries: Vec<u8>,
}

/// One entry of a record. The texts of a note are the working folder and a name.
struct Entry<'r> {
    letter: u8,
    first: &'r [u8],
    second: &'r [u8],
    /// The place in the record just past it.
    end: usize,
}

/// The places at which a run is to take a stack.
#[derive(Default)]
pub struct WantedStacks {
    /// The bytes of the entries of functions.
    pub entries: Vec<usize>,
    pub at_notes: bool,
}

/// A stack as the recorder took it.
pub struct RawStack {
    /// The place in the record of the function's entry, or of the end of the note.
    pub place: usize,
    /// `None` for the first thread.
    pub thread: Option<String>,
    /// From the innermost call outwards.
    pub calls: Vec<RawCall>,
}

/// One call of a stack, before its function is known.
pub enum RawCall {
    /// Its address within the executable.
    Program(u64),
    /// The path of the shared library that holds it.
    Library(String),
}

/// A note tells of a call with which the program reached outside itself.
pub enum Note {
    /// It opened, asked for or listed this path.
    Path(DependencyKind, PathBuf),
    /// It made this call, or started this program, whose effects the recorder cannot follow.
    Untracked(String),
    /// The name of an environment variable that was read.
    Variable(String),
}

impl Record {
    /// Makes an empty record. It is a new file, which no process of an earlier test can still be
    /// writing to.
    pub fn clear(path: &Path, program: &Program, wanted: &WantedStacks) -> Result<()> {
        let _ = fs::remove_file(path);
        // Written and not merely sized, so that a full disk shows here and not as a crash.
        let mut hits = vec![0; program.record_bytes];
        hits[WANTS_STACKS_OF_NOTES] = wanted.at_notes.into();
        for &entry in &wanted.entries {
            hits[entry] = WANTS_STACK;
        }
        Ok(fs::write(path, hits)?)
    }

    /// `None` if the recorder never started.
    pub fn read(path: &Path, program: &Program) -> Option<Self> {
        let is_whole = |all: &Vec<u8>| all.len() >= program.record_bytes && all[IS_MAPPED] == 1;
        let mut hits = fs::read(path).ok().filter(is_whole)?;
        Some(Self { entries: hits.split_off(program.record_bytes), hits })
    }

    /// Whether the run ended while a stack was being taken, and so perhaps because of that.
    pub fn has_unfinished_stack(&self) -> bool {
        self.hits[UNFINISHED_STACKS] != 0
    }

    /// An observation for each unit in which the run crossed an edge.
    pub fn units<'r>(&'r self, program: &'r Program) -> impl Iterator<Item = Observation> + 'r {
        program.units.iter().filter_map(|(name, unit)| {
            let bytes = &self.hits[unit.first_byte..][..unit.version.unit.edge_count() as usize];
            let set = (0..).zip(bytes).filter(|(_, byte)| ![0, WANTS_STACK].contains(byte));
            let crossed = set.map(|(edge, _)| edge);
            let unit = Dependency::global(DependencyKind::Unit, name.clone());
            Some(Observation::new(unit, Cause::Code, crossed)).filter(|seen| !seen.edges.is_empty())
        })
    }

    fn entries(&self) -> Vec<Entry<'_>> {
        let texts: Vec<&[u8]> = self.entries.split(|byte| *byte == 0).collect();
        let (mut entries, mut end) = (Vec::new(), self.hits.len());
        for [head, second] in texts.as_chunks().0 {
            end += head.len() + second.len() + 2;
            let (&letter, first) = head.split_first().unwrap_or((&0, &[]));
            entries.push(Entry { letter, first, second, end });
        }
        entries
    }

    /// Each note, with the place in the record at which it ends.
    pub fn notes(&self, program: &Program) -> Vec<(usize, Note)> {
        let unknown = || Note::Untracked("a call that could not be recorded".into());
        let mut all = Vec::new();
        for Entry { letter, first: folder, second: name, end } in self.entries() {
            if matches!(letter, CALL | END_OF_STACK) {
                continue;
            }
            let text = String::from_utf8_lossy(name);
            let note = match (what_is_started(letter, &text), kind_of_note(letter)) {
                (Some(started), _) => {
                    // This says more than the note before it, which has only the function's name.
                    all.pop_if(
                        |last| matches!(last, (_, Note::Untracked(it)) if it.ends_with("()")),
                    );
                    Note::Untracked(started)
                }
                (None, None) => unknown(),
                (None, Some(DependencyKind::Untracked)) => Note::Untracked(text.into_owned()),
                (None, Some(DependencyKind::Variable)) => Note::Variable(text.into_owned()),
                (None, Some(kind)) => {
                    let path = Path::new(&native(folder.into())).join(native(name.to_vec()));
                    let (path, links) = resolved(&path);
                    all.extend(
                        links.into_iter().map(|it| (0, Note::Path(DependencyKind::Presence, it))),
                    );
                    Note::Path(kind, path)
                }
            };
            all.push((end, note));
        }
        if self.hits[NOTE_IS_LOST] != 0 {
            all.push((0, unknown()));
        }
        if program.hides_calls {
            all.push((
                0,
                Note::Untracked(
                    "code in a program that keeps a pointer to fopen or the like".into(),
                ),
            ));
        }
        all
    }

    /// The stacks that were taken to their end. The entries of several threads may alternate.
    pub fn stacks(&self) -> Vec<RawStack> {
        let mut unfinished: HashMap<usize, Vec<RawCall>> = HashMap::new();
        let mut stacks = Vec::new();
        for entry in self.entries() {
            if !matches!(entry.letter, CALL | END_OF_STACK) {
                continue;
            }
            let Some((place, address)) = place_and_address(entry.first) else { continue };
            let name =
                (!entry.second.is_empty()).then(|| String::from_utf8_lossy(entry.second).into());
            if entry.letter == CALL {
                let call = name.map_or(RawCall::Program(address), RawCall::Library);
                unfinished.entry(place).or_default().push(call);
            } else if let Some(calls) = unfinished.remove(&place) {
                stacks.push(RawStack { place, thread: name, calls });
            }
        }
        stacks
    }
}

/// Reads the two hexadecimal numbers in the entry of a stack.
fn place_and_address(text: &[u8]) -> Option<(usize, u64)> {
    let (place, address) = std::str::from_utf8(text).ok()?.split_once(' ')?;
    Some((usize::from_str_radix(place, 16).ok()?, u64::from_str_radix(address, 16).ok()?))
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
