//! Which values of a table are the best, for the tables whose figures have a better direction.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow, ensure};

use super::column::Column;
use super::{Row, Table};
use crate::select::Technique;
use crate::text;
use Better::{Higher, Lower};
use Rivals::{SuitesInColumn, SuitesInRow, TechniquesInColumn, TechniquesInRow};

/// This says which end of a measure is the better one.
#[derive(Clone, Copy, PartialEq)]
enum Better {
    Lower,
    Higher,
}

/// The rivals are the cells among which one is the best. They differ in one thing only.
#[derive(Clone, Copy)]
enum Rivals {
    /// The cells of a row whose columns differ only in their suite.
    SuitesInRow,
    TechniquesInRow,
    /// The cells of a column whose rows agree in these other columns, and so differ only in their
    /// suite.
    SuitesInColumn(&'static [&'static str]),
    TechniquesInColumn(&'static [&'static str]),
}

/// A contest says what is compared in some tables, and which values win.
pub struct Contest {
    tables: &'static [&'static str],
    rivals: Rivals,
    /// How the names of the compared columns end, and which of their values are better.
    measures: &'static [(&'static str, Better)],
}

/// Other tables list or describe things, or a larger or smaller figure there is no merit. For
/// example, a suite that often selects nothing may be precise, or may be blind.
const CONTESTS: &[Contest] = &[
    Contest { tables: &["answer"], rivals: SuitesInColumn(&[]), measures: &[("_pct", Lower)] },
    Contest {
        tables: &["spread"],
        rivals: SuitesInColumn(&["technique"]),
        measures: &[("median_pct", Lower)],
    },
    Contest {
        tables: &["headline", "ratios", "variants", "unions"],
        rivals: SuitesInRow,
        measures: &[("", Lower)],
    },
    Contest {
        tables: &["overview"],
        rivals: SuitesInColumn(&["project", "technique"]),
        measures: &[("ratio_pct", Lower), ("time_share_pct", Lower)],
    },
    Contest {
        tables: &["savings"],
        rivals: SuitesInColumn(&["project"]),
        measures: &[("spared_pct", Higher), ("ratio_pct", Lower), ("time_share_pct", Lower)],
    },
    Contest {
        tables: &["dependencies"],
        rivals: SuitesInRow,
        measures: &[("dependencies_mean", Lower)],
    },
    Contest {
        tables: &["suite-coverage", "variant-coverage", "union-coverage"],
        rivals: SuitesInRow,
        measures: &[("coverage_pct", Higher)],
    },
    Contest {
        tables: &["coverage"],
        rivals: SuitesInColumn(&["project"]),
        measures: &[("coverage_pct", Higher)],
    },
    Contest {
        tables: &["precision", "precision-adequate", "precision-random"],
        rivals: TechniquesInRow,
        measures: &[("selected_pct", Lower)],
    },
    Contest { tables: &["costs"], rivals: TechniquesInRow, measures: &[("_ms", Lower)] },
    Contest {
        tables: &["safety"],
        rivals: TechniquesInColumn(&["project", "suite", "commits"]),
        measures: &[("inclusiveness_pct", Higher), ("waste_pct", Lower)],
    },
];

/// A place is the row and the column of a cell.
pub type Place = (usize, usize);

impl Contest {
    /// The contest in the table of that name. Fails if it has no better direction.
    pub fn of(table_name: &str) -> Result<&'static Self> {
        CONTESTS.iter().find(|contest| contest.tables.contains(&table_name)).ok_or_else(|| {
            anyhow!(
                "{table_name} has no best value, as it compares no suites or techniques by a measure \
                 with a better direction; these tables have one: {}",
                Self::table_names().collect::<Vec<_>>().join(", ")
            )
        })
    }

    pub fn table_names() -> impl Iterator<Item = &'static str> {
        CONTESTS.iter().flat_map(|contest| contest.tables).copied()
    }

    /// Writes the table as LaTeX, with its best values in bold and a note that says so. Fails if no
    /// value has a rival.
    pub fn marked_latex(&self, table: Table) -> Result<String> {
        let mut table = table.for_people();
        let best = self.best(&table);
        ensure!(
            !best.is_empty(),
            "no value is the best, as that takes measured figures of two {}",
            self.rivals.plural()
        );
        table.notes.push(self.describe(&table, &best));
        Ok(table.latex_with_bold(&best))
    }

    /// The cells that none of their rivals beats.
    ///
    /// Values are compared as they are printed, since a reader could not see why only one of two
    /// equal numbers is bold. A value that is unknown or published takes no part, and one that is
    /// left without a rival wins nothing.
    fn best(&self, table: &Table) -> BTreeSet<Place> {
        let mut groups: BTreeMap<Vec<String>, Vec<(Place, f64)>> = BTreeMap::new();
        for (column_index, column) in table.columns.iter().enumerate() {
            let Some(better) = self.better_in(column) else { continue };
            for (row_index, row) in table.rows.iter().enumerate() {
                if !row.is_published
                    && let Some(value) = row.cells[column_index].value.number()
                    && let Some(group) = self.rivals.group(table, (row_index, column_index))
                {
                    let printed: f64 = format!("{value:.2}").parse().unwrap_or(value);
                    let cost = if better == Lower { printed } else { -printed };
                    groups.entry(group).or_default().push(((row_index, column_index), cost));
                }
            }
        }
        let mut best = BTreeSet::new();
        for rivals in groups.values().filter(|rivals| rivals.len() > 1) {
            let least = rivals.iter().map(|(_, cost)| *cost).fold(f64::INFINITY, f64::min);
            best.extend(rivals.iter().filter(|(_, cost)| *cost == least).map(|(place, _)| *place));
        }
        best
    }

    fn better_in(&self, column: &Column) -> Option<Better> {
        let measure = self.measures.iter().find(|(ending, _)| column.name.ends_with(ending));
        measure.map(|(_, better)| *better)
    }

    /// The note under the table, such as "Bold: the best of the suites (lowest)."
    fn describe(&self, table: &Table, best: &BTreeSet<Place>) -> String {
        let marked = || best.iter().map(|(_, column)| &table.columns[*column]);
        let higher = marked().filter(|column| self.better_in(column) == Some(Higher));
        let direction = match higher.clone().count() {
            0 => "lowest".into(),
            count if count == best.len() => "highest".into(),
            _ => {
                let name =
                    |it: &Column| if it.group.is_empty() { it.label() } else { it.group.clone() };
                let names = Vec::from_iter(higher.map(name).collect::<BTreeSet<_>>());
                format!("highest for {}, otherwise lowest", text::enumerate(&names))
            }
        };
        let mut note = format!("Bold: the best of the {} ({direction}).", self.rivals.plural());
        if table.rows.iter().any(|row| row.is_published) {
            note += " Published figures are not marked.";
        }
        note
    }
}

impl Rivals {
    fn plural(self) -> &'static str {
        match self {
            SuitesInRow | SuitesInColumn(_) => "suites",
            TechniquesInRow | TechniquesInColumn(_) => "techniques",
        }
    }

    /// What a cell has in common with its rivals, and with no other cell. `None` if its column is
    /// about no suite or technique.
    fn group(self, table: &Table, (row, column): Place) -> Option<Vec<String>> {
        let Column { name, suite, .. } = &table.columns[column];
        match self {
            SuitesInRow => {
                // The name is that of a technique, a suite and a measure, or of some of them.
                let name = format!("_{name}_");
                let suite = format!("_{}_", suite.as_ref()?.replace(' ', "_"));
                let technique = table.columns[column].group.as_str();
                let is_by_technique = name == format!("_{technique}{suite}");
                let rest = if is_by_technique { technique } else { name.strip_prefix(&suite)? };
                Some(vec![row.to_string(), rest.into()])
            }
            TechniquesInRow => {
                let is_technique =
                    |word: &&str| Technique::BUILT_IN.iter().any(|it| it.name() == *word);
                let (techniques, rest): (Vec<&str>, Vec<&str>) =
                    name.split('_').partition(is_technique);
                (!techniques.is_empty()).then(|| vec![row.to_string(), rest.join("_")])
            }
            SuitesInColumn(shared) | TechniquesInColumn(shared) => {
                let row: &Row = &table.rows[row];
                let mut group = vec![name.clone(), row.is_summary.to_string()];
                for (column, cell) in table.columns.iter().zip(&row.cells) {
                    if shared.contains(&column.name.as_str()) {
                        group.push(cell.value.show(column.unit));
                    }
                }
                Some(group)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::table::push_row;

    /// The rows of the marked table, without the ends of their lines.
    fn marked(name: &str, table: Table) -> Vec<String> {
        let latex = Contest::of(name).unwrap().marked_latex(table).unwrap();
        let rows = latex.lines().skip_while(|line| *line != "\\midrule").skip(1);
        rows.map(|line| line.trim_end_matches(" \\\\").replace("\\textbf", "")).collect()
    }

    fn of_suite(suite: &str, technique: &str) -> Column {
        Column { suite: Some(suite.into()), ..Column::percent(suite, "").under(technique) }
    }

    #[test]
    fn suites_compete_under_each_technique_and_ties_are_all_marked() {
        let columns =
            ["file", "method"].map(|by| ["mwt", "file", "a_b"].map(|it| of_suite(it, by)));
        let mut table = Table::of(columns.concat().into_iter().chain([Column::projects()]));
        let unknown = None::<f64>;
        push_row!(table, 30.0, 20.0, 25.0, 4.001, 4.004, 4.006, 1u32);
        push_row!(table, unknown, 9.0, 8.0, unknown, unknown, 1.0, 1u32);
        push_row!(table, 3.0, 2.0, 1.0, 3.0, 2.0, 1.0, 1u32).is_published = true;
        let rows = marked("ratios", table);
        assert_eq!(rows[0], "30.00 & {20.00} & 25.00 & {4.00} & {4.00} & 4.01 & 1");
        assert_eq!(rows[1], "- & 9.00 & {8.00} & - & - & 1.00 & 1");
        assert_eq!(rows[2], "3.00 & 2.00 & 1.00 & 3.00 & 2.00 & 1.00 & 1");
        assert!(rows[4].contains("Bold: the best of the suites (lowest)."), "{rows:?}");
    }

    #[test]
    fn each_column_has_its_own_direction_and_each_project_its_own_best() {
        let names = ["project", "method_spared_pct", "file_selections", "file_pooled_ratio_pct"];
        let mut table = Table::new(&names);
        push_row!(table, "a", 50.0, 1u32, 30.0);
        push_row!(table, "a", 70.0, 2u32, 40.0);
        push_row!(table, "b", 10.0, 3u32, 90.0);
        push_row!(table, "b", 5.0, 4u32, 80.0);
        assert_eq!(
            marked("savings", table)[..4],
            [
                "a & 50.00 & 1 & {30.00}",
                "a & {70.00} & 2 & 40.00",
                "b & {10.00} & 3 & 90.00",
                "b & 5.00 & 4 & {80.00}"
            ]
        );
    }

    #[test]
    fn techniques_compete_within_each_measure() {
        let mut table = Table::new(&[
            "edge_tests_ms",
            "edge_total_ms",
            "block_tests_ms",
            "block_total_ms",
            "all_tests_ms",
        ]);
        push_row!(table, 5u32, 9u32, 6u32, 8u32, 1u32);
        assert_eq!(marked("costs", table)[0], "{5} & 9 & 6 & {8} & 1");
    }

    #[test]
    fn every_contest_is_in_a_table_that_exists_and_that_the_manual_names() {
        let manual = include_str!("../../../docs/figures.md");
        for name in Contest::table_names() {
            assert!(crate::report::pages::find(name).is_some(), "{name}");
            assert!(manual.contains(&format!("`{name}`")), "{name}");
        }
    }
}
