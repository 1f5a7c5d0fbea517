//! Talks as they are read and printed, and the options that narrow a study.

use crate::support::{ScratchFolder, assert_says, split};

#[test]
fn every_step_of_the_built_in_talk_fits_the_sample_and_types_in_no_figure() {
    let written = include_str!("../../../assets/talk.toml");
    let notes = ScratchFolder::new().run(&["present"]);
    assert_eq!(notes.lines().count(), written.matches("[[step]]").count(), "{notes}");
    assert!(!notes.contains('{') && !notes.to_lowercase().contains("not measured"), "{notes}");

    let talk: toml::Table = written.parse().unwrap();
    for step in talk["step"].as_array().unwrap() {
        let caption = step["caption"].as_str().unwrap();
        let without_years = ["2003", "2016", "2019"]
            .iter()
            .fold(caption.to_owned(), |text, year| text.replace(year, ""));
        assert!(!without_years.contains(|it: char| it.is_ascii_digit()), "{caption}");
    }
}

#[test]
fn a_talk_reads_as_people_type_it_and_finds_its_study_from_its_own_folder() {
    let scratch = ScratchFolder::with_demo_study();
    let typed = "\u{feff}study = '../rtscope.db'\r\n[[step]]\r\ncaption = '{suite} at {project}'\r\n\
                 commit = 19\r\nsuite = ['mwt+rgt']\r\nleave_out = 3\r\npublished = false\r\n";
    scratch.write("talks/mine.toml", typed);
    assert_eq!(scratch.run(&["present", "talks/mine.toml"]), "1. manual + random at demo\n");
}

#[test]
fn a_step_can_show_one_mutant() {
    let scratch = ScratchFolder::new();
    let step =
        "sample = true\n[[step]]\nscreen = 'mutant'\nproject = 'demo'\ncaption = '{answer}'\n";
    scratch.write("talk.toml", step);
    assert_says(&scratch.refused(&["present", "talk.toml"], 1), "mutant needs --mutant");
    let captions = [1, 60].map(|number| {
        scratch.write("talk.toml", format!("{step}mutant = {number}\n"));
        scratch.run(&["present", "talk.toml"])
    });
    assert_ne!(captions[0], captions[1]);
}

#[test]
fn a_mistake_in_a_talk_is_named_with_its_step() {
    let scratch = ScratchFolder::with_demo_study();
    for (line, expected) in [
        ("scren = 'commits'", "step 2: there is no key \"scren\"; the nearest: screen"),
        ("screen = 'comits'", "step 2: there is no screen \"comits\""),
        ("project = 'dem'", "step 2: the study has no project \"dem\""),
        ("suite = 'mw'", "step 2: the study has no suite \"mw\""),
        ("from = 3.10", "step 2: put the value of from in quotes"),
        ("alike = 120", "from 0 to 100"),
        ("caption = 'open", "line 3"),
    ] {
        scratch.write("talk.toml", format!("[[step]]\n[[step]]\n{line}\n"));
        assert_says(&scratch.refused(&["present", "talk.toml"], 1), expected);
    }
}

#[test]
fn a_report_counts_only_the_commits_that_the_options_leave() {
    let scratch = ScratchFolder::with_demo_study();
    let options = "--suite mwt --technique file --range 2..5 --leave-out demo:4";
    let commits = scratch.table(&split(&format!("report commits {options}")));
    assert_eq!(commits.iter().map(|row| &*row["position"]).collect::<Vec<_>>(), ["2", "3", "5"]);

    let sum =
        |column: &str| commits.iter().map(|row| row[column].parse::<f64>().unwrap()).sum::<f64>();
    let ratios = scratch.table(&split(&format!("report ratios {options}")));
    let ratio: f64 = ratios[0]["file_mwt"].parse().unwrap();
    assert!((ratio - 100.0 * sum("selected") / sum("available")).abs() < 0.01);
    assert_says(&scratch.run(&split(&format!("report ratios {options}"))), "commits 2 to 5 but 4");
    assert_says(&scratch.run(&split(&format!("report answer {options}"))), "the 3 commits of demo");
    scratch.run(&split("plot history --suite mwt --technique file --range 31..33 -o history.svg"));
    assert_says(&scratch.read("history.svg"), ">\n32\n<");
    let twice = split("report ratios --range 2..5 --range 7..9");
    assert_says(&scratch.refused(&twice, 1), "only one --range");
    assert_says(&scratch.refused(&split("report ratios --leave-out demo"), 1), "last project");
}
