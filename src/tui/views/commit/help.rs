//! The hints in the footer of a commit's view, and the explanation of its panes.

use crate::report::Prose;
use crate::tui::context::ViewContext;
use crate::tui::drawing::canvas::Pane;
use crate::tui::input::action::Direction::{Backward, Forward};
use crate::tui::input::action::{Action, CommitFilter};
use crate::tui::input::hints::{self, Hint, NEXT_PANE};
use crate::tui::popups::{describe_techniques, section};

const COMMIT_HINT: Hint = Hint::new(
    &[Action::Commit(CommitFilter::Each, Backward), Action::Commit(CommitFilter::Each, Forward)],
    "commit",
);
const SELECTING_HINT: Hint = Hint::new(
    &[
        Action::Commit(CommitFilter::Selecting, Backward),
        Action::Commit(CommitFilter::Selecting, Forward),
    ],
    "selecting",
);
const DISAGREEING_HINT: Hint = Hint::new(
    &[
        Action::Commit(CommitFilter::TechniquesDisagree, Forward),
        Action::Commit(CommitFilter::SuitesDisagree, Forward),
    ],
    "disagreeing",
);
const HISTORY_HINT: Hint = Hint::new(&[Action::History], "history");

/// Returns the hints for the pane that has the focus, the most useful first.
pub fn footer_hints(focus: Pane, context: &ViewContext<'_>) -> Vec<Hint> {
    let mut hints = match focus {
        Pane::Why => vec![
            Hint::new(&[Action::Open], "fold"),
            Hint::new(&[Action::Edit], "edit"),
            hints::BACK,
            COMMIT_HINT,
            HISTORY_HINT,
            hints::COPY,
            Hint::new(&[Action::FoldAll], "fold all"),
        ],
        _ => vec![
            COMMIT_HINT,
            SELECTING_HINT,
            Hint::new(&[Action::Open], if focus == Pane::Changes { "its tests" } else { "why" }),
            Hint::new(NEXT_PANE, "pane"),
            Hint::new(&[Action::View(Forward)], "list"),
        ],
    };
    if context.own_suites().len() > 1 {
        hints.push(hints::SUITE);
    }
    hints.push(hints::TECHNIQUE);
    if context.analysis.projects.len() > 1 {
        hints.push(hints::PROJECT);
    }
    if focus == Pane::Tests {
        hints.push(HISTORY_HINT);
    }
    hints.extend([
        hints::FIND,
        Hint::new(&[Action::LeaveOut], "leave out"),
        DISAGREEING_HINT,
        hints::FILTER,
        Hint::new(&[Action::GoTo], "go to"),
        hints::SAVE,
    ]);
    hints
}

pub fn explanation(context: &ViewContext<'_>) -> Prose {
    let mut prose = Prose::default();
    let panes = [
        (
            "Timeline",
            "the share of tests that each commit selects, on a square-root scale; · is none, × does not build",
        ),
        ("Selected", "all tests of each suite, and those that each technique selects"),
        (
            "Changed",
            "each change with the tests that it selects; a test counts under every change that reaches it",
        ),
        ("Tests", "a letter for each technique that selects the test; × if it fails"),
        (
            "Why",
            "each technique's decision, and then the changes that concern the test, the most telling first",
        ),
    ];
    section(&mut prose, "One commit, against the last that built", panes.into_iter());
    describe_techniques(&mut prose, context.analysis);
    prose
}
