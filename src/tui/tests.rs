use std::cell::RefCell;
use std::time::Instant;

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use proptest::prelude::*;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Color;

use super::agenda::Agenda;
use super::app::{App, Effect};
use super::{Settings, Start, frame};
use crate::report::{Analysis, Narrowed, Query, Screen, pages};
use crate::select::Technique;
use crate::store::tests::frozen_demo;
use crate::study::{Study, Suite, toy};

fn start() -> Start {
    Start {
        origin: "demo.db".into(),
        command: vec!["rtscope".into()],
        link: pages::paper::RATIOS.link(),
        settings: Settings::default(),
        mouse: true,
        ascii: false,
        colour: true,
    }
}

/// For the rest of the test, which saves each from holding a study and its analysis.
fn analysed(study: Study) -> &'static Analysis<'static> {
    Box::leak(Box::new(Analysis::new(Box::leak(Box::new(study)), Narrowed::default()).unwrap()))
}

fn open(analysis: &'static Analysis<'static>, start: Start) -> App<'static> {
    App::new(Query::new(analysis, Technique::BUILT_IN.to_vec(), [].into()), start)
}

/// With every errand run on the spot. Returns the last effect.
fn handle(app: &mut App, events: impl IntoIterator<Item = Event>) -> Option<Effect> {
    let mut agenda = Agenda::default();
    events.into_iter().for_each(|event| agenda.add(event));
    std::iter::from_fn(|| agenda.work_off(app, &|errand| errand(), Instant::now())).last()
}

fn demo(start: Start) -> App<'static> {
    thread_local!(static DEMO: &'static Analysis<'static> = analysed(frozen_demo()));
    open(DEMO.with(|demo| *demo), start)
}

fn key(character: char) -> Event {
    Event::Key(KeyEvent::from(match character {
        '\n' => KeyCode::Enter,
        '\t' => KeyCode::Tab,
        '\x1b' => KeyCode::Esc,
        '\x7f' => KeyCode::Backspace,
        '⇟' => KeyCode::PageDown,
        other => KeyCode::Char(other),
    }))
}

fn mouse(kind: MouseEventKind, column: u16, row: u16) -> Event {
    Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE })
}

/// The effect of the last key.
fn press(app: &mut App, keys: &str) -> Option<Effect> {
    keys.chars().fold(None, |_, character| handle(app, [key(character)]))
}

fn paint(app: &mut App, width: u16, height: u16) -> Buffer {
    handle(app, []);
    let mut buffer = Buffer::empty(Rect::new(0, 0, width, height));
    frame::draw(app, &mut buffer);
    buffer
}

fn text(buffer: &Buffer) -> String {
    let rows = buffer.content.chunks(usize::from(buffer.area.width).max(1));
    let lines = rows.map(|row| row.iter().map(|cell| cell.symbol()).collect::<String>());
    lines.map(|line| format!("{}\n", line.trim_end())).collect()
}

fn screen(app: &mut App) -> String {
    text(&paint(app, 80, 24))
}

fn pressed(keys: &str) -> App<'static> {
    let mut app = demo(start());
    press(&mut app, keys);
    app
}

fn after(keys: &str) -> String {
    screen(&mut pressed(keys))
}

/// Every view, and each further state that has a layout of its own, with the keys that lead there.
fn states() -> Vec<(String, String)> {
    let mut all: Vec<(String, String)> = Vec::new();
    for (screen, digit) in Screen::ALL.iter().zip(["", "2", "3", "4", "5", "6", "7", "8"]) {
        for (nth, view) in screen.views().iter().enumerate() {
            let name = format!("{}_{}", screen.name(), view.label.to_lowercase().replace(' ', "_"));
            all.push((name, format!("{digit}{}", "v".repeat(nth))));
        }
    }
    let further = [
        ("findings", "l\t"),
        ("published", "P"),
        ("published_chart", "Pc"),
        ("ratio_parts", "\n"),
        ("explanation", "x"),
        ("export", "e"),
        ("commit_where_techniques_disagree", "2/InvoiceT\n"),
        ("why_zoomed_on_a_skipped_test", "2G\n"),
        ("changes", ":19\n\t\t"),
        ("broken_build", ":28\n"),
        ("test_history", "2H"),
        ("uses", "2d"),
        ("users", "4vvvv\n"),
        ("hot_files_chart", "4VVc"),
        ("cluster_sizes", "s5vc"),
        ("help", "?"),
        ("ignoring_harness", ":37\nijjj "),
        ("prompt", ":round"),
    ];
    all.extend(further.map(|(name, keys)| (name.into(), keys.into())));
    all
}

#[test]
fn screens_look_as_they_did() {
    for (name, keys) in states() {
        insta::assert_snapshot!(name, after(&keys));
    }
    for (name, keys) in [("overview", ""), ("commits", "2"), ("compare", "3"), ("clusters", "s5v")]
    {
        insta::assert_snapshot!(format!("{name}_large"), text(&paint(&mut pressed(keys), 160, 48)));
        insta::assert_snapshot!(format!("{name}_small"), text(&paint(&mut pressed(keys), 40, 10)));
    }
}

#[test]
fn every_screen_draws_at_every_size_with_its_name_in_view() {
    for (name, keys) in states() {
        let app = &mut pressed(&keys);
        let tiny = [0, 1, 2, 4, 8, 11].into_iter().flat_map(|w| [0, 1, 2, 3, 5, 7].map(|h| (w, h)));
        let odd = [(0, 24), (3, 24), (19, 9), (31, 23), (45, 6), (79, 23), (81, 3), (200, 33)];
        for (width, height) in tiny.chain(odd) {
            let shown = text(&paint(app, width, height));
            assert!(
                width < 8 || height < 2 || shown.contains("rtscope"),
                "{name} at {width}x{height}"
            );
        }
    }
}

#[test]
fn ascii_mode_and_no_colour_hold_on_every_screen() {
    for (name, keys) in states() {
        let mut app = demo(Start { ascii: true, colour: false, ..start() });
        press(&mut app, &keys);
        let plain = paint(&mut app, 80, 24);
        assert!(
            plain.content.iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset))
        );
        let unknown = |screen: &str| screen.matches('?').count();
        assert!(
            text(&plain).is_ascii() && unknown(&text(&plain)) == unknown(&after(&keys)),
            "{name}"
        );
    }
}

#[test]
fn keys_lead_where_the_help_says() {
    for (keys, expected) in [
        ("2]]", " 4/40 "),
        ("2[[[", " 1/40 "),
        ("2}", " 4/40 "),
        ("2{", "No further commit selects"),
        ("2)", " 9/40 "),
        ("2>", " 5/40 "),
        (":dutch\n", " 15/40 "),
        (":50798b\n", " 40/40 "),
        (":41\n", "No commit matches \"41\"."),
        ("2t", "Tests, mwt, method"),
        ("llll2", "Tests, rgt, method"),
        ("2ss1", "file sgt: "),
        ("", "Pooled ratio"),
        ("rr", "Paper's ratio"),
        ("rP", "Paper's ratio"),
        ("P\n", "ignoring harness"),
        ("2d", "uses at commit 2 "),
        ("2HGd", "uses at commit 40 "),
        ("r\n", "Share of test time · demo, mwt, file"),
        ("\t\t", "[Headline]"),
        ("1", "[Headline]"),
        ("3S", "mwt against sgt"),
        ("3s", "rgt against mwt"),
        ("3h\n", "[2 Commits]"),
        ("4vvv/ledger\n", "/ledger"),
        ("4vvv/zzz\n", "No row passes the filter"),
        ("4vvvo", "↓ share"),
        ("4vvvoo", "↑ share"),
        ("Pj\n", "This is a published figure"),
        ("2/ratesx\x7f\n", "/rates  1/1"),
        ("2/zzz\n", "No test passes the filter"),
        ("2/zzz\n\x1b", "1/12"),
        ("2\t\t\n", "Tests of Money"),
        ("2/ledger\n\n]]]", "Why LedgerTest"),
        ("2/ledger\nHG\n", "Why LedgerTest"),
        ("2\n\x1b\x1b\x1b\x1b", "[1 Overview]"),
    ] {
        let shown = after(keys);
        assert!(shown.contains(expected), "{keys:?} should show {expected:?}:\n{shown}");
    }
}

#[test]
fn enter_leads_on_from_every_view_and_escape_leads_back_to_the_same_screen() {
    for (name, keys) in states().into_iter().take_while(|(name, _)| name != "published") {
        let app = &mut pressed(&keys);
        let before = screen(app);
        if !before.contains(" 0/0 ") {
            press(app, "\n");
            assert!(app.notice.is_none() && screen(app) != before, "{name}");
            press(app, "\x1b");
            assert_eq!(screen(app), before, "{name}");
        }
    }
}

#[test]
fn the_paper_s_terms_end_where_its_comparison_does() {
    assert_eq!(after("P\n\x1bP"), after("PP"));
    assert_eq!(after("P\n3"), after("3"));
}

#[test]
fn some_keys_reach_the_terminal_unless_they_are_being_typed() {
    let app = &mut demo(start());
    assert!(
        matches!(press(app, "2y"), Some(Effect::Copy(text)) if text.contains("method  selected"))
    );
    assert_eq!(press(app, "m"), Some(Effect::Mouse(false)));
    assert_eq!(press(app, "/q"), None);
    let interrupt = Event::Key(KeyEvent::new(KeyCode::Char('c'), KeyModifiers::CONTROL));
    assert_eq!(handle(app, [interrupt]), Some(Effect::Quit));
    assert_eq!(press(app, "\x1bq"), Some(Effect::Quit));
}

#[test]
fn a_table_is_saved_as_it_is_sorted_and_filtered() {
    let Some(Effect::Save { stem, extension, content }) =
        press(&mut demo(start()), "4vvv/tax\nhhoe\n")
    else {
        panic!("nothing is saved");
    };
    assert_eq!((&*stem, extension), ("files-demo-mwt", "csv"));
    let csv = String::from_utf8(content).unwrap().to_lowercase();
    let names: Vec<&str> = csv
        .lines()
        .skip(1)
        .map(|line| line.split(',').next().unwrap().rsplit('.').next().unwrap())
        .collect();
    assert!(
        names.len() > 1
            && names.is_sorted()
            && csv.lines().skip(1).all(|line| line.contains("tax")),
        "{csv}"
    );
}

#[test]
fn a_shared_command_names_all_that_is_in_view() {
    let shared = |keys| match press(&mut demo(start()), keys) {
        Some(Effect::Copy(command)) => command,
        other => panic!("{other:?}"),
    };
    assert_eq!(
        shared("3Stijjj \x1bY"),
        "rtscope --screen two-suites --project demo --suite 'mwt,sgt' --technique method --ignore harness"
    );
    assert!(shared(":40\n/moneytest\nY").contains("--commit 50798b"));
    assert!(shared(":40\n/moneytest\nHY").ends_with(".MoneyTest"));
}

#[test]
fn settings_change_what_keys_do_and_what_the_footer_says() {
    let settings =
        Settings::parse("[keys]\nquit = 'x'\nexport = 'F2'\n[theme.suites]\nmwt = 'magenta'")
            .unwrap();
    let app = &mut demo(Start { settings, ..start() });
    assert_eq!((press(app, "q"), press(app, "x")), (None, Some(Effect::Quit)));
    assert!(screen(app).contains("F2 save") && screen(app).contains("x quit"));
    assert_eq!(paint(app, 80, 24)[(1, 0)].fg, Color::Magenta);
}

#[test]
fn the_mouse_reaches_tabs_commits_and_rows() {
    let app = &mut demo(start());
    let mut click = |label: &str| {
        let shown = screen(app);
        let (row, line) = (0..).zip(shown.lines()).find(|(_, line)| line.contains(label)).unwrap();
        let column = line[..line.find(label).unwrap()].chars().count() as u16;
        handle(app, [mouse(MouseEventKind::Down(MouseButton::Left), column, row)]);
        screen(app)
    };
    assert!(click("2 Commits").contains("[2 Commits]"));
    assert!(click("MoneyTest").contains("Why MoneyTest"));
    assert!(click("×").contains(" 28/40 "));
    click("4 Deps");
    click("Hot files");
    assert!(click("block").contains("↓ selections block"));
    click("Money");
    assert!(click("Money").contains("Hot files › Changes to"));
}

fn twenty_releases(start: Start, keys: &str) -> App<'static> {
    let mut app = open(analysed(Study { projects: vec![toy::releases("toy", 20, 1)] }), start);
    press(&mut app, keys);
    app
}

#[test]
fn twenty_releases_fit_a_small_screen_and_a_cell_leads_to_the_change_behind_it() {
    let plain = || Start { colour: false, ..start() };
    for (nth, view) in Screen::Fragility.views().iter().enumerate() {
        let shown = screen(&mut twenty_releases(plain(), &format!("6{}", "v".repeat(nth))));
        insta::assert_snapshot!(format!("releases_{}", view.label.to_lowercase()), shown);
    }
    let app = &mut twenty_releases(plain(), "6");
    let matrix = screen(app);
    for source in (0..19).map(|at| format!("{}.{} ", 1 + at / 12, at % 12)) {
        assert!(matrix.contains(&format!("  {source} 0 ")), "{source} in\n{matrix}");
    }
    press(app, "llllllllllll");
    for expected in ["Classes, 1.0 → 2.1", "Broken tests, 1.0 → 2.1", "() was removed"] {
        press(app, "\n");
        assert!(screen(app).contains(expected), "{expected} in\n{}", screen(app));
    }
    assert!(screen(app).contains("cannot find symbol"));
}

#[test]
fn the_safety_screen_leads_from_a_miss_to_its_commit_and_test() {
    use crate::study::{Audit, Inquest, Outcome, Reruns, Ruling, Run};
    assert!(after("8").contains("not audited"));
    let mut study = frozen_demo();
    let suite = &mut study.projects[0].suites[0];
    suite.audits.extend((1..20).map(|at| (at, Audit::default())));
    let (test, run) = suite.tests.at(19).find(|(test, _)| test.ends_with("MoneyTest")).unwrap();
    let [before, after] = [0, 5].map(|failures| Reruns { runs: 5, failures });
    let audit = Audit {
        runs: [(test.clone(), Run { outcome: Outcome::TimedOut, ..run.run() })].into(),
        inquests: [(test.clone(), Inquest { ruling: Ruling::Real, before, after })].into(),
    };
    suite.audits.insert(19, audit);
    let app = &mut open(analysed(study), start());
    for (nth, view) in Screen::Safety.views().iter().enumerate() {
        press(app, if nth == 0 { "8" } else { "v" });
        insta::assert_snapshot!(format!("audited_{}", view.label.to_lowercase()), screen(app));
    }
    press(app, "vv\n");
    let shown = screen(app);
    assert!(
        [" 20/40 ", "Why MoneyTest", "A real miss"].iter().all(|it| shown.contains(it)),
        "{shown}"
    );
}

#[test]
fn every_screen_is_as_it_was_after_the_study_is_read_anew() {
    let anew = analysed(frozen_demo());
    for (name, keys) in states() {
        let mut app = pressed(&keys);
        (app.popup, app.prompt, app.notice) = (None, None, None);
        let before = screen(&mut app);
        let (bookmark, start) = app.close();
        let query = Query::new(anew, Technique::BUILT_IN.to_vec(), [].into());
        assert_eq!(screen(&mut App::at(bookmark.open(&query), start)), before, "{name}");
    }
}

#[test]
fn a_long_history_shows_the_stretch_around_the_commit() {
    let mut study = frozen_demo();
    let project = &mut study.projects[0];
    let last = project.revisions[39].clone();
    project.revisions.extend(
        (40..5000).map(|at| crate::study::Revision { baseline: Some(at - 1), ..last.clone() }),
    );
    project.suites.truncate(1);
    project.suites[0].recorded = 5000;
    let app = &mut open(analysed(study), start());
    assert!(screen(app).contains(" 5000 "));
    press(app, ":2500\n");
    let shown = screen(app);
    assert!(["← 2465 ", "▲ 2500 ", " 2535 →"].iter().all(|label| shown.contains(label)), "{shown}");
}

fn events() -> impl Strategy<Value = Event> {
    let keys: Vec<char> =
        "1234566788vvVjjkhllgG[]{}()<>:/pstSrPi?xcoHdeyYm a\n\n\n\t\t\x1b\x1b\x1b\x7f⇟"
            .chars()
            .collect();
    let kinds = [MouseEventKind::Down(MouseButton::Left), MouseEventKind::ScrollDown];
    prop_oneof![
        12 => prop::sample::select(keys).prop_map(key),
        3 => (0..2usize, 0..90u16, 0..30u16).prop_map(move |(kind, x, y)| mouse(kinds[kind], x, y)),
        1 => Just(Event::Paste("\x1b[31m é\nmore".into())),
    ]
}

proptest! {
    #![proptest_config(toy::seeded(24))]

    /// The toy projects have escape sequences in their subjects and diffs. Events queue up, so not
    /// each is followed by a draw.
    #[test]
    fn random_use_never_panics_or_passes_a_control_character_on(
        history in toy::histories(),
        steps in prop::collection::vec((events(), prop::option::weighted(0.3, (1..130u16, 1..36u16))), 120),
    ) {
        let mut many = toy::with_misses("a project with a very long name, 日本語", &history);
        let copies = (0..5).map(|nth| Suite { name: format!("suite\x07{nth}"), ..many.suites[0].clone() });
        many.suites.extend(copies.collect::<Vec<_>>());
        many.suites[2].recorded /= 2;
        many.suites[2].audits.clear();
        let study = Study { projects: vec![many, toy::releases("releases", history.len(), 1), toy::project("one commit", &history[..1])] };
        let mut app = open(analysed(study), start());
        for (event, size) in steps {
            handle(&mut app, [event]);
            if let Some((width, height)) = size {
                let shown = text(&paint(&mut app, width, height));
                prop_assert!(!shown.contains(|c: char| c.is_control() && c != '\n'), "{}", shown);
            }
        }
    }
}

/// Errands are run only at a `!`. Returns the last effect, and the screen as it is at the end.
fn while_busy(keys: &str) -> (Option<Effect>, String) {
    let (mut app, mut agenda, errands) =
        (demo(start()), Agenda::default(), RefCell::new(Vec::new()));
    let (mut effect, mut buffer) = (None, Buffer::empty(Rect::new(0, 0, 80, 24)));
    for character in keys.chars() {
        match character {
            '!' => errands.take().into_iter().for_each(|errand: super::stage::Errand| errand()),
            _ => agenda.add(key(character)),
        }
        effect =
            agenda.work_off(&mut app, &|errand| errands.borrow_mut().push(errand), Instant::now());
        buffer.reset();
        frame::draw(&mut app, &mut buffer);
    }
    (effect, text(&buffer))
}

#[test]
fn a_key_that_leaves_a_busy_screen_acts_at_once() {
    let (_, shown) = while_busy("34?");
    assert!(
        shown.contains("[4 Dep") && shown.contains("Working…") && shown.contains("close"),
        "{shown}"
    );
    assert_eq!(while_busy("4jjq").0, Some(Effect::Quit));
    assert_eq!(while_busy("4/q").0, None);
    assert_eq!(while_busy("!!\n\x1b!").1, after(""));
}

#[test]
fn keys_that_a_busy_screen_has_not_got_yet_reach_it_in_their_order() {
    for keys in ["2]]]tjj\n", "4vvjj/a\nj\n", "5vsj\n\x1b", "3vtx"] {
        assert_eq!(while_busy(&format!("{keys}{}", "!".repeat(30))).1, after(keys), "{keys:?}");
    }
    let (before, during) = (after("2"), while_busy("2!]").1);
    assert!(before.lines().take(23).eq(during.lines().take(23)) && during.contains("Working…"));
}

#[test]
fn every_screen_is_sound_on_each_kind_of_import() {
    for (kind, study) in crate::import::tests::studies() {
        let analysis = analysed(study);
        let screen_after = |keys: &str| {
            let mut app =
                App::new(Query::new(analysis, analysis.techniques.clone(), [].into()), start());
            press(&mut app, keys);
            screen(&mut app)
        };
        for (name, keys) in states() {
            for more in ["", "t", "\n\n", "tj\n\n"] {
                assert!(
                    screen_after(&format!("{keys}{more}")).contains("rtscope"),
                    "{kind} {name}"
                );
            }
        }
        insta::assert_snapshot!(
            format!("imported_{kind}"),
            ["", "2", "3", "4", "7"].map(screen_after).concat()
        );
    }
}
