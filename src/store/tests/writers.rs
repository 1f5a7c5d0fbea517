//! Writers that are cut short, or get in each other's way.

use crate::study::Position;
use std::fs::{self, File, TryLockError};
use std::path::Path;

use rusqlite::Connection;

use super::{error_of, frozen_demo, small_study};
use crate::store::file::journal;
use crate::store::write::lock::WriteLock;
use crate::store::{Writer, check_whole, export, open};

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
fn a_study_appears_with_its_first_revision_and_nothing_else_is_left() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("study.db");
    fs::write(journal(&path), "of a study that was deleted").unwrap();
    let mut writer = Writer::open(&path).unwrap();
    assert!(error_of(open(&path)).contains("first commit"));
    writer.append(&small_study().projects[0], Position::FIRST).unwrap();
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
    fs::copy(journal(&live), journal(&killed)).unwrap();
    let files = || [&killed, &journal(&killed)].map(|file| fs::read(file).unwrap());
    let cut_short = files();
    assert!(cut_short[0] != before);

    assert!(open(&killed).unwrap() == study);
    assert!(files() == cut_short);
    assert!(Writer::open(&killed).unwrap().load().unwrap() == study);
}

fn revision_count(path: &Path) -> usize {
    check_whole(path).unwrap();
    open(path).unwrap().projects[0].revisions.len()
}

#[test]
fn writers_that_come_and_go_never_hold_the_lock_together() {
    use std::sync::atomic::AtomicUsize;
    use std::sync::atomic::Ordering::SeqCst;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("study.db");
    let (holders, turns) = (AtomicUsize::new(0), AtomicUsize::new(0));
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                while turns.load(SeqCst) < 100 {
                    let Ok(_lock) = WriteLock::take(&path) else { continue };
                    turns.fetch_add(1, SeqCst);
                    let others = holders.fetch_add(1, SeqCst);
                    std::thread::yield_now();
                    holders.fetch_sub(1, SeqCst);
                    assert_eq!(others, 0);
                }
            });
        }
    });
}

#[test]
fn if_the_lock_file_is_deleted_only_one_writer_goes_on() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("study.db");
    let delete_lock = || fs::remove_file(folder.path().join("study.db.rtscope-lock")).unwrap();
    let project = &frozen_demo().projects[0];
    let mut first = Writer::open(&path).unwrap();
    first.append(project, Position::FIRST).unwrap();
    delete_lock();
    first.append(project, Position::new(1)).unwrap();
    assert!(error_of(Writer::open(&path)).contains("another rtscope"));

    delete_lock();
    let mut second = Writer::open(&path).unwrap();
    assert!(
        error_of(first.append(project, Position::new(2)))
            .contains("another rtscope has taken it over")
    );
    second.append(project, Position::new(2)).unwrap();
    drop(second);
    assert!(
        error_of(first.append(project, Position::new(3)))
            .contains("another rtscope has written to it")
    );
    assert_eq!(revision_count(&path), 3);
}

#[test]
fn a_new_study_never_replaces_one_that_another_writer_has_made_meanwhile() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("study.db");
    let study = small_study();
    let mut slow = Writer::open(&path).unwrap();
    fs::remove_file(folder.path().join("study.db.rtscope-lock")).unwrap();
    export(&study, &path).unwrap();
    assert!(error_of(slow.append(&study.projects[1], Position::FIRST)).contains("another rtscope"));
    assert!(open(&path).unwrap() == study);
}

fn open_without_locks(path: &Path) -> anyhow::Result<Writer> {
    let unsupported = |_: &File| Err(TryLockError::Error(std::io::ErrorKind::Unsupported.into()));
    Writer::under(WriteLock::take_with(path, unsupported)?)
}

#[test]
#[cfg(target_os = "linux")]
fn without_locks_a_writer_respects_one_on_its_machine_and_takes_over_from_one_elsewhere() {
    use std::io::Write;
    let folder = tempfile::tempdir().unwrap();
    let (path, lock) = (folder.path().join("s.db"), folder.path().join("s.db.rtscope-lock"));
    let project = &frozen_demo().projects[0];
    let mut first = open_without_locks(&path).unwrap();
    first.append(project, Position::FIRST).unwrap();
    assert!(error_of(open_without_locks(&path)).contains("another rtscope is writing"));

    let mut owner: serde_json::Value = serde_json::from_slice(&fs::read(&lock).unwrap()).unwrap();
    owner["machine"] = "another".into();
    fs::write(&lock, owner.to_string()).unwrap();
    let mut handle_of_first = File::options().write(true).open(&path).unwrap();
    let mut second = open_without_locks(&path).unwrap();
    second.append(project, Position::new(1)).unwrap();
    handle_of_first.write_all(b"the rest of a transaction that was under way").unwrap();
    assert!(error_of(first.append(project, Position::new(1))).contains("taken it over"));
    drop(first);
    second.append(project, Position::new(2)).unwrap();
    assert_eq!(revision_count(&path), 3);
}
