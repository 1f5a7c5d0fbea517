//! Pages that repeat the tables and figures of Dini et al. (2016) and Frankl et al. (2003).

pub mod costs;
pub mod dini;
pub mod headline;
pub mod precision;
pub mod studies;
