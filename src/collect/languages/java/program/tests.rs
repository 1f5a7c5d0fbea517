//! The sources of the classes that these tests read are in `tests/fixtures/classes`.

use std::fs;
use std::path::{Path, PathBuf};

use super::*;
use crate::collect::languages::snapshot::file_digest;
use crate::study::{Body, CoveragePoints, Member, MemberKind};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/classes").join(name)
}

fn class_file(name: &str) -> ClassFile {
    ClassFile::parse(&fs::read(fixture(name)).unwrap()).unwrap()
}

/// Analyses folders, each given with the name that it has in the project.
fn analyse_folders(folders: &[(PathBuf, &str)]) -> Classes {
    let mut snapshot = Snapshot::default();
    let mut entries = Vec::new();
    for (path, name) in folders {
        snapshot.add(path, file_digest).unwrap();
        entries.push(ClassPathEntry {
            path: path.clone(),
            name: (*name).into(),
            jar: None,
            packed_from: Vec::new(),
        });
    }
    Analyser::default().classes(&entries, &snapshot, &Stamps::default()).unwrap()
}

fn version(name: &str) -> Classes {
    analyse_folders(&[(fixture(name), "classes")])
}

fn class<'c>(classes: &'c Classes, unit_name: &str) -> &'c ProjectClass {
    classes.all.iter().find(|class| &*class.unit_name == unit_name).unwrap()
}

fn unit_names(classes: &Classes) -> Vec<&str> {
    let mut names: Vec<&str> = classes.all.iter().map(|class| &*class.unit_name).collect();
    names.sort_unstable();
    names
}

fn member<'c>(class: &'c ProjectClass, name: &str) -> &'c Member {
    class.unit.members.iter().find(|member| &*member.name == name).unwrap()
}

fn body<'c>(class: &'c ProjectClass, method: &str) -> &'c Body {
    let wanted = member(class, method).body().unwrap();
    &class.analysed.bodies.iter().find(|(digest, _)| *digest == wanted).unwrap().1
}

/// The coverage points of one method of `Branches`, whose edges are then numbered from 0.
fn coverage_of(method: &str) -> Option<CoveragePoints> {
    let mut class = class_file("Branches.class");
    class.methods.retain(|each| class.pool.text(each.name).unwrap() == method);
    assert_eq!(class.methods.len(), 1);
    coverage::counters(&class).unwrap()
}

#[test]
fn layout_comments_and_names_of_variables_are_no_change() {
    let (original, reformatted) = (version("original"), version("reformatted"));
    assert_eq!(unit_names(&original), unit_names(&reformatted));
    for old in &original.all {
        let new = class(&reformatted, &old.unit_name);
        assert_ne!(old.bytes, new.bytes);
        assert_eq!(old.unit, new.unit);
    }
    // The members are `LIMIT`, the constructor, and then `price`.
    assert_eq!(class(&original, "Shop").analysed.source_lines[2], [7, 8, 9]);
    assert_eq!(class(&reformatted, "Shop").analysed.source_lines[2], [4, 4, 4]);
}

#[test]
fn an_edit_changes_only_the_part_of_the_member_that_it_touches() {
    let (original, edited) = (version("original"), version("edited"));
    let (old, new) = (class(&original, "Shop"), class(&edited, "Shop"));
    let mut changes = Vec::new();
    for before in &old.unit.members {
        let after = member(new, &before.name);
        for (part, differs) in [
            ("code", before.implementation != after.implementation),
            ("annotations", before.annotations != after.annotations),
            ("details", before.details != after.details),
        ] {
            if differs {
                changes.push(format!("{} {part}", before.name));
            }
        }
    }
    // The other methods are unchanged, though their constants have moved within the pool.
    let expected = [
        "LIMIT details",
        "price code",
        "greeting code",
        "check details",
        "open annotations",
        "extras code",
    ];
    assert_eq!(changes, expected);
    assert_eq!(old.unit.shape, new.unit.shape);
    assert_ne!(old.unit.digest, new.unit.digest);

    let (before, after) = (body(old, "price").lines(), body(new, "price").lines());
    let is_same: Vec<bool> = before.iter().zip(&after).map(|(a, b)| a == b).collect();
    assert_eq!(is_same, [true, false, true]);
}

#[test]
fn lambdas_and_anonymous_classes_keep_their_names_when_the_compiler_renumbers_them() {
    let (original, edited) = (version("original"), version("edited"));
    assert_eq!(unit_names(&original), ["Shop", "Shop$receipt(int)#1"]);
    assert_eq!(unit_names(&edited), ["Shop", "Shop$extras()#1", "Shop$receipt(int)#1"]);
    let [old, new] = [&original, &edited].map(|classes| class(classes, "Shop$receipt(int)#1"));
    assert_eq!((&*old.internal_name, &*new.internal_name), ("Shop$1", "Shop$2"));
    assert_eq!(old.unit, new.unit);
    assert!(!old.is_named());

    let members = &class(&edited, "Shop").unit.members;
    let lambdas = members.iter().filter(|member| member.kind == MemberKind::Closure);
    let mut lambdas: Vec<&str> = lambdas.map(|member| &*member.name).collect();
    lambdas.sort_unstable();
    assert_eq!(lambdas, ["discount(int) lambda 1", "extras() lambda 1"]);
}

#[test]
fn the_order_of_members_and_the_folder_change_the_unit_but_no_member() {
    let names = StableNames::default();
    let mut class = class_file("Flows.class");
    let original = unit::analyse(&class, &names, "core").unwrap().unit;

    let moved = unit::analyse(&class, &names, "web").unwrap().unit;
    let properties = original.shape.iter().zip(&moved.shape);
    let changed: Vec<&str> = properties.filter(|(a, b)| a != b).map(|(a, _)| &*a.name).collect();
    assert_eq!(changed, ["class folder"]);
    assert_eq!(original.members, moved.members);
    assert_ne!(original.digest, moved.digest);

    class.methods.reverse();
    let reordered = unit::analyse(&class, &names, "core").unwrap().unit;
    assert!(original.members.iter().eq(reordered.members.iter().rev()));
    assert_ne!(original.digest, reordered.digest);
}

#[test]
fn descriptors_are_spelt_as_in_java() {
    let types = StableNames::default().types("(I[[JLjava/util/Map$Entry;[Ljava/lang/String;Z)V");
    let expected =
        ["int", "long[][]", "java.util.Map$Entry", "java.lang.String[]", "boolean", "void"];
    assert_eq!(types, expected);
}

#[test]
fn classes_of_one_name_are_told_apart_by_their_folders() {
    let classes = analyse_folders(&[(fixture("original"), "a"), (fixture("reformatted"), "b")]);
    let expected = ["Shop$receipt(int)#1@a", "Shop$receipt(int)#1@b", "Shop@a", "Shop@b"];
    assert_eq!(unit_names(&classes), expected);
}

#[test]
fn a_damaged_or_misplaced_class_file_is_listed_as_unreadable() {
    let folder = tempfile::tempdir().unwrap();
    let bytes = fs::read(fixture("Flows.class")).unwrap();
    fs::write(folder.path().join("Flows.class"), &bytes).unwrap();
    fs::write(folder.path().join("Misplaced.class"), &bytes).unwrap();
    fs::write(folder.path().join("Damaged.class"), &bytes[..100]).unwrap();
    let classes = analyse_folders(&[(folder.path().into(), "classes")]);
    assert_eq!(unit_names(&classes), ["Flows"]);
    assert_eq!(classes.unreadable, ["Damaged", "Misplaced"]);
}

#[test]
fn edges_are_numbered_through_the_whole_class() {
    let points = coverage::counters(&class_file("Flows.class")).unwrap().unwrap();
    // The methods have 1, 3, 5, 5, 4, 3, 5 and 1 edges.
    assert_eq!(points.entries, [0, 1, 4, 9, 14, 18, 21, 26]);
    assert_eq!(points.branches.concat(), [2, 3, 6, 7, 10, 11, 12, 13, 15, 16, 17, 22, 23]);
    assert_eq!(points.branches.len(), 13);
}

#[test]
fn only_the_branches_that_the_author_wrote_count() {
    let branches = |method| coverage_of(method).unwrap().branches;
    // Edges 1 and 2 ask whether assertions are enabled.
    assert_eq!(branches("asserts"), [[3], [4]]);
    // Two cases with the same code are one branch.
    assert_eq!(branches("sharesACase"), [vec![1, 2], vec![3]]);
    // Edges 1 to 9 turn the text into a number.
    assert_eq!(branches("switchesOnText"), [[10], [11], [12]]);
    // Either copy of the `finally` block covers its branch.
    assert_eq!(branches("cleansUp"), [[3, 6], [4, 7]]);
    assert_eq!(branches("closes"), Vec::<Vec<u32>>::new());
}

#[test]
fn methods_that_the_author_did_not_write_do_not_count() {
    assert_eq!(coverage_of("<init>"), None);
    assert_eq!(coverage_of("isGenerated"), None);
    // Of `values`, `valueOf`, the constructor, `$values` and the initialiser, only the last counts.
    let colour = coverage::counters(&class_file("Branches$Colour.class")).unwrap();
    assert_eq!(colour, Some(CoveragePoints { entries: vec![4], branches: vec![] }));
}
