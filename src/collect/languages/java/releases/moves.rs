//! Infers from two releases which class has become which.

use std::collections::{BTreeMap, BTreeSet};

use super::api::{Api, CONSTRUCTOR, Member, simple, spelt};
use crate::collect::languages::java::bytecode::access;
use crate::collect::languages::java::source::{Renames, halves};

/// Of a class's members, the share that a namesake in another package must have kept.
const MOVED: f64 = 0.5;
/// Of the members of both, the share that a class of another name must have in common with it.
const RENAMED: f64 = 0.6;
/// By so much it must be more alike than any other.
const MARGIN: f64 = 0.1;

/// By the JVM's names.
#[derive(Debug, Default)]
pub struct Moves {
    pub packages: BTreeMap<String, String>,
    pub classes: BTreeMap<String, String>,
}

/// Each class that is gone and its candidates, with how alike the two are.
type Rated<'a> = Vec<(&'a str, &'a str, f64)>;

impl Moves {
    pub fn between(old: &Api, new: &Api) -> Self {
        let gone: Vec<&str> =
            old.0.keys().map(|it| &**it).filter(|it| !new.0.contains_key(*it)).collect();
        let mut namesakes: Rated<'_> = Vec::new();
        for &from in &gone {
            let had = keys(from, old.members(from));
            for to in new.0.keys().filter(|to| halves(to).1 == halves(from).1) {
                let kept = had.intersection(&keys(to, new.members(to))).count();
                namesakes.push((
                    from,
                    to,
                    if had.is_empty() { MOVED } else { kept as f64 / had.len() as f64 },
                ));
            }
        }
        let mut moves = Self { packages: packages(&gone, &namesakes, new), ..Self::default() };

        let follows =
            |from, to| moves.packages.get(halves(from).0).is_some_and(|it| it == halves(to).0);
        namesakes.iter_mut().for_each(|(from, to, score)| *score += f64::from(follows(from, to)));
        namesakes.retain(|(.., score)| *score >= MOVED);
        // The best comes last, and among equals the one whose package is nearest.
        namesakes.sort_by(|a, b| {
            let near = |it: &(&str, &str, f64)| strsim::normalized_levenshtein(it.0, it.1);
            a.2.total_cmp(&b.2).then(near(a).total_cmp(&near(b)))
        });
        moves.classes.extend(namesakes.iter().map(|&(from, to, _)| (from.into(), to.into())));
        moves.add_renamed(&gone, old, new);
        moves
    }

    fn add_renamed(&mut self, gone: &[&str], old: &Api, new: &Api) {
        let taken: BTreeSet<&String> = self.classes.values().collect();
        let fresh = new.0.iter().filter(|(to, _)| !old.0.contains_key(*to) && !taken.contains(to));
        let fresh: Vec<_> =
            fresh.map(|(to, class)| (to, class, keys(to, &class.members))).collect();
        let mut rated: Rated<'_> = Vec::new();
        for &from in gone.iter().filter(|from| !self.classes.contains_key(**from)) {
            let (class, had) = (&old.0[from], keys(from, &old.0[from].members));
            for (to, other, has) in &fresh {
                let shared = had.intersection(has);
                // Constructors alone are the same in too many classes.
                let is_telling = shared.clone().any(|key| !key.starts_with(CONSTRUCTOR));
                let likeness = shared.count() as f64 / had.union(has).count() as f64;
                let is_of_kind = class.has(access::INTERFACE) == other.has(access::INTERFACE)
                    && class.outer.is_some() == other.outer.is_some();
                if is_telling && is_of_kind && likeness >= RENAMED {
                    rated.push((
                        from,
                        to,
                        likeness + strsim::sorensen_dice(simple(from), simple(to)),
                    ));
                }
            }
        }
        for &(from, to, score) in &rated {
            let mut rivals = rated.iter().filter(|it| (it.0 == from) != (it.1 == to));
            if rivals.all(|compared_with| compared_with.2 + MARGIN <= score) {
                self.classes.insert(from.into(), to.into());
            }
        }
        // Outer classes come first, and take their nested ones along.
        for &from in gone {
            let outer = old.0[from].outer.as_ref().and_then(|outer| self.classes.get(outer));
            let along = outer.map(|outer| format!("{outer}${}", simple(from)));
            self.classes
                .extend(along.filter(|to| new.0.contains_key(to)).map(|to| (from.into(), to)));
        }
    }

    /// The class in the later release, if it is still there under any name.
    pub fn successor<'a>(&'a self, class: &'a str, new: &Api) -> Option<&'a str> {
        self.classes.get(class).map(|it| &**it).or(new.0.contains_key(class).then_some(class))
    }

    pub fn renames(&self, old: &Api, new: &Api) -> Renames {
        let classes = self.classes.iter().map(|(from, to)| (spelt(from), spelt(to))).collect();
        let mut renames =
            Renames { packages: self.packages.clone(), classes, ..Renames::default() };
        for from in old.0.keys() {
            let Some(to) = self.successor(from, new) else { continue };
            let methods = renamed_methods(&old.0[from].members, &new.0[to].members);
            renames
                .methods
                .extend(methods.map(|(a, b)| (format!("{}.{a}", spelt(from)), b.into())));
        }
        renames
    }
}

/// A package is renamed if nothing is left of it, and most of its classes are together elsewhere.
fn packages(gone: &[&str], namesakes: &Rated<'_>, new: &Api) -> BTreeMap<String, String> {
    let left: BTreeSet<&str> = new.0.keys().map(|class| halves(class).0).collect();
    let mut votes: BTreeMap<(&str, &str), (usize, f64)> = BTreeMap::new();
    for (from, to, score) in namesakes.iter().filter(|it| !left.contains(halves(it.0).0)) {
        let (classes, likeness) = votes.entry((halves(from).0, halves(to).0)).or_default();
        (*classes, *likeness) = (*classes + 1, *likeness + score);
    }
    let mut votes = Vec::from_iter(votes);
    votes.retain(|&((from, _), (classes, likeness))| {
        let all = gone.iter().filter(|class| halves(class).0 == from).count();
        3 * classes >= all && likeness >= MOVED * classes as f64 / 2.0 && !from.is_empty()
    });
    votes.sort_by_key(|(_, (classes, _))| *classes);
    votes.into_iter().map(|((from, to), _)| (from.into(), to.into())).collect()
}

/// The members that tell a class from others, free of packages and of the class's own name.
fn keys<'a>(class: &str, members: impl IntoIterator<Item = &'a Member>) -> BTreeSet<String> {
    let is_telling = |member: &&Member| {
        !member.has(access::PRIVATE) && !matches!(&*member.name, "equals" | "hashCode" | "toString")
    };
    let key =
        |member: &Member| member.name.clone() + &member.parameter_list().replace(simple(class), "");
    members.into_iter().filter(is_telling).map(key).collect()
}

/// Static methods that are gone, each with the only new one that takes the same parameters.
fn renamed_methods<'a>(
    old: &'a [Member],
    new: &'a [Member],
) -> impl Iterator<Item = (&'a str, &'a str)> {
    let only_in = |own: &'a [Member], other: &'a [Member]| -> Vec<&'a Member> {
        let is_function = |it: &&Member| {
            it.has(access::STATIC) && it.has(access::PUBLIC) && it.parameters.is_some()
        };
        own.iter()
            .filter(is_function)
            .filter(|it| other.iter().all(|each| each.name != it.name))
            .collect()
    };
    let (gone, fresh) = (only_in(old, new), only_in(new, old));
    let pairs = gone.iter().flat_map(|a| fresh.iter().map(move |b| (a, b)));
    let pairs = pairs.filter(|(a, b)| a.parameter_list() == b.parameter_list());
    let pairs: BTreeSet<(&str, &str)> = pairs.map(|(a, b)| (&*a.name, &*b.name)).collect();
    let is_only =
        |pair: &&(&str, &str)| pairs.iter().all(|other| (other.0 == pair.0) == (other.1 == pair.1));
    pairs.iter().filter(is_only).copied().collect::<Vec<_>>().into_iter()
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
