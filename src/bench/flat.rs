//! A study as flat tables of numbers, for a database to derive the same measures from.

use std::fs::File;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::select::{self, Ignored, IndexedChanges, Technique};
use crate::study::{
    DependencyId, DependencyKind, Named, ObservationId, Position, Project, Study, Suite,
};

const TABLES: [(&str, &str); 7] = [
    ("suite", "suite,project,name,commits"),
    // A row holds from `first` to the position before `until`.
    ("run", "suite,test,first,until,duration_ms"),
    ("observation", "suite,test,dependency,path,first,until"),
    ("dependency", "suite,dependency,kind,owner"),
    ("crossed", "suite,dependency,path,edge"),
    ("entry", "suite,dependency,edge"),
    // Without an edge, whoever observed the dependency is selected.
    ("change", "suite,position,technique,dependency,edge"),
];

/// A writer for each of the flat tables.
type Tables = [csv::Writer<File>; TABLES.len()];

pub fn write(study: &Study, folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)?;
    let mut tables = Vec::new();
    for (name, columns) in TABLES {
        let table =
            tables.push_mut(csv::Writer::from_path(folder.join(name).with_extension("csv"))?);
        table.write_record(columns.split(','))?;
    }
    let tables: &mut Tables = tables.as_mut_slice().try_into()?;
    let suites = study
        .projects
        .iter()
        .flat_map(|project| project.suites.iter().map(move |it| (project, it)));
    for (id, (project, suite)) in suites.enumerate() {
        tables[0].serialize((id, &project.name, &suite.name, suite.recorded))?;
        records(tables, id, project, suite)?;
        changes(&mut tables[6], id, project, suite)?;
    }
    Ok(tables.iter_mut().try_for_each(csv::Writer::flush)?)
}

fn records(tables: &mut Tables, id: usize, project: &Project, suite: &Suite) -> Result<()> {
    let [_, run, observation, dependency, crossed, entry, _] = tables;
    let (records, end) = (&suite.tests, suite.recorded);
    for (test, history) in records.histories().enumerate() {
        for (span, record) in history.spans_from(Position::FIRST) {
            run.serialize((
                id,
                test,
                span.start.index(),
                span.end.index().min(end),
                record.duration_ms,
            ))?;
        }
        let changed =
            history.differences(Position::FIRST..Position::new(end)).flat_map(|(at, _, all)| {
                all.iter().map(move |it| (records.observation(*it).0, at, *it))
            });
        let mut changed: Vec<(DependencyId, Position, ObservationId)> = changed.collect();
        changed.sort_unstable();
        for (nth, &(key, first, path)) in changed.iter().enumerate() {
            let until = changed
                .get(nth + 1)
                .filter(|next| next.0 == key)
                .map_or(end, |next| next.1.index());
            observation.serialize((id, test, key.index(), path.index(), first.index(), until))?;
        }
    }
    for seen in (0..records.observation_count())
        .filter_map(|path| records.observation(ObservationId::new(path)).1)
    {
        for edge in (0..8 * seen.edges.len() as u32).filter(|edge| seen.crossed(*edge)) {
            crossed.serialize((id, seen.key.index(), seen.observation_id.index(), edge))?;
        }
    }
    let names: Vec<_> = records.names().collect();
    for (key, it) in records.dependencies().enumerate() {
        dependency.serialize((id, key, it.kind.name(), names.binary_search(&&it.name).ok()))?;
        let program = project.program(Position::new(end - 1));
        let unit = if it.kind == DependencyKind::Unit { program.unit(&it.name) } else { None };
        for (_, edge) in unit.into_iter().flat_map(|unit| unit.numbered_members()) {
            entry.serialize((id, key, edge))?;
        }
    }
    Ok(())
}

fn changes(
    table: &mut csv::Writer<File>,
    id: usize,
    project: &Project,
    suite: &Suite,
) -> Result<()> {
    const TOO_RICH: &str = "only a made-up study can be flattened";
    for position in Position::range(1..suite.recorded) {
        ensure!(project.revisions[position].baseline == Some(position - 1), TOO_RICH);
        let indexed = IndexedChanges::new(
            project,
            suite,
            position,
            &select::changes(project, suite, position),
            &Ignored::new(),
        );
        for (subject, changes) in &indexed.subjects {
            table.serialize((
                id,
                position.index(),
                Technique::FILE.name(),
                subject.index(),
                None::<u32>,
            ))?;
            for (change, &technique) in changes
                .clone()
                .flat_map(|it| Technique::BUILT_IN[1..].iter().map(move |by| (it, by)))
            {
                for condition in indexed.conditions(change as usize, technique) {
                    let edges = condition
                        .crossed
                        .as_ref()
                        .filter(|it| it.0 == *subject && condition.observed.is_none());
                    ensure!(edges.is_some(), TOO_RICH);
                    for edge in edges.into_iter().flat_map(|it| &it.1) {
                        table.serialize((
                            id,
                            position.index(),
                            technique.name(),
                            subject.index(),
                            edge,
                        ))?;
                    }
                }
            }
        }
    }
    Ok(())
}
