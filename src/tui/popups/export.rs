//! Asks in which format to save what is shown.

use anyhow::{Context, Result};
use ratatui::layout::Rect;

use crate::report::{Chart, Format, Picture, Table, Tone};
use crate::tui::action::Motion;
use crate::tui::app::Effect;
use crate::tui::canvas::{Canvas, Pane};
use crate::tui::widgets::List;

const LABEL_WIDTH: usize = 18;

/// Each with the name of its file, less the extension.
pub struct Content {
    pub table: (String, Table),
    pub chart: Option<(String, Chart)>,
}

pub struct Export {
    content: Content,
    kinds: Vec<Kind>,
    pub list: List,
}

#[derive(Clone, Copy)]
enum Kind {
    Figure(Picture),
    Table(Format),
}

impl Export {
    pub fn new(content: Content) -> Self {
        let figures =
            Picture::ALL.iter().filter(|_| content.chart.is_some()).map(|it| Kind::Figure(*it));
        let tables = [Format::Csv, Format::Json, Format::Markdown, Format::Latex, Format::Text]
            .map(Kind::Table);
        Self { kinds: figures.chain(tables).collect(), content, list: List::default() }
    }

    pub fn shift(&mut self, motion: Motion) {
        self.list.shift(motion, self.kinds.len());
    }

    fn name(&self, kind: Kind) -> (&str, &'static str) {
        match (kind, &self.content.chart) {
            (Kind::Figure(picture), chart) => {
                (chart.as_ref().map_or("", |(stem, _)| stem), picture.name())
            }
            (Kind::Table(format), _) => (&self.content.table.0, format.extension()),
        }
    }

    pub fn save(&self) -> Result<Effect> {
        let kind = self.kinds[self.list.cursor];
        let content = match kind {
            Kind::Figure(picture) => {
                self.content.chart.as_ref().context("there is no chart")?.1.picture(picture)?
            }
            Kind::Table(format) => self.content.table.1.formatted(format).into_bytes(),
        };
        let (stem, extension) = self.name(kind);
        Ok(Effect::Save { stem: stem.into(), extension, content })
    }

    pub fn size(&self) -> (u16, u16) {
        let names = self.kinds.iter().map(|kind| self.name(*kind).0.len() + ".json".len());
        ((List::MARGINS + LABEL_WIDTH + names.max().unwrap_or(0)) as u16, self.kinds.len() as u16)
    }

    pub fn draw(&mut self, canvas: &mut Canvas<'_>, inside: Rect) {
        let room = usize::from(inside.width).saturating_sub(List::MARGINS + LABEL_WIDTH);
        let mut list = std::mem::take(&mut self.list);
        list.draw(canvas, inside, (Pane::Popup, Pane::Popup), self.kinds.len(), |canvas, index| {
            let label = match self.kinds[index] {
                Kind::Figure(picture) => format!("Figure, {}", picture.name().to_uppercase()),
                Kind::Table(Format::Markdown) => "Table, Markdown".into(),
                Kind::Table(Format::Latex) => "Table, LaTeX".into(),
                Kind::Table(Format::Text) => "Table, text".into(),
                Kind::Table(format) => format!("Table, {}", format.name().to_uppercase()),
            };
            let (stem, extension) = self.name(self.kinds[index]);
            vec![
                canvas.name(Tone::Strong, &label, LABEL_WIDTH),
                canvas.name(Tone::Quiet, &format!("{stem}.{extension}"), room),
            ]
            .into()
        });
        self.list = list;
    }
}
