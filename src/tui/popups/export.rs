//! Asks in which format to save what is shown.

use anyhow::{Context, Result};
use ratatui::layout::Rect;

use crate::report::{Chart, Format, Picture, Table, Tone};
use crate::study::Named;
use crate::tui::drawing::canvas::{Canvas, Pane};
use crate::tui::input::action::Motion;
use crate::tui::widgets::List;

const LABEL_WIDTH: usize = 18;

/// The table and the chart that a view offers for saving. A stem is a file's name without its
/// extension.
#[derive(Default)]
pub struct ExportContent {
    pub table: Table,
    pub table_stem: String,
    pub chart: Option<Chart>,
    pub chart_stem: String,
}

/// A list of the formats in which the view can be saved.
pub struct ExportPopup {
    content: ExportContent,
    kinds: Vec<ExportFormat>,
    pub list: List,
}

/// One row of the list: the chart or the table, in one file format.
#[derive(Clone, Copy)]
enum ExportFormat {
    Figure(Picture),
    Table(Format),
}

/// A table or a chart that the user has asked to save, and that is not yet in its format.
pub struct FileToSave {
    pub stem: String,
    content: ExportContent,
    kind: ExportFormat,
}

impl FileToSave {
    pub fn extension(&self) -> &'static str {
        self.kind.extension()
    }

    /// Formats the table or draws the chart, which can take a while.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        match self.kind {
            ExportFormat::Figure(picture) => {
                self.content.chart.as_ref().context("there is no chart")?.picture(picture)
            }
            ExportFormat::Table(format) => Ok(self.content.table.formatted(format).into_bytes()),
        }
    }
}

impl ExportFormat {
    fn extension(self) -> &'static str {
        match self {
            Self::Figure(picture) => picture.name(),
            Self::Table(format) => format.extension(),
        }
    }
}

impl ExportPopup {
    pub fn new(content: ExportContent) -> Self {
        let mut kinds = Vec::new();
        if content.chart.is_some() {
            kinds.extend(Picture::ALL.iter().copied().map(ExportFormat::Figure));
        }
        let table_formats =
            [Format::Csv, Format::Json, Format::Markdown, Format::Latex, Format::Text];
        kinds.extend(table_formats.map(ExportFormat::Table));
        Self { kinds, content, list: List::default() }
    }

    pub fn shift(&mut self, motion: Motion) {
        self.list.shift(motion, self.kinds.len());
    }

    fn stem_and_extension(&self, kind: ExportFormat) -> (&str, &'static str) {
        match kind {
            ExportFormat::Figure(_) => (&self.content.chart_stem, kind.extension()),
            ExportFormat::Table(_) => (&self.content.table_stem, kind.extension()),
        }
    }

    /// Gives up the content, to be saved in the format under the cursor.
    pub fn take_file(&mut self) -> FileToSave {
        let kind = self.kinds[self.list.cursor];
        let stem = self.stem_and_extension(kind).0.to_owned();
        FileToSave { stem, kind, content: std::mem::take(&mut self.content) }
    }

    pub fn size(&self) -> (u16, u16) {
        let names = self.kinds.iter().map(|kind| {
            let (stem, _) = self.stem_and_extension(*kind);
            stem.len() + ".json".len()
        });
        ((List::MARGINS + LABEL_WIDTH + names.max().unwrap_or(0)) as u16, self.kinds.len() as u16)
    }

    pub fn draw(&mut self, canvas: &mut Canvas<'_>, inside: Rect) {
        let room = usize::from(inside.width).saturating_sub(List::MARGINS + LABEL_WIDTH);
        let mut list = std::mem::take(&mut self.list);
        list.draw(canvas, inside, Pane::Popup, Pane::Popup, self.kinds.len(), |canvas, index| {
            let label = match self.kinds[index] {
                ExportFormat::Figure(picture) => {
                    format!("Figure, {}", picture.name().to_uppercase())
                }
                ExportFormat::Table(Format::Markdown) => "Table, Markdown".into(),
                ExportFormat::Table(Format::Latex) => "Table, LaTeX".into(),
                ExportFormat::Table(Format::Text) => "Table, text".into(),
                ExportFormat::Table(format) => format!("Table, {}", format.name().to_uppercase()),
            };
            let (stem, extension) = self.stem_and_extension(self.kinds[index]);
            vec![
                canvas.name(Tone::Strong, &label, LABEL_WIDTH),
                canvas.name(Tone::Quiet, &format!("{stem}.{extension}"), room),
            ]
            .into()
        });
        self.list = list;
    }
}
