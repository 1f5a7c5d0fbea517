//! A repository of its own that holds some commits with their past, and nothing else.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use git2::Repository;
use git2::build::CheckoutBuilder;

use super::{History, is_url};

impl History {
    /// Where it was cloned from, if that is a URL.
    pub fn origin(&self) -> Option<String> {
        let url = self.repository.config().ok()?.get_string("remote.origin.url").ok();
        url.filter(|url| is_url(url))
    }

    /// With the tags of those commits, since builds ask for them, and the last checked out.
    pub fn copy_into(&self, names: &[String], folder: &Path) -> Result<()> {
        let (source, copy) = (&self.repository, Repository::init(folder)?);
        let tips =
            names.iter().map(|name| Ok(self.commit(name)?.id())).collect::<Result<Vec<_>>>()?;
        let past = || -> Result<git2::Revwalk<'_>> {
            let mut walk = source.revwalk()?;
            tips.iter().try_for_each(|tip| walk.push(*tip))?;
            Ok(walk)
        };
        let commits: std::collections::HashSet<_> = past()?.collect::<Result<_, _>>()?;
        let tags = source.references_glob("refs/tags/*")?.flatten();
        let tags: Vec<_> = tags
            .filter(|tag| tag.peel_to_commit().is_ok_and(|it| commits.contains(&it.id())))
            .collect();
        let mut pack = source.packbuilder()?;
        pack.insert_walk(&mut past()?)?;
        tags.iter()
            .filter_map(|tag| tag.target())
            .try_for_each(|id| pack.insert_object(id, None))?;
        pack.write(&copy.path().join("objects/pack"), 0)?;
        if source.is_shallow() {
            fs::copy(source.commondir().join("shallow"), copy.path().join("shallow"))?;
        }

        let copy = Repository::open(folder)?;
        for (name, target) in tags.iter().filter_map(|tag| tag.name().ok().zip(tag.target())) {
            copy.reference(name, target, true, "")?;
        }
        copy.set_head_detached(*tips.last().context("it has no commit")?)?;
        copy.checkout_head(Some(CheckoutBuilder::new().force()))?;
        // An archive may leave out empty folders, and git needs `refs`.
        copy.branch("study", &copy.head()?.peel_to_commit()?, true)?;
        // The log of references names whoever made the copy.
        let logs = copy.path().join("logs");
        Ok(logs.exists().then(|| fs::remove_dir_all(logs)).transpose().map(drop)?)
    }
}
