//! Clones by calling `git`, which has the user's credentials and transports.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::study::Digest;

pub fn is_url(source: &str) -> bool {
    let is_scp_form = source.split_once(':').is_some_and(|(host, _)| host.contains('@'));
    !Path::new(source).exists() && (source.contains("://") || is_scp_form)
}

/// A bare clone of `url` under `cache`, brought up to date.
pub fn mirror(url: &str, cache: &Path) -> Result<PathBuf> {
    let folder = cache.join(Digest::of(url).to_string());
    if folder.exists() {
        let refspec = "+refs/heads/*:refs/heads/*";
        let fetch = ["fetch", "--quiet", "--prune", "--tags", "--force", "origin", refspec];
        run(Command::new("git").arg("--git-dir").arg(&folder).args(fetch), url)?;
    } else {
        std::fs::create_dir_all(cache)?;
        let draft = tempfile::tempdir_in(cache)?;
        let clone = draft.path().join("clone");
        run(Command::new("git").args(["clone", "--quiet", "--bare", "--", url]).arg(&clone), url)?;
        std::fs::rename(clone, &folder)?;
    }
    Ok(folder)
}

fn run(git: &mut Command, url: &str) -> Result<()> {
    #[cfg(target_os = "linux")]
    end_with_us(git);
    let status = git.status().context("a URL needs the `git` command, which did not start")?;
    ensure!(status.success(), "git could not fetch {url}");
    Ok(())
}

/// It stays in our process group, where it can ask for a password.
#[cfg(target_os = "linux")]
fn end_with_us(command: &mut Command) {
    use rustix::process::{Signal, set_parent_process_death_signal};
    use std::os::unix::process::CommandExt;
    // SAFETY: the closure makes one system call; it neither allocates nor takes a lock.
    unsafe {
        command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::TERM))?));
    }
}
