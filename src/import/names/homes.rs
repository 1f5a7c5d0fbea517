//! Keeps home folders, and so the names of users, out of the names that an import stores.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use crate::import::{ImportedRevision, UsedDependencies};
use crate::study::{Dependency, Name};

const SEPARATORS: [char; 2] = ['/', '\\'];
/// Within a longer name, a path may follow any of these.
const BEFORE_A_PATH: [char; 10] = [' ', '[', '(', '"', '\'', '=', ',', ':', ';', '-'];
/// Folders that hold a folder for each user.
const USER_FOLDERS: [&str; 4] = ["home", "homes", "Users", "Documents and Settings"];
/// These do so too, but in a test's name they are more likely part of a URL.
const USER_FOLDERS_IN_PATHS: [&str; 4] = ["users", "documents and settings", "u", "scratch"];
/// Folders that may stand between those and the users' own.
const USER_GROUPS: [&str; 4] = ["users", "staff", "students", "local"];
/// Folders that may stand above the folder of users.
const SYSTEM_FOLDERS: [&str; 9] =
    ["..", ".", "?", "var", "usr", "export", "system", "data", "private"];
/// Folders below which another disk or machine appears, under a name of up to two parts.
const MOUNT_FOLDERS: [&str; 9] =
    ["mnt", "media", "net", "nfs", "afs", "gpfs", "lustre", "volumes", "cygdrive"];
/// The JVM and pytest put the user's name after these in the names of temporary folders.
const BEFORE_A_USER: [&str; 2] = ["hsperfdata_", "pytest-of-"];
const ANY_USER: &str = "USER";

/// This user's home, which may lie anywhere.
static OWN_HOME: LazyLock<Option<String>> = LazyLock::new(|| {
    let home = dirs::home_dir().filter(|home| home.components().count() > 2)?;
    Some(home.to_str()?.trim_end_matches(SEPARATORS).to_owned())
});

/// What sort of name a home folder is looked for in.
#[derive(Clone, Copy, PartialEq)]
pub enum NameKind {
    Path,
    Test,
}

/// The home folders that the names of one revision mention, each with the label that replaces it.
///
/// The most used is `~`, so that a file has one name whoever ran the tests. Any others are `~2`,
/// `~3` and so on, so that their files stay distinct.
pub struct Homes {
    kind: NameKind,
    labels: BTreeMap<String, String>,
}

impl Homes {
    pub fn of(kind: NameKind, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut uses: BTreeMap<String, usize> = BTreeMap::new();
        for name in names {
            for home in homes_in(name.as_ref(), kind) {
                *uses.entry(spelling(&name.as_ref()[home])).or_default() += 1;
            }
        }
        let mut most_used_first = Vec::from_iter(uses);
        most_used_first.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        let mut labels = BTreeMap::new();
        for (number, (home, _)) in (1..).zip(most_used_first) {
            labels.insert(home, if number == 1 { "~".into() } else { format!("~{number}") });
        }
        Self { kind, labels }
    }

    /// The name with a label in place of each home folder.
    pub fn hide(&self, name: &str) -> String {
        let mut hidden = name.to_owned();
        for home in homes_in(name, self.kind).into_iter().rev() {
            let label = self.labels.get(&spelling(&name[home.clone()]));
            hidden.replace_range(home, label.map_or("~", String::as_str));
        }
        for prefix in BEFORE_A_USER {
            if let Some((before, after)) = hidden.split_once(prefix) {
                let rest = after.find(SEPARATORS).map_or("", |end| &after[end..]);
                hidden = format!("{before}{prefix}{ANY_USER}{rest}");
            }
        }
        hidden
    }

    /// One part of a path, without any word that is the name of a home folder's user.
    pub fn hide_users(&self, part: &str) -> String {
        let mut hidden = part.to_owned();
        for user in self.labels.keys().filter_map(|home| home.rsplit(['/', '~']).next()) {
            let lower_case = hidden.to_ascii_lowercase();
            for (start, _) in lower_case.rmatch_indices(user) {
                let end = start + user.len();
                if !lower_case[..start].ends_with(char::is_alphanumeric)
                    && !lower_case[end..].starts_with(char::is_alphanumeric)
                {
                    hidden.replace_range(start..end, ANY_USER);
                }
            }
        }
        hidden
    }
}

/// Whether a folder on this machine is a user's home, and so named after the user.
pub fn is_home(folder: &Path) -> bool {
    let folder = folder.to_string_lossy();
    home_length(&folder, NameKind::Path) == Some(folder.trim_end_matches(SEPARATORS).len())
}

/// One spelling for all the ways to write a folder.
fn spelling(home: &str) -> String {
    let parts: Vec<&str> = home.split(SEPARATORS).filter(|part| !part.is_empty()).collect();
    parts.join("/").to_ascii_lowercase()
}

fn homes_in(name: &str, kind: NameKind) -> Vec<Range<usize>> {
    let mut homes: Vec<Range<usize>> = Vec::new();
    if !name.contains(SEPARATORS) {
        return homes;
    }
    let later_starts = name.match_indices(BEFORE_A_PATH).map(|(offset, _)| offset + 1);
    for start in std::iter::once(0).chain(later_starts) {
        let (before, rest) = name.split_at(start);
        let is_web_address = before.ends_with("http:") || before.ends_with("https:");
        if !is_web_address
            && homes.last().is_none_or(|last| last.end <= start)
            && let Some(length) = home_length(rest, kind)
        {
            homes.push(start..start + length);
        }
    }
    homes
}

/// If the path starts with a home folder, the length of that. It goes down from the root through
/// drives, mounts and system folders only, so that a project's own folder `home` is left alone.
fn home_length(path: &str, kind: NameKind) -> Option<usize> {
    if let Some(own) = &*OWN_HOME
        && let Some(rest) = path.strip_prefix(own)
        && (rest.is_empty() || rest.starts_with(SEPARATORS))
    {
        return Some(own.len());
    }
    if path.strip_prefix('~').is_some_and(|user| user.starts_with(char::is_alphabetic)) {
        return path.find(SEPARATORS);
    }
    let has_drive = path.trim_start_matches(['/', '\\', '?']).get(1..2) == Some(":");
    if !path.starts_with(SEPARATORS) && !path.starts_with("..") && !has_drive {
        return None;
    }

    let mut end = 0;
    let mut parts = path.split(SEPARATORS).filter_map(|part| {
        end += part.len() + 1;
        (!part.is_empty()).then_some((part, end - 1))
    });
    let is_user_folder = |part: &str| {
        let part = part.trim_end_matches(|c: char| c.is_ascii_digit());
        USER_FOLDERS.contains(&part)
            || (kind == NameKind::Path || has_drive)
                && USER_FOLDERS_IN_PATHS.contains(&&*part.to_lowercase())
    };
    let is_on_a_server = path.starts_with("//") || path.starts_with("\\\\");
    let mut parts_of_any_name = if is_on_a_server { 2 } else { 0 };
    while let Some((part, end)) = parts.next() {
        let lower_case = part.to_lowercase();
        let is_drive = part.trim_end_matches(':').len() == 1;
        if part == "root" && end < path.len() || path == "/root" {
            return Some(end);
        } else if is_user_folder(part) {
            // Large sites group their users, as in /home/users/alice.
            let (_, end) = parts.find(|(part, _)| !USER_GROUPS.contains(part))?;
            return (kind == NameKind::Path || end < path.len()).then_some(end);
        } else if MOUNT_FOLDERS.contains(&&*lower_case) {
            parts_of_any_name = 2;
        } else if !is_drive && !SYSTEM_FOLDERS.contains(&&*lower_case) {
            if parts_of_any_name == 0 {
                return None;
            }
            parts_of_any_name -= 1;
        }
    }
    None
}

impl ImportedRevision {
    /// Every import passes through here, whatever its format has done to its paths before.
    pub fn hide_homes(&mut self) {
        let selected = self.selections.values().flat_map(|selection| &selection.tests);
        let cases = self.retries.keys().map(|(_, case)| case);
        let in_tests = Homes::of(NameKind::Test, self.tests.keys().chain(selected).chain(cases));
        if !in_tests.labels.is_empty() {
            let hide = |test: &Name| Name::from(in_tests.hide(test));
            let tests = std::mem::take(&mut self.tests);
            self.tests = tests.into_iter().map(|(name, test)| (hide(&name), test)).collect();
            for selection in self.selections.values_mut() {
                selection.tests = selection.tests.iter().map(hide).collect();
            }
            let retries = self.retries.iter();
            self.retries =
                retries.map(|((test, case), it)| ((hide(test), hide(case)), *it)).collect();
        }

        let used = self.tests.values().flat_map(|test| test.uses.iter().flat_map(|it| it.keys()));
        let paths: BTreeSet<&Name> = used.flat_map(|it| [&it.scope, &it.name]).collect();
        let in_paths = Homes::of(NameKind::Path, &paths);
        if paths.iter().all(|path| in_paths.hide(path) == ***path) {
            return;
        }
        let hide = |it: &Dependency| {
            Dependency::new(it.kind, in_paths.hide(&it.scope), in_paths.hide(&it.name))
        };
        for uses in self.tests.values_mut().filter_map(|test| test.uses.as_mut()) {
            *uses = uses.iter().map(|(it, how)| (hide(it), *how)).collect::<UsedDependencies>();
        }
        self.states = self.states.iter().map(|(it, checksum)| (hide(it), *checksum)).collect();
    }
}
