//! The order in which commits were made.

use std::collections::HashMap;

use anyhow::Result;
use git2::{Oid, Sort};

use super::History;

impl History {
    /// Ranks commits so that each comes after its ancestors. Dates decide only between commits of
    /// which neither descends from the other, as clocks are often wrong.
    pub fn ranks_by_ancestry(&self, names: &[&str]) -> Result<Vec<usize>> {
        let mut walk = self.repository.revwalk()?;
        walk.set_sorting(Sort::TOPOLOGICAL | Sort::TIME | Sort::REVERSE)?;
        let mut ids = Vec::new();
        for name in names {
            let id = self.commit(name)?.id();
            walk.push(id)?;
            ids.push(id);
        }
        let mut ranks: HashMap<Oid, usize> = ids.iter().map(|id| (*id, 0)).collect();
        for (rank, id) in walk.enumerate() {
            if let Some(wanted) = ranks.get_mut(&id?) {
                *wanted = rank;
            }
        }
        Ok(ids.iter().map(|id| ranks[id]).collect())
    }
}
