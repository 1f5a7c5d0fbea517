//! Reads the programs of a project: first from SQL, and then on any thread.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use anyhow::{Context, Result};
use foldhash::HashMap;

use super::history::Ids;
use crate::store::packing;
use crate::store::tables::{Tables, blob};
use crate::study::{Name, Position, Project, SourceLocation, Timeline, Unit, UnitVersion};

/// The packed rows of a content table, in one allocation.
#[derive(Default)]
struct Blobs {
    bytes: Vec<u8>,
    places: HashMap<i64, std::ops::Range<usize>>,
}

impl Blobs {
    fn add(&mut self, id: i64, bytes: &[u8]) {
        self.places.insert(id, self.bytes.len()..self.bytes.len() + bytes.len());
        self.bytes.extend_from_slice(bytes);
    }

    fn read(tables: &Tables<'_>, table: &str, columns: &str) -> Result<Self> {
        let mut all = Self::default();
        tables.scan(table, columns, |row| {
            all.add(row.get(0)?, blob(row, 1)?);
            Ok(())
        })?;
        Ok(all)
    }

    fn get(&self, id: i64) -> Result<&[u8]> {
        let place =
            self.places.get(&id).with_context(|| format!("a row refers to a missing id, {id}"))?;
        Ok(&self.bytes[place.clone()])
    }
}

/// The units, graphs and line tables that the projects of a study share, as they are stored.
pub struct ProgramBlobs {
    units: Blobs,
    bodies: Blobs,
    lines: Blobs,
    sources: HashMap<i64, (Option<Name>, bool)>,
}

/// A unit's name, with the ids of its content and its source location unless it is gone.
pub type UnitEvent = (Position, Name, Option<(i64, i64)>);

/// The events of each of the projects.
pub fn read_events(tables: &Tables<'_>, ids: &Ids, projects: usize) -> Result<Vec<Vec<UnitEvent>>> {
    let mut all = vec![Vec::new(); projects];
    tables.scan("unit_event", "revision_id, name, unit_id, placement_id", |row| {
        let (project, position) = ids.revision(row.get(0)?)?;
        let version = match row.get(2)? {
            Some(unit_id) => Some((unit_id, row.get(3)?)),
            None => None,
        };
        all[project].push((position, row.get(1)?, version));
        Ok(())
    })?;
    Ok(all)
}

impl ProgramBlobs {
    pub fn read(tables: &Tables<'_>) -> Result<Self> {
        let mut lines = Blobs::default();
        let mut sources = HashMap::default();
        tables.scan("placement", "id, source, is_test, lines", |row| {
            let id = row.get(0)?;
            sources.insert(id, (row.get(1)?, row.get(2)?));
            lines.add(id, blob(row, 3)?);
            Ok(())
        })?;
        let units = Blobs::read(tables, "unit", "id, packed")?;
        let bodies = Blobs::read(tables, "body", "digest, packed")?;
        Ok(Self { units, bodies, lines, sources })
    }

    pub fn unpack_into(&self, project: &mut Project, events: Vec<UnitEvent>) -> Result<()> {
        let mut units: HashMap<i64, Arc<Unit>> = HashMap::default();
        let mut version = |(unit, source_location): (i64, i64)| -> Result<UnitVersion> {
            let unit = match units.entry(unit) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(Arc::new(Unit::unpack(self.units.get(unit)?)?)),
            };
            for digest in unit.members.iter().filter_map(|member| member.body()) {
                if project.bodies.packed(&digest).is_none() {
                    project.bodies.insert_packed(
                        digest,
                        self.bodies.get(packing::digest_to_integer(digest))?,
                    );
                }
            }
            let lines = packing::unpack_lines(self.lines.get(source_location)?)?;
            let (source, is_test) = self.sources[&source_location].clone();
            Ok(UnitVersion {
                unit: unit.clone(),
                source_location: Arc::new(SourceLocation { source, is_test, lines }),
            })
        };
        let events = events
            .into_iter()
            .map(|(at, name, ids)| Ok((at, name, ids.map(&mut version).transpose()?)));
        project.units = Timeline::of(events.collect::<Result<_>>()?);
        Ok(())
    }
}
