//! The finder, which leads to any view, project, commit, test or class by a few of its letters.

mod entries;

use std::cmp::Reverse;
use std::sync::{Arc, OnceLock};

use entries::{Entry, entries};
use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Matcher, Utf32Str};
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Line;

use super::{PopupResponse, Prompt, PromptPurpose};
use crate::report::{Query, Route, Tone};
use crate::tui::drawing::canvas::{Canvas, Pane, padded};
use crate::tui::input::action::Action;
use crate::tui::navigation::BackgroundJob;
use crate::tui::widgets::List;

const KIND_WIDTH: usize = 8;
/// The matcher's time grows with the pattern, and no name is this long.
const MAX_PATTERN_LENGTH: usize = 200;

/// A prompt over a list of what matches it. Listing and matching run on other threads.
pub struct Finder {
    pub prompt: Prompt,
    pub list: List,
    /// The view from which the finder was opened.
    route: Route,
    entries: Arc<OnceLock<Vec<Entry>>>,
    /// The indexes of the entries that match the prompt, the best first.
    matches: Arc<OnceLock<Vec<usize>>>,
    /// The matches of an earlier search, which are shown until the latest one ends.
    earlier_matches: Arc<OnceLock<Vec<usize>>>,
}

impl Finder {
    pub const SIZE: (u16, u16) = (110, 24);

    pub fn new(route: Route) -> Self {
        Self {
            prompt: Prompt::new(PromptPurpose::Find, "› ".into()),
            list: List::default(),
            route,
            entries: Arc::default(),
            matches: Arc::default(),
            earlier_matches: Arc::default(),
        }
    }

    pub fn is_searching(&self) -> bool {
        self.matches.get().is_none()
    }

    /// Returns the job that searches for what has been typed.
    pub fn search<'a>(&mut self, query: &Query<'a>) -> BackgroundJob<'a> {
        let replaced = std::mem::take(&mut self.matches);
        if replaced.get().is_some() {
            self.earlier_matches = replaced;
        }
        self.list.cursor = 0;
        let typed: String = self.prompt.text().chars().take(MAX_PATTERN_LENGTH).collect();
        let (all, wanted) = (self.entries.clone(), Arc::downgrade(&self.matches));
        let (query, route) = (query.clone(), self.route);
        Box::new(move || {
            let all = all.get_or_init(|| entries(&query, route));
            // More may have been typed meanwhile, and then nobody wants these matches.
            if let Some(matches) = wanted.upgrade() {
                matches.get_or_init(|| best_matches(all, &typed));
            }
        })
    }

    fn shown(&self) -> &[usize] {
        self.matches.get().or(self.earlier_matches.get()).map_or(&[], Vec::as_slice)
    }

    pub fn act(&mut self, action: Action) -> PopupResponse {
        let chosen = self.shown().get(self.list.cursor).zip(self.entries.get());
        match (action, chosen) {
            (Action::Open, Some((index, entries))) => {
                return PopupResponse::Follow(entries[*index].link.clone().into());
            }
            (Action::Move(motion), _) => self.list.shift(motion, self.shown().len()),
            _ => {}
        }
        PopupResponse::Stay
    }

    pub fn draw(&mut self, canvas: &mut Canvas<'_>, inside: Rect) {
        let [top, rest] = inside.layout(&Layout::vertical([Length(1), Fill(1)]));
        self.prompt.draw(canvas, top);
        let mut list = std::mem::take(&mut self.list);
        let (shown, entries) = (self.shown(), self.entries.get().map_or(&[][..], Vec::as_slice));
        if shown.is_empty() && !self.is_searching() {
            canvas.line(padded(padded(rest)), canvas.span(Tone::Quiet, "Nothing matches."));
        }
        let room = usize::from(rest.width).saturating_sub(List::MARGINS + KIND_WIDTH + 1);
        let place_width = room / 3;
        list.draw(canvas, rest, Pane::Popup, Pane::Popup, shown.len(), |canvas, row| {
            let entry = &entries[shown[row]];
            Line::from(vec![
                canvas.name(Tone::Quiet, entry.kind, KIND_WIDTH),
                canvas.name(Tone::Plain, &entry.label, room - place_width),
                " ".into(),
                canvas.cut(Tone::Quiet, &entry.place, place_width),
            ])
        });
        canvas.caption(inside, &list.cursor_label(shown.len()));
        self.list = list;
    }
}

/// Ranks the entries in which each typed word is found. An entry whose label or name is just what was typed
/// comes first. Of those that match equally well, the earlier does.
fn best_matches(entries: &[Entry], typed: &str) -> Vec<usize> {
    let pattern = Pattern::new(typed, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
    let (mut matcher, mut buffer) = (Matcher::default(), Vec::new());
    let mut ranked = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let words = [&entry.label, &entry.place, entry.kind, &entry.name].join(" ");
        if let Some(score) = pattern.score(Utf32Str::new(&words, &mut buffer), &mut matcher) {
            let is_exact =
                [&entry.label, &entry.name].iter().any(|it| it.eq_ignore_ascii_case(typed.trim()));
            ranked.push((!is_exact, Reverse(score), index));
        }
    }
    ranked.sort_unstable();
    ranked.into_iter().map(|(_, _, index)| index).collect()
}
