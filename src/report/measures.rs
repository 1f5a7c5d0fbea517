//! Every figure of a suite, one a row, under the names that published tables use.

use super::listings::{RATIOS, Scope};
use super::table::{Cell, Table, push_row};
use crate::measure::{self, Coverage, DependencyCounts, Series};
use crate::select::Technique;
use crate::study::{Project, Suite, fact};

type Figures = Vec<(&'static str, Cell)>;

pub fn measures(scope: &Scope<'_>) -> Table {
    let mut table = Table::new(&["project", "suite", "technique", "measure", "value"]);
    let is_narrowed = scope.techniques.len() < Technique::ALL.len();
    for suites in scope.suites.chunk_by(|a, b| a.0.name == b.0.name) {
        let project = suites[0].0;
        let mut add = |suite: Option<&str>, technique: Option<Technique>, figures: Figures| {
            for (name, value) in figures.into_iter().filter(|_| technique.is_some() || !is_narrowed)
            {
                push_row!(
                    table,
                    &*project.name,
                    suite,
                    technique.map(Technique::name),
                    name,
                    value
                );
            }
        };
        for &(_, suite) in suites {
            let series = Series::of(project, suite, &scope.ignored);
            for &technique in &scope.techniques {
                add(
                    Some(&suite.name),
                    Some(technique),
                    of_selection(project, suite, &series, technique),
                );
            }
            add(Some(&suite.name), None, of_suite(project, suite));
        }
        let lines = project.last_built().and_then(|last| project.revisions[last].lines_of_code);
        let all = lines.map(|lines| u64::from(lines.main) + u64::from(lines.tests));
        let main = lines.map(|lines| u64::from(lines.main));
        add(None, None, vec![("lines_of_code", all.into()), ("main_lines_of_code", main.into())]);
    }
    table
}

fn of_selection(
    project: &Project,
    suite: &Suite,
    series: &Series,
    technique: Technique,
) -> Figures {
    let dependencies = DependencyCounts::of(project, suite, technique);
    let ratios = RATIOS.iter().map(|ratio| (ratio.name, (ratio.value)(series, technique).into()));
    let mut figures: Figures = ratios.collect();
    figures.extend([
        ("selections", series.selections(technique).into()),
        ("dependencies_max", dependencies.max().map(|max| max as u64).into()),
        ("dependencies_mean", dependencies.mean().into()),
        ("dependencies_sd", dependencies.sample_standard_deviation().into()),
        ("libraries", measure::libraries(project, suite).into()),
    ]);
    if technique == Technique::File {
        let clusters = project.last_of(suite).map(|last| measure::clusters(suite, last));
        let ratio =
            clusters.and_then(|all| measure::percent(all.len() as f64, all.concat().len() as f64));
        figures.push(("cluster_ratio", ratio.map(|percent| percent / 100.0).into()));
    }
    figures
}

fn of_suite(project: &Project, suite: &Suite) -> Figures {
    let runs = project
        .last_of(suite)
        .map(|last| suite.tests.at(last).map(|(_, run)| run).collect::<Vec<_>>());
    let sum = |part: fn(&crate::study::Run) -> Option<u32>| -> Option<u64> {
        runs.as_ref()?.iter().map(|run| part(run).map(u64::from)).sum()
    };
    let coverage = Coverage::of(project, suite);
    let mut figures: Figures = vec![
        ("test_classes", runs.as_ref().map(Vec::len).into()),
        ("test_methods", sum(|run| Some(run.cases?.total)).into()),
        ("run_ms", sum(|run| run.duration_ms).into()),
        ("branch_coverage_pct", coverage.and_then(|all| all.branches.percent()).into()),
        ("class_coverage_pct", coverage.and_then(|all| all.classes.percent()).into()),
    ];
    if let Some(generated) = suite.number(fact::TESTS) {
        figures.extend([
            ("tests_generated", generated.into()),
            ("tests_sampled", suite.number(fact::SAMPLE).unwrap_or(generated).into()),
            ("tests_compiled", suite.always_compiling().into()),
            ("tests_failing_where_written", failing_where_written(project, suite).into()),
        ]);
    }
    if let Some(chosen) = suite.number(fact::METHODS_CHOSEN) {
        let without = suite.number(fact::METHODS_WITHOUT_ARGUMENTS);
        let share = without.and_then(|without| measure::percent(without as f64, chosen as f64));
        figures.push(("no_arguments_pct", share.into()));
    }
    figures
}

fn failing_where_written(project: &Project, suite: &Suite) -> Option<usize> {
    let written = project.written_at(suite)?;
    Some(suite.tests.at(written).filter(|(_, run)| run.outcome.is_failure()).count())
}

pub fn coverage(scope: &Scope<'_>) -> Table {
    let mut table = Table::new(&[
        "project",
        "suite",
        "branch_coverage_pct",
        "class_coverage_pct",
        "branches_covered",
        "branches",
        "classes_covered",
        "classes",
    ]);
    for &(project, suite) in &scope.suites {
        let coverage = Coverage::of(project, suite);
        let (branches, classes) = coverage.map(|all| (all.branches, all.classes)).unzip();
        push_row!(
            table,
            &*project.name,
            &*suite.name,
            branches.and_then(|each| each.percent()),
            classes.and_then(|each| each.percent()),
            branches.map(|each| each.reached),
            branches.map(|each| each.all),
            classes.map(|each| each.reached),
            classes.map(|each| each.all),
        );
    }
    table
}

pub fn suites(scope: &Scope<'_>) -> Table {
    let mut table = Table::new(&[
        "project",
        "suite",
        "kind",
        "commits",
        "tests",
        "generated",
        "kept",
        "failing",
        "provenance",
    ]);
    for &(project, suite) in &scope.suites {
        let generated = suite.number(fact::TESTS);
        let provenance = suite.provenance.iter().map(|(key, value)| format!("{key}={value}"));
        push_row!(
            table,
            &*project.name,
            &*suite.name,
            &*suite.kind,
            suite.recorded,
            project.last_of(suite).map(|last| suite.tests.at(last).count()),
            generated,
            generated.map(|_| suite.always_compiling()),
            failing_where_written(project, suite),
            provenance.collect::<Vec<_>>().join("; "),
        );
    }
    table
}

/// Each time that a test stopped compiling.
pub fn broken(scope: &Scope<'_>) -> Table {
    let mut table =
        Table::new(&["project", "position", "commit", "suite", "test", "error", "message"]);
    for &(project, suite) in &scope.suites {
        for position in scope.positions(project) {
            for (test, error) in suite.errors.events_at(position) {
                let Some(error) = error else { continue };
                let (revision, message) = (&project.revisions[position], error.message.as_deref());
                push_row!(
                    table,
                    &*project.name,
                    position + 1,
                    revision,
                    &*suite.name,
                    &**test,
                    &*error.code,
                    message
                );
            }
        }
    }
    table
}
