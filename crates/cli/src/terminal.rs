//! Messages on standard error.

use std::collections::BTreeMap;
use std::io::{self, Write};

use postedit_files::Reading;
pub use postedit_report::terminal::harmless;

/// How many files are named for one reason before the rest are only counted.
const FILES_NAMED: usize = 5;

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

/// Says which files were passed over, and which could not be read.
pub fn report_reading(reading: &Reading) {
    let mut by_reason: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (path, reason) in &reading.skipped {
        by_reason
            .entry(reason)
            .or_default()
            .push(path.display().to_string());
    }
    for (reason, mut files) in by_reason {
        if files.len() > FILES_NAMED + 1 {
            let rest = files.split_off(FILES_NAMED).len();
            files.push(format!("and {rest} more"));
        }
        tell(
            "note",
            &format!("passed over ({reason}): {}", files.join(", ")),
        );
    }
    for note in &reading.notes {
        tell("note", note);
    }
    for failure in &reading.failures {
        tell("error", &failure.to_string());
    }
}
