//! Loads a whole study.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, Params, Row};

use super::{cohorts, format, packing};
use crate::study::{
    Audit, Body, Cases, ChangedFile, CompileError, Dependency, Inquest, LinesOfCode, Name,
    Observation, Placement, Position, Project, Reruns, Revision, Run, State, Study, Suite, Trace,
    Unit, UnitVersion,
};

pub fn open(path: &Path) -> Result<Study> {
    format::read(path, load).with_context(|| format!("cannot read {}", path.display()))
}

/// Finds damage in the parts that only SQL views read, too.
pub fn check_pages(path: &Path) -> Result<()> {
    let check = |connection: &Connection| {
        let found = connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0));
        let found: String = found.context("it is damaged")?;
        ensure!(found == "ok", "it is damaged: {}", found.lines().last().unwrap_or_default());
        Ok(())
    };
    format::read(path, check).with_context(|| format!("cannot read {}", path.display()))
}

pub fn load(connection: &Connection) -> Result<Study> {
    // One transaction, so that a collection in progress is seen at a whole revision.
    let transaction = connection.unchecked_transaction()?;
    let projects = Reader::new(&transaction).and_then(|reader| {
        rows(
            reader.connection,
            "SELECT id, name, description FROM project ORDER BY id",
            [],
            |row| reader.project(row.get(0)?, row.get(1)?, row.get(2)?),
        )
    });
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
    units: Table<Arc<Unit>>,
    placements: Table<Arc<Placement>>,
    bodies: Table<Arc<Body>>,
    dependencies: Table<Dependency>,
    traces: Table<Arc<Trace>>,
}

impl<'a> Reader<'a> {
    fn new(connection: &'a Connection) -> Result<Self> {
        let version = format::check(connection)?;
        let units: Table<Arc<Unit>> =
            Table::load(connection, "SELECT id, packed FROM unit", |row| {
                Ok(postcard::from_bytes(blob(row, 1)?)?)
            })?;
        let bodies = Table::load(connection, "SELECT digest, packed FROM body", |row| {
            Ok(postcard::from_bytes(blob(row, 1)?)?)
        })?;
        let most_edges = units.0.values().map(|unit| unit.edge_count()).max().unwrap_or(0);
        let sql = "SELECT id, kind, scope, name FROM dependency";
        let dependencies = Table::load(connection, sql, |row| {
            Ok(Dependency::new(text(row, 1)?.parse()?, text(row, 2)?, text(row, 3)?))
        })?;
        let sql = "SELECT id, dependency_id, cause, edges FROM observation";
        let observations = Table::load(connection, sql, |row| {
            ensure!(
                blob(row, 3)?.len() <= most_edges.div_ceil(8) as usize,
                "a bitmap of edges is longer than any class"
            );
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
        let placements =
            Table::load(connection, "SELECT id, source, lines, is_test FROM placement", |row| {
                let lines = packing::unpack_lines(blob(row, 2)?)?;
                Ok(Arc::new(Placement { source: row.get(1)?, is_test: row.get(3)?, lines }))
            })?;
        Ok(Self { connection, version, units, placements, bodies, dependencies, traces })
    }

    fn project(&self, id: i64, name: String, description: Option<String>) -> Result<Project> {
        let revisions = self.revisions(id)?;
        let mut project = Project { name, description, revisions, ..Project::default() };

        let sql = "SELECT r.position, e.name, e.unit_id, e.placement_id
                   FROM unit_event e JOIN revision r ON r.id = e.revision_id
                   WHERE r.project_id = ?";
        rows(self.connection, sql, [id], |row| {
            let mut version = None;
            if let Some(unit) = row.get(2)? {
                let unit = self.units.get(unit)?;
                for digest in unit.members.iter().filter_map(|member| member.body()) {
                    let body = self.bodies.get(packing::digest_to_integer(digest))?;
                    project.bodies.insert(digest, body);
                }
                version = Some(UnitVersion { unit, placement: self.placements.get(row.get(3)?)? });
            }
            project.units.set(position(row.get(0)?)?, row.get(1)?, version);
            Ok(())
        })?;

        let sql = "SELECT id, name, kind, provenance FROM suite WHERE project_id = ? ORDER BY id";
        project.suites = rows(self.connection, sql, [id], |row| self.suite(row))?;
        project.check_consistency()?;
        Ok(project)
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

    fn suite(&self, row: &Row<'_>) -> Result<Suite> {
        let id: i64 = row.get(0)?;
        let sql = "SELECT count(DISTINCT revision_id) FROM selection WHERE suite_id = ?";
        let mut suite = Suite {
            provenance: serde_json::from_str(text(row, 3)?)?,
            recorded: self.connection.query_row(sql, [id], |row| row.get::<_, u32>(0))? as usize,
            ..Suite::new(text(row, 1)?, text(row, 2)?)
        };

        let sql = "SELECT r.position, t.name, error, message
                   FROM compile_event e JOIN revision r ON r.id = e.revision_id
                   JOIN test t ON t.id = e.test_id WHERE t.suite_id = ?";
        rows(self.connection, sql, [id], |row| {
            let message = row.get(3)?;
            let error = row.get::<_, Option<Name>>(2)?.map(|code| CompileError { code, message });
            suite.errors.set(position(row.get(0)?)?, row.get(1)?, error);
            Ok(())
        })?;

        let sql = "SELECT r.position, t.name, outcome, duration_ms,
                          cases, cases_failed, cases_skipped, message, trace_id
                   FROM test_event e JOIN revision r ON r.id = e.revision_id
                   JOIN test t ON t.id = e.test_id WHERE t.suite_id = ?";
        rows(self.connection, sql, [id], |row| {
            let run = row.get_ref(2)?.as_str_or_null()?.map(|outcome| self.run(outcome, row));
            suite.tests.set(position(row.get(0)?)?, row.get::<_, Name>(1)?, run.transpose()?);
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

        if self.version >= 2 {
            cohorts::read(self.connection, id, &mut suite)?;
            let sql = "SELECT r.position, t.name, runs, failures
                       FROM rerun x JOIN revision r ON r.id = x.revision_id
                       JOIN test t ON t.id = x.test_id WHERE t.suite_id = ?";
            rows(self.connection, sql, [id], |row| {
                let reruns = Reruns { runs: row.get(2)?, failures: row.get(3)? };
                let all = suite.reruns.entry(position(row.get(0)?)?).or_default();
                Ok(all.insert(row.get(1)?, reruns))
            })?;
        }
        if self.version >= 3 {
            suite.audits = self.audits(id)?;
        }
        Ok(suite)
    }

    fn audits(&self, suite: i64) -> Result<BTreeMap<Position, Audit>> {
        let sql = "SELECT position FROM audit a JOIN revision r ON r.id = a.revision_id
                   WHERE suite_id = ?";
        let audited = rows(self.connection, sql, [suite], |row| position(row.get(0)?))?;
        let mut audits: BTreeMap<_, _> =
            audited.into_iter().map(|at| (at, Audit::default())).collect();

        let sql = "SELECT r.position, t.name, outcome, duration_ms,
                          cases, cases_failed, cases_skipped, message, trace_id
                   FROM audit_run e JOIN revision r ON r.id = e.revision_id
                   JOIN test t ON t.id = e.test_id WHERE t.suite_id = ?";
        rows(self.connection, sql, [suite], |row| {
            let audit = audits.get_mut(&position(row.get(0)?)?).context("a run has no audit")?;
            Ok(audit.runs.insert(row.get(1)?, self.run(text(row, 2)?, row)?))
        })?;

        let sql = "SELECT r.position, t.name, ruling,
                          runs_before, failures_before, runs_after, failures_after
                   FROM inquest e JOIN revision r ON r.id = e.revision_id
                   JOIN test t ON t.id = e.test_id WHERE t.suite_id = ?";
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

    fn run(&self, outcome: &str, row: &Row<'_>) -> Result<Run> {
        let cases = match row.get(4)? {
            Some(total) => Some(Cases { total, failed: row.get(5)?, skipped: row.get(6)? }),
            None => None,
        };
        Ok(Run {
            outcome: outcome.parse()?,
            duration_ms: row.get(3)?,
            cases,
            message: row.get(7)?,
            trace: row.get::<_, Option<i64>>(8)?.map(|id| self.traces.get(id)).transpose()?,
        })
    }
}
