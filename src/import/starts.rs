//! STARTS's `.starts/deps.zlc`: a line for each class, with its checksum and the tests that reach it.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use super::input::{self, Snapshot};
use super::urls::{Located, Root};
use super::{ImportedProject, ImportedRevision, Notes, Request, UsedDependencies};
use crate::study::{Cause, Dependency, DependencyKind, Digest};
use crate::text_file::{TextFile, quoted, read_text};

/// `None` stands for any class: STARTS runs those tests whenever one changes.
type Line<'t> = (Option<Located>, Vec<&'t str>);

pub fn read(request: &Request, notes: &mut Notes) -> Result<ImportedProject> {
    let is_record = |path: &Path| input::file_name(path) == "deps.zlc";
    let snapshots = input::snapshots(request, ".starts/deps.zlc", &is_record, notes)?;
    ImportedProject::of_checksums(request, &snapshots, step)
}

fn step(snapshot: &Snapshot) -> Result<ImportedRevision> {
    let texts: Vec<TextFile> =
        snapshot.files.iter().map(|path| read_text(path)).collect::<Result<_>>()?;
    let modules: Vec<Vec<Line<'_>>> = texts.iter().map(parse).collect::<Result<_>>()?;
    let lines = || modules.iter().flatten();
    let pairs = lines().flat_map(|(file, tests)| {
        tests.iter().filter_map(move |test| Some((*test, file.as_ref()?)))
    });
    let (root, mut everything) = (Root::of(pairs), UsedDependencies::new());
    lines().flat_map(|line| &line.0).for_each(|file| root.add(&mut everything, "", file));
    let anything = Digest::of_all(everything.values().filter_map(|(_, checksum)| *checksum));

    let mut by_test: BTreeMap<&str, UsedDependencies> = BTreeMap::new();
    for (file, test) in
        lines().flat_map(|(file, tests)| tests.iter().map(move |test| (file, *test)))
    {
        let uses = by_test.entry(test).or_default();
        match file {
            Some(file) => root.add(uses, test, file),
            None => {
                let unseen =
                    Dependency::global(DependencyKind::Unseen, "code that STARTS cannot follow");
                uses.insert(unseen, (Cause::Code, Some(anything)));
            }
        }
    }
    let tests = by_test
        .into_iter()
        .map(|(test, uses)| (test.into(), super::ImportedTest { run: None, uses: Some(uses) }));
    let states = everything.into_iter().map(|(dependency, (_, checksum))| (dependency, checksum));
    Ok(ImportedRevision {
        tests: tests.collect(),
        states: states.collect(),
        lists_every_test: true,
        ..ImportedRevision::default()
    })
}

pub(super) fn parse(text: &TextFile) -> Result<Vec<Line<'_>>> {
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
