//! Says when suites of different grain are compared. A manual JUnit test is a whole class, whereas a
//! generated test is one method, and that alone makes it use less code and be selected less often.

use super::page::Page;
use super::query::Query;
use crate::study::{Suite, SuiteOrigin, TestNaming};

impl Query<'_> {
    /// If the named suites differ in grain in some project, this is how the user gets the manual
    /// tests by method: the name of that suite if the study has it, and otherwise the option.
    pub(super) fn way_to_equal_grain(&self, suites: &[&str]) -> Option<&'static str> {
        let mut way = None;
        for (_, analysed) in self.projects_of_commits() {
            let project = analysed.project;
            let named = || project.suites.iter().filter(|suite| suites.contains(&&*suite.name));
            let differ = project.language.tests == TestNaming::Containers
                && named().any(|suite| suite.origin == SuiteOrigin::Own)
                && named().any(|suite| suite.generator().is_some());
            if differ && project.suites.iter().any(Suite::is_of_methods) {
                return Some(Suite::OWN_METHODS);
            } else if differ {
                way = Some("--test-methods");
            }
        }
        way
    }
}

impl Page {
    /// Adds a sentence if the suites of the table's rows and columns differ in grain.
    pub(super) fn explain_grain(&mut self, query: &Query<'_>) {
        if let Some(sentence) = self.describe_grain(query) {
            self.explain(sentence);
        }
    }

    /// Like [`Self::explain_grain`], but as a note under the table, which takes no line of a small screen.
    pub(super) fn note_grain(&mut self, query: &Query<'_>) {
        self.table.notes.extend(self.describe_grain(query));
    }

    fn describe_grain(&self, query: &Query<'_>) -> Option<String> {
        let of_rows = self.table.rows.iter().map(|row| &row.suite);
        let of_columns = self.table.columns.iter().map(|column| &column.suite);
        let suites: Vec<&str> = of_rows.chain(of_columns).flatten().map(String::as_str).collect();
        query.way_to_equal_grain(&suites).map(sentence)
    }

    /// Adds the sentence as a note, for a page that compares all suites of the project in focus.
    pub(super) fn noting_grain(mut self, query: &Query<'_>) -> Self {
        let suites: Vec<&str> = query.own_suites().map(|suite| query.suite_name(suite)).collect();
        self.table.notes.extend(query.way_to_equal_grain(&suites).map(sentence));
        self
    }
}

fn sentence(way: &str) -> String {
    format!("A manual test is a class, a generated one a method; see {way}.")
}

#[cfg(test)]
mod tests {
    use crate::report::pages::{findings, overview};
    use crate::report::{Analysis, Query};
    use crate::study::{GeneratorKind, Study, Suite, SuiteOrigin, Technique};

    /// The Overview's words and rows, the note of its second view, and the findings.
    fn shown(study: &Study) -> [String; 4] {
        let analysis = Analysis::new(study, Default::default()).unwrap();
        let query = Query::new(&analysis, vec![Technique::FILE, Technique::METHOD], [].into());
        let answer = overview::ANSWER.untitled(&query);
        let cells = |page: &crate::report::Page| {
            let cells = page.table.rows.iter().flat_map(|row| &row.cells);
            cells.map(|cell| format!("{:?}", cell.value)).collect::<String>()
        };
        let spread = overview::SPREAD.untitled(&query).table.notes.concat();
        [
            answer.lead.to_string(),
            cells(&answer),
            spread,
            cells(&findings::FINDINGS.untitled(&query)),
        ]
    }

    #[test]
    fn the_suite_of_methods_is_offered_and_changes_no_main_figure() {
        let mut study = crate::store::sample(&["demo".into()]).unwrap();
        study.projects[0].suites.retain(|suite| !suite.is_of_methods());
        let [words, figures, note, findings] = shown(&study);
        assert!(
            words.contains("--test-methods splits them") && note.contains("see --test-methods")
        );

        let suites = &mut study.projects[0].suites;
        let generated = SuiteOrigin::Generated(GeneratorKind::SearchBased);
        let small_tests = suites.iter().find(|suite| suite.origin == generated).unwrap().clone();
        let (name, origin) = (Suite::OWN_METHODS.into(), SuiteOrigin::OwnMethods);
        suites.push(Suite { name, origin, ..small_tests });
        let [words, new_figures, note, new_findings] = shown(&study);
        assert!(words.contains("mwt-methods splits them") && note.contains("see mwt-methods"));
        assert_eq!((new_figures, new_findings), (figures, findings));

        study.projects[0].suites.retain(|suite| suite.generator().is_none());
        let [words, _, note, _] = shown(&study);
        assert!(!words.contains("splits") && !note.contains("is a class"));
    }
}
