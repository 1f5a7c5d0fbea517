//! Loads a whole study.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;
use rayon::prelude::*;
use rusqlite::{Connection, Params, Row};

use super::programs::{self, Content};
use super::records::{self, Packed};
use super::{cohorts, format, packing};
use crate::study::{
    Audit, ChangedFile, CompileError, Dependency, Ending, Inquest, LinesOfCode, Name, Observation,
    Position, Project, Reruns, Revision, Run, State, Study, Suite, Timeline, Trace,
};

pub fn open(path: &Path) -> Result<Study> {
    format::read(path, load).with_context(|| format!("cannot read {}", path.display()))
}

/// Finds damage in the parts that reading passes over, too.
pub fn check_whole(path: &Path) -> Result<()> {
    let check = |connection: &Connection| {
        let found = connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0));
        let found: String = found.context("it is damaged")?;
        ensure!(found == "ok", "it is damaged: {}", found.lines().last().unwrap_or_default());
        let study = load(connection)?;
        study.projects.par_iter().try_for_each(Project::check_bodies).context("it is damaged")
    };
    format::read(path, check).with_context(|| format!("cannot read {}", path.display()))
}

pub fn load(connection: &Connection) -> Result<Study> {
    // One transaction, so that a collection in progress is seen at a whole revision.
    let transaction = connection.unchecked_transaction()?;
    load_within(&transaction)
}

pub(super) fn load_within(connection: &Connection) -> Result<Study> {
    let projects = Reader::new(connection).and_then(Reader::projects);
    Ok(Study { projects: projects.context("it is damaged")? })
}

pub(super) fn rows<T>(
    connection: &Connection,
    sql: &str,
    params: impl Params,
    read: impl FnMut(&Row<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    connection.prepare(sql)?.query_and_then(params, read)?.collect()
}

/// The rows of a content table, whose first column is the id.
struct Table<T>(HashMap<i64, T>);

impl<T: Clone> Table<T> {
    fn load(connection: &Connection, sql: &str, read: impl Fn(&Row) -> Result<T>) -> Result<Self> {
        let entries = rows(connection, sql, [], |row| Ok((row.get(0)?, read(row)?)))?;
        Ok(Self(entries.into_iter().collect()))
    }

    fn get(&self, id: i64) -> Result<T> {
        self.0.get(&id).cloned().with_context(|| format!("a row refers to a missing id, {id}"))
    }
}

pub(super) fn blob<'a>(row: &'a Row<'_>, column: usize) -> Result<&'a [u8]> {
    Ok(row.get_ref(column)?.as_blob()?)
}

fn text<'a>(row: &'a Row<'_>, column: usize) -> Result<&'a str> {
    Ok(row.get_ref(column)?.as_str()?)
}

/// Positions are stored as people count them.
pub(super) fn position(stored: u32) -> Result<Position> {
    (stored as Position).checked_sub(1).context("a position is 0")
}

struct Reader<'a> {
    connection: &'a Connection,
    /// Of the format. A study is read as it is, and migrated only when it is written to.
    version: usize,
    dependencies: Table<Dependency>,
    traces: Table<Arc<Trace>>,
    /// By the id of their suite.
    tests: HashMap<i64, Vec<(i64, Name)>>,
    errors: HashMap<i64, Vec<(Position, Name, Option<CompileError>)>>,
}

impl<'a> Reader<'a> {
    fn new(connection: &'a Connection) -> Result<Self> {
        let version = format::check(connection)?;
        let sql = "SELECT id, kind, scope, name FROM dependency";
        let dependencies = Table::load(connection, sql, |row| {
            Ok(Dependency::new(text(row, 1)?.parse()?, text(row, 2)?, text(row, 3)?))
        })?;
        let sql = "SELECT id, dependency_id, cause, edges FROM observation";
        let observations = Table::load(connection, sql, |row| {
            Ok(Arc::new(Observation {
                dependency: dependencies.get(row.get(1)?)?,
                cause: text(row, 2)?.parse()?,
                edges: blob(row, 3)?.into(),
            }))
        })?;
        let traces = Table::load(connection, "SELECT id, observations FROM trace", |row| {
            let seen = packing::unpack_ids(blob(row, 1)?)?.map(|id| observations.get(id));
            Ok(Arc::new(Trace::new(seen.collect::<Result<_>>()?)))
        })?;
        let (tests, errors) = Default::default();
        Ok(Self { connection, version, dependencies, traces, tests, errors })
    }

    /// This thread asks SQLite, while others unpack what it has got so far.
    fn projects(mut self) -> Result<Vec<Project>> {
        let sql = "SELECT id, name, description FROM project ORDER BY id";
        let mut projects: Vec<(i64, Project)> = rows(self.connection, sql, [], |row| {
            let (id, name, description) = row.try_into()?;
            Ok((
                id,
                Project { name, description, revisions: self.revisions(id)?, ..Project::default() },
            ))
        })?;
        let sql = "SELECT id, project_id, name, kind, provenance FROM suite ORDER BY id";
        let mut suites: Vec<(i64, i64, Suite)> = rows(self.connection, sql, [], |row| {
            let provenance = serde_json::from_str(text(row, 4)?)?;
            Ok((
                row.get(0)?,
                row.get(1)?,
                Suite { provenance, ..Suite::new(text(row, 2)?, text(row, 3)?) },
            ))
        })?;

        let content = Content::read(self.connection)?;
        let (failures, failure) = mpsc::channel();
        let report = |result: Result<()>| drop(result.map_err(|error| failures.send(error)));
        rayon::in_place_scope(|scope| -> Result<()> {
            for (id, project) in &mut projects {
                let events = programs::events(self.connection, *id)?;
                scope.spawn(|_| report(content.unpack_into(project, events)));
            }
            self.read_tests()?;
            for (id, _, suite) in &mut suites {
                if let Some(packed) = self.suite(*id, suite)? {
                    scope.spawn(|_| report(packed.unpack_into(suite)));
                }
            }
            Ok(())
        })?;
        failure.try_recv().map_or(Ok(()), Err)?;

        for (id, project) in &mut projects {
            project.suites = suites.extract_if(.., |it| it.1 == *id).map(|it| it.2).collect();
        }
        projects.par_iter().try_for_each(|(_, project)| project.check_consistency())?;
        Ok(projects.into_iter().map(|(_, project)| project).collect())
    }

    fn read_tests(&mut self) -> Result<()> {
        rows(self.connection, "SELECT suite_id, id, name FROM test ORDER BY id", [], |row| {
            self.tests.entry(row.get(0)?).or_default().push((row.get(1)?, row.get(2)?));
            Ok(())
        })?;
        let sql = "SELECT t.suite_id, r.position, t.name, error, message
                   FROM compile_event e JOIN revision r ON r.id = e.revision_id
                   JOIN test t ON t.id = e.test_id";
        rows(self.connection, sql, [], |row| {
            let message = row.get(4)?;
            let error = row.get::<_, Option<Name>>(3)?.map(|code| CompileError { code, message });
            self.errors.entry(row.get(0)?).or_default().push((
                position(row.get(1)?)?,
                row.get(2)?,
                error,
            ));
            Ok(())
        })?;
        Ok(())
    }

    fn revisions(&self, project: i64) -> Result<Vec<Revision>> {
        let mut revisions: Vec<Revision> = Vec::new();
        let sql =
            "SELECT position, name, time, subject, built, baseline, log, main_lines, test_lines
                   FROM revision WHERE project_id = ? ORDER BY position";
        rows(self.connection, sql, [project], |row| {
            ensure!(position(row.get(0)?)? == revisions.len(), "a revision is missing");
            let baseline = row.get::<_, Option<u32>>(5)?.map(position).transpose()?;
            let has_built = |at: Position| revisions.get(at).is_some_and(|earlier| earlier.built);
            ensure!(baseline.is_none_or(has_built), "a baseline is not an earlier built revision");
            revisions.push(Revision {
                id: row.get(1)?,
                time: row.get(2)?,
                subject: row.get(3)?,
                built: row.get(4)?,
                baseline,
                log: row.get(6)?,
                files: Vec::new(),
                lines_of_code: Option::zip(row.get(7)?, row.get(8)?)
                    .map(|(main, tests)| LinesOfCode { main, tests }),
                analysis: None,
            });
            Ok(())
        })?;

        if self.version >= 3 {
            let sql = "SELECT position, microseconds
                       FROM analysis_time JOIN revision ON id = revision_id WHERE project_id = ?";
            rows(self.connection, sql, [project], |row| {
                let revision = revisions.get_mut(position(row.get(0)?)?);
                revision.context("an analysis belongs to no revision")?.analysis =
                    Some(Duration::from_micros(row.get::<_, u32>(1)?.into()));
                Ok(())
            })?;
        }

        let sql =
            "SELECT r.position, path, status, is_build_file, lines_added, lines_removed, patch
                   FROM changed_file f JOIN revision r ON r.id = f.revision_id
                   WHERE r.project_id = ? ORDER BY f.rowid";
        rows(self.connection, sql, [project], |row| {
            let revision = revisions.get_mut(position(row.get(0)?)?);
            revision.context("a file belongs to no revision")?.files.push(ChangedFile {
                path: row.get(1)?,
                status: text(row, 2)?.parse()?,
                is_build_file: row.get(3)?,
                line_counts: Option::zip(row.get(4)?, row.get(5)?),
                patch: row.get(6)?,
            });
            Ok(())
        })?;
        Ok(revisions)
    }

    /// Returns what is left to unpack.
    fn suite(&mut self, id: i64, suite: &mut Suite) -> Result<Option<Packed>> {
        let sql = "SELECT count(DISTINCT revision_id) FROM selection WHERE suite_id = ?";
        suite.recorded = self.connection.query_row(sql, [id], |row| row.get::<_, u32>(0))? as usize;
        suite.errors = Timeline::of(self.errors.remove(&id).unwrap_or_default());
        if self.version >= 2 {
            cohorts::read(self.connection, id, suite)?;
            let sql = "SELECT r.position, t.name, runs, failures
                       FROM rerun x CROSS JOIN revision r ON r.id = x.revision_id
                       CROSS JOIN test t ON t.id = x.test_id WHERE t.suite_id = ?";
            rows(self.connection, sql, [id], |row| {
                let reruns = Reruns { runs: row.get(2)?, failures: row.get(3)? };
                let all = suite.reruns.entry(position(row.get(0)?)?).or_default();
                Ok(all.insert(row.get(1)?, reruns))
            })?;
        }
        if self.version >= 3 {
            suite.audits = self.audits(id)?;
        }
        if self.version >= 4 {
            let sql = "SELECT r.position, t.name, test_case, runs, failures
                       FROM retry x CROSS JOIN revision r ON r.id = x.revision_id
                       CROSS JOIN test t ON t.id = x.test_id WHERE t.suite_id = ?";
            rows(self.connection, sql, [id], |row| {
                let all = suite.retries.entry(position(row.get(0)?)?).or_default();
                Ok(all.insert(
                    (row.get(1)?, row.get(2)?),
                    Reruns { runs: row.get(3)?, failures: row.get(4)? },
                ))
            })?;
            return Packed::read(self.connection, id, self.tests.remove(&id).unwrap_or_default())
                .map(Some);
        }
        self.single_events(id, suite).map(|()| None)
    }

    /// Before format version 4, each run and each state has a row.
    fn single_events(&self, id: i64, suite: &mut Suite) -> Result<()> {
        let sql = "SELECT r.position, t.name, outcome, duration_ms,
                          cases, cases_failed, cases_skipped, message, trace_id
                   FROM test_event e JOIN revision r ON r.id = e.revision_id
                   JOIN test t ON t.id = e.test_id WHERE t.suite_id = ? ORDER BY r.position";
        rows(self.connection, sql, [id], |row| {
            suite.tests.set(position(row.get(0)?)?, &row.get(1)?, self.run(row)?.as_ref());
            Ok(())
        })?;

        let sql = "SELECT r.position, dependency_id, observed, digest, label
                   FROM state_event e JOIN revision r ON r.id = e.revision_id WHERE suite_id = ?";
        rows(self.connection, sql, [id], |row| {
            let digest = row.get::<_, Option<i64>>(3)?.map(packing::integer_to_digest);
            let state = row.get::<_, bool>(2)?.then_some(State { digest, label: row.get(4)? });
            suite.states.set(position(row.get(0)?)?, self.dependencies.get(row.get(1)?)?, state);
            Ok(())
        })?;
        Ok(())
    }

    fn audits(&self, suite: i64) -> Result<BTreeMap<Position, Audit>> {
        let sql = "SELECT position FROM audit a JOIN revision r ON r.id = a.revision_id
                   WHERE suite_id = ?";
        let audited = rows(self.connection, sql, [suite], |row| position(row.get(0)?))?;
        let mut audits: BTreeMap<_, _> =
            audited.into_iter().map(|at| (at, Audit::default())).collect();

        let sql = "SELECT r.position, t.name, outcome, duration_ms,
                          cases, cases_failed, cases_skipped, message, trace_id
                   FROM audit_run e CROSS JOIN revision r ON r.id = e.revision_id
                   CROSS JOIN test t ON t.id = e.test_id WHERE t.suite_id = ?";
        rows(self.connection, sql, [suite], |row| {
            let audit = audits.get_mut(&position(row.get(0)?)?).context("a run has no audit")?;
            Ok(audit.runs.insert(row.get(1)?, self.run(row)?.context("a run has no outcome")?))
        })?;

        let sql = "SELECT r.position, t.name, ruling,
                          runs_before, failures_before, runs_after, failures_after
                   FROM inquest e CROSS JOIN revision r ON r.id = e.revision_id
                   CROSS JOIN test t ON t.id = e.test_id WHERE t.suite_id = ?";
        rows(self.connection, sql, [suite], |row| {
            let audit = audits.get_mut(&position(row.get(0)?)?).context("a miss has no audit")?;
            let inquest = Inquest {
                ruling: text(row, 2)?.parse()?,
                before: Reruns { runs: row.get(3)?, failures: row.get(4)? },
                after: Reruns { runs: row.get(5)?, failures: row.get(6)? },
            };
            Ok(audit.inquests.insert(row.get(1)?, inquest))
        })?;
        Ok(audits)
    }

    fn run(&self, row: &Row<'_>) -> Result<Option<Run>> {
        let trace = row.get::<_, Option<i64>>(8)?.map(|id| self.traces.get(id)).transpose()?;
        let ending = records::ending(row, 2, trace.is_some())?;
        Ok(ending.map(|Ending { outcome, duration_ms, cases, message, .. }| Run {
            outcome,
            duration_ms,
            cases,
            message: message.as_deref().map(String::from),
            trace,
        }))
    }
}
