//! Who can notice a definition, in a language that looks names up as it runs.
//!
//! A definition matters to the code that mentions its name, to the code that lists or computes names,
//! and to whoever can notice another definition that holds on to it. Names are matched by their
//! spelling, whatever object they are looked up on, so a namesake selects too.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::{MemberName, Reach};
use crate::study::{
    Access, Dependency, DependencyKind, Member, MemberKind, Name, NameHash, Naming, Program, Unit,
};

const DOCSTRING: &str = "__doc__";

/// A member of a unit, with all that is known of it.
#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub unit: &'a Name,
    pub member: &'a Member,
    pub naming: &'a Naming,
    /// The number of its first edge.
    pub entry: u32,
}

impl<'a> Definition<'a> {
    pub fn all_in(name: &'a Name, unit: &'a Unit) -> impl Iterator<Item = Self> {
        let members = unit.numbered_members().zip(&unit.namings);
        members.map(move |((member, entry), naming)| Self { unit: name, member, naming, entry })
    }

    /// Its name without those of the classes around it.
    fn name(self) -> &'a str {
        self.member.name.rsplit('.').next().unwrap_or_default()
    }

    fn key(self) -> (&'a str, &'a str, MemberKind) {
        (self.unit, &self.member.name, self.member.kind)
    }
}

/// The members of a program, by the names that they mention and that they have.
#[derive(Default)]
struct Index<'a> {
    users: HashMap<NameHash, Vec<Definition<'a>>>,
    needers: HashMap<NameHash, Vec<Definition<'a>>>,
    linkers: HashMap<NameHash, Vec<Definition<'a>>>,
    /// By the name as an attribute.
    namesakes: HashMap<NameHash, Vec<Definition<'a>>>,
}

/// The names of the baseline's program, which is the one that traces are about.
pub struct Names<'a> {
    program: Program<'a>,
    /// Built on first need, as many revisions change only bodies.
    index: OnceCell<Index<'a>>,
}

impl<'a> Names<'a> {
    pub fn new(program: Program<'a>) -> Self {
        Self { program, index: OnceCell::new() }
    }

    /// Who can notice that the definition has another signature, value or base class.
    pub fn reach_of_change(&'a self, definition: Definition<'a>) -> Vec<Reach> {
        self.search(definition).affecting(definition).with_listers()
    }

    pub fn reach_of_addition(&'a self, definition: Definition<'a>) -> Vec<Reach> {
        let mut search = self.search(definition).affecting(definition).with_needers();
        // Whatever called the method that this one may override could now call this one.
        if self.class_of(definition).is_some() {
            for other in find(&self.index().namesakes, &format!(".{}", definition.name())) {
                search.add_run_of(other, definition);
            }
        }
        search.with_listers()
    }

    pub fn reach_of_removal(&'a self, definition: Definition<'a>) -> Vec<Reach> {
        let mut search = self.search(definition).affecting(definition).with_needers();
        // A library may have taken the method without calling it.
        if definition.naming.access != Access::Unlisted
            && let Some(class) = self.class_of(definition)
        {
            search = search.affecting(class);
        }
        search.with_listers()
    }

    pub fn reach_of_docstring(&'a self, definition: Definition<'a>) -> Vec<Reach> {
        let mut search = self.search(definition);
        for mark in ["", ".", "@"] {
            search.add_mentions(mark, DOCSTRING, definition, |_| true);
        }
        search.affect_pending();
        search.with_listers()
    }

    /// Who can notice the order of the definitions in the unit that this one is in.
    pub fn reach_of_order(&'a self, definition: Definition<'a>) -> Vec<Reach> {
        self.search(definition).with_listers()
    }

    fn search(&'a self, origin: Definition<'a>) -> Search<'a> {
        let (visited, pending, reach) = Default::default();
        Search { names: self, origin, visited, pending, reach }
    }

    fn index(&self) -> &Index<'a> {
        self.index.get_or_init(|| {
            let mut index = Index::default();
            let units = self.program.versions();
            for it in units.flat_map(|(name, version)| Definition::all_in(name, &version.unit)) {
                let own = [NameHash::of(&format!(".{}", it.name()))];
                for (table, names) in [
                    (&mut index.users, &it.naming.uses[..]),
                    (&mut index.needers, &it.naming.needs),
                    (&mut index.linkers, &it.naming.links),
                    (&mut index.namesakes, &own),
                ] {
                    for name in names {
                        table.entry(*name).or_default().push(it);
                    }
                }
            }
            index
        })
    }

    fn class_of(&self, definition: Definition<'a>) -> Option<Definition<'a>> {
        let (class, _) = definition.member.name.rsplit_once('.')?;
        Definition::all_in(definition.unit, self.program.unit(definition.unit)?)
            .find(|it| it.member.kind == MemberKind::NestedType && *it.member.name == *class)
    }

    /// The class, its subclasses and their other names.
    fn family_of(&self, class: Definition<'a>) -> Vec<Definition<'a>> {
        let (mut family, mut next) = (vec![class], 0);
        while let Some(name) = family.get(next).map(|it| it.name()) {
            for spelling in [name.to_owned(), format!(".{name}")] {
                for it in find(&self.index().linkers, &spelling) {
                    let is_new = family.iter().all(|known| known.key() != it.key());
                    if is_new && it.member.kind != MemberKind::Method {
                        family.push(it);
                    }
                }
            }
            next += 1;
        }
        family
    }

    /// Whether the class has an ancestor that is no class of the project.
    fn is_open_class(&self, class: Definition<'a>) -> bool {
        let (mut visited, mut pending) = (HashSet::from([class.key()]), vec![class]);
        while let Some(class) = pending.pop() {
            if class.naming.access == Access::Open {
                return true;
            }
            for base in &class.naming.links {
                let namesakes = self.index().namesakes.get(base).into_iter().flatten().copied();
                let classes: Vec<Definition<'a>> = namesakes
                    .filter(|it| {
                        it.member.kind == MemberKind::NestedType && it.key() != class.key()
                    })
                    .collect();
                if classes.is_empty() {
                    return true;
                }
                pending.extend(classes.into_iter().filter(|it| visited.insert(it.key())));
            }
        }
        false
    }
}

fn find<'a, 't>(
    table: &'t HashMap<NameHash, Vec<Definition<'a>>>,
    spelling: &str,
) -> impl Iterator<Item = Definition<'a>> + use<'a, 't> {
    table.get(&NameHash::of(spelling)).into_iter().flatten().copied()
}

/// A search gathers the reach of one changed definition, its origin.
struct Search<'a> {
    names: &'a Names<'a>,
    origin: Definition<'a>,
    visited: HashSet<(&'a str, &'a str, MemberKind)>,
    /// The definitions through which the change shows, and whose own reach is still to be added.
    pending: Vec<Definition<'a>>,
    reach: Vec<Reach>,
}

impl<'a> Search<'a> {
    fn affecting(mut self, definition: Definition<'a>) -> Self {
        self.pending.push(definition);
        self.affect_pending();
        self
    }

    fn affect_pending(&mut self) {
        while let Some(definition) = self.pending.pop() {
            if self.visited.insert(definition.key()) {
                self.affect(definition);
            }
        }
    }

    fn affect(&mut self, definition: Definition<'a>) {
        let (names, name, unit) = (self.names, definition.name(), definition.unit);
        self.add_lookup(unit, &definition.member.name);
        let Some(class) = names.class_of(definition) else {
            // Another unit has the bare name only if it imports that, or imports everything.
            let importers: HashSet<&Name> = [name, Dependency::EVERY]
                .into_iter()
                .flat_map(|it| find(&names.index().needers, it))
                .map(|it| it.unit)
                .collect();
            self.add_mentions("", name, definition, |it| {
                it.unit == unit || importers.contains(it.unit)
            });
            self.add_mentions(".", name, definition, |_| true);
            return;
        };
        // A bare name in the body of the class is a mention of its member.
        self.add_mentions("", name, definition, |it| {
            let is_link = it.naming.links.contains(&NameHash::of(name));
            it.unit == unit && (is_link || it.member.kind == MemberKind::Initialiser)
        });
        if definition.naming.access == Access::Open {
            self.pending.push(class);
            return;
        }
        self.add_mentions(".", name, definition, |_| true);
        self.add_mentions("@", name, definition, |_| true);
        if definition.naming.access != Access::Unlisted {
            let is_class = |it: &Definition<'a>| it.member.kind == MemberKind::NestedType;
            let classes = names.family_of(class).into_iter().filter(is_class);
            self.pending.extend(classes.filter(|it| names.is_open_class(*it)));
        }
    }

    /// Adds those who mention the name of a definition with this mark, if they are wanted.
    fn add_mentions(
        &mut self,
        mark: &str,
        name: &str,
        definition: Definition<'a>,
        is_wanted: impl Fn(&Definition<'a>) -> bool,
    ) {
        let (index, spelling) = (self.names.index(), format!("{mark}{name}"));
        if mark == "." {
            self.add_lookup("", name);
        }
        for user in find(&index.users, &spelling).filter(&is_wanted) {
            self.add_named(user, name, definition);
        }
        for linker in find(&index.linkers, &spelling).filter(&is_wanted) {
            // A function may use a default value without mentioning it.
            self.add_named(linker, name, definition);
            self.pending.push(linker);
        }
    }

    fn add_run_of(&mut self, other: Definition<'a>, definition: Definition<'a>) {
        if other.member.body().is_some() && other.member.name.contains('.') {
            let other_member = MemberName::new(other.unit, other.member);
            let user = definition.unit.clone();
            self.reach.push(Reach::Displaced { user, other_member, entry: Some(other.entry) });
        }
    }

    fn add_named(&mut self, by: Definition<'a>, name: &str, definition: Definition<'a>) {
        if by.member.body().is_some() {
            let (user, member) = (definition.unit.clone(), MemberName::new(by.unit, by.member));
            self.reach.push(Reach::Named { user, member, entry: by.entry, name: name.into() });
        }
    }

    fn add_lookup(&mut self, scope: &str, name: &str) {
        self.reach.push(Reach::Observed(Dependency::new(DependencyKind::Lookup, scope, name)));
    }

    fn with_needers(mut self) -> Self {
        let origin = self.origin;
        for needer in find(&self.names.index().needers, origin.name()) {
            self.add_named(needer, origin.name(), origin);
        }
        self
    }

    fn with_listers(mut self) -> Vec<Reach> {
        let origin = self.origin;
        let reflection = Dependency::global(DependencyKind::Reflection, origin.unit.clone());
        self.reach.push(Reach::Observed(reflection));
        let is_listed = origin.naming.access != Access::Unlisted;
        // A version changes with each commit of some projects, so only the project's own code counts for it.
        if is_listed || origin.member.kind == MemberKind::Field {
            for lister in find(&self.names.index().users, Dependency::EVERY) {
                self.add_named(lister, Dependency::EVERY, origin);
            }
        }
        if is_listed {
            self.add_lookup("", Dependency::EVERY);
        }
        self.reach
    }
}
