use super::*;
use crate::report::pages::tests::{column, numbers, on, opened, texts};
use crate::report::{Shade, Value};
use crate::store::tests::frozen_demo;

fn of_random_tests<'a>(query: &Query<'a>) -> Query<'a> {
    query.led_by(&Link::default().suite(query.project_analysis().find("rgt").unwrap()))
}

#[test]
fn enter_on_the_map_shows_the_very_group_under_the_cursor() {
    on(&frozen_demo(), |query| {
        for likeness in [None, "40".parse().ok(), Some(Likeness::EQUAL)] {
            let query = Query { likeness, ..of_random_tests(&query) };
            let page = MAP.page(&query);
            let map = page.chart.unwrap().map.unwrap();
            assert!(map.rows.len() > 2 && map.rows.len() == page.table.rows.len());
            assert!(page.answer.contains(&map.rows[0].name), "{}", page.answer);
            for (index, row) in map.rows.iter().enumerate() {
                let (tests, members) = opened(&query, &page.table, index, "tests");
                assert_eq!([row.tests, members.table.rows.len()], [tests as usize; 2]);
                assert!(members.title.contains(&row.name) && row.tests <= map.rows[0].tests);

                let (classes, code) = opened(&query, &page.table, index, "classes");
                assert_eq!([row.shades().count(), code.table.rows.len()], [classes as usize; 2]);
                for ((_, shade), share) in row.shades().zip(numbers(&code.table, "tests_pct")) {
                    assert_eq!(shade == Shade::All, share == 100.0);
                }
            }
        }
    });
}

#[test]
fn each_likeness_has_the_groups_and_the_cost_of_its_map() {
    on(&frozen_demo(), |query| {
        let query = of_random_tests(&query);
        let table = THRESHOLDS.page(&query).table;
        let selections = query.series().selections(Technique::FILE).unwrap() as f64;
        let costs = numbers(&table, "file_extra_pct");
        assert!(costs.is_sorted() && costs[0] < costs[20], "{costs:?}");
        for (row, cost) in costs.into_iter().enumerate() {
            let (groups, map) = opened(&query, &table, row, "groups");
            assert_eq!(groups, map.table.rows.len() as f64);
            let extra: f64 = numbers(&map.table, "extra_selections").iter().sum();
            assert!((cost - 100.0 * extra / selections).abs() < 1e-9);
        }
    });
}

#[test]
fn the_clusters_stay_exact_unless_a_likeness_is_asked_for() {
    on(&frozen_demo(), |query| {
        let query = of_random_tests(&query);
        let sizes = |spec: &PageSpec, query: &Query| numbers(&spec.page(query).table, "tests");
        let exact = query.suite_analysis().clusters().iter().map(|tests| tests.len() as f64);
        assert_eq!(sizes(&CLUSTERS, &query), Vec::from_iter(exact));
        let names = |spec: &PageSpec| {
            Vec::from_iter(spec.page(&query).table.columns.into_iter().map(|it| it.name))
        };
        assert_eq!(names(&MEMBERS), ["cluster", "test", "duration_ms"]);
        assert_eq!(names(&SHARED), ["cluster", "dependency", "kind"]);

        let loose = Query { likeness: "50".parse().ok(), ..query.clone() };
        assert!(sizes(&CLUSTERS, &loose).len() < sizes(&CLUSTERS, &query).len());
        assert_eq!(sizes(&CLUSTERS, &loose), sizes(&GROUPS, &loose));
    });
}

#[test]
fn what_is_not_recorded_is_unknown_and_not_zero() {
    let mut study = frozen_demo();
    study.projects[0].suites[0].recorded = 1;
    on(&study, |query| {
        let page = MAP.page(&query);
        assert_eq!(column(&page.table, "extra_selections")[0], Value::Unknown);
        assert!(!page.answer.contains("would select"), "{}", page.answer);
        assert!(THRESHOLDS.page(&query).answer.starts_with("This is not known"));
    });
    study.projects[0].suites[0].tests.edit(|run| run.trace = None);
    on(&study, |query| {
        let page = MAP.page(&query);
        assert_eq!(page.answer, NOT_RECORDED);
        assert_eq!(column(&page.table, "classes")[0], Value::Unknown);
        assert!(texts(&page.table, "name").iter().all(|name| name.ends_with("(no record)")));
    });
}
