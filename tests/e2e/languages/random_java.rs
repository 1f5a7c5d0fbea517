//! Seeded histories of small Java programs. Plain Java runs every test at every commit, and each
//! technique must select those whose result changed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use fastrand::Rng;

use crate::support::java::quick_build;
use crate::support::{ScratchFolder, columns, joined, stderr_of};

/// The number of programs in a history. They share a repository, so that one start of the compiler
/// builds all.
const PROGRAMS: usize = 12;
const COMMITS: usize = 9;
const CLASSES: usize = 5;
const TESTS: usize = 5;
/// The number of methods in a class. A method calls only later ones, so that every program ends.
const METHODS: usize = 3;

/// The oracle prints each test's result. It runs in the build, without probes, and gives each test
/// a class loader of its own.
const ORACLE: &str = r#"
import java.net.*;
import java.nio.file.*;

public class Oracle {
    public static void main(String[] arguments) throws Exception {
        URL[] path = {Paths.get("out/main").toUri().toURL(), Paths.get("out/test").toUri().toURL()};
        for (String test : arguments) {
            Class<?> type = new URLClassLoader(path, null).loadClass(test);
            System.out.println(test + " " + type.getMethod("result").invoke(null));
        }
    }
}
"#;

/// What every program has beside its random classes. Each test sets `mode`, on which some branches
/// depend.
const HELPER: &str = r#"
class Env {
    static int mode;
    static Day day() { return Day.values()[mode]; }
    static String word() { return new String[] {"Aa", "BB", "c"}[mode]; }
    static String attempt(java.util.concurrent.Callable<String> work) {
        try { return work.call(); } catch (Throwable thrown) { return thrown.getClass().getName(); }
    }
    static String raise() { throw new IllegalStateException(); }
    static String read(String name) {
        return attempt(() -> "" + Env.class.getResourceAsStream(name).read());
    }
}
enum Day { D0, D1, D2 }
interface I { default String d() { return "i"; } }
"#;

/// A part is a piece of a class that an edit can add, replace or remove.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    /// The `extends` and `implements` clauses.
    Heading,
    /// The instance method with this number.
    Method(usize),
    /// An override of the interface's default method.
    Default,
    /// An override of `toString`.
    Text,
    /// A static method whose parameter is an `Object` or a `String`.
    Overload,
    /// A constant, which the compiler copies into its readers.
    Constant,
    /// A static field that the static initialiser sets.
    Initialised,
    /// An instance field.
    Field,
    /// A static method that computes its value once.
    Cached,
}

const PARTS: [Part; 11] = {
    use Part::*;
    [
        Heading,
        Method(0),
        Method(1),
        Method(2),
        Default,
        Text,
        Overload,
        Constant,
        Initialised,
        Field,
        Cached,
    ]
};

/// A program is one package of random classes with their tests, as it stands after the edits so
/// far.
struct Program {
    random: Rng,
    /// The source of each class's parts. All classes inherit from the first, which has every part
    /// but `Default`, so that code which names a part always compiles.
    classes: [BTreeMap<Part, String>; CLASSES],
    /// Whether a class lists its members in reverse order.
    is_reversed: [bool; CLASSES],
    /// The body of the interface `J`, which may override the default method of `I`.
    interface: String,
    /// The one byte in the resource `data.txt`, if that exists.
    resource: Option<u8>,
    /// The expression that each test evaluates.
    tests: Vec<String>,
}

impl Program {
    fn new(seed: u64) -> Self {
        let mut program = Self {
            random: Rng::with_seed(seed),
            classes: Default::default(),
            is_reversed: [false; CLASSES],
            interface: String::new(),
            resource: None,
            tests: Vec::new(),
        };
        for class in 0..CLASSES {
            for part in PARTS {
                if is_needed(class, part) || program.random.u8(..4) == 0 {
                    program.define(class, part);
                }
            }
        }
        for _ in 0..TESTS {
            let terms: Vec<String> = (0..3).map(|_| program.expression(0, 1)).collect();
            program.tests.push(terms.join(" + "));
        }
        program
    }

    /// A random Java expression of type `String`. It calls no method whose number is below `level`,
    /// and nests at most `depth` further expressions.
    fn expression(&mut self, level: usize, depth: usize) -> String {
        let class = self.random.usize(..CLASSES);
        let other = self.random.usize(..CLASSES);
        // The choices from 15 on hold other expressions.
        let choice = self.random.u8(..if depth > 0 { 20 } else { 15 });
        let mut inner = || self.expression(level, depth - 1);
        match choice {
            0..4 if level < METHODS => {
                format!("new C{class}().m{}()", self.random.usize(level..METHODS))
            }
            4 => format!("new C{class}().d()"),
            5 => format!("String.valueOf(new C{class}())"),
            6 => format!("C{class}.s(\"x\")"),
            7 => format!("(\"k\" + C{class}.K)"),
            8 => format!("(\"\" + C{class}.S)"),
            9 => format!("new C{class}().f"),
            10 if level < METHODS => format!("C{class}.cached()"),
            11 => format!("(\"\" + ((Object) new C{class}() instanceof C{other}))"),
            12 => "Env.read(\"data.txt\")".into(),
            13 if other == 0 => format!("(\"\" + C{class}.class.getDeclaredFields().length)"),
            14 if other == 0 => {
                "(\"\" + new Throwable().getStackTrace()[0].getLineNumber())".into()
            }
            14 if other == 1 => "new Object() { }.getClass().getName()".into(),
            19 => format!("Env.attempt(() -> {})", inner()),
            15 => format!("new Object() {{ String get() {{ return {}; }} }}.get()", inner()),
            16 | 17 => format!("(Env.mode == {} ? {} : {})", other % 2, inner(), inner()),
            18 => format!("({} + {})", inner(), inner()),
            _ => format!("\"{}\"", self.random.u16(..)),
        }
    }

    /// Gives a class a new random version of one part.
    fn define(&mut self, class: usize, part: Part) {
        let number = self.random.u16(..);
        let text = match part {
            Part::Heading if class == 0 => "implements I".into(),
            Part::Heading => {
                let interface = if self.random.bool() { "implements J" } else { "" };
                format!("extends C{} {interface}", self.random.usize(..class))
            }
            Part::Method(nth) => {
                let value = self.expression(nth + 1, 2);
                let caught =
                    ["IllegalStateException", "IllegalArgumentException"][usize::from(number % 2)];
                let body = match number % 8 {
                    0 => format!(
                        "try {{ return Env.mode == 0 ? Env.raise() : {value}; }} catch ({caught} e) {{ return \"caught\"; }}"
                    ),
                    1 => format!(
                        "switch (Env.mode) {{ case {}: return \"case\"; default: return {value}; }}",
                        number % 3
                    ),
                    2..5 => format!("{} return {value};", self.numbered_statements()),
                    _ => format!("return {value};"),
                };
                format!("String m{nth}() {{ {body} }}")
            }
            Part::Default => format!("public String d() {{ return \"d{number}\"; }}"),
            Part::Text => format!("public String toString() {{ return \"t{number}\"; }}"),
            Part::Overload => {
                let parameter = ["Object", "String"][usize::from(number % 2)];
                format!("static String s({parameter} x) {{ return \"s{number}\"; }}")
            }
            Part::Constant => format!("static final int K = {number};"),
            Part::Initialised => format!("static String S = {};", self.expression(METHODS - 1, 1)),
            Part::Field => format!("String f = \"f{number}\";"),
            Part::Cached => format!(
                "static String cache; static String cached() {{ return cache != null ? cache : (cache = {}); }}",
                self.expression(METHODS, 1)
            ),
        };
        self.classes[class].insert(part, text);
    }

    /// Statements with what the compiler numbers: variables, cases and lambdas. There are few of each,
    /// so that two versions of a method often differ in nothing else.
    fn numbered_statements(&mut self) -> String {
        let mut pick = |choices: [&'static str; 3]| choices[self.random.usize(..3)];
        let (variables, texts) = (["a", "b", "a + b"], ["\"x\"", "\"y\"", "\"x\" + Env.mode"]);
        let mut code =
            format!("{} String a = \"a\", b = \"b\";", pick(["", "", "String c = \"c\";"]));
        code += pick([
            "",
            "assert Env.mode != 1;",
            "try { a = Env.raise(); } catch (RuntimeException e) { b = a; }",
        ]);
        let [days, words] = [["D0", "D1", "D2"], ["\"Aa\"", "\"BB\"", "\"c\""]].map(&mut pick);
        code +=
            &format!("switch (Env.day()) {{ case {days}: return {}; default: }}", pick(variables));
        code += &format!(
            "switch (Env.word()) {{ case {words}: return Env.attempt(() -> {}); default: }}",
            pick(texts)
        );
        code + &format!(
            "if (Env.mode < 2) return Env.attempt(() -> {}) + {};",
            pick(texts),
            pick(variables)
        )
    }

    /// Makes one random edit.
    fn edit(&mut self) {
        let class = self.random.usize(..CLASSES);
        let part = self.random.choice(PARTS).unwrap();
        match self.random.u8(..14) {
            12 | 13 => {
                // Only the numbered statements change, and the method's last expression stays.
                let (nth, statements) = (self.random.usize(..METHODS), self.numbered_statements());
                self.classes[0].insert(
                    Part::Method(nth),
                    format!("String m{nth}() {{ {statements} return \"end\"; }}"),
                );
            }
            0 => self.is_reversed[class] = !self.is_reversed[class],
            1 => self.resource = self.random.bool().then(|| self.random.u8(..)),
            2 if self.interface.is_empty() => {
                self.interface = "default String d() { return \"j\"; }".into()
            }
            2 => self.interface.clear(),
            3..6 if !is_needed(class, part) => {
                self.classes[class].remove(&part);
            }
            _ => self.define(class, part),
        }
    }

    fn write(&self, scratch: &ScratchFolder, package: &str) {
        let mut source =
            format!("package {package};{HELPER}interface J extends I {{ {} }}\n", self.interface);
        for (class, parts) in self.classes.iter().enumerate() {
            // The first part is the heading.
            let mut members: Vec<&str> = parts.values().skip(1).map(String::as_str).collect();
            if self.is_reversed[class] {
                members.reverse();
            }
            source += &format!(
                "class C{class} {} {{\n{}\n}}\n",
                parts[&Part::Heading],
                members.join("\n")
            );
        }
        scratch.write(&format!("subject/src/{package}/All.java"), source);
        let resource = format!("subject/res/{package}/data.txt");
        match self.resource {
            Some(byte) => scratch.write(&resource, [byte]),
            None if scratch.path(&resource).exists() => {
                fs::remove_file(scratch.path(&resource)).unwrap()
            }
            None => {}
        }
        for (nth, value) in self.tests.iter().enumerate() {
            let source = format!(
                "package {package}; public class P{nth}Test {{
                    public static String result() {{ Env.mode = {}; return Env.attempt(() -> {value}); }}
                    @org.junit.Test public void test() {{ result(); }}
                }}",
                nth % 3
            );
            scratch.write(&format!("subject/test/{package}/P{nth}Test.java"), source);
        }
    }
}

/// Whether a class must have the part for the program to compile.
fn is_needed(class: usize, part: Part) -> bool {
    part == Part::Heading || (class == 0 && part != Part::Default)
}

/// Makes the commits of a history, each of which edits every program one to three times.
fn commit_history(scratch: &ScratchFolder, seed: u64) {
    let mut programs: Vec<Program> =
        (0..PROGRAMS as u64).map(|nth| Program::new(100 * seed + nth)).collect();
    scratch.write("subject/src/Oracle.java", ORACLE);
    scratch.write("subject/res/none.txt", "");
    for _ in 0..COMMITS {
        for (nth, program) in programs.iter_mut().enumerate() {
            for _ in 0..program.random.u8(1..4) {
                program.edit();
            }
            program.write(scratch, &format!("p{nth}"));
        }
        scratch.commit("Edit every program");
    }
}

/// Collects the history of a seed. The variable `RTSCOPE_TEST_SEED` is added to the seed, to try
/// other histories.
fn check_history(seed: u64) {
    let offset: u64 = std::env::var("RTSCOPE_TEST_SEED").map_or(0, |text| text.parse().unwrap());
    let scratch = ScratchFolder::new();
    commit_history(&scratch, seed + offset);
    let tests: Vec<String> =
        (0..PROGRAMS * TESTS).map(|nth| format!("p{}.P{}Test", nth / TESTS, nth % TESTS)).collect();
    // Each build leaves the oracle's results in a file that is named after the commit.
    let oracle = format!(
        "cp -R res/. out/main; java -ea -cp out/main Oracle {} > \"$RESULTS/$(git rev-parse HEAD)\"",
        tests.join(" ")
    );
    let collect = joined(&quick_build(&scratch, &oracle), &["--verify"]);
    let log = stderr_of(scratch.command(&collect).env("RESULTS", scratch.path("")), 0);
    assert!(!log.contains("does not build"), "{log}");

    let selected: BTreeSet<String> =
        columns(&scratch.table(&["select"]), "commit technique test").into_iter().collect();
    let techniques = ["file", "method", "block", "edge"];
    let commits = scratch.git(&["rev-list", "--reverse", "HEAD"]);
    let commits: Vec<&str> = commits.lines().collect();
    let mut changed_results = 0;
    let mut skipped_runs = 0;
    for (baseline, commit) in commits.iter().zip(&commits[1..]) {
        let old_results = scratch.read(baseline);
        let new_results = scratch.read(commit);
        for (test, (old, new)) in tests.iter().zip(old_results.lines().zip(new_results.lines())) {
            if old != new {
                changed_results += 1;
            }
            for technique in techniques {
                if !selected.contains(&format!("{commit} {technique} {test}")) {
                    skipped_runs += 1;
                    let diff = || scratch.git(&["show", commit]);
                    assert!(old == new, "{technique} misses {old} → {new}:\n{}", diff());
                }
            }
        }
    }
    // Otherwise the edits would be too harmless, or the selections too large, to show anything.
    assert!(changed_results > 40, "only {changed_results} results changed");
    assert!(skipped_runs > 200, "only {skipped_runs} runs were skipped");
    assert_eq!(scratch.dynamic_misses(), []);
    assert!(!scratch.run(&["check"]).contains("error:"));
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn no_technique_misses_a_test_whose_result_changes_with_seed_0() {
    check_history(0);
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn no_technique_misses_a_test_whose_result_changes_with_seed_1() {
    check_history(1);
}

#[test]
#[ignore = "needs a JDK and Maven"]
fn no_technique_misses_a_test_whose_result_changes_with_seed_2() {
    check_history(2);
}
