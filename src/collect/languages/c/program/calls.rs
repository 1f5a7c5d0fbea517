//! The library calls by which a program depends on files, and how each is made to leave a note.
//!
//! A note is left by the recorder's function `rtscope_note(letter, text)`, which returns the text.
//! So it can be wrapped around the argument that holds a path.

use super::declaration::Identifier;
use super::lexer::{LexedSource, is_among};
use super::probes::Insertions;
use crate::study::DependencyKind;

/// The letter of each kind of note, and the functions that leave it.
const WATCHED: &[(u8, DependencyKind, &[&str])] = &[
    (
        b'f',
        DependencyKind::File,
        &[
            "fopen",
            "fopen64",
            "freopen",
            "freopen64",
            "open",
            "open64",
            "creat",
            "stat",
            "stat64",
            "lstat",
            "lstat64",
            "truncate",
            "rename",
            "link",
            "symlink",
            "readlink",
            "chmod",
        ],
    ),
    (
        b'p',
        DependencyKind::Presence,
        &["access", "remove", "unlink", "mkdir", "rmdir", "chdir", "realpath"],
    ),
    (b'l', DependencyKind::Listing, &["opendir", "scandir"]),
    (
        b'u',
        DependencyKind::Untracked,
        &[
            "system",
            "popen",
            "execl",
            "execle",
            "execlp",
            "execv",
            "execve",
            "execvp",
            "execvpe",
            "posix_spawn",
            "posix_spawnp",
            "dlopen",
            "glob",
            "ftw",
            "nftw",
            "fts_open",
            "openat",
            "openat64",
            "fstatat",
            "faccessat",
            "unlinkat",
            "renameat",
            "mkdirat",
            "statx",
        ],
    ),
];
const WITH_TWO_PATHS: &[&str] = &["rename", "link", "symlink"];

// The letters of the notes that follow one of an untracked call, and say what it starts or loads.
pub const SHELL_COMMAND: u8 = b's';
pub const PROGRAM: u8 = b'x';
pub const LIBRARY: u8 = b'd';

/// If an argument says what the function starts or loads, the letter of its note and its index.
fn naming_argument(function: &[u8]) -> Option<(u8, usize)> {
    match function {
        b"system" | b"popen" => Some((SHELL_COMMAND, 0)),
        b"dlopen" => Some((LIBRARY, 0)),
        _ if function.starts_with(b"exec") => Some((PROGRAM, 0)),
        _ if function.starts_with(b"posix_spawn") => Some((PROGRAM, 1)),
        _ => None,
    }
}

pub fn kind_of_note(letter: u8) -> Option<DependencyKind> {
    WATCHED.iter().find(|(own, ..)| *own == letter).map(|(_, kind, _)| *kind)
}

pub fn is_watched(key: Identifier<'_>) -> bool {
    matches!(key, Identifier::Plain(name) if note_for(name).is_some())
}

/// The letter and the kind of the note that a call to the function leaves.
fn note_for(function: &[u8]) -> Option<(u8, DependencyKind)> {
    let (letter, kind, _) = WATCHED.iter().find(|(.., names)| is_among(function, names))?;
    Some((*letter, *kind))
}

/// Makes a call leave a note, if its function is watched. `name` is the token before the arguments.
/// If rtscope cannot follow what the function does, the note holds its name in place of a path.
pub fn watch(source: &LexedSource<'_>, name: usize, insertions: &mut Insertions) {
    let function = source.at(name);
    let Some((letter, kind)) = note_for(function) else { return };
    // This is a declaration, such as `FILE *fopen();`, and no call.
    if source.inside(name + 1).is_empty() || source.declares(name + 2, &|_| false) {
        return;
    }
    if kind == DependencyKind::Untracked {
        insertions.put(name, format!("(rtscope_note({letter},\"{}()\"),", function.escape_ascii()));
        insertions.put(source.after(name + 1), ")");
    }
    let (letter, first, count) = match naming_argument(function) {
        Some((letter, index)) => (letter, index, 1),
        None if kind == DependencyKind::Untracked => return,
        None => (letter, 0, if is_among(function, WITH_TWO_PATHS) { 2 } else { 1 }),
    };
    for text in source.split(source.inside(name + 1), b",").into_iter().skip(first).take(count) {
        insertions.put(text.start, format!("rtscope_note({letter},"));
        insertions.put(text.end, ")");
    }
}
