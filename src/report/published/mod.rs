//! The tables of Dini et al. (2016). They are shown beside measured figures, never among them.

pub mod precision;
pub mod releases;

use std::sync::LazyLock;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::study::Project;

pub const CREDIT: &str = "Dini et al. (2016)";
/// The name of a row of averages, in the paper's tables as in ours.
pub const AVERAGE: &str = "average";
/// The length of each of the paper's windows.
const COMMITS_STUDIED: usize = 100;
/// Two windows end at an id that no repository has today. That of Collections is misprinted. Pool's
/// commit here is the first with exactly the lines of code that Table I gives.
const LAST_COMMITS_TODAY: [(&str, &str); 2] = [("coll", "c87eeaa4"), ("pool", "6ce34237")];

/// This is one figure that Dini et al. (2016) printed, with the table that holds it.
#[derive(Deserialize)]
pub struct DiniFigure {
    pub table: String,
    pub project: String,
    pub suite: String,
    pub technique: String,
    pub measure: String,
    pub value: String,
}

pub static FIGURES: LazyLock<Vec<DiniFigure>> =
    LazyLock::new(|| parsed(include_bytes!("../../../assets/published/dini-2016.csv")));

/// Shortens a credit such as "Dini et al. (2016)" to "Dini 2016".
pub fn author_and_year(credit: &str) -> String {
    let mut words = credit.split(' ');
    let author = words.next().unwrap_or_default();
    let year = words.next_back().unwrap_or_default().trim_matches(['(', ')']);
    format!("{author} {year}")
}

fn parsed<T: DeserializeOwned>(csv: &[u8]) -> Vec<T> {
    let rows = csv::Reader::from_reader(csv).into_deserialize();
    rows.collect::<Result<_, _>>().expect("the built-in table is well-formed")
}

/// Each project with the last commit of its window.
fn windows() -> impl Iterator<Item = (&'static str, &'static str)> {
    let ends = FIGURES.iter().filter(|figure| figure.measure == "last_commit");
    ends.map(|figure| (&*figure.project, &*figure.value))
}

pub fn projects() -> impl Iterator<Item = &'static str> {
    windows().map(|(project, _)| project)
}

/// The paper's name for a project that covers one of its windows: as many commits, up to the same
/// last one. A like name is not enough.
pub fn published_name(project: &Project) -> Option<&'static str> {
    if project.revisions.len() != COMMITS_STUDIED {
        return None;
    }
    let last = &project.revisions.last()?.id;
    let mut ends = windows().chain(LAST_COMMITS_TODAY);
    ends.find(|(_, commit)| last.starts_with(commit)).map(|(project, _)| project)
}

pub fn value(project: &str, suite: &str, technique: &str, measure: &str) -> Option<f64> {
    let is_wanted = |it: &&DiniFigure| {
        [&it.project, &it.suite, &it.technique, &it.measure] == [project, suite, technique, measure]
    };
    FIGURES.iter().find(is_wanted)?.value.parse().ok()
}
