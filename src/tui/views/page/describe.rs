//! Puts the cell under a page's cursor into words: briefly for the caption, and at length on request.

use super::PageView;
use crate::report::pages::{dependencies, pairs};
use crate::report::{Cell, Chart, Column, Detail, Prose, Tone, Value};
use crate::tui::widgets::chart;

/// A text that is longer than this may have been cut in its column.
const MAX_UNCUT_LENGTH: usize = 16;

impl PageView {
    pub(super) fn question(&self) -> Prose {
        let mut prose = Prose::default();
        if !self.spec.question.is_empty() {
            prose.say(Tone::Selected, self.spec.question);
        }
        prose
    }

    pub(super) fn question_and_answer(&self) -> Prose {
        let mut prose = self.question();
        if !self.answer.is_empty() {
            prose.say(Tone::Strong, &self.answer);
        }
        prose
    }

    /// Says what the cell under the cursor is about, which at the far end of a row is easy to lose.
    pub(super) fn cursor_caption(&self) -> Option<String> {
        let row = self.grid.row()?;
        let (cell, column) = self.grid.cell()?;
        if let Some(chart) = &self.chart {
            if let Some(caption) = chart::describe(chart, self.grid.cursor_cell()) {
                return Some(caption);
            }
            if self.is_scatter() {
                return self.scatter_caption(chart);
            }
        }
        if cell.sample.is_some() && cell.value.is_known() {
            let spread = self.spread_of(cell, column).unwrap_or_default();
            return Some(format!("{}: {}{spread}", column.label(), cell.value.show(column.unit)));
        }
        long_text(cell).or_else(|| row.cells.iter().find_map(long_text))
    }

    fn scatter_caption(&self, chart: &Chart) -> Option<String> {
        let (cursor_row, _) = self.grid.cursor_cell()?;
        let mark = chart.marks().find(|mark| matches!(mark.cell, (row, _) if row == cursor_row))?;
        let commit = self.grid.row()?.cells[0].value.show(self.grid.table.columns[0].unit);
        Some(format!(
            "commit {commit}: {} against {}",
            chart.unit.show(mark.x),
            chart.unit.show(mark.y?)
        ))
    }

    /// Returns the end of a caption: the cell's interval or, for too few projects, their range.
    fn spread_of(&self, cell: &Cell, column: &Column) -> Option<String> {
        let sample = cell.sample.as_ref()?;
        let show = |(low, high)| format!("{} to {}", column.unit.show(low), column.unit.show(high));
        if let Some(interval) = sample.interval() {
            Some(format!(", 95% interval {}", show(interval)))
        } else if self.is_on_average() && sample.size() > 1 {
            Some(format!("; its {} projects range from {}", sample.size(), show(sample.range()?)))
        } else {
            None
        }
    }

    /// Whether the cursor is on an average over projects.
    fn is_on_average(&self) -> bool {
        self.grid.link().is_some_and(|link| matches!(link.detail, Detail::Average(..)))
    }

    /// Explains the measure under the cursor, and then what the page shows.
    pub(super) fn explain(&self) -> Prose {
        let mut prose = Prose::default();
        if self.is_scatter() {
            for column in pairs::statistics_columns() {
                prose
                    .paragraph()
                    .lead(Tone::Selected, format!("{:<8}", column.heading))
                    .text(Tone::Plain, column.meaning);
            }
        } else if let Some((cell, column)) = self.grid.cell()
            && !column.meaning.is_empty()
        {
            self.explain_cell(&mut prose, cell, column);
        }
        prose.gap();
        let citation =
            self.spec.citation().map(|citation| format!(", as {citation}")).unwrap_or_default();
        prose.say(Tone::Quiet, format!("This view shows {}{citation}.", self.spec.about));
        prose
    }

    fn explain_cell(&self, prose: &mut Prose, cell: &Cell, column: &Column) {
        prose
            .paragraph()
            .text(Tone::Selected, column.label())
            .text(Tone::Strong, format!("  {}", cell.value.show(column.unit)));
        prose.say(Tone::Plain, column.meaning);

        let Some(sample) = &cell.sample else { return };
        let Some((low, high)) = sample.interval() else { return };
        let parts = match self.grid.link().and_then(|link| link.route.page()) {
            _ if self.is_on_average() => "projects",
            Some(spec) if *spec == dependencies::BY_TEST => "tests",
            _ => "commits",
        };
        let sentence = format!(
            "95% interval: {} to {}, by a seeded bootstrap over its {} {parts}.",
            column.unit.show(low),
            column.unit.show(high),
            sample.size()
        );
        prose.gap();
        prose.say(Tone::Plain, sentence);
    }
}

/// Returns the cell's whole text if the table is likely to show only a part of it.
fn long_text(cell: &Cell) -> Option<String> {
    match &cell.value {
        Value::Short { full, short } if full.starts_with(short) => None,
        Value::Short { full, .. } | Value::Text(full) if full.len() > MAX_UNCUT_LENGTH => {
            Some(full.clone())
        }
        _ => None,
    }
}
