//! Pages on how generated tests fare over the releases of a library.

pub mod breakages;
pub mod causes;
pub mod flakiness;
pub mod fragility;
pub mod generation;
pub mod repairs;
#[cfg(test)]
mod tests;
