//! Data for the benchmarks in `benches/`. It is built only with the feature `bench`.

mod flat;
mod groups;
mod program;
mod suite;

use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;
use suite::Model;

use crate::report::published;
use crate::store;
use crate::study::{Project, Study};

const COMMITS: usize = 100;
const SUITES: [&str; 6] = ["mwt", "rgt", "rgt-b", "rgt-c", "rgt-d", "sgt"];

/// The hidden commands that the benchmarks use.
#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a made-up study of the size of Dini et al. (2016)
    Synthesise {
        study: PathBuf,
        #[command(flatten)]
        size: Size,
    },
    /// Write a made-up study's runs, dependencies and changes as CSV tables
    Flatten { study: PathBuf, folder: PathBuf },
    /// Time the map of groups for each large suite of a study
    Groups { study: PathBuf },
}

/// How large a made-up study is.
#[derive(Clone, Copy, clap::Args)]
pub struct Size {
    /// So many times the paper's commits
    #[arg(long, default_value_t = 1.0)]
    commits: f64,
    /// So many times the paper's tests
    #[arg(long, default_value_t = 1.0)]
    tests: f64,
    #[arg(long, default_value_t = 2016)]
    seed: u64,
}

pub fn run(command: Command) -> Result<()> {
    match command {
        Command::Synthesise { study, size } => store::export(&synthesise(size)?, &study),
        Command::Flatten { study, folder } => flat::write(&store::open(&study)?, &folder),
        Command::Groups { study } => groups::time(&store::open(&study)?),
    }
}

fn synthesise(size: Size) -> Result<Study> {
    let names: Vec<(u64, &str)> = (0..).zip(published::projects()).collect();
    let projects = names.into_par_iter().map(|(nth, name)| project(name, size, size.seed + nth));
    Ok(Study { projects: projects.collect::<Result<_>>()? })
}

fn project(name: &str, size: Size, seed: u64) -> Result<Project> {
    let mut random = fastrand::Rng::with_seed(seed);
    let figure = |suite, technique, measure| published::value(name, suite, technique, measure);
    let most = ["mwt", "sgt"].map(|suite| figure(suite, "file", "dependencies_max").unwrap_or(0.0));
    let classes =
        (figure("", "", "lines_of_code").unwrap_or(0.0) / 100.0).max(1.25 * most[0].max(most[1]));
    let models = SUITES
        .iter()
        .filter_map(|suite| Model::new(name, suite, classes as usize, size.tests, &mut random));
    let models: Vec<Model> = models.collect();

    let quiet = figure("rgt", "file", "no_selection_pct").unwrap_or(0.0) / 100.0;
    let reach = figure("rgt", "file", "selection_ratio_pct").unwrap_or(0.0) / 100.0;
    let edited = |_| {
        if random.f64() < quiet {
            Vec::new()
        } else {
            models[1].classes_that_reach(2.0 * reach * random.f64(), &mut random)
        }
    };
    let edited: Vec<Vec<usize>> =
        (1..(COMMITS as f64 * size.commits) as usize).map(edited).collect();
    let (mut project, commits) =
        program::history(name, classes as usize, models[0].tests(), &edited, &mut random);
    for model in &models {
        project.suites.push(model.record(&commits, &mut random)?);
    }
    Ok(project)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::measure::{Series, dependency_counts};
    use crate::select::Technique;

    #[test]
    fn a_made_up_project_repeats_and_has_the_published_dependencies_and_is_sound() {
        let make = || project("codec", Size { commits: 0.3, tests: 0.2, seed: 0 }, 1).unwrap();
        let project = make();
        assert!(project == make());
        project.check_consistency().unwrap();
        let (suite, ignored) = (&project.suites[1], [].into());
        let all = dependency_counts(&project, suite, &ignored);
        let mean = all.iter().map(|it| it.classes as f64).sum::<f64>() / all.len() as f64;
        assert!(all.len() == 505 && (mean - 9.2).abs() < 0.7, "{} tests, {mean}", all.len());
        for (position, counts) in Series::of(&project, suite, &ignored).known(Technique::FILE) {
            assert_eq!(counts.selected.tests, suite.tests.runs_at(position).count());
        }
    }
}
