//! The facts for the page's account of what was measured, and how.

use serde::Serialize;

use crate::report::query::Query;
use crate::report::terms::DependsOn;
use crate::report::wording;
use crate::select::Technique;
use crate::study::{Project, Revision, Suite};
use crate::text;

/// The method says what the study holds, and on which terms its figures were worked out.
#[derive(Serialize)]
pub struct Method {
    version: &'static str,
    /// The size of the study, such as "2 projects with 140 commits".
    extent: String,
    /// The names of the projects, or of the first few.
    project_names: String,
    /// A phrase for each way in which the user has narrowed what counts.
    narrowings: Vec<String>,
    suites: Vec<SuiteKind>,
    /// Each technique with its rule. An imported one has no rule that we know.
    techniques: Vec<(&'static str, Option<&'static str>)>,
    terms: Vec<String>,
    projects: Vec<ProjectFacts>,
    has_collected_history: bool,
    has_imports: bool,
    has_releases: bool,
    /// The names of the projects whose subjects and diffs the study holds, and of the others.
    with_source: String,
    without_source: String,
}

/// A suite kind says what the suites of one name are, in whichever project.
#[derive(Serialize)]
struct SuiteKind {
    name: String,
    label: String,
    how_made: String,
}

/// These are the facts about one project.
#[derive(Serialize)]
struct ProjectFacts {
    name: String,
    description: Option<String>,
    is_for_teaching: bool,
    /// Its revisions in a sentence.
    history: String,
    suites: Vec<SuiteFacts>,
}

/// These are the facts about one suite of one project.
#[derive(Serialize)]
struct SuiteFacts {
    name: String,
    label: String,
    caveat: Option<&'static str>,
    provenance: Vec<(String, String)>,
}

/// The most projects that the page's title names.
const MAX_NAMES_IN_TITLE: usize = 6;

impl Method {
    pub fn of(query: &Query<'_>) -> Self {
        let projects: Vec<&Project> =
            query.project_indexes().map(|index| query.analysis.project(index).project).collect();
        let names_where = |has_source: bool| {
            let fitting = projects.iter().filter(|project| {
                (project.has_source() && !project.is_of_releases()) == has_source
            });
            text::enumerate(&fitting.map(|project| project.name.clone()).collect::<Vec<_>>())
        };
        let with_rule = |technique: &Technique| {
            let is_built_in = Technique::BUILT_IN.contains(technique);
            (technique.name(), is_built_in.then(|| technique.definition().selects_when))
        };
        let suites = || projects.iter().flat_map(|project| &project.suites);
        let names = projects.iter().map(|project| project.name.clone());
        Self {
            version: env!("CARGO_PKG_VERSION"),
            extent: extent(&projects),
            project_names: text::enumerate_some(names, MAX_NAMES_IN_TITLE),
            narrowings: query.scope.describe(query.analysis),
            suites: suite_kinds(query, &projects),
            techniques: query.techniques.iter().map(with_rule).collect(),
            terms: query.describe_terms(DependsOn::RatioAndCauses),
            projects: projects.iter().map(|project| project_facts(query, project)).collect(),
            has_collected_history: projects
                .iter()
                .any(|it| !it.is_of_releases() && !it.is_imported()),
            has_imports: suites().any(|suite| suite.imported_from().is_some()),
            has_releases: projects.iter().any(|project| project.is_of_releases()),
            with_source: names_where(true),
            without_source: names_where(false),
        }
    }
}

fn extent(projects: &[&Project]) -> String {
    let mut revisions: indexmap::IndexMap<&str, usize> = Default::default();
    for project in projects {
        *revisions.entry(project.revision_noun()).or_default() += project.size();
    }
    let counts: Vec<String> =
        revisions.into_iter().map(|(noun, number)| text::count(number, noun)).collect();
    format!("{} with {}", text::count(projects.len(), "project"), text::enumerate(&counts))
}

fn suite_kinds(query: &Query<'_>, projects: &[&Project]) -> Vec<SuiteKind> {
    let mut by_name: indexmap::IndexMap<&str, Vec<&Suite>> = Default::default();
    for suite in projects.iter().flat_map(|project| &project.suites) {
        by_name.entry(&suite.name).or_default().push(suite);
    }
    let kind = |(name, namesakes): (&str, Vec<&Suite>)| SuiteKind {
        name: name.into(),
        label: query.suite_labels.of(name),
        how_made: wording::how_made(&namesakes),
    };
    by_name.into_iter().map(kind).collect()
}

fn project_facts(query: &Query<'_>, project: &Project) -> ProjectFacts {
    let suite_facts = |suite: &Suite| SuiteFacts {
        name: suite.name.clone(),
        label: query.suite_labels.of(&suite.name),
        caveat: wording::caveat(suite),
        provenance: project.provenance(suite).into_iter().collect(),
    };
    ProjectFacts {
        name: project.name.clone(),
        description: project.description.clone(),
        is_for_teaching: project.is_for_teaching,
        history: describe_history(project),
        suites: project.suites.iter().map(suite_facts).collect(),
    }
}

/// "100 commits, from 535bd812 (2014-03-02) to e86d1c2e (2015-01-09). 1 did not build."
fn describe_history(project: &Project) -> String {
    let named = |revision: &Revision| match wording::date(revision) {
        Some(date) => format!("{} ({date})", revision.short_id()),
        None => revision.short_id().into(),
    };
    let count = text::count(project.size(), project.revision_noun());
    let mut sentences = match &project.revisions[..] {
        [first, .., last] => format!("{count}, from {} to {}.", named(first), named(last)),
        _ => format!("{count}: {}.", project.revisions.iter().map(named).collect::<String>()),
    };
    let unbuilt = project.revisions.iter().filter(|revision| !revision.built).count();
    if unbuilt > 0 {
        sentences += &format!(" {unbuilt} did not build.");
    }
    sentences
}
