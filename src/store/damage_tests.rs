//! Files that are no studies, studies that are damaged, and writers that get in each other's way.

use std::fs;
use std::path::Path;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use rusqlite::Connection;

use super::tests::frozen_demo;
use super::{Writer, check_whole, claim, export, open};
use crate::report::{Analysis, CommitReport, Narrowed, Needs, Query, pages};
use crate::select::Technique;
use crate::study::{Study, toy};

fn refusal(path: &Path) -> String {
    format!("{:#}", open(path).map(drop).unwrap_err())
}

fn small_study() -> Study {
    let history =
        toy::histories().new_tree(&mut TestRunner::new(toy::seeded(1))).unwrap().current();
    Study { projects: vec![toy::with_misses("toy", &history), toy::releases("releases", 3, 1)] }
}

#[test]
fn other_files_are_refused_by_name_and_left_as_they_are() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let change = |name, sql| Connection::open(path(name)).unwrap().execute_batch(sql).unwrap();
    fs::write(path("notes"), "not a database, but long enough to be taken for a header").unwrap();
    change("other", "CREATE TABLE project (x)");
    export(&Study::default(), &path("newer")).unwrap();
    change("newer", "PRAGMA user_version = 999");
    for (name, words) in
        [("notes", "not an SQLite file"), ("other", "another program"), ("newer", "newer rtscope")]
    {
        let before = fs::read(path(name)).unwrap();
        assert!(refusal(&path(name)).contains(words), "{name}");
        assert!(Writer::open(&path(name)).is_err());
        assert_eq!(fs::read(path(name)).unwrap(), before);
    }
    assert!(refusal(&path("absent")).contains("cannot be opened") && !path("absent").exists());
    assert!(refusal(folder.path()).contains("a folder"));
}

#[test]
fn a_damaged_study_is_called_damaged() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("study.db");
    export(&frozen_demo(), &path).unwrap();
    let whole = fs::read(&path).unwrap();
    for damage in [
        "DELETE FROM test WHERE id = 3",
        "DELETE FROM run_group",
        "DELETE FROM revision WHERE position = 2",
        "UPDATE revision SET baseline = position",
        "UPDATE unit SET packed = x'ffffffffffffffffff'",
        "UPDATE batch SET packed = x'ffffffff0f'",
        "UPDATE run_group SET outcome = 'won'",
        "UPDATE run_group SET tests = '[[1,4000000000]]'",
        "INSERT INTO run_group SELECT * FROM run_group",
        "DROP TABLE body",
        "INSERT INTO rerun VALUES (1, 1, 1, 2)",
        "INSERT INTO audit VALUES (1, 1, '[]')",
        "DROP TABLE trace; CREATE VIEW trace AS
         WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n) SELECT id, x'00' observations FROM n",
        "CREATE TRIGGER t AFTER INSERT ON project BEGIN DELETE FROM revision; END",
    ] {
        fs::write(&path, &whole).unwrap();
        Connection::open(&path)
            .unwrap()
            .execute_batch(&format!("PRAGMA foreign_keys = 0; {damage}"))
            .unwrap();
        assert!(refusal(&path).contains("damaged"), "{damage}");
    }
    for length in [100, whole.len() / 2, whole.len() - 1] {
        fs::write(&path, &whole[..length]).unwrap();
        assert!(refusal(&path).contains("damaged"), "{length} bytes");
    }

    fs::write(&path, &whole).unwrap();
    let garbling =
        "UPDATE body SET packed = (SELECT packed FROM body ORDER BY length(packed) DESC)";
    Connection::open(&path).unwrap().execute_batch(garbling).unwrap();
    assert!(format!("{:#}", check_whole(&path).unwrap_err()).contains("damaged"));

    fs::write(&path, &whole).unwrap();
    let sql = "SELECT (rootpage - 1) * page_size FROM sqlite_schema, pragma_page_size
               WHERE name = 'sqlite_autoindex_suite_1'";
    let index: u32 = Connection::open(&path).unwrap().query_row(sql, [], |row| row.get(0)).unwrap();
    assert!(check_whole(&path).is_ok());
    let mut bytes = whole;
    bytes[index as usize..][..8].fill(0xff);
    fs::write(&path, bytes).unwrap();
    assert!(format!("{:#}", check_whole(&path).unwrap_err()).contains("damaged"));
}

#[test]
fn a_second_writer_is_kept_out() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("study.db");
    let first = Writer::open(&path).unwrap();
    assert!(format!("{:#}", Writer::open(&path).err().unwrap()).contains("another rtscope"));
    drop(first);
    assert!(Writer::open(&path).is_ok());
}

#[test]
fn whatever_is_put_into_a_cell_the_study_is_refused_or_shown() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("study.db");
    export(&small_study(), &path).unwrap();
    let whole = fs::read(&path).unwrap();
    let sql = "SELECT t.name, c.name, c.type FROM sqlite_schema t, pragma_table_info(t.name) c
               WHERE t.type = 'table' AND c.type != 'TEXT'";
    let columns: Vec<(String, String, String)> =
        super::read::rows(&Connection::open(&path).unwrap(), sql, [], |row| Ok(row.try_into()?))
            .unwrap();
    let (mut random, mut refused, mut shown) = (fastrand::Rng::with_seed(6), 0, 0);
    for (table, column, kind) in columns {
        let values: Vec<String> = match &*kind {
            "BLOB" => (0..8).map(|_| {
                let (at, byte) = (random.usize(..40), random.choice(["ff", "7f", "00", "ffffffff0f"]).unwrap());
                format!("unhex(substr(hex({column}), 1, {}) || '{byte}' || substr(hex({column}), {}))", 2 * at, 2 * at + 3)
            }).collect(),
            _ => ["0", "4294967295", "-9223372036854775807"].map(String::from).into(),
        };
        for value in values {
            fs::write(&path, &whole).unwrap();
            let damage = format!(
                "PRAGMA foreign_keys = 0; PRAGMA synchronous = 0; UPDATE OR IGNORE {table} SET {column} = {value}"
            );
            Connection::open(&path).unwrap().execute_batch(&damage).unwrap();
            match open(&path) {
                Ok(study) => shown += usize::from(show(&study)),
                Err(error) => {
                    assert!(format!("{error:#}").contains("damaged"), "{damage}: {error:#}");
                    refused += 1;
                }
            }
        }
    }
    assert!(refused > 50 && shown > 50, "{refused} refused, {shown} shown");
}

#[test]
fn whatever_byte_of_a_batch_is_wrong_the_study_is_refused_or_shown() {
    let file = tempfile::NamedTempFile::new().unwrap();
    export(&small_study(), file.path()).unwrap();
    let connection = Connection::open(file.path()).unwrap();
    connection.execute_batch("PRAGMA synchronous = 0").unwrap();
    let packed: Vec<u8> =
        connection.query_row("SELECT packed FROM batch", [], |row| row.get(0)).unwrap();
    let whole = zstd::decode_all(&packed[..]).unwrap();
    let (mut random, mut refused, mut shown) = (fastrand::Rng::with_seed(4), 0, 0);
    for _ in 0..150 {
        let mut bytes = whole.clone();
        bytes[random.usize(..whole.len())] = random.choice([0, 1, 2, 9, 0x7f, 0xff]).unwrap();
        let damaged = super::batch::compress(&bytes).unwrap();
        connection.execute("UPDATE batch SET packed = ? WHERE rowid = 1", [damaged]).unwrap();
        match open(file.path()) {
            Ok(study) => shown += usize::from(show(&study)),
            Err(error) => refused += usize::from(format!("{error:#}").contains("damaged")),
        }
    }
    assert!(
        refused > 10 && shown > 10 && refused + shown == 150,
        "{refused} refused, {shown} shown"
    );
}

fn show(study: &Study) -> bool {
    let Ok(analysis) = Analysis::new(study, Narrowed::default()) else { return false };
    let query = Query::new(&analysis, Technique::BUILT_IN.to_vec(), [].into());
    for topic in pages::TOPICS.iter().filter(|it| !matches!(it.needs, Needs::Test | Needs::Spot)) {
        topic.table(&topic.queries(&query));
    }
    for at in 0..query.project().revisions.len() {
        let report =
            CommitReport::new(query.project(), query.suite(), at, Technique::File, &[].into());
        report
            .verdicts()
            .iter()
            .take(2)
            .for_each(|it| drop(report.explain_test(it, Technique::BUILT_IN)));
    }
    true
}

#[test]
fn a_study_appears_with_its_first_revision_and_nothing_else_is_left() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("study.db");
    fs::write(claim::journal(&path), "of a study that was deleted").unwrap();
    let mut writer = Writer::open(&path).unwrap();
    assert!(refusal(&path).contains("first commit"));
    writer.append(&small_study().projects[0], 0).unwrap();
    assert_eq!(open(&path).unwrap().projects[0].revisions.len(), 1);
    drop(writer);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_transaction_that_was_cut_short_is_not_seen_and_reading_leaves_it_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let (live, killed) = (folder.path().join("live.db"), folder.path().join("killed.db"));
    let study = frozen_demo();
    export(&study, &live).unwrap();
    let before = fs::read(&live).unwrap();
    let writer = Connection::open(&live).unwrap();
    writer
        .execute_batch(
            "PRAGMA cache_size = 1; BEGIN; DELETE FROM run_group; UPDATE body SET packed = x''",
        )
        .unwrap();
    fs::copy(&live, &killed).unwrap();
    fs::copy(claim::journal(&live), claim::journal(&killed)).unwrap();
    let files = || [&killed, &claim::journal(&killed)].map(|file| fs::read(file).unwrap());
    let cut_short = files();
    assert!(cut_short[0] != before);

    assert!(open(&killed).unwrap() == study);
    assert!(files() == cut_short);
    assert!(Writer::open(&killed).unwrap().load().unwrap() == study);
}
