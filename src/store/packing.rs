//! How numbers and sets are laid out inside a row.

use anyhow::Result;

use crate::study::Digest;

pub fn digest_to_integer(digest: Digest) -> i64 {
    i64::from_be_bytes(digest.0)
}

pub fn integer_to_digest(integer: i64) -> Digest {
    Digest(integer.to_be_bytes())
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

/// JSON that plain SQL can expand: the first and last id of each unbroken run.
pub fn id_ranges(mut ids: Vec<i64>) -> Result<String> {
    ids.sort_unstable();
    let runs = ids.chunk_by(|a, b| a + 1 == *b).map(|run| [run[0], run[run.len() - 1]]);
    Ok(serde_json::to_string(&runs.collect::<Vec<_>>())?)
}
