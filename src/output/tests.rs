use std::fs;
use std::path::Path;

use super::*;

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut all: Vec<String> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    all.sort();
    all
}

fn fill(draft: &Path) -> Result<()> {
    fs::create_dir(draft.join("tables"))?;
    fs::write(draft.join("tables/a.csv"), "new")?;
    Ok(fs::write(draft.join("index"), "new")?)
}

#[test]
fn a_folder_whose_filling_fails_stays_as_it_was() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("out");
    let fail =
        |draft: &Path| -> Result<()> { fill(draft).and_then(|()| anyhow::bail!("no space")) };
    assert!(write_folder(&folder, fail).is_err());
    assert!(names(root.path()).is_empty());

    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("index"), "old").unwrap();
    assert!(write_folder(&folder, fail).is_err());
    fs::write(folder.join("tables"), "in the way").unwrap();
    assert!(write_folder(&folder, fill).is_err());
    assert_eq!(fs::read_to_string(folder.join("index")).unwrap(), "old");
    assert_eq!(names(&folder), ["index", "tables"]);
    assert_eq!(names(root.path()), ["out"]);
}

#[test]
#[cfg(unix)]
fn an_existing_folder_stays_itself_and_keeps_the_users_files_and_links() {
    use std::os::unix::fs::{MetadataExt, symlink};
    let root = tempfile::tempdir().unwrap();
    let path = |name| root.path().join(name);
    fs::create_dir(path("out")).unwrap();
    symlink("out", path("link")).unwrap();
    fs::write(path("out/mine"), "mine").unwrap();
    let inode = path("out").metadata().unwrap().ino();
    write_folder(&path("link/"), fill).unwrap();
    assert_eq!(names(&path("out")), ["index", "mine", "tables"]);

    fs::create_dir(path("out/my folder")).unwrap();
    fs::remove_file(path("out/index")).unwrap();
    symlink("../elsewhere", path("out/index")).unwrap();
    write_folder(&path("link"), fill).unwrap();
    assert_eq!(names(&path("out")), ["index", "mine", "my folder", "tables"]);
    assert_eq!(fs::read_to_string(path("elsewhere")).unwrap(), "new");
    assert!(path("link").is_symlink() && path("out/index").is_symlink());
    assert_eq!(path("out").metadata().unwrap().ino(), inode);
    assert_eq!(names(root.path()), ["elsewhere", "link", "out"]);
}

#[test]
fn a_draft_is_deleted_by_the_next_only_if_it_is_abandoned() {
    let root = tempfile::tempdir().unwrap();
    let target = root.path().join("chart.svg");
    let live = Draft::beside(&target).unwrap();
    let abandoned = live.folder().with_added_extension("killed");
    fs::create_dir(&abandoned).unwrap();
    fs::write(abandoned.join("in-use"), "").unwrap();
    write_file(&target, b"new").unwrap();
    assert!(live.folder().exists() && !abandoned.exists());
}

#[test]
fn saving_takes_the_first_free_name() {
    let root = tempfile::tempdir().unwrap();
    for (content, name) in [("first", "table.csv"), ("second", "table-2.csv")] {
        let saved = write_under_free_name(root.path(), "table", "csv", content.as_bytes());
        assert_eq!(saved.unwrap(), name);
    }
    assert_eq!(fs::read_to_string(root.path().join("table.csv")).unwrap(), "first");
    assert_eq!(names(root.path()), ["table-2.csv", "table.csv"]);
}
