//! Where keys and clicks lead.

use ratatui::style::Color;

use super::*;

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
        ("2t", "Manual tests, method"),
        ("vvcllll2", "Random tests, method"),
        ("2ss1vv", "file search-based: "),
        ("vv", "pooled ratio"),
        ("vvrr", "paper's ratio"),
        ("vvrP", "paper's ratio"),
        ("vvP\n", "ignoring harness"),
        ("2d", "uses at commit 2 "),
        ("2HGd", "uses at commit 40 "),
        ("vvr\n", "Share of test time · demo, manual tests, by file"),
        ("\t\t", "[Projects]"),
        ("1", "[Spread]"),
        ("c", "c chart"),
        ("c\x1b", "c table"),
        ("3S", "Manual against search-based"),
        ("3s", "Random against manual"),
        ("3h\n", "[2 Commits]"),
        ("4vv/ledger\n", "/ledger"),
        ("4vv/zzz\n", "No row passes the filter"),
        ("4vvo", "↓ share"),
        ("4vvoo", "↑ share"),
        ("5-", "At 75% alike"),
        ("vvPj\n", "This is a published figure"),
        ("?", "Glossary"),
        ("?\tG", "suspend; quit"),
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
    let mut empty_views = Vec::new();
    for (name, keys) in views() {
        let app = &mut pressed(&keys);
        let before = screen(app);
        if before.contains(" 0/0 ") {
            empty_views.push(name);
        } else {
            press(app, "\n");
            assert!(app.notice.is_none() && screen(app) != before, "{name}");
            press(app, "\x1b");
            assert_eq!(screen(app), before, "{name}");
        }
    }
    // These have no row to press Enter on, because the demo lacks the data that they show.
    let expected = ["fragility_repair", "fragility_flaky", "safety_misses", "papers_ranks"];
    assert_eq!(empty_views, expected);
}

#[test]
fn the_paper_s_terms_end_where_its_comparison_does() {
    assert_eq!(after("vvP\n\x1bP"), after("vvPP"));
    assert_eq!(after("vvP\n3"), after("3"));
}

#[test]
fn some_keys_reach_the_terminal_unless_they_are_being_typed() {
    let app = &mut demo(launch_options());
    assert!(
        matches!(press(app, "2y"), Some(Effect::Copy(text)) if text.contains("method  selected"))
    );
    assert!(matches!(press(app, "m"), Some(Effect::Mouse(false))));
    assert!(press(app, "/q").is_none());
    let interrupt = Event::Key(KeyEvent::new(KeyCode::Char('c'), KeyModifiers::CONTROL));
    assert!(matches!(handle(app, [interrupt]), Some(Effect::Quit)));
    assert!(matches!(press(app, "\x1bq"), Some(Effect::Quit)));
}

#[test]
fn a_table_is_saved_as_it_is_sorted_and_filtered() {
    let Some(Effect::Save(file)) = press(&mut demo(launch_options()), "4vv/tax\nhhoe\n") else {
        panic!("nothing is saved");
    };
    assert_eq!((&*file.stem, file.extension()), ("files-demo-mwt", "csv"));
    let csv = String::from_utf8(file.bytes().unwrap()).unwrap().to_lowercase();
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
    let shared = |keys| match press(&mut demo(launch_options()), keys) {
        Some(Effect::Copy(command)) => command,
        _ => panic!("nothing is copied"),
    };
    assert_eq!(
        shared("3Stijjj \x1bY"),
        "rtscope --screen two-suites --project demo --suite 'mwt,sgt' --technique method --ignore harness"
    );
    assert!(shared("fdependencies\nY").contains("--screen table:dependencies"));
    assert!(shared(":40\n/moneytest\nY").contains("--commit 50798b"));
    assert!(shared(":40\n/moneytest\nHY").ends_with(".MoneyTest"));
}

#[test]
fn settings_change_what_keys_do_and_what_the_footer_says() {
    let settings =
        Settings::parse("[keys]\nquit = 'x'\nexport = 'F2'\n[theme.suites]\nmwt = 'magenta'")
            .unwrap();
    let app = &mut demo(LaunchOptions { settings, ..launch_options() });
    assert!(matches!((press(app, "q"), press(app, "x")), (None, Some(Effect::Quit))));
    assert!(screen(app).contains("F2 save") && screen(app).contains("x quit"));
    assert_eq!(paint(app, 80, 24)[(1, 0)].fg, Color::Magenta);
}

#[test]
fn the_mouse_reaches_tabs_commits_and_rows() {
    let app = &mut demo(launch_options());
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
    click("Hot spots");
    click("c table");
    assert!(click("block").contains("↓ selections block"));
    click("Money  ");
    assert!(click("Money  ").contains("Hot spots › Changes to"));
}
