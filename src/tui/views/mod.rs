//! The views. There are two kinds: [`commit`] shows one commit, and [`page`] shows any page's
//! table and chart. A view computes what it shows in [`OpenView::update`], and never while it draws.

mod commit;
mod page;

use commit::{CommitView, SavedCommitView};
use page::PageView;
use ratatui::layout::Rect;

use super::context::ViewContext;
use super::drawing::canvas::{Canvas, Pane, Target};
use super::input::action::{Action, Direction};
use super::input::hints::Hint;
use super::popups::ExportContent;
use crate::report::{Detail, Link, Prose, Route, SourcePlace};
use crate::study::Position;

/// A view that the user has opened, with its cursor, its filter and whatever else it remembers.
pub trait OpenView<'a> {
    /// Gives up everything that is borrowed from the study, before that is reloaded.
    fn save(self: Box<Self>) -> SavedView;

    /// Recomputes whatever a change of the context or of the cursor has made out of date. This
    /// runs on another thread, as do `sort`, `filter` and `content`. No other method may be slow.
    fn update(&mut self, context: &ViewContext<'a>);

    fn act(&mut self, action: Action, context: &mut ViewContext<'a>) -> ViewResponse;

    /// Moves the focus and the cursor to the target. Returns whether the cursor was there already.
    fn point(&mut self, target: Target, context: &mut ViewContext<'a>) -> bool;

    /// Lists only the rows that hold `text`.
    fn filter(&mut self, text: &str);

    /// Goes on to the next order: by that column, or else by the one under the cursor.
    fn sort(&mut self, column: Option<usize>);

    /// Puts the project, suite and technique under the cursor in focus, so that the next view opens
    /// on them.
    fn sync_context_to_cursor(&mut self, _context: &mut ViewContext<'a>) {}

    /// Shows the chart or the table, if the view has such a choice.
    fn show_pane(&mut self, _pane: Pane) {}

    /// Returns the pane that is shown, if the user has switched between the chart and the table.
    fn switched_pane(&self) -> Option<Pane> {
        None
    }

    /// Returns the file and line that the cursor is on, if it is on one.
    fn place_under_cursor(&self) -> Option<SourcePlace> {
        None
    }

    /// Returns the commit of the row or the mark under the cursor, if it is about one.
    fn commit_under_cursor(&self, context: &ViewContext<'a>) -> Option<Position>;

    fn draw(
        &mut self,
        canvas: &mut Canvas<'_>,
        area: Rect,
        context: &ViewContext<'a>,
        surroundings: Surroundings,
    );

    /// Returns the hints for the footer, the most useful first.
    fn hints(&self, context: &ViewContext<'a>) -> Vec<Hint>;

    /// Explains what is under the cursor.
    fn explanation(&self, context: &ViewContext<'a>) -> Prose;

    /// Returns what is shown as text for the clipboard.
    fn text(&self) -> String;

    /// Returns what is shown as a table and a chart, to be saved in a file.
    fn content(&self, context: &ViewContext<'a>) -> ExportContent;

    /// Returns what the view is about beyond the context, such as one test.
    fn detail(&self) -> Detail;
}

/// What a view must know of the frame around it.
#[derive(Clone, Copy)]
pub struct Surroundings {
    /// Whether the terminal has room for only the pane that has the focus.
    pub is_small: bool,
    /// Whether a talk's caption stands in for the view's own answer.
    pub has_caption: bool,
}

/// An open view of any kind, which can be sent to another thread.
pub type AnyView<'a> = Box<dyn OpenView<'a> + Send + 'a>;

/// The request that a view makes of the app after an action.
pub enum ViewResponse {
    Done,
    Follow(Box<Link>),
    Leave,
    NextView(Direction),
    /// Show this notice in the footer.
    Say(&'static str),
}

/// A view that borrows nothing from the study, and so can be shown again over a newer one.
pub enum SavedView {
    Page(Box<PageView>),
    Commit(Box<SavedCommitView>),
}

impl SavedView {
    pub fn restore<'a>(self, context: &ViewContext<'a>) -> AnyView<'a> {
        match self {
            Self::Page(page) => page,
            Self::Commit(saved) => Box::new(CommitView::restore(*saved, context)),
        }
    }
}

/// Makes the view that a route leads to.
pub fn open<'a>(route: Route, detail: Detail, context: &ViewContext<'a>) -> AnyView<'a> {
    match route {
        Route::Page(spec) => Box::new(PageView::new(spec, detail)),
        Route::Commit => Box::new(CommitView::new(context, &detail)),
    }
}
