//! Fingerprints of content.

use serde::{Deserialize, Serialize};

/// The first 64 bits of a BLAKE3 hash.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Digest(pub [u8; 8]);

impl Digest {
    pub fn of(content: impl AsRef<[u8]>) -> Self {
        Self::of_all([content])
    }

    pub fn of_all(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut digester = Digester::default();
        for part in parts {
            digester.add(part);
        }
        digester.finish()
    }

    /// Enough to tell one line of a method from the line that replaces it.
    pub fn short(self) -> [u8; 4] {
        let [a, b, c, d, ..] = self.0;
        [a, b, c, d]
    }
}

impl std::fmt::Display for Digest {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:016x}", u64::from_be_bytes(self.0))
    }
}

impl AsRef<[u8]> for Digest {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl From<blake3::Hash> for Digest {
    fn from(hash: blake3::Hash) -> Self {
        Self(std::array::from_fn(|index| hash.as_bytes()[index]))
    }
}

/// Hashes a sequence of parts so that no two sequences run together.
#[derive(Default)]
pub struct Digester(Vec<u8>);

impl Digester {
    pub fn add(&mut self, part: impl AsRef<[u8]>) -> &mut Self {
        let part = part.as_ref();
        self.number(part.len());
        self.0.extend_from_slice(part);
        self
    }

    pub fn number(&mut self, number: usize) -> &mut Self {
        self.0.extend_from_slice(&(number as u64).to_le_bytes());
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn finish(&self) -> Digest {
        blake3::hash(&self.0).into()
    }
}
