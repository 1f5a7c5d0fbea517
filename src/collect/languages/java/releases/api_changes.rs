//! Finds the change of API behind a compiler's error.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::api::{Api, CONSTRUCTOR, Member, simple, spelt};
use super::moves::Moves;
use crate::collect::languages::java::bytecode::access;
use crate::collect::languages::java::source::{Outline, halves};
use crate::study::CompileError;

pub struct ApiChangeFinder<'a> {
    old: &'a Api,
    new: &'a Api,
    moves: &'a Moves,
    /// The old classes by their simple names.
    named: HashMap<&'a str, Vec<&'a str>>,
    changes: HashMap<&'a str, Vec<Change>>,
}

struct Change {
    words: String,
    /// Parts of the keys of the errors that it can cause.
    causes: &'static [&'static str],
    /// The member's name; `None` where the whole class is concerned.
    member: Option<String>,
    /// Simple names that the message is likely to hold.
    types: Vec<String>,
}

const MISSING: &[&str] = &["cant.resolve", "doesnt.exist", "cant.access", "import.static"];
const HIDDEN: &[&str] = &["report.access", "not.def.public", "cant.resolve", "cant.apply"];
const MISMATCH: &[&str] =
    &["prob.found.req", "cant.apply", "cant.resolve", "incomparable", "illegal.ref.to.void"];
const CALL: &[&str] =
    &["cant.resolve", "cant.apply", "prob.found.req", "report.access", "method.does.not"];
const THROWS: &[&str] = &["except.", "unreported.exception"];

impl<'a> ApiChangeFinder<'a> {
    pub fn new(old: &'a Api, new: &'a Api, moves: &'a Moves) -> Self {
        let mut named: HashMap<&str, Vec<&str>> = HashMap::new();
        old.0.keys().for_each(|class| named.entry(simple(class)).or_default().push(class));
        Self { old, new, moves, named, changes: HashMap::new() }
    }

    /// `source` is the test as it was generated, and `line` the error's line as it was compiled.
    pub fn behind(&mut self, error: &CompileError, source: &str, line: &str) -> Option<String> {
        let [whole, line, message] = [source, line, error.message.as_deref()?].map(Mentions::of);
        // The class in which the compiler looked for a member has been found.
        let unfound = Mentions::of(error.message.as_deref()?.split("location:").next()?);
        let mut classes: Vec<&str> = Vec::new();
        for namesakes in whole.words.iter().filter_map(|word| self.named.get(word)) {
            let in_full = |class: &&str| whole.names(class);
            let is_known = namesakes.iter().any(in_full);
            classes.extend(namesakes.iter().copied().filter(|class| !is_known || in_full(class)));
        }
        classes.sort_unstable();
        for &class in &classes {
            if !self.changes.contains_key(class) {
                self.changes.insert(class, self.changes_to(class));
            }
        }
        let rate = |class: &str, change: &Change| -> Option<[usize; 4]> {
            change.causes.iter().find(|cause| error.code.contains(**cause))?;
            let own = simple(class);
            let nearness = match change.member.as_deref() {
                // Of a class that a repair has followed, the line has the new name.
                None if change.causes == MISSING && line.names(class) => 4,
                None if change.causes == MISSING && line.has_qualified(own) => return None,
                None if change.causes == MISSING => 3 * usize::from(unfound.words.contains(own)),
                None => 3 * usize::from(message.words.contains(own)),
                Some(CONSTRUCTOR) if line.made.contains(own) => {
                    1 + usize::from(message.words.contains(own))
                }
                Some(member) if message.words.contains(member) => 2,
                Some(member) => usize::from(line.words.contains(member)),
            };
            let types =
                change.types.iter().filter(|name| message.words.contains(&name[..])).count();
            // A `catch` stands on another line than the call that no longer throws.
            let is_called = change.member.as_deref().is_some_and(|member| {
                whole.words.contains(member) || (member == CONSTRUCTOR && whole.made.contains(own))
            });
            let is_needed = change.member.is_some() || change.types.len() == types;
            let is_near = nearness > 0 || (change.causes == THROWS && is_called && types > 0);
            let is_named = message.words.contains(own) || line.words.contains(own);
            (is_near && is_needed).then_some([
                nearness,
                is_named.into(),
                types,
                usize::MAX - change.types.len(),
            ])
        };
        let all =
            classes.iter().flat_map(|class| self.changes[class].iter().map(move |it| (class, it)));
        let best =
            all.filter_map(|(class, change)| Some((rate(class, change)?, &change.words))).max();
        best.map(|(_, words)| words.clone())
    }

    fn changes_to(&self, class: &str) -> Vec<Change> {
        let name = spelt(halves(class).1);
        let whole =
            |words: String, causes| Change { words, causes, member: None, types: Vec::new() };
        let Some(successor) = self.moves.successor(class, self.new) else {
            return vec![whole(format!("{name} was removed"), MISSING)];
        };
        let ((from, old_name), (to, new_name)) = (halves(class), halves(successor));
        let moved = match self.moves.packages.get(from) {
            _ if old_name != new_name => format!("{name} was renamed to {}", spelt(successor)),
            Some(package) if package == to => format!("the package {from} was renamed to {to}"),
            _ => format!("{name} moved to {to}"),
        };
        let is_abstract =
            |api: &Api, class: &str| api.0[class].has(access::ABSTRACT | access::INTERFACE);
        let of_class = [
            (class != successor, moved, MISSING),
            (
                self.old.is_public(class) && !self.new.is_public(successor),
                format!("{name} is no longer public"),
                &HIDDEN[..2],
            ),
            (
                !is_abstract(self.old, class) && is_abstract(self.new, successor),
                format!("{name} became abstract"),
                &["abstract."],
            ),
        ];
        let mut all: Vec<Change> =
            of_class.into_iter().filter(|it| it.0).map(|it| whole(it.1, it.2)).collect();

        let kept: HashSet<&str> = self.new.ancestry(successor).into_iter().map(simple).collect();
        for lost in
            self.old.ancestry(class).into_iter().skip(1).map(simple).filter(|it| !kept.contains(it))
        {
            all.push(Change {
                types: vec![lost.into()],
                ..whole(format!("{name} is no longer a {lost}"), MISMATCH)
            });
        }
        all.extend(member_changes(&name, &self.old.members(class), &self.new.members(successor)));
        all
    }
}

fn member_changes(class: &str, old: &[&Member], new: &[&Member]) -> Vec<Change> {
    let find = |among: &[&Member], it: &Member| {
        among.iter().position(|other| {
            other.name == it.name && other.parameter_list() == it.parameter_list()
        })
    };
    let simple_names =
        |names: &[String]| names.iter().map(|it| simple(it).to_owned()).collect::<BTreeSet<_>>();
    let mut all = Vec::new();
    let mut add = |member: &Member, what: &str, causes, types: &[String]| {
        let words = match &*member.name {
            CONSTRUCTOR => format!("new {class}{} {what}", member.parameter_list()),
            name => format!("{class}.{name}{} {what}", member.parameter_list()),
        };
        let types = simple_names(types).into_iter().map(|it| it.replace("[]", "")).collect();
        all.push(Change { words, causes, member: Some(member.name.clone()), types });
    };
    let added: Vec<&Member> = new
        .iter()
        .copied()
        .filter(|it| !it.has(access::PRIVATE) && find(old, it).is_none())
        .collect();
    for member in &added {
        add(
            member,
            "was added",
            &["ref.ambiguous"],
            member.parameters.as_deref().unwrap_or_default(),
        );
    }
    for member in old.iter().filter(|member| !member.has(access::PRIVATE)) {
        let parameters = member.parameters.as_deref().unwrap_or_default();
        let Some(now) = find(new, member).map(|index| new[index]) else {
            match &added.iter().filter(|it| it.name == member.name).collect::<Vec<_>>()[..] {
                [only] if only.parameters.is_some() => {
                    add(member, &format!("now takes {}", only.parameter_list()), CALL, parameters)
                }
                _ => add(member, "was removed", CALL, parameters),
            }
            continue;
        };
        let (was, is) = (visibility(member), visibility(now));
        if is.0 < was.0 {
            add(member, &format!("became {}", is.1), HIDDEN, parameters);
        }
        if simple(&member.result) != simple(&now.result) {
            let verb = if member.parameters.is_some() { "now returns" } else { "is now a" };
            add(
                member,
                &format!("{verb} {}", simple(&now.result)),
                MISMATCH,
                &[member.result.clone(), now.result.clone()],
            );
        } else if member.generic != now.generic && now.generic.is_some() {
            add(member, "has other type arguments", &MISMATCH[..2], &[]);
        }
        let [before, after] = [&member.throws, &now.throws].map(|thrown| simple_names(thrown));
        for thrown in before.symmetric_difference(&after) {
            let when = if after.contains(thrown) { "now" } else { "no longer" };
            add(member, &format!("{when} throws {thrown}"), THROWS, std::slice::from_ref(thrown));
        }
        if member.has(access::STATIC) && !now.has(access::STATIC) {
            add(member, "is no longer static", &["non-static"], parameters);
        }
        if !member.has(access::FINAL) && now.has(access::FINAL) {
            add(member, "became final", &["cant.assign", "override."], parameters);
        }
    }
    all
}

fn visibility(member: &Member) -> (u8, &'static str) {
    match member.access & (access::PUBLIC | access::PROTECTED | access::PRIVATE) {
        access::PUBLIC => (3, "public"),
        access::PROTECTED => (2, "protected"),
        access::PRIVATE => (0, "private"),
        _ => (1, "package-private"),
    }
}

/// The names in some text, which need not be whole Java.
struct Mentions<'t> {
    words: HashSet<&'t str>,
    /// Each between dots.
    dotted: HashSet<String>,
    /// The simple names of the classes after `new`.
    made: HashSet<&'t str>,
}

impl<'t> Mentions<'t> {
    fn of(text: &'t str) -> Self {
        let outline = Outline::of(text);
        let made =
            outline.names().filter(|name| name.start > 0 && outline.word(name.start - 1) == "new");
        let dotted = outline.names().filter(|name| name.len() > 1);
        Self {
            words: outline.all_words().collect(),
            dotted: dotted
                .map(|name| format!(".{}.", outline.words(name).collect::<String>()))
                .collect(),
            made: made.map(|name| outline.word(name.end - 1)).collect(),
        }
    }

    /// Whether the class is written in full.
    fn names(&self, class: &str) -> bool {
        let start = format!(".{}.", spelt(class));
        self.dotted.iter().any(|name| name.starts_with(&start))
    }

    fn has_qualified(&self, simple: &str) -> bool {
        self.dotted.iter().any(|name| name[1..].contains(&format!(".{simple}.")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_many_changes_the_one_at_the_error_is_named() {
        let old =
            Api::sketched("p.A: f(int) f(String) g() <init>(int)\np.Gone: x()\np.M: m() old() k()");
        let new = Api::sketched("p.A: f(int) g() g(Object) <init>(long)\nq.M: m() k()");
        let moves = Moves::between(&old, &new);
        for (key, message, line, change) in [
            (
                "cant.resolve.location",
                "symbol: class M location: package p",
                "p.M m;",
                Some("M moved to q"),
            ),
            (
                "cant.resolve.location.args",
                "symbol: method old() location: variable m of type q.M",
                "m.old();",
                Some("M.old() was removed"),
            ),
            ("cant.resolve.location", "symbol: class Gone", "Gone g;", Some("Gone was removed")),
            (
                "prob.found.req",
                "String cannot be converted to int",
                "a.f(s);",
                Some("A.f(String) was removed"),
            ),
            (
                "ref.ambiguous",
                "reference to g is ambiguous",
                "a.g(null);",
                Some("A.g(Object) was added"),
            ),
            (
                "cant.apply.symbol",
                "constructor A in class p.A",
                "new p.A(1);",
                Some("new A(int) now takes (long)"),
            ),
            (
                "cant.resolve.location.args",
                "symbol: method z() location: class q.M",
                "q.M.z();",
                None,
            ),
        ] {
            let error = CompileError {
                code: format!("compiler.err.{key}").into(),
                message: Some(message.into()),
            };
            let found = ApiChangeFinder::new(&old, &new, &moves).behind(
                &error,
                "p.A a; p.Gone g; p.M m;",
                line,
            );
            assert_eq!(found.as_deref(), change, "{line}");
        }
    }
}
