//! Reads the audits of the suites.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::history::Ids;
use super::runs;
use crate::store::packing;
use crate::store::tables::{Tables, blob, find, text};
use crate::study::{
    Audit, Dependency, MissRecheck, Observation, OwnRun, Reruns, Run, Suite, Trace,
};

pub fn read(tables: &Tables<'_>, ids: &Ids, suites: &mut [Suite]) -> Result<()> {
    tables.scan("audit", "revision_id, suite_id, affected", |row| {
        let (suite, position) = ids.suite_at(row.get(0)?, row.get(1)?)?;
        suites[suite].audits.insert(position, Audit::default());
        Ok(())
    })?;

    tables.scan("own_run", "revision_id, suite_id, tests, differences", |row| {
        let (suite, position) = ids.suite_at(row.get(0)?, row.get(1)?)?;
        let own_run =
            OwnRun { tests: row.get(2)?, differences: serde_json::from_str(text(row, 3)?)? };
        suites[suite].own_runs.insert(position, own_run);
        Ok(())
    })?;

    let traces = read_traces(tables)?;
    let columns = "revision_id, test_id, outcome, duration_ms, cases, cases_failed, cases_skipped,
                   message, trace_id";
    tables.scan("audit_run", columns, |row| {
        let (suite, position, test) = ids.test_at(row.get(0)?, row.get(1)?)?;
        let trace = match row.get(8)? {
            Some(id) => Some(Arc::clone(find(&traces, id)?)),
            None => None,
        };
        let ending = runs::ending(row, trace.is_some().into())?.context("a run has no outcome")?;
        let run = Run {
            outcome: ending.outcome,
            duration_ms: ending.duration_ms,
            cases: ending.cases,
            message: ending.message.as_deref().map(String::from),
            trace,
        };
        let audit = suites[suite].audits.get_mut(&position).context("a run has no audit")?;
        audit.runs.insert(test, run);
        Ok(())
    })?;

    let columns =
        "revision_id, test_id, ruling, runs_before, failures_before, runs_after, failures_after";
    tables.scan("inquest", columns, |row| {
        let (suite, position, test) = ids.test_at(row.get(0)?, row.get(1)?)?;
        let recheck = MissRecheck {
            miss_kind: text(row, 2)?.parse()?,
            before: Reruns { runs: row.get(3)?, failures: row.get(4)? },
            after: Reruns { runs: row.get(5)?, failures: row.get(6)? },
        };
        let audit = suites[suite].audits.get_mut(&position).context("a miss has no audit")?;
        audit.rechecks.insert(test, recheck);
        Ok(())
    })
}

fn read_traces(tables: &Tables<'_>) -> Result<Vec<(i64, Arc<Trace>)>> {
    let dependencies = tables.by_id("dependency", "id, kind, scope, name", |row| {
        Ok(Dependency::new(text(row, 1)?.parse()?, text(row, 2)?, text(row, 3)?))
    })?;
    let observations = tables.by_id("observation", "id, dependency_id, cause, edges", |row| {
        Ok(Arc::new(Observation {
            dependency: find(&dependencies, row.get(1)?)?.clone(),
            cause: text(row, 2)?.parse()?,
            edges: blob(row, 3)?.into(),
        }))
    })?;
    tables.by_id("trace", "id, observations", |row| {
        let own = packing::unpack_ids(blob(row, 1)?)?.map(|id| find(&observations, id).cloned());
        Ok(Arc::new(Trace::new(own.collect::<Result<_>>()?)))
    })
}
