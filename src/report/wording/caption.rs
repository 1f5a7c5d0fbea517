//! Puts figures from the data into the caption of a talk's step.

use crate::report::{CommitReport, ProjectIndex, Query, Route, claim};
use crate::study::Position;
use crate::text;

/// Replaces each name in braces, such as `{answer}`, by what the data says. Any other text stays as
/// it is, braces included. For the view of a commit, the query's detail says which commit.
pub fn fill_caption(written: &str, query: &Query<'_>, route: Route) -> String {
    let mut pieces = written.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, after) = piece.split_once('}').unwrap_or_default();
        match figure(name, query, route) {
            Some(figure) => filled.extend([&figure, after]),
            None => filled.extend(["{", piece]),
        }
    }
    filled
}

fn figure(name: &str, query: &Query<'_>, route: Route) -> Option<String> {
    let answer = || match route {
        Route::Page(spec) => spec.page(query).answer,
        Route::Commit => {
            let (position, technique) = (query.detail.position(), query.focus.technique);
            let position = position.unwrap_or(Position::FIRST);
            CommitReport::new(query.project(), query.suite(), position, technique, &query.ignored)
                .headline(technique)
                .to_string()
        }
    };
    let projects = averaged_projects(query);
    match name {
        "answer" => Some(answer()),
        "project" => Some(query.project().name.clone()),
        "suite" => Some(query.suite_label(query.focus.suite)),
        "projects" => Some(text::count(projects.len(), "project")),
        "commits" => {
            let noun = query.analysis.project(*projects.first()?).project.revision_noun();
            Some(text::count(projects.iter().map(|it| query.counted_revisions(*it)).sum(), noun))
        }
        _ => match name.split_once('.') {
            None => Some(claim(query, name)?.sentence),
            Some((id, "verdict")) => Some(claim(query, id)?.verdict.sentence().into()),
            Some((id, "figures")) => Some(claim(query, id)?.figures),
            Some(_) => None,
        },
    }
}

/// The projects of commits that count, without those made for teaching unless there are no others.
fn averaged_projects(query: &Query<'_>) -> Vec<ProjectIndex> {
    let has_real_ones = query.projects_of_commits().any(|(_, it)| !it.project.is_for_teaching);
    let all = query.projects_of_commits();
    let kept = all.filter(|(_, it)| !(has_real_ones && it.project.is_for_teaching));
    kept.map(|(project, _)| project).collect()
}
