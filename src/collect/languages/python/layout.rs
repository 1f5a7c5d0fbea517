//! What a file of a Python project is for, as far as its path tells.

use std::path::Path;

use crate::collect::system::paths::file_name;

/// The files that say how the project is installed.
pub const MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];
const SETTINGS: [&str; 13] = [
    "pytest.ini",
    ".pytest.ini",
    "pytest.toml",
    ".pytest.toml",
    "tox.ini",
    "tox.toml",
    "hatch.toml",
    "uv.toml",
    "uv.lock",
    "poetry.lock",
    "pdm.lock",
    ".python-version",
    "MANIFEST.in",
];
const SIDE_FOLDERS: [&str; 8] =
    ["doc", "docs", "example", "examples", "benchmarks", "benches", "scripts", "tools"];
const SIDE_FILES: [&str; 4] = ["setup.py", "noxfile.py", "tasks.py", "versioneer.py"];
const OUTPUT_FOLDERS: [&str; 5] = ["__pycache__", ".pytest_cache", ".tox", ".nox", ".mypy_cache"];

/// Whether it is a Python file that holds tests or helps them.
pub fn is_test(path: &str) -> bool {
    let name = file_name(path);
    name.ends_with(".py")
        && (path
            .split('/')
            .any(|part| matches!(part, "test" | "tests" | "tests.py" | "conftest.py"))
            || name.starts_with("test_")
            || name.ends_with("_test.py"))
}

/// Whether the file is neither code under test nor a test, such as an example. `path` is relative
/// to the project's folder.
pub fn is_aside(path: &str) -> bool {
    SIDE_FILES.contains(&path)
        || path
            .split_once('/')
            .is_some_and(|(top, _)| SIDE_FOLDERS.contains(&top) || top.starts_with('.'))
}

pub fn is_build_file(path: &str) -> bool {
    let name = file_name(path);
    MANIFESTS.contains(&name)
        || SETTINGS.contains(&name)
        || (path.contains("requirements") || path.contains("constraints"))
            && (name.ends_with(".txt") || name.ends_with(".in"))
}

/// Whether the file lies among tests, examples or documentation, where a package may be only a sample.
pub fn is_sample(path: &str) -> bool {
    let folders = ["test", "tests", "testing", "fixtures", "example", "examples", "doc", "docs"];
    path.split('/').any(|part| folders.contains(&part))
}

/// Whether the file lies in a cache or a virtual environment.
pub fn is_output(root: &Path, path: &Path) -> bool {
    path.ancestors().any(|folder| {
        OUTPUT_FOLDERS.iter().any(|name| folder.ends_with(name))
            || folder.extension().is_some_and(|it| it == "egg-info")
            || root.join(folder).join("pyvenv.cfg").is_file()
    })
}

/// The name by which the file is imported, and the folder from which that works.
pub fn module_of(file: &Path) -> Option<(String, &Path)> {
    let root = file.ancestors().skip(1).find(|folder| !folder.join("__init__.py").is_file())?;
    let path = file.strip_prefix(root).ok()?.with_extension("");
    let parts: Vec<&str> =
        path.iter().flat_map(|it| it.to_str()).filter(|it| *it != "__init__").collect();
    let is_name =
        |part: &&str| *part != "__main__" && part.chars().all(|c| c.is_alphanumeric() || c == '_');
    parts.iter().all(is_name).then(|| (parts.join("."), root))
}
