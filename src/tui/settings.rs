//! The user's own keys and colours.

use std::collections::BTreeMap;

use anyhow::Result;
use ratatui::style::Color;
use serde::{Deserialize, Deserializer};

use super::input::keys::Keys;

/// The keys and colours in force: the defaults, changed by the user's settings file.
#[derive(Debug, Default, PartialEq)]
pub struct Settings {
    pub(super) keys: Keys,
    pub(super) colours: Colours,
}

/// The settings file as it is written, before its keys are checked.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SettingsFile {
    keys: BTreeMap<String, OneOrMore>,
    theme: Colours,
}

/// The keys for one action, which the file may give as one string or as a list.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a key in quotes, or a list of them")]
enum OneOrMore {
    One(String),
    More(Vec<String>),
}

/// The colours that the `[theme]` section can set.
#[derive(Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Colours {
    pub added: Colour,
    pub removed: Colour,
    pub problem: Colour,
    /// The colour of less important text, which is otherwise dimmed.
    pub quiet: Option<Colour>,
    pub suites: BTreeMap<String, Colour>,
}

impl Default for Colours {
    fn default() -> Self {
        let [added, removed, problem] = [Color::Green, Color::Red, Color::Red].map(Colour);
        Self { added, removed, problem, quiet: None, suites: BTreeMap::new() }
    }
}

/// A colour that is read from a name, a number from 0 to 255, or `#rrggbb`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Colour(pub Color);

impl<'de> Deserialize<'de> for Colour {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let text = match toml::Value::deserialize(from)? {
            toml::Value::String(text) => text,
            other => other.to_string(),
        };
        text.trim().parse().map(Self).map_err(|_| {
            serde::de::Error::custom(
                "a colour is a name such as \"blue\", a number from 0 to 255, or \"#rrggbb\"",
            )
        })
    }
}

impl Settings {
    pub fn parse(text: &str) -> Result<Self> {
        let file: SettingsFile = crate::settings_file::parse(text)?;
        let listed = |(action, keys)| match keys {
            OneOrMore::One(key) => (action, vec![key]),
            OneOrMore::More(keys) => (action, keys),
        };
        Ok(Self {
            keys: Keys::changed(&file.keys.into_iter().map(listed).collect())?,
            colours: file.theme,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_and_colours_read_as_people_spell_them() {
        let clean = "[keys]\ndown = ['↓', 'Ctrl-N']\nsort = ['F2']\n[theme]\nadded = '33'\n";
        let typed = "\u{feff}[keys]\r\ndown = ['down', 'ctrl+n']\r\nsort = 'f2'\r\n[theme]\r\nadded = 33\r\n";
        assert_eq!(Settings::parse(typed).unwrap(), Settings::parse(clean).unwrap());
        assert_eq!(Settings::parse("").unwrap(), Settings::default());
    }

    #[test]
    fn a_mistake_is_named() {
        for (text, expected) in [
            ("[keys]\nqiut = 'x'", "the nearest: quit"),
            ("[keys]\nquit = 'Hyper-Q'", "\"Hyper-Q\" is no key"),
            ("[keys]\nquit = 'x'\nhelp = 'x'", "both help and quit"),
            ("[keys]\nquit = 7", "a key in quotes"),
            ("[theme.suites]\nmwt = 'bleu'", "line 2"),
            ("[theme]\nmwt = 'blue'", "`suites`"),
        ] {
            let message = format!("{:#}", Settings::parse(text).unwrap_err());
            assert!(message.contains(expected), "{message}");
        }
    }

    #[test]
    fn the_manuals_example_is_valid() {
        let manual = include_str!("../../docs/explorer.md");
        let example = manual.split("```toml").nth(1).unwrap().split("```").next().unwrap();
        assert_ne!(Settings::parse(example).unwrap(), Settings::default());
    }
}
