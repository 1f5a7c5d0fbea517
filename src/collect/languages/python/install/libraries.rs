//! Installs pinned libraries in the cache.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use percent_encoding::percent_decode_str;

use super::{Installer, cached};
use crate::collect::languages::build_outcome::BuildResult;
use crate::collect::system::paths::normalised;
use crate::study::Digester;

impl Installer<'_> {
    /// Returns the cached environment that holds the pinned libraries, and the folders among the pins.
    /// `synced` has the options for `uv sync` and the pins that these give, if uv manages the project.
    pub(super) fn install_libraries(
        &self,
        pinned: &str,
        synced: Option<(&[String], &str)>,
    ) -> BuildResult<(PathBuf, BTreeSet<PathBuf>)> {
        let (folder, tree) = (self.checkout.folder, self.checkout.tree);
        let (mut key, mut packages, mut list) =
            (Digester::default(), BTreeSet::new(), String::new());
        let root = folder
            .ancestors()
            .take_while(|it| it.starts_with(tree))
            .find(|it| it.join("uv.lock").is_file());
        let locked = synced.iter().flat_map(|(_, locked)| locked.lines()).map(|it| (it, true));
        for (line, is_synced) in pinned.lines().map(|it| (it, false)).chain(locked) {
            match path_in(line, if is_synced { root.unwrap_or(folder) } else { folder }) {
                Some(path) if path.is_dir() => {
                    packages.insert(path);
                    continue;
                }
                Some(archive) => key.add(fs::read(archive).unwrap_or_default()),
                None => key.add(line),
            };
            if !is_synced {
                list += &format!("{line}\n");
            }
        }
        let libraries = cached(
            self.checkout.workspace,
            "python-libraries",
            key.add(self.interpreter.key()).finish(),
            |draft| {
                self.interpreter.make_environment(
                    draft,
                    &["--without-pip"],
                    &self.checkout.workspace.log(),
                )?;
                if let Some((options, _)) = synced {
                    let mut uv = self.tools.uv(folder)?;
                    uv.args(["sync", "--quiet", "--frozen", "--no-install-local"]).args(options);
                    self.tools.run(
                        uv.arg("--python")
                            .arg(&self.interpreter.program)
                            .env("UV_PROJECT_ENVIRONMENT", draft),
                    )?;
                }
                let file = self.checkout.workspace.scratch.join("libraries.txt");
                fs::write(&file, &list)?;
                let mut uv = self.tools.uv(folder)?;
                uv.args(["pip", "install", "--quiet", "--no-deps", "--python"]).arg(draft);
                self.tools.run(uv.arg("-r").arg(file))?;
                Ok(detach_scripts(&draft.join("bin"))?)
            },
        )?;
        Ok((libraries, packages))
    }
}

/// The file or folder that a pinned requirement names, if it names one.
fn path_in(line: &str, folder: &Path) -> Option<PathBuf> {
    let target = line.trim_end_matches([' ', '\\']).split(" ;").next()?;
    let target = target
        .strip_prefix("-e ")
        .or(target.split_once(" @ ").map(|it| it.1))
        .unwrap_or(target)
        .trim();
    let target = target.replace("/${PROJECT_ROOT}", &folder.to_string_lossy());
    let path = match target.strip_prefix("file://") {
        Some(url) => percent_decode_str(url.split('#').next()?).decode_utf8_lossy().into_owned(),
        None if target.starts_with(['.', '/']) => target,
        None if target.contains('/') && folder.join(&target).exists() => target,
        None => return None,
    };
    let path = path.strip_suffix(']').and_then(|it| it.rsplit_once('[')).map_or(&*path, |it| it.0);
    Some(normalised(&folder.join(path)))
}

/// Leaves only the libraries' scripts in the folder, and makes them run on whichever Python is first on
/// the `PATH`. Each names the environment that it was installed in, which is not the one of the tests.
fn detach_scripts(folder: &Path) -> Result<()> {
    for path in fs::read_dir(folder)?.flatten().map(|entry| entry.path()) {
        if path.is_symlink() {
            fs::remove_file(path)?;
            continue;
        }
        let text = fs::read_to_string(&path).unwrap_or_default();
        // Where the path has a space or is long, a shell starts Python, which takes two more lines.
        let lines = if text.starts_with("#!/bin/sh\n'''exec'") { 3 } else { 1 };
        let start: String = text.split_inclusive('\n').take(lines).collect();
        if start.starts_with("#!") && start.contains("/bin/python") {
            fs::write(path, format!("#!/usr/bin/env python\n{}", &text[start.len()..]))?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pin_that_is_a_path_is_told_from_a_library() {
        for (line, path) in [
            ("-e .", Some("/a/b")),
            ("-e ./libs/c[fast] ; sys_platform == 'linux'", Some("/a/b/libs/c")),
            ("c @ file:///a/my%20c#egg=c", Some("/a/my c")),
            ("-e file:///${PROJECT_ROOT}/c", Some("/a/b/c")),
            ("../wheels/c-1-py3-none-any.whl \\", Some("/a/wheels/c-1-py3-none-any.whl")),
            ("six==1.16.0 \\", None),
            ("c @ git+https://example.invalid/c@1", None),
            ("--index-url https://example.invalid/simple", None),
        ] {
            assert_eq!(path_in(line, Path::new("/a/b")), path.map(PathBuf::from), "{line}");
        }
    }
}
