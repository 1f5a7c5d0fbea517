//! A kind of page, and the page that it makes for a query.

use rayon::prelude::*;

use super::chart::Chart;
use super::column::Column;
use super::prose::{Prose, Tone};
use super::published;
use super::query::{Detail, Focus, Link, Query};
use super::table::{Cell, Table};
use super::terms::DependsOn;
use super::wording;
use crate::select::Technique;
use crate::study::{Name, Position};

pub const NO_COMMITS: &str = "that needs a project of commits, and there are only releases here; `rtscope report fragility` shows those";

pub struct Topic {
    /// For `report`, `plot` and `--screen`.
    pub name: &'static str,
    pub about: &'static str,
    /// Its number in the paper that it repeats.
    pub paper: Option<&'static str>,
    pub credit: &'static str,
    pub grain: Grain,
    pub needs: Needs,
    pub covers: Covers,
    pub has_chart: bool,
    /// Whether `--commit` can keep it to one revision.
    pub takes_commit: bool,
    pub(super) depends_on: DependsOn,
    /// Whether the query sets its figures beside those of Dini et al. (2016).
    pub is_compared_with_paper: fn(&Query<'_>) -> bool,
    pub(super) build: fn(&Query<'_>) -> Page,
}

/// The parts of the focus that a page depends on.
#[derive(Clone, Copy, PartialEq)]
pub struct Grain {
    pub project: bool,
    pub suite: bool,
    pub technique: bool,
    pub rival_suite: bool,
    pub rival_technique: bool,
}

impl Grain {
    pub const STUDY: Self = Self {
        project: false,
        suite: false,
        technique: false,
        rival_suite: false,
        rival_technique: false,
    };
    pub const PROJECT: Self = Self { project: true, ..Self::STUDY };
    pub const TECHNIQUE: Self = Self { technique: true, ..Self::PROJECT };
    pub const SUITE: Self = Self { suite: true, ..Self::PROJECT };
    pub const SERIES: Self = Self { technique: true, ..Self::SUITE };
    pub const TWO_SUITES: Self = Self { rival_suite: true, ..Self::SERIES };
    pub const TWO_TECHNIQUES: Self = Self { rival_technique: true, ..Self::SERIES };

    /// Whether the two lead to the same page.
    pub fn is_same(self, a: Focus, b: Focus) -> bool {
        (!self.project || a.project == b.project)
            && (!self.suite || a.suite == b.suite)
            && (!self.technique || a.technique == b.technique)
            && (!self.rival_suite || a.rival_suite == b.rival_suite)
            && (!self.rival_technique || a.rival_technique == b.rival_technique)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Needs {
    Nothing,
    /// It can be kept to the tests of one release, and to one later release.
    AnySpan,
    Test,
    Spot,
}

/// The projects that a topic has pages for.
#[derive(Clone, Copy, PartialEq)]
pub enum Covers {
    Commits,
    /// Releases above all, and commits where they have generated or rerun tests.
    Cohorts,
    All,
}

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

    /// If it has such a column. Its link, if no other cell has one, is lost.
    pub(super) fn remove_column(&mut self, name: &str) {
        let Some(gone) = self.table.columns.iter().position(|it| it.name == name) else { return };
        self.table.columns.remove(gone);
        self.table.rows.iter_mut().for_each(|row| drop(row.cells.remove(gone)));
        let marks =
            self.chart.iter_mut().flat_map(|it| &mut it.panels).flat_map(|it| &mut it.marks);
        for column in marks.map(|mark| &mut mark.cell.1).chain(&mut self.previews) {
            *column -= usize::from(*column > gone);
        }
    }
}

impl PartialEq for Topic {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl std::fmt::Debug for Topic {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.name)
    }
}

impl Topic {
    pub(super) const fn new(
        name: &'static str,
        about: &'static str,
        grain: Grain,
        build: fn(&Query<'_>) -> Page,
    ) -> Self {
        Self {
            name,
            about,
            paper: None,
            credit: published::CREDIT,
            grain,
            needs: Needs::Nothing,
            covers: Covers::Commits,
            has_chart: false,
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

    pub(super) const fn needing(self, needs: Needs) -> Self {
        Self { needs, ..self }
    }

    pub(super) const fn taking_commit(self) -> Self {
        Self { takes_commit: true, ..self }
    }

    pub(super) const fn depending_on(self, depends_on: DependsOn) -> Self {
        Self { depends_on, ..self }
    }

    pub(super) const fn covering(self, covers: Covers) -> Self {
        let credit = if matches!(covers, Covers::Cohorts) {
            published::releases::CREDIT
        } else {
            self.credit
        };
        Self { covers, credit, ..self }
    }

    pub(super) const fn after(self, credit: &'static str) -> Self {
        Self { credit, ..self }
    }

    pub(super) const fn of_cohorts(
        name: &'static str,
        about: &'static str,
        build: fn(&Query<'_>) -> Page,
    ) -> Self {
        Self::new(name, about, Grain::SUITE, build)
            .covering(Covers::Cohorts)
            .needing(Needs::AnySpan)
            .depending_on(DependsOn::Neither)
    }

    /// Such as "Table IV of Dini et al. (2016)".
    pub fn citation(&self) -> Option<String> {
        Some(format!("{} of {}", self.paper?, self.credit))
    }

    pub fn link(&'static self) -> Link {
        Link { topic: Some(self), ..Link::default() }
    }

    /// To its page about a test: at that revision, if the topic can be kept to one.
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

    /// Without the project, suite and technique in its title.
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
        let names: Vec<&str> = self.keys(query).into_iter().map(|(_, name)| name).collect();
        let is_pair = self.grain.rival_suite || self.grain.rival_technique;
        // The title of a comparison names its sides itself.
        match if is_pair { &names[..1] } else { &names[..] } {
            [] => {}
            names => page.title += &format!(" · {}", names.join(", ")),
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
        let keys = [
            (grain.project, "project", &*query.project().name),
            (grain.suite, "suite", query.suite_name(focus.suite)),
            (grain.rival_suite, "other_suite", query.suite_name(focus.rival_suite)),
            (grain.technique, "technique", focus.technique.name()),
            (grain.rival_technique, "other_technique", focus.rival_technique.name()),
        ];
        keys.into_iter()
            .filter(|(applies, ..)| *applies)
            .map(|(_, key, name)| (key, name))
            .collect()
    }

    /// A file's name without its extension, safe on any system.
    pub fn stem(&self, query: &Query<'_>) -> String {
        let test = query.detail.test().map(|test| wording::short_name(test));
        let detail = test.or(query.detail.spot().map(wording::spot));
        let names = self.keys(query).into_iter().map(|(_, name)| name);
        wording::file_stem([self.name].into_iter().chain(names).chain(detail.as_deref()))
    }

    /// One query for each page that the topic has in the study.
    pub fn queries<'a>(&self, query: &Query<'a>) -> Vec<Query<'a>> {
        let grain = self.grain;
        let is_of_releases =
            |index: &usize| query.analysis.subjects[*index].project.is_of_releases();
        let mut projects: Vec<usize> = (0..query.analysis.subjects.len()).collect();
        match self.covers {
            Covers::Commits => projects.retain(|index| !is_of_releases(index)),
            Covers::Cohorts => projects.sort_by_key(|index| !is_of_releases(index)),
            Covers::All => {}
        }
        projects.truncate(if grain.project { usize::MAX } else { 1 });
        let mut all = Vec::new();
        for project in projects {
            let suites = query.analysis.subjects[project].project.suites.len();
            let own = query.techniques_of(project);
            let techniques = pairs(own.len(), grain.technique, grain.rival_technique);
            for (suite, rival_suite) in pairs(suites, grain.suite, grain.rival_suite) {
                for &(technique, rival) in &techniques {
                    let named = |index: usize| -> Technique { own[index] };
                    all.push(query.led_by(&Link {
                        project: Some(project),
                        rival_suite,
                        rival_technique: rival.map(named),
                        detail: query.detail.clone(),
                        ..Link::default().suite(suite).technique(named(technique))
                    }));
                }
            }
        }
        all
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
        all.move_appended_columns();
        all
    }
}

/// The indexes to go through, each with every later one if it needs a rival.
fn pairs(count: usize, varies: bool, has_rival: bool) -> Vec<(usize, Option<usize>)> {
    match (varies, has_rival) {
        (false, _) => vec![(0, None)],
        (true, false) => (0..count).map(|index| (index, None)).collect(),
        (true, true) => {
            (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, Some(b)))).collect()
        }
    }
}
