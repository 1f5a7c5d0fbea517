//! Plain words for why a test no longer compiles.

use crate::study::{Breakage, CompileError};

pub const PACKAGE_RENAMED: &str = "a package was renamed";
const TYPE_CHANGED: &str = "a type changed";
const PARAMETERS_CHANGED: &str = "parameters changed";
const HIDDEN: &str = "something is no longer public";
const AMBIGUOUS: &str = "a call became ambiguous";
const EXCEPTIONS_CHANGED: &str = "a method's exceptions changed";
const DECLARATION_CHANGED: &str = "a declaration changed";

/// Words that a recorded change of API holds, with the reason that they stand for. The first that
/// fits counts.
const CHANGES: &[(&str, &str)] = &[
    ("the package ", PACKAGE_RENAMED),
    (" was renamed to ", "a class was renamed"),
    (" moved to ", "a class was moved"),
    (" is no longer public", HIDDEN),
    (" became private", HIDDEN),
    (" became package", HIDDEN),
    (" became protected", HIDDEN),
    (" now takes ", PARAMETERS_CHANGED),
    (" now returns ", TYPE_CHANGED),
    (" is now a ", TYPE_CHANGED),
    (" is no longer a ", TYPE_CHANGED),
    (" throws ", EXCEPTIONS_CHANGED),
    (" was added", AMBIGUOUS),
];

/// The same for the keys of the compiler's errors, where no change of API is known.
const ERRORS: &[(&str, &str)] = &[
    ("cant.resolve", "a class, method or field is gone"),
    ("doesnt.exist", "a package is gone"),
    ("prob.found.req", TYPE_CHANGED),
    ("incomparable", TYPE_CHANGED),
    ("cant.apply", PARAMETERS_CHANGED),
    ("report.access", HIDDEN),
    ("not.def.public", HIDDEN),
    ("ref.ambiguous", AMBIGUOUS),
    ("except", EXCEPTIONS_CHANGED),
    ("abstract", DECLARATION_CHANGED),
    ("non-static", DECLARATION_CHANGED),
    ("cant.assign", DECLARATION_CHANGED),
];

/// The kind of change that broke a test, as a clause that can follow "because".
pub fn reason(fault: &Breakage) -> &'static str {
    let find = |table: &[(&str, &'static str)], text: &str| {
        table.iter().find(|(words, _)| text.contains(words)).map(|(_, reason)| *reason)
    };
    let Some(change) = &fault.change else {
        return find(ERRORS, &fault.code).unwrap_or("the compiler found another error");
    };
    match change.strip_suffix(" was removed") {
        Some(name) => removal(name),
        None => find(CHANGES, change).unwrap_or(DECLARATION_CHANGED),
    }
}

/// Tells what was removed from how it is spelt. A field and a nested class both follow a dot, so
/// those go by Java's conventions for names.
fn removal(name: &str) -> &'static str {
    let is_field =
        |last: &str| last.starts_with(char::is_lowercase) || !last.contains(char::is_lowercase);
    if name.starts_with("new ") {
        "a constructor was removed"
    } else if name.contains('(') {
        "a method was removed"
    } else if name.rsplit_once('.').is_some_and(|(_, last)| is_field(last)) {
        "a field was removed"
    } else {
        "a class was removed"
    }
}

/// The very change that broke a test, as such a clause, if the study knows its names.
pub fn named_change(fault: &Breakage) -> Option<String> {
    if fault.change.is_some() {
        return fault.change.clone();
    }
    let message = CompileError::brief(&fault.code, fault.message.as_deref())?;
    Some(match message.strip_prefix("cannot find symbol ") {
        Some(symbol) => format!("the {symbol} is gone"),
        None => format!("the compiler says \"{message}\""),
    })
}

/// Whether the first change only renames a package inside the one that the second renames.
pub fn follows_from(inner: &str, outer: &str) -> bool {
    fn packages(change: &str) -> Option<(&str, &str)> {
        change.strip_prefix("the package ")?.split_once(" was renamed to ")
    }
    let Some((inner, outer)) = packages(inner).zip(packages(outer)) else { return false };
    let rest = inner.0.strip_prefix(outer.0);
    rest.is_some_and(|rest| rest.starts_with('.')) && rest == inner.1.strip_prefix(outer.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_change_of_api_has_a_plain_reason() {
        for (change, expected) in [
            ("the package a.b was renamed to a.c", PACKAGE_RENAMED),
            ("Bag moved to a.privateparts", "a class was moved"),
            ("Bag was removed", "a class was removed"),
            ("Bag.Entry was removed", "a class was removed"),
            ("Bag.EMPTY was removed", "a field was removed"),
            ("Bag.add(Object) was removed", "a method was removed"),
            ("new Bag(int) was removed", "a constructor was removed"),
            ("Bag.EMPTY became private", HIDDEN),
            ("Bag.privateKey() now returns int", TYPE_CHANGED),
            ("Bag.add(int) no longer throws Error", EXCEPTIONS_CHANGED),
            ("Bag became abstract", DECLARATION_CHANGED),
        ] {
            let fault = Breakage { code: "".into(), message: None, change: Some(change.into()) };
            assert_eq!(reason(&fault), expected, "{change}");
        }
    }

    #[test]
    fn without_a_change_of_api_the_compilers_error_is_put_in_words() {
        let fault = Breakage {
            code: "compiler.err.cant.resolve.location.args".into(),
            message: Some("cannot find symbol symbol: method pay() location: variable a".into()),
            change: None,
        };
        assert_eq!(reason(&fault), "a class, method or field is gone");
        assert_eq!(named_change(&fault).unwrap(), "the method pay() is gone");
    }

    #[test]
    fn only_a_package_inside_a_renamed_one_follows_from_it() {
        let renamed = |from: &str, to: &str| format!("the package {from} was renamed to {to}");
        assert!(follows_from(&renamed("a.b.c", "a.b4.c"), &renamed("a.b", "a.b4")));
        assert!(!follows_from(&renamed("a.bc", "a.b4c"), &renamed("a.b", "a.b4")));
        assert!(!follows_from(&renamed("a.b.c", "a.b4.d"), &renamed("a.b", "a.b4")));
    }
}
