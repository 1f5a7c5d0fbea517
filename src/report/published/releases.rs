//! The figures of Paydar and Azamnouri (2019).

use std::sync::LazyLock;

use serde::Deserialize;

use crate::study::{GeneratorKind, Suite};

pub const CREDIT: &str = "Paydar and Azamnouri (2019)";

/// This is one figure that Paydar and Azamnouri (2019) printed.
#[derive(Deserialize)]
pub struct PaydarFigure {
    pub project: String,
    pub source_version: String,
    pub target_version: String,
    pub measure: String,
    pub value: u64,
}

pub static FIGURES: LazyLock<Vec<PaydarFigure>> =
    LazyLock::new(|| super::parsed(include_bytes!("../../../assets/published/paydar-2019.csv")));

/// The paper's projects, with its row for all of them last.
pub fn projects() -> impl Iterator<Item = &'static str> {
    let rows = FIGURES.iter().filter(|it| it.measure == "generation_success_mean_pct");
    rows.map(|figure| &*figure.project)
}

/// The paper's name for the project whose classes Randoop has tested here.
pub fn published_name(suite: &Suite) -> Option<&'static str> {
    if suite.generator() != Some(GeneratorKind::Random) {
        return None;
    }
    let class = &suite.tests_by_release.values().next()?.classes.first()?.name;
    let package = class.strip_prefix("org.apache.commons.")?;
    projects()
        .find(|name| name.strip_suffix("-releases").is_some_and(|name| package.starts_with(name)))
}

pub fn value(project: &str, measure: &str) -> Option<u64> {
    FIGURES.iter().find(|it| it.project == project && it.measure == measure).map(|it| it.value)
}

/// The fragility of the tests of one release at a later one.
pub fn fragility_pct(project: &str, source: &str, target: &str) -> Option<u64> {
    let key = [project, source, target, "fragility_pct"];
    let is_wanted = |it: &&PaydarFigure| {
        [&it.project, &it.source_version, &it.target_version, &it.measure] == key
    };
    FIGURES.iter().find(is_wanted).map(|it| it.value)
}
