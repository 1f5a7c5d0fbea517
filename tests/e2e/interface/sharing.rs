//! The page that `share` writes, and the folder that `bundle` writes.

use std::collections::BTreeSet;
use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};

#[cfg(unix)]
use crate::support::browser::Browser;
use crate::support::{ScratchFolder, assert_says, split};

const HOSTILE_PROJECT: &str = "a&b=<i>#1";
const HOSTILE_TEST: &str = "</script><img src=x onerror=console.log(1)>&amp;'é";
const HOSTILE_SUBJECT: &str = "Close the </script> & <!-- <b>tag</b> {{ script }}";
const HOSTILE_SOURCE: &str = "String end = \"</script><script>console.log(2)</script>\";";

/// Imports two commits, with their source, of which the second selects only the hostile test.
fn import_hostile_project(scratch: &ScratchFolder) {
    let mut table = String::from("commit,test,dependency,checksum\n");
    for (subject, source, checksum) in [("Begin", "", "1"), (HOSTILE_SUBJECT, HOSTILE_SOURCE, "2")]
    {
        scratch.write("subject/shop/Page.java", format!("class Page {{\n{source}\n}}\n"));
        scratch.commit(subject);
        let id = scratch.git(&["rev-parse", "HEAD"]);
        table += &format!("{},{HOSTILE_TEST},shop.Page,{checksum}\n", id.trim());
        table += &format!("{},CartTest,shop.Cart,1\n", id.trim());
    }
    scratch.write("dependencies.csv", table);
    let secret = scratch.path("").join("private.jar");
    scratch.write("suites.csv", format!("key,value\nlibrary,{}\n", secret.display()));
    let import = ["import", "csv", "dependencies.csv", "suites.csv", "--repo", "subject"];
    scratch.run(&[&import[..], &["--project", HOSTILE_PROJECT]].concat());
}

/// The page, followed by all that is packed in it.
fn unpacked(page: &str) -> String {
    let mut all = String::from(page);
    for rest in page.split("<script type=\"text/plain\"").skip(1) {
        let packed = rest.split(['>', '<']).nth(1).unwrap();
        let bytes = BASE64_STANDARD.decode(packed).unwrap();
        let mut text = String::new();
        flate2::read::GzDecoder::new(&bytes[..]).read_to_string(&mut text).unwrap();
        all += &unpacked(&text);
    }
    all
}

#[test]
fn a_page_holds_source_only_if_the_study_does_and_never_a_local_path() {
    let scratch = ScratchFolder::new();
    import_hostile_project(&scratch);
    assert_says(&scratch.run(&["report", "provenance"]), "private.jar");
    scratch.run(&split("export --no-source -o bare.db"));
    for (options, has_source) in [
        ("", true),
        ("--no-source", false),
        ("--study bare.db", false),
        ("--study bare.db --repo subject", true),
    ] {
        let messages = scratch.messages(&split(&format!("share -o a.html --force {options}")));
        assert_says(&messages, "Wrote a.html, one file of ");
        assert_eq!(messages.contains("subjects and diffs"), has_source, "{options}");
        let all = unpacked(&scratch.read("a.html"));
        for source in ["Close the ", "String end"] {
            assert_eq!(all.contains(source), has_source, "{options}: {source}");
        }
        assert_says(&all, "uses Page, which changed");
        assert!(!all.contains("private.jar") && !all.contains("rts é"), "{options}");
    }
    assert_says(&scratch.refused(&split("share -o a.html"), 1), "--force");
    assert_says(&scratch.refused(&split("share -o rtscope.db --force"), 1), "being read");
}

#[test]
fn a_bundle_has_the_raw_listings_only_if_asked_and_says_so() {
    let scratch = ScratchFolder::with_demo_study();
    let bundle = "bundle --no-png --suite mwt --technique file --draws 1";
    let messages = scratch.messages(&split(&format!("{bundle} -o slim")));
    let files = walkdir::WalkDir::new(scratch.path("slim")).into_iter().map(Result::unwrap);
    let files = files.filter(|entry| entry.file_type().is_file()).count();
    assert_says(&messages, &format!("Wrote {files} files of "));
    for text in [messages, scratch.read("slim/index.html")] {
        assert_says(&text, "--listings");
    }
    assert!(scratch.path("slim/tables/ratios.csv").exists());

    scratch.run(&split(&format!("{bundle} --listings -o full")));
    assert!(!scratch.read("full/index.html").contains("--listings"));
    let mut left_out = BTreeSet::new();
    for entry in std::fs::read_dir(scratch.path("full/tables")).unwrap().map(Result::unwrap) {
        if !scratch.path("slim/tables").join(entry.file_name()).exists() {
            left_out.insert(entry.path().file_stem().unwrap().to_str().unwrap().to_owned());
        }
    }
    assert!(left_out.contains("drawn-suites") && left_out.contains("tests"), "{left_out:?}");
    for name in left_out {
        assert_says(&scratch.read("slim/index.html"), &format!("<li><code>{name}</code>"));
    }
}

#[cfg(unix)]
#[test]
#[ignore = "needs chromium"]
fn a_browser_shows_what_a_commit_selected_and_why_and_loads_nothing() {
    let scratch = ScratchFolder::with_demo_study();
    import_hostile_project(&scratch);
    scratch.run(&split("share -o study.html"));
    let mut browser = Browser::start();
    let address = browser.open(&scratch.path("study.html"), "#project=demo&technique=method");

    // Searching, and opening a commit, show what `select` and `why` print.
    browser.wait_for("#list-caption", "40 commits");
    browser.fill("#search-commits", "HALF CENTS TO");
    assert_eq!(browser.texts("#commit-list a").len(), 1);
    browser.click("#commit-list a", "Round half cents to even");
    browser.wait_for("#commit h3", "Round half cents to even");
    let selected = scratch.selected(2, "method", &["--project", "demo", "--suite", "mwt"]);
    assert!(selected.contains("MoneyTest"));
    assert_eq!(BTreeSet::from_iter(browser.texts("#selected .tests a")), selected);
    assert_eq!(browser.texts("#selected .reason"), ["runs Money.round(long), whose body changed"]);
    browser.fill("#search-tests", "moneytest");
    assert_eq!(browser.texts("#commit .tests a"), ["MoneyTest"]);
    browser.click("#selected .tests a", "MoneyTest");
    browser.wait_for("#test h4", "tally.MoneyTest");
    let why = scratch.table(&split(
        "why MoneyTest --project demo --suite mwt --commit 2 --technique file,method,block,edge,static",
    ));
    let reasons: Vec<&str> = why.iter().map(|row| &*row["reason"]).collect();
    assert_eq!(browser.texts("#test dd"), reasons);
    assert_eq!(browser.texts("#test > p"), ["It runs the only change."]);
    browser.wait_for("#entries [open] summary", "Money.round(long)");
    browser.wait_for("#entries .added", "return");
    assert_eq!(
        browser.evaluate("location.hash"),
        "#project=demo&suite=mwt&technique=method&commit=2&test=tally.MoneyTest"
    );

    // Names, subjects and source stay text.
    let page = scratch.path("study.html");
    browser.open(&page, "#project=a%26b%3D%3Ci%3E%231&commit=2");
    browser.wait_for("#commit h3", HOSTILE_SUBJECT);
    browser.wait_for("#changes .added", HOSTILE_SOURCE);
    browser.click("#selected .tests a", "");
    browser.wait_for("#test h4", HOSTILE_TEST);
    browser.wait_for("#method h4", HOSTILE_PROJECT);
    browser.open(&page, "#project=demo&commit=<b>");
    browser.wait_for("#commits-status", "This page has no commit “<b>”.");

    // Packed evidence appears when it is opened. The style sheet has passed the page's policy.
    let charts = browser.texts("figure").len();
    browser.evaluate("document.querySelectorAll('details.case').forEach(it => it.open = true)");
    browser.wait_for("main:not(:has(.case > .packed)) #method", "");
    assert!(browser.texts("figure").len() > charts);
    assert_ne!(browser.evaluate("getComputedStyle(document.body).maxWidth"), "none");
    assert_eq!(browser.texts("img, i, b, script:not([type])"), [""; 0]);

    assert_eq!(browser.complaints, [""; 0]);
    assert_eq!(browser.requests, [address]);
}
