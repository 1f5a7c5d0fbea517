//! The control-flow graphs of a project. Few are ever looked at, so they are kept packed.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use crate::study::{Body, Digest};

/// The control-flow graph of every method version in a project, by its digest.
#[derive(Debug, Clone, Default)]
pub struct Bodies {
    bytes: Vec<u8>,
    places: HashMap<Digest, Range<usize>>,
}

impl Bodies {
    /// `None` too for one that a damaged study has garbled, which then counts as wholly changed.
    pub fn get(&self, digest: &Digest) -> Option<Body> {
        Body::unpack(self.packed(digest)?).filter(is_closed)
    }

    pub fn packed(&self, digest: &Digest) -> Option<&[u8]> {
        Some(&self.bytes[self.places.get(digest)?.clone()])
    }

    pub fn insert_packed(&mut self, digest: Digest, packed: &[u8]) {
        self.places.entry(digest).or_insert_with(|| {
            self.bytes.extend_from_slice(packed);
            self.bytes.len() - packed.len()..self.bytes.len()
        });
    }

    pub fn insert(&mut self, digest: Digest, body: &Body) {
        if !self.places.contains_key(&digest) {
            self.insert_packed(digest, &body.packed());
        }
    }

    pub fn extend(&mut self, all: &[(Digest, Arc<Body>)]) {
        for (digest, body) in all {
            self.insert(*digest, body);
        }
    }

    pub fn absorb(&mut self, other: &Self) {
        for (digest, place) in &other.places {
            self.insert_packed(*digest, &other.bytes[place.clone()]);
        }
    }
}

impl PartialEq for Bodies {
    fn eq(&self, other: &Self) -> bool {
        self.places.len() == other.places.len()
            && self.places.keys().all(|it| self.packed(it) == other.packed(it))
    }
}

fn is_closed(body: &Body) -> bool {
    let handlers = body.blocks.iter().flat_map(|block| &block.handlers).map(|handler| handler.to);
    !body.entries.is_empty()
        && body.targets().chain(handlers).all(|block| (block as usize) < body.blocks.len())
}
