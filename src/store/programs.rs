//! Reads the programs of a project: first from SQL, and then on any thread.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use anyhow::{Context, Result};
use foldhash::HashMap;
use rusqlite::Connection;

use super::packing;
use super::read::{blob, position, rows};
use crate::study::{Name, Placement, Position, Project, Timeline, Unit, UnitVersion};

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

    fn read(connection: &Connection, sql: &str) -> Result<Self> {
        let mut all = Self::default();
        rows(connection, sql, [], |row| {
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

/// What the projects of a study share, as it is stored.
pub struct Content {
    units: Blobs,
    bodies: Blobs,
    lines: Blobs,
    sources: HashMap<i64, (Option<Name>, bool)>,
}

/// A unit's name, with the ids of its content and its placement unless it is gone.
pub type UnitEvent = (Position, Name, Option<(i64, i64)>);

pub fn events(connection: &Connection, project: i64) -> Result<Vec<UnitEvent>> {
    let sql = "SELECT r.position, e.name, e.unit_id, e.placement_id
               FROM unit_event e CROSS JOIN revision r ON r.id = e.revision_id WHERE r.project_id = ?";
    rows(connection, sql, [project], |row| {
        let ids = row.get::<_, Option<i64>>(2)?.map(|unit| row.get(3).map(|place| (unit, place)));
        Ok((position(row.get(0)?)?, row.get(1)?, ids.transpose()?))
    })
}

impl Content {
    pub fn read(connection: &Connection) -> Result<Self> {
        let mut lines = Blobs::default();
        let sources =
            rows(connection, "SELECT id, lines, source, is_test FROM placement", [], |row| {
                lines.add(row.get(0)?, blob(row, 1)?);
                Ok((row.get(0)?, (row.get(2)?, row.get(3)?)))
            })?;
        Ok(Self {
            units: Blobs::read(connection, "SELECT id, packed FROM unit")?,
            bodies: Blobs::read(connection, "SELECT digest, packed FROM body")?,
            lines,
            sources: sources.into_iter().collect(),
        })
    }

    pub fn unpack_into(&self, project: &mut Project, events: Vec<UnitEvent>) -> Result<()> {
        let mut units: HashMap<i64, Arc<Unit>> = HashMap::default();
        let mut version = |(unit, placement): (i64, i64)| -> Result<UnitVersion> {
            let unit = match units.entry(unit) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(postcard::from_bytes(self.units.get(unit)?)?),
            };
            for digest in unit.members.iter().filter_map(|member| member.body()) {
                if project.bodies.packed(&digest).is_none() {
                    project.bodies.insert_packed(
                        digest,
                        self.bodies.get(packing::digest_to_integer(digest))?,
                    );
                }
            }
            let lines = packing::unpack_lines(self.lines.get(placement)?)?;
            let (source, is_test) = self.sources[&placement].clone();
            Ok(UnitVersion {
                unit: unit.clone(),
                placement: Arc::new(Placement { source, is_test, lines }),
            })
        };
        let events = events
            .into_iter()
            .map(|(at, name, ids)| Ok((at, name, ids.map(&mut version).transpose()?)));
        project.units = Timeline::of(events.collect::<Result<_>>()?);
        Ok(())
    }
}
