//! Turns the user's location into the command-line options that lead there.

use super::{Location, Navigation};
use crate::report::{self, PageArgument, Query, Route, Screen, pages};
use crate::study::{Named, Position};
use crate::tui::drawing::canvas::Pane;

/// One option of the command line, without its dashes. A flag has no value.
#[derive(Debug, PartialEq)]
pub struct AddressOption {
    pub name: &'static str,
    pub value: Option<String>,
}

impl<'a> Navigation<'a> {
    /// Returns the options that open the explorer here, or as near as options can say.
    pub fn address(&self) -> Vec<AddressOption> {
        let location = self.last_named_location();
        let context = &self.context;
        let focus = context.focus;
        let spec = location.route.page();
        let detail = location.async_view.detail();
        let revisions = &context.project().revisions;

        let mut options = Vec::new();
        let mut add_option = |name: &'static str, value: &str| {
            options.push(AddressOption { name, value: Some(value.to_owned()) });
        };
        match spec {
            Some(spec) if spec.tab.is_none() && spec.name.parse::<Screen>().is_ok() => {
                add_option("screen", &format!("table:{}", spec.name));
            }
            Some(spec) => add_option("screen", spec.name),
            None => add_option("screen", Screen::Commits.name()),
        }
        add_option("project", &context.project().name);

        let mut suites = vec![context.suite_name(focus.suite)];
        if spec.is_some_and(|spec| spec.axes.compared_with_suite) {
            suites.push(context.suite_name(focus.compared_with_suite));
        }
        add_option("suite", &suites.join(","));

        let mut techniques = vec![focus.technique.name()];
        if spec.is_some_and(|spec| spec.axes.compared_with_technique) {
            techniques.push(focus.compared_with_technique.name());
        }
        add_option("technique", &techniques.join(","));

        let argument = spec.map(|spec| spec.argument);
        let position = if location.route == Route::Commit {
            Some(context.position())
        } else if argument == Some(PageArgument::Mutant) {
            let mutant = Query { detail: detail.clone(), ..Query::clone(context) }.mutant();
            if let Some((_, number)) = mutant {
                add_option("mutant", &number.to_string());
            }
            mutant.map(|(base, _)| base)
        } else {
            detail.position()
        };
        if let Some(revision) = position.and_then(|position| revisions.get(position.index())) {
            add_option("commit", revision.short_id());
        }
        if matches!(argument, None | Some(PageArgument::Test))
            && let Some(test) = detail.test()
        {
            add_option("test", test);
        }
        if matches!(argument, Some(PageArgument::CodeLocation))
            && let Some(location) = detail.location()
        {
            add_option("dependency", &report::full_location(location));
        }
        let releases = Query { detail, ..Query::clone(context) }.release_filter();
        for (name, position) in [("from", releases.source), ("to", releases.target)] {
            if let Some(revision) = position.and_then(|position| revisions.get(position.index())) {
                add_option(name, revision.short_id());
            }
        }

        if !context.ignored.is_empty() {
            let causes: Vec<&str> = context.ignored.iter().map(|cause| cause.name()).collect();
            add_option("ignore", &causes.join(","));
        }
        if let Some(ratio) = context.chosen_ratio {
            add_option("ratio", ratio.name());
        }
        if let Some(likeness) = context.likeness {
            add_option("alike", &likeness.percent().to_string());
        }
        for index in context.analysis.project_indexes() {
            let project = context.analysis.project(index).project;
            let id = |position: Position| project.revisions[position].short_id();
            if !context.scope.has_project(index) {
                add_option("leave-out", &project.name);
            }
            let Some(commits) = context.scope.commits_of(index) else { continue };
            if let Some((first, last)) = commits.range {
                add_option("range", &format!("{}:{}..{}", project.name, id(first), id(last)));
            }
            for position in &commits.left_out {
                add_option("leave-out", &format!("{}:{}", project.name, id(*position)));
            }
        }
        match location.async_view.switched_pane() {
            Some(Pane::Chart) => add_option("pane", "chart"),
            Some(_) => add_option("pane", "table"),
            None => {}
        }
        if context.shows_published {
            options.push(AddressOption { name: "published", value: None });
        }
        options
    }

    /// Returns the latest location that `--screen` can name. Some pages are reached only by links.
    fn last_named_location(&self) -> &Location<'a> {
        let earlier = self.trail.iter().rev().map(|visit| &visit.location);
        let has_name = |location: &&Location<'a>| {
            location.route.page().is_none_or(|spec| pages::find(spec.name).is_some())
        };
        std::iter::once(&self.location).chain(earlier).find(has_name).unwrap_or(&self.location)
    }
}
