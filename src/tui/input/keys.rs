//! The one table of keys. It drives dispatch, the footer, the help, remapping and docs/explorer.md.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::action::Action::{self, Across, Commit, Move, Pane, Show, View};
use super::action::CommitFilter;
use super::action::Direction::{Backward, Forward};
use super::action::Motion::{End, Line, Page};
use crate::report::Screen;

/// One line of the help, with the actions that it describes.
pub struct Binding {
    actions: &'static [NamedAction],
    pub help: &'static str,
}

/// An action with its name in the settings file and its default keys.
struct NamedAction {
    name: &'static str,
    /// The keys, separated by spaces.
    default_keys: &'static str,
    action: Action,
}

const fn line(help: &'static str, actions: &'static [NamedAction]) -> Binding {
    Binding { actions, help }
}

const fn bind(name: &'static str, default_keys: &'static str, action: Action) -> NamedAction {
    NamedAction { name, default_keys, action }
}

#[rustfmt::skip]
pub const BINDINGS: &[Binding] = &[
    line("a screen; again, its next view", &[
        bind("overview", "1", Show(Screen::Overview)), bind("commits", "2", Show(Screen::Commits)),
        bind("compare", "3", Show(Screen::Compare)), bind("dependencies", "4", Show(Screen::Dependencies)),
        bind("clusters", "5", Show(Screen::Clusters)), bind("fragility", "6", Show(Screen::Fragility)),
        bind("coverage", "7", Show(Screen::Coverage)), bind("safety", "8", Show(Screen::Safety)),
        bind("papers", "9", Show(Screen::Papers)),
    ]),
    line("next view, previous view", &[bind("next_view", "v", View(Forward)), bind("previous_view", "V", View(Backward))]),
    line("next pane or view, previous one", &[bind("next_pane", "Tab", Pane(Forward)), bind("previous_pane", "Shift-Tab", Pane(Backward))]),
    line("move, or scroll", &[bind("up", "↑ k", Move(Line(Backward))), bind("down", "↓ j", Move(Line(Forward)))]),
    line("column, mark or commit", &[bind("left", "← h", Across(Backward)), bind("right", "→ l", Across(Forward))]),
    line("a page at a time", &[bind("page_up", "PgUp", Move(Page(Backward))), bind("page_down", "PgDn", Move(Page(Forward)))]),
    line("to the top, to the bottom", &[bind("top", "g Home", Move(End(Backward))), bind("bottom", "G End", Move(End(Forward)))]),
    line("show what is behind the cursor; go back", &[bind("open", "Enter", Action::Open), bind("back", "Esc", Action::Back)]),
    line("find a view, project, commit, test or class", &[bind("find", "f Ctrl-P", Action::Find)]),
    line("explain the measure under the cursor", &[bind("explain", "x", Action::Explain)]),
    line("switch between the chart and the table", &[bind("chart", "c", Action::Chart)]),
    line("sort by the column under the cursor; filter", &[bind("sort", "o", Action::Sort), bind("filter", "/", Action::Filter)]),
    line("next project, suite, technique", &[bind("project", "p", Action::Project), bind("suite", "s", Action::Suite), bind("technique", "t", Action::Technique)]),
    line("compare with another suite or technique", &[bind("other", "S", Action::Rival)]),
    line("pooled ratio, share of test time, the paper's ratio", &[bind("ratio", "r", Action::Ratio)]),
    line("group tests that are less alike, or more", &[bind("less_alike", "-", Action::Likeness(Backward)), bind("more_alike", "+ =", Action::Likeness(Forward))]),
    line("published figures beside measured ones", &[bind("published", "P", Action::Published)]),
    line("choose causes to ignore", &[bind("ignore", "i", Action::Ignore)]),
    line("narrow the study: choose the projects that count", &[bind("narrow", "n", Action::Scope)]),
    line("count a range of commits; leave this commit out, or count it", &[bind("range", "R", Action::Range), bind("leave_out", "X", Action::LeaveOut)]),
    line("previous commit, next commit", &[bind("previous_commit", "[", Commit(CommitFilter::Each, Backward)), bind("next_commit", "]", Commit(CommitFilter::Each, Forward))]),
    line("… that selects a test", &[bind("previous_selecting", "{", Commit(CommitFilter::Selecting, Backward)), bind("next_selecting", "}", Commit(CommitFilter::Selecting, Forward))]),
    line("… where techniques select differently", &[
        bind("previous_technique_gap", "(", Commit(CommitFilter::TechniquesDisagree, Backward)),
        bind("next_technique_gap", ")", Commit(CommitFilter::TechniquesDisagree, Forward)),
    ]),
    line("… where one suite selects and another does not", &[
        bind("previous_suite_gap", "<", Commit(CommitFilter::SuitesDisagree, Backward)),
        bind("next_suite_gap", ">", Commit(CommitFilter::SuitesDisagree, Forward)),
    ]),
    line("go to a commit by position, id or subject", &[bind("go_to", ":", Action::GoTo)]),
    line("the test's history; its dependencies at this commit", &[bind("history", "H", Action::History), bind("uses", "d", Action::Uses)]),
    line("in Why: fold or unfold all; open the line in your editor", &[bind("fold_all", "z", Action::FoldAll), bind("edit", "E", Action::Edit)]),
    line("save the table or the chart", &[bind("export", "e", Action::Export)]),
    line("copy what is shown; copy a command that opens it", &[bind("copy", "y", Action::Copy), bind("share", "Y", Action::Share)]),
    line("give the talk, or return to it; add this view to your own", &[bind("talk", "T", Action::Talk), bind("add_to_talk", "a", Action::AddToTalk)]),
    line("mouse off, for selecting text, or on", &[bind("mouse", "m", Action::Mouse)]),
    line("help", &[bind("help", "?", Action::Help)]),
    line("suspend; quit", &[bind("suspend", "Ctrl-Z", Action::Suspend), bind("quit", "q Ctrl-C", Action::Quit)]),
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

fn actions() -> impl Iterator<Item = &'static NamedAction> {
    BINDINGS.iter().flat_map(|binding| binding.actions)
}

/// The keys in force: each key's name with the action that it gives.
#[derive(Debug, Clone, PartialEq)]
pub struct Keys(Vec<(String, Action)>);

impl Default for Keys {
    fn default() -> Self {
        let mut keys = Vec::new();
        for named in actions() {
            for key in named.default_keys.split(' ') {
                keys.push((key.to_owned(), named.action));
            }
        }
        Self(keys)
    }
}

impl Keys {
    /// Applies the user's settings to the default keys. An action that the settings name has only
    /// the keys given there, and those keys are taken away from every other action.
    pub fn changed(changes: &BTreeMap<String, Vec<String>>) -> Result<Self> {
        let (mut kept, mut chosen) = (Self::default().0, Vec::new());
        let mut owners: BTreeMap<String, &str> = BTreeMap::new();
        for (name, keys) in changes {
            let action = action_named(name)?;
            kept.retain(|(_, bound)| *bound != action);
            for key in keys {
                let key = spelling(key).with_context(|| {
                    format!("{key:?} is no key for {name}; give one character, or a name such as Ctrl-N, F2, Down or Enter")
                })?;
                if let Some(other) = owners.insert(key.clone(), name)
                    && other != name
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

    /// Returns the key to show for an action, which is empty if the action has none.
    pub fn first(&self, action: Action) -> &str {
        self.of(action).next().unwrap_or_default()
    }

    pub fn of_line(&self, binding: &Binding) -> Vec<&str> {
        binding.actions.iter().flat_map(|named| self.of(named.action)).collect()
    }

    pub fn action(&self, key: &KeyEvent) -> Option<Action> {
        let name = name_of(key)?;
        match self.0.iter().find(|(bound, _)| *bound == name) {
            Some((_, action)) => Some(*action),
            // No settings may leave the user without a way out.
            None if name == "Ctrl-C" => Some(Action::Quit),
            None => None,
        }
    }
}

fn action_named(name: &str) -> Result<Action> {
    if let Some(named) = actions().find(|named| named.name == name) {
        return Ok(named.action);
    }
    let known_names = actions().map(|named| named.name);
    let nearest = known_names.min_by_key(|known| strsim::damerau_levenshtein(known, name));
    bail!("[keys] has no action {name:?}; the nearest: {}", nearest.unwrap_or_default())
}

/// Returns our name for a key that was pressed, if it is one that can be bound.
fn name_of(key: &KeyEvent) -> Option<String> {
    if let Some((name, _)) = NAMED.iter().find(|(_, code)| *code == key.code) {
        return Some((*name).into());
    }
    if let Some(character) = typed(key) {
        return Some(character.to_string());
    }
    match key.code {
        KeyCode::Char(letter) if key.modifiers == KeyModifiers::CONTROL => {
            Some(format!("Ctrl-{}", letter.to_ascii_uppercase()))
        }
        KeyCode::F(number) => Some(format!("F{number}")),
        _ => None,
    }
}

/// Returns our name for a key that a person has named in the settings, such as `ctrl+n`.
fn spelling(key: &str) -> Option<String> {
    let character = key.parse::<char>().ok();
    for (name, code) in NAMED {
        if key.eq_ignore_ascii_case(name)
            || key.eq_ignore_ascii_case(&format!("{code:?}"))
            || character.map(KeyCode::Char) == Some(code)
        {
            return Some(name.into());
        }
    }
    if let Some(character) = character {
        return (!character.is_control()).then(|| character.to_string());
    }
    let upper = key.to_ascii_uppercase();
    if let Some(rest) = upper.strip_prefix("CTRL") {
        let letter: char = rest.strip_prefix(['-', '+'])?.parse().ok()?;
        return letter.is_ascii_alphabetic().then(|| format!("Ctrl-{letter}"));
    }
    let number: u8 = upper.strip_prefix('F')?.parse().ok()?;
    (1..=12).contains(&number).then(|| format!("F{number}"))
}

/// The character that a key types. Windows reports AltGr as Ctrl and Alt together.
pub fn typed(key: &KeyEvent) -> Option<char> {
    let control = key.modifiers.contains(KeyModifiers::CONTROL);
    let alt = key.modifiers.contains(KeyModifiers::ALT);
    if control == alt { key.code.as_char() } else { None }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn no_key_or_name_is_there_twice_and_settings_can_spell_each_key() {
        let keys = Keys::default().0;
        assert_eq!(keys.iter().map(|(key, _)| key).collect::<BTreeSet<_>>().len(), keys.len());
        assert_eq!(
            actions().map(|named| named.name).collect::<BTreeSet<_>>().len(),
            actions().count()
        );
        for (key, _) in &keys {
            assert_eq!(spelling(key).as_ref(), Some(key));
        }
    }

    #[test]
    fn the_manual_lists_the_keys_as_they_are() {
        let keys = Keys::default();
        let row = |binding: &Binding| {
            let names: Vec<&str> = binding.actions.iter().map(|named| named.name).collect();
            format!(
                "| `{}` | {} | {} |\n",
                keys.of_line(binding).join("` `"),
                binding.help,
                names.join(", ")
            )
        };
        let table: String = BINDINGS.iter().map(row).collect();
        assert!(
            include_str!("../../../docs/explorer.md").contains(&table),
            "it should hold:\n{table}"
        );
    }
}
