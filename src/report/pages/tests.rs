use proptest::prelude::*;

use super::*;
use crate::measure::Ratio;
use crate::report::analysis::STANDARD_TECHNIQUES;
use crate::report::{
    Analysis, Detail, Format, Link, Narrowed, Page, PageArgument, Picture, Query, Value,
};
use crate::select::Technique;
use crate::store::tests::frozen_demo;
use crate::study::{Cause, Study, Suite, toy};

/// Keeps a study to `file`, `method`, `block` and `edge`, and to the techniques that it imports.
/// The tests' figures and snapshots are about those, whatever else is built in.
pub fn with_standard_techniques(mut study: Study) -> Study {
    let is_further = |technique: &Technique| {
        Technique::BUILT_IN.contains(technique) && !STANDARD_TECHNIQUES.contains(technique)
    };
    for suite in study.projects.iter_mut().flat_map(|project| &mut project.suites) {
        let mut derived = suite.derived();
        if derived.iter().any(is_further) {
            derived.retain(|technique| !is_further(technique));
            suite.limited_to = Some(derived);
        }
    }
    study
}

/// Runs a check on a query about the four standard techniques.
pub fn on<T>(study: &Study, check: impl FnOnce(Query) -> T) -> T {
    let study = with_standard_techniques(study.clone());
    let analysis = Analysis::new(&study, Narrowed::default()).unwrap();
    check(Query::new(&analysis, STANDARD_TECHNIQUES.to_vec(), [].into()))
}

/// The built-in demo. Unlike the frozen one it has references, build times and mutants.
pub(super) fn sample_demo() -> Study {
    crate::store::sample(&["demo".into()]).unwrap()
}

/// Runs a check that must hold for every built-in technique.
pub(super) fn on_every_technique(study: &Study, check: impl FnOnce(Query)) {
    let analysis = Analysis::new(study, Narrowed::default()).unwrap();
    check(Query::new(&analysis, Technique::BUILT_IN.to_vec(), [].into()));
}

pub(super) fn column(table: &Table, name: &str) -> Vec<Value> {
    let index = table.columns.iter().position(|column| column.name == name).unwrap();
    table.rows.iter().map(|row| row.cells[index].value.clone()).collect()
}

pub(super) fn numbers(table: &Table, name: &str) -> Vec<f64> {
    column(table, name).iter().map(|value| value.number().unwrap()).collect()
}

pub(super) fn texts(table: &Table, name: &str) -> Vec<String> {
    column(table, name).iter().map(|value| value.show(crate::report::UnitOfMeasure::None)).collect()
}

/// A cell's number, and the page that Enter on it opens.
pub(super) fn opened(query: &Query, table: &Table, row: usize, name: &str) -> (f64, Page) {
    let index = table.columns.iter().position(|column| column.name == name).unwrap();
    let link = table.rows[row].link(index).unwrap();
    (
        table.rows[row].cells[index].value.number().unwrap(),
        link.route.page().unwrap().page(&query.led_by(link)),
    )
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[test]
fn a_number_is_made_of_what_its_link_shows() {
    on(&frozen_demo(), |query| {
        let table = |spec: &PageSpec| spec.page(&query).table;
        let papers = Query { chosen_ratio: Some(Ratio::Paper), ..query.clone() };
        let (ratio, page) = opened(&papers, &dini::RATIOS.page(&papers).table, 0, "method_sgt");
        assert!((ratio - mean(&numbers(&page.table, "selected_pct"))).abs() < 1e-9);

        let (ratio, page) = opened(&query, &table(&dini::RATIOS), 0, "file_rgt");
        let [selected, available] =
            ["selected", "available"].map(|name| mean(&numbers(&page.table, name)));
        assert!((ratio - 100.0 * selected / available).abs() < 1e-9);

        let (share, page) = opened(&query, &table(&dini::NO_SELECTION), 0, "file_rgt");
        assert!((share - 100.0 * page.table.rows.len() as f64 / 39.0).abs() < 1e-9);

        let (average, page) =
            opened(&query, &table(&dini::DEPENDENCIES), 1, "mwt_dependencies_mean");
        assert!((average - mean(&numbers(&page.table, "methods"))).abs() < 1e-9);

        let (share, page) = opened(&query, &table(&dini::EXCLUSIVE), 0, "mwt_not_rgt");
        let only = texts(&page.table, "only").iter().filter(|side| *side == "manual").count();
        assert!(only > 0 && (share - 100.0 * only as f64 / 39.0).abs() < 1e-9);

        for (spec, name) in [
            (&dependencies::FILES, "tests"),
            (&dependency_spread::DISTRIBUTION, "tests"),
            (&dependency_spread::DEPENDENCY_SPREAD, "tests"),
            (&overview::SPREAD, "commits"),
            (&clusters::CLUSTERS, "tests"),
            (&clusters::CLUSTERS, "dependencies"),
            (&hot_spots::HOT_METHODS, "commits"),
            (&coverage::COVERAGE, "blind_spots"),
            (&coverage::EMPTY_CASES, "same_behaviour"),
        ] {
            let table = table(spec);
            for row in 0..table.rows.len() {
                let (count, page) = opened(&query, &table, row, name);
                assert_eq!(count, page.table.rows.len() as f64, "{spec:?}, row {row}");
            }
        }
    });
}

#[test]
fn a_cell_of_the_matrix_is_made_of_what_its_link_shows() {
    on(&Study { projects: vec![toy::releases("toy", 8, 2)] }, |query| {
        let (matrix, repairs) = (fragility::FRAGILITY.page(&query), repairs::REPAIRS.page(&query));
        assert!(numbers(&matrix.table, "broken").iter().sum::<f64>() > 0.0);
        for row in 0..matrix.table.rows.len() {
            for (name, parts) in [("fragility_pct", "broken"), ("broken", "tests")] {
                let page = opened(&query, &matrix.table, row, name).1;
                let sum: f64 = numbers(&page.table, parts).iter().sum();
                assert_eq!(sum, numbers(&matrix.table, "broken")[row]);
            }
            let (failing, page) = opened(&query, &matrix.table, row, "failing");
            assert_eq!(failing, page.table.rows.len() as f64);
        }
        // The tests of the first release were repaired for all seven later ones.
        for row in 0..7 {
            let (left, page) = opened(&query, &repairs.table, row, "unrepaired");
            assert_eq!(left, numbers(&page.table, "tests").iter().sum::<f64>());
        }
    });
}

#[test]
fn what_a_change_would_select_is_what_the_next_such_change_did() {
    let mut study = frozen_demo();
    // The second commit edits the body of one method.
    let position = 1;
    let (method, impact) = on(&study, |query| {
        let series = query.series();
        let mut methods = series.hot_spots.iter().filter(|(location, _)| location.member.is_some());
        let (location, commits) =
            methods.find(|(_, commits)| commits[0].0.index() == position).unwrap();
        (location.clone(), commits[0].1)
    });
    assert!(impact.of(Technique::FILE).tests > impact.of(Technique::METHOD).tests);
    study.projects[0].suites[0].recorded = position;
    on(&study, |query| {
        let users = dependencies::USERS
            .page(&query.led_by(&Link::default().about(Detail::CodeLocation(method))));
        for technique in [Technique::FILE, Technique::METHOD] {
            let selected =
                texts(&users.table, technique.name()).iter().filter(|flag| *flag == "yes").count();
            assert_eq!(selected, impact.of(technique).tests);
        }
    });
}

#[test]
fn published_figures_keep_to_rows_of_their_own() {
    let mut study = frozen_demo();
    let mut short = study.projects[0].clone();
    (short.name, short.is_for_teaching) = ("short".into(), false);
    short.revisions[39].id = "e86d1c2e00".into();
    let mut published_name = short.clone();
    published_name.name = "my copy".into();
    published_name.revisions.resize(100, published_name.revisions[39].clone());
    study.projects[0].name = "codec".into();
    study.projects.extend([short, published_name]);
    on(&study, |query| {
        let own = dini::RATIOS.page(&query.on_published_terms()).table;
        let both = dini::RATIOS.page(&Query { shows_published: true, ..query }).table;
        // A like name makes no counterpart, nor does a part of the window; the whole window does.
        assert_eq!(texts(&both, "project")[..5], ["codec", "short", "my copy", "dbcp", "codec"]);
        let (sources, ratios) = (texts(&both, "source"), numbers(&both, "file_mwt"));
        let of = |source: &str| -> Vec<f64> {
            (0..ratios.len()).filter(|row| sources[*row] == source).map(|row| ratios[row]).collect()
        };
        assert_eq!(of("measured"), numbers(&own, "file_mwt"));
        assert_eq!(of("published").len(), 10);
        assert_eq!([0, 8, 9].map(|row| of("published")[row]), [45.63, 45.63, 26.55]);
    });
}

#[test]
fn every_published_figure_has_its_cell() {
    on(&frozen_demo(), |query| {
        let query = Query { shows_published: true, ..query };
        let mut tables = std::collections::HashMap::new();
        for figure in
            crate::report::published::FIGURES.iter().filter(|it| it.measure != "last_commit")
        {
            let number = format!("Table {}", figure.table);
            let spec = PAGES.iter().find(|spec| spec.paper == Some(&number)).unwrap();
            let table = tables.entry(spec.name).or_insert_with(|| spec.page(&query).table);
            let name = Value::Text(figure.project.replace("average", "printed average"));
            let rows = table
                .rows
                .iter()
                .filter(|row| row.is_published && row.cells.iter().any(|it| it.value == name));
            let is_shown = rows
                .flat_map(|row| &row.cells)
                .any(|cell| cell.value.number() == figure.value.parse().ok());
            assert!(is_shown, "{number}: {} {} {}", figure.project, figure.suite, figure.measure);
        }
    });
}

#[test]
fn a_constant_side_is_undefined_and_not_zero() {
    let mut study = frozen_demo();
    study.projects[0].suites[1].tests = Default::default();
    on(&study, |query| {
        assert_eq!(
            column(&dini::CORRELATIONS.page(&query).table, "mwt_vs_rgt_kendall")[0],
            Value::Undefined
        );
        assert!(
            compare::SUITES.page(&query).lead.to_string().contains("undefined, a side is constant")
        );
    });
}

#[test]
fn the_manual_names_every_table_with_its_number_in_the_paper() {
    let table = contents(false).formatted(Format::Markdown);
    assert!(include_str!("../../../docs/tables.md").contains(&table), "it should hold:\n{table}");
}

#[test]
fn every_built_in_technique_has_its_ratios_and_explains_each_decision() {
    on_every_technique(&sample_demo(), |query| {
        let ratios = dini::RATIOS.page(&query).table;
        for technique in Technique::BUILT_IN {
            assert!(column(&ratios, &format!("{}_mwt", technique.name()))[0].is_known());
        }
        let (project, suite) = (query.project(), query.suite());
        let mut explained = 0;
        for position in project.positions() {
            let report = crate::report::CommitReport::new(
                project,
                suite,
                position,
                Technique::FILE,
                &query.ignored,
            );
            for test in report.test_selections() {
                let text = report.explain_test(test, &report.explained_techniques()).to_string();
                let decisions = text.lines().skip_while(|line| !line.starts_with("file "));
                for (technique, line) in Technique::BUILT_IN.iter().zip(decisions) {
                    let decision =
                        if test.is_selected(*technique) { "selected" } else { "skipped" };
                    let words: Vec<&str> = line.split_whitespace().collect();
                    assert!(
                        words.len() > 2 && words[..2] == [technique.name(), decision],
                        "{text}"
                    );
                    explained += 1;
                }
            }
        }
        assert!(explained > 1000, "{explained}");
    });
}

#[test]
fn a_chart_keeps_to_its_rows_when_an_earlier_suite_has_none() {
    let mut study = frozen_demo();
    study.projects[0].suites[0].limited_to = Some(vec![Technique::FILE]);
    on(&study, |query| {
        let page = coverage::EMPTY_CASES.page(&query.with(query.focus.suite, Technique::METHOD));
        assert_eq!(texts(&page.table, "suite"), ["random", "search-based"]);
        let chart = page.chart.unwrap();
        assert_eq!(chart.series, ["random", "search-based"]);
        assert!(
            chart.marks().all(|mark| mark.suite.as_deref() == Some(["rgt", "sgt"][mark.series]))
        );
    });
}

const HOSTILE: &str = "=<b>&\"$x_{\\\x1b[31m\u{FFFF}日本語";

#[test]
fn names_stay_text_in_figures_and_in_the_index() {
    let mut project = frozen_demo().projects.remove(0);
    (project.name, project.suites[1].name) = (HOSTILE.into(), HOSTILE.into());
    project.suites.truncate(2);
    let mut releases = toy::releases(&HOSTILE.repeat(2), 4, 1);
    releases.revisions[1].id = HOSTILE.into();
    on(&Study { projects: vec![project, releases] }, |query| {
        let mut checked = 0;
        let mut check = |name: &str, content: &[u8]| {
            let text = String::from_utf8_lossy(content);
            assert!(
                name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._+-".contains(&byte)),
                "{name}"
            );
            let forbidden: &[&str] = match name.rsplit('.').next().unwrap() {
                "svg" => &["<b>", "&\"", "\u{FFFF}"],
                "html" => &["<b>", "&\""],
                "md" => &["<b>", "\"$"],
                "tex" => &["x_{", "\"$"],
                "csv" => &["\n=", ",=", "\n\"=", ",\"="],
                _ => &[],
            };
            assert!(
                !text.contains('\x1b') && !forbidden.iter().any(|it| text.contains(it)),
                "{name}"
            );
            checked += usize::from(text.contains("日本語"));
            Ok(())
        };
        let wanted =
            crate::report::BundleContents { pictures: &[Picture::Svg], has_listings: true };
        crate::report::bundle(&query, &wanted, &|_| {}, &mut check).unwrap();
        assert!(checked > 100, "{checked}");
    });
}

proptest! {
    #![proptest_config(toy::seeded(6))]

    #[test]
    fn every_page_is_whole_and_its_chart_shows_its_cells(history in toy::histories(), ignores in any::<bool>()) {
        let mut many = toy::with_misses("many", &history);
        many.suites.extend(["rgt", "rgt-b"].map(|name| Suite { name: name.into(), ..many.suites[0].clone() }));
        many.suites[2].recorded /= 2;
        many.suites[2].audits.clear();
        on_every_technique(&Study { projects: vec![many, toy::releases("releases", history.len(), 1), toy::project("one commit", &history[..1])] }, |mut query| {
            if ignores {
                query.ignored.insert(Cause::Code);
            }
            query.shows_published = ignores;
            for spec in PAGES.iter().filter(|spec| !matches!(spec.argument, PageArgument::Test | PageArgument::CodeLocation)) {
                let queries = spec.queries(&query);
                let all = spec.table(&queries);
                assert!(all.rows.iter().all(|row| row.cells.len() == all.columns.len()), "{spec:?}");
                let names: std::collections::BTreeSet<_> = all.columns.iter().map(|it| &it.name).collect();
                assert_eq!(names.len(), all.columns.len(), "{spec:?} has a column twice");
                for Page { table, chart, .. } in queries.iter().map(|query| spec.page(query)) {
                    assert_eq!(chart.is_some(), spec.has_chart, "{spec:?}");
                    for mark in chart.iter().flat_map(|chart| chart.marks()) {
                        assert_eq!(mark.y, table.rows[mark.cell.0].cells[mark.cell.1].value.number());
                    }
                }
            }
        });
    }
}
