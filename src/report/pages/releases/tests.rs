use super::{causes, flakiness, fragility, repairs};
use crate::report::page::PageSpec;
use crate::report::pages::default_tests::{in_project, sample};
use crate::report::pages::tests::{numbers, on, opened, texts};
use crate::store::tests::frozen_demo;
use crate::study::{CompileError, CrossReleaseResult, CrossReleaseRun, Position, Study, toy};

/// Four releases, of which only the first has tests. Its first so many steady tests are broken at
/// each later one.
fn breaking(counts: [usize; 3]) -> Study {
    let mut project = toy::releases("toy", 4, 1);
    let all = &mut project.suites[0].tests_by_release;
    all.retain(|source, _| *source == Position::FIRST);
    let tests = all.get_mut(&Position::FIRST).unwrap();
    let steady: Vec<usize> =
        tests.tests().enumerate().filter(|it| it.1.is_steady()).map(|it| it.0).collect();
    for (nth, count) in counts.into_iter().enumerate() {
        let mut cross_run = CrossReleaseRun::of(tests);
        for (rank, &test) in steady.iter().enumerate() {
            cross_run.run_results[test] = CrossReleaseResult::Passes;
            if rank < count {
                // Each release gives another error, which does not make a broken test newly broken.
                let code = format!("compiler.err.number{nth}").into();
                let change = Some(format!("C.f{nth}() was removed"));
                cross_run.note_error(test, &CompileError { code, message: None }, change);
            }
        }
        tests.cross_runs.insert(Position::new(nth + 1), cross_run.into());
    }
    tests.repairs.clear();
    Study { projects: vec![project] }
}

#[test]
fn the_release_that_newly_broke_most_is_blamed_and_not_the_last() {
    for (counts, answer) in [
        ([1, 5, 6], "In toy, release 1.2 broke the most tests (4), because C.f1() was removed."),
        (
            [2, 2, 4],
            "In toy, release 1.1 broke the most tests (2, as did 1.3), because C.f0() was removed.",
        ),
        ([0, 0, 1], "In toy, release 1.3 broke 1 test, because C.f2() was removed."),
        ([0, 0, 0], "No release broke a test."),
    ] {
        on(&breaking(counts), |query| assert_eq!(fragility::FRAGILITY.page(&query).answer, answer));
    }
}

#[test]
fn the_answer_on_collections_can_be_checked_in_the_tables() {
    let query = in_project("collections-releases");
    let page = fragility::FRAGILITY.page(&query);
    assert_eq!(
        page.answer,
        "In collections, release 4.0 broke the most tests (5905), 63% of them because the package \
         commons.collections was renamed to commons.collections4."
    );
    let rows =
        texts(&page.table, "target_version").into_iter().zip(numbers(&page.table, "newly_broken"));
    assert_eq!(rows.filter(|row| row.0 == "4.0").map(|row| row.1).sum::<f64>(), 5905.0);

    let below = page.below.unwrap();
    let releases = below.route.page().unwrap().page(&query.led_by(&below)).table;
    assert_eq!(texts(&releases, "target_version"), ["4.0", "3.0"]);
    for row in 0..releases.rows.len() {
        let (tests, reasons) = opened(&query, &releases, row, "newly_broken");
        assert_eq!(tests, numbers(&reasons.table, "tests").iter().sum::<f64>());
        let (tests, changes) = opened(&query, &reasons.table, 0, "tests");
        assert_eq!(tests, numbers(&changes.table, "tests").iter().sum::<f64>());
    }
}

#[test]
fn each_view_opens_on_the_suite_with_most_to_say() {
    let opens_on = |page: &PageSpec| {
        let best = page.queries(&sample()).into_iter().max_by_key(page.interest.unwrap()).unwrap();
        (best.project().name.clone(), page.page(&best).answer)
    };
    assert_eq!(opens_on(&fragility::FRAGILITY).0, "collections-releases");
    assert_eq!(opens_on(&causes::REASONS).0, "collections-releases");
    let repaired = opens_on(&repairs::REPAIRS).1;
    assert!(repaired.contains("679 of the 975 tests of 3.2.2 that 4.0 breaks (70%), and 668"));
    assert!(
        opens_on(&flakiness::FLAKINESS).1.starts_with("In codec, 139 of 2594 tests (5.4%) fail")
    );
}

#[test]
fn tests_that_were_never_tried_are_not_said_to_be_sound() {
    on(&frozen_demo(), |query| {
        for page in [&fragility::FRAGILITY, &causes::REASONS, &flakiness::FLAKINESS] {
            assert!(page.page(&query).answer.contains("not known"), "{page:?}");
        }
        assert_eq!(
            repairs::REPAIRS.page(&query).answer,
            "No repair has been tried on these tests."
        );
    });
}
