//! Made-up call paths of every shape, for the tests of what stores and copies them.

use std::collections::BTreeMap;

use super::{World, class_name, resource, test_name};
use crate::study::{CallPath, Destination, Frame, Name, PathStep, Position, Project};

/// Gives the first suite paths at each revision that has a baseline. They follow from that
/// revision's world alone, so the parts of a history agree on them.
pub fn with_call_paths(mut project: Project, history: &[World]) -> Project {
    for (index, world) in history.iter().enumerate() {
        let position = Position::new(index);
        if !world.builds || project.revisions[position].baseline.is_none() {
            continue;
        }
        let variety = world.classes.iter().map(|class| class.methods.len()).sum::<usize>();
        let tests = (0..world.tests.len()).filter(|test| (test + variety) % 3 != 0);
        let paths = tests.map(|test| (test_name(test), paths_of(test, variety))).collect();
        project.suites[0].call_paths.insert(position, paths);
    }
    project
}

fn paths_of(test: usize, variety: usize) -> BTreeMap<Destination, CallPath> {
    let call = |unit: Name, member: &str, line: Option<u32>| {
        let file = line.map(|_| "toy.txt".into());
        PathStep::Call(Frame { unit, member: member.into(), file, line })
    };
    let from_test = vec![
        call(test_name(test), "checks", Some(variety as u32)),
        PathStep::Library { name: "toy.library".into(), calls: 3 },
        call(class_name(0), "m0", None),
    ];
    let from_thread = vec![PathStep::NewThread("worker".into()), call(class_name(0), "m0", None)];
    let member =
        Destination::Member { unit: class_name(0), name: "m0".into(), signature: "()".into() };
    BTreeMap::from([
        (member, CallPath { cases: ["checks".into(), "again".into()].into(), steps: from_test }),
        (Destination::Outside(resource(0)), CallPath { cases: [].into(), steps: from_thread }),
    ])
}
