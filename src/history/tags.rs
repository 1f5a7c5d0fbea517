//! Tags as releases, in the order of their versions.

use anyhow::{Result, ensure};

use super::History;

/// Text sorts before the end, so that `1.0-rc1` comes before `1.0`, and that before `1.0.1`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum VersionPart {
    Text(String),
    End,
    Number(u128),
}

/// What stands before the first digit does not count, as projects change how they name their tags.
pub fn version_order(name: &str) -> Vec<VersionPart> {
    let characters: Vec<char> =
        name.to_lowercase().chars().skip_while(|c| !c.is_ascii_digit()).collect();
    let kind = |c: &char| (c.is_ascii_digit(), c.is_alphabetic());
    let runs =
        characters.chunk_by(|a, b| kind(a) == kind(b)).filter(|run| run[0].is_alphanumeric());
    let part = |run: String| run.parse().map_or(VersionPart::Text(run), VersionPart::Number);
    runs.map(|run| part(run.iter().collect())).chain([VersionPart::End]).collect()
}

impl History {
    /// Returns each wanted tag with its commit. Names keep their order, and a pattern's matches
    /// take its place.
    pub fn tags(&self, patterns: &[String]) -> Result<Vec<(String, String)>> {
        let mut all: Vec<(String, String)> = Vec::new();
        for pattern in patterns.iter().map(|it| it.trim()).filter(|it| !it.is_empty()) {
            let names = self.repository.tag_names(Some(pattern))?;
            let names = names.iter_bytes().map(|name| String::from_utf8_lossy(name).into_owned());
            // A tag may name a tree or a key.
            let commit = |name: String| {
                Some((self.commit(&format!("refs/tags/{name}")).ok()?.id().to_string(), name))
            };
            let mut found: Vec<_> = names.filter_map(commit).map(|(id, name)| (name, id)).collect();
            ensure!(!found.is_empty(), "the repository has no tag that matches {pattern:?}");
            found.sort_by_cached_key(|(name, _)| version_order(name));
            found.retain(|tag| !all.contains(tag));
            all.extend(found);
        }
        ensure!(!all.is_empty(), "no tag is named");
        Ok(all)
    }
}
