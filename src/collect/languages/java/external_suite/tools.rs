//! What generating, compiling and running an external suite works with.

use super::super::build::test_task::PathEntry;
use super::super::built::JavaRevision;
use super::super::jdk::Jdk;
use super::super::module::Module;
use crate::collect::request::Request;
use crate::collect::settings::suite_spec::SuiteSpec;
use crate::collect::system::paths::relative;
use crate::collect::system::progress::Progress;
use crate::collect::system::sandbox::Sandbox;
use crate::collect::system::workspace::Workspace;
use anyhow::{Context, Result};
use std::path::Path;

/// The things that generating, compiling and running an external suite need.
#[derive(Clone, Copy)]
pub struct Tools<'a> {
    pub request: &'a Request,
    pub workspace: &'a Workspace,
    pub sandbox: &'a Sandbox,
    pub project: &'a str,
    pub project_jdk: &'a Jdk,
    pub generator_jdk: &'a Jdk,
    pub progress: &'a Progress,
}

/// The project's modules that the suite is for.
pub fn modules<'b>(spec: &SuiteSpec, built: &'b JavaRevision) -> Result<Vec<&'b Module>> {
    let Some(wanted) = spec.module.as_deref().map(|name| name.trim_matches('/')) else {
        return Ok(built.modules.iter().collect());
    };
    let folder =
        |module: &Module| relative(&module.test_task.module, &built.tree).unwrap_or_default();
    let found = built.modules.iter().find(|module| Path::new(&folder(module)).ends_with(wanted));
    let known: Vec<String> = built.modules.iter().map(folder).collect();
    Ok(vec![found.with_context(|| format!("there is no module {wanted:?}, only {known:?}"))?])
}

/// The project's part of an external suite's class path: the modules' class folders and then their
/// libraries, without JUnit. `with_tests` adds the folders of the project's own tests, and the
/// parts of its test framework other than JUnit.
pub fn project_path(modules: &[&Module], with_tests: bool) -> Vec<PathEntry> {
    let entries = modules.iter().flat_map(|module| &module.class_path.entries);
    // The suite's tests get the project's classes from their folders.
    let entries = entries.flat_map(|entry| match &entry.packed_from[..] {
        [] => std::slice::from_ref(entry),
        folders => folders,
    });
    let mut wanted: Vec<_> = entries
        .filter(|entry| match &entry.jar {
            Some(jar) => {
                !jar.is_framework && !jar.is_hamcrest()
                    || (with_tests && !jar.classes().any(|class| class.contains("junit/")))
            }
            None => with_tests || !modules.iter().any(|module| module.is_test_folder(&entry.path)),
        })
        .collect();
    wanted.sort_by_key(|entry| entry.jar.is_some());
    wanted
        .into_iter()
        .map(|entry| PathEntry {
            library: Some(entry.name.to_string()),
            ..PathEntry::unnamed(entry.path.clone())
        })
        .collect()
}
