use super::*;
use crate::measure::Ratio;
use crate::report::page::PageSpec;
use crate::report::pages::default_tests::{sample, three_projects};
use crate::report::pages::tests::{on, texts};
use crate::report::pages::{PAGES, studies};
use crate::store::tests::frozen_demo;
use crate::study::{Study, toy};

/// A made-up finding that each of its figures is below ten.
const ALL_SMALL: ClaimSpec = ClaimSpec {
    id: "all-small",
    finding: "all figures are small",
    needs: "figures",
    observe: |_| None,
    conditions: |figures| figures.iter().map(|figure| *figure < 10.0).collect(),
    evidence: |_| Link::default(),
};

fn observed(measured: [f64; 2], published: Option<[f64; 2]>) -> Observation {
    Observation {
        projects: vec!["a".into()],
        is_of_papers_projects: true,
        measured: measured.into(),
        published: published.map(Vec::from),
        description: "the figures".into(),
        ..Observation::default()
    }
}

#[test]
fn the_verdict_says_whether_all_some_or_none_of_the_conditions_hold() {
    for (measured, verdict) in [
        ([1.0, 9.0], Verdict::Repeated),
        ([1.0, 10.0], Verdict::Partly),
        ([10.0, 11.0], Verdict::NotRepeated),
    ] {
        for published in [None, Some([2.0, 3.0])] {
            let expected = (verdict, "On a: the figures.".into(), vec!["a".into()]);
            assert_eq!(ALL_SMALL.judge(Some(observed(measured, published))), expected);
        }
    }
}

#[test]
fn nothing_is_measured_without_projects_on_which_the_paper_shows_the_finding() {
    let elsewhere = Observation { is_of_papers_projects: false, ..observed([1.0, 2.0], None) };
    for (observation, figures) in [
        (None, "It needs figures."),
        (Some(elsewhere), "On a, which the paper lacks: the figures."),
        (
            Some(observed([1.0, 2.0], Some([1.0, 20.0]))),
            "The paper's own figures for a do not show it: the figures.",
        ),
    ] {
        assert_eq!(ALL_SMALL.judge(observation), (Verdict::NotMeasured, figures.into(), vec![]));
    }
}

#[test]
fn a_study_without_the_papers_projects_repeats_nothing() {
    let mut study = frozen_demo();
    study.projects.push(toy::releases("toy", 4, 1));
    for study in [Study { projects: study.projects[1..].into() }, study] {
        on(&study, |query| {
            let verdicts: Vec<Verdict> =
                specs().map(|(_, spec)| spec.check(&query).verdict).collect();
            assert_eq!(verdicts, [Verdict::NotMeasured; 20]);
            assert_eq!(
                studies::DINI.page(&query).answer,
                "This study lacks the data to check any of the paper's 9 findings."
            );
        });
    }
}

#[test]
fn a_claim_averages_the_published_figures_over_the_measured_projects_only() {
    // Table IV has 6.92, 45.44 and 13.88 for the manual tests of Codec, DBCP and Vectorz.
    let expected = "The paper finds that tracking methods works best for search-based tests. That \
        holds here only in part. On 3 projects: it selects 19% (paper 22%) of manual, 31% (24%) of \
        random and 24% (14%) of search-based tests.";
    for chosen_ratio in [None, Some(Ratio::Pooled)] {
        let query = Query { chosen_ratio, ..three_projects() };
        let methods = claim(&query, "dini-methods").unwrap();
        assert_eq!(methods.sentence, expected);
        assert_eq!(methods.projects, ["codec", "dbcp", "vectorz"]);

        let evidence =
            methods.evidence.route.page().unwrap().page(&query.led_by(&methods.evidence));
        assert_eq!(texts(&evidence.table, "source")[1..3], ["measured", "published"]);
        assert_eq!(texts(&evidence.table, "sgt")[1], "23.8");
    }
    assert!(claim(&three_projects(), "dini").is_none());
}

#[test]
fn the_sample_repeats_most_findings_and_says_which_it_does_not() {
    let query = sample();
    let verdict = |id| claim(&query, id).unwrap().verdict;
    assert_eq!(verdict("dini-files"), Verdict::Repeated);
    assert_eq!(verdict("paydar-renaming"), Verdict::Repeated);
    let generation = claim(&query, "paydar-generation").unwrap();
    assert_eq!(generation.verdict, Verdict::NotRepeated);
    assert_eq!(generation.figures, "On 2 projects: 70% (paper 92%) of the classes get a test.");

    let page = studies::DINI.page(&query);
    assert_eq!(
        page.answer,
        "Of the paper's 9 findings, 8 are repeated here and 1 is partly repeated."
    );
    assert!(
        page.lead
            .to_string()
            .contains("8 of its 8 projects: codec, coll, dbcp, lang, math, net, pool and vectorz")
    );
}

#[test]
fn codec_alone_cannot_check_what_the_paper_does_not_show_on_codec() {
    let mut study = crate::store::sample(&["codec".into()]).unwrap();
    study.projects.retain(|project| project.name == "codec");
    on(&study, |query| {
        let files = claim(&query, "dini-files").unwrap();
        assert_eq!(files.verdict, Verdict::NotMeasured);
        assert!(files.figures.contains("8% (paper 8%) of manual, 30% (29%) of random"));
    });
}

#[test]
fn the_papers_c_programs_are_compared_with_their_own_published_figures() {
    let siemens = concat!(env!("CARGO_MANIFEST_DIR"), "/sample-data/siemens.db");
    let mut study = crate::store::open(siemens.as_ref()).unwrap();
    study.projects.retain(|project| project.name.starts_with("schedule"));
    on(&study, |query| {
        let same = claim(&query, "frankl-same").unwrap();
        assert_eq!(same.verdict, Verdict::Repeated);
        assert_eq!(
            same.figures,
            "On 2 projects: they differ at 0 (paper 0) of 19 changes that select a test."
        );
    });
}

#[test]
fn every_table_of_a_paper_is_listed_under_it_and_opens_beside_the_published_figures() {
    on(&frozen_demo(), |query| {
        for paper in [&studies::DINI, &studies::PAYDAR, &studies::FRANKL] {
            let table = paper.page(&query).table;
            assert!(
                table.rows.iter().all(|row| query.led_by(row.link(1).unwrap()).shows_published)
            );
            let tags = texts(&table, "tag");
            for spec in PAGES.iter().filter(|spec| spec.credit == paper.credit) {
                let is_listed = |number: &str| tags.iter().any(|tag| tag == number);
                assert!(spec.paper.is_none_or(is_listed), "{spec:?}");
            }
        }
    });
}

#[test]
fn every_page_of_a_paper_asks_a_question_and_answers_it_briefly_in_words() {
    let is_of_a_paper = |spec: &&&PageSpec| {
        spec.paper.is_some() || spec.credit != published::CREDIT || spec.name == "headline"
    };
    for spec in PAGES.iter().filter(is_of_a_paper) {
        assert!(spec.question.ends_with('?') && spec.question.len() <= 50, "{spec:?}");
        for shows_published in [false, true] {
            let query = Query { shows_published, ..sample() };
            let answer = spec.page(&spec.queries(&query)[0]).answer;
            let has_id = ["mwt", "rgt", "sgt"].iter().any(|id| answer.contains(id));
            assert!(answer.ends_with('.') && answer.chars().count() <= 160 && !has_id, "{answer}");
        }
    }
}

#[test]
fn the_manual_states_the_rule_of_every_finding() {
    let manual = include_str!("../../../../../docs/tables.md");
    for (_, spec) in specs() {
        let row = format!("| `{}` | {} |", spec.id, text::capitalised(spec.finding));
        assert!(manual.contains(&row), "it should hold {row}");
    }
}
