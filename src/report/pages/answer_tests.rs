//! Each view asks a question, and its answer agrees with its table.

use super::default_tests::{figure, in_project, row, sample, sample_of, three_projects};
use super::phrases::share;
use super::tests::{column, numbers, on, opened, texts};
use super::*;
use crate::report::{Format, Link, Page, Query, Screen, Value};
use crate::select::Technique;
use crate::store::tests::frozen_demo;
use crate::study::{ImportedSelection, Named, Position, Study};

/// The pages that are views of a screen.
fn tabs() -> impl Iterator<Item = &'static PageSpec> {
    PAGES.iter().copied().filter(|spec| spec.tab.is_some())
}

/// The query on which the explorer opens the page.
fn opening(spec: &PageSpec) -> Query<'static> {
    let interest = |query: &Query<'_>| spec.interest.map_or(0, |interest| interest(query));
    // Among equals the last is the greatest, and the first should win.
    spec.queries(&sample()).into_iter().rev().max_by_key(interest).unwrap()
}

#[track_caller]
fn assert_says(page: &Page, expected: &str) {
    assert!(page.answer.contains(expected), "{expected:?} is not in: {}", page.answer);
}

#[test]
fn no_screen_has_more_than_four_views() {
    for screen in Screen::ALL {
        assert!((1..=4).contains(&screen.views().len()), "{screen:?}");
    }
}

#[test]
fn every_view_asks_a_question_and_answers_it_in_words() {
    for spec in tabs() {
        assert!(spec.question.ends_with('?') && spec.question.chars().count() <= 50, "{spec:?}");
        let answer = spec.page(&opening(spec)).answer;
        assert!(answer.starts_with(|first: char| !first.is_lowercase()), "{spec:?}: {answer}");
        assert!(answer.ends_with('.') && answer.chars().count() <= 156, "{spec:?}: {answer}");
        let is_name = |word: &str| ["mwt", "rgt", "sgt"].contains(&word);
        assert!(!answer.split([' ', ',', '.']).any(is_name), "{spec:?}: {answer}");
    }
}

#[test]
fn views_open_on_real_projects_and_safety_on_an_audited_suite() {
    for spec in tabs().filter(|spec| spec.interest.is_some()) {
        assert!(!opening(spec).project().is_for_teaching, "{spec:?}");
    }
    for spec in [&safety::SAFETY, &safety::MISSES, &safety::AUDIT] {
        assert!(!opening(spec).suite().audits.is_empty(), "{spec:?}");
    }
}

#[test]
fn the_answer_has_the_averages_of_ratios_and_says_what_the_suites_are() {
    let (page, ratios) =
        (overview::ANSWER.page(&three_projects()), dini::RATIOS.page(&three_projects()).table);
    for (index, suite) in ["mwt", "rgt", "sgt"].into_iter().enumerate() {
        for technique in ["file", "method", "block", "edge"] {
            assert_eq!(
                numbers(&page.table, &format!("{technique}_pct"))[index],
                figure(&ratios, &[("project", "average")], &format!("{technique}_{suite}"))
            );
        }
    }
    assert_eq!(
        page.answer,
        "Tracking methods, not files, helps search-based tests most: from 25% to 4.1%."
    );
    assert!(
        page.lead.to_string().starts_with(
            "manual (mwt)        the developers' test classes; mwt-methods splits them\n\
         random (rgt)        tests made by Randoop from random calls\n\
         search-based (sgt)  tests evolved by EvoSuite for high coverage\n"
        ),
        "{}",
        page.lead
    );
    let parts = opened(&three_projects(), &page.table, 2, "method_pct").1;
    assert_eq!(texts(&parts.table, "project"), ["codec", "dbcp", "vectorz"]);

    let beside_paper = overview::ANSWER.page(&Query { shows_published: true, ..three_projects() });
    assert_eq!(beside_paper.table.formatted(Format::Csv), page.table.formatted(Format::Csv));
}

#[test]
fn the_answer_names_both_suites_whose_gains_are_nearly_equal() {
    // On Codec, each of the two keeps about 23% of its selections.
    assert_eq!(
        overview::ANSWER.page(&sample_of("codec")).answer,
        "Tracking methods, not files, helps random and search-based tests most."
    );
}

#[test]
fn the_answer_fits_a_study_of_one_suite_one_technique_or_one_commit() {
    let mut study = frozen_demo();
    study.projects[0].suites.truncate(1);
    on(&study, |query| {
        let page = overview::ANSWER.page(&query);
        assert_eq!(
            page.answer,
            "Tracking methods, not files, helps manual tests: from 33% to 15%."
        );
        assert!(page.lead.to_string().contains("demo, which was made up for teaching"));

        let page = overview::ANSWER.page(&Query { techniques: vec![Technique::EDGE], ..query });
        assert_eq!(page.answer, "Selecting by edge, 13.1% of the manual tests must run.");
    });
    study.projects[0].suites[0].recorded = 1;
    on(&study, |query| {
        for spec in [&overview::ANSWER, &overview::SPREAD] {
            let page = spec.page(&query);
            assert!(page.table.rows.is_empty());
            assert_says(&page, "not known");
        }
    });
}

#[test]
fn every_point_of_a_line_rests_on_the_same_projects() {
    let mut whole = frozen_demo().projects.remove(0);
    whole.is_for_teaching = false;
    let mut coarse = whole.clone();
    coarse.name = "coarse".into();
    for suite in &mut coarse.suites {
        suite.limited_to = Some(vec![Technique::FILE]);
        suite.recorded = 10;
    }
    let answer = |projects| on(&Study { projects }, |query| overview::ANSWER.page(&query));
    let (alone, both) = (answer(vec![whole.clone()]), answer(vec![whole, coarse]));
    assert_eq!(both.table.formatted(Format::Csv), alone.table.formatted(Format::Csv));
    assert!(both.lead.to_string().contains("Left out: coarse (figures missing)."));
}

#[test]
fn an_imported_technique_is_not_said_to_track_anything() {
    let mut study = frozen_demo();
    study.projects[0].suites.truncate(1);
    let mine = Technique::named("mine");
    let nothing = Position::range(0..40).map(|position| (position, ImportedSelection::default()));
    study.projects[0].suites[0].reported.insert(mine, nothing.collect());
    on(&study, |query| {
        let page =
            overview::ANSWER.page(&Query { techniques: vec![Technique::FILE, mine], ..query });
        assert_eq!(
            page.answer,
            "Between 0.0% (by mine) and 32.8% (by file) of the manual tests must run."
        );
        assert!(!page.lead.to_string().contains("A test must run if"));
    });
}

#[test]
fn a_box_is_made_of_the_values_that_its_link_shows() {
    let query = in_project("dbcp");
    for (spec, median, values) in [
        (&overview::SPREAD, "median_pct", "selected_pct"),
        (&dependency_spread::DEPENDENCY_SPREAD, "median", "classes"),
    ] {
        let page = spec.page(&query);
        let chart = page.chart.unwrap();
        assert!(chart.marks().count() >= 3);
        for mark in chart.marks() {
            let parts = opened(&query, &page.table, mark.cell.0, median).1;
            assert_eq!(mark.spread, crate::measure::Spread::of(numbers(&parts.table, values)));
            assert_eq!(mark.y, mark.spread.map(|spread| spread.median));
        }
    }
}

#[test]
fn the_numbers_of_an_answer_are_those_of_its_table() {
    let query = in_project("codec");
    let greatest = |page: &Page, name: &str| {
        column(&page.table, name).iter().filter_map(Value::number).fold(0.0, f64::max)
    };
    let sum = |page: &Page, name: &str| numbers(&page.table, name).iter().sum::<f64>();

    for (spec, name) in [
        (&overview::SPREAD, "upper_quartile_pct"),
        (&savings::SAVINGS, "edge_spared_pct"),
        (&dependencies::FILES, "tests_pct"),
        (&dependencies::METHODS, "tests_pct"),
    ] {
        let page = spec.page(&query);
        assert_says(&page, &share(greatest(&page, name)));
    }
    for (spec, name) in [
        (&dependency_spread::DEPENDENCY_SPREAD, "median"),
        (&dependencies::BY_TEST, "classes"),
        (&hot_spots::HOT_FILES, "file_selections"),
        (&hot_spots::HOT_METHODS, "method_selections"),
        (&coverage::BY_CLASS, "branches_missed"),
    ] {
        let page = spec.page(&query);
        let expected = greatest(&page, name).to_string();
        let mut words = page.answer.split([' ', '(', ')']);
        assert!(words.any(|word| word == expected), "{expected} is not in: {}", page.answer);
    }

    let page = history::HISTORY.page(&query);
    let empty = numbers(&page.table, "selected").iter().filter(|tests| **tests == 0.0).count();
    assert_says(&page, &format!(" {empty} of the 99 commits"));
    assert_says(&coverage::EMPTY_CASES.page(&query), &format!(" {empty} of 100 commits"));

    let page = coverage::COVERAGE.page(&query);
    assert_says(&page, &share(numbers(&page.table, "branch_coverage_pct")[0]));
    let blind = numbers(&page.table, "blind_spots")[0];
    assert_says(&coverage::BLIND_SPOTS.page(&query), &format!(" {blind} changed or new"));

    let page = safety::AUDIT.page(&query);
    assert_says(
        &page,
        &format!("{} times by file. In {} ", sum(&page, "selected"), sum(&page, "wasted")),
    );
    let affected = sum(&page, "affected");
    assert_says(&safety::MISSES.page(&query), &format!("affected {affected} times"));
    let of_methods = [("suite", "mwt-methods"), ("technique", "file")];
    let of_both =
        affected + figure(&safety::SAFETY.untitled(&query).table, &of_methods, "affected");
    assert_says(&safety::SAFETY.page(&query), &format!("affected {of_both} times"));

    let ratios = dini::RATIOS.page(&query).table;
    for (spec, names) in [
        (&compare::SUITES, ["file_mwt", "file_rgt"]),
        (&compare::TECHNIQUES, ["file_mwt", "method_mwt"]),
    ] {
        for name in names {
            assert_says(&spec.page(&query), &share(figure(&ratios, &[("project", "codec")], name)));
        }
    }
}

#[test]
fn people_see_suites_in_words_and_scripts_get_their_names() {
    let query = in_project("dbcp");
    let shown = pairs::PAIRS.page(&query).table;
    row(&shown, &[("a", "manual"), ("b", "search-based"), ("within", "file")]);
    assert!(shown.formatted(Format::Csv).contains("\nmwt,sgt,file,"));
    let reported = pairs::PAIRS.table(std::slice::from_ref(&query));
    let text = reported.formatted(Format::Text);
    let (rows, notes) = text.split_once("\n\n").unwrap();
    assert!(rows.contains("mwt") && !rows.contains("manual"));
    assert!(notes.contains("A manual test is a class, a generated one a method"), "{notes}");

    let ratios = dini::RATIOS.page(&query).table;
    assert_eq!(ratios.columns[ratios.column_index("file_sgt")].heading, "search-based");
}

#[test]
fn a_finding_is_a_whole_sentence_and_only_the_explorer_gives_its_topic() {
    for query in findings::FINDINGS.queries(&sample()) {
        let page = findings::FINDINGS.page(&query);
        assert!(page.is_list && page.table.rows.len() > 5);
        for sentence in texts(&page.table, "finding") {
            let is_whole = !sentence.starts_with(char::is_lowercase) && sentence.ends_with('.');
            assert!(is_whole && !sentence.contains("mwt"), "{sentence}");
        }
        let csv = findings::FINDINGS.table(&[query]).formatted(Format::Csv);
        assert!(csv.starts_with("project,finding\n"));
    }
}

#[test]
fn enter_leads_from_a_view_to_the_pages_that_have_no_tab() {
    on(&frozen_demo(), |query| {
        let follow = |spec: &PageSpec, name: &str| {
            let table = spec.page(&query).table;
            let link: Link = table.rows[0].link(table.column_index(name)).unwrap().clone();
            let target = link.route.page().unwrap();
            let page = target.page(&query.led_by(&link));
            assert!(!page.table.rows.is_empty(), "{spec:?}");
            (target, page)
        };
        assert_eq!(follow(&compare::SUITES, "only").0, &compare::ONLY_ONE);
        assert_eq!(follow(&pairs::PAIRS, "only_a").0, &compare::ONLY_ONE);
        assert_eq!(follow(&savings::SAVINGS, "method_spared_pct").0, &extra_selections::SURPLUS);
        assert_eq!(
            follow(&dependency_spread::DEPENDENCY_SPREAD, "lower_quartile").0,
            &dependency_spread::DISTRIBUTION
        );
        assert_eq!(follow(&dependencies::FILES, "kind").0, &dependencies::METHODS);
        let (target, page) = follow(&hot_spots::HOT_FILES, "method_selections");
        assert_eq!(target, &hot_spots::HOT_METHODS);
        assert!(texts(&page.table, "dependency").iter().all(|method| method.contains("Money")));
    });
}
