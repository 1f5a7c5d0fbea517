//! What one study holds of a project.

use crate::study::Project;

/// What one file holds of a project.
pub struct Part {
    pub file: String,
    pub project: Project,
}

impl Part {
    pub fn position_of_start(&self, other: &Self) -> Option<usize> {
        let first = other.project.revisions.first()?;
        self.project.revisions.iter().position(|revision| revision.id == first.id)
    }
}
