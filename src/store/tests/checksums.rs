//! Damage to a study is noticed, and no writer hides it.

use std::fs;
use std::path::Path;

use rusqlite::Connection;

use super::{error_of, execute, frozen_demo, open_fixture, small_study, view_rows};
use crate::store::checksums::checked_tables;
use crate::store::{Writer, check_whole, export, open, schema};
use crate::study::{CompileError, OwnRun, Position, Study, toy};

/// What became of the damaged copies of a study.
#[derive(Debug, Default)]
struct Outcomes {
    refused: usize,
    unchanged: usize,
}

/// Flips each of the bits in a copy of its own. The copy must be called damaged or give the same study.
/// If `check` passes it, its views must have the same rows too.
fn flip_each(original: &Path, bits: &[usize]) -> Outcomes {
    let (whole, study) = (fs::read(original).unwrap(), open(original).unwrap());
    let views = view_rows(original);
    let is_refused = |bit: &usize| {
        let copy = tempfile::NamedTempFile::new().unwrap();
        let mut bytes = whole.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        fs::write(copy.path(), bytes).unwrap();
        let result = open(copy.path()).and_then(|found| {
            assert!(found == study, "bit {bit} changes the study");
            check_whole(copy.path())
        });
        match &result {
            Ok(()) => assert!(view_rows(copy.path()) == views, "bit {bit} changes a view"),
            Err(error) => assert!(format!("{error:#}").contains("damaged"), "bit {bit}: {error:#}"),
        }
        result.is_err()
    };
    // Plain threads, as one of rayon that waits for a study to load would start the next copy meanwhile.
    let refused = std::thread::scope(|scope| {
        let halves = bits.chunks(bits.len().div_ceil(2));
        let counters: Vec<_> = halves
            .map(|half| scope.spawn(|| half.iter().filter(|bit| is_refused(bit)).count()))
            .collect();
        counters.into_iter().map(|counter| counter.join().unwrap()).sum()
    });
    Outcomes { refused, unchanged: bits.len() - refused }
}

#[test]
fn a_thousand_flipped_bits_of_the_demo_give_a_refusal_or_the_same_answers() {
    let file = tempfile::NamedTempFile::new().unwrap();
    export(&frozen_demo(), file.path()).unwrap();
    let bit_count = 8 * fs::read(file.path()).unwrap().len();
    let mut random = fastrand::Rng::with_seed(5);
    let bits: Vec<usize> = (0..1000).map(|_| random.usize(..bit_count)).collect();
    let outcomes = flip_each(file.path(), &bits);
    assert!(outcomes.refused > 500 && outcomes.unchanged > 50, "{outcomes:?}");
}

#[test]
fn each_flipped_bit_of_the_header_gives_a_refusal_or_the_same_answers() {
    let file = tempfile::NamedTempFile::new().unwrap();
    export(&Study { projects: vec![toy::releases("toy", 2, 1)] }, file.path()).unwrap();
    let outcomes = flip_each(file.path(), &Vec::from_iter(0..8 * 108));
    assert!(outcomes.refused > 200, "{outcomes:?}");
    for version in 0..5 {
        execute(file.path(), &format!("PRAGMA user_version = {version}"));
        assert!(error_of(open(file.path())).contains("damaged"), "version {version}");
    }
}

#[test]
fn a_changed_lost_or_added_row_is_noticed_in_every_column_of_every_table() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut study = small_study();
    let mut imported = open_fixture("format-4").projects.remove(1);
    let suite = &mut imported.suites[0];
    let ((test, _), reruns) = suite.retries[&Position::FIRST].first_key_value().unwrap();
    suite.reruns.entry(Position::FIRST).or_default().insert(test.clone(), *reruns);
    let error = CompileError { code: "compiler.err.cant.resolve".into(), message: None };
    suite.errors.set(Position::FIRST, test.clone(), Some(error));
    suite.own_runs.insert(Position::FIRST, OwnRun::default());
    imported.revisions[0].analysis = Some(std::time::Duration::from_secs(1));
    study.projects.push(imported);
    export(&study, file.path()).unwrap();
    let whole = fs::read(file.path()).unwrap();
    let connection = Connection::open(file.path()).unwrap();

    let mut damages =
        vec!["INSERT INTO dependency VALUES (NULL, 'class', '', 'unused')".to_owned()];
    for table in checked_tables().chain(["rtscope_checksum"]) {
        damages.push(format!("DELETE FROM {table}"));
        for column in schema::stored_columns(&connection, table).unwrap() {
            damages.push(format!(
                "UPDATE OR IGNORE {table} SET {column} =
                 iif(typeof({column}) IN ('integer', 'real'), ~{column}, ifnull(hex({column}), '') || 'x')"
            ));
        }
    }
    for damage in damages {
        fs::write(file.path(), &whole).unwrap();
        execute(file.path(), &damage);
        assert!(open(file.path()).is_err(), "{damage}");
        assert!(error_of(open(file.path())).contains("damaged"), "{damage}");
    }
}

#[test]
fn no_writer_gives_damage_a_valid_checksum() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let demo = &frozen_demo().projects[0];
    for damage in [
        "UPDATE revision SET subject = 'another'",
        // The next commit overwrites this row.
        "UPDATE project SET description = 'another'",
    ] {
        fs::write(file.path(), "").unwrap();
        let mut writer = Writer::open(file.path()).unwrap();
        writer.append(demo, Position::FIRST).unwrap();
        execute(file.path(), damage);
        writer.append(demo, Position::new(1)).unwrap();
        drop(writer);
        assert!(error_of(open(file.path())).contains("does not match its checksum"), "{damage}");
        assert!(error_of(Writer::open(file.path())).contains("damaged"), "{damage}");
    }
}

#[test]
fn checksums_follow_replaced_rows_removed_projects_and_failed_appends() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut study = small_study();
    let mut writer = Writer::open(file.path()).unwrap();
    for project in &study.projects {
        if project.name == "toy" {
            assert!(error_of(writer.append(project, Position::new(2))).contains("gap"));
        }
        for position in project.positions() {
            writer.append(project, position).unwrap();
            writer.append(project, position).unwrap();
        }
        writer.append_mutants(project, crate::store::Trials::All).unwrap();
        writer.summarise(project).unwrap();
    }
    assert!(open(file.path()).unwrap() == study);
    writer.remove("toy").unwrap();
    study.projects.remove(0);
    assert!(open(file.path()).unwrap() == study);
    writer.replace(&small_study()).unwrap();
    assert!(open(file.path()).unwrap() == small_study());
}
