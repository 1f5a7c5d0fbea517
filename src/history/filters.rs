//! Checks out with the `git` command, for the attributes that only it understands: filters such as
//! that of Git LFS, and encodings.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use git2::{ConfigLevel, Oid, Repository};

use crate::secrets;

/// Whether a file of attributes uses any of them.
pub fn are_named_in(attributes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(attributes);
    text.contains("filter=") || text.contains("working-tree-encoding=")
}

/// Leaves exactly the commit's files in the checkout at `root`, which borrows from `source`.
pub fn check_out(root: &Path, commit: Oid, source: &Repository) -> Result<()> {
    let settings = settings_of(source)?;
    let commit = commit.to_string();
    for arguments in
        [&["checkout", "--quiet", "--force", "--detach", &commit][..], &["clean", "-qffdx"]]
    {
        let mut git = Command::new("git");
        git.current_dir(root).args(arguments);
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
            git.env_remove(variable);
        }
        // Settings in the environment are stored nowhere, and a URL among them may hold credentials.
        let given: usize =
            std::env::var("GIT_CONFIG_COUNT").ok().and_then(|it| it.parse().ok()).unwrap_or(0);
        for (index, (key, value)) in (given..).zip(&settings) {
            git.env(format!("GIT_CONFIG_KEY_{index}"), key)
                .env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        git.env("GIT_CONFIG_COUNT", (given + settings.len()).to_string());
        let output = git
            .output()
            .context("its .gitattributes need the `git` command, which did not start")?;
        let complaint = secrets::mask(&String::from_utf8_lossy(&output.stderr));
        ensure!(
            output.status.success(),
            "git could not apply its filters:\n{}",
            complaint.trim_end()
        );
    }
    Ok(())
}

/// The filters that the user has set up for this one repository, and where LFS finds its files.
fn settings_of(source: &Repository) -> Result<Vec<(String, String)>> {
    let origin = super::submodules::origin_of(source);
    let mut settings =
        vec![("remote.origin.url".into(), origin), ("core.hooksPath".into(), "/dev/null".into())];
    if let Ok(local) = source.config()?.open_level(ConfigLevel::Local) {
        local.entries(Some(r"^(filter\.|lfs\.url)"))?.for_each(|entry| {
            let [key, value] =
                [entry.name_bytes(), entry.value_bytes()].map(String::from_utf8_lossy);
            // The keys of git-crypt stay in the user's clone, and a fresh one lacks them too.
            if !key.contains("git-crypt") {
                settings.push((key.into(), value.into()));
            }
        })?;
    }
    Ok(settings)
}
