//! What differs between two commits.

use std::collections::BTreeMap;

use anyhow::Result;
use git2::{Delta, DiffOptions, ObjectType, Patch, TreeWalkMode, TreeWalkResult};

use super::{History, explain};
use crate::study::{ChangedFile, Digest, FileStatus};

/// Nobody reads a longer patch, and one generated file would outweigh the rest of a study.
const MAX_PATCH_BYTES: usize = 512 * 1024;

impl History {
    /// Each file of the commit, with a digest of its content.
    pub fn contents(&self, name: &str) -> Result<BTreeMap<String, Digest>> {
        let mut all = BTreeMap::new();
        self.commit(name)?.tree().map_err(explain)?.walk(
            TreeWalkMode::PreOrder,
            |folder, entry| {
                if entry.kind() == Some(ObjectType::Blob) {
                    all.insert(
                        format!("{folder}{}", String::from_utf8_lossy(entry.name_bytes())),
                        Digest::of(entry.id()),
                    );
                }
                TreeWalkResult::Ok
            },
        )?;
        Ok(all)
    }

    pub fn changed_files(&self, old: &str, new: &str) -> Result<Vec<ChangedFile>> {
        let (old, new) = (self.commit(old)?.tree(), self.commit(new)?.tree());
        let (old, new) = (old.map_err(explain)?, new.map_err(explain)?);
        let mut options = DiffOptions::new();
        options.context_lines(2).indent_heuristic(true).include_typechange(true);
        let diff = self.repository.diff_tree_to_tree(Some(&old), Some(&new), Some(&mut options));
        let diff = diff.map_err(explain)?;
        let mut files = Vec::new();
        for (index, delta) in diff.deltas().enumerate() {
            let patch = Patch::from_diff(&diff, index).map_err(explain)?;
            let patch = patch.filter(|patch| !patch.delta().flags().is_binary());
            let stats = patch.as_ref().map(Patch::line_stats).transpose()?;
            let text = patch.as_ref().map(hunks_text).transpose()?;
            let path = delta.new_file().path_bytes().unwrap_or_default();
            files.push(ChangedFile {
                path: String::from_utf8_lossy(path).into_owned(),
                status: match delta.status() {
                    Delta::Added => FileStatus::Added,
                    Delta::Deleted => FileStatus::Deleted,
                    _ => FileStatus::Modified,
                },
                is_build_file: false,
                line_counts: stats.map(|(_, added, removed)| (added as u32, removed as u32)),
                patch: text.filter(|text| text.len() <= MAX_PATCH_BYTES),
            });
        }
        Ok(files)
    }
}

fn hunks_text(patch: &Patch<'_>) -> Result<String> {
    let mut text = String::new();
    for index in 0..patch.num_hunks() {
        let (hunk, lines) = patch.hunk(index)?;
        let old = format!("{},{}", hunk.old_start(), hunk.old_lines());
        text += &format!("@@ -{old} +{},{} @@\n", hunk.new_start(), hunk.new_lines());
        for line in 0..lines {
            let line = patch.line_in_hunk(index, line)?;
            if matches!(line.origin(), ' ' | '+' | '-') {
                text.push(line.origin());
                text += String::from_utf8_lossy(line.content()).trim_end_matches('\n');
                text.push('\n');
            }
        }
    }
    Ok(text)
}
