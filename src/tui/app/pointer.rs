//! What clicks and turns of the wheel do.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};

use super::App;
use crate::tui::drawing::canvas::Target;
use crate::tui::effect::Effect;
use crate::tui::input::action::{Action, CommitFilter, Direction, Motion};
use crate::tui::navigation::ViewRequest;

impl App<'_> {
    pub(super) fn use_mouse(&mut self, mouse: &MouseEvent) -> Option<Effect> {
        let target = self.targets.at(mouse.column, mouse.row);
        match mouse.kind {
            MouseEventKind::Down(MouseButton::Left) => self.click(target?),
            // Dragging along the timeline clicks on each commit that it passes.
            MouseEventKind::Drag(MouseButton::Left)
                if matches!(target, Some(Target::Commit(_))) =>
            {
                self.click(target?)
            }
            MouseEventKind::ScrollUp => self.scroll(Direction::Backward, target),
            MouseEventKind::ScrollDown => self.scroll(Direction::Forward, target),
            _ => None,
        }
    }

    /// The wheel steps through commits over the timeline, and elsewhere scrolls the pane under it.
    fn scroll(&mut self, direction: Direction, target: Option<Target>) -> Option<Effect> {
        if let Some(Target::Commit(_)) = target {
            return self.act(Action::Commit(CommitFilter::Each, direction));
        }
        if self.popup.is_none()
            && let Some(Target::Pane(pane) | Target::Row(pane, _) | Target::Cell(pane, _)) = target
        {
            let view = self.navigation.location.async_view.view();
            view.point(Target::Pane(pane), &mut self.navigation.context);
        }
        self.act(Action::Move(Motion::Line(direction)))
    }

    /// Moves the cursor to the target. A click on the row that has the cursor already opens it.
    fn click(&mut self, target: Target) -> Option<Effect> {
        self.notice = None;
        if !matches!(target, Target::Action(_)) && self.popup.is_none() {
            self.talk.leave();
        }
        let navigation = &mut self.navigation;
        let was_at_commit = navigation.is_at_commit();
        let opens = match (target, &mut self.popup) {
            (Target::Action(action), _) => return self.act(action),
            (Target::Row(_, row), Some(popup)) => popup.point(row),
            (_, Some(_)) => false,
            (Target::Tab(tab), None) => {
                navigation.show_tab(navigation.location.screen, tab);
                false
            }
            (Target::Commit(position), None) => {
                self.show_commit(position);
                false
            }
            (Target::Heading(column), None) => {
                navigation.location.async_view.request(ViewRequest::Sort(Some(column)));
                false
            }
            (_, None) => {
                navigation.location.async_view.view().point(target, &mut navigation.context)
            }
        };
        if !matches!(target, Target::Commit(_)) || !was_at_commit {
            self.targets.forget_content();
        }
        if opens { self.act(Action::Open) } else { None }
    }
}
