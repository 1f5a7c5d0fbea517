//! Tables and charts for papers.

use std::fs;
use std::process::Command;

use crate::support::{Sandbox, assert_says, rows};

fn demo() -> Sandbox {
    let sandbox = Sandbox::new();
    fs::copy(crate::support::in_project("sample-data/demo.db"), sandbox.path("rtscope.db"))
        .unwrap();
    sandbox
}

#[test]
fn a_chart_has_the_values_of_its_table() {
    let sandbox = demo();
    sandbox.run(&["plot", "ratios", "--ratio", "pooled", "-o", "a.svg"]);
    let svg = fs::read_to_string(sandbox.path("a.svg")).unwrap();
    for row in sandbox.table(&["report", "overview"]) {
        assert_says(&svg, &format!("\n{:.1}\n", row["pooled_ratio_pct"].parse::<f64>().unwrap()));
    }
    ["Pooled ratio", "pooled ratio (%)", "project", "sgt"]
        .iter()
        .for_each(|label| assert_says(&svg, label));
    assert_says(&sandbox.refused(&["plot", "ratios", "-o", "a.svg"], 1), "--force");

    sandbox.run(&["plot", "two-suites", "--suite", "sgt,mwt", "-o", "b.PNG"]);
    let file = std::io::Cursor::new(fs::read(sandbox.path("b.PNG")).unwrap());
    assert!(png::Decoder::new(file).read_info().unwrap().info().width > 1000);
}

#[test]
fn a_question_that_does_not_fit_is_refused_with_the_cure() {
    let sandbox = demo();
    for (command, status, expected) in [
        ("report ratio", 2, "ratios"),
        ("plot tests -o a.svg", 2, "no chart"),
        ("plot ratios -o a.pdf", 2, ".svg or .png"),
        ("plot variants -o a.svg", 1, "--generate"),
        ("report uses", 2, "needs --test"),
        ("report ratios --test MoneyTest", 2, "does not take --test"),
        ("report users --dependency Money.rund", 1, "Money.round"),
        ("report two-suites --suite mwt", 1, "two suites"),
        ("--published report ratios", 2, "after its name"),
        ("--screen compar", 2, "compare"),
        ("bundle -o .", 1, "not empty"),
    ] {
        assert_says(&sandbox.refused(&command.split(' ').collect::<Vec<_>>(), status), expected);
    }
}

#[test]
fn the_demo_s_known_changes_fall_into_the_three_cases() {
    let sandbox = demo();
    let empty =
        sandbox.table(&["report", "empty-commits", "--suite", "mwt", "--technique", "method"]);
    let case =
        |position: &str| &*empty.iter().find(|row| row["position"] == position).unwrap()["case"];
    // A README; a comment, a local's name; a method that nothing calls.
    assert_eq!(["10", "3", "6"].map(case), ["no_code", "same_behaviour", "same_behaviour"]);
    assert_eq!(case("33"), "unreached");
    let blind = sandbox.table(&["report", "blind-spots", "--suite", "mwt"]);
    let methods = |position: &str| -> Vec<&str> {
        blind.iter().filter(|row| row["position"] == position).map(|row| &*row["method"]).collect()
    };
    assert!(methods("2").is_empty() && methods("33")[0].contains("Ledger.clear"), "{blind:?}");

    let ignoring =
        sandbox.table(&["report", "empty-commits", "--suite", "mwt", "--ignore", "harness"]);
    assert!(ignoring.iter().any(|row| row["position"] == "37" && row["case"] == "ignored"));
}

#[test]
#[ignore = "needs pdflatex with booktabs"]
fn a_bundle_s_index_leads_to_every_file_and_its_latex_compiles() {
    let sandbox = demo();
    sandbox.run(&["bundle", "--published", "--no-png", "-o", "out"]);
    let index = fs::read_to_string(sandbox.path("out/index.html")).unwrap();
    let links = index.split("href=\"").skip(1).map(|rest| rest.split('"').next().unwrap());
    let mut linked: Vec<_> = links
        .filter(|link| link.contains('/'))
        .map(|link| sandbox.path("out").join(link))
        .collect();
    let folders =
        ["out/tables", "out/figures"].map(|folder| fs::read_dir(sandbox.path(folder)).unwrap());
    let mut present: Vec<_> =
        folders.into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    linked.sort();
    present.sort();
    assert_eq!(linked, present);
    assert_eq!(
        rows(&fs::read_to_string(sandbox.path("out/tables/ratios.csv")).unwrap()),
        sandbox.table(&["report", "ratios", "--published"])
    );

    // Also the tables that name the subject's classes and methods, and quote its commits.
    let more = ["hot-methods", "blind-spots", "pairs", "provenance", "findings"]
        .map(|name| format!("\\fitted{{\\input{{tables/{name}}}}}\n\n"));
    let document = fs::read_to_string(sandbox.path("out/tables.tex")).unwrap();
    sandbox.write(
        "out/all.tex",
        document.replace("\\end{document}", &(more.concat() + "\\end{document}")),
    );
    let mut latex = Command::new("pdflatex");
    let output = latex
        .args(["-halt-on-error", "-interaction=nonstopmode", "all"])
        .current_dir(sandbox.path("out"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}
