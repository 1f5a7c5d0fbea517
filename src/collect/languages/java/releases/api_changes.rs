//! Finds the change of API behind a compiler's error.
//!
//! It lists every change to the classes that the test mentions, keeps those that can cause this
//! kind of error, and picks the one that fits the error's message and line best.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use super::api::{Api, ApiMember, CONSTRUCTOR, simple, spelt};
use super::moves::Moves;
use crate::collect::languages::java::bytecode::access;
use crate::collect::languages::java::source::{Outline, halves};
use crate::study::CompileError;

/// Explains the compiler's errors for one pair of releases.
pub struct ApiChangeFinder<'a> {
    old: &'a Api,
    new: &'a Api,
    moves: &'a Moves,
    /// The old classes by their simple names.
    named: HashMap<&'a str, Vec<&'a str>>,
    /// The changes to each old class that has been asked about so far.
    changes: HashMap<&'a str, Vec<ApiChange>>,
}

/// One difference between a class and its successor that can break code which uses it.
struct ApiChange {
    /// The change in words, such as "A.f(int) was removed".
    description: String,
    /// Parts of the keys of the errors that it can cause.
    causes: &'static [&'static str],
    /// The member's name; `None` where the whole class is concerned.
    member: Option<String>,
    /// Simple names that the message is likely to hold.
    types: Vec<String>,
}

/// How well a change explains an error. The fields are compared in order, and more is better.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Relevance {
    /// See [`ErrorMentions::nearness`].
    nearness: usize,
    /// Whether the message or the line names the changed class.
    is_class_named: bool,
    /// How many of the change's types the message holds.
    types_mentioned: usize,
    /// Among changes that are otherwise equal, the one with the fewest types fits most closely.
    types_involved: Reverse<usize>,
}

/// The names that occur in and around one error.
struct ErrorMentions<'t> {
    /// javac's key for the error.
    code: &'t str,
    source: Mentions<'t>,
    line: Mentions<'t>,
    message: Mentions<'t>,
    /// The message without its "location", which names a class that the compiler did find.
    unfound: Mentions<'t>,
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
        for class in old.0.keys() {
            named.entry(simple(class)).or_default().push(class);
        }
        Self { old, new, moves, named, changes: HashMap::new() }
    }

    /// Describes the change that most likely caused the error. `source` is the test as it was
    /// generated, and `line` is the error's line as it was compiled, perhaps after a repair.
    pub fn behind(&mut self, error: &CompileError, source: &str, line: &str) -> Option<String> {
        let message = error.message.as_deref()?;
        let mentions = ErrorMentions {
            code: &error.code,
            source: Mentions::of(source),
            line: Mentions::of(line),
            message: Mentions::of(message),
            unfound: Mentions::of(message.split("location:").next()?),
        };
        let classes = self.classes_mentioned(&mentions.source);
        for &class in &classes {
            if !self.changes.contains_key(class) {
                self.changes.insert(class, self.changes_to(class));
            }
        }
        let mut candidates = Vec::new();
        for class in classes {
            for change in &self.changes[class] {
                if let Some(relevance) = mentions.relevance(class, change) {
                    candidates.push((relevance, &change.description));
                }
            }
        }
        candidates.into_iter().max().map(|(_, description)| description.clone())
    }

    /// The old classes that the source may mean. If it writes one of several classes with the
    /// same simple name in full, the others are ruled out.
    fn classes_mentioned(&self, source: &Mentions<'_>) -> Vec<&'a str> {
        let mut classes = Vec::new();
        for namesakes in source.words.iter().filter_map(|word| self.named.get(word)) {
            if namesakes.iter().any(|class| source.names(class)) {
                classes.extend(namesakes.iter().filter(|class| source.names(class)));
            } else {
                classes.extend(namesakes);
            }
        }
        classes
    }

    /// All changes to an old class: to its name, its modifiers, its supertypes and its members.
    fn changes_to(&self, class: &str) -> Vec<ApiChange> {
        let name = spelt(halves(class).1);
        let of_class = |description: String, causes| ApiChange {
            description,
            causes,
            member: None,
            types: Vec::new(),
        };
        let Some(successor) = self.moves.successor(class, self.new) else {
            return vec![of_class(format!("{name} was removed"), MISSING)];
        };

        let mut all = Vec::new();
        if class != successor {
            let ((from, old_name), (to, new_name)) = (halves(class), halves(successor));
            let description = if old_name != new_name {
                format!("{name} was renamed to {}", spelt(successor))
            } else if self.moves.packages.get(from).is_some_and(|package| package == to) {
                format!("the package {from} was renamed to {to}")
            } else {
                format!("{name} moved to {to}")
            };
            all.push(of_class(description, MISSING));
        }
        if self.old.is_public(class) && !self.new.is_public(successor) {
            all.push(of_class(format!("{name} is no longer public"), &HIDDEN[..2]));
        }
        let is_abstract =
            |api: &Api, class: &str| api.0[class].has(access::ABSTRACT | access::INTERFACE);
        if !is_abstract(self.old, class) && is_abstract(self.new, successor) {
            all.push(of_class(format!("{name} became abstract"), &["abstract."]));
        }
        let kept: HashSet<&str> = self.new.ancestry(successor).into_iter().map(simple).collect();
        for supertype in self.old.ancestry(class).into_iter().skip(1).map(simple) {
            if !kept.contains(supertype) {
                let change = of_class(format!("{name} is no longer a {supertype}"), MISMATCH);
                all.push(ApiChange { types: vec![supertype.into()], ..change });
            }
        }
        all.extend(member_changes(&name, &self.old.members(class), &self.new.members(successor)));
        all
    }
}

impl ErrorMentions<'_> {
    /// `None` if the change cannot be the cause. `full_name` is that of the changed class.
    fn relevance(&self, full_name: &str, change: &ApiChange) -> Option<Relevance> {
        let class = simple(full_name);
        if !change.causes.iter().any(|cause| self.code.contains(cause)) {
            return None;
        }
        let types = change.types.iter();
        let types_mentioned = types.filter(|name| self.message.words.contains(&name[..])).count();
        if change.member.is_none() && types_mentioned != change.types.len() {
            return None;
        }
        let nearness = self.nearness(full_name, change);
        // A `catch` stands on another line than the call that no longer throws.
        let is_called = change.member.as_deref().is_some_and(|member| {
            self.source.words.contains(member)
                || (member == CONSTRUCTOR && self.source.instantiated.contains(class))
        });
        let throws_elsewhere = change.causes == THROWS && is_called && types_mentioned > 0;
        if nearness == 0 && !throws_elsewhere {
            return None;
        }
        Some(Relevance {
            nearness,
            is_class_named: self.message.words.contains(class) || self.line.words.contains(class),
            types_mentioned,
            types_involved: Reverse(change.types.len()),
        })
    }

    /// How directly the error points at what changed, from 0 (not at all) to 4. A class counts
    /// for more than a member, and the message for more than the line.
    fn nearness(&self, full_name: &str, change: &ApiChange) -> usize {
        let class = simple(full_name);
        match change.member.as_deref() {
            None if change.causes == MISSING => {
                if self.line.names(full_name) {
                    4
                } else if self.line.has_qualified(class) {
                    // A repair has followed the class, and the line has its new name.
                    0
                } else if self.unfound.words.contains(class) {
                    3
                } else {
                    0
                }
            }
            None if self.message.words.contains(class) => 3,
            None => 0,
            Some(CONSTRUCTOR) if self.line.instantiated.contains(class) => {
                if self.message.words.contains(class) { 2 } else { 1 }
            }
            Some(member) if self.message.words.contains(member) => 2,
            Some(member) if self.line.words.contains(member) => 1,
            Some(_) => 0,
        }
    }
}

/// The changes between the members of a class and those of its successor. Two members are the
/// same if they have one name, and parameters with the same simple names.
fn member_changes(class: &str, old: &[&ApiMember], new: &[&ApiMember]) -> Vec<ApiChange> {
    let find = |among: &[&ApiMember], member: &ApiMember| {
        among.iter().position(|other| {
            other.name == member.name && other.parameter_list() == member.parameter_list()
        })
    };
    let simple_names =
        |names: &[String]| names.iter().map(|it| simple(it).to_owned()).collect::<BTreeSet<_>>();
    let mut all = Vec::new();
    let mut add = |member: &ApiMember, what: &str, causes, types: &[String]| {
        let description = match &*member.name {
            CONSTRUCTOR => format!("new {class}{} {what}", member.parameter_list()),
            name => format!("{class}.{name}{} {what}", member.parameter_list()),
        };
        let types = simple_names(types).into_iter().map(|it| it.replace("[]", "")).collect();
        all.push(ApiChange { description, causes, member: Some(member.name.clone()), types });
    };
    let added: Vec<&ApiMember> = new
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
        let (old_rank, _) = visibility(member);
        let (new_rank, new_visibility) = visibility(now);
        if new_rank < old_rank {
            add(member, &format!("became {new_visibility}"), HIDDEN, parameters);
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

/// The member's visibility as a rank, in which more is wider, and as a word.
fn visibility(member: &ApiMember) -> (u8, &'static str) {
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
    /// The names that hold a dot. Each has a dot added at both ends, so that a search for `.a.B.`
    /// matches whole parts only.
    dotted: HashSet<String>,
    /// The simple names of the classes after `new`.
    instantiated: HashSet<&'t str>,
}

impl<'t> Mentions<'t> {
    fn of(text: &'t str) -> Self {
        let outline = Outline::of(text);
        let instantiated =
            outline.names().filter(|name| name.start > 0 && outline.word(name.start - 1) == "new");
        let dotted = outline.names().filter(|name| name.len() > 1);
        Self {
            words: outline.all_words().collect(),
            dotted: dotted
                .map(|name| format!(".{}.", outline.words(name).collect::<String>()))
                .collect(),
            instantiated: instantiated.map(|name| outline.word(name.end - 1)).collect(),
        }
    }

    /// Whether the class is written in full.
    fn names(&self, class: &str) -> bool {
        let start = format!(".{}.", spelt(class));
        self.dotted.iter().any(|name| name.starts_with(&start))
    }

    /// Whether the simple name follows a dot somewhere.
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
