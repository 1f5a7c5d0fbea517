//! The projects and commits that the user has chosen to count.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};

use super::analysis::{Analysis, ProjectAnalysis, ProjectIndex, SuiteIndex};
use super::query::Query;
use crate::measure::{AuditResult, BlindSpot};
use crate::study::{Position, Project};
use crate::text;

/// The scope says which projects and commits count. By default all do.
///
/// It changes what is summed up, and never what a commit selects: each commit that counts is still
/// compared with its own baseline.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Scope {
    left_out_projects: BTreeSet<ProjectIndex>,
    /// Only for the projects of which some commit does not count.
    commits: BTreeMap<ProjectIndex, CommitScope>,
}

/// The commits of one project that count.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct CommitScope {
    /// The first and the last. Without them, the whole history counts.
    pub range: Option<(Position, Position)>,
    pub left_out: BTreeSet<Position>,
}

impl CommitScope {
    pub fn counts(&self, position: Position) -> bool {
        self.range.is_none_or(|(first, last)| (first..=last).contains(&position))
            && !self.left_out.contains(&position)
    }

    /// Says which commits count, as in "commits 10 to 50 without 17".
    pub fn describe(&self) -> String {
        let range = match self.range {
            Some((first, last)) => format!("commits {} to {}", first.number(), last.number()),
            None => "all commits".into(),
        };
        if self.left_out.is_empty() {
            return range;
        }
        let numbers = self.left_out.iter().map(|position| position.number().to_string());
        format!("{range} but {}", text::enumerate(&numbers.collect::<Vec<_>>()))
    }
}

impl Scope {
    pub fn has_project(&self, project: ProjectIndex) -> bool {
        !self.left_out_projects.contains(&project)
    }

    pub fn has_every_project(&self) -> bool {
        self.left_out_projects.is_empty()
    }

    /// The commits of the project that count, or `None` if all do.
    pub fn commits_of(&self, project: ProjectIndex) -> Option<&CommitScope> {
        self.commits.get(&project)
    }

    pub fn count_project(&mut self, project: ProjectIndex) {
        self.left_out_projects.remove(&project);
    }

    /// Fails if it is the last project of commits that counts, or the last of all.
    pub fn leave_out_project(
        &mut self,
        analysis: &Analysis<'_>,
        project: ProjectIndex,
    ) -> Result<()> {
        let leaving = analysis.project(project).project;
        let can_replace = |other: ProjectIndex| {
            other != project
                && self.has_project(other)
                && (leaving.is_of_variants() || !analysis.project(other).project.is_of_variants())
                && (leaving.is_of_releases() || !analysis.project(other).project.is_of_releases())
        };
        ensure!(
            analysis.project_indexes().any(can_replace),
            "{} cannot be left out, as it is the last project that counts",
            leaving.name
        );
        self.left_out_projects.insert(project);
        Ok(())
    }

    /// Whether every project and every commit counts.
    pub fn is_whole(&self) -> bool {
        *self == Self::default()
    }

    /// Changes which commits of the project count.
    pub fn change_commits(&mut self, project: ProjectIndex, change: impl FnOnce(&mut CommitScope)) {
        let mut commits = self.commits.remove(&project).unwrap_or_default();
        change(&mut commits);
        if commits != CommitScope::default() {
            self.commits.insert(project, commits);
        }
    }

    /// A phrase for each way in which it is narrowed, such as "without dbcp".
    pub fn describe(&self, analysis: &Analysis<'_>) -> Vec<String> {
        let name = |project: &ProjectIndex| analysis.project(*project).project.name.clone();
        let mut phrases = Vec::new();
        if !self.has_every_project() {
            let names: Vec<String> = self.left_out_projects.iter().map(name).collect();
            phrases.push(format!("without {}", text::enumerate(&names)));
        }
        for (project, commits) in &self.commits {
            if self.has_project(*project) {
                phrases.push(format!("of {}, {}", name(project), commits.describe()));
            }
        }
        phrases
    }
}

/// Reads a range such as `10..50`. Each end is a position or an id, and may be missing.
pub fn parse_commit_range(project: &Project, typed: &str) -> Result<(Position, Position)> {
    let ends = ["...", "..", " to ", "-"].iter().find_map(|between| typed.split_once(between));
    let (first, last) = ends.context("a range is two commits with .. between, such as 10..50")?;
    let find = |name: &str, if_missing: Position| match project.find(name)[..] {
        _ if name.trim().is_empty() => Ok(if_missing),
        [position] => Ok(position),
        [] => bail!("{} has no commit {:?}", project.name, name.trim()),
        _ => bail!("{:?} could be several commits; give more of the id", name.trim()),
    };
    let (first, last) = (find(first, Position::FIRST)?, find(last, project.end() - 1)?);
    ensure!(first <= last, "a range begins with its earlier commit");
    Ok((first, last))
}

impl<'a> Query<'a> {
    /// The projects that count.
    pub fn project_indexes(&self) -> impl Iterator<Item = ProjectIndex> + Clone {
        self.analysis.project_indexes().filter(|project| self.scope.has_project(*project))
    }

    /// The projects of commits or of variants that count, each with its index.
    pub fn projects_of_commits(
        &self,
    ) -> impl Iterator<Item = (ProjectIndex, &'a ProjectAnalysis<'a>)> {
        let all = self.analysis.projects_of_commits();
        all.filter(|(index, _)| self.scope.has_project(*index) && !self.is_set_aside(*index))
    }

    /// Whether the project is there for the views of drawn suites, and in no other table of projects.
    pub fn is_set_aside(&self, project: ProjectIndex) -> bool {
        self.sets_variants_aside && self.analysis.project(project).project.is_of_variants()
    }

    /// Whether that commit of the project in focus counts.
    pub fn counts_commit(&self, position: Position) -> bool {
        self.scope.commits_of(self.focus.project).is_none_or(|commits| commits.counts(position))
    }

    /// The number of the project's revisions that count.
    pub fn counted_revisions(&self, project: ProjectIndex) -> usize {
        let all = self.analysis.project(project).project.positions();
        all.filter(|at| self.scope.commits_of(project).is_none_or(|it| it.counts(*at))).count()
    }

    /// The blind spots of the suite, at the commits that count.
    pub fn blind_spots(&self, suite: SuiteIndex) -> Vec<&'a BlindSpot> {
        let all = self.project_analysis().suite(suite).blind_spots();
        all.iter().filter(|blind_spot| self.counts_commit(blind_spot.position)).collect()
    }

    /// The audits of the suite in focus, at the commits that count.
    pub fn audit_results(&self) -> Arc<Vec<AuditResult>> {
        let all = self.suite_analysis().audit_results(&self.ignored);
        if self.scope.commits_of(self.focus.project).is_none() {
            return all;
        }
        Arc::new(all.iter().filter(|audit| self.counts_commit(audit.position)).cloned().collect())
    }
}
