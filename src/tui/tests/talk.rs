//! Giving a talk, leaving it and coming back.

use super::*;
use crate::measure::FaultKind;
use crate::report::{Detail, WhichFaults};
use crate::tui::{AddressOption, Step, TalkState};

fn talk(state: TalkState) -> App<'static> {
    let step = |caption: &str, route| Step { caption: caption.into(), place: place_of(route) };
    let steps = vec![
        step("First: {answer}", first_place().link.route),
        step("Second, in {project}; {unknown} and { stay. {answer}", Route::Commit),
    ];
    let query = Query::clone(&demo(launch_options()).navigation.context);
    App::new(&query, &first_place(), Talk::new(steps, state), launch_options())
}

fn arrow(app: &mut App, code: KeyCode) -> String {
    handle(app, [Event::Key(code.into())]);
    screen(app)
}

#[test]
fn the_arrows_step_through_live_views_with_captions_from_the_data() {
    let app = &mut talk(TalkState::Presenting);
    let first = screen(app);
    let unaided = after("");
    let answer = unaided.lines().nth(3).unwrap().trim();
    assert!(first.contains("Step 1 of 2") && first.contains(&format!("First: {}", &answer[..40])));

    let second = arrow(app, KeyCode::Right);
    assert!(second.contains("Second, in demo; {unknown} and { stay."), "{second}");
    assert!(second.contains("Why MoneyTest") && second.contains("stay. file selects 10"));
    assert!(arrow(app, KeyCode::PageDown).contains("That was the last step."));
    assert_eq!(arrow(app, KeyCode::Left), first);
}

#[test]
fn the_presenter_can_explore_from_a_step_and_come_back_to_it() {
    let app = &mut talk(TalkState::Presenting);
    let step = arrow(app, KeyCode::Right);
    for (away, back) in [("\x1b]]t4", "T"), ("H", "\x1b"), ("ij \x1b", "T")] {
        press(app, away);
        let shown = screen(app);
        assert!(shown.contains("T back to the talk") && !shown.contains("Step 2"), "{shown}");
        press(app, back);
        assert_eq!(screen(app), step, "{away:?}");
    }
}

#[test]
fn the_offer_of_the_talk_takes_no_key_from_the_user() {
    assert!(screen(&mut talk(TalkState::Offered)).contains("Press T for a short talk"));
    let app = &mut talk(TalkState::Offered);
    press(app, "2");
    assert_eq!(screen(app), after("2"));
    press(app, "T");
    assert!(screen(app).contains("Step 1 of 2"));
}

#[test]
fn a_key_adds_the_view_as_it_is_shown() {
    let Some(Effect::AddToTalk { caption, address }) = press(&mut pressed("cR2..9\n"), "aSee?\n")
    else {
        panic!("nothing is added");
    };
    assert_eq!(caption, "See?");
    assert!(address.contains(&AddressOption { name: "pane", value: Some("table".into()) }));
    assert!(address.iter().any(|option| option.name == "range"));
}

#[test]
fn a_step_that_is_added_at_a_mutant_names_it_and_its_commit() {
    let analysis = analysed(crate::store::sample(&["demo".into()]).unwrap());
    let query = Query::new(analysis, STANDARD_TECHNIQUES.to_vec(), [].into());
    let (base, _) = query.mutant().unwrap();
    let detail = Detail::Faults(FaultKind::Mutants(base), WhichFaults::Number(60));
    let place = Place { link: pages::faults::MUTANT.link().about(detail), ..Place::default() };
    let app = &mut App::new(&query, &place, Talk::default(), launch_options());

    let Some(Effect::AddToTalk { address, .. }) = press(app, "aSee?\n") else {
        panic!("nothing is added");
    };
    for (name, value) in [("mutant", "60"), ("commit", query.project().revisions[base].short_id())]
    {
        assert!(
            address.contains(&AddressOption { name, value: Some(value.into()) }),
            "{address:?}"
        );
    }
}

#[test]
fn the_study_stays_narrowed_through_a_talk() {
    let app = &mut talk(TalkState::NotBegun);
    for keys in ["R2..9\nT", " ", "\x1b1", "T"] {
        press(app, keys);
        assert!(screen(app).contains("Narrowed: of demo, commits 2 to 9"), "{keys:?}");
    }
    press(app, "R\nT");
    assert!(!screen(app).contains("Narrowed"));
}
