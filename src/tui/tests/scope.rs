//! Choosing which projects and commits count.

use super::*;
use crate::measure::Ratio;
use crate::select::Technique;
use crate::study::Position;

/// The pooled ratio of `file` in the suite in focus, as the pages get it.
fn ratio(app: &App) -> f64 {
    let series = app.navigation.context.comparable_series(app.navigation.context.focus.suite);
    series.ratio_pct(Ratio::Pooled, Technique::FILE).value().unwrap()
}

/// The same ratio, summed by hand over the commits with those numbers.
fn ratio_over(numbers: impl IntoIterator<Item = usize>) -> f64 {
    let series = pressed("").navigation.context.series();
    let (mut selected, mut available) = (0, 0);
    for number in numbers {
        let counts = series.at(Position::new(number - 1), Technique::FILE).unwrap();
        selected += counts.selected.tests;
        available += counts.available.tests;
    }
    100.0 * selected as f64 / available as f64
}

#[test]
fn a_range_and_a_commit_that_is_left_out_change_the_figures_at_once() {
    let app = &mut pressed("R2..9\n");
    assert_eq!(ratio(app), ratio_over(2..=9));
    press(app, ":2\nX");
    assert!(screen(app).contains("not counted") && screen(app).contains("Why MoneyTest"));
    assert_eq!(ratio(app), ratio_over(3..=9));

    press(app, "1vv");
    let shown = screen(app);
    assert!(shown.contains("Narrowed: of demo, commits 2 to 9 but 2"), "{shown}");
    assert!(shown.contains(&format!("{:.1}%", ratio_over(3..=9))), "{shown}");
    press(app, "nG\n\x1b");
    assert_eq!(screen(app), after("vv"));
}

#[test]
fn a_range_that_cannot_be_read_changes_nothing() {
    for (typed, expected) in
        [("9..2", "earlier commit"), ("2..41", "no commit \"41\""), ("7", "such as 10..50")]
    {
        let shown = after(&format!("R{typed}\n"));
        assert!(shown.contains(expected) && !shown.contains("Narrowed"), "{shown}");
    }
}

#[test]
fn a_project_that_is_left_out_is_in_no_view_and_the_last_one_stays() {
    let mut study = frozen_demo();
    study.projects[0].is_for_teaching = false;
    let mut twin = frozen_demo().projects.remove(0);
    (twin.name, twin.is_for_teaching) = ("twin".into(), false);
    study.projects.push(twin);
    let app = &mut open(analysed(study), launch_options());
    press(app, "n \x1b");
    for (name, keys) in views() {
        press(app, &format!("2{}", keys.trim_start_matches('2')));
        let shown = screen(app).replace("demo.db", "").replace("without demo", "");
        assert!(!shown.contains("demo"), "{name}:\n{shown}");
    }
    press(app, "n ");
    assert!(screen(app).contains("twin cannot be left out"));
}
