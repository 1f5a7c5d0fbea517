//! What a suite's tests depend on, at the last revision that built.

use std::collections::{BTreeMap, BTreeSet};

use super::Spot;
use crate::select::{Ignored, Technique};
use crate::study::{
    Cause, Dependency, DependencyKind, Name, Observation, Program, Project, Suite, Trace,
};

/// Each file that a test observed, followed by the methods in it that the test entered.
pub fn uses(program: Program<'_>, trace: &Trace, ignored: &Ignored) -> Vec<(Spot, Cause)> {
    let counts = |seen: &&Observation| {
        !ignored.contains(&seen.cause)
            && !matches!(seen.dependency.kind, DependencyKind::Reflection | DependencyKind::Lookup)
    };
    let spots = |seen: &Observation| {
        let methods = methods(program, &seen.dependency, |entry| seen.crossed(entry));
        let (whole, cause) = (Spot::whole(&seen.dependency), seen.cause);
        std::iter::once(whole).chain(methods).map(move |spot| (spot, cause))
    };
    trace.observations().iter().map(|seen| &**seen).filter(counts).flat_map(spots).collect()
}

fn methods(program: Program<'_>, of: &Dependency, wanted: impl Fn(u32) -> bool) -> BTreeSet<Spot> {
    let unit = program.unit(&of.name).filter(|_| of.kind == DependencyKind::Unit);
    let members = unit.into_iter().flat_map(|unit| unit.numbered_members());
    let chosen = members.filter(|(member, entry)| member.body().is_some() && wanted(*entry));
    chosen.map(|(member, _)| Spot::member(of, member.kind, &member.name)).collect()
}

/// How much one test depends on.
pub struct Tally {
    pub test: Name,
    pub classes: usize,
    pub methods: usize,
    pub libraries: Vec<Name>,
}

impl Tally {
    pub fn of(&self, technique: Technique) -> usize {
        match technique {
            Technique::File => self.classes,
            Technique::Method | Technique::Block | Technique::Edge => self.methods,
        }
    }
}

/// One for each test that has a record.
pub fn tallies(project: &Project, suite: &Suite, ignored: &Ignored) -> Vec<Tally> {
    let tally = |(test, uses): (&Name, Vec<(Spot, Cause)>)| {
        let mut tally = Tally { test: test.clone(), classes: 0, methods: 0, libraries: Vec::new() };
        for (Spot { dependency, member }, _) in uses {
            match (dependency.kind, member) {
                (_, Some(_)) => tally.methods += 1,
                (DependencyKind::Unit, _) => tally.classes += 1,
                (DependencyKind::TestCode, _) => {
                    tally.classes += 1;
                    tally.methods += 1;
                }
                (DependencyKind::Library, _) => tally.libraries.push(dependency.name),
                _ => {}
            }
        }
        tally
    };
    last_uses(project, suite, ignored).map(tally).collect()
}

fn last_uses<'a>(
    project: &'a Project,
    suite: &'a Suite,
    ignored: &'a Ignored,
) -> impl Iterator<Item = (&'a Name, Vec<(Spot, Cause)>)> {
    project.last_of(suite).into_iter().flat_map(move |last| {
        suite.tests.at(last).filter_map(move |(test, run)| {
            Some((test, uses(project.program(last), run.trace.as_ref()?, ignored)))
        })
    })
}

/// The tests that use each spot. Code under test is listed even if there is none.
pub struct Users(pub BTreeMap<Spot, Vec<Name>>);

impl Users {
    pub fn of(project: &Project, suite: &Suite, ignored: &Ignored) -> Self {
        let mut users: BTreeMap<Spot, Vec<Name>> = BTreeMap::new();
        for (test, uses) in last_uses(project, suite, ignored) {
            for (spot, _) in uses {
                users.entry(spot).or_default().push(test.clone());
            }
        }
        if let Some(program) = project.last_of(suite).map(|last| project.program(last)) {
            let own =
                program.versions().filter(|(_, it)| !it.placement.is_test && !it.unit.outside);
            for (name, _) in own {
                let unit = Dependency::global(DependencyKind::Unit, name.clone());
                for spot in
                    methods(program, &unit, |_| true).into_iter().chain([Spot::whole(&unit)])
                {
                    users.entry(spot).or_default();
                }
            }
        }
        Self(users)
    }

    /// Sorted by name.
    pub fn tests(&self, spot: &Spot) -> &[Name] {
        self.0.get(spot).map_or(&[], Vec::as_slice)
    }
}
