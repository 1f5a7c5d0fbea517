//! What the explorer asks of the world outside it.

use super::navigation::AddressOption;
use super::popups::FileToSave;

/// A request that only the terminal or the file system can fulfil. The event loop carries it out,
/// so that everything else can be tested without either.
pub enum Effect {
    Quit,
    Suspend,
    Copy(String),
    Mouse(bool),
    Save(Box<FileToSave>),
    /// Add a step to the user's talk file.
    AddToTalk {
        caption: String,
        address: Vec<AddressOption>,
    },
}
