//! Reads the tables that rtscope prints as CSV.

use std::collections::HashMap;

use super::ScratchFolder;

/// One row of a table: its cells by the names of their columns.
pub type Row = HashMap<String, String>;

pub fn rows(csv: &str) -> Vec<Row> {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// One line for each row, with the cells of the named columns. Spaces separate both names and
/// cells.
pub fn columns(rows: &[Row], names: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for row in rows {
        let cells: Vec<&str> = names.split(' ').map(|name| row[name].as_str()).collect();
        lines.push(cells.join(" "));
    }
    lines
}

/// A test's name without its Java package, or without its Python folder, file and class.
pub fn simple_name(test: &str) -> String {
    let separator = if test.ends_with(".py") {
        '/'
    } else if test.contains("::") {
        ':'
    } else {
        '.'
    };
    test.rsplit(separator).next().unwrap().into()
}

/// All results of a study but its durations. Two collections of one history must agree on them.
pub fn stored_results(scratch: &ScratchFolder, study: &str) -> Vec<String> {
    let mut results = Vec::new();
    for (table, names) in [
        ("commits", "commit technique built available selected"),
        ("tests", "test outcome cases"),
        ("coverage", "branches_covered classes_covered"),
        ("affected", "commit technique test effect before after"),
        ("audit", "commit technique missed wasted"),
    ] {
        results.extend(columns(&scratch.table(&["report", table, "--study", study]), names));
    }
    results.push(scratch.run(&["select", "--study", study]));
    results
}
