//! The three papers' findings, and the pages that repeat the tables and figures of Dini et al.
//! (2016) and Frankl et al. (2003).

pub mod claims;
pub mod costs;
pub mod dini;
mod dini_answers;
pub mod headline;
mod pools;
pub mod precision;
#[cfg(test)]
mod sample_tests;
pub mod studies;
