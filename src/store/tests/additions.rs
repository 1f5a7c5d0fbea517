//! The tables, views and indexes that users add to a study.

use crate::study::Position;
use std::fs;
use std::path::Path;

use super::{error_of, execute, fixture, lines, small_study};
use crate::store::{Additions, Writer, check_whole, export, export_with_additions, open};
use crate::study::toy;

const ADDITIONS: &str = r#"
    CREATE TABLE "my ""notes""" (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        project_id INTEGER REFERENCES project ON DELETE CASCADE,
        note,
        size AS (length(note))
    );
    INSERT INTO "my ""notes""" (project_id, note)
    VALUES (1, 'flaky'), (1, x'00ff'), (1, 0.5), (1, NULL), (1, CAST(x'e9' AS TEXT));
    CREATE VIEW noted AS
    SELECT n.id || typeof(note) || hex(note) FROM "my ""notes""" n JOIN project p ON p.id = project_id;
    CREATE INDEX by_kind ON suite (kind DESC, name DESC, provenance, project_id);
    CREATE INDEX by_path ON changed_file (path DESC);
    CREATE VIRTUAL TABLE searchable USING fts5(words);
    INSERT INTO searchable VALUES ('slow on Mondays');
    ANALYZE; VACUUM;"#;

#[track_caller]
fn assert_has_the_additions(path: &Path) {
    check_whole(path).unwrap();
    assert_eq!(
        lines(path, "SELECT * FROM noted ORDER BY 1"),
        ["1text666C616B79", "2blob00FF", "3real302E35", "4null", "5textE9"]
    );
    let indexes = "SELECT name FROM sqlite_schema WHERE name GLOB 'by_*' ORDER BY 1";
    assert_eq!(lines(path, indexes), ["by_kind", "by_path"]);
    assert_eq!(lines(path, "SELECT words FROM searchable('mondays')"), ["slow on Mondays"]);
}

#[test]
fn they_outlast_a_migration_an_append_an_import_and_an_export() {
    let folder = tempfile::tempdir().unwrap();
    let (path, copy) = (folder.path().join("study.db"), folder.path().join("copy.db"));
    fs::write(&path, fixture("format-4-demo")).unwrap();
    let mut study = open(&path).unwrap();
    execute(&path, ADDITIONS);
    export_with_additions(&study, &Additions::read(&path).unwrap(), &copy).unwrap();
    assert_has_the_additions(&copy);

    let added = study.projects.push_mut(toy::releases("added", 1, 1));
    Writer::open(&path).unwrap().append(added, Position::FIRST).unwrap();
    assert_has_the_additions(&path);
    execute(&path, "VACUUM");
    assert!(open(&path).unwrap() == study);

    Writer::open(&path).unwrap().replace(&study).unwrap();
    assert_has_the_additions(&path);
    let additions = Additions::read(&path).unwrap();
    assert_eq!(additions.descriptions().len(), 5);
    export_with_additions(&study, &additions, &copy).unwrap();
    assert_has_the_additions(&copy);
}

#[test]
fn a_merge_keeps_the_rows_of_both_or_names_the_conflict() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let study = small_study();
    let additions = |declaration: &str, rows: &str| {
        export(&study, file.path()).unwrap();
        execute(
            file.path(),
            &format!("CREATE TABLE {declaration}; INSERT INTO notes VALUES {rows}"),
        );
        Additions::read(file.path()).unwrap()
    };
    let mut both = additions("notes (note)", "('a'), ('b')");
    both.merge(additions("notes (note)", "('b'), ('c'), ('c')")).unwrap();
    export_with_additions(&study, &both, file.path()).unwrap();
    assert_eq!(lines(file.path(), "SELECT note FROM notes"), ["a", "b", "c", "c"]);
    let other = additions("notes (remark)", "('d')");
    assert!(error_of(both.merge(other)).contains("the table notes is declared differently"));

    let keyed = "notes (id PRIMARY KEY ON CONFLICT IGNORE, note)";
    let mut both = additions(keyed, "(1, 'a')");
    both.merge(additions(keyed, "(1, 'b')")).unwrap();
    assert!(
        error_of(export_with_additions(&study, &both, file.path())).contains("the table notes")
    );
    assert_eq!(lines(file.path(), "SELECT note FROM notes"), ["b"]);
}
