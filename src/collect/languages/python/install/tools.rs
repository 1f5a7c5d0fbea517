//! Runs uv, and through it the other tools that own a project's files.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::interpreter::{Interpreter, TOOL_LIMIT};
use crate::collect::external_suites::generation::last_words;
use crate::collect::languages::build_outcome::{BuildError, BuildResult};
use crate::collect::system::process;
use crate::collect::system::workspace::Workspace;
use crate::study::Digest;

const UV: &str = "uv==0.14.0";
/// An older uv on the `PATH` lacks options that are used here.
const OLDEST_UV: (u32, u32) = (0, 9);

// The packages of each tool, the first of which has its program. These are the newest versions that are
// known to work, and an old Python gets older ones.
pub const POETRY: &[&str] = &["poetry<=2.5.4", "poetry-plugin-export<=1.10.1"];
pub const PDM: &[&str] = &["pdm[locked]<=2.29.4"];
pub const TOX: &[&str] = &["tox<=4.71.1", "tox-uv"];
pub const HATCH: &[&str] = &["hatch<=1.18.2"];

/// These would have a tool work on the user's own environment, or refuse our options.
const MISLEADING: [&str; 12] = [
    "PIP_PREFIX",
    "PIP_ROOT",
    "PIP_TARGET",
    "CONDA_PREFIX",
    "VIRTUAL_ENV",
    "PYTHONPATH",
    "UV_FROZEN",
    "UV_LOCKED",
    "UV_PYTHON",
    "UV_PROJECT",
    "UV_SYSTEM_PYTHON",
    "TOXENV",
];
/// Each setting of pip that says where packages come from, with the variable that says so to uv.
const INDEX_SETTINGS: [(&str, &str); 5] = [
    ("index-url", "UV_DEFAULT_INDEX"),
    ("extra-index-url", "UV_INDEX"),
    ("find-links", "UV_FIND_LINKS"),
    ("trusted-host", "UV_INSECURE_HOST"),
    ("cert", "SSL_CERT_FILE"),
];

/// The tools are fetched into the cache when they are first needed.
pub struct Tools<'a> {
    workspace: &'a Workspace,
    /// An environment that holds pip.
    pip: PathBuf,
    /// The time limit of one call.
    limit: Duration,
    /// The program, and the variables that give it pip's package indexes.
    uv: OnceLock<(PathBuf, BTreeMap<&'static str, String>)>,
}

impl<'a> Tools<'a> {
    pub fn new(default: &Interpreter, workspace: &'a Workspace, limit: Duration) -> Result<Self> {
        Ok(Self { workspace, pip: default.pip(workspace)?, limit, uv: OnceLock::new() })
    }

    /// The command for uv, which works in `folder`.
    pub fn uv(&self, folder: &Path) -> Result<Command> {
        if self.uv.get().is_none() {
            let _ = self.uv.set((self.find_uv()?, self.index_variables()?));
        }
        let (program, variables) = self.uv.get().expect("it has been set");
        let mut uv = command(program);
        uv.current_dir(folder).envs(variables).env("UV_CACHE_DIR", self.workspace.cache.join("uv"));
        uv.envs([("UV_NO_PROGRESS", "1"), ("UV_PYTHON_DOWNLOADS", "never"), ("NO_COLOR", "1")]);
        uv.env_remove("PYTHONDONTWRITEBYTECODE");
        Ok(uv)
    }

    /// The command for one of the other tools. Whatever it would keep goes to the scratch folder.
    pub fn other(&self, packages: &[&str], python: &Interpreter, folder: &Path) -> Result<Command> {
        let mut tool = self.uv(folder)?;
        tool.args(["tool", "run", "--quiet", "--python"]).arg(&python.program);
        tool.args(["--from", packages[0]]).args(packages[1..].iter().flat_map(|it| ["--with", it]));
        tool.arg(packages[0].split(['[', '<']).next().unwrap_or_default());
        for variable in ["HATCH_DATA_DIR", "HATCH_CACHE_DIR", "PDM_LOG_DIR", "TOX_WORK_DIR"] {
            tool.env(variable, self.workspace.scratch.join("tools"));
        }
        tool.env("POETRY_CACHE_DIR", self.workspace.cache.join("poetry"));
        tool.env("PDM_CACHE_DIR", self.workspace.cache.join("pdm"))
            .env("PDM_PYTHON", &python.program);
        tool.envs([("POETRY_VIRTUALENVS_CREATE", "false"), ("POETRY_NO_INTERACTION", "1")]);
        tool.envs([("PDM_CHECK_UPDATE", "false"), ("PDM_USE_VENV", "false")]);
        Ok(tool)
    }

    /// Returns what the command printed, or else fails the build with that.
    pub fn run(&self, command: &mut Command) -> BuildResult<String> {
        let finished = process::run(command, &self.workspace.log(), self.limit)?;
        if finished.succeeded {
            Ok(finished.output)
        } else {
            Err(BuildError::Failed(finished.output))
        }
    }

    fn find_uv(&self) -> Result<PathBuf> {
        let said = process::run(command("uv").arg("--version"), &self.workspace.log(), TOOL_LIMIT);
        if said.is_ok_and(|it| version_in(&it.output) >= Some(OLDEST_UV)) {
            return Ok("uv".into());
        }
        let folder = self.workspace.cached("uv", Digest::of(UV), |folder| {
            let mut pip = self.pip();
            pip.args(["install", "--quiet", "--no-input", UV, "--target"]).arg(folder);
            let pip = process::run(&mut pip, &self.workspace.log(), self.limit)?;
            ensure!(
                pip.succeeded,
                "uv is needed, and pip cannot fetch it; put it on the PATH. pip said:\n{}",
                last_words(&pip.output)
            );
            Ok(())
        })?;
        Ok(folder.join("bin/uv"))
    }

    fn pip(&self) -> Command {
        let mut pip = command(self.pip.join("bin/python"));
        pip.args(["-Im", "pip", "--disable-pip-version-check"]).env("PIP_USER", "false");
        pip
    }

    /// uv does not read pip's settings. Without them it would look for a private package on the public index.
    fn index_variables(&self) -> Result<BTreeMap<&'static str, String>> {
        let listed =
            process::run(self.pip().args(["config", "list"]), &self.workspace.log(), TOOL_LIMIT)?;
        let mut variables = index_variables(&listed.output);
        variables.retain(|name, _| std::env::var_os(name).is_none());
        if std::env::var_os("UV_INDEX_URL").is_some() {
            variables.remove("UV_DEFAULT_INDEX");
        }
        Ok(variables)
    }
}

fn command(program: impl Into<OsString>) -> Command {
    let mut command = Command::new(program.into());
    for variable in MISLEADING {
        command.env_remove(variable);
    }
    command
}

/// The first two numbers of `uv 0.14.0 (…)`.
fn version_in(text: &str) -> Option<(u32, u32)> {
    let mut numbers = text.split(' ').nth(1)?.split('.').map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}

/// `listed` is what `pip config list` prints. A later section overrides an earlier one.
fn index_variables(listed: &str) -> BTreeMap<&'static str, String> {
    let mut variables = BTreeMap::new();
    for section in ["global", "install", ":env:"] {
        for (setting, variable) in INDEX_SETTINGS {
            let start = format!("{section}.{setting}=");
            let Some(value) = listed.lines().find_map(|line| line.strip_prefix(&start)) else {
                continue;
            };
            let value = value.trim_matches('\'').replace("\\n", " ");
            let mut words: Vec<&str> = value.split_whitespace().collect();
            if setting == "find-links" {
                // pip passes over a folder that is missing, and uv does not.
                words.retain(|it| it.contains("://") || Path::new(it).exists());
            }
            variables.insert(variable, words.join(if setting == "find-links" { "," } else { " " }));
        }
    }
    variables.retain(|_, value| !value.is_empty());
    if listed
        .lines()
        .any(|it| it.contains(".no-index=") && !it.ends_with("'false'") && !it.ends_with("'0'"))
    {
        variables.insert("UV_OFFLINE", "1".into());
    }
    variables
}

#[cfg(test)]
mod tests {
    #[test]
    fn uv_gets_the_indexes_that_pip_is_set_to() {
        let listed = ":env:.find-links='/no/such/folder'\n:env:.index-url='https://b.example/simple'\n\
            global.index-url='https://a.example/simple'\n\
            global.extra-index-url='\\nhttps://c.example\\nhttps://d.example'\n";
        let expected = [
            ("UV_DEFAULT_INDEX", "https://b.example/simple"),
            ("UV_INDEX", "https://c.example https://d.example"),
        ];
        assert_eq!(
            super::index_variables(listed),
            expected.map(|(name, it)| (name, it.to_owned())).into()
        );
    }
}
