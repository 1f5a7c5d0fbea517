//! Follows a study that is being collected.

use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use super::terminal::Input;
use crate::study::{Project, Study};
use crate::text;

const INTERVAL: Duration = Duration::from_millis(500);

/// Gives the study anew whenever its file has changed.
pub type Watch = Box<dyn FnMut() -> Option<Study> + Send>;

pub fn watch(mut newer: Watch, sender: Sender<Input>) {
    std::thread::spawn(move || {
        loop {
            let began = Instant::now();
            if newer().is_some_and(|study| sender.send(Input::Study(study)).is_err()) {
                break;
            }
            // Reading holds the collection up, so it takes a fifth of the time at most.
            std::thread::sleep(INTERVAL.max(4 * began.elapsed()));
        }
    });
}

/// Whether every project, commit and suite is still there, in its place.
pub fn has_only_grown(old: &Study, new: &Study) -> bool {
    let is_continued = |(old, new): (&Project, &Project)| {
        old.name == new.name
            && old.is_of_releases() == new.is_of_releases()
            && old.suites.is_empty() == new.suites.is_empty()
            && old.revisions.iter().map(|it| &it.id).eq(new
                .revisions
                .iter()
                .take(old.revisions.len())
                .map(|it| &it.id))
            && old.suites.iter().all(|suite| new.suites.iter().any(|it| it.name == suite.name))
    };
    old.projects.len() <= new.projects.len()
        && old.projects.iter().zip(&new.projects).all(is_continued)
}

pub fn news(old: &Study, new: &Study) -> String {
    let grown = new.projects.iter().enumerate().find(|(index, project)| {
        old.projects.get(*index).is_none_or(|old| old.revisions.len() < project.revisions.len())
    });
    grown.map_or("The study has new results.".into(), |(_, project)| {
        let noun = if project.is_of_releases() { "release" } else { "commit" };
        format!("{} now has {}.", project.name, text::count(project.revisions.len(), noun))
    })
}
