//! Seeded histories of small Python programs, held to a plain run of all their tests.
//!
//! Each test works out a value, and never fails, as a failing test is selected more readily. Whenever
//! plain Python gives a test another value than at the commit before, `method` must select it.

use std::collections::BTreeSet;
use std::process::Command;

use fastrand::Rng;

use crate::support::{ScratchFolder, columns, stdout_of};

const COMMITS: usize = 25;

/// A file is a list of places. Each holds one of its alternatives, which `|` separates. `#` becomes a
/// random digit, and `;` a new line.
type Places = &'static [&'static str];

const BASE: Places = &[
    "|'''Notes #.'''",
    "import json|import json;import os|import json, functools",
    "|LOW = #|LOW = (#, 1)",
    "HIGH = #|HIGH = LOW|HIGH = {'a': #}|HIGH = 5 * #",
    "|def len(value):; return #",
    "|def one():; return #|def one():; '''Help #.'''; return 1|def one(extra):; return 1",
    "def two(start=#):; return start|def two(start=HIGH):; return start|def two():; return len('ab')|def two():; return one()",
    "|def pairs():; yield #|def pairs(size):; yield size|async def pairs():; return #",
    "class Shape:; pass|class Shape:; '''Help #.'''|class Shape(dict):; pass",
    "| sides = #| sides = HIGH| @property; def sides(self):;  return #",
    "| def area(self):;  return #| def area(self, scale):;  return #| @staticmethod; def area():;  return #",
    " def describe(self):;  return self.area()| def describe(self):;  return hasattr(self, 'colour')",
    "| def default(self, value):;  return #| def __len__(self):;  return #| def __getattr__(self, name):;  return #",
    "||| def keys(self):;  return []| def visit_a(self):;  return #",
    "|||TOTAL = two()|TABLE = {'one': one}|Alias = Shape|__all__ = ['two']",
];

const TOP: Places = &[
    "import json;from base import Shape|import json;from base import *;from base import Shape",
    "|from base import two as second|import base;second = base.two",
    "class Square(Shape):; pass|class Square(Shape, json.JSONEncoder):; pass|class Square:; pass",
    "| def area(self):;  return #| def area(self):;  return super().area() + #",
    "| colour = #| def colour(self):;  return #| def __bool__(self):;  return False",
    "|def three():; return two()|def three():; return Square().describe()|def three():; return HIGH",
];

/// What each test works out.
const VALUES: &[&str] = &[
    "base.LOW",
    "base.HIGH",
    "base.one()",
    "base.one.__doc__",
    "base.__doc__",
    "base.two()",
    "type(base.pairs())",
    "base.TOTAL",
    "base.TABLE['one']()",
    "base.Alias().sides",
    "base.Shape().sides",
    "base.Shape().describe()",
    "bool(base.Shape())",
    "dict(base.Shape())",
    "getattr(base.Shape(), 'visit_' + 'ab'[0])()",
    "hasattr(base, 'os')",
    "[name for name in vars(base) if name[0] != '_']",
    "str(inspect.signature(base.two))",
    "top.second()",
    "top.three()",
    "top.Square().describe()",
    "bool(top.Square())",
    "json.dumps(..., cls=top.Square)",
    "'{0.colour!s:.5}'.format(top.Square())",
];

const PLAIN_RUN: &str = "import test_values as tests
for name in sorted(vars(tests)):
    if name.startswith('value_'):
        print(name.replace('value', 'test_values.py::test'), repr(tests.attempt(vars(tests)[name])))";

fn test_file() -> String {
    let mut text = String::from(
        "import inspect\nimport json\n\ndef attempt(work):\n    try:\n        return work()\n    \
         except Exception as error:\n        return type(error)\n",
    );
    for (number, value) in VALUES.iter().enumerate() {
        // An import that fails within a test is one more value.
        let module = if value.contains("top.") { "top" } else { "base" };
        text += &format!("def value_{number}():\n    import {module}\n    return {value}\n");
        text += &format!("def test_{number}():\n    attempt(value_{number})\n");
    }
    text
}

fn draw(place: &str, random: &mut Rng) -> String {
    let alternative = random.choice(Vec::from_iter(place.split('|'))).unwrap();
    alternative.replace('#', &random.u8(1..10).to_string()).replace(';', "\n") + "\n"
}

/// Each test with its value.
fn plain_values(scratch: &ScratchFolder) -> BTreeSet<String> {
    let mut python = Command::new("python3");
    python.args(["-B", "-W", "ignore", "-c", PLAIN_RUN]).current_dir(scratch.path("subject"));
    stdout_of(&mut python).lines().map(String::from).collect()
}

fn check_history(seed: u64) {
    let (scratch, mut random) = (ScratchFolder::new(), Rng::with_seed(seed));
    let files = [("base.py", BASE), ("top.py", TOP)];
    let mut texts =
        files.map(|(_, places)| Vec::from_iter(places.iter().map(|it| draw(it, &mut random))));
    scratch.write("subject/test_values.py", test_file());
    let mut values = Vec::new();
    while values.len() < COMMITS {
        let before = texts.clone();
        let place = random.usize(..BASE.len() + TOP.len());
        let (file, place) = if place < BASE.len() { (0, place) } else { (1, place - BASE.len()) };
        texts[file][place] = draw(files[file].1[place], &mut random);
        for ((name, _), text) in files.iter().zip(&texts) {
            scratch.write(&format!("subject/{name}"), text.concat());
        }
        let now = plain_values(&scratch);
        // A program that cannot be imported is kept for one commit only, as it shows little after that.
        let is_broken = now.iter().filter(|it| it.ends_with("Error'>")).count() == VALUES.len();
        if texts != before {
            scratch.commit("Edit");
            values.push(now);
        }
        if is_broken && values.len() > 1 {
            texts = before;
        }
    }
    scratch.run(&["collect", "subject"]);

    let selected =
        BTreeSet::from_iter(columns(&scratch.table(&["select"]), "commit technique test"));
    let commits = scratch.git(&["rev-list", "--reverse", "HEAD"]);
    let commits = Vec::from_iter(commits.lines());
    let (mut changed, mut spared) = (0, 0);
    for (pair, position) in values.windows(2).zip(2..) {
        for value in &pair[1] {
            let test = value.split(' ').next().unwrap();
            let selects = |technique| {
                selected.contains(&format!("{} {technique} {test}", commits[position - 1]))
            };
            if !pair[0].contains(value) {
                changed += 1;
                let diff = || scratch.git(&["show", commits[position - 1]]);
                assert!(
                    selects("method"),
                    "seed {seed}: commit {position} misses {value}\n{}",
                    diff()
                );
            }
            spared += usize::from(selects("file") && !selects("method"));
        }
    }
    // Otherwise the edits would be too harmless, or the selections too large, to show anything.
    assert!(changed > 20 && spared > 100, "seed {seed}: {changed} changed, {spared} spared");
}

#[test]
#[ignore = "needs Python, and a package index"]
fn every_test_whose_value_changes_is_selected() {
    (0..2).for_each(check_history);
}
