//! Turns a stack that a recorder took into the steps of a call path.

use std::cmp::Reverse;

use crate::study::{Frame, Name, PathStep};

/// One call on a stack.
pub enum StackEntry {
    Project(Frame),
    /// A call within the library of this name.
    Library(Name),
}

/// The steps from the outermost to the innermost call of the project's code, with each stretch of
/// library calls folded into one. `stack` begins with the outermost call, and `thread` is `None`
/// for the test's own thread. There is no path if none of the project's code is on the stack.
pub fn steps_of(stack: Vec<StackEntry>, thread: Option<&str>) -> Option<Vec<PathStep>> {
    let mut steps = Vec::new();
    let mut libraries: Vec<Name> = Vec::new();
    for entry in stack {
        match entry {
            StackEntry::Library(name) if !steps.is_empty() => libraries.push(name),
            StackEntry::Library(_) => {}
            StackEntry::Project(frame) => {
                steps.extend(folded(&libraries));
                libraries.clear();
                steps.push(PathStep::Call(frame));
            }
        }
    }
    if steps.is_empty() {
        return None;
    }
    if let Some(thread) = thread {
        steps.insert(0, PathStep::NewThread(thread_name(thread)));
    }
    Some(steps)
}

/// One step for calls in a row, named after the first of the libraries that have most of them.
fn folded(libraries: &[Name]) -> Option<PathStep> {
    let calls_in = |name: &&Name| Reverse(libraries.iter().filter(|other| other == name).count());
    let name = libraries.iter().min_by_key(calls_in)?.clone();
    Some(PathStep::Library { name, calls: libraries.len() as u32 })
}

/// The plain words with which a thread's name begins. What follows may be an address or a path. Its
/// numbers become `N`, as they depend on what ran earlier in the process.
fn thread_name(name: &str) -> Name {
    let is_plain = |letter: char| letter.is_alphanumeric() || " -_.".contains(letter);
    let masked = crate::secrets::mask(name);
    let mut plain = String::new();
    let mut is_in_number = false;
    for letter in masked.chars().take_while(|letter| is_plain(*letter)) {
        if !letter.is_ascii_digit() {
            plain.push(letter);
        } else if !is_in_number {
            plain.push('N');
        }
        is_in_number = letter.is_ascii_digit();
    }
    let plain = plain.trim_end_matches([' ', '-', '_', '.']);
    if plain.is_empty() { "unnamed".into() } else { plain.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_threads_name_loses_its_numbers_addresses_and_paths() {
        for (name, kept) in [
            ("pool-12-thread-3", "pool-N-thread-N"),
            ("watcher /home/ann/project", "watcher"),
            ("client https://ann:swordfish@example.invalid/", "client https"),
            ("", "unnamed"),
        ] {
            assert_eq!(&*thread_name(name), kept);
        }
    }
}
