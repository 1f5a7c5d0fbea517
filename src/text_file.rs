//! The one way to read a text file that a user or another tool wrote.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow, ensure};
use encoding_rs::{Encoding, UTF_8};

use crate::text;

const MAX_FILE_BYTES: u64 = 1 << 30;
const MAX_QUOTED_COLUMNS: usize = 60;

/// The text of a file, with its path, so that a message can name the file and the line.
pub struct TextFile {
    pub path: PathBuf,
    /// Its lines end in `\n`, whatever ended them in the file.
    pub content: String,
}

/// Reads a file as UTF-8, or as UTF-16 if it starts with that byte-order mark.
pub fn read_text(path: &Path) -> Result<TextFile> {
    TextFile::decode(path, &read_bytes(path)?, UTF_8)
}

/// Reads a file or a pipe whole, unless it is too large for that.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    check_size(path)?;
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn check_size(path: &Path) -> Result<()> {
    let shown = path.display();
    let metadata = fs::metadata(path).with_context(|| format!("cannot open {shown}"))?;
    ensure!(metadata.len() <= MAX_FILE_BYTES, "{shown} is over the limit of 1 GiB a file");
    Ok(())
}

/// Quotes a value from a file for a message, which a long line must not flood.
pub fn quoted(value: &str) -> String {
    format!("\"{}\"", text::cut_middle(value, MAX_QUOTED_COLUMNS))
}

impl TextFile {
    /// Decodes the bytes of a file. A byte-order mark goes before `encoding`.
    pub fn decode(path: &Path, bytes: &[u8], encoding: &'static Encoding) -> Result<Self> {
        let (content, encoding, is_malformed) = encoding.decode(bytes);
        let content = content.replace("\r\n", "\n").replace('\r', "\n");
        let file = Self { path: path.into(), content };
        let sign_of_damage = if is_malformed { char::REPLACEMENT_CHARACTER } else { '\0' };
        if let Some(offset) = file.content.find(sign_of_damage) {
            let message = format!("this is not {} text; save the file as UTF-8", encoding.name());
            return Err(file.error_at(offset, message));
        }
        Ok(file)
    }

    /// The lines that are not blank, trimmed, each with its number.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        (1..).zip(self.content.lines().map(str::trim)).filter(|(_, line)| !line.is_empty())
    }

    pub fn error(&self, line: usize, message: impl Display) -> Error {
        anyhow!("{}, line {line}: {message}", self.path.display())
    }

    /// An error at the line that holds the byte at `offset`.
    pub fn error_at(&self, offset: usize, message: impl Display) -> Error {
        let earlier_lines = self.content.bytes().take(offset).filter(|byte| *byte == b'\n').count();
        self.error(earlier_lines + 1, message)
    }
}
