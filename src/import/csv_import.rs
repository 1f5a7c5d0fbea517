//! rtscope's own CSV layout, which `export` writes too. A table's columns say what it holds.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, ensure};
use indexmap::IndexMap;

use super::input;
use super::{
    ImportedProject, ImportedRevision, ImportedTest, Notes, Request, revision, unknown_run,
};
use crate::csv_table::{CsvTable, Header, Row};
use crate::study::{
    Cases, Cause, Dependency, DependencyKind, Digest, LinesOfCode, Name, Outcome, Revision, Run,
    Suite, Technique,
};
use crate::text;
use crate::text_file::{quoted, read_text};

#[rustfmt::skip]
const COLUMNS: [&str; 26] = [
    "project", "position", "commit", "date", "subject", "built", "main_lines", "test_lines", "suite", "key", "value",
    "test", "outcome", "duration_ms", "cases", "cases_failed", "cases_skipped", "technique", "selected", "tool_ms",
    "dependency", "member", "kind", "scope", "cause", "checksum",
];
/// A study lists the tests of each commit, so a small file could ask for a vast one.
const MAX_COMMITS_TIMES_TESTS: usize = 500_000_000;
/// For a table without a column `commit`.
const ONLY_COMMIT: &str = "current";

/// In the order in which they are read, so that the order of commits comes from the fullest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Table {
    Commits,
    Tests,
    Selections,
    Dependencies,
    Facts,
}

#[derive(Default)]
struct ParsedRows {
    /// Each with its position, if a row gives one.
    revisions: IndexMap<String, (Option<u32>, Revision)>,
    suites: IndexMap<String, ParsedSuite>,
}

#[derive(Default)]
struct ParsedSuite {
    facts: BTreeMap<String, String>,
    /// By the index of the revision.
    steps: BTreeMap<usize, ImportedRevision>,
    names: HashSet<Name>,
    has_checksums: bool,
    grain: Option<Technique>,
}

fn table_of(sheet: &CsvTable) -> Result<Table> {
    let (table, needed): (Table, &[&str]) = match () {
        () if sheet.has("key") && sheet.has("value") => (Table::Facts, &[]),
        () if sheet.has("dependency") => (Table::Dependencies, &["test"]),
        () if sheet.has("technique") || sheet.has("selected") => {
            (Table::Selections, &["commit", "test"])
        }
        () if sheet.has("test") => (Table::Tests, &[]),
        () => (Table::Commits, &["commit"]),
    };
    match needed.iter().find(|column| !sheet.has(column)) {
        Some(column) => Err(sheet.error(&format!("the header lacks the column {column}"))),
        None => Ok(table),
    }
}

pub fn read(request: &Request, notes: &mut Notes) -> Result<Vec<ImportedProject>> {
    let mut sheets = Vec::new();
    for path in &request.paths {
        let files = input::files(path, &|path| input::has_extension(path, &["csv", "tsv"]))?;
        ensure!(!files.is_empty(), "{} holds no CSV file", path.display());
        for file in files {
            let text = read_text(&file)?;
            let Some(header) = Header::find(&text, &COLUMNS, 2) else {
                return Err(text.error(1, "there is no header with the columns of rtscope's layout, such as commit, test and technique, or test and dependency"));
            };
            let sheet = CsvTable::new(text, header, &COLUMNS)?;
            let unknown: Vec<String> = sheet.unknown_headings().map(quoted).collect();
            notes.extend((!unknown.is_empty()).then(|| {
                format!("{}: passed over {}.", file.display(), text::enumerate(&unknown))
            }));
            sheets.push((table_of(&sheet)?, sheet));
        }
    }
    sheets.sort_by_key(|(table, _)| *table);

    let mut projects: IndexMap<String, ParsedRows> = IndexMap::new();
    for (table, sheet) in &sheets {
        for row in sheet.rows() {
            let row = row?;
            row.check_length()?;
            let [project, suite] = ["project", "suite"]
                .map(|it| if sheet.has(it) { row.required(it) } else { Ok("") });
            // A table without that column is about the project of the others.
            let only =
                projects.keys().next().filter(|_| projects.len() == 1 && !sheet.has("project"));
            let project = only.cloned().unwrap_or(project?.into());
            projects.entry(project).or_default().add(request, *table, suite?, sheet, &row)?;
        }
    }
    let first = &sheets[0].1;
    if projects.is_empty()
        || projects.values().any(|it| it.suites.values().all(|it| it.steps.is_empty()))
    {
        return Err(first.error("no row names a test"));
    }
    let stem = std::path::absolute(&request.paths[0])?
        .file_stem()
        .map(|it| it.to_string_lossy().into_owned());
    let deliver = |(name, gathered): (String, ParsedRows)| {
        let is_named = !name.is_empty();
        let name = if is_named { name } else { stem.clone().unwrap_or("imported".into()) };
        gathered.deliver(
            request,
            ImportedProject { name, is_named, ..ImportedProject::default() },
            notes,
        )
    };
    projects.into_iter().map(deliver).collect()
}

impl ParsedRows {
    fn add(
        &mut self,
        request: &Request,
        table: Table,
        suite: &str,
        sheet: &CsvTable,
        row: &Row<'_>,
    ) -> Result<()> {
        let suite = Some(suite).filter(|it| !it.is_empty()).unwrap_or(Suite::MANUAL).to_owned();
        if table == Table::Facts {
            self.suites
                .entry(suite)
                .or_default()
                .facts
                .insert(row.required("key")?.into(), row.get("value").unwrap_or_default().into());
            return Ok(());
        }
        let last = self.revisions.keys().next_back().map(String::as_str);
        let id =
            row.commit()?.or(request.commit.as_deref()).or(last).unwrap_or(ONLY_COMMIT).to_owned();
        let known = self.revisions.entry(id.clone());
        let index = known.index();
        let (position, revision) = known.or_insert_with(|| (None, revision(&id)));
        *position = position.or(row.number("position")?);
        if table == Table::Commits {
            let lines = row.number("main_lines")?.zip(row.number("test_lines")?);
            revision.lines_of_code = lines.map(|(main, tests)| LinesOfCode { main, tests });
            (revision.time, revision.subject) =
                (row.time("date")?, row.get("subject").map(String::from));
            revision.built = row.flag("built")?.unwrap_or(true);
            return Ok(());
        }
        if !revision.built {
            return Err(row.error(format!("{id} has tests, although it does not build")));
        }
        self.suites.entry(suite).or_default().add(request, table, index, sheet, row)
    }

    fn deliver(
        self,
        request: &Request,
        mut delivery: ImportedProject,
        notes: &mut Notes,
    ) -> Result<ImportedProject> {
        let (mut order, count) = (Vec::from_iter(0..self.revisions.len()), self.revisions.len());
        if self.revisions.values().all(|(position, _)| position.is_some()) {
            order.sort_by_key(|index| self.revisions[*index].0);
        }
        ensure!(
            request.suite.is_none() || self.suites.len() == 1,
            "--suite names one suite, and these files hold {}",
            self.suites.len()
        );
        for (name, mut gathered) in self.suites.into_iter().filter(|(_, it)| !it.steps.is_empty()) {
            ensure!(
                count * gathered.names.len() <= MAX_COMMITS_TIMES_TESTS,
                "{name} is over the limit of {MAX_COMMITS_TIMES_TESTS} commits times tests"
            );
            let derived = &request.by_files()[..usize::from(gathered.has_checksums)];
            let mut suite = request.new_suite(Some(&name), gathered.grain, derived);
            gathered.facts.extend(suite.provenance);
            suite.provenance = gathered.facts;
            let steps: Vec<ImportedRevision> = order
                .iter()
                .map(|index| gathered.steps.remove(index).unwrap_or_default())
                .collect();
            let built = || {
                steps
                    .iter()
                    .zip(&order)
                    .filter(|(_, at)| self.revisions[**at].1.built)
                    .map(|it| it.0)
            };
            if built().any(|step| !step.lists_every_test && !step.selections.is_empty()) {
                notes.push(format!("{name}: no row says which tests are not selected. Unless the study has the suite, its tests are taken to be all that were named so far."));
            }
            for technique in
                Technique::in_order(steps.iter().flat_map(|step| step.selections.keys().copied()))
            {
                let silent =
                    built().filter(|step| !step.selections.contains_key(&technique)).count();
                let silent = (silent > 0).then(|| text::count(silent, "commit"));
                notes.extend(silent.map(|it| format!("{name}: {} is unknown at {it} without a row. A row without a test says that it selects none.", technique.name())));
            }
            delivery.suites.push((suite, steps));
        }
        delivery.revisions = order.iter().map(|index| self.revisions[*index].1.clone()).collect();
        Ok(delivery)
    }
}

impl ParsedSuite {
    fn add(
        &mut self,
        request: &Request,
        table: Table,
        index: usize,
        sheet: &CsvTable,
        row: &Row<'_>,
    ) -> Result<()> {
        let step = self.steps.entry(index).or_default();
        step.lists_every_test |= table != Table::Selections || sheet.has("selected");
        let test =
            if table == Table::Selections { row.get("test") } else { Some(row.required("test")?) };
        let test = test.map(|name| self.names.get(name).cloned().unwrap_or_else(|| name.into()));
        self.names.extend(test.clone());
        if table == Table::Selections {
            let own = if sheet.has("technique") {
                row.required("technique").and(row.parsed("technique"))?
            } else {
                None
            };
            let technique = own.or(request.technique).ok_or_else(|| {
                row.error("it names no technique; add that column, or give --technique")
            })?;
            let reported = step.selections.entry(technique).or_default();
            reported.tool_ms = reported.tool_ms.or(row.number("tool_ms")?);
            if let Some(test) = &test {
                let is_selected = if sheet.has("selected") {
                    row.required("selected").and(row.flag("selected"))?
                } else {
                    Some(true)
                };
                reported.tests.extend((is_selected == Some(true)).then(|| test.clone()));
            }
        }
        let Some(test) = test else { return Ok(()) };
        let entry = step.tests.entry(test).or_default();
        add_run(entry, row)?;
        // Or the time of an earlier commit would stand in for it.
        if table == Table::Tests && sheet.has("duration_ms") {
            entry.run.get_or_insert_with(|| unknown_run().into());
        }
        if table == Table::Dependencies {
            self.has_checksums |= row.get("checksum").is_some();
            let is_of_method = add_use(entry, row)?;
            self.grain = self.grain.max(Some(if is_of_method {
                Technique::Method
            } else {
                Technique::File
            }));
        }
        Ok(())
    }
}

fn add_run(entry: &mut ImportedTest, row: &Row<'_>) -> Result<()> {
    let [total, failed, skipped] =
        ["cases", "cases_failed", "cases_skipped"].map(|column| row.number(column));
    let (failed, skipped) = (failed?.unwrap_or(0), skipped?.unwrap_or(0));
    let run = Run {
        outcome: row.parsed("outcome")?.unwrap_or(Outcome::Unknown),
        duration_ms: row.number("duration_ms")?,
        cases: total?.map(|total| Cases { total, failed, skipped }),
        ..unknown_run()
    };
    entry.run.take_if(|it| run != unknown_run() && **it == unknown_run());
    if run != unknown_run() && **entry.run.get_or_insert_with(|| run.clone().into()) != run {
        return Err(
            row.error("an earlier row gives this test another outcome or duration at this commit")
        );
    }
    Ok(())
}

/// Returns whether the row names a method. A row without a dependency says that the test has none.
fn add_use(entry: &mut ImportedTest, row: &Row<'_>) -> Result<bool> {
    let uses = entry.uses.get_or_insert_default();
    // The name of the project's own folder is empty.
    let Some(name) = row.get("dependency").or(row.get("kind").map(|_| "")) else {
        return Ok(false);
    };
    let is_class = row.get("kind").is_some_and(|kind| kind.eq_ignore_ascii_case("class"));
    let kind = if is_class { None } else { row.parsed("kind")? }.unwrap_or(DependencyKind::Unit);
    let cause = row.parsed("cause")?.unwrap_or(match kind {
        DependencyKind::Library | DependencyKind::LibraryResource => Cause::Library,
        DependencyKind::Resource | DependencyKind::File => Cause::Resource,
        DependencyKind::Setting => Cause::Harness,
        _ => Cause::Code,
    });
    let member = row.get("member");
    let checksum = row.get("checksum").filter(|_| member.is_none()).map(Digest::of);
    let known = uses
        .entry(Dependency::new(kind, row.get("scope").unwrap_or_default(), name))
        .or_insert((cause, None));
    known.1 = known.1.or(checksum);
    uses.extend(
        member.map(|member| (Dependency::new(DependencyKind::Method, name, member), (cause, None))),
    );
    Ok(member.is_some() || kind == DependencyKind::Method)
}
