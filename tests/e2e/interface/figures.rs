//! Tables and charts for papers.

use std::fs;
use std::process::Command;

use crate::support::{ScratchFolder, assert_says, rows, split};

#[test]
fn a_chart_has_the_values_of_its_table() {
    let scratch = ScratchFolder::with_demo_study();
    scratch.run(&["plot", "ratios", "--ratio", "pooled", "-o", "a.svg"]);
    let svg = scratch.read("a.svg");
    for row in scratch
        .table(&split("report overview --suite mwt,rgt,sgt --technique file,method,block,edge"))
    {
        assert_says(&svg, &format!("\n{:.1}\n", row["pooled_ratio_pct"].parse::<f64>().unwrap()));
    }
    for label in ["pooled ratio", "tests selected", "%, lower is better", "project", "search-based"]
    {
        assert_says(&svg, label);
    }
    assert_says(&scratch.refused(&["plot", "ratios", "-o", "a.svg"], 1), "--force");

    scratch.run(&["plot", "two-suites", "--suite", "sgt,mwt", "-o", "b.PNG"]);
    let file = std::io::Cursor::new(fs::read(scratch.path("b.PNG")).unwrap());
    assert!(png::Decoder::new(file).read_info().unwrap().info().width > 1000);
}

#[test]
fn a_figure_for_a_paper_has_the_users_labels_and_leaves_its_words_to_the_caption() {
    let scratch = ScratchFolder::with_demo_study();
    scratch.run(&split("plot answer -o whole.svg"));
    scratch
        .run(&split("plot answer -o bare.svg --width 3in --no-title --no-notes --label rgt=R<&>"));
    let (whole, bare) = (scratch.read("whole.svg"), scratch.read("bare.svg"));
    for left_out in ["font-weight=\"bold\"", "Pooled ratio", "random"] {
        assert!(whole.contains(left_out) && !bare.contains(left_out), "{left_out}");
    }
    for kept in ["<svg width=\"288\"", "R&lt;&amp;&gt;", "manual", "lower is better"] {
        assert_says(&bare, kept);
    }
}

#[test]
fn latex_marks_the_suite_that_selects_least_under_each_technique() {
    let scratch = ScratchFolder::with_demo_study();
    let asked =
        "report ratios --technique file,method --format latex --mark-best --label sgt=Evo_1";
    let latex = scratch.run(&split(asked));
    assert_says(&latex, "manual (\\%) & random (\\%) & Evo\\_1 (\\%)");
    assert_says(&latex, r"demo & 32.47 & \textbf{20.27} & 27.78 & 15.35 & 7.06 & \textbf{6.48}");

    for name in ["answer", "spread", "headline", "unions", "overview", "savings", "dependencies"] {
        assert_says(&scratch.run(&["report", name, "--format=latex", "--mark-best"]), r"\textbf{");
    }
}

#[test]
#[ignore = "needs pdflatex with booktabs, and pdftotext and pdffonts"]
fn a_paper_with_a_figure_and_a_marked_table_compiles_and_its_text_can_be_selected() {
    let scratch = ScratchFolder::with_demo_study();
    scratch.run(&split("plot answer -o a.pdf --width 8.5cm --font-size 8 --label mwt=Händisch"));
    scratch.write("t.tex", scratch.run(&split("report coverage --format latex --mark-best")));
    scratch.write(
        "paper.tex",
        r"\documentclass{article}\usepackage{graphicx,booktabs}
        \begin{document}\includegraphics{a.pdf}\par\input{t}\end{document}",
    );
    let output_of = |command: &str| {
        let words = split(command);
        let output = Command::new(words[0])
            .args(&words[1..])
            .current_dir(scratch.path(""))
            .output()
            .unwrap();
        let text = String::from_utf8_lossy(&output.stdout).into_owned();
        assert!(output.status.success() && output.stderr.is_empty(), "{command}: {text}");
        text
    };
    let log = output_of("pdflatex -halt-on-error -interaction=nonstopmode paper");
    assert!(!log.contains("pdfTeX warning"), "{log}");
    let text = output_of("pdftotext paper.pdf -");
    for expected in ["Händisch", "search-based", "32.5", "Bold: the best of the suites (highest)"]
    {
        assert_says(&text, expected);
    }
    // The three columns say that the font is embedded, is a subset, and maps to Unicode.
    assert_says(&output_of("pdffonts a.pdf"), "yes yes yes");
}

#[test]
fn a_question_that_does_not_fit_is_refused_with_advice() {
    let scratch = ScratchFolder::with_demo_study();
    for (command, status, expected) in [
        ("report ratio", 2, "ratios"),
        ("plot tests -o a.svg", 2, "no chart"),
        ("plot ratios -o a.eps", 2, ".pdf, .svg or .png"),
        ("plot ratios -o a.pdf --width 8.5", 2, "8.5cm, 85mm"),
        ("plot ratios -o a.png --width 1e9cm", 2, "from 3cm to 120cm"),
        ("plot ratios -o a.pdf --width -3in", 2, "from 3cm to 120cm"),
        ("plot ratios -o a.pdf --font-size nan", 2, "from 4 to 72"),
        ("plot ratios -o a.pdf --width 4cm --font-size 10pt", 2, "at least 6.4cm"),
        ("plot ratios -o a.pdf --label mwt", 2, "mwt=Manual"),
        ("plot ratios -o a.pdf --label manual=Mine", 2, "rgt, sgt"),
        ("plot ratios -o a.pdf --label mwt=random", 2, "mwt and rgt would both"),
        ("plot ratios -o a.pdf --label mwt=A --label mwt=B", 2, "two labels"),
        ("report ratios --label mwt=A --format csv", 2, "latex or md"),
        ("report ratios --mark-best", 2, "--format latex"),
        ("report projects --mark-best --format latex", 2, "no best value"),
        ("report ratios --mark-best --format latex --suite mwt", 1, "two suites"),
        ("plot variants -o a.svg", 1, "--generate"),
        ("report uses", 2, "needs --test"),
        ("report ratios --test MoneyTest", 2, "does not take --test"),
        ("report users --dependency Money.rund", 1, "Money.round"),
        ("report two-suites --suite mwt", 1, "two suites"),
        ("--published report ratios", 2, "after its name"),
        ("--screen compar", 2, "compare"),
        ("bundle -o .", 1, "not empty"),
    ] {
        assert_says(&scratch.refused(&split(command), status), expected);
    }
}

#[test]
fn the_demos_known_changes_fall_into_the_three_cases() {
    let scratch = ScratchFolder::with_demo_study();
    let empty =
        scratch.table(&["report", "empty-commits", "--suite", "mwt", "--technique", "method"]);
    let case =
        |position: &str| &*empty.iter().find(|row| row["position"] == position).unwrap()["case"];
    // Commit 10 edits a README, 3 a comment, 6 the name of a local variable, and 33 a method that
    // nothing calls.
    assert_eq!(["10", "3", "6"].map(case), ["no_code", "same_behaviour", "same_behaviour"]);
    assert_eq!(case("33"), "unreached");
    let blind = scratch.table(&["report", "blind-spots", "--suite", "mwt"]);
    let methods = |position: &str| -> Vec<&str> {
        blind.iter().filter(|row| row["position"] == position).map(|row| &*row["method"]).collect()
    };
    assert!(methods("2").is_empty() && methods("33")[0].contains("Ledger.clear"), "{blind:?}");

    let ignoring =
        scratch.table(&["report", "empty-commits", "--suite", "mwt", "--ignore", "harness"]);
    assert!(ignoring.iter().any(|row| row["position"] == "37" && row["case"] == "ignored"));
}

#[test]
#[ignore = "needs pdflatex with booktabs"]
fn a_bundles_index_leads_to_every_file_and_its_latex_compiles() {
    let scratch = ScratchFolder::with_demo_study();
    scratch.run(&["bundle", "--published", "--no-png", "-o", "out"]);
    let index = scratch.read("out/index.html");
    let mut linked = Vec::new();
    for rest in index.split("href=\"").skip(1) {
        let link = rest.split('"').next().unwrap();
        if link.contains('/') {
            linked.push(scratch.path("out").join(link));
        }
    }
    let mut present = Vec::new();
    for folder in ["out/tables", "out/figures"] {
        for entry in fs::read_dir(scratch.path(folder)).unwrap() {
            present.push(entry.unwrap().path());
        }
    }
    linked.sort();
    present.sort();
    assert_eq!(linked, present);
    assert_eq!(
        rows(&scratch.read("out/tables/ratios.csv")),
        scratch.table(&["report", "ratios", "--published"])
    );

    // These tables must compile too. They name the project's classes and methods, and quote its
    // commits.
    let more = ["hot-methods", "blind-spots", "pairs", "provenance", "findings"]
        .map(|name| format!("\\fitted{{\\input{{tables/{name}}}}}\n\n"));
    let document = scratch.read("out/tables.tex");
    scratch.write(
        "out/all.tex",
        document.replace("\\end{document}", &(more.concat() + "\\end{document}")),
    );
    let mut latex = Command::new("pdflatex");
    let output = latex
        .args(["-halt-on-error", "-interaction=nonstopmode", "all"])
        .current_dir(scratch.path("out"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}
