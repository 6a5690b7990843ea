//! Errors, notes and caveats as plain words with typed remedies, which each front end words.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::remedy::{Fix, Remedy};

/// What happened, and what to do about it. Displayed, it has no remedies.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message(Vec<Part>);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
enum Part {
    Text(String),
    Remedy(Remedy),
}

/// A front end's words for a fix, as a clause such as `check the address`, if it has a way to do that.
#[derive(Debug, Clone, Copy)]
pub struct Wording(pub fn(&Fix) -> Option<String>);

impl Default for Wording {
    fn default() -> Self {
        Self(|_| None)
    }
}

/// An error that may have remedies. One that wraps another passes the other's on.
pub trait Explain: Display {
    /// Its text and its remedies.
    fn explain(&self) -> Message {
        Message::new(self)
    }
}

impl Message {
    /// Text with no remedy so far.
    pub fn new(text: impl ToString) -> Self {
        Self(vec![Part::Text(text.to_string())])
    }

    /// Adds a remedy.
    pub fn with(mut self, remedy: impl Into<Remedy>) -> Self {
        self.0.push(Part::Remedy(remedy.into()));
        self
    }

    /// Adds a remedy as an alternative to what has been said.
    pub fn or(self, remedy: impl Into<Remedy>) -> Self {
        self.with(Remedy {
            is_alternative: true,
            ..remedy.into()
        })
    }

    /// Adds the remedies of a cause whose text this already ends with.
    pub fn with_remedies_of(self, cause: &impl Explain) -> Self {
        cause.explain().remedies().cloned().fold(self, Self::with)
    }

    /// Adds more after it, with nothing between.
    pub fn then(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    /// Puts a file or another place before it.
    pub fn at(self, place: impl Display) -> Self {
        Self::new(format!("{place}: ")).then(self)
    }

    /// Several messages, each on a line.
    pub fn lines(messages: impl IntoIterator<Item = Self>) -> Self {
        let joined = messages
            .into_iter()
            .reduce(|all, next| all.then("\n").then(next));
        joined.unwrap_or_default()
    }

    /// Its remedies.
    pub fn remedies(&self) -> impl Iterator<Item = &Remedy> {
        self.0.iter().filter_map(|part| match part {
            Part::Remedy(remedy) => Some(remedy),
            Part::Text(_) => None,
        })
    }

    /// The whole in a front end's words. After a full stop a remedy is a sentence, and otherwise a clause.
    pub fn worded(&self, wording: Wording) -> String {
        let (mut text, mut said) = (String::new(), Vec::new());
        for part in &self.0 {
            match part {
                Part::Text(more) => {
                    text += more;
                    said.clear();
                }
                // Several options may be one control on a page.
                Part::Remedy(remedy) => {
                    if let Some(words) =
                        wording.0(&remedy.fix).filter(|words| !said.contains(words))
                    {
                        let follows_another = !said.is_empty();
                        match text.strip_suffix('.') {
                            Some(open) if follows_another && remedy.condition.is_none() => {
                                text = format!("{open}{}.", clause(remedy, &words, true))
                            }
                            Some(_) => text += &sentence(remedy, &words),
                            None => text += &clause(remedy, &words, follows_another),
                        }
                        said.push(words);
                    }
                }
            }
        }
        text
    }
}

fn sentence(remedy: &Remedy, words: &str) -> String {
    let or = if remedy.is_alternative { "or " } else { "" };
    let mut sentence = match &remedy.condition {
        Some(condition) => format!("{or}{condition}, {words}"),
        None => format!("{or}{words}"),
    };
    sentence.get_mut(..1).map(str::make_ascii_uppercase);
    format!(" {sentence}.")
}

fn clause(remedy: &Remedy, words: &str, follows_another: bool) -> String {
    let joint = if remedy.is_alternative || follows_another {
        ", or"
    } else {
        ";"
    };
    match &remedy.condition {
        Some(condition) => format!("{joint} {words} {condition}"),
        None => format!("{joint} {words}"),
    }
}

impl Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.worded(Wording::default()))
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![Part::Text(text)])
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl Explain for Message {
    fn explain(&self) -> Message {
        self.clone()
    }
}

impl Explain for std::io::Error {}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::remedy::{Change, Setting};

    /// A front end that can only set values.
    const SETTER: Wording = Wording(|fix| match fix {
        Fix::Adjust(_, Change::Set(value)) => Some(format!("choose {value}")),
        _ => None,
    });

    #[test]
    fn a_remedy_that_cannot_be_worded_leaves_no_trace() {
        let message = Message::new("no unit")
            .with(Setting::Out.fix(Change::Omit))
            .with(Setting::TimeUnit.set("ms"))
            .with(Setting::TimeUnit.set("s"));
        assert_eq!(message.worded(SETTER), "no unit; choose ms, or choose s");
        assert_eq!(message.to_string(), "no unit");
    }

    #[test]
    fn after_a_full_stop_a_remedy_is_a_sentence() {
        let message =
            Message::new("It is thin.").with(Setting::Baseline.set("350").when("if you know it"));
        assert_eq!(
            message.worded(SETTER),
            "It is thin. If you know it, choose 350."
        );
    }

    #[test]
    fn each_line_keeps_its_own_remedy() {
        let line = |file| {
            Message::new("bad; mend it")
                .or(Setting::Decimal.set("comma"))
                .at(file)
        };
        assert_eq!(
            Message::lines(["a", "b"].map(line)).worded(SETTER),
            "a: bad; mend it, or choose comma\nb: bad; mend it, or choose comma"
        );
    }
}
