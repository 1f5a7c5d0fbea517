//! Tells the user, on standard error, how far a collection or another long task is.

use std::collections::HashSet;
use std::io::Write;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::text;

/// Progress is a bar on the terminal, and the messages that are printed above it.
pub struct Progress {
    /// Hidden where standard error is no terminal; the lines above it are printed anyway.
    bar: ProgressBar,
    /// When the first commit was done. It runs every test, so it would spoil the estimate.
    first_done: OnceLock<(Instant, u64)>,
    warnings: Warnings,
}

/// The warnings that are printed above a bar. A clone lets another thread give them too.
#[derive(Clone)]
pub struct Warnings {
    bar: ProgressBar,
    given: Arc<Mutex<HashSet<String>>>,
}

impl Warnings {
    /// Says each thing once.
    pub fn give(&self, message: &str) {
        if self.given.lock().expect("no holder panics").insert(message.into()) {
            print_above(&self.bar, &format!("warning: {message}"));
        }
    }
}

fn print_above(bar: &ProgressBar, message: &str) {
    // With nobody left to read it, the collection is still worth finishing.
    let _ = bar.suspend(|| writeln!(std::io::stderr(), "{}", text::printable_lines(message)));
}

impl Progress {
    pub fn new(done: usize, total: usize) -> Self {
        let template = "{spinner} {bar:24} {pos}/{len} {prefix} {wide_msg}";
        let style = ProgressStyle::with_template(template).expect("the template is valid");
        let bar = ProgressBar::new(total as u64).with_position(done as u64).with_style(style);
        bar.enable_steady_tick(Duration::from_millis(120));
        let warnings = Warnings { bar: bar.clone(), given: Arc::default() };
        Self { bar, first_done: OnceLock::new(), warnings }
    }

    /// For when the number of steps is not known from the start.
    pub fn expect(&self, total: usize) {
        self.bar.set_length(total as u64);
    }

    /// Shows the present step beside the bar.
    pub fn doing(&self, step: &str) {
        self.bar.set_message(text::printable(step).into_owned());
    }

    /// Counts a step, and shows it beside the bar.
    pub fn begin(&self, step: &str) {
        self.bar.inc(1);
        self.doing(step);
    }

    pub fn say(&self, message: &str) {
        print_above(&self.bar, message);
    }

    pub fn warn(&self, message: &str) {
        self.warnings.give(message);
    }

    pub fn warnings(&self) -> &Warnings {
        &self.warnings
    }

    /// Prints a line for a finished revision, and estimates the time that the rest will take.
    pub fn commit_done(&self, commit: &str, result: &str) {
        self.bar.inc(1);
        let (done, total) = (self.bar.position(), self.bar.length().unwrap_or_default());
        let (since, done_then) = *self.first_done.get_or_init(|| (Instant::now(), done));
        let each_ms = (since.elapsed().as_millis() as u64).checked_div(done - done_then);
        let left = match each_ms {
            Some(each_ms) if done < total => {
                format!("about {} left", text::duration(each_ms * (total - done)))
            }
            _ => String::new(),
        };
        let width = total.to_string().len();
        let shown = if self.bar.is_hidden() { &left } else { "" };
        self.say(format!("{done:>width$}/{total} {commit}  {result:<28} {shown}").trim_end());
        self.bar.set_prefix(left);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
