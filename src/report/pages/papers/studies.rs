//! One page for each of the three papers, which lists its findings, tables and figures.

use super::{costs, dini, precision};
use crate::report::page::{Page, PageAxes, PageSpec, ProjectKinds};
use crate::report::pages::{breakages, flakiness, fragility, generation, suites};
use crate::report::prose::Tone;
use crate::report::published;
use crate::report::query::{Link, Query};
use crate::report::screen::Screen;
use crate::report::table::{Cell, Table, push_row};
use crate::report::terms::DependsOn;

pub static DINI: PageSpec = PageSpec::new(
    "dini-2016",
    "the findings, tables and figures of Dini et al. (2016)",
    PageAxes::STUDY,
    |query| contents(query, published::CREDIT, DINI_EXHIBITS),
)
.asking("Does the type of suite change what is selected?")
.for_projects(ProjectKinds::All)
.shown_as(Screen::Papers, 1, "Dini 2016");
pub static PAYDAR: PageSpec = PageSpec::new(
    "paydar-2019",
    "the findings, tables and figures of Paydar and Azamnouri (2019)",
    PageAxes::STUDY,
    |query| contents(query, published::releases::CREDIT, PAYDAR_EXHIBITS),
)
.asking("How flaky and how fragile are random tests?")
.for_projects(ProjectKinds::All)
.credited_to(published::releases::CREDIT)
.depending_on(DependsOn::Neither)
.shown_as(Screen::Papers, 2, "Paydar 2019");
pub static FRANKL: PageSpec = PageSpec::new(
    "frankl-2003",
    "the findings, tables and figures of Frankl et al. (2003)",
    PageAxes::STUDY,
    |query| contents(query, published::precision::CREDIT, FRANKL_EXHIBITS),
)
.asking("Does tracking edges beat tracking blocks?")
.for_projects(ProjectKinds::All)
.credited_to(published::precision::CREDIT)
.shown_as(Screen::Papers, 3, "Frankl 2003");

/// An exhibit is a table or a figure of a paper, with the page that repeats it.
struct Exhibit {
    /// Its number in the paper, if that is not the one which the page cites.
    number: Option<&'static str>,
    page: &'static PageSpec,
    shows: &'static str,
}

const fn exhibit(page: &'static PageSpec, shows: &'static str) -> Exhibit {
    Exhibit { number: None, page, shows }
}

static DINI_EXHIBITS: &[Exhibit] = &[
    exhibit(&dini::PROJECTS, "The projects, with their lines of code and manual tests."),
    exhibit(&dini::GENERATED, "How many tests were generated, and how many kept compiling."),
    exhibit(&dini::SUITE_COVERAGE, "The branches and classes that each suite covers."),
    exhibit(&dini::RATIOS, "The share of each suite that is selected, by file and by method."),
    exhibit(&dini::CORRELATIONS, "How closely the suites' selections follow each other."),
    exhibit(&dini::DEPENDENCIES, "How many classes and methods a test uses."),
    exhibit(&dini::NO_SELECTION, "The commits that select no test."),
    exhibit(&dini::EXCLUSIVE, "The commits that select from only one of two suites."),
    exhibit(&dini::VARIANT_COVERAGE, "What Randoop's tests cover under other settings."),
    exhibit(&dini::VARIANTS, "The share of those tests that is selected."),
    exhibit(&dini::UNION_COVERAGE, "What manual and generated tests cover together."),
    exhibit(&dini::UNIONS, "The share of those combined suites that is selected."),
    Exhibit { number: Some("Fig. 1"), ..exhibit(&suites::SUITES, "How the suites were made.") },
    exhibit(&dini::CLUSTER_RATIOS, "How many tests use exactly the same classes."),
    exhibit(&dini::ARGUMENTS, "How often Randoop found no arguments for a method."),
];

static PAYDAR_EXHIBITS: &[Exhibit] = &[
    Exhibit {
        number: Some("Table 1"),
        ..exhibit(&generation::OVERVIEW, "The libraries, and how many releases each has.")
    },
    exhibit(&generation::GENERATION, "The share of each release's classes that got a test."),
    exhibit(&generation::UNTESTED, "The classes that got no test."),
    exhibit(&flakiness::FLAKINESS, "How many of the tests are flaky."),
    exhibit(&flakiness::BY_CLASS, "The classes whose tests are flaky."),
    exhibit(&breakages::ERRORS, "The compiler's most frequent errors in broken tests."),
    exhibit(&generation::OVERVIEW, "The longest run of releases that breaks no test."),
    exhibit(&fragility::FRAGILITY, "The tests of each release that break at each later one."),
];

static FRANKL_EXHIBITS: &[Exhibit] = &[
    exhibit(&precision::PRECISION, "The programs, and the share selected of their suites."),
    exhibit(&costs::COSTS, "The time to select and test, against running every test."),
    exhibit(&precision::ADEQUATE, "Block against edge, on suites that cover every branch."),
    exhibit(&precision::RANDOM, "Block against edge, on random suites of the same size."),
    exhibit(&precision::HYPOTHESES, "Four statistical tests of whether the shares differ."),
];

impl Exhibit {
    fn link(&self, _query: &Query<'_>) -> Link {
        self.page.link().beside_published()
    }
}

fn contents(query: &Query<'_>, credit: &str, exhibits: &[Exhibit]) -> Page {
    let mut table = Table::new(&["tag", "sentence"]);
    for exhibit in exhibits {
        let sentence = Cell::from(exhibit.shows).to(exhibit.link(query));
        push_row!(table, exhibit.number.or(exhibit.page.paper), sentence).tone = Some(Tone::Quiet);
    }
    Page { is_list: true, ..Page::new(credit, table) }
}
