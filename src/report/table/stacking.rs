//! Puts the tables of several projects or suites under each other.

use super::{Cell, Table};

impl Table {
    /// Adds the other table's rows. Projects may have different techniques, and so different
    /// columns. Those are matched by name, and a row's cell is unknown in a column that it lacked.
    pub(in crate::report) fn append_rows(&mut self, other: Self) {
        let [own_names, other_names] = [&*self, &other]
            .map(|table| table.columns.iter().map(|it| it.name.clone()).collect::<Vec<_>>());
        if self.rows.is_empty() || own_names == other_names {
            self.columns = other.columns;
            self.rows.extend(other.rows);
            return;
        }
        if other.rows.is_empty() {
            return;
        }
        let mut places = Vec::new();
        for column in other.columns {
            let known = self.columns.iter().position(|it| it.name == column.name);
            places.push(known.unwrap_or(self.columns.len()));
            if known.is_none() {
                self.columns.push(column);
            }
        }
        let unknown = Cell::default();
        for row in &mut self.rows {
            row.cells.resize(self.columns.len(), unknown.clone());
        }
        for mut row in other.rows {
            let mut cells = vec![unknown.clone(); self.columns.len()];
            for (place, cell) in places.iter().zip(row.cells) {
                cells[*place] = cell;
            }
            row.cells = cells;
            self.rows.push(row);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::Format;

    #[test]
    fn rows_with_other_columns_keep_each_value_under_its_own_name() {
        let mut all = Table::default();
        for names in [&["a", "c"][..], &["a", "b", "c"], &["c"]] {
            let mut table = Table::new(names);
            table.push(names.iter().map(|name| Cell::from(*name)));
            all.append_rows(table);
        }
        assert_eq!(all.formatted(Format::Csv), "a,c,b\na,c,\na,c,b\n,c,\n");
    }
}
