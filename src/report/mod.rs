//! Tables, charts and explanations, built once and shown alike by the commands and the explorer.
//!
//! An [`Analysis`] remembers the measurements of a study, and a [`Query`] says which project, suite
//! and technique are in focus. Each [`PageSpec`] in [`pages`] answers a query with a [`Page`]: a
//! table, and perhaps a chart of its cells. A cell can hold a [`Link`] to another page, so those
//! types refer to each other. [`CommitReport`] explains a single commit.

mod across_projects;
mod analysis;
mod bundle;
mod chart;
mod csv_export;
mod explain;

mod grain;
mod inputs;
mod listings;
mod measure;
mod page;
pub mod pages;
mod prose;
pub mod published;
mod query;
mod release_filter;
mod scope;
mod screen;
mod share;
mod table;
mod terms;
mod views;
mod wording;

pub use analysis::{
    Analysis, Narrowed, ProjectIndex, STANDARD_TECHNIQUES, SuiteIndex, techniques, usual_techniques,
};
pub use bundle::{BundleContents, bundle};
pub use chart::code_map::{Band, CodeMap, MapRow, Shade};
pub use chart::figure::{FigureOptions, FigureSize, Length, Picture};
pub use chart::palette::Hue;
pub use chart::trade_off::CostScale;
pub use chart::{Chart, Mark, Panel, Shape, share_scale, ticks, whole_percent};
pub use csv_export::export_csv;
pub use explain::commit::{ChangeRow, CommitReport};
pub use explain::headline::Headline;
pub use explain::outline::{Outline, OutlineLine, SourcePlace};
pub use explain::range::RangeReport;
#[cfg(test)]
pub use explain::tests::demo_with_call_path;
pub use listings::{ListingScope, groups, selections};
#[cfg(test)]
pub use page::Page;
pub use page::{NO_COMMITS, PageArgument, PageSpec, ProjectKinds};
pub use pages::claims::claim;
pub use pages::measures::of_ratio;
#[cfg(test)]
pub use pages::tests::with_standard_techniques;
pub use prose::{Paragraph, Prose, Tone};
pub use query::{Detail, Focus, Link, Query, Route, WhichFaults};
pub use release_filter::ReleaseFilter;
pub use scope::{Scope, parse_commit_range};
pub use screen::Screen;
pub use share::{share, share_steps};
pub use table::best::Contest;
pub use table::column::{Column, UnitOfMeasure};
pub use table::format::Format;
pub(crate) use table::push_row;
pub use table::{Cell, Row, Table, Value};
pub use wording::{
    SuiteLabels, Wording, date, file_name, file_stem, fill_caption, full_location, ignoring,
};
