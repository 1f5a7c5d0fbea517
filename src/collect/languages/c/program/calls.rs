//! The library calls by which a program depends on files, and how each is made to leave a note.

use super::declaration::Key;
use super::lexer::{Source, is_among};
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

pub fn kind_of_note(letter: u8) -> Option<DependencyKind> {
    WATCHED.iter().find(|it| it.0 == letter).map(|it| it.1)
}

pub fn is_watched(key: Key<'_>) -> bool {
    matches!(key, Key::Plain(name) if WATCHED.iter().any(|it| is_among(name, it.2)))
}

/// `name` is the token before the arguments.
pub fn watch(source: &Source<'_>, name: usize, insertions: &mut Insertions) {
    let function = source.at(name);
    let Some(&(letter, kind, _)) = WATCHED.iter().find(|it| is_among(function, it.2)) else {
        return;
    };
    // `FILE *fopen();` declares it.
    if source.inside(name + 1).is_empty() || source.declares(name + 2, &|_| false) {
        return;
    }
    if kind == DependencyKind::Untracked {
        insertions.put(name, format!("(rtscope_note({letter},\"{}()\"),", function.escape_ascii()));
        return insertions.put(source.after(name + 1), ")");
    }
    let paths = 1 + usize::from(is_among(function, WITH_TWO_PATHS));
    for path in source.split(source.inside(name + 1), b",").into_iter().take(paths) {
        insertions.put(path.start, format!("rtscope_note({letter},"));
        insertions.put(path.end, ")");
    }
}
