//! The panes that the Overview has under its table: the project's history, and what stands out.

use ratatui::layout::Rect;

use crate::report::{self, Finding, Focus, PageSpec, Tone};
use crate::text;
use crate::tui::context::ViewContext;
use crate::tui::drawing::canvas::{Canvas, Pane, padded};
use crate::tui::widgets::{List, SelectionTimeline};

/// The sentences on what stands out in the project in focus, each with a link to its evidence.
#[derive(Default)]
pub struct Findings {
    pub all: Vec<Finding>,
    pub list: List,
    history_title: String,
    /// The focus that the findings were computed for, or `None` if they are out of date.
    made_for: Option<Focus>,
}

impl Findings {
    pub fn invalidate(&mut self) {
        self.made_for = None;
    }

    /// Recomputes the findings if they are out of date, on the same terms as the table of `spec`
    /// above them.
    pub fn update(&mut self, spec: &PageSpec, context: &ViewContext<'_>) {
        if self.made_for == Some(context.focus) {
            return;
        }
        self.made_for = Some(context.focus);
        let project = context.project();
        self.all = report::findings(&spec.on_own_terms(context));
        for finding in &mut self.all {
            finding.evidence.is_on_published_terms = (spec.is_compared_with_paper)(context);
        }
        self.list.cursor = self.list.cursor.min(self.all.len().saturating_sub(1));
        let commits = text::count(project.revisions.len(), "commit");
        self.history_title = format!("{}, {}: {commits}", project.name, context.technique().name());
        if let Some(from) = project.revisions.first().and_then(report::date)
            && let Some(to) = project.revisions.last().and_then(report::date)
        {
            self.history_title.push_str(&format!(", {from} to {to}"));
        }
    }

    pub fn draw_history(&self, canvas: &mut Canvas<'_>, area: Rect, context: &ViewContext<'_>) {
        let inside = canvas.boxed(area, &self.history_title, false);
        SelectionTimeline::whole(context).draw(canvas, padded(inside));
        canvas.caption(
            inside,
            &context.project().description.as_deref().unwrap_or_default().trim().replace('\n', " "),
        );
    }

    pub fn draw(
        &mut self,
        canvas: &mut Canvas<'_>,
        area: Rect,
        context: &ViewContext<'_>,
        focus: Pane,
    ) {
        let inside = canvas.pane(
            area,
            Pane::Findings,
            &format!("What stands out in {}", context.project().name),
            focus,
        );
        if self.all.is_empty() {
            let message = if context.series().knows(context.technique()) {
                "Nothing: no commit after the first selects a test."
            } else {
                "Selections are not recorded. Commits lists the tests."
            };
            canvas.line(padded(inside), canvas.span(Tone::Quiet, message));
        }
        let (all, width) = (&self.all, usize::from(inside.width).saturating_sub(List::MARGINS));
        self.list.draw(canvas, inside, Pane::Findings, focus, all.len(), |canvas, index| {
            canvas.cut(Tone::Plain, &all[index].sentence, width).into()
        });
        if all.len() > inside.height.into() {
            canvas.caption(inside, &self.list.cursor_label(all.len()));
        }
    }
}
