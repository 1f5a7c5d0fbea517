//! STARTS's `.starts` folder. Its `deps.zlc` has a line for each class, with its checksum and the
//! tests that reach it. Two files beside that describe the class path.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, ensure};

use crate::import::input::{self, Snapshot};
use crate::import::names::urls::{Located, Root};
use crate::import::{
    ImportedProject, ImportedRevision, ImportedTest, Notes, Request, UsedDependencies,
};
use crate::study::{Cause, Dependency, DependencyKind, Digest, Study};
use crate::text_file::{TextFile, quoted, read_text};

/// A class and the tests that reach it. `None` stands for any class: STARTS runs those tests
/// whenever one changes.
type Line<'t> = (Option<Located>, Vec<&'t str>);

pub fn read(request: &Request, study: &Study, notes: &mut Notes) -> Result<ImportedProject> {
    let is_record = |path: &Path| input::file_name(path) == "deps.zlc";
    let snapshots = input::snapshots(request, study, ".starts/deps.zlc", &is_record, notes)?;
    ImportedProject::of_checksums(request, &snapshots, read_revision)
}

fn read_revision(snapshot: &Snapshot) -> Result<ImportedRevision> {
    let files: Vec<TextFile> =
        snapshot.files.iter().map(|path| read_text(path)).collect::<Result<_>>()?;
    let modules: Vec<Vec<Line<'_>>> = files.iter().map(parse).collect::<Result<_>>()?;
    let uses = modules.iter().flatten().flat_map(|(class, tests)| {
        tests.iter().filter_map(move |test| Some((*test, class.as_ref()?)))
    });
    let root = Root::of(uses);
    let mut all_classes = UsedDependencies::new();
    for class in modules.iter().flatten().flat_map(|(class, _)| class) {
        root.add(&mut all_classes, "", class);
    }
    let any_class = Dependency::global(DependencyKind::Untracked, "code that STARTS cannot follow");
    let checksum_of_all =
        Digest::of_all(all_classes.values().filter_map(|(_, checksum)| *checksum));

    let mut step = ImportedRevision { lists_every_test: true, ..ImportedRevision::default() };
    let mut by_test: BTreeMap<&str, UsedDependencies> = BTreeMap::new();
    let mut tests_in_all_modules = 0;
    for (file, lines) in files.iter().zip(&modules) {
        let mut tests_of_module = BTreeSet::new();
        for (class, tests) in lines {
            for test in tests {
                tests_of_module.insert(*test);
                let uses = by_test.entry(test).or_default();
                if let Some(class) = class {
                    root.add(uses, test, class);
                } else {
                    uses.insert(any_class.clone(), (Cause::Code, Some(checksum_of_all)));
                }
            }
        }
        let module = module_name(snapshot, &file.path)?;
        let class_path = Dependency::new(DependencyKind::Setting, module, "class path");
        let checksum = class_path_checksum(&file.path, &root)?;
        for test in &tests_of_module {
            by_test.entry(test).or_default().insert(class_path.clone(), (Cause::Library, checksum));
        }
        step.states.insert(class_path, checksum);
        tests_in_all_modules += tests_of_module.len();
    }
    ensure!(
        2 * (tests_in_all_modules - by_test.len()) <= by_test.len(),
        "{} holds several snapshots of the same tests; give the folder of each in turn",
        snapshot.folder.display()
    );
    for (test, uses) in by_test {
        step.tests.insert(test.into(), ImportedTest { run: None, uses: Some(uses) });
    }
    step.states.extend(all_classes.into_iter().map(|(class, (_, checksum))| (class, checksum)));
    Ok(step)
}

/// The folder of the module that a `deps.zlc` belongs to, from that of the snapshot.
fn module_name(snapshot: &Snapshot, record: &Path) -> Result<String> {
    let record = std::path::absolute(record)?;
    let is_module = |folder: &&Path| input::file_name(folder) != ".starts";
    let module = record.ancestors().skip(1).find(is_module).unwrap_or(&record);
    Ok(match module.strip_prefix(&snapshot.folder) {
        Ok(inside) => inside.to_string_lossy().replace('\\', "/"),
        Err(_) => input::file_name(module),
    })
}

/// STARTS runs all the tests of a module if the libraries on its class path, their order or their
/// checksums differ from the last run's. This gives one checksum for all that, which stays the same
/// if only the checkout or the home folder moves.
///
/// `sf-classpath` holds the class path, and `jar-checksums` a line `PATH,MD5` for each library.
/// STARTS writes neither for a module without libraries.
fn class_path_checksum(record: &Path, root: &Root) -> Result<Option<Digest>> {
    let read_beside = |name: &str| {
        let path = record.with_file_name(name);
        if path.is_file() { read_text(&path).map(Some) } else { Ok(None) }
    };
    let mut parts = Vec::new();
    if let Some(file) = read_beside("sf-classpath")? {
        for (_, line) in file.lines() {
            let is_of_windows = line.contains(';') || line.get(1..2) == Some(":");
            for entry in line.split(if is_of_windows { ';' } else { ':' }) {
                // The project's own classes have their checksums in deps.zlc.
                let path = entry.replace('\\', "/");
                if !path.contains("/target/classes") && !path.contains("/target/test-classes") {
                    parts.push(root.name(entry));
                }
            }
        }
    }
    if let Some(file) = read_beside("jar-checksums")? {
        let mut libraries = BTreeSet::new();
        for (number, line) in file.lines() {
            let Some((path, checksum)) = line.rsplit_once(',') else {
                let message = format!("{} is not a path, a comma and a checksum", quoted(line));
                return Err(file.error(number, message));
            };
            libraries.insert(format!("{},{checksum}", root.name(path)));
        }
        parts.extend(libraries);
    }
    Ok(if parts.is_empty() { None } else { Some(Digest::of_all(parts)) })
}

pub fn parse(text: &TextFile) -> Result<Vec<Line<'_>>> {
    let (mut lines, mut all) = (text.lines(), Vec::new());
    let mut names: Option<Vec<&str>> = None;
    while let Some((number, line)) = lines.next() {
        let fail = |message: &str| text.error(number, format!("{} {message}", quoted(line)));
        let (url, checksum, tests) = match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["PLAIN_TEXT"] => continue,
            ["INDEXED"] => {
                let count = lines.next().and_then(|(_, count)| count.parse::<usize>().ok());
                let listed = count
                    .map(|count| lines.by_ref().take(count).map(|it| it.1).collect::<Vec<_>>());
                let is_sound = |it: &Vec<&str>| {
                    Some(it.len()) == count && !it.iter().any(|name| name.contains(' '))
                };
                names = Some(
                    listed
                        .filter(is_sound)
                        .ok_or_else(|| fail("is not followed by a count and so many tests"))?,
                );
                continue;
            }
            [url, checksum] => (url, checksum, ""),
            [url, checksum, tests] => (url, checksum, tests),
            _ => return Err(fail("is not a URL, a checksum and a list of tests")),
        };
        let file =
            Some(url).filter(|url| *url != "file:*").map(|url| Located::parse(url, checksum));
        let file = file
            .map(|it| it.ok_or_else(|| fail("does not start with a URL and a checksum")))
            .transpose()?;
        let named = |test| match &names {
            Some(names) => {
                str::parse::<usize>(test).ok().and_then(|index| names.get(index).copied())
            }
            None => Some(test),
        };
        let tests: Option<Vec<&str>> =
            tests.split(',').filter(|it| !it.is_empty()).map(named).collect();
        all.push((file, tests.ok_or_else(|| fail("has an index that is no test's"))?));
    }
    if all.iter().all(|(_, tests)| tests.is_empty()) {
        return Err(text.error(1, "it names no test"));
    }
    Ok(all)
}
