//! Finds the repository that has a submodule's commit.

use std::path::Path;

use anyhow::{Result, bail};
use git2::{Config, Oid, Repository};

use super::remote::{is_url, mirror};

/// Looks in the user's clone first, and then where `.gitmodules` says. `root` is the checkout of
/// the commit that has the submodule, and `parent` its repository. Returns `None` for a submodule
/// that a recursive clone would leave empty too.
pub fn find(
    root: &Path,
    path: &str,
    commit: Oid,
    parent: &Repository,
    clones: &Path,
) -> Result<Option<Repository>> {
    let Ok(listed) = Config::open(&root.join(".gitmodules")) else { return Ok(None) };
    let mut name = None;
    listed.entries(Some(r"^submodule\..*\.path$"))?.for_each(|entry| {
        if entry.has_value() && entry.value_bytes() == path.as_bytes() {
            let key = String::from_utf8_lossy(entry.name_bytes());
            name = key
                .strip_prefix("submodule.")
                .and_then(|it| it.strip_suffix(".path"))
                .map(String::from);
        }
    })?;
    let Some(name) = name else { return Ok(None) };
    let setting =
        |config: &Config, key: &str| config.get_string(&format!("submodule.{name}.{key}")).ok();
    if setting(&listed, "update").is_some_and(|it| it == "none") {
        return Ok(None);
    }
    let with_commit =
        |folder: &Path| Repository::open(folder).ok().filter(|it| it.find_commit(commit).is_ok());
    let in_clone = [
        Some(parent.commondir().join("modules").join(&name)),
        parent.workdir().map(|it| it.join(path)),
    ];
    if let Some(found) = in_clone.iter().flatten().find_map(|folder| with_commit(folder)) {
        return Ok(Some(found));
    }

    let url = setting(&parent.config()?, "url").or(setting(&listed, "url")).unwrap_or_default();
    let url = resolved(&url, &origin_of(parent));
    let folder = if is_url(&url) { mirror(&url, clones) } else { Ok(url.into()) };
    let problem = match folder.map(|folder| with_commit(&folder)) {
        Ok(Some(found)) => return Ok(Some(found)),
        Ok(None) => format!("its commit {commit} is not to be found"),
        Err(error) => format!("{error:#}"),
    };
    bail!(
        "the submodule {path} cannot be checked out: {problem}\nFetch it in your clone with `git submodule update \
         --init --recursive`. If no test needs it, set build.submodules = false in the settings"
    )
}

/// Where the repository was cloned from, or else its own folder.
pub fn origin_of(repository: &Repository) -> String {
    let url = repository.config().and_then(|config| config.get_string("remote.origin.url"));
    url.unwrap_or_else(|_| {
        repository.workdir().unwrap_or(repository.path()).to_string_lossy().into()
    })
}

/// A URL that begins with `./` or `../` is relative to that of the repository around it.
fn resolved(mut url: &str, origin: &str) -> String {
    if !url.starts_with("./") && !url.starts_with("../") {
        return url.into();
    }
    let mut base = format!("{}/", origin.trim_end_matches('/'));
    while let Some((step @ ("." | ".."), rest)) = url.split_once('/') {
        if step == ".." {
            base.pop();
            base.truncate(base.rfind(['/', ':']).map_or(0, |end| end + 1));
        }
        url = rest;
    }
    base + url
}

#[cfg(test)]
mod tests {
    use super::resolved;

    #[test]
    fn a_relative_url_starts_from_the_origin() {
        assert_eq!(
            resolved("../data.git", "https://example.org/a/b.git"),
            "https://example.org/a/data.git"
        );
        assert_eq!(resolved("../../c/data", "git@example.org:a/b"), "git@example.org:c/data");
        assert_eq!(resolved("./data", "/home/b/"), "/home/b/data");
        assert_eq!(resolved("/data", "/home/b"), "/data");
    }
}
