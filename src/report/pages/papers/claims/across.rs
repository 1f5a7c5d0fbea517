//! Whether a finding about an average also holds from project to project.

use super::Verdict;
use crate::measure::statistics::differences::sign_test;
use crate::report::across_projects::average::AcrossProjects;
use crate::report::table::column::UnitOfMeasure;

/// With fewer, even a finding that holds in all could be chance, at the level of 5%.
const MIN_PROJECTS: usize = 5;

/// The figures by which a finding is judged: their averages, and those of each of the paper's projects.
pub(super) struct ProjectFigures {
    pub averages: Vec<f64>,
    each: Vec<Vec<f64>>,
}

/// A finding's support is its verdict on the averages, and how many projects bear it out.
#[derive(Debug, Clone, PartialEq)]
pub struct Support {
    pub verdict: Verdict,
    /// The projects in which every condition holds.
    pub holds_in: usize,
    pub projects: usize,
    /// The largest p-value that the sign test gives for a condition. `None` with too few projects.
    pub p: Option<f64>,
}

impl ProjectFigures {
    /// `None` if an average is unknown. A project counts by itself even if the paper lacks some of
    /// its figures, which keeps it out of the averages.
    pub fn of(figures: &AcrossProjects) -> Option<Self> {
        let averages =
            (0..figures.measure_keys.len()).map(|key| figures.average(key).value.number());
        let rows = figures.rows.iter().filter(|row| row.published_name.is_some());
        let each = rows.filter_map(|row| row.cells.iter().map(|it| it.value.number()).collect());
        Some(Self { averages: averages.collect::<Option<_>>()?, each: each.collect() })
    }

    pub fn derived(self, derive: impl Fn(&[f64]) -> Vec<f64>) -> Self {
        Self {
            averages: derive(&self.averages),
            each: self.each.iter().map(|it| derive(it)).collect(),
        }
    }

    pub fn support(&self, conditions: fn(&[f64]) -> Vec<bool>) -> Support {
        let on_average = conditions(&self.averages);
        let each: Vec<Vec<bool>> = self.each.iter().map(|figures| conditions(figures)).collect();
        let holding = |condition: usize| each.iter().filter(|project| project[condition]).count();
        let weakest = (0..on_average.len()).map(holding).min().unwrap_or(0);
        Support {
            verdict: Verdict::of(&on_average),
            holds_in: each.iter().filter(|project| !project.contains(&false)).count(),
            projects: each.len(),
            p: (each.len() >= MIN_PROJECTS).then(|| sign_test(weakest, each.len())),
        }
    }
}

impl Support {
    /// Such as "7 of 8 projects (p 0.035)".
    pub(super) fn describe(&self) -> String {
        let test = self.p.map(|p| format!(" (p {})", UnitOfMeasure::Probability.show(p)));
        format!("{} of {} projects{}", self.holds_in, self.projects, test.unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_weakest_condition_gives_the_p_value_and_a_project_counts_only_if_all_hold() {
        let are_small = |figures: &[f64]| figures.iter().map(|figure| *figure < 10.0).collect();
        let mut each = vec![vec![1.0, 1.0]; 8];
        (each[0][0], each[1][1]) = (20.0, 10.0);
        let mut figures = ProjectFigures { averages: vec![3.0, 12.0], each };
        // Of the 256 ways for eight tosses to fall, nine have seven heads or more.
        let expected =
            Support { verdict: Verdict::Partly, holds_in: 6, projects: 8, p: Some(9.0 / 256.0) };
        assert_eq!(figures.support(are_small), expected);
        figures.each.truncate(MIN_PROJECTS - 1);
        assert_eq!(figures.support(are_small).describe(), "2 of 4 projects");
    }
}
