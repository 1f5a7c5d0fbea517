//! Follows a study that is being collected.

use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use super::terminal::Input;
use crate::study::{Project, Study};
use crate::text;

const INTERVAL: Duration = Duration::from_millis(500);

/// A function that returns the study anew if its file has changed since the last call.
pub type StudyWatcher = Box<dyn FnMut() -> Option<Study> + Send>;

/// Polls the watcher on a thread of its own, and sends each newer study to the event loop.
pub fn watch(mut newer: StudyWatcher, sender: Sender<Input>) {
    std::thread::spawn(move || {
        loop {
            let began = Instant::now();
            if let Some(study) = newer()
                && sender.send(Input::Study(study)).is_err()
            {
                break;
            }
            // Reading holds the collection up, so it takes a fifth of the time at most.
            std::thread::sleep(INTERVAL.max(4 * began.elapsed()));
        }
    });
}

/// Whether every project, commit and suite is still there, in its place. Only then can the user's
/// location be carried over to the new study.
pub fn has_only_grown(old: &Study, new: &Study) -> bool {
    old.projects.len() <= new.projects.len()
        && old.projects.iter().zip(&new.projects).all(|(old, new)| is_continued(old, new))
}

fn is_continued(old: &Project, new: &Project) -> bool {
    let old_ids = old.revisions.iter().map(|revision| &revision.id);
    let new_ids = new.revisions.iter().map(|revision| &revision.id);
    let still_has_suite = |name: &str| new.suites.iter().any(|suite| suite.name == name);
    old.name == new.name
        && old.is_of_releases() == new.is_of_releases()
        && old.suites.is_empty() == new.suites.is_empty()
        && old_ids.eq(new_ids.take(old.revisions.len()))
        && old.suites.iter().all(|suite| still_has_suite(&suite.name))
}

/// Returns a sentence for the footer that says how the study has grown.
pub fn news(old: &Study, new: &Study) -> String {
    for (index, project) in new.projects.iter().enumerate() {
        let count = project.revisions.len();
        if old.projects.get(index).is_none_or(|old| old.revisions.len() < count) {
            let noun = if project.is_of_releases() { "release" } else { "commit" };
            return format!("{} now has {}.", project.name, text::count(count, noun));
        }
    }
    "The study has new results.".into()
}
