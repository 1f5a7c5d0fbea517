//! Reads TOML, saying in one line where a mistake is, and writes it.

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;

use crate::secrets::MASK;
use crate::text;

const MAX_QUOTE_WIDTH: usize = 60;

pub fn parse<T: DeserializeOwned>(content: &str) -> Result<T> {
    toml::from_str(content).map_err(|error| {
        let problem =
            with_nearest(error.message()).unwrap_or_else(|| without_given_value(error.message()));
        let Some(before) = error.span().and_then(|span| content.get(..span.start)) else {
            return anyhow!(problem);
        };
        let index = before.matches('\n').count();
        let line = content.lines().nth(index).unwrap_or_default().trim_start_matches('\u{feff}');
        let hint = if line.contains('\u{a0}') {
            "; the line has a no-break space, which TOML takes for no space"
        } else {
            ""
        };
        let quote = without_values(line.trim());
        anyhow!("line {} ({}): {problem}{hint}", index + 1, text::cut_end(&quote, MAX_QUOTE_WIDTH))
    })
}

/// A message may end up in a public log, and a value may be a password. So a line is quoted with
/// its key only, unless its value is too short to be one.
fn without_values(line: &str) -> String {
    const MAX_HARMLESS_LENGTH: usize = 3;
    let has_no_value = |text: &str| !text.contains(['"', '\'', '#', ':']);
    match line.split_once('=') {
        Some((key, value)) if has_no_value(key) => {
            if value.trim().len() <= MAX_HARMLESS_LENGTH {
                line.into()
            } else {
                format!("{key}= {MASK}")
            }
        }
        None if line.starts_with('[') && has_no_value(line) => line.into(),
        _ => MASK.into(),
    }
}

/// Serde quotes a value of the wrong type, as in `invalid type: string "a", expected a sequence`.
fn without_given_value(message: &str) -> String {
    if message.starts_with("invalid type: ")
        && let Some((given, expected)) = message.rsplit_once(", expected ")
        && let Some((kind, _)) = given.split_once(['"', '`'])
    {
        return format!("{}, expected {expected}", kind.trim_end());
    }
    message.into()
}

/// Without the keys that say nothing.
pub fn write(settings: &impl serde::Serialize) -> Result<String> {
    let mut value = toml::Value::try_from(settings)?;
    prune(&mut value);
    Ok(toml::to_string(&value)?)
}

fn prune(value: &mut toml::Value) {
    for element in value.as_array_mut().into_iter().flatten() {
        prune(element);
    }
    if let Some(table) = value.as_table_mut() {
        for (_, inner) in table.iter_mut() {
            prune(inner);
        }
        // These two choose the kind of project, even when empty.
        table.retain(|key, inner| match inner {
            toml::Value::Table(inner) => !inner.is_empty() || matches!(key, "python" | "gradle"),
            toml::Value::Array(inner) => !inner.is_empty(),
            _ => true,
        });
    }
}

/// Serde quotes the unknown name, and then each that it knows.
fn with_nearest(message: &str) -> Option<String> {
    let noun = match message.split_once(" `")?.0 {
        "unknown field" => "key",
        "unknown variant" => "value",
        _ => return None,
    };
    let mut quoted = message.split('`').skip(1).step_by(2);
    let unknown = quoted.next()?;
    let mut known: Vec<&str> = quoted.collect();
    let likeness = |name: &str| strsim::jaro_winkler(name, &unknown.to_lowercase());
    known.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)));
    let (nearest, others) = known.split_first()?;
    let others =
        if others.is_empty() { String::new() } else { format!(" (also: {})", others.join(", ")) };
    Some(format!("there is no {noun} `{unknown}` here; the nearest: `{nearest}`{others}"))
}
