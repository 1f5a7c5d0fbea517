//! A kind of page, and the page that it makes for a query.

use rayon::prelude::*;

use super::analysis::{ProjectIndex, SuiteIndex};
use super::chart::Chart;
use super::prose::{Prose, Tone};
use super::query::{Detail, Focus, Link, Query, Route};
use super::screen::{Screen, Tab};
use super::table::column::Column;
use super::table::{Cell, Table};
use super::terms::DependsOn;
use super::{published, wording};
use crate::measure::Likeness;
use crate::study::{Name, Position};

pub const NO_COMMITS: &str = "that needs a project of commits, and there are only releases here; `rtscope report fragility` shows those";

/// A page spec declares a kind of page, such as `ratios`: its name, what it depends on, where the
/// explorer shows it, and the function that builds the page for a query.
pub struct PageSpec {
    /// The name by which `report`, `plot` and `--screen` ask for it.
    pub name: &'static str,
    pub about: &'static str,
    /// What it answers, in plain words. It heads the page's view.
    pub question: &'static str,
    /// Its number in the paper that it repeats.
    pub paper: Option<&'static str>,
    pub credit: &'static str,
    pub axes: PageAxes,
    pub argument: PageArgument,
    pub project_kinds: ProjectKinds,
    pub has_chart: bool,
    /// Whether the page can be made from a study's summary, as long as no cause is ignored.
    pub needs_only_counts: bool,
    /// Where the explorer shows it as a view. Without one, only links and `--screen` lead to it.
    pub tab: Option<Tab>,
    /// Whether `--commit` can keep it to one revision.
    pub takes_commit: bool,
    /// The likeness by which it groups tests unless the user chooses one, if it groups them at all.
    pub usual_likeness: Option<Likeness>,
    /// How much the page has to say about the project and suite in focus, where 0 is nothing. The
    /// explorer opens it on the highest. This runs between two frames, so it must be quick.
    pub interest: Option<fn(&Query<'_>) -> usize>,
    pub(super) depends_on: DependsOn,
    /// Whether the query sets its figures beside those of Dini et al. (2016).
    pub is_compared_with_paper: fn(&Query<'_>) -> bool,
    pub(super) build: fn(&Query<'_>) -> Page,
}

/// What a page is made once for: each project, each suite, each technique, or a combination of
/// them. These are not the axes of its chart.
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

/// The argument is what a page takes besides the focus.
#[derive(Clone, Copy, PartialEq)]
pub enum PageArgument {
    Nothing,
    /// It can be kept to the tests of one release, and to one later release.
    ReleaseRange,
    Mutant,
    Test,
    CodeLocation,
}

impl PageArgument {
    /// The option by which the user must name what the page is about.
    pub fn needed_option(self) -> Option<&'static str> {
        match self {
            Self::Nothing | Self::ReleaseRange => None,
            Self::Mutant => Some("--mutant"),
            Self::Test => Some("--test"),
            Self::CodeLocation => Some("--dependency"),
        }
    }
}

/// These are the kinds of project that have a page.
#[derive(Clone, Copy, PartialEq)]
pub enum ProjectKinds {
    Commits,
    /// Releases above all, and commits where they have generated or rerun tests.
    TestsByRelease,
    All,
}

/// A page is the answer to one query: a table, with a title, sentences and perhaps a chart.
#[derive(Default)]
pub struct Page {
    pub title: String,
    /// One computed sentence that answers the spec's question.
    pub answer: String,
    /// What to say between the answer and the evidence.
    pub lead: Prose,
    pub table: Table,
    pub chart: Option<Chart>,
    /// Whether the chart says more than the table does.
    pub is_chart_first: bool,
    /// A page whose chart is worth showing beside this one's.
    pub beside: Option<Link>,
    /// A page whose first rows are worth showing under this one's chart.
    pub below: Option<Link>,
    /// Whether the rows are statements. The explorer then shows only the first column, as a short
    /// tag, and the second, as a whole sentence. Enter follows the link of the sentence.
    pub is_list: bool,
    /// The columns whose links are worth showing beside the table.
    pub previews: Vec<usize>,
    /// What is missing, and how to get it, if the table has no rows.
    pub if_empty: &'static str,
}

impl Page {
    pub(super) fn new(title: impl Into<String>, table: Table) -> Self {
        Self { title: title.into(), table, if_empty: "There is none.", ..Self::default() }
    }

    /// Gives the page its answer. Without one, it says that the answer is not known.
    pub(super) fn answering(self, answer: impl Into<Option<String>>) -> Self {
        let unknown = || "This is not known, as the study does not record it.".into();
        Self { answer: answer.into().unwrap_or_else(unknown), ..self }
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
        axes: PageAxes,
        build: fn(&Query<'_>) -> Page,
    ) -> Self {
        Self {
            name,
            about,
            question: "",
            paper: None,
            credit: published::CREDIT,
            axes,
            argument: PageArgument::Nothing,
            project_kinds: ProjectKinds::Commits,
            has_chart: false,
            needs_only_counts: false,
            tab: None,
            takes_commit: false,
            usual_likeness: None,
            interest: None,
            depends_on: DependsOn::Causes,
            is_compared_with_paper: |_| false,
            build,
        }
    }

    /// Gives the question that the page answers.
    pub(super) const fn asking(self, question: &'static str) -> Self {
        Self { question, ..self }
    }

    /// Lets the explorer open the page on the project and suite for which `interest` is highest.
    pub(super) const fn opening_on(self, interest: fn(&Query<'_>) -> usize) -> Self {
        Self { interest: Some(interest), ..self }
    }

    /// Declares that the page groups tests, by default at that likeness.
    pub(super) const fn grouping_at(self, likeness: Likeness) -> Self {
        Self { usual_likeness: Some(likeness), ..self }
    }

    pub const fn needing_only_counts(self) -> Self {
        Self { needs_only_counts: true, ..self }
    }

    /// Declares that the page has a chart.
    pub(super) const fn charted(self) -> Self {
        Self { has_chart: true, ..self }
    }

    /// Declares that the page repeats that table or figure of a paper, and has a chart.
    pub(super) const fn in_paper(self, number: &'static str) -> Self {
        Self { paper: Some(number), ..self.charted() }
    }

    pub(super) const fn taking_argument(self, argument: PageArgument) -> Self {
        Self { argument, ..self }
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

    pub(super) const fn for_projects(self, project_kinds: ProjectKinds) -> Self {
        let credit = if matches!(project_kinds, ProjectKinds::TestsByRelease) {
            published::releases::CREDIT
        } else {
            self.credit
        };
        Self { project_kinds, credit, ..self }
    }

    /// Credits the page to another paper than Dini et al. (2016).
    pub(super) const fn credited_to(self, credit: &'static str) -> Self {
        Self { credit, ..self }
    }

    /// Declares a page about the tests that were generated for each release of a suite.
    pub(super) const fn of_tests_by_release(
        name: &'static str,
        about: &'static str,
        build: fn(&Query<'_>) -> Page,
    ) -> Self {
        Self::new(name, about, PageAxes::SUITE, build)
            .for_projects(ProjectKinds::TestsByRelease)
            .taking_argument(PageArgument::ReleaseRange)
            .depending_on(DependsOn::Neither)
    }

    /// Cites the table that it repeats, such as "Table IV of Dini et al. (2016)".
    pub fn citation(&self) -> Option<String> {
        Some(format!("{} of {}", self.paper?, self.credit))
    }

    /// The same for a title or a list, such as "Dini 2016, Table IV".
    pub fn short_citation(&self) -> Option<String> {
        Some(format!("{}, {}", published::author_and_year(self.credit), self.paper?))
    }

    pub fn link(&'static self) -> Link {
        Link { route: Route::Page(self), ..Link::default() }
    }

    /// A link to the page about a test, at that revision if the page takes one.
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

    /// The query as the pages answer it: a comparison with the paper is on the paper's terms.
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

    /// Builds the page as people see it, with the project, suite and technique in its title.
    pub fn page(&self, query: &Query<'_>) -> Page {
        let mut page = self.untitled(query);
        page.table = page.table.for_people().with_suites_in_words(&query.suite_labels);
        if self.depends_on == DependsOn::RatioAndCauses {
            for sentence in query.describe_common_commits() {
                page.lead.paragraph().text(Tone::Plain, sentence);
            }
        }
        let in_words = |(key, name): (&str, &str)| match key {
            "suite" => format!("{} tests", query.suite_labels.of(name)),
            "technique" => format!("by {name}"),
            _ => name.to_owned(),
        };
        let mut names: Vec<String> = self.keys(query).into_iter().map(in_words).collect();
        if self.axes.compared_with_suite || self.axes.compared_with_technique {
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

    /// What tells one page of this kind from another, as names of columns with their values.
    fn keys<'a>(&self, query: &Query<'a>) -> Vec<(&'static str, &'a str)> {
        let (axes, focus) = (self.axes, query.focus);
        let mut keys = Vec::new();
        if axes.project {
            keys.push(("project", query.project().name.as_str()));
        }
        if axes.suite {
            keys.push(("suite", query.suite_name(focus.suite)));
        }
        if axes.compared_with_suite {
            keys.push(("other_suite", query.suite_name(focus.compared_with_suite)));
        }
        if axes.technique {
            keys.push(("technique", focus.technique.name()));
        }
        if axes.compared_with_technique {
            keys.push(("other_technique", focus.compared_with_technique.name()));
        }
        keys
    }

    /// A name for the page's file, without an extension, that is safe on any system.
    pub fn stem(&self, query: &Query<'_>) -> String {
        let test = query.detail.test().map(|test| query.wording().test(test));
        let detail =
            test.or(query.detail.location().map(|location| query.wording().location(location)));
        let names = self.keys(query).into_iter().map(|(_, name)| name);
        wording::file_stem([self.name].into_iter().chain(names).chain(detail.as_deref()))
    }

    /// One query for each page of this kind that the study has.
    pub fn queries<'a>(&self, query: &Query<'a>) -> Vec<Query<'a>> {
        let axes = self.axes;
        let mut queries = Vec::new();
        for project in self.covered_projects(query) {
            let suites: Vec<SuiteIndex> =
                query.analysis.project(project).recorded_suite_indexes().collect();
            let suite_choices = choices(&suites, axes.suite, axes.compared_with_suite);
            let technique_choices =
                choices(query.techniques_of(project), axes.technique, axes.compared_with_technique);
            for &(suite, compared_with_suite) in &suite_choices {
                for &(technique, compared_with_technique) in &technique_choices {
                    queries.push(query.led_by(&Link {
                        project: Some(project),
                        suite: Some(suite),
                        technique: Some(technique),
                        compared_with_suite,
                        compared_with_technique,
                        detail: query.detail.clone(),
                        ..Link::default()
                    }));
                }
            }
        }
        queries
    }

    /// The projects that have a page. A page about the whole study is made only once.
    fn covered_projects(&self, query: &Query<'_>) -> Vec<ProjectIndex> {
        let is_of_commits =
            |index: &ProjectIndex| !query.analysis.project(*index).project.is_of_releases();
        let mut projects: Vec<ProjectIndex> = query.project_indexes().collect();
        if self.credit != published::precision::CREDIT {
            projects.retain(|index| *index == query.focus.project || !query.is_set_aside(*index));
        }
        match self.project_kinds {
            ProjectKinds::Commits => projects.retain(is_of_commits),
            // Projects of releases come first.
            ProjectKinds::TestsByRelease => projects.sort_by_key(is_of_commits),
            ProjectKinds::All => {}
        }
        if !self.axes.project {
            projects.truncate(1);
        }
        projects
    }

    /// The pages' tables as one, each row led by the page that it is from.
    pub fn table(&self, queries: &[Query<'_>]) -> Table {
        let mut all = Table::default();
        let table_of = |query| self.untitled(query).table.without(|it| it.is_for_screens_only);
        let tables: Vec<Table> = queries.par_iter().with_max_len(1).map(table_of).collect();
        for (query, mut table) in queries.iter().zip(tables) {
            let keys = self.keys(query);
            table.columns.splice(0..0, keys.iter().map(|(key, _)| Column::text(key)));
            for row in &mut table.rows {
                row.cells.splice(0..0, keys.iter().map(|(_, name)| Cell::from(*name)));
            }
            for note in table.notes.drain(..) {
                if !all.notes.contains(&note) {
                    all.notes.push(note);
                }
            }
            all.append_rows(table);
        }
        all
    }
}

/// The suites or techniques that get a page, each with the one that it is compared with, if any. A
/// comparison gets every unordered pair once.
fn choices<T: Copy>(all: &[T], varies: bool, is_comparison: bool) -> Vec<(T, Option<T>)> {
    if !varies {
        return vec![(all[0], None)];
    }
    let mut choices = Vec::new();
    for (index, &first) in all.iter().enumerate() {
        if is_comparison {
            choices.extend(all[index + 1..].iter().map(|&second| (first, Some(second))));
        } else {
            choices.push((first, None));
        }
    }
    choices
}
