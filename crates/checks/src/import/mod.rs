//! Turns the settings of other tools into the text of a profile.

mod checkmate;
mod xbench;

use itertools::Itertools;
use toml::Value;

use crate::profile::Pattern;

/// A profile made from another tool's settings.
#[derive(Debug, Default)]
pub struct Imported {
    /// The profile's TOML.
    pub text: String,
    /// What could not be carried over. The TOML says so too, in comments.
    pub left_out: Vec<String>,
    names: Vec<String>,
}

/// Whether a text is CheckMate's or Xbench's, and if so the profile or why there is none.
pub fn import(text: &str) -> Option<Result<Imported, String>> {
    match text.trim_start() {
        start if start.starts_with("#v1") => Some(Ok(checkmate::import(text))),
        start if start.starts_with('<') => Some(xbench::import(text)),
        _ => None,
    }
}

impl Imported {
    fn line(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
    }

    fn leave_out(&mut self, what: String) {
        let what = what.replace(char::is_control, " ");
        self.line(&format!("\n# Not imported: {what}"));
        self.left_out.push(what);
    }

    /// Adds a `[pattern]` under a name of its own, unless one of its expressions is not valid here.
    fn pattern(&mut self, title: &str, message: &str, keys: &[(&str, String)], unless_same: bool) {
        if let Some(error) = keys.iter().find_map(|it| {
            Pattern::try_from(it.1.clone()).map_or_else(Some, |it| it.flaw().map(Into::into))
        }) {
            return self.leave_out(format!("{title}: {error}"));
        }
        let words = title.split(|it: char| !it.is_ascii_alphanumeric());
        let words = words.filter(|word| !word.is_empty());
        let mut name = words.take(6).join("-").to_lowercase();
        while name.is_empty() || self.names.contains(&name) {
            name = format!("{name}-{}", self.names.len() + 1)
                .trim_start_matches('-')
                .into();
        }
        self.line(&format!("\n[pattern.{name}]"));
        self.names.push(name);
        for (key, pattern) in keys {
            self.line(&format!("{key} = {}", Value::from(pattern.as_str())));
        }
        if unless_same {
            self.line("unless_same = true");
        }
        self.line(&format!("message = {}", Value::from(message)));
    }
}
