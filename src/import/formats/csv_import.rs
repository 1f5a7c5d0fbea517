//! rtscope's own CSV layout, which `export` writes too. A table's columns say what it holds.
//!
//! The rows are read twice: first for the commits and their order, and then for the tests.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use indexmap::IndexMap;

use super::csv_commits::{MentionedCommits, OrderedCommits};
use crate::csv_table::{CsvTable, Header, Row};
use crate::import::names::homes;
use crate::import::order::{self, OrderByName, UnorderedRevision};
use crate::import::{
    ImportedProject, ImportedRevision, ImportedTest, Notes, Request, UNNAMED_PROJECT, input,
    unknown_run,
};
use crate::study::{
    Cases, Cause, Dependency, DependencyKind, Digest, Granularity, Name, Outcome, Revision, Run,
    Study, Suite, Technique,
};
use crate::text;
use crate::text_file::{quoted, read_text};

#[rustfmt::skip]
const COLUMNS: [&str; 28] = [
    "project", "teaching", "position", "commit", "baseline", "date", "subject", "built", "main_lines", "test_lines",
    "suite", "key", "value",
    "test", "outcome", "duration_ms", "cases", "cases_failed", "cases_skipped", "technique", "selected", "tool_ms",
    "dependency", "member", "kind", "scope", "cause", "checksum",
];
const EXPORTED_INPUTS: [&str; 2] = ["changes.csv", "dependency_history.csv"];
/// A study lists the tests of each commit, so a small file could ask for a vast one.
const MAX_COMMITS_TIMES_TESTS: usize = 500_000_000;

/// What a table holds. Tables are read in this order, so that the fullest lists the commits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum TableKind {
    Commits,
    Tests,
    Selections,
    Dependencies,
    Facts,
}

/// One file of the import.
struct Table {
    kind: TableKind,
    csv: CsvTable,
    /// The project of its rows if it has no such column. It is empty if no file names one.
    project: String,
}

/// What the rows say of one project.
struct ParsedRows {
    commits: OrderedCommits,
    is_for_teaching: bool,
    suites: IndexMap<String, ParsedSuite>,
}

/// What the rows say of one suite.
#[derive(Default)]
struct ParsedSuite {
    facts: BTreeMap<String, String>,
    /// By the index of the revision.
    steps: BTreeMap<usize, ImportedRevision>,
    /// Each test's name is kept once, however many rows have it.
    names: HashSet<Name>,
    /// The rows that say that a test is not selected, by revision, technique and test.
    not_selected: HashSet<(usize, Technique, Name)>,
    has_checksums: bool,
    granularity: Option<Granularity>,
}

pub fn read(request: &Request, study: &Study, notes: &mut Notes) -> Result<Vec<ImportedProject>> {
    let mut tables = Vec::new();
    for path in files(request)? {
        tables.push(Table::read(&path, notes)?);
    }
    tables.sort_by_key(|table| table.kind);

    let mut projects: IndexMap<String, ParsedRows> = IndexMap::new();
    for (name, mentioned) in mentioned_commits(request, &mut tables)? {
        let is_for_teaching = mentioned.is_for_teaching;
        let named = if name.is_empty() { None } else { Some(&*name) };
        let commits = mentioned.into_order(request, study, named, notes)?;
        projects.insert(name, ParsedRows { commits, is_for_teaching, suites: IndexMap::new() });
    }
    for table in tables.iter().filter(|table| table.kind != TableKind::Commits) {
        for row in table.csv.rows() {
            let row = row?;
            projects[table.project_of(&row)?].add(request, table, &row)?;
        }
    }
    let has_no_test = |project: &ParsedRows| project.suites.values().all(|it| it.steps.is_empty());
    if projects.is_empty() || projects.values().any(has_no_test) {
        return Err(tables[0].csv.error("no row names a test"));
    }

    let first_path = std::path::absolute(&request.paths[0])?;
    let mut imported = Vec::new();
    for (name, rows) in projects {
        let mut project = rows.into_project(request, notes)?;
        project.is_named = !name.is_empty();
        project.name = if project.is_named {
            name
        } else if homes::is_home(&first_path) || first_path.file_stem().is_none() {
            UNNAMED_PROJECT.into()
        } else {
            input::file_stem(&first_path)
        };
        imported.push(project);
    }
    Ok(imported)
}

/// Numbered files that come sorted by name are put in the order of their numbers, since the order
/// of the rows may be that of the commits.
fn files(request: &Request) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in &request.paths {
        let found = input::files(path, &|path| input::has_extension(path, &["csv", "tsv"]))?;
        ensure!(!found.is_empty(), "{} holds no CSV file", path.display());
        files.extend(found);
    }
    // An export also holds the inputs for a technique, which no import takes.
    let is_export = |folder: &Path| EXPORTED_INPUTS.iter().all(|name| folder.join(name).is_file());
    let is_input = |file: &PathBuf| {
        EXPORTED_INPUTS.iter().any(|name| file.ends_with(name))
            && file.parent().is_some_and(is_export)
    };
    files.retain(|file| !is_input(file));
    ensure!(
        !files.is_empty(),
        "{} are inputs for a technique, and no tables to import",
        EXPORTED_INPUTS.join(" and ")
    );
    let names: Vec<String> = files.iter().map(|path| input::file_stem(path)).collect();
    let named: Vec<UnorderedRevision<'_>> = (names.iter().zip(&files))
        .map(|(name, path)| UnorderedRevision { name, path: Some(path), time: None })
        .collect();
    match order::by_name(&named) {
        OrderByName::ByNumber(order) => Ok(order.iter().map(|it| files[*it].clone()).collect()),
        _ => Ok(files),
    }
}

/// The first reading, which also settles the project of each table.
fn mentioned_commits(
    request: &Request,
    tables: &mut [Table],
) -> Result<IndexMap<String, MentionedCommits>> {
    let mut projects: IndexMap<String, MentionedCommits> = IndexMap::new();
    for table in tables {
        // A table without that column is about the project of the others.
        if projects.len() == 1 {
            table.project.clone_from(&projects.keys()[0]);
        }
        for row in table.csv.rows() {
            let row = row?;
            row.check_length()?;
            let commits = projects.entry(table.project_of(&row)?.into()).or_default();
            if table.kind != TableKind::Facts {
                commits.add(request, &row, table.kind == TableKind::Commits)?;
            }
        }
    }
    Ok(projects)
}

impl Table {
    fn read(path: &Path, notes: &mut Notes) -> Result<Self> {
        let file = read_text(path)?;
        let Some(header) = Header::find(&file, &COLUMNS, 2) else {
            return Err(file.error(1, "there is no header with the columns of rtscope's layout, such as commit, test and technique, or test and dependency"));
        };
        let csv = CsvTable::new(file, header, &COLUMNS)?;
        let unknown: Vec<String> = csv.unknown_headings().map(quoted).collect();
        if !unknown.is_empty() {
            notes.push(format!("{}: passed over {}.", path.display(), text::enumerate(&unknown)));
        }
        let (kind, required): (TableKind, &[&str]) = if csv.has("key") && csv.has("value") {
            (TableKind::Facts, &[])
        } else if csv.has("dependency") {
            (TableKind::Dependencies, &["test"])
        } else if csv.has("technique") || csv.has("selected") {
            (TableKind::Selections, &["commit", "test"])
        } else if csv.has("test") {
            (TableKind::Tests, &[])
        } else {
            (TableKind::Commits, &["commit"])
        };
        if let Some(column) = required.iter().find(|column| !csv.has(column)) {
            return Err(csv.error(&format!("the header lacks the column {column}")));
        }
        Ok(Self { kind, csv, project: String::new() })
    }

    /// A test that ran has a time of its own. If its cell is empty, that time is unknown, and the
    /// time of an earlier commit must not stand in for it.
    fn mark_as_run(&self, test: &mut ImportedTest) {
        if self.csv.has("duration_ms") {
            test.run.get_or_insert_with(|| unknown_run().into());
        }
    }

    fn project_of<'a>(&'a self, row: &'a Row<'_>) -> Result<&'a str> {
        Ok(row.required_if_present("project")?.unwrap_or(&self.project))
    }
}

impl ParsedRows {
    fn add(&mut self, request: &Request, table: &Table, row: &Row<'_>) -> Result<()> {
        let name = row.required_if_present("suite")?.unwrap_or(Suite::OWN);
        let suite = self.suites.entry(name.into()).or_default();
        if table.kind == TableKind::Facts {
            let value = row.get("value").unwrap_or_default();
            suite.facts.insert(row.required("key")?.into(), value.into());
            return Ok(());
        }
        let index = match row.commit()?.or(request.commit.as_deref()) {
            Some(spelling) => self.commits.index_by_spelling[spelling],
            None => self.commits.revisions.len() - 1,
        };
        let Revision { id, built, .. } = &self.commits.revisions[index];
        if !built {
            return Err(row.error(format!("{id} has tests, although it does not build")));
        }
        if table.kind == TableKind::Selections {
            suite.add_selection(request, table, index, row)
        } else {
            suite.add_test(table, index, row)
        }
    }

    fn into_project(self, request: &Request, notes: &mut Notes) -> Result<ImportedProject> {
        ensure!(
            request.suite.is_none() || self.suites.len() == 1,
            "--suite names one suite, and these files hold {}",
            self.suites.len()
        );
        let revisions = self.commits.revisions;
        let mut suites = Vec::new();
        for (name, suite) in self.suites {
            if !suite.steps.is_empty() {
                suites.push(suite.into_suite(request, &name, &revisions, notes)?);
            }
        }
        let is_for_teaching = self.is_for_teaching;
        Ok(ImportedProject { is_for_teaching, revisions, suites, ..ImportedProject::default() })
    }
}

impl ParsedSuite {
    fn shared_name(&mut self, name: &str) -> Name {
        let name = self.names.get(name).cloned().unwrap_or_else(|| name.into());
        self.names.insert(name.clone());
        name
    }

    /// A row without a test says that the technique selects none.
    fn add_selection(
        &mut self,
        request: &Request,
        table: &Table,
        index: usize,
        row: &Row<'_>,
    ) -> Result<()> {
        row.required_if_present("technique")?;
        let Some(technique) = row.parsed("technique")?.or(request.technique) else {
            return Err(row.error("it names no technique; add that column, or give --technique"));
        };
        let test = row.get("test").map(|name| self.shared_name(name));
        let step = self.steps.entry(index).or_default();
        step.lists_every_test |= table.csv.has("selected");
        let selection = step.selections.entry(technique).or_default();
        selection.tool_ms = selection.tool_ms.or(row.number("tool_ms")?);
        let Some(test) = test else { return Ok(()) };

        row.required_if_present("selected")?;
        let key = (index, technique, test.clone());
        let is_selected = row.flag("selected")?.unwrap_or(true);
        let is_contradicted = if is_selected {
            selection.tests.insert(test.clone());
            self.not_selected.contains(&key)
        } else {
            self.not_selected.insert(key);
            selection.tests.contains(&test)
        };
        if is_contradicted {
            return Err(row.error("an earlier row says the opposite of this test at this commit"));
        }
        let test = step.tests.entry(test).or_default();
        if is_selected {
            table.mark_as_run(test);
        }
        add_run(test, row)
    }

    /// Adds a row of a table of tests or of dependencies.
    fn add_test(&mut self, table: &Table, index: usize, row: &Row<'_>) -> Result<()> {
        let name = self.shared_name(row.required("test")?);
        let step = self.steps.entry(index).or_default();
        step.lists_every_test = true;
        let test = step.tests.entry(name).or_default();
        add_run(test, row)?;
        if table.kind == TableKind::Dependencies {
            self.has_checksums |= row.get("checksum").is_some();
            self.granularity = self.granularity.max(Some(add_dependency(test, row)?));
        } else {
            table.mark_as_run(test);
        }
        Ok(())
    }

    fn into_suite(
        mut self,
        request: &Request,
        name: &str,
        revisions: &[Revision],
        notes: &mut Notes,
    ) -> Result<(Suite, Vec<ImportedRevision>)> {
        ensure!(
            revisions.len() * self.names.len() <= MAX_COMMITS_TIMES_TESTS,
            "{name} is over the limit of {MAX_COMMITS_TIMES_TESTS} commits times tests"
        );
        let steps: Vec<ImportedRevision> =
            (0..revisions.len()).map(|it| self.steps.remove(&it).unwrap_or_default()).collect();
        let built: Vec<_> = steps.iter().zip(revisions).filter(|(_, it)| it.built).collect();

        if built.iter().any(|(step, _)| !step.lists_every_test && !step.selections.is_empty()) {
            notes.push(format!("{name}: no row says which tests are not selected. Unless the study has the suite, its tests are taken to be all that were named so far."));
        }
        for technique in
            Technique::in_order(steps.iter().flat_map(|it| it.selections.keys().copied()))
        {
            let silent = built.iter().filter(|(it, _)| !it.selections.contains_key(&technique));
            let silent = silent.count();
            if silent > 0 {
                let (technique, commits) = (technique.name(), text::count(silent, "commit"));
                notes.push(format!("{name}: {technique} is unknown at {commits} without a row. A row without a test says that it selects none."));
            }
        }
        let mut derived = Vec::new();
        if self.has_checksums {
            // A commit without checksums would seem to change nothing, and so to select nothing.
            match built.iter().find(|(step, _)| step.tests.values().all(|it| it.uses.is_none())) {
                Some((_, lacking)) => notes.push(format!(
                    "{name}: no selections follow from the checksums, as {} has none.",
                    lacking.short_id()
                )),
                None => derived.extend(request.by_files()),
            }
        }

        let mut suite = request.new_suite(Some(name), self.granularity, &derived);
        suite.describe(self.facts);
        Ok((suite, steps))
    }
}

fn add_run(test: &mut ImportedTest, row: &Row<'_>) -> Result<()> {
    let failed = row.number("cases_failed")?.unwrap_or(0);
    let skipped = row.number("cases_skipped")?.unwrap_or(0);
    let run = Run {
        outcome: row.parsed("outcome")?.unwrap_or(Outcome::Unknown),
        duration_ms: row.number("duration_ms")?,
        cases: row.number("cases")?.map(|total| Cases { total, failed, skipped }),
        ..unknown_run()
    };
    if run == unknown_run() {
        return Ok(());
    }
    if test.run.as_deref().is_some_and(|earlier| *earlier != unknown_run() && *earlier != run) {
        let message = "an earlier row gives this test another outcome or duration at this commit";
        return Err(row.error(message));
    }
    test.run = Some(run.into());
    Ok(())
}

/// Returns whether the row is about a file or a method. A row without a dependency says that the
/// test has none.
fn add_dependency(test: &mut ImportedTest, row: &Row<'_>) -> Result<Granularity> {
    let uses = test.uses.get_or_insert_default();
    let name = match (row.get("dependency"), row.get("kind")) {
        (Some(name), _) => name,
        // The name of the project's own folder is empty.
        (None, Some(_)) => "",
        (None, None) => return Ok(Granularity::Files),
    };
    let kind = match row.get("kind") {
        Some(kind) if kind.eq_ignore_ascii_case("class") => DependencyKind::Unit,
        _ => row.parsed("kind")?.unwrap_or(DependencyKind::Unit),
    };
    let cause = row.parsed("cause")?.unwrap_or(match kind {
        DependencyKind::Library | DependencyKind::LibraryResource => Cause::Library,
        DependencyKind::Resource | DependencyKind::File => Cause::Resource,
        DependencyKind::Setting => Cause::Harness,
        _ => Cause::Code,
    });
    let dependency = Dependency::new(kind, row.get("scope").unwrap_or_default(), name);
    let (_, known_checksum) = uses.entry(dependency).or_insert((cause, None));
    let checksum = row.get("checksum").map(Digest::of);
    if let Some(member) = row.get("member") {
        uses.insert(Dependency::new(DependencyKind::Method, name, member), (cause, None));
        return Ok(Granularity::Methods);
    }
    if known_checksum.is_some() && checksum.is_some() && *known_checksum != checksum {
        return Err(
            row.error("an earlier row gives this dependency another checksum at this commit")
        );
    }
    *known_checksum = known_checksum.or(checksum);
    Ok(if kind == DependencyKind::Method { Granularity::Methods } else { Granularity::Files })
}
