//! Looks for planted secrets in every byte of a folder, packed or not.

use std::fs;
use std::path::Path;
use std::process::Command;

use rusqlite::Connection;
use rusqlite::types::ValueRef;
use walkdir::WalkDir;

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

/// The files at or under `root` that show the text: in their name, their bytes, the objects of a
/// repository, or the compressed values of a study.
pub fn files_with(root: &Path, text: &str) -> Vec<String> {
    let mut found = Vec::new();
    for entry in WalkDir::new(root).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        let name = path.strip_prefix(root).unwrap().display().to_string();
        let mut content = name.clone().into_bytes();
        if path.join("objects/pack").is_dir() {
            let mut git = Command::new("git");
            git.args(["--no-replace-objects", "--git-dir"]).arg(&path);
            let objects =
                git.args(["cat-file", "--batch-all-objects", "--batch"]).output().unwrap();
            assert!(objects.status.success() && !objects.stdout.is_empty());
            content.extend(objects.stdout);
        } else if path.is_file() {
            let bytes = fs::read(&path).unwrap();
            if bytes.starts_with(b"SQLite format 3") {
                content.extend(unpacked_values(&path));
            }
            content.extend(bytes);
        }
        if String::from_utf8_lossy(&content).contains(text) {
            found.push(name);
        }
    }
    found
}

/// Checks that no file at or under `root` shows any of the texts.
#[track_caller]
pub fn assert_absent(root: &Path, texts: &[&str]) {
    for text in texts {
        assert_eq!(files_with(root, text), [""; 0], "they show {text:?}");
    }
}

/// Every text and blob in a study, and what each compressed one unpacks to.
fn unpacked_values(study: &Path) -> Vec<u8> {
    let connection = Connection::open(study).unwrap();
    let mut tables =
        connection.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").unwrap();
    let mut all = Vec::new();
    for table in tables.query_map([], |row| row.get::<_, String>(0)).unwrap() {
        let mut query =
            connection.prepare(&format!("SELECT * FROM \"{}\"", table.unwrap())).unwrap();
        let columns = query.column_count();
        let mut rows = query.query([]).unwrap();
        while let Some(row) = rows.next().unwrap() {
            for column in 0..columns {
                if let ValueRef::Blob(bytes) | ValueRef::Text(bytes) = row.get_ref(column).unwrap()
                {
                    all.extend(bytes);
                    if let Some(start) = bytes.windows(4).position(|four| four == ZSTD_MAGIC) {
                        all.extend(zstd::decode_all(&bytes[start..]).unwrap());
                    }
                }
            }
        }
    }
    all
}
