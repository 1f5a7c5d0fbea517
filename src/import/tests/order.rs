use git2::{Repository, Signature};

use super::*;

const REPORT: &str = r#"<testsuite name="T"><testcase name="a"/></testsuite>"#;

fn with_folders(names: &str) -> Desk {
    let desk = Desk::new();
    for name in names.split(' ') {
        desk.write(&format!("runs/{name}/a.xml"), REPORT);
    }
    desk
}

fn request_for(desk: &Desk, names: &str) -> Request {
    let paths = names.split(' ').map(|name| desk.path(&format!("runs/{name}"))).collect();
    Request { paths, ..desk.request(ImportSource::Junit, &[]) }
}

fn order_of_folders(names: &str, order: Option<GivenOrder>) -> Result<String, String> {
    let mut desk = with_folders(names);
    desk.send(Request { order, ..request_for(&desk, names) })?;
    Ok(desk.commits())
}

fn order_of_rows(table: &str) -> Result<String, String> {
    let mut desk = Desk::new();
    desk.write("t.csv", table);
    desk.import(ImportSource::Csv, &["t.csv"])?;
    Ok(desk.commits())
}

fn listed(names: &str) -> Option<GivenOrder> {
    Some(GivenOrder::Listed(names.split(' ').map(String::from).collect()))
}

#[test]
fn names_that_a_shell_may_have_sorted_need_an_order() {
    for names in [
        "1596d05 9bc3701 fb09a1d",
        "1596d 9bc37",
        "run-1596d05 run-9bc3701",
        "1234567 7654321",
        "1596d05 baseline",
        "10-fb09a1d 9-1596d05",
        "01-04-2024 28-03-2024",
        "after before",
    ] {
        let refusal = order_of_folders(names, None).unwrap_err();
        for cure in ["--repo", "--revisions", "--in-order"] {
            assert!(refusal.contains(cure), "{refusal}");
        }
        assert_eq!(order_of_folders(names, Some(GivenOrder::AsTheyCome)).unwrap(), names);
    }
    let mut desk = with_folders("b/1596d05 b/9bc3701 a/fb09a1d");
    let of_two_patterns = request_for(&desk, "b/1596d05 b/9bc3701 a/fb09a1d");
    assert!(desk.send(of_two_patterns).unwrap_err().contains("--in-order"));
}

#[test]
fn an_order_that_was_chosen_or_that_numbers_give_holds() {
    for names in [
        "9bc3701 1596d05 fb09a1d",
        "r1 r2 r3",
        "r9 r10",
        "r3 r1 r2",
        "before after",
        "20240301 20240302",
        "001-fb09a1d 002-1596d05",
    ] {
        assert_eq!(order_of_folders(names, None).unwrap(), names);
    }
    assert_eq!(order_of_folders("r1 r10 r2", None).unwrap(), "r1 r2 r10");
    assert_eq!(order_of_folders("v1.10 v1.2 v1.2.1", None).unwrap(), "v1.2 v1.2.1 v1.10");
}

#[test]
fn a_list_orders_folders_by_any_spelling_of_their_ids() {
    let list = format!("9BC3701{} 0000aaa 1596d05", "f".repeat(33));
    assert_eq!(order_of_folders("1596d05 9bc3701", listed(&list)).unwrap(), "9bc3701 1596d05");
    assert!(
        order_of_folders("1596d05 fb09a1d", listed(&list)).unwrap_err().contains("lacks fb09a1d")
    );
}

#[test]
fn a_lone_folder_has_no_order_and_is_never_merged_into_one_revision() {
    let lone = |names: &str, order| {
        let mut desk = with_folders(names);
        desk.send(Request { order, ..desk.request(ImportSource::Junit, &["runs"]) })?;
        Ok::<_, String>(desk.commits())
    };
    for order in [None, Some(GivenOrder::AsTheyCome)] {
        assert!(lone("1596d05 9bc3701", order).unwrap_err().contains("a folder keeps no order"));
    }
    assert_eq!(lone("1596d05 9bc3701", listed("9bc3701 1596d05")).unwrap(), "9bc3701 1596d05");
    assert_eq!(lone("old new", listed("old new")).unwrap(), "old new");
    assert!(lone("1596d05 latest", None).unwrap_err().contains("not named like a commit"));
    assert!(lone("r1 r2", None).unwrap_err().contains("several numbered folders"));
    assert_eq!(lone("core web", None).unwrap(), "runs");
}

#[test]
fn the_study_orders_the_commits_that_it_has_and_grows_only_at_its_end() {
    let mut desk = with_folders("1596d05 9bc3701 fb09a1d 0000aaa");
    desk.send(request_for(&desk, "fb09a1d 9bc3701")).unwrap();
    desk.send(request_for(&desk, "1596d05 9bc3701 fb09a1d")).unwrap();
    assert_eq!(desk.commits(), "fb09a1d 9bc3701 1596d05");
    let refusal = desk.send(request_for(&desk, "0000aaa fb09a1d 9bc3701")).unwrap_err();
    assert!(refusal.contains("only grows at its end"), "{refusal}");
}

#[test]
fn ancestry_orders_commits_although_their_dates_run_backwards() {
    let mut desk = Desk::new();
    let repository = Repository::init(desk.path("repo")).unwrap();
    let tree = repository.treebuilder(None).unwrap().write().unwrap();
    let tree = repository.find_tree(tree).unwrap();
    let mut ids = Vec::new();
    for seconds in [900, 900, 700, 800, 100] {
        let who = Signature::new("a", "a@example.org", &git2::Time::new(seconds, 0)).unwrap();
        let parent = repository.head().and_then(|head| head.peel_to_commit()).ok();
        let id =
            repository.commit(Some("HEAD"), &who, &who, "Edit", &tree, &Vec::from_iter(&parent));
        ids.push(id.unwrap().to_string());
    }
    let mut by_name = ids[1..].to_vec();
    by_name.sort();
    for id in &ids {
        desk.write(&format!("runs/{id}/a.xml"), REPORT);
    }
    let history = || History::open(repository.path()).ok();
    desk.send(Request { history: history(), ..request_for(&desk, &by_name.join(" ")) }).unwrap();
    assert_eq!(desk.commits(), ids[1..].join(" "));
    let older = Request { history: history(), ..request_for(&desk, &ids[0]) };
    assert!(desk.send(older).unwrap_err().contains("is older than its last commit"));

    desk.study = Study::default();
    desk.write("t.csv", format!("commit,test\nHEAD,T\n{},T\n{},U\n", ids[0], &ids[4][..7]));
    desk.send(Request { history: history(), ..desk.request(ImportSource::Csv, &["t.csv"]) })
        .unwrap();
    assert_eq!(desk.commits(), format!("{} {}", ids[0], ids[4]));
}

#[test]
fn dates_order_the_rows_of_any_table() {
    let mut desk = Desk::new();
    desk.copy("newest-first-commits.csv", "t");
    desk.copy("newest-first-selections.csv", "t");
    desk.write("t/uses.csv", "test,dependency\nA,X\nB,X\n");
    desk.import(ImportSource::Csv, &["t"]).unwrap();
    assert_eq!(desk.commits(), "aaaaaa1 bbbbbb2");
    assert_eq!(desk.selected("m"), ["A B", "B"]);
    assert!(desk.dependencies(0).is_empty() && desk.dependencies(1) == ["X"]);

    let dated = |days: &str| {
        let rows = ["x", "z", "y"].into_iter().zip(days.chars()).map(|(id, day)| match day {
            '?' => format!("{id},T,\n"),
            day => format!("{id},T,2024-03-0{day}\n"),
        });
        order_of_rows(&format!("commit,test,date\n{}", rows.collect::<String>()))
    };
    assert_eq!(dated("122").unwrap(), "x z y");
    assert_eq!(dated("221").unwrap(), "y z x");
    assert_eq!(dated("231").unwrap(), "y x z");
    assert!(dated("212").unwrap_err().contains("x and y is unknown, since they have one date"));
    assert!(dated("2?1").unwrap_err().contains("z has no date"));
}

#[test]
fn rows_without_dates_follow_their_positions_or_the_rules_for_folders() {
    assert_eq!(order_of_rows("commit,test\n9bc3701,T\n1596d05,T\n").unwrap(), "9bc3701 1596d05");
    assert_eq!(order_of_rows("commit,test\nc1,T\nc10,T\nc2,T\n").unwrap(), "c1 c2 c10");
    assert_eq!(order_of_rows("commit,test,position\nb,T,2\na,T,1\n").unwrap(), "a b");
    for (table, words) in [
        ("commit,test\n1596d05,T\n9bc3701,T\n", "they come sorted by name"),
        ("commit,test,position\nb,T,2\na,T,\n", "a has no position"),
        ("commit,test,position\nb,T,2\na,T,2\n", "both have the position 2"),
        ("commit,test,position\nb,T,2\nb,U,3\n", "line 3: b has the positions 2 and 3"),
    ] {
        assert!(order_of_rows(table).unwrap_err().contains(words), "{table}");
    }
}

#[test]
fn every_spelling_of_an_id_is_one_commit() {
    let mut desk = Desk::new();
    desk.copy("one-commit-three-ways.csv", "t");
    desk.import(ImportSource::Csv, &["t"]).unwrap();
    assert_eq!(desk.commits(), "a1b2c3d4e5f6a1b2c3d4e5f6a1b2c3d4e5f6a1b2");
    assert_eq!(desk.selected("m"), ["A B C"]);

    assert_eq!(order_of_rows("commit,test\nA1B2C3D,T\na1b2c3d4e5,U\n").unwrap(), "a1b2c3d4e5");
    assert_eq!(order_of_rows("commit,test\n12345678,T\n1234567,U\n").unwrap(), "12345678 1234567");
    let refusal = order_of_rows("commit,test\na1b2c3d9,T\na1b2c3d4,T\na1b2c3d,T\n").unwrap_err();
    assert!(refusal.contains("a1b2c3d is the start of both"), "{refusal}");
}
