//! The findings: a section for each of the explorer's screens, and a question for each of its views.

use std::cmp::Reverse;

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;

use super::OnStep;
use super::evidence::{self, Body, Placement};
use super::templates::Templates;
use crate::report::page::{Page, PageSpec};
use crate::report::query::Query;
use crate::report::screen::Screen;
use crate::study::Named;
use crate::text::capitalised;

/// A section holds the questions of one screen.
#[derive(Serialize)]
pub struct Section {
    id: &'static str,
    title: String,
    questions: Vec<Question>,
}

impl Section {
    pub fn has_answers(&self) -> bool {
        self.questions.iter().any(|question| !question.projects.is_empty())
    }
}

/// A question is one view, answered for every project, suite and technique that it applies to.
#[derive(Serialize)]
struct Question {
    name: &'static str,
    label: &'static str,
    question: String,
    /// The project with the most to say comes first. Without any, the study has no data for it.
    projects: Vec<ProjectAnswers>,
}

/// These are a question's answers for one project, or for the study as a whole.
#[derive(Serialize)]
struct ProjectAnswers {
    project: String,
    /// The one with the most to say. Its evidence can be read without the script.
    first: Answer,
    /// Those for the other suites and techniques, whose evidence is packed.
    others: Vec<Answer>,
}

/// An answer is one page: what it is about, its sentence, and its chart and table.
#[derive(Serialize)]
struct Answer {
    /// The project, suite and technique, such as "codec, manual tests, by file".
    scope: String,
    sentence: String,
    body: Body,
}

/// This says how well an answer is suited to come first. Later fields only break ties.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Prominence {
    has_something_to_say: bool,
    is_of_real_project: bool,
    interest: usize,
}

/// A case is one page of a view, before it is known where on the web page it will stand.
struct Case<'a> {
    query: Query<'a>,
    page: Page,
    prominence: Prominence,
}

impl<'a> Case<'a> {
    fn new(spec: &PageSpec, query: Query<'a>) -> Self {
        let page = spec.page(&query);
        let interest = spec.interest.map(|interest| interest(&query));
        let prominence = Prominence {
            has_something_to_say: !page.table.rows.is_empty() && interest != Some(0),
            is_of_real_project: !query.project().is_for_teaching,
            interest: interest.unwrap_or_default(),
        };
        Self { query, page, prominence }
    }
}

/// The screens that get a section. The page has a part of its own in place of Commits.
fn screens() -> impl Iterator<Item = Screen> {
    Screen::ALL.iter().copied().filter(|screen| *screen != Screen::Commits)
}

pub fn count() -> usize {
    screens().map(|screen| screen.views().len()).sum()
}

pub fn sections(
    query: &Query<'_>,
    templates: &Templates,
    on_step: OnStep<'_>,
) -> Result<Vec<Section>> {
    let mut sections = Vec::new();
    for screen in screens() {
        let title = capitalised(screen.name());
        let mut questions = Vec::new();
        for view in screen.views() {
            on_step(&format!("{title}, {}", view.label));
            let Some(spec) = view.route.page() else { continue };
            let question = if spec.question.is_empty() { spec.about } else { spec.question };
            questions.push(Question {
                name: spec.name,
                label: view.label,
                question: capitalised(question),
                projects: answers(spec, query, templates)?,
            });
        }
        sections.push(Section { id: screen.name(), title, questions });
    }
    Ok(sections)
}

fn answers(
    spec: &'static PageSpec,
    query: &Query<'_>,
    templates: &Templates,
) -> Result<Vec<ProjectAnswers>> {
    let queries = spec.queries(query).into_par_iter().with_max_len(1);
    let cases: Vec<Case<'_>> = queries.map(|query| Case::new(spec, query)).collect();

    // Each project's most prominent case, and its others in their usual order.
    let mut by_project: Vec<(&Case<'_>, Vec<&Case<'_>>)> = Vec::new();
    for cases in cases.chunk_by(|a, b| a.query.focus.project == b.query.focus.project) {
        let mut others = Vec::from_iter(cases);
        let most_prominent = (0..cases.len()).min_by_key(|&index| Reverse(cases[index].prominence));
        by_project.push((others.remove(most_prominent.unwrap_or_default()), others));
    }
    by_project.sort_by_key(|(first, _)| Reverse(first.prominence));

    let answer = |case: &Case<'_>, placement: Placement| {
        Ok(Answer {
            scope: scope(spec, &case.query),
            sentence: case.page.answer.clone(),
            body: evidence::of_view(spec, &case.query, &case.page, placement, templates)?,
        })
    };
    let mut projects = Vec::new();
    for (first, others) in by_project {
        let placement = if projects.is_empty() { Placement::Unfolded } else { Placement::Folded };
        let others = others.into_par_iter().map(|case| answer(case, Placement::Packed));
        projects.push(ProjectAnswers {
            project: first.query.project().name.clone(),
            first: answer(first, placement)?,
            others: others.collect::<Result<_>>()?,
        });
    }
    Ok(projects)
}

/// Says in words what tells this page from the others of its kind, or which paper it is about.
fn scope(spec: &PageSpec, query: &Query<'_>) -> String {
    if spec.tab.is_some_and(|tab| tab.screen == Screen::Papers) {
        return spec.credit.into();
    }
    let (axes, focus) = (spec.axes, query.focus);
    let mut parts = Vec::new();
    if axes.project {
        parts.push(query.project().name.clone());
    }
    if axes.compared_with_suite {
        let [first, second] =
            [focus.suite, focus.compared_with_suite].map(|suite| query.suite_label(suite));
        parts.push(format!("{first} and {second} tests"));
    } else if axes.suite {
        parts.push(format!("{} tests", query.suite_label(focus.suite)));
    }
    if axes.compared_with_technique {
        let (first, second) = (focus.technique.name(), focus.compared_with_technique.name());
        parts.push(format!("by {first} and by {second}"));
    } else if axes.technique {
        parts.push(format!("by {}", focus.technique.name()));
    }
    parts.join(", ")
}
