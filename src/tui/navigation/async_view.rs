//! Lends a view to another thread, so that the explorer answers keys while the view computes.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Instant;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::report::{Detail, Route};
use crate::tui::context::ViewContext;
use crate::tui::drawing::canvas::{Canvas, Pane};
use crate::tui::input::hints::Hint;
use crate::tui::popups::ExportContent;
use crate::tui::views::{self, AnyView, OpenView, SavedView, Surroundings};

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
    /// What the next job is to do, in order.
    requests: Vec<ViewRequest>,
    /// Whether a request has moved the cursor, and the context has yet to follow it.
    has_moved_cursor: bool,
    last_frame: Option<Buffer>,
    /// The view's hints, as of the last frame.
    pub hints: Vec<Hint>,
}

/// Something that the user asks of a view, and that may take too long to do between two frames.
pub enum ViewRequest {
    /// Sort by that column, or else by the one under the cursor.
    Sort(Option<usize>),
    Filter(String),
    ShowPane(Pane),
    /// Gather what can be saved, for [`AsyncView::take_export`].
    Export,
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
    export: Option<ExportContent>,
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
        AsyncView { last_frame, hints, ..AsyncView::from_source(source, detail) }
    }
}

impl<'a> AsyncView<'a> {
    pub fn new(route: Route, detail: Detail) -> Self {
        Self::from_source(ViewSource::Route(route), detail)
    }

    fn from_source(source: ViewSource, detail: Detail) -> Self {
        Self {
            state: ViewState::Unopened(source),
            detail,
            needs_update: true,
            requests: Vec::new(),
            has_moved_cursor: false,
            last_frame: None,
            hints: Vec::new(),
        }
    }

    /// Leaves a request for the next job. The view need not be ready.
    pub fn request(&mut self, request: ViewRequest) {
        if let ViewRequest::Filter(_) = request {
            self.requests.pop_if(|last| matches!(last, ViewRequest::Filter(_)));
        }
        self.has_moved_cursor |= matches!(request, ViewRequest::Sort(_) | ViewRequest::Filter(_));
        self.requests.push(request);
        self.needs_update = true;
    }

    /// Returns what [`ViewRequest::Export`] has gathered, once.
    pub fn take_export(&mut self) -> Option<ExportContent> {
        match &mut self.state {
            ViewState::Ready(updated) => updated.export.take(),
            _ => None,
        }
    }

    /// See [`OpenView::switched_pane`].
    pub fn switched_pane(&self) -> Option<Pane> {
        match &self.state {
            ViewState::Ready(updated) => updated.view.switched_pane(),
            _ => None,
        }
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
        context: &mut ViewContext<'a>,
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
        if !self.is_ready() || self.needs_update {
            return false;
        }
        if std::mem::take(&mut self.has_moved_cursor) {
            self.view().sync_context_to_cursor(context);
            self.needs_update = true;
            return self.catch_up(context, spawn_job, deadline);
        }
        true
    }

    /// Moves the view into a job that updates it and sends it back.
    fn update_job(&mut self, context: ViewContext<'a>) -> BackgroundJob<'a> {
        let (sender, receiver) = mpsc::channel();
        let state = std::mem::replace(&mut self.state, ViewState::Busy(receiver));
        let detail = self.detail.clone();
        let requests = std::mem::take(&mut self.requests);
        self.needs_update = false;
        Box::new(move || {
            let mut export = None;
            let mut view = match state {
                ViewState::Unopened(ViewSource::Route(route)) => {
                    views::open(route, detail, &context)
                }
                ViewState::Unopened(ViewSource::Saved(saved)) => saved.restore(&context),
                ViewState::Ready(updated) => {
                    export = updated.export;
                    updated.view
                }
                ViewState::Busy(_) => unreachable!("a view has one job at a time"),
            };
            view.update(&context);
            for request in requests {
                match request {
                    ViewRequest::Sort(column) => view.sort(column),
                    ViewRequest::Filter(text) => view.filter(&text),
                    ViewRequest::ShowPane(pane) => view.show_pane(pane),
                    ViewRequest::Export => export = Some(view.content(&context)),
                }
                view.update(&context);
            }
            // Nobody receives it if the user has left the view.
            let _ = sender.send(UpdatedView { view, context, export });
        })
    }

    pub fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect, surroundings: Surroundings) {
        if let ViewState::Ready(updated) = &mut self.state {
            updated.view.draw(canvas, area, &updated.context, surroundings);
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
