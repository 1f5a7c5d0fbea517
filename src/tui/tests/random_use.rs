//! Seeded random keys, clicks and sizes.

use proptest::prelude::*;

use super::*;
use crate::study::Suite;

fn events() -> impl Strategy<Value = Event> {
    let keys: Vec<char> =
        "12345667889fnRX-+.TvvVjjkhllgG[]{}()<>:/pstSrPi?xcoHdeyYmzE a\n\n\n\t\t\x1b\x1b\x1b\x7f⇟"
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
        let mut app = open(analysed(study), launch_options());
        for (event, size) in steps {
            handle(&mut app, [event]);
            if let Some((width, height)) = size {
                let shown = text(&paint(&mut app, width, height));
                prop_assert!(!shown.contains(|c: char| c.is_control() && c != '\n'), "{}", shown);
            }
        }
    }
}
