//! A number of tests with the time that they take.

/// A number of tests, and how long they take.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct TestTotal {
    pub tests: usize,
    /// Unknown if any one duration is.
    pub time_ms: Option<u64>,
}

impl Default for TestTotal {
    fn default() -> Self {
        Self::NONE
    }
}

impl TestTotal {
    pub const NONE: Self = Self { tests: 0, time_ms: Some(0) };

    pub fn one(duration_ms: Option<u32>) -> Self {
        Self { tests: 1, time_ms: duration_ms.map(u64::from) }
    }

    pub fn plus(self, other: Self) -> Self {
        let time_ms = self.time_ms.zip(other.time_ms).map(|(some, more)| some + more);
        Self { tests: self.tests + other.tests, time_ms }
    }
}
