//! The options that choose which projects and commits count.

use anyhow::{Context, Result, bail, ensure};

use super::options::Options;
use crate::cli::lookup;
use crate::report::{Analysis, ProjectIndex, Scope, parse_commit_range};
use crate::study::Project;

/// The options that narrow what is summed up.
#[derive(clap::Args, PartialEq)]
pub struct ScopeArgs {
    /// Count only these commits, such as 10..50 or codec:10..50
    #[arg(long, value_name = "[PROJECT:]FIRST..LAST")]
    range: Vec<String>,
    /// Do not count this project or commit, such as dbcp, 3fa9c1 or codec:17
    #[arg(long, value_name = "PROJECT|[PROJECT:]REV")]
    leave_out: Vec<String>,
}

impl ScopeArgs {
    pub fn scope(&self, analysis: &Analysis<'_>, options: &Options) -> Result<Scope> {
        let mut scope = Scope::default();
        for given in &self.range {
            let (projects, range) = projects_meant(analysis, options, given)?;
            let mut first_error = None;
            let mut found = Vec::new();
            for project in projects {
                match parse_commit_range(analysis.project(project).project, range) {
                    Ok(range) => found.push((project, range)),
                    Err(error) => first_error = first_error.or(Some(error)),
                }
            }
            match (&found[..], first_error) {
                (&[(project, range)], _) => {
                    ensure!(
                        scope.commits_of(project).is_none(),
                        "a project can have only one --range; --leave-out takes commits out of it"
                    );
                    scope.change_commits(project, |commits| commits.range = Some(range));
                }
                ([], Some(error)) => return Err(error.context(format!("--range {given}"))),
                _ => bail!("say which project --range {given} is of, as in PROJECT:{given}"),
            }
        }
        for given in &self.leave_out {
            if let Some(project) = project_named(analysis, given) {
                scope.leave_out_project(analysis, project)?;
                continue;
            }
            let (projects, name) = projects_meant(analysis, options, given)?;
            let projects: Vec<&Project> =
                projects.iter().map(|project| analysis.project(*project).project).collect();
            let found =
                lookup::commit_among(&projects, &options.repo, name).with_context(|| {
                    let known = analysis.projects.iter().map(|analysed| &*analysed.project.name);
                    format!("--leave-out {given} is no project{}", lookup::nearest(given, known))
                })?;
            for (project, position) in found {
                let project = project_named(analysis, &project.name).expect("it was found there");
                scope.change_commits(project, |commits| {
                    commits.left_out.insert(position);
                });
            }
        }
        Ok(scope)
    }
}

fn project_named(analysis: &Analysis<'_>, name: &str) -> Option<ProjectIndex> {
    analysis.project_indexes().find(|project| analysis.project(*project).project.name == name)
}

/// Splits the project off a value such as `codec:17`. A value without one may mean any project of
/// commits that `--project` allows.
fn projects_meant<'g>(
    analysis: &Analysis<'_>,
    options: &Options,
    given: &'g str,
) -> Result<(Vec<ProjectIndex>, &'g str)> {
    let (wanted, rest) = match given.rsplit_once(':') {
        Some((name, rest)) => {
            if project_named(analysis, name).is_none() {
                let known = analysis.projects.iter().map(|analysed| &*analysed.project.name);
                return Err(lookup::not_found("project", name, known));
            }
            (vec![name.to_owned()], rest)
        }
        None => (options.project.clone(), given),
    };
    let mut projects = Vec::new();
    for (index, analysed) in analysis.projects_of_commits() {
        if wanted.is_empty() || wanted.contains(&analysed.project.name) {
            projects.push(index);
        }
    }
    ensure!(!projects.is_empty(), "{given} needs a project of commits; releases always count");
    Ok((projects, rest))
}
