//! The place of a revision in its project.

use std::ops::{Add, Index, IndexMut, Range, Sub};

/// The place of a revision in its project. It indexes any list that has an element for each revision.
///
/// People count revisions from 1, which is a position's [`number`](Self::number).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position(usize);

impl Position {
    pub const FIRST: Self = Self(0);
    /// Later than any revision.
    pub const MAX: Self = Self(usize::MAX);

    /// The position that has so many revisions before it.
    pub const fn new(index: usize) -> Self {
        Self(index)
    }

    /// How many revisions come before it.
    pub const fn index(self) -> usize {
        self.0
    }

    /// The position as people see it, counted from 1.
    pub const fn number(self) -> usize {
        self.0 + 1
    }

    /// `None` for the first.
    pub fn previous(self) -> Option<Self> {
        self.0.checked_sub(1).map(Self)
    }

    /// The positions with those indexes, in order.
    pub fn range(
        indexes: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        indexes.map(Self)
    }

    /// The positions from the start of the range up to its end, in order.
    pub fn between(
        range: Range<Self>,
    ) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        Self::range(range.start.0..range.end.0)
    }

    /// Pairs each element of a list with the position of its revision.
    pub fn enumerate<T>(
        list: &[T],
    ) -> impl DoubleEndedIterator<Item = (Self, &T)> + ExactSizeIterator + Clone {
        Self::range(0..list.len()).zip(list)
    }
}

impl Add<usize> for Position {
    type Output = Self;

    fn add(self, revisions: usize) -> Self {
        Self(self.0 + revisions)
    }
}

impl Sub<usize> for Position {
    type Output = Self;

    fn sub(self, revisions: usize) -> Self {
        Self(self.0 - revisions)
    }
}

impl<T> Index<Position> for [T] {
    type Output = T;

    fn index(&self, position: Position) -> &T {
        &self[position.0]
    }
}

impl<T> IndexMut<Position> for [T] {
    fn index_mut(&mut self, position: Position) -> &mut T {
        &mut self[position.0]
    }
}

impl<T> Index<Position> for Vec<T> {
    type Output = T;

    fn index(&self, position: Position) -> &T {
        &self[position.0]
    }
}

impl<T> IndexMut<Position> for Vec<T> {
    fn index_mut(&mut self, position: Position) -> &mut T {
        &mut self[position.0]
    }
}
