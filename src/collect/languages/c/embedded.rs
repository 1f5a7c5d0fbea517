//! The files that the assembler or the linker reads into a program, out of the preprocessor's sight.

use std::path::Path;

use walkdir::WalkDir;

use crate::study::{Digest, Digester};

const DIRECTIVES: [&str; 3] = [".incbin", ".include", "INCLUDE "];

/// A digest of each file in the tree whose name stands in the text, and so on for what those name.
/// `None` if the text has no directive that includes a file.
///
/// A macro may put the name together, and the assembler looks for it in several folders. So only
/// the last part of a path is compared.
pub fn digest(text: &[u8], tree: &Path) -> Option<Digest> {
    let includes = |text: &String| DIRECTIVES.iter().any(|directive| text.contains(directive));
    let mut pending = vec![Some(String::from_utf8_lossy(text).into_owned()).filter(includes)?];
    let walk = WalkDir::new(tree)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|it| it.file_name() != ".git");
    let mut others: Vec<_> = walk.flatten().filter(|entry| entry.path().is_file()).collect();
    let mut digester = Digester::default();
    while let Some(text) = pending.pop() {
        for file in others.extract_if(.., |it| text.contains(&*it.file_name().to_string_lossy())) {
            let content = std::fs::read(file.path()).unwrap_or_default();
            digester.add(file.file_name().as_encoded_bytes()).add(Digest::of(&content));
            pending.extend(Some(String::from_utf8_lossy(&content).into_owned()).filter(includes));
        }
    }
    Some(digester.finish())
}
