//! Says what changed in a library or a setting, and what a test did that could not be followed.

use crate::study::{Dependency, DependencyState, PartValue, StatePart};
use crate::text;

/// The most parts that one sentence names.
const MAX_PARTS: usize = 4;
/// The widest value that a sentence shows whole.
const MAX_VALUE_WIDTH: usize = 60;

/// The state of something at the baseline, and at the revision.
pub type OldAndNew<'s> = (&'s DependencyState, &'s DependencyState);

/// Says how something with versions changed, such as "changed from 1.0 to 1.1".
pub(super) fn change_of_version(states: Option<OldAndNew<'_>>) -> String {
    match states.and_then(|(old, new)| old.version().zip(new.version())) {
        Some((old, new)) if old != new => format!("changed from {old} to {new}"),
        Some((_, same)) => format!("changed within {same}"),
        None => "changed".into(),
    }
}

/// Says how a setting changed, such as "changed: -Duser.language went from en to de".
pub(super) fn change_of_parts(states: Option<OldAndNew<'_>>) -> String {
    let Some((old, new)) = states.and_then(|(old, new)| old.parts().zip(new.parts())) else {
        return match states {
            Some((old, new)) if old.version().is_some() && old.version() != new.version() => {
                change_of_version(states)
            }
            _ => "changed (the details are not recorded)".into(),
        };
    };
    let differences = differences(&old, &new);
    if !differences.is_empty() {
        return format!("changed: {}", text::enumerate_some(differences.into_iter(), MAX_PARTS));
    }
    let withheld = new.iter().filter(|part| part.is_withheld()).map(|part| part.name.clone());
    match &withheld.collect::<Vec<_>>()[..] {
        _ if old != new => "changed in order only".into(),
        [] if states.is_some_and(|(_, new)| new.version().is_some()) => change_of_version(states),
        [] => "changed (the details are not recorded)".into(),
        [only] => format!("changed, probably in {only}, whose value is withheld"),
        several => format!(
            "changed, probably in one of {}, whose values are withheld",
            text::enumerate_some(several.iter().cloned(), MAX_PARTS)
        ),
    }
}

/// A clause for each part that has another value, is new or is gone.
fn differences(old: &[StatePart], new: &[StatePart]) -> Vec<String> {
    let mut removed: Vec<&StatePart> = old.iter().filter(|part| !new.contains(part)).collect();
    let mut clauses = Vec::new();
    for part in new.iter().filter(|part| !old.contains(part)) {
        let Some(index) = removed.iter().position(|before| before.name == part.name) else {
            clauses.push(format!("{} was added", with_value(part)));
            continue;
        };
        clauses.push(match (&removed.remove(index).value, &part.value) {
            (PartValue::Text(before), PartValue::Text(now)) => {
                let [before, now] = from_first_difference(before, now).map(|it| shown(&it));
                format!("{} went from {before} to {now}", part.name)
            }
            (_, PartValue::Content(_)) => format!("{} has other content", part.name),
            _ => format!("{} was changed", with_value(part)),
        });
    }
    clauses.extend(removed.iter().map(|part| format!("{} was removed", with_value(part))));
    clauses
}

/// Long lists lose the entries with which both begin, so that what differs is not cut off.
fn from_first_difference(old: &str, new: &str) -> [String; 2] {
    let is_long = old.len().max(new.len()) > MAX_VALUE_WIDTH;
    let shared = old.split(", ").zip(new.split(", ")).take_while(|(old, new)| old == new).count();
    [old, new].map(|list| {
        if is_long && shared > 0 {
            let rest = list.split(", ").skip(shared);
            let start = format!("[{}]", text::count(shared, "entry"));
            std::iter::once(&*start).chain(rest).collect::<Vec<_>>().join(", ")
        } else {
            list.into()
        }
    })
}

fn with_value(part: &StatePart) -> String {
    match &part.value {
        PartValue::Text(value) => format!("{} ({})", part.name, shown(value)),
        _ => part.name.clone(),
    }
}

fn shown(value: &str) -> String {
    match value {
        "" => "nothing".into(),
        StatePart::WITHHELD => "a withheld value".into(),
        _ => text::cut_middle(value, MAX_VALUE_WIDTH).into(),
    }
}

/// Says what a test did that the recorder could not follow, given the name of that dependency.
pub(super) fn untracked_work(name: &str) -> String {
    let work = match name {
        Dependency::TIME_LIMIT => {
            return "timed out, so the rest of what it uses is unknown".into();
        }
        Dependency::LEFTOVER => "reads a file that an earlier run or another program left".into(),
        Dependency::UNNAMED_PROCESS => format!("starts {name} (its program is not recorded)"),
        _ if name.ends_with("()") => format!("calls {name}"),
        _ if name.starts_with("a call ") => format!("makes {name}"),
        _ if name.starts_with("the library ") => format!("loads {name}"),
        _ if name.starts_with("code ") || name.starts_with("the shell ") => format!("runs {name}"),
        _ => format!("starts {name}"),
    };
    format!("{work}, which may use anything that changed")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::study::Digest;

    /// The state whose parts are written as `name=value`, `name#content` or `name`.
    fn state(parts: &str) -> DependencyState {
        let part = |text: &str| {
            let (name, value) = match (text.split_once('='), text.split_once('#')) {
                (Some((name, value)), _) => (name, PartValue::Text(value.into())),
                (_, Some((name, content))) => (name, PartValue::Content(content.into())),
                _ => (text, PartValue::Present),
            };
            StatePart { name: name.into(), value }
        };
        let parts: Vec<StatePart> = parts.split('|').map(part).collect();
        DependencyState::of_parts(Digest::of(""), "", &parts)
    }

    #[test]
    fn a_setting_names_the_parts_that_differ() {
        let long = "slow: takes more than a minute to run, network: needs a server";
        for (old, new, expected) in [
            ("-ea|-Da=1", "-ea|-Da=2", "changed: -Da went from 1 to 2"),
            ("-ea|b=…", "six=1.16|b=…", "changed: six (1.16) was added and -ea was removed"),
            ("a=", "a=…", "changed: a went from nothing to a withheld value"),
            ("a.jar#1", "a.jar#2", "changed: a.jar has other content"),
            ("a|b", "b|a", "changed in order only"),
            ("a=…|b=1", "a=…|b=1", "changed, probably in a, whose value is withheld"),
            (
                "a=…|b=…",
                "a=…|b=…",
                "changed, probably in one of a and b, whose values are withheld",
            ),
            ("a", "a", "changed (the details are not recorded)"),
            (
                &format!("m={long}"),
                &format!("m={long}, db"),
                "changed: m went from [2 entries] to [2 entries], db",
            ),
        ] {
            assert_eq!(change_of_parts(Some((&state(old), &state(new)))), expected);
        }
    }

    #[test]
    fn an_old_study_gives_its_versions_or_says_that_it_lacks_the_detail() {
        let old =
            |label: Option<&str>| DependencyState { digest: None, label: label.map(Into::into) };
        let said = |before, now| change_of_parts(Some((&old(before), &old(now))));
        assert_eq!(said(Some("8"), Some("17")), "changed from 8 to 17");
        assert_eq!(said(Some("8"), Some("8")), "changed (the details are not recorded)");
        assert_eq!(said(None, None), "changed (the details are not recorded)");
        assert_eq!(
            untracked_work("another process"),
            "starts another process (its program is not recorded), which may use anything that changed"
        );
    }
}
