//! What the explorer asks of the world outside it.

/// A request that only the terminal or the file system can fulfil. The event loop carries it out,
/// so that everything else can be tested without either.
#[derive(Debug, PartialEq)]
pub enum Effect {
    Quit,
    Suspend,
    Copy(String),
    Mouse(bool),
    Save { stem: String, extension: &'static str, content: Vec<u8> },
}
