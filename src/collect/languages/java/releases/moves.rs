//! Infers from two releases which class has become which.

use std::collections::{BTreeMap, BTreeSet};

use super::api::{Api, ApiMember, CONSTRUCTOR, simple, spelt};
use crate::collect::languages::java::bytecode::access;
use crate::collect::languages::java::source::{Renames, halves};

/// The share of a class's members that a namesake in another package must have kept, for the class
/// to count as moved.
const MOVED: f64 = 0.5;
/// The share of their members that two classes must have in common, for one to count as the other
/// renamed.
const RENAMED: f64 = 0.6;
/// How far a renamed class must score above every other candidate.
const MARGIN: f64 = 0.1;

/// The packages and classes that have another name in a later release. Each map leads from the old
/// name to the new one, in the JVM's spelling with dots.
#[derive(Debug, Default)]
pub struct Moves {
    pub packages: BTreeMap<String, String>,
    pub classes: BTreeMap<String, String>,
}

/// A class that is gone, and a class of the later release that it may have become.
struct ScoredMatch<'a> {
    from: &'a str,
    to: &'a str,
    /// How alike the two are.
    score: f64,
}

impl Moves {
    /// Looks for a successor to each class that is gone. It first tries the classes of the same
    /// name in other packages, and then the new classes with much the same members.
    pub fn between(old: &Api, new: &Api) -> Self {
        let gone: Vec<&str> =
            old.0.keys().map(String::as_str).filter(|class| !new.0.contains_key(*class)).collect();
        let mut namesakes = Vec::new();
        for &from in &gone {
            let had = member_keys(from, old.members(from));
            for to in new.0.keys().filter(|to| halves(to).1 == halves(from).1) {
                let kept = had.intersection(&member_keys(to, new.members(to))).count();
                let score = if had.is_empty() { MOVED } else { kept as f64 / had.len() as f64 };
                namesakes.push(ScoredMatch { from, to, score });
            }
        }
        let packages = renamed_packages(&gone, &namesakes, new);

        // A class that went where the rest of its package went has moved, whatever its members.
        for namesake in &mut namesakes {
            let (from, to) = (halves(namesake.from).0, halves(namesake.to).0);
            if packages.get(from).is_some_and(|package| package == to) {
                namesake.score += 1.0;
            }
        }
        namesakes.retain(|namesake| namesake.score >= MOVED);
        // The best comes last, and so replaces the others in the map. Among equals, the best is
        // the one whose package is spelt most alike.
        let nearness = |it: &ScoredMatch<'_>| strsim::normalized_levenshtein(it.from, it.to);
        namesakes
            .sort_by(|a, b| a.score.total_cmp(&b.score).then(nearness(a).total_cmp(&nearness(b))));
        let classes = namesakes.iter().map(|it| (it.from.into(), it.to.into())).collect();

        let mut moves = Self { packages, classes };
        moves.add_renamed(&gone, old, new);
        moves.add_nested(&gone, old, new);
        moves
    }

    /// Pairs each class that still has no successor with a new class of another name, if their
    /// members are much the same and neither has another candidate that is nearly as good.
    fn add_renamed(&mut self, gone: &[&str], old: &Api, new: &Api) {
        let taken: BTreeSet<&String> = self.classes.values().collect();
        let fresh = new.0.iter().filter(|(to, _)| !old.0.contains_key(*to) && !taken.contains(to));
        let fresh: Vec<_> =
            fresh.map(|(to, class)| (to, class, member_keys(to, &class.members))).collect();
        let mut matches = Vec::new();
        for &from in gone.iter().filter(|from| !self.classes.contains_key(**from)) {
            let class = &old.0[from];
            let had = member_keys(from, &class.members);
            for (to, other, has) in &fresh {
                let shared = had.intersection(has);
                // Constructors alone are the same in too many classes.
                let is_telling = shared.clone().any(|key| !key.starts_with(CONSTRUCTOR));
                let likeness = shared.count() as f64 / had.union(has).count() as f64;
                let is_same_kind = class.has(access::INTERFACE) == other.has(access::INTERFACE)
                    && class.outer.is_some() == other.outer.is_some();
                if is_telling && is_same_kind && likeness >= RENAMED {
                    let score = likeness + strsim::sorensen_dice(simple(from), simple(to));
                    matches.push(ScoredMatch { from, to, score });
                }
            }
        }
        for &ScoredMatch { from, to, score } in &matches {
            // A rival shares exactly one of its two classes with this match.
            let mut rivals =
                matches.iter().filter(|other| (other.from == from) != (other.to == to));
            if rivals.all(|rival| rival.score + MARGIN <= score) {
                self.classes.insert(from.into(), to.into());
            }
        }
    }

    /// Lets nested classes follow their outer class. `gone` is sorted, so that comes first.
    fn add_nested(&mut self, gone: &[&str], old: &Api, new: &Api) {
        for &from in gone {
            let Some(outer) = &old.0[from].outer else { continue };
            let Some(new_outer) = self.classes.get(outer) else { continue };
            let to = format!("{new_outer}${}", simple(from));
            if new.0.contains_key(&to) {
                self.classes.insert(from.into(), to);
            }
        }
    }

    /// The class in the later release, if it is still there under any name.
    pub fn successor<'a>(&'a self, class: &'a str, new: &Api) -> Option<&'a str> {
        self.classes.get(class).map(|it| &**it).or(new.0.contains_key(class).then_some(class))
    }

    /// What a repair must replace in source code: these moves, and the static methods that were
    /// renamed.
    pub fn renames(&self, old: &Api, new: &Api) -> Renames {
        let classes = self.classes.iter().map(|(from, to)| (spelt(from), spelt(to))).collect();
        let mut renames =
            Renames { packages: self.packages.clone(), classes, ..Renames::default() };
        for from in old.0.keys() {
            let Some(to) = self.successor(from, new) else { continue };
            for (was, is) in renamed_methods(&old.0[from].members, &new.0[to].members) {
                renames.methods.insert(format!("{}.{was}", spelt(from)), is.into());
            }
        }
        renames
    }
}

/// A package counts as renamed if nothing is left of it, and at least a third of its classes have
/// namesakes, alike enough on average, in one other package. If several qualify, the one with the
/// most namesakes wins.
fn renamed_packages(
    gone: &[&str],
    namesakes: &[ScoredMatch<'_>],
    new: &Api,
) -> BTreeMap<String, String> {
    let remaining: BTreeSet<&str> = new.0.keys().map(|class| halves(class).0).collect();
    let mut votes: BTreeMap<(&str, &str), (usize, f64)> = BTreeMap::new();
    for namesake in namesakes {
        let (from, to) = (halves(namesake.from).0, halves(namesake.to).0);
        if !remaining.contains(from) {
            let (classes, total_score) = votes.entry((from, to)).or_default();
            *classes += 1;
            *total_score += namesake.score;
        }
    }
    let mut votes = Vec::from_iter(votes);
    votes.retain(|&((from, _), (classes, total_score))| {
        let all = gone.iter().filter(|class| halves(class).0 == from).count();
        3 * classes >= all && total_score >= MOVED * classes as f64 / 2.0 && !from.is_empty()
    });
    votes.sort_by_key(|(_, (classes, _))| *classes);
    votes.into_iter().map(|((from, to), _)| (from.into(), to.into())).collect()
}

/// The members that tell a class from others, free of packages and of the class's own name.
fn member_keys<'a>(
    class: &str,
    members: impl IntoIterator<Item = &'a ApiMember>,
) -> BTreeSet<String> {
    let is_telling = |member: &&ApiMember| {
        !member.has(access::PRIVATE) && !matches!(&*member.name, "equals" | "hashCode" | "toString")
    };
    let key = |member: &ApiMember| {
        member.name.clone() + &member.parameter_list().replace(simple(class), "")
    };
    members.into_iter().filter(is_telling).map(key).collect()
}

/// Static methods that are gone, each with the only new one that takes the same parameters.
fn renamed_methods<'a>(old: &'a [ApiMember], new: &'a [ApiMember]) -> Vec<(&'a str, &'a str)> {
    let only_in = |own: &'a [ApiMember], other: &'a [ApiMember]| -> Vec<&'a ApiMember> {
        let is_function = |member: &&ApiMember| {
            member.has(access::STATIC) && member.has(access::PUBLIC) && member.parameters.is_some()
        };
        let functions = own.iter().filter(is_function);
        functions.filter(|member| other.iter().all(|each| each.name != member.name)).collect()
    };
    let fresh = only_in(new, old);
    let mut pairs: BTreeSet<(&str, &str)> = BTreeSet::new();
    for gone in only_in(old, new) {
        for candidate in &fresh {
            if gone.parameter_list() == candidate.parameter_list() {
                pairs.insert((&gone.name, &candidate.name));
            }
        }
    }
    let has_no_rival = |(was, is): &(&str, &str)| {
        pairs.iter().all(|(other_was, other_is)| (other_was == was) == (other_is == is))
    };
    pairs.iter().copied().filter(has_no_rival).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn inferred(old: &str, new: &str) -> String {
        let [old, new] = [old, new].map(Api::sketched);
        let Renames { packages, classes, methods } = Moves::between(&old, &new).renames(&old, &new);
        let all = [packages, classes, methods].into_iter().flatten();
        all.map(|(from, to)| format!("{from}>{to}")).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn packages_moves_and_renames_are_found() {
        assert_eq!(
            inferred(
                "v1.A: a() +get()\nv1.B: b()\nv1.C: c()",
                "v2.A: a() +of()\nv2.B: x()\nv2.s.C: c() d()"
            ),
            "v1>v2 v1.A>v2.A v1.B>v2.B v1.C>v2.s.C v1.A.get>of"
        );
        assert_eq!(
            inferred(
                "p.Cart: add(Cart) size()\np.K: k()",
                "p.Basket: add(Basket) size() x()\np.K: k()"
            ),
            "p.Cart>p.Basket"
        );
    }

    #[test]
    fn what_is_merely_gone_or_could_be_either_is_left() {
        assert_eq!(inferred("p.Util: a() b()\np.K: k()", "q.Util: x() y()\np.K: k()"), "");
        assert_eq!(inferred("p.A: <init>()\np.K: k()", "p.B: <init>()\np.K: k()"), "");
        assert_eq!(inferred("p.Aa: run()\np.K: k()", "p.Bb: run()\np.Cc: run()\np.K: k()"), "");
        assert_eq!(inferred("p.A: +min() +max()", "p.A: +least() +most()"), "");
    }
}
