//! Takes secrets out of text that is stored or shown: logs, messages and provenance.

use std::collections::BTreeSet;
use std::sync::{LazyLock, Mutex};

use fancy_regex::Regex;

use super::{MASK, regex, words};

/// A shorter text is masked only where it is a word of its own.
const UNMISTAKABLE_LENGTH: usize = 8;
/// A shorter text would be found in every log.
const MIN_LENGTH: usize = 4;

/// The secrets that this process was given. Builds inherit its environment, so that counts too.
static SECRETS: LazyLock<Mutex<BTreeSet<String>>> = LazyLock::new(|| {
    let mut secrets = BTreeSet::new();
    for (name, value) in std::env::vars_os() {
        let value = value.to_string_lossy();
        let may_be_secret = value.len() >= UNMISTAKABLE_LENGTH && !value.starts_with('/');
        if may_be_secret && words::names_a_secret(&name.to_string_lossy()) {
            secrets.insert(value.into_owned());
        }
    }
    Mutex::new(secrets)
});

/// From now on, [`mask`] takes this text out.
pub fn remember(secret: &str) {
    if secret.len() >= MIN_LENGTH {
        SECRETS.lock().expect("no holder panics").insert(secret.into());
    }
}

/// The text without the secrets that are remembered, and without the credentials of any URL.
pub fn mask(text: &str) -> String {
    let mut secrets = Vec::from_iter(SECRETS.lock().expect("no holder panics").iter().cloned());
    // One secret may be a part of another.
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    let mut text = text.to_owned();
    for secret in secrets {
        if secret.len() >= UNMISTAKABLE_LENGTH {
            text = text.replace(&secret, MASK);
        } else {
            text = mask_word(&text, &secret);
        }
    }
    mask_urls(&text)
}

fn mask_word(text: &str, word: &str) -> String {
    let (mut masked, mut copied) = (String::new(), 0);
    for (start, _) in text.match_indices(word) {
        let end = start + word.len();
        let is_within_word = text[..start].ends_with(char::is_alphanumeric)
            || text[end..].starts_with(char::is_alphanumeric);
        if !is_within_word {
            masked += &text[copied..start];
            masked += MASK;
            copied = end;
        }
    }
    masked + &text[copied..]
}

fn mask_urls(text: &str) -> String {
    static USER: LazyLock<Regex> = LazyLock::new(|| {
        regex(r#"(://|^|[\s"'])[^\s/:@"']+:[^\s/\d][^\s]*@([\w.-]+[:/])|(://)[^\s/]+@"#)
    });
    static QUERY: LazyLock<Regex> = LazyLock::new(|| regex(r#"(://[^\s?"']*\?)[^\s"']+"#));
    let text = replaced(&USER, text, &format!("${{1}}${{3}}{MASK}@${{2}}"));
    replaced(&QUERY, &text, &format!("${{1}}{MASK}"))
}

/// Replaces each match. If the search gives up, nothing is known to be safe, and all is masked.
fn replaced(pattern: &Regex, text: &str, replacement: &str) -> String {
    pattern.try_replacen(text, 0, replacement).map_or(MASK.into(), String::from)
}

/// For a fact that the user means to publish, such as a generator's options. It loses only what is
/// plainly secret: by its `key`, by the name of a flag, by a URL's form, or as a random token.
pub fn without_evident_secrets(key: &str, text: &str) -> String {
    let is_secret = |key: &str, value: &str| {
        let is_count = words::is_number(value) && words::names_a_quantity(key);
        words::names_a_secret(key) && !words::is_switch(value) && !is_count
    };
    if is_secret(key, text) {
        return MASK.into();
    }
    let (mut kept, mut flag) = (Vec::new(), "");
    for word in text.split(' ') {
        let (name, value) = match word.split_once('=') {
            Some((name, value)) if !name.contains("://") => (name, value),
            _ => (flag, word),
        };
        let is_commit_id = value.len() == 40 && value.chars().all(|it| it.is_ascii_hexdigit());
        let is_token = words::looks_random(value) && !is_commit_id;
        if !value.starts_with("--") && (is_secret(name, value) || is_token) {
            kept.push(format!("{}{MASK}", &word[..word.len() - value.len()]));
        } else {
            kept.push(mask_urls(word));
        }
        flag = if word.starts_with('-') && !word.contains('=') { word } else { "" };
    }
    kept.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_loses_what_is_remembered_and_the_credentials_of_urls() {
        ["wombat", "wombat-burrow"].into_iter().for_each(remember);
        assert_eq!(mask("-Da=wombat, wombats, xwombat-burrows"), "-Da=…, wombats, x…s");
        for (given, expected) in [
            ("at 'https://a:b@c@example.invalid/d?e=f'", "at 'https://…@example.invalid/d?…'"),
            ("https://t0ken@example.invalid", "https://…@example.invalid"),
            ("https://me:a/b@example.invalid/c", "https://…@example.invalid/c"),
            ("cannot open me:pw@example.invalid:a", "cannot open …@example.invalid:a"),
            (
                "http://example.invalid:80/a@b/c git@host:a",
                "http://example.invalid:80/a@b/c git@host:a",
            ),
        ] {
            assert_eq!(mask(given), expected);
        }
    }

    #[test]
    fn a_published_fact_loses_only_what_is_plainly_secret() {
        for (key, given, expected) in [
            (
                "options",
                "--omit=Foo --api-key abc --a=k3Jx9Qw2Lm8p",
                "--omit=Foo --api-key … --a=…",
            ),
            ("options", "-Dpassword=a --url=http://a:b@c/d", "-Dpassword=… --url=http://…@c/d"),
            ("api_key", "abc", "…"),
            ("max_tokens", "4000", "4000"),
            ("model", "some-model-2024", "some-model-2024"),
        ] {
            assert_eq!(without_evident_secrets(key, given), expected);
            assert_eq!(without_evident_secrets(key, expected), expected);
        }
    }
}
