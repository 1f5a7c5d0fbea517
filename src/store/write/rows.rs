//! Turns revisions into rows. `suite_rows` does so for their runs and selections.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use rusqlite::types::ValueRef::{Blob, Integer, Null};
use rusqlite::{Connection, OptionalExtension, params};

use super::interner::{self, Interner};
use crate::measure::AuditResult;
use crate::select::Ignored;
use crate::store::{packing, references, releases};
use crate::study::{
    Dependency, MissRecheck, Named, Position, Project, Run, Suite, Trace, UnitVersion,
};

/// Writes rows within a transaction.
pub struct Rows<'a> {
    pub connection: &'a Connection,
    pub interner: &'a mut Interner,
}

impl Rows<'_> {
    pub fn insert(&self, sql: &str, params: impl rusqlite::Params) -> Result<()> {
        self.connection.prepare_cached(sql)?.execute(params)?;
        Ok(())
    }

    pub fn insert_for_id(&self, sql: &str, params: impl rusqlite::Params) -> Result<i64> {
        Ok(self.connection.prepare_cached(sql)?.query_row(params, |row| row.get(0))?)
    }

    /// Adds or updates the project's own row, and returns its id.
    pub fn describe_project(&self, project: &Project) -> Result<i64> {
        self.insert_for_id(
            "INSERT INTO project VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
             ON CONFLICT (name) DO UPDATE
             SET description = ?2, is_for_teaching = ?3, kind = ?4, language = ?5, settings = ?6,
                 shard = ?7, variants_digest = ?8
             RETURNING id",
            params![
                project.name,
                project.description,
                project.is_for_teaching,
                project.kind.name(),
                serde_json::to_string(&project.language)?,
                project.settings.as_ref().map(serde_json::to_string).transpose()?,
                project.shard.as_ref().map(serde_json::to_string).transpose()?,
                project.variants_digest,
            ],
        )
    }

    /// Adds or updates the suite's own row. Returns its id, and at how many revisions it is stored.
    pub fn describe_suite(
        &self,
        project_id: i64,
        project: &Project,
        suite: &Suite,
    ) -> Result<(i64, u32)> {
        let sql = "INSERT INTO suite VALUES (NULL, ?1, ?2, ?3, ?4, 0, ?5, ?6, ?7, ?8, ?9)
                   ON CONFLICT (project_id, name) DO UPDATE
                   SET kind = ?3, provenance = ?4, imported_from = ?5, granularity = ?6,
                       techniques = ?7, generation = ?8, notes = ?9
                   RETURNING id, recorded";
        let techniques = suite
            .limited_to
            .as_ref()
            .map(|all| all.iter().map(|technique| technique.name()).collect::<Vec<_>>().join(","));
        let values = params![
            project_id,
            suite.name,
            suite.origin.kind(),
            serde_json::to_string(&project.provenance(suite))?,
            suite.imported_from().map(|source| source.name()),
            suite.granularity.map(|granularity| granularity.name()),
            techniques,
            serde_json::to_string(&suite.generation)?,
            serde_json::to_string(&suite.notes)?,
        ];
        Ok(self.connection.prepare_cached(sql)?.query_row(values, |row| row.try_into())?)
    }

    /// Stores whatever the study lacks at those positions.
    pub fn project(&mut self, project: &Project, positions: Range<Position>) -> Result<()> {
        if positions.is_empty() {
            return Ok(());
        }
        let project_id = self.describe_project(project)?;
        self.forget_summaries(project_id)?;
        let mut revisions = Vec::new();
        for position in Position::between(positions.clone()) {
            let sql = "SELECT id FROM revision WHERE project_id = ? AND position = ?";
            let stored =
                self.connection
                    .query_row(sql, [project_id, position.number() as i64], |row| row.get(0));
            revisions.push(match stored.optional()? {
                Some(id) => (position, id),
                None => (position, self.new_revision(project_id, project, position)?),
            });
        }
        for suite in &project.suites {
            if positions.start < suite.end() || !suite.tests_by_release.is_empty() {
                self.suite(project_id, project, suite, &revisions)?;
            }
        }
        Ok(())
    }

    /// Stores whatever the study lacks of a suite at `revisions`, each of which comes with its id.
    fn suite(
        &mut self,
        project_id: i64,
        project: &Project,
        suite: &Suite,
        revisions: &[(Position, i64)],
    ) -> Result<()> {
        let (suite_id, stored) = self.describe_suite(project_id, project, suite)?;
        let unstored = Position::new(stored as usize)..suite.end();
        let mut lacking = revisions.to_vec();
        lacking.retain(|(position, _)| unstored.contains(position));
        if let Some((first, _)) = lacking.first() {
            // A trace is stored as its difference from the one before.
            ensure!(*first == unstored.start, "the suite {} would have a gap", suite.name);
            self.records(project, suite, suite_id, &lacking)?;
            for &(position, revision_id) in &lacking {
                if let Some(known) = &suite.references
                    && let Some(packed) = references::pack(known, position)?
                {
                    let sql = "INSERT INTO class_references VALUES (?, ?, ?)";
                    self.insert(sql, params![revision_id, suite_id, packed])?;
                }
            }
            self.insert(
                "UPDATE suite SET recorded = recorded + ? WHERE id = ?",
                params![lacking.len() as u32, suite_id],
            )?;
        }

        for &(position, revision_id) in revisions {
            self.audit((revision_id, suite_id), project, suite, position)?;
            if let Some(own_run) = suite.own_runs.get(&position) {
                self.insert(
                    "INSERT OR REPLACE INTO own_run VALUES (?, ?, ?, ?)",
                    params![
                        revision_id,
                        suite_id,
                        own_run.tests,
                        serde_json::to_string(&own_run.differences)?
                    ],
                )?;
            }
            releases::write(self.connection, (revision_id, suite_id), suite, position)?;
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
                position.number() as u32,
                revision.id,
                revision.time,
                revision.subject,
                revision.built,
                revision.baseline.map(|baseline| baseline.number() as u32),
                revision.log,
                revision.lines_of_code.map(|lines| lines.main),
                revision.lines_of_code.map(|lines| lines.tests),
            ],
        )?;
        if let Some(took) = revision.build_time {
            let milliseconds = u32::try_from(took.as_millis()).unwrap_or(u32::MAX);
            self.insert(
                "INSERT INTO build_time VALUES (?, ?)",
                params![revision_id, milliseconds],
            )?;
        }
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
                "INSERT INTO changed_file VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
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
            let (unit_id, source_location_id) = ids.unzip();
            self.insert(
                "INSERT INTO unit_event VALUES (?, ?, ?, ?)",
                params![revision_id, name, unit_id, source_location_id],
            )?;
        }
        Ok(revision_id)
    }

    fn unit(&mut self, project: &Project, version: &UnitVersion) -> Result<(i64, i64)> {
        for digest in version.unit.members.iter().filter_map(|member| member.body()) {
            let body = project.bodies.packed(&digest).context("a member has no body")?;
            self.insert(
                "INSERT OR IGNORE INTO body VALUES (?, ?)",
                params![packing::digest_to_integer(digest), body],
            )?;
        }
        let unit = version.unit.packed()?;
        let source = version.source_location.source.as_deref().map_or(Null, Into::into);
        let lines = packing::pack_lines(&version.source_location.lines)?;
        Ok((
            self.interner.id(self.connection, &interner::UNIT, &[Blob(&unit)])?,
            self.interner.id(
                self.connection,
                &interner::PLACEMENT,
                &[source, Integer(version.source_location.is_test.into()), Blob(&lines)],
            )?,
        ))
    }

    fn audit(
        &mut self,
        (revision, id): (i64, i64),
        project: &Project,
        suite: &Suite,
        position: Position,
    ) -> Result<()> {
        let Some(found) = AuditResult::of(project, suite, position, &Ignored::new()) else {
            return Ok(());
        };
        let affected = found.affected.iter().map(|it| self.test(id, &it.test));
        let affected = packing::id_list(affected.collect::<Result<_>>()?);
        self.insert(
            "INSERT OR REPLACE INTO audit VALUES (?, ?, ?)",
            params![revision, id, affected],
        )?;
        let audit = &suite.audits[&position];
        for (test, run) in &audit.runs {
            let test_id = self.test(id, test)?;
            self.audit_run(revision, test_id, run)?;
        }
        for (test, MissRecheck { miss_kind, before, after }) in &audit.rechecks {
            let test_id = self.test(id, test)?;
            self.insert(
                "INSERT OR REPLACE INTO inquest VALUES (?, ?, ?, ?, ?, ?, ?)",
                params![
                    revision,
                    test_id,
                    miss_kind.name(),
                    before.runs,
                    before.failures,
                    after.runs,
                    after.failures
                ],
            )?;
        }
        Ok(())
    }

    fn audit_run(&mut self, revision: i64, test: i64, run: &Run) -> Result<()> {
        let trace_id = run.trace.as_deref().map(|trace| self.trace(trace)).transpose()?;
        self.insert(
            "INSERT OR REPLACE INTO audit_run VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                revision,
                test,
                run.outcome.name(),
                run.duration_ms,
                run.cases.map(|cases| cases.total),
                run.cases.map(|cases| cases.failed),
                run.cases.map(|cases| cases.skipped),
                run.message,
                trace_id,
            ],
        )
    }

    pub fn test(&mut self, suite: i64, name: &str) -> Result<i64> {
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
