//! What a table's column is called, what it means, and how its numbers read.

use crate::select::Technique;
use crate::text;

/// The unit of measure says what a column's numbers are, and so how they are written.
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
    /// Writes the value briefly, for a screen or a chart.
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

    /// The unit as it follows a heading or an axis's label.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Percent => " (%)",
            Self::Milliseconds => " (ms)",
            _ => "",
        }
    }
}

/// A column has a name for scripts, a heading for people, and a sentence that says what it means.
#[derive(Debug, Clone, Default)]
pub struct Column {
    /// The name that CSV and JSON have.
    pub name: String,
    /// The name that people see, under the `group` that neighbouring columns may share.
    pub heading: String,
    pub group: String,
    pub unit: UnitOfMeasure,
    pub meaning: &'static str,
    /// The suite whose colour it has.
    pub suite: Option<String>,
    /// Whether its cells can hold the names of suites, for which people get words.
    pub names_suites: bool,
    pub has_bars: bool,
    /// Whether only CSV and JSON have it, and the formats that people read leave it out.
    pub is_for_scripts_only: bool,
    /// Whether only the explorer has it, and `report` leaves it out.
    pub is_for_screens_only: bool,
}

impl Column {
    pub fn text(name: &str) -> Self {
        Self { names_suites: name == "suite", ..Self::new(name, UnitOfMeasure::None, "") }
    }

    /// A column of text that can name suites, although it is not called `suite`.
    pub fn of_suites(name: &str) -> Self {
        Self { names_suites: true, ..Self::text(name) }
    }

    /// The five figures of a box plot.
    pub fn of_spread(unit: UnitOfMeasure) -> [Self; 5] {
        let suffix = if unit == UnitOfMeasure::Percent { "_pct" } else { "" };
        let column = |name: &str, meaning| Self::new(&format!("{name}{suffix}"), unit, meaning);
        [
            column("min", "The least of the values.").headed("least"),
            column("lower_quartile", "A quarter of the values are at most this.").headed("Q1"),
            column("median", "Half of the values are at most this."),
            column("upper_quartile", "Three quarters of the values are at most this.").headed("Q3"),
            column("max", "The greatest of the values.").headed("most"),
        ]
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

    /// The column of a table with averages or totals that says how many projects they rest on.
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

    /// Makes it one of several columns that differ in their group only.
    pub fn under(self, group: &str) -> Self {
        Self { name: format!("{group}_{}", self.name), ..self.grouped(group) }
    }

    /// A copy for each technique, grouped under this one's heading.
    pub fn for_each_technique(self, techniques: &[Technique]) -> Vec<Self> {
        let one = |technique: &Technique| {
            self.clone().under(technique.name()).grouped(&self.heading).headed(technique.name())
        };
        techniques.iter().map(one).collect()
    }

    /// A column that says whether the technique selects the row's test.
    pub fn flag(technique: &Technique) -> Self {
        Self::text(technique.name())
    }

    pub fn grouped(self, group: &str) -> Self {
        Self { group: group.into(), ..self }
    }

    pub fn with_bars(self) -> Self {
        Self { has_bars: true, ..self }
    }

    /// The group and the heading in one line.
    pub fn label(&self) -> String {
        format!("{} {}", self.group, self.heading).trim().into()
    }
}
