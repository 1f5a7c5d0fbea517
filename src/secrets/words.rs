//! Judges single values. A value is taken for harmless only if its form or its words show that.

use std::collections::HashSet;
use std::sync::LazyLock;

use fancy_regex::Regex;

use super::{MASK, regex};

/// More pieces than a version number has could spell a password.
const MAX_SHORT_PIECES: usize = 4;

/// Words that give nothing away: the usual ones of builds, and those that are published anyway.
pub struct KnownWords(HashSet<String>);

impl Default for KnownWords {
    fn default() -> Self {
        Self(include_str!("ordinary-words.txt").split_whitespace().map(String::from).collect())
    }
}

impl KnownWords {
    /// Adds the words of a text that is published.
    pub fn add(&mut self, text: &str) {
        self.0.extend(pieces(text).map(str::to_lowercase));
    }

    /// Whether the value has a well-known form, or consists of known words and small numbers.
    pub fn is_harmless(&self, value: &str) -> bool {
        static WELL_KNOWN: LazyLock<Regex> = LazyLock::new(|| {
            regex(
                r"(?x)^(
                  (Africa|America|Asia|Atlantic|Australia|Europe|Pacific|Etc|US)/[A-Za-z_/+-]+\d{0,2}
                | (java|jdk)\.[a-z.]+/[a-z0-9.]+=ALL-UNNAMED
                | (?i:iso-?8859-\d\d? | (cp|windows-)125\d)
                | 127\.0\.0\.1
                )$",
            )
        });
        // A variable of the shell or of Maven names a value, and does not hold it.
        static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
            regex(r"(?<![A-Za-z0-9])\$(\{[A-Za-z_][\w.]*[%\#/*.]*\}|[A-Z_]+\b|\d\b|(?=[a-z]{3}))")
        });
        if matches(&WELL_KNOWN, value) {
            return true;
        }
        let value = VARIABLE.replace_all(value, " ").replace(MASK, " ");
        let unknown: Vec<&str> = pieces(&value).filter(|piece| !self.knows(piece)).collect();
        // Short pieces with odd signs between them are what passwords are made of.
        let signs = if unknown.is_empty() { " ./_-,:+*[]{}$!" } else { " ./_-,:+" };
        let is_usual = |character: char| character.is_alphanumeric() || signs.contains(character);
        value.chars().all(is_usual)
            && unknown.len() <= MAX_SHORT_PIECES
            && unknown.iter().all(|piece| is_short_or_round(piece))
    }

    /// A known word may have a version after it, as in `gnu89`.
    fn knows(&self, piece: &str) -> bool {
        let piece = piece.to_lowercase();
        let word = piece.trim_end_matches(|character: char| character.is_ascii_digit());
        self.0.contains(&piece) || (self.0.contains(word) && piece.len() - word.len() <= 2)
    }
}

fn matches(pattern: &Regex, text: &str) -> bool {
    pattern.is_match(text).unwrap_or(false)
}

/// The runs of letters and digits.
fn pieces(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric()).filter(|piece| !piece.is_empty())
}

/// Whether a word is too short or too round to be a secret, as `en`, `c99`, `512m`, `4096` and
/// `30000` are.
fn is_short_or_round(piece: &str) -> bool {
    static SHORT: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"(?i)^([a-z]{1,2}|[a-z]\d{1,2}[a-z]?|\d{1,3}|\d{1,5}([kmg]b?|m?s)|\d{1,2}0+)$")
    });
    matches(&SHORT, piece) || piece.parse().is_ok_and(u32::is_power_of_two)
}

/// Whether the text reads as the name of a flag, a profile or a file, and not as a random token.
pub fn is_name(text: &str) -> bool {
    static PIECE: LazyLock<Regex> =
        LazyLock::new(|| regex(r"^(\p{L}{0,48}\d{0,6}\p{L}?|\p{L}{1,24}\d{1,2}\p{L}{1,24}\d?)$"));
    text.chars().all(|character| character.is_alphanumeric() || "._-+,:/*!".contains(character))
        && pieces(text).all(|piece| matches(&PIECE, piece))
}

/// Whether the text names a source, a script or a library.
pub fn is_file_name(text: &str) -> bool {
    static ENDING: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"\.([chSoayl]|in|so|mk|sh|py|java|class|jar|txt|xml|toml|ini|cfg|json|ya?ml|gradle|properties)$",
        )
    });
    is_name(text) && matches(&ENDING, text)
}

/// Whether the name of a setting says that its value is secret.
pub fn names_a_secret(key: &str) -> bool {
    static SECRET: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(?i)pass|pwd|secret|token|key|auth(?!or($|[^i]))|credential|bearer|(?<![a-z])(pw|pin)(?![a-z])",
        )
    });
    matches(&SECRET, key) || matches(&SECRET, key.trim_start_matches("-D"))
}

/// Whether the value is harmless even under such a name, as in `-DKEY_SIZE=16`.
pub fn is_switch(value: &str) -> bool {
    static SWITCH: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"^((?i:true|false|yes|no|on|off)|\d{0,3}|…|\$\{[A-Za-z_][\w.]*\}|\$[A-Z_]+)$")
    });
    matches(&SWITCH, value)
}

pub fn is_number(value: &str) -> bool {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| regex(r"^-?\d{1,10}(\.\d+)?[uUlL]{0,3}$"));
    matches(&NUMBER, value)
}

/// Whether the name of a setting says that its value is a size, a limit or the like.
pub fn names_a_quantity(key: &str) -> bool {
    static QUANTITY: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"(?i)size|max|min|len|count|time|port|seed|limit|budget|version|level|source|depth")
    });
    matches(&QUANTITY, key)
}

/// Whether some piece of the text is a jumble of letters and digits, as a generated token is.
pub fn looks_random(text: &str) -> bool {
    pieces(text).any(|piece| piece.len() >= 12 && !is_name(piece))
}

/// Whether files of that name are made to hold credentials.
pub fn is_credentials_file(name: &str) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(?x)^(
              \.env(\.(?!example|sample|template|dist).*)? | (?!example|sample|template).+\.env | \.envrc | \.netrc | \.npmrc | \.pypirc
            | \.pgpass | \.git-credentials | \.ssh | \.aws | \.gnupg | id_(rsa|dsa|ecdsa|ed25519)
            )$",
        )
    });
    matches(&NAME, name)
}
