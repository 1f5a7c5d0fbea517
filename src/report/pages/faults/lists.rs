//! The faults one by one, and the tests of one mutant.

use super::{NO_FAULTS, kind_column, kind_name, noun, number_cell, position_of, wanted_sets};
use crate::measure::{FaultKind, FaultSet, SuiteResults};
use crate::report::page::{Page, PageArgument, PageAxes, PageSpec};
use crate::report::pages::opening;
use crate::report::query::{Detail, Link, Query, WhichFaults};
use crate::report::table::column::Column;
use crate::report::table::{Cell, Table};
use crate::report::terms::DependsOn;
use crate::report::wording;
use crate::select::{self, Ignored, MemberName, Technique, TechniqueSet};
use crate::study::{MemberKind, Mutant, Name, Position, Suite};
use crate::text;

pub static FAULT_LIST: PageSpec = PageSpec::new(
    "fault-list",
    "each fault, with the tests that reach and reveal it, counted",
    PageAxes::SUITE,
    fault_list,
)
.asking("Which faults does this suite find?")
.opening_on(opening::most_faults);
pub static MUTANT: PageSpec = PageSpec::new(
    "mutant",
    "the tests that reach and kill the mutant that --mutant names",
    PageAxes::PROJECT,
    mutant,
)
.taking_argument(PageArgument::Mutant)
.depending_on(DependsOn::Neither)
.asking("Which tests reach this mutant, and which kill it?")
.opening_on(opening::most_faults);

fn mutant_of<'a>(query: &Query<'a>, base: Position, number: u32) -> Option<&'a Mutant> {
    let project = query.project();
    project.mutant_samples.get(&project.revisions[base].id)?.mutants.get(&number)
}

/// The mutated method, as people know it.
fn method_name(query: &Query<'_>, base: Position, mutant: &Mutant) -> String {
    let members =
        query.project().program(base).unit(&mutant.unit).into_iter().flat_map(|it| &it.members);
    let kind = members.filter(|it| it.name == mutant.method).map(|it| it.kind).next();
    query.wording().member(&MemberName {
        unit: mutant.unit.clone(),
        kind: kind.unwrap_or(MemberKind::Method),
        name: mutant.method.clone(),
        signature: mutant.signature.clone(),
    })
}

/// Where a fault is, its line, its operator and its description.
pub(super) fn fault_cells(query: &Query<'_>, kind: FaultKind, number: u32) -> [Cell; 4] {
    let FaultKind::Mutants(base) = kind else {
        let revision = &query.project().revisions[position_of(number)];
        return [
            revision.into(),
            Cell::default(),
            Cell::default(),
            revision.subject.as_deref().into(),
        ];
    };
    let Some(mutant) = mutant_of(query, base, number) else { return Default::default() };
    let full = format!("{}.{}{}", mutant.unit, mutant.method, mutant.signature);
    let place = Cell::shortened(full, method_name(query, base, mutant));
    [place, mutant.line.into(), (&*mutant.operator).into(), (&*mutant.description).into()]
}

fn fault_list(query: &Query<'_>) -> Page {
    let sets = query.fault_sets();
    let mut table = Table::of([
        Column::count(
            "fault",
            "The number of the mutant, or the position of the commit or version.",
        )
        .headed("#"),
        Column::text("place"),
        Column::count("line", "The mutated line."),
        Column::count(
            "reaching",
            "The tests that run the faulty code, as the finest technique sees it.",
        ),
        Column::count("revealing", "The tests that fail because of the fault."),
        Column::text("operator"),
        Column::text("only").headed("only it"),
        Column::text("audited"),
        Column::text("description"),
        kind_column(),
    ]);
    let which = if let Detail::Faults(_, which) = query.detail { which } else { WhichFaults::All };
    let mut answer = None;
    for set in wanted_sets(query, &sets) {
        let Some(suite) = set.suite(&query.suite_analysis().name) else { continue };
        answer.get_or_insert_with(|| describe_list(query, set, suite));
        let finest = suite
            .techniques
            .iter()
            .copied()
            .rfind(|it| it.is_meant_to_be_safe() && Technique::BUILT_IN.contains(it));
        for (index, (&number, result)) in set.numbers.iter().zip(&suite.results).enumerate() {
            let is_only = set.is_found_only_by(suite, index);
            match which {
                WhichFaults::Found if !result.is_found(None) => continue,
                WhichFaults::FoundOnlyByIt if is_only != Some(true) => continue,
                _ => {}
            }
            let [place, line, operator, description] = fault_cells(query, set.kind, number);
            let row = table.push([
                number_cell(set.kind, number),
                place,
                line,
                finest.map(|it| result.cost(Some(it)).tests).into(),
                result.revealing.len().into(),
                operator,
                is_only.into(),
                result.is_audited.into(),
                description,
                kind_name(query, set.kind).into(),
            ]);
            row.suite = Some(suite.name.clone());
        }
    }
    let (title, if_empty) = match which {
        _ if answer.is_none() => ("Faults", NO_FAULTS),
        WhichFaults::Found => ("Faults found", "This suite finds none."),
        WhichFaults::FoundOnlyByIt => (
            "Faults that no other suite finds",
            "Another suite finds each fault that this one does.",
        ),
        WhichFaults::All | WhichFaults::Number(_) => ("Faults", NO_FAULTS),
    };
    Page { if_empty, ..Page::new(title, table).answering(answer) }
}

fn describe_list(query: &Query<'_>, set: &FaultSet, suite: &SuiteResults) -> String {
    let faults = text::count(set.numbers.len(), noun(set.kind));
    let only: Option<Vec<bool>> =
        (0..set.numbers.len()).map(|index| set.is_found_only_by(suite, index)).collect();
    let only = only.map(|flags| {
        format!(
            ", and {} of those no other suite finds",
            flags.into_iter().filter(|it| *it).count()
        )
    });
    format!(
        "The {} find {} of {faults}{}.",
        query.tests_of(query.focus.suite),
        suite.found(None),
        only.unwrap_or_default()
    )
}

fn mutant(query: &Query<'_>) -> Page {
    let techniques: Vec<Technique> = query
        .own_techniques()
        .iter()
        .copied()
        .filter(|it| Technique::BUILT_IN.contains(it))
        .collect();
    let mut table = Table::new(&["suite", "test", "result"]);
    table.columns.extend(Technique::BUILT_IN.iter().map(Column::flag));
    let wanted = query.mutant();
    let Some((base, number, mutant)) =
        wanted.and_then(|(base, number)| Some((base, number, mutant_of(query, base, number)?)))
    else {
        return Page { if_empty: NO_FAULTS, ..Page::new("A mutant", table).answering(None) };
    };

    let (mut reaching, mut killing) = (0, 0);
    for index in query.own_suites() {
        let suite = query.project_analysis().suite(index).suite();
        for (test, result, selecting) in tests_of(query, suite, base, number, mutant) {
            // The manual methods would count the manual tests a second time.
            if !suite.is_of_methods() || query.own_suites().len() == 1 {
                reaching += usize::from(selecting.has(Technique::EDGE));
                killing += usize::from(result.starts_with(KILLS));
            }
            let history =
                crate::report::pages::history::TEST_HISTORY.link_to_test(test.clone(), None);
            let mut cells = vec![
                Cell::from(&*suite.name).to(Link { suite: Some(index), ..history }),
                query.test_cell(&test),
                result.into(),
            ];
            for &technique in Technique::BUILT_IN {
                let is_known = techniques.contains(&technique) && suite.derives(technique);
                cells.push(is_known.then(|| selecting.has(technique)).into());
            }
            table.push(cells).suite = Some(suite.name.clone());
        }
    }
    table.rows.sort_by_key(|row| !row.cells[2].value.sort_key().1.starts_with(KILLS));

    let answer = format!(
        "In all suites together, {} it and {killing} kill it.",
        match reaching {
            1 => "1 test reaches".to_owned(),
            _ => format!("{reaching} tests reach"),
        }
    );
    let mut page = Page::new(format!("Mutant {number}"), table)
        .answering(answer.replace(" 1 kill ", " 1 kills "));
    let source = query
        .project()
        .program(base)
        .version(&mutant.unit)
        .and_then(|it| it.source_location.source.clone());
    let file = source.as_deref().map_or("its source", wording::file_name);
    let line = mutant.line.map(|line| format!(", line {line} of {file}")).unwrap_or_default();
    page.explain(format!(
        "Mutant {number} is in {}{line}. {}: {}.",
        method_name(query, base, mutant),
        mutant.operator,
        mutant.description
    ));
    Page { if_empty: "No test that was tried runs this code.", ..page }
}

const KILLS: &str = "kills";

/// The suite's tests that reach or kill the mutant, each with how it ended and what selects it.
fn tests_of(
    query: &Query<'_>,
    suite: &Suite,
    base: Position,
    number: u32,
    mutant: &Mutant,
) -> Vec<(Name, &'static str, TechniqueSet)> {
    let project = query.project();
    let Some(tried) = suite.mutant_trials.get(&project.revisions[base].id) else {
        return Vec::new();
    };
    let Some(trial) = tried.trials.get(&number) else { return Vec::new() };
    let selected =
        select::select_for_mutants(project, suite, base, &[mutant], &Ignored::new()).remove(0);
    let mut tests = Vec::new();
    for (test, _) in suite.tests.at(base) {
        let place = selected.binary_search_by_key(&test, |it| it.test);
        let selecting = place.map_or(TechniqueSet::NONE, |index| selected[index].techniques);
        let result = if tried.left_out.contains(test) {
            "left out"
        } else if trial.failed.contains(test) {
            KILLS
        } else if trial.timed_out.contains(test) {
            "kills, by a timeout"
        } else if trial.not_run.contains(test) {
            "not run"
        } else {
            "passes"
        };
        if result.starts_with(KILLS) || selecting.has(Technique::EDGE) {
            tests.push((test.clone(), result, selecting));
        }
    }
    tests
}
