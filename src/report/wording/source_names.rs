//! Turns the names of compiled classes and members into what a reader of the source would say.
//!
//! A study has `A$B` for a nested class, `A$run(int)#2` for the second anonymous class in a method,
//! `A$run(int)#Local1` for a local class, and `run(int) lambda 2` for a lambda. The names here have
//! already lost their packages.

use crate::study::{MemberKind, SCOPE_MARK, UnitId};

/// "A.B", or "A's anonymous class 2 in run(int)".
pub fn class(name: &str) -> String {
    let UnitId { name, scope } = UnitId::of(name);
    let mut parts = split_outside_brackets(name, '$');
    if parts.iter().any(|part| part.is_empty()) {
        // The dollar is part of the name itself, as in `$Proxy` or `Module$`.
        parts = vec![name];
    }
    let mut words = parts[0].to_owned();
    for part in &parts[1..] {
        let (holder, numbered) = part.rsplit_once('#').unwrap_or(("", part));
        let local = numbered.trim_end_matches(|it: char| it.is_ascii_digit());
        words = if part.contains('#') || local.is_empty() {
            let what = if local.is_empty() { "anonymous class" } else { local };
            held(&words, what, &numbered[local.len()..], holder)
        } else if is_phrase(&words) {
            format!("{part} of {words}")
        } else {
            format!("{words}.{part}")
        };
    }
    match scope {
        Some(scope) => format!("{words}{SCOPE_MARK}{scope}"),
        None => words,
    }
}

/// Names a member of a class. `parameters` stand in brackets, or are empty.
pub fn member(unit: &str, kind: MemberKind, name: &str, parameters: &str) -> String {
    let (owner, parameters) = (class(unit), parameter_list(parameters));
    if let Some((holder, number)) = name.rsplit_once(" lambda ") {
        return held(&owner, "lambda", number, holder);
    }
    let words: Vec<&str> = name.split('$').collect();
    match (kind, &words[..]) {
        (MemberKind::Constructor, _) if is_phrase(&owner) => format!("the constructor of {owner}"),
        (MemberKind::Constructor, _) => format!("new {owner}{parameters}"),
        (MemberKind::PermittedSubtype, _) => format!("{owner}'s permitted subtype {}", class(name)),
        (MemberKind::Initialiser, _) if is_phrase(&owner) => {
            format!("the static initialiser of {owner}")
        }
        (MemberKind::Initialiser, _) => format!("{owner}'s static initialiser"),
        (_, ["lambda", holder, _]) => held(&owner, "lambda", "", holder),
        (_, ["access", target, _]) => format!("{owner}'s accessor of {}", holder_name(target)),
        (_, ["access", _]) => format!("an accessor of {owner}"),
        (_, ["val", number]) => format!("captured variable {number} of {owner}"),
        (_, ["this", _]) => format!("the outer instance of {owner}"),
        (MemberKind::Closure, _) => format!("{owner}.{name}"),
        _ if is_phrase(&owner) => format!("{name}{parameters} of {owner}"),
        _ => format!("{owner}.{name}{parameters}"),
    }
}

/// Whether a class is described in words, so that no dot can follow it.
fn is_phrase(class: &str) -> bool {
    class.contains("'s ")
}

/// Names what has no name of its own by the method that holds it. The first needs no number.
fn held(owner: &str, what: &str, number: &str, holder: &str) -> String {
    let number = if matches!(number, "" | "1") { String::new() } else { format!(" {number}") };
    let place =
        if holder.is_empty() { String::new() } else { format!(" in {}", holder_name(holder)) };
    if is_phrase(owner) {
        format!("{what}{number}{place} of {owner}")
    } else {
        format!("{owner}'s {what}{number}{place}")
    }
}

fn holder_name(holder: &str) -> String {
    let (name, parameters) = holder.split_at(holder.find('(').unwrap_or(holder.len()));
    match name {
        "<clinit>" | "static" => "the static initialiser".into(),
        "<init>" | "new" if parameters.len() <= "()".len() => "the constructor".into(),
        "<init>" => format!("the constructor{}", parameter_list(parameters)),
        _ => format!("{name}{}", parameter_list(parameters)),
    }
}

fn parameter_list(parameters: &str) -> String {
    let Some(inside) = parameters.strip_prefix('(').and_then(|it| it.strip_suffix(')')) else {
        return parameters.into();
    };
    let types: Vec<String> =
        split_outside_brackets(inside, ',').into_iter().map(|it| class(it.trim())).collect();
    format!("({})", types.join(", "))
}

fn split_outside_brackets(text: &str, separator: char) -> Vec<&str> {
    let mut depth = 0usize;
    let is_separator = |character: char| {
        match character {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        character == separator && depth == 0
    };
    text.split(is_separator).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_read_as_in_the_source() {
        for (compiled, expected) in [
            ("Money", "Money"),
            ("Rule$Phoneme2@core", "Rule.Phoneme2@core"),
            ("A$run(Map$Entry, int[])#1", "A's anonymous class in run(Map.Entry, int[])"),
            ("A$<clinit>()#2", "A's anonymous class 2 in the static initialiser"),
            ("A$<init>()#Local1", "A's Local in the constructor"),
            ("A$run()#1$B", "B of A's anonymous class in run()"),
            ("A$#1", "A's anonymous class"),
            ("A$3", "A's anonymous class 3"),
            ("$Proxy4", "$Proxy4"),
            ("", ""),
        ] {
            assert_eq!(class(compiled), expected);
        }
    }

    #[test]
    fn members_read_as_in_the_source() {
        use MemberKind::{Closure, Constructor, Field, Method};
        let anonymous = "A$run()#1";
        for (unit, kind, name, parameters, expected) in [
            ("A$B", Method, "put", "(A$C)", "A.B.put(A.C)"),
            ("A$B", Constructor, "<init>", "(int)", "new A.B(int)"),
            ("A", Closure, "run(int) lambda 2", "(long)", "A's lambda 2 in run(int)"),
            ("A", Method, "lambda$run$0", "", "A's lambda in run"),
            ("A", Method, "access$size$0a1b2c3d", "(A)", "A's accessor of size"),
            (anonymous, Method, "merge", "(B)", "merge(B) of A's anonymous class in run()"),
            (anonymous, Field, "val$1", "", "captured variable 1 of A's anonymous class in run()"),
        ] {
            assert_eq!(member(unit, kind, name, parameters), expected);
        }
    }
}
