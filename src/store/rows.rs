//! Turns a revision into rows.

use anyhow::{Context, Result};
use rusqlite::types::ValueRef::{Blob, Integer, Null};
use rusqlite::{Connection, OptionalExtension, params};

use super::interner::{self, Interner};
use super::{cohorts, packing};
use crate::measure::Examination;
use crate::select::{Ignored, Selection, Technique};
use crate::study::{Dependency, Inquest, Name, Position, Project, Run, Suite, Trace, UnitVersion};

pub struct Rows<'a> {
    pub connection: &'a Connection,
    pub interner: &'a mut Interner,
}

impl Rows<'_> {
    fn insert(&self, sql: &str, params: impl rusqlite::Params) -> Result<()> {
        self.connection.prepare_cached(sql)?.execute(params)?;
        Ok(())
    }

    fn insert_for_id(&self, sql: &str, params: impl rusqlite::Params) -> Result<i64> {
        Ok(self.connection.prepare_cached(sql)?.query_row(params, |row| row.get(0))?)
    }

    pub fn revision(&mut self, project: &Project, position: Position) -> Result<()> {
        let project_id = self.insert_for_id(
            "INSERT INTO project (name, description) VALUES (?, ?)
             ON CONFLICT DO UPDATE SET description = excluded.description RETURNING id",
            params![project.name, project.description],
        )?;
        let sql = "SELECT id FROM revision WHERE project_id = ? AND position = ?";
        let stored =
            self.connection.query_row(sql, [project_id, position as i64 + 1], |row| row.get(0));
        let revision_id = match stored.optional()? {
            Some(id) => id,
            None => self.new_revision(project_id, project, position)?,
        };
        let is_there = |suite: &&Suite| position < suite.recorded || !suite.cohorts.is_empty();
        for suite in project.suites.iter().filter(is_there) {
            let suite_id = self.insert_for_id(
                "INSERT INTO suite (project_id, name, kind, provenance) VALUES (?, ?, ?, ?)
                 ON CONFLICT DO UPDATE SET kind = excluded.kind, provenance = excluded.provenance RETURNING id",
                params![project_id, suite.name, suite.kind, serde_json::to_string(&suite.provenance)?],
            )?;
            let sql = "SELECT count(*) FROM selection WHERE revision_id = ? AND suite_id = ?";
            let mut count = self.connection.prepare_cached(sql)?;
            let stored: u32 = count.query_row([revision_id, suite_id], |row| row.get(0))?;
            if position < suite.recorded && (stored as usize) < Technique::ALL.len() {
                if stored == 0 {
                    self.suite_events(revision_id, suite_id, suite, position)?;
                }
                let selection = Selection::of(project, suite, position, &Ignored::new());
                self.selection(revision_id, suite_id, selection.as_ref())?;
            }
            self.audit((revision_id, suite_id), project, suite, position)?;
            cohorts::write(self.connection, (revision_id, suite_id), suite, position)?;
            for (test, reruns) in suite.reruns.get(&position).into_iter().flatten() {
                let test_id = self.test(suite_id, test)?;
                self.insert(
                    "INSERT OR REPLACE INTO rerun VALUES (?, ?, ?, ?)",
                    params![revision_id, test_id, reruns.runs, reruns.failures],
                )?;
            }
        }
        Ok(())
    }

    fn new_revision(
        &mut self,
        project_id: i64,
        project: &Project,
        position: Position,
    ) -> Result<i64> {
        let revision = &project.revisions[position];
        let revision_id = self.insert_for_id(
            "INSERT INTO revision VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
            params![
                project_id,
                position as u32 + 1,
                revision.id,
                revision.time,
                revision.subject,
                revision.built,
                revision.baseline.map(|baseline| baseline as u32 + 1),
                revision.log,
                revision.lines_of_code.map(|lines| lines.main),
                revision.lines_of_code.map(|lines| lines.tests),
            ],
        )?;
        if let Some(took) = revision.analysis {
            let microseconds = u32::try_from(took.as_micros()).unwrap_or(u32::MAX);
            self.insert(
                "INSERT INTO analysis_time VALUES (?, ?)",
                params![revision_id, microseconds],
            )?;
        }
        for file in &revision.files {
            let (added, removed) = file.line_counts.unzip();
            let status = file.status.name();
            self.insert(
                "INSERT INTO changed_file VALUES (?, ?, ?, ?, ?, ?, ?)",
                params![
                    revision_id,
                    file.path,
                    status,
                    file.is_build_file,
                    added,
                    removed,
                    file.patch
                ],
            )?;
        }
        for (name, version) in project.units.events_at(position) {
            let ids = version.map(|version| self.unit(project, version)).transpose()?;
            let (unit_id, placement_id) = ids.unzip();
            self.insert(
                "INSERT INTO unit_event VALUES (?, ?, ?, ?)",
                params![revision_id, name, unit_id, placement_id],
            )?;
        }
        Ok(revision_id)
    }

    fn unit(&mut self, project: &Project, version: &UnitVersion) -> Result<(i64, i64)> {
        for digest in version.unit.members.iter().filter_map(|member| member.body()) {
            let body = project.bodies.get(&digest).context("a member has no body")?;
            self.insert(
                "INSERT OR IGNORE INTO body VALUES (?, ?)",
                params![packing::digest_to_integer(digest), postcard::to_stdvec(body)?],
            )?;
        }
        let unit = postcard::to_stdvec(&version.unit)?;
        let source = version.placement.source.as_deref().map_or(Null, Into::into);
        let lines = packing::pack_lines(&version.placement.lines)?;
        Ok((
            self.interner.id(self.connection, &interner::UNIT, &[Blob(&unit)])?,
            self.interner.id(
                self.connection,
                &interner::PLACEMENT,
                &[source, Integer(version.placement.is_test.into()), Blob(&lines)],
            )?,
        ))
    }

    fn suite_events(&mut self, revision: i64, id: i64, suite: &Suite, at: Position) -> Result<()> {
        for (test, run) in suite.tests.events_at(at) {
            let test_id = self.test(id, test)?;
            self.run("test_event", revision, test_id, run)?;
        }
        for (test, error) in suite.errors.events_at(at) {
            let test_id = self.test(id, test)?;
            let message = error.and_then(|error| error.message.as_deref());
            self.insert(
                "INSERT INTO compile_event VALUES (?, ?, ?, ?)",
                params![revision, test_id, error.map(|error| &error.code), message],
            )?;
        }
        for (dependency, state) in suite.states.events_at(at) {
            let dependency_id = self.dependency(dependency)?;
            let digest = state.and_then(|state| state.digest).map(packing::digest_to_integer);
            let label = state.and_then(|state| state.label.as_deref());
            self.insert(
                "INSERT INTO state_event VALUES (?, ?, ?, ?, ?, ?)",
                params![revision, id, dependency_id, state.is_some(), digest, label],
            )?;
        }
        Ok(())
    }

    fn audit(
        &mut self,
        (revision, id): (i64, i64),
        project: &Project,
        suite: &Suite,
        position: Position,
    ) -> Result<()> {
        let Some(found) = Examination::of(project, suite, position, &Ignored::new()) else {
            return Ok(());
        };
        let affected = self.test_ranges(id, found.affected.iter().map(|it| &it.test))?;
        self.insert(
            "INSERT OR REPLACE INTO audit VALUES (?, ?, ?)",
            params![revision, id, affected],
        )?;
        let audit = &suite.audits[&position];
        for (test, run) in &audit.runs {
            let test_id = self.test(id, test)?;
            self.run("audit_run", revision, test_id, Some(run))?;
        }
        for (test, Inquest { ruling, before, after }) in &audit.inquests {
            let test_id = self.test(id, test)?;
            self.insert(
                "INSERT OR REPLACE INTO inquest VALUES (?, ?, ?, ?, ?, ?, ?)",
                params![
                    revision,
                    test_id,
                    ruling.name(),
                    before.runs,
                    before.failures,
                    after.runs,
                    after.failures
                ],
            )?;
        }
        Ok(())
    }

    fn run(&mut self, table: &str, revision: i64, test: i64, run: Option<&Run>) -> Result<()> {
        let trace = run.and_then(|run| run.trace.as_deref());
        let trace_id = trace.map(|trace| self.trace(trace)).transpose()?;
        let cases = run.and_then(|run| run.cases);
        self.insert(
            &format!("INSERT OR REPLACE INTO {table} VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"),
            params![
                revision,
                test,
                run.map(|run| run.outcome.name()),
                run.and_then(|run| run.duration_ms),
                cases.map(|cases| cases.total),
                cases.map(|cases| cases.failed),
                cases.map(|cases| cases.skipped),
                run.and_then(|run| run.message.as_deref()),
                trace_id,
            ],
        )
    }

    fn selection(
        &mut self,
        revision: i64,
        suite: i64,
        selection: Option<&Selection>,
    ) -> Result<()> {
        let verdicts = selection.map_or(&[][..], |selection| &selection.verdicts);
        let ids: Vec<i64> =
            verdicts.iter().map(|it| self.test(suite, &it.test)).collect::<Result<_>>()?;
        let ranges = |ids: Vec<i64>| selection.map(|_| packing::id_ranges(ids)).transpose();
        let available = ranges(ids.clone())?;
        for &technique in Technique::ALL {
            let chosen = verdicts.iter().zip(&ids).filter(|(it, _)| it.is_selected(technique));
            let selected = ranges(chosen.map(|(_, id)| *id).collect())?;
            self.insert(
                "INSERT OR REPLACE INTO selection VALUES (?, ?, ?, ?, ?)",
                params![revision, suite, technique.name(), available, selected],
            )?;
        }
        Ok(())
    }

    fn test_ranges<'v>(
        &mut self,
        suite: i64,
        tests: impl Iterator<Item = &'v Name>,
    ) -> Result<String> {
        packing::id_ranges(tests.map(|test| self.test(suite, test)).collect::<Result<_>>()?)
    }

    fn test(&mut self, suite: i64, name: &str) -> Result<i64> {
        self.interner.id(self.connection, &interner::TEST, &[Integer(suite), name.into()])
    }

    fn dependency(&mut self, dependency: &Dependency) -> Result<i64> {
        let row = &[dependency.kind.name(), &dependency.scope, &dependency.name].map(Into::into);
        self.interner.id(self.connection, &interner::DEPENDENCY, row)
    }

    fn trace(&mut self, trace: &Trace) -> Result<i64> {
        let mut ids = Vec::new();
        for seen in trace.observations() {
            let row = &[
                Integer(self.dependency(&seen.dependency)?),
                seen.cause.name().into(),
                Blob(&seen.edges),
            ];
            ids.push(self.interner.id(self.connection, &interner::OBSERVATION, row)?);
        }
        self.interner.id(self.connection, &interner::TRACE, &[Blob(&packing::pack_ids(ids)?)])
    }
}
