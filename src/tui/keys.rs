//! The one table of keys. It drives dispatch, the footer, the help and docs/explorer.md.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::screens::ScreenId;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Action {
    Show(ScreenId),
    Move(Motion),
    Across(Direction),
    Pane(Direction),
    Commit(Direction),
    SelectingCommit(Direction),
    Open,
    Back,
    GoTo,
    Filter,
    Project,
    Suite,
    Technique,
    Ignore,
    Copy,
    Mouse,
    Help,
    Suspend,
    Quit,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Motion {
    Line(Direction),
    Page(Direction),
    End(Direction),
}

impl Motion {
    /// Where it leads from `index`, in a view of `page` rows.
    pub fn apply(self, index: usize, page: usize, last: usize) -> usize {
        match self {
            Line(direction) => direction.advance(index, 1, last),
            Page(direction) => direction.advance(index, page.max(1), last),
            End(direction) => direction.advance(index, usize::MAX, last),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Direction {
    Backward,
    Forward,
}

impl Direction {
    /// The neighbour of `index` among `count` things in a ring.
    pub fn cycle(self, index: usize, count: usize) -> usize {
        let step = if self == Forward { 1 } else { count.saturating_sub(1) };
        (index + step).checked_rem(count).unwrap_or(0)
    }

    pub fn advance(self, index: usize, steps: usize, last: usize) -> usize {
        let moved =
            if self == Forward { index.saturating_add(steps) } else { index.saturating_sub(steps) };
        moved.min(last)
    }
}

use Action::{Across, Commit, Move, Pane, SelectingCommit, Show};
use Direction::{Backward, Forward};
use Motion::{End, Line, Page};

/// One line of the help: keys that belong together.
pub struct Binding {
    pub keys: &'static [(&'static str, Action)],
    pub help: &'static str,
}

#[rustfmt::skip]
pub const BINDINGS: &[Binding] = &[
    Binding { keys: &[("1", Show(ScreenId::Overview)), ("2", Show(ScreenId::Commits))], help: "switch screens" },
    Binding { keys: &[("↑", Move(Line(Backward))), ("↓", Move(Line(Forward))), ("k", Move(Line(Backward))), ("j", Move(Line(Forward)))], help: "move, or scroll" },
    Binding { keys: &[("PgUp", Move(Page(Backward))), ("PgDn", Move(Page(Forward)))], help: "a page at a time" },
    Binding { keys: &[("g", Move(End(Backward))), ("G", Move(End(Forward))), ("Home", Move(End(Backward))), ("End", Move(End(Forward)))], help: "to the top, to the bottom" },
    Binding { keys: &[("←", Across(Backward)), ("→", Across(Forward)), ("h", Across(Backward)), ("l", Across(Forward))], help: "Overview: measure; Commits: commit" },
    Binding { keys: &[("Tab", Pane(Forward)), ("Shift-Tab", Pane(Backward))], help: "next pane, previous pane" },
    Binding { keys: &[("Enter", Action::Open)], help: "show what is behind the cursor" },
    Binding { keys: &[("Esc", Action::Back)], help: "go back" },
    Binding { keys: &[("[", Commit(Backward)), ("]", Commit(Forward))], help: "previous commit, next commit" },
    Binding { keys: &[("{", SelectingCommit(Backward)), ("}", SelectingCommit(Forward))], help: "the same, among those that select a test" },
    Binding { keys: &[(":", Action::GoTo)], help: "go to a commit by position, id or subject" },
    Binding { keys: &[("/", Action::Filter)], help: "filter the tests by name" },
    Binding { keys: &[("p", Action::Project), ("s", Action::Suite), ("t", Action::Technique)], help: "next project, suite, technique" },
    Binding { keys: &[("i", Action::Ignore)], help: "choose causes to ignore" },
    Binding { keys: &[("y", Action::Copy)], help: "copy the table or the explanation" },
    Binding { keys: &[("m", Action::Mouse)], help: "mouse off, for selecting text, or on" },
    Binding { keys: &[("?", Action::Help)], help: "help" },
    Binding { keys: &[("Ctrl-Z", Action::Suspend)], help: "suspend" },
    Binding { keys: &[("q", Action::Quit), ("Ctrl-C", Action::Quit)], help: "quit" },
];

impl Binding {
    pub fn names(&self) -> Vec<&'static str> {
        self.keys.iter().map(|(name, _)| *name).collect()
    }
}

fn all() -> impl Iterator<Item = &'static (&'static str, Action)> {
    BINDINGS.iter().flat_map(|binding| binding.keys)
}

/// The first key for an action.
pub fn key_for(action: Action) -> &'static str {
    all().find(|(_, bound)| *bound == action).map_or("", |(name, _)| name)
}

pub fn action_for(key: &KeyEvent) -> Option<Action> {
    let name = match key.code {
        KeyCode::Char(_) if let Some(character) = typed(key) => character.to_string(),
        KeyCode::Char(letter) if key.modifiers == KeyModifiers::CONTROL => {
            format!("Ctrl-{}", letter.to_ascii_uppercase())
        }
        KeyCode::Up => "↑".into(),
        KeyCode::Down => "↓".into(),
        KeyCode::Left => "←".into(),
        KeyCode::Right => "→".into(),
        KeyCode::PageUp => "PgUp".into(),
        KeyCode::PageDown => "PgDn".into(),
        KeyCode::BackTab => "Shift-Tab".into(),
        KeyCode::Tab | KeyCode::Enter | KeyCode::Esc | KeyCode::Home | KeyCode::End => {
            format!("{:?}", key.code)
        }
        _ => return None,
    };
    all().find(|(bound, _)| *bound == name).map(|(_, action)| *action)
}

/// The character that a key types. Windows reports AltGr as Ctrl and Alt together.
pub fn typed(key: &KeyEvent) -> Option<char> {
    let [control, alt] =
        [KeyModifiers::CONTROL, KeyModifiers::ALT].map(|held| key.modifiers.contains(held));
    key.code.as_char().filter(|_| control == alt)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_is_bound_twice() {
        let names: std::collections::BTreeSet<_> = all().map(|(name, _)| name).collect();
        assert_eq!(names.len(), all().count());
    }

    #[test]
    fn the_manual_lists_the_keys_as_they_are() {
        let row = |binding: &Binding| {
            format!("| `{}` | {} |\n", binding.names().join("` `"), binding.help)
        };
        let table: String = BINDINGS.iter().map(row).collect();
        assert!(
            include_str!("../../docs/explorer.md").contains(&table),
            "it should hold:\n{table}"
        );
    }
}
