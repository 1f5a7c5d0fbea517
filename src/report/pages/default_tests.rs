//! What the pages say under default settings must not lead a careful reader astray.

use std::sync::LazyLock;

use super::tests::{column, numbers, on, opened, texts, with_standard_techniques};
use super::*;
use crate::measure::Ratio;
use crate::report::analysis::STANDARD_TECHNIQUES;
use crate::report::terms::DependsOn;
use crate::report::{
    Analysis, CommitReport, Detail, Format, Link, Narrowed, PageArgument, Query, Value,
};
use crate::select::Technique;
use crate::store::tests::frozen_demo;
use crate::study::{
    Audit, BrokenTestPolicy, Cause, ImportedSelection, Named, Outcome, Position, Run, Study,
};

/// Measures those studies of the built-in sample, or all of them if none is named. As by default,
/// only the tests that compile at every commit count.
fn analyse_sample(names: &[&str]) -> Analysis<'static> {
    let names: Vec<String> = names.iter().map(|name| name.to_string()).collect();
    let mut study = with_standard_techniques(crate::store::sample(&names).unwrap());
    for suite in study.projects.iter_mut().flat_map(|project| &mut project.suites) {
        suite.keep(BrokenTestPolicy::Throughout);
    }
    Analysis::new(Box::leak(Box::new(study)), Narrowed::default()).unwrap()
}

/// The built-in sample, measured once for all tests.
pub(super) fn sample() -> Query<'static> {
    static ANALYSIS: LazyLock<Analysis<'static>> = LazyLock::new(|| analyse_sample(&[]));
    Query::new(&ANALYSIS, STANDARD_TECHNIQUES.to_vec(), [].into())
}

/// The sample with only three projects of the 2016 study, whose averages are easy to work out.
pub(super) fn three_projects() -> Query<'static> {
    static ANALYSIS: LazyLock<Analysis<'static>> = LazyLock::new(|| {
        analyse_sample(&[
            "demo",
            "codec",
            "dbcp",
            "vectorz",
            "codec-releases",
            "collections-releases",
        ])
    });
    Query::new(&ANALYSIS, STANDARD_TECHNIQUES.to_vec(), [].into())
}

/// One study of the built-in sample, without the others.
pub(super) fn sample_of(name: &str) -> Query<'static> {
    let analysis = Box::leak(Box::new(analyse_sample(&[name])));
    Query::new(analysis, STANDARD_TECHNIQUES.to_vec(), [].into())
}

pub(super) fn in_project(name: &str) -> Query<'static> {
    let query = sample();
    let project = query
        .analysis
        .project_indexes()
        .find(|it| query.analysis.project(*it).project.name == name);
    query.led_by(&Link { project, ..Link::default() })
}

/// The index of the row whose cells in `keys` are those texts, on a screen or for a script.
pub(super) fn row(table: &Table, keys: &[(&str, &str)]) -> usize {
    let is = |value: &Value, wanted: &str| match value {
        Value::Short { full, short } => full == wanted || short == wanted,
        _ => value.show(crate::report::UnitOfMeasure::None) == wanted,
    };
    let fits = |row: &usize| keys.iter().all(|(name, text)| is(&column(table, name)[*row], text));
    (0..table.rows.len()).find(fits).unwrap_or_else(|| panic!("there is no row {keys:?}"))
}

pub(super) fn figure(table: &Table, keys: &[(&str, &str)], name: &str) -> f64 {
    column(table, name)[row(table, keys)].number().unwrap()
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 0.005, "{found} is not {expected}");
}

#[test]
fn the_default_ratio_is_pooled_and_never_puts_a_finer_technique_above_a_coarser_one() {
    let ratios = dini::RATIOS.page(&sample()).table;
    // DBCP has 330 random tests, and 98 commits that build after the first.
    assert_near(figure(&ratios, &[("project", "dbcp")], "file_rgt"), 273_300.0 / (330.0 * 98.0));
    assert_near(figure(&ratios, &[("project", "dbcp")], "method_rgt"), 169_200.0 / (330.0 * 98.0));

    let variants = dini::VARIANTS.page(&sample()).table;
    let mut compared = 0;
    for (table, suites) in
        [(&ratios, &["mwt", "rgt", "sgt"]), (&variants, &["rgt", "rgt-b", "rgt-c"])]
    {
        for suite in suites {
            for (coarse, fine) in [
                (Technique::FILE, Technique::METHOD),
                (Technique::METHOD, Technique::BLOCK),
                (Technique::METHOD, Technique::EDGE),
            ] {
                let [coarse, fine] =
                    [coarse, fine].map(|it| column(table, &format!("{}_{suite}", it.name())));
                for (coarse, fine) in coarse.iter().zip(&fine) {
                    assert!(fine.number() <= coarse.number(), "{suite}: {fine:?} over {coarse:?}");
                    compared += 1;
                }
            }
        }
    }
    assert_eq!(compared, 180);
}

#[test]
fn a_suite_of_which_nothing_is_selected_reads_zero() {
    on(&frozen_demo(), |mut query| {
        query.ignored.extend(Cause::ALL.iter().filter(|cause| **cause != Cause::New));
        assert_eq!(numbers(&dini::RATIOS.page(&query).table, "file_rgt"), [0.0]);
    });
}

#[test]
fn the_overview_its_findings_and_compare_give_the_same_figures() {
    let query = in_project("codec");
    let ratios = dini::RATIOS.page(&query).table;
    let shown = |name| format!("{:.1}%", figure(&ratios, &[("project", "codec")], name));
    let compared = compare::SUITES.page(&query).lead.to_string();
    let both = format!("Selected   manual {}, random {}", shown("file_mwt"), shown("file_rgt"));
    assert!(compared.contains(&both) && !compared.contains("selects more"), "{compared}");
    let finding = &texts(&findings::FINDINGS.page(&query).table, "finding")[0];
    assert!(
        finding.starts_with(&format!(
            "By file, {} of the search-based tests must run",
            shown("file_sgt")
        )),
        "{finding}"
    );
}

#[test]
fn every_cell_of_an_average_rests_on_the_same_projects_and_none_is_for_teaching() {
    let mut checked = 0;
    for spec in PAGES.iter().filter(|spec| spec.credit == crate::report::published::CREDIT) {
        if spec.paper.is_none() {
            continue;
        }
        let table = spec.page(&three_projects()).table;
        let expected: &[&str] = match spec.name {
            "generated" | "variants" | "variant-coverage" | "unions" | "union-coverage"
            | "cluster-ratios" | "arguments" => &["codec"],
            _ => &["codec", "dbcp", "vectorz"],
        };
        let summaries = (0..table.rows.len()).filter(|row| table.rows[*row].is_summary);
        for row in summaries {
            assert_eq!(numbers(&table, "projects")[row], expected.len() as f64, "{spec:?}");
            for (cell, column) in table.rows[row].cells.iter().zip(&table.columns) {
                if cell.link.is_some() && cell.value.is_known() {
                    let (value, parts) = opened(&three_projects(), &table, row, &column.name);
                    assert_eq!(texts(&parts.table, "project"), expected, "{spec:?}");
                    let sum: f64 = numbers(&parts.table, &parts.table.columns[1].name).iter().sum();
                    let is_total = texts(&table, "project")[row] == "total";
                    assert_near(value, if is_total { sum } else { sum / expected.len() as f64 });
                    checked += 1;
                }
            }
        }
    }
    assert!(checked > 150, "{checked}");

    let intervals = summary::INTERVALS.page(&three_projects()).table;
    let averages = (0..intervals.rows.len())
        .filter(|row| intervals.rows[*row].cells[0].value == Value::Text("average".into()));
    let (sizes, lows) = (numbers(&intervals, "resampled"), column(&intervals, "low"));
    let averages: Vec<(f64, &Value)> = averages.map(|row| (sizes[row], &lows[row])).collect();
    assert!(!averages.is_empty() && averages.iter().all(|it| *it == (3.0, &Value::Undefined)));
}

#[test]
fn where_no_project_has_every_figure_the_average_leaves_the_others_unknown() {
    let mut study = frozen_demo();
    let mut project = study.projects.remove(0);
    project.is_for_teaching = false;
    for (name, lacking) in [("a", "sgt"), ("b", "sgt"), ("c", "rgt")] {
        let mut copy = project.clone();
        copy.name = name.into();
        copy.suites.retain(|suite| suite.name != lacking);
        study.projects.push(copy);
    }
    on(&study, |query| {
        let table = dini::RATIOS.page(&query).table;
        assert_eq!(numbers(&table, "projects"), [1.0, 1.0, 1.0, 2.0]);
        assert_eq!(column(&table, "file_sgt")[3], Value::Unknown);
        let note = "Average of 2 projects: a and b. Left out: c (figures missing).";
        assert_eq!(table.notes.last().unwrap(), note);
    });
}

#[test]
fn a_comparison_with_the_paper_takes_its_ratio_causes_and_projects() {
    let query = Query { shows_published: true, ..three_projects() };
    let table = dini::RATIOS.page(&query).table;
    let of =
        |project, source| figure(&table, &[("project", project), ("source", source)], "file_mwt");
    assert_near(of("codec", "measured"), 8.12);
    assert_near(of("average", "measured"), (8.12 + 40.13 + 57.04) / 3.0);
    assert_near(of("average", "published"), (8.11 + 45.63 + 55.99) / 3.0);
    assert_near(of("printed average", "published"), 26.55);
    let notes = table.notes.join(" ");
    for expected in ["The paper's ratio", "harness and loaded are ignored", "Average of 3 projects"]
    {
        assert!(notes.contains(expected), "{notes}");
    }

    // Enter keeps to those terms.
    let codec = row(&table, &[("project", "codec"), ("source", "measured")]);
    let (ratio, parts) = opened(&query, &table, codec, "file_mwt");
    let shares = numbers(&parts.table, "selected_pct");
    assert_near(ratio, shares.iter().sum::<f64>() / shares.len() as f64);

    let headline = headline::HEADLINE.page(&three_projects()).table;
    assert_eq!(numbers(&headline, "projects"), [3.0; 4]);
    assert_eq!(numbers(&headline, "mwt")[0], of("average", "measured"));
    assert_eq!(numbers(&headline, "mwt")[2], of("average", "published"));
}

#[test]
fn the_headline_has_no_published_rows_for_a_study_of_other_projects() {
    let siemens = concat!(env!("CARGO_MANIFEST_DIR"), "/sample-data/siemens.db");
    let mut study = crate::store::open(siemens.as_ref()).unwrap();
    study.projects.retain(|project| project.name.starts_with("schedule"));
    on(&study, |query| {
        for shows_published in [false, true] {
            let table = headline::HEADLINE.page(&Query { shows_published, ..query.clone() }).table;
            assert_eq!(texts(&table, "source"), ["measured"; 4]);
            assert_eq!(
                numbers(&table, "pool")[0],
                figure(&dini::RATIOS.page(&query).table, &[("project", "average")], "file_pool")
            );
        }
    });
}

#[test]
fn a_commit_s_sentence_gives_its_totals_and_blames_none_of_several_tied_changes() {
    let (query, commit) = (in_project("dbcp"), Position::new(38));
    let report =
        CommitReport::new(query.project(), query.suite(), commit, Technique::FILE, &query.ignored);
    assert_eq!(
        report.headline(Technique::FILE).to_string(),
        "file selects 16, method 15, block 9; 3 changes to PoolableConnectionFactory each account \
         for 15 of the 16."
    );
    assert_eq!(
        history::main_change(&query, &query.series(), commit, Technique::FILE).unwrap(),
        "3 changes to PoolableConnectionFactory"
    );
}

#[test]
fn a_mean_over_classes_is_named_beside_the_count_of_tests() {
    let page = fragility::FRAGILITY.page(&in_project("codec-releases"));
    let first = page.chart.unwrap().marks().next().unwrap().clone();
    assert_near(first.y.unwrap(), 11.11);
    assert_eq!(first.note, "mean of 9 classes; 10 of 85 tests broken (11.8%)");
    assert_near(numbers(&page.table, "broken_pct")[0], 1000.0 / 85.0);
}

#[test]
fn an_audit_without_an_affected_test_is_no_evidence() {
    let mut study = frozen_demo();
    // The third commit edits a comment.
    study.projects[0].suites[0].audits.insert(Position::new(2), Audit::default());
    on(&study, |query| {
        let page = safety::SAFETY.page(&query);
        assert_eq!(texts(&page.table, "status")[..4], ["no evidence"; 4]);
        assert!(page.answer.starts_with("There is no evidence:"), "{}", page.answer);
        assert!(safety::summary(&query).to_string().starts_with("No evidence for mwt:"));
    });
}

#[test]
fn the_misses_of_an_imported_technique_are_counted_and_their_kind_is_unknown() {
    let mut study = frozen_demo();
    let suite = &mut study.projects[0].suites[0];
    let nothing: Technique = "nothing".parse().unwrap();
    suite.reported.insert(nothing, [(Position::new(2), ImportedSelection::default())].into());
    let timed_out = suite
        .tests
        .at(Position::new(2))
        .take(3)
        .map(|(test, run)| (test.clone(), Run { outcome: Outcome::TimedOut, ..run.run() }));
    suite.audits.insert(Position::new(2), Audit { runs: timed_out.collect(), ..Audit::default() });
    on(&study, |query| {
        let table = safety::SAFETY.page(&Query { techniques: vec![nothing], ..query }).table;
        let first = ["status", "misses", "real_misses", "flaky_misses"]
            .map(|name| texts(&table, name).remove(0));
        assert_eq!(first, ["missed", "3", "-", "-"]);
    });
}

/// With the test or the class that a page may need.
fn whole_table(spec: &PageSpec, query: &Query<'_>) -> Table {
    let detail = match spec.argument {
        PageArgument::Test => Detail::Test(query.suite().tests.names().next().unwrap().clone()),
        PageArgument::CodeLocation => {
            Detail::CodeLocation(query.series().hot_spots.keys().next().unwrap().clone())
        }
        _ => Detail::None,
    };
    spec.table(&spec.queries(&Query { detail, ..query.clone() }))
}

#[test]
fn a_table_names_the_ratio_and_the_causes_wherever_they_change_it() {
    on(&frozen_demo(), |query| {
        let by_time = Query { chosen_ratio: Some(Ratio::Time), ..query.clone() };
        let ignoring = Query { ignored: [Cause::Code, Cause::Harness].into(), ..query.clone() };
        for spec in PAGES {
            let [usual, by_time, ignoring] =
                [&query, &by_time, &ignoring].map(|it| whole_table(spec, it));
            let differs =
                |other: &Table| other.formatted(Format::Csv) != usual.formatted(Format::Csv);
            // `history` and `overview` name what they show in their columns.
            let has_same_columns =
                usual.columns.iter().zip(&by_time.columns).all(|(a, b)| a.name == b.name);
            assert!(spec.shows_ratio() || !differs(&by_time) || !has_same_columns, "{spec:?}");
            assert!(spec.depends_on != DependsOn::Neither || !differs(&ignoring), "{spec:?}");
        }
        for format in [Format::Text, Format::Markdown, Format::Latex] {
            let written = |query| whole_table(&dini::RATIOS, query).formatted(format);
            assert!(
                written(&query).contains("Pooled ratio:")
                    && written(&query).contains("All causes count")
            );
            assert!(written(&by_time).contains("Share of test time:"));
            assert!(written(&ignoring).contains("code and harness"));
        }
    });
}

#[test]
fn no_table_shows_a_technique_that_was_not_asked_for() {
    on(&frozen_demo(), |query| {
        let query =
            Query { techniques: vec![Technique::FILE], has_named_techniques: true, ..query };
        for spec in PAGES.iter().filter(|spec| spec.name != "published") {
            let table = whole_table(spec, &query);
            for other in ["method", "block", "edge"] {
                for (index, column) in table.columns.iter().enumerate() {
                    let is_its_column =
                        column.name.starts_with(&format!("{other}_")) || column.group == other;
                    let names_it = table
                        .rows
                        .iter()
                        .any(|row| row.cells[index].value == Value::Text(other.into()));
                    assert!(
                        !is_its_column && (!names_it || column.name == "kind"),
                        "{spec:?}: {}",
                        column.name
                    );
                }
            }
        }
        assert_eq!(costs::COSTS.page(&query).table.columns[3].name, "file_total_ms");
    });
}

#[test]
fn a_test_s_dependencies_are_those_of_the_commit_that_is_asked_about() {
    on(&frozen_demo(), |query| {
        let test = query.suite().tests.names().find(|it| it.ends_with("CsvExporterTest")).unwrap();
        let uses = |position| {
            let page = dependencies::USES
                .page(&query.led_by(&dependencies::USES.link_to_test(test.clone(), position)));
            (texts(&page.table, "dependency").contains(&"Quoting".into()), page)
        };
        // Commit 8 adds the test, and commit 38 inlines the class Quoting.
        assert!(uses(Some(Position::new(6))).1.table.rows.is_empty());
        assert_eq!(
            [Some(36), Some(37), None].map(|at| uses(at.map(Position::new)).0),
            [true, false, false]
        );

        let page = uses(Some(Position::new(36))).1;
        assert!(page.title.contains("at commit 37"), "{}", page.title);
        let (tests, users) =
            opened(&query, &page.table, row(&page.table, &[("dependency", "Quoting")]), "tests");
        assert!(tests > 0.0 && tests == users.table.rows.len() as f64);
    });
}

/// The demo, with an imported technique `mine` that selects nothing, and is known up to `end`.
fn with_partly_known_technique(end: usize) -> Study {
    let mut study = frozen_demo();
    let selections =
        Position::range(0..end).map(|position| (position, ImportedSelection::default()));
    study.projects[0].suites[0].reported.insert(Technique::named("mine"), selections.collect());
    study
}

#[test]
fn techniques_that_stand_side_by_side_rest_on_the_same_commits() {
    let overview = |end: usize, named: Option<Vec<Technique>>| {
        let study = with_standard_techniques(with_partly_known_technique(end));
        let analysis = Analysis::new(&study, Narrowed::default()).unwrap();
        let has_named_techniques = named.is_some();
        let techniques = named.unwrap_or(analysis.techniques.clone());
        let query = Query { has_named_techniques, ..Query::new(&analysis, techniques, [].into()) };
        summary::OVERVIEW.table(&summary::OVERVIEW.queries(&query))
    };
    let pooled = |table: &Table, technique| {
        column(table, "pooled_ratio_pct")[row(table, &[("suite", "mwt"), ("technique", technique)])]
            .number()
    };
    let of_file_until = |end: usize| {
        let study = frozen_demo();
        let series = crate::measure::Series::of(
            &study.projects[0],
            &study.projects[0].suites[0],
            &[].into(),
        );
        let counts =
            || series.compared(Technique::FILE).filter(|(position, _)| position.index() < end);
        let selected: usize = counts().map(|(_, it)| it.selected.tests).sum();
        100.0 * selected as f64 / counts().map(|(_, it)| it.available.tests).sum::<usize>() as f64
    };

    let mostly_known = overview(30, None);
    assert_near(pooled(&mostly_known, "file").unwrap(), of_file_until(30));
    assert!(mostly_known.notes.concat().contains("rest on the 29 of 39 commits"));

    let barely_known = overview(3, None);
    assert_near(pooled(&barely_known, "file").unwrap(), of_file_until(40));
    assert_eq!(pooled(&barely_known, "mine"), None);
    assert!(barely_known.notes.concat().contains("mine is known at too few commits"));

    let named = overview(3, Some(vec![Technique::FILE, Technique::named("mine")]));
    assert_near(pooled(&named, "file").unwrap(), of_file_until(3));
    assert_eq!(pooled(&named, "mine"), Some(0.0));
}

#[test]
fn people_see_the_papers_ratio_only_on_request_or_beside_the_pooled_verdict() {
    let overview = |query: &Query<'_>, format| {
        summary::OVERVIEW.table(&summary::OVERVIEW.queries(query)).formatted(format)
    };
    let by_paper = Query { chosen_ratio: Some(Ratio::Paper), ..sample() };
    assert!(!overview(&sample(), Format::Text).contains("selection_ratio_pct"));
    assert!(overview(&sample(), Format::Csv).contains("technique,selection_ratio_pct,pooled"));
    assert!(overview(&by_paper, Format::Text).contains("selection_ratio_pct"));
    assert_eq!(
        headline::HEADLINE.page(&sample()).answer,
        "By the paper's ratio, which skips commits that select nothing, manual tests are selected \
         least. By the other screens' pooled ratio, random tests are."
    );
    assert_eq!(
        headline::HEADLINE.page(&sample_of("net")).answer,
        "By the paper's ratio, search-based tests by file and random tests by method are selected \
         least. By the other screens' pooled ratio, search-based tests are."
    );
}
