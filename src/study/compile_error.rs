//! A compiler's error, and the template that is left of it without its names.

use std::sync::LazyLock;

use fancy_regex::Regex;

use super::Name;

/// Why a generated test does not compile.
#[derive(Debug, Clone, PartialEq)]
pub struct CompileError {
    /// The compiler's key for the kind of error.
    pub code: Name,
    pub message: Option<String>,
}

const PREFIX: &str = "compiler.err.";

/// How javac's keys begin, their template, and where a message has the names for it. The first five
/// are those of Paydar and Azamnouri (2019), Table 6.
#[rustfmt::skip]
const TEMPLATES: &[(&str, &str, &str)] = &[
    ("cant.resolve", "cannot find symbol {identifier}", r"symbol: (.+?)(?: location:|$)"),
    ("prob.found.req", "incompatible types: {type1} cannot be converted to {type2}", r"(\S+) (?:cannot be converted )?to (\S+)$"),
    ("doesnt.exist", "package {package} does not exist", r"package (\S+)"),
    ("ref.ambiguous", "reference to {identifier} is ambiguous", r"reference to (\S+)"),
    ("report.access", "{class member} has private or protected access in {class}", r"^(.+?) has \w+ access in (\S+)"),
    ("cant.apply.symbols", "no suitable method or constructor found for {call}", r"found for (.+?\))"),
    ("cant.apply.symbol", "{class member} in {class} cannot be applied to given types", r"^(.+?) in \w+ (\S+) cannot"),
    ("not.def.public", "{identifier} is not public in {class or package}", r"^(.+?) is not public in ([^;\s]+)"),
    ("cant.access", "cannot access {class}", r"cannot access (\S+)"),
    ("abstract.cant.be.instantiated", "{class} is abstract; cannot be instantiated", r"^(\S+) is abstract"),
    ("does.not.override.abstract", "{class} does not override abstract method {method}", r"^(.+?) is not abstract .*? method (.+?\))"),
    ("except.never.thrown", "exception {type} is never thrown in body of corresponding try statement", r"exception (\S+)"),
    ("unreported.exception", "unreported exception {type}", r"exception ([^;\s]+)"),
    ("non-static.cant.be.ref", "non-static {class member} cannot be referenced from a static context", r"non-static (.+?) cannot"),
    ("cant.assign.val.to", "cannot assign a value to final variable {identifier}", r"variable (\S+)"),
    ("incomparable.types", "incomparable types: {type1} and {type2}", r"types: (\S+) and (\S+)"),
    ("wrong.number.type.args", "wrong number of type arguments", ""),
    ("type.doesnt.take.params", "type {type} does not take parameters", r"type (\S+)"),
    ("method.does.not.override", "method does not override or implement a method from a supertype", ""),
];

fn index_of(code: &str) -> Option<usize> {
    let key = code.strip_prefix(PREFIX)?;
    TEMPLATES.iter().position(|(start, ..)| key.starts_with(start))
}

impl CompileError {
    /// A key that is not in the table stands for itself.
    pub fn template(code: &str) -> &str {
        index_of(code).map_or(code.trim_start_matches(PREFIX), |index| TEMPLATES[index].1)
    }

    /// The template with the message's names, which is all that a study without source keeps.
    pub fn brief(code: &str, message: Option<&str>) -> Option<String> {
        static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
            TEMPLATES.iter().map(|it| Regex::new(it.2).expect("it is valid")).collect()
        });
        let (index, message) = index_of(code).zip(message)?;
        let mut parts = TEMPLATES[index].1.split(['{', '}']).step_by(2);
        let first = parts.next()?;
        let Some(names) = PATTERNS[index].captures(message).ok()? else {
            // As when a study without source is exported again.
            let is_brief = message.starts_with(first) && parts.all(|part| message.contains(part));
            return is_brief.then(|| message.into());
        };
        let names = names.iter().skip(1).flatten();
        Some(
            names
                .zip(parts)
                .fold(first.into(), |all: String, (name, part)| all + name.as_str() + part),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_cut_down_to_its_template_and_its_names_and_stays_so() {
        for (key, message, brief) in [
            (
                "cant.resolve.location.args",
                "cannot find symbol symbol: method f(int) location: variable a of type p.A",
                "cannot find symbol method f(int)",
            ),
            (
                "prob.found.req",
                "incompatible types: possible lossy conversion from long to int",
                "incompatible types: long cannot be converted to int",
            ),
            (
                "report.access",
                "A() has private access in p.A",
                "A() has private or protected access in p.A",
            ),
            ("cant.access", "cannot access p.A bad class file: /home/a/b.jar", "cannot access p.A"),
            (
                "cant.apply.symbol",
                "method f in class p.A cannot be applied to given types; required: int",
                "method f in p.A cannot be applied to given types",
            ),
            (
                "cant.apply.symbols",
                "no suitable constructor found for A(int) constructor p.A.A() is not applicable",
                "no suitable method or constructor found for A(int)",
            ),
        ] {
            let of = |message| CompileError::brief(&format!("{PREFIX}{key}"), Some(message));
            assert_eq!([of(message).unwrap(), of(brief).unwrap()], [brief; 2]);
        }
        assert_eq!(CompileError::brief("compiler.err.expected", Some("';' expected")), None);
        assert_eq!(CompileError::template("compiler.err.illegal.char"), "illegal.char");
    }
}
