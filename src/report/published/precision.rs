//! The figures of Frankl et al. (2003).

use std::sync::LazyLock;

use serde::Deserialize;

pub const CREDIT: &str = "Frankl et al. (2003)";

/// This is one figure that Frankl et al. (2003) printed.
#[derive(Deserialize)]
struct FranklFigure {
    project: String,
    suite: String,
    technique: String,
    measure: String,
    value: f64,
}

static FIGURES: LazyLock<Vec<FranklFigure>> =
    LazyLock::new(|| super::parsed(include_bytes!("../../../assets/published/frankl-2003.csv")));

pub fn projects() -> impl Iterator<Item = &'static str> {
    FIGURES.iter().filter(|it| it.measure == "pool_size").map(|it| &*it.project)
}

/// The paper's name for the program with so many versions and tests.
pub fn published_name(versions: usize, tests: usize) -> Option<&'static str> {
    let has = |name: &str, measure: &str, count: usize| {
        value(name, "", "", measure) == Some(count as f64)
    };
    projects().find(|name| has(name, "versions", versions) && has(name, "pool_size", tests))
}

pub fn value(project: &str, suite: &str, technique: &str, measure: &str) -> Option<f64> {
    let key = [project, suite, technique, measure];
    FIGURES
        .iter()
        .find(|it| [&it.project, &it.suite, &it.technique, &it.measure] == key)
        .map(|it| it.value)
}
