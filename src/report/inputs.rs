//! What a technique has to go by: the changes of a commit, and all that each test used. The tables
//! of `report` and the files of the CSV export get their rows here.

use super::table::Cell;
use super::wording;
use crate::measure::{CodeLocation, KindOfChange};
use crate::select;
use crate::study::{Cause, Named, Position, Project, Suite};

/// The columns that name a class, a member, a file, a library or a setting. They are the same in
/// both tables, so that a script can join them.
pub const LOCATION_COLUMNS: [&str; 4] = ["dependency", "member", "kind", "scope"];
/// The columns that follow them in a table of changes.
pub const CHANGE_COLUMNS: [&str; 3] = ["change", "category", "seen_by_loading"];

pub fn location_cells(location: &CodeLocation) -> [Cell; 4] {
    let dependency = &location.dependency;
    let member = location.member.as_ref().map_or("", |(_, name)| name);
    [&*dependency.name, member, dependency.kind.name(), &dependency.scope].map(Cell::from)
}

/// The cells of each change at the revision, as far as the suite can tell.
pub fn change_rows(project: &Project, suite: &Suite, position: Position) -> Vec<Vec<Cell>> {
    let mut rows = Vec::new();
    for change in select::changes(project, suite, position) {
        let location = match &change.member {
            Some(member) => CodeLocation::member(&change.subject, member.kind, &member.name),
            None => CodeLocation::whole(&change.subject),
        };
        let mut cells = Vec::from(location_cells(&location));
        cells.push(wording::kind_of_change(&change).into());
        cells.push(KindOfChange::of(project, position, &change).name().into());
        cells.push(change.concerns(Cause::Loaded).into());
        rows.push(cells);
    }
    rows
}
