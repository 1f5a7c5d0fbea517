//! What the finder finds, and where it leads.

use super::*;

#[test]
fn a_few_letters_lead_to_a_view_a_commit_a_test_or_a_class() {
    for (typed, expected) in [
        ("blind spo", "[Blind spots]"),
        ("dutch", " 15/40 "),
        ("50798b", " 40/40 "),
        ("LdgrTest manual", "History of LedgerTest"),
        ("money", "Tests of Money"),
    ] {
        let shown = after(&format!("f{typed}\n"));
        assert!(shown.contains(expected), "{typed:?} should show {expected:?}:\n{shown}");
    }
}

#[test]
fn every_page_that_stands_alone_is_found_by_its_name() {
    let app = &mut demo(launch_options());
    for spec in pages::PAGES.iter().filter(|spec| spec.argument == PageArgument::Nothing) {
        handle(app, [key('f'), Event::Paste(spec.name.into()), key('\n')]);
        assert_eq!(app.navigation.location.route, Route::Page(spec));
    }
}

#[test]
fn the_base_of_a_c_program_is_not_counted_among_its_versions() {
    let mut study = frozen_demo();
    study.projects.extend(crate::store::tests::open_fixture("format-4-versions").projects);
    let app = &mut open(analysed(study), launch_options());
    press(app, "fschedule1");
    assert!(screen(app).contains("9 versions"), "{}", screen(app));
}

#[test]
fn without_a_match_it_says_so_and_stays_open() {
    assert!(after("fzzzzqq\n").contains("Nothing matches."));
    assert_eq!(after("fzzzzqq\x1b"), after(""));
}
