//! The files that stay out of a package although they lie among those that go in.

use std::path::Path;

use crate::batch::Batch;
use crate::collect::{CollectionSettings, SavedSettings};
use crate::secrets::is_credentials_file;
use crate::settings_file;

/// No file of settings is longer, so this much of a file is enough to judge it.
pub const JUDGED_BYTES: u64 = 1 << 20;
/// A shorter text occurs in files by chance.
const MIN_CREDENTIAL_LENGTH: usize = 6;

/// Whether the path leads to a file of credentials, or to one that rtscope writes beside a study.
pub fn has_private_name(path: &Path) -> bool {
    path.iter().any(|name| {
        let name = name.to_string_lossy();
        is_credentials_file(&name)
            || name.starts_with(SavedSettings::FILE)
            || name.contains(".rtscope-")
    })
}

/// Whether the file is a study, with its logs, or holds settings for rtscope, with their secrets.
/// Both may have any name.
pub fn is_study_or_settings(content: &[u8]) -> bool {
    // SQLite keeps the application's id at this place of its header.
    if content.starts_with(b"SQLite format 3\0") {
        return content.get(68..72) == Some(b"RTSc");
    }
    let Ok(text) = str::from_utf8(content) else { return false };
    if content.len() as u64 > JUDGED_BYTES {
        return false;
    }
    let is_batch = settings_file::parse(text).is_ok_and(|batch: Batch| !batch.projects.is_empty());
    is_batch
        || settings_file::parse(text).is_ok_and(|config: CollectionSettings| {
            config.c.is_some() || !config.credentials().is_empty()
        })
}

/// Whether the file is a private key in PEM's form, or the credentials file of AWS, under any name.
pub fn is_key_file(content: &[u8]) -> bool {
    let Ok(text) = str::from_utf8(content) else { return false };
    let has_line = |fits: fn(&str) -> bool| text.lines().any(fits);
    let is_pem = text.trim_start().starts_with("-----BEGIN ")
        && has_line(|line| line.starts_with("-----BEGIN ") && line.contains("PRIVATE KEY"));
    let is_of_aws = text.trim_start().starts_with('[')
        && has_line(|line| line.starts_with("aws_secret_access_key"));
    is_pem || is_of_aws
}

pub fn shows_credential(content: &[u8], credentials: &[String]) -> bool {
    if credentials.is_empty() {
        return false;
    }
    let text = String::from_utf8_lossy(content);
    credentials.iter().any(|secret| secret.len() >= MIN_CREDENTIAL_LENGTH && text.contains(secret))
}
