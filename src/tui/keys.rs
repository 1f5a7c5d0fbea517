//! The one table of keys. It drives dispatch, the footer, the help, remapping and docs/explorer.md.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::action::Action::{self, Across, Commit, Move, Pane, Show, View};
use super::action::Direction::{Backward, Forward};
use super::action::Motion::{End, Line, Page};
use super::action::Stop;
use crate::report::Screen;

/// One line of the help. Each action has a name for settings, and its keys parted by spaces.
pub struct Binding {
    actions: &'static [(&'static str, &'static str, Action)],
    pub help: &'static str,
}

const fn line(
    help: &'static str,
    actions: &'static [(&'static str, &'static str, Action)],
) -> Binding {
    Binding { actions, help }
}

#[rustfmt::skip]
pub const BINDINGS: &[Binding] = &[
    line("a screen; again, its next view", &[
        ("overview", "1", Show(Screen::Overview)), ("commits", "2", Show(Screen::Commits)),
        ("compare", "3", Show(Screen::Compare)), ("dependencies", "4", Show(Screen::Dependencies)),
        ("clusters", "5", Show(Screen::Clusters)), ("fragility", "6", Show(Screen::Fragility)),
        ("coverage", "7", Show(Screen::Coverage)), ("safety", "8", Show(Screen::Safety)),
    ]),
    line("next view, previous view", &[("next_view", "v", View(Forward)), ("previous_view", "V", View(Backward))]),
    line("next pane or view, previous one", &[("next_pane", "Tab", Pane(Forward)), ("previous_pane", "Shift-Tab", Pane(Backward))]),
    line("move, or scroll", &[("up", "↑ k", Move(Line(Backward))), ("down", "↓ j", Move(Line(Forward)))]),
    line("column, mark or commit", &[("left", "← h", Across(Backward)), ("right", "→ l", Across(Forward))]),
    line("a page at a time", &[("page_up", "PgUp", Move(Page(Backward))), ("page_down", "PgDn", Move(Page(Forward)))]),
    line("to the top, to the bottom", &[("top", "g Home", Move(End(Backward))), ("bottom", "G End", Move(End(Forward)))]),
    line("show what is behind the cursor; go back", &[("open", "Enter", Action::Open), ("back", "Esc", Action::Back)]),
    line("explain the measure under the cursor", &[("explain", "x", Action::Explain)]),
    line("the chart on the whole screen, or back", &[("chart", "c", Action::Chart)]),
    line("sort by the column under the cursor; filter", &[("sort", "o", Action::Sort), ("filter", "/", Action::Filter)]),
    line("next project, suite, technique", &[("project", "p", Action::Project), ("suite", "s", Action::Suite), ("technique", "t", Action::Technique)]),
    line("compare with another suite or technique", &[("other", "S", Action::Rival)]),
    line("pooled ratio, share of test time, the paper's ratio", &[("ratio", "r", Action::Ratio)]),
    line("published figures beside measured ones", &[("published", "P", Action::Published)]),
    line("choose causes to ignore", &[("ignore", "i", Action::Ignore)]),
    line("previous commit, next commit", &[("previous_commit", "[", Commit(Stop::Each, Backward)), ("next_commit", "]", Commit(Stop::Each, Forward))]),
    line("… that selects a test", &[("previous_selecting", "{", Commit(Stop::Selecting, Backward)), ("next_selecting", "}", Commit(Stop::Selecting, Forward))]),
    line("… where techniques select differently", &[
        ("previous_technique_gap", "(", Commit(Stop::TechniquesDisagree, Backward)),
        ("next_technique_gap", ")", Commit(Stop::TechniquesDisagree, Forward)),
    ]),
    line("… where one suite selects and another does not", &[
        ("previous_suite_gap", "<", Commit(Stop::SuitesDisagree, Backward)),
        ("next_suite_gap", ">", Commit(Stop::SuitesDisagree, Forward)),
    ]),
    line("go to a commit by position, id or subject", &[("go_to", ":", Action::GoTo)]),
    line("the test's history; its dependencies at this commit", &[("history", "H", Action::History), ("uses", "d", Action::Uses)]),
    line("save the table or the chart", &[("export", "e", Action::Export)]),
    line("copy what is shown; copy a command that opens it", &[("copy", "y", Action::Copy), ("share", "Y", Action::Share)]),
    line("mouse off, for selecting text, or on", &[("mouse", "m", Action::Mouse)]),
    line("help", &[("help", "?", Action::Help)]),
    line("suspend; quit", &[("suspend", "Ctrl-Z", Action::Suspend), ("quit", "q Ctrl-C", Action::Quit)]),
];

/// Keys that type nothing, by the name that we show. Settings may also give their `Debug` name.
const NAMED: [(&str, KeyCode); 14] = [
    ("↑", KeyCode::Up),
    ("↓", KeyCode::Down),
    ("←", KeyCode::Left),
    ("→", KeyCode::Right),
    ("PgUp", KeyCode::PageUp),
    ("PgDn", KeyCode::PageDown),
    ("Shift-Tab", KeyCode::BackTab),
    ("Tab", KeyCode::Tab),
    ("Enter", KeyCode::Enter),
    ("Esc", KeyCode::Esc),
    ("Home", KeyCode::Home),
    ("End", KeyCode::End),
    ("Backspace", KeyCode::Backspace),
    ("Space", KeyCode::Char(' ')),
];

fn actions() -> impl Iterator<Item = &'static (&'static str, &'static str, Action)> {
    BINDINGS.iter().flat_map(|binding| binding.actions)
}

#[derive(Debug, Clone, PartialEq)]
pub struct Keys(Vec<(String, Action)>);

impl Default for Keys {
    fn default() -> Self {
        let each = actions()
            .flat_map(|&(_, keys, action)| keys.split(' ').map(move |key| (key.into(), action)));
        Self(each.collect())
    }
}

impl Keys {
    /// Each action that is named has only the keys given, which no other action keeps.
    pub fn changed(changes: &BTreeMap<String, Vec<String>>) -> Result<Self> {
        let (mut kept, mut chosen) = (Self::default().0, Vec::new());
        let mut owners: BTreeMap<String, &str> = BTreeMap::new();
        for (name, keys) in changes {
            let Some(&(_, _, action)) = actions().find(|(known, ..)| known == name) else {
                let nearest = actions()
                    .map(|it| it.0)
                    .min_by_key(|known| strsim::damerau_levenshtein(known, name));
                bail!(
                    "[keys] has no action {name:?}; the nearest: {}",
                    nearest.unwrap_or_default()
                );
            };
            kept.retain(|(_, bound)| *bound != action);
            for key in keys {
                let key = spelling(key).with_context(|| {
                    format!("{key:?} is no key for {name}; give one character, or a name such as Ctrl-N, F2, Down or Enter")
                })?;
                if let Some(other) = owners.insert(key.clone(), name).filter(|other| other != name)
                {
                    bail!("the key {key:?} is given to both {other} and {name}");
                }
                chosen.push((key, action));
            }
        }
        kept.retain(|(key, _)| !owners.contains_key(key));
        Ok(Self([chosen, kept].concat()))
    }

    fn of(&self, action: Action) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(_, bound)| *bound == action).map(|(key, _)| key.as_str())
    }

    pub fn first(&self, action: Action) -> &str {
        self.of(action).next().unwrap_or_default()
    }

    pub fn of_line(&self, binding: &Binding) -> Vec<&str> {
        binding.actions.iter().flat_map(|(.., action)| self.of(*action)).collect()
    }

    pub fn action(&self, key: &KeyEvent) -> Option<Action> {
        let name = match (NAMED.iter().find(|(_, code)| *code == key.code), typed(key), key.code) {
            (Some((name, _)), ..) => name.to_string(),
            (_, Some(character), _) => character.to_string(),
            (.., KeyCode::Char(letter)) if key.modifiers == KeyModifiers::CONTROL => {
                format!("Ctrl-{}", letter.to_ascii_uppercase())
            }
            (.., KeyCode::F(number)) => format!("F{number}"),
            _ => return None,
        };
        let bound = self.0.iter().find(|(bound, _)| *bound == name).map(|(_, action)| *action);
        // So that no settings leave the user without a way out.
        bound.or((name == "Ctrl-C").then_some(Action::Quit))
    }
}

/// The name that we use for a key that a person has named.
fn spelling(key: &str) -> Option<String> {
    let is_named = |(name, code): &&(&str, KeyCode)| {
        key.eq_ignore_ascii_case(name)
            || key.eq_ignore_ascii_case(&format!("{code:?}"))
            || *code == KeyCode::Char(key.parse().unwrap_or_default())
    };
    if let Some((name, _)) = NAMED.iter().find(is_named) {
        return Some((*name).into());
    }
    let upper = key.to_ascii_uppercase();
    let letter = upper
        .strip_prefix("CTRL")
        .and_then(|rest| rest.strip_prefix(['-', '+'])?.parse::<char>().ok());
    let function = upper.strip_prefix('F').and_then(|rest| rest.parse::<u8>().ok());
    (key.parse::<char>().ok().filter(|character| !character.is_control()).map(String::from))
        .or(letter.filter(char::is_ascii_alphabetic).map(|letter| format!("Ctrl-{letter}")))
        .or(function.filter(|number| (1..=12).contains(number)).map(|number| format!("F{number}")))
}

/// The character that a key types. Windows reports AltGr as Ctrl and Alt together.
pub fn typed(key: &KeyEvent) -> Option<char> {
    let [control, alt] =
        [KeyModifiers::CONTROL, KeyModifiers::ALT].map(|held| key.modifiers.contains(held));
    key.code.as_char().filter(|_| control == alt)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn no_key_or_name_is_there_twice_and_settings_can_spell_each_key() {
        let keys = Keys::default().0;
        assert_eq!(keys.iter().map(|(key, _)| key).collect::<BTreeSet<_>>().len(), keys.len());
        assert_eq!(actions().map(|it| it.0).collect::<BTreeSet<_>>().len(), actions().count());
        keys.iter().for_each(|(key, _)| assert_eq!(spelling(key).as_ref(), Some(key)));
    }

    #[test]
    fn the_manual_lists_the_keys_as_they_are() {
        let keys = Keys::default();
        let row = |binding: &Binding| {
            let names: Vec<&str> = binding.actions.iter().map(|it| it.0).collect();
            format!(
                "| `{}` | {} | {} |\n",
                keys.of_line(binding).join("` `"),
                binding.help,
                names.join(", ")
            )
        };
        let table: String = BINDINGS.iter().map(row).collect();
        assert!(
            include_str!("../../docs/explorer.md").contains(&table),
            "it should hold:\n{table}"
        );
    }
}
