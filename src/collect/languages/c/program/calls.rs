//! The library calls by which a program depends on files and variables, and how each is made to leave a note.
//!
//! A note is left by the recorder's function `rtscope_note(letter, text)`, which returns the text.
//! So it can be wrapped around the argument that holds a path.

use super::declaration::Identifier;
use super::lexer::{LexedSource, is_among};
use super::probes::Insertions;
use crate::study::DependencyKind;

/// The letter of each kind of note, and the functions that leave it.
#[rustfmt::skip]
const WATCHED: &[(u8, DependencyKind, &[&str])] = &[
    (b'f', DependencyKind::File, &[
        "fopen", "fopen64", "freopen", "freopen64", "open", "open64", "creat", "creat64", "stat", "stat64", "lstat",
        "lstat64", "truncate", "truncate64", "rename", "link", "readlink", "chmod", "setmntent", "catopen",
    ]),
    (b'p', DependencyKind::Presence, &[
        "access", "eaccess", "euidaccess", "remove", "unlink", "mkdir", "rmdir", "chdir", "realpath",
        "canonicalize_file_name", "chown", "lchown", "utime", "utimes", "lutimes", "mkfifo", "mknod", "statfs", "statfs64",
        "statvfs", "statvfs64", "pathconf", "ftok", "getxattr", "lgetxattr", "listxattr", "llistxattr", "tempnam",
        "mkstemp", "mkstemp64", "mkostemp", "mkostemp64", "mkstemps", "mkstemps64", "mkostemps", "mkostemps64", "mkdtemp",
    ]),
    (b'l', DependencyKind::Listing, &["opendir", "scandir", "scandir64"]),
    (b'v', DependencyKind::Variable, &["getenv", "secure_getenv"]),
    (b'u', DependencyKind::Untracked, &[
        // These start or load other code.
        "system", "popen", "execl", "execle", "execlp", "execv", "execve", "execvp", "execvpe", "execveat", "fexecve",
        "posix_spawn", "posix_spawnp", "dlopen", "dlmopen", "syscall",
        // These reach many files, or give files other names.
        "glob", "glob64", "wordexp", "ftw", "ftw64", "nftw", "nftw64", "fts_open", "fts64_open", "bindtextdomain", "symlink",
        "chroot", "inotify_add_watch",
        // These start from an open folder.
        "openat", "openat64", "openat2", "fstatat", "fstatat64", "faccessat", "unlinkat", "renameat", "renameat2", "mkdirat",
        "statx", "readlinkat", "linkat", "symlinkat", "fchmodat", "fchownat", "utimensat", "mkfifoat", "mknodat",
        "scandirat", "scandirat64", "fdopendir", "name_to_handle_at",
    ]),
];
const WITH_TWO_PATHS: &[&str] = &["rename", "link"];

// The letters of the notes that follow one of an untracked call, and say what it starts or loads.
pub const SHELL_COMMAND: u8 = b's';
pub const PROGRAM: u8 = b'x';
pub const LIBRARY: u8 = b'd';

/// If an argument says what the function starts or loads, the letter of its note and its index.
fn naming_argument(function: &[u8]) -> Option<(u8, usize)> {
    match function {
        b"system" | b"popen" => Some((SHELL_COMMAND, 0)),
        b"dlopen" => Some((LIBRARY, 0)),
        _ if function.starts_with(b"exec") && function != b"execveat" => Some((PROGRAM, 0)),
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
    // `mkstemp` and its kin write to their argument.
    let cast = if function.starts_with(b"mk") { "(char *)" } else { "" };
    for text in source.split(source.inside(name + 1), b",").into_iter().skip(first).take(count) {
        insertions.put(text.start, format!("{cast}rtscope_note({letter},"));
        insertions.put(text.end, ")");
    }
}
