//! What happens while a view is busy, and when the study is read anew.

use std::cell::RefCell;

use super::*;
use crate::tui::navigation::BackgroundJob;

/// The end of a run of keys: the last effect, and the last frame as text.
struct BusyRun {
    effect: Option<Effect>,
    shown: String,
}

#[test]
fn every_screen_is_as_it_was_after_the_study_is_read_anew() {
    let anew = analysed(frozen_demo());
    for (name, keys) in states() {
        let mut app = pressed(&keys);
        (app.popup, app.prompt, app.notice) = (None, None, None);
        let before = screen(&mut app);
        let query = Query::new(anew, STANDARD_TECHNIQUES.to_vec(), [].into());
        assert_eq!(screen(&mut app.save().restore(&query)), before, "{name}");
    }
}

/// Presses keys while background jobs run only at a `!`.
fn while_busy(keys: &str) -> BusyRun {
    let (mut app, mut queue, jobs) =
        (demo(launch_options()), EventQueue::default(), RefCell::new(Vec::<BackgroundJob>::new()));
    let (mut effect, mut buffer) = (None, Buffer::empty(Rect::new(0, 0, 80, 24)));
    for character in keys.chars() {
        match character {
            '!' => {
                for job in jobs.take() {
                    job();
                }
            }
            _ => queue.add(key(character)),
        }
        effect = queue.process(&mut app, &|job| jobs.borrow_mut().push(job), Instant::now());
        buffer.reset();
        frame::draw(&mut app, &mut buffer);
    }
    BusyRun { effect, shown: text(&buffer) }
}

#[test]
fn a_key_that_leaves_a_busy_screen_acts_at_once() {
    let shown = while_busy("34?").shown;
    assert!(
        shown.contains("[4 Dep") && shown.contains("Working…") && shown.contains("close"),
        "{shown}"
    );
    assert!(matches!(while_busy("4jjq").effect, Some(Effect::Quit)));
    assert!(while_busy("4/q").effect.is_none());
    assert_eq!(while_busy("!!\n\x1b!").shown, after(""));
}

#[test]
fn keys_that_a_busy_screen_has_not_got_yet_reach_it_in_their_order() {
    for keys in ["2]]]tjj\n", "4vvjj/a\nj\n", "5vsj\n\x1b", "3vtx", "4vvooj\n", "fmoney\nj\n", "ej"]
    {
        assert_eq!(while_busy(&format!("{keys}{}", "!".repeat(30))).shown, after(keys), "{keys:?}");
    }
    let (before, during) = (after("2"), while_busy("2!]").shown);
    assert!(before.lines().take(23).eq(during.lines().take(23)) && during.contains("Working…"));
}

#[test]
fn sorting_filtering_and_saving_leave_the_keys_free() {
    let shown = while_busy("4vv!!!/ledg").shown;
    assert!(shown.contains("Filter: ledg") && !shown.contains("/ledg"), "{shown}");
    for keys in ["o", "/a\n", "e"] {
        assert!(while_busy(&format!("4vv!!!{keys}")).shown.contains("Working…"), "{keys:?}");
        assert!(while_busy(&format!("4vv!!!{keys}2")).shown.contains("[2 Commits]"), "{keys:?}");
    }
    assert!(while_busy("fmoney").shown.contains("› money"));
}
