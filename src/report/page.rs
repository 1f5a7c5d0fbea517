//! A kind of page, and the page that it makes for a query.

use rayon::prelude::*;

use super::chart::Chart;
use super::prose::{Prose, Tone};
use super::query::{Detail, Focus, Link, Query};
use super::screen::{Route, Screen, Tab};
use super::table::column::Column;
use super::table::{Cell, Table};
use super::terms::DependsOn;
use super::{published, wording};
use crate::study::{Name, Position};

pub const NO_COMMITS: &str = "that needs a project of commits, and there are only releases here; `rtscope report fragility` shows those";

/// A topic is a kind of page, such as `ratios`: its name, what it depends on, and the function that
/// builds its page for a query.
pub struct PageSpec {
    /// The name by which `report`, `plot` and `--screen` ask for it.
    pub name: &'static str,
    pub about: &'static str,
    /// Its number in the paper that it repeats.
    pub paper: Option<&'static str>,
    pub credit: &'static str,
    pub grain: PageAxes,
    pub needs: PageArgument,
    pub covers: ProjectKinds,
    pub has_chart: bool,
    /// Where the explorer shows it as a view. Without one, only links and `--screen` lead to it.
    pub tab: Option<Tab>,
    /// Whether `--commit` can keep it to one revision.
    pub takes_commit: bool,
    pub(super) depends_on: DependsOn,
    /// Whether the query sets its figures beside those of Dini et al. (2016).
    pub is_compared_with_paper: fn(&Query<'_>) -> bool,
    pub(super) build: fn(&Query<'_>) -> Page,
}

/// A grain says which parts of the focus a topic's page depends on. The topic has one page for each
/// combination of them.
#[derive(Clone, Copy, PartialEq)]
pub struct PageAxes {
    pub project: bool,
    pub suite: bool,
    pub technique: bool,
    pub compared_with_suite: bool,
    pub compared_with_technique: bool,
}

impl PageAxes {
    pub const STUDY: Self = Self {
        project: false,
        suite: false,
        technique: false,
        compared_with_suite: false,
        compared_with_technique: false,
    };
    pub const PROJECT: Self = Self { project: true, ..Self::STUDY };
    pub const TECHNIQUE: Self = Self { technique: true, ..Self::PROJECT };
    pub const SUITE: Self = Self { suite: true, ..Self::PROJECT };
    pub const SERIES: Self = Self { technique: true, ..Self::SUITE };
    pub const TWO_SUITES: Self = Self { compared_with_suite: true, ..Self::SERIES };
    pub const TWO_TECHNIQUES: Self = Self { compared_with_technique: true, ..Self::SERIES };

    /// Whether the two lead to the same page.
    pub fn is_same(self, a: Focus, b: Focus) -> bool {
        (!self.project || a.project == b.project)
            && (!self.suite || a.suite == b.suite)
            && (!self.technique || a.technique == b.technique)
            && (!self.compared_with_suite || a.compared_with_suite == b.compared_with_suite)
            && (!self.compared_with_technique
                || a.compared_with_technique == b.compared_with_technique)
    }
}

/// This is the argument that a topic takes besides the focus.
#[derive(Clone, Copy, PartialEq)]
pub enum PageArgument {
    Nothing,
    /// It can be kept to the tests of one release, and to one later release.
    AnySpan,
    Test,
    CodeLocation,
}

/// This is the kind of project that a topic has pages for.
#[derive(Clone, Copy, PartialEq)]
pub enum ProjectKinds {
    Commits,
    /// Releases above all, and commits where they have generated or rerun tests.
    TestsByRelease,
    All,
}

/// A page is a topic's answer to one query: a table, with a title, sentences and perhaps a chart.
#[derive(Default)]
pub struct Page {
    pub title: String,
    /// What to say above the table.
    pub lead: Prose,
    pub table: Table,
    pub chart: Option<Chart>,
    /// Whether the chart says more than the table does.
    pub is_chart_first: bool,
    /// The columns whose links are worth showing beside the table.
    pub previews: Vec<usize>,
    /// What is missing, and how to get it, if the table has no rows.
    pub if_empty: &'static str,
}

impl Page {
    pub(super) fn new(title: impl Into<String>, table: Table) -> Self {
        Self { title: title.into(), table, if_empty: "There is none.", ..Self::default() }
    }

    /// Adds a sentence without which the figures would mislead. It stands above the table on a
    /// screen, and under it in a file.
    pub(super) fn explain(&mut self, sentence: String) {
        self.lead.say(Tone::Quiet, &sentence);
        self.table.notes.push(sentence);
    }

    /// Removes the column, if there is one of that name, along with the links of its cells.
    pub(super) fn remove_column(&mut self, name: &str) {
        let Some(removed) = self.table.columns.iter().position(|column| column.name == name) else {
            return;
        };
        self.table.columns.remove(removed);
        for row in &mut self.table.rows {
            row.cells.remove(removed);
        }

        // Marks and previews refer to columns by index.
        let renumber = |column: &mut usize| {
            if *column > removed {
                *column -= 1;
            }
        };
        if let Some(chart) = &mut self.chart {
            for mark in chart.panels.iter_mut().flat_map(|panel| &mut panel.marks) {
                let (_, column) = &mut mark.cell;
                renumber(column);
            }
        }
        for column in &mut self.previews {
            renumber(column);
        }
    }
}

impl PartialEq for PageSpec {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl std::fmt::Debug for PageSpec {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.name)
    }
}

impl PageSpec {
    pub(super) const fn new(
        name: &'static str,
        about: &'static str,
        grain: PageAxes,
        build: fn(&Query<'_>) -> Page,
    ) -> Self {
        Self {
            name,
            about,
            paper: None,
            credit: published::CREDIT,
            grain,
            needs: PageArgument::Nothing,
            covers: ProjectKinds::Commits,
            has_chart: false,
            tab: None,
            takes_commit: false,
            depends_on: DependsOn::Causes,
            is_compared_with_paper: |_| false,
            build,
        }
    }

    pub(super) const fn charted(self) -> Self {
        Self { has_chart: true, ..self }
    }

    pub(super) const fn in_paper(self, number: &'static str) -> Self {
        Self { paper: Some(number), ..self.charted() }
    }

    pub(super) const fn needing(self, needs: PageArgument) -> Self {
        Self { needs, ..self }
    }

    /// Makes it the view with that number and label on one of the explorer's screens.
    pub(super) const fn shown_as(self, screen: Screen, number: u8, label: &'static str) -> Self {
        Self { tab: Some(Tab { screen, number, label }), ..self }
    }

    pub(super) const fn taking_commit(self) -> Self {
        Self { takes_commit: true, ..self }
    }

    pub(super) const fn depending_on(self, depends_on: DependsOn) -> Self {
        Self { depends_on, ..self }
    }

    pub(super) const fn covering(self, covers: ProjectKinds) -> Self {
        let credit = if matches!(covers, ProjectKinds::TestsByRelease) {
            published::releases::CREDIT
        } else {
            self.credit
        };
        Self { covers, credit, ..self }
    }

    /// Credits the topic to another paper than Dini et al. (2016).
    pub(super) const fn after(self, credit: &'static str) -> Self {
        Self { credit, ..self }
    }

    pub(super) const fn of_tests_by_release(
        name: &'static str,
        about: &'static str,
        build: fn(&Query<'_>) -> Page,
    ) -> Self {
        Self::new(name, about, PageAxes::SUITE, build)
            .covering(ProjectKinds::TestsByRelease)
            .needing(PageArgument::AnySpan)
            .depending_on(DependsOn::Neither)
    }

    /// Such as "Table IV of Dini et al. (2016)".
    pub fn citation(&self) -> Option<String> {
        Some(format!("{} of {}", self.paper?, self.credit))
    }

    pub fn link(&'static self) -> Link {
        Link { route: Route::Page(self), ..Link::default() }
    }

    /// A link to the topic's page about a test, at that revision if the topic takes one.
    pub fn link_to_test(&'static self, test: Name, position: Option<Position>) -> Link {
        self.link().about(match position {
            Some(position) if self.takes_commit => Detail::TestAt(test, position),
            _ => Detail::Test(test),
        })
    }

    /// Whether the choice of ratio changes its figures.
    pub fn shows_ratio(&self) -> bool {
        self.depends_on == DependsOn::RatioAndCauses
    }

    /// The query as the topic's pages answer it: a comparison with the paper is on the paper's terms.
    pub fn on_own_terms<'a>(&self, query: &Query<'a>) -> Query<'a> {
        if (self.is_compared_with_paper)(query) {
            query.on_published_terms()
        } else {
            query.clone()
        }
    }

    /// Builds the page, without the project, suite and technique in its title.
    pub fn untitled(&self, query: &Query<'_>) -> Page {
        let own = self.on_own_terms(query);
        let mut page = (self.build)(&own);
        page.table.notes.splice(0..0, own.describe_terms(self.depends_on));
        if (self.is_compared_with_paper)(query) {
            let cells = page.table.rows.iter_mut().flat_map(|row| &mut row.cells);
            for link in cells.filter_map(|cell| cell.link.as_mut()) {
                link.is_on_published_terms = true;
            }
        }
        page
    }

    pub fn page(&self, query: &Query<'_>) -> Page {
        let mut page = self.untitled(query);
        page.table = page.table.for_people();
        if self.depends_on == DependsOn::RatioAndCauses {
            for sentence in query.describe_common_commits() {
                page.lead.paragraph().text(Tone::Plain, sentence);
            }
        }
        let mut names: Vec<&str> = self.keys(query).into_iter().map(|(_, name)| name).collect();
        if self.grain.compared_with_suite || self.grain.compared_with_technique {
            // The title of a comparison names its sides itself, and lacks only the project.
            names.truncate(1);
        }
        if !names.is_empty() {
            page.title += &format!(" · {}", names.join(", "));
        }
        if let Some(chart) = &mut page.chart {
            chart.title = page.title.clone();
            chart.notes.extend(page.table.notes.iter().cloned());
        }
        page
    }

    /// What tells one page of the topic from another, as columns and their values.
    fn keys<'a>(&self, query: &Query<'a>) -> Vec<(&'static str, &'a str)> {
        let (grain, focus) = (self.grain, query.focus);
        let mut keys = Vec::new();
        if grain.project {
            keys.push(("project", query.project().name.as_str()));
        }
        if grain.suite {
            keys.push(("suite", query.suite_name(focus.suite)));
        }
        if grain.compared_with_suite {
            keys.push(("other_suite", query.suite_name(focus.compared_with_suite)));
        }
        if grain.technique {
            keys.push(("technique", focus.technique.name()));
        }
        if grain.compared_with_technique {
            keys.push(("other_technique", focus.compared_with_technique.name()));
        }
        keys
    }

    /// A file's name without its extension, safe on any system.
    pub fn stem(&self, query: &Query<'_>) -> String {
        let test = query.detail.test().map(|test| wording::short_name(test));
        let detail = test.or(query.detail.location().map(wording::location));
        let names = self.keys(query).into_iter().map(|(_, name)| name);
        wording::file_stem([self.name].into_iter().chain(names).chain(detail.as_deref()))
    }

    /// One query for each page that the topic has in the study.
    pub fn queries<'a>(&self, query: &Query<'a>) -> Vec<Query<'a>> {
        let grain = self.grain;
        let mut queries = Vec::new();
        for project in self.covered_projects(query) {
            let suite_count = query.analysis.subjects[project].project.suites.len();
            let techniques = query.techniques_of(project);
            let technique_choices =
                choices(techniques.len(), grain.technique, grain.compared_with_technique);
            for (suite, compared_with_suite) in
                choices(suite_count, grain.suite, grain.compared_with_suite)
            {
                for &(technique, compared_with_technique) in &technique_choices {
                    queries.push(query.led_by(&Link {
                        project: Some(project),
                        suite: Some(suite),
                        technique: Some(techniques[technique]),
                        compared_with_suite,
                        compared_with_technique:
                            compared_with_technique.map(|index| techniques[index]),
                        detail: query.detail.clone(),
                        ..Link::default()
                    }));
                }
            }
        }
        queries
    }

    /// The indexes of the projects that have a page. A topic about the whole study has only one.
    fn covered_projects(&self, query: &Query<'_>) -> Vec<usize> {
        let subjects = &query.analysis.subjects;
        let is_of_commits = |index: &usize| !subjects[*index].project.is_of_releases();
        let mut projects: Vec<usize> = (0..subjects.len()).collect();
        match self.covers {
            ProjectKinds::Commits => projects.retain(is_of_commits),
            // Projects of releases come first.
            ProjectKinds::TestsByRelease => projects.sort_by_key(is_of_commits),
            ProjectKinds::All => {}
        }
        if !self.grain.project {
            projects.truncate(1);
        }
        projects
    }

    /// The pages' tables as one, each row led by the page that it is from.
    pub fn table(&self, queries: &[Query<'_>]) -> Table {
        let mut all = Table::default();
        let tables: Vec<Table> =
            queries.par_iter().with_max_len(1).map(|query| self.untitled(query).table).collect();
        for (query, table) in queries.iter().zip(tables) {
            let keys = self.keys(query);
            all.columns =
                keys.iter().map(|(key, _)| Column::text(key)).chain(table.columns).collect();
            for note in table.notes {
                if !all.notes.contains(&note) {
                    all.notes.push(note);
                }
            }
            for mut row in table.rows {
                row.cells.splice(0..0, keys.iter().map(|(_, name)| Cell::from(*name)));
                all.rows.push(row);
            }
        }
        all
    }
}

/// The choices among `count` suites or techniques that get a page, each as an index and that of its
/// rival. A comparison gets every unordered pair once.
fn choices(count: usize, varies: bool, has_compared_with: bool) -> Vec<(usize, Option<usize>)> {
    if !varies {
        return vec![(0, None)];
    }
    let mut choices = Vec::new();
    for index in 0..count {
        if has_compared_with {
            choices.extend((index + 1..count).map(|compared_with| (index, Some(compared_with))));
        } else {
            choices.push((index, None));
        }
    }
    choices
}
