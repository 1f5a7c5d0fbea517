//! Files that are no studies, and studies whose content makes no sense although their checksums fit.

use std::fs;
use std::path::Path;

use rusqlite::Connection;

use super::{error_of, execute, frozen_demo, small_study};
use crate::report::{Analysis, CommitReport, Narrowed, PageArgument, Query, pages};
use crate::select::Technique;
use crate::store::checksums::Checksums;
use crate::store::query::query_all;
use crate::store::{Writer, check_whole, export, open, trace_delta};
use crate::study::Study;

fn refusal(path: &Path) -> String {
    error_of(open(path))
}

/// Damages a study and makes its checksums fit, so that only the reader's other checks stand in the way,
/// as they do for format version 4.
fn forge(path: &Path, damage: &str) {
    execute(path, damage);
    let connection = Connection::open(path).unwrap();
    connection.execute_batch("PRAGMA synchronous = 0; BEGIN").unwrap();
    Checksums::computed(&connection).unwrap().store(&connection).unwrap();
    connection.execute_batch("COMMIT").unwrap();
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
    change(
        "older",
        "CREATE TABLE project (x); PRAGMA application_id = 0x52545363; PRAGMA user_version = 3",
    );
    for (name, words) in [
        ("notes", "not an SQLite file"),
        ("other", "another program"),
        ("newer", "newer rtscope"),
        ("older", "version 3, from before the first release"),
    ] {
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
        "INSERT INTO rerun VALUES (1, 1, 1, 2)",
        "INSERT INTO audit VALUES (1, 1, '[]')",
    ] {
        fs::write(&path, &whole).unwrap();
        forge(&path, damage);
        assert!(refusal(&path).contains("damaged"), "{damage}");
    }
    for damage in [
        "DROP TABLE body",
        "DROP TABLE trace; CREATE VIEW trace AS
         WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n) SELECT id, x'00' observations FROM n",
        "CREATE TRIGGER t AFTER INSERT ON project BEGIN DELETE FROM revision; END",
        "DROP VIEW counts; CREATE VIEW counts AS SELECT 1",
    ] {
        fs::write(&path, &whole).unwrap();
        execute(&path, damage);
        assert!(refusal(&path).contains("damaged"), "{damage}");
    }
    for length in [100, whole.len() / 2, whole.len() - 1] {
        fs::write(&path, &whole[..length]).unwrap();
        assert!(refusal(&path).contains("damaged"), "{length} bytes");
    }

    fs::write(&path, &whole).unwrap();
    let garbling =
        "UPDATE body SET packed = (SELECT packed FROM body ORDER BY length(packed) DESC)";
    forge(&path, garbling);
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
fn whatever_is_put_into_a_cell_the_study_is_refused_or_shown() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("study.db");
    export(&small_study(), &path).unwrap();
    let whole = fs::read(&path).unwrap();
    let sql = "SELECT t.name, c.name, c.type FROM sqlite_schema t, pragma_table_info(t.name) c
               WHERE t.type = 'table' AND c.type != 'TEXT' AND t.name != 'rtscope_checksum'";
    let columns: Vec<(String, String, String)> =
        query_all(&Connection::open(&path).unwrap(), sql, [], |row| Ok(row.try_into()?)).unwrap();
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
            let damage = format!("UPDATE OR IGNORE {table} SET {column} = {value}");
            forge(&path, &damage);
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
        let damaged = trace_delta::compress(&bytes).unwrap();
        connection.execute("UPDATE batch SET packed = ? WHERE rowid = 1", [damaged]).unwrap();
        forge(file.path(), "");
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
    for spec in pages::PAGES
        .iter()
        .filter(|it| !matches!(it.argument, PageArgument::Test | PageArgument::CodeLocation))
    {
        spec.table(&spec.queries(&query));
    }
    for at in query.project().positions() {
        let report =
            CommitReport::new(query.project(), query.suite(), at, Technique::FILE, &[].into());
        report
            .test_selections()
            .iter()
            .take(2)
            .for_each(|it| drop(report.explain_test(it, Technique::BUILT_IN)));
    }
    true
}
