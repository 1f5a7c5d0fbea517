//! Puts figures from the data into the caption of a talk's step.

use crate::report::{Query, Route, claim};
use crate::text;

/// Replaces each name in braces, such as `{answer}`, by what the data says. Any other text stays as
/// it is, braces included.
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
    let real_projects = || {
        let projects = query.projects_of_commits().map(|(_, analysed)| analysed.project);
        projects.filter(|project| !project.is_for_teaching && !project.is_of_variants())
    };
    match name {
        "answer" => Some(route.page()?.page(query).answer),
        "project" => Some(query.project().name.clone()),
        "suite" => Some(query.suite_label(query.focus.suite)),
        "projects" => Some(text::count(real_projects().count(), "real project")),
        "commits" => {
            let commits = real_projects().map(|project| project.revisions.len()).sum();
            Some(text::count(commits, "commit"))
        }
        _ => match name.split_once('.') {
            None => Some(claim(query, name)?.sentence),
            Some((id, "verdict")) => Some(claim(query, id)?.verdict.sentence().into()),
            Some((id, "figures")) => Some(claim(query, id)?.figures),
            Some(_) => None,
        },
    }
}
