//! The surface that everything is drawn on, and its styles.

pub mod ascii;
pub mod canvas;
pub mod pen;
pub mod theme;
