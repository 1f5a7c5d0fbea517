//! What a project's tests need besides its own dependencies, from wherever the project says so.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Installer;
use super::manifests::plain;
use super::tools::{HATCH, TOX};
use crate::collect::languages::build_outcome::{BuildError, BuildResult};

/// tox sets these in every environment, or they are for tools that do not run here.
const OF_OTHER_TOOLS: [&str; 7] =
    ["PIP_", "TOX_", "UV_", "COVERAGE_", "VIRTUAL_ENV", "PYTHONHASHSEED", "PYTHONIOENCODING"];

/// Needs are what one source asks for.
#[derive(Default, Clone, PartialEq)]
pub struct Needs {
    /// Lines as in a requirements file.
    pub lines: BTreeSet<String>,
    pub extras: BTreeSet<String>,
    pub groups: BTreeSet<String>,
    pub variables: BTreeMap<String, String>,
}

impl Needs {
    pub fn names_no_package(&self) -> bool {
        self.lines.is_empty() && self.extras.is_empty() && self.groups.is_empty()
    }

    pub fn and(mut self, more: Self) -> Self {
        self.lines.extend(more.lines);
        self.extras.extend(more.extras);
        self.groups.extend(more.groups);
        self.variables.extend(more.variables);
        self
    }
}

/// An environment as `tox config` and `hatch env show` describe it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Described {
    #[serde(alias = "dependencies")]
    deps: Vec<String>,
    #[serde(rename = "extra-dependencies")]
    more_deps: Vec<String>,
    constraints: Vec<String>,
    #[serde(alias = "features")]
    extras: Vec<String>,
    #[serde(alias = "dependency-groups")]
    dependency_groups: Vec<String>,
    #[serde(alias = "env-vars")]
    set_env: BTreeMap<String, String>,
}

/// Each environment, with its name, in the tool's order.
type Environments = serde_json::Map<String, serde_json::Value>;

impl Installer<'_> {
    pub(super) fn needs_of_settings(&self) -> Needs {
        let settings = self.checkout.settings;
        let extras = settings.extras.iter().map(|it| plain(it)).collect();
        Needs { lines: settings.requirements.iter().cloned().collect(), extras, ..Needs::default() }
    }

    /// What the extras, groups and requirements files of these names hold. `metadata` is that of the
    /// built project, or empty.
    pub(super) fn needs_named(&self, names: &[&str], metadata: &str) -> Needs {
        let mut needs = Needs::default();
        for &name in names {
            if self.manifests.has_extra(name)
                || metadata.contains(&format!("Provides-Extra: {name}\n"))
            {
                needs.extras.insert(name.into());
            }
            if self.manifests.has_group(name) {
                needs.groups.insert(name.into());
            }
            needs.lines.extend(
                self.manifests.requirements_files(name).iter().map(|it| format!("-r {it}")),
            );
        }
        needs
    }

    /// What the project's environment for tests asks for, in Hatch or in tox.
    pub(super) fn needs_of_test_tools(&self) -> BuildResult<Needs> {
        let mut needs = Needs::default();
        for (tool, described) in [("Hatch", self.ask_hatch()), ("tox", self.ask_tox())] {
            match described {
                Ok(described) => needs = needs.and(self.needs_of(described)),
                Err(BuildError::Failed(log)) => {
                    self.warn(
                        &format!("{tool} cannot read the project's settings, so they are left out"),
                        &log,
                    );
                }
                Err(error) => return Err(error),
            }
        }
        Ok(needs)
    }

    fn needs_of(&self, described: Described) -> Needs {
        let Described { deps, more_deps, constraints, extras, dependency_groups, mut set_env } =
            described;
        let of_tools = self.checkout.workspace.scratch.join("tools").display().to_string();
        set_env.retain(|name, value| {
            !OF_OTHER_TOOLS.iter().any(|it| name.starts_with(it)) && !value.contains(&of_tools)
        });
        let constraints =
            constraints.iter().map(|it| format!("-c {}", it.trim_start_matches("-c").trim()));
        Needs {
            lines: deps.into_iter().chain(more_deps).chain(constraints).collect(),
            extras: extras.iter().map(|it| plain(it)).collect(),
            groups: dependency_groups.into_iter().collect(),
            variables: set_env,
        }
    }

    fn ask_hatch(&self) -> BuildResult<Described> {
        let Some(&wanted) = self.manifests.hatch_environments().first() else {
            return Ok(Described::default());
        };
        let mut hatch = self.tools.other(HATCH, self.interpreter, self.checkout.folder)?;
        let printed = self.tools.run(hatch.args(["env", "show", "--json"]))?;
        let mut all: Environments =
            parse(printed.lines().rfind(|it| it.starts_with('{')).unwrap_or(&printed))?;
        all.retain(|name, _| name.split('.').next() == Some(wanted));
        let mut described: Described =
            self.fitting(&all).map_or(Ok(Described::default()), |it| parse(&it.to_string()))?;
        // Hatch brings this plugin by itself, and turns it off unless it is asked for.
        described.deps.retain(|it| wanted != "hatch-test" || !it.starts_with("pytest-randomly"));
        for value in described.set_env.values_mut() {
            *value = value.replace("{root}", &self.checkout.folder.to_string_lossy());
        }
        Ok(described)
    }

    fn ask_tox(&self) -> BuildResult<Described> {
        if !self.manifests.has_tox() {
            return Ok(Described::default());
        }
        let (major, minor) = self.interpreter.version;
        let (scratch, generic) = (&self.checkout.workspace.scratch, format!("py{major}{minor}"));
        let file = scratch.join("tox.json");
        // The second try is for a project that lists no environment for tests.
        for choice in [&[][..], &["-e", &generic]] {
            let mut tox = self.tools.other(TOX, self.interpreter, self.checkout.folder)?;
            tox.args(["config", "--format", "json", "-o"]).arg(&file).args(choice);
            tox.arg("--workdir").arg(scratch.join("tools"));
            std::fs::write(&file, "")?;
            // It fails if any environment is faulty, and describes the others all the same.
            let printed = self.tools.run(tox.args([
                "-k",
                "deps",
                "constraints",
                "extras",
                "dependency_groups",
                "set_env",
            ]));
            let Ok(mut answer) =
                serde_json::from_slice::<BTreeMap<String, Environments>>(&std::fs::read(&file)?)
            else {
                return Err(BuildError::Failed(printed?));
            };
            let mut all = answer.remove("env").unwrap_or_default();
            all.retain(|name, _| is_for_tests(name));
            if let Some(environment) = self.fitting(&all) {
                return parse(&environment.to_string());
            }
        }
        Ok(Described::default())
    }

    /// The environment that is named after this version of Python, or else the first.
    fn fitting<'e>(&self, all: &'e Environments) -> Option<&'e serde_json::Value> {
        let (major, minor) = self.interpreter.version;
        let factors =
            [format!("py{major}{minor}"), format!("py{major}.{minor}"), format!("{major}.{minor}")];
        let is_own = |name: &str| {
            let mut parts =
                name.split('-').flat_map(|it| [it, it.split_once('.').map_or(it, |it| it.1)]);
            parts.any(|part| factors.iter().any(|it| it == part))
        };
        all.iter().find(|(name, _)| is_own(name)).or(all.iter().next()).map(|(_, it)| it)
    }
}

/// Whether an environment of tox that has this name runs tests on CPython.
fn is_for_tests(name: &str) -> bool {
    let is_version = |part: &str| {
        let rest = part.strip_prefix("py").unwrap_or(part);
        rest.chars().all(|it| it.is_ascii_digit() || it == '.')
    };
    let others = ["lint", "flake8", "mypy", "type", "types", "typing", "docs", "style", "format"];
    let parts: Vec<&str> = name.split('-').collect();
    parts.iter().any(|it| is_version(it) || ["test", "tests", "unit", "pytest"].contains(it))
        && !parts.iter().any(|it| others.contains(it))
}

fn parse<T: DeserializeOwned>(json: &str) -> BuildResult<T> {
    serde_json::from_str(json).map_err(|error| BuildError::Failed(error.to_string()))
}

/// The plugins that bring the options which pytest has refused with this output.
pub fn plugins_missing_in(output: &str) -> BTreeSet<String> {
    #[rustfmt::skip]
    const BY_OPTION: [(&str, &str); 22] = [
        ("--cov", "cov"), ("--no-cov", "cov"), ("-n", "xdist"), ("--numprocesses", "xdist"), ("--dist", "xdist"),
        ("--timeout", "timeout"), ("--benchmark", "benchmark"), ("--asyncio", "asyncio"), ("--ds", "django"),
        ("--reuse-db", "django"), ("--nomigrations", "django"), ("--no-migrations", "django"),
        ("--reruns", "rerunfailures"), ("--randomly", "randomly"), ("--random-order", "random-order"),
        ("--html", "html"), ("--instafail", "instafail"), ("--doctest-plus", "doctestplus"),
        ("--disable-socket", "socket"), ("--codspeed", "codspeed"), ("--forked", "forked"), ("--mypy", "mypy"),
    ];
    let mut plugins = BTreeSet::new();
    for line in output.lines() {
        if let Some((_, options)) = line.split_once("unrecognized arguments: ") {
            for option in options.split(' ') {
                let known = BY_OPTION.iter().filter(|(start, _)| option.starts_with(start));
                plugins.extend(known.map(|(_, name)| format!("pytest-{name}")));
            }
        } else if let Some((_, names)) = line.split_once("Missing required plugins: ") {
            plugins.extend(names.split(", ").map(String::from));
        }
    }
    plugins
}

#[cfg(test)]
mod tests {
    #[test]
    fn refused_options_name_their_plugins() {
        let output = "pytest: error: unrecognized arguments: --cov=shop -n --own\nERROR: Missing required plugins: a>=2, b";
        assert_eq!(
            Vec::from_iter(super::plugins_missing_in(output)),
            ["a>=2", "b", "pytest-cov", "pytest-xdist"]
        );
    }

    #[test]
    fn only_some_environments_of_tox_run_tests() {
        assert_eq!(["py", "py311-django42", "3.12", "tests"].map(super::is_for_tests), [true; 4]);
        assert_eq!(["lint", "py311-mypy", "pypy3", ".pkg"].map(super::is_for_tests), [false; 4]);
    }
}
