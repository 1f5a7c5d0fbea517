//! Each format on small files of our own, with the right answer beside them.

mod checksums;
mod coverage;
mod homes;
mod order;
mod parsers;
mod replacing;
mod reports;
mod tables;

use crate::study::Position;
use std::fs;
use std::path::{Path, PathBuf};

use std::collections::BTreeMap;

use super::*;
use crate::history::History;
use crate::report::{Analysis, Format, Narrowed, Query, pages};
use crate::select::Selection;
use crate::study::Project;

/// A study, and a folder for the files that go into it.
struct Desk {
    folder: tempfile::TempDir,
    study: Study,
    notes: Notes,
}

impl Desk {
    fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), study: Study::default(), notes: Notes::new() }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// Copies a file of tests/fixtures/imports into a folder.
    fn copy(&self, fixture: &str, folder: &str) {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/imports");
        self.write(&format!("{folder}/{fixture}"), fs::read(path.join(fixture)).unwrap());
    }

    fn commits(&self) -> String {
        let ids: Vec<&str> = self.study.projects[0].revisions.iter().map(|it| &*it.id).collect();
        ids.join(" ")
    }

    /// At the last revision: each test's name, outcome, cases, failed and skipped ones, duration
    /// and retried cases.
    fn tests(&self) -> Vec<String> {
        let table = report(&self.study, "tests");
        table.lines().skip(1).map(|line| line.replacen("p,mwt,", "", 1)).collect()
    }

    /// The name of everything that a test used at that position.
    fn dependencies(&self, position: usize) -> Vec<String> {
        let tests = &self.study.projects[0].suites[0].tests;
        let seen = tests.seen_at(Position::new(position)).into_iter();
        let mut names: Vec<String> =
            seen.map(|it| tests.dependency(it.key).name.to_string()).collect();
        names.sort();
        names.dedup();
        names
    }

    fn request(&self, source: ImportSource, paths: &[&str]) -> Request {
        let paths = paths.iter().map(|it| self.path(it)).collect();
        Request {
            source,
            paths,
            commit: None,
            project: Some("p".into()),
            suite: None,
            technique: None,
            history: None,
            order: None,
            replaces: false,
        }
    }

    /// The study goes through its file, as it does between two commands.
    fn send(&mut self, request: Request) -> Result<(), String> {
        let mut study = self.study.clone();
        self.notes.clear();
        import(&request, &mut study, &mut self.notes).map_err(|error| format!("{error:#}"))?;
        let file = tempfile::NamedTempFile::new().unwrap();
        crate::store::Writer::open(file.path()).unwrap().replace(&study).unwrap();
        self.study = crate::store::open(file.path()).unwrap();
        assert!(self.study == study);
        Ok(())
    }

    fn import(&mut self, source: ImportSource, paths: &[&str]) -> Result<(), String> {
        self.send(self.request(source, paths))
    }

    fn import_as(
        &mut self,
        technique: &str,
        source: ImportSource,
        paths: &[&str],
    ) -> Result<(), String> {
        self.send(Request { technique: technique.parse().ok(), ..self.request(source, paths) })
    }

    /// At each revision: the tests, or `?` where that is unknown.
    fn selected(&self, technique: &str) -> Vec<String> {
        let (project, technique) = (&self.study.projects[0], technique.parse().unwrap());
        let at = |position| {
            let selection = Selection::of(project, &project.suites[0], position, &[].into());
            let Some(selection) = selection.filter(|it| it.techniques.contains(&technique)) else {
                return "?".into();
            };
            selection
                .selected(technique)
                .map(|it| project.language.short_test_name(&it.test))
                .collect::<Vec<_>>()
                .join(" ")
        };
        project.positions().map(at).collect()
    }

    fn has_note(&self, words: &str) -> bool {
        self.notes.iter().any(|note| note.contains(words))
    }
}

fn report(study: &Study, name: &str) -> String {
    let analysis = Analysis::new(study, Narrowed::default()).unwrap();
    let (query, spec) =
        (Query::new(&analysis, analysis.techniques.clone(), [].into()), pages::find(name).unwrap());
    spec.table(&spec.queries(&query)).formatted(Format::Csv)
}

fn text(content: &str) -> crate::text_file::TextFile {
    crate::text_file::TextFile { path: Path::new("file").into(), content: content.into() }
}

/// One of each kind, for the tests of screens.
pub fn studies() -> Vec<(&'static str, Study)> {
    let desks = [
        ("checksums", checksums::with_a_build()),
        ("coverage", coverage::with_a_repository()),
        ("outcomes", reports::outcomes_alone()),
        ("selections", reports::published()),
    ];
    desks.into_iter().map(|(name, desk)| (name, desk.study)).collect()
}
