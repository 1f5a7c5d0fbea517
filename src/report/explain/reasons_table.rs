//! The reasons for a selection as a table, for scripts.

use super::commit::CommitReport;
use crate::report::table::{Table, push_row};
use crate::report::wording;
use crate::select::{Reason, Technique, TestSelection};
use crate::study::Named;

impl CommitReport<'_> {
    /// An empty table with the columns that [`Self::add_reasons`] fills.
    pub fn reasons_table() -> Table {
        Table::new(&[
            "project",
            "commit",
            "suite",
            "technique",
            "test",
            "selected",
            "cause",
            "dependency",
            "subject",
            "change",
            "reason",
            "file",
            "line",
            "test_methods",
            "call_path",
        ])
    }

    /// A row for each reason, or one row that says why there is none.
    pub fn add_reasons(
        &self,
        table: &mut Table,
        test_selection: &TestSelection,
        technique: Technique,
    ) {
        let mut reasons: Vec<Option<Reason>> = Vec::new();
        if self.suite.derives(technique) {
            reasons.extend(test_selection.reasons(technique).map(Some));
        }
        if reasons.is_empty() {
            reasons.push(None);
        }
        let has_paths = self.suite.call_paths.contains_key(&self.position);
        let mut entries = if has_paths { self.entries(test_selection) } else { Vec::new() };
        entries.retain(|entry| entry.call_path.is_some());
        for reason in reasons {
            let entry =
                entries.iter().find(|it| Some(it.change) == reason.and_then(Reason::change));
            let cases = entry
                .and_then(|entry| entry.call_path)
                .map(|path| path.cases.iter().map(|case| &**case).collect::<Vec<_>>().join("; "));
            let change = reason.and_then(Reason::change).map(|index| &self.changes()[index]);
            let (file, line) = change.map(|change| self.diff().place(change)).unwrap_or_default();
            push_row!(
                table,
                &*self.project.name,
                self.revision(),
                &*self.suite.name,
                technique.name(),
                &*test_selection.test,
                self.knows(technique).then(|| test_selection.is_selected(technique)),
                reason.map(|reason| reason.cause().name()),
                change.map(|change| &*change.subject.name),
                change.map(|change| self.wording().changed_thing(change)),
                change.map(wording::kind_of_change),
                reason.map_or_else(
                    || self.summarise_decision(test_selection, technique),
                    |reason| self.sentence(test_selection, technique, reason)
                ),
                file,
                line.map(u64::from),
                cases,
                entry.and_then(|entry| self.path_in_one_line(entry)),
            );
        }
    }
}
