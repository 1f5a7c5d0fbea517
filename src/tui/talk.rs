//! A talk: live views in a fixed order, each with a caption.

use std::sync::{Arc, OnceLock};

use super::context::ViewContext;
use super::input::action::Direction;
use super::navigation::{BackgroundJob, Navigation, Place};
use crate::report::{self, Detail, Query, Route, Scope};

/// One step of a talk.
#[derive(Clone)]
pub struct Step {
    /// The caption as it is written, with the names of figures in braces.
    pub caption: String,
    pub place: Place,
}

/// The steps of a talk, and how far it has come.
#[derive(Default)]
pub struct Talk {
    steps: Vec<Step>,
    index: usize,
    pub state: TalkState,
    /// The current step's caption with its figures, once a background job has worked them out.
    caption: Arc<OnceLock<String>>,
    /// How the user has narrowed the study. That holds in each step that does not narrow it itself.
    users_scope: Scope,
    /// The scope with which the last step was shown. Any other is the user's doing.
    last_scope: Option<Scope>,
}

/// What the user is doing with the talk.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum TalkState {
    #[default]
    NotBegun,
    /// It has not begun, and a line on the screen invites the user to it.
    Offered,
    Presenting,
    /// The user is exploring from one of its steps.
    Paused,
}

impl Talk {
    pub fn new(steps: Vec<Step>, state: TalkState) -> Self {
        Self { steps, state, ..Self::default() }
    }

    pub fn in_state(self, state: TalkState) -> Self {
        Self { state, ..self }
    }

    pub fn is_presenting(&self) -> bool {
        self.state == TalkState::Presenting
    }

    pub fn is_paused(&self) -> bool {
        self.state == TalkState::Paused
    }

    /// Says which step is the current one, as in "3 of 11".
    pub fn progress(&self) -> String {
        format!("{} of {}", self.index + 1, self.steps.len())
    }

    pub fn caption(&self) -> Option<&str> {
        self.caption.get().map(String::as_str)
    }

    /// Moves to the next or the previous step. Returns false if there is none.
    pub fn step(&mut self, direction: Direction) -> bool {
        let before = self.index;
        self.index = direction.advance(before, 1, self.steps.len().saturating_sub(1));
        self.index != before
    }

    /// Begins the talk or returns to it, and gives the place of the current step, if there is one.
    pub fn resume(&mut self, scope: &Scope) -> Option<Place> {
        let mut place = self.steps.get(self.index)?.place.clone();
        self.state = TalkState::Presenting;
        if self.last_scope.as_ref() != Some(scope) {
            self.users_scope = scope.clone();
        }
        if place.choices.scope.is_whole() {
            place.choices.scope = self.users_scope.clone();
            if let Some(project) = place.link.project {
                place.choices.scope.count_project(project);
            }
        }
        self.last_scope = Some(place.choices.scope.clone());
        Some(place)
    }

    /// Takes the steps of the user's own talk, to which one has been added.
    pub fn replace_steps(&mut self, steps: Vec<Step>) {
        let is_same_talk = steps.len() == self.steps.len() + 1
            && self.steps.iter().zip(&steps).all(|(old, new)| old.caption == new.caption);
        if !is_same_talk {
            (self.index, self.state) = (0, TalkState::NotBegun);
        }
        self.steps = steps;
    }

    /// Whether a caption stands under the view.
    pub fn has_caption(&self) -> bool {
        self.is_presenting() && !self.steps[self.index].caption.trim().is_empty()
    }

    /// Hands the keys back to the view. This also declines an offer.
    pub fn leave(&mut self) {
        self.state = match self.state {
            TalkState::NotBegun | TalkState::Offered => TalkState::NotBegun,
            TalkState::Presenting | TalkState::Paused => TalkState::Paused,
        };
    }

    /// Forgets the last caption, and returns the job that works out the current step's.
    pub fn caption_job<'a>(&mut self, context: &ViewContext<'a>) -> BackgroundJob<'a> {
        self.caption = Arc::default();
        let (caption, context) = (self.caption.clone(), context.clone());
        let step = self.steps[self.index].clone();
        Box::new(move || {
            caption.get_or_init(|| step.caption_in(&context));
        })
    }
}

impl Step {
    /// Works out the caption that the step would be shown with.
    pub fn filled_caption(&self, query: &Query<'_>) -> String {
        self.caption_in(&Navigation::new(query, &self.place).context)
    }

    fn caption_in(&self, context: &ViewContext<'_>) -> String {
        let route = self.place.link.route;
        let mut query = Query::clone(context);
        if route == Route::Commit {
            query.detail = Detail::Commit(context.position());
        }
        report::fill_caption(&self.caption, &query, route)
    }
}
