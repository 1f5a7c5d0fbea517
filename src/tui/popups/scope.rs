//! Lets the user choose which projects count.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::PopupResponse;
use crate::report::{ProjectIndex, Scope, Tone};
use crate::text;
use crate::tui::context::ViewContext;
use crate::tui::drawing::canvas::{Canvas, Pane};
use crate::tui::input::action::Action;
use crate::tui::widgets::List;

const WIDTH: u16 = 72;
const NAME_WIDTH: usize = 22;

/// A list of the projects, in which each can be counted or left out. Its last row undoes everything.
pub struct ScopePopup {
    projects: Vec<ProjectIndex>,
    pub list: List,
}

impl ScopePopup {
    pub fn new(context: &ViewContext<'_>) -> Self {
        let projects: Vec<ProjectIndex> = context.analysis.project_indexes().collect();
        let mut list = List::default();
        list.cursor = projects.iter().position(|it| *it == context.focus.project).unwrap_or(0);
        Self { projects, list }
    }

    pub fn size(&self) -> (u16, u16) {
        (WIDTH, u16::try_from(self.projects.len() + 1).unwrap_or(u16::MAX))
    }

    pub fn act(&mut self, action: Action, context: &mut ViewContext<'_>) -> PopupResponse {
        let analysis = context.analysis;
        match (action, self.projects.get(self.list.cursor).copied()) {
            (Action::Move(motion), _) => self.list.shift(motion, self.projects.len() + 1),
            (Action::Open, None) => context.scope = Scope::default(),
            (Action::Open, Some(project)) if context.scope.has_project(project) => {
                if let Err(error) = context.scope.leave_out_project(analysis, project) {
                    return PopupResponse::Say(format!("{error}."));
                }
            }
            (Action::Open, Some(project)) => context.scope.count_project(project),
            (Action::Range, Some(project)) => return PopupResponse::AskForRange(project),
            _ => {}
        }
        PopupResponse::Stay
    }

    pub fn draw(&mut self, canvas: &mut Canvas<'_>, inside: Rect, context: &ViewContext<'_>) {
        let projects = &self.projects;
        let row = |canvas: &Canvas<'_>, index: usize| match projects.get(index) {
            Some(project) => project_row(canvas, *project, context),
            None => canvas.span(Tone::Plain, "Count every project and commit").into(),
        };
        self.list.draw(canvas, inside, Pane::Popup, Pane::Popup, projects.len() + 1, row);
    }
}

fn project_row(
    canvas: &Canvas<'_>,
    index: ProjectIndex,
    context: &ViewContext<'_>,
) -> Line<'static> {
    let project = context.analysis.project(index).project;
    let counts = context.scope.has_project(index);
    let (tone, state) = match context.scope.commits_of(index) {
        _ if !counts => (Tone::Problem, "left out".into()),
        Some(commits) => (Tone::Problem, commits.describe()),
        None => (Tone::Quiet, text::count(project.size(), project.revision_noun())),
    };
    let mut line = Line::from(vec![
        canvas.span(Tone::Plain, if counts { "[x] " } else { "[ ] " }),
        canvas.name(Tone::Strong, &project.name, NAME_WIDTH),
        canvas.span(tone, format!(" {state}")),
    ]);
    if project.is_for_teaching {
        line.push_span(canvas.span(Tone::Quiet, "; for teaching, so in no average"));
    }
    line
}
