//! Has uv, Poetry or PDM work out the versions of a revision's libraries.
//!
//! The packages of the repository are never among those. They are only named here, and `packages`
//! installs them in place.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use anyhow::Result;
use fancy_regex::Regex;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};

use super::manifests::{FOR_DEVELOPERS, FOR_TESTS, Manager, Manifests, plain, text_of};
use super::needs::Needs;
use super::tools::{PDM, POETRY};
use super::{Checkout, Installer, cached, layout};
use crate::collect::languages::build_outcome::{BuildError, BuildResult};
use crate::collect::system::paths::{file_name, normalised};
use crate::study::{Digest, Digester};

const FACTS: &str = "resolution.json";
/// In a stored resolution, this stands for the scratch checkout.
const TREE: &str = "<tree>";
const PLAIN_OUTPUT: [&str; 3] = ["--quiet", "--no-header", "--no-annotate"];
const ARCHIVES: [&str; 3] = [".whl", ".tar.gz", ".zip"];

/// A resolution is what a revision's tests get, apart from the project itself.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Resolution {
    /// The cached virtual environment that holds the libraries.
    pub libraries: PathBuf,
    /// The folders of the other packages that are installed in place.
    pub packages: BTreeSet<PathBuf>,
    /// What the project's environment for tests sets.
    pub variables: BTreeMap<String, String>,
}

impl Installer<'_> {
    /// `metadata` is that of the built project, or empty. `plugins` are wanted besides what the
    /// project names.
    pub(super) fn resolution(
        &self,
        requirements_key: Digest,
        metadata: &str,
        plugins: &BTreeSet<String>,
    ) -> BuildResult<Resolution> {
        let declared = metadata.lines().filter(|it| it.starts_with("Requires-Dist: "));
        let parts = [requirements_key, Digest::of_all(declared), Digest::of_all(plugins)];
        let tree = serde_json::to_string(self.checkout.tree)?.trim_matches('"').to_owned();
        let folder = cached(
            self.checkout.workspace,
            "python-resolution",
            Digest::of_all(parts),
            |folder| {
                self.checkout.progress.doing("installing libraries");
                self.save_requirements_as_utf_8()?;
                let resolution = self.resolve(metadata, plugins);
                self.restore_tree()?;
                Ok(fs::write(
                    folder.join(FACTS),
                    serde_json::to_string(&resolution?)?.replace(&tree, TREE),
                )?)
            },
        )?;
        let resolution: Resolution =
            serde_json::from_str(&fs::read_to_string(folder.join(FACTS))?.replace(TREE, &tree))?;
        if resolution.libraries.exists() {
            return Ok(resolution);
        }
        fs::remove_dir_all(folder)?;
        self.resolution(requirements_key, metadata, plugins)
    }

    /// A digest of the settings, and of each file that may say what is required.
    pub(super) fn requirements_key(&self) -> Digest {
        let (settings, mut digester) = (self.checkout.settings, Digester::default());
        digester.add(self.interpreter.key()).add(self.checkout.within_tree(self.checkout.folder));
        digester.add(format!("{:?}", (&settings.requirements, &settings.extras)));
        let archives =
            self.tracked.iter().filter(|path| ARCHIVES.iter().any(|it| path.ends_with(it)));
        for file in self
            .requirements_files()
            .into_iter()
            .chain(archives.map(|it| self.checkout.tree.join(it)))
        {
            digester.add(self.checkout.within_tree(&file)).add(fs::read(&file).unwrap_or_default());
        }
        digester.finish()
    }

    /// The build files, and all that they or the settings include.
    fn requirements_files(&self) -> BTreeSet<PathBuf> {
        let Checkout { tree, folder, settings, .. } = *self.checkout;
        let build_files = self.tracked.iter().filter(|path| layout::is_build_file(path));
        let mut pending: Vec<PathBuf> = build_files.map(|it| tree.join(it)).collect();
        pending.extend(included_files(&settings.requirements.join("\n"), folder));
        let mut all = BTreeSet::new();
        while let Some(file) = pending.pop() {
            if all.insert(file.clone()) {
                pending.extend(included_files(&text_of(&file), file.parent().unwrap_or(tree)));
            }
        }
        all
    }

    /// uv refuses a file with a comment in Latin-1, and an old commit cannot be saved anew.
    fn save_requirements_as_utf_8(&self) -> Result<()> {
        for file in self.requirements_files() {
            let is_in_tree = file.canonicalize().is_ok_and(|it| it.starts_with(self.checkout.tree));
            if is_in_tree && file.is_file() && fs::read_to_string(&file).is_err() {
                fs::write(&file, text_of(&file))?;
            }
        }
        Ok(())
    }

    /// Takes what tests need from the settings, or else from the lists for tests and from Hatch or
    /// tox, or else from the lists for developers.
    fn resolve(&self, metadata: &str, plugins: &BTreeSet<String>) -> BuildResult<Resolution> {
        let given = self.needs_of_settings();
        if !given.names_no_package() {
            return self.resolve_needs(given, metadata, plugins);
        }
        let named = self.needs_named(FOR_TESTS, metadata);
        let mut all = named.clone().and(self.needs_of_test_tools()?);
        let manager = self.manifests.manager(self.checkout.tree);
        // Poetry and PDM install the group for developers unless they are told not to.
        if all.names_no_package() || manager.is_some() {
            let mut for_developers = self.needs_named(FOR_DEVELOPERS, metadata);
            if !all.names_no_package() {
                for_developers = Needs { groups: for_developers.groups, ..Needs::default() };
            }
            all = all.and(for_developers);
        }
        match self.resolve_needs(all.clone(), metadata, plugins) {
            Err(BuildError::Failed(log)) if !named.names_no_package() && named != all => {
                let resolution = self.resolve_needs(named, metadata, plugins)?;
                self.warn(
                    "only the project's lists for tests are installed, as the others cannot be",
                    &log,
                );
                Ok(resolution)
            }
            result => result,
        }
    }

    fn resolve_needs(
        &self,
        mut needs: Needs,
        metadata: &str,
        plugins: &BTreeSet<String>,
    ) -> BuildResult<Resolution> {
        let manager = self.manifests.manager(self.checkout.tree);
        let mut options = Vec::new();
        let mut locked = String::new();
        let mut lines: BTreeSet<String> =
            plugins.iter().cloned().chain(["pytest".into()]).collect();
        if let Some(manager) = manager {
            needs.extras.retain(|it| self.manifests.has_extra(it));
            needs.groups.retain(|it| self.manifests.has_group(it));
            options = self.choice_of_lists(manager, &needs);
            locked = self.export(manager, &options)?;
            let is_locked =
                |line: &String| locked.lines().any(|it| package_of(it) == package_of(line));
            // A lock that has pytest is the whole environment, unless the user asks for more.
            if is_locked(&"pytest".into()) {
                needs.lines.retain(|it| self.checkout.settings.requirements.contains(it));
            }
            lines.retain(|it| !is_locked(it));
        }
        lines.append(&mut needs.lines);

        let pinned = match manager {
            Some(Manager::Uv) if lines.is_empty() => String::new(),
            Some(Manager::Uv) => self.compile(&lines, &locked, &[])?,
            Some(_) if lines.is_empty() => self.compile(
                &locked.lines().map(String::from).collect(),
                "",
                &["--no-deps".into()],
            )?,
            Some(_) => {
                let is_overridden =
                    |it: &str| lines.iter().any(|line| package_of(line) == package_of(it));
                let kept: Vec<String> = locked
                    .lines()
                    .filter(|it| it.starts_with('-') || !is_overridden(it))
                    .map(String::from)
                    .collect();
                self.compile(&lines.into_iter().chain(kept).collect(), "", &[])?
            }
            None => self.compile_with_project(lines, &needs, metadata)?,
        };
        let synced = (manager == Some(Manager::Uv)).then_some((&options[..], &*locked));
        let (libraries, mut packages) = self.install_libraries(&pinned, synced)?;
        packages.remove(self.checkout.folder);
        Ok(Resolution { libraries, packages, variables: needs.variables })
    }

    /// The options with which a manager takes these extras and groups.
    fn choice_of_lists(&self, manager: Manager, needs: &Needs) -> Vec<String> {
        let [for_extra, for_group] = match manager {
            Manager::Uv => ["--extra", "--group"],
            Manager::Poetry => ["--extras", "--with"],
            Manager::Pdm => ["--group", "--group"],
        };
        let extras = needs.extras.iter().map(|it| format!("{for_extra}={it}"));
        let mut options: Vec<String> =
            extras.chain(needs.groups.iter().map(|it| format!("{for_group}={it}"))).collect();
        // pytest collects the tests of every member.
        if self.manifests.is_workspace() {
            options.push("--all-packages".into());
        }
        options
    }

    /// The requirements that the manager pins. It locks anew where the lock is missing or out of date.
    fn export(&self, manager: Manager, options: &[String]) -> BuildResult<String> {
        let (folder, file) =
            (self.checkout.folder, self.checkout.workspace.scratch.join("locked.txt"));
        let tool = |packages| self.tools.other(packages, self.interpreter, folder);
        let export = |mut command: Command, more: &[&str]| {
            self.tools.run(command.arg("export").args(more).args(options).arg("-o").arg(&file))
        };
        match manager {
            Manager::Uv => {
                let python = self.interpreter.program.to_string_lossy();
                export(
                    self.tools.uv(folder)?,
                    &[&PLAIN_OUTPUT[..], &["--python", &python]].concat(),
                )?
            }
            Manager::Poetry => match export(tool(POETRY)?, &["--without-hashes"]) {
                Err(BuildError::Failed(log)) if log.contains("poetry lock") => {
                    self.tools.run(tool(POETRY)?.arg("lock"))?;
                    export(tool(POETRY)?, &["--without-hashes"])?
                }
                result => result?,
            },
            Manager::Pdm if self.manifests.has_file("pdm.lock") => {
                export(tool(PDM)?, &["--no-hashes"])?
            }
            Manager::Pdm => export(tool(PDM)?, &["--no-hashes", "--pyproject"])?,
        };
        Ok(fs::read_to_string(file)?)
    }

    /// Pins the lines together with the project's own dependencies, for a project that has no manager.
    fn compile_with_project(
        &self,
        mut lines: BTreeSet<String>,
        needs: &Needs,
        metadata: &str,
    ) -> BuildResult<String> {
        let groups = needs.groups.iter().filter(|it| self.manifests.has_group(it));
        let mut options: Vec<String> = groups.map(|it| format!("--group={it}")).collect();
        let name = metadata.lines().find_map(|it| it.strip_prefix("Name: "));
        if let Some(name) = name {
            let extras = Vec::from_iter(needs.extras.iter().cloned()).join(",");
            lines.insert(if extras.is_empty() { "-e .".into() } else { format!("-e .[{extras}]") });
            // uv would not notice that a file has changed from which the build reads the requirements.
            options.push(format!("--refresh-package={name}"));
        } else if self.manifests.has(&["project"]) {
            options.push("pyproject.toml".into());
            let extras = needs.extras.iter().filter(|it| self.manifests.has_extra(it));
            options.extend(extras.map(|it| format!("--extra={it}")));
        }
        if !self.manifests.is_package() && self.manifests.has_file("requirements.txt") {
            lines.insert("-r requirements.txt".into());
        }
        self.compile(&lines, "", &options)
    }

    /// Has uv pin the lines and all that they require. It keeps to the versions in `preferred` where it can.
    fn compile(
        &self,
        lines: &BTreeSet<String>,
        preferred: &str,
        options: &[String],
    ) -> BuildResult<String> {
        let (folder, scratch) = (self.checkout.folder, &self.checkout.workspace.scratch);
        // The paths of included files are relative to the file that includes them.
        let (input, output) =
            (folder.join("requirements-of-rtscope.in"), scratch.join("pinned.txt"));
        let constraints = scratch.join("own-packages.txt");
        fs::write(&input, lines.iter().map(|it| format!("{it}\n")).collect::<String>())?;
        fs::write(&output, preferred)?;
        fs::write(&constraints, self.own_packages())?;
        let mut uv = self.tools.uv(folder)?;
        uv.args([
            "pip",
            "compile",
            "--emit-index-url",
            "--emit-find-links",
            "--emit-build-options",
        ]);
        uv.args(PLAIN_OUTPUT)
            .arg("--python")
            .arg(&self.interpreter.program)
            .arg(&input)
            .args(options);
        let result =
            self.tools.run(uv.arg("--constraints").arg(constraints).arg("-o").arg(&output));
        fs::remove_file(input)?;
        result?;
        Ok(fs::read_to_string(output)?)
    }

    /// Constraints by which the name of a package in the repository means that package, and never one of
    /// the same name on an index.
    fn own_packages(&self) -> String {
        let is_manifest = |path: &&String| layout::MANIFESTS.contains(&file_name(path));
        let manifests = self.tracked.iter().filter(is_manifest).filter(|it| !layout::is_sample(it));
        let mut folders: Vec<PathBuf> =
            manifests.filter_map(|it| Some(self.checkout.tree.join(it).parent()?.into())).collect();
        // Of two that have one name, the one nearer to the root counts.
        folders.sort_by_key(|it| std::cmp::Reverse(it.components().count()));
        let mut by_name = BTreeMap::new();
        for manifests in
            folders.iter().map(|it| Manifests::read(it)).filter(Manifests::may_be_package)
        {
            by_name.extend(manifests.name().map(|name| (name, manifests.folder)));
        }
        let encoded = |folder: &Path| {
            utf8_percent_encode(&folder.to_string_lossy(), NON_ALPHANUMERIC)
                .to_string()
                .replace("%2F", "/")
        };
        by_name
            .iter()
            .map(|(name, folder)| format!("{name} @ file://{}\n", encoded(folder)))
            .collect()
    }
}

/// The name with which a line of requirements begins.
fn package_of(line: &str) -> String {
    plain(
        line.split(|it: char| !it.is_alphanumeric() && !"-_.".contains(it)).next().unwrap_or(line),
    )
}

/// The files that a list of requirements in `folder` takes in with `-r` or `-c`.
fn included_files(text: &str, folder: &Path) -> Vec<PathBuf> {
    static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r#"(?m)(?:^|[\s"'])(?:-r|-c|--requirement|--constraint)[ =]*(?:\{\w+\}/)?([\w./-]+)"#;
        Regex::new(pattern).expect("it is valid")
    });
    let files = INCLUDE.captures_iter(text).flatten().map(|it| normalised(&folder.join(&it[1])));
    files.filter(|it| it.is_file()).collect()
}
