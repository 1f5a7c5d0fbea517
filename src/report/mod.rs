//! Tables and explanations, built once and shown alike by the commands and the explorer.

mod commit;
mod evidence;
mod findings;
mod format;
mod listings;
mod measures;
mod prose;
mod table;
mod why;
mod wording;

pub use commit::{ChangeRow, CommitReport};
pub use findings::{Finding, findings};
pub use format::Format;
pub use listings::{LISTINGS, RATIOS, Scope, Span, contents, groups, selections, summary};
pub use prose::{Paragraph, Prose, Tone};
pub use wording::{date, short_name};
