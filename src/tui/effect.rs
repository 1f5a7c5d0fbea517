//! What the explorer asks of the world outside it.

use super::navigation::AddressOption;
use super::popups::FileToSave;
use crate::report::SourcePlace;

/// A request that only the terminal or the file system can fulfil. The event loop carries it out,
/// so that everything else can be tested without either.
pub enum Effect {
    Quit,
    Suspend,
    Copy(String),
    Mouse(bool),
    /// Open this file of the project in focus in the user's editor.
    Edit(SourcePlace),
    Save(Box<FileToSave>),
    /// Add a step to the user's talk file.
    AddToTalk {
        caption: String,
        address: Vec<AddressOption>,
    },
}
