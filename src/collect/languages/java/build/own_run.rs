//! Lets the build run its tests itself, and reads its reports.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::patterns::Patterns;
use super::site::BuildSite;
use crate::collect::languages::java::jdk::properties_file;
use crate::collect::languages::java::suite_runtime::SuiteRuntime;
use crate::collect::system::workspace::emptied;
use crate::import::cases_in_report;
use crate::study::{Cases, Name};

/// Writes the user's settings for tests as `OwnRun.java` and `describe.gradle` read them, and
/// returns the file.
pub fn write_settings(site: &BuildSite<'_>) -> Result<PathBuf> {
    let tests = &site.settings.tests;
    let [included, excluded] = Patterns::new(&tests.include, &tests.exclude)?.regular_expressions();
    let lists = [
        ("include", &tests.include),
        ("exclude", &tests.exclude),
        ("includeRegex", &included),
        ("excludeRegex", &excluded),
        ("arguments", &tests.jvm_args),
    ];
    let mut settings: Vec<(String, String)> =
        lists.iter().map(|(key, lines)| ((*key).into(), lines.join("\n"))).collect();
    for (prefix, table) in
        [("property", &tests.system_properties), ("variable", &tests.environment)]
    {
        settings
            .extend(table.iter().map(|(key, value)| (format!("{prefix}.{key}"), value.clone())));
    }
    let file = emptied(site.workspace.scratch.join("own-run"))?.join("settings.properties");
    fs::write(&file, properties_file(settings))?;
    Ok(file)
}

/// Counts the cases in the reports of each test. A report is named after the class that the build
/// ran, and a case after its own class. Either may be nested in the test's class. Cases that belong
/// to no candidate are counted under the name of their class.
pub fn read_reports(runtime: &SuiteRuntime<'_>) -> Result<BTreeMap<Name, Cases>> {
    let mut counts: BTreeMap<Name, Cases> = BTreeMap::new();
    for (index, module) in runtime.modules.iter().enumerate() {
        let own = runtime.candidates.iter().filter(|(_, candidate)| candidate.module == index);
        let tests: BTreeMap<&str, &Name> = own.map(|(test, it)| (&*it.class, test)).collect();
        let test_of = |class: &str| {
            let outer = class.rmatch_indices('$').map(|(end, _)| &class[..end]);
            std::iter::once(class).chain(outer).find_map(|name| tests.get(name).copied().cloned())
        };
        for (class_of_file, file) in module.test_task.reports.iter().flat_map(|it| reports_in(it)) {
            for (class, cases) in cases_in_report(&file)? {
                let test = test_of(&class_of_file)
                    .or_else(|| test_of(&class))
                    .unwrap_or_else(|| class.into());
                counts.entry(test).or_default().add(cases);
            }
        }
    }
    Ok(counts)
}

/// Each report in the folder, with the class in its name.
fn reports_in(folder: &Path) -> Vec<(String, PathBuf)> {
    let mut reports = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if let Some(class) = name.strip_prefix("TEST-").and_then(|it| it.strip_suffix(".xml")) {
            reports.push((class.into(), entry.path()));
        }
    }
    reports
}
