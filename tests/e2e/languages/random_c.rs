//! Seeded C programs with tangled control flow, held to what they do without probes.

use std::collections::BTreeSet;
use std::process::Command;

use fastrand::Rng;

use crate::support::{ScratchFolder, columns};

const INPUTS: usize = 24;
const EDITS: usize = 10;
const LABELS: u32 = 3;

/// Each step goes into a hash, and running out of fuel ends every loop.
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

/// Writes one program for a seed. With `edit`, that choice of it comes out otherwise.
struct Writer {
    random: Rng,
    choices: usize,
    edit: Option<(usize, u32)>,
    labels: u32,
}

impl Writer {
    fn choose(&mut self, among: u32) -> u32 {
        self.choices += 1;
        let shift = self.edit.filter(|edit| edit.0 == self.choices).map_or(0, |edit| edit.1);
        (self.random.u32(..among) + shift) % among
    }

    fn step(&mut self) -> String {
        format!("step({})", self.choose(4))
    }

    fn block(&mut self, depth: u32, inside: (bool, bool)) -> String {
        let all = (0..self.random.u32(1..4)).map(|_| self.statement(depth, inside));
        all.collect::<Vec<_>>().join("\n")
    }

    fn body(&mut self, depth: u32, inside: (bool, bool)) -> String {
        match self.random.bool() {
            true => format!("{{\n{}\n}}", self.block(depth, inside)),
            false => self.statement(depth, inside),
        }
    }

    /// `inside` says whether `break` and `continue` may stand here.
    fn statement(&mut self, depth: u32, inside: (bool, bool)) -> String {
        let (kind, next, in_loop) =
            (self.random.u32(..if depth < 3 { 12 } else { 4 }), depth + 1, (true, true));
        match kind {
            0..=2 => {
                [format!("{};", self.step()), ";".into()][(self.choose(5) / 4) as usize].clone()
            }
            3 => {
                let (condition, label) = (self.step(), self.choose(LABELS));
                let jump = match self.choose(5) {
                    0 if inside.0 => "break".into(),
                    1 if inside.1 => "continue".into(),
                    2 => "return".into(),
                    _ => format!("goto l{label}"),
                };
                format!("if (!{condition}) {jump};")
            }
            4 => format!("if ({}) {}", self.step(), self.body(next, inside)),
            5 => format!(
                "if ({}) {} else {}",
                self.step(),
                self.body(next, inside),
                self.body(next, inside)
            ),
            6 => format!("while ({}) {}", self.step(), self.body(next, in_loop)),
            7 => format!("do {} while ({});", self.body(next, in_loop), self.step()),
            8 => format!(
                "for ({}; {}; {}) {}",
                self.step(),
                self.step(),
                self.step(),
                self.body(next, in_loop)
            ),
            9 => {
                let (value, first) = (self.step(), self.choose(4) as usize);
                let labels =
                    ["case 0", "default", "case 1", "case 2"].into_iter().cycle().skip(first);
                let labels: Vec<&str> = labels.take(self.random.usize(1..4)).collect();
                let arms = labels.iter().map(|label| {
                    let block = self.block(next, (true, inside.1));
                    format!("{label}: {block} {}", ["", "break;"][self.choose(2) as usize])
                });
                format!("switch ({value}) {{\n{}\n}}", arms.collect::<Vec<_>>().join("\n"))
            }
            _ if self.labels < LABELS => {
                self.labels += 1;
                format!("l{}: {}", self.labels - 1, self.statement(next, inside))
            }
            _ => format!("do {} while (0);", self.body(next, in_loop)),
        }
    }
}

/// With its number of choices.
fn program(seed: u64, edit: Option<(usize, u32)>) -> (String, usize) {
    let mut writer = Writer { random: Rng::with_seed(seed), choices: 0, edit, labels: 0 };
    let body: Vec<String> = (0..3).map(|_| writer.block(0, (false, false))).collect();
    let rest: String =
        (writer.labels..LABELS).map(|label| format!("l{label}: step(9);\n")).collect();
    (format!("{PRELUDE}static void run(void) {{\n{}\n{rest}}}\n", body.join("\n")), writer.choices)
}

fn plain_hashes(scratch: &ScratchFolder, folder: &str) -> Vec<String> {
    let (source, plain) = (scratch.path(&format!("{folder}/p.c")), scratch.path("plain"));
    assert!(
        Command::new("cc").arg("-w").arg(source).arg("-o").arg(&plain).status().unwrap().success()
    );
    let hash = |input: usize| Command::new(&plain).arg(input.to_string()).output().unwrap().stdout;
    (1..=INPUTS).map(|input| String::from_utf8(hash(input)).unwrap()).collect()
}

#[test]
fn probes_change_no_run_and_every_changed_run_is_selected() {
    let (mut changed, mut spared) = (0, 0);
    for seed in 0..6 {
        let (scratch, (base, choices)) = (ScratchFolder::new(), program(seed, None));
        scratch.write("subject/p.c", base);
        let hashes = plain_hashes(&scratch, "subject");
        let list: String =
            (1..).zip(&hashes).map(|(input, hash)| format!("{input} {hash}\n")).collect();
        scratch.write("list", list);
        scratch.write("c.toml", "[c]\ntests = 'list'");
        scratch.commit("Begin");
        scratch.run(&["collect", "subject", "--config", "c.toml", "--study", "own.db"]);
        let outcomes = scratch.table(&["report", "tests", "--study", "own.db"]);
        assert_eq!(columns(&outcomes, "outcome"), ["passed"; INPUTS], "seed {seed}");

        let mut random = Rng::with_seed(seed);
        for version in 1..=EDITS {
            let edit = (random.usize(1..=choices), random.u32(1..4));
            scratch.write(&format!("versions/v{version}/p.c"), program(seed, Some(edit)).0);
        }
        scratch.run(&[
            "collect",
            "subject",
            "--versions",
            "versions",
            "--config",
            "c.toml",
            "--verify",
        ]);
        assert_eq!(scratch.table(&["report", "misses"]), [], "seed {seed}");
        let selected =
            BTreeSet::from_iter(columns(&scratch.table(&["select"]), "commit technique test"));
        for version in 1..=EDITS {
            for (test, (old, new)) in (1..)
                .zip(hashes.iter().zip(plain_hashes(&scratch, &format!("versions/v{version}"))))
            {
                let [block, edge] = ["block", "edge"]
                    .map(|it| selected.contains(&format!("v{version} {it} {test}")));
                assert!(*old == new || block && edge, "seed {seed}: v{version} misses test {test}");
                changed += usize::from(*old != new);
                spared +=
                    usize::from(!edge && selected.contains(&format!("v{version} method {test}")));
            }
        }
    }
    assert!(changed > 100 && spared > 100, "{changed} runs changed, and {spared} were spared");
}
