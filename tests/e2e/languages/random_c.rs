//! Seeded C programs with tangled control flow, compared with what they do without probes.
//!
//! Each program prints a hash of the path that it took. So the plain program tells for which inputs
//! an edit changes the path, and `block` and `edge` must select the tests with those inputs.

use std::collections::BTreeSet;
use std::process::Command;

use fastrand::Rng;

use crate::support::{ScratchFolder, columns, split, stdout_of};

/// The number of tests of each program.
const INPUTS: usize = 24;
/// The number of edited versions of each program.
const EDITS: usize = 10;
/// The number of labels that a `goto` can name.
const LABELS: u32 = 3;

/// The start of every program. Each call of `step` goes into the hash and uses up fuel, so that
/// every loop ends. Given a second argument, the program fails unless that is its hash.
const PRELUDE: &str = r#"
#include <stdio.h>
#include <stdlib.h>
static unsigned hash, fuel = 60, x;
static const char *wanted;
static void finish(void) { printf("%u", hash); exit(wanted && strtoul(wanted, 0, 10) != hash); }
static int step(unsigned n) { hash = hash * 31 + n; if (!--fuel) finish(); x = x * 7 % 101; return x % 3; }
static void run(void);
int main(int count, char **words) { x = atoi(words[1]); wanted = count > 2 ? words[2] : 0; run(); finish(); }
"#;

/// An edit makes one of the writer's choices come out differently.
#[derive(Clone, Copy)]
struct Edit {
    /// Which choice it changes, counted from 1.
    choice: usize,
    /// How many alternatives further that choice falls.
    shift: u32,
}

/// Jumps say which jump statements may stand at a place.
#[derive(Clone, Copy)]
struct Jumps {
    may_break: bool,
    may_continue: bool,
}

impl Jumps {
    const NONE: Self = Self { may_break: false, may_continue: false };
    const IN_LOOP: Self = Self { may_break: true, may_continue: true };
}

/// A program writer makes the one program of a seed.
///
/// It draws the program's shape from `random` directly, and its details through `choose`. An edit
/// changes one detail and draws the same numbers, so the rest of the program stays as it was.
struct ProgramWriter {
    random: Rng,
    choices_made: usize,
    edit: Option<Edit>,
    labels_placed: u32,
}

impl ProgramWriter {
    fn new(seed: u64, edit: Option<Edit>) -> Self {
        Self { random: Rng::with_seed(seed), choices_made: 0, edit, labels_placed: 0 }
    }

    fn program(&mut self) -> String {
        let mut body = String::new();
        for _ in 0..3 {
            body += &self.block(0, Jumps::NONE);
            body += "\n";
        }
        for label in self.labels_placed..LABELS {
            body += &format!("l{label}: step(9);\n");
        }
        format!("{PRELUDE}static void run(void) {{\n{body}}}\n")
    }

    /// Chooses a number below `alternatives`.
    fn choose(&mut self, alternatives: u32) -> u32 {
        self.choices_made += 1;
        let shift = match self.edit {
            Some(edit) if edit.choice == self.choices_made => edit.shift,
            _ => 0,
        };
        (self.random.u32(..alternatives) + shift) % alternatives
    }

    fn step(&mut self) -> String {
        format!("step({})", self.choose(4))
    }

    /// One to three statements.
    fn block(&mut self, depth: u32, jumps: Jumps) -> String {
        let mut statements = Vec::new();
        for _ in 0..self.random.u32(1..4) {
            statements.push(self.statement(depth, jumps));
        }
        statements.join("\n")
    }

    /// The body of a loop or a branch, with or without braces.
    fn body(&mut self, depth: u32, jumps: Jumps) -> String {
        if self.random.bool() {
            format!("{{\n{}\n}}", self.block(depth, jumps))
        } else {
            self.statement(depth, jumps)
        }
    }

    fn statement(&mut self, depth: u32, jumps: Jumps) -> String {
        // The first four kinds hold no other statement, and so end the nesting.
        let kinds = if depth < 3 { 12 } else { 4 };
        let inner = depth + 1;
        match self.random.u32(..kinds) {
            0..=2 => {
                let step = self.step();
                if self.choose(5) < 4 { format!("{step};") } else { ";".into() }
            }
            3 => self.conditional_jump(jumps),
            4 => format!("if ({}) {}", self.step(), self.body(inner, jumps)),
            5 => format!(
                "if ({}) {} else {}",
                self.step(),
                self.body(inner, jumps),
                self.body(inner, jumps)
            ),
            6 => format!("while ({}) {}", self.step(), self.body(inner, Jumps::IN_LOOP)),
            7 => format!("do {} while ({});", self.body(inner, Jumps::IN_LOOP), self.step()),
            8 => format!(
                "for ({}; {}; {}) {}",
                self.step(),
                self.step(),
                self.step(),
                self.body(inner, Jumps::IN_LOOP)
            ),
            9 => self.switch(inner, jumps),
            _ if self.labels_placed < LABELS => {
                let label = self.labels_placed;
                self.labels_placed += 1;
                format!("l{label}: {}", self.statement(inner, jumps))
            }
            _ => format!("do {} while (0);", self.body(inner, Jumps::IN_LOOP)),
        }
    }

    fn conditional_jump(&mut self, jumps: Jumps) -> String {
        let condition = self.step();
        let label = self.choose(LABELS);
        let jump = match self.choose(5) {
            0 if jumps.may_break => "break".into(),
            1 if jumps.may_continue => "continue".into(),
            2 => "return".into(),
            _ => format!("goto l{label}"),
        };
        format!("if (!{condition}) {jump};")
    }

    /// A `switch` with one to three cases, each of which may fall through.
    fn switch(&mut self, depth: u32, jumps: Jumps) -> String {
        let value = self.step();
        let mut cases = ["case 0", "default", "case 1", "case 2"];
        cases.rotate_left(self.choose(4) as usize);
        let mut text = format!("switch ({value}) {{\n");
        for case in &cases[..self.random.usize(1..4)] {
            let block = self.block(depth, Jumps { may_break: true, ..jumps });
            let end = if self.choose(2) == 0 { "" } else { "break;" };
            text += &format!("{case}: {block} {end}\n");
        }
        text + "}"
    }
}

/// Compiles the program in a folder without rtscope, and returns its hash for each input.
fn plain_hashes(scratch: &ScratchFolder, folder: &str) -> Vec<String> {
    let source = scratch.path(&format!("{folder}/p.c"));
    let plain = scratch.path("plain");
    stdout_of(Command::new("cc").arg("-w").arg(source).arg("-o").arg(&plain));
    (1..=INPUTS).map(|input| stdout_of(Command::new(&plain).arg(input.to_string()))).collect()
}

/// Collects the base alone, with tests that expect the plain program's hashes. All must pass.
fn check_that_probes_change_no_run(scratch: &ScratchFolder, hashes: &[String], seed: u64) {
    let mut list = String::new();
    for (input, hash) in (1..).zip(hashes) {
        list += &format!("{input} {hash}\n");
    }
    scratch.write("list", list);
    scratch.write("c.toml", "[c]\ntests = 'list'");
    scratch.commit("Begin");
    scratch.run(&["collect", "subject", "--config", "c.toml", "--study", "own.db"]);
    let outcomes = scratch.table(&["report", "tests", "--study", "own.db"]);
    assert_eq!(columns(&outcomes, "outcome"), ["passed"; INPUTS], "seed {seed}");
}

#[test]
fn probes_change_no_run_and_every_changed_run_is_selected() {
    let mut changed_runs = 0;
    let mut runs_spared_by_edge = 0;
    for seed in 0..6 {
        let scratch = ScratchFolder::new();
        let mut base = ProgramWriter::new(seed, None);
        scratch.write("subject/p.c", base.program());
        let base_hashes = plain_hashes(&scratch, "subject");
        check_that_probes_change_no_run(&scratch, &base_hashes, seed);

        let mut random = Rng::with_seed(seed);
        for version in 1..=EDITS {
            let edit =
                Edit { choice: random.usize(1..=base.choices_made), shift: random.u32(1..4) };
            let edited = ProgramWriter::new(seed, Some(edit)).program();
            scratch.write(&format!("versions/v{version}/p.c"), edited);
        }
        scratch.run(&split("collect subject --versions versions --config c.toml --verify"));
        assert_eq!(scratch.table(&["report", "misses"]), [], "seed {seed}");

        let selected =
            BTreeSet::from_iter(columns(&scratch.table(&["select"]), "commit technique test"));
        for version in 1..=EDITS {
            let hashes = plain_hashes(&scratch, &format!("versions/v{version}"));
            for test in 1..=INPUTS {
                let selects =
                    |technique| selected.contains(&format!("v{version} {technique} {test}"));
                if hashes[test - 1] != base_hashes[test - 1] {
                    changed_runs += 1;
                    let is_selected = selects("block") && selects("edge");
                    assert!(is_selected, "seed {seed}: v{version} misses test {test}");
                }
                if selects("method") && !selects("edge") {
                    runs_spared_by_edge += 1;
                }
            }
        }
    }
    // Otherwise the edits would be too harmless, or the selections too large, to show anything.
    assert!(changed_runs > 100, "only {changed_runs} runs changed");
    assert!(runs_spared_by_edge > 100, "only {runs_spared_by_edge} runs were spared");
}
