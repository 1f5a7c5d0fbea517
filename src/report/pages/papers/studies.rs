//! One page for each of the three papers, which lists its findings, tables and figures.

use super::claims::{Claim, Verdict, claims_of};
use super::pools::{Pool, pools};
use super::{costs, dini, precision};
use crate::measure::{Adequacy, Ratio};
use crate::report::page::{Page, PageAxes, PageSpec, ProjectKinds};
use crate::report::pages::{breakages, flakiness, fragility, generation, suites};
use crate::report::prose::Tone;
use crate::report::published;
use crate::report::query::{Link, Query};
use crate::report::screen::Screen;
use crate::report::table::column::{Column, UnitOfMeasure};
use crate::report::table::{Cell, Table};
use crate::report::terms::DependsOn;
use crate::text;

pub static DINI: PageSpec = PageSpec {
    is_compared_with_paper: |_| true,
    ..PageSpec::new(
        "dini-2016",
        "the findings, tables and figures of Dini et al. (2016)",
        PageAxes::STUDY,
        |query| DINI_PAPER.page(query),
    )
}
.asking("Does the type of suite matter for selection?")
.for_projects(ProjectKinds::All)
.shown_as(Screen::Papers, 1, "Dini 2016");
pub static PAYDAR: PageSpec = PageSpec::new(
    "paydar-2019",
    "the findings, tables and figures of Paydar and Azamnouri (2019)",
    PageAxes::STUDY,
    |query| PAYDAR_PAPER.page(query),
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
    |query| FRANKL_PAPER.page(query),
)
.asking("Does tracking edges beat tracking blocks?")
.for_projects(ProjectKinds::All)
.credited_to(published::precision::CREDIT)
.shown_as(Screen::Papers, 3, "Frankl 2003");

const MORE_PROJECTS: &str =
    "An average skips projects that lack a published figure. The sign test (p) counts them too.";

/// A paper is what the page of one of the three studies is made from, besides its claims.
struct Paper {
    credit: &'static str,
    exhibits: &'static [Exhibit],
    /// How many projects it studied.
    projects: fn() -> usize,
    /// A sentence on how its figures differ from those of other pages, if they do.
    terms: &'static str,
    /// A sentence for a study that has none of its projects.
    where_to_find: &'static str,
}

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

static DINI_PAPER: Paper = Paper {
    credit: published::CREDIT,
    exhibits: DINI_EXHIBITS,
    projects: || published::projects().count(),
    terms: " Shares are by its ratio, which skips commits that select nothing.",
    where_to_find: "`rtscope --sample` has all of its projects.",
};
static PAYDAR_PAPER: Paper = Paper {
    credit: published::releases::CREDIT,
    exhibits: PAYDAR_EXHIBITS,
    projects: || published::releases::projects().filter(|name| *name != "all").count(),
    terms: "",
    where_to_find: "`rtscope --sample` has two of its libraries.",
};
static FRANKL_PAPER: Paper = Paper {
    credit: published::precision::CREDIT,
    exhibits: FRANKL_EXHIBITS,
    projects: || published::precision::projects().count(),
    terms: "",
    where_to_find: "sample-data/siemens.db, in rtscope's source, has seven of its programs.",
};

/// A link to the page with the published figures. A page that is about one suite opens on the one
/// that it has most to say about, and on one of the paper's projects if there is any.
pub fn link_to_example(query: &Query<'_>, page: &'static PageSpec) -> Link {
    let mut link = page.link();
    if page.axes.suite && page.credit == published::precision::CREDIT {
        let rank = |pool: &Pool<'_>| {
            let points = pool.sampled.points.iter();
            let differing = points.filter(|it| precision::gap(it, Adequacy::Branches) != 0.0);
            (pool.published_name().is_some(), differing.count())
        };
        if let Some(pool) = pools(query).into_iter().max_by_key(rank) {
            link = pool.query.link_to(page);
        }
    } else if page.axes.suite {
        let rank = |query: &Query<'_>| {
            let is_published = published::releases::published_name(query.suite()).is_some();
            let interest = page.interest.map_or(0, |interest| interest(query));
            (is_published, query.project().is_of_releases(), interest)
        };
        if let Some(query) = page.queries(query).into_iter().max_by_key(rank) {
            link = query.link_to(page);
        }
    }
    link.beside_published()
}

fn columns_for_scripts() -> impl Iterator<Item = Column> {
    let holds = "The projects in which every condition of the finding holds.";
    let p = |name| {
        Column::new(
            name,
            UnitOfMeasure::Probability,
            "The p-value of a sign test across the projects.",
        )
    };
    let columns = [
        Column::text("id"),
        Column::text("verdict"),
        Column::count("holds_in", holds),
        Column::count("projects", "The paper's projects that have the figures."),
        p("sign_p"),
        Column::text("pooled_verdict"),
        Column::count("pooled_holds_in", holds),
        p("pooled_sign_p"),
    ];
    columns.into_iter().map(|column| Column { is_for_scripts_only: true, ..column })
}

fn cells_for_scripts(claim: &Claim) -> [Cell; 8] {
    let (own, pooled) = (claim.support.as_ref(), claim.pooled.as_ref());
    [
        claim.id.into(),
        claim.verdict.label().into(),
        own.map(|it| it.holds_in).into(),
        own.map(|it| it.projects).into(),
        own.and_then(|it| it.p).into(),
        pooled.map(|it| it.verdict.label()).into(),
        pooled.map(|it| it.holds_in).into(),
        pooled.and_then(|it| it.p).into(),
    ]
}

impl Paper {
    /// Lists the findings with their verdicts, and then the tables and figures.
    fn page(&self, query: &Query<'_>) -> Page {
        let mut table = Table::new(&["tag", "sentence"]);
        table.columns.extend(columns_for_scripts());
        let claims = claims_of(query, self.credit);
        let mut projects: Vec<String> = Vec::new();
        for claim in &claims {
            let sentence =
                format!("{} {}{}", claim.finding, claim.figures, claim.describe_support());
            let sentence = Cell::from(sentence).to(claim.evidence.clone());
            let cells = [claim.verdict.label().into(), sentence]
                .into_iter()
                .chain(cells_for_scripts(claim));
            table.push(cells).tone = Some(claim.verdict.tone());
            projects.extend(claim.projects.iter().cloned());
        }
        projects.sort();
        projects.dedup();
        for exhibit in self.exhibits {
            let mut link = link_to_example(query, exhibit.page);
            if exhibit.page.shows_ratio() {
                link.ratio = Some(Ratio::Paper);
            }
            let (number, sentence) =
                (exhibit.number.or(exhibit.page.paper), Cell::from(exhibit.shows));
            let mut cells = vec![number.into(), sentence.to(link)];
            cells.resize(table.columns.len(), Cell::default());
            table.push(cells).tone = Some(Tone::Quiet);
        }

        let mut page = Page { is_list: true, ..Page::new(self.credit, table) };
        if projects.is_empty() {
            let findings = text::count(claims.len(), "finding");
            page.answer =
                format!("This study lacks the data to check any of the paper's {findings}.");
            page.explain(self.where_to_find.into());
        } else {
            page.answer = count_verdicts(&claims);
            page.explain(format!(
                "Compared on {} of its {} projects: {}.{}",
                projects.len(),
                (self.projects)(),
                text::enumerate(&projects),
                self.terms
            ));
            if claims.iter().any(Claim::is_tested_on_more_projects) {
                page.explain(MORE_PROJECTS.into());
            }
        }
        page
    }
}

/// Such as "Of the paper's 9 findings, 7 are repeated here and 2 are partly repeated."
fn count_verdicts(claims: &[Claim]) -> String {
    let count = |verdict| claims.iter().filter(|claim| claim.verdict == verdict).count();
    let are = |count: usize| if count == 1 { "1 is".into() } else { format!("{count} are") };
    let mut parts = vec![match count(Verdict::Repeated) {
        0 => "none is fully repeated here".into(),
        repeated => format!("{} repeated here", are(repeated)),
    }];
    for (verdict, words) in [
        (Verdict::Partly, "partly repeated"),
        (Verdict::NotRepeated, "not repeated"),
        (Verdict::NotMeasured, "not measured"),
    ] {
        if count(verdict) > 0 {
            parts.push(format!("{} {words}", are(count(verdict))));
        }
    }
    format!("Of the paper's {}, {}.", text::count(claims.len(), "finding"), text::enumerate(&parts))
}
