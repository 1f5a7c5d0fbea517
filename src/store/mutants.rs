//! Writes and reads the mutants of a project, and their trials.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use rusqlite::{Row, params};

use super::packing;
use super::read::history::Ids;
use super::read::runs::indexes_of;
use super::tables::{Tables, blob, find, text};
use super::write::rows::Rows;
use crate::study::{Mutant, MutantSample, MutantTrial, Name, Project, Suite};

/// Which of a project's trials to write.
#[derive(Clone, Copy)]
pub enum Trials<'a> {
    All,
    /// Those of one suite at one commit. Without a `number`, no trial is written, but the sample
    /// itself and the tests that are left out.
    Of {
        commit: &'a str,
        suite: &'a str,
        number: Option<u32>,
    },
}

impl Rows<'_> {
    pub fn mutants(&mut self, project: &Project, wanted: Trials<'_>) -> Result<()> {
        for (commit, sample) in &project.mutant_samples {
            if matches!(wanted, Trials::Of { commit: only, .. } if only != commit) {
                continue;
            }
            let project_id = self.describe_project(project)?;
            let sample_id = self.insert_for_id(
                "INSERT INTO mutant_sample VALUES (NULL, ?1, ?2, ?3, ?4, ?5)
                 ON CONFLICT (project_id, commit_id) DO UPDATE SET population = ?5 RETURNING id",
                params![project_id, commit, sample.tool, sample.seed, sample.population],
            )?;
            if !matches!(wanted, Trials::Of { number: Some(_), .. }) {
                self.drawn_mutants(sample_id, sample)?;
            }
            for suite in &project.suites {
                let Some(tried) = suite.mutant_trials.get(commit) else { continue };
                let mut trials: Vec<(&u32, &MutantTrial)> = tried.trials.iter().collect();
                match wanted {
                    Trials::Of { suite: only, .. } if only != suite.name => continue,
                    Trials::Of { number, .. } => trials.retain(|(it, _)| Some(**it) == number),
                    Trials::All => {}
                }
                let (suite_id, _) = self.describe_suite(project_id, project, suite)?;
                let left_out = self.list_of_tests(suite_id, &tried.left_out)?;
                self.insert(
                    "INSERT INTO mutant_screening VALUES (?1, ?2, ?3)
                     ON CONFLICT DO UPDATE SET left_out = ?3",
                    params![sample_id, suite_id, left_out],
                )?;
                for (number, trial) in trials {
                    self.trial((sample_id, suite_id), *number, trial)?;
                }
            }
        }
        Ok(())
    }

    fn drawn_mutants(&self, sample_id: i64, sample: &MutantSample) -> Result<()> {
        for (number, mutant) in &sample.mutants {
            self.insert(
                "INSERT OR IGNORE INTO mutant VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                params![
                    sample_id,
                    number,
                    mutant.unit,
                    mutant.method,
                    mutant.signature,
                    mutant.line,
                    mutant.instruction,
                    mutant.operator,
                    mutant.description,
                    postcard::to_stdvec(&mutant.body)?,
                ],
            )?;
        }
        Ok(())
    }

    fn trial(
        &mut self,
        (sample_id, suite_id): (i64, i64),
        number: u32,
        trial: &MutantTrial,
    ) -> Result<()> {
        let failed = self.list_of_tests(suite_id, &trial.failed)?;
        let timed_out = self.list_of_tests(suite_id, &trial.timed_out)?;
        let not_run = self.list_of_tests(suite_id, &trial.not_run)?;
        self.insert(
            "INSERT INTO mutant_trial VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
             ON CONFLICT DO UPDATE SET is_audited = ?4, failed = ?5, timed_out = ?6, not_run = ?7",
            params![sample_id, number, suite_id, trial.is_audited, failed, timed_out, not_run],
        )
    }

    fn list_of_tests(&mut self, suite_id: i64, tests: &BTreeSet<Name>) -> Result<String> {
        let ids = tests.iter().map(|test| self.test(suite_id, test));
        Ok(packing::id_list(ids.collect::<Result<_>>()?))
    }
}

/// Gives each suite its trials, and returns the samples of each project by its index.
pub fn read(
    tables: &Tables<'_>,
    ids: &Ids,
    tests_by_suite: &[Vec<(i64, Name)>],
    suites: &mut [Suite],
) -> Result<Vec<(usize, String, MutantSample)>> {
    let columns = "id, project_id, commit_id, tool, seed, population";
    let samples = tables.by_id("mutant_sample", columns, |row| {
        let (tool, seed, population) = (row.get(3)?, row.get(4)?, row.get(5)?);
        let sample = MutantSample { tool, seed, population, mutants: BTreeMap::new() };
        Ok((ids.project(row.get(1)?)?, row.get::<_, String>(2)?, sample))
    })?;

    let mut mutants: BTreeMap<i64, BTreeMap<u32, Mutant>> = BTreeMap::new();
    let columns = "sample_id, number, unit, method, signature, line, instruction, operator,
                   description, packed";
    tables.scan("mutant", columns, |row| {
        let mutant = Mutant {
            unit: row.get(2)?,
            method: row.get(3)?,
            signature: row.get(4)?,
            line: row.get(5)?,
            instruction: row.get(6)?,
            operator: row.get(7)?,
            description: row.get(8)?,
            body: postcard::from_bytes(blob(row, 9)?)?,
        };
        mutants.entry(row.get(0)?).or_default().insert(row.get(1)?, mutant);
        Ok(())
    })?;

    let place = |sample_id: i64, suite_id: i64| -> Result<(usize, &String)> {
        let ((project, commit, _), suite) = (find(&samples, sample_id)?, ids.suite(suite_id)?);
        ensure!(*project == ids.project_of_suite[suite], "a suite has mutants of another project");
        Ok((suite, commit))
    };
    let tests = |suite: usize, row: &Row<'_>, column: usize| -> Result<BTreeSet<Name>> {
        let all = &tests_by_suite[suite];
        let indexes = indexes_of(all, text(row, column)?)?.into_iter().flatten();
        Ok(indexes.map(|index| all[index].1.clone()).collect())
    };
    tables.scan("mutant_screening", "sample_id, suite_id, left_out", |row| {
        let (suite, commit) = place(row.get(0)?, row.get(1)?)?;
        suites[suite].mutant_trials.entry(commit.clone()).or_default().left_out =
            tests(suite, row, 2)?;
        Ok(())
    })?;
    let columns = "sample_id, number, suite_id, is_audited, failed, timed_out, not_run";
    tables.scan("mutant_trial", columns, |row| {
        let (suite, commit) = place(row.get(0)?, row.get(2)?)?;
        let trial = MutantTrial {
            is_audited: row.get(3)?,
            failed: tests(suite, row, 4)?,
            timed_out: tests(suite, row, 5)?,
            not_run: tests(suite, row, 6)?,
        };
        let tried = suites[suite].mutant_trials.get_mut(commit);
        tried
            .context("a mutant was tried with unscreened tests")?
            .trials
            .insert(row.get(1)?, trial);
        Ok(())
    })?;

    let with_mutants = samples.into_iter().map(|(id, (project, commit, sample))| {
        (
            project,
            commit,
            MutantSample { mutants: mutants.remove(&id).unwrap_or_default(), ..sample },
        )
    });
    Ok(with_mutants.collect())
}
