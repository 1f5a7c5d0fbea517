//! Pages on what is selected in a history, and on the dependencies and the coverage behind that.

pub mod change_kinds;
pub mod clusters;
pub mod compare;
pub mod coverage;
pub mod dependencies;
pub mod dependency_spread;
pub mod end_to_end;
pub mod extra_selections;
pub mod history;
pub mod hot_spots;
pub mod inputs;
pub mod pairs;
pub mod savings;
