//! Messages on standard error.

use std::io::{self, Write};

pub use postedit_report::terminal::harmless;

/// Passes a message to whoever runs the command, which by default is the terminal.
pub fn tell(label: &str, message: &str) {
    match postedit_work::Handle::current() {
        Some(task) => task.tell(label, &postedit_core::without_passwords(message)),
        None => print(label, message),
    }
}

/// Writes each line of a message to standard error under a label.
pub fn print(label: &str, message: &str) {
    for line in harmless(message).lines() {
        // If standard error is closed, there is nowhere left to say so.
        _ = writeln!(io::stderr(), "{label}: {line}");
    }
}
