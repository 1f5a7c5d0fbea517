//! Everything that the finder can lead to.

use crate::measure::CodeLocation;
use crate::report::pages::{self, dependencies, fragility, history};
use crate::report::{Detail, Link, PageSpec, ProjectIndex, ProjectKinds, Query, Route, Screen};
use crate::study::{Dependency, DependencyKind, Named, Position};
use crate::text;

/// One row of the finder.
pub struct Entry {
    /// Such as "view" or "test".
    pub kind: &'static str,
    pub label: String,
    /// Where it is: a view's screen, or a test's project and suite.
    pub place: String,
    /// Its name on the command line, which also finds it.
    pub name: String,
    pub link: Link,
}

/// Lists the views first, and then the project in focus before the others. `route` is the open view,
/// in which a project is shown if it can be.
pub fn entries(query: &Query<'_>, route: Route) -> Vec<Entry> {
    let mut entries = views();
    if query.projects_of_commits().next().is_none() {
        entries.retain(|entry| !entry.link.route.needs_commits());
    }
    let mut projects: Vec<ProjectIndex> = query.project_indexes().collect();
    projects.sort_by_key(|project| *project != query.focus.project);
    entries.extend(projects.iter().map(|project| project_entry(query, *project, route)));
    for project in projects {
        let query = query.led_by(&Link { project: Some(project), ..Link::default() });
        if !query.project().is_of_releases() {
            add_commits(&mut entries, &query);
            add_classes(&mut entries, &query);
            add_tests(&mut entries, &query);
        }
    }
    entries
}

fn views() -> Vec<Entry> {
    let mut entries = Vec::new();
    for screen in Screen::ALL {
        for view in screen.views() {
            let place = format!("{} › {}", text::capitalised(screen.name()), view.label);
            entries.push(match view.route {
                Route::Page(spec) => page_entry(spec, place),
                Route::Commit => Entry {
                    kind: "view",
                    label: "Why did a commit select a test?".into(),
                    place,
                    name: String::new(),
                    link: Link::default(),
                },
            });
        }
    }
    for spec in pages::PAGES {
        let stands_alone = spec.argument.needed_option().is_none();
        if spec.tab.is_none() && stands_alone {
            entries.push(page_entry(spec, spec.short_citation().unwrap_or(spec.name.into())));
        }
    }
    entries
}

fn page_entry(spec: &'static PageSpec, place: String) -> Entry {
    let label =
        if spec.question.is_empty() { text::capitalised(spec.about) } else { spec.question.into() };
    Entry { kind: "view", label, place, name: spec.name.into(), link: spec.link() }
}

fn project_entry(query: &Query<'_>, index: ProjectIndex, route: Route) -> Entry {
    let project = query.analysis.project(index).project;
    let can_show_it = |spec: &PageSpec| {
        let is_for_releases = spec.project_kinds == ProjectKinds::TestsByRelease;
        spec.tab.is_some() && spec.axes.project && is_for_releases == project.is_of_releases()
    };
    let route = match route.page() {
        Some(spec) if can_show_it(spec) => route,
        _ if project.is_of_releases() => Route::Page(&fragility::FRAGILITY),
        _ => Route::Commit,
    };
    Entry {
        kind: "project",
        label: project.name.clone(),
        place: text::count(project.size(), project.revision_noun()),
        name: String::new(),
        link: Link { route, project: Some(index), ..Link::default() },
    }
}

fn add_commits(entries: &mut Vec<Entry>, query: &Query<'_>) {
    let project = query.project();
    for (position, revision) in Position::enumerate(&project.revisions) {
        let subject = revision.subject.as_deref().unwrap_or_default();
        entries.push(Entry {
            kind: "commit",
            label: format!("{} {subject}", revision.short_id()),
            place: format!("{} {}", project.name, position.number()),
            name: String::new(),
            link: Link { project: Some(query.focus.project), ..Link::commit(position) },
        });
    }
}

fn add_classes(entries: &mut Vec<Entry>, query: &Query<'_>) {
    let project = query.project();
    let Some(last) = project.last_built() else { return };
    for (name, version) in project.program(last).versions() {
        if version.source_location.is_test {
            continue;
        }
        let location = CodeLocation::whole(&Dependency::global(DependencyKind::Unit, name.clone()));
        let link = dependencies::USERS.link().suite(query.focus.suite);
        entries.push(Entry {
            kind: query.wording().kind_of(&location),
            label: query.wording().unit(name).to_string(),
            place: project.name.clone(),
            name: name.to_string(),
            link: Link {
                project: Some(query.focus.project),
                ..link.about(Detail::CodeLocation(location))
            },
        });
    }
}

fn add_tests(entries: &mut Vec<Entry>, query: &Query<'_>) {
    for suite in query.own_suites() {
        let place = format!("{}, {}", query.project().name, query.suite_label(suite));
        for test in query.project_analysis().suite(suite).suite().tests.names() {
            let link = history::TEST_HISTORY.link_to_test(test.clone(), None).suite(suite);
            entries.push(Entry {
                kind: "test",
                label: query.wording().test(test).to_string(),
                place: place.clone(),
                name: test.to_string(),
                link: Link { project: Some(query.focus.project), ..link },
            });
        }
    }
}
