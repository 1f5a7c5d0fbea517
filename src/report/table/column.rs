//! What a table's column is called, what it means, and how its numbers read.

use crate::select::Technique;
use crate::text;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum UnitOfMeasure {
    #[default]
    None,
    Count,
    Percent,
    Milliseconds,
    /// Between -1 and 1.
    Coefficient,
    Probability,
}

impl UnitOfMeasure {
    /// Briefly, for a screen or a chart.
    pub fn show(self, value: f64) -> String {
        match self {
            Self::Percent => text::percent(Some(value), 1),
            Self::Milliseconds if value < 100.0 && value.fract() != 0.0 => format!("{value:.1} ms"),
            Self::Milliseconds => text::duration(value as u64),
            Self::Coefficient => format!("{value:.2}"),
            Self::Probability if value < 0.001 => "<0.001".into(),
            Self::Probability => format!("{value:.3}"),
            Self::None | Self::Count if value.fract() == 0.0 => value.to_string(),
            Self::None | Self::Count => format!("{value:.1}"),
        }
    }

    /// Follows a heading or an axis's label.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Percent => " (%)",
            Self::Milliseconds => " (ms)",
            _ => "",
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Column {
    /// For scripts.
    pub name: String,
    /// For people, under a `group` that neighbours share, if any.
    pub heading: String,
    pub group: String,
    pub unit: UnitOfMeasure,
    pub meaning: &'static str,
    /// The suite whose colour it has.
    pub suite: Option<String>,
    pub has_bars: bool,
    /// Whether only CSV and JSON have it, and the formats that people read leave it out.
    pub is_for_scripts_only: bool,
}

impl Column {
    pub fn text(name: &str) -> Self {
        Self::new(name, UnitOfMeasure::None, "")
    }

    pub fn count(name: &str, meaning: &'static str) -> Self {
        Self::new(name, UnitOfMeasure::Count, meaning)
    }

    pub fn percent(name: &str, meaning: &'static str) -> Self {
        Self::new(name, UnitOfMeasure::Percent, meaning)
    }

    pub fn time(name: &str, meaning: &'static str) -> Self {
        Self::new(name, UnitOfMeasure::Milliseconds, meaning)
    }

    pub fn position() -> Self {
        Self::count("position", "The commit's place in the history, from 1.").headed("#")
    }

    /// For a table with averages or totals.
    pub fn projects() -> Self {
        Self::count("projects", "The number of projects that the row's figures rest on.")
    }

    pub fn new(name: &str, unit: UnitOfMeasure, meaning: &'static str) -> Self {
        let heading = name.trim_end_matches("_pct").trim_end_matches("_ms").replace('_', " ");
        Self { name: name.into(), heading, unit, meaning, ..Self::default() }
    }

    pub fn headed(self, heading: &str) -> Self {
        Self { heading: heading.into(), ..self }
    }

    /// One of several columns that differ in their group only.
    pub fn under(self, group: &str) -> Self {
        Self { name: format!("{group}_{}", self.name), ..self.grouped(group) }
    }

    /// One for each technique, under this one's heading.
    pub fn for_each(self, techniques: &[Technique]) -> Vec<Self> {
        let one = |technique: &Technique| {
            self.clone().under(technique.name()).grouped(&self.heading).headed(technique.name())
        };
        techniques.iter().map(one).collect()
    }

    /// Whether the technique selects the row's test.
    pub fn flag(technique: &Technique) -> Self {
        Self::text(technique.name())
    }

    pub fn grouped(self, group: &str) -> Self {
        Self { group: group.into(), ..self }
    }

    pub fn with_bars(self) -> Self {
        Self { has_bars: true, ..self }
    }

    pub fn label(&self) -> String {
        format!("{} {}", self.group, self.heading).trim().into()
    }
}
