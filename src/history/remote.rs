//! Clones by calling `git`, which has the user's credentials and transports.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::secrets::{self, without_credentials};
use crate::study::Digest;

pub fn is_url(source: &str) -> bool {
    let is_scp_form = source.split_once(':').is_some_and(|(host, _)| host.contains('@'));
    !Path::new(source).exists() && (source.contains("://") || is_scp_form)
}

/// A folder as it is, and a URL without its credentials: the form in which a source is shown or stored.
pub fn public_source(source: &str) -> String {
    if is_url(source) { without_credentials(source) } else { source.into() }
}

/// A bare clone of `url` under `cache`, brought up to date. Nothing in it holds the URL's credentials.
pub fn mirror(url: &str, cache: &Path) -> Result<PathBuf> {
    for credential in secrets::credentials_of(url) {
        secrets::remember(&credential);
    }
    remove_clones_with_credentials(cache)?;
    let public_url = without_credentials(url);
    let folder = cache.join(Digest::of(&public_url).to_string());
    let mut git = git_for(url, &public_url);
    if folder.exists() {
        git.arg("--git-dir").arg(&folder);
        // FETCH_HEAD would hold the URL's query.
        if url != public_url {
            git.args(["fetch", "--no-write-fetch-head"]);
        } else {
            git.arg("fetch");
        }
        git.args([
            "--quiet",
            "--prune",
            "--tags",
            "--force",
            "origin",
            "+refs/heads/*:refs/heads/*",
        ]);
        run(&mut git, &public_url)?;
    } else {
        fs::create_dir_all(cache)?;
        let draft = tempfile::tempdir_in(cache)?;
        let clone = draft.path().join("clone");
        run(git.args(["clone", "--quiet", "--bare", "--", &public_url]).arg(&clone), &public_url)?;
        fs::rename(clone, &folder)?;
    }
    Ok(folder)
}

/// Removes each clone, whole or interrupted, whose configuration holds a URL's credentials.
pub fn remove_clones_with_credentials(cache: &Path) -> Result<()> {
    for entry in fs::read_dir(cache).into_iter().flatten().flatten() {
        let folder = entry.path();
        let has_credentials = ["config", "clone/config"].iter().any(|name| {
            let config = git2::Config::open(&folder.join(name));
            let url = config.and_then(|config| config.get_string("remote.origin.url"));
            url.is_ok_and(|url| without_credentials(&url) != url)
        });
        // Another collection may be removing it too.
        if has_credentials
            && let Err(error) = fs::remove_dir_all(&folder)
            && folder.exists()
        {
            return Err(error).with_context(|| format!("cannot remove {}", folder.display()));
        }
    }
    Ok(())
}

/// Git is given the public URL, which it stores. A rule in its environment, which it does not store,
/// turns that into the whole URL when it connects.
fn git_for(url: &str, public_url: &str) -> Command {
    let mut git = Command::new("git");
    if url != public_url {
        let given = std::env::var("GIT_CONFIG_COUNT").ok();
        let count: usize = given.and_then(|count| count.parse().ok()).unwrap_or(0);
        git.env(format!("GIT_CONFIG_KEY_{count}"), format!("url.{url}.insteadOf"));
        git.env(format!("GIT_CONFIG_VALUE_{count}"), public_url);
        git.env("GIT_CONFIG_COUNT", (count + 1).to_string());
    }
    git
}

/// Git and the server may quote the credentials, so what they say is masked.
fn run(git: &mut Command, public_url: &str) -> Result<()> {
    #[cfg(target_os = "linux")]
    end_with_us(git);
    let output = git.stdin(Stdio::inherit()).output();
    let output = output.context("a URL needs the `git` command, which did not start")?;
    let complaint = secrets::mask(&String::from_utf8_lossy(&output.stderr));
    ensure!(output.status.success(), "git could not fetch {public_url}\n{}", complaint.trim_end());
    Ok(())
}

/// It stays in our process group, where it can ask for a password.
#[cfg(target_os = "linux")]
fn end_with_us(command: &mut Command) {
    use std::os::unix::process::CommandExt;

    use rustix::process::{Signal, set_parent_process_death_signal};
    // SAFETY: the closure makes one system call; it neither allocates nor takes a lock.
    unsafe {
        command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::TERM))?));
    }
}
