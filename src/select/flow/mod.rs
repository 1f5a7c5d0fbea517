//! Where in a method's control flow two versions differ: the techniques `block` and `edge`.

mod blocks;
mod edges;
mod lockstep;
#[cfg(test)]
mod tests;

use crate::study::Body;
use lockstep::Lockstep;

/// A test that crossed none of these edges of the old version does not meet this difference.
#[derive(Debug, Clone, PartialEq)]
pub struct Danger {
    pub edges: Vec<u32>,
    /// The index of the old canonical line at which the difference begins.
    pub line: usize,
}

/// For `block`, and for `edge`. The two bodies have different digests.
pub fn dangers(old: &Body, new: &Body) -> [Vec<Danger>; 2] {
    // Then the short hashes of two different lines collide.
    if old == new {
        return std::array::from_fn(|_| vec![Danger { edges: vec![0], line: 0 }]);
    }
    let both = Lockstep::new(old, new);
    [blocks::changed(&both), edges::dangerous(&both)]
}
