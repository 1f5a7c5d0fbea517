//! How numbers and sets are laid out inside a row.

use anyhow::Result;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{Deserialize, Deserializer, SeqAccess, Visitor};

use crate::study::Digest;

pub fn digest_to_integer(digest: Digest) -> i64 {
    i64::from_be_bytes(digest.0)
}

/// Neighbours are close, so their differences take about a byte each.
fn differences(numbers: impl IntoIterator<Item = i64>) -> Vec<i64> {
    let mut last = 0;
    numbers.into_iter().map(|number| number - std::mem::replace(&mut last, number)).collect()
}

fn sums(differences: Vec<i64>) -> impl Iterator<Item = i64> {
    differences.into_iter().scan(0i64, |sum, difference| {
        *sum = sum.wrapping_add(difference);
        Some(*sum)
    })
}

pub fn pack_ids(mut ids: Vec<i64>) -> Result<Vec<u8>> {
    ids.sort_unstable();
    Ok(postcard::to_stdvec(&differences(ids))?)
}

pub fn unpack_ids(packed: &[u8]) -> Result<impl Iterator<Item = i64> + use<>> {
    Ok(sums(postcard::from_bytes(packed)?))
}

pub fn pack_lines(lines: &[Vec<u32>]) -> Result<Vec<u8>> {
    let members = lines.iter().map(|lines| differences(lines.iter().map(|&line| line.into())));
    Ok(postcard::to_stdvec(&members.collect::<Vec<_>>())?)
}

pub fn unpack_lines(packed: &[u8]) -> Result<Vec<Vec<u32>>> {
    let members: Vec<Vec<i64>> = postcard::from_bytes(packed)?;
    Ok(members.into_iter().map(|lines| sums(lines).map(|line| line as u32).collect()).collect())
}

/// JSON that plain SQL can expand: ids, and the first and last of each unbroken run of three or more.
pub fn id_list(mut ids: Vec<i64>) -> String {
    ids.sort_unstable();
    let runs = ids.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, _, .., last] => format!("[{first},{last}]"),
        [first, second] => format!("{first},{second}"),
        _ => run[0].to_string(),
    });
    format!("[{}]", runs.collect::<Vec<_>>().join(","))
}

/// The first and last id of each element of an [`id_list`].
pub fn id_ranges(list: &str) -> Result<Vec<(i64, i64)>> {
    /// One element of a list of tests: the first and the last id of an unbroken range.
    struct Element(i64, i64);

    // By hand, as an untagged enum takes several times as long over millions of ids.
    impl<'de> Visitor<'de> for Element {
        type Value = Self;

        fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            formatter.write_str("an id or a range of ids")
        }

        fn visit_u64<E>(self, id: u64) -> Result<Self, E> {
            Ok(Self(id as i64, id as i64))
        }

        fn visit_seq<A: SeqAccess<'de>>(self, range: A) -> Result<Self, A::Error> {
            Deserialize::deserialize(SeqAccessDeserializer::new(range)).map(|(a, b)| Self(a, b))
        }
    }

    impl<'de> Deserialize<'de> for Element {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            deserializer.deserialize_any(Self(0, 0))
        }
    }

    let elements: Vec<Element> = serde_json::from_str(list)?;
    Ok(elements.into_iter().map(|Element(first, last)| (first, last)).collect())
}
