//! Releases as a command line names them: Maven coordinates with versions, or jars.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::Artifact;
use crate::collect::languages::java::class_path::without_version;
use crate::collect::languages::java::external_suite::is_coordinates;
use crate::history::version_order;

/// The releases that a command line names, in the order in which they are studied.
pub struct Artifacts {
    /// The name of the first artifact, without its version.
    pub name: String,
    /// Each release's name, and where its classes come from.
    pub releases: Vec<(String, Artifact)>,
}

impl Artifacts {
    /// Reads words of the forms `GROUP:ARTIFACT:VERSION,VERSION`, `FILE.jar` and `NAME=FILE.jar`.
    /// Returns `None` if there is only one word and it is none of these, for then it names a
    /// repository.
    ///
    /// Releases stay in the order given, unless all are jars without names. Those are sorted by
    /// version.
    pub fn parse(words: &[String]) -> Result<Option<Self>> {
        let mut all = Self { name: String::new(), releases: Vec::new() };
        let mut is_ordered = false;
        // A list may be typed with spaces after its commas.
        let mut joined: Vec<String> = Vec::new();
        for word in words {
            match joined.last_mut() {
                Some(last) if last.ends_with(',') && !word.contains(':') => last.push_str(word),
                _ => joined.push(word.clone()),
            }
        }
        for word in &joined {
            let (name, is_named) = if let Some((artifact, each)) = coordinates(word) {
                for coordinates in each {
                    let version = coordinates.rsplit(':').next().unwrap_or_default().to_owned();
                    all.releases.push((version, Artifact::Maven(coordinates)));
                }
                (artifact.to_owned(), true)
            } else if word.to_lowercase().ends_with(".jar") && !Path::new(word).is_dir() {
                let named = if Path::new(word).exists() { None } else { word.split_once('=') };
                let path = Path::new(named.map_or(&**word, |(_, path)| path));
                let stem = path.file_stem().unwrap_or_default().to_string_lossy();
                let artifact = without_version(&stem);
                let version = stem.get(artifact.len() + 1..).unwrap_or(&stem);
                let name = named.map_or(version, |(name, _)| name).trim();
                all.releases.push((name.into(), Artifact::Jar(path.into())));
                (artifact.to_owned(), named.is_some())
            } else if joined.len() == 1 {
                return Ok(None);
            } else {
                let word = crate::history::public_source(word);
                bail!(
                    "{word:?} is neither a jar nor GROUP:ARTIFACT:VERSIONS, and a repository must stand alone"
                );
            };
            is_ordered |= is_named;
            if all.name.is_empty() {
                all.name = name;
            }
        }
        // A shell puts 1.10 before 1.2.
        if !is_ordered {
            all.releases.sort_by_cached_key(|(name, _)| version_order(name));
        }
        let mut seen = HashSet::new();
        for (name, _) in &all.releases {
            ensure!(!name.is_empty(), "a release needs a name before its `=`");
            ensure!(
                seen.insert(name),
                "two releases are called {name}; a jar takes another name as NAME=FILE"
            );
        }
        Ok(Some(all))
    }
}

/// Reads `GROUP:ARTIFACT:VERSION,VERSION`. Returns the artifact's name, and the coordinates of each
/// version.
fn coordinates(word: &str) -> Option<(&str, Vec<String>)> {
    if Path::new(word).exists() {
        return None;
    }
    let (front, versions) = word.trim().rsplit_once(':')?;
    let versions = versions.split(',').map(str::trim).filter(|version| !version.is_empty());
    let each: Vec<String> = versions.map(|version| format!("{front}:{version}")).collect();
    if each.is_empty() || !each.iter().all(|coordinates| is_coordinates(coordinates)) {
        return None;
    }
    let (_, artifact) = front.split_once(':')?;
    Some((artifact, each))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(words: &str) -> Result<Option<String>> {
        let all = Artifacts::parse(&words.split(' ').map(String::from).collect::<Vec<_>>())?;
        Ok(all
            .map(|all| all.releases.iter().fold(all.name, |names, it| format!("{names} {}", it.0))))
    }

    #[test]
    fn releases_are_named_by_their_versions_and_jars_put_in_order() {
        for (words, expected) in [
            ("g:a:2,1, 3, h:b:4", "a 2 1 3 4"),
            ("x/a-1.10.jar x/a-1.2.JAR a-1.2-rc1.jar", "a 1.2-rc1 1.2 1.10"),
            ("old=b.jar new=a.jar g:a:3", "b old new 3"),
        ] {
            assert_eq!(parsed(words).unwrap().unwrap(), expected);
        }
        for repository in ["subject", "git@example.invalid:a/b.git", "ssh://example.invalid:22/a"] {
            assert_eq!(parsed(repository).unwrap(), None);
        }
        assert!(parsed("x/a.jar y/a.jar").unwrap_err().to_string().contains("NAME=FILE"));
        assert!(
            !parsed("https://me:secret@example.invalid/a b")
                .unwrap_err()
                .to_string()
                .contains("secret")
        );
        assert!(parsed("a.jar subject").unwrap_err().to_string().contains("stand alone"));
    }
}
