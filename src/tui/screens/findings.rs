//! The panes that the Overview has under its table: the project's history, and what stands out.

use ratatui::layout::Rect;

use crate::report::{self, Finding, Focus, Tone, Topic};
use crate::text;
use crate::tui::canvas::{Canvas, Pane, padded};
use crate::tui::choice::Choice;
use crate::tui::widgets::{List, Timeline};

#[derive(Default)]
pub struct Findings {
    pub all: Vec<Finding>,
    pub list: List,
    extent: String,
    made_for: Option<Focus>,
}

impl Findings {
    pub fn forget(&mut self) {
        self.made_for = None;
    }

    /// The findings are on the same terms as the table of `topic` above them.
    pub fn follow(&mut self, topic: &Topic, choice: &Choice<'_>) {
        if self.made_for.replace(choice.focus) == Some(choice.focus) {
            return;
        }
        let project = choice.project();
        self.all = report::findings(&topic.on_own_terms(choice));
        for finding in &mut self.all {
            finding.evidence.is_on_published_terms = (topic.is_compared_with_paper)(choice);
        }
        self.list.cursor = self.list.cursor.min(self.all.len().saturating_sub(1));
        let dates =
            [project.revisions.first(), project.revisions.last()].map(|end| report::date(end?));
        let dates =
            dates[0].as_ref().zip(dates[1].as_ref()).map(|(from, to)| format!(", {from} to {to}"));
        let commits = text::count(project.revisions.len(), "commit");
        self.extent = format!(
            "{}, {}: {commits}{}",
            project.name,
            choice.technique().name(),
            dates.unwrap_or_default()
        );
    }

    pub fn draw_history(&self, canvas: &mut Canvas<'_>, area: Rect, choice: &Choice<'_>) {
        let inside = canvas.boxed(area, &self.extent, false);
        Timeline::whole(choice).draw(canvas, padded(inside));
        canvas.caption(
            inside,
            &choice.project().description.as_deref().unwrap_or_default().trim().replace('\n', " "),
        );
    }

    pub fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect, choice: &Choice<'_>, focus: Pane) {
        let inside = canvas.pane(
            area,
            Pane::Findings,
            &format!("What stands out in {}", choice.project().name),
            focus,
        );
        if self.all.is_empty() {
            let words = match choice.series().knows(choice.technique()) {
                true => "Nothing: no commit after the first selects a test.",
                false => "Selections are not recorded. Commits lists the tests.",
            };
            canvas.line(padded(inside), canvas.span(Tone::Quiet, words));
        }
        let (all, width) = (&self.all, usize::from(inside.width).saturating_sub(List::MARGINS));
        self.list.draw(canvas, inside, (Pane::Findings, focus), all.len(), |canvas, index| {
            canvas.cut(Tone::Plain, &all[index].sentence, width).into()
        });
        if all.len() > inside.height.into() {
            canvas.caption(inside, &self.list.place(all.len()));
        }
    }
}
