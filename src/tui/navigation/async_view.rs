//! Lends a view to another thread, so that the explorer answers keys while the view computes.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Instant;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::report::{Detail, Route};
use crate::tui::context::ViewContext;
use crate::tui::drawing::canvas::Canvas;
use crate::tui::input::hints::Hint;
use crate::tui::views::{self, AnyView, OpenView, SavedView};

/// A piece of work that the event loop runs on another thread.
pub type BackgroundJob<'a> = Box<dyn FnOnce() + Send + 'a>;

/// A view that is opened and updated by background jobs. While a job has the view, the last frame
/// is drawn in its place.
pub struct AsyncView<'a> {
    state: ViewState<'a>,
    /// The detail that the view was opened with.
    detail: Detail,
    /// Whether the context or the cursor may have changed since the last update began.
    pub needs_update: bool,
    last_frame: Option<Buffer>,
    /// The view's hints, as of the last frame.
    pub hints: Vec<Hint>,
}

/// The state of a view: not made yet, with a background job, or ready for use.
enum ViewState<'a> {
    Unopened(ViewSource),
    Busy(Receiver<UpdatedView<'a>>),
    Ready(Box<UpdatedView<'a>>),
}

/// A view with the context that it was last updated for, and must be drawn with.
struct UpdatedView<'a> {
    view: AnyView<'a>,
    context: ViewContext<'a>,
}

/// The data from which a background job makes a view.
enum ViewSource {
    Route(Route),
    Saved(SavedView),
}

/// An [`AsyncView`] that borrows nothing from the study, and so outlives a reload.
pub struct SavedAsyncView {
    source: ViewSource,
    detail: Detail,
    last_frame: Option<Buffer>,
    hints: Vec<Hint>,
}

impl SavedAsyncView {
    pub fn restore<'a>(self) -> AsyncView<'a> {
        let Self { source, detail, last_frame, hints } = self;
        AsyncView {
            state: ViewState::Unopened(source),
            detail,
            needs_update: true,
            last_frame,
            hints,
        }
    }
}

impl<'a> AsyncView<'a> {
    pub fn new(route: Route, detail: Detail) -> Self {
        let state = ViewState::Unopened(ViewSource::Route(route));
        Self { state, detail, needs_update: true, last_frame: None, hints: Vec::new() }
    }

    /// Saves the view for a reload. If a job has the view, this waits for the job.
    pub fn save(self) -> SavedAsyncView {
        let source = match self.state {
            ViewState::Unopened(source) => source,
            ViewState::Busy(receiver) => {
                let updated = receiver.recv().expect("a background job has failed");
                ViewSource::Saved(updated.view.save())
            }
            ViewState::Ready(updated) => ViewSource::Saved(updated.view.save()),
        };
        SavedAsyncView {
            source,
            detail: self.detail,
            last_frame: self.last_frame,
            hints: self.hints,
        }
    }

    pub fn is_ready(&self) -> bool {
        matches!(self.state, ViewState::Ready(_))
    }

    /// Whether the view is ready now or was drawn before.
    pub fn was_seen(&self) -> bool {
        self.is_ready() || self.last_frame.is_some()
    }

    /// Returns the view, which must be ready. The event queue sees to that: it holds back every
    /// event that needs the view until then.
    pub fn view(&mut self) -> &mut (dyn OpenView<'a> + Send + 'a) {
        match &mut self.state {
            ViewState::Ready(updated) => &mut *updated.view,
            _ => unreachable!("the view is not ready"),
        }
    }

    pub fn detail(&self) -> Detail {
        match &self.state {
            ViewState::Ready(updated) => updated.view.detail(),
            _ => self.detail.clone(),
        }
    }

    /// Starts an update if one is needed and none is running, and waits for it until `deadline`.
    /// Returns whether the view is then ready and up to date.
    ///
    /// At most one job runs for a view. Changes that come meanwhile are all served by the next job,
    /// so a key that is held down does not pile up work.
    pub fn catch_up(
        &mut self,
        context: &ViewContext<'a>,
        spawn_job: &dyn Fn(BackgroundJob<'a>),
        deadline: Instant,
    ) -> bool {
        if self.needs_update && !matches!(self.state, ViewState::Busy(_)) {
            spawn_job(self.update_job(context.clone()));
        }
        if let ViewState::Busy(receiver) = &self.state {
            match receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(updated) => self.state = ViewState::Ready(Box::new(updated)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => panic!("a background job has failed"),
            }
        }
        self.is_ready() && !self.needs_update
    }

    /// Moves the view into a job that updates it and sends it back.
    fn update_job(&mut self, context: ViewContext<'a>) -> BackgroundJob<'a> {
        let (sender, receiver) = mpsc::channel();
        let state = std::mem::replace(&mut self.state, ViewState::Busy(receiver));
        let detail = self.detail.clone();
        self.needs_update = false;
        Box::new(move || {
            let mut view = match state {
                ViewState::Unopened(ViewSource::Route(route)) => {
                    views::open(route, detail, &context)
                }
                ViewState::Unopened(ViewSource::Saved(saved)) => saved.restore(&context),
                ViewState::Ready(updated) => updated.view,
                ViewState::Busy(_) => unreachable!("a view has one job at a time"),
            };
            view.update(&context);
            // Nobody receives it if the user has left the view.
            let _ = sender.send(UpdatedView { view, context });
        })
    }

    pub fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect, is_small: bool) {
        if let ViewState::Ready(updated) = &mut self.state {
            updated.view.draw(canvas, area, &updated.context, is_small);
            self.hints = updated.view.hints(&updated.context);
            self.last_frame = Some(canvas.buffer.clone());
        } else if let Some(last_frame) = &self.last_frame
            && last_frame.area == canvas.buffer.area
        {
            for position in area.positions() {
                canvas.buffer[position] = last_frame[position].clone();
            }
        }
    }
}
