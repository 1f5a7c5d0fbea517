//! Ways to keep the page small without leaving anything out.

use std::hash::Hash;
use std::io::Write;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use indexmap::IndexSet;
use serde::Serialize;

/// Compresses the text in a way that browsers can undo by themselves. The result is Base64, so
/// nothing in the text can end the element that holds it.
pub fn pack(text: &str) -> Result<String> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(text.as_bytes())?;
    Ok(BASE64_STANDARD.encode(encoder.finish()?))
}

pub fn pack_json(value: &impl Serialize) -> Result<String> {
    pack(&serde_json::to_string(value)?)
}

/// A pool holds each of its values once, so that the rest of the data can refer to them by number.
#[derive(Default)]
pub struct Pool<T>(IndexSet<T, foldhash::fast::RandomState>);

impl<T: Hash + Eq> Pool<T> {
    pub fn number_of(&mut self, value: T) -> usize {
        self.0.insert_full(value).0
    }
}

impl<T: Serialize> Serialize for Pool<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(&self.0)
    }
}

/// A set of a suite's tests, as runs along the list of them all: so many are not in it, then so
/// many are, and so on. Tests with neighbouring names are mostly selected together.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize)]
pub struct TestSet(Vec<usize>);

impl TestSet {
    /// Takes the tests' numbers in any order, and any number of times.
    pub fn of(numbers: impl IntoIterator<Item = usize>) -> Self {
        let mut numbers = Vec::from_iter(numbers);
        numbers.sort_unstable();
        numbers.dedup();
        let (mut runs, mut end) = (Vec::new(), 0);
        for run in numbers.chunk_by(|a, b| a + 1 == *b) {
            runs.extend([run[0] - end, run.len()]);
            end = run[0] + run.len();
        }
        Self(runs)
    }
}
